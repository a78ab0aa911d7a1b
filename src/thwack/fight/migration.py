"""Bringing a fight of an older format up to date. Its history is rewritten, so undo and redo stay whole."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from thwack.engine import System
from thwack.engine.fields.names import fold
from thwack.engine.play.entered import whole_numbers
from thwack.fight.state import slot_of
from thwack.fight.store import Logged, Store


def migrate(store: Store, system: System) -> None:
    history = store.history()
    store.rewrite(_in_format_3(_in_format_2(history, system) if store.format < 2 else history))


def _in_format_3(history: Iterable[Logged]) -> Iterator[Logged]:
    slots: dict[str, Any] = {}
    for entry, values in history:
        if "last_attack" in values:
            last = values.pop("last_attack")
            values["last_action"] = last and _as_last_action(last, slots, entry["number"])
        turn, was = (one.get("turn") or {} for one in (slots | values, slots))
        if (turn.get("round"), turn.get("name")) != (was.get("round"), was.get("name")):
            # What a start changed was not kept, so only one that did nothing can be taken back.
            did_nothing = not any(told["target_name"] == turn["name"] for told in entry["events"] if "part" in told)
            values["start"] = {"changed": {}, "dice": {}} if did_nothing and entry["kind"] == "start" else None
        if gone := [one["name"] for key, one in values.items() if key.startswith("creature:") and one["left"]]:
            values["gone"] = list(dict.fromkeys([*slots.get("gone", ()), *gone]))
        slots |= values
        yield entry | {"offers": []}, values


def _as_last_action(last: dict[str, Any], slots: dict[str, Any], number: int) -> dict[str, Any]:
    """Format 2 kept the creatures as `--set` made them for the attack, and format 3 keeps the command."""
    user, attack = last["creatures"][0], last["attack"]
    own = (user["attacks"] | user.get("actions", {})).get(attack["name"], attack["fields"])
    changes = _changed("", own, attack["fields"]) | _changed("house.", slots["house"], last["house"])
    if last["first"] == number:
        for place, packed in enumerate(last["creatures"]):
            who = "attacker" if not place else packed["name"] if last["creatures"][2:] else "target"
            was = slots[slot_of(packed["name"])]
            changes |= _changed(f"{who}.", was["fields"], packed["fields"])
            for name, fields in packed["attacks"].items():
                changes |= _changed(f"{who}.attacks.{name}.", was["attacks"].get(name, {}), fields)
    else:
        changes = slots["last_action"]["arguments"]["set"] | changes
    targets = [f"{entry}:{name}" if entry else name for name, entry in last["aims"]]
    arguments = {"name": user["name"], "action": attack["name"], "targets": targets, "set": changes, "override": True}
    kept = {"first": last["first"], "number": last["number"], "touched": last["touched"], "entered": last["dice"]}
    return {"command": "do", "arguments": arguments | last["called"], "dice": {}, **kept}


def _changed(prefix: str, own: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    return {prefix + key: "none" if value is None else value for key, value in given.items() if own.get(key) != value}


def _in_format_2(history: list[Logged], system: System) -> Iterator[Logged]:
    old: dict[str, Any] = {"order": {}, "turn": {"round": 1, "name": None, "begun": False}}
    listed: list[str] = []
    had_turn: set[str] = set()
    acted = False
    for entry, values in history:
        was, old = old, old | {key: values[key] for key in ("order", "turn", "players") if key in values}
        name, order = old["turn"]["name"], old["order"]
        listed = [one for one in dict.fromkeys([*listed, *_joining(entry), *order]) if one in order]
        had_turn = _had_turn(had_turn, entry["kind"], was, old) - {name}
        acted = (acted and not entry["turn"]) or (entry["kind"] == "attack" and entry["actor"] == name)

        creatures = [packed for key, packed in values.items() if key.startswith("creature:")]
        sides = {fold(packed["fields"].get("side")) for packed in creatures}
        old["players"] = [side for side in old["players"] if side in sides][:1] or old["players"]
        creatures += [packed for key, packed in values.items() if key.startswith("template:")]
        if last := values.get("last_attack"):
            creatures += last["creatures"]
            targets = [packed["name"] for packed in last["creatures"][1:]]
            last.setdefault("first", last["number"])
            last |= {"aims": [[target, None] for target in targets], "touched": targets, "called": {}}
            last["dice"] = _dice_by_creature(entry["events"])
        for packed in creatures:
            _update_fields(packed["fields"], system)
        values.pop("players_log", None)
        values |= {
            "turn": {"round": old["turn"]["round"], "name": name, "acted": acted},
            "had_turn": [one for one in order if one in had_turn],
            "started": [name] if name else [],
            "listed": listed,
            "players": old["players"],
        }
        yield entry | {"using": _using(entry, system), "secret": False}, values


def _dice_by_creature(events: list[dict[str, Any]]) -> dict[str, dict[str, list[int]]]:
    """The `dice` and `totals` that would make these events again."""
    entered: dict[str, dict[str, list[int]]] = {"dice": {}, "totals": {}}
    for told in events:
        for kind, rolls in (("dice", told["rolls"]), ("totals", told["totals"])):
            for roll, numbers in rolls.items():
                entered[kind].setdefault(f"{told['target_name']}.{roll}", []).extend(whole_numbers(numbers, "a roll"))
    return entered


def _joining(entry: dict[str, Any]) -> list[str]:
    return [event["target_name"] for event in entry["events"]] if entry["kind"] in ("start", "add") else []


def _had_turn(so_far: set[str], kind: str, was: dict[str, Any], now: dict[str, Any]) -> set[str]:
    """Format 1 kept only whose turn it was, and passed it straight down the order."""
    name, before = now["turn"]["name"], was["turn"]["name"]
    if name is None or not now["turn"]["begun"]:
        return set()
    order, earlier = list(now["order"]), list(was["order"])
    above = set(order[: order.index(name)])
    if now["turn"]["round"] != was["turn"]["round"]:
        return above
    if kind in ("next", "remove") and before in earlier and name in earlier:
        so_far = so_far | set(earlier[earlier.index(before) : earlier.index(name)])
    return (so_far | (above - set(earlier))) & set(order)


def _update_fields(fields: dict[str, Any], system: System) -> None:
    common = {name for name, field in system.creature.stored.items() if field.in_every_system}
    if "character" in common:
        fields["character"] = False
    # Text with a sign is now a bonus on the game's own roll.
    if "initiative" in common and re.fullmatch(r"[-+]\d+", str(fields.get("initiative"))):
        fields["initiative"] = int(fields["initiative"])


def _using(entry: dict[str, Any], system: System) -> str | None:
    if entry["kind"] == "attack":
        return str(entry["events"][0]["attack"])
    if entry["kind"] == "afterthought":
        return next(
            (one.name for one in system.afterthoughts if f"_is_{fold(one.name)}_" in fold(entry["title"])), None
        )
    if entry["kind"] == "action":
        title = entry["title"].removesuffix(f" on {entry['events'][0]['target_name']}")
        return fold(title.rpartition(": ")[2])
    return None
