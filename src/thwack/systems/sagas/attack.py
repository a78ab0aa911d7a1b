"""One Star Wars Sagas attack, from the roll to hit to what it does to the target."""

from typing import NamedTuple

from thwack.engine import Die, Pool, Table, bookkeeping, count, higher, lower, plus
from thwack.systems.sagas.checks import endurance_check, roll_to_hit
from thwack.systems.sagas.damage import negate, pass_shield, resist, roll_damage
from thwack.systems.sagas.fields import FATAL_INJURY, LAST_STEP, Attack, Creature, House, Outcome

INJURY_DICE = Pool((1, Die(100)))
HEAVY_INJURY_DICE = Pool((3, Die(20)))


class Injury(NamedTuple):
    severity: str
    caused: bool = False
    roll: int | None = None


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    hit, critical = roll_to_hit(table, attacker, attack, target)
    if not hit:
        return Outcome(target=target)

    damage = roll_damage(table, attacker, attack, critical)
    damage, types = negate(table, attack, target, damage)
    damage, shield = pass_shield(table, target, damage)
    damage = resist(table, target, damage, types)

    if attack.stuns:
        after, injury = take_stun(table, target, damage), Injury("none")
    else:
        after = take_damage(table, target, damage)
        injury = check_for_injury(table, attack, target, damage, critical)
    after = check_stunned(table, after, damage, by_stun=attack.stuns)
    return Outcome(
        hit=True,
        critical=critical,
        damage=damage,
        severity=injury.severity,
        injury_roll=injury.roll,
        target=after.but(shield=shield, injuries=target.injuries + injury.caused),
    )


def thresholds_exceeded(target: Creature, damage: int) -> int:
    return higher(damage - 1, 0) // target.threshold


def is_fatal(target: Creature, damage: int) -> bool:
    return damage >= 2 * target.max_hp


def take_damage(table: Table[House], target: Creature, damage: int) -> Creature:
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


def take_stun(table: Table[House], target: Creature, damage: int) -> Creature:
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


def check_stunned(table: Table[House], target: Creature, damage: int, *, by_stun: bool) -> Creature:
    overwhelmed = (damage > 0) & (target.hp > 0) & (target.hp <= target.stun)
    table.explain(
        "sagas.stunned",
        lambda: f"Stun {target.stun} has reached its {target.hp} hit points: {target.name} is stunned.",
        when=overwhelmed > target.stunned,
        ruling=not by_stun,
    )
    return target.but(stunned=target.stunned | overwhelmed)


@bookkeeping
def check_for_injury(table: Table[House], attack: Attack, target: Creature, damage: int, critical: bool) -> Injury:
    if is_fatal(target, damage):
        table.explain(
            "sagas.fatal",
            lambda: (
                f'{damage} is at least twice {target.max_hp} full hit points: the injury is "{FATAL_INJURY}",'
                f" and {target.name} dies."
            ),
            ruling=True,
        )
        return Injury("fatal", caused=True)

    severity, modifier = check_massive(table, target, damage)
    heavy = attack.special == "heavy"
    heavy_blow = heavy and (critical or table.house.heavy_injury == "always") and damage > 0
    table.explain(
        "sagas.critical",
        lambda: f"A heavy {'critical' if critical else 'hit'} that deals damage causes an injury.",
        when=heavy_blow,
        ruling=True,
        house="" if critical else "heavy_injury",
    )
    if modifier is None and not heavy_blow:
        return Injury(severity)

    added = 0 if modifier is None else modifier
    total = table.roll("injury", HEAVY_INJURY_DICE if heavy else INJURY_DICE) + added
    table.explain(
        "sagas.injury",
        lambda: (
            f"Devastating Injury {table.shown('injury')}{plus((added, 'from the damage'))} = {total}:"
            f" {table.house.injury_named(total) or 'look it up on your table'}."
        ),
        ruling=heavy_blow and modifier is not None,
        house="catastrophic_modifier" if severity == "catastrophic" and modifier is not None else "",
    )
    return Injury(severity, caused=True, roll=total)


def check_massive(table: Table[House], target: Creature, damage: int) -> tuple[str, int | None]:
    """The damage's severity and, if the target fails to withstand it, the modifier to its injury."""
    if 2 * damage < target.max_hp:
        return "none", None
    severity = "catastrophic" if 4 * damage >= 3 * target.max_hp else "massive"
    table.explain(
        "sagas.massive",
        lambda: (
            f"{damage} is at least {'half' if severity == 'massive' else 'three quarters'} of {target.max_hp}"
            f" full hit points: {severity} damage."
        ),
    )
    if endurance_check(table, target, damage, "sagas.massive"):
        return severity, None
    in_full = severity == "catastrophic" and table.house.catastrophic_modifier == "full"
    return severity, damage if in_full else damage // 2
