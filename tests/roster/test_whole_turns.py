"""What a roster may say of whole turns, and the one message that each mistake gets."""

import os
import time
from pathlib import Path

import pytest

import thwack
from thwack import RosterError
from thwack.roster.writing import write_roster

TROOPER = {
    "side": "foes",
    "count": 4,
    "max_hp": 10,
    "defense": 16,
    "threshold": 12,
    "resistance": {"energy": 3},
    "notes": 'They flee,\nshouting "run" ; once the sergeant falls.',
    "counters": {"grenades": 1},
    "tactics": ["medpac if ally_down", "grenade if foes >= 2 and round <= 3", "volley"],
    "attacks": {
        "rifle": {"damage": "3d8", "bonus": 4, "kind": "ranged"},
        "grenade": {"damage": "4d6", "targets": 3, "spends": "grenades", "inflicts": "on fire"},
    },
    "actions": {
        "volley": {"does": ["rifle", "rifle"]},
        "medpac": {"heal": "2d6", "uses": 1},
        "duck": {"grants": "cover", "on": "self", "cost": "swift"},
    },
}
EFFECTS = {
    "cover": {"add": {"defense": 5}, "lasts": 1, "ends": "turn_start"},
    "on fire": {"damage": "1d6 fire", "lasts": 3},
    "aid": {"add": {"max_hp": 5}},
    "drained": {"add": {"max_hp": -4}},
}


def load(effects=None, **creatures):
    creatures = {"trooper": TROOPER} | creatures
    return thwack.load({"system": "sagas", "effects": EFFECTS | (effects or {}), "creatures": creatures})


def sergeant(**fields):
    return load(sergeant={"like": "Trooper", **fields}).creature("sergeant")


def test_like_merges_tables_by_key_and_leaves_count():
    one = sergeant(max_hp=30, resistance={"cold": 1}, counters={"grenades": 2}, attacks={"Rifle": {"bonus": 9}})
    assert (one.hp, one.count, one.defense, one.side) == (30, 1, 16, "foes")
    assert (one.resistance, one.counters) == ({"energy": 3, "cold": 1}, {"grenades": 2})
    assert (str(one.attacks["rifle"].damage), one.attacks["rifle"].bonus) == ("3d8", 9)
    assert list(one.usable()) == ["rifle", "grenade", "volley", "medpac", "duck"]


def test_like_replaces_lists_and_may_unset_a_field():
    one = sergeant(tactics=["rifle"], side="none", actions={"medpac": {"uses": "none"}})
    assert (one.tactics, one.side, one.roster_actions["medpac"].uses) == (("rifle",), None, None)


@pytest.mark.parametrize(("base", "hp", "pool"), [("hp", 30, (30, 30)), ("hp", 5, (5, 5)), ("max_hp", 5, (5, 10))])
def test_hp_alone_is_the_maximum_unless_the_original_gives_one(base, hp, pool):
    assert load(b={"like": "a", "HP": hp}, a={base: 10}).creature("b").gauges()["hp"] == pool


@pytest.mark.parametrize(
    ("side", "given", "is_character"), [("PCs", None, True), ("foes", None, False), ("party", False, False)]
)
def test_who_is_a_character(side, given, is_character):
    assert sergeant(side=side, character=given).is_character is is_character


def test_full_width_letters_read_as_plain_ones():
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in "MAX_HP")
    assert load(a={wide: 7}).creature(chr(0xFF41)).max_hp == 7


@pytest.mark.parametrize(
    ("fields", "pool"),
    [
        ({"effects": ["aid"]}, (10, 15)),
        ({"effects": ["aid"], "hp": 14}, (14, 15)),
        ({"effects": ["drained"]}, (6, 6)),
        ({"effects": ["drained"], "hp": 2}, (2, 6)),
    ],
)
def test_a_pool_keeps_within_what_effects_make_its_maximum(fields, pool):
    roster = load(a={"like": "trooper", **fields})
    assert roster.creature("a").gauges()["hp"] == pool
    assert roster.matchup("trooper", ["a"], "rifle", {"target.defense": 1}).targets[0].gauges()["hp"] == pool


