"""Battles from cold, recording and compiling included, beside the last release that fought them with NumPy.

Usage: python benchmarks/battles.py OLDER_PYTHON [cases] [games] [million] [effects] [field] [lab] [large]

OLDER_PYTHON is the interpreter of an environment that has commit c336fd7 installed.
"""

import json
import sys
import time
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import dragon_loop
from one_process import timed
from timing import duration, print_table

ROOT = Path(__file__).parents[1]
SIZES, MILLION = (10_000, 100_000), 1_000_000
Roster = dict[str, Any]

# Two creatures for each side, and a stat in which the second pair differs from the first.
LINEUPS = {
    "sagas": (("knight", "smuggler"), ("droid", "trooper"), {"defense": 18}),
    "elemental": (("pyromancer", "monk"), ("chief", "bandit"), {"defense": "5d6"}),
    "rise": (("fighter", "wizard"), ("ogre", "wolf"), {"accuracy": 4}),
    "hero": (("ninja", "psychic"), ("wyvern", "thug"), {"dcv": 6}),
    "d6": (("scout", "gunner"), ("trooper", "scout"), {"armor": "1D+1"}),
}
FEATURES = {
    "guard": {"when": "hit_by", "cost": "reaction", "add": {"ac": 2}},
    "luck": {"when": "misses", "uses": 2, "rerolls": True},
    "push": {"when": "hits", "once": "turn", "add": {"attack.damage": "1d6"}},
    "fury": {"if": "hurt", "add": {"attack.bonus": 1}},
    "finish": {"if": "target hurt", "add": {"attack.damage": 2}},
    "roll_with_it": {"when": "taking_damage", "uses": 1, "reduces": "half"},
    "thorns": {"when": "damaged", "attack": {"damage": "1d4"}},
    "hold_on": {"when": "dropping", "uses": 1, "cancels": True},
    "mend": {"when": "turn_start", "uses": 3, "heal": 2},
    "follow_through": {"when": "critical", "cost": "extra", "does": ["plain"]},
}

ours, older = partial(timed, sys.executable), partial(timed, sys.argv[1] if sys.argv[1:] else "")


def read(path: str) -> Roster:
    return tomllib.loads((ROOT / path).read_text("utf-8"))


def five_e_cases() -> dict[str, Roster]:
    lines = (ROOT / "tests/cases/5e-battles.jsonl").read_text("utf-8").splitlines()
    return {case["name"]: case["roster"] for case in map(json.loads, lines)}


def four_against_four(system: str) -> Roster:
    """No two on a side are alike."""
    starter, (*sides, change) = read(f"tests/released/{system}.toml"), LINEUPS[system]
    creatures = {
        f"{side}{place}": starter["creatures"][names[place % 2]] | {"side": side} | (change if place > 1 else {})
        for side, names in zip("ab", sides, strict=True)
        for place in range(4)
    }
    return starter | {"creatures": creatures}


def party_against(level: int, size: int, foes: dict[str, int]) -> Roster:
    """Plain characters, which both versions can read."""
    members = {
        "fighter": {"ac": 18, "modifiers": {"str": 4, "con": 3}, "weapons": ["greatsword", "thrown javelin"]},
        "rogue": {"ac": 16, "modifiers": {"dex": 4, "con": 2}, "weapons": ["shortsword", "shortbow"]},
        "cleric": {"ac": 18, "modifiers": {"con": 2, "wis": 4}, "spells": ["sacred flame", "healing word", "bless"]},
        "wizard": {"ac": 15, "modifiers": {"con": 2, "int": 4}, "spells": ["fire bolt", "magic missile", "fireball"]},
        "paladin": {"ac": 20, "modifiers": {"str": 4, "con": 2, "cha": 3}, "weapons": ["longsword"]},
        "ranger": {"ac": 16, "modifiers": {"dex": 4, "con": 2, "wis": 2}, "weapons": ["longbow"]},
        "barbarian": {"ac": 15, "modifiers": {"str": 4, "con": 3}, "weapons": ["greataxe"]},
        "sorcerer": {"ac": 14, "modifiers": {"con": 2, "cha": 4}, "spells": ["fire bolt", "scorching ray", "shatter"]},
    }
    party = {name: {"class": name, "level": level, "side": "party"} | members[name] for name in list(members)[:size]}
    others = {name.split()[-1]: {"like": name, "count": count, "side": "foes"} for name, count in foes.items()}
    return {"system": "5e", "creatures": party | others}


def beside_the_older(rosters: dict[str, Roster], **options: Any) -> None:
    ratios: dict[int, list[float]] = {size: [] for size in SIZES}

    def rows() -> Iterator[list[str]]:
        for name, roster in rosters.items():
            cells = [name]
            for size in SIZES:
                new = ours(roster, trials=size, field="none", runs=2, **options)
                old = older(roster, trials=size, runs=2 if size == SIZES[0] else 1, **options)
                ratios[size].append(old.seconds / new.seconds)
                cells += [duration(new.seconds), duration(old.seconds), f"{ratios[size][-1]:.1f}x"]
            yield [*cells, f"{new.win:.1%}, {old.win:.1%}"]

    header = [cell for size in SIZES for cell in (f"{size:,} fights", "Before", "Ratio")]
    print_table(["No field", *header, "Wins now, and before"], rows())
    print("\nGeometric mean " + ", and ".join(f"{geometric_mean(ratios[size]):.1f}x at {size:,}" for size in SIZES))


def cases() -> None:
    beside_the_older(five_e_cases())


