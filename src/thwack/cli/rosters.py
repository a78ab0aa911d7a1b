"""`thwack new`, `convert`, `import` and `schema`: the commands that write a roster or its schema."""

import json
import sys

import click

from thwack.cli.output import echo_or_write, echo_wrote, force_option, is_forced, output_options
from thwack.display.text import plain
from thwack.engine import System, count
from thwack.engine.fields.names import named
from thwack.errors import ThwackError, nearest
from thwack.roster import load
from thwack.roster.files import read_content
from thwack.roster.importing import LARGEST_SOURCE, import_sources
from thwack.roster.schema import roster_schema
from thwack.roster.writing import roster_text, table_text, write_roster
from thwack.systems import find_system, system_names


@click.command("new", short_help="Print a starter roster for a system.")
@click.argument("system", required=False)
@click.argument("which", required=False)
@output_options
def new(system: str | None, which: str | None, output: str | None) -> None:
    """Print a commented roster for SYSTEM, with a small party and some foes. `thwack rules` lists the systems.

    Some systems have others, such as ready-made parties. The first one lists them, and WHICH names one.

    \b
    Example:
      thwack new SYSTEM -o party.toml
    """
    found = _system_named(system)
    if found.starter is None:
        raise ThwackError(f"{found.title} has no starter roster. `thwack rules {found.name}` lists its fields.")
    if which and not found.other_starters:
        raise ThwackError(f"{found.name} has only one starter roster, so leave out {which!r}.")
    path = named(found.other_starters, which, f"{found.name} has no starter roster") if which else found.starter
    echo_or_write(path.read_text(encoding="utf-8"), output)


@click.command("convert", short_help="Check a roster and write it as TOML, JSON or CSV.")
@click.argument("roster", type=click.Path(readable=False))
@click.argument("output", type=click.Path(readable=False), required=False)
@force_option
def convert(roster: str, output: str | None) -> None:
    """Write ROSTER in the format that OUTPUT's ending names: .toml, .json or .csv. Without OUTPUT, print it as TOML.

    \b
    Examples:
      thwack convert party.toml party.csv
      thwack convert party.xlsx
    """
    if output is None:
        click.echo(roster_text(load(roster)), nl=False)
        return
    write_roster(load(roster), output, replace=is_forced())
    echo_wrote(output)


@click.command("import", short_help="Turn stat blocks and characters into a roster.")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--side", metavar="SIDE", help="Every creature's side. Without it, party for characters and foes for the rest."
)
@click.option("--system", metavar="SYSTEM", help="Whose stat blocks they are, if several systems can read some.")
@output_options
def import_(files: tuple[str, ...], output: str | None, side: str | None, system: str | None) -> None:
    """Read the stat blocks in each FILE, and print them as a roster in TOML. A FILE of - is standard input.

    A FILE is text or Markdown, as copied from a web page or a PDF, or JSON from a tool that the system knows. What is
    not played is listed on standard error, most important first, and named in the creature's `not_played`.

    \b
    Examples:
      thwack import monster.txt
      thwack import book.md monsters.json -o monsters.toml
    """
    imported = import_sources(
        [_source(file) for file in files], system=system, side=side or "foes", characters_side=side or "party"
    )
    if output is None:
        click.echo(table_text(imported.table), nl=False)
    else:
        write_roster(imported.roster, output, replace=is_forced())
        click.echo(f"Wrote {count(len(imported.table['creatures']), 'creature')} to {plain(output)}.")
    for line in filter(None, str(imported).split("\n")):
        click.echo(plain(line), err=True)


def _source(file: str) -> tuple[str, bytes]:
    if file == "-":
        return "standard input", sys.stdin.buffer.read(LARGEST_SOURCE + 1)
    return file, read_content(file, LARGEST_SOURCE)


@click.command("schema", short_help="Print the JSON Schema of a system's rosters.")
@click.argument("system", required=False)
@output_options
def schema(system: str | None, output: str | None) -> None:
    """Print the JSON Schema of SYSTEM's rosters, with which an editor can complete and check them.

    \b
    Example:
      thwack schema SYSTEM -o roster.schema.json
    """
    echo_or_write(json.dumps(roster_schema(_system_named(system)), indent=2) + "\n", output)


def _system_named(name: str | None) -> System:
    if name is None:
        raise ThwackError(f"Name a system. {nearest('', system_names())}")
    return find_system(name)
