"""Rough measures of a creature's attacks and actions. They only put in order what is then tried in earnest."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from thwack.dice.tree import faces_of
from thwack.engine import Attack, Creature, Grid, House, RollRequest, System, Table, put_on
from thwack.engine.rules.actions import Usable
from thwack.engine.rules.tactics import can_stand_for_each_other
from thwack.engine.turn.limits import Use, use_of
from thwack.engine.turn.moments import strike
from thwack.engine.turn.ranges import area_of, range_of
from thwack.errors import ThwackError

T = TypeVar("T")

LUCK = (0.22, 0.48, 0.72, 0.93)
"""How far up its faces each of an attacker's dice falls, in the few tries that measure an attack."""
BEST_LUCK = (0.999,)
MOST_FOES_MEASURED = 4
ANYWHERE = 10_000
UNRESOLVED = -1.0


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


def damage_of(
    system: System, house: House, user: Creature, attack: Attack, foe: Creature, lucks: Sequence[float] = LUCK
) -> float:
    """Roughly the share of a foe that one attack takes."""
    total, (left, full, _) = 0.0, foe.common.health()
    for luck in lucks:
        try:
            outcome = strike(_SetLuck(system, house, luck), user, attack, foe)
        except ThwackError:  # The foe lacks a field that it needs. If it is used all the same, the fight will say so.
            return UNRESOLVED
        lost = (left - outcome.target.common.health()[0]) / max(full, 1)
        total += 1.0 if outcome.target.out else lost + 1e-4 * outcome.damage * attack.does_harm()
    return total / len(lucks)


