"""Where faces come from in play: what the table typed in, and chance for the rest."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from thwack.dice.tree import faces_of
from thwack.engine.play.entered import Ask, EnteredDice, Key, check_total
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.rolls import RollRequest
from thwack.engine.rules.system import RollName, System
from thwack.engine.rules.table import count
from thwack.errors import DiceError, RuleError, nearest

Seed = int | Random | None

CHANCE = Random()
UNANNOUNCED = ("", None)


class Rolled(NamedTuple):
    name: str
    roll: RollRequest[Any]
    value: Any
    faces: list[int] | None
    """None when only the total is known."""


class Roller:
    """Makes the rolls of one command. A roll that comes up again takes the next of the faces entered for it."""

    def __init__(
        self,
        system: System,
        targets: Sequence[str],
        *,
        dice: Mapping[str, Any] | None = None,
        totals: Mapping[str, Any] | None = None,
        seed: Seed = None,
        ask: Ask | None = None,
        tops_up: bool = False,
    ) -> None:
        """If it `tops_up`, chance supplies whatever the entered dice lack."""
        if not isinstance(seed, Seed):
            raise DiceError(f"A seed is a whole number, not {seed!r}.")
        self._random = CHANCE if seed is None else seed if isinstance(seed, Random) else Random(seed)
        self.system, self._ask, self._tops_up = system, ask, tops_up
        self._entered = entered = EnteredDice(system, targets, dice, totals)
        self._left = {key: deque(numbers) for key, numbers in (entered.faces | entered.totals).items()}
        self._shared: dict[tuple[str, str, int, RollRequest[Any]], Rolled] = {}
        self._latest: dict[Key, _Taking] = {}
        self.within = ""
        """The bookkeeping that is asking, if any is."""
        self.arguments: Sequence[object] = ()
        """Those of the rule that is asking."""
        self.feature: tuple[str, Any] | None = None
        """The feature that it last used, after its owner's name, until any attack of that has been made."""
        self.announced: tuple[str, int | None] = UNANNOUNCED
        """What that rule calls its next roll, and adds to it."""
        self.has_unforeseen_rolls = False
        """Whether a feature has brought on an attack or a reroll. If so, a roll whose dice are used up is Thwack's."""
        self.has_several_attacks = False
        """If so, nobody can know beforehand how many dice it will take, and spare ones are no mistake."""

    def begin(self, target: str, step: str = "") -> None:
        """Start on a rule. Within one `step`, the attacker's rolls are made once for all targets."""
        self._target, self._step = target, step
        self._times: dict[str, int] = defaultdict(int)
        self._notes: list[str] = []

    def roll(self, name: str, roll: RollRequest[Any]) -> Rolled:
        declared = declared_roll(self.system, name)
        self._times[name] += 1
        key = self._entered.find(self._about(name), name) if self._left and roll.has_dice else None
        if key and self.has_unforeseen_rolls and not self._left[key] and not self._stands_for_all(key, declared):
            key = None
        if not declared.is_shared or (key and key[0]):
            if key and self._is_spent_on_another_target(key):
                self._notes.append(f"The entered {name} roll stands for every target. {self._own(name)}")
                self._left[key] = deque(self._latest[key].from_here)
            return self._make(name, roll, key)
        shared = (self._step, name, self._times[name], roll)
        if (rolled := self._shared.get(shared)) is None:
            if key and self._is_spent_on_another_target(key):
                self._notes.append(f"The {name} dice differ here, so they were rolled afresh. {self._own(name)}")
                key = None
            rolled = self._shared[shared] = self._make(name, roll, key)
        return rolled

    def is_entered(self, name: str) -> bool:
        key = self._entered.find(self._target, name)
        return bool(key and (self._left[key] or self._is_spent_on_another_target(key)))

    def end(self) -> list[str]:
        """Finish with this rule, and return the notes on its dice."""
        return self._notes

    def forget_entries_used(self) -> None:
        """Let the next creature roll for itself whatever has been entered and used up."""
        for key in [key for key in self._latest if not self._left.get(key, True)]:
            del self._left[key]
            self._entered.faces.pop(key, None)
            self._entered.totals.pop(key, None)

    def unused(self) -> list[str]:
        """Finish the command. Gives a note for each entry whose roll never came up, and refuses spare faces."""
        notes = []
        for key, left in self._left.items():
            written, what = ".".join(filter(None, key)), "face" if key in self._entered.faces else "total"
            if key not in self._latest:
                notes.append(f"The {written} roll {self._why_unused(key)}, so its dice were not used.")
                if key[0] and declared_roll(self.system, key[1]).is_attackers:
                    notes[-1] += f" For the attacker's own roll, write just {key[1]}: a name before it is the target's."
            elif left and self.has_several_attacks:
                notes.append(f"The {written} roll did not need its last {count(len(left), what)}.")
            elif left:
                given = len(self._entered.faces.get(key) or self._entered.totals[key])
                needed = count(given - len(left), what)
                roll = self._latest[key].roll
                raise DiceError(f"Too many {what}s for the {key[1]} roll, {roll}: it needs {needed}, not {given}.")
        return notes

    def _why_unused(self, key: Key) -> str:
        return "never came up"

    def _is_spent_on_another_target(self, key: Key) -> bool:
        latest = self._latest.get(key)
        return bool(latest and latest.step == self._step and latest.target != self._target and not self._left[key])

    def _about(self, roll: str) -> str:
        """The rule's target, unless a feature rolls its own dice or makes an attack on the other creature."""
        if self.feature is None or not (roll == "feature" or self.feature[1].common.attack):
            return self._target
        owner, names = self.feature[0], (one.name for one in self.arguments if isinstance(one, Creature))
        return owner if roll == "feature" else next((name for name in names if name != owner), owner)

    def _stands_for_all(self, key: Key, declared: RollName) -> bool:
        return not (declared.is_attackers or self.feature) and self._is_spent_on_another_target(key)

    def _own(self, name: str) -> str:
        return f"To enter this one's own, name it {self._target}.{name}."

    def _make(self, name: str, roll: RollRequest[Any], key: Key | None) -> Rolled:
        typed = self._left[key] if key else None
        if key and typed is not None:
            if self._times[name] == 1 or key not in self._latest:
                self._latest[key] = _Taking(self._step, self._target, roll, tuple(typed))
            if key in self._entered.totals and (typed or not self._tops_up):
                return Rolled(name, roll, self._next_total(key, roll), None)
        faces: list[int] = []

        def draw(sides: int) -> int:
            if key is None or (self._tops_up and not typed):
                faces.append(self._chance(sides))
                return faces[-1]
            possible = faces_of(sides)
            if typed:
                face = typed.popleft()
            elif self._ask:
                face = self._ask(f"{name} roll, {roll}: die {len(faces) + 1}", possible)
            else:
                given = len(self._entered.faces[key])
                again = " It comes up again here, so list each roll's in order." * (len(faces) < given)
                needed = _faces_needed(roll, faces, earlier=given - len(faces))
                raise DiceError(f"Too few faces for the {name} roll, {roll}: it needs {needed}, not {given}.{again}")
            if face not in possible:
                raise DiceError(
                    f"Face {len(faces) + 1} of the {name} roll, {roll}, cannot be {face}: "
                    f"that die shows {possible[0]} to {possible[-1]}."
                )
            faces.append(face)
            return face

        return Rolled(name, roll, roll.play(draw), faces)

    def _chance(self, sides: int) -> int:
        possible = faces_of(sides)
        return possible[int(self._random.random() * len(possible))]

    def _next_total(self, key: Key, roll: RollRequest[Any]) -> int:
        if not self._left[key]:
            raise DiceError(f"The {key[1]} roll is made more than once here, so give a total for each, in order.")
        total = self._left[key].popleft()
        check_total(key[1], roll, total)
        return total


