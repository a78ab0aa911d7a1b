"""How quickly `thwack serve` answers on loopback, and how little an attack slows down while it is busy.

Usage: python benchmarks/serve.py [OLDER_PYTHON] [--pages] [--polite]

OLDER_PYTHON is the interpreter of an environment with an earlier release, whose server takes turns with this one.
The 20 players are live connections like those that their pages hold. With --pages they are real pages in Chromium,
which then draws all of them on this computer's cores, as phones would not. --polite gives Chromium the lowest priority.
"""

import json
import multiprocessing
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from statistics import median, quantiles

import httpx
from timing import duration, print_table

PLAYERS = 20
ROUNDS, ATTACKS_IN_A_ROUND = 4, 150
SECONDS_BETWEEN_ATTACKS = 0.02
SOLDIER = {"max_hp": 1_000_000, "defense": 15, "threshold": 100, "attacks": {"rifle": {"damage": "3d8", "bonus": 6}}}


def army(size: int, **fields: object) -> dict:
    creatures = {f"s{number}": SOLDIER | {"side": ("party", "foes")[number % 2]} | fields for number in range(size)}
    return {"system": "sagas", "creatures": creatures}


@contextmanager
def serving(python: str) -> Iterator[httpx.Client]:
    command = [python, "-m", "thwack", "serve", "--port", "0", "--no-browser"]
    token = secrets.token_urlsafe()
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"THWACK_DATA_DIR": folder, "THWACK_TOKEN": token}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            url = re.search(r"http[^?]+", server.stdout.readline())[0]
            try:
                yield httpx.Client(
                    base_url=url, headers={"authorization": f"Bearer {token}"}, timeout=120, trust_env=False
                )
            finally:
                server.terminate()


class Table:
    """A new fight, attacked over HTTP."""

    def __init__(self, client: httpx.Client, roster: dict) -> None:
        fight = client.post("/api/fights", json={"roster": roster}).raise_for_status().json()
        self.client, self.id, self.revision = client, fight["id"], fight["revision"]

    def attack(self) -> None:
        body = {"attacker": "s0", "targets": ["s1"], "revision": self.revision}
        self.revision = (
            self.client.post(f"/api/fights/{self.id}/attack", json=body).raise_for_status().json()["revision"]
        )


def times(work: Callable[[], object], runs: int, pause: float = 0.0) -> list[float]:
    taken = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
        time.sleep(pause)
    return taken


def players_as_connections(link: str, last_revision: int, ready, done) -> None:
    def listen(_: int) -> bool:
        with client.stream("GET", f"{link}/news") as response:
            events = (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: "))
            next(events)
            ready.release()
            return any(event["revision"] == last_revision for event in events)

    with httpx.Client(timeout=60, trust_env=False) as client, ThreadPoolExecutor(PLAYERS) as threads:
        done.value = sum(threads.map(listen, range(PLAYERS)))


def players_as_pages(link: str, last_revision: int, ready, done) -> None:
    from playwright.sync_api import sync_playwright

    if "--polite" in sys.argv:
        os.nice(19)
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        pages = [browser.new_page(viewport={"width": 375, "height": 700}) for _ in range(PLAYERS)]
        for page in pages:
            page.goto(link)
            page.wait_for_selector(".card")
            ready.release()
        for page in pages:
            page.wait_for_selector(f".log > [value='{last_revision}']", timeout=300_000)
            done.value += 1


def while_busy(table: Table, players: Callable) -> tuple[list[float], int]:
    """The attacks' times, and how many of the players saw the last of them."""
    link = table.client.get("/page/invitation").json()["links"][0]["link"]
    ready, done = multiprocessing.Semaphore(0), multiprocessing.Value("i", 0)
    watching = multiprocessing.Process(target=players, args=(link, table.revision + ATTACKS_IN_A_ROUND, ready, done))
    watching.start()
    assert all(ready.acquire(timeout=120) for _ in range(PLAYERS))
    simulation, lines = {"roster": army(8, max_hp=60), "trials": 10**9}, {"accept": "application/x-ndjson"}
    with table.client.stream("POST", "/api/simulate", json=simulation, headers=lines) as lab:
        reports = lab.iter_lines()
        assert "progress" in json.loads(next(reports))
        taken = times(table.attack, ATTACKS_IN_A_ROUND, SECONDS_BETWEEN_ATTACKS)
    watching.join()
    time.sleep(2)  # The cancelled worker's successor is starting.
    return taken, done.value


def under_load(clients: dict[str, httpx.Client], players: Callable) -> None:
    """Servers, and idle and busy spells, take turns, so that a slow disk or a noisy neighbour slows all alike."""
    tables = {name: Table(client, army(8)) for name, client in clients.items()}
    idle, busy, caught_up = defaultdict(list), defaultdict(list), Counter()
    for _ in range(ROUNDS):
        for name, table in tables.items():
            idle[name] += times(table.attack, ATTACKS_IN_A_ROUND, SECONDS_BETWEEN_ATTACKS)
            taken, seen = while_busy(table, players)
            busy[name] += taken
            caught_up[name] += seen

    rows = []
    for spell, taken in (("idle", idle), (f"with {PLAYERS} players and a simulation", busy)):
        for label, figure in (("median", median), ("95th percentile", lambda each: quantiles(each, n=20)[-1])):
            now, *older = map(figure, taken.values())
            rows.append([f"{spell}, {label}", *map(duration, (now, *older)), *(f"{now / one:.2f}x" for one in older)])
    print_table(["An attack", *clients, *["Ratio"] * (len(clients) - 1)], rows)
    print(f"\n{caught_up['Now']} of {ROUNDS * PLAYERS} players saw their last attack.\n")


def by_size(client: httpx.Client) -> None:
    def requests(size: int) -> dict[str, Callable[[], object]]:
        roster = army(size, max_hp=400)
        table, aim = Table(client, roster), {"attacker": "s0", "target": "s1"}
        preview = {"attacker": "s0", "targets": ["s3"]}

        def post(path: str, **body: object) -> Callable[[], object]:
            return lambda: client.post(path, json=body).raise_for_status()

        return {
            "roll": post("/api/roll", expression="4d6kh3"),
            "odds of 100d6": post("/api/odds", expression="100d6"),
            "attack, sending the roster": post("/api/attack", roster=roster, **aim),
            "its odds against 400 hit points": post("/api/attack/odds", roster=roster, **aim),
            "attack in a fight": table.attack,
            "the page's odds before a roll": post(f"/page/fights/{table.id}/preview", **preview),
            "the page's rounds to drop": post(f"/page/fights/{table.id}/outlooks", **preview),
            "the page's view of the fight": lambda: client.get("/page/table", params={"last": 30}).raise_for_status(),
            "the editor's check of the roster": post("/page/check", roster=roster),
        }

    sizes = (8, 100, 1000)
    columns = [{name: median(times(work, 11)) for name, work in requests(size).items()} for size in sizes]
    rows = ([name, *(duration(column[name]) for column in columns)] for name in columns[0])
    print_table(["Median", *(f"{size:,} creatures" for size in sizes)], rows)


if __name__ == "__main__":
    older = [word for word in sys.argv[1:] if not word.startswith("--")]
    with ExitStack() as servers:
        pythons = zip(("Now", "Older"), (sys.executable, *older), strict=False)
        served = {name: servers.enter_context(serving(python)) for name, python in pythons}
        under_load(served, players_as_pages if "--pages" in sys.argv else players_as_connections)
        by_size(served["Now"])
