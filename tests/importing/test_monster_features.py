"""What monsters' reactions, auras and holds do in a fight, from the bestiary and from pasted blocks."""

import pytest
from stat_blocks import CLAW, CON_SAVE, HEADER, HIT, MELEE, lurker

import thwack
from thwack.systems import find_system

HERO = {"side": "party", "ac": 10, "max_hp": 200, "initiative": 1, "attacks": {"axe": {"bonus": 0, "damage": "1d100"}}}


@pytest.fixture
def fight(tmp_path):
    def start(monster, **hero):
        """`monster` is a name in the bestiary, or the entries of a block."""
        table = {"system": "5e", "creatures": {"foe": {"like": monster}}}
        if "." in monster:
            table = thwack.import_stat_blocks(text=f"{HEADER.replace('Marsh Lurker', 'Foe')}CR 4\n{monster}").table
        table["creatures"]["foe"] |= {"side": "foes", "initiative": 20}
        table["creatures"] |= {"hero": HERO | hero, "friend": HERO}
        return thwack.Fight.start(thwack.load(table), tmp_path / "one.fight")

    return start


def bestiary(monster, **hero):
    return thwack.load({"system": "5e", "creatures": {"foe": {"like": monster}, "hero": HERO | hero}})


def state(fight, name):
    return fight.creature(name)


@pytest.mark.parametrize(
    "parry",
    [
        "The lurker adds 3 to its AC against one melee attack that would hit it.",
        "Trigger: The lurker is hit by a melee attack roll. Response: The lurker adds 3 to its AC against that attack, "
        "possibly causing it to miss.",
    ],
)
def test_a_parry_turns_a_near_hit(parry):
    creature, _ = lurker(CLAW, f"Reactions\nFend. {parry}")
    roster = thwack.load({"system": "5e", "creatures": {"foe": creature, "hero": HERO}})
    assert [roster.attack("hero", "foe", dice={"attack": [face]}).hit for face in (16, 17)] == [False, True]


def test_other_damage_follows_from_the_case():
    def bites(**changes):
        return bestiary("swarm of rats").odds("foe", "hero", using="bites", set=changes).damage.mean

    assert bites(**{"foe.hp": 1}) < 0.6 * bites()


def test_a_charge_counts_when_it_is_named():
    roster, dice = bestiary("boar"), {"attack": [15], "damage": [6, 6]}
    charged = roster.attack("foe", "hero", dice=dice, features=["foe.gore charge"])
    assert (charged.damage, list(charged.target.active_effects)) == (13, ["prone"])
    assert roster.attack("foe", "hero", dice=dice | {"damage": [6]}).damage == 7


@pytest.mark.parametrize(("species", "paralyzed"), [("dwarf", True), ("wood elf", False)])
def test_a_ghoul_cannot_paralyze_an_elf(species, paralyzed):
    dice = {"attack": [15], **({"rider": [1]} if paralyzed else {})}
    result = bestiary("ghoul", species=species).attack("foe", "hero", using="claw", dice=dice)
    assert result.target.has_condition("paralyzed") == paralyzed


def test_a_second_failure_petrifies(fight):
    played = fight("medusa")
    played.do("foe", "petrifying gaze", ["hero"], dice={"save": [1]})
    assert state(played, "hero").has_condition("restrained")
    while played.turn != "hero":
        played.next()
    played.next(dice={"hero.save": [1]})
    assert list(state(played, "hero").active_effects) == ["petrified"]


def test_one_who_saves_is_immune(fight):
    played = fight("mummy")
    played.do("foe", "dreadful glare", ["hero"], dice={"save": [20]})
    played.do("foe", "dreadful glare", ["hero"])
    assert list(state(played, "hero").active_effects) == ["immune_to_dreadful_glare"]


@pytest.mark.parametrize(
    ("monster", "attack", "fate"), [("mummy", "rotting fist", "dead"), ("phase spider", "bite", "stable")]
)
def test_what_becomes_of_one_who_is_dropped(monster, attack, fate):
    assert getattr(bestiary(monster, hp=1).attack("foe", "hero", using=attack, dice={"attack": [15]}).target, fate)


def test_swallowing(fight):
    played = fight("behir")
    played.do("foe", "constrict", ["hero"], dice={"save": [1]})
    played.do("foe", "swallow", ["hero"], dice={"save": [1, 1]})
    assert not state(played, "hero").has_condition("grappled")
    hp = state(played, "hero").hp, state(played, "friend").hp
    played.attack("friend", "hero")
    played.attack("hero", "friend")
    assert (state(played, "hero").hp, state(played, "friend").hp) == hp
    played.attack("hero", "foe", dice={"attack": [19, 19], "damage": [20]})
    assert state(played, "hero").out_of_reach
    played.attack("hero", "foe", dice={"attack": [19, 19], "damage": [10], "save": [1]})
    assert list(state(played, "hero").active_effects) == ["prone"]


def test_a_grapple_ends_with_the_grappler(fight):
    played = fight("giant crocodile")
    played.do("foe", "bite", ["hero"], dice={"attack": [15]})
    assert state(played, "hero").has_condition("grappled")
    played.attack("friend", "foe", dice={"attack": [19], "damage": [100]})
    assert not state(played, "hero").active_effects


