"""A command for each action and afterthought of a system, made from its declaration."""

import re
from collections.abc import Container
from typing import Any

import click

from thwack.cli import play_options
from thwack.cli.fight.building import chosen_fight, options_of, report
from thwack.engine import Action, Afterthought, Amount, Flag, System
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Field
from thwack.engine.rules.system import PLAIN_ACTIONS
from thwack.errors import ThwackError
from thwack.fight.actions import HAZARD_TYPE
from thwack.fight.commands import DECLARED

_FIELD = "field_"
_AMOUNT = re.compile(r"[-+(.]*[dD]?[\d%]")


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
    fields, about = dict(action.options.fields), action.about
    usage = "NAME [TARGET]" if action.on_others else "NAME..."
    if by_amount := issubclass(action.options, Amount):
        del fields["amount"]
        usage += " [N]" if fields else " N"
        about += f"\n\nN may be dice, such as 2d6+3, rolled once for all. --dice {action.name}=FACES enters them."
    params = [click.Argument(["names"], metavar=usage, nargs=-1, required=True), *map(_option, fields.values())]
    if action.name == "damage" and "type" not in fields:
        flag, metavar = HAZARD_TYPE.usage.split()
        params.append(click.Option([flag, f"{_FIELD}type"], metavar=metavar, help=HAZARD_TYPE.about))
    params += options_of(DECLARED["act"])

    @click.command(_dashed(action.name), cls=_AmountCommand, params=params, help=about, short_help=action.about)
    @play_options.json_option
    def command(names: tuple[str, ...], as_json: bool = False, **given: Any) -> None:
        options = {
            key.removeprefix(_FIELD): value
            for key, value in given.items()
            if key.startswith(_FIELD) and value is not None
        }
        fight = chosen_fight()
        ends_in_a_type = by_amount and names[2:] and _AMOUNT.match(names[-2]) and not _AMOUNT.match(names[-1])
        if ends_in_a_type and {*map(fold, names[-2:])}.isdisjoint(map(fold, fight.order)):  # `2d6 fire`, unquoted.
            names = (*names[:-2], " ".join(names[-2:]))
        if by_amount and names[1:] and _AMOUNT.match(names[-1]):
            if fold(names[-1]) in map(fold, fight.order):
                raise ThwackError(
                    f"{names[-1]!r} could be a creature or the amount. For the creature, put an amount after it"
                    f" (0 for none). For the amount, write +{names[-1]}."
                )
            names, options["amount"] = names[:-1], names[-1]
        elif by_amount and not any(isinstance(value, str) for key, value in options.items() if key in fields):
            raise ThwackError(f"Say how much, as a number or dice: thwack fight {command.name} NAME N.")
        actors, target = (names[:-1], names[-1]) if action.on_others and names[1:] else (names, None)
        rolling = {key: value for key, value in given.items() if not key.startswith(_FIELD)}
        report(fight.act(action.name, actors, target, options=options, ask=play_options.asker(), **rolling), as_json)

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
    @play_options.seed_option
    @play_options.json_option
    def command(seed: int | None, as_json: bool) -> None:
        report(chosen_fight().afterthought(thought.name, seed=seed), as_json)

    return command


def _dashed(name: str) -> str:
    return name.lower().replace("_", "-").replace(" ", "-")
