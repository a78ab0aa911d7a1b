"""A simulation in words, tables and charts."""

import json
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from thwack.display import blocks
from thwack.display.blocks import Block, Point
from thwack.display.text import listed
from thwack.engine import count
from thwack.simulation.battle import BattlePlan
from thwack.simulation.intervals import share, span
from thwack.simulation.what_ifs import IN_WORDS

if TYPE_CHECKING:
    from thwack.simulation.results import CreatureResult, Simulation

NOT_MODELLED = "Nobody hides, takes cover, flees or surrenders."
NO_FIELD = "There is no field, so everyone can reach everyone."
_WHY_QUIET = ("nobody has an attack left to make", "nobody can reach anybody")
SWING_WORTH_TELLING = 0.005


def headline(result: "Simulation") -> str:
    best, second = sorted(result.sides, key=lambda side: -side.win)[:2]
    fights = count(result.trials, "fight")
    if not best.win:
        why = f", as {_WHY_QUIET[result.plan.grid is not None]}" * (result.quiet_draws > 0.5)
        return f"Nobody wins in {count(result.round_limit, 'round')}: all of {fights} are draws{why}"
    close = " (too close to call)" if best.interval[0] <= second.interval[1] else ""
    draws = f" and {share(result.draw)} are draws" if result.draw >= 0.01 else ""
    verdict = f"{share(best.win)} of {fights} go to {best.name}{close}{draws}"
    cost = ""
    if party := result.party:
        death = f"; it loses someone in {share(party.loses_someone)}" if party.loses_someone else ""
        pool = "hit points" if any(one.gauges() for one in result.plan.samples.values()) else "strength"
        cost = f" and at a cost to {party.name} of {party.hp_lost:.0%} of its {pool}{death}"
    return f"{verdict}, in {result.rounds.mean:.1f} rounds on average{cost}"


def swing(result: "Simulation") -> str:
    """How far the what-ifs move the party's wins."""
    party = result.party or result.sides[0]
    wins = [party.win, *(other.win for other in result.what_ifs)]
    if max(wins) - min(wins) < SWING_WORTH_TELLING:
        return ""
    return f". With the ground and the play, {party.name}'s wins swing from {min(wins):.0%} to {max(wins):.0%}"


def describe(result: "Simulation") -> list[Block]:
    lengths = result.rounds.pmf
    footnote = f"Rounds: median {result.rounds.median}, from {min(lengths)} to {max(lengths)}. Seed: {result.seed}."
    limits = (
        f"{field_in_words(result.plan)} {NOT_MODELLED} The intervals measure only the luck of the dice.\n{footnote}"
    )
    is_long = result.draw >= 0.01
    return [
        blocks.headline(result.headline + swing(result)),
        *_what_ifs(result),
        *_endings(result),
        *_quiet_draws(result),
        *_creatures(result.creatures),
        _strength(result),
        blocks.histogram("Length of the fight", "Rounds", lengths, share),
        *_spending(result),
        blocks.transcript(tactics_title(result.plan), "\n".join(tactics_of_each(result.plan))),
        *([blocks.remark(f"By the rulebook: {result.rating}.")] if result.rating else []),
        *slow_fights(result.slow),
        blocks.only(blocks.remark(limits + " --rounds lets drawn fights go on longer." * is_long), "terminal"),
        blocks.only(blocks.remark(limits), "page"),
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


def _what_ifs(result: "Simulation") -> Iterator[Block]:
    party = result.party or result.sides[0]
    rows = [(IN_WORDS[one.name].capitalize(), *(f"{part:.0%}" for part in one[1:4])) for one in result.what_ifs]
    yield blocks.table(f"What if? For {party.name}", ("", "Wins", "Loses someone", "Health lost"), rows)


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
    chart = blocks.chart("lines", "Strength left, with the spread of 8 fights in 10", "Round", rounds, series)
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
    """`slot_1 2.5 of 4, breath 1.3`, leaving out what is hardly used."""
    creature = plan.creatures[place]
    limited = {**creature.usable(), **creature.held_features}
    most = {**{name: one.common.uses for name, one in limited.items()}, **creature.common.counters}
    return ", ".join(
        f"{name} {amount:.1f}" + f" of {most.get(name)}" * bool(most.get(name))
        for name, amount in spent.items()
        if amount >= 0.05
    )


def tactics_title(*plans: BattlePlan) -> str:
    any_written = any(its.written_by_thwack for plan in plans for its in plan.tactics.values())
    return "Tactics" + " (* written by Thwack)" * any_written


def tactics_of_each(plan: BattlePlan) -> Iterator[str]:
    """As a roster would hold them, so that they can be copied and changed."""
    for who, (first, *_) in _alike(plan):
        its, not_played = plan.tactics[first], plan.creatures[first].common.not_played
        entries = json.dumps(its.listed(), ensure_ascii=False)
        targeting = json.dumps(its.written_targeting(), ensure_ascii=False) if its.first else its.targeting
        left_out = f"\n  Not played: {', '.join(not_played)}" * bool(not_played)
        yield f"{who}{'*' * its.written_by_thwack}: {entries}, targeting {targeting}{left_out}"


def _alike(plan: BattlePlan) -> Iterator[tuple[str, list[int]]]:
    """The places of the creatures of each kind, and a name for them."""
    for kind in plan.samples:
        places = [place for place, its in enumerate(plan.kinds) if its == kind]
        names = [plan.creatures[place].name for place in places]
        yield f"{names[0]} to {names[-1]}" if names[2:] else listed(names, 2), places
