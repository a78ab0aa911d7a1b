"""A fight and its log in words. These read only a view, so they cannot show what a players' view lacks."""

import re
from collections.abc import Iterator

from thwack.display.text import fitted_table
from thwack.engine import Creature, Record, count, spoken
from thwack.fight.entries import Entry, assigned, whose_turn
from thwack.fight.shapes import ShownQuestion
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
        "State": [_state_text(card, view["creatures"][name]) for name, card in cards.items()],
        "Left": [_left_text(view["creatures"][name]) for name in cards],
    }
    used = {heading: cells for heading, cells in columns.items() if any(cell != "" for cell in cells)}
    rows = zip(*used.values(), strict=True)
    lines = [whose_turn(view["round"], view["turn"]), fitted_table(list(used), rows, keys=list(used).index("Name") + 1)]
    if view["over"]:
        lines.append(f"Left standing: {view['winner'] or 'nobody'}.")
    elif left := _left_of_turn_text(view["creatures"][view["turn"]]):
        lines.append(f"Left of {view['turn']}'s turn: {left}.")
    lines += map(question_text, view.get("questions", ()))
    if all(card["hidden"] for card in cards.values()) and "house" not in view:
        lines.append("Everyone is hidden. The game master can `reveal` a creature, or `set` its side=party.")
    if notes := cards[view["turn"]].get("notes"):
        lines.append(f"Notes on {view['turn']}: {notes}")
    return "\n".join(lines)


def question_text(question: ShownQuestion) -> str:
    dice = f", {question['dice']}" + f"{question['bonus'] or 0:+}".removeprefix("+0") if "dice" in question else ""
    return f"Waiting for `answer {question['id']}`: {question['text']}{dice}"


def creature_text(creature: Creature) -> str:
    """All that the game master knows of one creature."""
    # Written out in full, since shorthand such as a class hides the numbers and the names that a command needs.
    fields, state = Record.to_dict(creature.as_stored(), defaults=False), creature.turn_state()
    usables = {"Attack": creature.attacks, "Action": {**creature.natural_actions(), **creature.roster_actions}}
    usables["Feature"] = creature.held_features
    common = {name for name, field in creature.fields.items() if field.in_every_system}
    fields = {
        name: value
        for name, value in fields.items()
        if name not in common & {"notes", "effects", "features", "used_up"}
    }
    lines = [f"{creature.name}: {creature.summary()}", f"  {assigned(fields)}"]
    for kind, each in usables.items():
        lines += [f"  {kind} {name}: {assigned(one.to_dict(defaults=False))}" for name, one in each.items()]
    for name, details in state["effects"].items():
        own = assigned({key: value for key, value in details.items() if key not in ("left", "lasts", "ends") and value})
        lines.append(f"  Effect {spoken(name)}: {', '.join(filter(None, [clock_text(details, creature.name), own]))}")
    lines += [f"  Left: {left}" for left in [_left_text(state)] if left]
    lines += [
        f"  {'Notes:' if not place else '      '} {line}"
        for place, line in enumerate(creature.common.notes.splitlines())
    ]
    return "\n".join(lines)


def clock_text(effect: View, bearer: str) -> str:
    if effect["left"] is None:
        return "until removed"
    if not effect["left"]:
        return "until this turn ends"
    timer = effect["source"] if effect["ends"].startswith("source") and effect["source"] else bearer
    return f"{count(effect['left'], 'turn')} left, counted at the {effect['ends'].rpartition('_')[2]} of {timer}'s"


def _state_text(card: View, state: View) -> str:
    """Its summary, with what is left of each effect's clock."""
    marks = {}
    for name, effect in _table_in(state, "effects").items():
        left = effect.get("left") if isinstance(effect, dict) else None
        words = [] if left is None else [count(left, "turn") if left else "this turn"]
        words += ["secret"] * (isinstance(effect, dict) and bool(effect.get("secret")))
        marks[spoken(name)] = f" ({', '.join(words)})" if words else ""
    return ", ".join(
        [*(word + marks.get(word, "") for word in card["summary"].split(", ")), *["unseen"] * card.get("unseen", 0)]
    )


def _left_text(state: View) -> str:
    return ", ".join(
        f"{spoken(name)} {left}" for part in ("counters", "uses") for name, left in _table_in(state, part).items()
    )


def _left_of_turn_text(state: View) -> str:
    """Empty until it has used some."""
    left = _table_in(state, "left")
    if "action" not in left or (left["action"] and left["extra"]):
        return ""
    attacks = [count(left["attacks"], "attack")] * bool(left["attacks"] and not left["action"])
    return ", ".join([*["its action"] * left["action"], *attacks, *["its extra action"] * left["extra"]])


def _table_in(state: View, key: str) -> View:
    """Empty too where a system has a state field of its own by that name."""
    table = state.get(key)
    return table if isinstance(table, dict) else {}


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
