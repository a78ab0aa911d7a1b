"""The `thwack` command. Each subcommand parses its options, calls the library and prints the result."""

from importlib import import_module
from typing import Any

import click

from thwack.errors import ThwackError, nearest

# Each is the `command` of the module with its name, imported only when it runs.
COMMANDS = ("new", "attack", "fight", "roll", "odds", "rules", "convert", "schema")


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = import_module(f"thwack.cli.{cmd_name}").command
            return command
        if ctx.resilient_parsing:
            return None
        raise BadInput(f"There is no command {cmd_name!r}. {nearest(cmd_name, COMMANDS)}")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ThwackError as error:
            raise BadInput(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="thwack")
def main() -> None:
    """Resolve attacks, track fights and work out exact odds for tabletop role-playing games."""
