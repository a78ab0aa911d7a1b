"""A roll, an attack, their odds, and the state that an attack leaves a creature in."""

from typing import Any

from thwack.dice.shapes import OddsShape, RollShape
from thwack.engine.odds import rounds_to_drop
from thwack.engine.odds.attack_odds import AttackOddsShape
from thwack.engine.play import played
from thwack.fight import shapes
from thwack.web.shapes.base import OpenShape, about, shape_like, shape_of, sometimes

RollResult: Any = shape_of(RollShape, "RollResult")
Distribution: Any = shape_of(OddsShape, "Distribution")
Step: Any = shape_like(
    played.Step, "Step", decided_by=(str, sometimes()), secret=(bool, sometimes()), shared=(bool, sometimes())
)
_TOO_LARGE = "Given in place of a number that is too large for JSON."
RoundsToDrop: Any = shape_like(
    rounds_to_drop.RoundsToDrop,
    "RoundsToDrop",
    median=int | None,
    log10_mean=(float, sometimes(_TOO_LARGE)),
    log10_median=(float, sometimes(_TOO_LARGE)),
)
AttackOdds: Any = shape_like(AttackOddsShape, "AttackOdds", rounds_to_drop=RoundsToDrop)


class ActiveEffect(OpenShape):
    """With the effect's own fields. For players, one on a hidden creature is empty."""

    left: int | None = sometimes("The turns on its clock, if it has one.")
    source: str | None = sometimes("The creature that put it on.")
    ends: str = sometimes("The moment that its clock counts.")


Left: Any = shape_of(shapes.Left)


class CreatureState(OpenShape):
    """With each state field of its system, such as `hp`. Players get only the `conditions` of a hidden creature."""

    out: bool
    effects: dict[str, ActiveEffect] = sometimes()
    counters: dict[str, int] = sometimes("What is left of each.")
    uses: dict[str, int] = sometimes("What is left of each thing with `uses` or `recharge`.")
    left: Left = sometimes("In a fight, what is left of its turn.")


class Explained(OpenShape):
    target_name: str
    headline: str = about("What happened, in one line.")
    steps: list[Step]
    rolls: dict[str, list[int]] = about("The faces of each roll.")
    totals: dict[str, int | list[int]] = about("The rolls that were entered as sums.")
    notes: list[str]


class AttackResult(Explained):
    """One attack or action against one target, with any keys that its system adds."""

    attacker: str
    attack: str
    hit: bool
    critical: bool
    damage: int
    target: CreatureState
    attacker_state: CreatureState = sometimes("If the attack changed the attacker.")
    attacks: list["AttackResult"] = sometimes("Each attack of an action that makes several.")
