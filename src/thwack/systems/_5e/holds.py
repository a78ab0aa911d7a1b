"""What monsters do besides damage: swallowing, and sparing or slaying whom they drop."""

from thwack.engine import Table, put_on, rule, step, take_off
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.effect import Effect
from thwack.systems._5e.fields import Attack, House
from thwack.systems._5e.saves import saving_throw


def _shuts_away(effect: Effect) -> bool:
    return effect.shuts_away


@rule("5e.out_of_reach", "game", rulings="Healing still reaches it.")
@step
def is_out_of_reach(table: Table[House], attacker: Creature, target: Creature) -> bool:
    """No attack touches a creature that is `out_of_reach`, as one that has been swallowed is. It can attack only the
    creature that put it there.
    """
    is_cut_off = target.out_of_reach or (attacker.out_of_reach and not attacker.bears(_shuts_away, target.identity))
    table.explain("5e.out_of_reach", lambda: f"{target.name} is out of {attacker.name}'s reach.", when=is_cut_off)
    return is_cut_off


def _can_be_spat_out(effect: Effect) -> bool:
    return effect.spat_out is not None


@rule("5e.swallowed", "game", rulings="It saves at once, and not as the turn ends. Only that creature comes out.")
def hurt_from_inside(
    table: Table[House], attacker: Creature, target: Creature, damage: int
) -> tuple[Creature, Creature]:
    """When the bearer of an effect with `spat_out` has dealt its source that much damage in one turn, the source makes
    a Constitution save. If it fails, the effect ends.
    """
    for effect, _ in attacker.effects_where(_can_be_spat_out):
        attacker, target = _retch(table, attacker, target, effect, damage)
    return attacker, target


@step
def _retch(
    table: Table[House], attacker: Creature, target: Creature, effect: Effect, damage: int
) -> tuple[Creature, Creature]:
    assert effect.spat_out
    if not attacker.bears(effect.name, target.identity) or target.out:
        return attacker, target
    before, target = target.hurt_inside, target.but(hurt_inside=target.hurt_inside + damage)
    if before >= effect.spat_out.damage or target.hurt_inside < effect.spat_out.damage:
        return attacker, target
    table.explain("5e.swallowed", lambda: f"{target.name} has taken {target.hurt_inside} damage from inside.")
    target, keeps_it_down = saving_throw(table, target, "con", effect.spat_out.dc)
    return attacker if keeps_it_down else take_off(table, attacker, effect.name), target


@rule("5e.dropped_by", "game")
@step
def dropped_by(table: Table[House], attacker: Creature, attack: Attack, target: Creature, hp_before: int) -> Creature:
    """A creature that is brought to 0 hit points dies if the attack `slays`. If the attack `subdues`, a character is
    stable and has that effect.
    """
    if hp_before == 0 or target.hp > 0 or target.dead:
        return target
    table.explain(
        "5e.dropped_by", lambda: f"{attack.name} leaves {target.name} {'dead' if attack.slays else 'stable'}."
    )
    return put_on(table, target.but(stable=True), attack.subdues, attacker) if attack.subdues else target.but(dead=True)
