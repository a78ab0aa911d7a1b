"""Using an attack or action on the targets that the game master names, with the totals that players call out."""

import re
from collections import deque
from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

from thwack.engine.fields.damage import TYPE_FIELDS, Damage, TypedDamage
from thwack.engine.fields.kinds import Flag, Whole
from thwack.engine.fields.names import fold
from thwack.engine.play.entered import separate, whole_number, whole_numbers
from thwack.engine.play.results import ActionResult, AttackResult
from thwack.engine.play.roller import Roller
from thwack.engine.play.scene import Happening, Playing, PlayScene
from thwack.engine.rules.actions import Attack, Called, CreatureAction, Outcome, Usable
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.system import House
from thwack.engine.rules.table import Identity, Table
from thwack.engine.turn.actions import carry_out
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.limits import Use, use_of
from thwack.engine.turn.moments import strike
from thwack.engine.turn.scene import Scene
from thwack.engine.turn.status import Status
from thwack.engine.turn.targets import Aim
from thwack.errors import DiceError, RosterError, RuleError, inside, nearest, quoted

VERDICTS = {
    "hit": Called(hit=True),
    "crit": Called(critical=True),
    "critical": Called(critical=True),
    "miss": Called(0),
}
"""What may be called for an attack in place of its total."""


class CalledTotals(TypedDict, total=False):
    """What players call out, modifiers included. For several attacks, list the totals in order."""

    to_hit: int | str | Sequence[int | str] | None
    hit: bool
    critical: bool
    damage: int | str | Sequence[int] | None
    heal: int | str | None


class Target(NamedTuple):
    name: str
    entry: str | None = None
    """The one entry of the action that is aimed at it, as in `claw:NAME`."""


def read_aims(written: Iterable[str], names: Container[str]) -> list[Target]:
    """Split each `claw:NAME`, unless it is itself among the `names` of creatures."""
    aims = []
    for text in written:
        entry, colon, name = str(text).partition(":")
        aims.append(Target(name.strip(), entry.strip()) if colon and text not in names else Target(text))
    return aims


def use_at_the_table(
    playing: Playing,
    actor: Identity,
    usable: Usable,
    targets: Sequence[Target],
    called: CalledTotals | None = None,
    *,
    override: bool = False,
) -> "Calls":
    """Play it into `playing`, and return what became of the called totals. `override` ignores what has run out."""
    scene = playing.scene(actor)
    check_can_act(scene.actor, "attack" if isinstance(usable, Attack) else f"use {usable.name}")
    healing = None if called is None else called.get("heal")
    use = use_of(scene.actor, _healing(usable, healing), playing.house.defined_effects)
    if healing is not None:
        use = _with_called_healing(use, healing)
    if override:
        use = _beyond_limits(use)
    aim = _NamedTargets(playing, scene.actor, use, targets, called or {})
    if not override:
        _check_available(scene.actor, use)
    carry_out(scene, use, aim)
    return aim.called


def is_only_a_strike(house: House, user: Creature, usable: Usable, target: Creature) -> bool:
    """Whether, with just these two, the turn would do nothing but take the user's action and play the attack."""
    if user.has_features or target.has_features or not isinstance(usable, Attack) or usable.common.needs:
        return False
    return use_of(user, usable, house.defined_effects)[1:] == Use(usable, "action", (), False)[1:]


def strike_alone(
    house: House, roller: Roller, encounter: Encounter, user: Creature, attack: Usable, target: Creature
) -> AttackResult:
    """What `use_at_the_table` comes to for such an attack, in two thirds of the time."""
    check_can_act(user)
    result = AttackResult(house, roller, target.name, strike, user.paying("action"), attack, target, around=encounter)
    result.notes += roller.unused()
    return result


def results_by_target(
    playing: Playing, usable: Usable, targets: Sequence[Creature]
) -> list[AttackResult | ActionResult]:
    """An attack that a target makes in answer is a note on the last of them, and its dice count among the rolls."""
    user = playing.happenings[0].actor
    results = results_among([one for one in playing.happenings if one.actor == user], usable)
    results = results or [_stopped(playing, usable, target) for target in targets]
    answered = [own for own in results[:1] if isinstance(own, AttackResult)]
    for one in playing.happenings:
        if isinstance(one.played, AttackResult) and one.actor == user:
            answered = [one.played]
        elif isinstance(one.played, AttackResult):
            results[-1].notes.append(f"{one.actor} answers with {one.played.attack.name}. {one.headline}.")
            for own in answered:
                own.answers += (one.played,)
    return results


