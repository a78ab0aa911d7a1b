"""What an attack, or an action of several, did to one target."""

from collections.abc import Sequence
from typing import Any, NotRequired

from thwack.display.shapes import Open, shaped
from thwack.engine.play.played import Played, Rolls, Step, faces_by_name
from thwack.engine.play.roller import Rolled
from thwack.engine.rules.actions import Attack, Outcome, Usable
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.table import spoken

_ENDS_OF_ADJECTIVES = ("ed", "ing", "ly", "en", "ble", "ous", "ant", "less", "ful")
_WORDS_AFTER_IS = {"on", "prone", "set", "unaware", "asleep", "afraid", "blind", "deaf", "dead", "sick", "slow", "weak"}


def changes_between(before: Creature, after: Creature, also: Sequence[str] = ()) -> list[str]:
    """What happened to a creature, as the table would call it out."""
    if before is after:
        return list(dict.fromkeys(also))
    had, has = before.active_effects, after.active_effects
    gained = (name for name in has if name not in had or had[name].effect.version != has[name].effect.version)
    phrases = [*after.changes_since(before), *also, *(as_borne(has[name].effect) for name in gained)]
    was, now = before.afflictions(), after.afflictions()
    # An affliction that gave way to another has not ended, and only single words read well after "no longer".
    ended = [word for word in was if word not in now and word.isalpha()] if set(now) <= set(was) else []
    if ended:
        phrases.append(f"no longer {' or '.join(ended)}")
    lost = (had[name].effect.in_words for name in had if name not in has)
    phrases += [f"{words} ends" for words in lost if words not in ended]
    phrases += spending_between(before, after)
    if bool(before.out) != bool(after.out):
        phrases.append("out" if after.out else "back in the fight")
    return list(dict.fromkeys(phrases))


def as_borne(effect: Effect) -> str:
    """A creature is `prone` or `flat footed`, but `has cover` or `has total defense`."""
    words = effect.in_words.split()
    is_a_thing = not (_WORDS_AFTER_IS & {*words[:1]} or any(word.endswith(_ENDS_OF_ADJECTIVES) for word in words))
    return "has " * is_a_thing + effect.in_words


def spending_between(before: Creature, after: Creature) -> list[str]:
    """`grenades 1 → 0`, for each counter and limited use."""
    if before.used_up == after.used_up:
        return []
    was, now = before.turn_state(), after.turn_state()
    return [
        f"{spoken(name)}{' uses' * (part == 'uses')} {was[part][name]} → {left}"
        for part in ("counters", "uses")
        for name, left in now[part].items()
        if was[part].get(name, left) != left
    ]


class Explained(Open):
    rolls: dict[str, list[int]]
    """The faces of each roll."""
    totals: dict[str, int | list[int]]
    """The rolls that were entered as sums."""
    headline: str
    """What happened, in one line."""
    steps: list[Step]
    notes: list[str]


class _Dealt(Open):
    attacker: str
    attack: str
    target_name: str
    hit: bool
    critical: bool
    damage: int
    target: dict[str, Any]


class AttackShape(_Dealt, Explained):
    """One attack or action against one target, with any keys that its system adds."""

    attacker_state: NotRequired[dict[str, Any]]
    """If the attack changed the attacker."""
    attacks: NotRequired[list["AttackShape"]]
    """Each attack of an action that makes several."""


