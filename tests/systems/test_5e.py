import pickle

import pytest
from explanations import check_explained

import thwack
from thwack.engine.play.at_the_table import Target
from thwack.engine.play.named_targets import use_at_the_table
from thwack.engine.play.played import Played
from thwack.engine.play.roller import Roller
from thwack.engine.play.scene import Playing
from thwack.engine.rules.moments import Moment
from thwack.engine.turn import harm, rests
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.moments import offer
from thwack.engine.turn.rounds import roll_initiative
from thwack.errors import DiceError, RosterError, RuleError

SWORD = {"bonus": 5, "damage": "1d8+3 slashing"}
BLAST = {"save": "dex", "dc": 15, "damage": "2d6 fire"}
DYING = {"side": "party", "hp": 0}


def roster(attack=SWORD, a=None, b=None, others=None, **sections):
    creatures = {
        "a": {"side": "foes", "max_hp": 30, "attacks": {"x": attack}, **(a or {})},
        "b": {"ac": 15, "max_hp": 30, **(b or {})},
    }
    return thwack.load({"system": "5e", "creatures": creatures | (others or {}), **sections})


def strike(attack=SWORD, a=None, b=None, others=None, house=None, effects=None, called=None, **dice):
    loaded = roster(attack, a, b, others, house=house or {}, effects=effects or {})
    result = loaded.attack("a", "b", dice=dice, seed=1, **(called or {}))
    assert not result.notes
    check_explained(result, "5e")
    return result


def play(rule, b, *args, house=None, effects=None, **dice):
    """`b` after a rule of the turn that takes the system."""
    loaded = roster(b=b, house=house or {}, effects=effects or {})
    roller = Roller(loaded.system, ["b"], dice=dice)
    played = Played(loaded.house, roller, "b", rule, loaded.creature("b"), loaded.system, *args)
    assert not roller.unused()
    assert played.rolls == dice
    assert all(step.text for step in played.steps)
    return played.value


def start(b, **dice):
    def run(table, creature, system):
        return system.start_turn(table, offer(table, Moment("turn_start", creature)).owner)

    return play(run, b, **dice)


def act(name, b, dice=None, **options):
    def run(table, creature, system):
        action = system.actions_by_name[name]
        return action.run(table, creature, creature, action.options.parse(options))

    return play(run, b, **(dice or {}))


def test_advantage_and_disadvantage_cancel():
    assert keeps(SWORD | {"advantage": True}) == "higher"
    assert keeps(SWORD | {"disadvantage": True}) == "lower"
    assert keeps(SWORD | {"advantage": True}, a={"effects": ["poisoned", "blinded"]}) == "one"


def keeps(attack=SWORD, **kwargs):
    loaded = roster(attack, **kwargs)
    if len(loaded.attack("a", "b").rolls["attack"]) == 1:
        return "one"
    return "higher" if loaded.attack("a", "b", dice={"attack": [3, 17]}).hit else "lower"


def test_attack_rolls_reach_armor_class():
    def hits(face, **changes):
        return roster(SWORD | changes).attack("a", "b", dice={"attack": [face]}).hit

    assert [hits(9), hits(10), hits(1, bonus=30), hits(19, bonus=-9, critical_on=19)] == [False, True, False, True]


def test_attack_rolls_are_each_targets_own_and_damage_is_shared():
    others = {"c": {"ac": 15, "max_hp": 30}}
    first, second = roster(others=others).attack_each("a", ["b", "c"], dice={"attack": [15, 2]})
    assert (first.hit, second.hit) == (True, False)
    first, second = roster(BLAST, others=others).attack_each("a", ["b", "c"], dice={"save": [1, 20], "damage": [5, 4]})
    assert (first.damage, second.damage) == (9, 4)


@pytest.mark.parametrize(
    ("own", "its", "ranged", "kept"),
    [
        *(([name], [], False, "lower") for name in ("blinded", "frightened", "poisoned", "prone", "restrained")),
        *(([], [name], True, "higher") for name in ("blinded", "restrained", "stunned", "paralyzed", "petrified")),
        *(([name], [name], False, "one") for name in ("charmed", "deafened", "grappled", "invisible")),
        (["invisible"], [], False, "higher"),
        ([], ["prone"], False, "higher"),
        ([], ["prone"], True, "lower"),
        ([], ["unconscious"], True, "one"),
        ([], ["incapacitated"], False, "one"),
        ([], ["dodging"], False, "lower"),
        ([], ["dodging", "grappled"], False, "one"),
        ([], ["dodging", "blinded"], False, "higher"),
        (["invisible"], ["dodging"], False, "higher"),
    ],
)
def test_attack_conditions(own, its, ranged, kept):
    assert keeps(SWORD | {"ranged": ranged}, a={"effects": own}, b={"effects": its}) == kept