def _stopped(playing: Playing, usable: Usable, target: Creature) -> AttackResult:
    """A use that a feature has cancelled is a miss, with that as its reason."""
    reasons = [step for one in playing.happenings if one.played for step in one.played.steps]

    def miss(table: Table[Any], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
        table.explain("turn.feature", lambda: " ".join(step.text for step in reasons))
        return playing.system.outcome(target=playing.encounter.get(target.identity))

    user = playing.happenings[0].before
    attack = use_of(user, usable, playing.house.defined_effects).attacks()[0]
    return AttackResult(playing.house, playing.roller, target.name, miss, user, attack, target)


def results_among(happenings: Sequence[Happening], usable: Usable) -> list[AttackResult | ActionResult]:
    """What one use of an attack or action did to each target of its attacks."""
    attacks = [one.played for one in happenings if isinstance(one.played, AttackResult)]
    if isinstance(usable, Attack):
        return [*attacks]
    by_target: dict[Identity, list[AttackResult]] = {}
    for result in attacks:
        by_target.setdefault(result.before.identity, []).append(result)
    return [ActionResult(usable, each, each[-1].target) for each in by_target.values()]


def check_can_act(creature: Creature, verb: str = "attack") -> None:
    if creature.out:
        raise RuleError(f"{creature.name} is out of the fight and cannot {verb}: {creature.summary()}.")
    if not creature.common.can_act:
        raise RuleError(f"{creature.name} cannot {verb} this turn: {creature.summary()}.")


def check_makes_attacks(house: House, user: Creature, usable: Usable) -> None:
    if not isinstance(usable, Attack) and not use_of(user, usable, house.defined_effects).attacks():
        raise RosterError(f"{user.name}'s {usable.name} makes no attack. In a fight, `thwack fight do` uses it.")


def _check_available(user: Creature, use: Use) -> None:
    if spent := use.run_out(user):
        raise RuleError(f"{user.name} has run out of {spent[0]}. In a fight, --override uses it anyway.")
    if lacks := use.lacks(user):
        raise RuleError(f"{lacks}. In a fight, --override uses it anyway.")


def _beyond_limits(use: Use) -> Use:
    limits = tuple(limit._replace(most=2**62) for limit in use.limits)
    return use._replace(limits=limits, entries=tuple(map(_beyond_limits, use.entries)))


def _healing(usable: Usable, called: object) -> Usable:
    """It is an edit, so that an action that pays for each point pays for these."""
    if called is None or not isinstance(usable, CreatureAction) or usable.heal is None:
        return usable
    with inside("heal"):
        amount = Whole(0).parse(called)
    return usable.edit({"heal": amount}).but(heal_is_called=True)


def _with_called_healing(use: Use, called: object) -> Use:
    def with_entries(use: Use) -> Use:
        entries = (with_entries(entry._replace(usable=_healing(entry.usable, called))) for entry in use.entries)
        return use._replace(entries=tuple(entries))

    if (changed := with_entries(use)) == use and not getattr(use.usable, "heal_is_called", False):
        raise DiceError(f"{use.usable.name} heals nobody, so it takes no called healing.")
    return changed


class _NamedTargets(Aim):
    def __init__(
        self, playing: Playing, user: Creature, use: Use, targets: Sequence[Target], called: CalledTotals
    ) -> None:
        self._playing, self._user, self._use = playing, user, use
        self._plain: list[Identity] = [target.name for target in targets if target.entry is None]
        self._by_entry = _by_entry(use, targets)
        self._was_out = {target.name for target in targets if playing.encounter.get(target.name).out}
        self.called = Calls(called, several=bool(use.entries))
        self._struck: set[Identity] = set()
        if use.attacks() and not targets:
            raise RosterError(f"Name at least one target for {use.usable.name}.")
        if not use.attacks() and self.called.are_any:
            advice = " Call its healing with `heal`." * (getattr(use.usable, "heal", None) is not None)
            raise DiceError(f"{use.usable.name} makes no attack, so it takes no called totals for one.{advice}")
        others = [target for target in self._plain if target != user.identity]
        if isinstance(use.usable, CreatureAction) and use.usable.on == "self" and others and not use.entries:
            raise RuleError(f"{use.usable.name} is only for {user.name} itself, so name no other target.")

    def has_target(self, one: Status, usable: Usable) -> bool:
        return not isinstance(usable, Attack) or any(map(self._is_still_a_target, self._aims_at(usable)))

    def _aims_at(self, usable: Usable) -> list[Identity]:
        """Whom the next use of an entry is for."""
        aimed = self._by_entry.get(fold(usable.name), deque())
        while len(aimed) > (not self._plain) and not self._is_still_a_target(aimed[0]):
            aimed.popleft()
        if aimed:
            return [aimed[0]]
        if isinstance(usable, Attack):
            return self._plain or [next(iter(self._by_entry.values()))[-1]]
        for_itself = getattr(usable, "on", "") == "self" or self._use.attacks() or not self._plain
        return [self._user.identity] if for_itself else self._plain

    def targets(self, scene: Scene, usable: Usable) -> Iterable[Scene]:
        assert isinstance(scene, PlayScene)
        targets = self._aims_at(usable)
        # With no target for the others, the last one named takes the rest of these entries.
        if len(aimed := self._by_entry.get(fold(usable.name), deque())) > (not self._plain):
            aimed.popleft()
        if not isinstance(usable, Attack):
            return map(scene.at, targets)
        return self._attacked(scene, list(filter(self._is_still_a_target, targets)))

    def _attacked(self, scene: PlayScene, targets: list[Identity]) -> Iterable[Scene]:
        first = len(self._playing.happenings)
        self._struck.update(targets)
        yield from map(scene.at, targets)
        results = [one.played for one in self._playing.happenings[first:] if isinstance(one.played, AttackResult)]
        if results and self.called.are_any:
            for result in filter(_proves_critical, results):
                result.notes.append("The called damage is taken as a critical's. If it is not, undo and call again.")
            self.called.move_on(dealt=any(result.hit or result.damage for result in results))

    def _is_still_a_target(self, identity: Identity) -> bool:
        """The entries stop once it is out. One that had already fallen is struck until it is dead."""
        target = self._playing.encounter.get(identity)
        return identity not in self._struck or not (target.is_dead if identity in self._was_out else target.out)

    def prepared(self, attack: Attack) -> Attack:
        if self.called.are_any and "called" in attack.stored:
            raise DiceError("This system has a field named `called`, so it takes no called totals. Enter the dice.")
        return attack.but(called=self.called.next(attack)) if self.called.are_any else attack


def _proves_critical(result: AttackResult) -> bool:
    """Whoever called its total may not have known."""
    called = result.attack.common.called
    return result.critical and not called.critical and None not in (called.to_hit, called.damage)


def _by_entry(use: Use, targets: Sequence[Target]) -> dict[str, deque[Identity]]:
    def names_in(use: Use) -> list[str]:
        return [name for entry in use.entries for name in (entry.usable.name, *names_in(entry))]

    entries = names_in(use)
    aimed: dict[str, deque[Identity]] = {}
    for identity, entry in targets:
        if entry is None:
            continue
        aimed.setdefault(fold(entry), deque()).append(identity)
        if not (times := [*map(fold, entries)].count(fold(entry))):
            raise RosterError(f"{use.usable.name} has no entry {quoted(entry)}. {nearest(entry, entries)}")
        if len(aimed[fold(entry)]) > times:
            raise RosterError(f"{use.usable.name} has only {times} of {entry} to aim.")
    return aimed


class Calls:
    """The called totals, handed out attack by attack.

    With as many damages as totals to hit, each attack has its own. Otherwise the damages are for those that deal any.
    """

    def __init__(self, called: CalledTotals, *, several: bool) -> None:
        self.are_any = False
        self.damage_by_attack: list[Damage | None] = []
        """Called so, the same attacks would deal the same, even if others then hit or missed."""
        if not called:
            return
        if unknown := called.keys() - CalledTotals.__annotations__.keys():
            raise DiceError(
                f"There is no option {quoted(min(unknown))}. {nearest(min(unknown), CalledTotals.__annotations__)}"
            )
        with inside("hit"):
            hit, critical = (Flag().parse(called.get(flag) or False) for flag in ("hit", "critical"))
        self._for_all = Called(hit=hit, critical=critical)
        self._to_hit = deque(_called_hits(called.get("to_hit")))
        self._damage = deque(_called_damages(called.get("damage")))
        self._has_hits, self._has_damage = bool(self._to_hit), bool(self._damage)
        self._are_paired = None in self._damage or 1 < len(self._damage) == len(self._to_hit)
        if hit and self._has_hits:
            raise DiceError("Call either a hit or a total to hit, not both.")
        self.are_any = hit or critical or self._has_hits or self._has_damage
        for what, given in self._left().items():
            if len(given) > 1 and not several:
                raise DiceError(f"There is one attack, so call one {what}.")

    def _left(self) -> dict[str, Sequence[object]]:
        return {"total to hit": self._to_hit, "damage": self._damage}

    def next(self, attack: Attack) -> Called:
        called = self._for_all
        if self._has_hits:
            if not self._to_hit:
                raise DiceError("There is another attack to make, so call a total to hit for each, in order.")
            own = self._to_hit[0]
            called = called._replace(to_hit=own) if isinstance(own, int) else VERDICTS[own]
        if (damage := next(iter(self._damage), None)) is None:
            return called
        return called._replace(damage=damage.formula.flat, by_type=_by_type(attack, damage))

    def move_on(self, *, dealt: bool) -> None:
        if self._to_hit:
            self._to_hit.popleft()
        takes_one = bool(self._damage) and (dealt or self._are_paired)
        self.damage_by_attack.append(self._damage.popleft() if takes_one else None)
        if dealt and not (takes_one or self._are_paired) and self._has_damage:
            raise DiceError("Another attack deals damage, so call the damage for each, in order.")

    def unused(self) -> list[str]:
        """Notes on the totals that were not needed."""
        if not self.are_any:
            return []
        spare = {what: [str(one) for one in left if one is not None] for what, left in self._left().items()}
        return [f"The called {what} of {', '.join(left)} was not needed." for what, left in spare.items() if left]


def _called_hits(called: object) -> list[int | str]:
    """From `17`, `17,crit` or a list."""
    each = [] if called is None else separate(called)
    totals = (fold(one) if fold(one) in VERDICTS else whole_number(one, "a called total to hit") for one in each)
    with inside("to_hit"):
        return [one if isinstance(one, str) else Whole().parse(one) for one in totals]


def _called_damages(called: object) -> list[Damage | None]:
    """From `9`, `9,12`, `9 slashing + 4 fire` or a list. None in a list leaves that attack's damage to be rolled."""
    if isinstance(called, str):
        called = called.split(",") if re.search(r"[^\W\d]", called) else whole_numbers(called, "a called damage")
    each = [] if called is None else called if isinstance(called, Iterable) else [called]
    with inside("damage"):
        return [None if one is None else _called_damage(one) for one in each]


def _called_damage(called: object) -> Damage:
    damage = TypedDamage().parse(called if isinstance(called, str | Damage) else Whole(0).parse(called))
    if any(part.formula.count or part.formula.flat < 0 for part in damage.parts):
        raise DiceError(f"{quoted(str(called))} cannot be a called damage: it must be a whole number, 0 or more.")
    return damage


def damage_types(attack: Attack) -> list[str]:
    if isinstance(damage := vars(attack).get("damage"), Damage):
        return list(damage.types)
    given = [attack.dump(name) for name in TYPE_FIELDS if name in attack.fields and attack.has(name)]
    return [str(word) for value in given if value for word in (value if isinstance(value, list) else [value])]


def _by_type(attack: Attack, damage: Damage) -> tuple[tuple[str | None, int], ...]:
    """Where a game's attacks deal all of their damage as one, a call may only name the types that it has, if any."""
    if not damage.types:
        return ()
    if isinstance(kind := getattr(attack.fields.get("damage"), "kind", None), TypedDamage):
        with inside("damage"):
            return tuple((part.type, part.formula.flat) for part in kind.parse(str(damage)).parts)
    own = list(map(fold, damage_types(attack)))
    if (own or damage.parts[1:]) and (others := [type for type in damage.types if fold(type) not in own]):
        deals = f"deals {' and '.join(own)}, and not" if own else "has no damage type such as"
        raise DiceError(f"{attack.name} {deals} {others[0]!r}. Call its damage as one number, with no type.")
    return ()
