"""One Hero System attack: the roll to hit, the damage, and what physical damage does."""

from typing import NamedTuple

from thwack.engine import Die, Pool, Table, Tally, bookkeeping, higher, plus, stage
from thwack.systems.hero.fields import Attack, Creature, House, Outcome
from thwack.systems.hero.mind import mental_effect, presence_effect

FACES = (1, 2, 3, 4, 5, 6)
VARIABLES = (-1, 0, 0, 0, 0, 1)


class AttackRoll(NamedTuple):
    total: int
    variables: int


class Knockback(NamedTuple):
    down: bool = False
    metres: int = 0


ATTACK_DICE = Tally(3, (FACES, VARIABLES), AttackRoll)


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    if attack.kind == "presence":
        return presence_effect(table, target, presence_damage(table, attacker, attack))

    dc = total_dc(table, attacker, attack)
    hit, damage, knocked_down, metres = strike(table, attacker, attack, target, dc)
    if not hit:
        return Outcome(total_dc=dc, target=target)
    if attack.kind == "mental":
        md = pierced(table, attack, "MD", target.md)
        return mental_effect(table, attack, target, damage, md).but(total_dc=dc)

    stun, body = after_defences(table, attack, target, damage)
    stunned = target.con is not None and stun > target.con
    table.explain(
        "hero.stunned",
        lambda: f"{stun} STUN is more than CON {target.con}: {target.name} is stunned and loses its next turn.",
        when=stunned,
    )
    return Outcome(
        hit=True,
        total_dc=dc,
        damage=stun,
        body_damage=body,
        knocked_down=knocked_down,
        knockback=metres,
        target=target.losing(stun=stun, body=body).but(stunned=target.stunned | stunned),
    )


def total_dc(table: Table[House], attacker: Creature, attack: Attack) -> int:
    strength = attacker.strength if attack.adds_strength else 0
    cost = 1 + attack.advantages
    added = (attack.added_dc + strength) * cost.denominator // cost.numerator
    table.explain(
        "hero.added_dc",
        lambda: (
            f"{attack.dc} DC + ({plus((strength, 'Strength'), (attack.added_dc, 'added')).strip(' +')})"
            + (f" / {float(cost):g} for its advantages" if attack.advantages else "")
            + f" = {attack.dc + added} DC."
        ),
        when=attack.added_dc | strength,
        ruling=attack.advantages and attack.kind != "killing",
    )
    return attack.dc + added


@stage
def strike(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature, dc: int
) -> tuple[bool, int, bool, int]:
    """All that the same three dice decide: the hit, the damage before defences, knockdown and knockback."""
    natural, variables = table.roll("attack", ATTACK_DICE)
    if not hits(table, attacker, attack, target, natural):
        return False, 0, False, 0

    if table.house.damage == "dice":
        base = table.roll("damage", Pool((dc, Die(6))))
        table.explain("hero.damage", lambda: f"Damage {table.shown('damage')} = {base}.", house="damage")
    else:
        base = dc
        table.explain("hero.damage", lambda: f"{dc} DC deals {dc} damage.", ruling=True)
    damage = with_variables(table, base, variables)
    knockback = knock_back(table, attack, target, damage, natural)
    return True, damage, knockback.down, knockback.metres


def hits(table: Table[House], attacker: Creature, attack: Attack, target: Creature, natural: int) -> bool:
    mental = attack.kind == "mental"
    offense, defense = (attacker.omcv, target.dmcv) if mental else (attacker.ocv, target.dcv)
    total = natural + offense + attack.bonus
    hit = (natural == 18) | ((natural > 3) & (total >= 10 + defense))
    table.explain(
        "hero.attack",
        lambda: (
            f"Attack {table.shown('attack')}"
            f"{plus((offense, 'OMCV' if mental else 'OCV'), (attack.bonus, 'bonus'))}"
            f" = {total} against TN {10 + defense}: "
            + {18: "an 18 always hits.", 3: "a 3 always misses."}.get(natural, "a hit." if hit else "a miss.")
        ),
    )
    return hit


def with_variables(table: Table[House], damage: int, variables: int) -> int:
    varied = higher(damage + variables, 0)
    table.explain(
        "hero.variables",
        lambda: f"The roll's 6s and 1s make that {damage}{plus((variables, ''))} = {varied}.",
        when=variables,
    )
    return varied


@stage
def presence_damage(table: Table[House], attacker: Creature, attack: Attack) -> int:
    natural, variables = table.roll("attack", ATTACK_DICE)
    skilled = natural + attack.bonus >= 15
    table.explain(
        "hero.presence",
        lambda: (
            f"Skill roll {table.shown('attack')}{plus((attack.bonus, 'bonus'))} = {natural + attack.bonus}"
            f" against TN 15: the damage is PRE {attacker.pre}{' + 1' if skilled else ''}."
        ),
    )
    return with_variables(table, attacker.pre + skilled, variables)


@bookkeeping
def knock_back(table: Table[House], attack: Attack, target: Creature, damage: int, natural: int) -> Knockback:
    if attack.kind == "mental" or not attack.knockback:
        return Knockback()
    bracing = target.strength if target.braced else 0
    excess = damage + natural - (20 + target.knockback_resistance + bracing)
    table.explain(
        "hero.knockback",
        lambda: (
            f"Knockback {damage} damage + {natural} on the dice = {damage + natural} against TN 20"
            f"{plus((target.knockback_resistance, 'resistance'), (bracing, 'bracing'))}: knocked down"
            + (f" and {2 * excess} m back." if excess else ".")
        ),
        when=excess >= 0,
        ruling=True,
    )
    return Knockback(excess >= 0, 2 * higher(excess, 0))


def pierced(table: Table[House], attack: Attack, name: str, defence: int) -> int:
    if not attack.armor_piercing:
        return defence
    halved = (defence + 1) // 2
    table.explain("hero.armor_piercing", lambda: f"{name} is halved: {defence} → {halved}.", when=defence > 1)
    return halved


def after_defences(table: Table[House], attack: Attack, target: Creature, damage: int) -> tuple[int, int]:
    """The STUN and BODY that the target takes."""
    name = "ED" if attack.energy else "PD"
    total, resistant = (target.ed, target.resistant_ed) if attack.energy else (target.pd, target.resistant_pd)
    body = damage // 3
    if attack.kind == "killing" and not resistant:
        table.explain(
            "hero.killing",
            lambda: f"{target.name} has no resistant {name}, so it takes all {damage} STUN and {body} BODY.",
            ruling=target.resistant_pd | target.resistant_ed,
        )
        return damage, body

    against_stun = pierced(table, attack, name, total)
    killing = attack.kind == "killing"
    against_body = pierced(table, attack, f"Resistant {name}", resistant) if killing else against_stun
    stun_taken, body_taken = higher(damage - against_stun, 0), higher(body - against_body, 0)
    table.explain(
        "hero.killing" if killing else "hero.normal",
        lambda: (
            f"STUN {damage} less {name} {against_stun} leaves {stun_taken}. BODY {body} less"
            f" {'resistant ' if killing else ''}{name} {against_body} leaves {body_taken}."
        ),
    )
    return stun_taken, body_taken
