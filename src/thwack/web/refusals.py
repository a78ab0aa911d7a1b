"""How a refusal is told to a client: one JSON object, with one message."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, TypedDict

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from thwack.errors import FieldError, LimitError, StaleError, ThwackError, nearest, quoted
from thwack.fight.questions import ForbiddenError
from thwack.web import limits
from thwack.web.workers import BusyError


class MissingError(ThwackError):
    """An address that names nothing."""


class Refusal(TypedDict):
    error: str
    """Where the problem is, what is wrong and what would work."""
    kind: NotRequired[str]
    """The library's class of error, such as `DiceError`."""
    path: NotRequired[Sequence[str]]
    """The keys that lead to a wrong field."""
    problem: NotRequired[str]
    """The message without the path."""


NEEDS_SEAT = "This needs a seat's key, as `Authorization: Bearer KEY`. The seat may have been revoked."
NEEDS_TOKEN = (
    "This needs the game master's token. Open the link that `thwack serve` printed."
    " A program sends the token in that link as `Authorization: Bearer TOKEN`."
)
TOO_LARGE = f"The request is larger than the limit of {limits.LARGEST_BODY // 1_000_000} MB."
_WANTED = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text",
    "list": "a list",
    "dict": "a table",
    "model": "a table",
}
_PLAIN_WORDS = {
    "missing": "It must be given.",
    "greater_than": "It must be above {gt}.",
    "greater_than_equal": "It must be {ge} or more.",
    "less_than": "It must be below {lt}.",
    "less_than_equal": "It must be {le} or less.",
    "literal_error": "It must be {expected}.",
    "string_too_long": "It is longer than the limit of {max_length:,} characters.",
    "too_short": "Give at least {min_length}.",
    "too_long": "There are more than the limit of {max_length:,}.",
}
STATUSES: dict[type[Exception], int] = {ForbiddenError: 403, MissingError: 404, StaleError: 409, BusyError: 429}


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # As ASCII, because a message may quote half of a surrogate pair, which UTF-8 cannot hold.
    return Response(json.dumps(value), status, headers, "application/json")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return json_response(Refusal(error=message), status, {"www-authenticate": "Bearer"} if status == 401 else headers)


def refusal_for(error: ThwackError) -> Refusal:
    told = Refusal(error=str(error), kind=type(error).__name__)
    return told | {"path": error.path, "problem": error.problem} if isinstance(error, FieldError) else told


def explain_refusals(app: FastAPI) -> None:
    @app.exception_handler(ThwackError)
    async def bad_input(request: Request, error: ThwackError) -> Response:
        return json_response(
            refusal_for(error), next((STATUSES[kind] for kind in STATUSES if isinstance(error, kind)), 422)
        )

    @app.exception_handler(RecursionError)
    async def too_deep(request: Request, error: RecursionError) -> Response:
        return await bad_input(request, LimitError("The request is nested far more deeply than any roster."))

    @app.exception_handler(RequestValidationError)
    async def bad_shape(request: Request, error: RequestValidationError) -> Response:
        return await bad_input(request, _first_problem(request, error))

    @app.exception_handler(HTTPException)
    async def bad_request(request: Request, error: HTTPException) -> Response:
        plainer = {
            400: "The body cannot be read as JSON.",
            401: NEEDS_TOKEN,
            404: "There is nothing at this address. /api/docs lists what there is.",
            413: TOO_LARGE,
        }
        return refusal(error.status_code, plainer.get(error.status_code, f"{error.detail}."), error.headers)

    @app.exception_handler(Exception)
    async def fault(request: Request, error: Exception) -> Response:
        return refusal(500, "Something went wrong inside Thwack. The terminal that runs it has the details.")


def _first_problem(request: Request, error: RequestValidationError) -> FieldError:
    # A misspelled key also leaves the right one missing, and the misspelling is the one to point at.
    first = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
    if first["type"] == "json_invalid":
        return FieldError(f"The body is not JSON: {first['ctx']['error']} at character {first['loc'][1]}.")
    # A key that takes several types has a problem for each. The deepest is of the type that was meant.
    of_that_key = (one for one in error.errors() if one["loc"][:2] == first["loc"][:2])
    problem = max(of_that_key, key=lambda one: len(_path_to(one, error.body)))
    path = _path_to(problem, error.body)
    if not path:
        return FieldError("The body must be a JSON object, sent with Content-Type: application/json.")
    if problem["type"] == "extra_forbidden":
        known = request.scope["route"].body_field.field_info.annotation.model_fields
        return FieldError(f"There is no such key. {nearest(path[-1], known)}", path)
    return FieldError(_in_plain_words(problem), path)


def _path_to(problem: Mapping[str, Any], value: Any) -> tuple[str, ...]:
    """The keys that lead to it in the body. Pydantic puts the names of types among them."""
    if problem["loc"][0] != "body":
        return tuple(map(str, problem["loc"][1:]))
    path = []
    for key in problem["loc"][1:]:
        if key in (value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()):
            path.append(key)
            value = value[key]
    if problem["type"].startswith("missing"):
        path += problem["loc"][1:][-1:]
    return tuple(map(str, path))


def _in_plain_words(problem: Mapping[str, Any]) -> str:
    kind = "list_type" if problem.get("ctx") == {"class": "Sequence"} else problem["type"]
    if wanted := _WANTED.get(kind.partition("_")[0]) if kind.endswith(("_type", "_parsing", "_float")) else None:
        return f"{quoted(problem['input'])} is not {wanted}."
    return _PLAIN_WORDS[kind].format(**problem.get("ctx", {})) if kind in _PLAIN_WORDS else f"{problem['msg']}."
