"""A party that lives in one file, and is saved back onto it after each fight."""

import json
from difflib import ndiff
from pathlib import Path
from random import Random

import pytest
from starters import SYSTEMS

import thwack
from thwack.fight import Fight
from thwack.systems import find_system

PARTY = """\
# Our heroes.
system = "sagas"

[effects.curse]               # until lifted
add = { defense = -1 }

[creatures.ana]
side = "party"
"Max HP" = 30                 # level 3
defense = 15
threshold = 99
counters = { grenades = 2 }
attacks.grenade = { damage = "4d6", spends = "grenades" }
actions.medpac = { heal = 5, uses = 1 }

# Her brother.
[creatures.bo]
like = "ana"

# The droid was hurt last week.
[creatures.cy]
side = "party"
hp = 20
defense = 12
threshold = 99
"""
AMBUSH = """\
system = "sagas"
include = ["party.toml"]
effects.venom = { damage = 1, lasts = 5 }

[creatures.rat]
side = "foes"
count = 2
hp = 9
defense = 9
threshold = 99
attacks.bite = { damage = 2, inflicts = "venom" }
"""


def write(name, text):
    Path(name).write_bytes(text.encode())


def read(name):
    return Path(name).read_bytes().decode()


def changes(before, after):
    return [line for line in ndiff(before.splitlines(), after.splitlines()) if line[0] in "+-"]


@pytest.fixture
def fight():
    write("party.toml", PARTY)
    write("ambush.toml", AMBUSH)
    return Fight.start("ambush.toml", seed=1)


def test_two_fights_with_a_rest_between(fight, run):
    fight.attack("ana", "rat-1", dice={"attack": [2]})
    fight.attack("rat-1", "ana", dice={"attack": [19]})
    run("effect", "cy", "curse")
    run("damage", "cy", 5)
    assert "With --force" in run("save", "party.toml", status=2)
    assert run("save", "party.toml", "--force").splitlines() == [
        "Saved 3 creatures to party.toml.",
        "Changed in party.toml: ana, bo, cy.",
        f"Not of this roster, so left out: {', '.join(name for name in fight.order if 'rat' in name)}.",
    ]
    wounded = PARTY.replace(
        "uses = 1 }\n",
        'uses = 1 }\nhp = 28\nused_up = { grenades = 1 }\neffects = { venom = { damage = "1", lasts = 5 } }\n',
    )
    wounded = wounded.replace('"ana"\n', '"ana"\nhp = 30\nused_up = { grenades = 0 }\neffects = []\n')
    assert read("party.toml") == wounded.replace("hp = 20", "hp = 15") + 'max_hp = 20\neffects = ["curse"]\n'

    second = Fight.start("ambush.toml", seed=1, initiative={"cy": 20})
    for name in ("ana", "bo", "cy"):
        assert second.creature(name).summary() == fight.creature(name).summary()
    assert [second.creature(name).left_of("grenades") for name in ("ana", "bo")] == [1, 2]
    run("rest", "long")
    run("heal", "party", 30)
    second.save("party.toml", force=True)
    rested = thwack.load("party.toml")
    assert [one.summary() for one in rested.creatures.values()] == ["30/30 hp", "30/30 hp", "20/20 hp, curse"]
    assert read("party.toml").startswith(PARTY[: PARTY.index("# Her brother")])
    assert "venom" not in read("party.toml")


def test_a_fight_that_changed_nothing_changes_nothing(fight, run):
    run("reveal", "ana")
    run("initiative", "bo=3")
    assert (fight.save("party.toml", force=True).changed, read("party.toml")) == ({}, PARTY)


def test_the_fights_edits_are_saved_and_the_files_own_are_kept(fight, run):
    run("set", "bo", "defense=16", "grenade.bonus=2")
    run("damage", "bo", 4)
    edited = PARTY.replace("= 30 ", "= 36 ").replace("4d6", "5d6") + "\n[creatures.di]\nhp = 1\n"
    write("party.toml", edited)
    fight.save("party.toml", force=True)
    assert changes(edited, read("party.toml")) == [
        "+ defense = 16",
        "+ hp = 26",
        "+ attacks = { grenade = { bonus = 2 } }",
    ]
    assert thwack.load("party.toml").creature("ana").gauges() == {"hp": (36, 36)}


def test_a_restored_value_keeps_its_line_if_that_has_a_comment(run):
    text = 'system = "sagas"\n[creatures.a]\nmax_hp = 9\nhp = 3  # bitten\ncondition = 2\n'
    write("party.toml", text)
    run("start", "party.toml")
    run("set", "a", "hp=9", "condition=0")
    run("save", "party.toml", "--force")
    assert read("party.toml") == text.replace("hp = 3", "hp = 9").replace("condition = 2\n", "")


