"""The entries that a creature's tactics may have in a battle, and a first guess at which it should use."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from thwack.dice.formula import faces_of
from thwack.engine import Attack, Creature, CreatureAction, Effect, Grid, House, RollRequest, System, Table
from thwack.engine.rules.actions import Usable
from thwack.engine.rules.tactics import Tactic, can_stand_for_each_other, read_tactic
from thwack.engine.turn.limits import Use, use_of
from thwack.engine.turn.moments import strike
from thwack.engine.turn.phases import ON_ITS_TURN
from thwack.engine.turn.ranges import area_of, range_of
from thwack.errors import ThwackError

T = TypeVar("T")
Entry = tuple[Tactic, Use]

LUCK = (0.22, 0.48, 0.72, 0.93)
"""How far up its faces each of an attacker's dice falls, in the few tries that measure an attack."""
MOST_DAMAGING, MOST_OTHERS = 6, 8
"""Of each cost, so many that only deal damage are tried, and so many that do something else."""
MOST_FOES_MEASURED = 4
BEFORE_ATTACKING, ATTACKING, AFTER_ATTACKING = range(3)


class _SetLuck(Table[House]):
    """The attacker's dice all fall as high as each other, and the target's as low."""

    def __init__(self, system: System, house: House, luck: float) -> None:
        self.system, self.house, self._luck = system, house, luck

    def _roll(self, name: str, dice: RollRequest[T]) -> T:
        roll, thrown = self.system.rolls_by_name.get(name), 0
        luck = self._luck if roll is None or roll.is_attackers else 1 - self._luck

        def draw(sides: int) -> int:
            nonlocal thrown
            thrown, faces = thrown + 1, faces_of(sides)
            # Many dice fall nearer their middle, and those that explode must come to rest.
            share = luck if thrown == 1 else (luck + thrown * 0.618) % 1
            return faces[int(share * len(faces))]

        return dice.play(draw)

    def _bookkeeping(self, rule: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return rule(self, *args, **kwargs)


def damage_of(system: System, house: House, user: Creature, attack: Attack, foe: Creature) -> float:
    """Roughly the share of a foe that one attack takes. It only orders what is then tried in earnest."""
    total, (left, full, _) = 0.0, foe.common.health()
    for luck in LUCK:
        try:
            outcome = strike(_SetLuck(system, house, luck), user, attack, foe)
        except ThwackError:  # The foe lacks a field that it needs. If it is used all the same, the fight will say so.
            return -1.0
        lost = (left - outcome.target.common.health()[0]) / max(full, 1)
        total += 1.0 if outcome.target.out else lost + 1e-4 * outcome.damage * attack.does_harm()
    return total / len(LUCK)


def can_be_chosen(usable: Usable) -> bool:
    never = (ways := usable.common.target_if) and all(
        one.name == "never" and not one.negated for one in ways.conditions()
    )
    return usable.common.cost in (*ON_ITS_TURN, "legendary") and not (usable.is_played_by_hand() or never)


class Repertoire:
    """With `written` tactics, those are its entries. What a command has ordered is used as its action."""

    def __init__(
        self,
        system: System,
        house: House,
        creature: Creature,
        foes: Sequence[Creature],
        grid: Grid | None,
        written: Sequence[str] | None,
        *,
        is_ordered: bool,
    ) -> None:
        self._system, self._house, self._creature, self._grid = system, house, creature, grid
        self._foes = sorted((foe for foe in foes if not foe.out), key=lambda foe: foe.name) or list(foes)
        self._usable, self._damages = creature.usable(), dict[tuple[str, int], float]()
        self.is_open, self.is_ordered = written is None, is_ordered
        self._written = [] if written is None else list(filter(None, map(self._entry, written)))
        entries = self._written if written is not None else [self._entry(text) for text in dict.fromkeys(self._texts())]
        by_text = {entry[0].text: entry for entry in entries if entry}
        harmful = [use.attacks()[0] for _, use in by_text.values() if use.cost == "action" and use.attacks()]
        if harmful and all(area_of(attack, grid) for attack in harmful):
            by_text = {text: (tactic, _with_no_choice(use)) for text, (tactic, use) in by_text.items()}
        self._by_text, self.entries = by_text, list(by_text.values())

    def _entry(self, text: str) -> Entry | None:
        """None if it only holds a feature back."""
        features = {} if self.is_open or self.is_ordered else self._creature.held_features
        tactic = read_tactic(text, {**self._usable, **features})
        if isinstance(tactic.action, Effect):
            return None
        usable = tactic.action
        if tactic.choices[1:]:
            usable = usable.but(by_target={foe.name: self._best_against(foe, tactic.choices) for foe in self._foes})
        use = use_of(self._creature, usable, self._house.defined_effects)
        return tactic, use._replace(cost="action") if self.is_ordered else use

    # Measuring

    @cached_property
    def _sorts_of_foe(self) -> dict[str, int]:
        """For each foe's name, the place of the first that is like it."""
        nameless = [foe.but(name="", at=None) for foe in self._foes]
        return {foe.name: nameless.index(like) for foe, like in zip(self._foes, nameless, strict=True)}

    def _damage(self, attack: Attack, foe: Creature) -> float:
        if (key := (attack.name, self._sorts_of_foe[foe.name])) not in self._damages:
            self._damages[key] = damage_of(self._system, self._house, self._creature, attack, self._foes[key[1]])
        return self._damages[key]

    def _best_against(self, foe: Creature, choices: Sequence[Any]) -> Any:
        return max(choices, key=lambda attack: self._damage(attack, foe))

    def _worth(self, usable: Usable) -> float:
        """Its damage against the foes in general, counting how many it is likely to catch."""
        if len(self._chosen_of_cost[usable.common.cost]) < 2:
            return 1.0
        sorts = list(dict.fromkeys(self._sorts_of_foe.values()))[:MOST_FOES_MEASURED]
        foes = [foe for foe in self._foes if self._sorts_of_foe[foe.name] in sorts]
        return sum(
            self._caught(attack) * sum(self._damage(attack, foe) for foe in foes) / max(len(foes), 1)
            for attack in self._use(usable).attacks()
        )

    def _caught(self, attack: Attack) -> float:
        most = min(1 + area.size / 2, 3) if (area := area_of(attack, self._grid)) else attack.common.targets
        return min(most, len(self._foes))

    def _use(self, usable: Usable) -> Use:
        return use_of(self._creature, usable, self._house.defined_effects)

    # Sorting what it has

    @cached_property
    def _chosen_of_cost(self) -> dict[str, list[Usable]]:
        """Leaving out each plain attack that some action, which can always be used, does among others."""
        chosen = [one for one in self._usable.values() if can_be_chosen(one)]
        parts = {
            (entry.usable.name, one.common.cost)
            for one in chosen
            if self._is_lasting(one) and len(entries := self._use(one).entries) > 1
            for entry in entries
            # A part with a longer range than the rest is still of use by itself.
            if self._range(entry.usable) <= min(self._range(other.usable) for other in entries)
        }
        kept = [one for one in chosen if (one.name, one.common.cost) not in parts or not self._is_lasting(one)]
        return {cost: [one for one in kept if one.common.cost == cost] for cost in (*ON_ITS_TURN, "legendary")}

    def _is_lasting(self, usable: Usable) -> bool:
        """Whether it can be used in every turn."""
        use, common = self._use(usable), usable.common
        if common.needs or common.target_if or use.sustained or use.can_be_barred or usable != common.unlimited():
            return False
        return not use.entries or any(self._is_lasting(entry.usable) for entry in use.entries)

    def _range(self, usable: Usable) -> int:
        limits = (range_of(attack, self._grid) for attack in self._use(usable).attacks())
        return max((limit.longest if limit else 10_000 for limit in limits), default=0)

    def _only_damages(self, usable: Usable) -> bool:
        use = self._use(usable)
        return (
            bool(use.attacks())
            and not any(attack.effects_named() for attack in use.attacks())
            and not getattr(usable, "grants", None)
        )

    @cached_property
    def _tried(self) -> list[Usable]:
        """Of many ways to deal damage only the best are tried, and of many other things, a few of each sort."""
        tried: list[Usable] = []
        for usables in self._chosen_of_cost.values():
            harmful = sorted((one for one in usables if self._use(one).attacks()), key=self._worth, reverse=True)
            lasting = [one for one in harmful if self._is_lasting(one)]
            # The best that it can always use, and each that is next best and reaches further.
            tried += [
                one
                for place, one in enumerate(lasting)
                if place < 2 or self._range(one) > max(map(self._range, lasting[:place]))
            ]
            tried += self._alike_with(lasting[0])[1:] if lasting else []
            limited = [one for one in harmful if one not in lasting and not one.common.needs]
            tried += _spread([one for one in limited if self._only_damages(one)], MOST_DAMAGING)
            others = [
                one
                for one in (*limited, *usables)
                if not (self._only_damages(one) or one in lasting or one.common.needs)
            ]
            tried += _spread(
                list({one.name: one for one in others if self._does_something(one)}.values()),
                MOST_OTHERS,
                by_effect=True,
            )
        granted: set[str | None] = {
            name for one in tried for use in _with_entries(self._use(one)) for name in use.usable.effects_named()
        }
        granted |= {
            *self._creature.active_effects,
            *(one.common.grants for one in self._creature.held_features.values()),
        }
        following = (
            one for usables in self._chosen_of_cost.values() for one in usables if one.common.needs in granted - {None}
        )
        return list({one.name: one for one in (*tried, *following)}.values())

    def _does_something(self, usable: Usable) -> bool:
        return any(use.has_targets_of_its_own for use in _with_entries(self._use(usable)))

    def _alike_with(self, best: Usable) -> list[Usable]:
        """It, and each attack that can stand for it and is better against some foe."""
        if not isinstance(best, Attack) or len(set(self._sorts_of_foe.values())) < 2:
            return [best]
        usables = self._chosen_of_cost[best.common.cost]
        alike = [best, *(one for one in usables if can_stand_for_each_other(best, one) and self._is_lasting(one))]
        alike = [
            one
            for one in alike
            if (range_of(one, self._grid), one.common.shape) == (range_of(best, self._grid), best.common.shape)
        ]
        chosen = [self._best_against(foe, alike) for foe in self._foes] if alike[2:] else []
        return list({one.name: one for one in (best, *chosen)}.values())

    def _texts(self) -> Iterator[str]:
        yield from self._first_texts()
        for usable in self._tried:
            yield from (usable.name + condition for condition in self._conditions_for(usable))

    def _conditions_for(self, usable: Usable) -> list[str]:
        use = self._use(usable)
        if attacks := use.attacks():
            most = (
                len(self._foes) if area_of(attacks[0], self._grid) else min(attacks[0].common.targets, len(self._foes))
            )
            return [
                "",
                *(f" if catches >= {foes}" for foes in (2, 3) if foes <= most),
                *[" if ally_hurt"] * bool(use.limits),
            ]
        if getattr(usable, "heal", None) is not None:
            return [" if hurt"] if getattr(usable, "on", "") == "self" else [" if ally_down", " if ally_hurt"]
        return ["", " if round <= 1", " if hurt"]

    # The first guess

    def _first_texts(self) -> Iterator[str]:
        """Lift the fallen, do what leaves the action free, use the best that is available, and then fall back."""
        harmful = [one for one in self._tried if self._use(one).attacks()]
        helpful = sorted(
            (one for one in self._tried if one not in harmful),
            key=lambda one: (one.common.cost == "action", _size(one)),
        )
        healing = [one for one in helpful if isinstance(one, CreatureAction) and one.heal is not None]
        yield from (f"{one.name} if ally_down" for one in healing if one.on == "ally")
        for one in helpful:
            # A slot spent here could not be spent on the action.
            if (
                one.common.cost != "action"
                and not self._use(one).once_a_turn
                and (one not in healing or getattr(one, "on", "") == "self")
            ):
                yield one.name + " if hurt" * (one in healing)
        for cost in ("action", "extra", "free", "legendary"):
            yield from self._best_first([one for one in harmful if one.common.cost == cost])
        if not any(one.common.cost == "action" and self._is_lasting(one) for one in harmful):
            yield from (
                one.name + self._conditions_for(one)[-1 if one in healing else 0]
                for one in helpful
                if one.common.cost == "action"
            )

    def _best_first(self, choices: list[Usable]) -> Iterator[str]:
        """Each that is better than the one to fall back on, then that one, and then any that reach further."""
        choices = sorted(choices, key=self._worth, reverse=True)
        fallback = next(filter(self._is_lasting, choices), None)
        for one in choices[: choices.index(fallback) if fallback else None]:
            attack = self._use(one).attacks()[0]
            needs_two = (
                fallback is not None
                and self._caught(attack) > 1
                and self._worth(one) / self._caught(attack) < 1.5 * self._worth(fallback)
            )
            yield one.name + " if catches >= 2" * (needs_two and len(self._foes) > 1)
        if fallback is not None:
            yield " or ".join(one.name for one in self._alike_with(fallback))
            longest = self._range(fallback)
            for one in choices[choices.index(fallback) + 1 :]:
                if one.common.cost == "free" or (
                    self._range(one) > longest and (self._is_lasting(one) or one.common.recharge)
                ):
                    longest = self._range(one) if self._is_lasting(one) else longest
                    yield one.name

    def first_guess(self) -> tuple[Entry, ...]:
        texts = [tactic.text for tactic, _ in self._written] if not self.is_open else dict.fromkeys(self._first_texts())
        return tuple(self._by_text[text] for text in texts)

    def only_for_damage(self) -> tuple[Entry, ...]:
        """As someone would play who thinks of nothing else."""
        return tuple(entry for entry in self.first_guess() if any(attack.deals_damage for attack in entry[1].attacks()))


def _spread(usables: list[Usable], most: int, *, by_effect: bool = False) -> list[Usable]:
    """The first ones, but before any second of a sort, one of each: by what it spends, or else by what it puts on."""
    seen: dict[object, int] = {}
    ranked = []
    for place, usable in enumerate(usables):
        sort = (
            (*usable.effects_named(), usable.name.split()[0])
            if by_effect
            else (*usable.common.spends, bool(usable.common.shape))
        )
        seen[sort] = seen.get(sort, 0) + 1
        ranked.append((seen[sort], place))
    return [usables[place] for _, place in sorted(ranked)[:most]]


def _size(usable: Usable) -> int:
    heal = getattr(usable, "heal", None)
    return (heal.maximum or 0) if heal else 0


def _with_entries(use: Use) -> list[Use]:
    return [use, *(inner for entry in use.entries for inner in _with_entries(entry))]


def _with_no_choice(use: Use) -> Use:
    usable = use.usable.but(has_no_choice=True) if isinstance(use.usable, Attack) else use.usable
    return use._replace(usable=usable, entries=tuple(map(_with_no_choice, use.entries)))
