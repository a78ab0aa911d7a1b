"""Dice, single attacks and the roster editor: the routes that need no fight."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from thwack.web import drafts
from thwack.web.routes.bodies import route
from thwack.web.services import WithServices, ask_worker
from thwack.web.shapes import AttackOdds, AttackResult, Distribution, RollResult
from thwack.web.work import attacks, dice, editor
from thwack.web.workers import Task

api = APIRouter()
page = APIRouter()

route(api, "POST /roll", dice.roll, "quick", response_model=RollResult, tags=["Dice"])
route(api, "POST /odds", dice.odds, "quick", response_model=Distribution, tags=["Dice"])
route(api, "POST /attack", attacks.attack, "quick", response_model=AttackResult | list[AttackResult], tags=["Attacks"])
route(api, "POST /attack/odds", attacks.attack_odds, "quick", response_model=AttackOdds, tags=["Attacks"])

route(page, "POST /dice", dice.as_blocks, "quick")
route(page, "POST /dice/csv", dice.as_csv, "quick")

route(page, "GET /rosters", drafts.list_drafts)
route(page, "GET /rosters/{key}", drafts.read_draft)
route(page, "PUT /rosters/{key}", drafts.save_draft)
route(page, "DELETE /rosters/{key}", drafts.bin_draft)
route(page, "POST /rosters/{key}/restore", drafts.restore_draft)
route(page, "POST /rosters/{key}/erase", drafts.erase_draft)
route(page, "POST /rosters/{key}/{step}", drafts.step_draft)

route(page, "GET /bestiary", editor.search_bestiary, "quick")
route(page, "GET /recipes", editor.recipes, "quick")
route(page, "POST /tactics", editor.usual_tactics, "quick")
route(page, "POST /extract", editor.extract_creatures, "quick")
route(page, "POST /stat-blocks", editor.read_stat_blocks, "quick")
route(page, "POST /check", editor.check_roster, "quick")
route(page, "POST /export", editor.export_roster, "quick")


@page.post("/import", openapi_extra={"requestBody": {"content": {"application/octet-stream": {}}}})
async def read_file(name: Annotated[str, Query(max_length=255)], request: Request, services: WithServices) -> Response:
    """The body is the file's content. Its `name` only says which format that is."""
    return await ask_worker(
        request, services.quick, Task(editor.import_file, {"content": await request.body(), "name": name})
    )
