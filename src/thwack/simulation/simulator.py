"""Fighting some encounters many times: compiled where that can be done, and otherwise in ordinary play."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import wasmtime

from thwack.engine.batch.column import Array
from thwack.engine.batch.rule_needs import Unrepeatable
from thwack.engine.rules.table import UNREPEATABLE
from thwack.engine.turn.scene import Tactics
from thwack.simulation import rounds
from thwack.simulation.compiled.machine import Machine
from thwack.simulation.in_play import PlayedArena
from thwack.simulation.setting_out import Stage, row_width

FIGHTS_CHECKED = 16
"""Of a user's system, so many are also played the ordinary way, to see that the recording agrees."""


def key_of(seed: int, purpose: int = 0) -> int:
    """63 bits. Fights that choose tactics have a `purpose` of their own, and so other dice than those reported."""
    return int(np.random.SeedSequence([abs(seed), seed < 0, purpose]).generate_state(1, np.uint64)[0]) >> 1


class Simulator:
    def __init__(self, stages: Sequence[Stage], *, is_a_day: bool = False) -> None:
        self.stages, self.is_a_day = stages, is_a_day

    def __getstate__(self) -> dict[str, Any]:
        """Another process compiles for itself."""
        return {"stages": self.stages, "is_a_day": self.is_a_day}

    @cached_property
    def machine(self) -> Machine:
        return Machine(self.stages, is_a_day=self.is_a_day)

    @cached_property
    def cannot_be_compiled(self) -> str:
        """Why not, if so. A few things in Python, such as `is True`, can tell a recorded number from an int."""
        system = self.stages[0].plan.battle.system
        if not system.spot_checked:
            return ""
        fights, tactics = range(FIGHTS_CHECKED), [stage.plan.tactics for stage in self.stages]
        arena = PlayedArena(self.stages, 0, is_a_day=self.is_a_day, charts=False)
        twice = [(arena.fight(number), arena.fight(number)) for number in fights]
        if any(first != again for first, again in twice):
            raise Unrepeatable(UNREPEATABLE)
        played = np.array([first for first, _ in twice]).reshape(len(fights), len(self.stages), -1)
        try:
            batches = self.machine.rows(0, fights, tactics, lambda number, why: played[number].ravel().tolist())
        except wasmtime.WasmtimeError:
            return f"{inspect.getfile(system.creature)}: a rule keeps a number from an earlier call, as a cache does"
        compiled = np.concatenate([rows.copy() for rows in batches])
        return "" if same_figures(self.stages, played, compiled) else _line_that_tells_numbers_apart(system.creature)

    def get_ready(self) -> None:
        """Compile it once, before any thread needs it."""
        _ = self.cannot_be_compiled or self.machine

    def rows(
        self,
        key: int,
        fights: range,
        slow: Counter[str],
        tactics: Sequence[Mapping[int, Tactics]] | None = None,
        *,
        charts: bool = False,
    ) -> Iterator[Array]:
        """As `Machine.rows`. Each fight that is played the ordinary way is counted in `slow`, under its reason."""
        tactics = tactics or [stage.plan.tactics for stage in self.stages]
        arenas: list[PlayedArena] = []

        def in_play(number: int, reason: str) -> list[int]:
            if not arenas:
                stages = [
                    one._replace(plan=one.plan.with_tactics(its)) for one, its in zip(self.stages, tactics, strict=True)
                ]
                arenas.append(PlayedArena(stages, key, is_a_day=self.is_a_day, charts=charts))
            slow[reason] += 1
            return arenas[0].fight(number)

        if reason := self.cannot_be_compiled:
            return (np.array(in_play(number, reason)).reshape(1, len(self.stages), -1) for number in fights)
        return self.machine.rows(key, fights, tactics, in_play, charts=charts)


def same_figures(stages: Sequence[Stage], ours: Array, theirs: Array) -> bool:
    """What lies past a row's end, or in that of an encounter that was not reached, means nothing."""
    for number, stage in enumerate(stages):
        reached, width = ours[:, number, rounds.REACHED] == 1, row_width(stage.plan, charts=False)
        if not np.array_equal(ours[:, number, 0], theirs[:, number, 0]):
            return False
        if not np.array_equal(ours[reached, number, :width], theirs[reached, number, :width]):
            return False
    return True


def _line_that_tells_numbers_apart(creature: type) -> str:
    problem = "its rules give another result when they are recorded, as `is True`, `isinstance` and `type` can"
    try:
        path = Path(inspect.getfile(creature))
        lines = path.read_text("utf-8").splitlines()
    except (OSError, TypeError):
        return problem
    suspects = (
        number
        for number, line in enumerate(lines, 1)
        if re.search(r"\bis (not )?(True|False)|\b(isinstance|type)\(", line)
    )
    return f"{path}, line {line}: {problem}" if (line := next(suspects, 0)) else f"{path}: {problem}"
