"""What Hero System mental powers and presence attacks do, and breaking free of them."""

from thwack.engine import Die, Pool, Table, end_effects, higher, lower, plus, put_on, rule, stage, step, take_off
from thwack.systems.hero.effects import holds_it
from thwack.systems.hero.fields import DEGREES, Attack, Creature, House, Outcome

BREAKOUT_DICE = Pool((3, Die(6)))


@rule("hero.mental", "page and game")
def mental_effect(table: Table[House], attack: Attack, target: Creature, rolled: int, md: int) -> Outcome:
    """A mental power's damage, less `md`, affects the target if it is at least `mental_threshold` + 3 × `effect` +
    `threshold_modifier`. Breaking out takes 15 plus the damage to spare. It costs no STUN or BODY. The levels of
    `effect` stand for the official EGO, +10, +20 and +30.
    """
    damage = higher(rolled - md, 0)
    threshold = target.mental_threshold + 3 * attack.effect + attack.threshold_modifier
    excess = damage - threshold
    table.explain(
        "hero.mental",
        lambda: (
            f"Damage {rolled}{f' less MD {md} leaves {damage}' if md else ''}, against mental threshold"
            f" {target.mental_threshold}"
            f"{plus((3 * attack.effect, 'for the effect'), (attack.threshold_modifier, 'modifier'))}:"
            f" {f'{target.name} is affected, with {excess} to spare' if excess >= 0 else 'no effect'}."
        ),
    )
    if excess < 0:
        return Outcome(hit=True, damage=damage, shrugged_off=True, target=target)
    return affect(table, target, damage, 15 + excess)


@rule(
    "hero.presence", rulings="The target is impressed, and with every 3 to spare goes on to hesitant, awed and cowed."
)
def presence_effect(table: Table[House], attack: Attack, target: Creature, damage: int) -> Outcome:
    """A presence attack cannot miss. It deals `pre`, 1 more if 3d6 + `bonus` is at least 15, and the roll's
    variables, and ignores `md`. It affects a target whose `mental_threshold` it reaches. Breaking out takes 15 plus
    half the damage to spare.
    """
    if not target.has("mental_threshold"):
        raise target.lacks("mental_threshold", "hero.presence")
    excess = damage - target.mental_threshold
    degree = lower(1 + excess // 3, len(DEGREES))
    table.explain(
        "hero.presence",
        lambda: (
            f"Damage {damage} against mental threshold {target.mental_threshold}:"
            f" {f'{target.name} is {DEGREES[degree - 1]}' if excess >= 0 else 'no effect'}."
        ),
        ruling=excess >= 0,
    )
    if excess < 0:
        return Outcome(hit=True, damage=damage, shrugged_off=True, target=target)
    outcome = affect(table, target, damage, 15 + excess // 2).but(degree=degree)
    if attack.inflicts or outcome.broke_free | target.out:
        return outcome
    return outcome.but(target=hold(table, outcome.target, degree))


def affect(table: Table[House], target: Creature, damage: int, tn: int) -> Outcome:
    broke_free = breaks_out(table, target, tn, "hero.breakout")
    after = target if broke_free else target.but(breakout_tn=higher(target.breakout_tn, tn))
    return Outcome(hit=True, damage=damage, affected=True, broke_free=broke_free, shrugged_off=broke_free, target=after)


@rule("hero.held", "page and game", rulings="A lesser degree does not replace a greater.")
@step
def hold(table: Table[House], target: Creature, degree: int) -> Creature:
    """An affected target has the attack's `inflicts` until it breaks out. After a presence attack with none, it has
    the effect named for the degree. `impressed` and `hesitant` change nothing. The `awed` take no actions and have half
    their `dcv`, rounding up, and the `cowed` take none and have `dcv` 0. The game master plays a mental power that
    inflicts nothing, so Thwack never chooses one. Neither kind of attack counts as damage dealt in a battle.
    """
    place = int(degree) - 1
    if any(target.bears(same_or_greater) for same_or_greater in DEGREES[place:]):
        return target
    for lesser in DEGREES[:place]:
        target = take_off(table, target, lesser)
    return put_on(table, target, DEGREES[place])


def set_free(table: Table[House], creature: Creature) -> Creature:
    return end_effects(table, creature, holds_it).but(breakout_tn=0)


@rule(
    "hero.breakout",
    rulings="It always tries at once. If it fails, the number stays in `breakout_tn`, unless that is higher.",
)
@stage
def breaks_out(table: Table[House], creature: Creature, tn: int, cited: str) -> bool:
    """An affected target breaks free if 3d6 + `breakout` is at least the number needed."""
    table.announce("Breakout", creature.breakout)
    total = table.roll("breakout", BREAKOUT_DICE) + creature.breakout
    table.explain(
        cited,
        lambda: (
            f"Breakout {table.shown('breakout')}{plus((creature.breakout, 'bonus'))} = {total} against TN {tn}:"
            f" {creature.name} {'breaks free' if total >= tn else 'stays affected'}."
        ),
        ruling=True,
    )
    return total >= tn
