"""Real servers for the tests, each in a process and a data folder of its own. All traffic stays on loopback."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import httpx

from thwack.web.routes import fights, lab, pages, questions, seats, systems

HERE = Path(__file__).parent
SYSTEM_FILES = (HERE.parents[1] / "examples" / "d20.py", HERE / "endless.py")
SYSTEMS = ("d6", "elemental", "hero", "rise", "sagas", "d20")
NETWORK_ADDRESS = "192.0.2.7"
"""From a range kept for documentation. It is only ever a name in a link or a header."""
FRESH = httpx.Limits(keepalive_expiry=2)
"""The server closes an idle connection after five seconds, and may do so just as it is used again."""

# The real command, on a computer that seems to have a network. It still listens only on loopback. Its workers have
# the usual priority, as the other tests would starve them at a lower one. Each fight rolls the same dice, whatever
# test came before.
PROGRAM = f"""
from thwack.cli import main
from thwack.engine.play.roller import CHANCE
from thwack.fight import Fight
from thwack.web import network, services, workers
listen = network.listen
network.network_addresses = lambda: ({NETWORK_ADDRESS!r},)
network.listen = lambda port, everywhere: listen(port, everywhere=False)
services.Workers = lambda prepare, **options: workers.Workers(prepare, **options | {{"niceness": 0}})
start = Fight.start
Fight.start = lambda *given, **options: CHANCE.seed(1) or start(*given, **options)
main()
"""


class Served:
    def __init__(self, process, folder):
        self.process, self.folder, self.printed = process, folder, ""
        while "Ctrl-C" not in self.printed:
            line = process.stdout.readline()
            assert line, f"The server ended: {self.errors()}"
            self.printed += line
        self.link, self.url, self.port = re.search(r"((http://[\d.]+:(\d+))/\S+)", self.printed).groups()
        self.token = httpx.URL(self.link).params["token"]
        self.stranger = httpx.Client(base_url=self.url, timeout=60, trust_env=False, limits=FRESH)
        headers = {"authorization": f"Bearer {self.token}"}
        self.client = httpx.Client(base_url=self.url, timeout=60, trust_env=False, headers=headers, limits=FRESH)
        self.players_path = httpx.URL(self.get("/page/invitation")["links"][0]["link"]).path

    def errors(self):
        return (self.folder / "errors.txt").read_text()

    def get(self, path, **query):
        return self.client.get(path, params=query).raise_for_status().json()

    def post(self, path, **body):
        response = self.client.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    def starter(self, system):
        return self.get(f"/api/systems/{system}")["starter"]

    def start(self, roster, **options):
        """Start a fight, and return its address."""
        roster = self.starter(roster) if isinstance(roster, str) else roster
        return "/api/fights/" + self.post("/api/fights", roster=roster, **{"seed": 1, **options})["id"]

    def act(self, fight, action, /, **body):
        return self.post(f"{fight}/{action}", revision=self.get(fight)["revision"], **body)

    def revoke_seats(self):
        for seat in self.get("/api/seats")["seats"]:
            self.client.delete(f"/api/seats/{seat['id']}").raise_for_status()

    def command_line(self, *words):
        """Run `thwack` on the same data folder."""
        command = [sys.executable, "-m", "thwack", *map(str, words)]
        return subprocess.run(command, env=_environment(self.folder), check=True, capture_output=True).stdout

    @contextmanager
    def listening(self, path):
        """The text of each event on a live connection."""
        with self.client.stream("GET", path) as response:
            assert response.status_code == 200
            yield (line.removeprefix("data: ") for line in response.iter_lines() if line.startswith("data: "))


def _environment(folder):
    return os.environ | {"THWACK_DATA_DIR": str(folder / "data")}


@contextmanager
def serving(folder, *options, share=False, in_browser=False):
    program = ["-c", PROGRAM, "serve", *["--share"] * share]
    systems = [word for path in SYSTEM_FILES for word in ("--system-file", path)]
    command = [sys.executable, *program, "--port", "0", *["--no-browser"] * (not in_browser), *systems, *options]
    with (
        (folder / "errors.txt").open("w") as errors,
        subprocess.Popen(
            command, env=_environment(folder), stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process,
    ):
        try:
            served = Served(process, folder)
            with closing(served.client), closing(served.stranger):
                yield served
        finally:
            process.terminate()


def every_route():
    modules = (fights, lab, pages, questions, seats, systems)
    routers = [
        (f"/{part}", getattr(module, part)) for module in modules for part in ("api", "page") if hasattr(module, part)
    ]
    routers += [("", pages.site), ("/api", fights.acting), ("/api", seats.seated), ("", seats.players)]
    listed = [
        (method, prefix + route.path)
        for prefix, router in routers
        for route in router.routes
        for method in route.methods
    ]
    return [*listed, ("GET", "/api/openapi.json")]


def status(client, path, method="GET", **options):
    with client.stream(method, path, **options) as response:
        return response.status_code


def eventually(holds, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.05)
    return result


def lines_of(printed):
    return [json.loads(line) for line in printed.splitlines()]
