"""What every game's creatures have."""

from collections.abc import Container, Iterable, Mapping
from typing import Any, ClassVar, Final, Self

from thwack.engine.fields.containers import FieldsAsWritten, ListOf, NamesOrTable, SetOf, TableOf
from thwack.engine.fields.distances import Distance, Place
from thwack.engine.fields.kinds import Flag, Initiative, InitiativeKind, Kind, Name, Notes, Text, Whole, Word
from thwack.engine.fields.names import fold, named_in_part
from thwack.engine.fields.records import Record, derived, stat, state
from thwack.engine.rules.actions import CreatureAction, Usable
from thwack.engine.rules.bearer import Bearer, as_given
from thwack.engine.rules.effects import Effect, StartingEffects
from thwack.engine.rules.shorthand import Expansion, written_beside
from thwack.engine.rules.table import Identity, is_false, said, spoken
from thwack.engine.rules.tactics import Targeting
from thwack.errors import RosterError, nearest

LONGEST_TRACK = 20
MOST_COPIES = 1_000
PLAYERS_SIDES = ("party", "players", "heroes", "pcs")
UNSEEN: Final = "unseen"

# The keys of `used_up` that are neither counters nor the uses of an attack or action.
PAID: Final = {"action": "its_action", "extra": "its_extra", "legendary": "its_legendary"}
LEGENDARY_USES: Final = "legendary_uses"
STOPS_SUSTAINING: Final = "stops_sustaining"
MARK: Final = "its_"
"""What starts each key that the turn keeps for itself."""
REACTION: Final = "its_reaction"
CANCELLED: Final = "its_use_is_cancelled"
PUSHED: Final = "its_push"
HAS_MORE_TO_DO: Final = "its_features_wait"

FEATURES = NamesOrTable(Name(), FieldsAsWritten(), "a list of features, or a table of features to what differs in each")


def is_a_mark(key: str) -> bool:
    """Whether an entry of `used_up` only matters within a round."""
    return key.startswith(MARK) or key == STOPS_SUSTAINING


def _takes_the_action(effect: Effect) -> bool:
    return effect.loses_action


class Hidden(Kind):
    description = 'true, false or "unseen"'

    def parse(self, raw: object) -> bool | str:
        if isinstance(raw, str) and fold(raw) == UNSEEN:
            return UNSEEN
        if str(raw).strip().casefold() not in Flag.WORDS:
            raise self.refuse(raw)
        return Flag().parse(raw)

    def schema(self) -> dict[str, Any]:
        return {"enum": [True, False, UNSEEN]}


