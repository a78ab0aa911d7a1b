"""Building encounters: trying mixes of foes on a few fights each, and checking the good ones on many more."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice
from statistics import median
from typing import NamedTuple, Unpack

from thwack.engine import Choice, Whole
from thwack.errors import RosterError
from thwack.fight.fight import roster_of
from thwack.lab.battle_measures import battle_measure, readings_of
from thwack.lab.battles import borrowing_tactics
from thwack.lab.difficulty import Difficulty
from thwack.lab.foes import Filters, Foes, Mix, Mixes
from thwack.lab.party import Names, changed_roster, facing, lineup_of, read_party
from thwack.lab.proposals import Build, Checked, Proposal, checked_from
from thwack.lab.question import Changes, Source
from thwack.roster import Roster
from thwack.simulation.battle import BattlePlan
from thwack.simulation.judgement import judged, judged_day
from thwack.simulation.lineup import MOST_FIGHTERS, BattleOptions, Members, option
from thwack.simulation.setting_out import Stage
from thwack.simulation.trials import Sampling, check_fights, check_options, fight, fight_on, read_seed, read_trials
from thwack.simulation.workers import Job, Workers, workers_for

USUAL_PROPOSALS, MOST_PROPOSALS = 4, 20
USUAL_MOST_FOES = 12
MIXES_FOR_EACH_PROPOSAL = 6
FEWEST_MIXES = 12
USUAL_TRIES = 3
"""About so many mixes are tried for each that is proposed. Progress is told by that."""
MOST_PASSED_OVER = 200
"""Mixes that are dealt for one wave, in search of some that earlier tries have not ruled out."""
FIGHTS_TO_SCREEN = 400
EFFORT_TO_SCREEN = 0.25
SEARCHES_FOR_A_MIX = 2
FIRST_CHECK = 1_000
MIXES_IN_A_WAVE = 2
"""Few, since each wave corrects the budget of the next."""
ORIGINS = ("bestiary", "roster")
LOSS_AT_HIGHEST_BUDGET = 0.9
"""A first guess at the share of its strength that a party loses. Each mix that is tried corrects it."""


class Building(Filters, Sampling, total=False):
    pass


class Brief(NamedTuple):
    """What is the same for every mix."""

    party: Members
    goal: Difficulty
    options: BattleOptions
    seed: int
    trials: int


class Screened(NamedTuple):
    foes: Members
    hp_lost: float
    cost: int | None
    miss: float
    """How far it is from the goal."""
    too_hard: bool
    too_easy: bool


class Findings(NamedTuple):
    screened: list[Screened]
    checked: Checked | None


def build(
    source: Source,
    goal: str | Sequence[str] = "hard",
    *,
    party: Names | None = None,
    origin: str | None = None,
    proposals: int | str = USUAL_PROPOSALS,
    most: int | str | None = None,
    set: Changes | None = None,
    **options: Unpack[Building],
) -> Build:
    """Propose different encounters for a party, which each meet a goal such as `"hard, but under 10% to lose anyone"`.

    Their `origin` is the system's `bestiary` if it has one, or else the `roster`. Each has at `most` 12 foes.
    """
    check_options(options, Building)
    roster = changed_roster(roster_of(source).with_those_named([party or []], side="party"), set, options.get("field"))
    members = read_party(roster, party)
    size = sum(copies for _, copies in members)
    wanted = option("proposals", Whole(1, MOST_PROPOSALS), proposals)
    room = max(MOST_FIGHTERS - size, 1)
    most_foes = min(USUAL_MOST_FOES, room) if most is None else option("most", Whole(1, room), most)
    seed, trials = read_seed(options.get("seed")), read_trials(options.get("trials"))
    allowed = max(wanted * MIXES_FOR_EACH_PROPOSAL, FEWEST_MIXES)
    check_fights(trials * allowed, "trials or proposals")
    foes = Foes(roster, members, _uses_bestiary(roster, origin, options.get("foes")), options)
    rules = BattleOptions(**{key: options[key] for key in BattleOptions.__annotations__ if key in options})  # type: ignore[literal-required,typeddict-item]

    def encounter(chosen: Members) -> Roster:
        return facing(foes.roster_with(list(dict(chosen))), members, chosen)

    sample = lineup_of(encounter([(foes.all[0].name, 1)]), rules).battle()
    brief = Brief(members, Difficulty(goal, partial(battle_measure, battle=sample)), rules, seed, trials)
    if strangers := [name for name in brief.goal.names if name.endswith(f".{foes.all[0].name}")]:
        raise RosterError(f"A goal can name only the party's members, and not {strangers[0]}.")
    with workers_for(options) as workers:
        screened, chosen = _search(brief, foes, Mixes(foes, size, most_foes, seed), wanted, allowed, workers)
        if not chosen:
            closest = min(screened, key=lambda one: one.miss).foes
            chosen = [_check(brief, BattlePlan(lineup_of(encounter(closest), rules).battle()), closest, workers)]
        workers.expect(0)
    found = [Proposal(number, one, encounter(one.foes)) for number, one in enumerate(chosen, 1)]
    return Build(brief.goal, found, wanted, [one.foes for one in screened], seed, trials)


def _search(
    brief: Brief, foes: Foes, mixes: Mixes, wanted: int, allowed: int, workers: Workers
) -> tuple[list[Screened], list[Checked]]:
    """Every encounter that was tried, and those that meet the goal.

    What is tried next depends only on whole waves of results, so the number of workers changes nothing.
    """
    screened, checked, topped_up = list[Screened](), dict[object, Checked](), list[Mix]()
    while (lacking := wanted - sum(not one.unmet for one in checked.values())) > 0:
        budget = _budget(foes, screened, brief.goal.likely_loss)
        dealt = chain(topped_up, islice(iter(partial(mixes.deal, budget), None), MOST_PASSED_OVER))
        still_open = (mix for one in dealt if (mix := _narrowed(one, screened)).least <= mix.most)
        if not (wave := list(islice(still_open, min(lacking, allowed, MIXES_IN_A_WAVE)))):
            break
        workers.expect(min(lacking * USUAL_TRIES, allowed) * brief.trials)
        allowed -= len(wave)
        tries = (partial(_try_mix, brief, foes.roster_with(list(dict(mix.members(1)))), mix) for mix in wave)
        topped_up = []
        for mix, findings in zip(wave, workers.run([Job(one, brief.trials) for one in tries]), strict=True):
            screened += findings.screened
            topped_up += _topped_up(mixes, mix, findings, brief.goal.likely_loss)
            if findings.checked:
                checked.setdefault(frozenset(findings.checked.foes), findings.checked)
    return screened, [one for one in checked.values() if not one.unmet]


def _uses_bestiary(roster: Roster, origin: str | None, only: Names | None) -> bool:
    """Unless told, the roster is used if it holds the first of the foes that are named."""
    if origin is None:
        first = str((only.split(",") if isinstance(only, str) else only or [""])[0]).strip().casefold()
        own = {str(name).casefold() for one in roster.creatures.values() for name in (one.name, one.side)}
        return bool(roster.system.bestiary) and first not in own
    if option("from", Choice(*ORIGINS), origin) == "roster":
        return False
    if not roster.system.bestiary:
        raise RosterError(f"{roster.system.name} has no bestiary, so encounters are built from your roster.")
    return True


def _strength_needed(hp_lost: float, wanted: float) -> float:
    """By how much to multiply the foes. Twice as many hit twice as hard for twice as long."""
    return math.sqrt(wanted / max(hp_lost, 0.02)) * (0.6 if hp_lost > 0.97 else 1)


def _budget(foes: Foes, screened: list[Screened], wanted: float) -> float | None:
    if not (highest := foes.highest_budget()):
        return None
    seen = [one.cost * _strength_needed(one.hp_lost, wanted) for one in screened if one.cost]
    return median([highest * _strength_needed(LOSS_AT_HIGHEST_BUDGET, wanted), *seen])


def _topped_up(mixes: Mixes, mix: Mix, findings: Findings, wanted: float) -> list[Mix]:
    """Where one more follower is too many, a few lesser creatures may close the gap."""
    is_met = findings.checked and not findings.checked.unmet
    easy = [one for one in findings.screened if one.too_easy and not one.too_hard and one.cost]
    if is_met or not easy or mix.is_topped_up:
        return []
    most = max(easy, key=lambda one: one.hp_lost)
    lacking = (most.cost or 0) * (_strength_needed(most.hp_lost, wanted) - 1)
    return list(islice(mixes.joining(most.foes, lacking), 1))


def _narrowed(mix: Mix, screened: list[Screened]) -> Mix:
    """Without the numbers that hold all of an encounter that was too hard, or only part of one that was too easy."""

    names = dict(mix.members(1)).keys()
    counted = ((Counter(dict(one.foes)), one) for one in screened)
    related = [(its, one) for its, one in counted if its.keys() <= names or its.keys() >= names]

    def is_open(copies: int) -> bool:
        foes = Counter(dict(mix.members(copies)))
        return not any(
            foes == its or (one.too_hard and foes > its) or (one.too_easy and foes < its) for its, one in related
        )

    left = list(filter(is_open, range(1, mix.most + 1)))
    least, most = min(left, default=1), max(left, default=0)
    return mix._replace(least=least, guess=min(max(mix.guess, least), most), most=most)


def _try_mix(brief: Brief, roster: Roster, mix: Mix, report: Callable[[int], None]) -> Findings:
    """Finding tactics is slow. Numbers are screened on some that are found quickly, and only the pick gets its own."""
    checked: dict[int, Checked] = {}
    with Workers(workers=1, progress=lambda done, _: report(min(done, brief.trials - 1))) as workers:
        first = Stage(_plan(brief, roster, mix.members(mix.guess)))
        found = judged_day([first], workers, is_a_day=False, effort=EFFORT_TO_SCREEN)[0].plan
        for _ in range(SEARCHES_FOR_A_MIX):
            screened, copies = _screen(brief, roster, mix, found, workers)
            if copies is None or copies in checked:
                break
            found = judged(_plan(brief, roster, mix.members(copies)), workers)
            checked[copies] = _check(brief, found, mix.members(copies), workers, in_full=False)
            if not checked[copies].unmet:
                break
            mix = mix._replace(guess=copies)
    return Findings(screened, next(reversed(checked.values()), None))


def _plan(brief: Brief, roster: Roster, foes: Members) -> BattlePlan:
    return BattlePlan(lineup_of(facing(roster, brief.party, foes), brief.options).battle())


def _screen(
    brief: Brief, roster: Roster, mix: Mix, found: BattlePlan | None, workers: Workers
) -> tuple[list[Screened], int | None]:
    """More foes make a harder fight, so each try rules out all the numbers on one side of it.

    A goal that sets only a most gets the largest number within it, and one that sets only a least, the smallest.
    """
    goal, screened = brief.goal, []
    low, high, copies, best = mix.least, mix.most, mix.guess, None
    while low <= high:
        foes = mix.members(copies)
        plan = borrowing_tactics(_plan(brief, roster, foes), found)
        result = fight(plan, brief.seed, min(FIGHTS_TO_SCREEN, brief.trials), workers)
        misses, lost = goal.misses(readings_of(result, goal.names)), result.sides[0].hp_lost
        too_hard, too_easy = any(miss > 0 for miss in misses), any(miss < 0 for miss in misses)
        cost = result.rating and result.rating.cost
        screened.append(Screened(foes, lost, cost, sum(map(abs, misses)), too_hard, too_easy))
        best = best if misses else copies
        if too_hard or (not misses and goal.bounds(-1)):
            high = copies - 1
        if too_easy or (not misses and goal.bounds(1)):
            low = copies + 1
        leaders = 2 * sum(number for _, number in mix.leaders)  # Each counts for about two followers.
        aimed = round((copies + leaders) * _strength_needed(lost, goal.likely_loss)) - leaders
        copies = min(max(aimed, low), high) if low <= aimed <= high or len(screened) < 3 else (low + high) // 2
    return screened, best


def _check(brief: Brief, plan: BattlePlan, foes: Members, workers: Workers, *, in_full: bool = True) -> Checked:
    """On other dice than those that it was picked by, which may have flattered it. One that misses may stop early."""
    goal = brief.goal
    result = fight(plan, brief.seed + 1, min(FIRST_CHECK, brief.trials), workers)
    if result.trials < brief.trials and (in_full or not goal.misses(readings_of(result, goal.names))):
        result = fight_on(result, brief.trials, workers)
    return checked_from(result, foes, goal.unmet(readings_of(result, goal.names)))
