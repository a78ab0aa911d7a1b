"""A system's rule reference, made from its declarations, as Markdown or for a terminal."""

import json
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Field, Record
from thwack.engine.rules.actions import Attack, Outcome
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.system import TURN_EFFECTS, TURN_ROLLS, RollName, Rule, System, declared_in
from thwack.engine.rules.table import said

TURN_RULES = declared_in(Path(__file__).with_name("turn.toml"))["rules"]
EVERY_SYSTEM = System(
    name="turn",
    title="What every system has",
    creature=Creature,
    attack=Attack,
    resolve=lambda table, attacker, attack, target: Outcome(target=target),
    rules=TURN_RULES,
    rolls=TURN_ROLLS,
    effects=TURN_EFFECTS,
)
"""The engine's own declarations, gathered for the reference."""


BASES = (
    "Each rule names its basis: `page` if the published page says so, `game` if the wider game does, and"
    " `ruling` where we decided."
)
IN_EVERY_SYSTEM = (
    "Only this game's own fields are listed. `thwack rules turn` has those of every system, for sides, actions,"
    " effects and tactics."
)


class Section(NamedTuple):
    heading: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    """A name, a short note and a text. With no `header`, a text alone."""


def rule_row(rule: Rule) -> tuple[str, ...]:
    return rule.id, rule.basis, rule.text + (f" Ruling: {rule.rulings}" if rule.rulings else "")


def sections(system: System) -> Iterator[Section]:
    def fields(heading: str, record: type[Record], *, state: bool = False) -> Section:
        own = (field for field in record.fields.values() if field.in_every_system == (system is EVERY_SYSTEM))
        return Section(heading, ("Field", "Default", "Meaning"), [_field_row(f) for f in own if f.state == state])

    rolls = [(roll.name, _made_by(roll), roll.about) for roll in system.rolls]
    actions = [
        (action.name, ", ".join(action.options.fields) or "none", action.about)
        for action in system.actions_by_name.values()
    ]
    actions += [(after.name, "none", after.about) for after in system.afterthoughts]
    results = [(name, "", field.about) for name, field in system.outcome.fields.items()]
    effects = [
        (name, "", ", ".join(f"`{key}` {said(value)}" for key, value in given.items()) or "A label.")
        for name, given in system.effects.items()
    ]
    features = [
        (name, "", given.get("notes") or ", ".join(f"`{key}` {said(value)}" for key, value in given.items()))
        for name, given in system.features_as_written.items()
    ]
    names = [(title, "", f"{', '.join(sorted(known))}.") for title, known in system.known_names().items()]
    everything = (
        Section("Rules", ("Rule", "Basis", "What it says"), [rule_row(rule) for rule in system.rules]),
        fields("Creature", system.creature),
        fields("Creature's state", system.creature, state=True),
        fields("Attack", system.attack),
        fields("Action", system.creature_action),
        fields("Effect", system.effect),
        Section("Effects", ("Effect", "", "Fields"), [*effects]),
        Section("Features", ("Feature", "", "What it is"), [*features]),
        fields("House rules", system.house),
        Section("Rolls", ("Roll", "Made by", "Dice"), [*rolls]),
        Section("Results", ("Key", "", "Meaning"), [*results]),
        Section("Actions in a fight", ("Action", "Options", "What it does"), [*actions]),
        Section("Names that a roster can use", ("List", "", "Names"), [*names]),
        Section("Slips and gaps in the published page", (), [(slip,) for slip in system.slips]),
    )
    return (section for section in everything if section.rows)


def sections_about(system: System, word: str) -> list[Section]:
    """The rows that have this word in their name or heading, or if none does, in their text."""
    wanted, everything = fold(word), list(sections(system))

    def having(searched: Callable[[Section, tuple[str, ...]], str]) -> list[Section]:
        found = (
            one._replace(rows=[row for row in one.rows if wanted in fold(searched(one, row))]) for one in everything
        )
        return [section for section in found if section.rows]

    return having(lambda section, row: f"{section.heading} {row[0]}") or having(lambda _, row: row[-1])


def _made_by(roll: RollName) -> str:
    return "attacker" if roll.is_shared else "attacker, for each target" if roll.is_attackers else "target"


def _field_row(field: Field) -> tuple[str, ...]:
    if field.has_default:
        default = json.dumps(field.dump(field.default)).strip('"')
    else:
        default = "none" if field.default is None else "worked out" if field.derive else field.out_of or "needed"
    kind = field.kind.description
    also = "".join(f" Also spelled `{spelling}`." for spelling in field.spelled)
    secret = " Secret from players." if field.secret else ""
    return field.name, default, f"{field.about} {kind[0].upper()}{kind[1:]}.{also}{secret}"


def _introduction(system: System) -> list[str]:
    out = f"A creature is out when {system.out_when}." if system.out_when else ""
    notes = () if system is EVERY_SYSTEM else (BASES, IN_EVERY_SYSTEM)
    return [paragraph for paragraph in (system.credit, out, *notes) if paragraph]


def as_markdown(system: System) -> str:
    parts = [f"# {system.title} (`{system.name}`)", *_introduction(system)]
    for heading, header, rows in sections(system):
        if not header:
            lines = [f"- {text}" for (text,) in rows]
        else:
            cells = [header, ("---",) * len(header), *((f"`{name}`", *rest) for name, *rest in rows)]
            shown = [column for column, title in enumerate(header) if title]
            lines = ["| " + " | ".join(row[column].replace("|", "\\|") for column in shown) + " |" for row in cells]
        parts += [f"## {heading}", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


def as_text(system: System, width: int) -> str:
    introduction = (textwrap.fill(text, width) for text in _introduction(system))
    return "\n\n".join([f"{system.title} ({system.name})", *introduction, sections_text(sections(system), width)])


def sections_text(shown: Iterable[Section], width: int) -> str:
    return "\n\n".join(
        "\n".join([heading.upper(), *(row_text(header, row, width) for row in rows)]) for heading, header, rows in shown
    )


def row_text(header: tuple[str, ...], row: tuple[str, ...], width: int) -> str:
    if not header:
        return textwrap.fill(row[0], width, initial_indent="  - ", subsequent_indent="    ")
    name, note, text = row
    label = f"  {name} ({header[1].lower()}: {note})" if note else f"  {name}"
    return f"{label}\n{textwrap.indent(textwrap.fill(text, width - 6), ' ' * 6)}"
