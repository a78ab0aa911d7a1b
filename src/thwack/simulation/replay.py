"""One sampled fight, played again with its explanations."""

from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple, TypedDict, Unpack

from thwack.engine import Creature, count, spoken
from thwack.engine.field import areas
from thwack.engine.field.squares import CARRIED, WITHDRAWING
from thwack.engine.play.played import FeatureAttack, Played, Step
from thwack.engine.play.results import AttackResult, changes_between
from thwack.engine.play.scene import Happening
from thwack.engine.rules.table import NOBODY
from thwack.simulation import rounds
from thwack.simulation.battle import BattlePlan
from thwack.simulation.in_play import PlayedArena
from thwack.simulation.maps import Square, drawn
from thwack.simulation.setting_out import Stage
from thwack.simulation.simulator import key_of

WAYS_TO_MOVE = ("dash", "disengage")


class CreatureNow(TypedDict):
    summary: str
    left: int
    full: int
    out: bool


class Details(TypedDict, total=False):
    path: list[list[int]]
    """The squares of a move."""
    forced: bool
    using: str
    cost: str
    squares: list[list[int]]
    """Those that its area covers."""
    attack: str
    target: str
    by_feature: bool
    told_later: bool
    """Whether a later line explains it, as an attack's does its features. A telling of the fight leaves it out."""
    states: dict[str, CreatureNow]
    """Of those whom it changed."""


class LineShape(Details):
    round: int
    turn: str | None
    actor: str
    headline: str
    steps: list[dict[str, Any]]


class FieldShape(TypedDict):
    length: int
    width: int
    ceiling: int
    square: int
    unit: str
    start: dict[str, list[int]]


class ReplayShape(TypedDict):
    headline: str
    seed: int
    number: int
    winner: str | None
    rounds: int
    order: list[str]
    sides: dict[str, list[str]]
    field: FieldShape | None
    start: dict[str, list[int]] | None
    states: dict[str, CreatureNow]
    """Of each creature as the fight begins."""
    log: list[LineShape]
    creatures: dict[str, dict[str, Any]]


class Line(NamedTuple):
    round: int
    """0 for what is rolled before the fight."""
    turn: str | None
    actor: str
    headline: str
    steps: list[Step]
    details: Details

    def to_dict(self) -> LineShape:
        steps = [step.to_dict() for step in self.steps]
        return LineShape(
            round=self.round, turn=self.turn, actor=self.actor, headline=self.headline, **self.details, steps=steps
        )


