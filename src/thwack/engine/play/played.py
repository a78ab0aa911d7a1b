"""Running a rule in play: one world, real faces and an explanation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from thwack.engine.play.roller import UNANNOUNCED, Rolled, Roller
from thwack.engine.rules.actions import Outcome
from thwack.engine.rules.checks import effects_named_by
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.putting_on import without_secret_effects
from thwack.engine.rules.rolls import RollRequest, Tally, Twice
from thwack.engine.rules.system import House
from thwack.engine.rules.table import UNREPEATABLE, Identity, Surroundings, Table, spoken
from thwack.engine.turn.feature_words import change_in_words
from thwack.errors import RuleError, ThwackError

T = TypeVar("T")


class Step(NamedTuple):
    """One reason, with the id of its rule and the ruling or house rule that decided it, if one did."""

    rule: str
    text: str
    decided_by: str | None = None
    secret: bool = False
    shared: bool = False
    """Whether the dice that it shows are rolled once for all targets."""

    def __str__(self) -> str:
        return f"{self.text} [{self.rule}{f', {self.decided_by}' if self.decided_by else ''}]"

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value}


def _remembered(question: str) -> Any:
    """A method that asks the fight once for each set of details."""

    def answer(self: "_Remembered", *details: Any) -> Any:
        key = (question, *(one.identity if isinstance(one, Creature) else one for one in details))
        if key not in self._answers:
            self._answers[key] = getattr(self._around, question)(*details)
        return self._answers[key]

    return answer


class _Remembered(Surroundings):
    """The fight's answers to a rule, kept for its explanation. By then the fight will have moved on."""

    def __init__(self, around: Surroundings) -> None:
        self._around, self._turn, self._round = around, around.whose_turn(), around.this_round()
        self._this_turn, self.has_auras, self.has_field = around.this_turn(), around.has_auras, around.has_field
        self.named_features = around.named_features
        self.grid = around.grid
        self._answers: dict[tuple[object, ...], Any] = {}

    def whose_turn(self) -> Identity:
        return self._turn

    def this_round(self) -> int:
        return self._round

    def this_turn(self) -> int:
        return self._this_turn

    count, holds_up, auras_on = _remembered("count"), _remembered("holds_up"), _remembered("auras_on")
    distance, measure, moved = _remembered("distance"), _remembered("measure"), _remembered("moved")
    has_ally_near, has_foe_within = _remembered("has_ally_near"), _remembered("has_foe_within")

    def user_of(self, owner: Creature, feature: Effect) -> Any:
        if not feature.is_lent:
            return owner
        if (key := ("lender", owner.identity, feature.name)) not in self._answers:
            self._answers[key] = self._around.user_of(owner, feature)
        return owner if self._answers[key].identity == owner.identity else self._answers[key]

    def auras_met(self) -> list[list[tuple[Effect, bool]]]:
        """The answers of `auras_on` so far."""
        return [answer for key, answer in self._answers.items() if key[0] == "auras_on" and answer]

    def allows(self, owner: Creature, feature: Effect, situation: Any) -> Any:
        if (key := ("allows", owner.identity, feature.name)) not in self._answers:
            self._answers[key] = self._around.allows(owner, feature, situation)
        return self._answers[key]


class Offer(NamedTuple):
    """A feature that could have mattered, and was not used because it needs its owner's word."""

    name: str
    feature: str
    text: str
    secret: bool = False


class FeatureUsed(NamedTuple):
    owner: str
    feature: Effect
    failed: bool = False


class FeatureAttack(NamedTuple):
    """An attack that a feature made in the course of a rule."""

    attacker: str
    attack: str
    target: str
    outcome: Outcome


