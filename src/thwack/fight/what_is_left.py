"""What is left of a creature's turn, and so what it could really do. The game master may do more; a player must ask."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from thwack.engine import Action, Amount, Creature, House, Record, System, count, spoken
from thwack.engine.play.played import Played
from thwack.engine.play.roller import Roller
from thwack.engine.rules.actions import MOST_TARGETS, Attack, Usable
from thwack.engine.rules.creature import MARK, REACTION
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.limits import Use, use_of
from thwack.engine.turn.multiattacks import attacks_to_come, multiattacks
from thwack.errors import ThwackError
from thwack.fight.entries import assigned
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
        for what in (key.removeprefix(f"{MARK}{span}_") for key in keys if creature.used_up.get(key)):
            what = usable.name if what == usable.uses_key else f"a {spoken(what)}"
            return f"{creature.name} has already used {what} this {span}"
    if cost == "reaction" and creature.used_up.get(REACTION):
        return f"{creature.name} has already used its reaction"
    if cost not in ("action", "extra") or not creature.has_paid(cost):
        return ""
    if cost == "action" and turn.attacks and isinstance(usable, Attack):
        if turn.name == creature.name and attacks_to_come(creature, house, [*turn.attacks, usable.name])[0]:
            return ""
        rest = attacks_to_come(creature, house, turn.attacks)[1].values()
        others = ", ".join(dict.fromkeys(use.usable.name for use in rest))
        return f"{creature.name} has {f'only {others}' if others else 'no attacks'} left this turn"
    return f"{creature.name} has already used its {'extra ' * (cost == 'extra')}action this turn"


def choices_of(use: Use) -> dict[str, list[Any]]:
    """What is its user's to choose. The tracker has no map, so advantage is too. The log shows what was chosen."""
    return {name: values for attack in use.attacks() for name, values in attack.chosen_each_time().items() if values}


class WhatIsLeft(NamedTuple):
    """Each answer is a reason in words, or empty if the creature lacks nothing."""

    system: System
    house: House
    creature: Creature
    turn: Turn

    def lacking_for(self, usable: Usable, targets: int, changes: Mapping[str, Any]) -> str:
        usable, others = as_made_alone(self.creature, self.house, usable), {}
        choices = choices_of(use_of(self.creature, usable, self.house.defined_effects))
        for key, value in changes.items():
            if paid_for := _paid_for(usable, key, value):
                usable = paid_for
            elif value not in choices.get(key, ()):
                others[key] = value
        creature, use = self.creature, use_of(self.creature, usable, self.house.defined_effects)
        if spent := use.run_out(creature):
            return f"{creature.name} has run out of {spent[0]}"
        if lacks := use.lacks(creature):
            return lacks
        if usable.common.cost == "part":
            return f"{usable.name} is only a part of something else"
        if usable.common.cost not in ("reaction", "legendary") and self.turn.name != creature.name:
            return f"It is not {creature.name}'s turn"
        if used := already_used(creature, self.house, self.turn, usable):
            return used
        if targets > (most := _most_targets(use)):
            return f"{usable.name} takes {count(most, 'target')}"
        return f"It changes {assigned(others)}" if others else ""

    def lacking_for_action(self, action: Action, options: Record) -> str:
        """A system's action is the creature's to take if its rule takes a part of the turn, or changes nothing."""
        before = self.creature
        if self.turn.name != before.name:
            return f"It is not {before.name}'s turn"
        if not issubclass(action.options, Amount):
            with suppress(ThwackError):
                roller, around = Roller(self.system, [], seed=0), Encounter([before], before.name)
                after = Played(
                    self.house, roller, before.name, action.run, before, before, options, around=around
                ).value
                if after == before or any(after.has_paid(one) > before.has_paid(one) for one in ("action", "extra")):
                    return ""
        return f"{spoken(action.name).capitalize()} is for the game master to allow"


def _paid_for(usable: Usable, key: str, value: object) -> Usable | None:
    """A number that changes what it spends, as a higher spell slot does, is its user's to choose."""
    if type(value) is not int or key not in usable.fields:
        return None
    changed = usable.edit({key: value})
    return changed if changed == usable or changed.common.spends != usable.common.spends else None


def _most_targets(use: Use) -> int:
    """An area catches as many as are in it, which only the table knows."""
    usable = use.usable
    own = MOST_TARGETS if getattr(usable, "shape", None) or getattr(usable, "area", False) else usable.common.targets
    most: int = max([own, *map(_most_targets, use.entries)])
    return most
