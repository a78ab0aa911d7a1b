"""One sampled fight, played again with its explanations."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from thwack.engine import Attack, Creature, count
from thwack.engine.batch.column import Array
from thwack.engine.batch.luck import KeyedRoller
from thwack.engine.play.played import Played, Step
from thwack.engine.play.results import AttackResult
from thwack.engine.play.roller import Rolled
from thwack.engine.play.scene import Playing, PlayScene
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.initiative import roll_initiative
from thwack.engine.turn.phases import finish_turn, start_turn, take_turn
from thwack.engine.turn.scene import Scene
from thwack.simulation.battle import BattlePlan
from thwack.simulation.turn_loop import NO_SCORE, TurnLoop, Turns, fight_keys


class Line(NamedTuple):
    round: int
    """0 for what is rolled before the fight."""
    actor: str
    headline: str
    steps: list[Step]

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"steps": [step.to_dict() for step in self.steps]}


class ReplayedTurn(NamedTuple):
    """The rolls of one `auto`: a creature's acting and its end, what comes between turns, and the next start."""

    actor: str
    dice: dict[str, list[int]]
    totals: dict[str, list[int]]


class _Battlefield(Encounter):
    def sides_standing(self) -> set[str | None]:
        return {creature.side for creature in self.everyone() if not creature.out}

    def allows(self, owner: Any, feature: Any, situation: Any) -> bool:
        return not feature.by_hand

    def is_over(self) -> bool:
        return len(self.sides_standing()) <= 1


class _Recording(KeyedRoller):
    """Keeps the rolls as they would be entered: an attacker's once, however many targets share it."""

    def record(self, actor: str) -> ReplayedTurn:
        self._turn = ReplayedTurn(actor, {}, {})
        return self._turn

    def roll(self, name: str, roll: Any) -> Rolled:
        rolled = super().roll(name, roll)
        shared = (self._key[0], self._step, name, self._times[self.within + name], roll)
        if roll.has_dice and not (self.system.rolls_by_name[name].is_shared and shared in self._seen):
            self._seen.add(shared)
            entered = self._turn.totals if rolled.faces is None else self._turn.dice
            entered.setdefault(name, []).extend(rolled.faces or [rolled.value])
        return rolled

    def start_turn(self, key: Array) -> None:
        super().start_turn(key)
        self._seen: set[object] = set()


class _OneFight:
    """An arena of one fight, in ordinary play."""

    def __init__(self, plan: BattlePlan) -> None:
        battle, self._plan = plan.battle, plan
        self.encounter, self._roller = _Battlefield(plan.creatures), _Recording(battle.system)
        kinds = {creature.name: kind for creature, kind in zip(plan.creatures, plan.kinds, strict=True)}
        self._playing = Playing(
            battle.system, battle.house, self.encounter, self._roller, lambda one: plan.tactics[kinds[one.name]]
        )
        self.over, self.runs = np.zeros(1, dtype=bool), 0
        self.log: list[Line] = []
        self.turns = [self._roller.record("")]

    def prepare(self, place: int, keys: Array) -> None:
        played = self._before_the_fight(place, keys, self._plan.battle.system.prepare)
        creature: Creature = played.value
        self.encounter.put(creature)
        self.over[0] = self.encounter.is_over()
        if played.steps:
            self.log.append(Line(0, creature.name, f"{creature.name} has {creature.summary()}", played.steps))

    def initiative(self, place: int, keys: Array) -> int:
        score: int | None = self._before_the_fight(place, keys, roll_initiative, self._plan.battle.system).value
        return NO_SCORE if score is None else score

    def _before_the_fight(self, place: int, keys: Array, rule: Callable[..., Any], *args: Any) -> Played[Any]:
        name = self._plan.creatures[place].name
        self._roller.start_turn(keys)
        return Played(
            self._plan.battle.house, self._roller, name, rule, self.encounter.get(name), *args, around=self.encounter
        )

    def play(self, turns: Turns, phases: Callable[[Scene], None]) -> None:
        name, round = self._plan.creatures[turns.actors[0]].name, int(turns.rounds[0]) + self._plan.battle.first_round
        self.encounter.turn, self.encounter.round = name, round
        self._roller.start_turn(turns.keys)
        scene = PlayScene(self._playing, name)
        if phases is take_turn:  # In two halves, since one `auto` ends after the next start.
            start_turn(scene)
        self._write_log(round)
        if not (scene.actor.out or scene.actor.common.can_act):
            self.log.append(Line(round, name, f"{name} loses its action: {scene.actor.summary()}", []))
        self.turns.append(self._roller.record(name))
        finish_turn(scene)
        self.over[0] = self.encounter.is_over()
        self._write_log(round)

    def _write_log(self, round: int) -> None:
        for one in self._playing.happenings:
            headline, played = one.headline, one.played
            if isinstance(played, AttackResult):
                headline = f"{one.actor} attacks {one.before.name} with {played.attack.name}. {headline}"
            is_plain_attack = (
                played is None and isinstance(one.using, Attack) and one.before.turn_state() == one.after.turn_state()
            )
            if one.is_worth_telling and not is_plain_attack:
                self.log.append(Line(round, one.actor, headline, played.steps if played else []))
        self._playing.happenings.clear()


class Replay:
    """Fight `number`, counted from 1, of any simulation of this battle with this seed."""

    def __init__(self, plan: BattlePlan, seed: int, number: int) -> None:
        fight = _OneFight(plan)
        loop = TurnLoop(plan, fight_keys(seed, range(number - 1, number)), fight)
        self.seed, self.number, self.rounds = seed, number, int(loop.fight()[0])
        ended = list(fight.encounter.everyone())
        standing = {plan.side_of[place] for place, creature in enumerate(ended) if not creature.out}
        self.winner = plan.battle.sides[standing.pop()].name if len(standing) == 1 else None
        self.order = [plan.creatures[place].name for place in loop.order[0]]
        self.log = fight.log
        self.opening, *self.turns = fight.turns
        """The rolls up to the first turn's start, and those that `fight auto` would need for each turn."""
        self.creatures = {
            one.name: one.but(side=given.side) for one, given in zip(ended, plan.battle.creatures, strict=True)
        }
        """Each as the fight left it."""

    @property
    def headline(self) -> str:
        ending = f"won by {self.winner}" if self.winner else "a draw"
        return f"Fight {self.number} of seed {self.seed}: {ending} after {count(self.rounds, 'round')}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "headline": self.headline,
            "seed": self.seed,
            "number": self.number,
            "winner": self.winner,
            "rounds": self.rounds,
            "order": self.order,
            "log": [line.to_dict() for line in self.log],
            "creatures": {name: creature.state() for name, creature in self.creatures.items()},
        }

    def __str__(self) -> str:
        lines, round = [self.headline, f"Turn order: {', '.join(self.order)}"], 0
        for line in self.log:
            if line.round != round:
                lines += ["", f"Round {(round := line.round)}"]
            lines += [f"  {line.headline}", *(f"    {step}" for step in line.steps)]
        ends = (f"  {name}: {creature.summary()}" for name, creature in self.creatures.items())
        return "\n".join([*lines, "", "At the end", *ends])

    def __repr__(self) -> str:
        return f"<Replay {self.headline}>"