def test_helpless_creatures_take_criticals_from_up_close():
    assert strike(b={"effects": ["paralyzed"]}, called={"to_hit": 15}).critical
    assert not strike(SWORD | {"ranged": True}, b={"effects": ["paralyzed"]}, called={"hit": True}).critical
    assert not strike(b={"effects": ["stunned"]}, called={"hit": True}).critical


def test_cover_counts_only_the_better():
    both = {"effects": ["three_quarters_cover", "half_cover"]}
    assert [strike(b=both, called={"to_hit": total}).hit for total in (19, 20)] == [False, True]
    assert [strike(BLAST, b={"effects": ["half_cover"]}, save=[face]).hit for face in (12, 13)] == [True, False]
    assert strike(BLAST | {"save": "con"}, b=both, save=[14]).hit


def test_pack_tactics_need_an_able_ally():
    def with_ally(**ally):
        return keeps(a={"pack_tactics": True}, others={"c": {"side": "foes", "max_hp": 5, **ally}})

    assert [with_ally(), with_ally(hp=0), with_ally(effects=["stunned"])] == ["higher", "one", "one"]


def test_save_has_no_special_faces():
    assert strike(BLAST | {"dc": 25}, save=[20]).hit
    assert not strike(BLAST, b={"saves": {"dexterity": 14}}, save=[1]).hit
    assert not strike(BLAST, b={"effects": ["bless"]}, save=[12], save_extra=[3]).hit
    assert strike(BLAST, b={"effects": ["bane"]}, save=[17], save_extra=[3]).hit


def test_save_is_named_in_the_headline():
    headlines = [strike(BLAST, save=[face], damage=[4, 5]).headline for face in (1, 20)]
    assert headlines == ["Failed save: 9 damage. b 30 → 21 hp", "Saved: 4 damage. b 30 → 26 hp"]


def test_save_conditions():
    assert "save" not in strike(BLAST, b={"effects": ["stunned"]}).rolls
    assert strike(BLAST, b={"effects": ["restrained"]}, save=[20, 3]).hit
    assert not strike(BLAST, b={"effects": ["dodging"]}, save=[20, 3]).hit
    assert not strike(BLAST | {"save": "wis"}, b={"effects": ["stunned"]}, save=[15]).hit


def test_exhaustion():
    assert strike(BLAST, b={"exhaustion": 2}, save=[18]).hit
    assert roster(b={"exhaustion": 6}).creature("b").dead
    assert not roster(b={"exhaustion": 6, "immune": ["exhaustion"]}).creature("b").dead


def test_damage_of_one_type_is_never_below_zero():
    assert strike({"damage": "1d4-3 fire + 1d6 cold"}, damage=[1, 5]).damage == 5
    assert strike({"damage": "1d4-3 fire + 1d6 cold + 1d6 fire"}, damage=[1, 5, 3]).damage == 6


def test_first_hit_comes_once_a_turn():
    loaded = roster(SWORD | {"first_hit": "1d6"}, a={"actions": {"three": {"does": ["x"] * 3}}})
    dice = {"attack": [2, 15, 15], "damage": [1, 1], "first_hit": [6]}
    assert [one.damage for one in loaded.attack("a", "b", using="three", dice=dice).attacks] == [0, 10, 4]


@pytest.mark.parametrize(
    ("style", "faces", "damage"),
    [("roll_twice", [8, 7, 1, 2], 21), ("double", [8, 1], 21), ("max_plus_roll", [8, 1], 24)],
)
def test_critical(style, faces, damage):
    sword = SWORD | {"damage": "1d8+1d4+3 slashing"}
    assert strike(sword, house={"criticals": style}, called={"critical": True}, damage=faces).damage == damage


def test_half_goes_type_by_type_and_evasion_halves_again():
    def damage(face, b=None, **changes):
        return strike(BLAST | {"damage": "5 fire + 5 cold"} | changes, b=b, save=[face]).damage

    assert [damage(20), damage(20, half=False), damage(1)] == [4, 0, 10]
    evasive = {"evasion": True}
    assert [damage(20, evasive), damage(1, evasive), damage(1, evasive, half=False)] == [0, 4, 10]
    assert damage(1, evasive | {"effects": ["incapacitated"]}) == 10


