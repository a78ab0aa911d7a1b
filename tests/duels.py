"""Rosters of two for tests: `a` uses its attack `x` on `b`."""

from explanations import check_explained

import thwack
from thwack.engine import TypedDamage
from thwack.engine.odds.tactics import tactics_for
from thwack.engine.play.played import Played, faces_by_name
from thwack.engine.play.roller import Roller
from thwack.engine.play.scene import Playing
from thwack.engine.rules.reference import TURN_RULES
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.rests import rest


def duel(system, attacker, attack, target, **house):
    creatures = {"a": {**attacker, "attacks": {"x": attack}}, "b": target}
    return thwack.load({"system": system, "house": house, "creatures": creatures})


class Game:
    """One system's usual attacker, attack and target. Each call names only what differs."""

    def __init__(self, system, attacker, attack, target):
        self.system, self.attacker, self.attack_fields, self.target = system, attacker, attack, target

    def roster(self, a=None, x=None, b=None, house=None):
        fields = (self.attacker | (a or {}), self.attack_fields | (x or {}), self.target | (b or {}))
        return duel(self.system, *fields, **house or {})

    def attack(self, a=None, x=None, b=None, house=None, **dice):
        """Play the attack with exactly these dice: any other roll, or an unused one, fails the test."""
        result = self.roster(a, x, b, house).attack("a", "b", dice=dice)
        assert result.rolls == dice
        check_explained(result, self.system)
        return result

    def odds(self, a=None, x=None, b=None, house=None):
        return self.roster(a, x, b, house).odds("a", "b")

    def turn(self, b, **dice):
        roster = self.roster(b=b)
        return self._play(roster, dice, roster.system.turn, roster.creature("b"))

    def called(self, called, a=None, x=None, b=None, house=None, **dice):
        """Play the attack with these totals called out, and exactly these dice."""
        result = self.roster(a, x, b, house).attack("a", "b", dice=dice, **called)
        assert result.rolls == dice
        assert "turn.called" in rules_in(result) or "called as" in str(result)
        return result

    def hazard(self, damage, b=None, **dice):
        roster = self.roster(b=b)
        dice = {"damage" if name == "rolled" else name: faces for name, faces in dice.items()}
        return self._play(roster, dice, roster.system.hazard, roster.creature("b"), TypedDamage().parse(damage))

    def rest(self, b, *, long):
        roster = self.roster(b=b)
        return self._play(roster, {}, rest, roster.creature("b"), roster.system, long)

    def then(self, rule, creature, *args, **dice):
        """One of the system's rules, such as `start_turn`, played on a creature as an earlier rule left it."""
        roster = self.roster()
        return self._play(roster, dice, getattr(roster.system, rule), creature, *args)

    def prepare(self, b, **dice):
        roster = duel(self.system, {}, {}, b)
        return self._play(roster, dice, roster.system.prepare, roster.creature("b"))

    def act(self, name, b, options=None, a=None, **dice):
        """`b` after an action: its own, or `a`'s if that is given."""
        roster = self.roster(a=a, b=b)
        action = roster.system.actions_by_name[name]
        actor, target = roster.creature("b" if a is None else "a"), roster.creature("b")
        return self._play(roster, dice, action.run, actor, target, action.options.parse(options or {}))

    def _play(self, roster, dice, rule, *args):
        played = Played(roster.house, Roller(roster.system, ["b"], dice=dice), "b", rule, *args)
        assert played.rolls == dice
        assert {step.rule for step in played.steps} <= {rule.id for rule in (*roster.system.rules, *TURN_RULES)}
        return played.value


class Skirmish:
    """A roster's creatures, played a part of a turn at a time."""

    def __init__(self, roster):
        self.roster, self.encounter = roster, Encounter(roster.creatures.values())

    def __getitem__(self, name):
        return self.encounter.get(name)

    def play(self, phase, name, **dice):
        """Play a function of a scene on `name`'s turn, with exactly these dice."""
        roster, self.encounter.turn = self.roster, name

        def tactics(creature):
            return tactics_for(roster.system, roster.house, creature, None)

        roller = Roller(roster.system, list(roster.creatures), dice=dice)
        playing = Playing(roster.system, roster.house, self.encounter, roller, tactics)
        phase(playing.scene(name))
        assert faces_by_name(roll for one in playing.happenings if one.played for roll in one.played.rolled) == dice
        return [step.rule for one in playing.happenings if one.played for step in one.played.steps]


def rules_in(result):
    return [step.rule for step in result.steps]
