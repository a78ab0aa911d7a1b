"""`thwack rules` and `thwack bestiary`."""

import textwrap
from typing import Any

import click

from thwack.cli.play_options import echo_json
from thwack.display.text import fitted_table, terminal_width
from thwack.engine import Ratio
from thwack.engine.fields.names import fold
from thwack.engine.rules import reference
from thwack.engine.rules.reference import EVERY_SYSTEM
from thwack.errors import ThwackError, nearest
from thwack.roster.bestiary import find_monsters, monsters_table
from thwack.roster.writing import table_text
from thwack.systems import find_system, system_names, system_with


@click.command("rules", short_help="Look up the systems, their rules and their fields.")
@click.argument("topic", metavar="[SYSTEM | RULE_ID]", required=False)
@click.argument("sought", metavar="[WORD]...", nargs=-1)
@click.option("--markdown", is_flag=True, help="Print a system's reference as Markdown.")
def rules(topic: str | None, sought: tuple[str, ...], markdown: bool) -> None:
    """List the systems, or show one system's rules, fields and house rules, or one rule by its id.

    With a WORD, show only what the system has about that, or a feature as a roster holds it.
    `thwack rules turn` has what all systems share.

    \b
    Examples:
      thwack rules SYSTEM
      thwack rules SYSTEM critical
      thwack rules turn.effect
    """
    width = max(min(terminal_width(), 100), 30)
    if topic is None:
        systems = map(find_system, system_names())
        click.echo(fitted_table((), [(system.name, system.title, f"{len(system.rules)} rules") for system in systems]))
        click.echo("\nShow one with `thwack rules SYSTEM`, or start a roster with `thwack new SYSTEM`.")
        return
    name = topic.partition(".")[0]
    system = EVERY_SYSTEM if fold(name) == EVERY_SYSTEM.name else find_system(name)
    if sought:
        if markdown or "." in topic:
            raise ThwackError(f"To look up a word, give only the system and the word: thwack rules {system.name} WORD.")
        word = " ".join(sought)
        if fold(word) in system.features_as_written:
            from thwack.roster.saving_back.layout import as_section

            click.echo(as_section("features", fold(word), system.features_as_written[fold(word)]), nl=False)
            return
        found = reference.sections_about(system, word) or reference.sections_about(EVERY_SYSTEM, word)
        if not found:
            raise ThwackError(f"Nothing in {system.name} mentions {word!r}. `thwack rules {system.name}` shows it all.")
        click.echo(reference.sections_text(found, width))
        return
    if "." not in topic:
        click.echo(reference.as_markdown(system).rstrip() if markdown else reference.as_text(system, width))
        return
    by_id = {fold(rule.id): rule for rule in system.rules}
    if fold(topic) not in by_id:
        raise ThwackError(f"There is no rule {topic!r}. {nearest(topic, by_id)}")
    click.echo(textwrap.dedent(reference.row_text(("", "basis"), reference.rule_row(by_id[fold(topic)]), width)))


@click.command("bestiary", short_help="Search the ready-made creatures.")
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("--type", "types", metavar="TYPE", multiple=True, help="Only those of this type. May be repeated.")
@click.option("--cr", "--challenge", "challenge", metavar="RATING", help="One rating or a range: 1/4, 3..5, ..2, 17..")
@click.option("--toml", "as_toml", is_flag=True, help="Print them as a roster. A whole name gives that one alone.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each.")
@click.option("--system", "system_name", metavar="SYSTEM", help="Whose bestiary, if several systems have one.")
def bestiary(words: tuple[str, ...], as_toml: bool, as_json: bool, system_name: str | None, **sought: Any) -> None:
    """List the creatures whose names have every WORD in them. Use one with `like = "NAME"` or `thwack fight add NAME`.

    \b
    Examples:
      thwack bestiary red dragon
      thwack bestiary --type undead --cr 1..3
      thwack bestiary troll --toml
    """
    if as_toml and as_json:
        raise click.UsageError("Give --toml or --json, not both.")
    system = system_with("bestiary", "bestiary", system_name)
    assert system.bestiary
    found = find_monsters(system.bestiary, " ".join(words), **sought, prefer_whole_name=as_toml)
    rows = [{"name": one.name, "type": one.type, "cr": Ratio().dump(one.challenge), **one.figures} for one in found]
    if as_json:
        for row in rows:
            echo_json(row)
    elif as_toml:
        click.echo(textwrap.fill(system.bestiary.credit, 120, initial_indent="# ", subsequent_indent="# "))
        click.echo(table_text(monsters_table(system, [one.name for one in found])), nl=False)
    elif not rows:
        click.echo("No creature matches all of that.")
    else:
        cells = [[len(cell) if isinstance(cell, list) else cell for cell in row.values()] for row in rows]
        click.echo(fitted_table([heading.replace("_", " ") for heading in rows[0]], cells))
        if len(rows) == 1 and rows[0].get("not_played"):
            named = ", ".join(monsters_table(system, [found[0].name])["creatures"][found[0].name]["not_played"])
            click.echo(textwrap.fill(f"Not played: {named}.", max(min(terminal_width(), 100), 30)))