def test_resistance_comes_before_vulnerability():
    assert strike({"damage": "28-5 fire"}, b={"resists": ["all"], "vulnerable": ["fire"]}).damage == 22
    tough = {"immune": ["Slashing unless magical or silvered"]}
    ways = ({}, {"magical": True}, {"tags": ["silvered"]}, {"tags": ["adamantine"]})
    assert [strike({"damage": "9 slashing", **way}, b=tough).damage for way in ways] == [0, 9, 9, 0]


def test_rider_is_saved_against_as_the_target_was():
    bite = SWORD | {
        "inflicts": "stunned",
        "rider": {"save": "dex", "dc": 12, "damage": "1d6 poison", "inflicts": "poisoned"},
    }
    failed = strike(bite, called={"critical": True}, damage=[1, 1], rider=[11], rider_damage=[5])
    assert (failed.damage, list(failed.target.effects)) == (10, ["poisoned", "stunned"])
    saved = strike(bite, called={"hit": True}, damage=[1], rider=[12], rider_damage=[5])
    assert (saved.damage, list(saved.target.effects)) == (6, ["stunned"])


@pytest.mark.parametrize(
    ("face", "used", "damage", "left"), [(9, 0, 0, 1), (10, 0, 9, 0), (20, 0, 15, 0), (10, 1, 5, 0)]
)
def test_smite_takes_a_slot_only_on_a_hit(face, used, damage, left):
    attacks = {"x": SWORD | {"smites": ["wrath"]}, "wrath": {"damage": "2d8 radiant", "spends": "slots"}}
    loaded = roster(a={"attacks": attacks, "counters": {"slots": 1}, "used_up": {"slots": used}})
    dice = {"attack": [face], "damage": [2] * {0: 1, 5: 1, 9: 3, 15: 6}[damage]}
    result = loaded.attack("a", "b", using="x", dice=dice)
    assert (result.damage, (result.value.attacker or result.attacker).left_of("slots")) == (damage, left)


def test_hit_points_go_after_temporary_ones():
    target = strike({"damage": 7}, b={"temp_hp": 5}).target
    assert (target.hp, target.temp_hp) == (28, 0)


def test_temporary_hit_points_replace_fewer():
    assert [act("temp_hp", {"temp_hp": 5}, amount=amount).temp_hp for amount in (3, 8)] == [5, 8]
    loaded = roster(a={"actions": {"ward": {"temp_hp": "2d4+4"}}})
    playing = playing_with(loaded, temp_hp=[1, 2])
    use_at_the_table(playing, "a", loaded.creature("a").usable_named("ward"), [Target("b")])
    assert playing.encounter.get("b").temp_hp == 7


def test_zero_kills_monsters_and_characters_by_massive_damage():
    hero = {"side": "party", "hp": 6, "max_hp": 12}
    assert [strike({"damage": damage}, b=hero).target.dead for damage in (17, 18)] == [False, True]
    assert strike({"damage": 30}).target.dead
    assert not strike({"damage": 99}, b={"regenerates_at_zero": True}).target.dead


def test_knock_out_lasts_until_healing_or_rest():
    target = strike({"damage": 99, "knock_out": True}).target
    assert (target.hp, target.out, target.dead) == (1, True, False)
    knocked_out = {"hp": 1, "knocked_out": True}
    assert not act("heal", knocked_out, amount=1).out
    assert not play(rests.rest, knocked_out, False).out
    assert strike({"damage": 1}, b=knocked_out).target.dead
    with pytest.raises(RosterError, match="Only a melee attack"):
        roster(SWORD | {"ranged": True, "knock_out": True})


def test_knock_out_can_be_declared_after_the_dice(tmp_path):
    fight = thwack.Fight.start(roster(b={"hp": 2}), tmp_path / "spared.fight")
    fight.attack("a", "b", dice={"attack": [15], "damage": [8]})
    assert fight.creature("b").dead
    fight.afterthought("knock_out")
    spared = fight.creature("b")
    assert (spared.hp, spared.dead, spared.out) == (1, False, True)


def test_dying_characters_fail_death_saves_when_hurt():
    target = strike({"damage": 1}, b=DYING | {"stable": True, "temp_hp": 5}).target
    assert (target.failures, target.stable, target.temp_hp) == (1, False, 4)
    target = strike(b=DYING | {"failures": 2}, called={"hit": True}).target
    assert (target.failures, target.dead) == (3, True)
    assert strike({"damage": 30}, b=DYING).target.dead


