"""`thwack compare`."""

import re
from typing import Any

import click

import thwack
from thwack.cli import lab_options, output, play_options


def _variants(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[dict[str, str]]:
    return [play_options.assignments(ctx, param, tuple(re.split(r",(?=[^,={}]+=[^}]*(?:$|\{))", one))) for one in given]


@click.command("compare", short_help="Rank attacks, whole turns and tactics, or variants of a battle.")
@lab_options.subjects("ROSTER [ATTACKER TARGET...]")
@lab_options.with_option("ATTACK", "An attack or action to compare, or `tactics`.  [default: all of them]")
@click.option(
    "--try",
    "variants",
    metavar="KEY=VALUE,...",
    multiple=True,
    callback=_variants,
    help="A variant to rank beside the attack as written.",
)
@click.option(
    "--tactics",
    metavar="[NAME:] LIST",
    multiple=True,
    help="Tactics to rank. In a battle, start with whose they are. A name alone tries several.",
)
@lab_options.vary_option
@lab_options.along_option
@lab_options.set_option("Change a field in every option.")
@play_options.feature_option
@click.option("--by", metavar="MEASURE", help="What to rank by.  [default: rounds, or for a battle hp_lost]")
@lab_options.measure_option
@output.plot_options
@lab_options.battle_options
@lab_options.running_options
def command(
    subjects: tuple[str, ...],
    using: tuple[str, ...],
    plot: str | None,
    fight: bool,
    as_csv: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Rank ATTACKER's options against each TARGET, and say which is best.

    A key is a field of the attack, or starts with attacker., target. or house. Measures are rounds (to drop),
    median, damage, damage_over_N, hit, critical, out, out_by_N, never, and the chances that
    `attack --odds --json` lists.

    Without ATTACKER and TARGET, it simulates the battle with each variant. Keys and measures are then as in
    `thwack sweep --help`.

    \b
    Examples:
      thwack compare party.toml smuggler trooper droid
      thwack compare party.toml knight trooper --try special=heavy,bonus=5 --try grip=normal
      thwack compare party.toml knight trooper --vary grip --by damage
      thwack compare party.toml --tactics smuggler --try knight.saber.special=heavy
    """
    source, names = lab_options.source_and_names(subjects, fight)
    if len(names) == 1:
        raise thwack.ThwackError("Name an attacker, and at least one target.")
    with lab_options.working(options, as_csv, as_json) as given:
        result = thwack.compare(
            source, next(iter(names), None), names[1:], using=lab_options.attacks(using, battle=not names), **given
        )
    lab_options.echo(result, as_csv, as_json, plot)
