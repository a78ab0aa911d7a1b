"""Odds the slow way, to check the fast one: ordinary play, once for every way that the dice can fall."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cache, partial

import pytest

from thwack.engine import Table
from thwack.engine.batch.outcomes import Depth, outcomes_of
from thwack.engine.odds.duel import DuelEncounter, may_run_out
from thwack.engine.odds.tactics import tactics_for
from thwack.engine.play.scene import Happening, Playing, PlayScene
from thwack.engine.rules.tactics import Tactic
from thwack.engine.turn import phases
from thwack.engine.turn.actions import carry_out
from thwack.engine.turn.limits import use_of
from thwack.engine.turn.moments import strike
from thwack.engine.turn.scene import Tactics
from thwack.engine.turn.targets import BY_TACTICS


@cache
def results_of(roll):
    parts, chances, _, pack = outcomes_of(roll, Depth(1e-13))
    values = zip(*(part.tolist() for part in parts), strict=True)
    return [(pack(value) if pack else value[0], p) for value, p in zip(values, chances.tolist(), strict=True)]


class Scripted(Table):
    def __init__(self, system, house, script):
        self.system = system
        self.house, self.script, self.place, self.chance = house, script, 0, 1.0
        self.has_several_attacks = False

    def choose(self, options):
        if self.place == len(self.script):
            self.script.append(list(options()))
        value, chance = self.script[self.place][-1]
        self.place, self.chance = self.place + 1, self.chance * chance
        return value

    def _roll(self, name, roll):
        if name == "injury":  # Sagas only reports this d100. If a rule came to read it, the odds would disagree.
            return self.choose(lambda: [(results_of(roll)[end][0], 0.5) for end in (0, -1)])
        return self.choose(lambda: results_of(roll))

    def _stage(self, rule, args, kwargs):
        if any(getattr(arg, "has_features", False) for arg in args):  # It may return creatures, which have no hash.
            return rule(self, *args, **kwargs)

        def merged():
            results, values = defaultdict(float), {}
            for value, chance in every_way(
                self.system, self.house, lambda table: rule(table, *args, **kwargs), around=self.around
            ):
                key = tuple(map(_as_key, value)) if isinstance(value, tuple) else _as_key(value)
                results[key] += chance
                values[key] = value
            return [(values[key], chance) for key, chance in results.items()]

        return self.choose(merged)


def _as_key(value):
    return value if isinstance(value, Hashable) else repr(value)


def every_way(system, house, rule, *args, around=Table.around):
    script = []
    while True:
        table = Scripted(system, house, script)
        table.around = around
        yield rule(table, *args), table.chance
        while script and len(script[-1]) == 1:
            script.pop()
        if not script:
            return
        script[-1].pop()


class EveryWay(PlayScene):
    """The scene of ordinary play, where each step's result is the next on a script that runs through them all."""

    def _step(self, key, rule):
        """`rule(table)` returns the creatures that it changes, and what an attack did."""
        table, encounter = self.playing.roller, self.playing.encounter
        if encounter.is_over():
            return
        key = (key, self._actor, self._target, encounter.turn, encounter.round, state_of(encounter, self.playing.exact))
        if key not in self.playing.steps:
            merged = {}
            for (creatures, did), chance in every_way(table.system, table.house, rule, around=encounter):
                merged.setdefault(
                    (*(key_of(one, self.playing.exact) for one in creatures), did), [(creatures, did), 0.0]
                )[1] += chance
            self.playing.steps[key] = list(merged.values())
        creatures, did = table.choose(lambda: self.playing.steps[key])
        for creature in creatures:
            encounter.put(creature)
        self.playing.happenings.extend([did] if did else [])

    def _play(self, before, rule, *args, has_target=False):
        self._step((rule, self.step, *filter(callable, args)), lambda table: ([rule(table, *args)], None))

    def play_on_both(self, rule, *args):
        both = self.actor, self.target
        self._step((rule, self.step), lambda table: (rule(table, *both, *args), None))

    def strike(self, attack):
        attacker, target = self.actor, self.target

        def rule(table):
            outcome = strike(table, attacker, attack, target)
            events = {"hit": outcome.hit, "critical": outcome.critical, "out": outcome.target.out}
            events = tuple((name, bool(did)) for name, did in (events | outcome.chances(target)).items())
            return [outcome.attacker or attacker, outcome.target], (
                outcome.damage,
                events,
            ) if self.playing.exact else None

        self._step((attack.name, attack.one_of), rule)


class Duelling(DuelEncounter):
    def is_over(self):
        return bool(self.get(1).out)


def key_of(creature, exact):
    """Unless it must be `exact`, creatures that differ only in a built-in system's bookkeeping are the same."""
    if creature.out and creature.identity == 1:
        return None
    is_built_in = type(creature).__module__.startswith("thwack.")
    names = [name for name, field in creature.stored.items() if exact or not (field.bookkeeping and is_built_in)]
    values = (vars(creature).get(name) for name in names if creature.stored[name].state or not is_built_in)
    return repr([sorted(value) if isinstance(value, frozenset) else value for value in values]), repr(
        [(name, *active[1:]) for name, active in creature.active_effects.items()]
    )


