"""The current fight as the game master's page, a watching player and each seat are sent it."""

import json
from collections.abc import Mapping
from functools import cache, cached_property
from hashlib import sha256
from typing import NotRequired, TypedDict

from thwack.engine import Action, Creature, System
from thwack.engine.fields.names import fold
from thwack.engine.turn.limits import use_of
from thwack.fight import Fight, Question, Snapshot
from thwack.fight.secrecy import without_secrets
from thwack.fight.shapes import ShownQuestion
from thwack.fight.state import Turn
from thwack.fight.views import View
from thwack.fight.what_is_left import WhatIsLeft
from thwack.web import cards
from thwack.web.saved_fights import fight_id
from thwack.web.seats import Seat, Seats

PLAYERS_ENTRIES = 15
MOST_EVENTS_SHOWN = 50


class Shortened(TypedDict):
    left_out: int
    """How many of its events are not given."""


class MastersDetails(TypedDict):
    offers: list[cards.PlainOffer]
    in_party: bool


class ForTheMaster(TypedDict):
    """The current fight as the game master's page is sent it."""

    id: str
    name: str
    changes: int
    """It differs whenever a seat or a question has changed."""
    seats: list[dict[str, object]]


class SeatQuestion(ShownQuestion):
    mine: bool
    """Whether it is this seat's to answer."""


class SeatsOwn(TypedDict):
    cards: dict[str, cards.OwnCard]
    """Those of the creatures that it plays."""
    actions: list[str]
    """The system's own actions that it may take."""
    questions: list[SeatQuestion]
    """Those that it is asked, and those that it began."""
    roll: SeatQuestion | None
    """The first of them that asks it for a roll."""
    rolling: str | None
    """Whose roll an attack that it did not begin waits for, in words."""
    waiting: bool
    """Whether its action waits for another player's roll, or for the game master."""


class ForASeat(TypedDict):
    """The players' version of the current fight. Its `entries` are the end of their log."""

    revision: int
    """Send it with an action. It stands for what you see, and is not a count."""
    seat: dict[str, object]
    repeated: NotRequired[bool]
    """True if this `request` had already been done."""


def masters_table(fight: Fight, last: int | None, seats: Seats, changes: int) -> View:
    snapshot, view = _read(fight, last, players=False)
    creatures = snapshot.roster.creatures
    _add_details(view, snapshot, creatures, cards.sustained(creatures.values(), secret_too=True))
    for name, creature in creatures.items():
        offers, in_party = cards.offers(creature, snapshot.roster.house), fold(creature.side or "") == snapshot.players
        view["cards"][name] |= MastersDetails(offers=offers, in_party=in_party)
    listed = [seat.to_dict() for seat in seats]
    return view | ForTheMaster(id=fight_id(fight.path), name=fight.name, changes=changes, seats=listed)


def _add_details(
    view: View, snapshot: Snapshot, creatures: Mapping[str, Creature], kept_up: Mapping[object, list[str]]
) -> None:
    system, house = snapshot.roster.system, snapshot.roster.house
    for name, creature in creatures.items():
        made = snapshot.attacks_made if name == snapshot.turn else ()
        view["cards"][name] |= cards.details(system, house, creature, made, kept_up.get(name, []))


