"""Playing a whole attack or action through the turn, on the targets that the game master names."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from thwack.engine.fields.names import fold
from thwack.engine.play.at_the_table import Target, check_can_act
from thwack.engine.play.entered import (
    CalledTotals,
    Calls,
    healing_as_called,
    with_called_healing,
)
from thwack.engine.play.results import ActionResult, AttackResult
from thwack.engine.play.scene import Happening, Playing, PlayScene
from thwack.engine.rules.actions import Attack, CreatureAction, Outcome, Usable
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.table import Identity, Table
from thwack.engine.turn.actions import carry_out
from thwack.engine.turn.limits import Use, use_of
from thwack.engine.turn.scene import Scene
from thwack.engine.turn.status import Status
from thwack.engine.turn.targets import Aim
from thwack.errors import DiceError, RosterError, RuleError, nearest, quoted


def use_at_the_table(
    playing: Playing,
    actor: Identity,
    usable: Usable,
    targets: Sequence[Target],
    called: CalledTotals | None = None,
    *,
    override: bool = False,
) -> Calls:
    """Play it into `playing`, and return what became of the called totals. `override` ignores what has run out."""
    scene = playing.scene(actor)
    check_can_act(scene.actor, "attack" if isinstance(usable, Attack) else f"use {usable.name}")
    healing = None if called is None else called.get("heal")
    use = use_of(scene.actor, healing_as_called(usable, healing), playing.house.defined_effects)
    if healing is not None:
        use = with_called_healing(use, healing)
    if override:
        use = _beyond_limits(use)
    aim = _NamedTargets(playing, scene.actor, use, targets, called or {})
    if not override:
        _check_available(scene.actor, use)
    carry_out(scene, use, aim)
    return aim.called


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


def _check_available(user: Creature, use: Use) -> None:
    if spent := use.run_out(user):
        raise RuleError(f"{user.name} has run out of {spent[0]}. In a fight, --override uses it anyway.")
    if lacks := use.lacks(user):
        raise RuleError(f"{lacks}. In a fight, --override uses it anyway.")


def _beyond_limits(use: Use) -> Use:
    limits = tuple(limit._replace(most=2**62) for limit in use.limits)
    return use._replace(limits=limits, entries=tuple(map(_beyond_limits, use.entries)))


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
    called, is_alone = result.attack.common.called, not result.attack.is_for_several
    return result.critical and is_alone and not called.critical and None not in (called.to_hit, called.damage)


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