class _Play(Table[House]):
    keeps_records = True

    def __init__(self, house: House, around: Surroundings, roller: Roller) -> None:
        self.house, self.around, self._roller = house, around, roller
        self.rolled: list[Rolled] = []
        self.system = roller.system
        self.entered: set[str] = set()
        self.offers: list[Offer] = []
        self.used: list[FeatureUsed | FeatureAttack] = []

    def note_offer(self, owner: Creature, feature: Effect, text: Callable[[], str]) -> None:
        if not self.has_the_best_luck:
            named = (self.house.defined_effects[name] for name in effects_named_by(self.system, feature))
            self.offers.append(Offer(owner.name, feature.name, text(), any(one.secret for one in (feature, *named))))

    def note_use(self, owner: Creature, feature: Effect) -> None:
        if not self.has_the_best_luck:
            self.used.append(FeatureUsed(owner.name, feature))
            self._roller.feature = owner.name, feature
            self._roller.has_unforeseen_rolls |= feature.makes_attacks or feature.common.rerolls

    def note_failure(self, feature: Effect, when: Any) -> None:
        if when and not self.has_the_best_luck:
            place, use = [each for each in enumerate(self.used) if each[1][1] is feature][-1]
            self.used[place] = FeatureUsed(use[0], feature, failed=True)

    def note_strike(self, attacker: Creature, attack: Any, target: Creature, outcome: Any) -> Any:
        self.used.append(FeatureAttack(attacker.name, attack.name, target.name, outcome))
        self._roller.feature = None
        return outcome

    def is_entered(self, name: str) -> bool:
        if entered := self._roller.is_entered(name):
            self.entered.add(name)
        return entered

    def _roll(self, name: str, dice: RollRequest[T]) -> Any:
        self.rolled.append(self._roller.roll(name, dice))
        self._roller.announced = UNANNOUNCED
        return self.rolled[-1].value

    def announce(self, words: str, bonus: int | None = None) -> None:
        self._roller.announced = words, bonus

    def _bookkeeping(self, rule: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
        outer, self._roller.within = self._roller.within, rule.__qualname__
        try:
            return rule(self, *args, **kwargs)
        finally:
            self._roller.within = outer


class _Replay(Table[House]):
    """Plays a rule again with the same rolls, this time listening to its reasons."""

    keeps_records = True

    def __init__(self, played: "Played[Any]") -> None:
        self.house, self.around, self.system = played.house, played._around, played._system
        self.rolls_left, self._entered = iter(played.rolled), played._entered
        self._shown: list[str] = []
        self._latest: dict[str, Rolled] = {}
        self.steps: list[Step] = []

    def is_entered(self, name: str) -> bool:
        return name in self._entered

    def _roll(self, name: str, dice: RollRequest[T]) -> Any:
        if (rolled := next(self.rolls_left, None)) is None or rolled[:2] != (name, dice):
            advice = " A Tally's `read` must use only the sums that it is given." * isinstance(dice, Tally)
            raise RuleError(UNREPEATABLE + advice)
        self._latest[name] = rolled
        return rolled.value

    def explain(
        self,
        rule: str,
        text: Callable[[], str],
        *,
        when: object = True,
        ruling: object = False,
        house: str = "",
        secret: bool = False,
    ) -> None:
        self._shown = []
        if self.has_the_best_luck or not when or not (words := text()):
            return
        decided_by = "ruling" if ruling else None
        if house and getattr(self.house, house) != self.house.fields[house].default:
            value = self.house.dump(house)
            decided_by = f"house rule {house}" + ("" if isinstance(value, dict) else f" = {str(value).lower()}")
        shared = bool(self._shown) and all(self.system.rolls_by_name[name].is_shared for name in self._shown)
        self.steps.append(Step(rule, words, decided_by, secret, shared))

    def shown(self, name: str, written: str = "") -> str:
        _, roll, value, faces = self._latest[name]
        self._shown.append(name)
        if faces is None:
            return f"{written or roll} (total {value})"
        once = roll.roll if isinstance(roll, Twice) else roll
        return f"{written or once} {roll.show(faces)}" if faces else written or "0"

    def faces(self, name: str) -> Sequence[int]:
        return self._latest[name].faces or ()


class Rolls:
    """The dice of a result, by the names that they are entered under."""

    @property
    def every_roll(self) -> Sequence[Rolled]:
        raise NotImplementedError

    @property
    def rolls(self) -> dict[str, list[int]]:
        """The faces of every roll made."""
        return faces_by_name(self.every_roll)

    @property
    def totals(self) -> dict[str, Any]:
        """The rolls that were entered as sums: a number for one that was made once, and otherwise a list."""
        totals: dict[str, list[int]] = {}
        for one in self.every_roll:
            if one.faces is None:
                totals.setdefault(one.name, []).append(one.value)
        return {name: each if each[1:] else each[0] for name, each in totals.items()}


class Played(Rolls, Generic[T]):
    """A rule that has been played: what it returned, the dice it used, and its reasons."""

    def __init__(
        self,
        house: House,
        roller: Roller,
        target: str,
        rule: Callable[..., T],
        *args: Any,
        around: Surroundings = Table.around,
        step: str = "",
    ) -> None:
        """Play `rule(table, *args)`, with the rolls entered for `target`."""
        self._around, self._system = _Remembered(around), roller.system
        table = _Play(house, self._around, roller)
        roller.begin(target, step)
        roller.arguments, roller.feature, roller.announced = args, None, UNANNOUNCED
        self.value = rule(table, *args)
        self.notes, self._entered = roller.end(), table.entered
        self.offers, self.features_used = table.offers, table.used
        self.house, self._rule, self._args, self.rolled = house, rule, args, table.rolled

    @property
    def every_roll(self) -> Sequence[Rolled]:
        return self.rolled

    @cached_property
    def steps(self) -> list[Step]:
        told = self._without_idle_auras(self._told(self._args))
        idle = list(self._idle_steps(told))
        return [*self._effects_that_mattered(told), *(step for step in told[0] if step not in idle)]

    @property
    def secret_effects(self) -> set[str]:
        """Those on the creatures that it was played with."""
        creatures = (arg for arg in self._args if isinstance(arg, Creature))
        each = (
            (*one.held_features.values(), *(its.effect for its in one.active_effects.values())) for one in creatures
        )
        return {effect.name for effects in each for effect in effects if effect.secret}

    def steps_without_secret_effects(self) -> list[Step] | None:
        """How the same dice would be explained without those. None if they would not come to the same."""
        secret = self.secret_effects
        if any(isinstance(arg, str) and arg in secret for arg in self._args):  # The rule is about one of them.
            return None
        plain = copy(self)
        vars(plain).pop("steps", None)
        plain._args = tuple(without_secret_effects(arg) if isinstance(arg, Creature) else arg for arg in self._args)
        with suppress(ThwackError):
            value = self._rule(replay := _Replay(self), *plain._args)
            # A roll that is left over was made for a secret, as the save that may end one is.
            if _as_noticed(value) == _as_noticed(self.value) and next(replay.rolls_left, None) is None:
                return plain.steps
        return None

    def _told(self, args: Sequence[Any]) -> tuple[list[Step], object]:
        table = _Replay(self)
        value = self._rule(table, *args)
        return table.steps, (value.hit, value.damage) if isinstance(value, Outcome) else None

    def _without_idle_auras(self, told: tuple[list[Step], object]) -> tuple[list[Step], object]:
        """An aura goes unmentioned if, without it, only the step that names it would be missing."""
        for reaching in self._around.auras_met():
            for place in reversed([place for place, (aura, _) in enumerate(reaching) if not aura.serves_allies]):
                aura, plainer = reaching.pop(place), None
                with suppress(ThwackError):
                    plainer = self._told(self._args)
                steps, result = told
                if any(plainer == (steps[:at] + steps[at + 1 :], result) for at in range(len(steps))):
                    told = plainer or told
                else:
                    reaching.insert(place, aura)
        return told

    def _idle_steps(self, told: tuple[list[Step], object]) -> Iterator[Step]:
        """Those that bring in a change to a stat that then plays no part, as an attacker's own defense does."""
        steps, result = told
        for place, creature in enumerate(self._args):
            for effect in _changing_stats(creature) if isinstance(creature, Creature) else ():
                its = [step for step in steps if step.text.startswith(f"{creature.name} has {effect.in_words}:")]
                others = [step for step in steps if step not in its]
                if its and not self._differs((others, result), place, _with_idle(creature, [effect])):
                    yield from its

    def _effects_that_mattered(self, told: object) -> Iterator[Step]:
        """Rules see only the stats that effects leave. An effect mattered if without its changes they say otherwise."""
        for place, creature in enumerate(self._args):
            if not (isinstance(creature, Creature) and (effects := _part_of_its_stats(creature))):
                continue
            if told == ([], None) and not self._differs(told, place, _with_idle(creature, effects)):
                continue  # It has nothing to say, with all of them or with none.
            alike: dict[str, Creature | None] = {}
            for effect in effects:
                if (key := repr((effect.add, effect.set and effect.name))) not in alike:
                    without = _with_idle(creature, [effect])
                    alike[key] = without if self._differs(told, place, without) else None
                if mattered := alike[key]:
                    changes = _changes(effect, mattered, creature)
                    text = f"{effect.in_words.capitalize()} on {creature.name}: {changes}."
                    yield Step("turn.effect", text, secret=effect.secret)

    def _differs(self, told: object, place: int, creature: Creature) -> bool:
        with suppress(ThwackError):
            return self._told([*self._args[:place], creature, *self._args[place + 1 :]]) != told
        return True


def _changing_stats(creature: Creature) -> list[Effect]:
    each = (*creature.held_features.values(), *(active.effect for active in creature.active_effects.values()))
    return [effect for effect in each if effect.set or effect.add]


def _part_of_its_stats(creature: Creature) -> list[Effect]:
    return list(filter(creature.is_always_changed_by, _changing_stats(creature)))


def _with_idle(creature: Creature, effects: Sequence[Effect]) -> Creature:
    """As it would be if these features and effects changed nothing."""
    features, borne = dict(creature.held_features), dict(creature.active_effects)
    for effect in effects:
        if features.get(effect.name) is effect:
            features[effect.name] = effect.but(set={}, add={})
        else:
            borne[effect.name] = borne[effect.name]._replace(effect=effect.but(set={}, add={}))
    return creature.but(held_features=features).with_effects(borne)


def _as_noticed(value: object) -> object:
    if isinstance(value, Outcome):
        return value.hit, value.critical, value.damage, _as_noticed(value.target)
    return without_secret_effects(value).own_state() if isinstance(value, Creature) else value


def _changes(effect: Effect, without: Creature, bearer: Creature) -> str:
    """`defense 16 → 21, +1d6 to attack damage`."""
    phrases = []
    for verb, changes in (("set", effect.set), ("add", effect.add)):
        for key, raw in changes.items():
            was, now = (one.dump(key) if key in one.fields else None for one in (without, bearer))
            phrases.append(f"{spoken(key)} {was} → {now}" if type(was) is int else change_in_words(verb, key, raw))
    return ", ".join(dict.fromkeys(phrases))


def faces_by_name(rolled: Iterable[Rolled]) -> dict[str, list[int]]:
    faces: dict[str, list[int]] = {}
    for one in rolled:
        if one.faces:
            faces.setdefault(one.name, []).extend(one.faces)
    return faces