class PlayersTable:
    """All that a player is ever sent of a fight. The library decides what is secret, and whose numbers are hidden."""

    def __init__(self, fight: Fight) -> None:
        self.fight = fight
        self._snapshot, self.view = _read(fight, PLAYERS_ENTRIES, players=True)
        creatures = self._snapshot.roster.creatures
        unseen = creatures.keys() - self.view["cards"].keys()
        self._with_numbers: dict[str, Creature] = {
            name: without_secrets(creatures[name], unseen)
            for name, card in self.view["cards"].items()
            if not card["hidden"]
        }
        kept_up = cards.sustained((creatures[name] for name in self.view["cards"]), secret_too=False)
        _add_details(self.view, self._snapshot, self._with_numbers, kept_up)
        self._own_card = cache(lambda name: cards.own_card(self.left_to(name)))

    def shows_numbers_of(self, name: str) -> bool:
        """Whether players may see its numbers. A seat plays no other, even one of its character's name."""
        return name in self._with_numbers

    def own_cards(self, seat: Seat) -> dict[str, cards.OwnCard]:
        return {name: self._own_card(name) for name in self.played_by(seat)}

    def played_by(self, seat: Seat) -> list[str]:
        return list(filter(self.shows_numbers_of, seat.creatures))

    def revision_for(self, seat: Seat) -> int:
        """It is made from what the seat sees. So it tells nothing more, and differs in another fight."""
        seen = json.dumps([self._text, self.own_cards(seat)])
        return int.from_bytes(sha256(seen.encode()).digest()[:6])

    def left_to(self, name: str) -> WhatIsLeft:
        snapshot, turn = self._snapshot, self.view["turn"]
        made = snapshot.attacks_made if turn == snapshot.turn else ()
        return WhatIsLeft(
            self.fight.system, snapshot.roster.house, self._with_numbers[name], Turn(name=turn, attacks=made)
        )

    def is_asked(self, seat: Seat, question: Question) -> bool:
        return question.name in self.played_by(seat) and not question.refused

    def questions_for(self, seat: Seat) -> list[Question]:
        """Those that it is asked, and those that it began. An offer with no words for players would tell a secret."""
        return [one for one in self._questions if one.players_text and (one.by == seat.id or self.is_asked(seat, one))]

    def for_seat(self, seat: Seat) -> View:
        questions: list[SeatQuestion] = [
            {**one.to_dict(players=True), "mine": self.is_asked(seat, one)} for one in self.questions_for(seat)
        ]
        own: SeatsOwn = {
            "cards": self.own_cards(seat),
            "actions": [action.name for action in players_actions(self.fight.system)],
            "questions": questions,
            "roll": next((one for one in questions if one["mine"] and one["kind"] == "roll"), None),
            "rolling": next(filter(None, (self._rolling(seat, one) for one in self._questions)), None),
            "waiting": any(not (one["mine"] or one["refused"]) for one in questions),
        }
        return self.view | ForASeat(revision=self.revision_for(seat), seat=seat.to_dict() | own)

    def _rolling(self, seat: Seat, question: Question) -> str | None:
        """Only of an attack by a creature in sight. That any other roll is made at all may be a secret."""
        if question.kind != "roll" or question.command not in ("attack", "do") or question in self.questions_for(seat):
            return None
        given, roster = question.arguments, self._snapshot.roster
        if not isinstance(user := given.get("attacker", given.get("name")), str) or user not in self.view["cards"]:
            return None
        usable = roster.creatures[user].usable().get(str(given.get("action", given.get("using"))))
        if usable is None or not use_of(roster.creatures[user], usable, roster.house.defined_effects).attacks():
            return None
        return f"{question.name or 'The game master'} is rolling for {user}'s {usable.name}."

    @cached_property
    def _questions(self) -> list[Question]:
        return self.fight.questions()

    @cached_property
    def _text(self) -> str:
        return json.dumps(self.view)


def players_actions(system: System) -> list[Action]:
    """The system's own actions that a player may take. Damage is the game master's."""
    return [action for name, action in system.actions_by_name.items() if name != "damage"]


def _read(fight: Fight, last: int | None, *, players: bool) -> tuple[Snapshot, View]:
    """An entry about a whole army gives its first events, and how many it `left_out`."""
    snapshot, view, log = fight.at_one_moment(players=players, last=last)
    entries = [
        entry
        | {"events": entry["events"][:MOST_EVENTS_SHOWN]}
        | Shortened(left_out=len(entry["events"][MOST_EVENTS_SHOWN:]))
        for entry in log["entries"]
    ]
    return snapshot, view | {"entries": entries}
