"""The lab's questions, answered as the library gives them or as blocks for the page."""

from typing import Any

from thwack import lab
from thwack.display import blocks
from thwack.display.blocks import Block
from thwack.display.report import Report
from thwack.engine.fields.names import fold
from thwack.engine.rules.creature import PLAYERS_SIDES
from thwack.fight.fight import roster_of
from thwack.fight.snapshot import Snapshot
from thwack.lab import Build, Simulation, Tuning
from thwack.lab.values import shown
from thwack.lab.wording import key_in_words
from thwack.web.work.moments import Moment, snapshot_at
from thwack.web.work.rosters import in_full
from thwack.web.workers import Progress


def answered(kind: str, progress: Progress, **question: Any) -> object:
    return _ask(kind, progress, question).to_dict()


def illustrated(kind: str, progress: Progress, **question: Any) -> object:
    result = _ask(kind, progress, question)
    described, more = result.for_the_page(), _for_the_page(result)
    at = 2 if more and more[0]["type"] == "offer" else len(described)  # Buttons go right under the answer.
    return {"blocks": [*described[:at], *more, *described[at:]], "csv": result.to_csv()}


def _ask(kind: str, progress: Progress, question: dict[str, Any]) -> Any:
    # One core, so that the others stay free for the fight, and ending this process ends all of the work.
    return getattr(lab, kind)(_opened(question.pop("source")), **question, workers=1, progress=progress)


def _opened(source: Any) -> Any:
    return snapshot_at(source) if isinstance(source, Moment) else source


def subject(source: Any) -> object:
    """What the lab's forms are made from: each creature in full, the players' side and the characters."""
    roster = roster_of(opened := _opened(source))
    in_order = opened.listed if isinstance(opened, Snapshot) else roster.creatures
    table = {
        "system": roster.system.name,
        "house": roster.house.to_dict(defaults=False),
        "creatures": {name: in_full(roster.creatures[name]) for name in in_order},
    }
    creatures = roster.creatures.values()
    players = [opened.players] if isinstance(opened, Snapshot) and opened.players else PLAYERS_SIDES
    sides = [one.side for one in creatures if one.side and fold(one.side) in players]
    sides += [one.side for one in creatures if one.side and one.is_character]
    characters = [one.name for one in creatures if one.is_character]
    return {"roster": table, "players": next(iter(sides), None), "characters": characters}


def _for_the_page(result: Report) -> list[Block]:
    """What only a page can do with a result: buttons, and more to unfold."""
    if isinstance(result, Simulation):
        return [blocks.transcript("The first of these fights, blow by blow", str(result.replay(1)))]
    if isinstance(result, Tuning) and result.changes and len(result.changes) == 1:
        label = f"Set {key_in_words(result.field)} to {shown(result.value)}"
        return [blocks.offer(label, "apply", field=result.field, value=result.value)]
    if isinstance(result, Build):
        return [
            blocks.offer(
                f"Start {one.number}: {one.name}", "start", name=next(iter(one.foes)), roster=one.to_dict()["roster"]
            )
            for one in result.proposals
        ]
    return []
