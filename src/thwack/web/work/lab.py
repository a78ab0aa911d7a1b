"""The lab's questions, answered as the library gives them or as blocks for the page."""

from typing import Any, Literal, TypedDict, cast

from thwack import lab
from thwack.display.report import Report
from thwack.display.shapes import Open
from thwack.engine.fields.names import fold
from thwack.engine.rules.creature import PLAYERS_SIDES
from thwack.errors import FieldError
from thwack.fight.fight import Fight, roster_of
from thwack.fight.snapshot import Snapshot
from thwack.fight.stored_records import pack_creature, pack_house, unpack_creature, unpack_house
from thwack.lab import Build, Simulation, Tuning
from thwack.lab.proposals import Proposal
from thwack.lab.values import shown
from thwack.roster import Roster, load
from thwack.simulation.intervals import share
from thwack.simulation.workers import Progress
from thwack.systems import find_system
from thwack.web.arguments import RosterTable
from thwack.web.work.editor import in_full


class Watch(TypedDict):
    type: Literal["watch"]
    examples: list[tuple[str, int]]
    """Each fight that can be replayed, with its number."""


class Button(Open):
    """The page does its `action` with its other keys."""

    type: Literal["offer"]
    label: str
    action: str


class Offers(TypedDict):
    type: Literal["offers"]
    title: str
    about: str
    offers: list[Button]


class Subject(TypedDict):
    """What the lab's forms are made from."""

    roster: dict[str, Any]
    """Each creature in full, with what it takes from `like`."""
    players: str | None
    """The players' side."""
    characters: list[str]
    """Those whose deaths count."""


def moment_of(fight: Fight) -> dict[str, Any]:
    """A fight at one moment, as JSON, so that a link to the lab gives the same answer anywhere."""
    snapshot = fight.snapshot()
    roster = snapshot.roster
    creatures = list(map(pack_creature, roster.creatures.values()))
    packed = {"system": roster.system.name, **pack_house(roster.system, roster.house), "creatures": creatures}
    return snapshot._asdict() | {"roster": packed}


def _source(
    roster: RosterTable | None, fight: Fight | None, moment: dict[str, Any] | None, newcomers: RosterTable | None
) -> Any:
    """What a question is about. `newcomers` would join the fight at that `moment`."""
    if moment is not None:
        return _joined_by(_snapshot_at(moment), load(newcomers)) if newcomers else _snapshot_at(moment)
    if (roster is None) == (fight is None):
        raise FieldError("Give either a roster or the id of a fight.")
    return fight or roster


def _snapshot_at(moment: dict[str, Any]) -> Snapshot:
    try:
        packed = moment["roster"]
        system = find_system(packed["system"])
        house = unpack_house(system, packed.get)
        creatures = [unpack_creature(system, one) for one in packed["creatures"]]
        return Snapshot(**moment)._replace(roster=Roster(system, house, {one.name: one for one in creatures}))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise FieldError("This is not a fight as this version of Thwack writes one.") from None


def _joined_by(snapshot: Snapshot, newcomers: Roster) -> Snapshot:
    """They come last in the turn order."""
    roster = snapshot.roster
    house = roster.house.but(defined_effects={**newcomers.house.defined_effects, **roster.house.defined_effects})
    everyone = Roster(roster.system, house, {**roster.creatures, **newcomers.creatures})
    return snapshot._replace(roster=everyone, listed=(*snapshot.listed, *newcomers.creatures))


def as_json(kind: str, progress: Progress, **question: Any) -> object:
    return _ask(kind, progress, question).to_dict()


def as_blocks(kind: str, progress: Progress, **question: Any) -> object:
    result = _ask(kind, progress, question)
    described = result.for_the_page()
    more = _for_the_page(result, is_battle=question.get("attacker") is None)
    return {"blocks": [*described[:1], *more, *described[1:]], "csv": result.to_csv()}


def replay(kind: str, progress: Progress, number: str, **question: Any) -> object:
    """One fight of a simulation. It is the same however many others are fought."""
    return _ask("simulate", progress, question | {"trials": 1}).replay(number).to_dict()


def _ask(kind: str, progress: Progress, question: dict[str, Any]) -> Any:
    source = _source(*(question.pop(key, None) for key in ("roster", "fight", "moment", "newcomers")))
    # One core, so that the others stay free for the fight, and ending this process ends all of the work.
    return getattr(lab, kind)(source, **question, workers=1, progress=progress)


def subject(
    roster: RosterTable | None = None, moment: dict[str, Any] | None = None, newcomers: RosterTable | None = None
) -> Subject:
    loaded = roster_of(opened := _source(roster, None, moment, newcomers))
    in_order = opened.listed if isinstance(opened, Snapshot) else loaded.creatures
    table = {
        "system": loaded.system.name,
        "house": loaded.house.to_dict(defaults=False),
        "creatures": {name: in_full(loaded.creatures[name]) for name in in_order},
    }
    creatures = loaded.creatures.values()
    players = [opened.players] if isinstance(opened, Snapshot) and opened.players else PLAYERS_SIDES
    sides = [one.side for one in creatures if one.side and fold(one.side) in players]
    sides += [one.side for one in creatures if one.side and one.is_character]
    characters = [one.name for one in creatures if one.is_character]
    return {"roster": table, "players": next(iter(sides), None), "characters": characters}


def _for_the_page(result: Report, *, is_battle: bool) -> list[Watch | Offers]:
    """What only a page can do with a result. It goes right under the headline."""
    if isinstance(result, Simulation):
        examples = [(f"A win for {side.name}", side.example) for side in result.sides]
        examples.append(("A draw", result.draw_example))
        return [{"type": "watch", "examples": [(label, number) for label, number in examples if number]}]
    if isinstance(result, Tuning) and len(result.closest.changes) == 1:
        tuned, value = {"field": result.field, "value": result.closest.value}, shown(result.closest.value)
        using = [_button(f"Use {value}" + " anyway" * (not result.met), "use", **tuned)] * is_battle
        return [_offers("", "", *using, *[_button(f"Save {value} for good", "keep", **tuned)] * result.met)]
    if isinstance(result, Build):
        return list(map(_proposed, [result.closest] if result.closest else result.proposals))
    return []


def _proposed(proposal: Proposal) -> Offers:
    foes = proposal.foes
    title = ", ".join(name + f" x{copies}" * (copies > 1) for name, copies in foes.items())
    return _offers(
        f"{proposal.number}. {title}",
        f"{proposal.verdict.capitalize()}: the party wins {share(proposal.readings['win'].value)}.",
        _button("Choose it", "choose", foes=foes, step="simulate"),
        _button("Add to the day", "addToDay", foes=foes),
        _button("Start it", "choose", foes=foes, step="start"),
    )


def _offers(title: str, about: str, *offers: Button) -> Offers:
    return {"type": "offers", "title": title, "about": about, "offers": list(offers)}


def _button(label: str, action: str, **details: Any) -> Button:
    return cast(Button, {"type": "offer", "label": label, "action": action, **details})
