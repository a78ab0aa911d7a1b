"""The log's entries, and the words for what happened to each creature."""

import json
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from thwack.display.text import listed
from thwack.engine import Creature, Record, spoken
from thwack.engine.play.played import Played, Step
from thwack.engine.play.results import changes_between, spending_between
from thwack.engine.rules.table import said
from thwack.fight.shapes import Offered

MOST_NAMES_IN_A_TITLE = 9

Event = dict[str, Any]
"""What an action did to one creature, shaped like an attack's JSON: `target_name`, `headline`, `steps`..."""


@dataclass(kw_only=True)
class Entry:
    """One action in the log. `str()` explains it."""

    kind: str
    title: str
    """Who did what. Players may see it, so numbers belong in `detail`."""
    detail: str = ""
    actor: str | None = None
    using: str | None = None
    """The attack, action or effect."""
    secret: bool = False
    """Whether even its title is kept from players."""
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    offers: list[Offered] = field(default_factory=list)
    """Features that could have mattered and need their owner's word. `react` takes one up."""
    turn: str = ""
    """Whose turn it now is, in words, if the action changed that."""
    number: int = 0
    round: int = 1

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.detail})" if self.detail else self.title

    def outline(self) -> Iterator[tuple[int, str]]:
        """The lines under the heading, each with its depth."""
        shown: set[Step] = set()
        for event in self.events:
            yield 1, ". ".join(filter(None, [event.get("title"), event["headline"]]))
            steps = [Step(**step) for step in event["steps"]]
            # An area's dice are shown for its first target only. An action of several attacks rolls each afresh.
            is_one_attack = "hit" in event and all(step.rule != "turn.action" for step in steps)
            yield from ((2, str(step)) for step in steps if not (is_one_attack and step in shown))
            shown = shown | {step for step in steps if step.shared} if is_one_attack else set()
            yield from ((2, f"Note: {note}") for note in event["notes"])
        yield from ((1, f"Offer to {one['name']}: {one['text']}.") for one in self.offers)
        if self.turn:
            yield 1, self.turn
        yield from ((1, f"Note: {note}") for note in self.notes)

    def __str__(self) -> str:
        return "\n".join([self.heading, *("  " * depth + line for depth, line in self.outline())])


def event(creature: Creature, headline: str, played: Played[Any] | None = None) -> Event:
    return {
        "target_name": creature.name,
        "headline": headline,
        "target": creature.state(),
        "steps": [step.to_dict() for step in played.steps] if played else [],
        "rolls": played.rolls if played else {},
        "totals": played.totals if played else {},
        "notes": list(played.notes) if played else [],
        **players_steps([played] if played else []),
    }


def players_steps(played: Sequence[Played[Any]]) -> Event:
    """Where a secret effect had a part, the event's `players_steps`. None means that there are none to give."""
    secret_steps = (step for one in played for step in one.steps if step.secret and step.rule == "turn.effect")
    if not (any(one.secret_effects for one in played) or any(secret_steps)):
        return {}
    steps = None if played[1:] else played[0].steps_without_secret_effects()
    return {"players_steps": None if steps is None else [step.to_dict() for step in steps]}


def titled_names(names: Sequence[str]) -> str:
    return listed(names, MOST_NAMES_IN_A_TITLE)


def names_of(creatures: Sequence[Creature]) -> str:
    return titled_names([creature.name for creature in creatures])


def whose_turn(round: int, name: str) -> str:
    return f"Round {round}: it is {name}'s turn."


def arrival(creature: Creature) -> str:
    return f"{creature.name} joins: {creature.summary()}"


def use_title(kind: str, user: str, using: str | None, targets: Sequence[str]) -> str:
    if kind == "attack" and targets:
        return f"{user} attacks {titled_names(targets)} with {using}"
    return f"{user} uses {using}" + (f" on {titled_names(targets)}" if list(targets) not in ([], [user]) else "")


def with_titles(entry: Entry, events: list[Event]) -> list[Event]:
    """Where the lines above them would leave a doubt, each attack's event says who attacks whom with what."""
    attacks = [told for told in events if "hit" in told]
    if entry.kind in ("attack", "afterthought") and is_one_use(events):
        return events
    parts = (told["part"] for told in events if "part" in told and "hit" not in told)
    known = [(entry.actor, [entry.using]), *((part["actor"], [part.get("using")]) for part in parts)]
    if entry.kind != "react" and all((told["attacker"], _attacks_in(told)) in known for told in attacks):
        return events
    whole = is_one_use(events)
    return [told | {"title": attack_title(told, whole=whole)} if "hit" in told else told for told in events]