class Measures:
    """One creature's, against its foes."""

    def __init__(
        self, system: System, house: House, creature: Creature, foes: Sequence[Creature], grid: Grid | None
    ) -> None:
        self.system, self.house, self.creature, self.grid = system, house, creature, grid
        self.foes = sorted([foe for foe in foes if not foe.out] or foes, key=lambda foe: foe.name)
        self._damages, self._uses = dict[tuple[str, int], float](), dict[str, Use]()

    def use(self, usable: Usable) -> Use:
        if usable.name not in self._uses:
            self._uses[usable.name] = use_of(self.creature, usable, self.house.defined_effects)
        return self._uses[usable.name]

    def attacks(self, usable: Usable) -> list[Attack]:
        return self.use(usable).attacks()

    def deals_damage(self, usable: Usable) -> bool:
        return any(attack.deals_damage for attack in self.attacks(usable))

    def effects_of(self, usable: Usable) -> list[str]:
        """Those that it, or any of its parts, puts on."""
        parts = (name for entry in self.use(usable).entries for name in self.effects_of(entry.usable))
        return list(dict.fromkeys([*usable.effects_named(), *parts]))

    @cached_property
    def granted_anyway(self) -> set[str]:
        """The effects that it may have without using anything for them, and no name for what `needs` none."""
        features = self.creature.held_features.values()
        return {"", *self.creature.active_effects, *filter(None, (one.common.grants for one in features))}

    def disabling_effect(self, usable: Usable) -> str | None:
        """One that it puts on, and that would keep some foe from acting."""
        table = _SetLuck(self.system, self.house, LUCK[0])
        for name in self.effects_of(usable):
            if any(foe.common.can_act and not put_on(table, foe, name).common.can_act for foe in self.foes):
                return name
        return None

    def is_lasting(self, usable: Usable) -> bool:
        """Whether it can be used in every turn."""
        use, common = self.use(usable), usable.common
        if common.needs or common.target_if or use.sustained or use.can_be_barred or usable != common.unlimited():
            return False
        return not use.entries or any(self.is_lasting(entry.usable) for entry in use.entries)

    def range(self, usable: Usable) -> int:
        limits = (range_of(attack, self.grid) for attack in self.attacks(usable))
        return max((limit.longest if limit else ANYWHERE for limit in limits), default=0)

    def is_melee(self, usable: Usable) -> bool:
        return all((limit := range_of(attack, self.grid)) and limit.is_melee for attack in self.attacks(usable))

    def most_caught(self, usable: Usable) -> int:
        attack = self.attacks(usable)[0]
        return ANYWHERE if area_of(attack, self.grid) else attack.common.targets

    def usually_caught(self, attack: Attack) -> float:
        most = min(1 + area.size / 2, 3) if (area := area_of(attack, self.grid)) else attack.common.targets
        return min(most, len(self.foes))

    def worth(self, usable: Usable) -> float:
        """Its damage against the foes in general, counting how many it is likely to catch."""
        sorts = list(dict.fromkeys(self._sorts_of_foe.values()))[:MOST_FOES_MEASURED]
        foes = [foe for foe in self.foes if self._sorts_of_foe[foe.name] in sorts]
        return sum(
            self.usually_caught(attack) * sum(self._damage(attack, foe) for foe in foes) / max(len(foes), 1)
            for attack in self.attacks(usable)
        )

    def can_be_resolved(self, usable: Usable) -> bool:
        """False if some foe lacks a field that it needs."""
        tried = (
            damage_of(self.system, self.house, self.creature, attack, foe, BEST_LUCK)
            for attack in self.attacks(usable)
            for foe in self._foes_that_differ_in_fields
        )
        return UNRESOLVED not in tried

    @cached_property
    def _foes_that_differ_in_fields(self) -> list[Creature]:
        """One for each set of fields that a foe has. A table's keys count as fields."""

        def given(foe: Creature) -> Iterator[object]:
            for name, field in foe.stored.items():
                if not (field.in_every_system or field.state) and (value := vars(foe).get(name)) is not None:
                    yield (name, *value) if isinstance(value, dict) else name

        return list({frozenset(given(foe)): foe for foe in self.foes}.values())

    def harms_none_of(self, friends: Sequence[Creature], attack: Attack) -> bool:
        """For an area, such as fire among those who are immune to it."""
        if not area_of(attack, self.grid) or attack.common.spares_allies or attack.effects_named():
            return False
        harmed = (damage_of(self.system, self.house, self.creature, attack, one, BEST_LUCK) for one in friends)
        return attack.deals_damage and not any(harmed)

    def best_first(self, usables: Sequence[Usable]) -> list[Usable]:
        return sorted(usables, key=self.worth, reverse=True) if usables[1:] else list(usables)

    def best_against(self, foe: Creature, choices: Sequence[Any]) -> Any:
        return max(choices, key=lambda attack: self._damage(attack, foe))

    def with_those_better_against_some(self, best: Usable, others: Sequence[Usable]) -> list[Usable]:
        """It, and each attack that can stand for it and is better against some foe."""
        if not isinstance(best, Attack) or len(set(self._sorts_of_foe.values())) < 2:
            return [best]
        reach = range_of(best, self.grid), best.common.shape
        alike = [one for one in others if one is not best and can_stand_for_each_other(best, one)]
        alike = [best, *(one for one in alike if (range_of(one, self.grid), one.common.shape) == reach)]
        chosen = [self.best_against(foe, alike) for foe in self.foes] if alike[1:] else []
        return list({one.name: one for one in (best, *chosen)}.values())

    @cached_property
    def _sorts_of_foe(self) -> dict[str, int]:
        """For each foe's name, the place of the first that is like it."""
        nameless = [foe.but(name="", at=None) for foe in self.foes]
        return {foe.name: nameless.index(like) for foe, like in zip(self.foes, nameless, strict=True)}

    def _damage(self, attack: Attack, foe: Creature) -> float:
        if (key := (attack.name, self._sorts_of_foe[foe.name])) not in self._damages:
            self._damages[key] = damage_of(self.system, self.house, self.creature, attack, self.foes[key[1]])
        return self._damages[key]
