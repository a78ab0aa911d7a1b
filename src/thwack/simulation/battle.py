"""The question that a simulation answers: who fights whom, and how."""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any, NamedTuple, Self

from thwack.engine import Attack, Creature, House, System
from thwack.engine.fields.names import fold
from thwack.engine.play.played import Played
from thwack.engine.play.roller import Roller
from thwack.engine.rules.conditions import AnyOf, Condition
from thwack.engine.rules.creature import PLAYERS_SIDES
from thwack.engine.rules.system import SETTINGS, Ground
from thwack.engine.rules.tactics import split_targeting
from thwack.engine.turn.features import held_back_by
from thwack.engine.turn.ranges import range_of
from thwack.engine.turn.scene import Tactics
from thwack.simulation.choices import Chosen
from thwack.simulation.copies import original_name
from thwack.simulation.ground import size_of, starting_squares
from thwack.simulation.measuring import damage_of
from thwack.simulation.repertoire import Repertoire
from thwack.simulation.shortlist import can_be_chosen

OPPORTUNITY_ATTACK = "opportunity_attack"
MOST_OPTIONAL_FEATURES = 24
MOST_FOES_SINGLED_OUT = 8
FOES_IN_ORDER, THE_REST = (("first foe",), ("second foe",), ("third foe",)), ("the rest",)
"""A side's choices of whom to go for."""
OWN_FOE, OWN_REST = FOR_ITSELF = ("own foe",), ("own rest",)
"""Those in which one creature may differ from its side."""


class Side(NamedTuple):
    name: str
    members: range
    """Places among the battle's creatures."""
    targeting: str | None = None
    """If it is given, it replaces its members' own."""


class Battle(NamedTuple):
    system: System
    house: House
    creatures: tuple[Creature, ...]
    sides: tuple[Side, ...]
    using: Mapping[int, str]
    """The attack or action that some creatures must use."""
    choose: str | None
    """How the others pick theirs, in place of their own tactics."""
    round_limit: int
    ground: Ground | None = None
    """None for a battle with no field."""
    order: tuple[int, ...] | None = None
    """The turn order, unless it is drawn afresh for each fight."""
    had_turn: frozenset[int] | None = None
    """In a fight that is under way, those who start no turn in this round."""
    first_turn: int | None = None
    """The one of them that has yet to finish its turn."""
    first_round: int = 1
    players: str | None = None
    """The folded name of the players' side, where a tracked fight has settled it."""

    def foes(self, side: int) -> list[int]:
        """From the next side round, so that among three sides none is everybody's first choice."""
        return [foe for other in (*self.sides[side + 1 :], *self.sides[:side]) for foe in other.members]

    @property
    def party(self) -> int | None:
        """The players' side: the first that is called so, or else the first with a character."""
        names = (self.players,) if self.players else PLAYERS_SIDES
        called = (number for number, side in enumerate(self.sides) if fold(side.name) in names)
        others = (number for number, side in enumerate(self.sides) if any(map(self.is_character, side.members)))
        return next(called, next(others, None))

    def sides_in_order(self) -> list[int]:
        """The players' first and the others by their members' names, so that the roster's order changes nothing."""
        party, names = self.party, [sorted(self.creatures[place].name for place in one.members) for one in self.sides]
        return sorted(range(len(self.sides)), key=lambda side: (side != party, names[side]))

    def is_character(self, place: int) -> bool:
        creature, side = self.creatures[place], next(side for side in self.sides if place in side.members)
        return creature.is_character or _is_character_on(side, creature)


