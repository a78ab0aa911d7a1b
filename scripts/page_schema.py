"""Print the shapes of the server's answers as an OpenAPI document. `npm run check` makes the page's types from it."""

import json
from typing import is_typeddict

from pydantic.json_schema import models_json_schema

from thwack.display import blocks
from thwack.simulation.replay import ReplayShape
from thwack.web import drafts, refusals, saved_fights, shapes
from thwack.web.routes import pages, systems
from thwack.web.schemas import schema_of
from thwack.web.work import attacks, editor, lab

declared = [
    one
    for module in (attacks, blocks, drafts, editor, lab, pages, refusals, saved_fights, systems)
    for one in vars(module).values()
    if is_typeddict(one) and one.__module__ == module.__name__
]
models = [
    (one, "validation") for one in (shapes.MastersView, shapes.SeatView, *map(schema_of, [*declared, ReplayShape]))
]
schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")[1]["$defs"]
print(json.dumps({"openapi": "3.1.0", "info": {"title": "Thwack", "version": ""}, "components": {"schemas": schemas}}))
