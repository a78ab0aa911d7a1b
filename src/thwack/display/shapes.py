"""A result's JSON, made from its declared shape. The API's schema is made from the same declaration."""

from collections.abc import Mapping
from functools import cache
from typing import Any, TypedDict, get_args, is_typeddict


class Open(TypedDict):
    """The base of a shape that has further keys, such as those that a system declares."""


def shaped(shape: Any, result: object, /, **given: Any) -> dict[str, Any]:
    """Each key of a typed dictionary, from the result's attribute of that name unless it is `given`.

    A key that may be left out is there only if it is given.
    """
    return {
        key: given[key] if key in given else _plain(getattr(result, key), within)
        for key, within in _keys_of(shape)
        if key in given or key in shape.__required_keys__
    }


@cache
def _keys_of(shape: Any) -> list[tuple[str, Any]]:
    return [(key, _shape_within(kind)) for key, kind in shape.__annotations__.items()]


def _shape_within(kind: Any) -> Any:
    return kind if is_typeddict(kind) else next(filter(None, map(_shape_within, get_args(kind))), None)


def _plain(value: Any, shape: Any) -> Any:
    if type(value) in (int, float, str):
        return value
    is_a_record = hasattr(value, "_asdict")
    if isinstance(value, list | tuple) and not is_a_record:
        return [_plain(item, shape) for item in value]
    if shape and value is not None:
        return shaped(shape, value)
    if is_a_record or isinstance(value, Mapping):
        return {str(key): _plain(item, None) for key, item in (value._asdict() if is_a_record else value).items()}
    return value
