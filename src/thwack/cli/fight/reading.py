"""The commands that look at a fight, and choose which."""

import os
from pathlib import Path

import click

from thwack.cli import play_options
from thwack.cli.fight.building import chosen_fight
from thwack.display.text import fitted_table, plain
from thwack.engine import count
from thwack.errors import FightError, ThwackError, nearest
from thwack.fight import Fight, current_fight, data_folder, list_fights, set_current_fight
from thwack.fight.text import creature_text, log_blocks, log_markdown, standing_text

players_option = click.option("--players", is_flag=True, help="Leave out secrets and hidden creatures' numbers.")


@click.command()
@click.argument("name", required=False)
@players_option
@play_options.json_option
def show(name: str | None, players: bool, as_json: bool) -> None:
    """Show everyone's state, or all of one creature's fields."""
    fight = chosen_fight()
    if name is None:
        view = fight.show(players=players)
        if as_json:
            play_options.echo_json(view)
        else:
            play_options.echo_explained(standing_text(view))
        return
    if players:
        raise ThwackError("One creature's fields are for the game master. For the players' view, leave out the name.")
    creature = fight.creature(name)
    if as_json:
        play_options.echo_json(creature.to_dict() | fight.show()["creatures"][creature.name])
        return
    play_options.echo_explained(creature_text(creature))


@click.command()
@click.option("--last", metavar="N", type=int, help="Only the last N actions.")
@click.option("--brief", is_flag=True, help="Leave out the steps.")
@players_option
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@play_options.json_option
def log(last: int | None, brief: bool, players: bool, markdown: bool, as_json: bool) -> None:
    """Tell what has happened so far."""
    if markdown and as_json:
        raise ThwackError("Choose either --markdown or --json.")
    fight = chosen_fight()
    view = fight.log(players=players, last=last)
    if as_json:
        play_options.echo_json(view)
    elif markdown:
        click.echo(log_markdown(view, plain(fight.name), steps=not brief), nl=False)
    else:
        for block in log_blocks(view, steps=not brief):
            play_options.echo_explained(block)


@click.command()
@click.argument("roster", type=click.Path(readable=False), required=False)
@click.option("--side", help="Only this side.")
@click.option("--all", "fallen", is_flag=True, help="Also the foes who are out of the fight.")
@click.option("--force", is_flag=True, help="If ROSTER exists, bring it up to date, keeping its comments and layout.")
@click.option("--replace", is_flag=True, help="If ROSTER exists, write it afresh and lose what it holds.")
def save(roster: str | None, side: str | None, fallen: bool, force: bool, replace: bool) -> None:
    """Save the survivors as a roster for the next fight.

    They keep their wounds, what they have spent and their effects, and the whole party is kept, even those who are
    out. ROSTER ends in .toml, .json or .csv. Without it, TOML is printed.

    \b
    Examples:
      thwack fight save next.toml --side party
      thwack fight save party.toml --force
    """
    from thwack.roster.writing import roster_text

    fight = chosen_fight()
    if roster is None:
        kept = fight.survivors(side=side, fallen=fallen)
        click.echo(roster_text(kept), nl=False)
        out = [name for name in fight.survivors(side=side, fallen=True).creatures if name not in kept.creatures]
    else:
        saved = fight.save(roster, side=side, fallen=fallen, force=force, replace=replace)
        click.echo(f"Saved {count(len(saved.creatures), 'creature')} to {plain(roster)}.")
        for file, names in (saved.changed or {}).items():
            click.echo(f"Changed in {plain(file)}: {', '.join(names)}.")
        out = saved.left_out if saved.changed is None else []
        if saved.left_out and not out:
            click.echo(f"Not of this roster, so left out: {', '.join(saved.left_out)}.")
    if out:
        click.echo(f"Out of the fight, so left out: {', '.join(out)}. --all keeps them.", err=roster is None)


@click.command("list")
@play_options.json_option
def list_all(as_json: bool) -> None:
    """List the fights in your data folder, the latest first."""
    current, paths = current_fight(), list_fights()
    if current and current not in paths:
        paths.insert(0, current)
    rows = [{"name": path.stem, "file": str(path), "current": path == current, **_progress(path)} for path in paths]
    if as_json:
        play_options.echo_json({"folder": str(data_folder()), "fights": rows})
        return
    click.echo(f"{count(len(rows), 'fight').capitalize()} in {plain(str(data_folder()))}")
    if rows:
        cells = [(">" * bool(row["current"]), row["name"], row["system"], row["state"]) for row in rows]
        click.echo(fitted_table((), cells, keys=2))


def _progress(path: Path) -> dict[str, str]:
    try:
        fight = Fight(path)
        return {"system": fight.system.name, "state": f"round {fight.round}"}
    except ThwackError:
        return {"system": "", "state": "cannot be opened"}


@click.command()
@click.argument("name", type=click.Path(readable=False))
def use(name: str) -> None:
    """Make a fight the current one: a name from `list`, or a file."""
    known = {path.stem: path for path in list_fights()}
    if name not in known and not os.path.lexists(name):
        raise FightError(f"There is no fight {name!r}. {nearest(name, known)}")
    fight = Fight(known.get(name, name))
    set_current_fight(fight.path)
    play_options.echo_explained(standing_text(fight.show()))


COMMANDS = (show, log, save, list_all, use)
