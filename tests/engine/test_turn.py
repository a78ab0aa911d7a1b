"""The turn in play, mostly with the tutorial's system as the first release printed it."""

from contextlib import redirect_stdout
from io import StringIO

import pytest
from duels import Game

import thwack
from thwack.engine import TypedDamage
from thwack.engine.odds.tactics import tactics_for
from thwack.engine.play.at_the_table import Target
from thwack.engine.play.named_targets import use_at_the_table
from thwack.engine.play.roller import Roller
from thwack.engine.play.scene import Playing
from thwack.engine.turn import phases
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.harm import hazard
from thwack.engine.turn.rests import rest

SURE = {"attack": [10] * 30}
POKE = {"damage": 1, "bonus": 9}


@pytest.fixture(autouse=True)
def released(d20):
    d20()


class Battle:
    """Creatures whose names start with `f` are the foes. Every attack roll is a 10."""

    def __init__(self, effects=None, **creatures):
        usual = {"ac": 10, "max_hp": 20, "tactics": [], "targeting": "focus"}
        tables = {
            name: usual | {"side": "foes" if name[0] == "f" else "party"} | one for name, one in creatures.items()
        }
        self.roster = thwack.load({"system": "d20", "effects": effects or {}, "creatures": tables})
        self.encounter = Encounter(self.roster.creatures.values())

    def __getitem__(self, name):
        return self.encounter.get(name)

    def playing(self, dice, seed=1):
        system, house = self.roster.system, self.roster.house

        def tactics(creature):
            foes = self.encounter.group(creature, "foes")
            return tactics_for(system, house, creature, next(iter(foes), None))

        roller = Roller(system, list(self.roster.creatures), dice=SURE | dice, seed=seed)
        return Playing(system, house, self.encounter, roller, tactics)

    def play(self, phase, name, seed=1, **dice):
        """Returns what was used on whom."""
        self.encounter.turn = name
        playing = self.playing(dice, seed)
        phase(playing.scene(name))
        self.steps = [step for one in playing.happenings if one.played for step in one.played.steps]
        return [f"{one.using.name} {one.after.name}" for one in playing.happenings if one.played and one.using]

    def turn(self, name, **dice):
        return self.play(phases.take_turn, name, **dice)

    def use(self, name, usable, *targets, override=False):
        aims = [Target(target) for target in targets]
        use_at_the_table(self.playing({}), name, self[name].usable_named(usable), aims, override=override)

    def rule(self, name, rule, *args, **dice):
        self.play(lambda scene: scene.play(rule, self.roster.system, *args), name, **dice)
        return self[name]


def moments(rounds=4):
    phase = {"start": phases.start_turn, "end": phases.end_turn}
    return [(f"{n} {name} {at}", name, phase[at]) for n in range(1, rounds) for name in "abc" for at in phase]


@pytest.mark.parametrize(
    ("bearer", "lasts", "ends", "gone_after"),
    [
        ("b", 1, "turn_end", "2 b end"),
        ("b", 1, "turn_start", "2 b start"),
        ("b", 2, "turn_end", "3 b end"),
        ("b", 0, "turn_end", "1 b end"),
        ("c", 0, "turn_start", "1 b end"),
        ("c", 1, "turn_end", "1 c end"),
        ("c", 1, "turn_start", "1 c start"),
        ("c", 2, "turn_start", "2 c start"),
        ("a", 1, "turn_end", "2 a end"),
        ("a", 1, "source_turn_start", "2 b start"),
        ("c", 1, "source_turn_end", "2 b end"),
        ("c", 2, "source_turn_end", "3 b end"),
        ("b", 1, "source_turn_end", "2 b end"),
        ("c", None, "turn_end", None),
    ],
)
@pytest.mark.parametrize("fallen", ["", "bc"])
def test_an_effect_put_on_in_the_second_turn_ends_on_time(bearer, lasts, ends, gone_after, fallen):
    battle = Battle({"x": {"lasts": lasts, "ends": ends}}, a={}, b={"actions": {"give": {"grants": "x"}}}, c={})
    gone = []
    for moment, name, phase in moments()[2:]:
        battle.play(phase, name)
        if moment == "1 b start":
            battle.use("b", "give", bearer)
            for one in fallen:
                battle.encounter.put(battle[one].but(hp=0))
        gone += [moment] * ("x" not in battle[bearer].active_effects)
    assert next(iter(gone), None) == gone_after


