"""Telling which kind of question a caller means."""

from collections.abc import Iterable, Mapping, Sequence

from thwack.errors import FieldError, RosterError
from thwack.lab.battles import BattleQuestion
from thwack.lab.duels import DuelQuestion, with_duellists
from thwack.lab.question import Changes, Question, Source
from thwack.roster.matchup import Features
from thwack.simulation.lineup import Sides
from thwack.simulation.trials import Sampling, check_options
from thwack.simulation.workers import Running

Using = str | Sequence[str] | Mapping[str, str] | None
"""For an attack, which one or which several. For a battle, a table of creatures to their attacks."""


def ask(
    source: Source,
    attacker: str | None,
    target: str | Sequence[str] | None,
    sides: Sides | None,
    using: Using,
    fixed: Changes | None,
    features: Features,
    varied: Iterable[str],
    options: Sampling,
) -> Question:
    """An attacker and a target mean one attack. Otherwise it is a battle."""
    check_options(options)
    if attacker is None and not target:
        if features:
            raise RosterError("A battle uses every feature, so name none. To hold one back, put it in `tactics`.")
        return BattleQuestion(source, sides, using, fixed, varied, options)
    if attacker is None or not target or sides is not None:
        raise RosterError("Name an attacker and a target for one attack, or else the sides of a battle.")
    if isinstance(using, Mapping):
        raise RosterError("With one attacker, name only its attack.")
    for name, value in options.items():
        if name not in Running.__annotations__ and value is not None:
            raise FieldError("It is for battles. One attack's odds are exact, and need no such option.", (name,))
    return DuelQuestion(with_duellists(source, attacker, target), attacker, target, using, fixed, features)
