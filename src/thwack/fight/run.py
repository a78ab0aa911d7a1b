"""One command under way: the rules that it plays, and the events that tell of them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from thwack.engine import Creature, Effect
from thwack.engine.play.named_targets import results_among
from thwack.engine.play.played import FeatureUsed, Played
from thwack.engine.play.results import ActionResult, AttackResult, on_the_target, spending_between
from thwack.engine.play.scene import Happening, Playing, PlayScene
from thwack.engine.rules.table import NOBODY
from thwack.engine.turn import clocks
from thwack.engine.turn.limits import use_of
from thwack.fight.dice import CommandDice, KeepingRoller
from thwack.fight.encounter import SavedEncounter
from thwack.fight.entries import Event, change, event, outcome_of, phrases_between, players_steps, with_tries
from thwack.fight.offers import (
    attacks_with,
    comes_too_late,
    offered,
    read_features,
    say_which_attack,
    with_levels_joined,
)
from thwack.fight.shapes import Offered
from thwack.fight.state import FightState, Names, is_unseen, several, slot_of
from thwack.fight.stored_records import pack_creature

Occasion = dict[str, Any]
"""Marks the events of a turn or use that a command brings on: its `round`, its `actor`, and any `using`."""


class Run:
    def __init__(self, state: FightState, dice: CommandDice) -> None:
        self.state, self.system, self.dice = state, state.system, dice
        self.encounter = SavedEncounter(state)
        self.events: list[Event] = []
        self.notes: list[str] = []
        self.asked: tuple[str | None, dict[str, Any]] = None, {}
        """The command and arguments that would play it again."""
        self.replayable: dict[str, Any] | None = None
        """What a replay keeps of the action that it replaces."""
        self.in_turn_of: str | None = None
        self.is_in_secret = False
        self._replayed: Run | None = None
        self._plays: list[Played[Any]] = []
        self._changes: list[tuple[Creature, Creature]] = []
        self._told = 0

    @cached_property
    def roller(self) -> KeepingRoller:
        return self.dice.roller(self.system, list(self.state.names_in("listed")))

    @cached_property
    def playing(self) -> Playing:
        return Playing(self.system, self.state.house, self.encounter, self.roller, self.encounter.tactics_of)

    def scene(self, name: str, step: str | None = None) -> PlayScene:
        """Creatures that are given the same `step` share its attacker's rolls, as the targets of one blast do."""
        turn = self.state.turn
        self.encounter.turn, self.encounter.round = turn.name or NOBODY, turn.round
        return self.playing.scene(name) if step is None else PlayScene(self.playing, name, step=step)

    def play(self, name: str, rule: Callable[..., Any], *args: Any, step: str = "") -> Played[Any]:
        """Play `rule(table, *args)` with this creature's dice. Nothing is stored or told."""
        playing = self.scene(name).playing
        self._plays.append(Played(playing.house, self.roller, name, rule, *args, around=self.encounter, step=step))
        return self._plays[-1]

    def change(self, before: Creature, rule: Callable[..., Creature], *args: Any, is_a_try: bool = False) -> None:
        """A creature becomes `rule(table, *args)`. No change is told too: for a try, by its last step."""
        played = self.play(before.name, rule, *args)
        self.state.put(played.value)
        told = event(played.value, "", played)
        told["headline"] = outcome_of(before, played.value, told["steps"] if is_a_try else ())
        self.tell(before, played.value, told)

    def note_acted(self, name: str) -> None:
        if name == self.state.turn.name:
            self.state.turn = self.state.turn._replace(acted=True)

    def check_sustained(self) -> None:
        """End what any creature that has changed can no longer keep up."""
        if self.state.names_in("bearers"):
            for name in list(self.state.touched):
                clocks.check_sustained(self.scene(name))
            self.tell_knock_on()

    # Features

    def use_features(self, written: Names, user: str | None = None) -> None:
        if written:
            self.encounter.named_features |= frozenset(read_features(self.state, several(written), user))

    def features_used(self) -> dict[tuple[str, str], Effect]:
        if self._replayed:
            return self._replayed.features_used()
        uses = (use for played, _ in self._all_played() for use in played.features_used)
        return {(use.owner, use.feature.name): use.feature for use in uses if isinstance(use, FeatureUsed)}

    def offers(self) -> list[Offered]:
        if self._replayed:
            return self._replayed.offers()
        found: dict[tuple[str, str], Offered] = {}
        offering: dict[tuple[str, str], list[Played[Any]]] = {}
        for played, use in self._all_played():
            for offer in played.offers:
                offering.setdefault((offer.name, offer.feature), []).append(played)
                if not comes_too_late(offer, played):
                    in_secret = use is not None and self._is_secret_use(use)
                    found.setdefault((offer.name, offer.feature), offered(offer, played, in_secret=in_secret))
        offers = list(with_levels_joined(self.state, found))
        for one in offers:
            name, feature = one["name"], one["feature"]
            say_which_attack(one, self.state.get(name), offering[name, feature], self._attacks_seen())
        return offers

    def attacks(self) -> list[AttackResult]:
        if self._replayed:
            return self._replayed.attacks()
        return [played for played, _ in self._all_played() if isinstance(played, AttackResult)]

    def attack_number(self, name: str) -> int:
        """Of the attack under way, as an offer to this creature counts it."""
        return len(attacks_with(name, self._attacks_seen())) + 1

    def _attacks_seen(self) -> list[AttackResult]:
        """Players read an offer's words, so those may name and count only these."""
        return [
            one
            for one in self.attacks()
            if not (_is_of_a_secret(one) or is_unseen(one.attacker) or is_unseen(one.before))
        ]

    def _all_played(self) -> Iterator[tuple[Played[Any], Happening | None]]:
        """Each rule that has been played, with the start of the last use before it."""
        yield from ((played, None) for played in self._plays)
        use = None
        for one in self.playing.happenings:
            use = one if one.starts_use else use
            if one.played:
                yield one.played, use

    def _is_secret_use(self, use: Happening) -> bool:
        assert use.using is not None
        return is_unseen(self.state.get(use.actor)) or self.is_secret(use.before, use.using.name)

    # Telling

    def tell(self, before: Creature, after: Creature, told: Event, part: Occasion | None = None) -> None:
        self.events.append(told | {"part": part} if part else told)
        self._changes.append((before, after))

    def take_over(self, replayed: "Run") -> None:
        """Tell of an earlier action that was played again as if it were this one."""
        self.events += [told | {"notes": []} for told in replayed.events]
        self._changes += replayed._changes
        self._replayed, self.encounter.named_features = replayed, replayed.encounter.named_features

    def tell_happenings(self, part: Occasion | None = None, *, titled: bool = False) -> None:
        """Tell what the engine has played since this was last called. A `titled` use is named by the entry's title."""
        happenings = self.playing.happenings[self._told :]
        self._told += len(happenings)
        starts = [place for place, one in enumerate(happenings) if one.starts_use]
        self._tell_each(happenings[: min(starts, default=None)], part)
        for start, end in zip(starts, [*starts[1:], None], strict=False):
            self._tell_use(happenings[start:end], titled)

    def tell_knock_on(self) -> None:
        """Tell what follows from a command. Players get it apart, with no word of its cause."""
        self.tell_happenings({"round": self.state.turn.round, "actor": None, "secret": True})

    def keep_changes_within(self) -> None:
        """The log keeps each creature as it was before and after an entry. The players' log needs the steps between."""
        times = Counter(after.name for _, after in self._changes)
        within = {
            place: [pack_creature(before), pack_creature(after)]
            for place, (before, after) in enumerate(self._changes)
            if times[after.name] > 1 or self._replayed
        }
        if within:
            self.state[slot_of(self.state.number, "within")] = within

    def is_secret(self, user: Creature, name: str) -> bool:
        """Whether an action makes no attack and grants a secret effect, which its name might give away."""
        usable, effects = user.usable_named(name), self.playing.house.defined_effects
        uses = [use_of(user, usable, effects)]
        for use in uses:
            uses += use.entries
        return not uses[0].attacks() and any(effects[one].secret for use in uses for one in use.usable.effects_named())

    def _tell_each(self, happenings: Sequence[Happening], part: Occasion | None) -> None:
        for one in happenings:
            if isinstance(attack := one.played, AttackResult):  # A feature has made it.
                its = {"round": self.state.turn.round, "actor": one.actor, "using": attack.attack.name}
                self._tell_attacks([attack], [attack], its | {"secret": True} if _is_of_a_secret(attack) else its)
            elif one.played and one.is_worth_telling:
                told = event(one.after, "", one.played)
                told["headline"] = outcome_of(one.before, one.after, told["steps"])
                self.tell(one.before, one.after, told | {"actor": one.actor}, part)

    def _tell_attacks(
        self, results: Sequence[AttackResult | ActionResult], attacks: Sequence[AttackResult], part: Occasion | None
    ) -> None:
        for result in results:
            told = result.to_dict() | {"verdict": result.verdict, "effects": result.remarks}
            if isinstance(result, AttackResult) and result.value.attacker not in (None, result.attacker):
                told["headline"] = on_the_target(result)  # A change to the attacker has an event of its own, below.
            each = [result] if isinstance(result, AttackResult) else result.attacks
            told |= players_steps(each) | ({"by_save": True} if all(map(_is_by_save, each)) else {})
            if tries := _tries(each):
                told |= {"tries": tries, "headline": with_tries(str(told["headline"]), tries)}
            self.tell(result.before, result.target, told, part)
        for attack in attacks:
            if (after := attack.value.attacker) is not None and phrases_between(attack.attacker, after):
                self.tell(attack.attacker, after, event(after, change(attack.attacker, after)), part)

    def _tell_use(self, happenings: Sequence[Happening], titled: bool) -> None:
        """An event for each target of its attacks, and then for whatever else it did or brought on."""
        user, usable, part = happenings[0].before, happenings[0].using, None
        assert usable is not None
        paid = _after_paying(happenings)
        if not titled:
            part = {"round": self.state.turn.round, "actor": user.name, "using": usable.name}
            part |= {"secret": True} if self.is_secret(user, usable.name) else {}
            headline = ", ".join([f"{user.name} uses {usable.name}", *spending_between(user, paid)])
            self.tell(user, paid, event(paid, headline), part)
        own = [one for one in happenings if one.actor == user.name and _is_an_attack_of_the_use(one)]
        results = results_among(own, usable)
        self._tell_attacks(results, [one.played for one in own if isinstance(one.played, AttackResult)], part)
        self._tell_each([one for one in happenings if not any(one is its for its in own)], part)
        if titled and spending_between(user, paid):
            self.tell(user, paid, event(paid, change(user, paid)))
        if results and is_unseen(attacker := self.state.get(user.name)):
            self.state.put(attacker.but(hidden=None if self.state.is_on_players_side(attacker) else True))
            self.notes.append(f"{user.name} has attacked, so players now see it.")


