"""Any sequence of actions, undone, restores the start; redone, restores the end; reopened, is equal."""

import pickle
import tempfile
from pathlib import Path

import pytest
from fight.transcripts import SCRIPTS, SYSTEMS
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from thwack import ThwackError
from thwack.engine import Flag
from thwack.fight import Fight

REPEATABLE = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
picks = st.integers(0, 999)


def everything(fight):
    shown = {key: value for key, value in fight.show().items() if key not in ("revision", "redoable")}
    return shown, dict(fight.roster().creatures), fight.log()["entries"]


def pick(choices, number):
    choices = list(choices) or ["nobody"]
    return choices[number % len(choices)]


class Table(RuleBasedStateMachine):
    def __init__(self, system):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        # What is stored is the same in memory, so only one system waits for the disk.
        place = Path(self.folder.name, "a.fight") if system == SYSTEMS[0] else ":memory:"
        self.fight = Fight.start(SCRIPTS / f"{system}.toml", place, seed=0)
        self.history, self.now = [everything(self.fight)], 0

    def attempt(self, action, *args, **options):
        revision = self.fight.revision
        try:
            action(*args, **options)
        except ThwackError:
            assert self.fight.revision == revision
        else:
            assert self.fight.revision == revision + 1
            self.now += 1
            del self.history[self.now :]

    def someone(self, number):
        return pick(self.fight.order, number)

    @rule(attacker=picks, victims=st.lists(picks, min_size=1, max_size=2), seed=picks)
    def attack(self, attacker, victims, seed):
        name = self.someone(attacker)
        using = pick(self.fight.show()["cards"].get(name, {}).get("attacks", ()), seed)
        self.attempt(self.fight.attack, name, list(map(self.someone, victims)), using=using, seed=seed)

    @rule(action=picks, name=picks, amount=st.sampled_from([1, 7, 40, 1_000_000]), flagged=st.booleans())
    def act(self, action, name, amount, flagged):
        declared = pick(self.fight.system.actions_by_name.values(), action)
        fields = declared.options.fields
        options = {key: flagged for key, field in fields.items() if isinstance(field.kind, Flag)}
        options |= {"amount": amount} if "amount" in fields else {}
        self.attempt(self.fight.act, declared.name, self.someone(name), options=options, seed=amount)

    @rule(seed=picks)
    def end_turn(self, seed):
        self.attempt(self.fight.next, seed=seed)

    @precondition(lambda self: self.fight.system.afterthoughts)
    @rule()
    def think_again(self):
        self.attempt(self.fight.afterthought, self.fight.system.afterthoughts[0].name, seed=0)

    @rule(template=picks, copies=st.integers(1, 2))
    def add(self, template, copies):
        self.attempt(self.fight.add, pick(self.fight.show()["templates"], template), copies, seed=template)

    @rule(names=st.lists(picks, min_size=1, max_size=4))
    def remove(self, names):
        self.attempt(self.fight.remove, list(dict.fromkeys(map(self.someone, names))))

    @rule(name=picks, changes=st.sampled_from([{"hidden": True}, {"side": "party"}, {"initiative": "1d6"}, {"hp": 1}]))
    def edit(self, name, changes):
        self.attempt(self.fight.edit, self.someone(name), changes, seed=name)

    @rule(name=picks)
    def reorder(self, name):
        self.attempt(self.fight.reorder, [self.someone(name)])

    @precondition(lambda self: self.now)
    @rule(depth=picks)
    def undo(self, depth):
        self.now -= len(self.fight.undo(1 + depth % self.now))

    @precondition(lambda self: self.now + 1 < len(self.history))
    @rule()
    def redo(self):
        self.now += len(self.fight.redo())

    @invariant()
    def reopens_as_it_was(self):
        shown, *_ = reopened = everything(pickle.loads(pickle.dumps(self.fight)))
        if self.now == len(self.history):  # A new action, which undo and redo must come back to.
            self.history.append(reopened)
        assert reopened == self.history[self.now]
        assert shown["turn"] in (shown["order"] or [None])

    def teardown(self):
        with self.folder:
            self.fight.log(players=True)
            if self.now:
                self.fight.undo(self.now)
            assert everything(self.fight) == self.history[0]
            for expected in self.history[1:]:
                self.fight.redo()
                assert everything(self.fight) == expected


@pytest.mark.parametrize("system", SYSTEMS)
def test_undo_redo_and_reopening_restore_everything(system):
    run_state_machine_as_test(
        lambda: Table(system), settings=settings(REPEATABLE, max_examples=8, stateful_step_count=25)
    )


def test_undoing_25_damage_to_a_creature_with_12_hit_points_gives_it_12(start):
    fight = start("elemental")
    fight.edit("bandit", {"hp": 12})
    before = fight.creature("bandit")
    fight.damage("bandit", 25)
    assert fight.creature("bandit").segments_left >= 2
    fight.undo()
    assert fight.creature("bandit") == before
    assert before.hp == 12


def test_a_new_action_drops_what_was_undone(start):
    fight = start("rise")
    fight.damage("ogre", 5)
    fight.damage("wolf", 5)
    fight.undo(2)
    fight.heal("wolf", 1)
    with pytest.raises(ThwackError, match="nothing to redo"):
        fight.redo()
    with pytest.raises(ThwackError, match="only 1 action to undo"):
        fight.undo(2)
    assert [fight.creature(name).hp for name in ("ogre", "wolf")] == [52, 17]
