"""What shapes are written with."""

import ast
import inspect
from dataclasses import is_dataclass
from functools import cache
from itertools import pairwise
from types import ModuleType
from typing import Any, get_args, get_origin, get_type_hints, is_typeddict

from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, create_model

Table = dict[str, Any]


class Shape(BaseModel):
    pass


class OpenShape(Shape):
    """It has further keys, which its system declares."""

    model_config = ConfigDict(extra="allow")


def about(description: str | None) -> Any:
    return Field(description=description)


def sometimes(description: str | None = None) -> Any:
    """A key that may be left out."""
    return Field(default_factory=lambda: None, description=description)


@cache
def shape_of(declared: Any, name: str = "") -> Any:
    """The shape of a type, with a table for each named tuple, dataclass or typed dictionary in it."""
    if is_dataclass(declared) or is_typeddict(declared) or hasattr(declared, "_fields"):
        return shape_like(declared, name or declared.__name__)
    parts = get_args(declared)
    if (shaped := tuple(map(shape_of, parts))) == parts:
        return declared
    origin = get_origin(declared)
    return origin[shaped] if hasattr(origin, "__class_getitem__") else shaped[0] | shaped[1]


def shape_like(declared: Any, name: str, /, **differences: Any) -> Any:
    """For a named tuple or dataclass whose JSON differs. Each difference is a type, a type and a field, or None."""
    notes, optional = _notes(declared), getattr(declared, "__optional_keys__", ())
    kinds = {key: kind if key in differences else shape_of(kind) for key, kind in get_type_hints(declared).items()}
    fields: Table = {
        key: kind if isinstance(kind, tuple) else (kind, (sometimes if key in optional else about)(notes.get(key)))
        for key, kind in (kinds | differences).items()
        if kind is not None
    }
    return create_model(name, __base__=Shape, __doc__=notes[""], **fields)


def _notes(declared: Any) -> dict[str, str]:
    """The docstring under each field, which Python does not keep, and under "" the first paragraph of its own."""
    module: Any = inspect.getmodule(declared)
    body = _classes_in(module)[declared.__name__]
    bases = filter(is_typeddict, (vars(module).get(ast.unparse(base)) for base in body.bases))
    notes = {key: note for base in bases for key, note in _notes(base).items()}
    for field, note in pairwise(body.body):
        if isinstance(field, ast.AnnAssign) and isinstance(note, ast.Expr):
            notes[ast.unparse(field.target)] = inspect.cleandoc(ast.literal_eval(note.value))
    return notes | {"": (ast.get_docstring(body) or "").partition("\n\n")[0]}


@cache
def _classes_in(module: ModuleType) -> dict[str, ast.ClassDef]:
    return {one.name: one for one in ast.parse(inspect.getsource(module)).body if isinstance(one, ast.ClassDef)}


class _Events(JSONResponse):
    """Only for the specification, where FastAPI calls the answer of any other class a string."""

    media_type = "text/event-stream"


def events_of(shape: Any) -> dict[str, Any]:
    """The options of a route whose events hold that shape."""
    about = "Server-sent events. The `data` of each is this, as JSON. Those named `heartbeat` hold nothing."
    return {"response_class": _Events, "responses": {200: {"model": shape, "description": about}}}
