"""What players may see. `for_players` does all the hiding.

It copies only what is known to be safe, so a key that a view gains later stays with the game master.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from thwack.engine import Creature
from thwack.fight.entries import Entry, Event, arrival, change, revision, standing
from thwack.fight.packing import unpack_creature
from thwack.fight.scene import Scene, slot_of
from thwack.fight.store import Store
from thwack.fight.views import View, card

OPEN_KEYS = ("system", "title", "revision", "round", "turn", "order", "total")


def for_players(view: View, scene: Scene, store: Store) -> View:
    """A game master's view of the fight or its log, without secrets or the numbers of hidden creatures."""
    seen = {key: view[key] for key in OPEN_KEYS if key in view}
    if "creatures" in view:
        sights = {name: _sight(scene, scene.creature(name)) for name in view["creatures"]}
        seen["creatures"] = {name: sight.state() for name, sight in sights.items()}
        seen["cards"] = {name: sight.card(view["cards"][name]["initiative"]) for name, sight in sights.items()}
    if "entries" in view:
        witness = _Witness(scene, store)
        seen["entries"] = [witness.entry(Entry(**entry)).to_dict() for entry in view["entries"]]
    return seen


class _Sight(NamedTuple):
    creature: Creature
    hidden: bool

    def state(self) -> View:
        creature = self.creature
        if self.hidden:
            return {"conditions": creature.obvious(), "out": bool(creature.out)}
        secrets = _secrets(creature)
        return {name: value for name, value in creature.state().items() if name not in secrets}

    def card(self, initiative: int | None) -> View:
        if not self.hidden:
            return card(_masked(self.creature)) | {"initiative": initiative, "hidden": False}
        obvious, out = self.creature.obvious(), bool(self.creature.out)
        return {
            "side": self.creature.side,
            "summary": ", ".join([*obvious, "out"] if out else obvious) or "standing",
            "gauges": {},
            "tracks": {},
            "afflictions": obvious,
            "attacks": [],
            "out": out,
            "initiative": None,
            "hidden": True,
        }


def _sight(scene: Scene, creature: Creature) -> _Sight:
    # A secret with no default cannot be masked, and may show in any summary.
    unmaskable = not _secrets(creature) <= vars(type(creature)()).keys()
    return _Sight(creature, unmaskable or scene.hides(creature))


def _secrets(creature: Creature) -> set[str]:
    return {name for name, field in creature.stored.items() if field.secret}


def _masked(creature: Creature) -> Creature:
    """With each secret at its default, so that no words made from the creature can give one away."""
    return creature.but(**{name: creature.stored[name].default for name in _secrets(creature)})


class _Witness:
    """Retells the log. A creature is hidden in it if it is hidden now, or was when it left."""

    def __init__(self, scene: Scene, store: Store) -> None:
        self._scene, self._store = scene, store
        self._secret_rolls = {roll.name for roll in scene.system.rolls if roll.secret}
        self._open_since: Callable[[str], float] = cache(self._find_open_since)

    def _find_open_since(self, name: str) -> float:
        # Entries from before it joined are about an earlier creature of that name, which stays hidden.
        packed = self._scene[slot_of(name)]
        hidden = _sight(self._scene, unpack_creature(self._scene.system, packed)).hidden
        return float("inf") if hidden else packed["joined"]

    def _hides(self, name: str | None, entry: Entry) -> bool:
        return name is not None and entry.number < self._open_since(name)

    def entry(self, entry: Entry) -> Entry:
        # Steps and dice mix the numbers of everyone in a blow, so they are shown only if none is hidden.
        sharing = [event["target_name"] for event in entry.events] if entry.actor or entry.kind == "action" else []
        in_the_open = not any(self._hides(name, entry) for name in (entry.actor, *sharing))
        events = [seen for event in entry.events if (seen := self._event(entry, event, in_the_open))]
        kept = {key: getattr(entry, key) for key in ("kind", "title", "actor", "turn", "number", "round")}
        return Entry(**kept, events=events)

    def _event(self, entry: Entry, event: Event, in_the_open: bool) -> Event | None:
        name = event["target_name"]
        hidden = self._hides(name, entry)
        headline = (self._glimpse if hidden else self._account)(entry, event)
        if not headline:
            return None
        seen = {"target_name": name, "headline": headline, "steps": [], "rolls": {}, "totals": {}, "notes": []}
        seen |= {key: event[key] for key in ("hit", "critical") if key in event}
        if in_the_open and not hidden:
            seen["steps"] = [step for step in event["steps"] if not step.get("secret")]
            for kind in ("rolls", "totals"):
                seen[kind] = {roll: dice for roll, dice in event[kind].items() if roll not in self._secret_rolls}
        return seen

    def _account(self, entry: Entry, event: Event) -> str:
        """What happened to a creature whose numbers players know."""
        if entry.kind == "initiative":
            return str(event["headline"])
        words = f"{event['target_name']} is unchanged"
        if changed := self._change(entry, event):
            before, after = map(_masked, changed)
            if entry.kind in ("start", "add"):
                return arrival(after)
            words = revision(before, after) if entry.kind == "edit" else change(before, after, event.get("effects", ()))
        elif event.get("effects"):
            words = f"{event['target_name']} {', '.join(event['effects'])}"
        return f"{event['verdict']}. {words}" if "verdict" in event else words

    def _glimpse(self, entry: Entry, event: Event) -> str:
        """What anyone could see happen to a hidden creature. Even the damage dealt would give its defences away."""
        name, phrases = event["target_name"], []
        if changed := self._change(entry, event):
            before, after = changed
            if entry.kind in ("start", "add"):
                return f"{name} joins: {_Sight(after, hidden=True).card(None)['summary']}"
            phrases += [word for word in after.obvious() if word not in before.obvious()]
            phrases += [f"no longer {word}" for word in before.obvious() if word not in after.obvious()]
            phrases += standing(before, after)
        words = f"{name} is {', '.join(phrases)}" if phrases else ""
        if "hit" not in event:
            return words
        verdict = "Critical hit" if event["critical"] else "Hit" if event["hit"] else "Miss"
        return f"{verdict} on {name}" + (f". {words}" if words else "")

    def _change(self, entry: Entry, event: Event) -> tuple[Creature, Creature] | None:
        if not (packed := self._store.change(entry.number, slot_of(event["target_name"]))):
            return None
        old, new = packed
        return unpack_creature(self._scene.system, old or new), unpack_creature(self._scene.system, new)
