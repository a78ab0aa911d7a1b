"""Random rosters for any game, and the same fights both compiled and in ordinary play."""

from collections import Counter

import numpy as np
from turn_rosters import GAMES as SMALL_GAMES

import thwack
from thwack.simulation.battle import BattlePlan
from thwack.simulation.in_play import PlayedArena
from thwack.simulation.lineup import Lineup
from thwack.simulation.setting_out import Stage
from thwack.simulation.simulator import Simulator, same_figures
from thwack.systems import find_system

D20 = SMALL_GAMES["d20"]
# As in turn_rosters: a creature, two attacks, what makes a creature easier to hit, and what makes its attacks better.
GAMES = SMALL_GAMES | {
    "5e": (D20[0] | {"hit_dice": "3d8"}, D20[1], {"damage": "2d4 fire", "save": "dex", "dc": 13}, *D20[3:]),
    "delve": (D20[0], D20[1], {"damage": "2d4", "dc": 13}, *D20[3:]),
    "moments": (D20[0], D20[1], {"damage": "2d4", "save": 13}, *D20[3:]),
    "noir": ({"grit": 1}, {"dice": 3}, {"dice": 5, "deadly": True}, {"grit": -1}, {"attack.dice": 1}),
}
CONDITIONS = ("hurt", "not hurt", "ally_hurt", "round >= 2", "foes >= 2", "not target hurt", "ally near target")
ENDINGS = ("turn_end", "turn_start", "source_turn_end", "source_turn_start")
EFFECTS = ("first", "second", "third")


class RandomRoster:
    """Sides called `party`, `foes` and `others`, of creatures that have a few of the things that any game allows."""

    def __init__(self, game, chance):
        self.game, self.chance, self.system = game, chance, find_system(game)
        self.stats, self.light, self.heavy, self.exposed, self.inspired = GAMES[game]
        self.little = "1" if game in ("d6", "noir") else "1d2+1"

    def load(self, **kinds_on_sides):
        creatures = {
            f"{side} {number}": self.creature(side) for side, kinds in kinds_on_sides.items() for number in range(kinds)
        }
        effects = {name: self.effect() for name in EFFECTS}
        return thwack.load({"system": self.game, "effects": effects, "creatures": creatures})

    def one(self, *options):
        return self.chance.choice(options)

    def some(self, share, **fields):
        return {name: value for name, value in fields.items() if self.chance.random() < share}

    def squares(self, *counts):
        return self.one(*counts) * self.system.grid.square

    def limit(self):
        return self.one({}, {"uses": self.one(1, 2)}, {"recharge": 5}, {"spends": "charges"})

    def effect(self):
        does = self.one(
            {"add": self.exposed},
            {"add": self.inspired, **self.some(0.4, ends_after="attacking")},
            {"add": self.inspired, "if": self.one(*CONDITIONS)},
            {"damage": "1D" if self.game == "d6" else self.little},
            {"heal": self.little},
            {"loses_action": True},
            {"when": "attacked", "add": self.exposed, "ends_after": "used"},
            {"set": {"speed": 0}} if self.system.grid else {},
        )
        return (
            does
            | self.some(0.7, lasts=self.one(0, 1, 2), ends=self.one(*ENDINGS))
            | self.some(0.2, ends_with_source=True)
        )

    def feature(self):
        effect, reaction = self.one(*EFFECTS), self.one({}, {"cost": "reaction"})
        at_moments = {
            "attacking": {"add": self.inspired},
            "attacked": {"grants": effect, **reaction},
            "damaged": self.one(
                {"attack": self.light, **reaction}, {"does": ["jab"], "cost": "reaction"}, {"inflicts": effect}
            ),
            "critical": {"does": ["jab"], "cost": "extra"},
            "drops_foe": self.one({"does": ["jab"], "cost": "extra"}, {"heal": self.little}),
            "turn_start": {"heal": self.little},
            "turn_end": {"grants": effect},
        }
        if_offered = {
            "misses": self.one({"rerolls": True}, {"attack": self.light}),
            "hit_by": self.one({"rerolls": True}, {"cancels": True, "uses": 1}) | reaction,
            "hits": self.one({"inflicts": effect}, {"add": self.inspired}),
            "taking_damage": {"reduces": self.one("half", self.little), **reaction},
            "dropping": {"cancels": True, "uses": 1},
            "fails_save": {"rerolls": True},
        }
        at_moments |= {moment: if_offered[moment] for moment in self.system.moments if moment in if_offered}
        options = [self.limit() | fields | {"when": moment} for moment, fields in at_moments.items()]
        options = [fields | self.some(0.2, once=self.one("turn", "round")) for fields in options]
        options.append({"add": self.inspired})
        if self.system.grid:
            options += [
                {"aura": self.squares(1, 3), "add": self.inspired},
                {"aura": self.squares(1, 3), "on": "foes", **self.one({"add": self.exposed}, {"attack": self.light})},
                {"when": self.one("foe_enters", "foe_leaves"), "cost": "reaction", "does": ["jab"]},
            ]
        return self.one(*options) | self.some(0.3, **{"if": self.one(*CONDITIONS)})

    def special_attack(self):
        attack = self.one(self.light, self.heavy) | self.limit() | self.some(0.6, inflicts=self.one(*EFFECTS))
        attack |= self.some(0.3, targets=2, cost=self.one("extra", "legendary"))
        if not self.system.grid:
            return attack
        shape = f"{self.one('sphere', 'cube', 'cone', 'line', 'emanation')} {self.squares(2, 3)}"
        return attack | self.one({}, {"reach": self.squares(2)}, {"range": self.squares(4, 12)}, {"shape": shape})

    def creature(self, side):
        action = self.one(
            {"does": ["special", "jab"]},
            {"heal": self.little, "cost": "extra", "uses": 2},
            {"grants": self.one(*EFFECTS), "cost": "extra", **self.one({"on": "self"}, {"targets": 2}), **self.limit()},
        )
        creature = self.stats | {
            "side": side,
            "count": self.one(1, 2, 3),
            "counters": {"charges": 2},
            "legendary": 1,
            "attacks": {"jab": self.light, "special": self.special_attack()},
            "actions": {"trick": action},
            "features": {f"feature {number}": self.feature() for number in range(self.one(1, 2, 3))},
            "tactics": ["trick", self.one("special", f"special if {self.one(*CONDITIONS)}"), "jab"],
        }
        creature |= self.some(
            0.3,
            effects=[self.one(*EFFECTS)],
            short_rest=["charges"],
            initiative=self.one("1d4", 2),
            targeting=self.one("focus", "weakest", "random", "nearest"),
        )
        return creature | self.some(0.3 * bool(self.system.grid), **self.speeds())

    def speeds(self):
        return {"speed": self.squares(2, 8), "fly": self.squares(6)} if self.system.grid else {}


