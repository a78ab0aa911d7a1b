"""`thwack schema`."""

import json

import click

from thwack.errors import ThwackError, nearest
from thwack.roster.schema import roster_schema
from thwack.systems import find_system, system_names


@click.command("schema", short_help="Print the JSON Schema of a system's rosters.")
@click.argument("system", required=False)
def command(system: str | None) -> None:
    """Print the JSON Schema of SYSTEM's rosters, with which an editor can complete and check them.

    \b
    Example:
      thwack schema SYSTEM > roster.schema.json
    """
    if system is None:
        raise ThwackError(f"Name a system. {nearest('', system_names())}")
    click.echo(json.dumps(roster_schema(find_system(system)), indent=2))
