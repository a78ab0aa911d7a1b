"""Making commands for the terminal from declarations: the fight's own, and each action and afterthought of a system."""

import re
import shlex
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any, get_args, get_origin

import click

from thwack.cli import play_options
from thwack.display.text import plain
from thwack.engine import Action, Afterthought, Amount, Flag, System
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Field
from thwack.engine.play.roller import Seed
from thwack.engine.rules.system import PLAIN_ACTIONS
from thwack.errors import ThwackError
from thwack.fight import Entry, Fight, Question
from thwack.fight.actions import HAZARD_TYPE
from thwack.fight.commands import DECLARED, Declaration, Parameter, Source
from thwack.fight.questions import Faces
from thwack.fight.state import Names
from thwack.fight.text import question_text

_FILE = "thwack.fight.file"
_FIELD = "field_"
_AMOUNT = re.compile(r"[-+(.]*[dD]?[\d%]")


def remember_file(ctx: click.Context, param: click.Parameter, path: str | None) -> None:
    ctx.meta[_FILE] = path


def chosen_file(ctx: click.Context | None = None) -> str | None:
    path: str | None = (ctx or click.get_current_context()).meta.get(_FILE)
    return path


def chosen_fight() -> Fight:
    return Fight(chosen_file())


def echo(value: object, text: Callable[[], str], as_json: bool) -> None:
    if as_json:
        play_options.echo_json(value)
    else:
        play_options.echo_explained(text())


def report(entry: Entry | Question, as_json: bool) -> None:
    if isinstance(entry, Question):
        echo(entry.to_dict(), lambda: question_text(entry.to_dict()), as_json)
        return
    echo(entry.to_dict(), lambda: str(entry), as_json)
    for offer in () if as_json else entry.offers[:1]:
        click.echo(plain(f"To take an offer: thwack fight react {shlex.join([offer['name'], offer['feature']])}"))


Perform = Callable[..., None]
"""Takes the declared arguments as a table, `as_json`, and any further options."""


class DeclaredCommand(click.Command):
    def __init__(self, name: str, perform: Perform | None = None, *more: click.Option, about: str = "") -> None:
        """By default it calls the fight's method, and reports the entry."""
        self.declaration = declaration = DECLARED[name]
        self._perform = perform or self._call_method
        self._words = [one for one in declaration.parameters if one.usage and not one.usage.startswith("-")]
        usage = " ".join(one.usage for one in self._words)
        words = [click.Argument(["words"], metavar=usage, nargs=-1)] if usage else []
        about = about or declaration.about
        examples = "".join(f"\n  thwack fight {example}" for example in declaration.examples)
        super().__init__(
            declaration.word,
            params=[*words, *_options_of(declaration), *more],
            callback=self._run,
            help=about + (f"\n\n\b\nExamples:{examples}" if examples else ""),
            short_help=re.split(r"(?<=\.)\s", about)[0],
        )
        play_options.json_option(self)

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[OPTIONS]", *(one.usage for one in self._words)]

    def _run(self, /, words: Sequence[str] = (), **given: Any) -> None:
        declared = {one.name: given.pop(one.name) for one in self.declaration.parameters if one.name in given}
        arguments = {name: value for name, value in declared.items() if value is not None} | self._read(list(words))
        if "dice" in declared:
            arguments["ask"] = play_options.asker()
        self._perform(arguments, **given)

    def _call_method(self, arguments: dict[str, Any], as_json: bool) -> None:
        report(getattr(chosen_fight(), self.declaration.name)(**arguments), as_json)

    def _read(self, words: list[str]) -> dict[str, Any]:
        """Words with = go to the parameter that is a table. Of the rest, a list takes what single ones leave."""
        named = [one for one in self._words if not _is_table(one)]
        arguments: dict[str, Any] = {}
        for table in filter(_is_table, self._words):
            is_name = bool(named and words) and (not _is_list(named[0]) or _is_creature(words[0]))
            pairs = [word for word in words[is_name:] if "=" in word or not named]
            words = words[:is_name] + [word for word in words[is_name:] if word not in pairs]
            arguments[table.name] = _as_table(table.usage, pairs)
        if any("[xN]" in one.usage for one in named):
            # Where only one creature can be named, a name of several words needs no quotes.
            is_one_name = len(named) == 1 and not _is_list(named[0]) and not any(map(str.isdigit, words))
            words = [" ".join(words)] if words and is_one_name else _with_counts(words)
        spare = len(words) - sum(not _is_list(one) for one in named)
        for one in named:
            taken, words = (words[: max(spare, 0)], words[max(spare, 0) :]) if _is_list(one) else (words[:1], words[1:])
            if not taken and not one.usage.startswith("["):
                raise self._misused(f"{one.usage.split()[0].rstrip('.')} is missing")
            if taken or _is_list(one):
                arguments[one.name] = taken if _is_list(one) else taken[0]
        if words:
            raise self._misused(f"{words[0]!r} is a word too many")
        return arguments

    def _misused(self, problem: str) -> ThwackError:
        usage = " ".join(["thwack fight", str(self.name), *(one.usage for one in self._words)])
        example = "".join(f", as in: {example}" for example in self.declaration.examples[:1])
        return ThwackError(f"{problem}. Write {usage}{example}")


