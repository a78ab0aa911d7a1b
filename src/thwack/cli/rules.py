"""`thwack rules`."""

import textwrap

import click

from thwack.display.fitting import fitted_table
from thwack.display.text import terminal_width
from thwack.engine import System
from thwack.engine.fields.names import fold
from thwack.engine.rules import reference
from thwack.engine.rules.turn_rules import EVERY_SYSTEM
from thwack.errors import ThwackError, nearest
from thwack.systems import find_system, system_names


@click.command("rules", short_help="Look up the systems, their rules and their fields.")
@click.argument("topic", metavar="[SYSTEM | RULE_ID]", required=False)
@click.argument("sought", metavar="[WORD]...", nargs=-1)
@click.option("--markdown", is_flag=True, help="Print a system's reference as Markdown.")
def command(topic: str | None, sought: tuple[str, ...], markdown: bool) -> None:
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
            click.echo(_as_in_a_roster(system, fold(word)), nl=False)
            return
        found = reference.sections_about(system, word) or reference.sections_about(EVERY_SYSTEM, word)
        if not found:
            raise ThwackError(f"Nothing in {system.name} mentions {word!r}. `thwack rules {system.name}` shows it all.")
        click.echo(reference.sections_text(found, width))
        return
    if "." not in topic:
        click.echo(reference.as_markdown(system).rstrip() if markdown else reference.as_text(system, width))
        return
    rules = {fold(rule.id): rule for rule in system.rules}
    if fold(topic) not in rules:
        raise ThwackError(f"There is no rule {topic!r}. {nearest(topic, rules)}")
    click.echo(textwrap.dedent(reference.row_text(("", "basis"), reference.rule_row(rules[fold(topic)]), width)))


def _as_in_a_roster(system: System, name: str) -> str:
    from thwack.roster.editing import as_section

    return as_section("features", name, system.features_as_written[name])
