"""A saved fight as the engine's turn sees it, and the tactics that `auto` plays it by."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from thwack.engine import Creature, Effect, House, System
from thwack.engine.fields.names import fold
from thwack.engine.rules.creature import PLAYERS_SIDES
from thwack.engine.rules.table import Identity
from thwack.engine.rules.tactics import split_targeting
from thwack.engine.turn import rounds
from thwack.engine.turn.conditions import Situation
from thwack.engine.turn.encounter import Encounter, side_of
from thwack.engine.turn.features import can_afford, held_back_by, is_chosen_by
from thwack.engine.turn.ranges import moved_with_no_field
from thwack.engine.turn.scene import Tactics
from thwack.engine.turn.status import CountsAs, WhichEffects
from thwack.fight.state import FightState, slot_of
from thwack.fight.stored_records import pack_creature, unpack_creature, unpack_house
from thwack.simulation.repertoire import Repertoire

Taken = tuple[str, str] | tuple[str, str, int]
"""An offer's owner and feature, and the number of any attack that was chosen for it."""


class Sides:
    """Who is standing on each. A creature with no side is one of its own."""

    def __init__(self, creatures: Iterable[Creature]) -> None:
        everyone, numbers = list(creatures), dict[object, int]()
        self._places = {one.name: place for place, one in enumerate(everyone)}
        self.side = [numbers.setdefault(side_of(one), len(numbers)) for one in everyone]
        self.scenery = [int(one.common.scenery) for one in everyone]
        self.standing, self.standing_on_side, self.sides_standing = [0] * len(everyone), [0] * len(numbers), 0
        for creature in everyone:
            self.note(creature)

    def note(self, creature: Creature) -> None:
        if creature.name in self._places:
            rounds.change_standing(self, self._places[creature.name], not creature.out)


def ending(present: Sequence[Creature], gone: Iterable[Creature]) -> tuple[bool, str | None]:
    """Whether the fight is over, and any side that is left standing. One that only ever had one side goes on."""
    standing = [one for one in present if not (one.out or one.common.scenery)]
    ever = {side_of(one) for one in (*present, *gone) if not one.common.scenery}
    if not (rounds.is_over(Sides(present)) and len(ever) > bool(standing)):
        return False, None
    return True, next((one.side or one.name for one in standing), None)


class SavedEncounter(Encounter):
    """Reads creatures only as they are needed."""

    named_features: frozenset[tuple[str, str]]

    def __init__(self, state: FightState) -> None:
        super().__init__(())
        self._state, self.named_features = state, frozenset()
        self.offers_taken = Counter[Taken]()
        """Those of the named features that were offered. If one runs out, each offer is good for one use."""
        self.attack_number: Callable[[str], int] = lambda name: 0
        self.stops_when_won = False
        """Set while Thwack chooses what creatures do. Like a simulated battle, that ends with the last foe."""
        self.is_on_auto = False
        self._sides: Sides | None = None
        self._tactics: dict[str, Tactics] = {}
        self.decides_for: Callable[[Creature], bool] = lambda creature: False
        """Whose features Thwack uses without asking."""

    def get(self, identity: Identity) -> Creature:
        return self._state.get(str(identity))

    def put(self, creature: Creature) -> None:
        self._state.put(creature)

    def everyone(self) -> Iterable[Creature]:
        return self._state.everyone()

    def with_effects(self) -> Iterable[Creature]:
        """Only those with an effect that another's turn can end, which are all that the turn looks for."""
        return self._indexed("bearers")

    def holds_up(self, creature: Creature, which: WhichEffects) -> bool:
        among = (
            self.everyone() if isinstance(which, CountsAs) else self.with_effects()
        )  # An `if` may ask about any effect.
        return any(one.bears(which, creature.identity) for one in among)

    def with_features_for_others(self) -> Iterable[Creature]:
        return self._indexed("features_for_others")

    def user_of(self, owner: Creature, feature: Effect) -> Creature:
        allies = (one for one in self.group(owner, "allies") if feature.name in one.held_features)
        return next((one for one in allies if can_afford(one, one.held_features[feature.name])), owner)

    def allows(self, owner: Creature, feature: Effect, situation: Situation) -> bool:
        named, taken = (owner.name, feature.name), self.offers_taken
        if any(one[:2] == named for one in taken):
            chosen = (*named, self.attack_number(owner.name))
            if not (offer := next((one for one in (chosen, named) if taken[one] > 0), None)):
                return False
            taken[offer] -= offer is chosen or feature.runs_out
            return True
        if named in self.named_features:
            return True
        if self.decides_for(owner):
            return bool(is_chosen_by(Tactics(held_back=held_back_by(owner)), feature, situation))
        return feature.applies_unasked

    def legendary(self) -> list[Creature]:
        return self._indexed("legendary")

    def is_over(self) -> bool:
        return self.stops_when_won and self.is_won()

    def is_won(self) -> bool:
        self._sides = self._sides or Sides(self.everyone())
        for creature in self._state.touched.values():
            self._sides.note(creature)
        return rounds.is_over(self._sides)

    def moved(self, creature: Creature) -> int:
        """Nobody knows, but Thwack plays as it does in a battle with no field."""
        return moved_with_no_field(self.round) if self.is_on_auto else super().moved(creature)

    def tactics_of(self, creature: Creature) -> Tactics:
        if creature.name not in self._tactics:
            self._tactics[creature.name] = _tactics_in_fight(self._state, creature, self.group(creature, "foes"))
        return self._tactics[creature.name]

    def _indexed(self, key: str) -> list[Creature]:
        names = self._state.names_in(key)
        return [self._state.get(name) for name in self._state.names_in("listed") if name in names] if names else []


def tactics_at_the_table(
    system: System, house: House, creature: Creature, foes: Sequence[Creature], *, is_players: bool
) -> Tactics:
    """A search would keep the table waiting, and would find tactics for a field that the tracker does not have."""
    own, (first, targeting) = creature.common.tactics, split_targeting(creature.common.targeting)
    entries = Repertoire(system, house, creature, foes, None, own, is_ordered=False).first_guess()
    usual, by_lot = "weakest" if is_players else "random", targeting is None or bool(first)
    return Tactics(entries, targeting or usual, by_lot, own is None, held_back_by(creature), first)


def _tactics_in_fight(state: FightState, creature: Creature, foes: Sequence[Creature]) -> Tactics:
    def as_it_joined(now: Creature) -> Creature:
        """So tactics do not change with each wound. One whose stats were edited is taken as it is."""
        joined = state[slot_of(now.name)]["joined"]
        then = state.before(joined + 1).get(now.name) if joined < state.number else now
        return then if _stats(then) == _stats(now) else now

    is_players = state.is_on_players_side(creature) or fold(creature.side) in PLAYERS_SIDES
    creatures = [pack_creature(as_it_joined(one)) for one in (creature, *foes)]
    given = {"creatures": creatures} | {key: state[key] for key in ("house", "effects", "features")}
    return _tactics(state.system, json.dumps(given), is_players)


def _stats(creature: Creature) -> list[object]:
    names = [name for name, field in creature.stored.items() if not field.state and name != "hidden"]
    return list(map(vars(creature.as_stored()).get, (*names, "attacks", "roster_actions", "held_features")))


@lru_cache(maxsize=32)
def _tactics(system: System, packed: str, is_players: bool) -> Tactics:
    """Writing them tries each attack on each foe, which is too slow to repeat every turn."""
    given = json.loads(packed)
    creature, *foes = (unpack_creature(system, one) for one in given["creatures"])
    return tactics_at_the_table(system, unpack_house(system, given.get), creature, foes, is_players=is_players)
