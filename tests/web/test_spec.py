"""Schemathesis sends what the OpenAPI specification allows, and what it does not."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

CHECKS = (not_a_server_error, status_code_conformance, response_schema_conformance)
EXAMPLES = 12


def test_no_request_is_a_server_error(server):
    schema = schemathesis.openapi.from_dict(server.get("/api/openapi.json"))
    roster = server.starter("elemental")
    fight = server.start(roster)
    # Random names would stop at the door, so half of the requests get real ones for some of their keys.
    real = {"roster": roster, "attacker": "pyromancer", "target": "chief", "targets": ["chief"], "name": "monk"}
    real |= {"names": ["monk"], "action": "heal", "field": "target.max_hp", "goal": "rounds=4"}
    statuses, token = set(), {"Authorization": f"Bearer {server.token}"}

    # The answer to a stream of events never ends.
    for operation in (result.ok() for result in schema.exclude(path_regex="/events$").get_all_operations()):
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(cases, st.booleans())
        def send(case, realistic):
            if realistic and "fight" in (case.path_parameters or {}):
                moves_it = case.method == "DELETE" or case.path.endswith("/rename")
                case.path_parameters["fight"] = (server.start(roster) if moves_it else fight).split("/")[-1]
            if isinstance(case.body, dict):
                given = real | {"revision": server.get(fight)["revision"]} if realistic else {}
                given |= {"trials": 20, "precision": None}
                case.body = {key: given.get(key, value) for key, value in case.body.items()}
            statuses.add(
                case.call_and_validate(base_url=server.url, headers=token, checks=CHECKS, timeout=120).status_code
            )

        send()
    assert {200, 404, 422} <= statuses
