"""Questions about one attack or one whole turn, answered exactly."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from thwack.engine import Choice, count, spoken
from thwack.engine.fields.names import fold
from thwack.engine.odds import AttackOdds, Duel
from thwack.engine.odds.attack_odds import odds_of_similar
from thwack.engine.odds.left_out import LeftOut, left_out_in_words, left_out_of
from thwack.engine.odds.several_attacks import damage_by_round
from thwack.engine.odds.tactics import own_tactics, with_best_tactics
from thwack.engine.play.at_the_table import check_can_act, check_makes_attacks
from thwack.engine.turn.limits import use_of
from thwack.errors import FieldError, NoSuchAttack, RosterError, nearest, quoted
from thwack.fight.fight import roster_of
from thwack.lab.question import Changes, Dial, Measure, Question, Reading, Readings, Source, dial_on, table_of, unsigned
from thwack.roster import Roster
from thwack.roster.matchup import TACTICS, Features, Pairing
from thwack.simulation.workers import Job, Workers

ATTACK, TARGET = "with", "target"
"""Keys that pick the attack and the target, so that these can be varied like fields."""

BLOCK = 500
"""Cases that are worked out together. It never depends on the workers, so neither do the last digits."""

MEASURES = {
    measure.name: measure
    for measure in (
        Measure("rounds", "Rounds to drop", is_chance=False, lower_is_better=True, follows_the_fight=True),
        Measure("median", "Median rounds to drop", is_chance=False, lower_is_better=True, follows_the_fight=True),
        Measure("damage", "Mean damage", is_chance=False),
        Measure("hit", "Hit"),
        Measure("critical", "Critical"),
        Measure("out", "Out in one"),
        Measure("never", "Never drops", lower_is_better=True, follows_the_fight=True),
    )
}
_OTHER_NAMES = {"rounds_to_drop": "rounds", "drop": "out", "crit": "critical"}
_DAMAGE_OVER = r"damage_over_([1-9]|1\d|20)"
_OUT_BY = r"out_by_([1-9]\d{0,2}|1000)"


class DuelQuestion(Question):
    usual_measures = ("rounds", "damage", "hit", "out")

    def __init__(
        self,
        roster: Roster,
        attacker: str,
        targets: str | Sequence[str],
        using: str | Sequence[str] | None,
        fixed: Changes | None,
        features: Features = None,
    ) -> None:
        self._features, self._left_out = features, dict[LeftOut, None]()
        self._roster, self.fixed = roster, table_of(fixed, "set")
        self.attacker = roster.creature(attacker)
        self.targets = list(dict.fromkeys(roster.creature(name).name for name in _names(targets)))
        self.attacks: list[str] = list(dict.fromkeys(map(self._as_spelled, _names(using) or [None])))
        self._pairings: dict[tuple[str, str], Pairing] = {}
        attack = f"'s {self.attacks[0]}" if len(self.attacks) == 1 else ""
        target = self.targets[0] if len(self.targets) == 1 else count(len(self.targets), "target")
        self.title = f"{self.attacker.name}{attack} on {target}"

    def _as_spelled(self, name: str | None) -> str:
        """One that the attacker lacks may yet come with a change, as a third attack does with a level."""
        if name is None:
            return self.attacker.usable_named(None).name
        known = {fold(one): one for one in (TACTICS, *self.attacker.usable())}
        return known.get(fold(name), str(name))

    @property
    def _fixed_fields(self) -> Changes:
        return {key: value for key, value in self.fixed.items() if key not in (TARGET, ATTACK)}

    def _pairing(self, targets: Sequence[str], using: str | None) -> Pairing:
        roster = self._roster
        found, absent = ([*map(roster.creature, names)] for names in (targets, self.targets))
        return Pairing(roster.system, roster.house, self.attacker, using, found, absent=absent, or_tactics=True)

    def dial(self, key: str) -> Dial:
        if key in (ATTACK, TARGET):
            attacks = dict.fromkeys([*self.attacker.usable(), *self.attacks, TACTICS])
            names = attacks if key == ATTACK else self._roster.creatures
            return Dial(key, (key,), Choice(*names), (self.attacks if key == ATTACK else self.targets)[0])
        pairing = self._pairing(self.targets, self.attacks[0])
        address = pairing.keys.locate(unsigned(key))
        try:
            matchup = self.as_it_stands(lambda fixed: pairing.matchup(self._fixed_fields if fixed else {}))
        except NoSuchAttack:
            matchup = self._pairing(self.targets, TACTICS).matchup()
            address = address._replace(attack=TACTICS) if address.attack == fold(self.attacks[0]) else address
        return dial_on(matchup.record_at(address), address, key)

    def case(self, changes: Changes) -> Duel:
        chosen = {TARGET: self.targets[0], ATTACK: self.attacks[0], **self.fixed, **changes}
        tables = ({key: its[key] for key in its if key not in (TARGET, ATTACK)} for its in (self.fixed, changes))
        if (pair := (chosen[TARGET], chosen[ATTACK])) not in self._pairings:
            self._pairings[pair] = self._pairing([chosen[TARGET]], chosen[ATTACK])
        system, house, attacker, weapon, (found,) = matchup = self._pairings[pair].matchup(*tables)
        check_can_act(attacker)
        check_makes_attacks(house, attacker, weapon)
        by_tactics = weapon.name not in attacker.usable()
        chosen_features = matchup.features_named(self._features, absent=[*map(fold, self.targets)])
        roster, in_fight = self._roster.creatures, self._roster.in_fight
        return Duel(system, house, attacker, weapon, found, roster, own_tactics, by_tactics, chosen_features, in_fight)

    def in_tactics(self, target: str) -> list[str]:
        """The names of all that the attacker's tactics may use against a target."""
        duel = self.case({ATTACK: TACTICS, TARGET: target})
        tactics = own_tactics(duel)
        return [one.name for tactic, _ in tactics.entries for one in tactic.choices]

    def measure(self, name: str, case: Duel) -> Measure:
        key = _OTHER_NAMES.get(fold(name), fold(name))
        if key in MEASURES:
            return MEASURES[key]
        if rounds := re.fullmatch(_OUT_BY, key):
            return Measure(key, f"Out by round {rounds[1]}", follows_the_fight=True)
        if rounds := re.fullmatch(_DAMAGE_OVER, key):
            label = f"Damage a round, over {count(int(rounds[1]), 'round')}"
            return Measure(key, label, is_chance=False, follows_the_fight=True)
        chances = AttackOdds(case).chances
        if key in chances:
            return Measure(key, spoken(key).capitalize())
        advice = nearest(key, [*MEASURES, "out_by_3", "damage_over_3", *chances])
        raise FieldError(f"An attack has no measure {quoted(name)}. {advice}")

    def read(self, cases: Sequence[Duel], measures: Sequence[Measure], workers: Workers) -> list[Readings]:
        names = [measure.name for measure in measures]
        kinds = {(duel.attack.name, duel.target.name, *duel.attacker.held_features): duel for duel in cases}
        self._left_out |= {one: None for duel in kinds.values() for one in left_out_of(duel)}
        blocks = [cases[start : start + BLOCK] for start in range(0, len(cases), BLOCK)]
        results = workers.run([Job(partial(_read_block, block, names), len(block)) for block in blocks])
        return [readings for block in results for readings in block]

    def details(self) -> dict[str, Any]:
        left_out = [one._asdict() for one in self._left_out]
        return {"attacker": self.attacker.name, "attacks": self.attacks, "targets": self.targets} | (
            {"left_out": left_out} if left_out else {}
        )

    def remarks(self, *, in_words: bool) -> list[str]:
        return list(left_out_in_words([*self._left_out], typed=not in_words))


