"""The commands that every fight has. Most are made from their declarations, and print their entry in the log."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import click

from thwack.cli import play_options
from thwack.cli.fight.from_declarations import DeclaredCommand, chosen_fight, chosen_file, echo, report
from thwack.display.text import fitted_table, plain
from thwack.engine import count
from thwack.engine.play.entered import CalledTotals
from thwack.errors import FightError, ThwackError, nearest
from thwack.fight import Entry, Fight, current_fight, data_folder, list_fights, set_current_fight
from thwack.fight.commands import DECLARED
from thwack.fight.entries import assigned, whose_turn
from thwack.fight.text import creature_text, log_blocks, log_markdown, standing_text


def _start(arguments: dict[str, Any], as_json: bool) -> None:
    if "name" in arguments and chosen_file():
        raise ThwackError("--name is for a fight in the data folder, and --file puts it elsewhere. Give only one.")
    file = chosen_file()  # As a Path, even ":memory:" names a file.
    fight = Fight.start(path=None if file is None else Path(file), **arguments)
    if as_json:
        play_options.echo_json(fight.show() | {"file": str(fight.path)})
        return
    where = plain(chosen_file() or "") or f"the current fight, {fight.name}"
    entry = Entry(**fight.log()["entries"][0])
    first_turn = Entry(kind="start", title="", events=[event for event in entry.events if "part" in event])
    click.echo(f"Started {where}.")
    for line in [*str(first_turn).splitlines()[1:], *(f"Note: {note}" for note in entry.notes)]:
        click.echo(line)
    play_options.echo_explained(standing_text(view := fight.show()))
    if [card for card in view["cards"].values() if card["initiative"] is None][1:]:
        click.echo("Those with no `initiative` go last, in roster order. `fight initiative NAME=N` gives scores.")


def _attack(arguments: dict[str, Any], as_json: bool, odds: bool) -> None:
    fight = chosen_fight()
    if odds:
        play_options.check_none_entered(*map(arguments.get, ("dice", "totals", *CalledTotals.__annotations__)))
        asked = {key: arguments[key] for key in ("attacker", "targets", "using", "set", "features") if key in arguments}
        play_options.echo_results(fight.odds_each(**asked), as_json=as_json)
    elif as_json:
        entry = fight.attack(**arguments)
        for event in (event for event in entry.events if "hit" in event):
            play_options.echo_json(event | {"offers": entry.offers})
    else:
        report(fight.attack(**arguments), as_json)


def _chances(arguments: dict[str, Any], as_json: bool) -> None:
    play_options.echo_results([chosen_fight().chances(**arguments)], as_json=as_json)


def _house(arguments: dict[str, Any], as_json: bool) -> None:
    fight = chosen_fight()
    if arguments["changes"]:
        report(fight.edit_house(**arguments), as_json)
    else:
        house = fight.show()["house"]
        echo(house, lambda: assigned(house) or f"{fight.system.title} has no house rules.", as_json)


def _cancel(arguments: dict[str, Any], as_json: bool) -> None:
    question = chosen_fight().cancel(**arguments)
    echo(question.to_dict(), lambda: f"Dropped: {question}", as_json)


def _step(method: str, verb: str, arguments: dict[str, Any], as_json: bool) -> None:
    fight = chosen_fight()
    entries = getattr(fight, method)(**arguments)
    if as_json:
        play_options.echo_json({"entries": [entry.to_dict() for entry in entries]})
        return
    touched = {event["target_name"] for entry in entries for event in entry.events}
    lines = [f"{verb} {entry.number}: {entry.heading}" for entry in entries]
    lines += [f"  {name}: {fight.creature(name).summary()}" for name in fight.order if name in touched]
    if any(entry.turn for entry in entries) and (name := fight.turn):
        lines.append(f"  {whose_turn(fight.round, name)}")
    play_options.echo_explained("\n".join(lines))


_ODDS = click.Option(["--odds"], is_flag=True, help="Give the exact odds from the current state, and change nothing.")
_WITH_OWN_OUTPUT = {
    "start": DeclaredCommand("start", _start),
    "attack": DeclaredCommand("attack", _attack, _ODDS),
    "edit_house": DeclaredCommand("edit_house", _house, about="Show the fight's house rules, or change them."),
    "chances": DeclaredCommand("chances", _chances),
    "cancel": DeclaredCommand("cancel", _cancel),
    "undo": DeclaredCommand("undo", partial(_step, "undo", "Undid")),
    "redo": DeclaredCommand("redo", partial(_step, "redo", "Redid")),
}
COMMANDS = {one.word: _WITH_OWN_OUTPUT.get(name) or DeclaredCommand(name) for name, one in DECLARED.items() if one.word}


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
        echo(view, lambda: standing_text(view), as_json)
    elif players:
        raise ThwackError("One creature's fields are for the game master. For the players' view, leave out the name.")
    else:
        creature = fight.creature(name)
        state = fight.show()["creatures"][creature.name] if as_json else {}
        echo(creature.to_dict() | state, lambda: creature_text(creature), as_json)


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


LOOKING = (show, log, save, list_all, use)
