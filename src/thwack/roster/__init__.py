"""Rosters: a game's creatures, read from a file and checked."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from thwack.display.text import plain
from thwack.engine import Creature, House, System
from thwack.engine.fields.names import fold, in_full, named, named_in_part, which_is_meant
from thwack.engine.play.at_the_table import (
    check_can_act,
    check_makes_attacks,
    is_only_a_strike,
    read_aims,
    strike_alone,
)
from thwack.engine.play.entered import Ask, CalledTotals
from thwack.engine.play.results import ActionResult, AttackResult
from thwack.engine.play.roller import Roller, Seed
from thwack.engine.rules.creature import PLAYERS_SIDES
from thwack.engine.rules.edits import usable_to_use
from thwack.engine.turn.encounter import Encounter, InFight
from thwack.errors import RosterError, quoted
from thwack.roster.files import read_parts
from thwack.roster.matchup import Features, Matchup, Pairing
from thwack.roster.parsing import notices_on, parse_parts, parse_roster
from thwack.systems import every_system

if TYPE_CHECKING:
    from thwack.engine.odds import AttackOdds
    from thwack.simulation.lineup import Sides
    from thwack.simulation.results import Simulation
    from thwack.simulation.trials import Sampling

__all__ = ["Roster", "load"]


class Roster:
    """A game's creatures and house rules. Nothing done with a roster changes it."""

    def __init__(self, system: System, house: House, creatures: Mapping[str, Creature]) -> None:
        self.system, self.house, self.creatures = system, house, creatures
        self.notices: list[str] = []
        """What a user should know of how its files were read, such as the columns that were kept as notes."""
        self.included: list[str] = []
        """The real path of each file that it includes."""
        self.in_fight: InFight | None = None
        """Set for a snapshot's."""

    def __repr__(self) -> str:
        return f"<Roster of {self.system.name}: {', '.join(self.creatures)}>"

    def creature(self, name: str) -> Creature:
        """By its name, or by words of its name alone that are not a side's."""
        sides = (fold(one.side) for one in self.creatures.values())
        is_a_side = str(name) not in self.creatures and fold(name) in sides
        return (named if is_a_side else named_in_part)(self.creatures, name, "There is no creature")

    def with_monsters(self, names: Iterable[str], side: str | None = None) -> "Roster":
        """With any of these that it lacks, from its system's bestiary. They join `side`, or else the foes."""
        bestiary = self.system.bestiary
        unknown = {fold(name): name for name in names if str(name) not in self.creatures}
        if not (bestiary and unknown and (lacking := unknown.keys() - map(fold, self.creatures))):
            return self
        known = {fold(name): name for name in bestiary.names()}
        for name in (unknown[folded] for folded in sorted(lacking - known.keys())):
            if in_full(str(name), self.creatures) not in self.creatures:
                advice = which_is_meant(name, [*self.creatures, *known.values()])
                raise RosterError(f"There is no creature {quoted(name)} in the roster or the bestiary. {advice}")
        if not (lacking := lacking & known.keys()):
            return self
        sides = (one.side for one in self.creatures.values() if one.side and not one.is_character)
        side = side or next((side for side in sides if fold(side) not in PLAYERS_SIDES), "foes")
        added = {known[folded]: {"like": known[folded], "side": side} for folded in unknown if folded in lacking}
        monsters = load(Roster(self.system, self.house, {}).to_dict(defaults=False) | {"creatures": added})
        return Roster(self.system, monsters.house, {**self.creatures, **monsters.creatures})

    def with_those_named(self, sides: object, keys: Iterable[object] = (), *, side: str | None = None) -> "Roster":
        """With any monsters that a battle's sides name, or with no sides, a key such as `wolf.count`."""
        if not self.system.bestiary:
            return self
        from thwack.roster.bestiary import newcomers_named

        return self.with_monsters(
            newcomers_named(self.creatures.values(), sides, keys, self.system.bestiary.names()), side
        )

    def matchup(
        self,
        attacker: str,
        targets: Sequence[str],
        using: str | None = None,
        set: Mapping[str, Any] | None = None,
    ) -> Matchup:
        targets = [targets] if isinstance(targets, str) else targets
        roster = self.with_monsters([attacker, *targets])
        creature, found = roster.creature(attacker), tuple(map(roster.creature, targets))
        if not found:
            raise RosterError("An attack needs a target.")
        names = [target.name for target in found]
        if len({*names}) < len(names):
            raise RosterError(f"{max(names, key=names.count)} is named twice as a target.")
        if set is None:
            return Matchup(self.system, roster.house, creature, usable_to_use(creature, using), found)
        return Pairing(self.system, roster.house, creature, using, found).matchup(set)

    def attack(
        self,
        attacker: str,
        target: str,
        *,
        using: str | None = None,
        dice: Mapping[str, Sequence[int] | str] | None = None,
        totals: Mapping[str, int | str] | None = None,
        set: Mapping[str, Any] | None = None,
        features: Features = None,
        seed: Seed = None,
        **called: Unpack[CalledTotals],
    ) -> AttackResult | ActionResult:
        """Resolve one attack, or an action that `does` several.

        `using` names the attack. `dice` and `totals` enter rolls made at the table, by name, and the rest
        are rolled here. `set` changes fields for this once: `{"special": "heavy", "target.hp": 12}`.
        `to_hit`, `hit`, `critical` and `damage` take what a player calls out, modifiers included.
        `features` are those to use although they are optional or run out: `["paladin.smite"]`.
        """
        return self.attack_each(
            attacker, [target], using=using, dice=dice, totals=totals, set=set, features=features, seed=seed, **called
        )[0]

    def attack_each(
        self,
        attacker: str,
        targets: Sequence[str],
        *,
        using: str | None = None,
        dice: Mapping[str, Sequence[int] | str] | None = None,
        totals: Mapping[str, int | str] | None = None,
        set: Mapping[str, Any] | None = None,
        features: Features = None,
        seed: Seed = None,
        ask: Ask | None = None,
        **called: Unpack[CalledTotals],
    ) -> list[AttackResult | ActionResult]:
        """Resolve one attack on several targets. `ask` supplies the faces that an entered roll still needs.

        For an action, the target `claw:NAME` aims one of its entries.
        """
        aims = read_aims([targets] if isinstance(targets, str) else targets, self.creatures.__contains__)
        names = list(dict.fromkeys(aim.name for aim in aims)) if any(aim.entry for aim in aims) else targets
        system, house, creature, attack, found = matchup = self.matchup(attacker, names, using, set)
        check_makes_attacks(house, creature, attack)
        if any(target.name == creature.name for target in found):  # It meets its own double.
            creature = creature.but(battle_place=0)
        roller = Roller(system, [one.name for one in (*found, creature)], dice=dice, totals=totals, seed=seed, ask=ask)
        encounter = Encounter((creature, *found), creature.identity, roster=self.creatures)
        encounter.named_features = matchup.features_named(features)
        if not (called or aims[1:] or aims[0].entry or features) and is_only_a_strike(
            house, creature, attack, found[0]
        ):
            return [strike_alone(house, roller, encounter, creature, attack, found[0])]
        from thwack.engine.play.named_targets import results_by_target, use_at_the_table  # These load the whole turn.
        from thwack.engine.play.scene import Playing

        playing = Playing(system, house, encounter, roller)
        by_name = {target.name: target.name for target in found}
        aimed = [aim._replace(name=named_in_part(by_name, aim.name, "There is no creature")) for aim in aims]
        notes = use_at_the_table(playing, creature.identity, attack, aimed, called).unused()
        results = results_by_target(playing, attack, found)
        results[-1].notes.extend([*roller.unused(), *notes])
        return results

    def odds(
        self,
        attacker: str,
        target: str,
        *,
        using: str | None = None,
        set: Mapping[str, Any] | None = None,
        features: Features = None,
    ) -> "AttackOdds":
        """The exact odds of one attack, and of how many rounds of it drop the target."""
        return self.odds_each(attacker, [target], using=using, set=set, features=features)[0]

    def odds_each(
        self,
        attacker: str,
        targets: Sequence[str],
        *,
        using: str | None = None,
        set: Mapping[str, Any] | None = None,
        features: Features = None,
    ) -> "list[AttackOdds]":
        """The odds against each of several targets. In `set`, `NAME.FIELD` reaches one of them."""
        from thwack.engine.odds import AttackOdds, Duel  # NumPy is slow to import, and play does without it.
        from thwack.engine.odds.tactics import own_tactics

        system, house, creature, attack, found = matchup = self.matchup(attacker, targets, using, set)
        check_can_act(creature)
        check_makes_attacks(house, creature, attack)
        chosen = matchup.features_named(features)
        duel = Duel(
            system, house, creature, attack, found[0], self.creatures, own_tactics, False, chosen, self.in_fight
        )
        return [AttackOdds(duel._replace(target=one)) for one in found]

    def simulate(
        self,
        sides: "Sides | None" = None,
        *,
        using: Mapping[str, str] | None = None,
        set: Mapping[str, Any] | None = None,
        precision: float | str | None = None,
        **options: "Unpack[Sampling]",
    ) -> "Simulation":
        """Fight a battle `trials` times, or until each side's wins are known to within `precision`.

        `sides` lists each side's creatures, and by default their `side` fields do. `using` names creatures'
        attacks. `set` changes fields: `{"boss.max_hp": 80, "knight.saber.special": "heavy"}`.
        """
        from thwack.simulation.lineup import Lineup
        from thwack.simulation.trials import simulate

        roster = self.with_those_named(sides, set if isinstance(set, Mapping) else ())
        lineup = Lineup(self.system, roster.house, roster.creatures, sides, using, options)
        return simulate(lineup.battle(set), precision, options)

    def own_effects(self) -> dict[str, Any]:
        """The effects that are not its system's, as its file defines them."""
        built_in, defined = self.system.effects_by_name, self.house.defined_effects
        return {name: one.to_dict(defaults=False) for name, one in defined.items() if built_in.get(name) != one}

    def own_features(self) -> dict[str, Any]:
        return {name: feature.to_dict(defaults=False) for name, feature in self.house.defined_features.items()}

    def to_dict(self, *, defaults: bool = True) -> dict[str, Any]:
        """The roster shaped like its file, which `load` reads back."""
        return {
            "system": self.system.name,
            "house": self.house.to_dict(defaults=defaults),
            **({"field": ground.to_dict(defaults=False)} if (ground := self.house.ground) else {}),
            **({"effects": effects} if (effects := self.own_effects()) else {}),
            **({"features": features} if (features := self.own_features()) else {}),
            "creatures": {name: creature.to_dict(defaults=defaults) for name, creature in self.creatures.items()},
        }


