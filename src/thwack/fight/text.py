"""A fight and its log in words. These read only a view, so they cannot show what a players' view lacks."""

import re
from collections.abc import Iterator

from thwack.display.fitting import fitted_table
from thwack.fight.entries import Entry, whose_turn
from thwack.fight.views import View


def standing_text(view: View) -> str:
    cards = view["cards"]
    if not cards:
        return f"Round {view['round']}: nobody is in the fight."
    columns = {
        "": [">" * (name == view["turn"]) for name in cards],
        "Init": ["" if card["initiative"] is None else card["initiative"] for card in cards.values()],
        "Name": list(cards),
        "Side": [card["side"] or "" for card in cards.values()],
        "State": [card["summary"] for card in cards.values()],
    }
    used = {heading: cells for heading, cells in columns.items() if any(cell != "" for cell in cells)}
    rows = zip(*used.values(), strict=True)
    lines = [whose_turn(view["round"], view["turn"]), fitted_table(list(used), rows, keys=list(used).index("Name") + 1)]
    sides = {(card["side"] or name).casefold(): card["side"] or name for name, card in cards.items() if not card["out"]}
    if len(sides) < 2 and any(card["out"] for card in cards.values()):
        lines.append(f"Left standing: {next(iter(sides.values()), 'nobody')}.")
    if all(card["hidden"] for card in cards.values()) and "house" not in view:
        lines.append("Everyone is hidden. The game master can `reveal` a creature, or `set` its side=party.")
    return "\n".join(lines)


def log_blocks(view: View, *, steps: bool = True) -> Iterator[str]:
    """The text of each entry, under its number."""
    for entry in _entries(view):
        lines = ["  " * depth + line for depth, line in entry.outline() if steps or depth == 1]
        yield "\n".join([f"{entry.number}. {entry.heading}", *lines])


def log_markdown(view: View, title: str, *, steps: bool = True) -> str:
    lines, round = [f"# {_escaped(title)}"], None
    for entry in _entries(view):
        if entry.round != round:
            round = entry.round
            lines += ["", f"## Round {round}", ""]
        lines.append(f"- **{_escaped(entry.heading)}**")
        lines += [f"{'  ' * depth}- {_escaped(line)}" for depth, line in entry.outline() if steps or depth == 1]
    return "\n".join(lines) + "\n"


def _entries(view: View) -> Iterator[Entry]:
    return (Entry(**entry) for entry in view["entries"])


def _escaped(text: str) -> str:
    """As plain text in Markdown: no emphasis, link, tag, mention or, at the start, list marker."""
    text = re.sub(r"[\\`*_\[\]<>&#|~$@]|:(?=//)|(?<=www)\.", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d*)([-+.)])", r"\1\\\2", text)
