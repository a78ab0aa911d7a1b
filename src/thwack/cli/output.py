"""Where a command's result goes besides the screen: a named file, a plot, or CSV for a spreadsheet."""

import sys
from collections.abc import Callable
from typing import Any

import click

from thwack.display.text import plain

_FORCE = "thwack.force"

force_option = click.option("--force", is_flag=True, help="Replace the file if it exists.")


def output_options(command: Callable[..., Any]) -> Any:
    """For `echo_or_write`. Redirecting with > is no substitute: Windows PowerShell turns the text into UTF-16."""
    return click.option("-o", "--output", metavar="FILE", help="Write it to this file.")(force_option(command))


def echo_or_write(text: str, output: str | None, force: bool) -> None:
    if output is None:
        click.echo(text, nl=False)
        return
    from thwack.saving import write_file

    write_file(output, text.encode(), replace=force)
    echo_wrote(output)


def echo_wrote(path: str) -> None:
    click.echo(f"Wrote {plain(path)}.")


def echo_csv(text: str) -> None:
    from thwack.display.sheet import BYTE_ORDER_MARK

    click.echo(text if sys.stdout.isatty() else BYTE_ORDER_MARK + text, nl=False)


def plot_options(command: Callable[..., Any]) -> Any:
    """Gives the command `plot`, a path that has been checked before any long work."""
    plot = click.option("--plot", metavar="FILE", callback=_checked_plot, help="Also draw a .png or .svg file.")
    force = click.option(
        "--force",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_remember_force,
        help="Replace a file that exists.",
    )
    return plot(force(command))


def _remember_force(ctx: click.Context, param: click.Parameter, force: bool) -> None:
    ctx.meta[_FORCE] = force


def is_forced() -> bool:
    """Whether a command with `plot_options` was given --force."""
    return bool(click.get_current_context().meta[_FORCE])


def _checked_plot(ctx: click.Context, param: click.Parameter, path: str | None) -> str | None:
    if path is not None and not ctx.resilient_parsing:
        from thwack.saving import check_free, plot_format

        plot_format(path)
        if not ctx.meta[_FORCE]:
            check_free(path)
    return path
