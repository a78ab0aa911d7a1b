"""For the editor: rosters checked, read and written out, and the monsters and recipes that it starts from."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from thwack.engine import Creature, Expansion, Record, System, TableOf, spoken
from thwack.engine.fields.names import fold
from thwack.engine.rules.bestiary import Bestiary, Listing
from thwack.engine.turn.feature_words import changes_in_words
from thwack.errors import RosterError, ThwackError
from thwack.fight.encounter import tactics_at_the_table
from thwack.roster import Roster, load
from thwack.roster.bestiary import find_monsters
from thwack.roster.creatures import parse_creature
from thwack.roster.files import read_bytes
from thwack.roster.importing import import_sources, import_stat_blocks
from thwack.roster.parsing import RosterPart, SheetTable, monster_meant
from thwack.roster.writing import roster_text
from thwack.simulation.copies import singular, split_count
from thwack.systems import find_system, system_with
from thwack.web.arguments import Name, Names, RosterTable
from thwack.web.cards import defense_stats
from thwack.web.work.mistakes import RosterCheck, Table, blanks

MOST_PROBLEMS = 2_000
MOST_MONSTERS = 60
FROM_OTHER_TOOLS = (".json", ".txt", ".md")


class Mistake(TypedDict):
    error: str
    path: Sequence[str]
    problem: str


class Findings(TypedDict):
    problems: list[Mistake]
    blanks: list[tuple[str, ...]]
    """The fields that a fight will need."""
    inherited: Table
    """What the creature that was asked about takes from `like` or from shorthand."""


class Monster(TypedDict):
    name: str
    about: str
    not_played: list[str]


class Recipe(TypedDict):
    name: str
    about: str
    feature: Mapping[str, Any]


def check_roster(roster: RosterTable, creature: str | None = None) -> Findings:
    check = RosterCheck(roster)
    loaded = check.loaded()
    wrong = {mistake.path for mistake in check.mistakes}
    problems = [Mistake(error=str(one), path=one.path, problem=one.problem) for one in check.mistakes]
    heir = loaded and creature and loaded.creatures.get(creature)
    return {
        "problems": problems[:MOST_PROBLEMS],
        "blanks": [path for path in blanks(loaded) if path not in wrong][:MOST_PROBLEMS] if loaded else [],
        "inherited": _inherited(loaded, check.tidy, heir) if loaded and heir else {},
    }


def _inherited(roster: Roster, table: Table, creature: Creature) -> Table:
    """The values that its own table does not give, and each attack and action that is not just its own."""
    own, full = table["creatures"].get(creature.name, {}), in_full(creature)
    like, shorthand = _like(roster, creature.name, own), creature.expand_shorthand() or Expansion()
    elsewhere = {fold(name) for name in (*(like.usable() if like else ()), *shorthand.attacks, *shorthand.actions)}
    inherited = {key: value for key, value in full.items() if key not in own}
    for part in ("attacks", "actions"):
        inherited[part] = {name: fields for name, fields in full[part].items() if fold(name) in elsewhere}
    return inherited


def _like(roster: Roster, name: str, own: Table) -> Creature | None:
    like = None if "like" in roster.system.creature.fields else own.get("like")
    others = {fold(other): one for other, one in roster.creatures.items() if other != name}
    if like is None or fold(like) in others:
        return like and others[fold(like)]
    entry = roster.system.bestiary and roster.system.bestiary.entry(monster_meant(str(like)))
    return parse_creature(roster.system, like, entry[0]) if entry else None


def in_full(creature: Creature) -> Table:
    """For a form: with all that its shorthand stands for, and without defaults or a pool that is full."""
    full_pools = [pool for pool, (left, most) in creature.gauges().items() if left == most]
    fields = Record.to_dict(creature.as_stored(), defaults=False)
    parts = {"attacks": creature.attacks, "actions": creature.roster_actions}
    return {key: value for key, value in fields.items() if key not in full_pools and value not in ([], {})} | {
        part: {name: one.to_dict(defaults=False) for name, one in usables.items()} for part, usables in parts.items()
    }


def usual_tactics(roster: RosterTable, creature: Name) -> object:
    """Those that Thwack would write for it, against the creatures of other sides."""
    loaded = load(roster)
    one = loaded.creature(creature)
    side = one.common.side
    foes = [
        other for other in loaded.creatures.values() if other is not one and (other.common.side != side or not side)
    ]
    tactics = tactics_at_the_table(loaded.system, loaded.house, one.but(tactics=None), foes, is_players=False)
    return {"tactics": [tactic.text for tactic, _ in tactics.entries]}


def extract_creatures(roster: RosterTable, creatures: Names) -> object:
    """Some creatures, each whole without those that it is `like`, and the effects that they need."""
    loaded = load(roster)
    chosen = [loaded.creature(name) for name in creatures]
    table = roster_table(Roster(loaded.system, loaded.house, dict(zip(creatures, chosen, strict=True))))
    records = [record for one in chosen for record in (one, *one.usable().values(), *one.held_features.values())]
    needed = {name for one in chosen for name in one.active_effects}
    needed |= {name for record in records for name in record.effects_named()}
    effects = {name: fields for name, fields in table.get("effects", {}).items() if name in needed}
    held = {name for one in chosen for name in one.held_features}
    features = {name: fields for name, fields in table.get("features", {}).items() if name in held}
    return {"system": table["system"], "effects": effects, "features": features, "creatures": table["creatures"]}


def import_file(content: bytes, name: str) -> object:
    """A file's roster, or else the creatures in another tool's file, with `notices` of how it was read."""
    try:
        return _as_written(content, name)
    except ThwackError as not_a_roster:
        if not name.lower().endswith(FROM_OTHER_TOOLS):
            raise
        try:
            read = import_sources([(name, content)], system=None, side="foes", characters_side="party")
        except ThwackError as unread:
            raise (not_a_roster if b'"creatures"' in content else unread) from None
    return read.table | _without_empty_parts({"notices": str(read).splitlines()})


def _as_written(content: bytes, name: str) -> object:
    """Mistakes included."""
    # Not `load`, which would take a JSON file that holds one string for the path of another file.
    sections = RosterPart(table := read_bytes(content, name, for_editing=True)).sections
    load({part: value for part, value in sections.items() if part in ("system", "include")})
    # TOML has dates and infinities, which JSON lacks. As text they are still shown as mistakes.
    plain = json.loads(json.dumps(sections, default=str), parse_constant=str)
    notices = table.notices if isinstance(table, SheetTable) else []
    return _without_empty_parts(RosterCheck(plain).tidy | {"notices": notices})


def export_roster(roster: RosterTable, ending: Name) -> object:
    """TOML and JSON keep the roster's own shape, `like` included."""
    import tomli_w

    loaded, table = load(roster), _without_empty_parts(RosterCheck(roster).tidy)
    if ending == "toml":
        return {"text": tomli_w.dumps(table)}
    if ending == "json":
        return {"text": json.dumps(table, indent=2, ensure_ascii=False) + "\n"}
    return {"text": roster_text(loaded, f".{ending}")}


