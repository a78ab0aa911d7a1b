"""Changing some keys of a TOML or JSON roster file, and leaving the rest of it as its author wrote it."""

import json
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.items import Comment, Table, Whitespace

from thwack.display.sheet import BYTE_ORDER_MARK


def edited(text: str, ending: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    """The text of a file that holds the table `before`, changed to hold `after`."""
    mark, newline = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK), "\r\n" if "\r\n" in text else "\n"
    plain = text.removeprefix(mark).replace("\r\n", "\n")
    if ending == ".json":
        second = plain.strip().partition("\n")[2]
        indent = second[: len(second) - len(second.lstrip(" \t"))] if second else None
        new = json.dumps(after, indent=indent, ensure_ascii=False) + "\n"
    else:
        new = _edited_toml(plain, before, after)
    return mark + new.replace("\n", newline)


def has_comment(text: str, path: tuple[str, ...]) -> bool:
    """Whether a key of a TOML file has a comment on its line, which would be lost with it."""
    table: Any = tomlkit.parse(text.removeprefix(BYTE_ORDER_MARK))
    for key in path:
        table = table[key]
    return bool(getattr(getattr(table, "trivia", None), "comment", ""))


def _edited_toml(text: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    document = tomlkit.parse(text)
    known = {(id(container), key.key) for container in _containers(document) for key, _ in container.body if key}
    added: dict[str, Any] = {}
    for section, table in after.items():
        old = before.get(section, {})
        if table == old:
            continue
        # A new creature or effect goes at the end, unless its section is an inline table, which nothing can follow.
        if not isinstance(document.get(section), tomlkit.items.InlineTable):
            added[section] = {name: fields for name, fields in table.items() if name not in old}
            table = {name: fields for name, fields in table.items() if name in old}
        _update(document, (section,), old, table)
    for container in _containers(document):
        _lift_over_comments(container, known)
    ending = (as_section(section, name, fields) for section, tables in added.items() for name, fields in tables.items())
    return "\n".join([tomlkit.dumps(document).removesuffix("\n") + "\n", *ending])


def _update(document: Any, path: tuple[str, ...], before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    def table() -> MutableMapping[str, Any]:
        """Found afresh, since one that is spread over the file is a view that each change outdates."""
        found = document
        for key in path:
            found = found[key]
        return found  # type: ignore[no-any-return]

    for key, value in after.items():
        if isinstance(value, Mapping) and value and isinstance(before.get(key), Mapping):
            _update(document, (*path, key), before[key], value)
        elif key not in before or before[key] != value:
            table()[key] = tomlkit.value(_on_one_line(value))
    for key in before.keys() - after.keys():
        del table()[key]


def _on_one_line(value: Any) -> str:
    """The library would give a table, or a list of them, sections of its own."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_on_one_line, value))}]"
    if not isinstance(value, Mapping):
        return str(tomlkit.item(value).as_string())
    entries = ", ".join(f"{tomlkit.key(key).as_string()} = {_on_one_line(one)}" for key, one in value.items())
    return f"{{ {entries} }}" if entries else "{}"


def as_section(section: str, name: str, fields: Mapping[str, Any]) -> str:
    lines = []
    for key, value in fields.items():
        apart = key in ("attacks", "actions") and isinstance(value, Mapping)
        for keys, one in [([key, its], value[its]) for its in value] if apart else [([key], value)]:
            lines.append(f"{tomlkit.key(keys).as_string()} = {_on_one_line(one)}\n")
    return f"[{tomlkit.key([section, name]).as_string()}]\n{''.join(lines)}"


def _containers(container: Container) -> Iterator[Container]:
    yield container
    for _, item in container.body:
        if isinstance(item, Table):
            yield from _containers(item.value)


def _lift_over_comments(container: Container, known: set[tuple[int, str]]) -> None:
    """The library adds a key after the comments that end a table, but those speak of the next one."""
    body = container.body
    for place in range(len(body)):
        key, item = body[place]
        if key is None or (id(container), key.key) in known or isinstance(item, Table):
            continue
        if (
            place + 1 < len(body)
            and isinstance(body[place + 1][1], Whitespace)
            and isinstance(body[place - 1][1], Comment)
        ):
            body[place + 1] = None, Whitespace("")  # The blank line that it put between the key and a table.
        while place and body[place - 1][0] is None:
            body[place - 1], body[place] = body[place], body[place - 1]
            place -= 1
