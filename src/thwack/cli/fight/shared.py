"""What the fight commands share: which fight is meant, and how an action is reported."""

import shlex

import click

from thwack.cli import play_options
from thwack.display.text import plain
from thwack.fight import Entry, Fight, Question
from thwack.fight.text import question_text

_FILE = "thwack.fight.file"


def remember_file(ctx: click.Context, param: click.Parameter, path: str | None) -> None:
    ctx.meta[_FILE] = path


def chosen_file(ctx: click.Context | None = None) -> str | None:
    path: str | None = (ctx or click.get_current_context()).meta.get(_FILE)
    return path


def chosen_fight() -> Fight:
    return Fight(chosen_file())


def report(entry: Entry | Question, as_json: bool) -> None:
    if as_json:
        play_options.echo_json(entry.to_dict())
    else:
        play_options.echo_explained(str(entry) if isinstance(entry, Entry) else question_text(entry.to_dict()))
        for offer in entry.offers[:1] if isinstance(entry, Entry) else ():
            click.echo(plain(f"To take an offer: thwack fight react {shlex.join([offer['name'], offer['feature']])}"))
