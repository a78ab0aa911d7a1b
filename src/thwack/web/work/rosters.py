"""Rosters for the editor: checked, read from a file's content and written out."""

import json
from typing import Any

from thwack.engine import Creature, Expansion, Record
from thwack.engine.fields.names import fold
from thwack.errors import ThwackError
from thwack.fight.encounter import tactics_at_the_table
from thwack.roster import Roster, load
from thwack.roster.creatures import parse_creature
from thwack.roster.files import read_bytes
from thwack.roster.importing import import_sources
from thwack.roster.parsing import monster_meant
from thwack.roster.parts import SheetTable, read_sections
from thwack.roster.writing import roster_text
from thwack.web.work.mistakes import Reading, Table, blanks

MOST_PROBLEMS = 2_000
FROM_OTHER_TOOLS = (".json", ".txt", ".md")


def checked(roster: Table, creature: str | None) -> object:
    """Its mistakes, the blanks that a fight will need, and what `creature` takes from `like` or shorthand."""
    reading = Reading(roster)
    loaded = reading.loaded()
    wrong = {mistake.path for mistake in reading.mistakes}
    problems = [{"error": str(one), "path": one.path, "problem": one.problem} for one in reading.mistakes]
    heir = loaded and creature and loaded.creatures.get(creature)
    return {
        "problems": problems[:MOST_PROBLEMS],
        "blanks": [path for path in blanks(loaded) if path not in wrong][:MOST_PROBLEMS] if loaded else [],
        "inherited": _inherited(loaded, reading.tidy, heir) if loaded and heir else {},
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


def usual_tactics(roster: Table, creature: str) -> object:
    """Those that Thwack would write for it, against the creatures of other sides."""
    loaded = load(roster)
    one = loaded.creature(creature)
    side = one.common.side
    foes = [
        other for other in loaded.creatures.values() if other is not one and (other.common.side != side or not side)
    ]
    tactics = tactics_at_the_table(loaded.system, loaded.house, one.but(tactics=None), foes, is_players=False)
    return {"tactics": [tactic.text for tactic, _ in tactics.entries]}


def extracted(roster: Table, creatures: list[str]) -> object:
    """Some creatures, each whole without those that it is `like`, and the effects that they need."""
    loaded = load(roster)
    table = roster_table(Roster(loaded.system, loaded.house, {name: loaded.creature(name) for name in creatures}))
    chosen = [loaded.creature(name) for name in creatures]
    records = [record for one in chosen for record in (one, *one.usable().values(), *one.held_features.values())]
    needed = {name for one in chosen for name in one.active_effects}
    needed |= {name for record in records for name in record.effects_named()}
    effects = {name: fields for name, fields in table.get("effects", {}).items() if name in needed}
    held = {name for one in chosen for name in one.held_features}
    features = {name: fields for name, fields in table.get("features", {}).items() if name in held}
    return {"system": table["system"], "effects": effects, "features": features, "creatures": table["creatures"]}


def imported(content: bytes, name: str) -> object:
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
    sections = read_sections(table := read_bytes(content, name, for_editing=True))
    load({part: value for part, value in sections.items() if part in ("system", "include")})
    # TOML has dates and infinities, which JSON lacks. As text they are still shown as mistakes.
    plain = json.loads(json.dumps(sections, default=str), parse_constant=str)
    notices = table.notices if isinstance(table, SheetTable) else []
    return _without_empty_parts(Reading(plain).tidy | {"notices": notices})


def exported(roster: Table, ending: str) -> object:
    """TOML and JSON keep the roster's own shape, `like` included."""
    import tomli_w

    loaded, table = load(roster), _without_empty_parts(Reading(roster).tidy)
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
