"""A fight's creatures held as records, and their statuses. In odds, the records' numbers stand for many worlds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from thwack.engine.fields.names import fold
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.table import NOBODY, Identity, StatusName, Surroundings
from thwack.engine.turn.conditions import Situation
from thwack.engine.turn.features import features_of, is_an_aura, without_overlaps
from thwack.engine.turn.status import CreatureStatus, WhichEffects


class InFight(NamedTuple):
    """Where a fight has got to, for odds that are asked from there."""

    round: int
    this_turn: int


class Encounter(Surroundings):
    """A saved fight's subclass reads creatures only as they are needed."""

    before_the_use: dict[Identity, Creature] | None = None
    """While something is being used on its targets, those that it has changed, as they were."""

    def __init__(
        self,
        creatures: Iterable[Creature],
        turn: Identity = NOBODY,
        round: int = 1,
        roster: Mapping[str, Creature] | None = None,
    ) -> None:
        """The rest of a `roster` look on: rules can count them, and nothing happens to them."""
        self._creatures = {creature.identity: creature for creature in creatures}
        self.turn, self.round, self._roster = turn, round, roster or {}

    def get(self, identity: Identity) -> Creature:
        return self._creatures[identity]

    def put(self, creature: Creature) -> None:
        self._creatures[creature.identity] = creature

    def everyone(self) -> Iterable[Creature]:
        """As listed."""
        return self._creatures.values()

    def with_effects(self) -> Iterable[Creature]:
        return [creature for creature in self.everyone() if creature.active_effects]

    def legendary(self) -> list[Creature]:
        return [creature for creature in self.everyone() if creature.common.legendary]

    def is_over(self) -> bool:
        """Whether nothing more may happen. At the table, that is for the game master to say."""
        return False

    def group(self, creature: Creature, name: str) -> list[Creature]:
        """Its `self`, its `side` with itself, its `allies` or `foes`, those that are `legendary`, or `everyone`."""
        if name in ("legendary", "self"):
            return self.legendary() if name == "legendary" else [creature]
        if name == "everyone":
            return list(self.everyone())
        sides: dict[object, list[Creature]] = {}
        for one in self.everyone():
            members = sides.setdefault(side_of(one), [])
            members += [] if one.common.scenery else [one]
        own = sides.setdefault(side_of(creature), [])
        if name != "foes":
            return [one for one in own if name == "side" or one.identity != creature.identity]
        # From the next side round, so that among three sides none is everybody's first choice.
        listed, place = list(sides.values()), list(sides).index(side_of(creature))
        return [foe for side in (*listed[place + 1 :], *listed[:place]) for foe in side]

    def whose_turn(self) -> Identity:
        return self.turn

    def this_round(self) -> int:
        return self.round

    def count(self, creature: Creature, group: str, status_name: StatusName) -> int:
        others = (one for one in (*self.everyone(), *self._onlookers()) if one.identity != creature.identity)
        return sum(
            getattr(self.status(self._as_judged(one)), status_name)
            for one in others
            if self.are_allies(one, creature) == (group == "allies") and not one.common.scenery
        )

    def _onlookers(self) -> Iterator[Creature]:
        present = Counter(creature.name for creature in self.everyone())
        for creature in self._roster.values():
            for copy in range(creature.common.count - present[creature.name]):
                yield creature.but(name=f"{creature.name} onlooker {copy}")

    def holds_up(self, creature: Creature, which: WhichEffects) -> bool:
        held = False
        for one in self.with_effects():
            held = held | one.bears(which, creature.identity)
        return held

    def with_features_for_others(self) -> Iterable[Creature]:
        """Those that may have an aura, or a feature that answers what a foe does."""
        return [creature for creature in self.everyone() if creature.has_features]

    @property
    def has_auras(self) -> bool:  # type: ignore[override]
        bearers = self.with_features_for_others()
        return bool(bearers) and any(features_of(one, is_an_aura) for one in bearers)

    def auras_on(self, creature: Creature) -> list[tuple[Effect, bool]]:
        return without_overlaps(
            (aura, counts & self._as_judged(bearer).common.can_act & self.is_within(bearer, creature, aura))
            for bearer in self.with_features_for_others()
            for aura, counts in features_of(bearer, is_an_aura)
            if (aura.common.on == "allies") == self.are_allies(bearer, creature)
        )

    def is_within(self, bearer: Creature, creature: Creature, aura: Effect) -> bool:
        return True

    def are_allies(self, creature: Creature, other: Creature) -> bool:
        return side_of(creature) == side_of(other)

    def allows(self, owner: Creature, feature: Effect, situation: Situation) -> bool:
        """As for a lone attack: what runs out, or is its owner's choice, counts only if it is named."""
        return feature.counts_unnamed or (owner.name, feature.name) in self.named_features

    def _as_judged(self, creature: Creature) -> Creature:
        return self.before_the_use.get(creature.identity, creature) if self.before_the_use else creature

    def status(self, creature: Creature, actor: Creature | None = None) -> CreatureStatus:
        return CreatureStatus(self, creature, actor)


def side_of(creature: Creature) -> object:
    """A creature with no side fights alone."""
    return fold(creature.side) if creature.side else (creature.identity,)
