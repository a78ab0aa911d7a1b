"""Hero System effects and features, and giving up an action to dodge or block."""

from typing import Any

from thwack import engine
from thwack.engine import (
    PHYSICAL_OR_ENERGY,
    Choice,
    Damage,
    Flag,
    Moment,
    Table,
    TypedDamage,
    is_false,
    plus,
    put_on,
    rule,
    stage,
    stat,
    take_off,
)

HAZARD_TYPE = Choice("physical", "energy", "killing", "killing_energy", spelled=PHYSICAL_OR_ENERGY)


class Effect(engine.Effect):
    damage: Damage | None = stat(
        TypedDamage(HAZARD_TYPE), "Dealt as a hazard, as each of the bearer's turns starts.", default=None
    )
    until_breakout: bool = stat(Flag(), "Whether it ends when the bearer breaks out.", default=False)
    aborts: bool = stat(Flag(), "Whether using it gives up its owner's next action.", default=False)
    blocks: bool = stat(Flag(), "Whether it `cancels` only with a successful roll to block.", default=False)

    def applies(self, table: Table[Any], moment: Moment) -> bool:
        owner = moment.owner
        able: bool = True
        if self.aborts:
            able = owner.can_act
        elif self.blocks:  # It has given up its action already.
            able = is_false(owner.out | owner.stunned | owner.bears(_stops_it))
        return able

    @rule("hero.abort", "game", rulings="The roll is turned to roll high. It cannot give up one action twice.")
    def apply(self, table: Table[Any], moment: Moment) -> Moment:
        """Anyone who is attacked may give up its next action to `dodge` or `block`. A dodge is +3 `dcv` until its next
        turn starts. A block stops a melee attack if 3d6 + its `ocv` reaches 10 + the attacker's `ocv`. Until that turn
        it goes on blocking, at -2 more each time, until it fails. Both are offered only to creatures that list them
        in `features`, and Thwack uses them only where `tactics` name them.
        """
        owner = put_on(table, moment.owner, "aborted") if self.aborts else moment.owner
        if not self.blocks:
            return moment._replace(owner=owner)
        if not block_succeeds(table, owner, moment.other):
            return moment._replace(owner=take_off(table, owner, "blocking"), cancelled=False)
        blocking = owner if owner.bears("blocking") else put_on(table, owner, "blocking")
        return moment._replace(owner=blocking.but(blocks_made=owner.blocks_made + 1))

    def effects_named(self) -> dict[str, str]:
        its_own = {"aborted": "aborts", "blocking": "blocks"}
        return super().effects_named() | {
            name: key for name, key in its_own.items() if self.aborts and getattr(self, key)
        }

    def could_do(self) -> str:
        return "cost its next action" if self.aborts else ""

    def when_taken_off(self, table: Table[Any], bearer: Any) -> Any:
        return bearer.but(blocks_made=0) if self.blocks else bearer


def holds_it(effect: Effect) -> bool:
    return effect.until_breakout


def _stops_it(effect: Effect) -> bool:
    return effect.loses_action and effect.name != "aborted"


@stage
def block_succeeds(table: Table[Any], blocker: Any, attacker: Any) -> bool:
    penalty, needed = -2 * blocker.blocks_made, 10 + attacker.ocv
    table.announce("Block", blocker.ocv + penalty)
    total: int = table.roll("block", "3d6") + blocker.ocv + penalty
    table.explain(
        "hero.abort",
        lambda: (
            f"Block {table.shown('block')}{plus((blocker.ocv, 'OCV'), (penalty, 'for earlier blocks'))} = {total}"
            f" against TN {needed}: {'the attack is stopped' if total >= needed else 'it fails'}."
        ),
    )
    succeeds: bool = total >= needed
    return succeeds
