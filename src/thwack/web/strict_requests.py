"""Refusing any part of a request that its route would not read. A client may be counting on it to hide a secret."""

import json
from contextlib import suppress

from fastapi import Request
from fastapi.routing import APIRoute

from thwack.errors import FieldError, nearest
from thwack.roster.files import without_repeats
from thwack.web.access import TOKEN_KEY

_EMPTY = (b"", b"{}", b"null")
_PLAYERS_ADVICE = "Only `GET /api/fights/ID`, its `log` and its `events` have a version for players."


async def refuse_unknown_parts(request: Request) -> None:
    route: APIRoute = request.scope["route"]
    _check_query(request, route)
    if route.body_field:
        _check_no_key_repeats(await request.body())
    elif "requestBody" not in (route.openapi_extra or {}) and b"".join((await request.body()).split()) not in _EMPTY:
        raise FieldError("This address takes no body. Any options go in its query, after the ?.")


def _check_query(request: Request, route: APIRoute) -> None:
    known = [field.alias for field in route.dependant.query_params]
    for key in request.query_params:
        if key not in (*known, TOKEN_KEY):
            if key == "players":
                advice = _PLAYERS_ADVICE
            elif known:
                advice = nearest(key, known)
            else:
                advice = "Its options go in the JSON body." if route.body_field else "It takes none."
            raise FieldError(f"This address has no such query key. {advice}", (key,))
        if len(request.query_params.getlist(key)) > 1:
            raise FieldError("This query key is given twice.", (key,))


def _check_no_key_repeats(body: bytes) -> None:
    try:
        with suppress(json.JSONDecodeError, UnicodeError):  # The check of the body's shape reports these.
            json.loads(body, object_pairs_hook=without_repeats)
    except ValueError as error:
        raise FieldError(f"The body cannot be read: {error}.") from None
