"""The options that a comparison ranks: attacks, whole turns and tactics, and variants of a battle."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from thwack.display.text import listed
from thwack.engine.fields.names import fold
from thwack.engine.odds.attack_odds import AttackOdds
from thwack.engine.odds.duel import Duel, may_run_out
from thwack.engine.rules.tactics import TARGETINGS
from thwack.engine.turn.scene import Tactics
from thwack.errors import FieldError, NoSuchAttack, nearest, quoted
from thwack.lab.battles import BattleQuestion
from thwack.lab.duels import ATTACK, TARGET, DuelQuestion
from thwack.lab.question import Changes
from thwack.lab.values import written
from thwack.lab.wording import changes_in_words
from thwack.roster.matchup import TACTICS
from thwack.simulation.battle import Battle, BattlePlan
from thwack.simulation.copies import original_name
from thwack.simulation.judgement import judged
from thwack.simulation.shortlist import can_be_chosen

AS_WRITTEN = "as written"
MOST_NAMED = 6
MOST_COMPILED = 4


class Option(NamedTuple):
    name: str
    attack: str
    changes: Changes
    cases: list[Any]
    """One against each target."""
    in_words: str


def duel_options(
    question: DuelQuestion, variants: Sequence[Changes], tactics: Sequence[str]
) -> tuple[list[Option], list[str]]:
    """Each attack and list of tactics with each variant, and notes. A variant need only suit one of them."""
    bases: list[tuple[str, str, Changes]] = [(attack, attack, {}) for attack in question.attacks]
    bases += [(f"{TACTICS}: {text}", TACTICS, {"attacker.tactics": text}) for text in tactics]
    options, notes, missing = [], [], dict[str, NoSuchAttack]()
    for variant in variants:
        refusals = []
        for name, attack, own in bases:
            changes = {**own, **variant}
            try:
                duels = [question.case({ATTACK: attack, TARGET: target, **changes}) for target in question.targets]
                options.append(Option(_name(name, variant), attack, changes, duels, _in_words(name, variant)))
            except (FieldError, NoSuchAttack) as error:
                if not variant and isinstance(error, FieldError):
                    raise
                refusals.append(error)
                missing |= {attack: error} if isinstance(error, NoSuchAttack) else {}
                notes.append(f"{_name(name, variant)} is left out. {getattr(error, 'problem', error)}")
        if len(refusals) == len(bases) and (wrong := [one for one in refusals if isinstance(one, FieldError)]):
            raise wrong[0]
    for attack, never_there in missing.items():
        if all(option.attack != attack for option in options):
            raise never_there
    limited = list(dict.fromkeys(one.attack for one in options if one.attack != TACTICS and may_run_out(one.cases[0])))
    if limited:
        notes.append(
            f"{listed(limited, MOST_NAMED)} cannot be used every turn, and in the others {question.attacker.name}"
            " follows its tactics. Damage and chances are for the first turn."
        )
    return options, notes


def is_never_used(case: object) -> bool:
    """Whether an attack is only for other targets, so that its rounds would be those of the attacker's tactics."""
    return isinstance(case, Duel) and bool(case.attack.common.target_if) and not AttackOdds(case).hit


def battle_options(question: BattleQuestion, variants: Sequence[Changes], tactics: Sequence[str]) -> list[Option]:
    battle = question.case({})
    found = cache(lambda: judged(BattlePlan(battle)))
    bases: dict[str, Changes] = {"": {}}
    ready: dict[str, BattlePlan] = {}
    for text in tactics:
        who, places, its_list = whose_tactics(battle, text)
        if not its_list:
            for name, its in _other_tactics(found(), places[0]):
                keys = (
                    {"targeting": its.written_targeting()}
                    if name.startswith("targeting")
                    else {"tactics": its.listed()}
                )
                bases[f"{who}: {name}"] = {f"{who}.{key}": value for key, value in keys.items()}
                kinds = {found().kinds[place] for place in places}
                if len(kinds) == 1:  # The others play as before, so nothing is compiled or searched again.
                    ready[f"{who}: {name}"] = found().with_tactics(found().tactics | dict.fromkeys(kinds, its))
            for name in _not_yet_tried(found(), places[0]):
                bases[f"{who}: {name} first"] = {f"{who}.tactics": _listed_with_first(found(), places[0], name)}
        elif its_list.endswith(" first") and fold(its_list) not in map(fold, battle.creatures[places[0]].usable()):
            bases[text] = {f"{who}.tactics": _listed_with_first(found(), places[0], its_list.removesuffix(" first"))}
        else:
            bases[text] = {f"{who}.tactics": its_list}
    named = {_name(name, variant) or AS_WRITTEN: (name, variant) for variant in variants for name in bases}
    if len(named) < 2:
        raise FieldError(
            "Name an attacker and a target, or for a battle, something to try: --try, --vary or --tactics."
        )
    changes = {name: {**bases[base], **variant} for name, (base, variant) in named.items()}
    tried = list(changes.values())
    question.check_room(len(tried), [tried[0], tried[-1]])
    return [
        Option(name, "", its, [ready.get(name) or question.case(its)], _in_words(*named[name]) or AS_WRITTEN)
        for name, its in changes.items()
    ]