def test_death_save():
    def after(face, **state):
        one = start(DYING | state, death=[face])
        return one.hp, one.successes, one.failures, one.stable, one.dead

    assert after(10) == (0, 1, 0, False, False)
    assert after(9) == after(11, exhaustion=1) == (0, 0, 1, False, False)
    assert after(1, failures=2) == (0, 0, 3, False, True)
    assert after(20, failures=2, successes=1) == (1, 0, 0, False, False)
    assert after(12, failures=2, successes=2) == (0, 0, 0, True, False)
    assert start(DYING | {"effects": ["bless"]}, death=[7], save_extra=[3]).successes == 1
    assert start(DYING | {"stable": True}).stable
    assert act("stabilize", DYING | {"failures": 2}).stable


def test_healing_wakes_a_creature_and_leaves_it_prone():
    woken = act("heal", DYING | {"failures": 2}, amount=99)
    assert (woken.hp, woken.failures, woken.conditions) == (30, 0, {"prone"})
    assert act("heal", DYING | {"dead": True}, amount=5).hp == 0
    assert act("heal", DYING | {"failures": 2}, amount=0).failures == 2


def test_healing_by_setting_hit_points_brings_a_creature_round():
    dead = roster(b={"hp": 0}).creature("b")
    assert dead.dead
    assert not dead.edit({"hp": 5}).out


def playing_with(loaded, **dice):
    roller = Roller(loaded.system, list(loaded.creatures), dice=dice, seed=1)
    return Playing(loaded.system, loaded.house, Encounter(loaded.creatures.values(), "a"), roller)


@pytest.mark.parametrize(
    ("attack", "faces", "keeps_it"),
    [
        ({"damage": 3}, [10], True),
        ({"damage": 3}, [9], False),
        ({"damage": 25}, [12], True),
        ({"damage": 25}, [11], False),
        ({"damage": 0}, None, True),
        ({"damage": 30}, None, False),
        ({"inflicts": "stunned"}, None, False),
    ],
)
def test_concentration(attack, faces, keeps_it):
    loaded = roster(attack, b={"actions": {"pray": {"grants": "bless"}}}, others={"c": {"max_hp": 9}})
    playing = playing_with(loaded, **({"concentration": faces} if faces else {}))
    use_at_the_table(playing, "b", loaded.creature("b").usable_named("pray"), [Target("c")])
    use_at_the_table(playing, "a", loaded.creature("a").usable_named("x"), [Target("b")])
    assert ("bless" in playing.encounter.get("c").effects) == keeps_it
    assert not playing.roller.unused()


def test_save_ends_without_magic_resistance():
    held = {"held": {"conditions": ["paralyzed"], "save_ends": "DC 13 Wisdom"}}
    bearer = {"effects": ["held"], "magic_resistance": True, "legendary_resistance": 1}

    def end(table, creature, system):
        return system.turn(table, creature)

    assert [list(play(end, bearer, effects=held, save=[face]).effects) for face in (12, 13)] == [["held"], []]
    assert play(end, bearer | DYING, effects=held).effects


def test_regeneration_is_stopped_for_one_turn():
    troll = {"hp": 5, "regeneration": 10, "regeneration_stopped_by": ["fire"], "regenerates_at_zero": True}
    assert strike({"damage": "1 fire"}, b=troll).target.regeneration_stopped
    assert not strike({"damage": "1 fire + 2 cold"}, b=troll | {"resists": ["fire"]}).target.regeneration_stopped
    burned = start(troll | {"regeneration_stopped": True})
    assert (burned.hp, burned.regeneration_stopped) == (5, False)
    assert [start(troll).hp, start(troll | {"hp": 0}).hp] == [15, 10]
    assert start(troll | {"hp": 0, "regeneration_stopped": True}).dead
    assert start(DYING | {"regeneration": 5, "stable": True}).hp == 0


def test_magic_resistance():
    assert not strike(BLAST | {"magical": True}, b={"magic_resistance": True}, save=[1, 15]).hit
    assert strike(BLAST, b={"magic_resistance": True}, save=[1]).hit


