"""One Star Wars Sagas attack or hazard, from the roll to hit to what it does to the target."""

from thwack.engine import (
    Damage,
    Table,
    count,
    higher,
    hits,
    lower,
    newly,
    roll_hazard,
    rule,
    taking_damage,
    unless_it_stays_up,
)
from thwack.systems.sagas.damage import (
    added_to_call,
    called_damage,
    halve_for_area,
    negate,
    pass_shield,
    resist,
    resist_critical,
    roll_damage,
)
from thwack.systems.sagas.dying import finish_off
from thwack.systems.sagas.fields import DAMAGE_TYPE, LAST_STEP, Attack, Creature, House, Outcome
from thwack.systems.sagas.injury import Injury, check_for_injury, is_fatal
from thwack.systems.sagas.to_hit import roll_to_hit


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    attacker, attack, target, hit, critical, caught_in_area = roll_to_hit(table, attacker, attack, target)
    if not (hit or caught_in_area):
        return Outcome(attacker=attacker, target=target)
    if caught_in_area and target.has_cover:
        table.explain("sagas.area", lambda: f"{target.name} has cover, and takes nothing from the miss.")
        return Outcome(attacker=attacker, target=target)

    attacker, attack, target = hits(table, attacker, attack, target, when=hit)
    if attack.called.damage is None:
        damage = roll_damage(table, attacker, attack, critical)
    else:
        damage = called_damage(table, attacker, attack, target, attack.called.damage)
        damage += added_to_call(table, attack)
    if caught_in_area:
        damage = halve_for_area(table, damage)
    return deal(table, attacker, attack, target, damage, hit=hit, critical=critical)


@rule("sagas.hazard", "ruling")
def suffer_hazard(table: Table[House], target: Creature, damage: Damage) -> Creature:
    """Damage that no attack brings is taken like an ordinary hit, with no modifiers. The type `stun` makes it stun
    damage. Where it has parts of different types, each is a hit of its own. Direct damage, which has no type,
    changes hit points and leaves the shield, the track and injuries alone.
    """
    for amount, type in roll_hazard(table, damage, "sagas.hazard"):
        types = frozenset(() if type in (None, "stun") else [DAMAGE_TYPE.parse(type)])
        target = deal(table, None, Attack(types=types, stun=type == "stun"), target, amount).target
    return target


def deal(
    table: Table[House],
    attacker: Creature | None,
    attack: Attack,
    target: Creature,
    damage: int,
    *,
    hit: bool = True,
    critical: bool = False,
) -> Outcome:
    attacker, target, damage = taking_damage(table, attacker, attack, target, damage)
    damage, types = negate(table, attack, target, damage)
    damage, shield = pass_shield(table, target, damage)
    damage = resist(table, attack, target, damage, types)
    if critical and target.criticals == "resistant":
        damage = resist_critical(table, damage, "damage")

    if attack.stuns:
        after, injury = take_stun(table, target, damage), Injury("none")
    else:
        after = take_damage(table, target, damage)
        injury = check_for_injury(table, attack, target, damage, hit=hit, critical=critical)
        after = finish_off(table, target, after, damage)
    attacker, after = unless_it_stays_up(table, attacker, attack, target, after, damage, still_standing)
    after = check_stunned(table, after, damage, by_stun=attack.stuns)
    return Outcome(
        hit=hit,
        critical=critical,
        damage=damage,
        severity=injury.severity,
        injury_roll=injury.roll,
        attacker=attacker,
        target=after.but(shield=shield, injuries=target.injuries + injury.caused, negating=False),
    )


def still_standing(before: Creature, after: Creature) -> dict[str, int]:
    return {"hp": higher(after.hp, 1), "condition": lower(after.condition, LAST_STEP - 1), "dead": False}


def thresholds_exceeded(target: Creature, damage: int) -> int:
    return higher(damage - 1, 0) // target.threshold


@rule("sagas.threshold")
def take_damage(table: Table[House], target: Creature, damage: int) -> Creature:
    """The damage dealt comes off `hp`, which can go below 0. Each multiple of `threshold` that it is greater than
    moves the target a step down the track and costs its apparel 5 hit points, down to 0.
    """
    steps = thresholds_exceeded(target, damage)
    after = target.but(
        hp=target.hp - damage,
        condition=lower(target.condition + steps, LAST_STEP),
        apparel_hp=higher(target.apparel_hp - 5 * steps, 0),
        dead=target.dead | is_fatal(target, damage),
    )

    def explanation() -> str:
        text = f"{damage} damage takes hit points {target.hp} → {after.hp}"
        if not steps:
            return f"{text}, and does not exceed threshold {target.threshold}."
        apparel = f", apparel {target.apparel_hp} → {after.apparel_hp}" if target.apparel_hp else ""
        times = f" {steps} times" if steps > 1 else ""
        return (
            f"{text}, and exceeds threshold {target.threshold}{times}:"
            f" condition {target.condition} → {after.condition}{apparel}."
        )

    table.explain("sagas.threshold", explanation, when=damage)
    return after


@rule(
    "sagas.stun",
    rulings="The first step adds to the others, unless the house rule `stun_steps` says otherwise. Stun damage is"
    " resisted as usual, never injures and spares apparel.",
)
def take_stun(table: Table[House], target: Creature, damage: int) -> Creature:
    """Stun damage goes on the `stun` tracker and not on hit points. Nothing is immune to it. Reaching `threshold`
    moves the target one step, on top of a step for each multiple exceeded. Changing a weapon's setting is a swift
    action.
    """
    reached = damage >= target.threshold
    exceeded = thresholds_exceeded(target, damage)
    steps = exceeded + reached if table.house.stun_steps == "extra" else higher(exceeded, reached)
    after = target.but(stun=target.stun + damage, condition=lower(target.condition + steps, LAST_STEP))
    table.explain(
        "sagas.stun",
        lambda: (
            f"{damage} stun damage takes the tracker {target.stun} → {after.stun}, and against threshold"
            f" {target.threshold} is {count(int(steps), 'step', spelled=True)} down the track"
            + (f": condition {target.condition} → {after.condition}." if steps else ".")
        ),
        when=damage,
        ruling=exceeded,
        house="stun_steps",
    )
    return after


@rule("sagas.stunned", rulings="Ordinary damage checks this too.")
def check_stunned(table: Table[House], target: Creature, damage: int, *, by_stun: bool) -> Creature:
    """A target that is damaged and still has hit points, but no more of them than its `stun`, is stunned."""
    overwhelmed = (damage > 0) & (target.hp > 0) & (target.hp <= target.stun)
    table.explain(
        "sagas.stunned",
        lambda: f"Stun {target.stun} has reached its {target.hp} hit points: {target.name} is stunned.",
        when=newly(overwhelmed, was=target.stunned),
        ruling=not by_stun,
    )
    return target.but(stunned=target.stunned | overwhelmed)
