"""Elemental D6, a game of opposed d6 pools."""

from pathlib import Path

from thwack.engine import Afterthought, Grid, RollName, System, rules_in
from thwack.systems.elemental import actions, attack, harm, rolls, turn
from thwack.systems.elemental.fields import CONDITIONS, Attack, Creature, House, Outcome

EFFECTS: dict[str, dict[str, object]] = {
    "blinded": {"notes": "See the rule elemental.blinded."},
    "burned": {"notes": "See the rule elemental.burned. Healing ends it."},
    "deafened": {"notes": "What depends on hearing has disadvantage."},
    "disoriented": {"notes": "It may move or act, and not both. Healing ends it."},
    "ki_blocked": {"lasts": 1, "notes": "Its keystones do nothing."},
    "staggered": {"notes": "Healing ends it."},
}

FEATURES: dict[str, dict[str, object]] = {
    "counterattack": {
        "when": "attacked",
        "cost": "reaction",
        "notes": "If it is still standing, it answers with its attack that costs `reaction`, or else its first.",
    },
    "nonlethal": {"when": "hits", "if": "not nonlethal and not ki", "by_hand": True, "set": {"attack.nonlethal": True}},
}

CREDIT = "By the authors of the Elemental D6 wiki, at elementald6.com."

SLIPS = (
    "The hit point example adds 14 and 17 to make 36, and goes on to 47. The sums are 31 and 42.",
    "Slashing criticals cause bleeding in the page's prose but are missing from its table. We follow the prose.",
    "Non-lethal damage knocks out at zero hit points in one place and below zero in another. We use zero.",
    "The game's own rule for rests was not found, so ours is a ruling.",
    "Its ranges were not found, so an attack reaches anywhere unless it has `reach` or `range`.",
    "The game is played on hexes, and our field has squares of 5 feet.",
)

SYSTEM = System(
    name="elemental",
    title="Elemental D6",
    creature=Creature,
    attack=Attack,
    house=House,
    outcome=Outcome,
    creature_action=rolls.CreatureAction,
    resolve=attack.resolve_attack,
    turn=turn.end_turn,
    hazard=harm.suffer_hazard,
    rest=turn.rest,
    prepare=actions.prepare,
    actions=actions.ACTIONS,
    takes_called_totals=True,
    effect=attack.Effect,
    effects=EFFECTS,
    features=FEATURES,
    features_for_anyone=("nonlethal",),
    moments=("misses", "hit_by", "hits", "taking_damage", "dropping"),
    condition_words=(*CONDITIONS, "blocked_keystone"),
    grid=Grid("feet", square=5, speed=30, cone_degrees=60),
    before_acting=actions.before_acting,
    after_moving=actions.after_moving,
    afterthoughts=(Afterthought("nonlethal", "Declare the last attack non-lethal, keeping its dice."),),
    rolls=(
        RollName("attack", "The offensive pool."),
        RollName("defense", "The defensive pool.", by="target"),
        RollName("damage", "The damage dice, then each reroll or added die as it falls due."),
        RollName("segments", "2d6 for how long a dying creature has.", by="target", secret=True),
        RollName("dying", "3d6 of damage for each segment of a dying creature's turn.", by="target"),
        RollName("healing", "The healing talent's dice."),
        RollName("hit_points", "The species' dice, once for each level.", by="target"),
        RollName("bonus_hit_points", "The first level's 6d6.", by="target"),
    ),
    out_when="it is dying, unconscious or dead",
    rules=rules_in(attack, rolls, harm, turn, actions, Creature),
    credit=CREDIT,
    slips=SLIPS,
    starter=Path(__file__).with_name("starter.toml"),
)
