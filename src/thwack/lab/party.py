"""The party of a day or of a built encounter, and the roster that it shares with its foes."""

from collections.abc import Sequence
from itertools import islice

from thwack.engine import Creature
from thwack.engine.fields.names import fold
from thwack.engine.rules.creature import PLAYERS_SIDES
from thwack.engine.rules.keys import Keys
from thwack.engine.rules.system import Ground
from thwack.errors import RosterError, quoted
from thwack.fight.fight import roster_of
from thwack.lab.question import Changes, Source
from thwack.roster import Roster
from thwack.simulation.copies import numbered, read_members
from thwack.simulation.lineup import MOST_FIGHTERS, BattleOptions, Lineup, Members, changed_ground, ground_named

Names = str | Sequence[str]
"""Creatures, copies and sides: `"wolf*3,ogre"`, or a list of them."""


def changed_roster(source: Source, changes: Changes | None, setting: str | None = None) -> Roster:
    """With the changes, and with the field that they and a `setting` make."""
    roster = roster_of(source)
    system, creatures = roster.system, list(roster.creatures.values())
    usual = roster.house.ground or Ground()
    ground = usual if setting is None else ground_named(system, roster.house, setting)
    ground, others = changed_ground(system, ground, [changes], roster.creatures)
    edits = Keys(system, creatures).edits(*others)
    house = edits.house(roster.house)
    house = house.but(ground=ground) if ground is not usual and system.grid else house
    return Roster(system, house, {one.name: edits.creature(house, at, one) for at, one in enumerate(creatures)})


def read_party(roster: Roster, party: Names | None) -> Members:
    """By default, those on the players' side, or else the characters."""
    if party is None:
        creatures = roster.creatures.items()
        party = [name for name, one in creatures if fold(one.side) in PLAYERS_SIDES]
        party = party or [name for name, one in creatures if one.is_character]
        if not party:
            raise RosterError('Nobody is in the party. Give its members side = "party", or name them with --party.')
    return merged(read_members(checked_names(party), roster.creatures))


def checked_names(names: object) -> Names:
    if not isinstance(names, Sequence) or not names or not all(isinstance(name, str) for name in names):
        raise RosterError(f"Name some creatures, such as wolf*3,ogre, and not {quoted(names)}.")
    return names


def merged(members: Members) -> Members:
    copies: dict[str, int] = {}
    for name, number in members:
        copies[name] = copies.get(name, 0) + number
    return [(name, number) for name, number in copies.items() if number]


def facing(roster: Roster, party: Members, foes: Members) -> Roster:
    """Only these creatures, each with its side and its number of copies."""
    if both := dict(party).keys() & dict(foes).keys():
        raise RosterError(f"{min(both)} is in the party, so it cannot be a foe too. Make a foe that is `like` it.")
    creatures = {
        one.name: one
        for side, members in (("party", party), ("foes", foes))
        for name, copies in members
        for one in _counted(roster.creatures[name].but(side=side), copies, roster)
    }
    return Roster(roster.system, roster.house, creatures)


def _counted(creature: Creature, copies: int, roster: Roster) -> list[Creature]:
    """A system that has its own meaning for `count` gets each copy by name."""
    if creature.fields["count"].in_every_system:
        return [creature.but(count=copies)]
    names = numbered(creature.name, roster.creatures.__contains__) if copies > 1 else [creature.name]
    return [creature.but(name=name) for name in islice(names, min(copies, MOST_FIGHTERS + 1))]


def lineup_of(encounter: Roster, options: BattleOptions) -> Lineup:
    """Its field is the roster's, as `changed_roster` made it."""
    return Lineup(encounter.system, encounter.house, encounter.creatures, None, None, {**options, "field": None})


def written(members: Members) -> str:
    """As `--side` takes them."""
    return ", ".join(name + f"*{copies}" * (copies > 1) for name, copies in members)
