"""Example requests for the API's specification, made from a starter roster so that each can be sent as it is."""

from functools import cache
from typing import Any

from pydantic import BaseModel

from thwack.roster import load
from thwack.systems import find_system, system_names
from thwack.web.routes.systems import starter

FIGHT = "example"
HOW_TO_SEND = (
    "Each example about a fight suits the one that the example of `POST /api/fights` has just started."
    " `react`, `afterthought` and `undo` follow the example of `attack`, and `redo` follows that of `undo`."
    " A seat's key and `revision`, and the id of a seat, a question or a deleted fight, come from earlier answers."
)
_ALWAYS_GIVEN = ("roster", "attacker", "using", "trials")


def add_example(schema: dict[str, Any], body: type[BaseModel]) -> None:
    common, by_body = _values()
    own = by_body.get(body.__name__.removeprefix("Seat"), {})
    wanted = [
        name for name, field in body.model_fields.items() if field.is_required() or name in (*_ALWAYS_GIVEN, *own)
    ]
    if all(name in common | own for name in wanted):
        schema["examples"] = [{name: value for name in wanted if (value := (common | own)[name]) is not None}]


def add_address_examples(specification: dict[str, Any]) -> dict[str, Any]:
    """Give an example to each part of an address that varies."""
    system = _values()[0]["roster"]["system"]
    examples = {"fight": FIGHT, "name": system, "deleted": f"1700000000000000000-{FIGHT}", "seat": "5f3a9c1e"}
    for operation in (one for methods in specification["paths"].values() for one in methods.values()):
        for parameter in operation.get("parameters", ()):
            if parameter["in"] == "path" and parameter["name"] in examples:
                parameter["example"] = examples[parameter["name"]]
    return specification


@cache
def _values() -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The value of each key, and by a body's name the keys that it adds, changes or (with None) leaves out."""
    # Hit points make the plainest field to vary.
    system, dial = next(
        (system, field.out_of)
        for system in map(find_system, system_names())
        for field in system.creature.fields.values()
        if field.out_of and system.afterthoughts
    )
    roster = starter(system)
    creatures = roster["creatures"]
    hero = next(iter(creatures))
    foe = next(name for name, creature in creatures.items() if creature["side"] != creatures[hero]["side"])
    attack = next(iter(load(roster).creature(hero).attacks))
    house_rule = next(iter(system.house.fields))
    common = {
        "roster": roster,
        "attacker": hero,
        "using": attack,
        "target": foe,
        "targets": [foe],
        "name": hero,
        "names": [foe],
        "amount": "2d6",
        "effect": "marked",
        "length": "short",
        "changes": {"notes": "Guards the bridge."},
        "expression": "4d6kh3",
        "revision": 1,
        "trials": 200,
        "player": "Dice bot",
        "creatures": [hero],
        "own_dice": True,
    }
    duel = {"target": foe, "trials": None}
    return common, {
        "Start": {"name": FIGHT, "initiative": {hero: 30}, "seed": 1},
        "Attack": {"to_hit": 24, "damage": 75},
        "Afterthought": {"name": system.afterthoughts[0].name, "revision": 2},
        "React": {"feature": system.afterthoughts[0].name, "revision": 2},
        "Undo": {"revision": 2},
        "Redo": {"revision": 3},
        "Do": {"action": attack, "targets": [foe]},
        "Act": {"action": "heal", "options": {"amount": 1}},
        "Damage": {"name": [hero, foe]},
        "Add": {"name": foe},
        "EditHouse": {"changes": {house_rule: system.house().dump(house_rule)}},
        "Reorder": {"names": [foe, hero]},
        "Answer": {"id": "9b1d4e", "faces": [14]},
        "Cancel": {"id": "9b1d4e"},
        "RenameFightRequest": {"name": "ambush"},
        "Simulate": {"using": None},
        "Day": {"encounters": [foe, "short", foe], "party": [hero]},
        "Build": {"goal": "hard", "foes": [name for name in creatures if name != foe][-1:], "proposals": 1},
        "Compare": {"targets": [foe], "using": None, "trials": None},
        "Sweep": {"vary": {f"target.{dial}": "20..60:10"}, **duel},
        "Tune": {"field": f"target.{dial}", "goal": "rounds=4", **duel},
    }