def whose_tactics(battle: Battle, text: str) -> tuple[str, list[int], str]:
    """The name, its places and any list, in `wizard` or `wizard: fireball, fire bolt`."""
    names = [(one.name, original_name(one.name)) for one in battle.creatures]
    cuts = [len(text), *(at for at, letter in enumerate(text) if letter == ":")]
    for who, its_list in ((text[:cut].strip(), text[cut + 1 :].strip()) for cut in cuts):
        if places := [place for place, its in enumerate(names) if fold(who) in map(fold, its)]:
            return who, places, its_list
    advice = nearest(text.partition(":")[0], dict.fromkeys(original for _, original in names))
    raise FieldError(
        f"{quoted(text)} must start with a creature of the battle, and then a colon. {advice}", ("tactics",)
    )


def _other_tactics(plan: BattlePlan, place: int) -> Iterator[tuple[str, Tactics]]:
    """Each other thing put first, each that runs out saved, and each other targeting."""
    usual, candidates = plan.tactics[plan.kinds[place]], plan.candidates[plan.kinds[place]]
    in_turn = [tactic.action.name for tactic, use in usual.entries if use.cost == "action" and not tactic.conditions]
    for entry in candidates:
        name = entry[0].action.name
        others = tuple(other for other in usual.entries if other[0].action.name != name or other[0].choices[1:])
        is_plain = entry[0].text == name and not entry[0].action.is_played_by_hand()
        if entry[1].cost == "action" and is_plain and in_turn[:1] != [name]:
            yield f"{name} first", usual._replace(entries=(entry, *others))
        if entry[1].limits and len(others) < len(usual.entries):
            yield f"no {name}", usual._replace(entries=others)
    if len(plan.battle.foes(plan.side_of[place])) > 1:
        for targeting in TARGETINGS:
            if (targeting != usual.targeting or usual.first) and (plan.grid or targeting != "nearest"):
                yield f"targeting {targeting}", usual._replace(targeting=targeting, first=(), by_lot=False)


def _not_yet_tried(plan: BattlePlan, place: int) -> list[str]:
    """A few of its other actions. Each takes a battle of its own to be compiled."""
    entries = plan.candidates[plan.kinds[place]]
    tried = {one.name.rstrip(" 0123456789") for tactic, use in entries for one in (*tactic.choices, *use.attacks())}
    others = (one for one in plan.creatures[place].usable().values() if can_be_chosen(one) and not one.common.needs)
    names = (one.name for one in others if one.common.cost == "action" and one.name.rstrip(" 0123456789") not in tried)
    return list(names)[:MOST_COMPILED]


def _listed_with_first(plan: BattlePlan, place: int, name: str) -> list[str]:
    """Its usual tactics after this, and after whatever keeps this working."""
    creature = plan.creatures[place]
    first = creature.usable_named(name)
    later = [one.name for one in creature.usable().values() if one.common.needs in first.effects_named()]
    usual = plan.tactics[plan.kinds[place]].listed()
    return list(dict.fromkeys([first.name, *later, *usual]))


def _name(base: str, changes: Changes) -> str:
    return f"{base} ({written(changes)})" if base and changes else base or written(changes)


def _in_words(base: str, changes: Changes) -> str:
    base = "its whole turn" if base == TACTICS else base
    return f"{base} with {changes_in_words(changes)}".lstrip() if changes else base