def load(source: str | os.PathLike[str] | Mapping[str, Any]) -> Roster:
    """Read a roster from a file, or from a mapping shaped like one. A ready-made party's name will do too."""
    if isinstance(source, Mapping):
        return Roster(*parse_roster(source))
    if not isinstance(source, str | os.PathLike):
        raise RosterError(f"A roster is a file's path or a mapping, not {quoted(source)}.")
    if isinstance(source, str) and "." not in source and (ready_made := _ready_made(source)):
        return load(ready_made)
    parts = read_parts(source)
    roster = Roster(*parse_parts(parts))
    roster.notices += map(plain, notices_on(parts, roster.house, roster.creatures.values()))
    roster.included += (os.path.realpath(part.source) for part in parts[:-1])
    for notice in roster.notices:
        import logging  # Most rosters have nothing to report, and need not wait for it.

        logging.getLogger("thwack").warning("Note: %s", notice)
    return roster


def _ready_made(name: str) -> Path | dict[str, str] | None:
    """Where no file has that name: one of a system's other starters, or just the system, for its bestiary."""
    for system in () if os.path.exists(name) else every_system():  # noqa: PTH110 - it never raises
        if name == system.name and system.bestiary:
            return {"system": system.name}
        if name in system.other_starters:
            return system.other_starters[name]
    return None
