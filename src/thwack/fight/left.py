"""What is left of a creature's turn. People call one attack at a time, so a single attack starts a multiattack."""

from thwack.engine import Creature, House
from thwack.engine.rules.actions import Attack, Usable
from thwack.engine.rules.creature import REACTION
from thwack.engine.turn.limits import use_of
from thwack.engine.turn.multiattacks import attacks_to_come, multiattacks
from thwack.fight.shapes import Left
from thwack.fight.state import Turn


def left_of_turn(creature: Creature, house: House, turn: Turn) -> Left:
    can_act = bool(creature.common.can_act)
    action, extra = (can_act and not creature.has_paid(cost) for cost in ("action", "extra"))
    made = turn.attacks if turn.name == creature.name else ()
    if action:
        single = any(attack.common.cost == "action" for attack in creature.attacks.values())
        attacks = max((len(use.entries) for use in multiattacks(creature, house)), default=int(single))
    else:
        attacks = len(attacks_to_come(creature, house, made)[1]) if can_act else 0
    return Left(action=action, extra=extra, reaction=bool(creature.can_react), attacks=attacks)


def as_made_alone(creature: Creature, house: House, usable: Usable) -> Usable:
    """An attack that is only a part of a multiattack, such as one beam, starts that action like any other."""
    starts = usable.common.cost == "part" and attacks_to_come(creature, house, [usable.name])[0]
    return usable.but(cost="action") if starts else usable


def already_used(creature: Creature, house: House, turn: Turn, usable: Usable) -> str:
    """What it would take that the creature no longer has, in words. Empty if it has enough left."""
    cost, use = usable.common.cost, use_of(creature, usable, house.defined_effects)
    for keys, span in ((use.once_a_turn, "turn"), (use.once_a_round, "round")):
        if any(map(creature.used_up.get, keys)):
            return f"{creature.name} has already used {usable.name}, or something like it, this {span}"
    if cost not in ("action", "extra", "reaction") or not _has_paid(creature, cost):
        return ""
    if cost == "action" and turn.attacks and isinstance(usable, Attack):
        if turn.name == creature.name and attacks_to_come(creature, house, [*turn.attacks, usable.name])[0]:
            return ""
        rest = attacks_to_come(creature, house, turn.attacks)[1].values()
        others = ", ".join(dict.fromkeys(use.usable.name for use in rest))
        return f"{creature.name} has {f'only {others}' if others else 'no attacks'} left this turn"
    words = {"action": "action this turn", "extra": "extra action this turn", "reaction": "reaction"}
    return f"{creature.name} has already used its {words[cost]}"


def _has_paid(creature: Creature, cost: str) -> bool:
    return bool(creature.used_up.get(REACTION)) if cost == "reaction" else creature.has_paid(cost)
