"""The entries that a creature's tactics may have in a battle: its roster's, or all that Thwack may choose."""

from collections.abc import Callable, Sequence
from functools import partial

from thwack.engine import Attack, Creature, Effect, Grid, House, System
from thwack.engine.field.squares import FAR
from thwack.engine.rules.tactics import Tactic, read_tactic
from thwack.engine.turn.limits import Use, use_of
from thwack.engine.turn.ranges import area_of, range_of
from thwack.simulation.choices import Choices, Chosen
from thwack.simulation.measuring import Measures

Entry = tuple[Tactic, Use]


class Repertoire:
    """With `written` tactics, those are its entries. What a command has ordered is used as its action."""

    def __init__(
        self,
        system: System,
        house: House,
        creature: Creature,
        foes: Sequence[Creature],
        grid: Grid | None,
        written: Sequence[str] | None,
        *,
        is_ordered: bool,
        friends: Sequence[Creature] = (),
    ) -> None:
        self._measures = Measures(system, house, creature, foes, grid)
        self.is_open, self.is_ordered = written is None, is_ordered
        self._nameable = creature.usable() if self.is_open or is_ordered else creature.nameable_in_tactics()
        self.choices = Choices(self._measures) if written is None else None
        texts = sorted({*self.choices.all_texts()}) if self.choices else written or ()
        entries = list(filter(None, map(self._entry, texts)))
        self._written = [tactic.text for tactic, _ in entries]
        harmful = [use.attacks()[0] for _, use in entries if use.cost == "action" and use.attacks()]
        if harmful and all(area_of(attack, grid) for attack in harmful):
            entries = [(tactic, _marked(use, "has_no_choice", bool)) for tactic, use in entries]
        is_harmless = partial(self._measures.harms_none_of, friends)
        entries = [(tactic, _marked(use, "harms_no_friend", is_harmless)) for tactic, use in entries]
        self._by_text = {entry[0].text: entry for entry in entries}
        self.entries = list(self._by_text.values())
        self._keeps_within = {
            tactic.text: _usual_distance(use.attacks()[0], grid)
            for tactic, use in self.entries
            if use.cost == "action" and use.attacks()
        }
        self._grants = {tactic.text: self._measures.effects_of(use.usable) for tactic, use in self.entries}

    def _entry(self, text: str) -> Entry | None:
        """None if it only holds a feature back."""
        measures, tactic = self._measures, read_tactic(text, self._nameable)
        if isinstance(usable := tactic.action, Effect):
            return None
        if tactic.choices[1:]:
            usable = usable.but(
                by_target={foe.name: measures.best_against(foe, tactic.choices) for foe in measures.foes}
            )
        use = use_of(measures.creature, usable, measures.house.defined_effects)
        return tactic, use._replace(cost="action") if self.is_ordered else use

    def entries_for(self, chosen: Chosen) -> tuple[Entry, ...]:
        if self.choices is None:
            return tuple(self._by_text[text] for text in self._written)
        texts = self.choices.texts(chosen)
        granted = self._measures.granted_anyway.union(*(self._grants[text] for text in texts))
        entries = (self._by_text[text] for text in texts)
        return tuple(entry for entry in entries if (entry[1].usable.common.needs or "") in granted)

    def relies_on(self, entries: Sequence[Entry]) -> Entry | None:
        """The first attack among them that it can always make as its action, or else the last."""
        attacking = [entry for entry in entries if entry[0].text in self._keeps_within]
        return next(filter(_can_always_be_made, attacking), attacking[-1] if attacking else None)

    def keeps_within(self, entries: Sequence[Entry]) -> int:
        """The squares from which it makes the attack that it relies on, or 0 if it closes in."""
        return self._keeps_within[entry[0].text] if (entry := self.relies_on(entries)) else FAR

    def first_guess(self) -> tuple[Entry, ...]:
        return self.entries_for({})

    def only_for_damage(self) -> tuple[Entry, ...]:
        """As someone would play who thinks of nothing else."""
        return tuple(entry for entry in self.first_guess() if any(attack.deals_damage for attack in entry[1].attacks()))


def _can_always_be_made(entry: Entry) -> bool:
    tactic, use = entry
    return not (tactic.conditions or use.limits or use.sustained or use.usable.common.needs)


def _usual_distance(attack: Attack, grid: Grid | None) -> int:
    if area := area_of(attack, grid):
        return 0 if attack.common.shape and attack.common.shape.name not in ("sphere", "cube") else area.longest
    limit = range_of(attack, grid)
    return FAR if limit is None else 0 if limit.is_melee else limit.usual


def _marked(use: Use, mark: str, test: Callable[[Attack], object]) -> Use:
    """With a flag set on each of its attacks that passes a test."""
    usable = use.usable.but(**{mark: True}) if isinstance(use.usable, Attack) and test(use.usable) else use.usable
    return use._replace(usable=usable, entries=tuple(_marked(entry, mark, test) for entry in use.entries))
