"""A command for each action and afterthought of a system, made from its declaration."""

import re
from collections.abc import Container
from typing import Any

import click

from thwack.cli import table_talk
from thwack.cli.fight.shared import chosen_fight, report, rolling, rolling_options
from thwack.engine import Action, Afterthought, Amount, Flag, System
from thwack.engine.records import Field
from thwack.engine.system import PLAIN_ACTIONS
from thwack.errors import ThwackError

_FIELD = "field_"


def declared_commands(system: System | None, taken: Container[str]) -> dict[str, click.Command]:
    """With no system, those that every system has. A name that is `taken` gets `do-` in front."""
    actions = system.actions_by_name.values() if system else PLAIN_ACTIONS
    commands = [*map(_action_command, actions), *map(_afterthought_command, system.afterthoughts if system else ())]
    for command in commands:
        command.name = f"do-{command.name}" if command.name in taken else command.name
    return {str(command.name): command for command in commands}


class _AmountCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A negative amount is then refused as an amount, and not as an unknown option.
        ctx.ignore_unknown_options = any(re.fullmatch(r"-\d+", word) for word in args)
        return super().parse_args(ctx, args)


def _action_command(action: Action) -> click.Command:
    fields = dict(action.options.fields)
    params: list[click.Parameter] = [click.Argument(["name"])]
    if action.on_others:
        params.append(click.Argument(["target"], required=False))
    if by_amount := issubclass(action.options, Amount):
        params.append(
            click.Argument([_FIELD + fields.pop("amount").name], metavar="[N]" if fields else "N", required=False)
        )
    params += map(_option, fields.values())

    @click.command(_dashed(action.name), cls=_AmountCommand, params=params, help=action.about, short_help=action.about)
    @rolling_options
    @table_talk.json_option
    def command(name: str, target: str | None = None, as_json: bool = False, **given: Any) -> None:
        options = {
            key.removeprefix(_FIELD): value
            for key, value in given.items()
            if key.startswith(_FIELD) and value is not None
        }
        if by_amount and not ("amount" in options or any(isinstance(value, str) for value in options.values())):
            raise ThwackError(f"Say how much: thwack fight {command.name} NAME N.")
        report(chosen_fight().act(action.name, name, target, options=options, **rolling(given)), as_json)

    own = {f"--{_dashed(name)}" for name in fields}
    command.params = [p for p in command.params if str(p.name).startswith(_FIELD) or own.isdisjoint(p.opts)]
    return command


def _option(field: Field) -> click.Option:
    flag, about = f"--{_dashed(field.name)}", field.about.replace("`", "")
    if isinstance(field.kind, Flag):
        spelled = f"{flag}/--no-{flag[2:]}" if field.default is not False else flag
        return click.Option([spelled, _FIELD + field.name], is_flag=True, default=None, help=about)
    default = f"; {field.dump(field.default)} by default" if field.has_default else ""
    about = f"{about} It is {field.kind.description}{default}."
    return click.Option([flag, _FIELD + field.name], metavar=field.name.upper(), help=about)


def _afterthought_command(thought: Afterthought) -> click.Command:
    @click.command(_dashed(thought.name), help=thought.about, short_help=thought.about)
    @table_talk.seed_option
    @table_talk.json_option
    def command(seed: int | None, as_json: bool) -> None:
        report(chosen_fight().afterthought(thought.name, seed=seed), as_json)

    return command


def _dashed(name: str) -> str:
    return name.lower().replace("_", "-").replace(" ", "-")
