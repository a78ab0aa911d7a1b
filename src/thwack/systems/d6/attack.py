"""One Star Wars D6 attack or hazard: its damage, against the roll to resist it."""

from thwack.engine import Damage, Formula, Table, higher, hits, lower, plus, rule, taking_damage, unless_it_stays_up
from thwack.systems.d6.codes import DAMAGE_TYPE, PIPS_PER_DIE, SORTS, code, printed_with
from thwack.systems.d6.fields import HAZARD_DAMAGE, Attack, Creature, House, Outcome
from thwack.systems.d6.rolling import roll_code, shown
from thwack.systems.d6.scale import scale_damage
from thwack.systems.d6.to_hit import try_to_hit
from thwack.systems.d6.wounds import ignores_stun, still_standing, suffer


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    attacker, attack, target, hit = try_to_hit(table, attacker, attack, target)
    attacker, attack, target = hits(table, attacker, attack, target, when=hit)
    weapon_scale, called = attack.scale or attacker.scale, attack.called.damage
    own = damage_code(table, attacker, attack, hit)
    pips = scale_damage(table, own, weapon_scale, target.scale, hit=hit)
    if not hit or not pips or (attack.stuns and ignores_stun(table, target)):
        return Outcome(hit=hit, scaled_damage=pips, attacker=attacker, target=target)

    rolled = roll_code(table, "damage", pips, "Damage") if called is None else called
    table.explain("turn.called", lambda: f"The damage is called as {called}.", when=called is not None)
    if called is not None:
        added = int(attack.left_to_roll(damage=0).damage)
        more = added * pips // own
        if weapon_scale != target.scale:
            rolled = called_across_scales(table, attack, called, own - added, pips - more)
        if more > 0:
            rolled += roll_code(table, "damage", more, "Added damage")
    return deal(table, attacker, attack, target, rolled, pips if called is None else 0).but(scaled_damage=pips)


@rule("d6.called", "ruling")
def called_across_scales(table: Table[House], attack: Attack, called: int, own: int, scaled: int) -> int:
    """Against one target of another scale, a called damage is the total of the scaled dice. A blast has one call for
    targets of any scale, so that is the total of its own dice, and it is scaled as they are. Where scaling leaves no
    dice, only the pips count.
    """
    total = scaled if scaled < PIPS_PER_DIE else called * scaled // own if attack.is_for_several else called
    words = (
        f"At this scale that comes to {total}." if total != called else f"That is taken as a roll of {code(scaled)}."
    )
    table.explain("d6.called", lambda: words)
    return total


def deal(
    table: Table[House], attacker: Creature | None, attack: Attack, target: Creature, rolled: int, rolled_pips: int
) -> Outcome:
    attacker, target, damage = taking_damage(table, attacker, attack, target, rolled)
    margin = resist(table, target, attack.sort, damage, rolled, rolled_pips)
    after = suffer(table, target, margin, stun_setting=attack.stuns)
    attacker, after = unless_it_stays_up(table, attacker, attack, target, after, damage, still_standing)
    return Outcome(hit=True, damage=damage, margin=margin, attacker=attacker, target=after)


@rule("d6.strength", "game")
def damage_code(table: Table[House], attacker: Creature, attack: Attack, hit: bool) -> int:
    """Damage written as `STR+1D` adds the attacker's `strength`, up to any maximum that is printed with it. Like any
    attack it is `energy` unless it says otherwise, so write `STR+1D physical` for a blade or a fist.
    """
    adds_strength, most, _ = printed_with(attack.damage)
    if not adds_strength and most is None:
        return attack.damage
    whole = int(attack.damage) + (attacker.strength if adds_strength else 0)
    pips = whole if most is None else lower(whole, most)
    table.explain(
        "d6.strength",
        lambda: (
            f"With Strength {code(attacker.strength)}, the damage is {code(pips)}{', its maximum' * (pips < whole)}."
        ),
        when=adds_strength and hit,
    )
    return pips


@rule("d6.armor", "game")
def resist(table: Table[House], target: Creature, sort: str, damage: int, rolled: int, rolled_pips: int) -> int:
    """Armor may differ against `physical` and `energy` attacks. Only the attack's sort is added to `strength`.

    Returns the margin of the damage over the roll to resist it.
    """
    armor = target.armor.get(sort, 0)
    table.explain(
        "d6.armor",
        lambda: f"Against {sort} damage, its armor adds {code(armor)}.",
        when=any(target.armor.get(other, 0) != armor for other in SORTS),
    )
    resisted = roll_code(table, "resist", target.strength + armor, "Roll to resist damage")
    margin = damage - resisted

    def explanation() -> str:
        dice = f"{shown(table, 'damage', rolled_pips)} = " if rolled_pips else ""
        lessened = f", lessened to {damage}," if damage != rolled else ""
        return (
            f"Damage {dice}{rolled}{lessened} against {shown(table, 'resist', target.strength + armor)} = {resisted}"
            f" to resist: a margin of {margin}{', so no effect' * (margin < 0)}."
        )

    table.explain("d6.wound", explanation)
    return margin


@rule("d6.hazard", "ruling")
def suffer_hazard(table: Table[House], target: Creature, damage: Damage) -> Creature:
    """Damage that no attack brings is a die code at the target's own scale, or a total already rolled, and is resisted
    as usual. It is `energy` unless its type is `physical` or `stun`. Common types such as `fire` and `falling` count
    as the sort that they are.
    """
    for formula, written in HAZARD_DAMAGE.parse(damage).by_type():
        type = DAMAGE_TYPE.parse(written or "energy")
        if not (type == "stun" and ignores_stun(table, target)):
            target = resist_hazard(table, target, formula, type)
    return target


def resist_hazard(table: Table[House], target: Creature, formula: Formula, type: str) -> Creature:
    dice = PIPS_PER_DIE * formula.count
    total = higher(roll_code(table, "damage", dice, "Damage dice") + formula.flat, 0)

    def explanation() -> str:
        rolled = f"{shown(table, 'damage', dice)}{plus((formula.flat, ''))} = " if dice else ""
        return f"The hazard deals {rolled}{total} {type} damage."

    table.explain("d6.hazard", explanation)
    after: Creature = deal(
        table, None, Attack(damage=0, energy=type != "physical", stun=type == "stun"), target, total, 0
    ).target
    return after
