"""The simulator's peer: the same rules and the same turn, played one fight at a time and as leanly as they can be."""

from random import Random

import thwack
from thwack.engine import Table
from thwack.engine.batch.following import Following, Unfollowed
from thwack.engine.play.scene import Playing, PlayScene
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.initiative import roll_initiative
from thwack.engine.turn.moments import strike
from thwack.engine.turn.phases import take_turn
from thwack.engine.turn.scene import Scene
from thwack.simulation.battle import BattlePlan
from thwack.simulation.lineup import Lineup

ROUND_LIMIT = 100


class PlainTable(Table):
    """No faces are kept, nothing is explained, and it skips what a batch skips."""

    def __init__(self, house, following, random):
        self.house, self._following = house, following
        self.draw = lambda sides: int(random() * sides) + 1

    def _roll(self, name, dice):
        return dice.play(self.draw)

    def _bookkeeping(self, rule, args, kwargs):
        if rule.__qualname__ in self._following.needed:
            return rule(self, *args, **kwargs)
        return Unfollowed(rule.__qualname__, self._following)


class Field(Encounter):
    """It keeps count of who stands, and knows each side and its foes beforehand."""

    def __init__(self, plan, creatures):
        super().__init__(creatures)
        self._plan, self.standing = plan, [set(side.members) for side in plan.battle.sides]

    def put(self, creature):
        place = creature.battle_place
        self._creatures[place] = creature
        (
            self.standing[self._plan.side_of[place]].discard
            if creature.out
            else self.standing[self._plan.side_of[place]].add
        )(place)

    def is_over(self):
        return not all(self.standing)

    def has_foe(self, creature):
        return True

    def legendary(self):
        return [self._creatures[place] for place in self._plan.legendary]

    def group(self, creature, name):
        if name in ("legendary", "self"):
            return super().group(creature, name)
        places = self._plan.battle.sides[self._plan.side_of[creature.battle_place] ^ (name == "foes")].members
        return [self._creatures[place] for place in places if name != "allies" or place != creature.battle_place]

    def _onlookers(self):
        return ()


class PlainScene(PlayScene):
    """It records nothing. `playing.roller` is the table."""

    def part(self, label):
        return self

    def at(self, target):
        return PlainScene(self.playing, self._actor, target)

    def target_as_actor(self, test):
        if scene := PlainScene(self.playing, self._target).where(test):
            yield scene

    def _lot(self, sides, number):
        return self.playing.roller.draw(sides)

    def _play(self, before, rule, *args):
        encounter = self.playing.encounter
        if not encounter.is_over() and (after := rule(self.playing.roller, *args)) is not before:
            encounter.put(after)

    def strike(self, attack):
        encounter, target = self.playing.encounter, self.target
        if not encounter.is_over():
            outcome = strike(self.playing.roller, self.actor, attack, target)
            if outcome.attacker is not None:
                encounter.put(outcome.attacker)
            if outcome.target is not target:
                encounter.put(outcome.target)

    pay = Scene.pay


def share_won(roster: thwack.Roster, fights: int) -> float:
    """By the first of two sides."""
    plan = BattlePlan(Lineup(roster.system, roster.house, roster.creatures, None, None, {}).battle())
    system, random = roster.system, Random(1).random
    start = [creature.but(battle_place=place) for place, creature in enumerate(plan.creatures)]
    following = Following(system)
    table = PlainTable(roster.house, following, random)

    def fight() -> bool:
        table.around = field = Field(plan, start)
        playing = Playing(system, roster.house, field, table, lambda one: plan.tactics[plan.kinds[one.battle_place]])
        scores = [(roll_initiative(table, one, system) or 0) + random() for one in start]
        order = sorted(range(len(start)), key=scores.__getitem__, reverse=True)
        for field.round in range(1, ROUND_LIMIT + 1):
            for place in order:
                field.turn = place
                take_turn(PlainScene(playing, place))
                if field.is_over():
                    return bool(field.standing[0])
        return False

    return following.until_it_holds(lambda: sum(fight() for _ in range(fights)) / fights)
