"""What the tracker says of a creature, and of what it did."""

import pytest
from click.testing import CliRunner

import thwack
from thwack.cli import main
from thwack.fight.text import standing_text

SAGAS = {"max_hp": 30, "defense": 10, "threshold": 30, "attacks": {"rifle": {"damage": 5}}}


def fight_of(system, a, b, **sections):
    creatures = {"a": a | {"side": "party"}, "b": b | {"side": "foes"}}
    return thwack.Fight.start(thwack.load({"system": system, "creatures": creatures, **sections}), ":memory:", seed=1)


def test_a_shield_is_shown():
    assert "30/30 hp, shield 10" in standing_text(fight_of("sagas", SAGAS | {"shield": 10}, SAGAS).show())


def test_only_the_game_master_is_shown_the_segments_left():
    fight = fight_of("elemental", {"max_hp": 10, "lethal": 11, "segments_left": 7}, {"max_hp": 10})
    assert "segments left 7 (secret)" in standing_text(fight.show())
    assert "segments" not in standing_text(fight.show(players=True))


@pytest.mark.parametrize(
    ("effect", "words"), [("cover", "has cover"), ("prone", "is prone"), ("on fire", "is on fire")]
)
def test_a_creature_has_a_thing_and_is_a_state(effect, words):
    fight = fight_of("sagas", SAGAS, SAGAS)
    fight.effect("b", effect)
    assert fight.log(players=True)["entries"][-1]["events"][0]["headline"] == f"b {words}"


def test_one_that_has_lost_its_action_is_told_why_and_does_nothing():
    held = SAGAS | {"effects": ["cover", "held"]}
    fight = fight_of("sagas", held, SAGAS, effects={"held": {"loses_action": True}})
    with pytest.raises(thwack.RuleError, match=r"^a cannot attack this turn: held\.$"):
        fight.attack("a", "b")
    assert [fight.auto().heading for _ in "ab"] == ["a plays its turn (does nothing)", "b plays its turn (rifle)"]


def test_an_attack_on_one_that_is_immune_is_no_miss():
    fight = fight_of("rise", {"max_hp": 9, "attacks": {"x": {"damage": "1d6 fire"}}}, {"max_hp": 9, "immune": ["fire"]})
    assert fight.attack("a", "b").events[0]["headline"] == "Immune. b is unchanged"


def test_a_feature_that_turns_a_hit_says_what_it_changes():
    parry = {"when": "hit_by", "add": {"defenses": {"armor": 2}}}
    guard = {"max_hp": 9, "defenses": {"armor": 5}, "features": {"parry": parry}}
    entry = fight_of("rise", {"max_hp": 9, "attacks": {"x": {"damage": 1}}}, guard).attack(
        "a", "b", dice={"attack": [5]}
    )
    assert entry.events[0]["headline"] == "Miss. b's parry works"
    assert "b uses parry: armor defense +2." in str(entry)


def test_d6_damage_is_a_die_code_of_one_type():
    assert fight_of("d6", {"strength": "3D"}, {}).damage("a", "4D+1").detail == "4D+1"
    with pytest.raises(thwack.RosterError, match="Give each type an attack of its own"):
        fight_of("d6", {"attacks": {"x": {"damage": "2D energy + 1D physical"}}}, {})


@pytest.mark.parametrize(("scores", "is_told"), [([], True), (["--initiative", "a=3"], False)])
def test_an_order_that_was_not_rolled_is_pointed_out(tmp_path, scores, is_told):
    (roster := tmp_path / "two.toml").write_text('system = "elemental"\n[creatures.a]\nhp = 5\n[creatures.b]\nhp = 5')
    said = CliRunner().invoke(main, ["fight", "--file", str(tmp_path / "f"), "start", str(roster), *scores]).output
    assert "Round 1" in said and ("in roster order" in said) == is_told


@pytest.mark.parametrize(("own", "saved"), [(None, None), ("+3", "+3"), (7, 7)])
def test_a_typed_score_is_not_saved_as_a_newcomers_initiative(tmp_path, own, saved):
    fight, given = fight_of("sagas", SAGAS, SAGAS), {"initiative": own} if own else {}
    late = thwack.load({"system": "sagas", "creatures": {"c": SAGAS | {"side": "party"} | given}})
    fight.save(path := tmp_path / "party.toml")
    fight.add("c", source=late, set={"initiative": 15})
    fight.save(path, force=True)
    assert (fight.show()["cards"]["c"]["initiative"], thwack.load(path).creature("c").dump("initiative")) == (15, saved)