@pytest.mark.parametrize("ends", ["turn_end", "source_turn_end"])
def test_a_starting_effect_counts_its_bearers_turns(ends):
    battle = Battle({"x": {"lasts": 3, "ends": ends}}, a={"effects": {"x": {"left": 2}}}, b={})
    left = []
    for name in "abab":
        battle.turn(name)
        left.append(battle["a"].state().get("effects", {}).get("x", {}).get("left"))
    assert left == [1, 1, None, None]


def test_put_on_again_it_replaces_its_clock_and_source_and_never_stacks():
    giver = {"actions": {"give": {"grants": "x"}}}
    battle = Battle({"x": {"add": {"ac": 2}, "lasts": 2}}, a={}, b=giver, c=giver)
    battle.use("b", "give", "a")
    battle.turn("a")
    battle.use("c", "give", "a")
    details = battle["a"].state()["effects"]["x"]
    assert (battle["a"].ac, battle["a"].as_stored().ac, details["left"], details["source"]) == (12, 10, 2, "c")


def test_a_turn_starts_with_clocks_and_then_effects_in_order_of_name():
    effects = {"a": {"heal": 5}, "b": {"damage": "1d4"}, "c": {"damage": 9, "lasts": 1, "ends": "turn_start"}}
    battle = Battle(effects, a={"hp": 19, "effects": ["c", "b", "a"]})
    battle.play(phases.start_turn, "a", damage=[3])
    assert battle["a"].hp == 17


def test_one_that_is_out_or_has_lost_its_action_has_a_start_and_an_end_but_does_not_act():
    armed = {"attacks": {"poke": POKE}, "tactics": ["poke"]}
    effects = {"burning": {"damage": 2, "lasts": 1}}
    battle = Battle(effects, a=armed | {"hp": 2, "effects": ["burning"]}, b=armed | {"effects": ["surprised"]}, f={})
    assert [battle.turn(name) for name in "abb"] == [[], [], ["poke f"]]
    assert (battle["a"].hp, battle["a"].active_effects) == (0, {})


@pytest.mark.parametrize(
    ("system", "stats", "changes", "after"),
    [
        ("sagas", {"defense": 16}, {"set": {"defense": 10}, "add": {"defense": 5}}, {"defense": 15}),
        (
            "sagas",
            {"resistance": {"energy": 3}},
            {"add": {"resistance": {"energy": -9, "fire": 2}}},
            {"resistance": {"energy": 0, "fire": 2}},
        ),
        ("sagas", {"negates": ["ion"]}, {"add": {"negates": ["fire"]}}, {"negates": ["fire", "ion"]}),
        (
            "rise",
            {"defenses": {"armor": 5}},
            {"add": {"defenses.armor": -2, "defenses.mental": 1}},
            {"defenses": {"armor": 3}},
        ),
        ("hero", {"dcv": 5}, {"add": {"dcv": "+2"}, "set": {"braced": True}}, {"dcv": 7, "braced": True}),
        ("elemental", {"defense": "2d6+1"}, {"add": {"defense": "1d6"}}, {"defense": "2d6+1d6+1"}),
        ("elemental", {"defense": "3d6+1"}, {"add": {"defense": -2}}, {"defense": "3d6-1"}),
        ("d6", {"dodge": "3D+2"}, {"add": {"dodge": "1D+2"}}, {"dodge": "5D+1"}),
        ("d6", {"dodge": "3D+2"}, {"add": {"dodge": "-1D"}}, {"dodge": "2D+2"}),
        ("d6", {"strength": "2D"}, {"add": {"dodge": "1D"}}, {"dodge": None}),
    ],
)
def test_effects_change_stats_and_leave_the_stored_ones(system, stats, changes, after):
    creatures = {"a": stats | {"effects": ["x"]}, "b": stats}
    bearer, plain = thwack.load(
        {"system": system, "effects": {"x": changes}, "creatures": creatures}
    ).creatures.values()
    assert {name: bearer.dump(name) for name in after} == after
    assert bearer.with_effects({}).to_dict() == plain.to_dict()


def test_every_set_comes_before_any_add():
    assert Battle({"a": {"add": {"ac": 1}}, "b": {"set": {"ac": 3}}}, a={"effects": ["a", "b"]})["a"].ac == 4


