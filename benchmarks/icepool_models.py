"""The five systems written for icepool, as a careful user would, for the benchmark's rosters.

Each model keeps only the state that decides a drop, builds its dice once, and gives a `step` from a state to a
die of states. They share no code with Thwack, so their answers are also an outside check.
"""

from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import cache
from math import ceil, log
from typing import Any, NamedTuple

import icepool
from icepool import Die, Vector, d

LEFT_TO_COME = 1e-9


class Model(NamedTuple):
    start: Hashable
    out: Hashable
    step: Callable[[Any], Any] | None
    loss: Die | None = None
    """Where the state is only hit points, and a round's loss does not depend on them: that loss."""
    first_loss: Die | None = None
    """If the first round's is another."""


def explode(die: Die, face: int) -> Die:
    """Deep enough to leave out under 1e-12, which is what Thwack promises."""
    return die.explode([face], depth=ceil(log(1e-12) / log(die.probability(face))))


def dice(formula: str) -> tuple[int, int, int]:
    count, _, rest = formula.lower().partition("d")
    sides, _, flat = rest.partition("+")
    return int(count), int(sides or 6), int(flat or 0)


def sagas(house: dict, attacker: dict, attack: dict, target: dict) -> Model:
    count, sides, flat = dice(attack["damage"])
    flat += attacker.get("level", 0) // 2 + (0 if attack.get("kind") == "ranged" else attacker.get("strength", 0))
    rolled, threshold, max_hp = count @ d(sides), target["threshold"], target["max_hp"]
    resistance = target.get("resistance", {}).get("all", 0)
    damage = [Die([0]), rolled + flat, rolled * 2 + flat]

    @cache
    def blow(condition: int) -> Die:
        needed = target["defense"] - condition - attack["bonus"]
        return d(20).map(lambda face: 2 if face == 20 else int(face > 1 and face >= needed)).map(damage.__getitem__)

    def through(rolled: int, shield: int) -> tuple[int, int]:
        wear = 0 if not rolled else 10 if rolled > shield else 5
        return max(rolled - shield - resistance, 0), max(shield - wear, 0)

    def step(state: tuple[int, int, int]) -> Any:
        hp, condition, shield = state

        def after(rolled: int) -> tuple[int, int, int]:
            dealt, left = through(rolled, shield)
            worse = condition + max(dealt - 1, 0) // threshold
            return (0, 0, 0) if dealt >= hp or worse >= 11 else (hp - dealt, worse, left)

        return blow(condition).map(after)

    if not attack.get("stun"):
        return Model((max_hp, 0, target.get("shield", 0)), (0, 0, 0), step)

    out = (-1, 0, 0, 0, 0)

    @cache
    def shakes_it_off(needed: int, condition: int) -> Die:
        return (d(20).lowest(2) if condition >= 5 else d(20)) + target.get("endurance", 0) - 2 * condition >= needed

    @cache
    def turn(stun: int, condition: int, shield: int, failures: int) -> Any:
        failed = out if failures == 2 else (stun, condition, shield, 1, failures + 1)
        passes = shakes_it_off(10 + max(stun - max_hp, 0), condition)
        return passes.map({True: (stun, condition, shield, 0, failures), False: failed})

    def stun_step(state: tuple[int, ...]) -> Any:
        stun, condition, shield, stunned, failures = state

        def after(rolled: int) -> Any:
            dealt, left = through(rolled, shield)
            worse = condition + max(dealt - 1, 0) // threshold + (dealt >= threshold)
            if worse >= 11:
                return out
            if stunned or (dealt and stun + dealt >= max_hp):
                return turn(stun + dealt, worse, left, failures)
            return stun + dealt, worse, left, 0, failures

        return blow(condition).map(after)

    return Model((0, 0, target.get("shield", 0), 0, 0), out, stun_step)


def elemental(house: dict, attacker: dict, attack: dict, target: dict) -> Model:
    pool, _, offense = dice(attack["offense"])
    blocks, _, defense = dice(target["defense"])
    count, _, flat = dice(attack["damage"])
    max_hp, bleeds = target["max_hp"], attack["type"] in ("piercing", "slashing")
    scored = pool @ Die({Vector([0, 0]): 3, Vector([1, 0]): 2, Vector([1, 1]): 1})
    score = scored.map(lambda v: 1000 if v[1] >= 4 else v[0] + offense, star=False)
    score = score.highest(2) if attack.get("advantage") else score
    blocked = blocks @ Die([0, 1]) + defense
    plain = (count @ d(6) + flat).map(lambda damage: (damage, 0))
    critical = (count @ explode(d(6).reroll([1], depth=1), 6)).highest(2) + 2 * flat
    critical = critical.map(lambda damage: (min(damage, max_hp + 1), count if bleeds else 0))

    @cache
    def blow(bloodied: bool) -> Die:
        against = blocked.lowest(2) if bloodied else blocked
        result = icepool.map(lambda a, b: 2 if a == 1000 else int(a >= b), score, against)
        return result.map({0: (0, 0), 1: plain, 2: critical}).simplify()

    def step(state: tuple[int, int]) -> Any:
        hp, bleed = state

        def after(damage: int, wound: int) -> tuple[int, int]:
            bleeding = max(bleed, wound)
            return (-1, 0) if damage + bleeding > hp else (hp - damage - bleeding, bleeding)

        return blow(3 * hp < max_hp).map(after, star=True)

    return Model((max_hp, 0), (-1, 0), step)


