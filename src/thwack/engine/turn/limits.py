"""Costs, uses, recharges and counters: whether something can be used, and what using it takes."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from thwack.engine.fields.names import named
from thwack.engine.rules.actions import Attack, CreatureAction, Usable
from thwack.engine.rules.creature import LEGENDARY_USES, MARK, PAID, REACTION, Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.table import spoken
from thwack.engine.turn.status import Named, Status


class Limit(NamedTuple):
    """Each use adds `amount` to this entry of `used_up`, which may not pass `most`."""

    key: str
    amount: int
    most: int
    what: str


class Use(NamedTuple):
    """An attack, action or feature, with what it takes and its entries looked up."""

    usable: Usable
    cost: str | None
    """None for an entry, since the action that holds it has paid."""
    limits: tuple[Limit, ...]
    sustained: bool
    entries: tuple["Use", ...] = ()
    once_a_turn: tuple[str, ...] = ()
    """Entries of `used_up` that hold the turn in which it, or something like it, was last used."""
    once_a_round: tuple[str, ...] = ()
    can_be_barred: bool = False

    @property
    def has_targets_of_its_own(self) -> bool:
        return isinstance(self.usable, Attack) or (isinstance(self.usable, CreatureAction) and self.usable.helps)

    def attacks(self) -> list[Attack]:
        if isinstance(self.usable, Attack):
            return [self.usable]
        return [attack for entry in self.entries for attack in entry.attacks()]

    def run_out(self, user: Creature) -> list[str]:
        """What keeps it from being used at the table. Empty if nothing does."""
        own = [what for key, amount, most, what in self.limits if user.used_up.get(key, 0) + amount > most]
        of_entries = [entry.run_out(user) for entry in self.entries]
        return own or (of_entries[0] if of_entries and all(of_entries) and not self.has_targets_of_its_own else [])

    def lacks(self, user: Creature) -> str:
        """Why it does nothing just now, whatever is left of it. Empty if it works."""
        name, needs = self.usable.name, self.usable.common.needs
        if needs and not user.bears(needs):
            return f"{name} needs {spoken(needs)}, which {user.name} does not have"
        return f"{name} does nothing for {user.name} just now" if self.can_be_barred and user.is_barred(name) else ""


def use_of(user: Creature, usable: Usable, effects: Mapping[str, Effect], *, is_entry: bool = False) -> Use:
    """`effects` has the roster's, by name."""
    common = usable.common
    sustained = any(effects[name].sustained for name in usable.effects_named())
    own_turn = [once_key(usable)] if common.once == "turn" else []
    shared = [f"{MARK}turn_{sort}"] if (sort := user.one_in_a_turn(usable)) else []
    use = Use(
        usable,
        None if is_entry else common.cost,
        tuple(limits_of(user, usable, with_cost=not is_entry)),
        sustained and not isinstance(usable, Effect),
        once_a_turn=(*own_turn, *shared),
        once_a_round=(once_key(usable),) if common.once == "round" else (),
        can_be_barred=user.can_be_barred(usable.name),
    )
    if isinstance(usable, Attack) or not (does := common.does):  # type: ignore[attr-defined]
        return use
    listed = [named(user.usable(), name, "There is no attack or action") for name in does]
    # A lasting spell's first use comes before its user has the effect that the later ones need.
    listed = [one.but(needs=None) if one.common.needs and one.common.needs == common.grants else one for one in listed]  # type: ignore[attr-defined]
    marks = {"one_of": sum(isinstance(entry, Attack) for entry in listed)}
    marks |= {"by_reaction": True} if common.cost == "reaction" and isinstance(usable, Effect) else {}
    # An entry that repeats is one object, so that odds work it out once.
    entries = {
        entry.name: use_of(user, entry.but(**marks) if isinstance(entry, Attack) else entry, effects, is_entry=True)
        for entry in listed
    }
    for name, entry in entries.items():
        if entry.usable.pays_as_an_entry and (paid := PAID.get(entry.usable.common.cost)):
            entries[name] = entry._replace(limits=(*entry.limits, Limit(paid, 1, 1, "time in this turn")))
    return use._replace(entries=tuple(entries[entry.name] for entry in listed))


def once_key(usable: Usable) -> str:
    return f"{MARK}{usable.common.once}_{usable.uses_key}"


def limits_of(user: Creature, usable: Usable, *, with_cost: bool) -> Iterator[Limit]:
    common = usable.common
    if common.uses:
        yield Limit(usable.uses_key, 1, common.uses, f"uses of {usable.name}")
    if common.recharge:
        yield Limit(usable.recharge_key, 1, 1, f"{usable.name} until it recharges")
    for counter, amount in common.spends.items():
        yield Limit(counter, amount, user.most_of(counter), spoken(counter))
    if with_cost and common.cost == "legendary":
        yield Limit(LEGENDARY_USES, common.legendary_uses, user.common.legendary, "legendary uses")


def is_available(one: Status, use: Use, *, by_tactics: bool) -> Any:
    """At the table, how often something is done in a turn is the game master's to say."""
    available: Any = True
    for key, amount, most, _ in use.limits:
        available = available & (one.used(key) <= most - amount)
    for key in use.once_a_turn if by_tactics else ():
        available = available & (one.used(key) != one.this_turn)
    for key in use.once_a_round if by_tactics else ():
        available = available & (one.used(key) == 0)
    if needs := use.usable.common.needs:
        available = available & one.bears(Named(needs))
    if use.can_be_barred:
        available = available & (one.ask(_is_barred, use.usable.name) == 0)
    return available


def _is_barred(creature: Creature, name: str) -> Any:
    return creature.is_barred(name)


def has_not_paid(one: Status, cost: str) -> Any:
    return cost not in PAID or one.used(PAID[cost]) == 0


def after_use(one: Status, use: Use) -> dict[str, Any]:
    used = {key: one.used(key) + amount for key, amount, _, _ in use.limits}
    if use.once_a_turn or use.once_a_round:
        used |= dict.fromkeys(use.once_a_turn, one.this_turn) | dict.fromkeys(use.once_a_round, 1)
    if use.cost == "reaction":
        used[REACTION] = 1
    elif use.cost == "legendary":
        used[PAID[use.cost]] = 1
    elif use.cost in PAID and (has_turn := one.has_turn) is not False:
        # What is done out of turn takes nothing from the creature's own turn.
        used[PAID[use.cost]] = 1 if has_turn is True else (has_turn | (one.used(PAID[use.cost]) > 0)) + 0
    return used


def cleared(one: Status, keys: tuple[str, ...]) -> dict[str, Any]:
    return dict.fromkeys(keys, 0)


def marked(one: Status, key: str, number: int) -> dict[str, Any]:
    return {key: number}