def test_an_explanation_names_each_effect_that_changed_a_number():
    effects = {"rage": {"add": {"attack.damage": "1d6"}}, "cover": {"add": {"ac": 5}}, "tough": {"add": {"max_hp": 1}}}
    roster = Battle(
        effects, a={"attacks": {"poke": POKE}, "effects": ["rage"]}, f={"effects": ["cover", "tough"]}
    ).roster
    result = roster.attack("a", "f", dice={"attack": [6], "damage": [4]})
    told = [step.text for step in result.steps if step.rule == "turn.effect"]
    assert (result.damage, told) == (5, ["Rage on a: attack damage +1d6.", "Cover on f: ac 10 → 15."])


def test_a_pool_follows_a_maximum_that_an_effect_lowers():
    attacks = {"drain": POKE | {"inflicts": "drained"}}
    battle = Battle({"drained": {"add": {"max_hp": -5}}}, a={"attacks": attacks}, f={})
    battle.use("a", "drain", "f")
    assert battle["f"].gauges()["hp"] == (15, 15)


@pytest.mark.parametrize(("target", "inflicted"), [({}, True), ({"ac": 30}, False), ({"hp": 1}, False)])
def test_an_attack_inflicts_only_on_a_target_that_it_hits_and_leaves_standing(target, inflicted):
    battle = Battle({"x": {}}, a={"attacks": {"poke": POKE | {"inflicts": "x"}}}, f=target)
    battle.use("a", "poke", "f")
    assert ("x" in battle["f"].active_effects) is inflicted


def fighter(tactics, actions=None, fields=None, **attacks):
    armed = {name: POKE | own for name, own in ({"poke": {}} | attacks).items()}
    return {"tactics": tactics, "attacks": armed, "actions": actions or {}} | (fields or {})


def test_a_turn_has_one_action_one_extra_any_that_are_free_and_no_reaction():
    costs = {"r": "reaction", "e1": "bonus", "f1": "free", "a1": "action", "e2": "extra", "f2": "free", "a2": "action"}
    battle = Battle(a=fighter(list(costs), **{name: {"cost": cost} for name, cost in costs.items()}), f={})
    assert battle.turn("a") == battle.turn("a") == ["e1 f", "f1 f", "a1 f", "f2 f"]


def test_uses_and_counters_run_out_and_the_table_may_override():
    own = {"counters": {"ki": 3}}
    battle = Battle(a=fighter(["once", "palm", "poke"], None, own, once={"uses": 1}, palm={"spends": {"ki": 2}}), f={})
    assert [battle.turn("a") for _ in range(3)] == [["once f"], ["palm f"], ["poke f"]]
    assert battle["a"].turn_state() == {"effects": {}, "counters": {"ki": 1}, "uses": {"once": 0}}
    with pytest.raises(thwack.RuleError, match="a has run out of ki"):
        battle.use("a", "palm", "f")
    battle.use("a", "palm", "f", override=True)
    assert (battle["f"].hp, battle["a"].turn_state()["counters"]) == (16, {"ki": 0})


def test_a_recharge_is_rolled_only_once_spent_and_while_standing():
    battle = Battle(a=fighter(["breath", "poke"], breath={"recharge": 5}), f={})
    assert [battle.turn("a", recharge=[face]) for face in (1, 4, 5)] == [["breath f"], ["poke f"], ["breath f"]]
    battle.encounter.put(battle["a"].but(hp=0))
    battle.turn("a", recharge=[6])
    assert battle["a"].turn_state()["uses"] == {"breath": 0}


def test_entries_keep_their_limits_and_pick_targets_afresh():
    actions = {"all": {"does": ["once", "pair", "once"]}, "pair": {"does": ["poke", "poke"]}}
    battle = Battle(a=fighter(["all"], actions, once={"uses": 1, "cost": "extra"}), f1={"hp": 2}, f2={})
    assert [battle.turn("a"), battle.turn("a")] == [["once f1", "poke f1", "poke f2"], ["poke f2", "poke f2"]]


def test_an_action_whose_entries_have_all_run_out_gives_way():
    battle = Battle(a=fighter(["all", "poke"], {"all": {"does": ["once"]}}, once={"uses": 1}), f={})
    assert [battle.turn("a"), battle.turn("a")] == [["once f"], ["poke f"]]


