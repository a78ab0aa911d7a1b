"""Taking back the start of a turn, for a creature that gives way before it has done anything.

Its start runs again, with the same dice, when its turn really comes.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from thwack.fight.entries import Event, change, event, phrases_between
from thwack.fight.packing import pack_creature, unpack_creature
from thwack.fight.running import Run

Differences = dict[str, Any]
"""By key: the values before and after as a list of two, or the `Differences` within a table."""
_MERGED_BY_KEY = ("fields", "effects", "used_up")


@contextmanager
def kept_to_take_back(run: Run, name: str) -> Iterator[None]:
    """Keep what the start that is played in this block changes, and its dice."""
    state, roller, taken_back = run.state, run.roller, dict(run.state["taken_back"] or {})
    if name in taken_back:
        roller.kept |= taken_back.pop(name)
        state["taken_back"] = taken_back
    rolled_before = len(roller.made)
    with state.watching() as before:
        yield
    changed = {
        other: _differences(pack_creature(was), pack_creature(now)) | {"out": bool(now.out)}
        for other, was in before.items()
        if (now := state.get(other)) != was
    }
    state["start"] = {"changed": changed, "dice": dict(list(roller.made.items())[rolled_before:])}


def take_back_start(run: Run, *, tells: bool = True) -> None:
    """What has been done to anyone since it ran is kept."""
    state, turn = run.state, run.state.turn
    if turn.name is None or (start := state["start"]) is None:  # Fights of older formats did not keep it.
        return
    for name, changed in start["changed"].items():
        if not state.has(name):
            continue
        now, differences = state.get(name), {key: one for key, one in changed.items() if key != "out"}
        # If it has since dropped or been lifted, that settles its hit points.
        packed = _undone(pack_creature(now), differences, moves_numbers=bool(now.out) == changed["out"])
        after = unpack_creature(run.system, packed).within_maximums(now.stored)
        state.put(after)
        if tells and phrases_between(now, after):
            told: Event = event(after, change(now, after)) | {"actor": turn.name}
            told["notes"].append(f"{turn.name} gives way, so the start of its turn is taken back until that comes.")
            run.tell(now, after, told, {"round": turn.round, "actor": turn.name})
    if start["dice"]:
        state["taken_back"] = (state["taken_back"] or {}) | {turn.name: start["dice"]}
    state["start"] = None
    state.mark("started", turn.name, False)


def _differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> Differences:
    found: Differences = {}
    for key in {**before, **after}:
        was, now = before.get(key), after.get(key)
        if was != now:
            are_tables = isinstance(was or {}, dict) and isinstance(now or {}, dict) and key in _MERGED_BY_KEY
            found[key] = _differences(was or {}, now or {}) if are_tables else [was, now]
    return found


def _undone(now: Mapping[str, Any], differences: Differences, *, moves_numbers: bool) -> dict[str, Any]:
    """A value that has changed again since stays, except that a number moves back by as much as the start moved it."""
    undone = dict(now)
    for key, difference in differences.items():
        value: Any = now.get(key)
        if isinstance(difference, dict):
            undone[key] = _undone(value or {}, difference, moves_numbers=moves_numbers)
        elif value == difference[1] and difference[0] is None:
            del undone[key]
        elif value == difference[1]:
            undone[key] = difference[0]
        elif moves_numbers and all(type(number) is int for number in (value, *difference)):
            undone[key] = max(value + difference[0] - difference[1], min(value, *difference, 0))
    return undone
