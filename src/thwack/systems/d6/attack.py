"""One Star Wars D6 attack: the roll to hit, and damage against the roll to resist it."""

from thwack.engine import Table, higher, plus, stage
from thwack.systems.d6.codes import PIPS_PER_DIE, code, pool
from thwack.systems.d6.fields import WOUNDED, WOUNDED_TWICE, Attack, Creature, House, Outcome
from thwack.systems.d6.scale import scale_damage, size_advantage
from thwack.systems.d6.wounds import suffer


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    weapon_scale = attack.scale or attacker.scale
    hit = roll_to_hit(table, attacker, attack, target, size_advantage(table, weapon_scale, target.scale))
    pips = scale_damage(table, attack.damage, weapon_scale, target.scale, hit=hit)
    if not hit or not pips:
        return Outcome(hit=hit, scaled_damage=pips, target=target)

    damage = roll_code(table, "damage", pips)
    resisted = roll_code(table, "resist", target.strength + target.armor)
    margin = damage - resisted
    table.explain(
        "d6.wound",
        lambda: (
            f"Damage {shown(table, 'damage', pips)} = {damage} against"
            f" {shown(table, 'resist', target.strength + target.armor)} = {resisted} to resist: a margin of {margin}"
            + (", so no effect." if margin < 0 else ".")
        ),
    )
    return Outcome(hit=True, scaled_damage=pips, damage=damage, margin=margin, target=suffer(table, target, margin))


@stage
def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature, larger: int) -> bool:
    skill = after_penalties(table, attacker, "skill", attack.skill) + higher(larger, 0)
    total = roll_code(table, "attack", skill)

    if target.dodge is None:
        difficulty, dodge = attack.difficulty, higher(-larger, 0)
    else:
        difficulty, dodge = 0, after_penalties(table, target, "dodge", target.dodge) + higher(-larger, 0)
    needed = difficulty + roll_code(table, "dodge", dodge)

    def explanation() -> str:
        against = "dodge " if target.dodge is not None else f"difficulty {difficulty}{' + ' if dodge else ''}"
        if dodge or target.dodge is not None:
            against += f"{shown(table, 'dodge', dodge)} = {needed}"
        verdict = "a hit" if total >= needed else "a miss"
        return f"Attack {shown(table, 'attack', skill)} = {total} against {against}: {verdict}."

    table.explain("d6.attack", explanation)
    return total >= needed


def after_penalties(table: Table[House], creature: Creature, name: str, pips: int) -> int:
    wounds = 0 if creature.is_vehicle else (creature.harm == WOUNDED) + 2 * (creature.harm == WOUNDED_TWICE)
    lost = wounds + creature.stunned
    left = higher(pips - PIPS_PER_DIE * lost, 0)
    table.explain(
        "d6.penalty",
        lambda: (
            f"{creature.name} loses {lost}D for being "
            + " and ".join(["wounded"] * bool(wounds) + ["stunned"] * creature.stunned)
            + f": {name} {code(pips)} → {code(left)}."
        ),
        when=lost,
    )
    return left


def roll_code(table: Table[House], name: str, pips: int) -> int:
    dice, spare = divmod(int(pips), PIPS_PER_DIE)
    total = table.roll(name, pool(dice, wild=table.house.wild_die))

    def wild_die() -> str:
        faces = table.faces(name)
        if not faces or faces[0] not in (1, 6):
            return ""
        effect = "a possible complication" if faces[0] == 1 else f"it rolls again and adds {sum(faces[dice:])}"
        return f"The {name} roll's wild die shows {faces[0]}: {effect}."

    table.explain("d6.wild_die", wild_die, when=table.house.wild_die)
    return total + spare


def shown(table: Table[House], name: str, pips: int) -> str:
    return table.shown(name, code(pips - pips % PIPS_PER_DIE)) + plus((pips % PIPS_PER_DIE, ""))
