"""An entry with an attack roll, a saving throw or sure damage, as an attack of the roster, and one that heals."""

import re
from dataclasses import dataclass, field

from thwack.engine.fields.names import fold
from thwack.systems._5e.data import Fields
from thwack.systems._5e.statblocks.afflictions import Inflicted, written
from thwack.systems._5e.statblocks.clauses import Consequences
from thwack.systems._5e.statblocks.targets import read_targets, singles_out
from thwack.systems._5e.statblocks.vocabulary import cue, meaning_of, name_for, pattern, read_amount, sentences

_HOW_MANY_SWALLOWED = re.compile(r" \((?:self|it) can have ([\w ]{1,40}) swallowed at a time\)")
_REACH = re.compile(r"(?:reach:? |^,? ?)(\d{1,3}) ft")
_RANGE = re.compile(r"ranged?:? ([1-9]\d{0,3})(?:(?: ft)? ?/ ?([1-9]\d{0,3}))?")


@dataclass
class Reading:
    """What was made of one entry."""

    table: Fields
    effects: dict[str, Fields] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    not_played: list[str] = field(default_factory=list)
    needs_game_master: bool = False
    """Whether Thwack cannot tell when it may be used, so that tactics must leave it alone."""
    features: dict[str, Fields] = field(default_factory=dict)
    """Those that go with this attack alone, by a word for each."""
    bars: list[str] = field(default_factory=list)
    holds_one: str = ""
    """The effect or condition, if any, that it can have on only one creature at a time."""
    at_range: Fields | None = None
    """Its fields when it is thrown, if it may be."""


def read_attack(text: str) -> Reading | None:
    if roll := attack_roll(text):
        return _with_attack_roll(text, roll)
    if save := cue("save_2024").search(text):
        who, _, aside = _HOW_MANY_SWALLOWED.sub("", save["who"]).strip(" ,.").partition(". ")
        rest = f"{save['save']}. {aside}. {text[save.end() :]}"
        # A limit of several would hardly ever be reached.
        if (held := _HOW_MANY_SWALLOWED.search(save["who"])) and "only one" in held[1]:
            rest += " self can have only one creature swallowed at a time"
        return _without_attack_roll(text[: save.start()], who, rest)
    save, sure = cue("save_2014").search(text), cue("sure_damage").search(text)
    if save and not (sure and sure.end() < save.start() and ". " not in text[sure.end() : save.start()]):
        before, _, who = text[: save.start()].rpartition(". ")
        return _without_attack_roll(before, who, text[save.start() :])
    if sure and (save or not re.search(r"\bsave\b|\bdc\b|to hit|attack", text)):
        before, _, who = text[: sure.start()].rpartition(". ")
        if re.search(r"\b(?:each|every|all|one) (?:\w+ )?(?:creature|enem)", who):
            return _without_attack_roll(before, who, text[sure.start() :])
    return None


def attack_roll(text: str) -> re.Match[str] | None:
    rolls = cue("attack_roll").finditer(text)
    return next((roll for roll in rolls if roll["to_hit"] or "attack" in (roll["kind"] or "")), None)


def _with_attack_roll(text: str, roll: re.Match[str]) -> Reading | None:
    kind, reach = roll["kind"] or "", roll["reach"]
    melee = kind.startswith("m") or "melee" in kind or (not kind and "range" not in reach)
    reading = Reading({"bonus": int(roll["bonus"].replace(" ", ""))})
    if aside := re.match(r" ?\(([^()]*)\)", reach):
        reach = reach[aside.end() :]
        if "feature" in (case := meaning_of("case", aside[1].removeprefix("with advantage ")) or {}):
            reading.features["advantage"] = case["feature"] | {"set": {"attack.advantage": True}}
        else:
            reading.not_played += ["advantage" if "advantage" in aside[1] else "other bonus"]
    reading.not_played += ["advantage"] * ("advantage" in reach)
    before = text[: roll.start()]
    if any(cue(name).search(before) for name in ("own_rules", "requirement", "trigger")) or singles_out(before):
        reading.not_played.append("other effects")
        reading.needs_game_master = True
    finished = _finished(reading, Consequences(text[roll.end() :], "hit"), reach, is_magical="spell" in kind)
    near, far = _REACH.search(reach), _RANGE.search(reach)
    shot = {"ranged": True} | ({"range": f"{far[1]}/{far[2]}" if far[2] else int(far[1])} if far else {})
    reading.table.pop("range", None)
    reading.at_range = reading.table | shot if melee and (far or "range" in kind) else None
    reading.table |= {"reach": max(int(near[1]), 5) if near else 5} if melee else shot
    return finished


