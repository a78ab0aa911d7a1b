"""Whom an attack can be aimed at, how far off, and what an area catches."""

import re
from math import ceil

from thwack.systems._5e.data import Fields
from thwack.systems._5e.statblocks.vocabulary import WORDING, cue, number, pattern, rewritten, word_list

FEWEST_IN_AREA, MOST_IN_AREA = 2, 6

_SHAPES = WORDING["shapes"]
_COUNTED = pattern(r"\b($NUMBER) (?:[\w-]+ ){0,4}?(?:creatures|targets|enemies|humanoids|bolts)\b")
_ONLY = pattern(
    r"(?:^(?:an? )?|\b(?:one|each|every|any|is an?) )(?:$SIZE or smaller )?"
    r"($CREATURE_TYPE(?: (?:or|and) $CREATURE_TYPE)?)\b"
)


def read_targets(text: str) -> tuple[Fields, str]:
    """The fields for who is attacked or must save, and any reason why Thwack cannot tell when or on whom."""
    ways = [
        f"target has {'my ' * bool(found['mine'])}{found['condition']}" for found in cue("in_condition").finditer(text)
    ]
    ways = ways or ["not target has my grappled"] * ("not grappled by self" in text)
    rest = cue("in_condition").sub("", text)
    fields = limits_on_kind(rest) | ({"target_if": ways if ways[1:] else ways[0]} if ways else {})
    area = _area(rest, is_held=bool(ways))
    problem = "limit on targets" * singles_out(rest)
    if needs := pattern("$STATE").search(cue("not_in_state").sub("", rest)):
        problem = f"needs {needs[0].replace('grappling', 'grappled')} target"
    elif "object" in text and not re.search("creature|target", text):
        problem = "kind of target"
    elif area is None or pattern(r"\b(?!one|1 )$NUMBER (?:different )?points\b").search(text):
        problem = problem or "area"
    return fields | (area or {}), problem


def _area(text: str, *, is_held: bool) -> Fields | None:
    """`targets` is how many it catches where there is no field."""
    last = text.rstrip(". ").rpartition(". ")[2]
    within = [int(feet) for feet in re.findall(r"within (\d{1,4}) ft", text)]
    in_space = bool(cue("in_its_space").search(last))
    reach: Fields = {"range": 5} if in_space else {"range": within[0]} if within and within[0] else {}
    if cue("moving_through").search(last):
        return {"targets": FEWEST_IN_AREA, "range": 5}
    if counted := _COUNTED.search(text.replace("one or more", "any")):
        return reach | ({"targets": number(counted[1])} if number(counted[1]) > 1 else {})
    everyone = cue("everyone").search(last) or "one or more" in text
    if not everyone and re.search(r"\b(?:one|target|a creature)\b", last):
        return reach
    if everyone and (in_space or is_held):
        return reach | {"targets": FEWEST_IN_AREA}
    sizes = ((name, found) for name, shape in _SHAPES.items() if (found := pattern(shape["says"]).search(text)))
    shape, feet = next(((shape, int(next(filter(None, found.groups())))) for shape, found in sizes), ("radius", 0))
    if not feet and not (everyone and within):
        return None if everyone else reach
    feet = max(feet or within.pop(), 1)
    area: Fields = {"targets": min(max(ceil(feet / _SHAPES[shape]["feet_per_target"]), FEWEST_IN_AREA), MOST_IN_AREA)}
    is_thrown = bool(within) and shape in ("radius", "cube") and bool(re.search(r"\bpoint\b", text))
    if shape == "radius":
        shape = "sphere" if is_thrown else "emanation"
    area |= {"shape": f"{shape} {feet}"} | ({"range": max(within[0], 1)} if is_thrown else {})
    return area | ({"spares_allies": True} if re.search(r"enem|\bfoes?\b|hostile|choice|one or more", text) else {})


def singles_out(text: str) -> bool:
    """Whether the text says something of its targets that is not understood."""
    for sentence in text.split(". "):
        if who := cue("who").search(sentence):
            rest = rewritten("targets", cue("except_for").sub(" ", sentence[who.start() :].strip(" .")))
            if set(re.findall(r"[a-z']+", pattern(r"\b$CREATURE_TYPEs?\b").sub("", rest))) - word_list("of_targets"):
                return True
    return False


def limits_on_kind(text: str) -> Fields:
    """The fields for any limits on a target's size and type."""
    size = pattern(r"\b($SIZE) or smaller").search(text)
    excepted = [kind for found in cue("except_for").finditer(text) for kind in pattern("$KIND").findall(found[0])]
    only = _ONLY.search(text)
    limits = {
        "up_to_size": size and size[1],
        "only": only and pattern("$CREATURE_TYPE").findall(only[1]),
        "unaffected": excepted,
    }
    return {key: limit for key, limit in limits.items() if limit}


def is_only_kind(text: str) -> bool:
    """Whether these words say nothing but a size and type, as `a large or smaller creature` does."""
    sized = not pattern(r"\b$SIZE\b(?! or smaller)").search(text)
    return sized and all(map(cue("word_of_a_kind").fullmatch, text.split()))
