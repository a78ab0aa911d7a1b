"""The rule engine. These are the names that a system is written with; it knows no system itself."""

from thwack.dice.formula import Formula, parse_formula
from thwack.engine.kinds import Choice, DiceFormula, Flag, Kind, Ratio, SetOf, TableOf, Text, Whole, Word
from thwack.engine.pieces import Attack, Creature, House, Outcome
from thwack.engine.records import Record, derived, stat, state
from thwack.engine.rolls import Die, Pool, Roll, Tally, Total, Twice
from thwack.engine.system import Action, Afterthought, Amount, RollName, Rule, System
from thwack.engine.table import Table, bookkeeping, higher, lower, stage
from thwack.engine.wording import count, plus, spoken

__all__ = [
    "Action",
    "Afterthought",
    "Amount",
    "Attack",
    "Choice",
    "Creature",
    "DiceFormula",
    "Die",
    "Flag",
    "Formula",
    "House",
    "Kind",
    "Outcome",
    "Pool",
    "Ratio",
    "Record",
    "Roll",
    "RollName",
    "Rule",
    "SetOf",
    "System",
    "Table",
    "TableOf",
    "Tally",
    "Text",
    "Total",
    "Twice",
    "Whole",
    "Word",
    "bookkeeping",
    "count",
    "derived",
    "higher",
    "lower",
    "parse_formula",
    "plus",
    "spoken",
    "stage",
    "stat",
    "state",
]
