"""What the lab's commands share: their options, their progress bar and how results are printed."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import click

from thwack.cli import play_options
from thwack.cli.output import echo_csv, plot_options
from thwack.cli.play_options import Decorator, together
from thwack.display.text import terminal_width
from thwack.errors import ThwackError

SECONDS_BEFORE_PROGRESS = 0.5
BAR = "{percentage:3.0f}% of {total:,} {bar} {remaining}"
INTERRUPTED = 130


def _varied(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str | None]:
    """`--vary special`, with no values, means all of its choices."""
    table: dict[str, str | None] = {
        **play_options.assignments(ctx, param, tuple(item if "=" in item else f"{item}=" for item in given))
    }
    return table | {item.strip(): None for item in given if "=" not in item}


def _commas(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    return [part.strip() for item in given for part in item.split(",")] or None


def set_option(about: str) -> Decorator:
    return play_options.table_option("--set", "set", "KEY=VALUE", about)


def with_option(metavar: str, about: str) -> Decorator:
    return click.option("--with", "using", metavar=metavar, multiple=True, help=about)


def _vary_option(flag: str, about: str) -> Decorator:
    return click.option(flag, metavar="KEY=VALUES", multiple=True, callback=_varied, help=about)


along_option = _vary_option("--along", "A field that moves in step with the first --vary, with as many values.")
vary_options = together(
    _vary_option(
        "--vary", "A field and its values: 1,2,5 or 10..20 or 40..200:20 or 2d6..8d6. With none, tries every choice."
    ),
    along_option,
)
measure_option = click.option(
    "--measure", "measures", metavar="NAME", multiple=True, callback=_commas, help="What to report. See above."
)
either_question = together(
    with_option("ATTACK", "Which attack. In a battle, CREATURE=ATTACK."),
    set_option("Change a field throughout. Keys are as above."),
    play_options.feature_option,
)
party_option = click.option("--party", metavar="NAME,NAME...", help="Who is in it.  [default: the players' side]")
sampling_options = together(
    click.option("--trials", metavar="N", help="How many fights.  [default: 10000]"),
    play_options.seed_option,
    click.option(
        "--field",
        metavar="close|room|open|none",
        help="Where they fight. With none, everyone can reach everyone.  [default: the roster's, or room]",
    ),
    click.option(
        "--targeting",
        metavar="focus|random|weakest|nearest",
        multiple=True,
        callback=_commas,
        help="Whom to attack, in place of the roster's: once for all, or once for each side.",
    ),
    click.option(
        "--choose",
        metavar="best|first",
        help="In place of the roster's tactics: Thwack's own, or each one's first attack.",
    ),
    click.option("--order", metavar="drawn|listed", help="The turn order.  [default: drawn for each fight]"),
    click.option("--rounds", metavar="N", help="Call a draw after this many rounds.  [default: 100]"),
)
battle_options = together(
    click.option(
        "--side",
        "sides",
        metavar="NAME,NAME...",
        multiple=True,
        help="A side's creatures: trooper*4,droid. Start with LABEL= to name it.",
    ),
    sampling_options,
)
running_options = together(
    click.option("--fight", is_flag=True, help="Start from the current fight, or the one named in place of ROSTER."),
    click.option("--workers", metavar="N", help="Cores to use.  [default: all cores, if that is quicker]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    click.option("--csv", "as_csv", is_flag=True, help="Print CSV."),
    play_options.json_option,
)


class Asked(NamedTuple):
    """What every command of the lab is told."""

    subjects: tuple[str, ...]
    """The roster and the names after it, as one argument, since --fight lets the roster be left out."""
    fight: bool
    as_csv: bool
    as_json: bool
    plot: str | None

    def source_and_names(self, *, one_will_do: bool = False) -> tuple[Any, list[str]]:
        is_the_file = len(self.subjects) == 1 and not one_will_do  # Most questions name two creatures, or none.
        file, names = (self.subjects[0], []) if is_the_file else split_subjects(self.subjects, self.fight)
        if self.fight:
            from thwack.fight import Fight

            return Fight(file), names
        if file is None:
            raise ThwackError("Name a roster file, or use --fight for the current fight.")
        return file, names

    def run(self, ask: Callable[..., Any], /, *subjects: Any, **options: Any) -> Any:
        """Call the library with the options that were given, with a progress bar if a person is watching."""
        if self.as_csv and self.as_json:
            raise ThwackError("Choose one of --csv and --json.")
        given = {name: value for name, value in options.items() if value not in (None, ())}
        try:
            with ExitStack() as leaving:
                return ask(*subjects, **given | ({"progress": _progress_bar(leaving)} if sys.stderr.isatty() else {}))
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            raise click.exceptions.Exit(INTERRUPTED) from None

    def echo(self, result: Any, **drawing: bool) -> None:
        if self.as_csv:
            echo_csv(result.to_csv())
        else:
            play_options.echo_results([result], as_json=self.as_json)
        if self.plot:
            result.plot(self.plot, **drawing)


def question(usage: str, short_help: str) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command of a function that takes what was `Asked`, and then its own options."""

    def command_of(function: Callable[..., None]) -> click.Command:
        @click.argument("subjects", metavar=usage, nargs=-1)
        @plot_options
        @running_options
        def run(**options: Any) -> None:
            function(Asked(*map(options.pop, Asked._fields)), **options)

        own = click.command(function)
        return click.command(own.name, params=own.params, help=own.help, short_help=short_help)(run)

    return command_of


def split_subjects(words: Sequence[str], fight: bool) -> tuple[str | None, list[str]]:
    """The file, if one is named, and the creatures. With --fight, a first word that is no file is a creature."""
    from thwack.fight.folder import ENDING

    if words and (not fight or os.path.isfile(words[0]) or words[0].endswith(ENDING)):  # noqa: PTH113
        return words[0], list(words[1:])
    return None, list(words)


def attacks(using: tuple[str, ...], *, battle: bool) -> Any:
    """A list of attacks, or for a battle a table of creatures to attacks."""
    if not battle:
        return list(using)
    if unowned := [item for item in using if "=" not in item]:
        raise ThwackError(f"In a battle, --with says whose attack it is: CREATURE={unowned[0]}.")
    table: dict[str, str] = {}
    for owner, _, attack in (map(str.strip, item.partition("=")) for item in using):
        if table.setdefault(owner, attack) != attack:
            raise ThwackError(
                f'--with is given twice for {owner}. To compare, use --tactics "{owner}: {attack} first".'
            )
    return table


def _progress_bar(leaving: ExitStack) -> Callable[[int, int], None]:
    """Quick work shows none, and does not wait for the library."""
    due = time.monotonic() + SECONDS_BEFORE_PROGRESS
    bar: Any = None

    def progress(done: int, total: int) -> None:
        nonlocal bar
        if bar is not None:
            bar.total = total
            bar.update(done - bar.n)
        elif time.monotonic() >= due:
            from tqdm import tqdm

            layout: dict[str, Any] = {"bar_format": BAR, "ncols": min(terminal_width() - 1, 80), "nrows": 2}
            # It is drawn only once it is sure to be wiped again, even after a Ctrl-C.
            bar = leaving.enter_context(tqdm(total=total, initial=done, leave=False, miniters=0, delay=0.01, **layout))

    return progress
