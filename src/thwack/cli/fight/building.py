"""Turning a fight command's declaration into a command for the terminal, on the fight that is meant."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_args, get_origin

import click

from thwack.cli import play_options
from thwack.display.text import plain
from thwack.engine.fields.names import fold
from thwack.engine.play.roller import Seed
from thwack.errors import ThwackError
from thwack.fight import Entry, Fight, Question
from thwack.fight.commands import DECLARED, Declaration, Parameter, Source
from thwack.fight.state import Names
from thwack.fight.text import question_text

_FILE = "thwack.fight.file"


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
            params=[*words, *options_of(declaration), *more, json_option()],
            callback=self._run,
            help=about + (f"\n\n\b\nExamples:{examples}" if examples else ""),
            short_help=re.split(r"(?<=\.)\s", about)[0],
        )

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


def json_option() -> click.Option:
    return click.Option(["--json", "as_json"], is_flag=True, help="Print JSON.")


def options_of(declaration: Declaration) -> list[click.Option]:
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
    return parameter.takes(Names)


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
