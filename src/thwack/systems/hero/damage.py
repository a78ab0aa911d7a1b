"""What Hero System damage does to a target's STUN and BODY, and whether it is knocked down."""

from typing import Any

from thwack.engine import (
    Damage,
    Hazard,
    Table,
    bookkeeping,
    dropping,
    either,
    higher,
    lower,
    newly,
    plus,
    put_on,
    roll_hazard,
    rule,
    step,
    taking_damage,
)
from thwack.systems.hero.effects import HAZARD_TYPE
from thwack.systems.hero.fields import Attack, Creature, House


@rule("hero.armor_piercing", "game")
def pierced(table: Table[House], attack: Attack, name: str, defence: int) -> int:
    """Against armour piercing, every defence counts half, rounded up."""
    if not attack.armor_piercing:
        return defence
    halved = (defence + 1) // 2
    table.explain("hero.armor_piercing", lambda: f"{name} is halved: {defence} → {halved}.", when=defence > 1)
    return halved


@rule("hero.normal")
@rule(
    "hero.killing",
    rulings="The resistant defence must be of the attack's sort, physical or energy.",
    text="A killing attack's STUN and BODY are worked out like a normal one's. A target with resistant defence"
    " takes its whole defence off the STUN and the resistant part off the BODY. Any other takes it all.",
)
def after_defences(table: Table[House], attack: Attack, target: Creature, damage: int) -> tuple[int, int]:
    """A normal attack deals its damage as STUN and a third of it as BODY. The target takes `pd` off each, or `ed` if
    the attack is energy.

    Returns the STUN and BODY that the target takes.
    """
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


def suffer(
    table: Table[House], attacker: Any, cause: Attack | Hazard, target: Creature, stun: int, body: int
) -> tuple[Any, Creature]:
    """The attacker and the target. A feature that keeps the target up leaves it at least 1 STUN and 1 BODY."""
    if target.has_features or table.has_auras:
        would_drop = newly(target.losing(stun=stun, body=body).out, was=target.out)
        attacker, target, stays_up = dropping(table, attacker, cause, target, stun, when=would_drop)
        stun, body = (
            either(stays_up, lower(stun, target.stun - 1), stun),
            either(stays_up, lower(body, target.body - 1), body),
        )
    return attacker, take_damage(table, target, stun, body)


@rule("hero.stunned", "game")
def take_damage(table: Table[House], target: Creature, stun: int, body: int) -> Creature:
    """One hit for more STUN than the target's `con` stuns it, and it loses its next turn."""
    stunned = target.con is not None and stun > target.con
    table.explain(
        "hero.stunned",
        lambda: f"{stun} STUN is more than CON {target.con}: {target.name} is stunned and loses its next turn.",
        when=stunned,
    )
    return target.losing(stun=stun, body=body).but(stunned=target.stunned | stunned)


@rule(
    "hero.knockback",
    rulings="Damage counts before defences. A target that is moved also falls. A `braced` target adds its"
    " `strength` to the number. Bracing lasts until it moves.",
)
def knock_down(table: Table[House], attack: Attack, target: Creature, damage: int, natural: int) -> tuple[bool, int]:
    """A normal or killing hit knocks its target down if the damage plus the attack's three dice is at least 20 +
    `knockback_resistance`, and back 2 m for every point more. Bracing takes a move action, or none with `clinging`.
    On a field the target is moved that far, and a creature braces as its turn ends if it has half of its speed left.

    Returns whether it falls, and how many metres it goes.
    """
    if attack.kind == "mental" or not attack.knockback:
        return False, 0
    bracing = target.strength * (target.is_braced if table.has_field else target.braced)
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
    return excess >= 0, metres_back(table, excess)


@bookkeeping
def metres_back(table: Table[House], excess: int) -> int:
    return 2 * higher(excess, 0)


@rule("hero.prone", "game", rulings="It gets up as its next turn starts.")
@step
def fall_prone(table: Table[House], target: Creature, knocked_down: bool) -> Creature:
    """A target that is knocked down, and is still in the fight, has the effect `prone`. That halves its `dcv`, rounding
    up.
    """
    if not knocked_down:
        return target
    fallen = lose_footing(table, target) if table.has_field else target
    return fallen if target.out else put_on(table, fallen, "prone")


def lose_footing(table: Table[House], creature: Creature, squares: int = 0) -> Creature:
    return creature.but(bracing=False, has_moved=creature.braced)


@rule("hero.hazard", "ruling")
def suffer_hazard(table: Table[House], target: Creature, damage: Damage) -> Creature:
    """Damage that no attack brings is normal damage, with no variables and no knockback. It is `physical` unless its
    type is `energy`, `killing` or `killing energy`. Common types such as `fire` and `falling` count as the sort that
    they are. Direct damage, which has no type, only comes off STUN or BODY.
    """
    for amount, type in roll_hazard(table, damage, "hero.hazard"):
        sort = HAZARD_TYPE.parse(type or "physical")
        attack = Attack(kind="killing" if "killing" in sort else "normal", energy="energy" in sort)
        cause = Hazard(type=type)
        _, target, amount = taking_damage(table, None, cause, target, amount)
        _, target = suffer(table, None, cause, target, *after_defences(table, attack, target, amount))
    return target