class BattlePlan:
    """How each creature of a battle is played. Creatures that are alike share a `kind`, and so their tactics.

    Where Thwack is to find tactics, these are only its first guess until the plan `is_settled`.
    """

    def __init__(self, battle: Battle) -> None:
        self.battle, self.grid = battle, battle.system.grid if battle.ground else None
        self.side_of = [number for number, side in enumerate(battle.sides) for _ in side.members]
        self.creatures = [_without_features_for_people(self._drawn_up(place)) for place in range(len(battle.creatures))]
        likenesses = [(one.but(name="", at=None), battle.using.get(place)) for place, one in enumerate(self.creatures)]
        self.kinds = [likenesses.index(likeness) for likeness in likenesses]
        """For each creature, the first that is like it."""
        self.samples = {kind: self._prepared(self.creatures[kind]) for kind in dict.fromkeys(self.kinds)}
        """One of each kind, with anything that it lacked, such as hit points, rolled."""
        if self.grid and self.grid.leaving_provokes:
            self._add_opportunity_attacks()
        places = {creature.name: place for place, creature in enumerate(self.creatures)}
        self.placed = [_placed(creature, place, places) for place, creature in enumerate(self.creatures)]
        """Each known by its place, as are the sources of its effects."""
        self.rolled_stats = {
            name
            for kind, sample in self.samples.items()
            for name, value in vars(sample.as_stored()).items()
            if name in sample.stored and vars(self.creatures[kind].as_stored()).get(name) != value
        }
        self.repertoires = {kind: self._repertoire(kind) for kind in self.samples}
        self.candidates = {kind: its.entries for kind, its in self.repertoires.items()}
        """The entries that each kind's tactics may have."""
        self._places_of_entries = {
            kind: {tactic.text: place for place, (tactic, _) in enumerate(its)} for kind, its in self.candidates.items()
        }
        self.held_back = {kind: {} if battle.choose else held_back_by(sample) for kind, sample in self.samples.items()}
        self.tells_foes_apart = any(
            one.by_target for its in self.candidates.values() for _, use in its for one in use.attacks()
        )
        self._optional = {kind: self._optional_features(kind) for kind in self.samples}
        self.tactics = self._guesses = {kind: self._first_guess(kind) for kind in self.samples}
        self.chosen: Mapping[int, Chosen] = {}
        """The options that its tactics follow from, from which a search on another field starts."""
        self.is_settled = False
        self._measure_the_field()

    def _measure_the_field(self) -> None:
        self.size, self.starts = SETTINGS["close"], {}
        if self.grid and self.battle.ground:
            sides = [[self.creatures[place] for place in side.members] for side in self.battle.sides]
            self.size = size_of(self.battle.ground, self.grid, sides)
            self.starts = starting_squares(self.creatures, self.size, self.grid)

    def _drawn_up(self, place: int) -> Creature:
        """On the battle's side, whatever its roster says, and one of a kind."""
        creature, own = self.battle.creatures[place], {"count": 1, "character": self.battle.is_character(place)}
        usual = {name: value for name, value in own.items() if name not in creature._replaced}
        creature = creature.but(**usual, side=f"side {self.side_of[place]}")
        if self.grid and "speed" not in creature._replaced and creature.as_stored().speed is None:
            return creature.as_stored().but(speed=self.grid.speed).with_effects(creature.active_effects)
        return creature

    def _prepared(self, creature: Creature) -> Creature:
        system, house = self.battle.system, self.battle.house
        roller = Roller(system, [creature.name], seed=0)
        return Played[Creature](house, roller, creature.name, system.prepare, creature).value

    def lacks_something(self, kind: int) -> bool:
        return self.samples[kind] != self.creatures[kind]

    def foes_of(self, kind: int) -> list[Creature]:
        foes = (foe for foe in self.battle.foes(self.side_of[kind]) if not self.creatures[foe].common.scenery)
        return [self.samples[self.kinds[foe]].but(name=self.creatures[foe].name) for foe in foes]

    def _add_opportunity_attacks(self) -> None:
        """With the best melee attack that each can always make, unless it has a feature of its own for that."""
        battle = self.battle
        for kind, sample in list(self.samples.items()):
            if (
                any("foe_leaves" in one.common.moments for one in sample.held_features.values())
                or sample.common.scenery
            ):
                continue
            melee = [one for one in sample.attacks.values() if self._can_be_made_in_passing(sample, one)]
            if melee and (foes := self.foes_of(kind)):
                foe = min(foes, key=lambda one: one.name)
                best = (
                    max(melee, key=lambda one: damage_of(battle.system, battle.house, sample, one, foe))
                    if melee[1:]
                    else melee[0]
                )
                feature = battle.system.effect(
                    name=OPPORTUNITY_ATTACK, when=("foe_leaves",), cost="reaction", does=(best.name,)
                )
                held = {**sample.held_features, OPPORTUNITY_ATTACK: feature}
                self.samples[kind] = sample.but(held_features=held)
                self.creatures = [
                    one.but(held_features=held) if its == kind else one
                    for one, its in zip(self.creatures, self.kinds, strict=True)
                ]

    def _can_be_made_in_passing(self, creature: Creature, attack: Attack) -> bool:
        common, limit = attack.common, range_of(attack, self.grid)
        is_plain = attack == common.unlimited() and not (
            common.shape or common.needs or common.target_if or common.once
        )
        is_an_attack = common.cost == "action" and attack.matches("attack_roll") and can_be_chosen(attack)
        return bool(limit and limit.is_melee and is_plain and is_an_attack)

    def _repertoire(self, kind: int) -> Repertoire:
        battle, sample = self.battle, self.samples[kind]
        if using := battle.using.get(kind):
            written, is_ordered = [sample.usable_named(using).name], True
        elif battle.choose == "first":
            written, is_ordered = list(sample.attacks)[:1], True
        else:
            own = sample.common.tactics
            written, is_ordered = None if own is None or battle.choose else list(own), False  # type: ignore[assignment]
        foes = self.foes_of(kind)
        if battle.had_turn is not None:  # So that a tracked fight is not compiled again after every blow.
            sample, foes = _unhurt(sample), list(map(_unhurt, foes))
        friends = [one for other, one in self.samples.items() if self.side_of[other] == self.side_of[kind]]
        friends = [one for one in friends if not one.common.scenery]
        return Repertoire(
            battle.system, battle.house, sample, foes, self.grid, written, is_ordered=is_ordered, friends=friends
        )

    def is_on_the_players_side(self, kind: int) -> bool:
        names = fold(self.battle.sides[self.side_of[kind]].name), fold(self.battle.creatures[kind].side)
        return not set(names).isdisjoint((*PLAYERS_SIDES, self.battle.players))

    def own_targeting(self, kind: int) -> str | tuple[str, ...] | None:
        return self.battle.sides[self.side_of[kind]].targeting or self.samples[kind].common.targeting

    def _first_guess(self, kind: int) -> Tactics:
        first, targeting = split_targeting(self.own_targeting(kind))
        usual, its = "weakest" if self.is_on_the_players_side(kind) else "random", self.repertoires[kind]
        by_lot, is_thwacks = targeting is None or bool(first), its.is_open or its.is_ordered
        return Tactics(its.first_guess(), targeting or usual, by_lot, is_thwacks, self.held_back[kind], first)

    def choices_of(self, side: int, *, is_a_day: bool) -> Iterator[tuple[list[int], Any, list[Any]]]:
        """The kinds that each is for, its name and its options. They come by name, whatever the roster's order."""
        places = sorted(self.battle.sides[side].members, key=lambda place: self.creatures[place].name)
        kinds = list(dict.fromkeys(self.kinds[place] for place in places))
        for kind in kinds:
            if choices := self.repertoires[kind].choices:
                yield from (([kind], *each) for each in choices.options(is_a_day=is_a_day).items())
            yield from (([kind], ("uses", name), [True, False]) for name in self._optional[kind])
        free = [kind for kind in kinds if self.own_targeting(kind) is None and self.is_on_the_players_side(kind)]
        foes = self.foes_of(free[0]) if free else []
        names = sorted({original_name(foe.name) for foe in foes})[:MOST_FOES_SINGLED_OUT]
        ways = ["weakest", "nearest", "random"] if self.grid else ["weakest", "random"]
        yield from [(free, THE_REST, ways)] * (len(foes) > 1)
        yield from ((free, choice, [None, *names]) for choice in FOES_IN_ORDER[: max(len(names) - 1, 0)])
        for kind in free if free[1:] and foes[1:] else ():
            yield [kind], OWN_REST, [None, *ways]
            yield from [([kind], OWN_FOE, [None, *names])] * (len(names) > 1)

    def tactics_for(self, kind: int, chosen: Chosen) -> Tactics:
        guess = self._guesses[kind]
        unused = (name for name in self._optional[kind] if chosen.get(("uses", name)) is False)
        never = {name: AnyOf((f"{name} if never",), ((Condition("never"),),)) for name in unused}
        first = tuple(dict.fromkeys(filter(None, map(chosen.get, (OWN_FOE, *FOES_IN_ORDER)))))
        return guess._replace(
            entries=self.repertoires[kind].entries_for(chosen),
            held_back={**guess.held_back, **never},
            first=first or guess.first,
            targeting=chosen.get(OWN_REST) or chosen.get(THE_REST) or guess.targeting,
        )

    def optional_features(self, kind: int) -> list[str]:
        """Those that Thwack may find it better never to use."""
        return self._optional[kind]

    def _optional_features(self, kind: int) -> list[str]:
        if not self.repertoires[kind].is_open:
            return []
        features = self.samples[kind].held_features.values()
        chosen = (one.name for one in features if not (one.counts_unnamed or one.common.by_hand))
        return list(chosen)[:MOST_OPTIONAL_FEATURES]

    def places_of_entries(self, kind: int, tactics: Tactics) -> list[int]:
        return [self._places_of_entries[kind][tactic.text] for tactic, _ in tactics.entries]

    def with_tactics(self, tactics: Mapping[int, Tactics], chosen: Mapping[int, Chosen] | None = None) -> Self:
        """Settled, with these."""
        plan = copy(self)
        plan.tactics, plan.chosen, plan.is_settled = dict(tactics), chosen or {}, True
        return plan

    def on(self, ground: Ground) -> "BattlePlan":
        """The same battle on another field, where nobody has a place of its own."""
        creatures = tuple(one if one.common.at is None else one.but(at=None) for one in self.battle.creatures)
        if self.grid is None or self.starts:
            return BattlePlan(self.battle._replace(ground=ground, creatures=creatures))
        plan = copy(self)
        plan.battle, plan.is_settled = self.battle._replace(ground=ground), False
        plan._measure_the_field()
        return plan