class _Watched(PlayedArena):
    """Writes a log. It stops as the fight does, before anyone is tended."""

    def __init__(self, plan: BattlePlan, seed: int) -> None:
        super().__init__([Stage(plan)], key_of(seed), is_a_day=False, charts=False)
        self.log: list[Line] = []
        self.start: dict[str, Square] = {}
        self.ended: list[Creature] | None = None
        self._whose: str | None = None
        self._heights: dict[int, int] = {}

    def _name(self, who: int) -> str:
        return self.plan.creatures[who].name

    def play(self, part: int, who: int) -> int:
        if part in (rounds.LEAVE, rounds.TEND):
            self.ended = self.ended or list(self.encounter.everyone())
            return 0
        if part not in (rounds.TAKE_TURN, rounds.FINISH_TURN):
            return super().play(part, who)
        if self.has_field and not self.start:
            self.start = {
                self._name(at): (self.x[at], self.y[at], self.z[at]) for at in range(self.size) if not self.scenery[at]
            }
        self._whose = name = self._name(who)
        if part == rounds.TAKE_TURN:  # In two halves, to see whether it can then act.
            super().play(rounds.START_TURN, who)
        if not ((actor := self.encounter.get(who)).out or actor.common.can_act or self.is_over):
            self._add(name, f"{name} loses its action: {actor.summary()}")
        return super().play(rounds.FINISH_TURN, who)

    def before_the_fight(self, creature: Creature, rule: Callable[..., Any], *args: Any) -> Played[Any]:
        played = super().before_the_fight(creature, rule, *args)
        if isinstance(after := played.value, Creature) and played.steps:
            self.log.append(Line(0, None, after.name, f"{after.name} has {after.summary()}", played.steps, {}))
        return played

    def note_step(self, who: int, forced: int) -> None:
        self.after_part(0, who)
        name, square = self._name(who), [self.x[who], self.y[who], self.z[who]]
        last = self.log[-1] if self.log else None
        is_the_same_move = (
            last and last.actor == name and "path" in last.details and last.details.get("forced", False) == bool(forced)
        )
        path = [*self.log.pop().details["path"], square] if is_the_same_move and last.round == self.round else [square]  # type: ignore[union-attr]
        z_was, self._heights[who] = self._heights.get(who, self.start[name][2]), square[2]
        assert self.plan.grid
        far = self.plan.grid.in_words(len(path))
        if forced and z_was > square[2]:
            verb = "comes down"
        elif forced:
            verb = f"is {'carried' if forced == CARRIED else 'pushed'} {far}"
        elif self.careful == WITHDRAWING:
            verb = f"withdraws {far}"
        else:
            verb = f"{'flies' if any(z for _, _, z in path) else 'moves'} {far}"
        self._add(name, f"{name} {verb}", path=path, forced=bool(forced))

    def note_area(self, user: Creature) -> None:
        self.after_part(0, 0)
        used = next(line for line in reversed(self.log) if line.actor == user.name and "using" in line.details)
        squares = ([x, y] for x in range(self.length) for y in range(self.width))
        used.details["squares"] = [
            square
            for square in squares
            if any(areas.holds(self, square[0], square[1], z) for z in range(self.ceiling + 1))
        ]

    def after_part(self, part: int, who: int) -> None:
        for happening in self.playing.happenings:
            self._tell(happening)
        super().after_part(part, who)

    def _tell(self, one: Happening) -> None:
        played, states = one.played, {one.after.name: _state_of(one.after)}
        if played is None and one.using is not None:
            if one.starts_use:
                self._add(one.actor, one.headline, using=one.using.name, cost=one.using.common.cost)
            return
        for used in played.features_used if played else ():
            if isinstance(used, FeatureAttack):
                verdict = f"{used.attacker} strikes {used.target} with {spoken(used.attack)}. {used.outcome.verdict()}"
                self._add(used.attacker, verdict, attack=used.attack, target=used.target, by_feature=True)
            else:
                self._add(
                    used.owner,
                    f"{used.owner} uses {spoken(used.feature.name)}",
                    using=used.feature.name,
                    cost=used.feature.common.cost,
                    by_feature=True,
                )
        if isinstance(played, AttackResult):
            if (attacker := played.value.attacker) is not None:
                states[attacker.name] = _state_of(attacker)
            headline = f"{one.actor} attacks {one.before.name} with {played.attack.name}. {one.headline}"
            self._add(
                one.actor, headline, played.steps, attack=played.attack.name, target=one.before.name, states=states
            )
        elif one.is_worth_telling and (
            one.using or not (played and played.features_used) or one.before.summary() != one.after.summary()
        ):
            steps = played.steps if played else []
            if steps and not changes_between(one.before, one.after):  # The roll that failed says more than that.
                self._add(one.actor, f"{one.after.name}: {steps[-1].text}", steps[:-1], states=states)
            else:
                self._add(one.actor, one.headline, steps, states=states)

    def _add(self, actor: str, headline: str, steps: list[Step] | None = None, **details: Unpack[Details]) -> None:
        self.log.append(Line(self.round, self._whose, actor, headline, steps or [], details))


def _state_of(creature: Creature) -> CreatureNow:
    left, full, _ = creature.common.health()
    return {"summary": creature.summary(), "left": left, "full": full, "out": bool(creature.out)}


