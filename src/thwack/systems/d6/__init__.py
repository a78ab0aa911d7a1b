"""Star Wars D6, with an adjusted scale for damage."""

from pathlib import Path

from thwack.engine import Grid, RollName, Rule, System, rules_in
from thwack.systems.d6 import attack, rolling, scale, to_hit, turn, wounds
from thwack.systems.d6.fields import Attack, Creature, Effect, House, Outcome

EFFECTS: dict[str, dict[str, object]] = {
    "quarter_cover": {"add": {"cover": "1D"}},
    "half_cover": {"add": {"cover": "2D"}},
    "three_quarters_cover": {"add": {"cover": "4D"}},
    "light_smoke": {"add": {"cover": "1D"}},
    "thick_smoke": {"add": {"cover": "2D"}},
    "darkness": {"add": {"cover": "4D"}},
    "preparing": {"add": {"attack.skill": "1D"}, "lasts": 1},
}

CREDIT = "The adjusted scale is by thedemonapostle. The rest is Star Wars D6, by West End Games."

SLIPS = (
    "The table has 792 where the rest of its column implies 729, and its Death Star row is not the inverse of its Death"
    " Star column. The house rule `scale_table` mends both.",
    "One example gives 7D at three times as both 23D and 21D. It is 21D.",
    "The percentages are rounded, and one has a full stop for its comma. We use the fractions.",
)

CHARACTER_POINT = Rule(
    "d6.character_point",
    "After a miss, a creature with the counter `character_points` may spend one to add a die, which is rolled again"
    " and added on each 6. That is its feature `character_point`.",
    "game",
)

SYSTEM = System(
    name="d6",
    title="Star Wars D6 with the adjusted scale",
    creature=Creature,
    attack=Attack,
    house=House,
    outcome=Outcome,
    effect=Effect,
    resolve=attack.resolve_attack,
    start_turn=turn.start_turn,
    turn=turn.end_turn,
    hazard=attack.suffer_hazard,
    rest=turn.rest,
    actions=turn.ACTIONS,
    takes_called_totals=True,
    effects=EFFECTS,
    moments=("misses", "hit_by", "hits", "taking_damage", "dropping"),
    features=Path(__file__).with_name("features.toml"),
    grid=Grid("metres", square=2, speed=10),
    rolls=(
        RollName("attack", "The skill's dice, wild die first, then the wild die's further rolls."),
        RollName("dodge", "The target's dodge or parry, and any dice for its small size or cover.", by="target"),
        RollName("damage", "The damage dice at the target's scale."),
        RollName("resist", "Strength and armor.", by="target"),
        RollName("survival", "2D, with no wild die, on a mortally wounded character's turn.", by="target"),
    ),
    out_when="a character is unconscious, is incapacitated or worse, or has a stun for each die of its"
    " `strength` (at least one); a vehicle is severely damaged or destroyed",
    rules=(*rules_in(scale, rolling, to_hit, attack, wounds, turn), CHARACTER_POINT),
    credit=CREDIT,
    slips=SLIPS,
    starter=Path(__file__).with_name("starter.toml"),
)