def test_a_pool_falls_back_when_the_effect_that_raised_it_is_edited_away():
    roster = load(a={"like": "trooper", "effects": ["aid"], "hp": 14})
    assert roster.matchup("trooper", ["a"], "rifle", {"target.effects": []}).targets[0].gauges()["hp"] == (10, 10)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"like": "troper"}, "like: There is no creature 'troper'. Did you mean 'trooper'?"),
        ({"like": "sergeant"}, "like: It loops: sergeant → sergeant."),
        ({"like": ["trooper"]}, "like: a list is not text."),
        ({"count": 1001}, "count: 1001 is too high."),
        ({"tactics": ["voley"]}, "tactics: There is no attack or action 'voley'. Did you mean 'volley'?"),
        ({"tactics": ["volley if ally_dwn"]}, "tactics: There is no condition 'ally_dwn'. Did you mean 'ally_down'?"),
        ({"tactics": ["volley if foes >= x"]}, "tactics: There is no condition 'foes >= x'. Did you mean 'foes >= N'"),
        ({"tactics": ["volley if"]}, "tactics: There is no condition ''. Choose from ally_down"),
        ({"tactics": ["rifle or grenade"]}, "tactics: In 'rifle or grenade', `or` joins attacks with the same cost"),
        ({"targeting": "weakst"}, "targeting: 'weakst' is not a choice here. Did you mean 'weakest'?"),
        ({"effects": ["covr"]}, "effects: There is no effect 'covr'. Did you mean 'cover'?"),
        ({"effects": {"covr": {"left": 1}}}, "effects: There is no effect 'covr'. Did you mean 'cover'?"),
        ({"effects": {"cover": {"left": 2}}}, "effects.cover.left: 2 is too high."),
        ({"effects": 3}, "effects: 3 is not a list"),
        ({"effects": {f"e{n}": {} for n in range(51)}}, "effects: There are 51, and the limit for one creature is 50"),
        ({"effects": ["aid"], "hp": 16}, "hp: 16 is above max_hp, which is 15."),
        ({"effects": ["cover"], "hp": 11}, "hp: 11 is above max_hp, which is 10."),
        ({"short_rest": ["grenads"]}, "short_rest: There is no counter, attack or action 'grenads'. Did you mean"),
        (
            {"used_up": {"medpack": 1}},
            "used_up: sergeant has no counter or limited use 'medpack'. Did you mean 'medpac'",
        ),
        ({"counters": {"medpac": 2}}, "counters: 'medpac' also names something with limited uses."),
        ({"attacks": {"rifle": {"spends": "grenads"}}}, "attacks.rifle.spends: sergeant has no counter 'grenads'. Did"),
        ({"attacks": {"rifle": {"inflicts": "covr"}}}, "attacks.rifle.inflicts: There is no effect 'covr'. Did you"),
        ({"attacks": {"rifle": {"recharge": 7}}}, "attacks.rifle.recharge: 7 is too high."),
        ({"attacks": {"rifle": {"cost": "reacton"}}}, "attacks.rifle.cost: 'reacton' is not a choice here. Did you"),
        (
            {"attacks": {str(n): {} for n in range(199)}},
            "attacks: With those that it takes from elsewhere there are 201",
        ),
        ({"actions": {"duck": {"grants": "covr"}}}, "actions.duck.grants: There is no effect 'covr'. Did you mean"),
        ({"actions": {"rifle": {"heal": 1}}}, "actions.rifle: It is also the name of an attack."),
        ({"actions": {"wait": {}}}, "actions.wait: An action needs `does`, `heal` or `grants`."),
        (
            {"actions": {"a": {"does": ["b"]}, "b": {"does": ["rifel"]}}},
            "actions.b.does: There is no attack or action 'rifel'. Did you mean 'rifle'?",
        ),
        ({"actions": {"a": {"does": ["b"]}, "b": {"does": ["A"]}}}, "actions.a.does: It loops: a → b → a."),
    ],
)
def test_a_mistake_in_a_creature(fields, message):
    with pytest.raises(RosterError) as caught:
        sergeant(**fields)
    assert str(caught.value).startswith(f"creatures.sergeant.{message}")


