"""The features of Star Wars Sagas that call for a Use the Force check."""

from collections.abc import Mapping
from typing import Any, Self

from thwack import engine
from thwack.engine import Flag, Moment, Table, is_false, plus, rule, stage, stat
from thwack.errors import FieldError
from thwack.systems.sagas.checks import roll_d20
from thwack.systems.sagas.fields import Creature, House
from thwack.systems.sagas.to_hit import attack_total

FOR_EACH_EARLIER_TRY = 5


class Effect(engine.Effect):
    blocks: bool = stat(Flag(), "Whether a Use the Force check against the attack negates the hit.", default=False)
    negates_energy: bool = stat(
        Flag(), "Whether a Use the Force check against the damage takes away its energy share.", default=False
    )

    def applies(self, table: Table[House], moment: Moment) -> bool:
        if self.blocks:
            can_act: bool = moment.owner.can_act
            return can_act
        return not self.negates_energy or could_negate_energy(moment)

    def apply(self, table: Table[House], moment: Moment) -> Moment:
        if self.blocks:
            return block(table, moment)
        if self.negates_energy:
            moment = negate_energy(table, moment)
            table.note_failure(self, is_false(moment.owner.negating))
        return moment

    def could_do(self) -> str:
        return "take away the energy damage" if self.negates_energy else ""

    def settle(self, given: Mapping[str, Any]) -> Self:
        for key, moment in (("blocks", "hit_by"), ("negates_energy", "taking_damage")):
            if getattr(self, key) and self.when != (moment,):
                raise FieldError(f"It needs `when` to be {moment}.", (key,))
        return super().settle(given)


@rule("sagas.block", "game", rulings="It must be able to act, and does not try what even a 20 would not stop.")
def block(table: Table[House], moment: Moment) -> Moment:
    """The feature `block` negates a melee hit, even a critical, if a Use the Force check reaches the attack's total.
    `deflect` does the same for a `ranged` or `thrown` attack that has no `area`. Neither takes a reaction, but each
    earlier try of either since the creature's last turn started gives -5.
    """
    owner, total = moment.owner, attack_total(moment.other, moment.attack, moment.rolled)
    purpose = "block" if moment.attack.is_melee else "deflect"
    stopped = use_the_force(table, owner, total, FOR_EACH_EARLIER_TRY * owner.blocks, purpose)
    return moment._replace(owner=owner.but(blocks=owner.blocks + 1), cancelled=stopped)


def could_negate_energy(moment: Moment) -> bool:
    owner, damage = moment.owner, moment.damage
    if "energy" not in moment.attack.types_dealt or "energy" in owner.negates:
        return False
    best = 20 + owner.use_the_force - 2 * owner.condition
    could: bool = (damage > 0) & (damage <= best) & is_false(owner.negating)
    return could


@rule("sagas.negate_energy", "page and game")
def negate_energy(table: Table[House], moment: Moment) -> Moment:
    """Once between rests, as a reaction, the feature `negate_energy` takes the energy share out of a hit if a Use the
    Force check reaches the damage rolled.
    """
    passed = use_the_force(table, moment.owner, moment.damage, 0, "negate energy")
    return moment._replace(owner=moment.owner.but(negating=passed))


@stage
def use_the_force(table: Table[House], user: Creature, needed: int, for_earlier_tries: int, purpose: str) -> bool:
    table.announce(f"Use the Force check to {purpose}", user.use_the_force - 2 * user.condition - for_earlier_tries)
    face = roll_d20(table, "use_the_force", user)
    modifiers = (
        (user.use_the_force, "bonus"),
        (-2 * user.condition, "condition"),
        (-for_earlier_tries, "earlier tries"),
    )
    total = face + sum(amount for amount, _ in modifiers)
    table.explain(
        "sagas.negate_energy" if purpose == "negate energy" else "sagas.block",
        lambda: (
            f"Use the Force {table.shown('use_the_force')}{plus(*modifiers)} = {total} against {needed}:"
            f" {'passed' if total >= needed else 'failed'}."
        ),
    )
    return total >= needed
