"""What the answers about a battle and a day both say: their what-ifs, field and tactics, and what is not played."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from thwack.display import blocks
from thwack.display.blocks import Block
from thwack.display.text import listed
from thwack.engine import count, spoken
from thwack.engine.fields.names import fold
from thwack.engine.turn.scene import Tactics
from thwack.simulation.battle import BattlePlan
from thwack.simulation.what_ifs import IN_WORDS, WhatIf

NOT_MODELLED = "Nobody hides, takes cover, flees or surrenders."
MOST_HURT = 6
NO_FIELD = "There is no field, so everyone can reach everyone."
_TARGETINGS = {"focus": "the first foe listed", "random": "any foe", "weakest": "the weakest", "nearest": "the nearest"}
_CONDITIONS = {
    r"\bally_down\b": "an ally is down",
    r"\bally_hurt\b": "an ally is hurt",
    r"\bfoe_near\b": "a foe is next to it",
    r"\bfoes >= (\d+)": r"\1 or more foes stand",
    r"\bfoes <= (\d+)": r"at most \1 foes stand",
    r"\bcatches >= (\d+)": r"it catches \1 or more",
    r"\bround <= 1\b": "it is the first round",
    r"\bround <= (\d+)": r"it is round \1 or earlier",
    r"\bround >= (\d+)": r"it is round \1 or later",
    r"^(.*) if never$": r"never \1",
}


def swing(chances: Sequence[float]) -> str:
    """How far the what-ifs move a chance."""
    low, high = (f"{end(chances):.0%}" for end in (min, max))
    return "" if low == high else f" ({low} to {high}, depending on the ground and the play)"


def what_if_table(side: str, success: str, what_ifs: Sequence[WhatIf]) -> Iterator[Block]:
    rows = [(IN_WORDS[one.name].capitalize(), *(f"{part:.0%}" for part in one[1:4])) for one in what_ifs]
    if rows:
        yield blocks.table("What it depends on", (f"For {side}", success, "Loses someone", "Health lost"), rows)


def field_in_words(plan: BattlePlan) -> str:
    if (grid := plan.grid) is None:
        return NO_FIELD
    length, width, apart, _ = (f"{squares * grid.square:,}" for squares in plan.size)
    return f"The field is {length} by {width} {grid.unit}, with the sides {apart} apart."


def slow_fights(slow: Mapping[str, int]) -> Iterator[Block]:
    for reason, fights in list(slow.items())[:3]:
        yield blocks.remark(f"{count(fights, 'fight')} could not be compiled, and took longer. {reason}.")


def tactics(plans: Sequence[BattlePlan], *, in_words: bool) -> Iterator[Block]:
    """Each creature's once, since over a day most stay the same."""
    told: dict[str, None] = {}
    for number, plan in enumerate(plans, 1):
        each = (_tactics_of(who, plan.tactics[first], in_words) for who, (first, *_) in alike(plan))
        new = [text for text in each if text not in told]
        told |= dict.fromkeys([f"In encounter {number}:"] * bool(new and told) + new)
    any_found = any(its.written_by_thwack for plan in plans for its in plan.tactics.values())
    yield blocks.transcript("Tactics" + " (* written by Thwack)" * (any_found and not in_words), "\n".join(told))


def _tactics_of(who: str, its: Tactics, in_words: bool) -> str:
    """Unless in words, they are as a roster would hold them, to be copied and changed."""
    if in_words:
        entries = [_condition_in_words(text) for text in its.listed()]
        aim = ", then ".join([*its.first, _TARGETINGS[its.targeting]])
        return f"{who} tries in turn: {'; '.join(entries) or 'nothing'}. It goes for {aim}."
    targeting = json.dumps(its.written_targeting(), ensure_ascii=False) if its.first else its.targeting
    return f"{who}{'*' * its.written_by_thwack}: {json.dumps(its.listed(), ensure_ascii=False)}, targeting {targeting}"


def _condition_in_words(text: str) -> str:
    for typed, said in _CONDITIONS.items():
        text = re.sub(typed, said, text)
    return spoken(text)


def hurt_from_the_start(plans: Sequence[BattlePlan]) -> Iterator[Block]:
    """A roster's wound is easily overlooked. In a fight that is under way, wounds are no news."""
    pools = {
        who: [f"{now}/{most} {name}" for name, (now, most) in plan.creatures[first].gauges().items() if now < most]
        for plan in plans
        if plan.battle.had_turn is None
        for who, (first, *_) in alike(plan)
    }
    if hurt := [f"{who} ({', '.join(its)})" for who, its in pools.items() if its]:
        yield blocks.remark(f"Hurt from the start: {listed(hurt, MOST_HURT)}.")


def not_played(plans: Sequence[BattlePlan]) -> Iterator[Block]:
    """Those who lack the most whole abilities come first."""
    each = {who: not_played_of(plan, first) for plan in plans for who, (first, *_) in alike(plan)}
    ranked = sorted(each.items(), key=lambda pair: sum(map(_is_a_detail, pair[1])) - len(pair[1]))
    if lines := [f"{who}: {'; '.join(its)}" for who, its in ranked if its]:
        yield blocks.transcript("Not played", "\n".join(lines))


def not_played_of(plan: BattlePlan, place: int) -> list[str]:
    """Whole abilities, and then details of those that are played, unless this battle never uses them."""
    creature, entries = plan.creatures[place], plan.tactics[plan.kinds[place]].entries
    used = {fold(one.name) for _, use in entries for one in (use.usable, *use.attacks())} | {*creature.held_features}

    def matters(note: str) -> bool:
        name = fold(note.partition(":")[0])
        return not (":" in note and name in map(fold, creature.usable())) or any(one.startswith(name) for one in used)

    return sorted(filter(matters, creature.common.not_played), key=_is_a_detail)


def _is_a_detail(note: str) -> bool:
    return ":" in note or "(" in note


def alike(plan: BattlePlan) -> Iterator[tuple[str, list[int]]]:
    """The places of the creatures of each kind, and a name for them."""
    for kind in plan.samples:
        places = [place for place, its in enumerate(plan.kinds) if its == kind]
        names = [plan.creatures[place].name for place in places]
        yield f"{names[0]} to {names[-1]}" if names[2:] else listed(names, 2), places