@pytest.mark.parametrize(
    ("effect", "message"),
    [
        ({"add": {"defence": 1}}, "add.defence: There is no field 'defence'. Did you mean 'defense'?"),
        ({"add": {"bonus": 1}}, "add.bonus: It is a field of attacks. Did you mean 'attack.bonus'?"),
        ({"add": {"attack": {"kind": "ranged"}}}, "add.attack.kind: It is one of "),
        ({"add": {"defense": "1d4"}}, "add.defense: '1d4' is not a whole number"),
        ({"add": {"hp": 5}}, "add.hp: An effect changes stats, and this is state."),
        ({"set": {"count": 5}}, "set.count: An effect changes the game's own stats"),
        ({"set": {"defense.x": 5}}, "set.defense.x: defense is not a table"),
        ({"set": {"attack.inflicts": "covr"}}, "set.attack.inflicts: There is no effect 'covr'. Did you mean 'cover'?"),
        ({"ends": "turn_ends"}, "ends: 'turn_ends' is not a choice here. Did you mean 'turn_end'?"),
        ({"lasts": -1}, "lasts: -1 is too low."),
    ],
)
def test_a_mistake_in_an_effect_that_nobody_uses(effect, message):
    with pytest.raises(RosterError) as caught:
        load({"x": effect})
    assert str(caught.value).startswith(f"effects.x.{message}")


def nested(depth, width):
    names = ["rifle", *(f"a{n}" for n in range(depth))]
    return {name: {"does": [names[n]] * width} for n, name in enumerate(names[1:])}


def chain(length):
    return {"c0": {"hp": 1}} | {f"c{n}": {"like": f"c{n - 1}"} for n in range(1, length)}


@pytest.mark.parametrize("order", [dict, lambda table: dict(reversed(table.items()))], ids=["in order", "reversed"])
def test_limits_hold_in_any_order_and_are_refused_quickly(order):
    started = time.process_time()
    assert sergeant(actions=order(nested(5, 1))) and sergeant(actions=nested(1, 100)) and load(**order(chain(20)))
    for depth, width, message in [(6, 1, "limit of 5"), (190, 1, "limit of 5"), (190, 200, "100"), (4, 4, "100")]:
        with pytest.raises(RosterError, match=message):
            sergeant(actions=order(nested(depth, width)))
    for length in (21, 5000):
        with pytest.raises(RosterError, match=r"like: The chain .* limit of 20"):
            load(**order(chain(length)))
    big = {"attacks": {"x": {}}, "actions": {f"a{n}": {"does": ["X"] * 100} for n in range(200)}}
    with pytest.raises(RosterError, match="limit of 200,000"):
        load(big=big, **{f"c{n}": {"like": "big"} for n in range(5000)})
    assert time.process_time() - started < 10


