"""`thwack attack`."""

from typing import Any

import click

from thwack.cli import output, play_options
from thwack.errors import ThwackError
from thwack.roster import load


@click.command("attack", short_help="Resolve one attack and explain it, or give its odds.")
@click.argument("roster", type=click.Path(readable=False))
@click.argument("attacker")
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@play_options.with_option
@play_options.dice_option
@play_options.total_option
@play_options.called_options
@play_options.set_option
@play_options.feature_option
@play_options.seed_option
@click.option("--odds", is_flag=True, help="Give the exact odds, and roll nothing.")
@output.plot_options
@play_options.json_option
def command(
    roster: str,
    attacker: str,
    targets: tuple[str, ...],
    using: str | None,
    dice: dict[str, str],
    totals: dict[str, str],
    changes: dict[str, str],
    features: tuple[str, ...],
    seed: int | None,
    odds: bool,
    plot: str | None,
    as_json: bool,
    **called: Any,
) -> None:
    """Resolve one attack by ATTACKER on each TARGET, and explain it. The ROSTER file is not changed.

    \b
    Examples:
      thwack attack party.toml knight trooper
      thwack attack party.toml knight trooper --dice attack=14 --dice damage=4,7
      thwack attack party.toml knight trooper --to-hit 24 --damage 20
      thwack attack party.toml knight trooper --set special=heavy --odds
    """
    game = load(roster)
    if not (odds or plot):
        ask = play_options.asker()
        played = game.attack_each(
            attacker,
            targets,
            using=using,
            dice=dice,
            totals=totals,
            set=changes,
            features=features,
            seed=seed,
            ask=ask,
            **called,
        )
        play_options.echo_results(played, as_json=as_json)
        return
    play_options.check_none_entered(dice, totals, *called.values())
    if plot and len(targets) > 1:
        raise ThwackError("--plot draws the odds against one target. Name only one.")
    results = game.odds_each(attacker, targets, using=using, set=changes, features=features)
    if plot:
        results[0].plot(plot)
    play_options.echo_results(results, as_json=as_json)
