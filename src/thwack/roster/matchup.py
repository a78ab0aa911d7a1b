"""An attacker, its attack or action and its targets, with any changes for this once."""

from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from thwack.display.text import listed
from thwack.engine import Attack, Creature, House, Record, System
from thwack.engine.fields.names import fold, in_full
from thwack.engine.rules.actions import Usable
from thwack.engine.rules.edits import Edits, FieldChange, usable_to_use
from thwack.engine.rules.keys import Address, Keys
from thwack.engine.turn.limits import use_of
from thwack.errors import FieldError, NoSuchAttack, RosterError, nearest, quoted

TACTICS = "tactics"
"""In place of an attack's name, the attacker's whole turn as its tactics play it."""

Changes = Mapping[str, Any] | None
Features = str | Sequence[str] | None


class Matchup(NamedTuple):
    system: System
    house: House
    attacker: Creature
    attack: Usable
    targets: tuple[Creature, ...]

    def changed(self, *changes: Changes) -> "Matchup":
        return Pairing(self.system, self.house, self.attacker, self.attack.name, self.targets).matchup(*changes)

    def features_named(self, texts: Features, absent: Container[str] = ()) -> frozenset[tuple[str, str]]:
        """Creatures' names and features, from `NAME.FEATURE`. Those of `absent` folded names are passed over."""
        if texts is None:
            return frozenset()
        if not isinstance(texts, str | Sequence):
            raise FieldError(f"Features are a list of NAME.FEATURE, not {quoted(texts)}.")
        everyone = (self.attacker, *self.targets)
        owners: dict[str, Sequence[Creature]] = {"attacker": everyone[:1], "target": everyone[1:], "": everyone}
        owners |= {fold(one.name): [one] for one in everyone}
        found = set[tuple[str, str]]()
        for text in map(str, [texts] if isinstance(texts, str) else texts):
            who, _, feature = map(fold, text.rpartition("."))
            who = who if who in absent else in_full(who, owners)
            if who not in owners and who not in absent:
                advice = nearest(who, [one.name for one in everyone])
                raise FieldError(f"{quoted(text)} must start with the attacker or a target, and then a dot. {advice}")
            held = [(one.name, its) for one in owners.get(who, ()) for its in (*one.held_features, *one.active_effects)]
            held += [(one.name, its) for one in owners.get(who, ()) for its in self.system.features_for_anyone]
            feature = in_full(feature, {its for _, its in held})
            if who in owners and all(its != feature for _, its in held):
                whose = listed([one.name for one in owners[who]], 4)
                advice = nearest(feature, [its for _, its in held])
                raise NoSuchAttack(f"There is no feature {quoted(feature)} among those of {whose}. {advice}")
            found |= {pair for pair in held if pair[1] == feature}
        return frozenset(found)

    def record_at(self, address: Address) -> Record:
        """The first record that one of its pairing's `keys` leads to."""
        if address.places != (0,) or address.attack not in (_IN_USE, fold(self.attack.name)):
            return address.record(self.house, (self.attacker, *self.targets))
        return _reached_by(address.field, self.house, self.attacker, self.attack)[0]


_IN_USE = "the attack"
"""For one that has no name yet. No folded name has a space."""


class Pairing:
    """Who uses what on whom. What it uses is looked up once its changes are made, since they may bring or remove it.

    The attacker has place 0 among the `keys`, and the targets follow. A key with no prefix is a field of the attack.
    Keys that name `absent` creatures are passed over.
    """

    def __init__(
        self,
        system: System,
        house: House,
        attacker: Creature,
        using: str | None,
        targets: Sequence[Creature],
        *,
        absent: Sequence[Creature] = (),
        or_tactics: bool = False,
    ) -> None:
        self._system, self._house, self._creatures = system, house, (attacker, *targets)
        self._using, self._or_tactics = using, or_tactics
        self._name = _IN_USE
        with suppress(RosterError):
            self._name = fold(using or attacker.usable_named(None).name)
        attack, everyone = Address((0,), self._name), Address(tuple(range(1, len(targets) + 1)))
        roles = {"attack": attack, "attacker": Address((0,)), "target": everyone, "house": Address(None)}
        several = len({one.name for one in (*targets, *absent)}) > 1  # A name then reaches one target among them.
        self.keys = Keys(system, self._creatures, subject=attack, roles=roles, absent=absent, apart=several)

    def matchup(self, *changes: Changes) -> Matchup:
        """With each table of changes, as `--set` gives them."""
        edits = self.keys.edits(*changes)
        of_attack, house = edits.take(0, self._name), edits.house(self._house)
        attacker, *targets = (
            edits.creature(house, place, one, "target" if place else "attacker")
            for place, one in enumerate(self._creatures)
        )
        if of_attack:
            attacker = self._with_attack_changed(house, attacker, of_attack)
        return Matchup(self._system, house, attacker, self._usable(attacker), tuple(targets))

    def _with_attack_changed(self, house: House, attacker: Creature, changes: list[FieldChange]) -> Creature:
        edits, usable = Edits(self._system, [attacker], self.keys.made), self._usable(attacker)
        for change in changes:
            for one in _reached_by(change.field, house, attacker, usable):
                edits.add([0], change._replace(attack=fold(one.name)))
        try:
            return edits.creature(house, 0, attacker)
        except FieldError as error:
            within = (key for key in error.path[1:] if key not in ("attacks", "actions", *attacker.usable()))
            raise FieldError(error.problem, ("attack", *within)) from None

    def _usable(self, attacker: Creature) -> Usable:
        is_whole_turn = self._or_tactics and self._name == TACTICS and TACTICS not in map(fold, attacker.usable())
        if is_whole_turn and attacker.attacks:  # It lists them all, so that a change to an attack's field reaches each.
            return self._system.creature_action(name=TACTICS, does=tuple(attacker.attacks))
        return usable_to_use(attacker, self._using)


def _reached_by(field: str, house: House, attacker: Creature, usable: Usable) -> list[Usable]:
    """A field that an action lacks is that of each of its attacks."""
    is_its_own = usable.name in attacker.usable() and fold(field.partition(".")[0]) in usable.spellings
    if isinstance(usable, Attack) or is_its_own:
        return [usable]
    attacks = use_of(attacker, usable, house.defined_effects).attacks()
    return list({attack.name: attack for attack in attacks}.values()) or [usable]
