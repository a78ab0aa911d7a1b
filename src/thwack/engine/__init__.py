"""The rule engine. These are the names that a system is written with; it knows no system itself."""

from thwack.dice.formula import Formula, parse_formula
from thwack.engine.fields.containers import ListOf, SetOf, TableOf
from thwack.engine.fields.damage import PHYSICAL_OR_ENERGY, Damage, DamagePart, TypedDamage, take_types_off
from thwack.engine.fields.declaring import derived, stat, state
from thwack.engine.fields.kinds import Choice, DiceFormula, EffectName, Flag, Kind, Ratio, Text, Whole, Word
from thwack.engine.fields.records import Record, RecordOf
from thwack.engine.rules.actions import Attack, Called, CreatureAction
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.house import House
from thwack.engine.rules.outcome import Outcome
from thwack.engine.rules.putting_on import end_effects, for_each_effect, put_on, take_off
from thwack.engine.rules.rolls import Die, Draw, Mixture, Pool, RollRequest, Tally, Total, Twice
from thwack.engine.rules.rulebook import declared_in, rule, rules_in
from thwack.engine.rules.shorthand import Expansion
from thwack.engine.rules.system import Action, Afterthought, Amount, BookRating, Grid, RollName, Rule, System
from thwack.engine.rules.table import Table, bookkeeping, either, higher, is_false, lower, newly, stage, step
from thwack.engine.rules.wording import count, plus, spoken
from thwack.engine.turn.harm import Hazard, roll_hazard
from thwack.engine.turn.moments import (
    dropping,
    hits,
    judge_attack,
    judge_save,
    offer,
    taking_damage,
    unless_it_stays_up,
)
from thwack.engine.turn.using_features import Judging, Moment

__all__ = [
    "PHYSICAL_OR_ENERGY",
    "Action",
    "Afterthought",
    "Amount",
    "Attack",
    "BookRating",
    "Called",
    "Choice",
    "Creature",
    "CreatureAction",
    "Damage",
    "DamagePart",
    "DiceFormula",
    "Die",
    "Draw",
    "Effect",
    "EffectName",
    "Expansion",
    "Flag",
    "Formula",
    "Grid",
    "Hazard",
    "House",
    "Judging",
    "Kind",
    "ListOf",
    "Mixture",
    "Moment",
    "Outcome",
    "Pool",
    "Ratio",
    "Record",
    "RecordOf",
    "RollName",
    "RollRequest",
    "Rule",
    "SetOf",
    "System",
    "Table",
    "TableOf",
    "Tally",
    "Text",
    "Total",
    "Twice",
    "TypedDamage",
    "Whole",
    "Word",
    "bookkeeping",
    "count",
    "declared_in",
    "derived",
    "dropping",
    "either",
    "end_effects",
    "for_each_effect",
    "higher",
    "hits",
    "is_false",
    "judge_attack",
    "judge_save",
    "lower",
    "newly",
    "offer",
    "parse_formula",
    "plus",
    "put_on",
    "roll_hazard",
    "rule",
    "rules_in",
    "spoken",
    "stage",
    "stat",
    "state",
    "step",
    "take_off",
    "take_types_off",
    "taking_damage",
    "unless_it_stays_up",
]
