"""A Star Wars Sagas creature's turn, and its rests."""

from thwack.engine import Table, higher, is_false, rule
from thwack.systems.sagas.checks import endurance_check
from thwack.systems.sagas.dying import death_save
from thwack.systems.sagas.fields import Creature, House


def start_turn(table: Table[House], creature: Creature) -> Creature:
    return creature.but(blocks=0) if creature.has_features else creature


def before_acting(table: Table[House], creature: Creature) -> Creature:
    return stun_check(table, creature).paying("action") if owes_stun_check(creature) else creature


def end_turn(table: Table[House], creature: Creature) -> Creature:
    if creature.dying:
        return death_save(table, creature)
    if owes_stun_check(creature):
        return stun_check(table, creature, as_turn_ends=True)
    return creature


def owes_stun_check(creature: Creature) -> bool:
    return creature.stunned and is_false(creature.out) & is_false(creature.has_paid("action"))


@rule("sagas.turn", rulings="A tie passes. If the check has not been made when its turn ends, it is made then.")
def stun_check(table: Table[House], creature: Creature, *, as_turn_ends: bool = False) -> Creature:
    """A stunned creature's action is an Endurance check against 10 plus however far `stun` exceeds `hp`. Passing ends
    the state and leaves it whatever costs `extra` or is `free`. The tracker stays as it is. Three failures in all
    leave it stunned until after the encounter.
    """
    if endurance_check(table, creature, 10 + higher(creature.stun - creature.hp, 0), "sagas.turn"):
        rest_of_turn = "" if as_turn_ends else ", and has the rest of its turn"
        table.explain("sagas.turn", lambda: f"{creature.name} is no longer stunned{rest_of_turn}.")
        return creature.but(stunned=False)
    failures = creature.stun_failures + 1
    table.explain(
        "sagas.turn",
        lambda: (
            f"That is failure {failures} of 3: {creature.name} stays stunned"
            + (" past the end of the encounter." if failures == 3 else ".")
        ),
    )
    return creature.but(stun_failures=failures)


@rule("sagas.rest", "ruling")
def rest(table: Table[House], creature: Creature, long: bool) -> Creature:
    """Any rest empties the stun tracker, ends being stunned and returns a creature to the top of the condition track,
    unless it has no hit points. A long rest restores all hit points first, and sets `times_dying` to 0. No rest mends
    an injury, apparel or a shield.
    """
    powers = [one.uses_key for one in creature.held_features.values() if getattr(one, "negates_energy", False)]
    rested = creature = creature.but(
        blocks=0, used_up={key: used for key, used in creature.used_up.items() if key not in powers}
    )
    if long and creature.has("hp"):
        rested = creature.but(hp=creature.max_hp, death_successes=0, death_failures=0, times_dying=0)
    if rested.has("hp") and rested.hp <= 0:
        table.explain("sagas.rest", lambda: f"With no hit points, {creature.name} needs healing or a long rest.")
        return creature
    rested = rested.but(condition=0, stun=0, stunned=False, stun_failures=0)
    restores = "A long rest restores hit points and" if long else "A short rest"
    table.explain(
        "sagas.rest", lambda: f"{restores} clears stun and the condition track.", when=rested != creature, ruling=True
    )
    return rested