class Creature(Bearer):
    _read_through_common: ClassVar = ("health", "ignores", "can_act", "left_of")
    _reserved: ClassVar = ("identity", "usable", "common", "used_up")
    has_shorthand: ClassVar[bool] = False
    _own_state: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.has_shorthand = cls.expand_shorthand is not Creature.expand_shorthand
        cls._own_state = tuple(name for name, field in cls.fields.items() if field.state and not field.in_every_system)

    name: str = ""
    attacks: Mapping[str, Any] = {}
    roster_actions: Mapping[str, CreatureAction] = {}
    effects_to_put_on: Mapping[str, Any] | None = None
    """Effects that a user has named, until the roster looks them up."""
    battle_place: int | None = None
    as_written: Any = None
    """Its roster's table, if it has one, to which `--set` makes its changes. See `roster/creatures.py`."""

    side: str | None = stat(Text(), "The side it fights on.", default=None)
    initiative: Initiative | None = stat(InitiativeKind(), "For turn order, highest first.", default=None)
    hidden: bool | str | None = stat(
        Hidden(), "Whether its numbers are kept from players. If `unseen`, all of it is.", default=None
    )
    count: int = stat(Whole(0, MOST_COPIES), "How many copies join a fight or battle.", default=1)
    character: bool | None = stat(
        Flag(), "Whether it follows the rules for player characters. True on the players' side.", default=None
    )
    notes: str = stat(Notes(), "For the game master.", default="")
    not_played: tuple[str, ...] = stat(ListOf(Text()), "What it can do that Thwack does not play.", default=())
    counters: Mapping[str, int] = stat(TableOf(Word(), Whole(0)), "Named amounts, and their maximums.", default={})
    short_rest: frozenset[str] = stat(
        SetOf(Text()), "The counters, attacks and actions that a short rest restores.", default=()
    )
    legendary: int = stat(Whole(0, 100), "Uses a round for things that cost `legendary`.", default=0)
    features: Mapping[str, Any] = stat(FEATURES, "What it always has, and its reactions.", default={})
    speed: int | None = stat(
        Distance(), "How far it moves in a turn. By default, the game's usual speed.", default=None
    )
    fly: int = stat(Distance(), "How far it flies in a turn.", default=0)
    at: tuple[int, ...] | None = stat(Place(), "Where it starts on a field.", default=None)
    scenery: bool = stat(
        Flag(), "Whether it only acts, as a lair does: it is no target, and wins no fight.", default=False
    )
    tactics: tuple[str, ...] | None = stat(ListOf(Text()), "What it does when Thwack plays it.", default=None)
    targeting: str | tuple[str, ...] | None = stat(
        Targeting(), "Which foes it picks when Thwack plays it.", default=None
    )

    used_up: Mapping[str, int] = state(
        TableOf(Name(), Whole(0)), "How much is gone of each counter, and of each thing with `uses`.", default={}
    )

    @derived(StartingEffects(), "The effects on it.")
    def effects(self) -> Mapping[str, Any]:
        if self.effects_to_put_on is not None:
            return self.effects_to_put_on
        return {name: as_given(active) for name, active in self.active_effects.items()}

    # What a system says about its creatures

    @property
    def out(self) -> bool:
        """Whether it can no longer fight."""
        raise NotImplementedError

    @property
    def loses_action(self) -> bool:
        """Whether the game's own state, such as being stunned, keeps it from acting."""
        return False

    @property
    def is_dead(self) -> bool:
        """Whether it is past healing."""
        dead: bool = getattr(self, "dead", False)
        return dead

    def health(self) -> tuple[int, int, int]:
        """What is left of its first pool, what that is when full, and the most at which it counts as `hurt`."""
        for now, most in self.gauges().values():
            return now, most, most // 2
        for taken, last in self.tracks().values():
            return last - taken, last, last // 2
        return 0, 0, -1

    def ignores(self, effect: Any) -> bool:
        """Whether an effect cannot be put on it."""
        return False

    def natural_actions(self) -> Mapping[str, CreatureAction]:
        """Actions that follow from its stats, such as a healing talent."""
        return {}

    def natural_features(self) -> Mapping[str, Mapping[str, Any]]:
        """Features that follow from its stats, by name, each with any fields that differ from its definition."""
        return {}

    def features_for_a_change(self, key: str) -> Mapping[str, Mapping[str, Any]]:
        """Those that would follow if an effect changed this stat. Each must wait for that change."""
        return {}

    def knowing_of(self, features: Container[str]) -> Self:
        """With whatever its shorthand makes of the features that its roster defines."""
        return self

    def one_in_a_turn(self, usable: Usable) -> str | None:
        """A name for a sort of thing, with this among them, of which it may use only one in a turn."""
        return None

    def movement(self, speed: int) -> int:
        """How far it may move now, given how far it usually walks or flies."""
        return speed

    @property
    def moves_or_acts(self) -> bool:
        """Whether moving takes its action."""
        return False

    @property
    def provokes(self) -> bool:
        """Whether leaving a foe's reach gives that foe its chance."""
        return True

    def effects_of_rules(self) -> Iterable[str]:
        """Effects that its game's rules may put on it by themselves. Naming them saves a simulation recording twice."""
        return ()

    def can_as_its_extra(self, move: str) -> bool:
        """Whether its `extra` lets it `dash`, or `disengage`: leave a foe's reach unanswered."""
        return False

    @property
    def is_dying(self) -> bool:
        """Whether it is down, and may yet die of it."""
        return hasattr(self, "dead") and self.out & is_false(self.is_dead)

    @property
    def can_react(self) -> bool:
        return self.common.can_act & (self.used_up.get(REACTION, 0) == 0)

    def has_word(self, word: str) -> bool:
        """Whether it has the flag or effect of this name, for an `if`. A system adds its conditions."""
        field = self.spellings.get(word)
        is_set = field is not None and isinstance(field.kind, Flag) and (field.derive or self.has(field.name))
        has: bool = self.bears(word) | (bool(is_set) and getattr(self, field.name if field else word) == 1)
        return has

    def meets(self, word: str, used: Usable | None, other: "Creature | None") -> bool | None:
        """Whether a condition that only its system knows holds. None for any other word."""
        return None

    @classmethod
    def usual_values(cls) -> Mapping[str, Iterable[str]]:
        """What a form suggests for some of its fields. Those come first, in this order."""
        return {}

    def expand_shorthand(self) -> Expansion | None:
        """The stats, attacks and actions that its shorthand fields stand for, if it uses any."""
        return None

    # What the turn reads

    @property
    def identity(self) -> Identity:
        return self.name if self.battle_place is None else self.battle_place

    @property
    def is_character(self) -> bool:
        character = self.common.character
        return fold(self.side) in PLAYERS_SIDES if character is None else character

    @property
    def can_act(self) -> bool:
        """Whether it is standing and has not lost its action."""
        if (held := self.bears(_takes_the_action)) is True:
            return False
        return is_false(self.out) & is_false(self.loses_action) & is_false(held)

    def usable(self) -> dict[str, Usable]:
        """Its attacks and actions."""
        return {**self.natural_actions(), **self.attacks, **self.roster_actions}

    def nameable_in_tactics(self) -> dict[str, Usable]:
        """Those, and the features that it can hold back. One with no moment just holds, and hides no action.

        Nor does one that only people use, unless that is so of the action too.
        """
        usable = self.usable()
        for_thwack = {one.uses_key for one in usable.values() if not one.is_played_by_hand()}
        features = ((name, one) for name, one in self.held_features.items() if one.common.moments)
        return usable | {name: one for name, one in features if not (one.common.by_hand and name in for_thwack)}

    def attack_named(self, name: str | None) -> Any:
        """One of its attacks, which need not be named if it is the only one."""
        if not self.attacks:
            raise RosterError(f"{self.name} has no attacks.")
        if name is not None:
            return named_in_part(self.attacks, name, f"{self.name} has no attack")
        if len(self.attacks) > 1:
            choices = [*self.attacks, *(name for name, action in self.roster_actions.items() if action.does)]
            raise RosterError(f"{self.name} has several attacks, so say which. {nearest('', choices)}")
        return next(iter(self.attacks.values()))

    def usable_named(self, name: str | None) -> Usable:
        """One of its attacks or actions. An only attack need not be named."""
        if name is None or not (usable := self.usable()):
            attack: Usable = self.attack_named(name)
            return attack
        or_action = " or action" * (len(usable) > len(self.attacks))
        return named_in_part(usable, name, f"{self.name} has no attack{or_action}")

    def has_paid(self, cost: str) -> bool:
        """Whether it has used its `action` or its `extra` in this turn of its own, or its `reaction`."""
        return self.used_up.get(PAID.get(cost, REACTION), 0) > 0

    def paying(self, cost: str) -> Self:
        return self.but(used_up={**self.used_up, PAID.get(cost, REACTION): 1})

    def spending(self, counter: str, amount: int = 1) -> Self:
        return self.but(used_up={**self.used_up, counter: self.used_up.get(counter, 0) + amount})

    def most_of(self, key: str) -> int:
        """Of a counter, or else of the `uses` of the attack, action or feature of that name."""
        if key in (counters := self.common.counters):
            return counters[key]
        each = (*self.usable().values(), *self.held_features.values())
        return next((one.common.uses for one in each if one.uses_key == key and one.common.uses), 0)

    def left_of(self, counter: str) -> int:
        return self.most_of(counter) - self.used_up.get(counter, 0)

    def stopping_sustained_effects(self) -> Self:
        """The effect that it keeps up will end on every bearer, once this rule has run."""
        return self.but(used_up={**self.used_up, STOPS_SUSTAINING: 1})

    # Editing

    def edit(self, given: object) -> Self:
        if self.stored_stats:
            return self.as_stored().edit(given).with_effects(self.active_effects)
        return super().edit(given)

    def _with_given(self, changes: Mapping[str, Any]) -> Self:
        names_effects = "effects" in changes and "effects" not in self._replaced
        creature = super()._with_given(changes)
        return creature.but(effects_to_put_on=changes["effects"]) if names_effects else creature

    def _may_be_above_its_maximum(self) -> bool:
        """An effect may raise a maximum, so the roster checks its pools once its effects are on."""
        return bool(self.active_effects or self.effects_to_put_on or self.common.features)

    # How it is shown

    def afflictions(self) -> list[str]:
        """A word or two for each thing that ails it, beyond its hit points."""
        return [name for name in self._own_state if vars(self).get(name, True) and self.dump(name) is True]

    def as_attacked(self, stat: str) -> object:
        """A stat on its card as an attack now meets it, where the game's rules change it and no effect does."""
        return self.dump(stat)

    def obvious(self) -> list[str]:
        """The afflictions that players see even when its numbers are hidden."""
        return []

    def gauges(self) -> dict[str, tuple[int, int]]:
        """Each of its pools, such as hit points, as (now, maximum)."""
        return {
            name: (getattr(self, name), getattr(self, field.out_of))
            for name, field in self.fields.items()
            if field.out_of and self.has(field.out_of)
        }

    def tracks(self) -> dict[str, tuple[int, int]]:
        """Each short scale that it moves along, such as a condition track, as (steps taken, last step)."""
        return {
            name: (getattr(self, name), field.kind.maximum)
            for name, field in self.fields.items()
            if field.state and field.has_default and isinstance(field.kind, Whole)
            if field.kind.minimum == 0 and field.kind.maximum <= LONGEST_TRACK
        }

    def summary(self) -> str:
        """Its state in a line: `16/40 hp, stunned`."""
        pools = [f"{now}/{most} {name}" for name, (now, most) in self.gauges().items()]
        words = dict.fromkeys([*pools, *self.afflictions(), *map(spoken, self.active_effects)])
        return ", ".join([*words, *["out"] * bool(self.out)]) or "unhurt"

    def secret_state(self) -> list[str]:
        """What only the game master's summary adds: `segments left 7 (secret)`."""
        secret = (name for name in self._own_state if self.fields[name].secret and self.has(name))
        unusual = (name for name in secret if getattr(self, name) != self.fields[name].default)
        return [f"{spoken(name)} {said(self.dump(name))} (secret)" for name in unusual]

    def why_it_cannot_act(self) -> str:
        """The effects that take its action. Where its game's own rules do, all that ails it, with numbers last."""
        taking = [effect.in_words for effect, _ in self.effects_where(_takes_the_action)]
        ailing = dict.fromkeys([*self.afflictions(), *map(spoken, self.active_effects)])
        reasons = taking or sorted(ailing, key=lambda words: any(map(str.isdigit, words)))
        return ", ".join(reasons) if reasons and not self.out else self.summary()

    def changes_since(self, before: Self) -> list[str]:
        """A phrase for each change to the game's own state that players at the table would call out."""
        was, now = before.gauges(), self.gauges()
        pools = [
            f"{was[name][0]} → {left} {name}" for name, (left, _) in now.items() if name in was and was[name][0] != left
        ]
        gained = [word for word in self.afflictions() if word not in before.afflictions()]
        if type(self).afflictions is not Creature.afflictions:
            return pools + gained
        # A system that has no words of its own for its state still has its fields' names.
        old, new = before.own_state(), self.own_state()
        changed = (name for name in new if name not in now and old[name] != new[name] and not self.fields[name].secret)
        others = (name for name in changed if not isinstance(new[name], bool))
        return [*pools, *(f"{said(old[name])} → {said(new[name])} {spoken(name)}" for name in others), *gained]

    def own_state(self) -> dict[str, Any]:
        """The state fields that its system declares, as JSON holds them."""
        return {name: self.dump(name) for name in self._own_state}

    def turn_state(self) -> dict[str, Any]:
        """Its effects, and what is left of its counters and uses. Something that must recharge has none left."""
        used, common = self.used_up, self.common
        uses = {"legendary": common.legendary - used.get(LEGENDARY_USES, 0)} if common.legendary else {}
        for name, usable in (*self.usable().items(), *self.held_features.items()):
            if (usable.common.uses or usable.common.recharge) and usable.uses_key not in map(fold, uses):
                left = usable.common.uses - used.get(usable.uses_key, 0) if usable.common.uses else 1
                uses[name] = 0 if used.get(usable.recharge_key) else left
        return {
            "effects": {name: active.details() for name, active in self.active_effects.items()},
            "counters": {name: max(common.left_of(name), 0) for name in common.counters},
            "uses": {name: max(left, 0) for name, left in uses.items()},
        }

    def state(self) -> dict[str, Any]:
        """Every state field as JSON holds it, `out`, and those parts of its `turn_state` that it has."""
        own = self.own_state() | {"out": bool(self.out)}
        return own | {name: table for name, table in self.turn_state().items() if table and name not in own}

    def to_dict(self, *, defaults: bool = True) -> dict[str, Any]:
        table = Record.to_dict(self.as_stored(), defaults=defaults)
        used_up = {name: used for name, used in self.used_up.items() if used and not is_a_mark(name)}
        for name in ("effects", "used_up"):
            if name not in self._replaced and not (used_up if name == "used_up" else table[name]):
                table.pop(name, None)
        parts = {
            "used_up": used_up,
            "attacks": {name: attack.to_dict(defaults=defaults) for name, attack in self.attacks.items()},
            "actions": {name: action.to_dict(defaults=defaults) for name, action in self.roster_actions.items()},
        }
        table |= {name: part for name, part in parts.items() if part}
        expansion = self.as_stored().expand_shorthand()
        return written_beside(table, self.as_stored(), expansion, in_full=defaults) if expansion else table
