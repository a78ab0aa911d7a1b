"""Where a command's result goes besides the screen: a named file, a plot, or CSV for a spreadsheet."""

import sys

import click

from thwack.cli.play_options import together
from thwack.display.text import plain

_FORCE = "thwack.force"


def echo_or_write(text: str, output: str | None) -> None:
    if output is None:
        click.echo(text, nl=False)
        return
    from thwack.saving import write_file

    write_file(output, text.encode(), replace=is_forced())
    echo_wrote(output)


def echo_wrote(path: str) -> None:
    click.echo(f"Wrote {plain(path)}.")


def echo_csv(text: str) -> None:
    from thwack.display.sheet import BYTE_ORDER_MARK

    click.echo(text if sys.stdout.isatty() else BYTE_ORDER_MARK + text, nl=False)


def _remember_force(ctx: click.Context, param: click.Parameter, force: bool) -> None:
    ctx.meta[_FORCE] = force


def is_forced() -> bool:
    return bool(click.get_current_context().meta[_FORCE])


def _checked_plot(ctx: click.Context, param: click.Parameter, path: str | None) -> str | None:
    if path is not None and not ctx.resilient_parsing:
        from thwack.saving import check_free, plot_format

        plot_format(path)
        if not ctx.meta[_FORCE]:
            check_free(path)
    return path


force_option = click.option(
    "--force",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_remember_force,
    help="Replace a file that exists.",
)
# Redirecting with > is no substitute: Windows PowerShell turns the text into UTF-16.
output_options = together(click.option("-o", "--output", metavar="FILE", help="Write it to this file."), force_option)
# The path is checked before any long work.
plot_options = together(
    click.option("--plot", metavar="FILE", callback=_checked_plot, help="Also draw a .png or .svg file."), force_option
)