@pytest.mark.parametrize(
    "creature",
    [
        "creatures.a = { max_hp = 9 } # kept\n",
        "creatures = { a = { max_hp = 9 } } # kept\n",
        "[CREATURES]\na.max_hp = 9 # kept\na.attacks.x.damage = 1\n",
        "[creatures.a]\n  max_hp = 9\n\n  # kept\n  [creatures.a.attacks.x]\n  damage = 1\n",
        "[creatures.a.attacks.x]\n[house] # kept\n[creatures.a]\nmax_hp = 9",
        "[creatures.a]\nmax_hp = 9\nnotes = '''\n# kept\n'''\n[creatures.a.resistance]\nfire = 1\n",
    ],
)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_any_layout_is_kept(run, creature, mark, newline):
    text = mark + f'system = "sagas"\n{creature}'.replace("\n", newline)
    write("party.toml", text)
    run("start", "party.toml")
    run("set", "a", "hp=4", "resistance.cold=2")
    run("add", "a", "--as", "New one", "side=party")
    run("save", "party.toml", "--force")
    after, saved = read("party.toml"), thwack.load("party.toml")
    assert (saved.creature("a").hp, saved.creature("a").resistance["cold"], saved.creature("new one").hp) == (4, 2, 9)
    assert after.startswith(f'{mark}system = "sagas"{newline}')
    assert "# kept" in after
    assert after.count("\n") == after.count(newline)
    if "{" not in creature:
        assert [line for line in changes(text, after) if line[0] == "-"] == []


def test_saving_onto_the_encounter_follows_the_party_into_its_file_and_parts_the_copies(fight, run):
    run("damage", "cy", "rat-2", 9)
    for _ in range(2):
        fight.save("ambush.toml", force=True)
        assert changes(PARTY, read("party.toml")) == ["- hp = 20", "+ hp = 11", "+ max_hp = 20"]
        assert read("ambush.toml").startswith(AMBUSH.replace("count = 2", "count = 0"))
    again = Fight.start("ambush.toml")
    assert {name: again.creature(name).hp for name in again.order} == {
        "ana": 30,
        "bo": 30,
        "cy": 11,
        "rat-1": 9,
        "rat-2": 0,
    }


def test_foes_in_an_included_file_are_left_as_they_are(fight, run):
    write("session.toml", 'system = "sagas"\ninclude = ["ambush.toml"]\n')
    run("damage", "rat-1", 3)
    run("set", "rat-2", "side=party", "hp=1")
    assert sorted(fight.save("session.toml", force=True).left_out) == ["rat-1", "rat-2"]
    assert read("ambush.toml") == AMBUSH


def test_a_recruit_brings_the_effects_that_it_needs_and_nobody_is_lost(fight, run):
    run("set", "rat-1", "side=party")
    run("damage", "cy", 25)
    run("remove", "bo")
    fight.save("party.toml", force=True)
    party = thwack.load("party.toml")
    assert list(party.creatures) == ["ana", "bo", "cy", "rat-1"]
    assert party.creature("cy").gauges() == {"hp": (-5, 20)}
    assert party.attack("rat-1", "bo", dice={"attack": [19]}).target.active_effects["venom"].effect.lasts == 5


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("options", [{}, {"side": "party"}])
def test_an_encounters_own_ally_stays_out_of_the_partys_file(count, options):
    write("party.toml", PARTY)
    fight = started(f'{AMBUSH}[creatures.guide]\nlike = "cy"\ncount = {count}\n', "ambush.toml")
    fight.damage("party", 3)
    assert sorted(fight.save("party.toml", force=True, **options).creatures) == ["ana", "bo", "cy"]
    assert sorted(Fight.start("ambush.toml").order) == sorted(fight.order)


def test_clocks_and_effects_made_on_the_spot_carry_over(fight, run):
    run("effect", "cy", "aid", "max_hp+=5", "--lasts", 3)
    run("effect", "cy", "marked")
    run("effect", "cy", "curse", "--lasts", 9)
    run("heal", "cy", 4)
    for _ in range(10):
        fight.next()
    for path in ("party.toml", "new.toml", "new.csv"):
        fight.save(path, force=True)
        saved = thwack.load(path).creature("cy")
        assert saved.state() == fight.creature("cy").state()
        assert (saved.gauges(), saved.active_effects["aid"].left) == ({"hp": (24, 25)}, 1)


