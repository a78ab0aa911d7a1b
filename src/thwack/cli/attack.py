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
def command(roster: str, odds: bool, plot: str | None, as_json: bool, seed: int | None, **options: Any) -> None:
    """Resolve one attack by ATTACKER on each TARGET, and explain it. The ROSTER file is not changed.

    \b
    Examples:
      thwack attack party.toml knight trooper
      thwack attack party.toml knight trooper --dice attack=14 --dice damage=4,7
      thwack attack party.toml knight trooper --to-hit 24 --damage 20
      thwack attack party.toml knight trooper --set special=heavy --odds
    """
    game, options["set"] = load(roster), options.pop("changes")
    if not (odds or plot):
        play_options.echo_results(game.attack_each(seed=seed, ask=play_options.asker(), **options), as_json=as_json)
        return
    play_options.check_none_entered(*map(options.pop, ("dice", "totals", "to_hit", "hit", "critical", "damage")))
    if plot and len(options["targets"]) > 1:
        raise ThwackError("--plot draws the odds against one target. Name only one.")
    results = game.odds_each(**options)
    if plot:
        results[0].plot(plot)
    play_options.echo_results(results, as_json=as_json)
