"""The encounters that a build proposes."""

from collections.abc import Iterator
from os import PathLike
from typing import Any, NamedTuple

from thwack.display import blocks
from thwack.display.blocks import Block
from thwack.display.report import Report
from thwack.display.shapes import shaped
from thwack.display.sheet import csv_text
from thwack.engine import BookRating, Whole, count
from thwack.errors import ThwackError
from thwack.fight import Fight
from thwack.lab.battle_measures import readings_of
from thwack.lab.difficulty import Difficulty, verdict
from thwack.lab.goals import Goal
from thwack.lab.party import written
from thwack.lab.question import Readings, as_json
from thwack.lab.shapes import BuildShape, Proposed
from thwack.lab.wording import goal_in_words, members_in_words
from thwack.roster import Roster
from thwack.simulation import describing
from thwack.simulation.copies import original_name
from thwack.simulation.intervals import share
from thwack.simulation.lineup import Members, option
from thwack.simulation.results import Simulation
from thwack.simulation.what_ifs import IN_WORDS, WhatIf

SHOWN = {"win": "Wins", "loses_someone": "Loses someone", "wipe": "Wiped out", "hp_lost": "Health lost"}
WARNED_OF = ("open", "focused", "close")
MUCH_WORSE = 0.1
"""A what-if is warned of if it takes this much from the wins, or adds this much to losing someone."""


class Checked(NamedTuple):
    """What the check of one encounter found. It holds no creatures, so any process can send it to any other."""

    foes: Members
    unmet: list[Goal]
    """The parts of the goal that it does not meet."""
    seed: int
    readings: Readings
    focused: Readings | None
    rating: BookRating | None
    tactics: dict[str, list[str]]
    not_played: dict[str, list[str]]
    what_ifs: list[WhatIf]


def checked_from(result: Simulation, foes: Members, unmet: list[Goal]) -> Checked:
    names = [*SHOWN, *["death"] * bool(result.sides[0].characters), "rounds"]
    others = {
        name: other for name in (() if unmet else WARNED_OF) if (other := result.what_if(name, fit_tactics=False))
    }
    what_ifs = [other.as_a_what_if(name) for name, other in others.items()]
    focused = readings_of(result.focused, names) if not unmet and result.focused else None
    tactics = {one.name: one.tactics for one in result.creatures}
    of_foes = result.creatures[len(result.sides[0].creatures) :]
    not_played = {original_name(one.name): one.not_played for one in of_foes if one.not_played}
    readings = readings_of(result, names)
    return Checked(foes, unmet, result.seed, readings, focused, result.rating, tactics, not_played, what_ifs)


class Proposal:
    def __init__(self, number: int, figures: Checked, roster: Roster) -> None:
        self.number, self.roster = number, roster
        """The party and these foes. Simulating it with `seed` gives the `readings` again."""
        self.foes, self.name = dict(figures.foes), written(figures.foes)
        _, unmet, self.seed, self.readings, self.focused, self.rating, self.tactics, *_ = figures
        self.unmet, self.not_played, self.what_ifs = list(map(str, unmet)), figures.not_played, figures.what_ifs
        self.unmet_goals, self.said = unmet, members_in_words(figures.foes)
        self.met = not self.unmet
        self.verdict = verdict(self.readings["hp_lost"].value, self.readings["wipe"].value)
        self.is_judged_by_wipes = self.verdict != verdict(self.readings["hp_lost"].value, 0)
        """Whether the health that it costs would give a milder verdict."""
        self.warnings = [warning for other in self.what_ifs if (warning := self._warning(other))]

    def _warning(self, other: WhatIf) -> str:
        win, loses = (self.readings[name].value for name in ("win", "loses_someone"))
        if max(win - other.win, other.loses_someone - loses) < MUCH_WORSE:
            return ""
        worse = verdict(other.hp_lost, 1 - other.win)
        turns = f"it turns {worse}" if worse != self.verdict else "it is much worse"
        when = IN_WORDS[other.name].replace("its foes", "the foes").capitalize()
        return f"{when}, {turns}: the party wins {other.win:.0%} and loses someone in {other.loses_someone:.0%}."

    def start(self, path: str | PathLike[str] | None = None, **options: Any) -> Fight:
        """As `Fight.start`."""
        if path is None:
            options.setdefault("name", next(iter(self.foes)))
        return Fight.start(self.roster, path, **options)

    def to_dict(self) -> dict[str, Any]:
        figures = {"measures": as_json(self.readings), "focused": self.focused and as_json(self.focused)}
        return shaped(Proposed, self, **figures, roster=self.roster.to_dict(defaults=False))

    def __repr__(self) -> str:
        return f"<Proposal {self.number}: {self.name}>"