class AttackResult(Played[Outcome]):
    """One attack on one target: the rule `strike`, played. The keys that its system adds are attributes too."""

    answers: tuple["AttackResult", ...] = ()
    """The attacks that were made in answer to it."""

    def __init__(self, *args: Any, **where: Any) -> None:
        super().__init__(*args, **where)
        self.attacker: Creature = self._args[0]
        """As it was before the attack."""
        self.attack: Attack = self._args[1]
        self.before: Creature = self._args[2]
        self.hit, self.critical, self.damage = bool(self.value.hit), bool(self.value.critical), self.value.damage
        self.target: Any = self.value.target
        """The target after the attack: a creature of the system, with each state field and `out`."""

    @property
    def every_roll(self) -> list[Rolled]:
        """An answer's dice have their target's name before them, as when they are entered."""
        theirs = (roll._replace(name=f"{one.before.name}.{roll.name}") for one in self.answers for roll in one.rolled)
        return [*self.rolled, *theirs]

    def __getattr__(self, name: str) -> Any:
        if "value" not in self.__dict__ or name not in (keys := self._keys()):
            raise AttributeError(f"An attack's result has no attribute {name!r}")
        return keys[name]

    def _keys(self) -> dict[str, Any]:
        outcome = self.value
        own = {name: outcome.dump(name) for name in outcome.fields}
        return (
            {"hit": self.hit, "critical": self.critical} | own | outcome.remarks(self.house, faces_by_name(self.rolled))
        )

    @property
    def verdict(self) -> str:
        return self.value.verdict()

    @property
    def remarks(self) -> list[str]:
        """Phrases about what the target's state does not show."""
        return self.value.effects()

    @property
    def headline(self) -> str:
        """The answer in one line."""
        own = [] if self.value.attacker is None else changes_between(self.attacker, self.value.attacker)
        return on_the_target(self) + (f"; {self.attacker.name} {', '.join(own)}" if own else "")

    def to_dict(self) -> dict[str, Any]:
        changed = self.value.attacker
        return _as_json(self, self._keys(), **({} if changed is None else {"attacker_state": changed.state()}))

    def __str__(self) -> str:
        return "\n  ".join([self.headline, *map(str, self.steps), *(f"Note: {note}" for note in self.notes)])

    def __repr__(self) -> str:
        return f"<AttackResult {self.headline}>"


class ActionResult(Rolls):
    """What the attacks of one action did to one target. It reads like one attack, and `attacks` has each."""

    def __init__(self, action: Usable, attacks: Sequence[AttackResult], target: Creature) -> None:
        self.attack, self.attacks, self.target = action, list(attacks), target
        self.attacker, self.before = attacks[0].attacker, attacks[0].before
        self.hit = any(one.hit for one in attacks)
        self.critical = any(one.critical for one in attacks)
        self.damage = sum(one.damage for one in attacks)
        self.notes = [note for one in attacks for note in one.notes]
        self.remarks = list(dict.fromkeys(remark for one in attacks for remark in one.remarks))
        hits = f"{sum(one.hit for one in attacks)} of {len(attacks)} attacks hit: {self.damage or 'no'} damage"
        self.verdict = hits if len(attacks) > 1 else attacks[0].verdict

    @property
    def every_roll(self) -> list[Rolled]:
        return [roll for one in self.attacks for roll in one.every_roll]

    @property
    def headline(self) -> str:
        return on_the_target(self)

    @property
    def steps(self) -> list[Step]:
        return [
            step
            for one in self.attacks
            for step in (Step("turn.action", f"With {one.attack.in_words}: {one.headline}."), *one.steps)
        ]

    def to_dict(self) -> dict[str, Any]:
        return _as_json(self, {}, attacks=[one.to_dict() for one in self.attacks])

    def __str__(self) -> str:
        lines = [self.headline]
        for one in self.attacks:
            lines += [f"  {one.attack.name}: {one.headline}", *(f"    {step}" for step in one.steps)]
        return "\n".join([*lines, *(f"  Note: {note}" for note in self.notes)])

    def __repr__(self) -> str:
        return f"<ActionResult {self.headline}>"


def on_the_target(result: AttackResult | ActionResult) -> str:
    """Its headline, without what it did to the attacker."""
    changes = changes_between(result.before, result.target, result.remarks)
    nothing = "is no worse off" if result.damage and not result.before.out else "is unchanged"
    return f"{result.verdict}. {result.before.name} {', '.join(changes) or nothing}"


def _as_json(result: AttackResult | ActionResult, systems_keys: dict[str, Any], **given: Any) -> dict[str, Any]:
    names = {"attacker": result.attacker.name, "attack": result.attack.name, "target_name": result.before.name}
    given |= {"target": result.target.state(), "steps": [step.to_dict() for step in result.steps]}
    return names | systems_keys | shaped(AttackShape, result, **names, **given)
