"""The declared commands, and how those that print more than an entry do so."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from thwack.cli import play_options
from thwack.cli.fight.building import DeclaredCommand, chosen_fight, chosen_file, report
from thwack.display.text import plain
from thwack.engine.play.entered import CalledTotals
from thwack.errors import ThwackError
from thwack.fight import Entry, Fight
from thwack.fight.commands import DECLARED
from thwack.fight.entries import assigned, whose_turn
from thwack.fight.text import standing_text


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
    play_options.echo_explained(standing_text(fight.show()))


def _attack(arguments: dict[str, Any], as_json: bool, odds: bool) -> None:
    fight = chosen_fight()
    if odds:
        play_options.check_none_entered(*map(arguments.get, ("dice", "totals", *CalledTotals.__annotations__)))
        asked = {key: arguments[key] for key in ("attacker", "targets", "using", "set") if key in arguments}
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
    elif as_json:
        play_options.echo_json(fight.show()["house"])
    else:
        click.echo(assigned(fight.show()["house"]) or f"{fight.system.title} has no house rules.")


def _cancel(arguments: dict[str, Any], as_json: bool) -> None:
    question = chosen_fight().cancel(**arguments)
    if as_json:
        play_options.echo_json(question.to_dict())
    else:
        play_options.echo_explained(f"Dropped: {question}")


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
