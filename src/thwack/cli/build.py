"""`thwack build`."""

from typing import Any

import click

import thwack
from thwack.cli import lab_options, output, play_options
from thwack.display.text import plain


@click.command("build", short_help="Propose encounters for a party, each checked by simulation.")
@lab_options.subjects("ROSTER")
@click.option("--goal", metavar="GOAL", multiple=True, help="How hard. See above.  [default: hard]")
@lab_options.party_option
@click.option("--from", "origin", metavar="bestiary|roster", help="Where foes come from.  [default: any bestiary]")
@click.option("--type", metavar="TYPE", multiple=True, help="Only foes of this type. May be repeated.")
@click.option("--habitat", metavar="PLACE", multiple=True, help="Only foes that are met there, such as crypt or swamp.")
@click.option("--cr", "--challenge", metavar="RATING", help="Only this rating or range in the bestiary: 1/4, 3..5, ..2")
@click.option("--foe", "foes", metavar="NAME", multiple=True, help="Only these foes. May be repeated.")
@click.option("--without", metavar="NAME", multiple=True, help="Never this foe. May be repeated.")
@click.option(
    "--where", metavar="FIELD=VALUE", multiple=True, callback=play_options.assignments, help="Only such foes."
)
@click.option("--most", metavar="N", help="The most foes in an encounter.  [default: 12]")
@click.option("--proposals", metavar="N", help="How many to propose.  [default: 4]")
@click.option("--start", metavar="N", help="Start proposal N as the current fight. Give the run's --seed too.")
@click.option("--save", metavar="N FILE", nargs=2, help="Write the party and proposal N as a roster.")
@lab_options.set_option("Change a field of the roster: party.level=6 or house.RULE=VALUE.")
@lab_options.sampling_options
@output.plot_options
@lab_options.running_options
def command(
    subjects: tuple[str, ...],
    start: str | None,
    save: tuple[str, str] | None,
    plot: str | None,
    fight: bool,
    as_csv: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Propose different encounters for the party in ROSTER, from the bestiary or from the roster's other creatures.

    A goal is easy, medium, hard or deadly, or limits on win, loses_someone, wipe, hp_lost and rounds, or several.

    \b
    Examples:
      thwack build party.toml --goal "hard, but under 10% to lose anyone"
      thwack build party.toml --goal medium --goal "rounds<=4" --type undead
      thwack build party.toml --seed 7 --start 2
    """
    from thwack.roster.writing import write_roster
    from thwack.saving import check_free

    source, names = lab_options.source_and_names(subjects, fight)
    if names:
        raise thwack.ThwackError(
            f"{names[0]!r} is out of place. Put a goal after --goal, in quotes, and foes after --foe."
        )
    if save and not output.is_forced():
        check_free(save[1])
    with lab_options.working(options, as_csv, as_json) as given:
        result = thwack.build(source, **given)
    lab_options.echo(result, as_csv, as_json, plot)
    for_a_program = as_csv or as_json
    started, saved = (result.pick(number) if number else None for number in (start, save and save[0]))
    if save and saved:
        write_roster(saved.roster, save[1], replace=output.is_forced())
        click.echo(f"\nWrote {plain(save[1])}.", err=for_a_program)
    if started:
        started.start()
        click.echo(f"\nStarted a fight with {plain(started.name)}. `thwack fight show` shows it.", err=for_a_program)
    elif not (save or for_a_program):
        click.echo(f"To fight one, run this again with --seed {result.seed} --start N, or keep it with --save N FILE.")