def test_legendary_uses_come_one_after_each_other_turn_and_return_at_its_own():
    dragon = fighter(["tail"], None, {"legendary": 2}, tail={"cost": "legendary"})
    battle = Battle(a={}, b={}, c={}, f=dragon)
    assert [battle.turn(name) for name in "abcfa"] == [["tail a"], ["tail a"], [], [], ["tail a"]]


@pytest.mark.parametrize(("long", "left"), [(False, [2, 0, 1, 0, 1]), (True, [2, 1, 1, 1, 1])])
def test_rests(long, left):
    spent = {"ki": 2, "slots": 1, "wind": 1, "once": 1, "breath_recharge": 1}
    own = {"counters": {"ki": 2, "slots": 1}, "short_rest": ["Ki", "wind"], "used_up": spent, "effects": ["x", "curse"]}
    armed = fighter([], None, own, wind={"uses": 1}, once={"uses": 1}, breath={"recharge": 6})
    after = Battle({"x": {"lasts": 9}, "curse": {}}, a=armed).rule("a", rest, long).turn_state()
    assert ([*after["counters"].values(), *after["uses"].values()], list(after["effects"])) == (left, ["curse"])


@pytest.mark.parametrize(
    ("condition", "own", "ally", "holds"),
    [
        ("hurt", 10, 20, True),
        ("hurt", 11, 1, False),
        ("ally_hurt", 10, 20, True),
        ("ally_hurt", 20, 10, True),
        ("ally_hurt", 20, 0, True),
        ("ally_hurt", 11, 11, False),
        ("ally_down", 20, 0, True),
        ("ally_down", 1, 1, False),
        ("foes >= 2", 20, 20, True),
        ("foes >= 3", 20, 20, False),
        ("foes<=2", 20, 20, True),
        ("foes <= 1", 20, 20, False),
        ("round >= 3 and round <= 3", 20, 20, True),
        ("round >= 4", 20, 20, False),
        ("round <= 2", 20, 20, False),
        ("hurt AND ally down", 10, 1, False),
    ],
)
def test_conditions(condition, own, ally, holds):
    battle = Battle(a=fighter([f"poke if {condition}"], None, {"hp": own}), b={"hp": ally}, f1={}, f2={}, f3={"hp": 0})
    battle.encounter.round = 3
    assert battle.turn("a") == ["poke f1"] * holds


def test_a_condition_is_read_when_its_entry_is_reached():
    battle = Battle(a=fighter(["poke", "jab if foes <= 1"], jab={"cost": "extra"}), f1={"hp": 1}, f2={})
    assert battle.turn("a") == ["poke f1", "jab f2"]


@pytest.mark.parametrize(("targeting", "caught"), [("focus", ["f2", "f3"]), ("weakest", ["f4", "f2"])])
def test_an_attack_takes_different_standing_foes(targeting, caught):
    foes = {"f1": {"hp": 0}, "f2": {"hp": 5}, "f3": {"hp": 5}, "f4": {"hp": 1}}
    battle = Battle(a=fighter(["blast"], None, {"targeting": targeting}, blast={"targets": 2}), **foes)
    assert battle.turn("a") == [f"blast {name}" for name in caught]


@pytest.mark.parametrize(("name", "picked"), [("a", {"f2", "f3"}), ("f", {"a1", "a2", "a3"})])
def test_with_no_targeting_the_order_of_the_list_changes_nothing(name, picked):
    others = [(f"{'f' if name == 'a' else 'a'}{n}", {"hp": hp}) for n, hp in ((1, 9), (2, 5), (3, 5))]
    attacker = {name: fighter(["poke"], None, {"targeting": None})}
    picks = [
        [Battle(**attacker, **dict(order)).turn(name, seed=seed)[0] for seed in range(20)]
        for order in (others, others[::-1])
    ]
    assert picks[0] == picks[1]
    assert {pick.removeprefix("poke ") for pick in picks[0]} == picked


def test_healing_is_rolled_once_for_those_with_least_left():
    healer = fighter(["mend", "poke"], {"mend": {"heal": "1d8", "targets": 2}}, {"hp": 19})
    battle = Battle(a=healer, b={"hp": 15}, c={"hp": 0}, d={}, f={"hp": 1})
    assert battle.turn("a", heal=[7]) == ["mend c", "mend b"]
    assert [battle[name].hp for name in "abc"] == [19, 20, 7]
    assert Battle(a=healer | {"hp": 20}, f={"hp": 1}).turn("a") == ["poke f"]


