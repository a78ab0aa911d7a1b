"""A roll, an attack, their odds, and the state that an attack leaves a creature in."""

from typing import Any

from thwack.engine.odds import left_out, rounds_to_drop
from thwack.engine.play import played
from thwack.fight import shapes
from thwack.web.shapes.base import Chance, OpenShape, Shape, about, shape_like, shape_of, sometimes


class Die(Shape):
    faces: list[int] = about("Each face that it showed, if it was rerolled or compounded.")
    value: int
    kept: bool
    marks: list[str]


class Pool(Shape):
    notation: str
    label: str | None
    dice: list[Die]


class Expressed(Shape):
    expression: str
    reading: str = about("The expression in words.")


class RollResult(Expressed):
    total: int
    comment: str
    faces: list[int] = about("Every face, in the order that `dice` takes them.")
    pools: list[Pool]
    text: str = about("The roll as the terminal shows it.")


class Distribution(Expressed):
    mean: float
    sd: float
    median: int
    min: int | None = about("Null if there is no lowest total.")
    max: int | None = about("Null if there is no highest total.")
    truncated: Chance = about("The chance of the totals that `pmf` leaves out.")
    pmf: dict[str, Chance] = about("The chance of each total.")
    exact_mean: str | None = sometimes("With `exact`, the mean as a fraction.")
    fractions: dict[str, str] = sometimes("With `exact`, the chance of each total as a fraction.")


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


class DamageOdds(Shape):
    """Misses are included."""

    mean: float
    pmf: dict[str, Chance] = about("The chance of each amount.")


LeftOut: Any = shape_of(left_out.LeftOut)


class AttackOdds(Shape):
    attacker: str
    attack: str
    target_name: str
    hit: Chance
    critical: Chance
    out: Chance = about("The chance that this one attack puts the target out.")
    chances: dict[str, Chance] = about("The other chances that its system names.")
    damage: DamageOdds
    rounds_to_drop: RoundsToDrop
    truncated: Chance = about("The chance of the outcomes that were too rare to follow.")
    left_out: list[LeftOut] = about("The features that do not count in it.")
