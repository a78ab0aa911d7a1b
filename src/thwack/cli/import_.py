"""`thwack import`."""

import sys

import click

from thwack.cli.output import force_option
from thwack.display.text import plain
from thwack.engine import count
from thwack.roster.files import read_content
from thwack.roster.importing import LARGEST_SOURCE, import_sources
from thwack.roster.writing import table_text, write_roster


@click.command("import", short_help="Turn stat blocks and characters into a roster.")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@click.option("-o", "--output", metavar="ROSTER", type=click.Path(readable=False), help="Write it to this file.")
@click.option(
    "--side", metavar="SIDE", help="Every creature's side. Without it, party for characters and foes for the rest."
)
@click.option("--system", metavar="SYSTEM", help="Whose stat blocks they are, if several systems can read some.")
@force_option
def command(files: tuple[str, ...], output: str | None, side: str | None, system: str | None, force: bool) -> None:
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
        write_roster(imported.roster, output, replace=force)
        click.echo(f"Wrote {count(len(imported.table['creatures']), 'creature')} to {plain(output)}.")
    for line in filter(None, str(imported).split("\n")):
        click.echo(plain(line), err=True)


def _source(file: str) -> tuple[str, bytes]:
    if file == "-":
        return "standard input", sys.stdin.buffer.read(LARGEST_SOURCE + 1)
    return file, read_content(file, LARGEST_SOURCE)