def random_stages(game, chance, field, *, is_a_day, kinds=1):
    if not is_a_day:
        sides = {"party": kinds, "foes": kinds, "others": chance.random() < 0.25}
        return [stage_of(RandomRoster(game, chance).load(**sides), field=field, rounds=8)]
    roster = RandomRoster(game, chance).load(party=kinds, foes=kinds)
    party, rests = [f"party {number}*3" for number in range(kinds)], ([], ["short"], ["long"], ["short", "long"])
    return [
        stage_of(roster, {"party": party, "foes": [foes]}, chance.choice(rests), field=field, rounds=8)
        for foes in ("foes 0*1", f"foes {kinds - 1}*2")
    ]


def stage_of(roster, sides=None, rests=(), **options):
    """With the first guess at tactics."""
    plan = BattlePlan(Lineup(roster.system, roster.house, roster.creatures, sides, None, options).battle())
    return Stage(plan.with_tactics(plan.tactics), rests)


def both_ways(stages, fights, key=5):
    """The fights in which any figure differs, and why any could not be fought compiled."""
    is_a_day, slow = len(stages) > 1, Counter()
    arena = PlayedArena(stages, key, is_a_day=is_a_day, charts=False)
    played = np.array([arena.fight(number) for number in range(fights)]).reshape(fights, 1, len(stages), -1)
    batches = Simulator(stages, is_a_day=is_a_day).rows(key, range(fights), slow)
    compiled = np.concatenate([rows.copy() for rows in batches]).reshape(played.shape)
    return [number for number in range(fights) if not same_figures(stages, played[number], compiled[number])], dict(
        slow
    )
