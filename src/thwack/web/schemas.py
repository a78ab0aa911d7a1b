"""An answer's schema, made from the typed dictionaries, named tuples or dataclasses that declare it."""

import ast
import inspect
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cache, reduce
from itertools import pairwise
from operator import or_
from types import ModuleType
from typing import Any, NotRequired, get_args, get_origin, get_type_hints, is_typeddict

from pydantic import BaseModel, ConfigDict, Field, create_model

from thwack.display.shapes import Open


@cache
def schema_of(kind: Any) -> Any:
    """The same type, with a model for each declaration in it."""
    return joined(kind.__name__, kind) if _is_a_declaration(kind) else _with_models(kind, {})


def joined(name: str, /, *parts: Any, **differences: Any) -> Any:
    """A model with the keys of some declarations and other models, and the last declaration's description.

    A difference is the type that a key has in JSON, which may be `NotRequired`, or None if JSON leaves it out.
    """
    declared = [part for part in parts if _is_a_declaration(part)]
    lineage = [one for part in declared for one in _lineage(part)]
    notes = {key: note for one in lineage for key, note in _notes(one).items()}
    kinds = {key: kind for part in declared for key, kind in get_type_hints(part).items()}
    optional = {key for part in declared for key in getattr(part, "__optional_keys__", ())} - differences.keys()
    fields: dict[str, Any] = {}
    for key, kind in (kinds | differences).items():
        if get_origin(kind) is NotRequired:
            kind, optional = get_args(kind)[0], {key, *optional}
        if kind is not None:
            absent: Any = {"default_factory": lambda: None} if key in optional else {}
            fields[key] = _with_models(kind, dict.fromkeys(declared, name)), Field(description=notes.get(key), **absent)
    models = (*(part for part in parts if part not in declared), _OpenModel if Open in lineage else BaseModel)
    return create_model(name, __base__=models, __doc__=notes.get(""), **fields)


class _OpenModel(BaseModel):
    model_config = ConfigDict(extra="allow")


def _is_a_declaration(kind: Any) -> bool:
    return is_typeddict(kind) or is_dataclass(kind) or hasattr(kind, "_fields")


def _with_models(kind: Any, unfinished: dict[Any, str]) -> Any:
    """A model that holds others like itself can only name them."""
    if _is_a_declaration(kind):
        return unfinished.get(kind) or schema_of(kind)
    parts = get_args(kind)
    if (changed := tuple(_with_models(part, unfinished) for part in parts)) == parts:
        return kind
    origin = get_origin(kind)
    return origin[changed] if hasattr(origin, "__class_getitem__") else reduce(or_, changed)


def _lineage(declared: Any) -> Iterator[Any]:
    """Its bases and then itself. Python 3.11 does not keep a typed dictionary's."""
    known = vars(inspect.getmodule(declared))
    for base in filter(is_typeddict, (known.get(ast.unparse(base)) for base in _source_of(declared).bases)):
        yield from _lineage(base)
    yield declared


def _notes(declared: Any) -> dict[str, str]:
    """The docstring under each field, which Python does not keep, and under "" the first paragraph of its own."""
    source = _source_of(declared)
    notes = {"": (ast.get_docstring(source) or "").partition("\n\n")[0]}
    for field, note in pairwise(source.body):
        if isinstance(field, ast.AnnAssign) and isinstance(note, ast.Expr):
            notes[ast.unparse(field.target)] = inspect.cleandoc(ast.literal_eval(note.value))
    return notes


def _source_of(declared: Any) -> ast.ClassDef:
    return _classes_in(inspect.getmodule(declared))[declared.__name__]


@cache
def _classes_in(module: ModuleType) -> dict[str, ast.ClassDef]:
    return {one.name: one for one in ast.parse(inspect.getsource(module)).body if isinstance(one, ast.ClassDef)}
