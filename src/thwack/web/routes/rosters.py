"""The roster editor's saving, checking, import and export."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import Field

from thwack.web import drafts
from thwack.web.problems import json_response
from thwack.web.routes.bodies import Body, Name, Names, RosterTable
from thwack.web.services import Shared, answer, answered_by
from thwack.web.work import library, rosters
from thwack.web.workers import Task

page = APIRouter()

KEY = r"^[a-z0-9]{1,32}$"
Key = Annotated[str, Path(pattern=KEY)]


class Edit(Body):
    page: str = Field(pattern=KEY)
    number: int = Field(ge=1, lt=2**53)
    label: str = Field(max_length=1_000)
    continues: bool = False


class Seen(Body):
    revision: int


class Draft(Body):
    name: Name
    roster: RosterTable
    past: dict[str, Any] | None = None
    revision: int = 0
    edit: Edit | None = None


class Checked(Body):
    roster: RosterTable
    creature: str | None = None


class OfCreature(Body):
    roster: RosterTable
    creature: Name


class Extracted(Body):
    roster: RosterTable
    creatures: Names


class Pasted(Body):
    system: Name
    text: str


class Exported(Body):
    roster: RosterTable
    ending: Name


@page.get("/rosters")
def list_rosters(deleted: bool = False) -> Response:
    return json_response(drafts.list_drafts(deleted=deleted))


@page.get("/rosters/{key}")
def read_roster(key: Key) -> Response:
    return json_response(drafts.read_draft(key))


@page.put("/rosters/{key}")
def save_roster(key: Key, body: Draft) -> Response:
    edit = drafts.Edit(**dict(body.edit), past=body.past) if body.edit else None
    return json_response(drafts.save_draft(key, body.name, body.roster, body.revision, edit))


@page.post("/rosters/{key}/undo")
def undo_roster_edit(key: Key, body: Seen) -> Response:
    return json_response(drafts.step_draft(key, body.revision, back=True))


@page.post("/rosters/{key}/redo")
def redo_roster_edit(key: Key, body: Seen) -> Response:
    return json_response(drafts.step_draft(key, body.revision, back=False))


@page.delete("/rosters/{key}")
def move_roster_to_bin(key: Key) -> Response:
    return json_response(drafts.move_draft(key, to_bin=True))


@page.post("/rosters/{key}/restore")
def restore_roster(key: Key) -> Response:
    return json_response(drafts.move_draft(key, to_bin=False))


@page.post("/rosters/{key}/erase")
def erase_roster(key: Key) -> Response:
    drafts.erase_draft(key)
    return json_response({})


@page.get("/bestiary")
async def search_bestiary(system: Name, search: Name, request: Request, shared: Shared) -> Response:
    return await answer(request, shared.quick, Task(library.searched, {"system": system, "search": search}))


@page.get("/recipes")
async def list_recipes(system: Name, attack: Name, request: Request, shared: Shared) -> Response:
    return await answer(request, shared.quick, Task(library.recipes, {"system": system, "attack": attack}))


@page.post("/import", openapi_extra={"requestBody": {"content": {"application/octet-stream": {}}}})
async def read_file(name: Annotated[str, Query(max_length=255)], request: Request, shared: Shared) -> Response:
    """The body is the file's content. Its `name` only says which format that is."""
    return await answer(request, shared.quick, Task(rosters.imported, {"content": await request.body(), "name": name}))


page.post("/tactics")(answered_by(rosters.usual_tactics, OfCreature))
page.post("/extract")(answered_by(rosters.extracted, Extracted))
page.post("/stat-blocks")(answered_by(library.pasted, Pasted))
page.post("/check")(answered_by(rosters.checked, Checked))
page.post("/export")(answered_by(rosters.exported, Exported))
