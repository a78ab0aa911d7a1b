"""The `thwack` command. Each subcommand parses its options, calls the library and prints the result."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from thwack.errors import ThwackError, nearest

# Where each one is. Its module is imported only when it runs.
COMMANDS = {
    "new": "rosters.new",
    "attack": "attack.command",
    "fight": "fight.command",
    **{name: f"dice.{name}" for name in ("roll", "odds")},
    **{name: f"lab.{name}" for name in ("compare", "sweep", "tune", "simulate", "day", "build")},
    "serve": "serve.command",
    **{name: f"looking_up.{name}" for name in ("rules", "bestiary")},
    "import": "rosters.import_",
    **{name: f"rosters.{name}" for name in ("convert", "schema")},
}


class BadInput(click.ClickException):
    exit_code = 2


def _load_systems(ctx: click.Context, param: click.Parameter, paths: tuple[str, ...]) -> None:
    try:
        for path in () if ctx.resilient_parsing else paths:
            import_module("thwack.systems").load_system(path)
    except ThwackError as error:
        raise BadInput(str(error)) from error


def _system_file(envvar: str | None = None) -> click.Option:
    return click.Option(
        ["--system-file"],
        type=click.Path(readable=False),
        metavar="FILE",
        multiple=True,
        envvar=envvar,
        show_envvar=True,
        expose_value=False,
        callback=_load_systems,
        help="Run this Python file, which defines a system of your own.",
    )


def completing(ctx: click.Context, command: click.Command) -> click.Command:
    """The command, able to complete its values if a shell is asking. No other run pays for that."""
    if ctx.resilient_parsing:
        from thwack.cli.completion import add_completion

        add_completion(command)
    return command


@contextmanager
def _errors_as_text() -> Iterator[None]:
    """Any message, Click's own included, may quote a file's name or an argument, which a terminal must not obey."""
    try:
        yield
    except click.ClickException as error:
        from thwack.display.text import plain_lines

        if (text := plain_lines(error.format_message())) != error.format_message():
            raise BadInput(text) from error
        raise


class Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        # A pipe or file on Windows would otherwise get an encoding with no arrows or bars, nor most names.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
            kwargs.setdefault("color", False)
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            module, function = COMMANDS[cmd_name].split(".")
            command: click.Command = getattr(import_module(f"thwack.cli.{module}"), function)
            if all(param.name != "system_file" for param in command.params):
                command.params.append(_system_file())
            return completing(ctx, command)
        if ctx.resilient_parsing:
            return None
        raise BadInput(f"There is no command {cmd_name!r}. {nearest(cmd_name, COMMANDS)}")

    @_errors_as_text()
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args)

    @_errors_as_text()
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ThwackError as error:
            raise BadInput(str(error)) from error
        except MemoryError:
            raise BadInput("There is not enough memory for that. Try smaller numbers, or fewer of them.") from None
        except Exception as error:
            from thwack.engine.rules.plugins import blame

            if blamed := blame(error):
                raise BadInput(str(blamed)) from error
            raise


@click.group(
    cls=Commands, params=[_system_file("THWACK_SYSTEM_FILE")], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="thwack")
def main() -> None:
    """Resolve attacks, track fights and work out exact odds for tabletop role-playing games."""
