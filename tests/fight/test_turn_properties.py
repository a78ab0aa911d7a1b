"""Whatever is done, each creature has one start and one end a round, effects end on time, and undo restores all."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field

from fight.test_undo import REPEATABLE
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from thwack import ThwackError
from thwack.engine.rules.effects import ENDINGS

picks = st.integers(0, 99)


@dataclass
class Expected:
    """What follows from the rules of the turn, with the starts and ends that the squad's rules count."""

    first_round: dict = field(default_factory=dict)
    """For each creature, the round of its first turn."""
    clocks: dict = field(default_factory=dict)
    """By bearer and effect: whose count ends it, of which moment, and at what."""
    since_the_start: set = field(default_factory=set)
    """The clocks that count the present creature's starts, and were set after this one."""


class Table(RuleBasedStateMachine):
    def __init__(self, fight):
        super().__init__()
        self.fight, self.added = fight, 0
        self.expected = Expected(dict.fromkeys(fight.order, 1))
        self.history = []
        self.look()

    def look(self):
        self.shown = {key: value for key, value in self.fight.show().items() if key not in ("revision", "redoable")}
        self.order, self.creatures = self.shown["order"], self.shown["creatures"]

    def attempt(self, command, *args, **options):
        with suppress(ThwackError):
            command(*args, **options, seed=len(self.history))
            self.history.append((self.shown, deepcopy(self.expected)))
            was = self.shown
            self.look()
            self.follow_the_turn(was)
            return True

    def follow_the_turn(self, was):
        """A start that is taken back is still to come, for the clocks that were set after it."""
        name, expected = was["turn"], self.expected
        if (name, was["round"]) != (self.shown["turn"], self.shown["round"]):
            if name in self.creatures and self.creatures[name]["starts"] < was["creatures"][name]["starts"]:
                for key in expected.since_the_start & expected.clocks.keys():
                    expected.clocks[key] = name, "starts", expected.clocks[key][2] - 1
            expected.since_the_start = set()

    def someone(self, number):
        return self.order[number % len(self.order)]

    @rule(auto=st.booleans(), times=st.integers(1, 3))
    def pass_the_turn(self, auto, times):
        for _ in range(times):
            assert self.attempt(self.fight.auto if auto else self.fight.next)

    @rule(user=picks, other=picks)
    def do(self, user, other):
        card = self.shown["cards"][name := self.someone(user)]
        usable = [*card["attacks"], *card["actions"]]
        self.attempt(self.fight.do, name, usable[other % len(usable)], self.someone(other))

    @rule(name=picks, amount=st.sampled_from([-30, 5, 30]))
    def harm(self, name, amount):
        assert self.attempt(self.fight.damage if amount > 0 else self.fight.heal, self.someone(name), abs(amount))

    @rule(
        bearer=picks, source=picks, name=st.sampled_from("xy"), lasts=st.integers(0, 2), ends=st.sampled_from(ENDINGS)
    )
    def effect(self, bearer, source, name, lasts, ends):
        bearer, source, turn = self.someone(bearer), self.someone(source), self.shown["turn"]
        if name in self.creatures[bearer]["effects"]:  # Or it would keep the longer clock, or one for each source.
            assert self.attempt(self.fight.effect, bearer, name, remove=True)
            self.expected.clocks.pop((bearer, name), None)
        assert self.attempt(self.fight.effect, bearer, name, lasts=lasts, ends=ends, source=source)
        timer, moment = source if "source" in ends else bearer, "ends" if ends.endswith("end") else "starts"
        self.expected.since_the_start -= {(bearer, name)}
        if lasts and timer == turn and moment == "starts":
            self.expected.since_the_start.add((bearer, name))
        if lasts:
            due = self.creatures[timer][moment] + lasts + (timer == turn and moment == "ends")
            self.expected.clocks[bearer, name] = timer, moment, due
        else:
            self.expected.clocks[bearer, name] = None, "ends", self.turns_ended()

    def turns_ended(self):
        return {name: state["ends"] for name, state in self.creatures.items()}

    @rule(name=picks, score=st.integers(0, 25), by_hand=st.booleans())
    def reorder(self, name, score, by_hand):
        if self.expected.first_round[name := self.someone(name)] <= self.shown["round"]:
            assert self.attempt(*((self.fight.reorder, name) if by_hand else (self.fight.initiative, {name: score})))

    @rule(after=st.none() | picks)
    def delay(self, after):
        self.attempt(self.fight.delay, after=None if after is None else self.someone(after))

    @precondition(lambda self: len(self.order) < 7 and self.shown["round"] > 1)
    @rule(score=st.integers(0, 25))
    def join(self, score):
        self.added += 1
        name = f"new {self.added}"
        assert self.attempt(self.fight.add, "rat", called=name, set={"initiative": score})
        waits = self.order.index(name) < self.order.index(self.history[-1][0]["turn"])
        self.expected.first_round[name] = self.history[-1][0]["round"] + waits

    @precondition(lambda self: len(self.order) > 2)
    @rule(name=picks)
    def remove(self, name):
        name = self.someone(name)
        assert self.attempt(self.fight.remove, name)
        # Its own counts stop here. A test of its own follows the clocks of a source that has left.
        clocks = self.expected.clocks
        self.expected.clocks = {key: one for key, one in clocks.items() if one[0] and name not in (key[0], one[0])}

    @precondition(lambda self: self.history)
    @rule(depth=st.integers(1, 3))
    def undo(self, depth):
        latest, steps = self.shown, min(depth, len(self.history))
        self.fight.undo(steps)
        self.fight.redo(steps)
        self.look()
        assert self.shown == latest
        self.fight.undo(steps)
        self.look()
        shown, self.expected = self.history[-steps]
        del self.history[-steps:]
        assert self.shown == shown

    @invariant()
    def each_has_one_start_and_one_end_a_round(self):
        for name, state in self.creatures.items():
            whole_rounds = max(self.shown["round"] - self.expected.first_round[name], 0)
            assert state["ends"] == whole_rounds + (name in self.shown["had_turn"])
            assert state["starts"] == state["ends"] + (name == self.shown["turn"])

    @invariant()
    def each_effect_ends_on_time(self):
        for (bearer, name), (timer, moment, due) in self.expected.clocks.items():
            if timer is None:
                lasts = all(self.creatures[one][moment] == due.get(one, 0) for one in self.creatures)
            else:
                lasts = self.creatures[timer][moment] < due
            assert (name in self.creatures[bearer]["effects"]) == lasts


def test_turns_and_clocks_hold_whatever_is_done(squad_fight):
    run_state_machine_as_test(
        lambda: Table(squad_fight({"path": ":memory:"})),
        settings=settings(REPEATABLE, max_examples=25, stateful_step_count=30, phases=[Phase.generate]),
    )
