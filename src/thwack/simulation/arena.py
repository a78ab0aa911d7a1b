"""All that a battle's rounds keep track of, as numbers. It is an object in play, and memory in a compiled battle."""

from collections.abc import Callable
from typing import Any, Final

from thwack.engine import Creature, Grid, higher, is_false
from thwack.engine.field.squares import Field
from thwack.engine.turn.picking import Candidates
from thwack.engine.turn.targets import shuts_away


class Arena(Field, Candidates):
    """Creatures are known by their places. Each list has an entry for each, but for those in LENGTHS."""

    # What is asked for
    stages: int
    is_a_day: int
    charts: int
    seed: int
    row_width: int

    # The fight under way
    number: int
    stop: int
    stage: int
    key: int
    row: int
    sharing: int
    shared_streams: int
    picks: int
    reason: int
    one_of: int
    by_reaction: int
    """Those two are of the attack that is being made."""
    streams: list[int]
    tables: list[int]
    figures: list[int]
    candidates: list[int]
    picked: list[int]

    # One encounter, as it starts
    sides: int
    has_field: int
    apart: int
    round_limit: int
    has_order: int
    first_turn: int
    """In a fight that is under way, the creature whose turn has started. Otherwise NOBODY."""
    place: int
    first_rest: int
    second_rest: int
    tallies: int
    first_tally: int
    round: int
    is_over: int
    is_tending: int
    last_attack: int
    sides_standing: int
    standing_on_side: list[int]
    tending: list[int]
    members: list[list[int]]
    """Of each side, without its scenery."""
    kind: list[int]
    sides_in_order: list[int]
    salt: list[int]
    lacks_something: list[int]
    """That is rolled before the fight, such as its hit points."""
    character: list[int]
    order: list[int]
    had_turn: list[int]
    start_x: list[int]
    start_y: list[int]
    start_z: list[int]
    left: list[int]
    full: list[int]
    hurt_at: list[int]
    dying: list[int]
    dealt: list[int]
    taken: list[int]

    # Each creature's groups, with `foes` and `friends`, as `Encounter.group` has them
    foes_as_listed: list[list[int]]
    friends_as_listed: list[list[int]]
    legendary: list[list[int]]
    legendary_as_listed: list[list[int]]
    everyone: list[list[int]]
    everyone_as_listed: list[list[int]]

    # Tactics, which a compiled battle reads as data
    entries: list[int]
    priorities: list[int]
    first_count: list[int]
    is_weakest: list[int]
    is_nearest: list[int]
    is_content_with_any: list[int]
    by_lot: list[int]
    picks_foes_by_lot: list[int]
    never_used: list[int]

    def draw_up(self, stage: int) -> int:
        """Set an encounter out as it starts. After a day's first, the party stays as it is."""
        raise NotImplementedError

    def play(self, part: int, who: int) -> int:
        """Play one of PARTS for a creature."""
        raise NotImplementedError

    def tally(self, number: int) -> int:
        """One of the counts of what has been spent."""
        raise NotImplementedError


LASTING: Final = (
    *("stages", "is_a_day", "charts", "seed", "row_width", "number", "stop", "stage", "key", "row", "sharing"),
    *("shared_streams", "picks", "reason", "one_of", "by_reaction", "candidates", "ranks"),
)
"""These, and the lists in LENGTHS, are not set afresh for each encounter."""
LENGTHS: Final = {
    **{"streams": 256, "route": 1_200, "gaps": 0, "picked": 50_000, "ground": 160_000, "figures": 400_000},
    "tables": 0,
}
"""Those of length 0 are as long as the battle needs."""
DECLARED: Final = {name: kind for base in (Field, Candidates, Arena) for name, kind in base.__annotations__.items()}
LISTS_OF_LISTS: Final = frozenset(name for name, kind in DECLARED.items() if kind == list[list[int]])
GROUPS: Final = {"foes": "foes", "side": "friends", "legendary": "legendary", "everyone": "everyone"}
"""The list that holds each group by name."""

STATUS_FIELDS: Final[dict[str, Callable[[Creature], Any]]] = {
    "able": lambda creature: creature.common.can_act,
    "alive": lambda creature: is_false(creature.is_dead),
    "dying": lambda creature: creature.is_dying,
    "left": lambda creature: creature.common.health()[0],
    "full": lambda creature: creature.common.health()[1],
    "hurt_at": lambda creature: creature.common.health()[2],
    "standing": lambda creature: is_false(creature.out),
}
"""What the turn reads of any creature, whatever its kind. They are worked out again whenever a rule changes it."""


def status_fields_on(grid: Grid | None) -> dict[str, Callable[[Creature], Any]]:
    if grid is None:
        return STATUS_FIELDS

    def speed(creature: Creature) -> Any:
        common = creature.common
        usual = higher(grid.speed if common.speed is None else common.speed, common.fly)
        return higher(creature.movement(usual), 0) // grid.square

    return STATUS_FIELDS | {
        "speed": speed,
        "flies": lambda creature: (creature.common.fly > 0) & (creature.movement(creature.common.fly) > 0),
        "moves_or_acts": lambda creature: creature.moves_or_acts,
        "shut_away": lambda creature: creature.bears(shuts_away),
        "provokes": lambda creature: creature.provokes,
    }
