"""An Elemental D6 creature's turn, and its rests."""

from thwack.engine import Pool, Table, count, rule, spoken, step
from thwack.systems.elemental.actions import end_wound_effects
from thwack.systems.elemental.fields import D6, INFLICTED, LASTING, Creature, House
from thwack.systems.elemental.harm import take_damage

SEGMENTS_IN_A_ROUND = 3


@rule("elemental.turn", "page and game", rulings="One turn stands for all three segments.")
def end_turn(table: Table[House], creature: Creature) -> Creature:
    """A round has three segments. On its turn a living creature takes `bleed` as lethal damage, once. For each
    segment, one that was already dying takes 3d6 more and loses that segment, and it dies as soon as it has none. Then
    its one-round conditions end.
    """
    if creature.dead:
        return creature
    after = creature
    if creature.bleed:
        table.explain("elemental.turn", lambda: f"{creature.name} bleeds for {creature.bleed} lethal damage.")
        after = take_damage(table, after, creature.bleed)
    if creature.dying:
        for _ in range(SEGMENTS_IN_A_ROUND):
            after = lose_segment(table, after)
    table.explain(
        "elemental.turn",
        lambda: f"{creature.name} is no longer {' or '.join(map(spoken, sorted(creature.expiring)))}.",
        when=table.keeps_records and creature.expiring,
    )
    return without_passing_conditions(after)


def without_passing_conditions(creature: Creature) -> Creature:
    held = {name: getattr(creature, name) for name in INFLICTED}
    return creature.but(**{name: how_long * (how_long == LASTING) for name, how_long in held.items()})


@step
def lose_segment(table: Table[House], creature: Creature) -> Creature:
    if not creature.dying:
        return creature
    table.announce("Damage from dying")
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


@rule("elemental.rest", "ruling")
def rest(table: Table[House], creature: Creature, long: bool) -> Creature:
    """Any rest removes non-lethal damage, stanches bleeding, opens every chakra and ends one-round conditions. A long
    rest also heals all lethal damage, and every condition with it. Only a long rest helps the dying.
    """
    if creature.dying and not long:
        table.explain("elemental.rest", lambda: f"{creature.name} is dying, and needs healing or a long rest.")
        return creature
    rested = without_passing_conditions(creature).but(nonlethal=0, bleed=0, blocked_bits=0, burn_taken_in=0)
    if long:
        rested = end_wound_effects(table, rested).but(lethal=0, ki_blocked=0, dying=False, segments_left=0)
    changed = table.keeps_records and rested.own_state() != creature.own_state()
    eased = "A long rest heals everything." if long else "A short rest clears non-lethal damage, bleeding and chakras."
    table.explain("elemental.rest", lambda: eased, when=changed, ruling=True)
    return rested
