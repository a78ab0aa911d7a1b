"""One Hero System attack: the roll to hit, and the damage that follows from the same dice."""

from typing import NamedTuple

from thwack.engine import (
    Die,
    Judging,
    Pool,
    Table,
    Tally,
    higher,
    hits,
    judge_attack,
    lower,
    plus,
    rule,
    stage,
    taking_damage,
)
from thwack.systems.hero.damage import after_defences, fall_prone, knock_down, pierced, suffer
from thwack.systems.hero.fields import Attack, Creature, House, Outcome
from thwack.systems.hero.mind import mental_effect, presence_effect

FACES = (1, 2, 3, 4, 5, 6)
VARIABLES = (-1, 0, 0, 0, 0, 1)
RANGE_STEPS = tuple(8 * 2**doublings for doublings in range(14))


class AttackRoll(NamedTuple):
    dice: int
    """With whatever features add to the roll."""
    natural: int
    variables: int


def read_attack_dice(total: int, variables: int) -> AttackRoll:
    return AttackRoll(total, total, variables)


ATTACK_DICE = Tally(3, (FACES, VARIABLES), read_attack_dice)


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    if attack.kind == "presence":
        attacker, attack, target = hits(table, attacker, attack, target)
        return presence_effect(table, attack, target, presence_damage(table, attacker, attack)).but(attacker=attacker)

    attacker, attack, target, dc, hit, damage, knocked_down, metres = strike(table, attacker, attack, target)
    if not hit:
        return Outcome(total_dc=dc, attacker=attacker, target=target)
    if attack.kind == "mental":
        md = pierced(table, attack, "MD", target.md)
        return mental_effect(table, attack, target, damage, md).but(total_dc=dc, attacker=attacker)

    stun, body = after_defences(table, attack, target, damage)
    attacker, after = suffer(table, attacker, attack, target, stun, body)
    return Outcome(
        hit=True,
        total_dc=dc,
        damage=stun,
        body_damage=body,
        knocked_down=knocked_down,
        knockback=metres,
        pushes=metres,
        attacker=attacker,
        target=fall_prone(table, after, knocked_down),
    )


@rule("hero.added_dc", rulings="This holds for every attack with advantages, and not only killing ones.")
def total_dc(table: Table[House], attacker: Creature, attack: Attack) -> int:
    """Damage classes from `added_dc` and Strength must pay for the attack's advantages too, so they are divided by 1
    + `advantages` before they join its `dc`. Unless `advantages` is given, killing and armour piercing are 1/2 each.
    """
    strength = attacker.strength if attack.adds_strength else 0
    cost = 1 + attack.total_advantages
    added = (attack.added_dc + strength) * cost.denominator // cost.numerator

    def explanation() -> str:
        more = plus((strength, "Strength"), (attack.added_dc, "added"))
        more = more if cost == 1 else f" + ({more.strip(' +')}) / {float(cost):g} for its advantages"
        return f"{attack.dc} DC{more} = {attack.dc + added} DC."

    is_a_ruling = cost != 1 and attack.kind != "killing"
    table.explain("hero.added_dc", explanation, when=attack.added_dc | strength, ruling=is_a_ruling)
    return attack.dc + added


@stage
def strike(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature
) -> tuple[Creature, Attack, Creature, int, bool, int, bool, int]:
    """The three as features leave them, the total DC, and all that the same three dice decide.

    That is the hit, the damage before defences, knockdown and knockback.
    """
    called = as_called(attacker, attack, target) if attack.called.settles_hit else None
    attacker, attack, target, roll, hit = judge_attack(table, attacker, attack, target, TO_HIT, rolled=called)
    if not hit:
        return attacker, attack, target, total_dc(table, attacker, attack), False, 0, False, 0
    attacker, attack, target = hits(table, attacker, attack, target)
    dc = total_dc(table, attacker, attack)
    if (damage := called_damage(table, attack)) is None:
        damage = with_variables(table, base_damage(table, dc), roll.variables)
    elif attack.beyond_the_call:
        on_top = total_dc(table, attacker, attack.left_to_roll(dc=0, added_dc=0, adds_strength=False))
        damage += base_damage(table, on_top) if on_top > 0 else 0
    if attack.does_harm():
        attacker, target, damage = taking_damage(table, attacker, attack, target, damage)
    return attacker, attack, target, dc, True, damage, *knock_down(table, attack, target, damage, roll.natural)


