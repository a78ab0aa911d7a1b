"""How hard the rulebook says that an encounter is."""

from collections.abc import Sequence

from thwack.engine import BookRating, rule
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.data import read_data


@rule("5e.budget", "game", rulings="An encounter is rated by the lowest budget that it fits within.")
def rate_encounter(party: Sequence[Creature], foes: Sequence[Creature]) -> BookRating | None:
    """Each character's `level` gives an XP budget for a low, a moderate and a high difficulty. The party's budgets are
    added up, and set against the foes' total `xp`. There is no rating if a level or a foe's worth is unknown.
    """
    levels, tables = [one.level for one in party if one.level], read_data("tables")
    worths = [xp for foe in foes if (xp := tables["xp"].get(str(foe.cr)) if foe.xp is None else foe.xp) is not None]
    if not party or len(levels) < len(party) or len(worths) < len(foes):
        return None
    budgets = {name: sum(by_level[level - 1] for level in levels) for name, by_level in tables["budgets"].items()}
    verdict = next((name for name, budget in budgets.items() if sum(worths) <= budget), "beyond high")
    return BookRating(verdict, sum(worths), budgets)
