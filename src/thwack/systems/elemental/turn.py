"""An Elemental D6 creature's turn."""

from thwack.engine import Pool, Table, count, spoken
from thwack.systems.elemental.attack import D6, take_damage
from thwack.systems.elemental.fields import Creature, House


def take_turn(table: Table[House], creature: Creature) -> Creature:
    if creature.dead:
        return creature
    after = creature
    if creature.bleed:
        table.explain("elemental.turn", lambda: f"{creature.name} bleeds for {creature.bleed} lethal damage.")
        after = take_damage(table, after, creature.bleed)
    if creature.dying:
        after = lose_segment(table, after)
    table.explain(
        "elemental.turn",
        lambda: f"{creature.name} is no longer {' or '.join(map(spoken, sorted(creature.expiring)))}.",
        when=creature.expiring,
    )
    return after.but(expiring=frozenset())


def lose_segment(table: Table[House], creature: Creature) -> Creature:
    injuries = table.roll("dying", Pool((3, D6)))
    table.explain(
        "elemental.turn",
        lambda: f"{creature.name} is dying and takes {table.shown('dying')} = {injuries} more.",
    )
    after = creature.but(lethal=creature.lethal + injuries)
    segments = creature.segments_left - 1
    if segments > 0:
        table.explain("elemental.turn", lambda: f"It has {count(segments, 'segment')} left.", secret=True)
        return after.but(segments_left=segments)
    table.explain("elemental.turn", lambda: f"Its last segment has passed: {creature.name} dies.")
    return after.but(segments_left=0, dying=False, dead=True)
