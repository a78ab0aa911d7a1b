"""What the commands that play rules share: options for dice rolled at the table, and how results are printed."""

import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from thwack.display.text import plain_lines, terminal_width
from thwack.errors import ThwackError

Decorator = Callable[[Any], Any]


def together(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def assignments(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """A repeated KEY=VALUE option as a table."""
    table: dict[str, str] = {}
    for item in given:
        key, equals, value = (part.strip() for part in item.partition("="))
        if not (key and equals):
            raise ThwackError(f"{param.opts[0]} takes {param.metavar}, not {item!r}.")
        if key in table:
            raise ThwackError(f"{param.opts[0]} gives {key!r} twice.")
        table[key] = value
    return table


def table_option(flag: str, name: str, metavar: str, about: str) -> Decorator:
    return click.option(flag, name, metavar=metavar, multiple=True, callback=assignments, help=about)


with_option = click.option(
    "--with", "using", metavar="ATTACK", help="Which attack, or action of several attacks, if there is a choice."
)
set_option = table_option(
    "--set",
    "changes",
    "KEY=VALUE",
    "Change a field for this once: special=heavy, bonus+=2. Prefix attacker., target., NAME. or house. for theirs.",
)
dice_option = table_option(
    "--dice", "dice", "ROLL=FACES", "Faces rolled at the table: damage=4,7. TARGET.ROLL is one target's roll."
)
total_option = table_option(
    "--total", "totals", "ROLL=N", "Only the sum of a roll's dice, without modifiers: damage=11."
)
feature_option = click.option(
    "--feature",
    "features",
    metavar="NAME.FEATURE",
    multiple=True,
    help="Use a feature that is optional or runs out, such as paladin.smite.",
)
seed_option = click.option("--seed", type=int, metavar="N", help="Make the program's rolls repeatable.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


called_options = together(
    click.option("--to-hit", metavar="N", help="The total to hit, modifiers included. For several: 27,crit,miss."),
    click.option("--hit", is_flag=True, help="It hits, with no roll."),
    click.option("--critical", is_flag=True, help="It is a critical hit, with no roll."),
    click.option("--damage", metavar="N", help="The damage, modifiers included, before the target's defences."),
)


def check_none_entered(*entered: object) -> None:
    if any(entered):
        raise ThwackError(
            "Odds cover every way that the dice can fall, so leave out --dice and --total, and any called totals."
        )


def _ask_for_face(prompt: str, faces: range) -> int:
    face: int = click.prompt(
        f"The {prompt} ({faces[0]} to {faces[-1]})", type=click.IntRange(faces[0], faces[-1]), err=True
    )
    return face


def asker() -> Callable[[str, range], int] | None:
    """A way to ask for the rest of an entered roll, if a person is there to answer."""
    return _ask_for_face if sys.stdin.isatty() else None


def echo_json(value: object) -> None:
    import json

    click.echo(json.dumps(value))


def echo_explained(text: str) -> None:
    """Print an explanation. A terminal gets its first line bold, its rule ids faint and long lines wrapped."""
    text = plain_lines(text)
    if not sys.stdout.isatty():
        click.echo(text)
        return
    import textwrap

    width = terminal_width()
    for number, line in enumerate(text.splitlines()):
        indent = " " * (len(line) - len(line.lstrip()) + 2)
        wrapped = textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False)
        if number == 0:
            click.secho(wrapped, bold=True)
        else:
            click.echo(re.sub(r"\[\w+\.\w+[^\[\]]*\]$", lambda rule: click.style(rule[0], dim=True), wrapped))


def echo_results(results: Sequence[Any], *, as_json: bool) -> None:
    """Print a line of JSON, or an explanation, for each result. If one cannot be given, none is printed."""
    for number, shown in enumerate([result.to_dict() if as_json else str(result) for result in results]):
        if number and not as_json:
            click.echo()
        (echo_json if as_json else echo_explained)(shown)