def roll_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> AttackRoll:
    table.announce("Attack")
    return table.roll("attack", ATTACK_DICE)


@rule("hero.attack", "game")
def reaches_tn(table: Table[House], attacker: Creature, attack: Attack, target: Creature, roll: AttackRoll) -> bool:
    """An attack hits if 3d6 + `ocv` + `bonus` is at least 10 + `dcv`. A mental power uses `omcv` and `dmcv`.
    Whatever the numbers, dice of 18 hit and dice of 3 miss.
    """
    added, defence = modifiers(attacker, attack), defence_against(attack, target)
    total, needed = roll.dice + sum(amount for amount, _ in added), 10 + defence
    table.explain(
        "hero.prone" if table.keeps_records and target.bears("prone") else "hero.held",
        lambda: f"{target.name} is {'prone' if target.bears('prone') else 'awed'}: DCV {target.dcv} → {defence}.",
        when=attack.kind != "mental" and defence != target.dcv,
    )
    if attack.called.settles_hit:
        return judge_called(table, attack, total, needed)
    for_range, _ = added[-1]
    table.explain("hero.range", lambda: f"At {attack.distance} m, the range makes it {for_range}.", when=for_range)
    hit = (roll.natural == 18) | ((roll.natural > 3) & (total >= needed))
    table.explain(
        "hero.attack",
        lambda: (
            f"Attack {table.shown('attack')}{plus((roll.dice - roll.natural, ''), *added)}"
            f" = {total} against TN {needed}: "
            + {18: "an 18 always hits.", 3: "a 3 always misses."}.get(roll.natural, "a hit." if hit else "a miss.")
        ),
    )
    return hit


TO_HIT = Judging(roll_attack, reaches_tn)


def modifiers(attacker: Creature, attack: Attack) -> list[tuple[int, str]]:
    offence = (attacker.omcv, "OMCV") if attack.kind == "mental" else (attacker.ocv, "OCV")
    return [offence, (attack.bonus, "bonus"), (range_modifier(attack), "for range")]


@rule("hero.range", "game")
def range_modifier(attack: Attack) -> int:
    """A normal or killing attack is at -2 beyond 8 m, and -2 more for each doubling of that. Without a field, give the
    attack a `distance`. One that `adds_strength` is melee. Any other reaches anywhere unless it has `reach` or `range`.
    """
    if attack.distance is None or not attack.does_harm():
        return 0
    return sum(-2 * (attack.distance > metres) for metres in RANGE_STEPS)


def defence_against(attack: Attack, target: Creature) -> int:
    return target.dmcv if attack.kind == "mental" else target.present_dcv


@rule("hero.called", "ruling")
def as_called(attacker: Creature, attack: Attack, target: Creature) -> AttackRoll:
    """A total that a player calls out shows no 6s or 1s, so it has no variables unless the damage is called too. For
    knockback, the dice are that total less its modifiers or, if only a hit is called, the lowest that hit. The game
    has no criticals, so a called one is a hit.
    """
    total = 10 + defence_against(attack, target) if attack.called.to_hit is None else attack.called.to_hit
    dice = total - sum(amount for amount, _ in modifiers(attacker, attack))
    return AttackRoll(dice, lower(higher(dice, 3), 18), 0)


def judge_called(table: Table[House], attack: Attack, total: int | None, needed: int) -> bool:
    called = attack.called._replace(hit=attack.called.hit or attack.called.critical, critical=False)
    called = called if called.to_hit is None else called._replace(to_hit=total)
    table.explain("turn.called", lambda: called.verdict("TN", needed))
    table.explain(
        "hero.called",
        lambda: "The dice are not known, so no 6s or 1s change the damage.",
        when=called.damage is None and called.hits(needed),
        ruling=True,
    )
    return called.hits(needed)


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
        skilled = judge_called(table, attack, attack.called.to_hit, 15)
        return higher(attacker.pre + skilled, 0)
    table.announce("Interaction skill")
    _, natural, variables = table.roll("attack", ATTACK_DICE)
    skilled = natural + attack.bonus >= 15
    table.explain(
        "hero.presence",
        lambda: (
            f"Skill roll {table.shown('attack')}{plus((attack.bonus, 'bonus'))} = {natural + attack.bonus}"
            f" against TN 15: the damage is PRE {attacker.pre}{' + 1' if skilled else ''}."
        ),
    )
    return with_variables(table, attacker.pre + skilled, variables)
