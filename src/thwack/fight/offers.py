"""Features at the table: those that people name, and those that are offered because they need their owner's word."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from thwack.display.text import listed
from thwack.engine import Creature, Effect
from thwack.engine.fields.names import named_in_part
from thwack.engine.play.played import Offer, Played
from thwack.engine.play.results import AttackResult
from thwack.engine.turn.features import features_of
from thwack.errors import RosterError
from thwack.fight.shapes import Offered, Slot
from thwack.fight.state import FightState

MOST_NAMED = 3


def usable_features(creature: Creature) -> dict[str, Effect]:
    return {feature.name: feature for feature, _ in features_of(creature, lambda one: one.common.moments)}


def read_features(state: FightState, written: Iterable[str], user: str | None) -> Iterator[tuple[str, str]]:
    """Each `NAME.FEATURE`. The feature alone is the user's."""
    for text in written:
        owner, _, feature = str(text).rpartition(".")
        if not (owner or user):
            raise RosterError(f"Say whose {feature} it is, as NAME.{feature}.")
        creature = state.creature(owner or user)
        # It may be an effect that the creature gains in the course of the action.
        known = {name: one for name, one in state.house.defined_effects.items() if one.common.moments}
        known |= {name: state.system.effect(name=name) for name in state.system.features_for_anyone}
        known |= {**creature.held_features, **usable_features(creature)}
        yield creature.name, named_in_part(known, feature, f"{creature.name} has no feature").name


def offered(offer: Offer, played: Played[Any], *, in_secret: bool) -> Offered:
    is_multiplied = isinstance(played, AttackResult) and played.critical and re.search(r"\badd .*damage$", offer.text)
    text = offer.text + ", before the critical counts" * bool(is_multiplied)
    told = Offered(name=offer.name, feature=offer.feature, text=text)
    return told | {"secret": True} if in_secret or offer.secret or _shows_a_secret(offer, played) else told


def slot_of_counter(counter: str) -> int:
    """A counter such as `2nd_slots` holds slots of that level. For any other this is 0."""
    return int(counter[0]) if counter.endswith("_slots") and counter[0].isdecimal() else 0


def at_each_level(owner: Creature, feature: str) -> dict[int, Effect]:
    """By the slot that each spends: `smite` and `smite_2` are one feature at two levels."""
    plain = re.sub(r"_\d$", "", feature)
    found = {
        level: one
        for name, one in usable_features(owner).items()
        for level in map(slot_of_counter, one.common.spends)
        if level and name in (plain, f"{plain}_{level}")
    }
    return dict(sorted(found.items()))


def with_levels_joined(state: FightState, offers: dict[tuple[str, str], Offered]) -> Iterator[Offered]:
    """A feature at several levels is offered once, at the lowest."""
    for (name, feature), offer in offers.items():
        owner = state.get(name)
        levels = {level: one for level, one in at_each_level(owner, feature).items() if (name, one.name) in offers}
        if len(levels) < 2:
            yield offer
        elif levels[min(levels)].name == feature:
            slots = [
                Slot(level=level, left=min(map(owner.left_of, one.common.spends))) for level, one in levels.items()
            ]
            higher = " or ".join(map(str, list(levels)[1:]))
            yield offer | {"text": f"{offer['text']}, or more with a slot of level {higher}", "slots": slots}


def comes_too_late(offer: Offer, played: Played[Any]) -> bool:
    """Whether it would only guard against an attack that did nothing, or put an effect on a target that is now out."""
    if not isinstance(played, AttackResult):
        return False
    is_attackers = played.attacker.name == offer.name
    feature = usable_features(played.attacker if is_attackers else played.before).get(offer.feature)
    if feature is None or feature.heal:
        return False
    common = feature.common
    if is_attackers:
        adds_an_effect = common.moments == ("hits",) and not common.grants and (common.inflicts or common.attack)
        return bool(adds_an_effect and played.target.out)
    return only_guards(feature) and not (played.hit or played.damage)


def only_guards(feature: Effect) -> bool:
    """Whether it comes before the roll of an attack on its owner, and does nothing but make that attack do less."""
    common = feature.common
    return common.moments == ("attacked",) and not (feature.makes_attacks or common.inflicts or feature.heal)


def attacks_with(name: str, seen: Sequence[AttackResult]) -> list[AttackResult]:
    return [one for one in seen if name in (one.attacker.name, one.before.name)]


def say_which_attack(
    offer: Offered, owner: Creature, offering: Sequence[Played[Any]], seen: Sequence[AttackResult]
) -> None:
    """Add ` (sword on ogre)`, if its owner had a part in several of the attacks `seen`.

    A feature that costs nothing joins all of those `offering` it. Any other joins the first, or one that is chosen.
    """
    its_own = attacks_with(owner.name, seen)
    attacks, held = its_own or seen, usable_features(owner).get(offer["feature"])
    joins_all = held and not held.runs_out and held.common.cost == "free"
    titles = [f"{one.attack.name} on {one.before.name}" for one in attacks]
    could = {number: titles[number - 1] for number, one in enumerate(attacks, 1) if one in offering}
    if its_own and not joins_all and len(could) > 1:
        offer["attacks"] = list(could)
    named = [
        f"attack {number}: " * ("attacks" in offer or titles.count(title) > 1) + title
        for number, title in could.items()
        if joins_all or attacks[number - 1] is offering[0]
    ]
    others = " or ".join(map(str, offer.get("attacks", [])[len(named) :]))
    if named and len(attacks) > 1:
        offer["text"] += f" ({listed(named, MOST_NAMED)}{f', or attack {others}' * bool(others)})"


def _shows_a_secret(offer: Offer, played: Played[Any]) -> bool:
    """Whether it comes of a secret effect: of the save against one, say, or because its `if` asks for one."""
    if not (secret := played.secret_effects):
        return False
    if not isinstance(played, AttackResult):
        return played.steps_without_secret_effects() is None
    owner = played.attacker if played.attacker.name == offer.name else played.before
    feature = usable_features(owner).get(offer.feature)
    ways = feature.common.only_if if feature else None
    asked = {condition.effect or condition.name for condition in ways.conditions()} if ways else set()
    return bool(secret & asked) or played.attack.name in secret