def state_of(encounter, exact):
    return tuple(key_of(creature, exact) for creature in encounter.everyone())


def play_every_way(duel, creatures, round, play, steps, *, exact=False):
    """The two creatures after `play(attacker's scene, target's scene)`, and what the attacks did, with each chance."""

    def once(table):
        encounter = Duelling(creatures, duel, 0)
        encounter.round = round
        playing = Playing(duel.system, duel.house, encounter, table)
        playing.steps, playing.exact = steps, exact
        play(EveryWay(playing, 0), EveryWay(playing, 1))
        return encounter, [did for did in playing.happenings if not isinstance(did, Happening)]

    return every_way(duel.system, duel.house, once)


OWN_TACTICS = {}


def tactics_of(duel, attacker, encounter):
    """What is asked about if it can be used, and otherwise its own."""
    use = use_of(attacker, duel.attack, duel.house.defined_effects, is_entry=True)._replace(cost="action")

    def is_available(use):
        within = all(attacker.used_up.get(key, 0) + amount <= most for key, amount, most, _ in use.limits)
        within = within and not (use.sustained and encounter.is_sustaining(attacker))
        status, needs = encounter.status(attacker), use.usable.common.needs
        has_target = use.has_targets_of_its_own and BY_TACTICS.has_target(status, use.usable)
        return within and (not needs or attacker.bears(needs)) and (has_target or any(map(is_available, use.entries)))

    if not may_run_out(duel) or (is_available(use) and not duel.by_tactics):
        return Tactics(((Tactic("", (duel.attack,)), use),))
    if OWN_TACTICS.get("duel") is not duel:
        own = tactics_for(duel.system, duel.house, duel.attacker, duel.target)
        OWN_TACTICS.update(duel=duel, tactics=own._replace(by_lot=False))
    return OWN_TACTICS["tactics"]


def whole_round(duel, attacker, target):
    encounter = attacker.playing.encounter
    encounter.turn = 0
    phases.start_turn(attacker)
    tactics = tactics_of(duel, attacker.actor, encounter)
    attacker.playing.tactics_of = lambda one: tactics
    phases.act(attacker)
    phases.end_turn(attacker)
    encounter.turn = 1
    phases.start_turn(target)
    phases.end_turn(target)


def assert_odds_are_right(odds, rounds=6):
    duel = odds.duel
    start = [one.but(battle_place=place) for place, one in enumerate((duel.attacker, duel.target))]
    use = use_of(duel.attacker, duel.attack, duel.house.defined_effects, is_entry=True)

    def one_use(attacker, target):
        if duel.is_one_strike:
            attacker.playing.encounter.is_over = lambda: False  # One that has fallen can still be struck.
            attacker.at(1).strike(duel.attack)
        elif duel.by_tactics:
            attacker.playing.tactics_of = lambda one: tactics_of(duel, one, attacker.playing.encounter)
            phases.act(attacker)
        else:
            carry_out(attacker, use._replace(cost="free"))

    events, pmf = defaultdict(float), defaultdict(float)
    for (_, attacks), chance in play_every_way(duel, start, 1, one_use, {}, exact=True):
        pmf[sum(damage for damage, _ in attacks)] += chance
        for name in {name for _, did in attacks for name, _ in did}:
            events[name] += chance * any(dict(did).get(name) for _, did in attacks)
    reported = {"hit": odds.hit, "critical": odds.critical, "out": odds.out} | odds.chances
    assert reported == pytest.approx(dict.fromkeys(("hit", "critical", "out"), 0) | events, abs=1e-10)
    assert {damage: odds.damage.pmf.get(damage, 0) for damage in pmf} == pytest.approx(pmf, abs=1e-10)

    creatures, steps, reads_round = (
        {"start": start},
        {},
        "round" in str([(one.common.tactics, one.held_features) for one in start]),
    )

    @cache
    def after_a_round(key, round):
        following = defaultdict(float)
        for (encounter, _), chance in play_every_way(duel, creatures[key], round, partial(whole_round, duel), steps):
            after = None if encounter.is_over() else state_of(encounter, exact=False)
            creatures[after] = list(encounter.everyone())
            following[after] += chance
        return following

    states, cdf = {None if duel.target.out else "start": 1.0}, []
    for round in range(1, rounds + 1):
        following = defaultdict(float)
        for key, chance in states.items():
            for after, p in ({None: 1.0} if key is None else after_a_round(key, round if reads_round else 1)).items():
                following[after] += chance * p
        states = following
        cdf.append(states[None])
    listed = odds.rounds_to_drop.cdf
    assert (listed + listed[-1:] * rounds)[:rounds] == pytest.approx(cdf, abs=2e-9)
