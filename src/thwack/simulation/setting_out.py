"""An arena's numbers as an encounter starts, for play and for a compiled battle alike."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple
from zlib import crc32

from thwack.engine import Creature
from thwack.engine.field.squares import ENTERING, LEAVING, NOWHERE
from thwack.engine.rules.table import NOBODY
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.ranges import range_of
from thwack.simulation import rounds
from thwack.simulation.arena import GROUPS
from thwack.simulation.battle import BattlePlan

RESTS = {"short": rounds.SHORT_REST, "long": rounds.LONG_REST}


class Stage(NamedTuple):
    """An encounter, alone or in a day."""

    plan: BattlePlan
    rests: Sequence[str] = ()
    """Those that follow the fight: `short` or `long`."""


class Tally(NamedTuple):
    """A count of what a creature has spent: an entry of its `used_up`, or the times that it used what recharges."""

    place: int
    name: str
    key: str | None


def tallies_of(plan: BattlePlan) -> list[Tally]:
    return [Tally(place, *each) for place, one in enumerate(plan.creatures) for each in spendable(one).items()]


def spendable(creature: Creature) -> dict[str, str | None]:
    """The name of each counter, and of all that has limited uses, with its key in `used_up` if that counts it."""
    usable = creature.usable()
    shared = {one.uses_key for one in usable.values() if one.common.uses}
    limited = (*usable.values(), *(one for name, one in creature.held_features.items() if name not in shared))
    uses = {
        one.name: one.uses_key if one.common.uses else None for one in limited if one.common.uses or one.common.recharge
    }
    return {name: name for name in creature.common.counters} | uses


def row_width(plan: BattlePlan, *, charts: bool) -> int:
    sides = len(plan.battle.sides)
    width = (
        rounds.OF_SIDES + sides * rounds.PER_SIDE + len(plan.creatures) * rounds.PER_CREATURE + len(tallies_of(plan))
    )
    return width + charts * sides * (rounds.MOST_ROUNDS_CHARTED + 1)


def numbers_at_start(stage: Stage) -> dict[str, Any]:
    """Those that are not 0, but for what follows from tactics."""
    plan, battle, creatures = stage.plan, stage.plan.battle, stage.plan.creatures
    places, rests = range(len(creatures)), [*map(RESTS.get, stage.rests), 0, 0]
    lacking = {kind: plan.lacks_something(kind) for kind in plan.samples}
    numbers: dict[str, Any] = {
        "size": len(creatures),
        "sides": len(battle.sides),
        "side": plan.side_of,
        "members": [[at for at in side.members if not creatures[at].common.scenery] for side in battle.sides],
        "scenery": [one.common.scenery for one in creatures],
        "character": [one.is_character for one in creatures],
        "by_name": sorted(places, key=lambda place: creatures[place].name),
        "salt": [crc32(one.name.encode(errors="replace")) for one in creatures],
        "lacks_something": list(map(lacking.get, plan.kinds)),
        "turn": NOBODY,
        "is_over": 1,
        "clock": 1,
        "round": battle.first_round,
        "first_turn": NOBODY if battle.first_turn is None else battle.first_turn,
        "round_limit": battle.round_limit,
        "first_rest": rests[0],
        "second_rest": rests[1],
        "tallies": len(tallies_of(plan)),
        **_groups(plan),
    }
    if battle.order is not None:
        numbers |= {"has_order": 1, "order": list(battle.order)}
    if battle.had_turn is not None:
        numbers["had_turn"] = [place in battle.had_turn for place in places]
    return numbers | _of_the_field(plan) if plan.grid else numbers


def _groups(plan: BattlePlan) -> dict[str, list[list[int]]]:
    encounter, groups = Encounter(plan.placed), {}
    for group, name in GROUPS.items():
        listed = [encounter.group(plan.placed[side.members[0]], group) for side in plan.battle.sides]
        by_name = [sorted(members, key=lambda one: one.name) for members in listed]
        for its_name, of_sides in ((name, by_name), (f"{name}_as_listed", listed)):
            places = [[int(one.identity) for one in members] for members in of_sides]
            groups[its_name] = [places[side] for side in plan.side_of]
    return groups


def _of_the_field(plan: BattlePlan) -> dict[str, Any]:
    assert plan.grid
    starts = [plan.starts.get(place, (NOWHERE, 0, 0)) for place in range(len(plan.creatures))]
    return {
        **plan.size._asdict(),
        **dict(zip(("start_x", "start_y", "start_z"), map(list, zip(*starts, strict=True)), strict=True)),
        "has_field": 1,
        "sides_in_order": list(range(len(plan.battle.sides))) if plan.starts else plan.battle.sides_in_order(),
        "may_withdraw": plan.grid.may_withdraw,
        "is_watched": any(_watches(plan, one) for one in plan.creatures),
        "x": [NOWHERE] * len(starts),
        "cone": round(100 * math.tan(math.radians(plan.grid.cone_degrees / 2))),
        "reach": [_reach(plan, one) for one in plan.creatures],
        "watches": [_watches(plan, one) for one in plan.creatures],
    }


def _reach(plan: BattlePlan, creature: Creature) -> int:
    """That of its opportunity attack, or else its longest."""
    watching = [one for one in creature.held_features.values() if {"foe_leaves", "foe_enters"} & {*one.common.moments}]
    attacks = [
        creature.usable_named(name) for one in watching for name in one.common.does[:1]
    ] or creature.attacks.values()
    limits = (range_of(one, plan.grid) for one in (*watching, *attacks) if not one.common.shape)
    return max(
        (limit.longest for limit in limits if limit and limit.usual == limit.longest and (limit.is_melee or watching)),
        default=1,
    )


def _watches(plan: BattlePlan, creature: Creature) -> int:
    moments = {moment for one in creature.held_features.values() for moment in one.common.moments}
    if creature.common.scenery:
        return 0
    return LEAVING * ("foe_leaves" in moments) + ENTERING * ("foe_enters" in moments)
