"""A fight at one moment, as JSON. The lab asks about this, so a link that holds it gives the same answer anywhere."""

from typing import Any

from thwack.errors import FieldError
from thwack.fight.fight import Fight
from thwack.fight.packing import pack_creature, pack_house, unpack_creature, unpack_house
from thwack.fight.snapshot import Snapshot
from thwack.roster import Roster, load
from thwack.systems import find_system


class Moment(dict[str, Any]):
    """Unlike a plain table, it is not taken for a roster. `newcomers` is a roster of those who would join it."""

    def __init__(self, packed: dict[str, Any], newcomers: dict[str, Any] | None = None) -> None:
        super().__init__(packed)
        self.newcomers = newcomers


def moment_of(fight: Fight) -> dict[str, Any]:
    snapshot = fight.snapshot()
    roster = snapshot.roster
    creatures = list(map(pack_creature, roster.creatures.values()))
    packed = {"system": roster.system.name, **pack_house(roster.system, roster.house), "creatures": creatures}
    return snapshot._asdict() | {"roster": packed}


def snapshot_at(moment: Moment) -> Snapshot:
    try:
        packed = moment["roster"]
        system = find_system(packed["system"])
        house = unpack_house(system, packed.get)
        creatures = [unpack_creature(system, one) for one in packed["creatures"]]
        snapshot = Snapshot(**moment)._replace(roster=Roster(system, house, {one.name: one for one in creatures}))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise FieldError("This is not a fight as this version of Thwack writes one.") from None
    return _joined_by(snapshot, load(moment.newcomers)) if moment.newcomers else snapshot


def _joined_by(snapshot: Snapshot, newcomers: Roster) -> Snapshot:
    """They come last in the turn order."""
    roster = snapshot.roster
    house = roster.house.but(defined_effects={**newcomers.house.defined_effects, **roster.house.defined_effects})
    everyone = Roster(roster.system, house, {**roster.creatures, **newcomers.creatures})
    return snapshot._replace(roster=everyone, listed=(*snapshot.listed, *newcomers.creatures))
