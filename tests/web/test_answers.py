"""Every operation of the API has an example that works, and a schema that its real answers fit."""

import json
import re

import pytest
from jsonschema import Draft202012Validator
from web.serving import SYSTEMS

ADD_A_SHAPE = "Declare its answer as a TypedDict, and add `response_model=schema_of(THAT)` to its route."
ADD_AN_EXAMPLE = "Add a line with its values to `_values` or `add_address_examples` in thwack/web/routes/examples.py."
WAITING = ("seat_roll", "seat_answer", "seat_cancel", "fight_answer", "fight_cancel")
FIRST = {
    "fight_afterthought": ["fight_attack"],
    "fight_react": ["fight_attack"],
    "fight_undo": ["fight_attack"],
    "fight_redo": ["fight_attack", "fight_undo"],
    "restore_fight": ["delete_fight"],
    "erase_fight": ["delete_fight"],
    "seat_undo": ["seat_attack"],
    **dict.fromkeys(WAITING, ("add_seat", "choose_dice", "seat_attack")),
}
"""The examples that must be sent between that of `start_fight` and each of these."""


def closed(schema):
    """So that a key that no shape describes is a failure here. Clients are not told this, as answers gain keys."""
    if isinstance(schema, list):
        return list(map(closed, schema))
    if not isinstance(schema, dict):
        return schema
    return ({"additionalProperties": False} if "properties" in schema else {}) | {
        key: closed(value) for key, value in schema.items()
    }


class Api:
    """A client that knows only the specification, and checks each answer against it."""

    def __init__(self, server):
        self.server, self.known = server, {}
        specification = server.get("/api/openapi.json")
        self.components = closed(specification["components"])
        self.operations = {
            operation["operationId"]: operation | {"method": method, "path": path}
            for path, methods in specification["paths"].items()
            for method, operation in methods.items()
        }

    def answer_schema(self, name):
        (answer,) = (one for status, one in self.operations[name]["responses"].items() if status.startswith("2"))
        (content,) = answer["content"].values()
        return content["schema"]

    def example(self, name):
        if "requestBody" not in self.operations[name]:
            return None
        title = self.operations[name]["requestBody"]["content"]["application/json"]["schema"]["$ref"].split("/")[-1]
        assert "examples" in self.components["schemas"][title], f"{name} has no example. {ADD_AN_EXAMPLE}"
        return self.components["schemas"][title]["examples"][0]

    def send(self, name, body=None, /, **query):
        operation = self.operations[name]
        address = {one["name"]: one.get("example") for one in operation.get("parameters", ()) if one["in"] == "path"}
        assert None not in address.values(), f"The address of {name} has no example. {ADD_AN_EXAMPLE}"
        path = operation["path"].format(**address | self.known)
        headers = {"authorization": f"Bearer {self.known['key']}"} if is_seated(operation) else {}
        with self.server.client.stream(operation["method"], path, json=body, params=query, headers=headers) as response:
            assert response.is_success, f"{name}: {response.read()}"
            if "event-stream" in response.headers["content-type"]:
                answer = json.loads(next(line[5:] for line in response.iter_lines() if line.startswith("data:")))
            else:
                answer = json.loads(response.read())
        validator = Draft202012Validator(self.answer_schema(name) | {"components": self.components})
        faults = [f"{fault.json_path}: {fault.message[-200:]}" for fault in validator.iter_errors(answer)]
        assert not faults, f"The answer of {name} does not fit its declared shape: {faults[:3]}"
        return answer

    def send_example(self, name):
        body = self.example(name)
        if body and (is_seated(self.operations[name]) or name in WAITING):
            seen = self.send("show_seat")
            given = {"revision": seen["revision"], "id": seen["seat"]["roll"] and seen["seat"]["roll"]["id"]}
            body = {key: given.get(key, value) for key, value in body.items()}
        answer = self.send(name, body)
        if name == "delete_fight":
            self.known["deleted"] = answer["id"]
        if name == "add_seat":
            self.known |= {"seat": answer["id"], "key": answer["key"]}
        return answer


