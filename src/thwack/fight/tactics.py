"""The tactics that `auto` plays by: the roster's, or those that a simulation starts its search from."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache

from thwack.engine import Creature, House, System
from thwack.engine.fields.names import fold
from thwack.engine.rules.creature import PLAYERS_SIDES
from thwack.engine.rules.tactics import split_targeting
from thwack.engine.turn.features import held_back_by
from thwack.engine.turn.scene import Tactics
from thwack.fight.packing import pack_creature, unpack_creature
from thwack.fight.state import FightState, slot_of
from thwack.simulation.repertoire import Repertoire


def tactics_at_the_table(
    system: System, house: House, creature: Creature, foes: Sequence[Creature], *, is_players: bool
) -> Tactics:
    """A search would keep the table waiting, and would find tactics for a field that the tracker does not have."""
    own, (first, targeting) = creature.common.tactics, split_targeting(creature.common.targeting)
    entries = Repertoire(system, house, creature, foes, None, own, is_ordered=False).first_guess()
    usual, by_lot = "weakest" if is_players else "random", targeting is None or bool(first)
    return Tactics(entries, targeting or usual, by_lot, own is None, held_back_by(creature), first)


def tactics_in_fight(
    state: FightState, earlier: Callable[[int], FightState], creature: Creature, foes: Sequence[Creature]
) -> Tactics:
    def as_it_joined(now: Creature) -> Creature:
        """So tactics do not change with each wound. One whose stats were edited is taken as it is."""
        then = earlier(state[slot_of(now.name)]["joined"] + 1).get(now.name)
        return then if _stats(then) == _stats(now) else now

    is_players = state.is_on_players_side(creature) or fold(creature.side) in PLAYERS_SIDES
    creatures = [pack_creature(as_it_joined(one)) for one in (creature, *foes)]
    given = {
        "house": state["house"],
        "effects": state["effects"],
        "features": state["features"],
        "creatures": creatures,
    }
    return _tactics(state.system, json.dumps(given), is_players)


def _stats(creature: Creature) -> list[object]:
    names = [name for name, field in creature.stored.items() if not field.state and name != "hidden"]
    return list(map(vars(creature.as_stored()).get, (*names, "attacks", "roster_actions", "held_features")))


@lru_cache(maxsize=32)
def _tactics(system: System, packed: str, is_players: bool) -> Tactics:
    """Writing them tries each attack on each foe, which is too slow to repeat every turn."""
    given = json.loads(packed)
    creature, *foes = (unpack_creature(system, one) for one in given["creatures"])
    return tactics_at_the_table(system, FightState(system, given.get, 0).house, creature, foes, is_players=is_players)