@pytest.mark.parametrize(
    ("on", "given"), [("ally", ["give b", "give d", "poke f"]), ("self", ["give b", "poke f", "poke f"])]
)
def test_an_effect_goes_to_the_user_first_and_then_to_those_standing_who_lack_it(on, given):
    giver = fighter(["give", "poke"], {"give": {"grants": "x", "on": on}})
    battle = Battle({"x": {}}, a={"effects": ["x"]}, c={"hp": 0}, d={}, b=giver, f={})
    assert [battle.turn("b")[0] for _ in given] == given


def test_tactics_lift_the_fallen_count_targets_and_fall_back():
    tactics = ["mend if ally_down", "blast if foes >= 2", "sword"]
    own = fighter(tactics, {"mend": {"heal": 5}}, sword={"damage": 5}, blast={"damage": 4, "targets": 3, "uses": 1})
    battle = Battle(a=own, b={"hp": 0}, f1={}, f2={})
    assert [battle.turn("a") for _ in range(3)] == [["mend b"], ["blast f1", "blast f2"], ["sword f1"]]


@pytest.mark.parametrize(
    ("damage", "dice", "left"),
    [("9", {}, (0, 14)), ("9 fire", {}, (0, 19)), ("1d6 fire + 1d4 cold", {"damage": [5, 4]}, (0, 17))],
)
def test_a_hazard_goes_through_the_defences_of_a_system_that_has_no_rule_for_it(damage, dice, left):
    battle = Battle(a={"ac": 900, "temp_hp": 3, "resists": ["fire"]})
    after = battle.rule("a", hazard, TypedDamage().parse(damage), **dice)
    assert (after.temp_hp, after.hp) == left
    assert "d20.attack" not in [step.rule for step in battle.steps]


@pytest.mark.parametrize(
    ("called", "dice", "result"),
    [
        ({"to_hit": 15}, {"damage": [6]}, (True, False, 5)),
        ({"to_hit": 14}, {}, (False, False, 0)),
        ({"to_hit": 40, "damage": 27}, {}, (True, False, 13)),
        ({"hit": True}, {"damage": [6]}, (True, False, 5)),
        ({"critical": True}, {"damage": [6, 2]}, (True, True, 6)),
        ({"critical": True, "damage": 26}, {}, (True, True, 13)),
        ({"damage": 26}, {"attack": [20]}, (True, True, 13)),
        ({"damage": 26}, {"attack": [2]}, (False, False, 0)),
    ],
)
@pytest.mark.parametrize("criticals", ["roll_twice", "double"])
def test_called_totals_in_a_system_that_has_no_rule_for_them(called, dice, result, criticals):
    sword = {"damage": "1d8+4", "bonus": 7, "type": "fire"}
    effects = {"rage": {"add": {"attack.bonus": 2}}}
    roster = Battle(
        effects, a={"attacks": {"sword": sword}, "effects": ["rage"]}, f={"ac": 15, "resists": ["fire"]}
    ).roster
    dice = {"damage": [4]} if criticals == "double" and dice.get("damage") == [6, 2] else dice
    attack = roster.attack("a", "f", dice=dice, set={"house.criticals": criticals}, **called)
    assert (attack.hit, attack.critical, attack.damage, attack.rolls) == (*result, dice)
    assert f"{result[2]} damage. f " in str(attack) if result[0] else str(attack).startswith("Miss. f is unchanged")


def test_called_totals_go_to_an_actions_attacks_in_order():
    roster = Battle(a=fighter([], {"all": {"does": ["poke"] * 3}}), f={}).roster
    result = roster.attack("a", "f", using="all", to_hit=[10, 9, 12], damage=[3, 4])
    assert [one.damage for one in result.attacks] == [3, 0, 4]


@pytest.mark.parametrize(
    ("old", "new", "called"),
    [
        ("face + attack.bonus", "face + attacker.might + attack.bonus", {"to_hit": 12}),
        ("    soaked =", "    damage += attacker.might\n    soaked =", {"hit": True, "damage": 5}),
    ],
)
def test_a_called_total_is_refused_where_a_rule_would_add_to_it_again(d20, old, new, called):
    d20(old, new, "    temp_hp: int", '    might: int = stat(Whole(), "Might.", default=0)\n    temp_hp: int')
    with pytest.raises(thwack.RuleError, match="may be in the total already"):
        Battle(a=fighter([], None, {"might": 3}), f={}).roster.attack("a", "f", **called)


