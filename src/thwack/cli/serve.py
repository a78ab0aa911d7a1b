"""`thwack serve`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from thwack.web.access import Access


@click.command("serve", short_help="Open the table in a browser: fights, rosters and the lab.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Listen on this port; 0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--share", is_flag=True, help="Let players on this network follow the fight on their phones.")
@click.option("--file", "fight", metavar="FIGHT", help="Make this fight's file the current one.")
@click.option(
    "--allow-origin",
    "sites",
    multiple=True,
    metavar="ORIGIN",
    help="Let pages at this origin, such as http://localhost:30000, call the API with its token. Repeat for more.",
)
def command(port: int | None, no_browser: bool, share: bool, fight: str | None, sites: tuple[str, ...]) -> None:
    """Start a local server and open its page. It also has a JSON API, described at /api/docs.

    It shows the same current fight as `thwack fight`. Without --share, only this computer can reach it.

    Saved fights and rosters need the token in the link that it prints. THWACK_TOKEN sets that token.
    """
    from thwack.fight import Fight, set_current_fight
    from thwack.web import network
    from thwack.web.access import Access, chosen_token, read_origin
    from thwack.web.server import Server

    origins = set(map(read_origin, sites))
    addresses = network.network_addresses() if share else ()
    with network.listen(port, everywhere=share) as listener:
        access = Access(listener.getsockname()[1], addresses, chosen_token(), origins=origins)
        if fight is not None:
            set_current_fight(Fight(fight).path)
        with suppress(KeyboardInterrupt):
            Server(access, _welcoming(access, in_browser=not no_browser)).run([listener])


@contextmanager
def _welcoming(access: "Access", *, in_browser: bool) -> Iterator[None]:
    from thwack.web.browser import opening

    _announce(access)
    with ExitStack() as stack:
        try:
            if in_browser:
                stack.enter_context(opening(access.master_link))
        except OSError as error:
            click.echo(f"Open that link yourself. Thwack cannot write in your home folder: {error.strerror}.", err=True)
        yield


def _announce(access: "Access") -> None:
    from thwack.web.access import LOOPBACK

    click.echo(f"Thwack is at {access.master_link}")
    if access.shared:
        first, *others = access.players_links
        click.echo(f"Keep that link to yourself. Players open {first}")
        for link in others:
            click.echo(f"  or, on another of this computer's networks, {link}")
        if access.addresses == (LOOPBACK,):
            click.echo("This computer is on no network, so no phone can reach it. Join one, then start again.")
        elif sys.stdout.isatty():
            import segno

            segno.make_qr(first).terminal(compact=True)
    click.echo("Press Ctrl-C to stop. Everything is saved as you go.")
