"""Star Wars Sagas, a homebrew of Star Wars Saga Edition."""

from pathlib import Path

from thwack.engine import Grid, RollName, Rule, System, parse_formula, rules_in
from thwack.systems.sagas import attack, checks, damage, dying, injury, the_force, to_hit, turn
from thwack.systems.sagas.actions import ACTIONS
from thwack.systems.sagas.fields import Attack, Creature, House, Outcome

EFFECTS: dict[str, dict[str, object]] = {
    "cover": {"add": {"defense": 5}},
    "improved_cover": {"add": {"defense": 10}},
    "concealment": {"add": {"defense": 2}},
    "total_concealment": {"add": {"defense": 5}},
    "fighting_defensively": {"add": {"defense": 2, "attack.bonus": -5}, "lasts": 1, "ends": "turn_start"},
    "total_defense": {"add": {"defense": 5}, "lasts": 1, "ends": "turn_start"},
    "blinded": {"add": {"defense": -2, "attack.bonus": -5}},
    "grabbed": {"add": {"attack.bonus": -2}, "set": {"speed": 0}},
    "prone": {"notes": "See the rule sagas.prone."},
    "flat_footed": {"notes": "Take its Dexterity bonus off its defense."},
}

CREDIT = (
    'By the authors of "Star Wars Sagas: Campaign Hub" on World Anvil. It modifies Star Wars Saga Edition,'
    " by Wizards of the Coast."
)

SLIPS = (
    "Massive and catastrophic damage are given the same effect. The house rule `catastrophic_modifier` sets"
    " them apart.",
    "The table of Devastating Injuries is not published with the page, so the roll's total is reported. The"
    " house rule `injury_table` supplies names.",
    "The page has no rests, and the homebrew's list of conditions was not found whole. The rests are ours, and the"
    " effects have Saga Edition's numbers.",
    '"Nothing Personel Kid" is spelled as the page spells it.',
)

OPPORTUNITY = Rule(
    "sagas.opportunity",
    "On a field, leaving a foe's reach lets it make one melee attack as its reaction. Withdrawing, at half speed, and"
    " being pushed do not. An attack is melee unless it is `ranged`, `thrown`, `force` or `area`, or has a `range`.",
    "game",
)

SYSTEM = System(
    name="sagas",
    title="Star Wars Sagas",
    creature=Creature,
    attack=Attack,
    house=House,
    outcome=Outcome,
    effect=the_force.Effect,
    resolve=attack.resolve_attack,
    start_turn=turn.start_turn,
    before_acting=turn.before_acting,
    turn=turn.end_turn,
    hazard=attack.suffer_hazard,
    rest=turn.rest,
    takes_called_totals=True,
    initiative_die=parse_formula("1d20"),
    effects=EFFECTS,
    moments=("misses", "hit_by", "hits", "taking_damage", "dropping"),
    features=Path(__file__).with_name("features.toml"),
    grid=Grid("squares", square=1, speed=6, leaving_provokes=True, may_withdraw=True),
    actions=ACTIONS,
    rolls=(
        RollName("attack", "The d20 to hit; two of them from step 5 of the track."),
        RollName("damage", "The weapon's dice, once, before any multiplying. Then any dice of `extra`."),
        RollName("endurance", "The d20 of an Endurance check or a death save; two from step 5.", by="target"),
        RollName("use_the_force", "The d20 to block, deflect or negate energy; two from step 5.", by="target"),
        RollName("injury", "A d100, or 3d20 for a heavy attack.", by="target"),
    ),
    out_when="it has 0 hit points or fewer, is at step 11, has failed three stun checks, or is dead",
    rules=(*rules_in(checks, to_hit, damage, attack, injury, the_force, dying, turn), OPPORTUNITY),
    credit=CREDIT,
    slips=SLIPS,
    starter=Path(__file__).with_name("starter.toml"),
)
