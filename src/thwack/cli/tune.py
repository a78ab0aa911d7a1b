"""`thwack tune`."""

from typing import Any

import click

import thwack
from thwack.cli import lab_options, output


def _only_one(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> str:
    if len(given) > 1:
        raise thwack.ThwackError(f"Tuning takes one {param.opts[0]}. To see several at once, use `thwack sweep`.")
    return given[0]


@click.command("tune", short_help="Find the value of a field that meets a goal.")
@click.option(
    "--vary",
    metavar="KEY[=VALUES]",
    required=True,
    multiple=True,
    callback=_only_one,
    help="The field, and the values to choose from, such as 2d6..10d6. By default, those near its own.",
)
@click.option(
    "--goal",
    metavar="GOAL",
    required=True,
    multiple=True,
    callback=_only_one,
    help='A measure and its aim: rounds=4, or "win>=70%" in quotes.',
)
@lab_options.along_option
@lab_options.either_question
@lab_options.subjects("ROSTER [ATTACKER TARGET]")
@output.plot_options
@lab_options.battle_options
@lab_options.running_options
def command(
    subjects: tuple[str, ...],
    vary: str,
    using: tuple[str, ...],
    plot: str | None,
    fight: bool,
    as_csv: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the value of one field at which an attack, or a whole battle, meets a goal, or say that none does.

    Name ATTACKER and TARGET for an attack's exact odds. Keys and measures are as in `thwack sweep --help`.

    \b
    Examples:
      thwack tune party.toml knight droid --vary target.max_hp --goal rounds=4
      thwack tune party.toml --vary foes.defense --goal win=70%
      thwack tune party.toml --vary trooper.count --goal "under 5% to lose anyone"
      thwack tune party.toml --vary droid.cannons.damage=1d10..8d10 --goal "down.knight<=50%"
    """
    source, names = lab_options.source_and_names(subjects, fight)
    if names[2:]:
        raise thwack.ThwackError("Tuning takes one attack and one target.")
    field, equals, values = vary.partition("=")
    options["setting"] = options.pop("field")  # In the library, `field` is what is tuned.
    with lab_options.working(options, as_csv, as_json) as given:
        result = thwack.tune(
            source,
            *names,
            field=field.strip(),
            within=values if equals else None,
            using=lab_options.attacks(using, battle=not names),
            **given,
        )
    lab_options.echo(result, as_csv, as_json, plot)
