"""`thwack fight`: its fixed commands, and those that the fight's system declares."""

from collections.abc import Sequence
from contextlib import suppress

import click

from thwack.cli import completing
from thwack.cli.fight.commands import COMMANDS, LOOKING
from thwack.cli.fight.from_declarations import chosen_fight, remember_file, system_commands
from thwack.engine.fields.names import fold
from thwack.errors import ThwackError, nearest

PLAY = ("start", "attack", "do", "react", "effect", "next", "auto", "delay", "rest", "undo", "redo", "answer", "cancel")
SECTIONS: dict[str, Sequence[click.Command]] = {
    "Play": [COMMANDS[word] for word in PLAY],
    "Look": [*LOOKING, COMMANDS["chances"]],
    "Arrange": [command for word, command in COMMANDS.items() if word not in (*PLAY, "chances")],
}
READ_FIRST = ("--file", "--system-file")
FIXED = {str(command.name): command for commands in SECTIONS.values() for command in commands}
OTHER_WORDS = {
    **dict.fromkeys(("status", "state"), "Did you mean 'show'?"),
    "cast": "Spells are used like any attack or action: do NAME SPELL TARGET.",
    "condition": "Conditions are effects: effect NAME CONDITION.",
    **dict.fromkeys(("end", "stop"), "`next` ends a turn. A fight needs no ending, and `save` keeps its survivors."),
}
"""What people type for a command, where the nearest spelling would mislead."""


class FightCommands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # The fight's file and its system decide which commands there are, so they are read first wherever typed.
        first, rest, words = [], [], iter(args)
        for word in words:
            if word == "--":
                rest += [word, *words]
            elif word in READ_FIRST and (value := next(words, None)) is not None:
                first += [word, value]
            elif word.partition("=")[0] in READ_FIRST and "=" in word:
                first.append(word)
            else:
                rest.append(word)
        return super().parse_args(ctx, first + rest)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*FIXED, *_declared(ctx)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = fold(cmd_name).replace("_", "-")
        if found := FIXED.get(name) or _declared(ctx).get(name):
            return completing(ctx, found)
        if ctx.resilient_parsing:
            return None
        if name in OTHER_WORDS:
            raise ThwackError(f"There is no command {cmd_name!r}. {OTHER_WORDS[name]}")
        close = nearest(name, self.list_commands(ctx))
        if not close.startswith("Did you mean"):
            chosen_fight()  # It may be an action of a fight that cannot be opened, and that is the thing to say.
        raise ThwackError(f"This fight has no command {cmd_name!r}. {close}")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {**SECTIONS, "Actions (each system adds its own, once a fight is open)": _declared(ctx).values()}
        for heading, commands in sections.items():
            with formatter.section(heading):
                formatter.write_dl([(str(command.name), command.get_short_help_str(200)) for command in commands])


def _declared(ctx: click.Context) -> dict[str, click.Command]:
    system = None
    if ctx.resilient_parsing:
        from thwack.cli.completion import system_of_fight

        system = system_of_fight(ctx)
    else:
        with suppress(ThwackError), ctx.scope(cleanup=False):
            system = chosen_fight().system
    return system_commands(system, taken=FIXED)


@click.group("fight", cls=FightCommands, short_help="Run a whole encounter, with undo.")
@click.option(
    "--file",
    metavar="FIGHT",
    type=click.Path(readable=False),
    is_eager=True,
    expose_value=False,
    callback=remember_file,
    help="The fight's file. Without it, the current fight in your data folder is used.",
)
def command() -> None:
    """Run an encounter. Every action is saved as it happens, and can be undone.

    \b
    Example:
      thwack fight start party.toml
      thwack fight attack knight trooper --dice attack=14
      thwack fight next
      thwack fight show
    """
