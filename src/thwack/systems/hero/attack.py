"""One Hero System attack: the roll to hit, and the damage that follows from the same dice."""

from typing import NamedTuple

from thwack.engine import Die, Pool, Table, Tally, higher, lower, plus, rule, stage
from thwack.systems.hero.damage import after_defences, fall_prone, knock_down, pierced, take_damage
from thwack.systems.hero.fields import Attack, Creature, House, Outcome
from thwack.systems.hero.mind import mental_effect, presence_effect

FACES = (1, 2, 3, 4, 5, 6)
VARIABLES = (-1, 0, 0, 0, 0, 1)


class AttackRoll(NamedTuple):
    total: int
    variables: int


ATTACK_DICE = Tally(3, (FACES, VARIABLES), AttackRoll)


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    if attack.kind == "presence":
        return presence_effect(table, attack, target, presence_damage(table, attacker, attack))

    dc = total_dc(table, attacker, attack)
    hit, damage, knocked_down, metres = strike(table, attacker, attack, target, dc)
    if not hit:
        return Outcome(total_dc=dc, target=target)
    if attack.kind == "mental":
        md = pierced(table, attack, "MD", target.md)
        return mental_effect(table, attack, target, damage, md).but(total_dc=dc)

    stun, body = after_defences(table, attack, target, damage)
    return Outcome(
        hit=True,
        total_dc=dc,
        damage=stun,
        body_damage=body,
        knocked_down=knocked_down,
        knockback=metres,
        target=fall_prone(table, take_damage(table, target, stun, body), knocked_down),
    )


@rule("hero.added_dc", rulings="This holds for every attack with advantages, and not only killing ones.")
def total_dc(table: Table[House], attacker: Creature, attack: Attack) -> int:
    """Damage classes from `added_dc` and Strength must pay for the attack's advantages too, so they are divided by 1
    + `advantages` before they join its `dc`. Unless `advantages` is given, killing and armour piercing are 1/2 each.
    """
    strength = attacker.strength if attack.adds_strength else 0
    cost = 1 + attack.total_advantages
    added = (attack.added_dc + strength) * cost.denominator // cost.numerator
    table.explain(
        "hero.added_dc",
        lambda: (
            f"{attack.dc} DC + ({plus((strength, 'Strength'), (attack.added_dc, 'added')).strip(' +')})"
            + (f" / {float(cost):g} for its advantages" if cost != 1 else "")
            + f" = {attack.dc + added} DC."
        ),
        when=attack.added_dc | strength,
        ruling=cost != 1 and attack.kind != "killing",
    )
    return attack.dc + added


@stage
def strike(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature, dc: int
) -> tuple[bool, int, bool, int]:
    """All that the same three dice decide: the hit, the damage before defences, knockdown and knockback."""
    hit, (natural, variables) = roll_to_hit(table, attacker, attack, target)
    if not hit:
        return False, 0, False, 0
    if (damage := called_damage(table, attack)) is None:
        damage = with_variables(table, base_damage(table, dc), variables)
    return True, damage, *knock_down(table, attack, target, damage, natural)


@rule("hero.attack", "game")
def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[bool, AttackRoll]:
    """An attack hits if 3d6 + `ocv` + `bonus` is at least 10 + `dcv`. A mental power uses `omcv` and `dmcv`.
    Whatever the numbers, dice of 18 hit and dice of 3 miss.
    """
    mental = attack.kind == "mental"
    offense, defense = (attacker.omcv, target.dmcv) if mental else (attacker.ocv, dcv_of(table, target))
    if attack.called.settles_hit:
        return as_called(table, attack, offense + attack.bonus, 10 + defense)
    natural, _ = roll = table.roll("attack", ATTACK_DICE)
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
    return hit, roll


def dcv_of(table: Table[House], target: Creature) -> int:
    for effect, cited in (("prone", "hero.prone"), ("awed", "hero.held")):
        if effect in target.active_effects:
            return halved_dcv(table, target, effect, cited)
    return target.dcv


def halved_dcv(table: Table[House], target: Creature, effect: str, cited: str) -> int:
    dcv = lower((target.dcv + 1) // 2, target.dcv)
    table.explain(cited, lambda: f"{target.name} is {effect}: DCV {target.dcv} → {dcv}.")
    return dcv


@rule("hero.called", "ruling")
def as_called(table: Table[House], attack: Attack, added: int, needed: int) -> tuple[bool, AttackRoll]:
    """A total that a player calls out shows no 6s or 1s, so it has no variables unless the damage is called too. For
    knockback, the dice are that total less its modifiers or, if only a hit is called, the lowest that hit. The game
    has no criticals, so a called one is a hit.
    """
    called = attack.called._replace(hit=attack.called.hit or attack.called.critical, critical=False)
    table.explain("turn.called", lambda: called.verdict("TN", needed))
    table.explain(
        "hero.called",
        lambda: "The dice are not known, so no 6s or 1s change the damage.",
        when=called.damage is None and called.hits(needed),
        ruling=True,
    )
    natural = (needed if called.to_hit is None else called.to_hit) - added
    return called.hits(needed), AttackRoll(lower(higher(natural, 3), 18), 0)


def called_damage(table: Table[House], attack: Attack) -> int | None:
    called = attack.called.damage
    table.explain("turn.called", lambda: f"The damage is called as {called}.", when=called is not None)
    return called


@rule("hero.damage", "ruling")
def base_damage(table: Table[House], dc: int) -> int:
    """Each damage class deals 1 damage, or a d6 under the house rule `damage`."""
    if table.house.damage == "flat":
        table.explain("hero.damage", lambda: f"{dc} DC deals {dc} damage.", ruling=True)
        return dc
    rolled = table.roll("damage", Pool((dc, Die(6))))
    table.explain("hero.damage", lambda: f"Damage {table.shown('damage')} = {rolled}.", house="damage")
    return rolled


@rule("hero.variables")
def with_variables(table: Table[House], damage: int, variables: int) -> int:
    """The attack's 3d6 change the damage: up 1 for every 6 and down 1 for every 1."""
    varied = higher(damage + variables, 0)
    table.explain(
        "hero.variables",
        lambda: f"The roll's 6s and 1s make that {damage}{plus((variables, ''))} = {varied}.",
        when=variables,
    )
    return varied


@stage
def presence_damage(table: Table[House], attacker: Creature, attack: Attack) -> int:
    if (damage := called_damage(table, attack)) is not None:
        return damage
    if attack.called.settles_hit:
        skilled, _ = as_called(table, attack, attack.bonus, 15)
        return higher(attacker.pre + skilled, 0)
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