def is_one_use(events: Sequence[Event]) -> bool:
    """Whether every target meets the same attacks of the same creature."""
    return len({(told["attacker"], *_attacks_in(told)) for told in events if "hit" in told}) == 1


def attack_title(told: Event, *, whole: bool) -> str:
    """An action goes by its own name if the target meets the `whole` of it."""
    using = told["attack"] if whole else " and ".join(_attacks_in(told))
    return use_title("attack", told["attacker"], spoken(using), [told["target_name"]])


def _attacks_in(told: Event) -> list[str]:
    return list(dict.fromkeys(one["attack"] for one in told.get("attacks", [told])))


def with_tries(headline: str, tries: Sequence[Sequence[str]]) -> str:
    for owner, _ in tries:  # That says why, which says more.
        headline = headline.removesuffix(f". {owner} is unchanged")
    return ". ".join([headline, *dict.fromkeys(f"{owner}'s {words}" for owner, words in tries)])


def afterthought_title(user: str, thought: str, targets: Sequence[str]) -> str:
    return f"{user}'s attack{f' on {titled_names(targets)}' if targets else ''} is {spoken(thought)} after all"


def phrases_between(before: Creature, after: Creature, also: Sequence[str] = ()) -> list[str]:
    """What happened to a creature, as the table would call it out, or else field by field."""
    return changes_between(before, after, also) or ([] if before == after else differences(before, after))


def change(before: Creature, after: Creature, also: Sequence[str] = ()) -> str:
    return f"{after.name} {', '.join(phrases_between(before, after, also)) or 'is unchanged'}"


def outcome_of(before: Creature, after: Creature, steps: Sequence[Mapping[str, Any]]) -> str:
    """Where nothing has changed, as after a lone saving throw, the last step says what came of it."""
    if steps and not phrases_between(before, after):
        text = steps[-1]["text"].removesuffix(".")
        return str(text) if after.name in text else f"{after.name}: {text}"
    return change(before, after)


def edits_between(before: Creature, after: Creature) -> list[str]:
    had, has = ([spoken(name) for name in one.active_effects] for one in (before, after))
    effects = [f"effects {said(had)} → {said(has)}"] * (had != has)
    return [*differences(before, after), *effects, *spending_between(before, after)]


def edit_headline(before: Creature, after: Creature) -> str:
    """What an edit did to a creature, field by field."""
    return f"{after.name} {', '.join(edits_between(before, after)) or 'is unchanged'}"


def differences(before: Record, after: Record) -> list[str]:
    """Effects, and what is used up, have words of their own."""
    whole = []
    if isinstance(before, Creature) and isinstance(after, Creature):
        had, has = before.usable(), after.usable()
        whole = [f"gains {name}" for name in has if name not in had] + [f"loses {n}" for n in had if n not in has]
        edited = {name for name in had if name in has and had[name] != has[name]}
        before, after = _to_compare(before, edited), _to_compare(after, edited)
    old, new = before.to_dict(), after.to_dict()
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    was, now = (dict(_flattened({key: table[key] for key in changed if key in table})) for table in (old, new))
    return [
        f"{key.removeprefix('attacks.')} {was.get(key, 'none')} → {now.get(key, 'none')}"
        for key in was | now
        if was.get(key) != now.get(key)
    ] + whole


def _to_compare(creature: Creature, edited: Container[str]) -> Creature:
    attacks, actions = (
        {name: one for name, one in usables.items() if name in edited}
        for usables in (creature.attacks, creature.roster_actions)
    )
    return creature.as_stored().but(active_effects={}, used_up={}, attacks=attacks, roster_actions=actions)


def assigned(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in _flattened(values))


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list | tuple | set | frozenset):
            yield f"{prefix}{key}", f"[{', '.join(map(str, value))}]"
        else:
            yield f"{prefix}{key}", json.dumps(value) if isinstance(value, bool) else " ".join(str(value).splitlines())
