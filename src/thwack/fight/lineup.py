"""Who is in a fight: starting it, joining, leaving, and the game master's direct edits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from thwack.display.text import listed
from thwack.engine import Creature, Text, Whole
from thwack.engine.kinds import fold, inside, quoted
from thwack.engine.pieces import named
from thwack.engine.play import Played
from thwack.errors import FieldError, FightError, LimitError, RosterError, nearest
from thwack.fight.cup import Cup
from thwack.fight.entries import Entry, arrival, differences, event, revision
from thwack.fight.packing import pack_creature, unpack_creature
from thwack.fight.scene import Scene, slot_of
from thwack.fight.turns import pass_turn, place, roll_initiative, typed_initiative
from thwack.roster import Roster
from thwack.roster.parsing import MOST_CREATURES
from thwack.simulation.copies import numbered, split_count

PLAYERS_SIDES = ("party", "players", "heroes", "pcs")
MOST_COPIES = 1_000
MOST_NAMES_IN_A_TITLE = 9


def start(
    scene: Scene,
    cup: Cup,
    roster: Roster,
    wanted: Sequence[str] | None,
    sides: Mapping[str, Sequence[str]] | None,
    players: str | None,
    initiative: Mapping[str, Any] | None,
) -> Entry:
    scene.house, scene.order = roster.house, {}
    creatures = dict(roster.creatures)
    for side, names in (sides or {}).items():
        for creature in map(roster.creature, [names] if isinstance(names, str) else names):
            creatures[creature.name] = edited(creature, {"side": side})
    if players is not None:
        known = {creature.side: creature.side for creature in creatures.values() if creature.side}
        players = named(known, players, "There is no side")
    scene["players"] = [fold(players)] if players else PLAYERS_SIDES
    _keep_as_templates(scene, creatures.values())
    entering = [_with_count(scene, text) for text in wanted] if wanted else [(one, 1) for one in creatures.values()]
    joining = _bring_in(scene, entering)
    events, notes = _join(scene, cup, joining, typed_initiative(scene, initiative))
    return Entry(kind="start", title=f"The fight starts: {scene.system.title}", events=events, notes=notes)


def add(
    scene: Scene,
    cup: Cup,
    wanted: str,
    copies: int,
    source: Roster | None,
    called: str | None,
    changes: Mapping[str, Any] | None,
) -> Entry:
    if source is not None:
        if source.system.name != scene.system.name:
            raise FightError(f"That roster is for {source.system.name}, and this fight is {scene.system.name}.")
        name = wanted if fold(wanted) in map(fold, source.creatures) else _split_count(wanted)[0]
        _keep_as_templates(scene, [source.creature(name)])
    template, written = _with_count(scene, wanted)
    with inside("name"):
        template = template.but(name=template.name if called is None else Text().parse(called))
    joining = _bring_in(scene, [(edited(template, changes or {}), _checked_count(written * _checked_count(copies)))])
    events, notes = _join(scene, cup, joining, {})
    return Entry(kind="add", title=f"Enter {names_of(joining)}", events=events, notes=notes)


def remove(scene: Scene, names: str | Sequence[str]) -> Entry:
    leaving = scene.creatures(names)
    gone = {creature.name for creature in leaving}
    for creature in leaving:
        scene.put(creature, left=True)
    scene.order = {name: score for name, score in scene.order.items() if name not in gone or name == scene.turn.name}
    if scene.turn.name in gone and scene.turn.begun:
        pass_turn(scene)
    scene.order = {name: score for name, score in scene.order.items() if name not in gone}
    return Entry(kind="remove", title=f"Exit {names_of(leaving)}")


def edit(scene: Scene, cup: Cup, names: str | Sequence[str], changes: Mapping[str, Any]) -> Entry:
    creatures = scene.creatures(names)
    if not changes:
        raise FieldError("Say what to change, as FIELD=VALUE.")
    roller = cup.roller(scene.system, [creature.name for creature in creatures])
    house, events, scores = scene.house, [], {}
    for before in creatures:
        played = Played(house, roller, before.name, scene.system.prepare, edited(before, changes))
        after: Creature = played.value
        scene.put(after)
        events.append(event(after, revision(before, after), played))
        if "initiative" in map(fold, changes):
            scores[after.name] = roll_initiative(after, cup.random, events[-1])
    if scores:
        place(scene, scores)
    return Entry(kind="edit", title=f"Edit {names_of(creatures)}", events=events, notes=roller.unused())


def edit_house(scene: Scene, changes: Mapping[str, Any]) -> Entry:
    before = scene.house
    with inside("house"):
        scene.house = before.edit(changes)
    detail = ", ".join(differences(before, scene.house)) or "unchanged"
    return Entry(kind="house", title="Edit the house rules", detail=detail)


def edited(creature: Creature, changes: Mapping[str, Any]) -> Creature:
    """With a user's changes. `attacks.saber.bonus`, or just `saber.bonus`, reaches one of its attacks."""
    if not isinstance(changes, Mapping):
        raise FieldError(f"Changes are a table of fields to values, not {quoted(changes)}.")
    own: dict[str, Any] = {}
    by_attack: dict[str, dict[str, Any]] = {}
    attacks = {fold(name): name for name in creature.attacks}
    with inside(creature.name):
        for key, value in changes.items():
            first, _, rest = str(key).partition(".")
            if fold(first) == "attacks":
                first, _, rest = rest.partition(".")
                by_attack.setdefault(creature.attack_named(first).name, {})[rest] = value
            elif rest and fold(first) not in creature.spellings:
                if fold(first) not in attacks:
                    advice = nearest(first, [*creature.attacks, *creature.spellings])
                    raise FieldError(f"There is no attack or field {quoted(first)}. {advice}")
                by_attack.setdefault(attacks[fold(first)], {})[rest] = value
            else:
                own[key] = value
        armed = dict(creature.attacks)
        for name, fields in by_attack.items():
            with inside(name):
                armed[name] = armed[name].edit(fields)
        return (creature.edit(own) if own else creature).but(attacks=armed)


