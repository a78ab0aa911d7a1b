"""`thwack sweep`."""

from typing import Any

import click

import thwack
from thwack.cli import lab_options, output


@click.command("sweep", short_help="Vary fields over ranges, as a table or a plot.")
@lab_options.vary_option
@lab_options.along_option
@lab_options.measure_option
@lab_options.either_question
@lab_options.subjects("ROSTER [ATTACKER TARGET...]")
@output.plot_options
@click.option("--lines", is_flag=True, help="Plot the second field as lines, and not as a heat map.")
@lab_options.battle_options
@lab_options.running_options
def command(
    subjects: tuple[str, ...],
    using: tuple[str, ...],
    plot: str | None,
    lines: bool,
    fight: bool,
    as_csv: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure an attack, or a whole battle, for every combination of some values.

    With ATTACKER and TARGET, the odds are exact. A key is a field of the attack, or starts with attacker.,
    target. or house. Measures are rounds (to drop), median, damage, damage_over_N, hit, critical, out, out_by_N,
    never, and the chances that `attack --odds --json` lists.

    Without them, the battle is simulated. A key is CREATURE.FIELD, CREATURE.ATTACK.FIELD, SIDE.FIELD, house.RULE
    or field.apart. Measures are win (the first side's); loses_someone, death, wipe and hp_lost (the party's); any of
    those with .SIDE; draw and rounds; down, dead, hp, dealt and taken with .CREATURE; and
    spent.CREATURE.COUNTER.

    \b
    Examples:
      thwack sweep party.toml knight droid --vary target.defense=10..25
      thwack sweep party.toml knight droid --vary bonus=5..15 --vary damage=2d8..6d8 --plot saber.png
      thwack sweep party.toml --vary droid.max_hp=40..120:20 --csv
      thwack sweep party.toml --vary trooper.count=1..6 --measure loses_someone,hp_lost
      thwack sweep party.toml knight droid --vary attacker.level=2..8:2 --along bonus=5..11:2
    """
    from thwack.lab.sweeping import check_plottable

    source, names = lab_options.source_and_names(subjects, fight)
    attacker, targets = next(iter(names), None), names[1:]
    if plot:
        check_plottable(len(options["vary"]) + (len(targets) > 1) + (len(using) > 1 and bool(names)))
    with lab_options.working(options, as_csv, as_json) as given:
        result = thwack.sweep(source, attacker, targets, using=lab_options.attacks(using, battle=not names), **given)
    lab_options.echo(result, as_csv, as_json)
    if plot:
        result.plot(plot, lines=lines)