class TestInclude:
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)

    def load(self, **files):
        for name, text in files.items():
            Path(f"{name}.toml").write_text(text if "system" in text else f'system = "sagas"\n{text}')
        return thwack.load(f"{next(iter(files))}.toml")

    def test_creatures_and_effects_come_from_beside_the_including_file(self):
        Path("camp").mkdir()
        Path("camp/party.toml").write_text('include = "../effects.toml"\ncreatures.ana = { hp = 9, effects = ["x"] }')
        roster = self.load(
            a='include = ["camp/party.toml", "effects.toml"]\ncreatures.b.like = "ana"', effects="[effects.x]"
        )
        assert {name: (one.hp, *one.active_effects) for name, one in roster.creatures.items()} == {
            "ana": (9, "x"),
            "b": (9, "x"),
        }
        assert thwack.load(roster.to_dict()).to_dict() == roster.to_dict()

    def test_house_rules_are_not_included_and_that_is_said(self):
        roster = self.load(a='include = ["b.toml"]', b='house.stun_steps = "usual"')
        assert roster.house.stun_steps == "extra"
        assert roster.notices == ["b.toml: Its house rules are not included. To use them, copy them into a.toml."]

    @pytest.mark.parametrize(
        ("own", "other", "message"),
        [
            ("", 'include = ["a.toml"]', "b.toml: include: It loops: a.toml → b.toml → a.toml."),
            ("", 'include = ["bb.toml"]', "b.toml: include: There is no file 'bb.toml'. Did you mean 'b.toml'?"),
            ("", 'include = ["."]', "b.toml: include: '.' is not an ordinary file."),
            ("", "include = 3", "b.toml: include: 3 is not a list of files"),
            ("", f"include = {['c.toml'] * 101}", "b.toml: include: It names 101 files, and the limit is 100."),
            ("", 'system = "rise"', "b.toml: system: It is included by a roster for sagas"),
            ("", "creatures.x.defence = 1", "b.toml: creatures.x: There is no field 'defence'."),
            ('creatures.y.like = "x"', 'creatures.x.tactics = ["z"]', "b.toml: creatures.x.tactics: "),
            ('creatures.y.like = "x"', 'creatures.x.like = "y"', "a.toml: creatures.y.like: It loops: x → y → x."),
            ("creatures.X.hp = 1", "creatures.x.hp = 1", "a.toml: creatures.X: It is also in b.toml."),
            ("effects.x.lasts = 1", "effects.x.lasts = 2", "a.toml: effects.x: b.toml defines it differently."),
        ],
    )
    def test_a_mistake_names_the_file_that_it_is_in(self, own, other, message):
        with pytest.raises(RosterError) as caught:
            self.load(a=f'include = ["b.toml"]\n{own}', b=other)
        assert str(caught.value).startswith(message)

    def test_depth_and_size_are_limited(self):
        with pytest.raises(RosterError, match="10 deep"):
            self.load(**{f"f{n}": f'include = ["f{n + 1}.toml"]' for n in range(12)})
        Path("big.toml").touch()
        os.truncate("big.toml", 20_000_000)
        with pytest.raises(RosterError, match="limit of 20 MB"):
            self.load(a='include = ["b.toml", "big.toml"]', b="")

    @pytest.mark.parametrize("key", ["include", "INCLUDE"])
    def test_content_cannot_name_a_file(self, key):
        from thwack.web.work.editor import import_file

        self.load(b="creatures.x.hp = 1")
        for read in (
            lambda: thwack.load({"system": "sagas", key: ["b.toml"]}),
            lambda: import_file(f'system = "sagas"\n{key} = ["b.toml"]'.encode(), "a.toml"),
            lambda: import_file(f"system,sagas\n{key},b.toml\nname,hp\ny,1".encode(), "a.csv"),
        ):
            with pytest.raises(RosterError, match="Only a roster that is read from a file can include"):
                read()


@pytest.mark.parametrize("ending", [".toml", ".json", ".csv"])
def test_everything_is_written_and_read_back(ending, tmp_path):
    effects = {
        "hide and seek": {},
        "keen": {"set": {"attack": {"kind": "ranged", "stun": True}}, "add": {"attack.damage": "1d6", "level": "+1"}},
        "warded": {"add": {"resistance": {"fire": 2}, "negates": ["ion", "cold"]}, "secret": True, "notes": "- a\n\tb"},
    }
    veteran = {
        "like": "trooper",
        "character": True,
        "hidden": "unseen",
        "initiative": "1d20+3.5",
        "legendary": 2,
        "hp": 13,
        "short_rest": ["medpac", "Cut/Thrust, v1.5"],
        "tactics": [],
        "effects": {"aid": {}, "on fire": {"left": 2}, "cover": {"lasts": "none"}, "dazed": {"add": {"defense": -2}}},
        "used_up": {"grenades": 1, "cut/thrust, v1.5": 1, "cut/thrust, v1.5_recharge": 1},
        "attacks": {"Cut/Thrust, v1.5": {"damage": "1d4+2[str]", "uses": 2, "recharge": 5, "notes": "Reach."}},
        "actions": {"feint": {"does": ["Cut/Thrust, v1.5"], "grants": "hide and seek", "cost": "legendary"}},
    }
    roster = load(effects, veteran=veteran, medic={"hp": 3, "actions": {"aid": {"heal": 2, "notes": "Twice."}}})
    write_roster(roster, tmp_path / f"out{ending}")
    for back in (thwack.load(tmp_path / f"out{ending}"), thwack.load(roster.to_dict())):
        assert (back.house, back.creatures, back.notices) == (roster.house, roster.creatures, [])
