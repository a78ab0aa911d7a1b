"""What is left of a creature's turn. People call one attack at a time, so a single attack starts a multiattack."""

from collections import Counter
from collections.abc import Container, Sequence

from thwack.engine import Creature, House
from thwack.engine.fields.names import fold
from thwack.engine.rules.actions import Attack, Usable
from thwack.engine.rules.creature import REACTION
from thwack.engine.turn.limits import Use, use_of
from thwack.fight.shapes import Left
from thwack.fight.state import Turn


def left_of_turn(creature: Creature, house: House, turn: Turn) -> Left:
    can_act = bool(creature.common.can_act)
    action, extra = (can_act and not creature.has_paid(cost) for cost in ("action", "extra"))
    made = turn.attacks if turn.name == creature.name else ()
    if action:
        single = any(attack.common.cost == "action" for attack in creature.attacks.values())
        attacks = max((len(use.entries) for use in _multiattacks(creature, house)), default=int(single))
    else:
        attacks = len(attacks_to_come(creature, house, made)) if can_act else 0
    return Left(action=action, extra=extra, reaction=bool(creature.can_react), attacks=attacks)


def attacks_to_come(
    creature: Creature, house: House, made: Sequence[str], among: Container[str] | None = None
) -> list[Use]:
    """The rest of the longest multiattack that these attacks can be the start of, perhaps only `among` those named."""
    multiattacks = _multiattacks(creature, house) if made else []
    longest: list[Use] = []
    for use in (one for one in multiattacks if among is None or one.usable.name in among):
        rest = list(use.entries)
        for name in map(fold, made):
            same = next((entry for entry in rest if fold(entry.usable.name) == name), None)
            if same is None and rest and _may_swap(multiattacks, use, name):
                same = rest[0]
            if same is None:
                break
            rest.remove(same)
        else:
            longest = max(longest, rest, key=len)
    return longest


def as_made_alone(creature: Creature, house: House, usable: Usable) -> Usable:
    """An attack that is only a part of a multiattack, such as one beam, starts that action like any other."""
    is_part = usable.common.cost == "part"
    starts = is_part and any(fold(usable.name) in _counted(use) for use in _multiattacks(creature, house))
    return usable.but(cost="action") if starts else usable


def is_next_attack(creature: Creature, house: House, turn: Turn, usable: Usable) -> bool:
    """Whether it goes on with the multiattack that the creature has started in this turn."""
    if not (turn.name == creature.name and turn.attacks and isinstance(usable, Attack)):
        return False
    multiattacks, made = _multiattacks(creature, house), Counter(map(fold, (*turn.attacks, usable.name)))
    return any(
        made <= _counted(use)
        or (made.total() <= len(use.entries) and all(_may_swap(multiattacks, use, n) for n in made))
        for use in multiattacks
    )


def already_used(creature: Creature, house: House, turn: Turn, usable: Usable) -> str:
    """What it would take that the creature no longer has, in words. Empty if it has enough left."""
    cost, use = usable.common.cost, use_of(creature, usable, house.defined_effects)
    for keys, span in ((use.once_a_turn, "turn"), (use.once_a_round, "round")):
        if any(map(creature.used_up.get, keys)):
            return f"{creature.name} has already used {usable.name}, or something like it, this {span}"
    if cost not in ("action", "extra", "reaction") or not _has_paid(creature, cost):
        return ""
    if cost == "action" and is_next_attack(creature, house, turn, usable):
        return ""
    if cost == "action" and turn.attacks and isinstance(usable, Attack):
        others = ", ".join(dict.fromkeys(use.usable.name for use in attacks_to_come(creature, house, turn.attacks)))
        return f"{creature.name} has {f'only {others}' if others else 'no attacks'} left this turn"
    words = {"action": "action this turn", "extra": "extra action this turn", "reaction": "reaction"}
    return f"{creature.name} has already used its {words[cost]}"


def _has_paid(creature: Creature, cost: str) -> bool:
    return bool(creature.used_up.get(REACTION)) if cost == "reaction" else creature.has_paid(cost)


def _multiattacks(creature: Creature, house: House) -> list[Use]:
    """Its actions that are only attacks, and can be used every turn."""
    actions = (one for one in creature.roster_actions.values() if one.does[1:] and one.common.cost == "action")
    uses = (use_of(creature, action, house.defined_effects) for action in actions)
    return [use for use in uses if not use.limits and all(isinstance(entry.usable, Attack) for entry in use.entries)]


def _counted(use: Use) -> Counter[str]:
    return Counter(fold(entry.usable.name) for entry in use.entries)


def _may_swap(multiattacks: Sequence[Use], use: Use, name: str) -> bool:
    """Extra attacks are written as `sword x2` and `bow x2`, and may be made with either."""
    is_weapon = any(_counted(other) == {name: len(use.entries)} for other in multiattacks)
    return is_weapon and len(_counted(use)) == 1
