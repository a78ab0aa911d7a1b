"""Fighting a battle many times: a set number, or until the wins are known closely enough."""

import math
import re
import secrets

from thwack.engine import Whole
from thwack.errors import FieldError, LimitError, nearest, quoted
from thwack.simulation.battle import Battle, BattlePlan
from thwack.simulation.judgement import judged
from thwack.simulation.lineup import BattleOptions, option
from thwack.simulation.results import MOST_TRIALS, Simulation
from thwack.simulation.setting_out import Stage
from thwack.simulation.simulator import Simulator
from thwack.simulation.totals import totals_of
from thwack.simulation.workers import Running, Workers, workers_for

USUAL_TRIALS = 10_000
FINEST_PRECISION = 0.0001
FIRST_LOOK = 2_000
"""Fights before the precision is first checked."""


class Sampling(BattleOptions, Running, total=False):
    trials: int | None
    seed: int | None


def read_seed(seed: object) -> int:
    """The seed given, or a new one, which results report so that their fights can be replayed."""
    return secrets.randbelow(1_000_000) if seed is None else int(option("seed", Whole(-(2**64), 2**64), seed))


def read_trials(trials: object, usual: int = USUAL_TRIALS) -> int:
    if isinstance(trials, str) and re.fullmatch(r"\d{1,3}([,_]\d{3}){1,5}", trials):
        trials = re.sub("[,_]", "", trials)
    elif isinstance(trials, str) and re.fullmatch(r"\d{1,3}(\.\d{1,3})?[eE]\d", trials):
        trials = float(trials)
    return usual if trials is None else int(option("trials", Whole(1, MOST_TRIALS), trials))


def check_fights(fights: int, what: str) -> int:
    if fights > MOST_TRIALS:
        raise LimitError(f"That is {fights:,} fights, and the limit is {MOST_TRIALS:,}. Use fewer {what}.")
    return fights


def check_options(options: Running, shape: type = Sampling) -> None:
    known = shape.__annotations__
    if unknown := [key for key in options if key not in known]:
        raise FieldError(f"There is no option {quoted(unknown[0])}. {nearest(unknown[0], known)}")


def simulate(battle: Battle, precision: object, options: Sampling) -> Simulation:
    """With a `precision`, the option `trials` is the most to fight."""
    check_options(options)
    seed, margin = read_seed(options.get("seed")), None if precision is None else _read_precision(precision)
    most = read_trials(options.get("trials"), USUAL_TRIALS if margin is None else MOST_TRIALS)
    with workers_for(options) as workers:
        plan = BattlePlan(battle)
        result = fight(plan, seed, most if margin is None else min(most, FIRST_LOOK), workers)
        while margin is not None and result.margin > margin and result.trials < most:
            needed = math.ceil(result.trials * (result.margin / margin) ** 2 / 1000) * 1000
            result = fight_on(result, min(needed, most), workers)
    return result


def fight(plan: BattlePlan, seed: int, trials: int, workers: Workers) -> Simulation:
    """Unless the plan is settled, tactics are found first."""
    workers.total = max(workers.total, workers.done + trials)
    simulator = Simulator([Stage(judged(plan, workers))])
    return Simulation(
        simulator.stages[0].plan, seed, totals_of(simulator, workers, seed, range(trials)), workers.here().at_once
    )


def fight_on(so_far: Simulation, trials: int, workers: Workers) -> Simulation:
    """The same as if all of `trials` had been fought at once."""
    more = totals_of(Simulator([Stage(so_far.plan)]), workers, so_far.seed, range(so_far.trials, trials))
    return Simulation(so_far.plan, so_far.seed, so_far.totals + more, workers.here().at_once)


def _read_precision(given: object) -> float:
    text = str(given).strip()
    try:
        margin = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        margin = math.nan
    if not FINEST_PRECISION <= margin < 0.5:
        raise FieldError(f"{quoted(given)} is not a margin from 0.01% to under 50%, such as 0.5%.", ("precision",))
    return margin