def rise(house: dict, attacker: dict, attack: dict, target: dict) -> Model:
    count, sides, flat = dice(attack["damage"])
    flat += attacker.get("mundane_power", 0) // 2
    max_hp, hardness = target["max_hp"], target.get("hardness", 0)
    margin = explode(d(10), 10) + attacker.get("accuracy", 0) - target["defenses"]["armor"]
    rolled = count @ d(sides)

    def lost(multiple: int) -> Any:
        if not multiple:
            return 0
        total = multiple @ rolled + flat * multiple if house.get("multiply") == "dice" else (rolled + flat) * multiple
        dealt = total.map(lambda damage: min(max(max(damage, 1) - hardness, 0), max_hp))
        return (dealt + dealt).clip(0, max_hp) if attack.get("repeats") else dealt

    loss = margin.map(lambda by: 0 if by < 0 else 1 + by // 10).map(lost).simplify()
    return Model(max_hp, 0, lambda hp: loss.map(lambda damage: max(hp - damage, 0)), loss)


def hero(house: dict, attacker: dict, attack: dict, target: dict) -> Model:
    rolled = 3 @ Die([Vector([face, (face == 6) - (face == 1)]) for face in range(1, 7)])
    base = attack["dc"] @ d(6) if house.get("damage") == "dice" else Die([attack["dc"]])
    against_body = target["resistant_pd"] if attack.get("kind") == "killing" else target["pd"]

    def damage(roll: Vector) -> Any:
        hit = roll[0] == 18 or (roll[0] > 3 and roll[0] + attacker["ocv"] >= 10 + target["dcv"])
        return base + roll[1] if hit else 0

    blow = rolled.map(damage, star=False).map(lambda n: (max(n - target["pd"], 0), max(n // 3 - against_body, 0)))

    if all(b * (target["max_stun"] + s) < s * target["max_body"] or not b for s, b in blow):
        # BODY cannot run out first, and a careful user would see that and leave it out.
        loss = blow.marginals[0]
        return Model(target["max_stun"], 0, lambda stun: loss.map(lambda lost: max(stun - lost, 0)), loss)

    def step(state: tuple[int, int]) -> Any:
        stun, body = state
        return blow.map(lambda s, b: (0, 0) if s >= stun or b >= body else (stun - s, body - b), star=True)

    return Model((target["max_stun"], target["max_body"]), (0, 0), step)


def d6(house: dict, attacker: dict, attack: dict, target: dict) -> Model:
    wild = explode(d(6), 6)
    scales = ["character", "speeder", "walker", "starfighter"]
    gap = scales.index(target.get("scale", "character")) - scales.index(attacker.get("scale", "character"))
    vehicle = "scale" in target

    def pips(code: str) -> int:
        count, _, spare = dice(code)
        return 3 * count + spare

    def roll(pips: int) -> Die:
        return (wild + (pips // 3 - 1) @ d(6) if pips >= 3 else Die([0])) + pips % 3

    skill = roll(pips(attack["skill"]) + 6 * max(gap, 0))
    margin = roll(int(pips(attack["damage"]) * Fraction(3) ** -gap)) - roll(pips(target["strength"]))
    result = margin.map(lambda by: (by >= 0) + (by >= 4) + (by >= 9) + (by >= 13) + (by >= 16))
    result = result.map(lambda band: min(band, 4 if vehicle else 3)).simplify()

    @cache
    def blow(penalty: int) -> Die:
        small = 6 * max(-gap, 0)
        dodge = max(pips(target["dodge"]) - 3 * penalty, 0) if "dodge" in target else 0
        needed = roll(dodge + small) if dodge // 3 * 7 // 2 + dodge % 3 >= 10 else roll(small) + 10
        return (skill >= needed).if_else(result, 0).simplify()

    dodges, out = "dodge" in target, (3, 0, False)

    def step(state: tuple[int, int, bool]) -> Any:
        harm, stuns, is_stunned = state

        def after(band: int) -> tuple[int, int, bool]:
            if band < 2:
                more = stuns + (band == 1 and not vehicle)
                return out if more and more >= pips(target["strength"]) // 3 else (harm, more, dodges and band == 1)
            worse = (3 if harm == 2 else max(harm, band - 1)) if vehicle else harm + 1 if band == 2 else 3
            return out if worse >= 3 else (worse, stuns, False)

        return blow(harm * (not vehicle) + is_stunned if dodges else 0).map(after)

    return Model((0, 0, False), out, step)


MODELS = {"sagas": sagas, "elemental": elemental, "rise": rise, "hero": hero, "d6": d6}


def by_mapping(model: Model) -> Iterator[float]:
    """The chance still standing after each round, by mapping a cached step over a die of states."""
    step = cache(lambda state: state if state == model.out else model.step(state))
    states = Die([model.start])
    while True:
        states = states.map(step, star=False)
        yield 1 - states.quantity(model.out) / states.denominator()


def by_adding(model: Model) -> Iterator[float]:
    """The same, by adding up the losses."""
    lost = model.loss if model.first_loss is None else model.first_loss
    while True:
        lost = lost.clip(0, model.start)
        yield 1 - lost.quantity(model.start) / lost.denominator()
        lost += model.loss


def model_of(roster: dict) -> Model:
    """Creature `a` using its attack `x` on `b`."""
    attacker, target = roster["creatures"]["a"], roster["creatures"]["b"]
    return MODELS[roster["system"]](roster.get("house", {}), attacker, attacker["attacks"]["x"], target)


def rounds_to_drop(
    roster: dict, build: Callable[[dict], Model], method: Callable[[Model], Iterator[float]]
) -> tuple[float, list[float]]:
    """The mean and the cumulative chances."""
    mean, cdf = 1.0, []
    for standing in method(build(roster)):
        mean += standing
        cdf.append(1 - standing)
        if standing < LEFT_TO_COME:
            break
    return mean, cdf


def methods(model: Model) -> list[Callable[[Model], Iterator[float]]]:
    return [method for method, needs in ((by_mapping, model.step), (by_adding, model.loss)) if needs is not None]