def _options_of(declaration: Declaration) -> list[click.Option]:
    return [_option(one) for one in declaration.parameters if one.usage.startswith("-")]


def _option(parameter: Parameter) -> click.Option:
    flags = [word for word in parameter.usage.split() if word.startswith("-")]
    details: dict[str, Any] = {"metavar": parameter.usage.split()[-1]}
    if parameter.takes(bool):
        details = {"is_flag": True}
    elif parameter.takes(Source):
        details["type"] = click.Path(readable=False)
    elif _is_table(parameter):
        details |= {"multiple": True, "callback": play_options.assignments}
    elif _is_list(parameter):
        details["multiple"] = True
    elif parameter.takes(int) or parameter.takes(Seed):
        details["type"] = int
    return click.Option([*flags, parameter.name], help=parameter.about.replace("`", ""), **details)


def _is_table(parameter: Parameter) -> bool:
    kinds = (parameter.type, *get_args(parameter.type)[:1])
    return any(get_origin(kind) is Mapping for kind in kinds)


def _is_list(parameter: Parameter) -> bool:
    return parameter.takes(Names) or parameter.takes(Faces)


def _is_creature(word: str) -> bool:
    return "=" not in word or fold(word) in map(fold, chosen_fight().order)


def _as_table(usage: str, pairs: Sequence[str]) -> dict[str, str]:
    shape = usage.strip("[.]")
    if odd := [item for item in pairs if "=" not in item]:
        raise ThwackError(f"Write each as {shape}, with no spaces round the =, not {odd[0]!r}.")
    return play_options.assignments(click.get_current_context(), click.Argument(["change"], metavar=shape), (*pairs,))


def _with_counts(words: Sequence[str]) -> list[str]:
    """Join each `x6` to the name before it."""
    joined: list[str] = []
    for word in words:
        joined.append(f"{joined.pop()} {word}" if joined and re.fullmatch(r"[xX×]\d+", word) else word)
    return joined


def system_commands(system: System | None, taken: Container[str]) -> dict[str, click.Command]:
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
    params = [click.Argument(["names"], metavar=usage, nargs=-1, required=True), *map(_field_option, fields.values())]
    if action.name == "damage" and "type" not in fields:
        flag, metavar = HAZARD_TYPE.usage.split()
        params.append(click.Option([flag, f"{_FIELD}type"], metavar=metavar, help=HAZARD_TYPE.about))
    params += _options_of(DECLARED["act"])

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


def _field_option(field: Field) -> click.Option:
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
