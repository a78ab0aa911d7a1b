"""What every use of an attack at the table needs. A lone attack needs no more, so it need not load the turn."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from thwack.engine.play.results import AttackResult
from thwack.engine.play.roller import Roller
from thwack.engine.rules.actions import Attack, Usable
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.system import House
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.limits import Use, use_of
from thwack.engine.turn.moments import strike
from thwack.errors import RosterError, RuleError


class Target(NamedTuple):
    name: str
    entry: str | None = None
    """The one entry of the action that is aimed at it, as in `claw:NAME`."""


def read_aims(written: Iterable[str], is_a_name: Callable[[str], object]) -> list[Target]:
    """Split each `claw:NAME`, unless all of it names a creature."""
    aims = []
    for text in written:
        entry, colon, name = str(text).partition(":")
        aims.append(Target(name.strip(), entry.strip()) if colon and not is_a_name(text) else Target(text))
    return aims


def is_only_a_strike(house: House, user: Creature, usable: Usable, target: Creature) -> bool:
    """Whether, with just these two, the turn would do nothing but take the user's action and play the attack."""
    if user.has_features or target.has_features or not isinstance(usable, Attack) or usable.common.needs:
        return False
    return use_of(user, usable, house.defined_effects)[1:] == Use(usable, "action", (), False)[1:]


def strike_alone(
    house: House, roller: Roller, encounter: Encounter, user: Creature, attack: Usable, target: Creature
) -> AttackResult:
    """What `use_at_the_table` comes to for such an attack, in two thirds of the time."""
    check_can_act(user)
    result = AttackResult(house, roller, target.name, strike, user.paying("action"), attack, target, around=encounter)
    result.notes += roller.unused()
    return result


def check_can_act(creature: Creature, verb: str = "attack") -> None:
    if creature.out:
        raise RuleError(f"{creature.name} is out of the fight and cannot {verb}: {creature.summary()}.")
    if not creature.common.can_act:
        raise RuleError(f"{creature.name} cannot {verb} this turn: {creature.why_it_cannot_act()}.")


def check_makes_attacks(house: House, user: Creature, usable: Usable) -> None:
    if not isinstance(usable, Attack) and not use_of(user, usable, house.defined_effects).attacks():
        raise RosterError(f"{user.name}'s {usable.name} makes no attack. In a fight, `thwack fight do` uses it.")