def is_seated(operation):
    return re.fullmatch(r"/api/seat(/.*)?", operation["path"])


@pytest.fixture
def api(server):
    return Api(server)


def test_every_operation_names_the_keys_of_its_answer(api):
    def names_keys(schema):
        if "$ref" in schema:
            return bool(api.components["schemas"][schema["$ref"].split("/")[-1]].get("properties"))
        parts = [schema["items"]] if "items" in schema else schema.get("anyOf", [])
        return bool(parts) and all(names_keys(part) for part in parts if part != {"type": "null"})

    assert len(api.operations) > 50
    assert [name for name in api.operations if not names_keys(api.answer_schema(name))] == [], ADD_A_SHAPE


def test_every_example_works_and_its_answer_fits_its_schema(api, server):
    faults = []
    for name, operation in api.operations.items():
        has_seat = operation["path"].startswith("/api/seat") or name in WAITING
        try:
            for step in dict.fromkeys(["start_fight", *["add_seat"] * has_seat, *FIRST.get(name, ()), name]):
                api.send_example(step)
        except AssertionError as fault:
            faults.append(str(fault).splitlines()[0])
        server.client.delete("/api/fights/example")
        if has_seat:
            server.client.delete(f"/api/seats/{api.known['seat']}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("system", ["5e", *SYSTEMS])
def test_the_answers_of_each_system_fit_their_schemas(api, server, system):
    api.known["name"] = system
    roster = api.send("describe_system")["starter"]
    fight = api.send("start_fight", {"roster": roster, "seed": 1, "current": False})
    api.known["fight"] = fight["id"]
    attacker, *others = sorted(fight["order"], key=lambda name: not fight["cards"][name]["attacks"])
    aim = {"attacker": attacker, "using": fight["cards"][attacker]["attacks"][0]}
    api.send("fight_attack", aim | {"targets": others[:1], "revision": 1, "next_roll": True})
    api.send("fight_effect", {"names": fight["order"], "effect": "marked", "lasts": 2, "revision": 1})
    for revision in range(2, 8):
        api.send("fight_auto", {"revision": revision, "seed": revision})
    for players in (False, True):
        api.send("fight_events", players=players, after=0)
    api.send("fight_roster")
    api.send("make_current")
    api.known["key"] = api.send("add_seat", {"player": "Bot", "creatures": fight["order"]})["key"]
    api.send("show_seat")
    server.revoke_seats()
    api.send("simulate", {"roster": roster, "trials": 20, "seed": 1})


def test_the_apis_page_takes_its_files_from_the_server(server):
    files = re.findall(r'(?:src|href)="(.+?)"', server.client.get("/api/docs").text)
    assert any("swagger" in path for path in files)
    assert all(path.startswith("/static/") and server.client.get(path).is_success for path in files)


def test_the_less_usual_answers_fit_their_schemas(api, server):
    for expression in ("1d6!", "4dF", "2d6ro1[fire] - 1d4! # trap"):
        api.send("roll", {"expression": expression, "seed": 1})
        api.send("odds", {"expression": expression, "exact": True})
    roster = server.starter("sagas")
    api.send("attack", {"roster": roster, "attacker": "knight", "target": ["trooper"], "totals": {"damage": 9}})
    battle = {"roster": roster, "trials": 20, "seed": 1}
    api.send("sweep", battle | {"vary": {"trooper.max_hp": [9, 30]}, "along": {"trooper.defense": [9, 12]}})
    api.send("tune", battle | {"field": "trooper.max_hp", "goal": "rounds=3", "within": [9, 30]})
    server.start(roster)
    damaged = server.folder / "data" / "damaged.fight"
    damaged.write_text("Not a fight.")
    assert any("error" in fight for fight in api.send("list_fights")["fights"])
    damaged.unlink()