def _unhurt(creature: Creature) -> Creature:
    """With its state as it would start, and only the effects that something it can do `needs`."""
    own, state = vars(creature.as_stored()), {name: field for name, field in creature.stored.items() if field.state}
    fresh = {name: field.default for name, field in state.items() if field.has_default}
    fresh |= {name: own[field.out_of] for name, field in state.items() if name in own and field.out_of in own}
    needed = {one.common.needs for one in creature.usable().values()}
    kept = {name: active for name, active in creature.active_effects.items() if name in needed}
    return creature.as_stored().but(**fresh).with_effects(kept)


def _without_features_for_people(creature: Creature) -> Creature:
    """Thwack uses those only if its tactics name them, and each would add to the time that compiling takes."""
    named, held = held_back_by(creature), creature.held_features
    kept = {name: one for name, one in held.items() if name in named or not (one.common.by_hand and one.common.when)}
    return creature.but(held_features=kept) if len(kept) < len(held) else creature


def _placed(creature: Creature, place: int, places: Mapping[str, int]) -> Creature:
    effects = {name: active.with_sources(places) for name, active in creature.active_effects.items()}
    return creature.but(battle_place=place, active_effects=effects)


def _is_character_on(side: Side, creature: Creature) -> bool:
    """`--side party=a,b` makes characters of those whose roster does not say."""
    return creature.common.character is None and creature.side is None and fold(side.name) in PLAYERS_SIDES