def test_called_damage_is_refused_where_a_critical_would_double_it_again(d20):
    d20("* times + formula.flat,", "* times + formula.flat * (1 + critical),")
    roster = Battle(a=fighter([]), f={}).roster
    assert roster.attack("a", "f", hit=True, damage=8).damage == 8
    with pytest.raises(thwack.RuleError, match="would add a critical to a called damage"):
        roster.attack("a", "f", critical=True, damage=8)


def test_a_system_with_other_names_takes_no_called_totals_and_its_hazards_are_direct(d20):
    d20("    bonus: int", "    skill: int", "face + attack.bonus", "face + attack.skill")
    battle = Battle(a={"attacks": {"poke": {"damage": 1}}}, f={"resists": ["fire"]})
    with pytest.raises(thwack.RuleError, match="enter the dice, or have it read"):
        battle.roster.attack("a", "f", to_hit=10)
    assert battle.rule("f", hazard, TypedDamage().parse("9 cold")).hp == 11
    with pytest.raises(thwack.RuleError, match=r"f's resists has fire.*`hazard` rule"):
        battle.rule("f", hazard, TypedDamage().parse("9 fire"))


def test_a_called_total_plays_the_rule_once_whichever_it_reads_first(d20):
    roll = '    face = table.roll("attack", D20)'
    d20(roll, f"    print('bonus', attack.bonus)\n{roll}")
    roster, printed = Battle(a=fighter([]), f={"ac": 15}).roster, StringIO()
    with redirect_stdout(printed):
        assert [roster.attack("a", "f", to_hit=total).hit for total in (14, 15)] == [False, True]
    assert printed.getvalue().count("bonus") == 2


def test_a_called_total_leaves_the_attacker_its_numbers(d20):
    d20("hit=True, critical", "attacker=attacker.but(hp=attacker.hp - 1), hit=True, critical")
    result = Battle(a=fighter([], None, {"ac": 17}), f={}).roster.attack("a", "f", to_hit=30)
    assert result.value.attacker == result.attacker.but(hp=result.attacker.hp - 1)


def test_a_called_total_for_small_dice_works(d20):
    d20('"1d20"', '"1d8"')
    roster = Battle(a=fighter([]), f={"ac": 15}).roster
    assert [roster.attack("a", "f", to_hit=total).hit for total in (14, 15)] == [False, True]


def test_a_called_total_that_cannot_be_played_says_what_to_declare(d20):
    d20('"1d20"', '"1d8"', "    face = ", "    attack.bonus\n    face = ")
    with pytest.raises(thwack.RuleError, match=r"read `attack\.called` and set `takes_called_totals`"):
        Battle(a=fighter([]), f={}).roster.attack("a", "f", to_hit=12)


def test_what_is_done_out_of_turn_takes_nothing_from_its_own():
    battle = Battle(a={"attacks": {"poke": POKE}, "tactics": ["poke"]}, f={})
    battle.encounter.turn = "f"
    battle.use("a", "poke", "f")
    assert battle.turn("a") == ["poke f"]


def test_a_rest_restores_nothing_to_the_dead():
    spent = {"max_hp": 9, "hp": 0, "dead": True, "counters": {"ki": 2}, "used_up": {"ki": 2}}
    assert Game("5e", {"max_hp": 9}, {"damage": 1}, spent).rest({}, long=True).left_of("ki") == 0


def test_a_system_with_no_pool_is_told_which_actions_it_needs(d20):
    d20('out_of="max_hp", ', "default=9, ")
    battle = Battle(a={"actions": {"mend": {"heal": 1}}}, f={})
    with pytest.raises(thwack.RuleError, match="`actions` of its System, named `damage` and `heal`"):
        battle.use("a", "mend", "a")


@pytest.mark.parametrize("name", ["after_moving", "first_aid"])
def test_a_rule_that_returns_no_creature_is_named(d20, name):
    d20("    resolve=resolve,", f"    resolve=resolve, {name}=lambda *given: None,")
    with pytest.raises(thwack.RuleError, match="must return the creature"):
        getattr(Battle(a={}).roster.system, name)(None, None, None)
