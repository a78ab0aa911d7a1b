"""This computer's addresses, and the socket that the server listens on."""

import errno
import socket
from ipaddress import IPv4Address, IPv4Network

import ifaddr

from thwack.errors import ThwackError
from thwack.web.access import LOOPBACK

USUAL_PORT = 8462
PORTS_TRIED = 20
HOME_NETWORKS = (IPv4Network("192.168.0.0/16"), IPv4Network("10.0.0.0/8"))
"""What Wi-Fi routers hand out, the commonest first. Other ranges are more often containers and tunnels."""


def network_addresses() -> tuple[str, ...]:
    """Where a phone might reach this computer, the likeliest first. Read from its adapters: nothing is sent."""
    found = {IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4}
    usable = [address for address in found if not address.is_loopback]

    def unlikeliness(address: IPv4Address) -> tuple[object, ...]:
        return *(address not in network for network in HOME_NETWORKS), address.is_link_local, address

    return tuple(map(str, sorted(usable, key=unlikeliness))) or (LOOPBACK,)


def listen(port: int | None, *, everywhere: bool) -> socket.socket:
    """A socket on `port`, or on the first free one from the usual port."""
    ports = range(USUAL_PORT, USUAL_PORT + PORTS_TRIED) if port is None else [port]
    for candidate in ports:
        try:
            listener = socket.create_server(("" if everywhere else LOOPBACK, candidate))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                continue
            raise ThwackError(f"Cannot listen on port {candidate}: {error.strerror}. Try another --port.") from None
        # Connections inherit this. Without it, an answer's body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    raise ThwackError(f"Port {ports[0]} is in use. Choose another with --port, or any free one with --port 0.")
