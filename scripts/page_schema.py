"""Print the shapes of the server's answers as an OpenAPI document. `npm run check` makes the page's types from it."""

import json

from pydantic.json_schema import models_json_schema

from thwack.display.blocks import Chart, Ranking
from thwack.simulation.replay import ReplayShape
from thwack.web.shapes import fights, systems
from thwack.web.shapes.base import Shape, shape_of
from thwack.web.work.attacks import Chances

shapes = dict.fromkeys(
    (one, "validation")
    for module in (fights, systems)
    for one in vars(module).values()
    if isinstance(one, type) and issubclass(one, Shape)
)
shapes |= dict.fromkeys((shape_of(one), "validation") for one in (Chances, Chart, Ranking, ReplayShape))
schemas = models_json_schema(list(shapes), ref_template="#/components/schemas/{model}")[1]["$defs"]
print(json.dumps({"openapi": "3.1.0", "info": {"title": "Thwack", "version": ""}, "components": {"schemas": schemas}}))
