"""A fight's creatures as they stand, for a simulation or a view that goes on from there."""

from typing import TYPE_CHECKING, Any, NamedTuple

from thwack.engine.rules.table import NOBODY
from thwack.engine.turn.encounter import Encounter, InFight
from thwack.engine.turn.multiattacks import with_attacks_to_come
from thwack.fight.state import FightState
from thwack.roster import Roster

if TYPE_CHECKING:
    from thwack.simulation.lineup import BattleOptions, Lineup, Sides


class Snapshot(NamedTuple):
    """A fight at one moment. The roster's creatures are in turn order, and the start of the present turn has run."""

    roster: Roster
    round: int
    turn: str | None
    revision: int
    had_turn: tuple[str, ...]
    """Those with no turn left this round."""
    listed: tuple[str, ...]
    """Everyone, in the order that they joined."""
    players: str | None
    """The players' side, folded."""
    attacks_made: tuple[str, ...] = ()
    """Those that the present creature has made one at a time, for its action."""

    @classmethod
    def of(cls, state: FightState) -> "Snapshot":
        order, turn, to_go = state.order, state.turn, set(state.still_to_go())
        had_turn, listed = tuple(name for name in order if name not in to_go), tuple(state.names_in("listed"))
        details = (had_turn, listed, state.players_side, tuple(turn.attacks))
        roster = state.roster(order)
        roster.in_fight = InFight(turn.round, Encounter((), turn.name or NOBODY).this_turn())
        return cls(roster, turn.round, turn.name, state.store.revision, *details)

    def lineup(self, sides: "Sides | None", using: Any, options: "BattleOptions") -> "Lineup":
        """Drawn up for simulating the rest of it."""
        from thwack.simulation.lineup import Lineup, UnderWay  # NumPy is slow to import.

        roster = self.roster
        under_way = UnderWay(list(roster.creatures), self.turn, self.round, self.had_turn, self.players)
        creatures = {name: roster.creatures[name] for name in self.listed}
        if self.turn:
            creatures[self.turn] = with_attacks_to_come(creatures[self.turn], roster.house, self.attacks_made)
        return Lineup(roster.system, roster.house, creatures, sides, using, options, under_way)
