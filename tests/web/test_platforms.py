"""The server on Windows, macOS and laptops with several adapters, each imitated."""

import errno
import mimetypes
import socket
import sys
from types import SimpleNamespace

import pytest

from thwack import ThwackError
from thwack.web import network
from thwack.web.access import Access
from thwack.web.routes.pages import ASSETS
from thwack.web.server import MEDIA_TYPES, create_app
from thwack.web.services import Services


@pytest.mark.parametrize(
    "adapters",
    [
        {"Intel(R) Wi-Fi 6 AX201": "192.168.178.23", "VirtualBox Host-Only Ethernet Adapter": "192.168.56.1"},
        {"Realtek PCIe GbE": "10.0.0.8", "VMware Virtual Ethernet Adapter for VMnet8": "192.168.40.1"},
        {"Killer Wireless": "172.20.10.2", "Microsoft Wi-Fi Direct Virtual Adapter": "192.168.137.1"},
        {"Realtek USB GbE": "10.9.0.8", "TAP-Windows Adapter V9": "10.8.0.6", "Intel Wireless": "169.254.3.3"},
        {"en0": "172.16.4.9", "utun3": "10.8.0.2", "bridge100": "192.168.64.1"},
        {"wlp2s0": "10.1.1.7", "enp3s0": "192.168.1.5", "virbr0": "192.168.122.1", "docker0": "172.17.0.1"},
        {"Ethernet": "192.168.86.20", "Ethernet 2": "192.168.56.1"},
        {"eth2": "192.168.1.5", "eth1": "10.1.1.4", "eth0": "172.17.0.3"},
    ],
    ids=lambda adapters: next(iter(adapters)),
)
def test_the_likeliest_address_comes_first_and_nothing_is_sent_to_find_it(monkeypatch, adapters):
    def adapter(name, address):
        return SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=address, is_IPv4=isinstance(address, str))])

    found = [adapter("lo", "127.0.0.1"), adapter("lo", ("::1", 0, 0))]
    monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: found)
    monkeypatch.delattr(socket, "socket")
    assert network.network_addresses() == ("127.0.0.1",)
    found += [adapter(*one) for one in reversed(adapters.items())]
    assert network.network_addresses()[0] == next(iter(adapters.values()))
    assert set(network.network_addresses()) == set(adapters.values())


@pytest.fixture(params=["darwin", "win32"])
def reserved_ports(request, monkeypatch):
    """Sockets that clash only at the very same address, as on macOS and Windows. Gives the ports that are denied."""
    bound, reserved = set(), set()

    class Socket:
        address, takes_over = None, False

        def setsockopt(self, level, option, value):
            self.takes_over |= request.param == "win32" and (level, option) == (socket.SOL_SOCKET, socket.SO_REUSEADDR)

        def bind(self, address):
            if address[1] in reserved:
                raise OSError(errno.EACCES, "Access is forbidden")
            if address in bound and not self.takes_over:
                raise OSError(errno.EADDRINUSE, "In use")
            bound.add(address)
            self.address = address

        def listen(self):
            assert self.address

        def __enter__(self):
            return self

        def __exit__(self, *error):
            bound.discard(self.address)

    monkeypatch.setattr(socket, "socket", Socket)
    monkeypatch.setattr(sys, "platform", request.param)
    return reserved


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("second", [False, True])
def test_two_servers_never_have_one_port(reserved_ports, first, second):
    ports = [network.listen(None, everywhere=shared).address[1] for shared in (first, second)]
    assert ports == [network.USUAL_PORT, network.USUAL_PORT + 1]
    with pytest.raises(ThwackError, match="is in use"):
        network.listen(network.USUAL_PORT, everywhere=second)


def test_a_reserved_port_is_passed_over_unless_it_was_asked_for(reserved_ports):
    reserved_ports.add(network.USUAL_PORT)
    assert network.listen(None, everywhere=False).address == ("127.0.0.1", network.USUAL_PORT + 1)
    with pytest.raises(ThwackError, match="Access is forbidden"):
        network.listen(network.USUAL_PORT, everywhere=False)


def test_no_asset_takes_its_type_from_the_registry(monkeypatch):
    endings = {path.suffix for path in ASSETS.rglob("*.*")}
    mimetypes.init()
    for ending in endings:
        monkeypatch.setitem(mimetypes.types_map, ending, "application/x-wrong")
    assert mimetypes.guess_type("a.css")[0] == "application/x-wrong"
    create_app(Services(Access(1), dict))
    assert {ending: mimetypes.guess_type(f"a{ending}")[0] for ending in endings}.items() <= MEDIA_TYPES.items()
