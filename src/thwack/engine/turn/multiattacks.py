"""A multiattack that is made one attack at a time, as people call them at the table."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import Any

from thwack.engine.fields.names import fold
from thwack.engine.rules.actions import Attack
from thwack.engine.rules.creature import MARK, Creature
from thwack.engine.rules.system import House
from thwack.engine.turn import moving
from thwack.engine.turn.actions import can_use, carry_out
from thwack.engine.turn.limits import Use, cleared, use_of
from thwack.engine.turn.scene import Scene
from thwack.engine.turn.status import Status
from thwack.engine.turn.targets import BY_TACTICS


def multiattacks(creature: Creature, house: House) -> list[Use]:
    """Its actions that are only attacks, and can be used every turn."""
    actions = (one for one in creature.roster_actions.values() if one.does[1:] and one.common.cost == "action")
    uses = (use_of(creature, action, house.defined_effects) for action in actions)
    return [use for use in uses if not use.limits and all(isinstance(entry.usable, Attack) for entry in use.entries)]


def attacks_to_come(
    creature: Creature, house: House, made: Sequence[str], among: Container[str] | None = None
) -> tuple[Use | None, dict[int, Use]]:
    """The longest multiattack that these attacks can be the start of, and the entries of it that are left.

    None if they can start none, or none of those that it must be `among`.
    """
    each = multiattacks(creature, house) if made else []
    started = (
        (use, rest)
        for use in each
        if (among is None or use.usable.name in among) and (rest := _entries_left(each, use, made)) is not None
    )
    return max(started, key=lambda pair: len(pair[1]), default=(None, {}))


def _entries_left(each: Sequence[Use], use: Use, made: Sequence[str]) -> dict[int, Use] | None:
    rest = dict(enumerate(use.entries))
    for name in map(fold, made):
        same = [place for place, entry in rest.items() if fold(entry.usable.name) == name]
        if not (same or (rest and _may_swap(each, use, name))):
            return None
        del rest[min(same or rest)]
    return rest


def _may_swap(each: Sequence[Use], use: Use, name: str) -> bool:
    """Extra attacks are written as `sword x2` and `bow x2`, and may be made with either."""
    counts = [Counter(fold(entry.usable.name) for entry in one.entries) for one in (use, *each)]
    return len(counts[0]) == 1 and {name: len(use.entries)} in counts


def with_attacks_to_come(
    creature: Creature, house: House, made: Sequence[str], among: Container[str] | None = None
) -> Creature:
    """Marked for `finish_multiattack`."""
    use, rest = attacks_to_come(creature, house, made, among)
    if use is None or not rest:
        return creature
    return creature.but(used_up={**creature.used_up, **{key: int(n in rest) for n, key in enumerate(_marks(use))}})


def finish_multiattack(scene: Scene) -> None:
    for use in multiattacks(scene.actor, scene.house):
        marks = _marks(use)
        if started := scene.where(_has_any, marks):
            if scene.grid:
                moving.begin_moving(started)
            started.pay(use)
            for number, entry in enumerate(use.entries):
                if ready := started.part(f"rest {number}").where(_is_to_come, marks[number], entry):
                    ready.call(carry_out, entry, BY_TACTICS)
            started.use_up(cleared, marks)


def _marks(use: Use) -> tuple[str, ...]:
    return tuple(f"{MARK}to_come_{number}_{use.usable.uses_key}" for number in range(len(use.entries)))


def _has_any(one: Status, marks: tuple[str, ...]) -> Any:
    return sum(map(one.used, marks)) > 0


def _is_to_come(one: Status, mark: str, entry: Use) -> Any:
    return (one.used(mark) > 0) & can_use(one, entry, BY_TACTICS)