def _without_attack_roll(before: str, who: str, rest: str) -> Reading | None:
    lead_in = ". ".join([*sentences(before), *filter(None, [who])])
    if cue("trigger").search(lead_in):
        return None
    reading = Reading({})
    if cue("requirement").search(lead_in):
        reading.not_played.append("when it can be used")
        reading.needs_game_master = True
    if cue("own_rules").search(before) or pattern("$DICE").search(who):
        reading.not_played.append("other effects")
    consequences = Consequences(rest, "hit" if cue("sure_damage").match(rest) else "unclear")
    is_magical = bool(re.search(r"\bmagic(?:al|ally)?\b", f"{lead_in} {rest.partition('. ')[0]}"))
    return _finished(reading, consequences, lead_in, is_magical=is_magical)


def _finished(reading: Reading, consequences: Consequences, who: str, *, is_magical: bool) -> Reading | None:
    """With what it does, and to whom."""
    if not (consequences.hit or consequences.failure):
        return None
    table = reading.table
    table |= _harm(consequences.hit, reading)
    if consequences.failure:
        save = {"save": consequences.save, "dc": consequences.dc, **_harm(consequences.failure, reading)}
        save |= {"half": consequences.half} if "damage" in save else {}
        table |= {"rider": save | consequences.rider_fields} if consequences.starts_with_a_hit else save
    elif consequences.save:
        reading.notes.append(f"DC {consequences.dc} {consequences.save} save")
    targets, problem = read_targets(who)
    table |= ({"magical": True} if is_magical else {}) | consequences.fields | targets
    if consequences.subdues:
        table["subdues"] = consequences.subdues.name
        reading.effects |= consequences.subdues.effects()
    saving = table.get("rider", table)
    if (when := table.pop("immunity", "")) and "save" in saving:
        saving["immunity"] = when
    if consequences.holds_one:
        held = saving.get("inflicts") or table.get("inflicts", "")
        is_grapple = "grappled" in reading.effects.get(held, {}).get("conditions", [held])
        reading.holds_one = "grappled" if is_grapple else fold(held)
    reading.features |= {"follow-up" + "+" * at: feature for at, feature in enumerate(consequences.features)}
    reading.bars = consequences.bars
    reading.notes += consequences.notes
    reading.not_played += [problem] * bool(problem) + consequences.not_played
    only_until_hurt = "ending early" in consequences.not_played and not table.keys() & {"damage", "bonus"}
    reading.needs_game_master |= problem not in ("", "area") or only_until_hurt
    reading.needs_game_master |= bool({"its own end", "limit on use"} & set(consequences.not_played))
    return reading


def _harm(harm: Inflicted, reading: Reading) -> Fields:
    table = ({"damage": written(harm.damage)} if harm.damage else {}) | harm.fields
    if afflictions := harm.by_ending():
        first, *others = afflictions
        table["inflicts"] = first.name
        reading.effects |= first.effects()
        reading.not_played += [" and ".join(other.conditions) or other.label or "other effects" for other in others]
    return table


def read_healing(text: str) -> Reading | None:
    found = cue("healing").fullmatch(text)
    if not found:
        return None
    key = "heal" if found["heal"] else "temp_hp"
    amount = read_amount(found[key])
    reading = Reading({key: amount.formula} | ({"on": "self"} if found["who"] == "self" else {}))
    reading.not_played += ["printed average"] * (not amount.agrees)
    if problem := read_targets(text[: found.end("who")])[1]:
        reading.not_played.append(problem)
        reading.needs_game_master = True
    if rest := found["rest"].strip(". "):
        reading.not_played.append("cures" if re.search("freed|removes|cured", rest) else name_for(rest))
    return reading
