"""Fighting a compiled program: filling its memory, running it, and playing any fight that it gives up on."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import wasmtime

from thwack.engine import Creature
from thwack.engine.batch.column import Array
from thwack.engine.turn.scene import Tactics
from thwack.simulation.arena import LENGTHS, LISTS_OF_LISTS
from thwack.simulation.compiled.kept import program_for
from thwack.simulation.compiled.kinds import Cast
from thwack.simulation.compiled.memory import NUMBER
from thwack.simulation.compiled.program import ROOM_FOR_TACTICS, Program, engine
from thwack.simulation.compiled.scene import OF_TACTICS
from thwack.simulation.luck import shared_rolls
from thwack.simulation.setting_out import Stage, numbers_at_start, row_width, tallies_of

SECONDS_AT_A_TIME = 0.03
"""A call into a program cannot be stopped, so none is given more than this much to do."""
FEWEST_AT_A_TIME = 64
TOO_DEEP = "its rules call each other too deeply"


class Instance:
    """One thread's copy of a program's memory."""

    def __init__(self, program: Program) -> None:
        self._store = store = wasmtime.Store(engine())
        exports: Any = wasmtime.Instance(store, program.compiled(), []).exports(store)
        self._fight, memory = exports["fight"], exports["memory"]
        buffer = memory.get_buffer_ptr(store)
        buffer.store = store  # So that the memory lasts as long as any array that looks into it.
        self.numbers: Array = np.frombuffer(buffer, dtype=np.int64)
        self._addresses = program.memory.addresses
        self.write(self._addresses["tables"], program.tables)
        self.images: Array | None = None
        self.tactics: dict[tuple[int, int], Tactics] = {}
        """What it has been loaded with, for each stage and kind."""

    def write(self, address: int, values: Any) -> None:
        self.numbers[address // NUMBER :][: len(values)] = values

    def __getitem__(self, name: str) -> int:
        return int(self.numbers[self._addresses[name] // NUMBER])

    def __setitem__(self, name: str, value: int) -> None:
        self.numbers[self._addresses[name] // NUMBER] = value

    def fight(self, fights: range) -> int:
        """How many it fought before it gave one up."""
        self["row"], self["reason"], self["number"], self["stop"] = 0, 0, fights.start, fights.stop
        try:
            self._fight(self._store)  # Arguments would cost more than a few fights.
        except wasmtime.Trap:
            return self["number"] - fights.start
        return len(fights)


class Machine:
    """Some encounters, ready to be fought with any tactics."""

    def __init__(self, stages: Sequence[Stage], *, is_a_day: bool) -> None:
        self._stages, self._cast = stages, Cast([stage.plan for stage in stages], is_a_day=is_a_day)
        self._program = program_for(self._cast)
        self._program.compiled()
        self._lists: list[int] = []
        """What its images point to."""
        self._places_of_tactics: dict[tuple[int, int], Array] = {}
        self._images = np.stack([self._image(number) for number in range(len(stages))])
        self._widths = {
            charts: max(row_width(stage.plan, charts=charts) for stage in stages) for charts in (False, True)
        }
        self._at_a_time = FEWEST_AT_A_TIME

    def _image(self, number: int) -> Array:
        memory, plan, kinds = self._program.memory, self._stages[number].plan, self._cast.kind_at[number]
        image = np.zeros(self._program.image_size // NUMBER, dtype=np.int64)
        numbers = numbers_at_start(self._stages[number])
        numbers["kind"] = [kind.number for kind in kinds]
        numbers["first_tally"] = self._put_away(self._tally_addresses(self._stages[number]))
        addresses: dict[int, int] = {}
        for name, value in numbers.items():
            if name in LISTS_OF_LISTS:
                for members in (one for one in value if id(one) not in addresses):
                    addresses[id(members)] = self._put_away([*members, -1])
                value = [addresses[id(members)] for members in value]
            at = self._place_of(name)
            image[at : at + len(value) if isinstance(value, list) else at + 1] = value
        for place, (creature, kind) in enumerate(zip(plan.placed, kinds, strict=True)):
            for slot, value in self._slots_of(creature, kind.number, plan.samples[plan.kinds[place]]):
                if slot in memory.slots:
                    image[(memory.slots[slot] - memory.image) // NUMBER + place] = value
        return image

    def _slots_of(self, creature: Creature, kind: int, prepared: Creature) -> Iterator[tuple[Any, int]]:
        layout, values = self._program.layouts[kind], vars(prepared.as_stored()) | vars(creature.as_stored())
        yield from ((("state", name), layout.as_number(name, values[name])) for name in layout.kept)
        yield from ((("used", key), used) for key, used in creature.used_up.items())
        yield from ((("number", path), self._cast.kinds[kind].numbers[path]) for path in self._program.data[kind])
        for name, active in creature.active_effects.items():
            for source, one in enumerate(active.by_source()):
                slots = layout.variant_of(one.effect), one.clock, int(one.source)
                yield from ((("effect", name, source, part), value) for part, value in enumerate(slots))

    def _place_of(self, name: str) -> int:
        """In an image."""
        return (self._program.memory.addresses[name] - self._program.memory.image) // NUMBER

    def _put_away(self, values: Sequence[int]) -> int:
        """The address that they will have."""
        self._lists += values
        assert len(self._lists) <= self._program.room_for_lists
        return self._program.lists + (len(self._lists) - len(values)) * NUMBER

    def _tally_addresses(self, stage: Stage) -> list[int]:
        """What is never spent reads the first number in memory, which stays 0."""
        slots = self._program.memory.slots
        each = (
            (place, ("times", name) if key is None else ("used", key)) for place, name, key in tallies_of(stage.plan)
        )
        return [slots[slot] + place * NUMBER if slot in slots else 0 for place, slot in each]

    def _load(self, instance: Instance, tactics: Sequence[Mapping[int, Tactics]]) -> None:
        """A search tries the same few tactics of each kind in many mixes, so only what differs is written."""
        if instance.images is not self._images:
            instance.images, instance.tactics = self._images, {}
            instance.write(self._program.images, self._images.ravel())
            instance.write(self._program.lists, self._lists)
            instance["stages"], instance["is_a_day"] = len(self._stages), self._cast.is_a_day
            instance["shared_streams"] = len(shared_rolls(self._stages[0].plan.battle.system))
        for stage, of_kinds in enumerate(tactics):
            for kind, its in of_kinds.items():
                if instance.tactics.get((stage, kind)) is not its:
                    instance.tactics[stage, kind] = its
                    self._write_tactics(instance, stage, kind, its)

    def _write_tactics(self, instance: Instance, stage: int, kind: int, tactics: Tactics) -> None:
        program, plan = self._program, self._stages[stage].plan
        priorities = _priorities(tactics.first, tuple(one.name for one in plan.creatures))
        lists = [*priorities, *plan.places_of_entries(kind, tactics), -1]
        assert len(lists) <= ROOM_FOR_TACTICS
        instance.write(start := program.tactics + (stage * program.capacity + kind) * ROOM_FOR_TACTICS * NUMBER, lists)
        never_used = (2**bit for bit, name in enumerate(plan.optional_features(kind)) if tactics.never_uses(name))
        numbers = {name: getattr(tactics, name) for name in OF_TACTICS} | {
            "priorities": start,
            "entries": start + len(priorities) * NUMBER,
            "keeps_within": plan.repertoires[kind].keeps_within(tactics.entries),
            "never_used": sum(never_used),
        }
        if (stage, kind) not in self._places_of_tactics:
            self._places_of_tactics[stage, kind] = self._places_in_images(stage, kind, numbers)
        instance.numbers[self._places_of_tactics[stage, kind]] = list(numbers.values())

    def _places_in_images(self, stage: int, kind: int, names: Collection[str]) -> Array:
        """Those of these numbers, for each of a kind's members."""
        members = [place for place, its in enumerate(self._stages[stage].plan.kinds) if its == kind]
        image = (self._program.images + stage * self._program.image_size) // NUMBER
        return np.array([[image + self._place_of(name) + place for name in names] for place in members])

    @contextmanager
    def _instance(self) -> Iterator[Instance]:
        try:
            instance = self._program.idle.pop()
        except IndexError:
            instance = Instance(self._program)
        yield instance
        self._program.idle.append(instance)

    def rows(
        self,
        seed: int,
        fights: range,
        tactics: Sequence[Mapping[int, Tactics]],
        in_play: Callable[[int, str], list[int]],
        *,
        charts: bool = False,
    ) -> Iterator[Array]:
        """The figures of these fights, a batch at a time: by fight, stage and figure. Each batch replaces the last.

        `in_play` takes the number of a fight that the program gives up on, and why, and gives its figures.
        """
        program, stages, width = self._program, len(self._stages), self._widths[charts]
        with self._instance() as instance:
            self._load(instance, tactics)
            instance["charts"], instance["row_width"], instance["seed"] = charts, width, seed
            figures = instance.numbers[program.memory.addresses["figures"] // NUMBER :]
            while fights:
                some = fights[: min(self._at_a_time, LENGTHS["figures"] // (stages * width))]
                if (done := self._fight(instance, some)) < len(some):
                    why = program.reasons[instance["reason"] - 1] if instance["reason"] else TOO_DEEP
                    figures[done * stages * width :][: stages * width] = in_play(some[done], why)
                    done += 1
                yield figures[: done * stages * width].reshape(done, stages, width)
                fights = fights[done:]

    def _fight(self, instance: Instance, fights: range) -> int:
        """As `Instance.fight`, learning how many fit in `SECONDS_AT_A_TIME`."""
        began = time.perf_counter()
        if (done := instance.fight(fights)) == len(fights) >= self._at_a_time:
            rate = done / max(time.perf_counter() - began, 1e-6)
            self._at_a_time = max(min(int(rate * SECONDS_AT_A_TIME), 50 * done), 1)
        return done


@lru_cache(maxsize=1_000)
def _priorities(first: tuple[str, ...], names: tuple[str, ...]) -> list[int]:
    return list(map(Tactics(first=first).priority_of, names))
