"""Rules compatible with fifth edition, from the System Reference Document 5.2.1."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from thwack.engine import BookRating, Expansion, Grid, System, declared_in, parse_formula, rule, rules_in
from thwack.engine.rules.bestiary import ReadBlock
from thwack.systems._5e import (
    actions,
    attack,
    character,
    conditions,
    creature,
    d20,
    damage,
    feature_rules,
    fields,
    healing,
    turn,
)
from thwack.systems._5e.bestiary import Monsters
from thwack.systems._5e.data import read_data
from thwack.systems._5e.kinds import ADJACENT, USUAL_SPEED

# The licence asks for this statement, word for word.
CREDIT = (
    'This work includes material from the System Reference Document 5.2.1 ("SRD 5.2.1") by Wizards of the Coast LLC,'
    " available at https://www.dndbeyond.com/srd. The SRD 5.2.1 is licensed under the Creative Commons Attribution 4.0"
    " International License, available at https://creativecommons.org/licenses/by/4.0/legalcode."
)


class Creature(character.Character):
    """Only a roster that uses the library pays to load it."""

    def expand_shorthand(self) -> Expansion | None:
        if not any(vars(self)[name] for name in character.ENOUGH_TO_EXPAND):
            return None
        from thwack.systems._5e.library import expand

        return expand(self)

    @classmethod
    def usual_values(cls) -> Mapping[str, Iterable[str]]:
        from thwack.systems._5e.library import usual_values

        return usual_values()


def _read_stat_blocks(text: str) -> Iterable[ReadBlock]:
    from thwack.systems._5e.sources import read_source  # Only importing needs the readers.

    return read_source(text)


def _known_names() -> Mapping[str, Iterable[str]]:
    from thwack.systems._5e.library import known_names  # Most commands never need the library.

    return known_names()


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


_RULES = rules_in(d20, attack, damage, healing, turn, conditions, feature_rules, character, creature, rate_encounter)

SYSTEM = System(
    name="5e",
    title="Compatible with fifth edition",
    creature=Creature,
    attack=fields.Attack,
    creature_action=actions.CreatureAction,
    effect=feature_rules.Effect,
    effects=read_data("conditions"),
    features=read_data("features"),
    features_for_anyone=("knock_out", "unresisted"),
    moments=("misses", "hit_by", "hits", "taking_damage", "unharmed", "dropping", "fails_save"),
    condition_words=character.WORDS,
    grid=Grid("feet", ADJACENT, USUAL_SPEED, cone_degrees=53, leaving_provokes=True),
    first_aid=turn.first_aid,
    house=fields.House,
    outcome=fields.Outcome,
    resolve=attack.resolve_attack,
    takes_called_totals=True,
    hazard=attack.suffer_hazard,
    start_turn=turn.start_turn,
    before_acting=turn.struggle,
    turn=turn.end_turn,
    prepare=healing.roll_hit_points,
    rest=healing.rest,
    initiative=d20.roll_initiative,
    initiative_die=parse_formula("1d20"),
    actions=actions.ACTIONS,
    afterthoughts=actions.AFTERTHOUGHTS,
    credit=f"{CREDIT} Its rules are restated here in other words, with rulings where a game needs a map.",
    starter=Path(__file__).with_name("starter.toml"),
    other_starters={
        f"party-{level}": Path(__file__).with_name("parties") / f"{level}.toml" for level in (1, 5, 11, 17)
    },
    known_names=_known_names,
    bestiary=Monsters(CREDIT),
    read_stat_blocks=_read_stat_blocks,
    rate_encounter=rate_encounter,
    **declared_in(Path(__file__).with_name("game.toml"), _RULES),
)
