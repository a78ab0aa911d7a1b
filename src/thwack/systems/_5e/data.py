"""Reading the rules' data files, and filling in their figures. For a quick start, only the entries used are parsed."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

Fields = dict[str, Any]

_FIRST_KEY = re.compile(r'\[?(?:"([^"]+)"|([\w-]+))')


class DataFile(Mapping[str, Any]):
    """TOML in which every key and table starts a line, and nothing else does but a comment or a closing bracket."""

    def __init__(self, text: str) -> None:
        head, *tables = text.replace("\n[", "\n\0[").split("\0")
        self._texts: dict[str, str] = {}
        self._parsed: Fields = {}
        for piece in (*re.split(r'\n(?=["\w])', head), *tables):
            if found := _FIRST_KEY.match(piece):
                key = found[1] or found[2]
                self._texts[key] = f"{self._texts.get(key, '')}{piece}\n"

    def __getitem__(self, key: str) -> Any:
        if key not in self._parsed:
            self._parsed |= tomllib.loads(self._texts[key])
        return self._parsed[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)


@cache
def read_data(name: str) -> DataFile:
    return DataFile((Path(__file__).with_name("library") / f"{name}.toml").read_text("utf-8"))


def at_level(figure: Any, level: int) -> Any:
    """A figure may be listed by the levels at which it changes."""
    if not (isinstance(figure, dict) and all(map(str.isdigit, figure))):
        return figure
    return next((value for first, value in reversed(figure.items()) if int(first) <= level), None)


def joined(own: Mapping[str, Any], more: Mapping[str, Any]) -> Fields:
    """Tables within them are joined too."""
    both = {key: joined(own[key], value) for key, value in more.items() if isinstance(own.get(key), dict)}
    return {**own, **more, **both}


def filled(value: Any, figures: Fields) -> Any:
    """With each figure in place of its name in braces."""
    if isinstance(value, dict):
        return {filled(key, figures): filled(item, figures) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(item, figures) for item in value]
    if not (isinstance(value, str) and "{" in value):
        return value
    return figures[value[1:-1]] if value[1:-1] in figures else value.format_map(figures)
