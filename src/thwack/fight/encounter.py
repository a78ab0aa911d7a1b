"""A saved fight, as the engine's turn sees it."""

from collections.abc import Callable, Iterable

from thwack.engine import Creature, Effect
from thwack.engine.fields.names import fold
from thwack.engine.rules.table import Identity
from thwack.engine.turn.conditions import Situation
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.features import can_afford, held_back_by, is_chosen_by
from thwack.engine.turn.scene import Tactics
from thwack.fight.state import FightState


class SavedEncounter(Encounter):
    """Reads creatures only as they are needed."""

    named_features: frozenset[tuple[str, str]]

    def __init__(self, state: FightState) -> None:
        super().__init__(())
        self._state, self.named_features = state, frozenset()
        self.stops_when_won = False
        """Set while Thwack chooses what creatures do. Like a simulated battle, that ends with the last foe."""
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

    def with_features_for_others(self) -> Iterable[Creature]:
        return self._indexed("features_for_others")

    def user_of(self, owner: Creature, feature: Effect) -> Creature:
        allies = (one for one in self.group(owner, "allies") if feature.name in one.held_features)
        return next((one for one in allies if can_afford(one, one.held_features[feature.name])), owner)

    def allows(self, owner: Creature, feature: Effect, situation: Situation) -> bool:
        if (owner.name, feature.name) in self.named_features:
            return True
        if self.decides_for(owner):
            return bool(is_chosen_by(Tactics(held_back=held_back_by(owner)), feature, situation))
        return feature.applies_unasked

    def legendary(self) -> list[Creature]:
        return self._indexed("legendary")

    def is_over(self) -> bool:
        return self.stops_when_won and self.is_won()

    def is_won(self) -> bool:
        """Whether at most one side has anyone standing."""
        sides = (fold(one.side) if one.side else (one.name,) for one in self.everyone() if not one.out)
        first = next(sides, None)
        return all(side == first for side in sides)

    def _indexed(self, key: str) -> list[Creature]:
        names = self._state.names_in(key)
        return [self._state.get(name) for name in self._state.names_in("listed") if name in names] if names else []