def with_duellists(source: Source, attacker: object, targets: object) -> Roster:
    """The roster, with any of these that it lacks from the bestiary."""
    return roster_of(source).with_monsters([str(attacker), *_names(targets)])


def ways_to_attack(roster: Roster, attacker: str) -> list[str]:
    """Its attacks, its actions that attack, and its tactics if they can come to more than any one of those."""
    creature, effects = roster.creature(attacker), roster.house.defined_effects
    harmful = [one for one in creature.usable().values() if use_of(creature, one, effects).attacks()]
    entries = {fold(name) for action in creature.roster_actions.values() for name in action.does}
    # One ray of a spell is no choice by itself. Such parts cost a reaction, so that tactics pass them over.
    harmful = [one for one in harmful if not (one.common.cost == "reaction" and fold(one.name) in entries)]
    # Nor is a smite, which only joins another attack's hit.
    harmful = [one for one in harmful if not (one.is_played_by_hand() and one.uses_key in creature.held_features)]
    is_plain = all(one.common.cost == "action" and one == one.common.unlimited() for one in harmful)
    has_whole_turn = harmful and (creature.common.tactics or (harmful[1:] and not is_plain))
    return [one.name for one in harmful] + [TACTICS] * bool(has_whole_turn)


def _names(given: object) -> list[Any]:
    if not isinstance(given, Sequence | None):
        raise RosterError(f"Give a name or a list of names, not {quoted(given)}.")
    return [given] if isinstance(given, str) else list(given or ())


def _read_block(duels: Sequence[Duel], names: list[str], report: Callable[[int], None]) -> list[Readings]:
    over = {name: int(found[1]) for name in names if (found := re.fullmatch(_DAMAGE_OVER, name))}
    block: dict[int, Readings] = {}
    for index, odds in odds_of_similar(duels if len(over) == len(names) else list(map(with_best_tactics, duels))):
        values = {
            name: _damage_over(duels[index], over[name]) if name in over else _value(odds, name) for name in names
        }
        block[index] = {name: Reading(value) for name, value in values.items()}
        report(len(block))
    return [block[index] for index in range(len(duels))]


def _damage_over(duel: Duel, rounds: int) -> float:
    return fmean(damage_by_round(with_best_tactics(duel, rounds), rounds))


def _value(odds: AttackOdds, name: str) -> float:
    if name == "damage":
        return odds.damage.mean
    if name in ("hit", "critical", "out"):
        return float(getattr(odds, name))
    if name in MEASURES:
        rounds: float | None = getattr(odds.rounds_to_drop, "mean" if name == "rounds" else name)
        if rounds is None:
            return math.inf
        return float(rounds) if isinstance(rounds, int) and rounds > 2**53 else rounds  # Charts take no longer int.
    if within := re.fullmatch(_OUT_BY, name):
        return odds.rounds_to_drop.cdf[: int(within[1])][-1]
    return odds.chances.get(name, 0.0)
