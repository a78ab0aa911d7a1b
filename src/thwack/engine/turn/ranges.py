"""How far something reaches on a field, in squares, and what the turn and the rules ask of that field."""

from typing import Any, NamedTuple

from thwack.engine.field import areas, routes, squares
from thwack.engine.fields.distances import SHAPES
from thwack.engine.rules.actions import Attack, Usable
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.system import Grid
from thwack.engine.rules.table import FAR, Surroundings
from thwack.engine.turn.status import Status
from thwack.errors import RuleError


class Range(NamedTuple):
    usual: int
    """Within this there is no penalty."""
    longest: int
    is_melee: bool = False

    def holds(self, user: Status, target: Status) -> Any:
        return user.measure(routes.is_within, user.identity, target.identity, self.longest, self.is_melee)

    def has_a_foe(self, user: Status) -> Any:
        return user.measure(routes.has_foe_in_range, user.identity, self.longest, self.is_melee)

    def can_be_reached(self, user: Status, target: Status) -> Any:
        return user.measure(routes.can_get_within, user.identity, target.identity, self.longest, self.is_melee)


def range_of(usable: Usable, grid: Grid | None) -> Range | None:
    """None if it reaches anywhere."""
    common = usable.common
    if grid is None:
        return None
    if common.range is not None and common.reach is None:
        usual, longest = (min(max(common.range[end] // grid.square, 1), squares.FAR) for end in (0, -1))
        return Range(usual, longest)
    if not usable.is_melee:
        return None
    reach = min(max((common.reach or 0) // grid.square, 1), squares.FAR)
    return Range(reach, reach, isinstance(usable, Attack))


class Area(NamedTuple):
    shape: int
    size: int
    longest: int
    friends: int

    @property
    def catches_friends(self) -> bool:
        return self.friends in (areas.HEEDLESS, areas.HARMLESS)

    def foes_caught(self, user: Status) -> Any:
        return user.measure(areas.foes_caught, user.identity, *self)


def area_of(usable: Usable, grid: Grid | None) -> Area | None:
    common = usable.common
    if grid is None or common.shape is None or not isinstance(usable, Attack):
        return None
    limit = range_of(usable, grid) if common.range or common.reach else None
    size = min(max(common.shape.size // grid.square, 1), squares.FAR - 1)
    friends = areas.HEEDLESS if usable.has_no_choice or usable.by_feature else areas.AVOIDED
    friends = areas.SPARED if common.spares_allies else areas.HARMLESS if usable.harms_no_friend else friends
    return Area(SHAPES.index(common.shape.name), size, limit.longest if limit else squares.FAR, friends)


def check_distance(attack: Attack, grid: Grid | None) -> None:
    """Refuse an attack at the table whose target is said to be further off than it carries."""
    common = attack.common
    if grid is None or common.distance is None:
        return
    if common.range is not None or common.reach is not None:
        longest = max((common.reach or 0, *(common.range or ())))
    elif common.shape is not None and common.shape.name not in ("sphere", "cube"):
        longest = 0
    elif attack.is_melee:
        longest = grid.square
    else:
        return
    if common.distance > (longest := longest + (common.shape.size if common.shape else 0)):
        advice = " Give it a `range` or a `reach`." if common.range is None and common.shape is None else ""
        raise RuleError(
            f"{attack.name} carries {longest} {grid.unit}, and its target is {common.distance} away.{advice}"
        )


def moved_with_no_field(round: int) -> int:
    """The sides close in during the first round."""
    return FAR * (round == 1)


class OnAField(Surroundings):
    """A battle's answers about distance. With no `grid` there is no field, and everyone is near."""

    grid: Grid | None = None

    @property
    def has_field(self) -> bool:  # type: ignore[override]
        return self.grid is not None

    def distance(self, creature: Creature, other: Creature) -> Any:
        if self.grid is None or creature.battle_place is None or other.battle_place is None:
            return None
        return self.measure(squares.gap, creature.identity, other.identity) * self.grid.square

    def moved(self, creature: Creature) -> Any:
        if self.grid is None:
            return moved_with_no_field(self.this_round())
        return self.measure(squares.moved, creature.identity) * self.grid.square

    def has_ally_near(self, creature: Creature, other: Creature) -> Any:
        if self.grid is None or creature.battle_place is None or other.battle_place is None:
            return super().has_ally_near(creature, other)
        return self.measure(squares.has_ally_near, creature.identity, other.identity)

    def has_foe_within(self, creature: Creature, distance: int) -> Any:
        if self.grid is None or creature.battle_place is None:
            return super().has_foe_within(creature, distance)
        return self.measure(squares.has_foe_within, creature.identity, distance // self.grid.square)