def names_of(creatures: Sequence[Creature]) -> str:
    return listed([creature.name for creature in creatures], MOST_NAMES_IN_A_TITLE)


def _keep_as_templates(scene: Scene, creatures: Iterable[Creature]) -> None:
    """Keep creatures as their roster had them, so that fresh ones can join later."""
    names = dict.fromkeys(scene["templates"] or ())
    for creature in creatures:
        scene[slot_of(creature.name, "template")] = pack_creature(creature)
        names[creature.name] = None
    scene["templates"] = list(names)


def _split_count(text: str) -> tuple[str, int]:
    name, copies = split_count(text) or (text, 1)
    return name, _checked_count(copies)


def _checked_count(copies: object) -> int:
    with inside("copies"):
        return Whole(1, MOST_COPIES).parse(copies)


def _with_count(scene: Scene, text: str) -> tuple[Creature, int]:
    """The template and number of copies in `trooper` or `trooper x6`."""
    name, copies = (text, 1) if scene[slot_of(text, "template")] else _split_count(text)
    if (packed := scene[slot_of(name, "template")]) is None:
        advice = nearest(str(name), scene["templates"])
        raise RosterError(f"The fight's roster has no creature {quoted(name)}. {advice}")
    return unpack_creature(scene.system, packed), copies


def _bring_in(scene: Scene, entering: Sequence[tuple[Creature, int]]) -> list[Creature]:
    if len(scene.order) + sum(copies for _, copies in entering) > MOST_CREATURES:
        raise LimitError(f"A fight holds at most {MOST_CREATURES:,} creatures.")
    return [copy for template, copies in entering for copy in _copies(scene, template, copies)]


def _copies(scene: Scene, template: Creature, copies: int) -> Iterator[Creature]:
    """Put copies in the scene, under numbers that no creature in this fight has had."""
    taken = scene.has(template.name)
    names = numbered(template.name, 2 if taken else 1)
    unused = (name for name in names if not (scene[slot_of(name)] or scene[slot_of(name, "template")]))
    for _ in range(copies):
        with inside("name"):
            copy = template.but(name=Text().parse(next(unused))) if taken or copies > 1 else template
        scene.put(copy)
        yield copy


def _join(
    scene: Scene, cup: Cup, joining: Sequence[Creature], typed: Mapping[str, int]
) -> tuple[list[dict[str, Any]], list[str]]:
    roller = cup.roller(scene.system, [creature.name for creature in joining])
    house, events, scores = scene.house, [], {}
    for given in joining:
        played = Played(house, roller, given.name, scene.system.prepare, given)
        creature: Creature = played.value
        if creature is not given:
            scene.put(creature)
        events.append(record := event(creature, arrival(creature), played))
        scores[given.name] = typed[given.name] if given.name in typed else roll_initiative(creature, cup.random, record)
    place(scene, scores)
    return events, roller.unused()