def test_json_and_a_sheet_that_thwack_wrote_keep_their_other_creatures(fight, run):
    table = {"system": "sagas", "creatures": {"ana": {"max_hp": 30}, "zed": {"like": "ana", "hp": 7}}}
    write("party.json", json.dumps(table, indent=4) + "\n")
    fight.save("party.csv")
    run("damage", "ana", 3)
    run("remove", "bo", "cy")
    for path in ("party.json", "party.csv"):
        fight.save(path, force=True)
    table["creatures"]["ana"]["hp"] = 27
    assert read("party.json") == json.dumps(table, indent=4) + "\n"
    assert [thwack.load("party.csv").creature(name).hp for name in ("ana", "bo")] == [27, 30]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("party.toml", PARTY + "oops", "cannot be read"),
        ("party.toml", PARTY.replace("defense = 12", "defence = 12"), "Did you mean 'defense'"),
        ("party.toml", 'system = "rise"\ncreatures.a.hp = 1', "It is a roster for rise"),
        ("party.csv", "system,sagas\nName,HP,Page\nana,30,12\n", "would lose its layout"),
    ],
)
def test_a_roster_that_cannot_be_brought_up_to_date_is_kept_unless_replaced(fight, run, name, text, message):
    write(name, text)
    run("damage", "ana", 3)
    assert message in run("save", name, "--force", status=2)
    assert read(name) == text
    run("save", name, "--replace")
    assert thwack.load(name).creature("ana").hp == 27


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_starter_keeps_its_comments_and_takes_on_a_fights_state(system):
    text, chance = find_system(system).starter.read_text("utf-8"), Random(1)
    write("party.toml", text)
    fight = Fight.start("party.toml", seed=chance)
    for _ in range(4):
        for name in fight.order:
            if (one := fight.creature(name)).can_act and one.attacks:
                target = chance.choice([other for other in fight.order if fight.creature(other).side != one.side])
                fight.attack(name, target, using=next(iter(one.attacks)), override=True, seed=chance)
        fight.save("party.toml", force=True)
        saved = thwack.load("party.toml").creatures
        for name, one in fight.survivors(fallen=True).creatures.items():
            if name in saved:
                assert (saved[name].own_state(), saved[name].summary()) == (one.own_state(), one.summary())
    comments = [line.partition("#")[2] for line in text.splitlines() if "#" in line]
    assert [line.partition("#")[2] for line in read("party.toml").splitlines() if "#" in line] == comments
    assert read("party.toml") != text


def test_a_name_is_found_in_letters_of_any_width_and_keeps_its_stored_key():
    from thwack.fight.state import slot_of

    fight = Fight.start({"system": "sagas", "creatures": {"Orc²": {"hp": 5}}})
    assert (fight.creature("orc2").name, slot_of("Orc²")) == ("Orc²", "creature:orc²")


def test_shorthand_stays_shorthand(run):
    text = """\
system = "5e"

[creatures.ana]
side = "party"
class = "cleric"              # of the dawn
level = 3
ac = 16
modifiers = { wis = 3, con = 1, str = 1 }
weapons = ["mace"]
spells = ["bless", "cure wounds"]
"""
    write("party.toml", text)
    run("start", "party.toml")
    run("do", "ana", "bless")
    run("set", "ana", "hp=5")
    run("save", "party.toml", "--force")
    assert read("party.toml").startswith(text)
    assert [line.split()[0] for line in read("party.toml").removeprefix(text).splitlines()] == [
        "hp",
        "used_up",
        "effects",
    ]
    assert thwack.load("party.toml").creature("ana").summary() == Fight().creature("ana").summary()
    write("older.toml", read("party.toml").replace("level = 3", "level = 5"))
    assert thwack.load("older.toml").creature("ana").gauges() == {"hp": (5, 9 + 4 * 6)}
    run("rest", "long")
    run("save", "party.toml", "--force")
    assert read("party.toml") == text
    write("party.toml", text.replace("level = 3", "level = 5"))
    run("save", "party.toml", "--force")
    assert read("party.toml") == text.replace("level = 3", "level = 5")


def test_an_unseen_creature_is_still_unseen_in_the_file_that_it_came_from(tmp_path):
    path = tmp_path / "both.toml"
    path.write_text('system = "sagas"\n[creatures.spy]\nmax_hp = 9\n[creatures.ghost]\nmax_hp = 9\nhidden = "unseen"\n')
    fight = Fight.start(path)
    fight.hide("spy")
    fight.reveal("ghost")
    fight.save(path, force=True)
    assert Fight.start(path).show(players=True)["order"] == []


