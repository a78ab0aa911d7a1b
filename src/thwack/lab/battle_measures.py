"""What can be measured of a simulated battle."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import attrgetter
from statistics import fmean

from thwack.engine.fields.names import fold
from thwack.errors import FieldError, nearest, quoted
from thwack.lab.question import Measure, Reading, Readings
from thwack.simulation.battle import Battle
from thwack.simulation.copies import original_name
from thwack.simulation.intervals import wilson
from thwack.simulation.results import Simulation
from thwack.simulation.setting_out import spendable
from thwack.simulation.summaries import CreatureResult

Reader = Callable[[Simulation], Reading]

OF_A_SIDE = {
    "win": Measure("win", "Wins for {}"),
    "loses_someone": Measure("loses_someone", "{} loses someone", lower_is_better=True),
    "death": Measure("death", "A death in {}", lower_is_better=True),
    "wipe": Measure("wipe", "{} wiped out", lower_is_better=True),
    "hp_lost": Measure("hp_lost", "Health lost by {}", lower_is_better=True),
}
OF_A_CREATURE = {
    "down": Measure("down", "{} goes down", lower_is_better=True),
    "dead": Measure("dead", "{} dies", lower_is_better=True),
    "hp": Measure("hp", "Left to {}", is_chance=False),
    "dealt": Measure("dealt", "Dealt by {}", is_chance=False),
    "taken": Measure("taken", "Taken by {}", is_chance=False, lower_is_better=True),
}


def battle_measure(name: str, battle: Battle) -> Measure:
    return _found([name], battle)[0][0]


def check_measures(names: Iterable[str], battle: Battle) -> None:
    """Those that name nobody hold in every case, as its sides are the same."""
    if of_someone := [name for name in names if "." in name]:
        _found(of_someone, battle)


def readings_of(result: Simulation, names: Iterable[str]) -> Readings:
    return {measure.name: read(result) for measure, read in _found(names, result.plan.battle)}


def _found(names: Iterable[str], battle: Battle) -> list[tuple[Measure, Reader]]:
    known = {fold(measure.name): (measure._replace(sampled=True), read) for measure, read in _all(battle)}
    for name in names:
        if fold(name) in known:
            continue
        if fold(name).partition(".")[0] == "death" and fold(name).replace("death", "wipe", 1) in known:
            advice = "Give its members character = true, or measure dead.CREATURE."
            raise FieldError(f"{quoted(name)} counts the deaths of characters, and that side has none. {advice}")
        choices = [measure.name for measure, _ in known.values()]
        raise FieldError(f"A battle has no measure {quoted(name)}. {nearest(name, choices)}")
    return [known[fold(name)] for name in names]


def _all(battle: Battle) -> Iterator[tuple[Measure, Reader]]:
    yield Measure("draw", "Draws"), lambda result: Reading(result.draw, result.draw_interval)
    rounds = Measure("rounds", "Mean rounds", is_chance=False, lower_is_better=True)
    yield rounds, lambda result: Reading(result.rounds.mean, result.rounds.interval)
    for number, side in enumerate(battle.sides):
        for name, measure in OF_A_SIDE.items():
            if name != "death" or any(battle.is_character(place) for place in side.members):
                its = measure._replace(label=measure.label.format(side.name))
                yield its._replace(name=f"{name}.{side.name}"), partial(_of_side, name, number)
                if number == (0 if name == "win" else battle.party or 0):
                    yield its, partial(_of_side, name, number)

    copies: dict[str, list[int]] = {}
    for place, creature in enumerate(battle.creatures):
        copies.setdefault(original_name(creature.name), []).append(place)
    for who, places in (copies | {one.name: [place] for place, one in enumerate(battle.creatures)}).items():
        for name, measure in OF_A_CREATURE.items():
            its = measure._replace(name=f"{name}.{who}", label=measure.label.format(who))
            yield its, partial(_of_copies, attrgetter(name), places, measure.is_chance)
        for limited in spendable(battle.creatures[places[0]]):
            its = Measure(f"spent.{who}.{limited}", f"{limited} spent by {who}", is_chance=False, lower_is_better=True)
            yield its, partial(_of_copies, partial(_spent, limited), places, False)


def _of_side(name: str, number: int, result: Simulation) -> Reading:
    side = result.sides[number]
    return Reading(getattr(side, name), side.interval if name == "win" else getattr(side, f"{name}_interval"))


def _spent(name: str, creature: CreatureResult) -> float:
    return creature.spent.get(name, 0.0)


def _of_copies(
    read: Callable[[CreatureResult], float], places: list[int], is_chance: bool, result: Simulation
) -> Reading:
    """The mean over the copies. Its interval is that of one of them, which is if anything too wide."""
    mean = fmean(read(result.creatures[place]) for place in places)
    return Reading(mean, wilson(round(mean * result.trials), result.trials) if is_chance else None)
