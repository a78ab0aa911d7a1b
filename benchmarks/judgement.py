"""How far the tactics that Thwack finds are from the best of some written plans.

The foes keep the tactics that were found for them. A gap is the most that any written plan gains, in points.
"""

import argparse
import time
import tomllib
from pathlib import Path

from timing import print_table

import thwack
from thwack.simulation.copies import original_name
from thwack.systems import BUILT_IN, find_system

ROSTERS = Path(__file__).with_name("rosters")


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


def simulate(roster, battle, orders, trials):
    creatures = {name: creature | orders.get(name, {}) for name, creature in roster["creatures"].items()}
    return thwack.load(roster | {"creatures": creatures}).simulate(
        field=battle.get("field", "room"), trials=trials, seed=1, workers=1
    )


def orders_for(plan, targeting):
    """A plan gives each creature a list of tactics, or a table that may also have its own `targeting`."""
    return {
        name: {"targeting": targeting} | (orders if isinstance(orders, dict) else {"tactics": orders})
        for name, orders in plan.items()
    }


def as_written(roster, battle, plans, found, trials):
    foes = {original_name(one.name): {"tactics": one.tactics} for one in found.creatures if one.side != "party"}
    for plan, *targeting in battle["plans"]:
        yield simulate(roster, battle, foes | orders_for(plans[plan], targeting), trials).party


def rows(file, names, trials):
    for name in names or file["battles"]:
        battle, began = file["battles"][name], time.process_time()
        found = simulate(roster := roster_for(battle), battle, {}, trials)
        seconds, written = time.process_time() - began, list(as_written(roster, battle, file["plans"], found, trials))
        win, lost = max(one.win for one in written), min(one.hp_lost for one in written)
        ours = found.party
        shares = (f"{share:.1%}" for share in (ours.win, win, ours.hp_lost, lost))
        yield name, *shares, f"{100 * (win - ours.win):+.1f}", f"{100 * (ours.hp_lost - lost):+.1f}", f"{seconds:.1f} s"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("battles", nargs="*", help="run only these")
    parser.add_argument("--file", type=Path, default=ROSTERS / "tuned_on.toml", help="or rosters/unseen.toml")
    parser.add_argument("--trials", type=int, default=6_000)
    asked = parser.parse_args()
    header = ["Battle", "Wins", "Written", "Health lost", "Written", "Gap in wins", "Gap in health", "Took"]
    print_table(header, rows(tomllib.loads(asked.file.read_text("utf-8")), asked.battles, asked.trials))
