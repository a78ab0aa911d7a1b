"""A creature's attacks and actions."""

from collections.abc import Container, Mapping, Sequence
from typing import Annotated, Any, Unpack, cast

from thwack.engine import Creature
from thwack.engine.play.at_the_table import Target, check_makes_attacks, read_aims
from thwack.engine.play.entered import CalledTotals, Calls
from thwack.engine.play.named_targets import use_at_the_table
from thwack.engine.rules.actions import Attack, Usable
from thwack.errors import FightError
from thwack.fight.commands import Changes, CommonArguments, Features, Given, command
from thwack.fight.entries import Entry, assigned, use_title
from thwack.fight.run import Run
from thwack.fight.state import FightState, Names, several
from thwack.fight.stored_records import Differences, packed_differences, taken_back
from thwack.fight.what_is_left import already_used, as_made_alone
from thwack.roster.matchup import Matchup, Pairing

Totals = int | str | Sequence[int | str | None] | None
AttackChanges = Annotated[
    Changes | None,
    Given(
        "--set KEY=VALUE",
        "Change a field for this once: special=heavy, bonus+=2. Prefix attacker., target., NAME. or house. for theirs.",
    ),
]
Override = Annotated[bool, Given("--override", "Use it even if it has run out.")]
_TARGETS = "Creatures, sides or patterns. `claw:NAME` aims one entry of an action."


class Calling(CommonArguments, total=False):
    to_hit: Annotated[Totals, Given("--to-hit N", "The total to hit, modifiers included. For several: 27,crit,miss.")]
    hit: Annotated[bool, Given("--hit", "It hits, with no roll.")]
    critical: Annotated[bool, Given("--critical", "It is a critical hit, with no roll.")]
    damage: Annotated[Totals, Given("--damage N", "The damage with modifiers, before defences: 9, or 5 cold + 4 fire.")]
    heal: Annotated[int | None, Given("--heal N", "The healing, modifiers included.")]


@command(
    "do", "do trooper grenade party", "do troll rend knight claw:smuggler --to-hit 24,11,19", "do medic medpac knight"
)
def do(
    run: Run,
    name: Annotated[str, Given("NAME", "Who acts.")],
    action: Annotated[str, Given("ACTION", "One of its attacks or actions.")],
    targets: Annotated[Names, Given("[TARGET]...", _TARGETS)] = (),
    *,
    set: AttackChanges = None,
    override: Override = False,
    features: Features = (),
    **called: Unpack[Calling],
) -> Entry:
    """Use any attack or action, in turn or out of it.

    One that heals or helps is for its user, unless you name others.
    """
    run.use_features(features, name)
    return _use(run, name, action, targets, set, called, override)


@command(
    "attack",
    "attack knight trooper --dice attack=14 --total damage=11",
    "attack knight trooper --to-hit 24 --damage 20",
    "attack knight trooper --set special=heavy --odds",
)
def attack(
    run: Run,
    attacker: Annotated[str, Given("ATTACKER", "Who attacks.")],
    targets: Annotated[Names, Given("TARGET...", _TARGETS)],
    *,
    using: Annotated[
        str | None, Given("--with ATTACK", "Which attack, or action of attacks, if there is a choice.")
    ] = None,
    set: AttackChanges = None,
    override: Override = False,
    features: Features = (),
    **called: Unpack[Calling],
) -> Entry:
    """Attack one or more targets, in turn or out of it."""
    creature = run.state.creature(attacker)
    check_makes_attacks(run.state.house, creature, creature.usable_named(using))
    run.use_features(features, attacker)
    return _use(run, attacker, using, targets, set, called, override)


def _use(
    run: Run, name: str, using: str | None, targets: Names, changes: Changes | None, called: Any, override: bool
) -> Entry:
    state, user = run.state, run.state.creature(name)
    aims = _aims(state, targets)
    found = tuple(map(state.get, dict.fromkeys(aim.name for aim in aims)))
    matchup = Pairing(run.system, state.house, user, using, found).matchup(changes)
    called = {key: value for key, value in called.items() if value is not None and value is not False}
    matchup = matchup._replace(attack=as_made_alone(user, state.house, matchup.attack))
    _count_in_turn(run, user, matchup.attack)
    calls = _play(run, matchup, aims, called, override)
    run.notes += calls.unused()
    run.note_acted(user.name)
    aimed_at = (told["target_name"] for told in run.events if "hit" in told and "part" not in told)
    attacked = list(dict.fromkeys(aimed_at))
    kind, using = "attack" if attacked else "do", matchup.attack.name
    aimed = [f"{aim.entry}:{aim.name}" if aim.entry else aim.name for aim in aims]
    given = {"name": user.name, "action": using, "targets": aimed, "set": changes, "override": override, **called}
    if "damage" in called and calls.damage_by_attack[1:]:
        given["damage"] = [*calls.damage_by_attack, None]
    run.asked = "do", given
    return Entry(
        kind=kind,
        title=use_title(kind, user.name, using, attacked or [target.name for target in found]),
        detail=assigned({**(changes or {}), **called}),
        actor=user.name,
        using=using,
        secret=run.is_secret(user, using),
    )


def _count_in_turn(run: Run, user: Creature, usable: Usable) -> None:
    """The game master is told of a use past what is left of the turn, and never refused."""
    state, turn = run.state, run.state.turn
    if used := already_used(user, state.house, turn, usable):
        run.notes.append(f"{used}.")
    elif turn.name == user.name and isinstance(usable, Attack) and usable.common.cost == "action":
        state.turn = turn._replace(attacks=[*turn.attacks, usable.name])


def _aims(state: FightState, targets: Names) -> list[Target]:
    aims = read_aims(several(targets), lambda word: state.has(word) or state.group(word))
    plain = [name for name, entry in aims if entry is None]
    found = [Target(creature.name) for creature in state.creatures(plain)] if plain else []
    return found + [
        Target(one.name, entry) for name, entry in aims if entry is not None for one in state.creatures(name)
    ]


def _play(run: Run, matchup: Matchup, aims: Sequence[Target], called: Mapping[str, Any], override: bool) -> Calls:
    """Play it with the creatures and house rules as they are for this once, and keep only what its rules did."""
    state, user, playing = run.state, matchup.attacker.name, run.scene(matchup.attacker.name).playing
    changed = {one.name: one for one in (matchup.attacker, *matchup.targets) if one != state.get(one.name)}
    edits = {name: packed_differences(state.get(name), one) for name, one in changed.items()}
    for target in (one for one in matchup.targets if one.name in changed):
        maximums = {field.out_of for field in target.fields.values()}
        _check_unchanged(target, edits, maximums | {name for name, field in target.stored.items() if field.state})
    for creature in changed.values():
        state.put(creature)
    house, playing.house = playing.house, matchup.house
    calls = use_at_the_table(playing, user, matchup.attack, aims, cast(CalledTotals, called), override=override)
    playing.house = house
    run.tell_happenings(titled=True)
    for name, creature in changed.items():
        _check_unchanged(creature, edits, packed_differences(creature, state.get(name)).get("fields", ()))
        state.put(taken_back(run.system, state.get(name), edits[name]))
    return calls


def _check_unchanged(creature: Creature, edits: Mapping[str, Differences], fields: Container[str]) -> None:
    for field in edits[creature.name].get("fields", ()):
        if field in fields:
            raise FightError(
                f"In a fight, {creature.name}'s {field} cannot be changed for just one attack, because the"
                " attack's result builds on it. Edit the creature first (`thwack fight set`)."
            )
