"""How far the tactics that Thwack finds are from the best that we could write by hand, in rosters/by_hand.toml.

The foes keep the tactics that were found for them. A gap is the most that any written plan gains, in points.
Name some battles to run only those.
"""

import sys
import time
import tomllib
from pathlib import Path

from timing import print_table

import thwack
from thwack.simulation.copies import original_name
from thwack.systems import BUILT_IN, find_system

ROSTERS = Path(__file__).with_name("rosters")
WRITTEN = tomllib.loads((ROSTERS / "by_hand.toml").read_text("utf-8"))
TRIALS = 6_000


def roster_for(battle):
    """With no tactics or targeting of its own, and with the battle's foes in place of any that it has."""
    name = battle["roster"]
    source = find_system(name).starter if name in BUILT_IN else ROSTERS / name if "." in name else name
    written = thwack.load(source).to_dict()
    creatures = {
        name: {key: value for key, value in creature.items() if key not in ("tactics", "targeting")}
        for name, creature in written["creatures"].items()
        if creature["side"] == "party" or "foes" not in battle
    }
    for monster, count in battle.get("foes", {}).items():
        creatures[monster] = {"like": f"bestiary: {monster}", "side": "foes", "count": count}
    return written | {"creatures": creatures}


def simulate(roster, battle, orders):
    creatures = {name: creature | orders.get(name, {}) for name, creature in roster["creatures"].items()}
    return thwack.load(roster | {"creatures": creatures}).simulate(
        field=battle.get("field", "room"), trials=TRIALS, seed=1, workers=1
    )


def by_hand(roster, battle, found):
    foes = {original_name(one.name): {"tactics": one.tactics} for one in found.creatures if one.side != "party"}
    for plan, *targeting in battle["plans"]:
        party = {name: {"tactics": tactics, "targeting": targeting} for name, tactics in WRITTEN["plans"][plan].items()}
        yield simulate(roster, battle, foes | party).party


def rows(names):
    for name in names:
        battle, began = WRITTEN["battles"][name], time.process_time()
        found = simulate(roster := roster_for(battle), battle, {})
        seconds, written = time.process_time() - began, list(by_hand(roster, battle, found))
        win, lost = max(one.win for one in written), min(one.hp_lost for one in written)
        ours = found.party
        shares = (f"{share:.1%}" for share in (ours.win, win, ours.hp_lost, lost))
        yield name, *shares, f"{100 * (win - ours.win):+.1f}", f"{100 * (ours.hp_lost - lost):+.1f}", f"{seconds:.1f} s"


if __name__ == "__main__":
    header = ["Battle", "Wins", "By hand", "Health lost", "By hand", "Gap in wins", "Gap in health", "Took"]
    print_table(header, rows(sys.argv[1:] or WRITTEN["battles"]))