def _is_an_attack_of_the_use(one: Happening) -> bool:
    return isinstance(one.played, AttackResult) and not one.played.attack.by_feature


def _tries(attacks: Sequence[AttackResult]) -> list[tuple[str, str]]:
    """Each owner, with a feature that has failed, or has turned a hit and leaves no other trace. None is secret."""
    tries = []
    for use in (use for attack in attacks for use in attack.features_used if isinstance(use, FeatureUsed)):
        feature, common = use.feature, use.feature.common
        is_unmarked = common.moments == ("hit_by",) and common.cost == "free" and not (common.spends or common.uses)
        if not feature.secret and (use.failed or (is_unmarked and feature.changes_the_roll)):
            tries.append((use.owner, f"{feature.in_words} {'fails' if use.failed else 'works'}"))
    return tries


def _is_by_save(attack: AttackResult) -> bool:
    return bool(attack.attack.matches("save") and not attack.attack.matches("attack_roll"))


def _is_of_a_secret(attack: AttackResult) -> bool:
    return attack.attack.by_feature and attack.attack.name in attack.secret_effects


def _after_paying(use: Sequence[Happening]) -> Creature:
    """Its user with the price of it and of its entries spent. What a rule spends between those is told by itself."""
    user, used = use[0].before, Counter(use[0].before.used_up)
    for payment in (one for one in use if one.played is None and one.before.name == user.name):
        used += Counter(payment.after.used_up) - Counter(payment.before.used_up)
    return user.but(used_up=dict(used))