def games() -> None:
    beside_the_older({system: four_against_four(system) for system in LINEUPS}, choose="first", targeting="focus")


def million() -> None:
    dragon, fights, began = five_e_cases()["dragon"], 50_000, time.process_time()
    won = dragon_loop.share_won(fights)
    by_hand = (time.process_time() - began) * MILLION / fights
    one, two = (ours(dragon, trials=MILLION, field="none", workers=workers) for workers in (1, 2))
    if abs(won - (one.win or 0)) > 2 / fights**0.5:
        sys.exit(f"{one.win:.1%} wins, and {won:.1%} for the loop")
    rows = [
        ("A Python loop written for it", duration(by_hand), "", ""),
        ("One core", duration(one.seconds), f"{by_hand / one.seconds:.1f}x the loop", f"{one.megabytes:.0f} MB"),
        ("Two cores", duration(two.seconds), f"{one.seconds / two.seconds:.2f}x one core", f"{two.megabytes:.0f} MB"),
    ]
    print_table(["The dragon, a million fights", "Time", "Ratio", "Peak memory"], rows)


def with_effects(system: str, size: int, number: int, *, inflicted: bool) -> Roster:
    """The effects are shared out among attacks that recharge."""
    stat, stats = {"5e": ("ac", {"ac": 15}), "sagas": ("defense", {"defense": 15, "threshold": 30})}[system]
    attack, creatures = {"damage": "2d6", "bonus": 5}, {}
    for place in range(size):
        own = {
            f"a{n}": attack | {"recharge": 6} | ({"inflicts": f"e{n}"} if inflicted else {})
            for n in (range(number) if size == 2 else range(place, number, size))
        }
        side = "party" if place < size / 2 else "foes"
        attacks = own | {"plain": attack}
        creatures[f"c{place}"] = stats | {"side": side, "max_hp": 60, "attacks": attacks, "tactics": list(attacks)}
    effects = {f"e{n}": {"add": {stat: -1}, "lasts": 2} for n in range(number)}
    return {"system": system, "effects": effects, "creatures": creatures}


def effects() -> None:
    plain = with_effects("5e", 2, 0, inflicted=False)
    featured = {name: own | {"features": list(FEATURES)} for name, own in plain["creatures"].items()}
    pairs = {
        "A duel with five effects": [with_effects("5e", 2, 5, inflicted=each) for each in (True, False)],
        "A duel with ten features each": [plain | {"features": FEATURES, "creatures": featured}, plain],
        "Eight with twenty effects": [with_effects("sagas", 8, 20, inflicted=each) for each in (True, False)],
    }

    def row(name: str) -> Iterator[str]:
        yield name
        for size in SIZES:
            some, none = (ours(one, trials=size, field="none", targeting="random", runs=2) for one in pairs[name])
            yield from (duration(some.seconds), duration(none.seconds), f"{some.seconds / none.seconds:.1f}")

    header = [cell for size in SIZES for cell in (f"{size:,} fights", "With none", "Times")]
    print_table(["", *header], (list(row(name)) for name in pairs))


def field() -> None:
    rosters = {
        name: read(f"src/thwack/systems/{'_' * (name == '5e')}{name}/starter.toml") for name in ("5e", *LINEUPS)
    } | {"level 7": party_against(7, 5, {"mage": 1, "warrior veteran": 3})}

    def row(name: str) -> list[str]:
        none, *others = (ours(rosters[name], field=setting).seconds for setting in ("none", "room", "open"))
        return [name, duration(none), *(f"{duration(seconds)}, {seconds / none:.1f} times" for seconds in others)]

    print_table(["10,000 fights, tactics found", "No field", "`room`", "`open`"], map(row, rosters))


def lab() -> None:
    roster = party_against(7, 5, {"mage": 1, "warrior veteran": 3})
    questions: dict[str, dict[str, Any]] = {
        "simulate": {},
        "day": {"times": 3, "rest": "short"},
        "tune": {"field": "veteran.count", "goal": "win>=80%"},
        "build": {"goal": "hard"},
    }

    def row(name: str) -> list[str]:
        new, old = (each(roster, name, shown=True, **questions[name]).seconds for each in (ours, older))
        return [f"`{name}`", duration(new), duration(old), f"{old / new:.2f}x"]

    print_table(["Five at level 7, every default", "Time", "Before", "Ratio"], map(row, questions))


def large() -> None:
    crowds = {"guard": ("guard", "party"), "bandit": ("bandit", "foes")}
    crowd = {name: {"like": like, "side": side, "count": 40} for name, (like, side) in crowds.items()}
    no_answer = {"field": "mage.ac", "goal": "win<=1%"}
    questions: dict[str, tuple[Roster, str, dict[str, Any]]] = {
        "40 against 40": ({"system": "5e", "creatures": crowd}, "simulate", {}),
        "Eight at level 20": (party_against(20, 8, {"ancient red dragon": 2}), "simulate", {}),
        "A `tune` with no answer": (party_against(7, 5, {"mage": 1, "warrior veteran": 3}), "tune", no_answer),
    }

    def row(name: str) -> list[str]:
        roster, question, options = questions[name]
        new, old = (each(roster, question, shown=True, **options).seconds for each in (ours, older))
        return [name, duration(new), duration(old), f"{old / new:.2f}x"]

    print_table(["Every default", "Time", "Before", "Ratio"], map(row, questions))


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    for table in (cases, games, million, effects, field, lab, large):
        if table.__name__ in sys.argv or not sys.argv[2:]:
            table()
            print()
