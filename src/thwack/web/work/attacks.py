"""One attack: played, or weighed before it is rolled."""

from collections.abc import Mapping
from typing import Any

from thwack.display.text import percent
from thwack.engine.odds import AttackOdds, report
from thwack.engine.play import play_attack
from thwack.engine.roller import Rolled, Roller
from thwack.engine.rolls import Roll
from thwack.errors import LimitError
from thwack.fight import Fight
from thwack.roster import load
from thwack.roster.matchup import Matchup
from thwack.web.work import blocks

MOST_TARGETS_WEIGHED = 8
REHEARSALS = 30


def played(roster: Mapping[str, Any], attacker: str, target: str | list[str], **options: Any) -> object:
    results = [result.to_dict() for result in load(roster).attack_each(attacker, target, **options)]
    return results[0] if isinstance(target, str) else results


def weighed(roster: Mapping[str, Any], **question: Any) -> object:
    return load(roster).odds(**question).to_dict()


def weighed_in_fight(fight: Fight, **question: Any) -> object:
    return fight.odds(**question).to_dict()


def preview(fight: Fight, attacker: str, targets: list[str], **options: Any) -> object:
    """What the page shows before a roll: the odds, and which dice the table would need."""
    roster = fight.roster()
    weighed = [roster.odds(attacker, target, **options) for target in targets[:MOST_TARGETS_WEIGHED]]
    shown = _in_detail(weighed[0]) if len(targets) == 1 else [_side_by_side(weighed)]
    if len(targets) > len(weighed):
        shown.append(blocks.remark(f"The odds are shown for the first {len(weighed)} of {len(targets)} targets."))
    return {"blocks": shown, "rolls": _rehearse(roster.matchup(attacker, targets[:1], **options))}


def _in_detail(odds: AttackOdds) -> list[blocks.Block]:
    chances, pmf = report.shown_chances(odds), odds.damage.pmf
    hit, out = (chances.pop(report.MAIN_LABELS[name]) for name in ("hit", "out"))
    return [
        blocks.figures({"To hit": hit, "Mean damage": report.amount(odds.damage.mean), "Out at once": out}),
        blocks.remark(f"Repeated each round: {_outlook(odds)}."),
        blocks.tags(chances),
        blocks.histogram(
            "Damage, misses included", "Damage", pmf, lambda part: percent(part, certain=not part or len(pmf) == 1)
        ),
    ]


def _side_by_side(several: list[AttackOdds]) -> blocks.Block:
    rows = []
    for odds in several:
        hit, out = (report.shown_chances(odds)[report.MAIN_LABELS[name]] for name in ("hit", "out"))
        rows.append([odds.duel.target.name, hit, report.amount(odds.damage.mean), out, _outlook(odds)])
    return blocks.table("Odds", ["Target", "To hit", "Damage", "Out", "Every round"], rows)


def _outlook(odds: AttackOdds) -> str:
    try:
        return "already out" if odds.duel.target.out else report.outlook(odds.rounds_to_drop)
    except LimitError:  # The odds of this one attack are still worth showing.
        return "too long a fight to work out"


class _Noting(Roller):
    """Notes which dice each roll takes."""

    def __init__(self, matchup: Matchup, seed: int, asked: dict[str, dict[str, None]]) -> None:
        super().__init__(matchup.system, [target.name for target in matchup.targets], seed=seed)
        self._asked = asked

    def roll(self, name: str, roll: Roll[Any]) -> Rolled:
        rolled = super().roll(name, roll)
        if rolled.faces:
            self._asked.setdefault(name, {})[str(roll)] = None
        return rolled


def _rehearse(matchup: Matchup) -> dict[str, list[str]]:
    """The dice that each roll took in a few trial runs. Only playing a rule shows which rolls it asks for."""
    system, house, attacker, attack, targets = matchup
    asked: dict[str, dict[str, None]] = {}
    for seed in range(REHEARSALS):
        play_attack(system, house, _Noting(matchup, seed, asked), attacker, attack, targets)
    return {name: list(dice) for name, dice in asked.items()}
