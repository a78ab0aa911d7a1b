"""A simulation in words, tables and charts."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from thwack.display import blocks
from thwack.display.blocks import Block, Point
from thwack.display.text import listed
from thwack.engine import count, spoken
from thwack.engine.fields.names import fold
from thwack.engine.turn.scene import Tactics
from thwack.simulation.battle import BattlePlan
from thwack.simulation.intervals import share, span
from thwack.simulation.what_ifs import IN_WORDS, WhatIf

if TYPE_CHECKING:
    from thwack.simulation.results import CreatureResult, Simulation

NOT_MODELLED = "Nobody hides, takes cover, flees or surrenders."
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
_WHY_QUIET = ("nobody has an attack left to make", "nobody can reach anybody")


def headline(result: "Simulation", *, with_swing: bool = False) -> str:
    """The swing needs the what-ifs, which take more fights."""
    best, second = sorted(result.sides, key=lambda side: -side.win)[:2]
    fights = count(result.trials, "fight")
    if not best.win:
        why = f", as {_WHY_QUIET[result.plan.grid is not None]}" * (result.quiet_draws > 0.5)
        return f"Nobody wins in {count(result.round_limit, 'round')}: all of {fights} are draws{why}"
    own = result.party or best
    close = " (too close to call)" if not result.party and best.interval[0] <= second.interval[1] else ""
    verdict = f"{own.name} wins {share(own.win)} of {fights}{close}"
    if with_swing and own is (result.party or result.sides[0]):
        verdict += swing([own.win, *(other.win for other in result.what_ifs)])
    draws = f", and {share(result.draw)} are draws" if result.draw >= 0.01 else ""
    cost = ""
    if result.party:
        pool = "hit points" if any(one.gauges() for one in result.plan.samples.values()) else "health"
        someone = f", and someone in {share(own.loses_someone)}" * bool(own.loses_someone)
        cost = f". It loses {own.hp_lost:.0%} of its {pool}{someone}"
    return f"{verdict}, in {result.rounds.mean:.1f} rounds on average{draws}{cost}"


def swing(chances: Sequence[float]) -> str:
    """How far the what-ifs move a chance."""
    low, high = (f"{end(chances):.0%}" for end in (min, max))
    return "" if low == high else f" ({low} to {high}, depending on the ground and the play)"


def describe(result: "Simulation") -> list[Block]:
    lengths, in_words = result.rounds.pmf, result.in_words
    footnote = f"Rounds: median {result.rounds.median}, from {min(lengths)} to {max(lengths)}. Seed: {result.seed}."
    limits = (
        f"{field_in_words(result.plan)} {NOT_MODELLED} The intervals measure only the luck of the dice.\n{footnote}"
    )
    is_long = result.draw >= 0.01 and not in_words
    party = result.party or result.sides[0]
    return [
        blocks.headline(headline(result, with_swing=True)),
        *what_if_table(party.name, "Wins", result.what_ifs),
        *_endings(result),
        *_quiet_draws(result),
        *_creatures(result.creatures),
        _strength(result),
        blocks.histogram("Length of the fight", "Rounds", lengths, share),
        *_spending(result),
        *tactics([result.plan], in_words=in_words),
        *not_played([result.plan]),
        *([blocks.remark(f"By the rulebook: {result.rating}.")] if result.rating else []),
        *slow_fights(result.slow),
        blocks.remark(limits + " --rounds lets drawn fights go on longer." * is_long),
    ]


def _endings(result: "Simulation") -> Iterator[Block]:
    def example(number: int | None) -> str:
        return f"fight {number}" if number else ""

    rows, bars = [], []
    for side in result.sides:
        costs = share(side.loses_someone) if side.characters else "-", share(side.wipe), share(side.hp_lost)
        rows.append((side.name, share(side.win), span(side.interval), *costs, example(side.example)))
        bars.append((f"won by {side.name}", side.win, f"{share(side.win)} ({span(side.interval)})"))
    if result.draw:
        drawn, interval = share(result.draw), span(result.draw_interval)
        rows.append(
            (f"draw after round {result.round_limit:,}", drawn, interval, "", "", "", example(result.draw_example))
        )
        bars.append(("draw", result.draw, f"{drawn} ({interval})"))
    yield blocks.ranking("Wins, with the 95% interval", bars)
    yield blocks.table(
        "Sides", ("Side", "Wins", "95% interval", "Loses someone", "Wiped out", "Health lost", "Example"), rows
    )


def what_if_table(side: str, success: str, what_ifs: Sequence[WhatIf]) -> Iterator[Block]:
    rows = [(IN_WORDS[one.name].capitalize(), *(f"{part:.0%}" for part in one[1:4])) for one in what_ifs]
    if rows:
        yield blocks.table("What it depends on", (f"For {side}", success, "Loses someone", "Health lost"), rows)


def _quiet_draws(result: "Simulation") -> Iterator[Block]:
    if result.quiet_draws > 0 and result.draw < 1:
        yield blocks.remark(
            f"{share(result.quiet_draws)} are draws in which {_WHY_QUIET[result.plan.grid is not None]}."
        )


def field_in_words(plan: BattlePlan) -> str:
    if (grid := plan.grid) is None:
        return NO_FIELD
    length, width, apart, _ = (f"{squares * grid.square:,}" for squares in plan.size)
    return f"The field is {length} by {width} {grid.unit}, with the sides {apart} apart."


def slow_fights(slow: Mapping[str, int]) -> Iterator[Block]:
    for reason, fights in list(slow.items())[:3]:
        yield blocks.remark(f"{count(fights, 'fight')} could not be compiled, and took longer. {reason}.")


def _creatures(creatures: Sequence["CreatureResult"]) -> Iterator[Block]:
    downs = [(f"{one.name} goes down", one.down, share(one.down)) for one in creatures]
    yield blocks.only(blocks.ranking("Chance to go down", downs), "plot")
    rows = [
        (one.name, one.side, share(one.down), share(one.dead), *(f"{n:,.1f}" for n in (one.hp, one.dealt, one.taken)))
        for one in creatures
    ]
    yield blocks.table("Creatures", ("Creature", "Side", "Goes down", "Dies", "Left", "Dealt", "Taken"), rows)
    yield blocks.remark(
        "Goes down and Dies are as the fight ends. A side loses someone if it is wiped out, or if a character is dead"
        " once the fallen have been tended."
    )


def _strength(result: "Simulation") -> Block:
    series = [
        (
            side.name,
            [
                Point(mean, f"{mean:.0%} ({low:.0%} to {high:.0%})", (low, high))
                for mean, low, high in zip(*side.strength, strict=True)
            ],
        )
        for side in result.sides
    ]
    rounds = range(len(result.sides[0].strength.mean))
    chart = blocks.chart("lines", "Health left, with the spread of 8 fights in 10", "Round", rounds, series)
    return blocks.only(chart, "terminal", "plot", "page")


def _spending(result: "Simulation") -> Iterator[Block]:
    lines = []
    for who, places in _alike(result.plan):
        each = [result.creatures[place].spent for place in places]
        spent = {name: fmean(its[name] for its in each) for name in each[0]}
        if amounts := _amounts(spent, result.plan, places[0]):
            lines.append(f"{who}: {amounts}")
    if lines:
        yield blocks.transcript("Spent in a fight, on average", "\n".join(lines))


def _amounts(spent: dict[str, float], plan: BattlePlan, place: int) -> str:
    """`1st slots 2.5 of 4, breath 1.3`, leaving out what is hardly used."""
    creature = plan.creatures[place]
    limited = {**creature.usable(), **creature.held_features}
    most = {**{name: one.common.uses for name, one in limited.items()}, **creature.common.counters}
    return ", ".join(
        f"{spoken(name)} {amount:.1f}" + f" of {most.get(name)}" * bool(most.get(name))
        for name, amount in spent.items()
        if amount >= 0.05
    )


def tactics(plans: Sequence[BattlePlan], *, in_words: bool) -> Iterator[Block]:
    """Each creature's once, since over a day most stay the same."""
    told: dict[str, None] = {}
    for number, plan in enumerate(plans, 1):
        each = (_tactics_of(who, plan.tactics[first], in_words) for who, (first, *_) in _alike(plan))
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


def not_played(plans: Sequence[BattlePlan]) -> Iterator[Block]:
    """Those who lack the most whole abilities come first."""
    each = {who: not_played_of(plan, first) for plan in plans for who, (first, *_) in _alike(plan)}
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


def _alike(plan: BattlePlan) -> Iterator[tuple[str, list[int]]]:
    """The places of the creatures of each kind, and a name for them."""
    for kind in plan.samples:
        places = [place for place, its in enumerate(plan.kinds) if its == kind]
        names = [plan.creatures[place].name for place in places]
        yield f"{names[0]} to {names[-1]}" if names[2:] else listed(names, 2), places
