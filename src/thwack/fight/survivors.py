"""The creatures that go on from a fight, and saving them as the roster of the next."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from thwack.engine import Creature
from thwack.engine.fields.names import fold, named
from thwack.engine.rules.creature import PLAYERS_SIDES
from thwack.errors import RosterError, ThwackError
from thwack.fight.state import FightState, slot_of
from thwack.fight.stored_records import pack_creature, unpack_creature
from thwack.roster import Roster
from thwack.roster.files import LARGEST_FILE
from thwack.roster.saving_back.carried import with_sources_among
from thwack.simulation.copies import original_name

_LAST_SAVED = "last_saved"


class Saved(NamedTuple):
    creatures: list[str]
    left_out: list[str]
    changed: dict[str, list[str]] | None = None
    """If a roster was brought up to date, each file that changed and the creatures that did."""


def survivors(state: FightState, *, side: str | None = None, fallen: bool = False) -> Roster:
    """The creatures for the next fight, wounds and all: the whole party, and any others that are not out.

    `fallen` keeps everyone.
    """
    kept = list(state.roster(state.order).creatures.values())
    if side is not None:
        side = named({one.side: fold(one.side) for one in kept if one.side}, side, "There is no side")
        kept = [one for one in kept if one.side and fold(one.side) == side]
    kept = [_between_turns(one) for one in kept if fallen or not one.out or _is_of_the_party(state, one)]
    kept = [_without_its_score(state, one) for one in kept]
    names = [one.name for one in kept]
    return Roster(state.system, state.house, {one.name: with_sources_among(one, names) for one in kept})


def save(
    state: FightState,
    path: str | os.PathLike[str],
    *,
    side: str | None = None,
    fallen: bool = False,
    force: bool = False,
    replace: bool = False,
) -> Saved:
    """Write the `survivors` to a roster file.

    With `force`, a roster that is there is brought up to date, and keeps its comments, layout and other creatures.
    With `replace` it is written afresh.
    """
    from thwack.roster.writing import write_roster

    kept, everyone = survivors(state, side=side, fallen=fallen), survivors(state, side=side, fallen=True)
    saved, changed = list(kept.creatures), None
    if replace or not _holds_creatures(Path(path)):
        write_roster(kept, path, replace=force or replace)
    elif force:
        saved, changed = _update(state, path, everyone, kept, all_named=side is not None or fallen)
    else:
        advice = "With --force its creatures are brought up to date, and its comments and layout stay."
        raise RosterError(f"{os.fspath(path)!r} already exists. {advice}")
    return Saved(saved, [name for name in everyone.creatures if name not in saved], changed)


def _update(
    state: FightState, path: str | os.PathLike[str], everyone: Roster, kept: Roster, *, all_named: bool
) -> tuple[list[str], dict[str, list[str]]]:
    from thwack.roster.saving_back.updating import update_roster  # Only this needs the library that keeps comments.

    party = {name for name, one in everyone.creatures.items() if _is_of_the_party(state, one)}
    templates = {name: state[slot_of(name, "template")] for name in state.names_in("templates")}
    started = {name: unpack_creature(state.system, its) for name, its in templates.items()}
    packed = state.store.get(_LAST_SAVED) or {}
    last_saved = {name: unpack_creature(state.system, its) for name, its in packed.items()}

    def newcomers(file: Roster) -> set[str]:
        """Foes stay out of the party's file, or the next encounter that includes it would have them too."""
        in_file = {*map(fold, file.creatures)}
        is_of_this_fight = in_file & {*map(fold, [*started, *everyone.creatures])}
        joining = party if is_of_this_fight and not all_named else {*kept.creatures}
        if os.path.realpath(path) not in (state["included"] or ()):
            return joining
        # The fight's own roster includes this file, and would then have its allies twice.
        at_start = state.before(2).names_in("templates")
        allies = {name for name in at_start if fold(name) not in in_file and _is_of_the_party(state, started[name])}
        return {name for name in joining if not allies & {name, original_name(name)}}

    try:
        saved, changed = update_roster(path, everyone, started, last_saved, party=party, newcomers=newcomers)
    except ThwackError as error:
        advice = "You can save under another name, or write it afresh with --replace."
        raise RosterError(f"{os.fspath(path)!r} was not brought up to date. {error} {advice}") from None
    state.store.note(_LAST_SAVED, packed | {name: pack_creature(everyone.creatures[name]) for name in saved})
    return saved, changed


def _holds_creatures(path: Path) -> bool:
    """Whether it is a roster, or one with a mistake in it, which must not be lost either."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE)
    except (OSError, ValueError):
        return False
    return bool(re.search(rb"(?i)creature|character|name|include|effects", content.replace(b"\0", b"")))


def _is_of_the_party(state: FightState, creature: Creature) -> bool:
    on_their_side = creature.side is not None and fold(creature.side) in (state.players_side, *PLAYERS_SIDES)
    return on_their_side or (creature.side is None and bool(creature.common.character))


def _without_its_score(state: FightState, creature: Creature) -> Creature:
    """A number that was typed as its `initiative` is its score in this fight only."""
    if (given := creature.common.initiative) is None or given.is_bonus or given.formula.count:
        return creature
    packed = state[slot_of(creature.name, "template")] or state[slot_of(original_name(creature.name), "template")]
    own = packed and unpack_creature(state.system, packed).common.initiative
    return creature if own == given else creature.but(initiative=own)


def _between_turns(creature: Creature) -> Creature:
    return creature.but(**{name: field.default for name, field in creature.stored.items() if field.each_turn})