class _Taking(NamedTuple):
    """The latest use of some entered dice."""

    step: str
    target: str
    roll: RollRequest[Any]
    from_here: tuple[int, ...]


def declared_roll(system: System, name: str) -> RollName:
    if name not in system.rolls_by_name:
        advice = nearest(name, system.rolls_by_name)
        raise RuleError(f"A rule asks for the roll {name!r}, which is not in its system's `rolls`. {advice}")
    return system.rolls_by_name[name]


def _faces_needed(roll: RollRequest[Any], given: list[int], *, earlier: int) -> str:
    """How many faces would complete the roll, found by trying: rerolls and added dice make it vary.

    The `earlier` ones went to other rolls of its name, and more of those may follow.
    """

    def complete_with(share: float) -> int:
        faces: list[int] = []

        def draw(sides: int) -> int:
            stuck = len(faces) > 4 * len(given) + 50
            possible = faces_of(sides)
            spare = possible[int((chance.random() if stuck else share) * len(possible))]
            faces.append(given[len(faces)] if len(faces) < len(given) else spare)
            return faces[-1]

        roll.play(draw)
        return len(faces)

    chance = Random(0)
    lengths = {complete_with(share) for share in (0, 0.3, 0.5, 0.7, 0.999)}
    return ("at least " if earlier or len(lengths) > 1 else "") + count(earlier + min(lengths), "face")