class Replay:
    """Fight `number`, counted from 1, of any simulation of this battle with this seed."""

    def __init__(self, plan: BattlePlan, seed: int, number: int) -> None:
        fight = _Watched(plan, seed)
        figures, names = fight.fight(number - 1), [creature.name for creature in plan.creatures]
        self.plan, self.seed, self.number, self.rounds = plan, seed, number, figures[rounds.ROUNDS]
        self.winner = None if figures[rounds.WINNER] == NOBODY else plan.battle.sides[figures[rounds.WINNER]].name
        self.order = [names[place] for place in fight.order[: len(names)]]
        self.log, self.start = _moves_first(fight.log), fight.start
        for line, following in pairwise(self.log):
            is_explained = following.steps or following.details.get("by_feature")
            if line.details.get("by_feature") and line.details.get("using") != "opportunity_attack" and is_explained:
                line.details["told_later"] = True
        ended = zip(fight.ended or fight.encounter.everyone(), plan.battle.creatures, strict=True)
        self.creatures = {one.name: _by_name(one, names).but(side=given.side) for one, given in ended}
        """Each as the fight left it."""

    @property
    def headline(self) -> str:
        ending = f"won by {self.winner}" if self.winner else "a draw"
        return f"Fight {self.number} of seed {self.seed}: {ending} after {count(self.rounds, 'round')}"

    @property
    def field(self) -> FieldShape | None:
        if (grid := self.plan.grid) is None:
            return None
        size, start = self.plan.size, {name: list(square) for name, square in self.start.items()}
        return {
            "length": size.length,
            "width": size.width,
            "ceiling": size.ceiling,
            "square": grid.square,
            "unit": grid.unit,
            "start": start,
        }

    def to_dict(self) -> ReplayShape:
        sides = {side.name: [self.plan.creatures[at].name for at in side.members] for side in self.plan.battle.sides}
        return {
            "headline": self.headline,
            "seed": self.seed,
            "number": self.number,
            "winner": self.winner,
            "rounds": self.rounds,
            "order": self.order,
            "sides": sides,
            "field": self.field,
            "start": self.field["start"] if self.field else None,
            "states": {one.name: _state_of(one) for one in self.plan.creatures},
            "log": [line.to_dict() for line in self.log],
            "creatures": {name: creature.state() for name, creature in self.creatures.items()},
        }

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield from (self.headline, f"Turn order: {', '.join(self.order)}")
        round, squares, out = 0, dict(self.start), {one.name for one in self.plan.creatures if one.out}
        for place, line in enumerate(self.log):
            if line.round != round:
                yield from ("", f"Round {(round := line.round)}")
                yield from (
                    drawn(self.plan, squares, out, with_key=round == self.plan.battle.first_round) if squares else ()
                )
            if "path" in line.details:
                squares[line.actor] = tuple(line.details["path"][-1])
            for name, state in line.details.get("states", {}).items():
                (out.add if state["out"] else out.discard)(name)
            if not self._goes_without_saying(place):
                yield from (f"  {line.headline}", *(f"    {step}" for step in line.steps))
        yield from ("", "At the end", *(drawn(self.plan, squares, out, with_key=False) if squares else ()))
        yield from (f"  {name}: {creature.summary()}" for name, creature in self.creatures.items())

    def _goes_without_saying(self, place: int) -> bool:
        """What the next line says anyway: the use of a plain attack, and what features did in the course of one."""
        details = self.log[place].details
        if details.get("by_feature"):
            return details.get("told_later", False)
        is_plain = "using" in details and "," not in self.log[place].headline.removeprefix(self.log[place].actor)
        own = (line for line in self.log[place + 1 : place + 10] if not line.details.get("by_feature"))
        return is_plain and any(line.details.get("attack") == details["using"] for line in islice(own, 1))

    def __repr__(self) -> str:
        return f"<Replay {self.headline}>"


def _moves_first(log: list[Line]) -> list[Line]:
    """A creature settles on what to use and then walks up, but at a table the move is told first."""
    for place in range(len(log) - 2):
        use, move, then = log[place : place + 3]
        is_its_walk = "path" in move.details and move.actor == use.actor and not move.details["forced"]
        takes_effect = then.turn == use.turn and then.round == use.round and not _starts_a_use(then)
        if _starts_a_use(use) and use.details["using"] not in WAYS_TO_MOVE and is_its_walk and takes_effect:
            log[place : place + 2] = move, use
    return log


def _starts_a_use(line: Line) -> bool:
    return "using" in line.details and not line.details.get("by_feature")


def _by_name(creature: Creature, names: list[str]) -> Creature:
    """Known by its name again, as are the sources of its effects."""

    def named(active: Any) -> Any:
        source = NOBODY if active.source == NOBODY else names[active.source]
        return active._replace(source=source, others=tuple(map(named, active.others)))

    return creature.but(
        battle_place=None, active_effects={name: named(one) for name, one in creature.active_effects.items()}
    )