def _without_empty_parts(roster: Table) -> Table:
    return {part: value for part, value in roster.items() if value or part == "creatures"}


def roster_table(roster: Roster) -> dict[str, Any]:
    """A roster as briefly as its file would have it. A full `hp` is left out, so that it follows an edited `max_hp`."""
    table: dict[str, Any] = json.loads(roster_text(roster, ".json"))
    return table


def search_bestiary(system: Name, search: Name) -> object:
    bestiary = system_with("bestiary", "bestiary", system).bestiary
    assert bestiary
    name, copies = split_count(search.strip()) or (search, None)
    if fold(name) in {fold(one.type) for one in bestiary.index()}:  # In `2 undead` the number is a challenge.
        name, copies = search, None
    found = _matching(bestiary, singular(name, bestiary.names()))
    monsters = [_monster(one.name, {"type": one.type, "cr": one.challenge, **one.figures}) for one in found]
    shown, more = monsters[:MOST_MONSTERS], len(monsters[MOST_MONSTERS:])
    return {"monsters": shown, "more": more, "copies": copies, "credit": bestiary.credit}


def _matching(bestiary: Bestiary, search: str) -> list[Listing]:
    """A word such as `giant` may be a type or part of a name, so it finds both. The very name comes first."""
    words = [word for word in search.split() if fold(word) not in ("cr", "challenge")]
    challenge = next((word for word in words if re.fullmatch(r"[\d/.+-]+", word)), None)
    words = [word for word in words if word != challenge]
    types = {fold(one.type) for one in bestiary.index()}.intersection(map(fold, words))
    found: dict[str, Listing] = {}
    for of_types in ((), types):
        with suppress(RosterError):  # Half a word is no mistake while it is being typed.
            name = " ".join(word for word in words if fold(word) not in of_types)
            found |= {one.name: one for one in find_monsters(bestiary, name, [*of_types], challenge)}
    return sorted(found.values(), key=lambda one: fold(one.name) != fold(search))


def read_stat_blocks(system: Name, text: str) -> object:
    read = import_stat_blocks(text=text, system=system)
    return {
        "roster": read.table,
        "monsters": [_monster(name, fields) for name, fields in read.table["creatures"].items()],
        "skipped": [f"Skipped {one.name or one.place}: {one.problem}" for one in read.skipped],
    }


def _monster(name: str, fields: Mapping[str, Any]) -> Monster:
    wordings = {"type": "{}", "cr": "challenge {}", "ac": "AC {}", "max_hp": "{} HP"}
    about = [wording.format(fields[key]) for key, wording in wordings.items() if key in fields]
    return {"name": name, "about": " · ".join(about), "not_played": fields.get("not_played", [])}


def recipes(system: Name, attack: Name) -> object:
    """`attack` is one that the creature has, for a feature that makes one."""
    found = find_system(system)
    text = Path(__file__).with_name("recipes.toml").read_text("utf-8")
    text = text.replace("DEFENSE =", f"{_defense(found)} =").replace('"ATTACK"', json.dumps(attack, ensure_ascii=False))
    common = []
    for name, recipe in tomllib.loads(text).items():
        with suppress(ThwackError):  # This game lacks its moment or its stat.
            load({"system": found.name, "features": {name: recipe["feature"]}})
            common.append(Recipe(name=name, about=recipe["about"], feature=recipe["feature"]))
    own = [
        Recipe(name=name, about=_about(found, name), feature=feature)
        for name, feature in found.features_as_written.items()
    ]
    return {"common": common, "own": own}


def _about(system: System, name: str) -> str:
    """Its rule if it has one, or else its notes, or else what it changes."""
    effect, rules = system.feature_named(name), {rule.id.partition(".")[2]: rule.text for rule in system.rules}
    assert effect
    notes = re.sub(r"See the rule \w+\.(\w+)\.", lambda cited: rules.get(cited[1], ""), effect.notes)
    return rules.get(name) or notes or spoken(", ".join(changes_in_words(effect)))


def _defense(system: System) -> str:
    name = next(iter(defense_stats(system.creature)), "none")
    kind = system.creature.fields[name].kind if name in system.creature.fields else None
    entries = kind.schema().get("propertyNames", {}).get("enum") if isinstance(kind, TableOf) else None
    return f"{name}.{entries[0]}" if entries else name