@pytest.mark.parametrize("updating", [False, True])
def test_a_saved_spell_keeps_its_caster_or_ends(squad_fight, tmp_path, updating):
    fight, path = squad_fight(), tmp_path / "next.toml"
    if updating:
        fight.save(path, side="party")
    fight.do("ana", "bless", "bo")
    fight.effect(["ana", "bo"], "blessed", source="rat")
    fight.save(path, side="party", force=updating)
    after = Fight.start(path)
    assert [[*after.creature(name).active_effects] for name in ("ana", "bo")] == [[], ["blessed"]]
    after.damage("ana", 30)
    assert not after.creature("bo").active_effects
    assert not Fight.start(path, creatures="bo").creature("bo").active_effects


@pytest.mark.parametrize("name", ["monk", "paladin", "druid", "fighter", "rogue"])
@pytest.mark.parametrize("edit", [{}, {"features+": "evasion", "resists+": "fire"}])
def test_a_saved_character_still_follows_its_level(name, edit):
    own = f'system = "5e"\n[creatures.a]\nclass = "{name}"\nlevel = 6\nac = 15\nspells = ["divine smite"]\n'
    Path("saved.toml").write_text(own)
    fight = Fight.start("saved.toml", ":memory:")
    if edit:
        fight.edit("a", edit)
    fight.save("saved.toml", force=True)
    Path("saved.toml").write_text(Path("saved.toml").read_text().replace("level = 6", "level = 14"))
    Path("raised.toml").write_text(own.replace("level = 6", "level = 14"))
    raised = Fight.start("raised.toml", ":memory:")
    if edit:
        raised.edit("a", edit)
    saved, wanted = thwack.load("saved.toml").creatures["a"], raised.creature("a")
    assert (saved.held_features, saved.counters, saved.resists) == (
        wanted.held_features,
        wanted.counters,
        wanted.resists,
    )


def test_an_effect_from_two_sources_is_saved_in_place():
    Path("two.toml").write_text(
        'system = "5e"\n[creatures.ana]\nac = 10\nmax_hp = 90\n[creatures.croc]\nlike = "crocodile"\ncount = 2\n'
    )
    fight = Fight.start("two.toml", ":memory:")
    for name in ("croc-1", "croc-2"):
        fight.attack(name, "ana", hit=True, damage=5)
    fight.save("two.toml", force=True)
    [held] = thwack.load("two.toml").creatures["ana"].active_effects.values()
    assert [one.source for one in held.by_source()] == ["croc-1", "croc-2"]


def test_one_that_is_like_a_healed_creature_follows_it_again(run):
    text = 'system = "5e"\n[creatures.a]\nclass = "fighter"\nlevel = 5\nac = 9\n[creatures.b]\nlike = "a"\nlevel = 7\n'
    write("party.toml", text)
    for action in ("damage", "heal"):
        run("start", "party.toml")
        run(action, "a", 20)
        run("save", "party.toml", "--force")
    assert read("party.toml") == text


FIGHTER = (
    'system = "5e"\n[creatures.ana]\nside = "party"\nclass = "fighter"\nlevel = 5\nac = 16\nweapons = ["longsword"]\n'
)


def started(text, name="a.toml"):
    write(name, text)
    return Fight.start(name, ":memory:", seed=1)


def saved(fight, name="a.toml"):
    fight.save(name, force=True)
    return thwack.load(name)


@pytest.mark.parametrize("edit", [{"ac": 61}, {"level": 6}, {"longsword.bonus": 9}])
def test_a_stat_that_is_put_back_after_a_save_is_saved_again(edit):
    fight = started(FIGHTER)
    before = fight.creature("ana")
    fight.edit("ana", edit)
    saved(fight)
    fight.undo()
    fight.next()
    after = saved(fight).creatures["ana"]
    assert (after.ac, after.level, after.attacks) == (before.ac, before.level, before.attacks)


@pytest.mark.parametrize(
    ("own", "edit"),
    [
        ("fighter", {"weapons": ["greataxe"]}),
        ("fighter", {"level": 4}),
        ("fighter", {"level": 11}),
        ("fighter", {"class": "paladin"}),
        ("druid", {"level": 8}),
    ],
)
def test_what_a_character_loses_in_a_fight_is_not_written_back(own, edit):
    fight = started(FIGHTER.replace("fighter", own))
    fight.edit("ana", edit)
    assert saved(fight).creatures["ana"].usable() == fight.creature("ana").usable()
    assert "attacks" not in read("a.toml")


