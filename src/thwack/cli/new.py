"""`thwack new`."""

from pathlib import Path

import click

from thwack.errors import ThwackError, nearest
from thwack.systems import find_system, system_names


@click.command("new", short_help="Print a starter roster for a system.")
@click.argument("system", required=False)
@click.option("-o", "--output", metavar="FILE", help="Write it to a new file.")
def command(system: str | None, output: str | None) -> None:
    """Print a commented roster for SYSTEM, with a small party and some foes. `thwack rules` lists the systems.

    \b
    Example:
      thwack new SYSTEM -o party.toml
    """
    if system is None:
        raise ThwackError(f"Name a system. {nearest('', system_names())}")
    found = find_system(system)
    if found.starter is None:
        raise ThwackError(f"{found.title} has no starter roster. `thwack rules {found.name}` lists its fields.")
    text = found.starter.read_text(encoding="utf-8")
    if output is None:
        click.echo(text, nl=False)
        return
    try:
        with Path(output).open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise ThwackError(f"Cannot write {output!r}: {error.strerror}.") from None
    click.echo(f"Wrote {output}.")
