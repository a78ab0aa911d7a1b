"""One attack, played or weighed before it is rolled, and a fight's chances."""

from itertools import repeat
from math import inf
from typing import Annotated, Any, NotRequired, TypedDict, Unpack

from pydantic import Field

from thwack.display import blocks
from thwack.display.text import percent
from thwack.engine import Attack
from thwack.engine.odds import AttackOdds
from thwack.engine.odds.attack_odds import MAIN_LABELS, outlook, shown_chances
from thwack.engine.odds.large_numbers import amount
from thwack.engine.odds.left_out import left_out_in_words
from thwack.engine.turn.limits import Use, use_of
from thwack.errors import LimitError
from thwack.fight import Fight
from thwack.fight.encounter import tactics_at_the_table
from thwack.roster import load
from thwack.web.arguments import AttackOptions, Name, Names, OptionsWithDice, RosterTable

MOST_TARGETS_WEIGHED = 8
SOON, HOPELESS = 3, 25
"""In rounds. Attacks are ranked by their chance to drop the target soon, and one that takes longer is little use."""


def attack(
    roster: RosterTable,
    attacker: Name,
    target: Annotated[Name | Names, Field(description="One name gives one result, and a list gives a list.")],
    **options: Unpack[OptionsWithDice],
) -> object:
    """One attack, explained. The answer is what `thwack attack --json` prints."""
    results = [result.to_dict() for result in load(roster).attack_each(attacker, target, **options)]
    return results[0] if isinstance(target, str) else results


def attack_odds(roster: RosterTable, attacker: Name, target: Name, **options: Unpack[AttackOptions]) -> object:
    """The exact odds of one attack. The answer is what `thwack attack --odds --json` prints."""
    return load(roster).odds(attacker, target, **options).to_dict()


def fight_odds(fight: Fight, attacker: Name, target: Name, **options: Unpack[AttackOptions]) -> object:
    """The exact odds of an attack from the fight's current state."""
    return fight.odds(attacker, target, **options).to_dict()


def chances(fight: Fight, **options: Any) -> object:
    return fight.chances(**options).to_dict()


def preview(
    fight: Fight, attacker: Name, targets: Names, entries: Names | None = None, **options: Unpack[AttackOptions]
) -> object:
    """What the page shows before a roll: this one attack's odds. `entries` are a multiattack's, one for each target."""
    several = _weigh_each(fight, attacker, targets, entries, options)
    shown = _in_detail(several[0]) if len(targets) == 1 else [_side_by_side(several)]
    if any(_count_attacks(odds) > 1 for odds in several):
        shown.insert(1, blocks.remark("A hit or a critical means at least one of its attacks."))
    shown += map(blocks.remark, left_out_in_words(several[0].left_out, typed=False))
    if len(targets) > len(several):
        shown.append(blocks.remark(f"The odds are shown for the first {len(several)} of {len(targets)} targets."))
    return {"blocks": shown}


def outlooks(
    fight: Fight, attacker: Name, targets: Names, entries: Names | None = None, **options: Unpack[AttackOptions]
) -> object:
    """How the attack would go if it were made every round. This can take far longer than its `preview`."""
    several = [] if entries else _weigh_each(fight, attacker, targets, None, options)
    return [f"Attacked like this every round, {odds.duel.target.name} {_outlook(odds)}." for odds in several]


def usual_attack(fight: Fight, attacker: Name, target: Name) -> object:
    """The best of its tactics against this target. What runs out is kept back, unless little else hurts."""
    roster = fight.roster()
    creature, foe = roster.creature(attacker), roster.creature(target)
    tactics = tactics_at_the_table(roster.system, roster.house, creature, [foe], is_players=False)
    uses = [use for _, use in tactics.entries if use.cost == "action" and use.attacks() and not use.run_out(creature)]

    def name(use: Use) -> str:
        return (use.usable.for_target(foe) if isinstance(use.usable, Attack) else use.usable).name

    lasting = [name(use) for use in reversed(uses) if not use.limits]
    if tactics.written_by_thwack or not uses[1:]:  # Thwack puts the best that uses nothing up last.
        return {"using": next(iter(lasting), None)}
    names = dict.fromkeys([*lasting, *map(name, uses)])
    rounds = {one: fight.odds(attacker, target, using=one).rounds_to_drop for one in names}
    useful = [one for one in lasting if (rounds[one].median or inf) <= HOPELESS]
    return {"using": max(useful or rounds, key=lambda one: rounds[one].cdf[:SOON][-1])}


def _weigh_each(
    fight: Fight, attacker: str, targets: Names, entries: Names | None, options: AttackOptions
) -> list[AttackOdds]:
    aims = zip(targets[:MOST_TARGETS_WEIGHED], entries or repeat(options.get("using")), strict=False)
    return [fight.odds(attacker, target, **options | {"using": using}) for target, using in aims]


def _count_attacks(odds: AttackOdds) -> int:
    duel = odds.duel
    return len(use_of(duel.attacker, duel.attack, duel.house.defined_effects).attacks())


def _figures(odds: AttackOdds) -> tuple[dict[str, str], dict[str, str]]:
    """The three that every attack has, and the system's other chances."""
    chances = shown_chances(odds)
    hit, out = (chances.pop(MAIN_LABELS[name]) for name in ("hit", "out"))
    return {"To hit": hit, "Mean damage": amount(odds.damage.mean), "Out in one": out}, chances


def _in_detail(odds: AttackOdds) -> list[blocks.Block]:
    (main, others), sure = _figures(odds), odds.damage_is_certain
    damage = blocks.histogram(
        "Damage, misses included", "Damage", odds.damage.pmf, lambda part: percent(part, certain=sure or not part)
    )
    return [blocks.figures(main), blocks.tags(others), damage]


def _side_by_side(several: list[AttackOdds]) -> blocks.Block:
    rows = [{"Target": odds.duel.target.name} | _figures(odds)[0] for odds in several]
    return blocks.table("Odds", list(rows[0]), [list(row.values()) for row in rows])


def _outlook(odds: AttackOdds) -> str:
    if odds.duel.target.out:
        return "is already out"
    try:
        words = outlook(odds.rounds_to_drop)
    except LimitError:
        return "lasts too long to work out"
    return words if words[0].isalpha() else f"is {words}"  # "12% never to drop" has no verb.


METER_FIGHTS = 1_000
"""Enough for a share to be right within about three points."""


class Risk(TypedDict):
    name: str
    down: float
    dead: float


class SideChance(TypedDict):
    name: str
    win: float


class Meter(TypedDict):
    fights: int
    sides: list[SideChance]
    risks: list[Risk]
    loses_someone: NotRequired[float | None]


def meter(fight: Fight) -> Meter:
    """For the fight screen: who is likely to win, and who may die."""
    if (view := fight.show())["over"]:
        return {"fights": 0, "sides": [{"name": view["winner"], "win": 1}] if view["winner"] else [], "risks": []}
    snapshot = fight.snapshot()
    result = fight.chances(trials=METER_FIGHTS, seed=0)  # With one seed, the meter moves only if the fight does.
    characters = {name for name, one in snapshot.roster.creatures.items() if one.is_character and not one.is_dead}
    return {
        "fights": METER_FIGHTS,
        "loses_someone": result.party.loses_someone if result.party else None,
        "sides": [{"name": side.name, "win": side.win} for side in result.sides],
        "risks": [
            {"name": one.name, "down": one.down, "dead": one.dead_once_tended}
            for one in result.creatures
            if one.name in characters
        ],
    }