class Build(Report):
    def __init__(
        self, goal: Difficulty, found: list[Proposal], wanted: int, tried: list[Members], seed: int, trials: int
    ) -> None:
        self.goal, self._found, self._wanted = goal, found, wanted
        self.tried, self.seed, self.trials = tried, seed, trials
        self.proposals = [one for one in found if one.met]
        self.closest = None if self.proposals else found[0]
        """If none meets the goal, the one that came nearest."""

    def pick(self, number: int | str) -> Proposal:
        """One of those shown, counted from 1."""
        if (place := option("number", Whole(1), number)) > len(self._found):
            raise ThwackError(f"There is no encounter {place}, as only {len(self._found)} came up. Seed: {self.seed}.")
        picked: Proposal = self._found[place - 1]
        return picked

    @property
    def headline(self) -> str:
        goal, found = f'"{self.goal.text}"', len(self.proposals)
        if self.closest:
            tried = count(len(self.tried), "encounter")
            return f"None of {tried} tried meets {goal}. The closest is {self._named(self.closest)}"
        only = "Only " * (found < self._wanted)
        return f"{only}{count(found, 'encounter')} {'meet' if found > 1 else 'meets'} {goal}"

    def blocks(self) -> list[Block]:
        found = self._found
        rated = next((one.rating for one in found if one.rating), None)
        header = ["", "Foes", "Verdict", *["By the rulebook"] * bool(rated), *SHOWN.values(), "Rounds"]
        rows = [
            [
                *(one.number, self._named(one), one.verdict + ", by its wipes" * one.is_judged_by_wipes),
                *[f"{one.rating.verdict}, {one.rating.cost:,} {one.rating.unit}" if one.rating else "-"] * bool(rated),
                *(share(one.readings[name].value) for name in SHOWN),
                f"{one.readings['rounds'].value:.1f}",
            ]
            for one in found
        ]
        not_played = {name: its for one in found for name, its in one.not_played.items()}
        lists = {
            "Take care": [f"{one.number}: {warning}" for one in found for warning in one.warnings],
            "Not played": [f"{name}: {'; '.join(its)}" for name, its in not_played.items()],
        }
        return [
            blocks.headline(self.headline),
            blocks.table("Proposals", header, rows, keys=2),
            *map(self._bars, ("hp_lost", "loses_someone")),
            *(blocks.transcript(title, "\n".join(lines)) for title, lines in lists.items() if lines),
            blocks.remark("\n".join(self._footnotes(rated))),
        ]

    def _named(self, proposal: Proposal) -> str:
        return proposal.said if self.in_words else proposal.name

    def _bars(self, name: str) -> Block:
        values = [(self._named(one), one.readings[name].value) for one in self._found]
        return blocks.ranking(SHOWN[name], [(label, value, share(value)) for label, value in values])

    def _footnotes(self, rated: BookRating | None) -> Iterator[str]:
        say = goal_in_words if self.in_words else Goal.__str__
        yield f"The goal is {', '.join(map(say, self.goal.conditions))}."
        if self.closest:
            unmet = " or ".join(map(say, self.closest.unmet_goals))
            yield f"The closest does not clearly meet {unmet}. Loosen the goal, or allow other foes."
        if rated:
            budgets = ", ".join(f"{name} {most:,}" for name, most in rated.budgets.items())
            yield f"The rulebook's budgets for this party, in {rated.unit}: {budgets}."
        yield f"The party holds nothing back for later fights. {describing.NOT_MODELLED}"
        yield f"Each was checked on {count(self.trials, 'fresh fight')}. Seed: {self.seed}."

    def to_dict(self) -> dict[str, Any]:
        asked = {"goal": self.goal.text, "conditions": [goal.to_dict() for goal in self.goal.conditions]}
        proposals, closest = [one.to_dict() for one in self.proposals], self.closest and self.closest.to_dict()
        return shaped(BuildShape, self, **asked, tried=len(self.tried), proposals=proposals, closest=closest)

    def to_csv(self) -> str:
        rows = (
            [one.number, one.name, one.met, one.verdict, *(one.rating or ("", ""))[:2], *as_json(one.readings).values()]
            for one in self._found
        )
        header = ["number", "foes", "met", "verdict", "rulebook", "cost", *as_json(self._found[0].readings)]
        return csv_text(header, rows)