def test_legendary_resistance_is_spent_declined_or_used_by_hand():
    legend = {"legendary_resistance": 2}
    resisted = strike(BLAST, b=legend, save=[1])
    assert (resisted.hit, resisted.target.state()["counters"]) == (False, {"legendary_resistance": 1})
    assert strike(BLAST, b=legend, save=[20]).target.left_of("legendary_resistance") == 2
    assert strike(BLAST, b=legend | {"used_up": legend}, save=[1]).hit
    assert strike(BLAST | {"unresisted": True}, b=legend, save=[1]).hit
    freed = act("legendary_resistance", legend | {"effects": ["stunned"]}, effect="stunned")
    assert (freed.effects, freed.left_of("legendary_resistance")) == ({}, 1)
    with pytest.raises(RuleError, match="no legendary resistance left"):
        act("legendary_resistance", {})


def test_undead_fortitude():
    zombie = {"hp": 4, "undead_fortitude": True}
    assert [strike({"damage": 6}, b=zombie, fortitude=[face]).target.hp for face in (10, 11)] == [0, 1]
    assert "fortitude" not in strike({"damage": "5 fire + 1 radiant"}, b=zombie).rolls
    assert "fortitude" not in strike(b=zombie, called={"critical": True}).rolls


def test_rest_spends_hit_dice_and_a_long_one_restores_them():
    hero = DYING | {"stable": True, "hit_dice": "1d6+2d10", "con_modifier": -2, "temp_hp": 3, "exhaustion": 2}
    rested = play(rests.rest, hero, False, hit_dice=[9, 1, 6])
    assert (rested.hp, rested.left_of("hit_dice"), rested.temp_hp) == (1 + 7 + 1 + 4, 0, 3)
    assert play(rests.rest, hero | {"hp": 29, "stable": False}, False).left_of("hit_dice") == 3
    assert play(rests.rest, hero, False, house={"spend_hit_dice": False}).hp == 1
    assert act("hit_dice", hero | {"hp": 5, "stable": False}, {"hit_dice": [10, 10]}, number=2).hp == 21
    slept = play(rests.rest, hero | {"used_up": {"hit_dice": 3}}, True)
    assert (slept.hp, slept.left_of("hit_dice"), slept.temp_hp, slept.exhaustion) == (30, 3, 0, 1)
    assert play(rests.rest, DYING, True).hp == 0


def test_prone_creatures_stand_up_if_they_can():
    assert not start({"effects": ["prone"]}).effects
    for reason in ("grappled", "restrained", "stunned"):
        assert "prone" in start({"effects": ["prone", reason]}).effects
    assert "prone" in start(DYING | {"effects": ["grappled"]}, death=[20]).effects
    assert not start(DYING | {"effects": ["prone"]}, death=[20]).effects


def test_conditions_are_ignored_by_the_immune():
    effects = {"venom": {"conditions": ["poisoned", "paralyzed"]}}
    assert not strike({"inflicts": "poisoned"}, b={"effects": ["petrified"]}).target.effects.keys() - {"petrified"}
    assert strike({"inflicts": "venom"}, b={"immune": ["paralyzed"]}, effects=effects).target.conditions == {"poisoned"}
    assert not strike({"inflicts": "venom"}, b={"immune": ["paralyzed", "poisoned"]}, effects=effects).target.effects
    stunned = roster(b={"effects": ["stunned"]}).creature("b")
    assert (stunned.out, stunned.can_act) == (False, False)


def test_rage_adds_to_melee_and_ends_when_incapacitated():
    raging = {"effects": ["rage"], "side": "party"}
    assert strike(a=raging, b=raging, called={"hit": True}, damage=[5]).damage == 5
    assert strike(SWORD | {"ranged": True}, a=raging, called={"hit": True}, damage=[5]).damage == 8
    assert list(strike({"inflicts": "stunned"}, b=raging).target.effects) == ["stunned"]
    assert not strike({"damage": "30 fire"}, b=raging).target.effects
    assert not play(rests.rest, raging, False).effects


def test_initiative():
    def score(faces, **b):
        return play(roll_initiative, {"initiative": "+3", **b}, initiative=faces) / 1000

    assert [score([10]), score([10], exhaustion=1), score([10, 4], effects=["invisible"])] == [13, 11, 13]
    assert score([10, 4], effects=["surprised"]) == score([10, 4], effects=["stunned"]) == 7
    assert (score([10, 4], disadvantage_on=["initiative"]), score([1, 12], d20="1d20ro1")) == (7, 15)
    assert roster(b={"effects": ["surprised"]}).creature("b").can_act


