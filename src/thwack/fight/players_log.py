"""A fight's log, retold for players.

It has its own numbers, because an action that nobody at the table could notice leaves no entry and no gap.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any

from thwack.engine import Amount, Creature, spoken
from thwack.engine.play.results import as_borne
from thwack.fight.entries import (
    Entry,
    Event,
    afterthought_title,
    arrival,
    attack_title,
    change,
    edit_headline,
    edits_between,
    is_one_use,
    outcome_of,
    phrases_between,
    titled_names,
    use_title,
    whose_turn,
    with_tries,
)
from thwack.fight.secrecy import hidden_summary, is_hidden, noticeable, shown_turn, without_secrets
from thwack.fight.shapes import Offered
from thwack.fight.state import FightState, slot_of
from thwack.fight.stored_records import unpack_creature

COUNT_SLOT = "players_log"


class PlayersLog:
    """A creature is hidden or unseen throughout it if it is so now, or was when it left."""

    def __init__(self, state: FightState) -> None:
        self._state, self._store = state, state.store

    @cached_property
    def total(self) -> int:
        """How many entries it has."""
        return self._count_at(self._store.done, self._store.get(COUNT_SLOT))

    @property
    def undone(self) -> int:
        """How many of its entries the game master has just taken back."""
        store = self._store
        counted = store.undone and store.get_when_redone(COUNT_SLOT)
        return max(self._count_at(store.done + store.undone, counted) - self.total, 0) if counted else 0

    def count_in(self, entry: Entry) -> None:
        """Keep the count up with the entry that was just logged, so that a long log need not be read through."""
        counted = self._store.get(COUNT_SLOT)
        if not counted or self._rewrites_the_past(entry):
            self._store.record({COUNT_SLOT: {"told": self._count(), "of": entry.number}})
        elif (new := Retelling(self._state, entry).count()) != 1:
            told = self._count_at(entry.number - 1, counted) + new
            self._store.record({COUNT_SLOT: {"told": told, "of": entry.number}})

    def _count_at(self, number: int, counted: Mapping[str, int] | None) -> int:
        """Each entry since the count was stored is told as one."""
        return counted["told"] + number - counted["of"] if counted else self._count()

    def entries(self, first: int, end: int) -> list[dict[str, Any]]:
        each = (told for retelling in self._latest_first() for told in reversed(retelling.entries()))
        latest_first = zip(range(self.total, first - 1, -1), each, strict=False)
        return [told.to_dict() | {"number": number} for number, told in latest_first if number <= end][::-1]

    def _rewrites_the_past(self, entry: Entry) -> bool:
        has_new_side = self._state.has_changed("players") and self._store.change(entry.number, "players") is not None
        return has_new_side or self._state.has_changed_secrecy

    def _count(self) -> int:
        return sum(retelling.count() for retelling in self._latest_first())

    def _latest_first(self) -> Iterator["Retelling"]:
        for number in range(self._store.done, 0, -1):
            yield Retelling(self._state, Entry(**self._store.entries(number, number)[0]))


DICE_KEYS = ("rolls", "totals")
USES = ("attack", "afterthought", "react", "do", "action")
"""The kinds of entry in which one creature does something to others."""


class Retelling:
    def __init__(self, state: FightState, entry: Entry) -> None:
        """`state` is the fight as it is now, which decides who is hidden."""
        self._only_to_count = False
        self._state, self._store, self._entry = state, state.store, entry
        self._unseen: Mapping[str, None] = state.names_in("unseen")
        if earlier := [name for name, until in (state["unseen_until"] or {}).items() if entry.number < until]:
            self._unseen = {**self._unseen, **dict.fromkeys(earlier)}

    def count(self) -> int:
        """Every action needs this, so it skips the words that it can."""
        self._only_to_count = True
        entry = self._entry
        is_all_there = not (self._unseen or entry.secret or any("part" in event for event in entry.events))
        return 1 if is_all_there and entry.kind in ("attack", "do", "next") else len(self.entries())

    def entries(self) -> list[Entry]:
        round, turn = self._round_and_turn()
        told: list[Entry] = []
        for part, is_main in self._parts():
            retold = list(self._retold(part))
            if is_main:
                if turn and not retold:
                    retold = [Entry(kind="order", title="The turn passes")]
                for one in retold:
                    one.round, one.turn = round, turn * (one is retold[0])
            told += retold
        if told and (offers := [one for one in self._entry.offers if self._is_for_players(one)]):
            told[-1].offers = offers
        return told

    def _is_for_players(self, offer: Offered) -> bool:
        return not (offer.get("secret") or offer["name"] in self._unseen or self._hides(offer["name"]))

    def _hides(self, name: str | None) -> bool:
        if name is None:
            return False
        # Entries from before it joined are about an earlier creature of that name, which stays hidden.
        is_earlier = self._entry.number < self._state[slot_of(name)]["joined"]
        return is_earlier or is_hidden(self._state, self._state.get(name))

    def _round_and_turn(self) -> tuple[int, str]:
        entry, state = self._entry, self._state
        if not self._unseen:
            return entry.round, entry.turn
        was, now = (shown_turn(state.before(entry.number + step), self._unseen) for step in (0, 1))
        return was.round, whose_turn(now.round, now.name) if now.name and now != was else ""

    def _parts(self) -> list[tuple[Entry, bool]]:
        """The command itself, and apart from it each use or turn that it brought on.

        So an unseen creature's turn, which takes a command of its own, leaves the same entries as if it were not there.
        """
        entry = self._entry
        events = [event | {"place": place} for place, event in enumerate(entry.events)]
        main = replace(entry, events=[event for event in events if "part" not in event])
        before_main: list[Entry] = []
        after_main: list[Entry] = []
        for part, its in groupby((event for event in events if "part" in event), lambda event: event["part"]):
            own = list(its)
            kind = "attack" if any("hit" in event for event in own) else "do" if "using" in part else "turn"
            is_acting = entry.kind == "auto" and (part["actor"], part["round"]) == (entry.actor, entry.round)
            title = f"On {part['actor']}'s turn"
            (before_main if is_acting else after_main).append(Entry(kind=kind, title=title, events=own, **part))
        if entry.kind == "auto":
            main.kind, main.title, main.secret = "next", f"{entry.actor} ends its turn", not entry.turn
        return [*((one, False) for one in before_main), (main, True), *((one, False) for one in after_main)]

    def _retold(self, part: Entry) -> Iterator[Entry]:
        part.events = [event for event in part.events if event["target_name"] not in self._unseen]
        if part.secret or part.actor in self._unseen:
            yield from self._without_cause(part, part.events)
        elif part.kind in ("edit", "initiative", "effect", "rest", "hazard") or self._is_by_amount(part):
            yield from self._direct_changes(part)
        elif part.kind == "order":
            yield from self._new_order()
        else:
            events = [] if self._only_to_count and part.kind != "turn" else self._events(part, part.events)
            if (title := self._title(part, events)) is None:
                yield from self._without_cause(part, part.events)
            else:
                using = part.using if part.kind in USES else None
                yield Entry(kind=part.kind, title=title, actor=part.actor, using=using, events=events, round=part.round)

    def _title(self, part: Entry, told: list[Event]) -> str | None:
        """With no unseen creature in it. None if nothing is left to tell."""
        actor, names = str(part.actor), list(dict.fromkeys(event["target_name"] for event in part.events))
        attacked = [event["target_name"] for event in part.events if "hit" in event]
        if part.kind in ("attack", "do"):
            helped = [event["target_name"] for event in part.events if event.get("actor") == actor]
            return use_title(
                part.kind, actor, part.using, attacked if part.kind == "attack" else [*dict.fromkeys(helped)]
            )
        if part.kind == "afterthought":
            return afterthought_title(actor, str(part.using), attacked)
        if part.kind == "action" and len(names) < len(self._entry.events):
            doers = [part.actor] if part.actor else names
            return f"{titled_names(doers)}: {spoken(str(part.using))}" if doers else None
        if part.kind in ("add", "remove"):
            was, now = map(self._seen, self._store.change(self._entry.number, "listed") or ((), ()))
            moving = [name for name in now if name not in was] + [name for name in was if name not in now]
            return f"{'Enter' if part.kind == 'add' else 'Exit'} {titled_names(moving)}" if moving else None
        return part.title if told or part.kind != "turn" else None

    def _seen(self, names: Any) -> dict[str, None]:
        return dict.fromkeys(name for name in names or () if name not in self._unseen)

    def _is_by_amount(self, part: Entry) -> bool:
        """Whether it is direct damage, healing or their like."""
        action = self._state.system.actions_by_name.get(str(part.using)) if part.kind == "action" else None
        return action is not None and issubclass(action.options, Amount)

    def _direct_changes(self, part: Entry) -> Iterator[Entry]:
        """Part what was done to open creatures from what was done to hidden ones.

        Told together, a knight's loss would give away that of a foe beside him. A hidden creature is
        mentioned only if anyone could see a change, and then with no word of its cause.
        """
        hidden = [event for event in part.events if self._hides(event["target_name"])]
        shown = self._events(part, [event for event in part.events if not self._hides(event["target_name"])])
        if shown:
            names = list(dict.fromkeys(event["target_name"] for event in shown))
            titles = {"edit": f"Edit {titled_names(names)}", "initiative": part.title}
            title = titles.get(part.kind, f"{titled_names(names)}: {spoken(str(part.using))}")
            actor = names[0] if part.kind == "action" and not names[1:] else None
            yield Entry(kind=part.kind, title=title, actor=actor, events=shown)
        elif part.kind in ("edit", "initiative"):
            yield from self._new_order()
        yield from self._without_cause(part, hidden)

    def _new_order(self) -> Iterator[Entry]:
        was, now = map(self._seen, self._store.change(self._entry.number, "order") or ((), ()))
        if [name for name in was if name in now] != list(now):
            yield Entry(kind="order", title="The turn order changes")

    def _without_cause(self, part: Entry, events: list[Event]) -> Iterator[Entry]:
        for told in self._events(replace(part, secret=True), events):
            yield Entry(
                kind="action", title=f"Something happens to {told['target_name']}", events=[told], round=part.round
            )

    def _events(self, part: Entry, events: list[Event]) -> list[Event]:
        # Steps and dice mix the numbers of everyone in an attack or action, so they are shown only if none is hidden.
        is_use = part.kind in USES and not self._is_by_amount(part)
        sharing = [part.actor, *(event["target_name"] for event in part.events)] if is_use else []
        sharing += [part.actor] * (part.kind == "effect") + [event.get("attacker") for event in part.events]
        is_hazard = part.kind == "hazard" or (part.kind == "react" and not any("hit" in one for one in part.events))
        in_the_open = not (part.secret or is_hazard or any(map(self._hides, sharing)))
        told = []
        for event in events:
            name, hidden = event["target_name"], self._hides(event["target_name"])
            may_explain = in_the_open and not hidden and not self._hides(event.get("actor"))
            explanation = self._steps_and_dice(part, event) if may_explain else {}
            headline = self._hidden_headline(part, event) if hidden else self._open_headline(part, event, explanation)
            if headline:
                known = [one for one in event.get("tries", ()) if not (one[0] in self._unseen or self._hides(one[0]))]
                seen: Event = {"target_name": name, "headline": with_tries(headline, known)}
                seen |= {"steps": [], "rolls": {}, "totals": {}, "notes": []}
                if self._needs_a_title(part, event):
                    seen["title"] = attack_title(event, whole=is_one_use(part.events))
                told.append(seen | {key: event[key] for key in ("hit", "critical") if key in event} | explanation)
        return told

    def _needs_a_title(self, part: Entry, event: Event) -> bool:
        """Players are told of each use apart, so only a reaction's attack, or one of several sorts, is in doubt."""
        if "hit" not in event or part.secret or event["attacker"] in self._unseen:
            return False
        return part.kind == "react" or not is_one_use(part.events)

    def _steps_and_dice(self, part: Entry, event: Event) -> Event:
        """The steps and dice that are no secret. A rolled amount is one, since hidden creatures may share it."""
        if (steps := event.get("players_steps", event["steps"])) is None:
            return {}
        amount = part.using if self._is_by_amount(part) else None
        steps = [step for step in steps if not (step.get("secret") or (amount and step["rule"] == "amount"))]
        secret = {amount, *(roll.name for roll in self._state.system.rolls if roll.secret)}
        dice = {kind: {roll: its for roll, its in event[kind].items() if roll not in secret} for kind in DICE_KEYS}
        return {"steps": steps, **dice}

    def _open_headline(self, part: Entry, event: Event, explanation: Event) -> str:
        """What happened to a creature whose numbers players know. Empty if only a secret changed."""
        if part.kind == "initiative" and "actor" not in event:
            return str(event["headline"])
        was_named = part.kind in ("action", "hazard", "rest") and not part.secret and "actor" not in event
        if was_named and self._only_to_count:
            return "Something"
        (before, after), is_explained = map(without_secrets, self._change(event)), any(explanation.values())
        if part.kind in ("start", "add") and "actor" not in event:
            return arrival(after)
        if part.kind == "edit" and "actor" not in event:
            return edit_headline(before, after) if is_explained or edits_between(before, after) else ""
        remarks = event.get("effects", ())
        if "verdict" in event:
            return f"{event['verdict']}. {change(before, after, remarks)}"
        if was_named:
            is_a_try = part.kind == "action" and not self._is_by_amount(part)
            return outcome_of(before, after, explanation.get("steps", ()) if is_a_try else ())
        is_news = is_explained or phrases_between(before, after)
        return outcome_of(before, after, explanation.get("steps", ())) if is_news else ""

    def _hidden_headline(self, part: Entry, event: Event) -> str:
        """What anyone could see happen to a hidden creature. Even the damage dealt would give its defences away."""
        name, (before, after) = event["target_name"], self._change(event)
        if part.kind in ("start", "add") and "actor" not in event:
            return f"{name} joins: {hidden_summary(after)}"
        was, now = noticeable(before, as_borne), noticeable(after, as_borne)
        phrases = [word for word in now if word not in was] + [f"no longer {word}" for word in was if word not in now]
        if bool(before.out) != bool(after.out):
            phrases.append("out" if after.out else "back in the fight")
        if after.side != before.side:
            phrases.append(f"now with {after.side or 'no side'}")
        has = [phrase for phrase in phrases if phrase.removeprefix("no longer ").startswith("has ")]
        states = ", ".join(phrase for phrase in phrases if phrase not in has)
        words = f"{name} {', '.join([f'is {states}', *has] if states else has)}" if phrases else ""
        if "hit" not in event:
            return words
        each = event.get("attacks", [event])
        verdicts = ("critical hit" if one["critical"] else "hit" if one["hit"] else "miss" for one in each)
        verdict = f"{', '.join(verdicts).capitalize()} on {name}"
        if event.get("by_save"):
            verdict = f"{name} {'fails its save' if event['hit'] else 'saves'}"
        elif not event["hit"] and (event["damage"] or "damage" in event["rolls"] | event["totals"]):
            verdict += " that still deals damage"
        return verdict + (f". {words}" if words else "")

    @cached_property
    def _within(self) -> dict[str, Any]:
        return self._store.get(slot_of(self._entry.number, "within")) or {}

    def _change(self, event: Event) -> tuple[Creature, Creature]:
        """The creature just before the event, and just after."""
        number, key = self._entry.number, slot_of(event["target_name"])
        packed = self._within.get(str(event["place"])) or self._store.change(number, key)
        old, new = packed or (None, self._store.get_before(number, key))
        after = unpack_creature(self._state.system, new)
        return unpack_creature(self._state.system, old) if old else after, after
