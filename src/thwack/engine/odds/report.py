"""An attack's odds as a player reads them: in words, tables and a plot."""

from os import PathLike
from typing import TYPE_CHECKING

from thwack.display.text import histogram, percent, table, with_bars
from thwack.engine.odds.large_numbers import log10_of
from thwack.engine.odds.left_out import left_out_in_words
from thwack.engine.rules.wording import count, spoken

if TYPE_CHECKING:
    from thwack.engine.odds import AttackOdds, RoundsToDrop

MOST_ROUNDS_SHOWN = 12
ASTRONOMIC = 1e9
LARGE_NUMBERS = {3: "billion", 4: "trillion"}
MAIN_LABELS = {"hit": "Hit", "critical": "Critical", "out": "Out in one attack"}


def title(odds: "AttackOdds") -> str:
    return f"{odds.duel.attacker.name}'s {odds.duel.attack.name} on {odds.duel.target.name}"


def amount(number: float) -> str:
    """A mean or a count, to as many figures as are worth reading: `3.4`, `1,250`, `2.3 billion`, `1.5 × 10^37`."""
    if 0 < number < 0.1:
        return f"{number:.2g}"
    if number < ASTRONOMIC:
        return f"{number:,.0f}" if number >= 1000 else f"{number:.1f}"
    power, part = divmod(log10_of(number), 1)
    if (digits := round(10**part, 1)) == 10:
        digits, power = 1, power + 1
    if word := LARGE_NUMBERS.get(int(power) // 3):
        return f"{digits * 10 ** (power % 3):.3g} {word}"
    return f"{digits:.1f} × 10^{power:.0f}"


def shown_chances(odds: "AttackOdds") -> dict[str, str]:
    """The chance of each thing that can happen, by its label."""
    chances = {"hit": odds.hit, "critical": odds.critical, "out": odds.out} | odds.chances
    shown = {name: percent(chance, certain=odds.is_certain(name)) for name, chance in chances.items()}
    return {
        MAIN_LABELS.get(name) or spoken(name).capitalize(): chance
        for name, chance in shown.items()
        if chance != "0%" or name in ("hit", "out")
    }


def outlook(rounds: "RoundsToDrop") -> str:
    if rounds.mean is not None and rounds.mean < ASTRONOMIC:
        return f"drops in {amount(rounds.mean)} rounds on average"
    if rounds.mean is not None:
        average = f"(about {amount(rounds.mean)} rounds on average)"
        if rounds.cdf[-1] < 0.0001:
            return f"practically never drops {average}"
        soon = f"{percent(rounds.cdf[-1], certain=False)} to drop within {count(len(rounds.cdf), 'round')}"
        return f"{soon}, but may last practically for ever {average}"
    if not any(rounds.cdf) and rounds.never == 1:
        return "never drops"
    return f"{percent(rounds.never, certain=False)} never to drop"


def headline(odds: "AttackOdds") -> str:
    hit = percent(odds.hit, certain=odds.is_certain("hit"))
    return f"{title(odds)}: {hit} to hit, {amount(odds.damage.mean)} damage an attack, {outlook(odds.rounds_to_drop)}"


def report(odds: "AttackOdds") -> str:
    sections = [
        headline(odds),
        table((), shown_chances(odds).items()),
        "Damage\n" + histogram(odds.damage.pmf, lowest_apart=0 in odds.damage.pmf, certain=odds.damage_is_certain),
        _rounds(odds),
        "\n".join(left_out_in_words(odds.left_out)),
    ]
    return "\n\n".join(filter(None, sections))


def _rounds(odds: "AttackOdds") -> str:
    rounds = odds.rounds_to_drop
    median = ""
    if rounds.median:
        is_large = rounds.median >= ASTRONOMIC
        length = f"about {amount(rounds.median)} rounds" if is_large else count(int(rounds.median), "round")
        median = f" (median {length})"
    if rounds.cdf[-1] < 0.0001:
        return f"Rounds to drop{median}\nUnder 0.01% within {count(len(rounds.cdf), 'round')}" if median else ""
    final = 1 - rounds.never if len(rounds.cdf) < 1000 else rounds.cdf[-1]
    first = next(index for index, chance in enumerate(rounds.cdf) if chance >= final / 1000)
    last = next(index for index, chance in enumerate(rounds.cdf) if chance >= final * 0.99)
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100) if (last - first) // step < MOST_ROUNDS_SHOWN)
    numbers = range(-(-(first + 1) // step) * step, min(last + step, len(rounds.cdf)) + 1, step)
    chances = [rounds.cdf[number - 1] for number in numbers]
    rows = [
        (
            f"by round {number:>{len(str(numbers[-1]))}}",
            percent(chance, certain=number == 1 and odds.is_certain("out")),
        )
        for number, chance in zip(numbers, chances, strict=True)
    ]
    bars = with_bars([*table((), rows).splitlines(), ""], [*chances, 1.0])[:-1]
    return "\n".join([f"Rounds to drop{median}", *bars])


def plot(odds: "AttackOdds", path: str | PathLike[str]) -> None:
    from thwack.display.plot import chance_axes, draw_distributions, figure

    cdf = odds.rounds_to_drop.cdf
    shown = [
        0.0,
        *cdf[: max(next(index for index, chance in enumerate(cdf) if chance >= cdf[-1] * 0.999) + 2, 5)],
    ]
    with figure(path, title=title(odds), panels=2) as (damage, rounds):
        draw_distributions(damage, {"Damage": odds.damage.pmf}, x_label="Damage from one attack, misses included")
        damage.set_title(f"Mean damage {amount(odds.damage.mean)}")
        rounds.step(range(len(shown)), shown, where="post", marker="o" if len(shown) < 40 else "", markersize=4)
        rounds.set_title(outlook(odds.rounds_to_drop).capitalize())
        chance_axes(rounds, x_label="Round", y_label="Chance to be out by then")