def test_ends_on_damage():
    effects, asleep = {"asleep": {"conditions": ["unconscious"], "ends_on_damage": True}}, {"effects": ["asleep"]}
    assert [list(strike({"damage": n}, b=asleep, effects=effects).target.effects) for n in (0, 1)] == [
        ["asleep"],
        ["prone"],
    ]


def test_hit_point_limits():
    stun, kill = {"works_up_to": 20, "inflicts": "stunned"}, {"kills_up_to": 20, "damage": 1}
    assert [strike(stun, b={"hp": hp}).target.can_act for hp in (20, 21)] == [False, True]
    assert [strike(kill, b={"hp": hp, "side": "party"}).target.dead for hp in (20, 21)] == [True, False]


def test_budget_is_the_lowest_that_the_foes_fit():
    def rating(*foes, level=5):
        others = {f"foe{number}": foe for number, foe in enumerate(foes)}
        loaded = roster(b={"level": level} if level else {}, others=others)
        return loaded.system.rate_encounter([loaded.creature("b")] * 4, list(map(loaded.creature, others)))

    verdicts = [rating({"xp": xp}).verdict for xp in (2000, 2001, 3001, 4400, 4401)]
    assert verdicts == ["low", "moderate", "high", "high", "beyond high"]
    assert (
        str(rating({"cr": 7}, {"cr": "1/4"})) == "moderate (2,950 XP; budgets: low 2,000, moderate 3,000, high 4,400)"
    )
    assert rating({"cr": 1}, {}) is rating({"cr": 1}, level=None) is None


def test_a_hazard_goes_through_defences():
    fall = roster({"damage": "2d6 bludgeoning + 3 fire"}).creature("a").attacks["x"].damage
    assert play(harm.hazard, {"resists": ["bludgeoning unless magical"]}, fall, damage=[3, 4]).hp == 24


def test_called_damage_meets_defences_unless_they_tell_its_types_apart():
    called = {"hit": True, "damage": 21}
    assert strike(a={"effects": ["rage"]}, b={"resists": ["slashing"]}, called=called).damage == 10
    flaming = SWORD | {"damage": "1d8 slashing + 1d6 fire"}
    assert strike(flaming, called=called).damage == 21
    with pytest.raises(DiceError, match="does not take slashing and fire damage alike"):
        strike(flaming, b={"immune": ["fire"]}, called=called)
    assert strike(BLAST, called={"damage": 21}, save=[20]).damage == 10
    with pytest.raises(DiceError, match="makes no attack roll"):
        strike(BLAST, called={"to_hit": 17})


@pytest.mark.parametrize(
    ("attack", "b", "message"),
    [
        (SWORD | BLAST, {}, "not both"),
        ({"save": "dex"}, {}, "give both"),
        (SWORD | {"rider": {"damage": "1d6"}}, {}, "needs a `save` and a `dc`"),
        (SWORD | {"rider": {"save": "con", "dc": 9, "inflicts": "posioned"}}, {}, "poisoned"),
        ({"damage": "1d6 slahsing"}, {}, "slashing"),
        (SWORD, {"resists": ["fire and cold"]}, "names more than one"),
        (SWORD, {"hit_dice": 5}, "does not say which dice"),
        (SWORD, {"resists": ["fire unless"]}, "cannot be empty"),
    ],
)
def test_mistakes_are_refused(attack, b, message):
    with pytest.raises(RosterError, match=message):
        roster(attack, b=b)


def test_creatures_can_be_sent_to_another_process():
    creatures = roster(b={"effects": ["bless"], "resists": ["fire unless magical"]}).creatures
    assert pickle.loads(pickle.dumps(creatures)) == creatures


def test_an_attacker_needs_no_hit_points():
    creatures = {"a": {"attacks": {"x": SWORD}}, "b": {"ac": 15, "max_hp": 30}}
    duel = thwack.load({"system": "5e", "creatures": creatures})
    assert duel.attack("a", "b", dice={"attack": [10], "damage": [4]}).damage == 7
    assert duel.odds("a", "b").rounds_to_drop.mean == roster().odds("a", "b").rounds_to_drop.mean


@pytest.mark.parametrize("sense", ["blindsight", "truesight"])
def test_senses_undo_blindness_and_invisibility(sense):
    assert keeps(a={sense: 30, "effects": ["blinded"]}, b={"effects": ["invisible"]}) == "one"
    assert keeps(a={"effects": ["invisible"]}, b={sense: 30, "effects": ["blinded"]}) == "one"
    assert keeps(a={sense: 30}, b={"effects": ["blinded"]}) == "higher"