def test_a_monster_that_can_hold_only_one_keeps_to_that_one(fight):
    hold = "and the target is grappled (escape DC 13). Until this grapple ends, the foe can't claw another target."
    played = fight(
        f"Actions\nMultiattack. The foe makes six claw attacks.\nClaw. {MELEE.replace('+6', '+30')}{HIT}, {hold}"
    )
    played.auto()
    assert sorted(state(played, name).hp < 200 for name in ("hero", "friend")) == [False, True]


def test_a_death_burst(fight):
    burst = f"When the foe dies, each creature within 10 feet of it must succeed on {CON_SAVE.replace('13', '30')}"
    played = fight(f"Pop. {burst} or take 9 fire damage.\nActions\n{CLAW}")
    played.attack("hero", "foe", dice={"attack": [19], "damage": [100]})
    assert (state(played, "foe").dead, state(played, "hero").hp) == (True, 191)


def test_an_aura_and_a_burning_hide(fight):
    played = fight(
        "Heat. At the end of each of its turns, each creature within 5 feet of it takes 4 fire damage. A creature that "
        f"hits the foe with a melee attack takes 3 fire damage.\nActions\n{CLAW}"
    )
    played.next()
    played.attack("hero", "foe", dice={"attack": [19], "damage": [1]})
    assert (state(played, "hero").hp, state(played, "friend").hp) == (193, 196)


def test_a_lich_has_its_shield_and_may_mix_its_attacks():
    lich = bestiary("lich").creatures["foe"]
    assert {"shield", "counterspell"} <= set(lich.held_features)
    assert ("paralyzing touch", "eldritch burst", "eldritch burst") in [
        one.does for one in lich.roster_actions.values()
    ]


def test_every_monster_has_its_speed_and_every_attack_its_distance():
    names = find_system("5e").bestiary
    for name in names.names():
        creature, _ = names.entry(name)
        assert "speed" in creature, name
        for attack in creature.get("attacks", {}).values():
            assert attack.keys() & {"reach", "range", "shape"} or "my grappled" in attack["target_if"], name


def test_what_could_not_change_a_fight_is_only_noted_and_what_harms_is_listed_first():
    traits = (
        "Gills. The lurker can breathe air and water.\nSly. It hides well.\nSplash. Those who mock it take 1d6 acid."
    )
    table = thwack.import_stat_blocks(text=f"{HEADER}CR 4\n{traits}").table["creatures"]["marsh lurker"]
    assert (table["not_played"], "Gills. " in table["notes"]) == (["Splash", "Sly"], True)


def test_spells_that_share_uses_have_no_more_together():
    creature, _ = lurker(CLAW, "Bonus Actions\nAid (3/Day). The lurker casts Bless or Healing Word (spell save DC 12).")
    assert (creature["counters"], [its["spends"] for its in creature["spells"].values()]) == ({"aid": 3}, ["aid"] * 2)


def test_spells_that_share_their_uses_draw_on_one_counter():
    roster = thwack.load({"system": "5e", "creatures": {"mage": {"like": "mage"}}})
    mage = roster.creatures["mage"]
    assert mage.counters == {"protective_magic": 3}
    assert [mage.held_features[name].spends for name in ("shield", "counterspell")] == [{"protective_magic": 1}] * 2
    with pytest.raises(thwack.ThwackError, match="wand"):
        thwack.load({"system": "5e", "creatures": {"mage": {"like": "mage", "spells": {"shield": {"spends": "wand"}}}}})


def test_uses_that_a_roster_counted_for_each_spell_come_off_the_counter_that_they_share():
    priest = {"like": "priest", "used_up": {"bless": 1, "healing_word": 1}}
    assert thwack.load({"system": "5e", "creatures": {"priest": priest}}).creatures["priest"].left_of("divine_aid") == 1
    warded = {"counters": {"ki": 2}, "actions": {"ward": {"grants": "ward", "spends": "ki"}}, "used_up": {"ward": 1}}
    effects = {"ward": {"when": "hit_by", "cancels": True, "uses": 3}}
    roster = thwack.load({"system": "5e", "effects": effects, "creatures": {"monk": warded}})
    assert roster.creatures["monk"].used_up == {"ward": 1}


def test_one_who_shakes_off_a_fear_is_immune_too(fight):
    played = fight(
        f"Actions\nRoar. Each creature within 30 feet must succeed on {CON_SAVE} or be frightened for 1 minute. "
        "It repeats the save at the end of each of its turns. If the save is successful or the effect ends for it, "
        "it is immune to the roar for 24 hours."
    )
    played.do("foe", "roar", ["hero"], dice={"save": [1]})
    while played.turn != "hero":
        played.next()
    played.next(dice={"hero.save": [20]})
    assert list(state(played, "hero").active_effects) == ["immune_to_roar"]


def test_a_barbed_hide_is_used_only_on_one_who_is_held(fight):
    played = fight("barbed devil")

    def next_round():
        return "\n".join(str(played.next()) for _ in range(3))

    assert "barbed hide" not in next_round()
    played.effect("hero", "grappled", source="foe")
    assert "barbed hide" in next_round()
    assert state(played, "hero").hp < state(played, "friend").hp == 200


def test_the_log_says_when_regeneration_stops(fight):
    played = fight("troll", attacks={"torch": {"damage": "3 fire"}})
    played.next()
    assert "stops regenerating" in str(played.attack("hero", "foe"))
    played.next()
    assert "does not regenerate this turn" in str(played.next())
    assert not state(played, "foe").regeneration_stopped
