"""Refusing damage such as `1d8[piercing]+1d6[fire]` where the rules would pass over its types.

A plain formula is one total to its rules, and its labels only describe. That is harmless unless a label names a damage
type that the target treats differently from the attack's own.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, cast

from thwack.dice.formula import Formula
from thwack.engine.fields.containers import SetOf, TableOf
from thwack.engine.fields.damage import TYPE_FIELDS, USUAL_TYPES
from thwack.engine.fields.kinds import Choice, DiceFormula, Kind, Word
from thwack.engine.fields.names import fold
from thwack.engine.rules.actions import Attack
from thwack.engine.rules.creature import Creature
from thwack.errors import RuleError


def check_labels(attack: Attack, target: Creature) -> None:
    for name in _formula_fields(cast(Any, type(attack))):
        formula = vars(attack).get(name)
        for label in formula.labels if isinstance(formula, Formula) else ():
            if cause := _why_it_matters(fold(label), attack, target):
                raise RuleError(
                    f"The {name} of {attack.name} is {formula}, and {cause}. This system gives a whole attack the same"
                    f" type, so [{label}] would be ignored. Remove the label, or give each type an attack of its own"
                    " and join them with `does`."
                )


@lru_cache(maxsize=64)
def _formula_fields(attack: Any) -> list[str]:
    return [name for name, field in attack.stored.items() if isinstance(field.kind, DiceFormula)]


def _why_it_matters(label: str, attack: Attack, target: Creature) -> str:
    """Empty if it does not."""
    field = next((attack.stored[name] for name in TYPE_FIELDS if name in attack.stored), None)
    given = vars(attack).get(field.name) if field else None
    own: set[str] = set(given) if isinstance(given, frozenset) else {given} if isinstance(given, str) else set()
    kind = _kind_of_words(field.kind) if field else None
    choices = kind.choices if isinstance(kind, Choice) else ()
    singled_out = dict(words_in_stats(target))
    types = {word for word in (*USUAL_TYPES, *choices, *singled_out, *own) if f"_{word}_" in f"_{label}_"}
    if not types or types == own:
        return ""
    if word := next((word for word in sorted(types ^ own) if word in singled_out), None):
        return f"{target.name}'s {singled_out[word]} has {word}"
    # Where the types are a fixed list, the rules themselves tell them apart.
    return f"its type is {', '.join(sorted(own)) or 'not given'}" if (types - own) & {*choices} else ""


def words_in_stats(target: Creature) -> Iterator[tuple[str, str]]:
    """Each word in its resistances and the like, with the field that holds it."""
    for name, field in target.stored.items():
        kind = _kind_of_words(field.kind)
        if not field.in_every_system and isinstance(kind, Word | Choice) and (value := vars(target).get(name)):
            words = [value] if isinstance(value, str) else value
            yield from ((word, name) for word in words if isinstance(kind, Word) or word in USUAL_TYPES)


def _kind_of_words(kind: Kind) -> Kind:
    return kind.item if isinstance(kind, SetOf) else kind.key if isinstance(kind, TableOf) else kind