def started(attack=SWORD, **kwargs):
    return thwack.Fight.start(roster(attack, **kwargs), ":memory:")


def test_drains_add_up_until_a_long_rest():
    fight = started({"damage": "2 slashing + 6 necrotic", "drains": "necrotic", "leeches": "all"}, a={"hp": 10})
    for _ in range(2):
        fight.do("a", "x", "b")
    fight.heal("b", 100)
    assert (fight.creature("a").hp, fight.creature("b").gauges()) == (22, {"hp": (18, 18)})
    fight.rest("long")
    assert fight.creature("b").gauges() == {"hp": (30, 30)}


@pytest.mark.parametrize(("amount", "times", "left"), [(10, 2, 10), (10, 3, 0), (30, 1, 0), (45, 1, 0)])
def test_maximum_of_0_kills(amount, times, left):
    sapping = {"sapped_life": {"add": {"max_hp": -amount}}}
    fight = started({"inflicts": "sapped_life"}, b={"side": "party"}, effects=sapping)
    for _ in range(times):
        fight.do("a", "x", "b")
    assert (fight.creature("b").hp, fight.creature("b").dead) == (left, not left)


def test_aid_raises_hit_points_with_the_maximum_once():
    fight = started(a={"spells": {"aid": {"at_will": True}}}, b={"hp": 20})
    for _ in range(2):
        fight.do("a", "aid", "b")
        assert fight.creature("b").gauges() == {"hp": (25, 35)}


def test_no_legendary_resistance_is_spent_on_a_harmless_failure():
    hold = {"save": "wis", "dc": 20, "inflicts": "paralyzed"}
    result = strike(hold, b={"legendary_resistance": 3, "immune": ["paralyzed"]}, save=[2])
    assert result.target.left_of("legendary_resistance") == 3


def test_one_who_wakes_is_still_prone():
    assert list(
        strike(
            b={"effects": {"unconscious": {"ends_on_damage": True}}}, attack=SWORD, called={"hit": True}
        ).target.effects
    ) == ["prone"]


def test_types_and_sizes_that_an_attack_passes_over():
    trip = {"damage": 3, "inflicts": "prone", "up_to_size": "large", "except": ["undead"]}
    assert not strike(trip, b={"type": "Undead"}).damage
    assert not strike({"damage": 3, "only": ["beast"]}).damage
    assert [list(strike(trip, b={"size": size}).target.effects) for size in ("Large", "huge")] == [["prone"], []]


@pytest.mark.parametrize(("face", "held"), [(10, True), (11, False)])
def test_escape(face, held):
    webbed = {"effects": {"web": {"conditions": ["restrained"], "escape": 14}}, "saves": {"str": 1, "dex": 3}}
    assert bool(act("escape", webbed, {"escape": [face]}).effects) == held


def test_laying_on_hands_spends_what_it_heals():
    fight = started(a={"class": "paladin", "level": 5}, b={"hp": 1})
    fight.do("a", "lay on hands", "b", set={"lay on hands.heal": 20})
    assert (fight.creature("b").hp, fight.creature("a").left_of("healing_pool")) == (21, 5)


def test_range_and_a_foe_at_hand_hinder_a_shot():
    bow = SWORD | {"range": "80/320"}
    assert [keeps(bow | {"distance": feet}) for feet in (5, 80, 85)] == ["lower", "one", "lower"]
    assert [keeps(SWORD | {"reach": 10, "distance": feet}, b={"effects": ["prone"]}) for feet in (5, 10)] == [
        "higher",
        "lower",
    ]


@pytest.mark.parametrize(("face", "stable"), [(7, False), (8, True)])
def test_first_aid(face, stable):
    def help(table, patient, system):
        return system.first_aid(table, system.creature(modifiers={"wis": 2}), patient)

    assert play(help, DYING, first_aid=[face]).stable == stable


def test_parry_turns_only_a_near_melee_hit():
    knight = {"features": ["parry"]}
    assert [strike(b=knight, attack=SWORD, called={"to_hit": total}).hit for total in (16, 17)] == [False, True]
    assert strike(b=knight, attack=SWORD | {"ranged": True}, called={"to_hit": 16}).hit


