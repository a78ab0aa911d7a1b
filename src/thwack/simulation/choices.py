"""The choices that make up a creature's tactics, and the list that follows from them. The first of each is a guess."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from thwack.engine.rules.actions import Usable
from thwack.simulation.measuring import Measures
from thwack.simulation.shortlist import shortlist

FOR_THE_FALLEN, BEFORE_ACTING, AHEAD, IN_ORDER, LAST_RESORT, AFTER_ACTING = range(6)
"""The parts of a list. What it falls back on comes between those `IN_ORDER` and the `LAST_RESORT`."""
FIRST, SECOND, FALLBACK, SAVES = ("first",), ("second",), ("fallback",), ("saves",)
"""The choices that are not about one ability: which to put ahead, what to fall back on, and whether to spend."""
KEEPS_SHOOTING, WORTH_DRAWING = ("keeps shooting",), 0.65
"""Unless it keeps shooting, an archer with a foe next to it turns to a melee attack worth this share of its bow."""
CROWDS = {f" if catches >= {foes}": foes for foes in (2, 3)}
ONLY_FOR_MOVING = {"speed", "fly"}
WORTH_USING_ON_ONE = 1.5
"""An area that runs out is kept for two foes, unless it is so many times better than the fallback on one."""

Way = tuple[tuple[int, str], ...]
"""Where an ability goes in the list, and on what condition. It may go in two places, or in none."""
Chosen = Mapping[Any, Any]


class Ability(NamedTuple):
    """An attack or action at each of its levels, such as `fireball 4` and `fireball`. They are placed together."""

    levels: list[Usable]
    ways: list[Way]
    follow_ups: list[Usable]
    """What keeps it working on later turns."""

    @property
    def cost(self) -> str:
        return self.levels[0].common.cost


class Choices:
    def __init__(self, measures: Measures) -> None:
        self._measures = measures
        self._tried = tried = shortlist(measures)
        self._lasting = [one for one in tried if measures.is_lasting(one) and measures.deals_damage(one)]
        self._fallbacks = [one for one in self._lasting if one.common.cost == "action"]
        disabling = (one for one in self._fallbacks if measures.disabling_effect(one))
        self._signature = None if measures.creature.is_character else next(disabling, None)
        """A monster that can paralyse at will does so, as a game master would have it, whatever is best."""
        abilities = ((name, self._ability(levels)) for name, levels in self._by_name().items())
        self._abilities = dict(sorted(abilities, key=lambda each: _cheapest_healing_first(each[1])))
        usable = list(filter(self._is_worth_falling_back_on, self._fallbacks))
        self._fallback_texts = {one.name: self._texts_falling_back_on(one) for one in usable}
        self._melee_texts = {one.name: self._in_melee_in_place_of(one) for one in usable}

    def options(self, *, is_a_day: bool = False) -> dict[Any, list[Any]]:
        """Each choice that there is to make, with its options."""
        ahead = [name for name, one in self._abilities.items() if one.cost == "action" and _usual_way(one)]
        spends = any(self._runs_out(one) for one in self._abilities.values())
        options: dict[Any, list[Any]] = {
            FIRST: [None, *ahead],
            SECOND: [None, *ahead] if ahead[2:] else [],
            FALLBACK: list(self._fallback_texts),
            KEEPS_SHOOTING: [False, True] if any(self._melee_texts.values()) else [],
            SAVES: [False, True] if is_a_day and spends and self._fallbacks else [],
            **{name: list(filter(self._has_foes_enough, one.ways)) for name, one in self._abilities.items()},
        }
        return {choice: its for choice, its in options.items() if its[1:]}

    def texts(self, chosen: Chosen) -> list[str]:
        """The tactics that follow from these choices, and from the guess at any others."""
        parts: list[list[str]] = [[] for _ in range(AFTER_ACTING + 1)]
        ahead = [name for name in (chosen.get(FIRST), chosen.get(SECOND)) if name in self._abilities]
        for name in dict.fromkeys([*ahead, *self._abilities]):
            ability = self._abilities[name]
            way = way if (way := chosen.get(name)) in ability.ways else ability.ways[0]
            if name in ahead:
                way = tuple((AHEAD, condition) for _, condition in way or _usual_way(ability))
            elif chosen.get(SAVES) and self._runs_out(ability):
                way = tuple(place for place in way if place[0] == FOR_THE_FALLEN)
            for part, condition in way:
                parts[part] += _written(ability, condition)
        if self._fallback_texts:
            fallback = chosen[FALLBACK] if chosen.get(FALLBACK) in self._fallback_texts else self._fallbacks[0].name
            parts[IN_ORDER] += self._melee_texts[fallback] * (not chosen.get(KEEPS_SHOOTING))
            parts[IN_ORDER] += self._fallback_texts[fallback]
        return list(dict.fromkeys(text for part in parts for text in part))

    def all_texts(self) -> Iterator[str]:
        """They are the same for any number of foes, so that another head count needs nothing compiled."""
        for ability in self._abilities.values():
            yield from (text for way in ability.ways for _, condition in way for text in _written(ability, condition))
        yield from (text for texts in (*self._fallback_texts.values(), *self._melee_texts.values()) for text in texts)

    def _has_foes_enough(self, way: Way) -> bool:
        return all(CROWDS.get(condition, 0) <= len(self._measures.foes) for _, condition in way)

    def _runs_out(self, ability: Ability) -> bool:
        return any(one.common.uses or one.common.spends for one in ability.levels)

    # Sorting what it has

    def _by_name(self) -> dict[str, list[Usable]]:
        by_name: dict[str, list[Usable]] = {}
        follow_ups = {other.name for one in self._tried for other in self._follow_ups(one)}
        for one in self._tried:
            is_plain = one in self._fallbacks and not self._inflicted_by(one) and one is not self._signature
            if not is_plain and one.name not in follow_ups:
                name = re.sub(r" \d+\b", "", one.name) if one.common.spends else one.name
                by_name.setdefault(f"{name}, as its {one.common.cost}", []).append(one)
        return by_name

    def _follow_ups(self, usable: Usable) -> list[Usable]:
        """Only what is kept up has any. A change of shape, say, is chosen apart from the attacks that need it."""
        granted = self._measures.effects_of(usable) if self._measures.use(usable).sustained else ()
        return [one for one in self._tried if one.common.needs in granted and one is not usable]

    def _inflicted_by(self, usable: Usable) -> str | None:
        attacks = self._measures.attacks(usable)
        return next(iter(attacks[0].effects_named()), None) if len(attacks) == 1 else None

    def _ability(self, levels: list[Usable]) -> Ability:
        best = levels[0]
        follow_ups = list({other.name: other for one in levels for other in self._follow_ups(one)}.values())
        if self._measures.attacks(best):
            ways = self._ways_to_attack(best, follow_ups)
        elif getattr(best, "heal", None) is not None:
            levels, ways = sorted(levels, key=_most_healed), self._ways_to_heal(best)
        else:
            ways = self._ways_to_help(best)
        return Ability(levels, list(dict.fromkeys(ways)), follow_ups)

    def _is_worth_falling_back_on(self, usable: Usable) -> bool:
        """A far weaker attack is not, unless it reaches further or does something else."""
        measures, best = self._measures, self._fallbacks[0]
        if usable is best or measures.range(usable) > measures.range(best) or measures.effects_of(usable):
            return True
        return 2 * measures.worth(usable) >= measures.worth(best)

    def _texts_falling_back_on(self, fallback: Usable) -> list[str]:
        """It, and then each that reaches further."""
        measures = self._measures
        is_the_best = fallback is self._fallbacks[0]
        alike = measures.with_those_better_against_some(fallback, self._fallbacks) if is_the_best else [fallback]
        texts, longest = [" or ".join(one.name for one in alike)], measures.range(fallback)
        for one in self._fallbacks:
            if measures.range(one) > longest:
                texts, longest = [*texts, one.name], measures.range(one)
        return texts

    def _in_melee_in_place_of(self, fallback: Usable) -> list[str]:
        measures = self._measures
        if measures.grid is None or measures.is_melee(fallback):
            return []
        good = (one for one in self._fallbacks if measures.worth(one) >= WORTH_DRAWING * measures.worth(fallback))
        return [f"{one.name} if foe_near" for one in good if measures.is_melee(one)][:1]

    # The ways to use each

    def _ways_to_attack(self, usable: Usable, follow_ups: Sequence[Usable]) -> list[Way]:
        measures, cost = self._measures, usable.common.cost
        if usable is self._signature:
            return [((IN_ORDER, f" if not target has {measures.disabling_effect(usable)}"),)]
        conditions = self._conditions_for(usable)
        if cost in ("extra", "free"):
            parts = (AFTER_ACTING, BEFORE_ACTING) if measures.deals_damage(usable) else self._times_to_help(usable)
            up_close: list[Way] = [((LAST_RESORT, " if foe_near"),)] if self._can_replace_a_shot(usable) else []
            return [*up_close, *(((part, condition),) for part in parts for condition in conditions[:2]), ()]
        fallback = next((one for one in self._lasting if one.common.cost == cost), None)
        if fallback is None or fallback is usable:
            ways: list[Way] = [((IN_ORDER, condition),) for condition in conditions]
            return [(), *ways] if usable in self._fallbacks else [*ways, ()]
        # What goes on working without taking the action is worth more than its first turn.
        worth = measures.worth(usable) * (1 + any(one.common.cost != cost for one in follow_ups))
        on_one = worth / max(measures.usually_caught(measures.attacks(usable)[0]), 1)
        if (
            measures.most_caught(usable) > 1
            and measures.foes[1:]
            and on_one < WORTH_USING_ON_ONE * measures.worth(fallback)
        ):
            conditions.sort(key=lambda condition: "catches >= 2" not in condition)
        ways = [((IN_ORDER, condition),) for condition in conditions]
        is_a_special = usable.common.recharge and measures.effects_of(usable) and not measures.creature.is_character
        if is_a_special or (worth > measures.worth(fallback) and usable not in self._lasting):
            return [*ways, ()]
        reaches_further = measures.range(usable) > measures.range(fallback) and usable not in self._fallbacks
        is_renewed = usable.common.recharge or usable in self._lasting
        return [((LAST_RESORT, conditions[0]),), *ways, ()] if reaches_further and is_renewed else [(), *ways]

    def _can_replace_a_shot(self, usable: Usable) -> bool:
        """Whether it is melee, and draws on the same uses as a ranged one that would otherwise be tried first."""
        measures, keys = self._measures, {usable.uses_key, *usable.common.spends}
        rivals = (one for one in self._tried if one.common.cost == "free" and keys & {one.uses_key, *one.common.spends})
        shots = [measures.worth(one) for one in rivals if measures.attacks(one) and not measures.is_melee(one)]
        if measures.grid is None or not shots or not measures.is_melee(usable):
            return False
        return WORTH_DRAWING * max(shots) <= measures.worth(usable) <= max(shots)

    def _conditions_for(self, usable: Usable) -> list[str]:
        measures, common = self._measures, usable.common
        if usable in self._fallbacks:
            return [f" if not target has {self._inflicted_by(usable)}"]
        if not measures.deals_damage(usable) and not measures.effects_of(usable):
            left = measures.attacks(usable)[0].effects_left(measures.house.defined_effects)
            if held := [f"not target has {effect.name}" for effect in left if effect.loses_action]:
                return [f" if {' and '.join(held)}"]
        if crowds := [condition for condition, foes in CROWDS.items() if foes <= measures.most_caught(usable)]:
            return ["", *crowds]
        if measures.deals_damage(usable) and (effect := self._inflicted_by(usable)):
            return ["", f" if not target has {effect}"]
        return ["", " if round <= 1"] if common.cost == "action" and (common.uses or common.spends) else [""]

    def _ways_to_heal(self, usable: Any) -> list[Way]:
        is_its_action = usable.cost == "action" and bool(self._fallbacks)
        if usable.on == "self":
            when_hurt: Way = ((BEFORE_ACTING if self._fallbacks else LAST_RESORT, " if hurt"),)
            return [(), when_hurt] if is_its_action else [when_hurt, ()]
        lifts: Way = ((FOR_THE_FALLEN, " if ally_down"),)
        early, late = ((*lifts, (part, " if ally_hurt")) for part in (BEFORE_ACTING, AFTER_ACTING))
        if not _most_healed(usable) and self._measures.is_lasting(usable):  # It only steadies the dying.
            return [(), lifts]
        if is_its_action and self._measures.is_lasting(usable):  # It could go on healing, and never win.
            return [lifts, early, ((BEFORE_ACTING, " if ally_hurt and round <= 4"),), ()]
        return [lifts, early, late, ()] if self._fallbacks else [late, early, lifts, ()]

    def _ways_to_help(self, usable: Usable) -> list[Way]:
        conditions = self._times_to_dodge() if usable.is_played_by_hand() else ["", " if round <= 1", " if hurt"]
        if usable.common.cost == "action":
            ways: list[Way] = [((IN_ORDER, condition),) for condition in conditions]
            return [(), *ways] if self._fallbacks or usable.is_played_by_hand() else [((LAST_RESORT, ""),), *ways, ()]
        ways = [((BEFORE_ACTING, condition),) for condition in conditions]
        ways += [((part, ""),) for part in self._times_to_help(usable)]
        return [*ways, ()] if self._is_plainly_worth_it(usable) else [(), *ways]

    def _times_to_help(self, usable: Usable) -> tuple[int, ...]:
        """What will last is put on before the attacks that it may help."""
        return (BEFORE_ACTING, AFTER_ACTING) if self._is_brief(usable) else (BEFORE_ACTING,)

    def _is_brief(self, usable: Usable) -> bool:
        effects = (self._measures.house.defined_effects[name] for name in self._measures.effects_of(usable))
        return any(effect.lasts is not None and effect.lasts < 2 for effect in effects)

    def _times_to_dodge(self) -> list[str]:
        """Nobody dodges a whole fight away, unless something that it keeps up does the fighting."""
        follow_ups = (other for one in self._tried for other in self._follow_ups(one))
        working = (
            one.common.needs for one in follow_ups if one.common.cost == "free" and self._measures.deals_damage(one)
        )
        return [" if hurt", *(f" if {effect}" for effect in working)]

    def _is_plainly_worth_it(self, usable: Usable) -> bool:
        """For help that leaves the action free. A slot spent on it, though, could not be spent on the action."""
        measures, names = self._measures, self._measures.effects_of(usable)
        effects = [measures.house.defined_effects[name] for name in names]
        changes = {key for effect in effects for key in (*effect.set, *effect.add)}
        changes_its_attacks = any(one.common.needs in names and one.common.cost == "action" for one in self._tried)
        if measures.use(usable).once_a_turn or changes_its_attacks or changes & ONLY_FOR_MOVING:
            return False
        rivals = (one for one in self._tried if one.common.cost == usable.common.cost == "extra")
        return not self._is_brief(usable) or not any(map(measures.deals_damage, rivals))


def _written(ability: Ability, condition: str) -> list[str]:
    return [*(one.name for one in ability.follow_ups), *(one.name + condition for one in ability.levels)]


def _usual_way(ability: Ability) -> Way:
    """For an action that is put ahead. Healing has places of its own."""
    return next((way for way in ability.ways if way and way[0][0] == IN_ORDER), ())


def _cheapest_healing_first(ability: Ability) -> tuple[bool, bool, int]:
    """What leaves the action free comes first, and what only steadies the dying last. Other things keep their order."""
    if getattr(ability.levels[0], "heal", None) is None:
        return False, False, 0
    return ability.cost == "action", _most_healed(ability.levels[0]) == 0, _most_healed(ability.levels[0])


def _most_healed(usable: Usable) -> int:
    heal = getattr(usable, "heal", None)
    return (heal.maximum or 0) if heal else 0