@pytest.mark.parametrize(
    ("own", "used", "edit", "lost"),
    [
        ('"druid"', ["wild shape"], ("level = 5", "level = 9"), ["black_bear_shape"]),
        ('"druid"', ["wild shape"], ("druid", "fighter"), ["wild_shapes", "black_bear_shape"]),
        (
            '"cleric"\nspells = ["shield of faith"]',
            ["shield of faith", "bo"],
            ('"shield of faith"]', "]"),
            ["shield_of_faith"],
        ),
    ],
)
def test_what_a_character_no_longer_has_is_pointed_out_and_its_file_loads(own, used, edit, lost):
    fight = started(FIGHTER.replace('"fighter"', own) + '[creatures.bo]\nside = "party"\nac = 9\nhp = 9\n')
    fight.do("ana", *used)
    assert saved(fight).notices == []
    write("a.toml", read("a.toml").replace(*edit))
    roster = thwack.load("a.toml")
    assert [notice.split("'")[1] for notice in roster.notices] == lost
    assert not any(one.active_effects for one in roster.creatures.values())


def test_a_wounded_character_can_be_tried_at_a_lower_level():
    fight = started(FIGHTER)
    fight.damage("ana", 1)
    attacker = saved(fight).matchup("ana", ["ogre"], "longsword", {"attacker.level": 1}).attacker
    assert attacker.hp == attacker.max_hp == 10


def test_a_character_that_has_spent_something_can_change_its_class_in_a_fight():
    fight = started(FIGHTER)
    fight.edit("ana", {"uses.second wind": 0})
    fight.edit("ana", {"class": "rogue"})
    assert fight.creature("ana").used_up == {}


@pytest.mark.parametrize(("count", "harm"), [(1, 0), (2, 0), (2, 3)])
def test_a_copy_that_joins_the_party_is_saved_as_one_more(count, harm):
    fight = started(f"{FIGHTER}count = {count}\n")
    before = set(fight.order)
    fight.add("ana", 1)
    fight.damage(set(fight.order).difference(before).pop(), harm)
    saved(fight)
    pools = [sorted(one.creature(name).hp for name in one.order) for one in (fight, Fight.start("a.toml", ":memory:"))]
    assert pools[0] == pools[1]


def test_the_partys_file_never_comes_to_need_an_encounters_definitions():
    write("p.toml", FIGHTER)
    text = 'system = "5e"\ninclude = ["p.toml"]\neffects.hexed.add.ac = -2\nfeatures.gift.add.ac = 1\n'
    fight = started(text, "e.toml")
    fight.effect("ana", "hexed")
    fight.edit("ana", {"features+": "gift"})
    assert saved(fight, "e.toml").creatures["ana"].ac == thwack.load("p.toml").creatures["ana"].ac == 15


def test_a_feature_that_is_gained_does_not_pass_to_one_that_is_like_its_owner():
    fight = started(f'{FIGHTER}[creatures.bo]\nlike = "ana"\n[features.gift]\nadd.ac = 1\n')
    fight.edit("ana", {"features+": "gift"})
    assert [one.ac for one in saved(fight).creatures.values()] == [17, 16]


@pytest.mark.parametrize("seed", range(8))
def test_the_files_hold_the_party_after_every_save_of_a_random_evening(seed):
    chance = Random(seed)
    own = FIGHTER.replace("fighter", chance.choice(["fighter", "paladin", "druid", "monk"]))
    write("p.toml", own + chance.choice(["", "count = 2\n", '[creatures.bo]\nlike = "ana"\n']))
    fight = started('system = "5e"\ninclude = ["p.toml"]\neffects.hexed.add.ac = -1\n', "e.toml")
    actions = [
        lambda name: fight.edit(name, {"level": chance.randint(1, 12)}),
        lambda name: fight.edit(name, {"weapons": [chance.choice(["mace", "longbow"])], "ac": chance.choice([15, 16])}),
        lambda name: fight.damage(name, 3),
        lambda name: fight.effect(name, "hexed"),
        lambda name: fight.add("ana", 1),
    ]

    def figures(creatures):
        return sorted((one.level, one.ac, one.hp, sorted(one.usable())) for one in creatures for _ in range(one.count))

    for _ in range(5):
        chance.choice(actions)(chance.choice(fight.order))
        saved(fight, chance.choice(["p.toml", "e.toml"]))
        assert figures(thwack.load("e.toml").creatures.values()) == figures(map(fight.creature, fight.order))