def test_evasion_needs_a_dexterity_save_for_half():
    blasts = (BLAST, BLAST | {"half": False}, BLAST | {"save": "con"})
    assert [strike(blast, b={"evasion": True}, save=[1], damage=[3, 4]).damage for blast in blasts] == [3, 7, 7]


def test_monster_hp_is_rolled_once_for_each_copy():
    ogres = {"hit_dice": "8d10", "max_hp": 68, "count": 6, "side": "party", "character": False}
    loaded = roster(b=ogres, house={"monster_hp": "rolled"})
    fight = thwack.Fight.start(loaded, ":memory:", seed=1)
    rolled = [fight.creature(f"b-{copy}").max_hp for copy in range(1, 7)]
    assert len(set(rolled)) > 1
    assert all(32 <= hp <= 104 for hp in rolled)
    fight.edit("b-1", {"ac": 3})
    assert fight.creature("b-1").hp == rolled[0]
    # With no field the blow always lands, and fells the ogre only if it rolled 68 or less.
    duel = roster(
        {"damage": 68},
        {"initiative": 9, "ac": 1, "max_hp": 1},
        ogres | {"count": 1, "attacks": {"y": {"damage": 1}}},
        house={"monster_hp": "rolled"},
    )
    assert duel.simulate(trials=600, seed=1, workers=1).sides[0].win == pytest.approx(0.524, abs=0.07)


@pytest.mark.parametrize(("source", "distance", "kept"), [("b", 5, "one"), ("c", 5, "lower"), ("c", None, "one")])
def test_the_grappled_are_hindered_against_all_but_the_grappler(source, distance, kept):
    held = {"effects": {"grappled": {"source": source}}}
    assert keeps(SWORD | {"distance": distance}, a=held, others={"c": {"max_hp": 9}}) == kept


def test_out_of_reach_is_touched_by_no_attack():
    game = roster(effects={"gone": {"set": {"out_of_reach": True}}}, b={"effects": ["gone"]})
    assert game.attack("a", "b", dice={"attack": [19]}).damage == 0
    assert roster().attack("a", "b", dice={"attack": [19], "damage": [4]}).damage == 7


def test_swallowed_is_spat_out_after_enough_damage_and_a_failed_save():
    hero = {"side": "party", "ac": 10, "max_hp": 200, "attacks": {"axe": {"bonus": 0, "damage": "1d100"}}}
    game = thwack.load({"system": "5e", "creatures": {"foe": {"like": "behir", "side": "foes"}, "hero": hero}})
    fight = thwack.Fight.start(game, ":memory:", initiative={"foe": 20, "hero": 1})
    fight.do("foe", "constrict", ["hero"], dice={"save": [1]})
    fight.do("foe", "swallow", ["hero"], dice={"save": [1, 1]})
    assert fight.creature("hero").out_of_reach
    fight.attack("hero", "foe", dice={"attack": [19, 19], "damage": [30], "save": [1]})
    assert not fight.creature("hero").out_of_reach


def test_dropped_by_an_attack_that_slays_or_subdues():
    def dropped(**fields):
        game = roster(SWORD | fields, b={"side": "party", "hp": 1})
        return game.attack("a", "b", dice={"attack": [19], "damage": [4]}).target

    assert [(one.dead, one.stable) for one in (dropped(), dropped(slays=True))] == [(False, False), (True, False)]
    subdued = dropped(subdues="poisoned")
    assert subdued.stable and subdued.bears("poisoned")


@pytest.mark.parametrize(
    ("a", "b", "chance"),
    [
        ([], [], 0.55**2),
        ([], ["stunned"], 1 - 0.45**2),
        ([], ["blinded"], 1 - 0.45**2),
        (["invisible"], [], 1 - 0.45**2),
    ],
)
def test_only_a_foe_who_can_see_and_act_hinders_a_shot(a, b, chance):
    loaded = roster(SWORD | {"range": "80/320", "distance": 5}, {"effects": a}, {"effects": b})
    assert loaded.odds("a", "b").hit == pytest.approx(chance)


@pytest.mark.parametrize(("change", "far"), [({"add": {"speed": -10}}, 70), ({"set": {"speed": 0}}, 0), ({}, 80)])
def test_what_slows_a_creature_slows_its_flight(change, far):
    assert roster(b={"speed": 40, "fly": 80, "effects": {"x": change}}).creature("b").movement(80) == far


def test_a_death_save_can_have_disadvantage():
    assert start(DYING | {"disadvantage_on": ["death"]}, death=[15, 5]).failures == 1
