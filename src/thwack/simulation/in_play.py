"""Simulated fights in ordinary play, one at a time: for a replay, and for any that cannot be fought compiled."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from thwack.engine import Attack, Creature, Effect, Grid
from thwack.engine.field import squares
from thwack.engine.play.played import Played
from thwack.engine.play.results import AttackResult
from thwack.engine.play.scene import Playing, PlayScene
from thwack.engine.rules.plugins import call
from thwack.engine.rules.table import NOBODY
from thwack.engine.turn.conditions import Situation
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.features import is_chosen_by
from thwack.engine.turn.harm import harm_done_by
from thwack.engine.turn.limits import Use
from thwack.engine.turn.ranges import OnAField
from thwack.engine.turn.rounds import NO_SCORE, roll_initiative
from thwack.engine.turn.scene import Pick, Tactics
from thwack.engine.turn.status import CreatureStatus
from thwack.engine.turn.targets import is_caught
from thwack.errors import LimitError
from thwack.simulation import parts, rounds, streams
from thwack.simulation.arena import DECLARED, LASTING, LENGTHS, LISTS_OF_LISTS, Arena, status_fields_on
from thwack.simulation.luck import StreamRoller
from thwack.simulation.setting_out import Stage, numbers_at_start, row_width, tallies_of

LARGEST_FIGURE = 10**12
"""So that the sum over a batch of fights fits in 64 bits."""


class PlayedArena(Arena):
    def __init__(self, stages: Sequence[Stage], seed: int, *, is_a_day: bool, charts: bool) -> None:
        self._stages, self._room = stages, max(len(stage.plan.creatures) for stage in stages) + 1
        self._set(DECLARED)
        self.stages, self.seed, self.is_a_day, self.charts = len(stages), seed, is_a_day, charts
        self.row_width = max(row_width(stage.plan, charts=charts) for stage in stages)
        self.streams, self.route = [0] * LENGTHS["streams"], [0] * LENGTHS["route"]
        self.ground = [0] * max(stage.plan.size.length * stage.plan.size.width for stage in stages)
        self.gaps = [0] * self._room**2
        self.roller = StreamRoller(stages[0].plan.battle.system, self)

    def _set(self, names: Iterable[str], given: dict[str, Any] = {}) -> None:  # noqa: B006 - it is only read
        for name in names:
            if DECLARED[name] is int:
                setattr(self, name, int(given.get(name, 0)))
            elif name in LISTS_OF_LISTS:
                setattr(self, name, given.get(name))
            else:
                setattr(self, name, [*map(int, given.get(name, ())), *[0] * self._room])

    def fight(self, number: int) -> list[int]:
        """Its rows of figures."""
        self.figures, self.row = [0] * self.row_width * self.stages, 0
        self.number, self.stop = number, number + 1
        call(rounds.play_fights, self)
        figures = list(map(int, self.figures))
        if max(map(abs, figures)) > LARGEST_FIGURE:
            raise LimitError(f"A creature's health or damage grows too large to add up: past {LARGEST_FIGURE:,}.")
        return figures

    def draw_up(self, stage: int) -> int:
        self.plan = plan = self._stages[stage].plan
        given = numbers_at_start(self._stages[stage]) | {
            "keeps_within": [plan.repertoires[kind].keeps_within(plan.tactics[kind].entries) for kind in plan.kinds]
        }
        self._set((name for name in DECLARED if name not in LASTING and name not in LENGTHS), given)
        party = [self.encounter.get(place) for place in plan.battle.sides[0].members] if stage else []
        self.encounter: _Battlefield = _Battlefield(self, [*party, *plan.placed[len(party) :]])
        self.playing = Playing(plan.battle.system, plan.battle.house, self.encounter, self.roller, self.tactics_of)
        carried = {key: times for key, times in self.times_used.items() if key[0] in range(len(party))} if stage else {}
        self.times_used: Counter[tuple[object, str]] = Counter(carried)
        self._tallies, self._status_fields = tallies_of(plan), status_fields_on(plan.grid)
        return 0

    def tactics_of(self, creature: Creature) -> Tactics:
        return self.plan.tactics[self.plan.kinds[int(creature.identity)]]

    def play(self, part: int, who: int) -> int:
        system, creature = self.plan.battle.system, self.encounter.get(who)
        self.encounter.turn, self.encounter.round = self.turn, self.round
        if part == rounds.UPDATE:
            self.update(creature)
        elif part == rounds.PREPARE:
            self.encounter.put(self.before_the_fight(creature, system.prepare).value)
        elif part == rounds.INITIATIVE:
            score: int | None = self.before_the_fight(creature, roll_initiative, system).value
            return NO_SCORE if score is None else score
        else:
            scene = _Scene(self.playing, who, grid=self.plan.grid if part in parts.ON_THE_FIELD else None)
            (parts.ON_THE_FIELD | parts.AFTERWARDS)[part](scene)
            self.after_part(part, who)
        return 0

    def before_the_fight(self, creature: Creature, rule: Callable[..., Any], *args: Any) -> Played[Any]:
        return Played(self.plan.battle.house, self.roller, creature.name, rule, creature, *args, around=self.encounter)

    def note_area(self, user: Creature) -> None:
        """An area has been aimed."""

    def after_part(self, part: int, who: int) -> None:
        self.playing.happenings.clear()
        self.playing.lots.clear()

    def update(self, creature: Creature) -> None:
        who = int(creature.identity)
        for name, read in self._status_fields.items():
            if name != "standing":
                getattr(self, name)[who] = int(read(creature))
        rounds.note_standing(self, who, int(self._status_fields["standing"](creature)))
        squares.note_status(self, who)

    def tally(self, number: int) -> int:
        place, name, key = self._tallies[number]
        return self.times_used[place, name] if key is None else self.encounter.get(place).used_up.get(key, 0)


class _OffTheField(CreatureStatus):
    """Once the fight is over, anyone can get to anyone."""

    grid = None


class _Battlefield(OnAField, Encounter):
    def __init__(self, arena: PlayedArena, creatures: Iterable[Creature]) -> None:
        super().__init__(creatures)
        self.arena, self.grid = arena, arena.plan.grid

    def put(self, creature: Creature) -> None:
        super().put(creature)
        if self.before_the_use is None:
            self.arena.update(creature)

    def is_over(self) -> bool:
        return bool(self.arena.is_over)

    def has_foe(self, creature: Creature) -> bool:
        return not self.arena.is_tending

    def status(self, creature: Creature, actor: Creature | None = None) -> CreatureStatus:
        return (_OffTheField if self.arena.is_tending else CreatureStatus)(self, creature, actor)

    def measure(self, function: Callable[..., Any], *args: Any) -> Any:
        result = function(self.arena, *map(int, args))
        return bool(result) if function.__annotations__["return"] is bool else result

    def is_within(self, bearer: Creature, creature: Creature, aura: Effect) -> bool:
        if self.grid is None or creature.battle_place is None:
            return creature.battle_place is not None
        away: int = self.measure(squares.gap, bearer.identity, creature.identity)
        return away <= (aura.common.aura or 0) // self.grid.square

    def allows(self, owner: Creature, feature: Effect, situation: Situation) -> bool:
        return owner.battle_place is not None and bool(is_chosen_by(self.arena.tactics_of(owner), feature, situation))


@dataclass
class _Scene(PlayScene):
    grid: Grid | None = None

    @property
    def _arena(self) -> PlayedArena:
        encounter = self.playing.encounter
        assert isinstance(encounter, _Battlefield)
        return encounter.arena

    def close_turn(self) -> None:
        super().close_turn()
        self._arena.turn = NOBODY

    def all_at_once(self, targets: Iterable[Self], use_on: Callable[[Self], None], *, several: bool) -> Iterable[Self]:
        arena, aimed = self._arena, list(targets)
        if several and not arena.is_over:
            streams.start_sharing(arena)

        def with_the_same_dice(one: Self) -> None:
            if several:
                streams.next_target(arena)
            use_on(one)

        done = super().all_at_once(aimed, with_the_same_dice, several=several)
        arena.sharing = 0
        for creature in (*(one.target for one in aimed), self.actor):
            arena.update(creature)
        return done

    def choose(self, pick: Pick) -> list[Self]:
        if pick.eligible is is_caught:
            self._arena.note_area(self.actor)
        return super().choose(pick)

    def strike(self, attack: Attack) -> None:
        before, arena = len(self.playing.happenings), self._arena
        super().strike(attack)
        for happening in self.playing.happenings[before:]:
            result = happening.played
            assert isinstance(result, AttackResult)
            arena.attacks += 1
            dealt = result.damage if result.attack.does_harm() else 0
            for source, target, amount in (
                (self._actor, self._target, dealt),
                (self._target, self._actor, result.value.damage_back),
            ):
                arena.dealt[int(source)] += amount
                arena.taken[int(target)] += amount

    def suffer(self, effect: str, rule: Callable[..., Creature], *args: Any) -> None:
        before = self.actor
        self.play(rule, *args)
        source, lost = harm_done_by(effect, before, self.actor)
        self._arena.taken[int(self._actor)] += lost
        if source != NOBODY:
            self._arena.dealt[int(source)] += lost

    def pay(self, use: Use) -> None:
        super().pay(use)
        self._arena.times_used[self._actor, use.usable.name] += 1
