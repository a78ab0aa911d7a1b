"""The tactics that Thwack finds."""

import numpy as np
import pytest
from starters import todays_starter

import thwack
from thwack.simulation.copies import original_name
from thwack.simulation.estimates import Estimates
from thwack.simulation.repertoire import Repertoire

EFFECTS = {"held": {"loses_action": True, "lasts": 3}}


def fighter(side, **fields):
    """It always hits, in a game that compiles quickly."""
    attacks = {"poke": {"offense": "1", "damage": "1d6 piercing"}} | fields.pop("attacks", {})
    return {"side": side, "max_hp": 20, "defense": "0", "attacks": attacks} | fields


def simulate(creatures, **options):
    roster = thwack.load({"system": "elemental", "effects": EFFECTS, "creatures": creatures})
    return roster.simulate(**{"trials": 500, "seed": 1, "workers": 1, "field": "none"} | options)


def test_the_best_options_are_found_among_many_choices_in_noisy_scores():
    chance, worth = np.random.default_rng(1), np.zeros((12, 4))
    worth[:, 1:] = -0.1
    worth[np.arange(0, 12, 2), 2] = 0.15
    estimates = Estimates([4] * 12, [1] * 12, 8)
    for _ in range(8):
        tried = estimates.to_try(80)
        means = worth[np.arange(12), tried].sum(axis=1).reshape(10, 8, 1)
        estimates.learn(tried, means + chance.normal(size=(10, 8, 24)) + 5 * chance.normal(size=(10, 1, 24)))
    assert estimates.best()[0] == [2, 0] * 6


def test_it_goes_for_the_dangerous_foe_first_and_holds_it():
    bind = {"offense": "1", "damage": "0 ki", "inflicts": "held", "uses": 1}
    brute = fighter("foes", max_hp=40, attacks={"poke": {"offense": "1", "damage": "3d6 piercing"}})
    gnat = fighter("foes", attacks={"poke": {"offense": "1", "damage": "1 piercing"}})
    result = simulate({"a": fighter("party", attacks={"bind": bind}, count=3), "brute": brute, "gnat": gnat})
    assert (result.creatures[0].tactics[0][:4], result.creatures[0].targeting[0]) == ("bind", "brute")


def test_what_makes_no_difference_is_left_as_guessed():
    actions = {f"wave{number}": {"grants": "deafened", "on": "self", "uses": 1} for number in range(4)}
    assert simulate({"a": fighter("party", actions=actions), "b": fighter("foes")}).creatures[0].tactics == ["poke"]


def test_nobody_stalls_for_a_draw_by_healing():
    result = simulate({"a": fighter("party", healing="9d6"), "b": fighter("foes", max_hp=40)})
    assert result.party.win > 0.9


def test_a_day_saves_what_is_needed_later():
    bomb = {"offense": "1", "damage": "60 piercing", "uses": 1}
    ogre = fighter("foes", max_hp=60)
    creatures = {
        "a": fighter("party", attacks={"bomb": bomb}, max_hp=30),
        "rat": fighter("foes", max_hp=8),
        "ogre": ogre,
    }
    roster = thwack.load({"system": "elemental", "creatures": creatures})
    day = thwack.day(roster, ["rat", "ogre"], trials=300, seed=1, workers=1, field="none")
    assert day.through > 0.95


@pytest.mark.parametrize("system", ["rise", "elemental"])
def test_printed_tactics_give_the_same_figures_when_pasted_back(system):
    roster, options = todays_starter(system), {"trials": 3000, "seed": 1, "workers": 1}
    found, changes = roster.simulate(**options), {}
    for one in found.creatures:
        name = original_name(one.name)
        changes |= {f"{name}.tactics": one.tactics, f"{name}.targeting": one.targeting}
    pasted = roster.simulate(set=changes, **options)
    assert {one.tactics_from for one in pasted.creatures} == {"roster"}
    assert (pasted.party.win, pasted.party.hp_lost) == pytest.approx((found.party.win, found.party.hp_lost), abs=0.015)


def first_guess(**fields):
    caster = fields if "like" in fields else {"level": 7, "ac": 15, "modifiers": {"wis": 4, "cha": 4}} | fields
    roster = thwack.load({"system": "5e", "creatures": {"a": caster, "b": {"like": "ogre"}}})
    a, b = roster.creatures.values()
    entries = Repertoire(roster.system, roster.house, a, [b], None, None, is_ordered=False).first_guess()
    return [tactic.text for tactic, _ in entries]


def test_the_first_guess_marks_a_foe_before_attacking_it():
    tactics = first_guess(**{"class": "warlock", "spells": ["eldritch blast", "hex"]})
    assert tactics.index("hex") < tactics.index("eldritch blast")


def test_the_first_guess_lifts_the_fallen_cheaply_spends_higher_slots_and_keeps_spells_working():
    tactics = first_guess(**{"class": "cleric", "spells": ["sacred flame", "healing word", "spirit guardians"]})
    order = ["spirit guardians 4 again", "spirit guardians 4", "spirit guardians", "sacred flame"]
    assert tactics[0] == "healing word if ally_down"
    assert [text for text in tactics if text in order] == order


def test_a_presence_attack_is_not_wasted_on_a_foe_that_it_holds():
    usual = {"max_stun": 9, "max_body": 5, "mental_threshold": 5}
    a = usual | {"side": "party", "pre": 20, "initiative": 2, "attacks": {"glare": {"kind": "presence"}}}
    roster = thwack.load({"system": "hero", "creatures": {"a": a, "b": usual | {"side": "foes"}}})
    log = roster.simulate(trials=1, seed=1, rounds=5, workers=1).replay().to_dict()["log"]
    assert sum("attack" in entry for entry in log) == 1


@pytest.mark.parametrize(("monster", "attack"), [("ghoul", "claw"), ("lich", "paralyzing touch")])
def test_a_monster_that_can_paralyse_at_will_does_so(monster, attack):
    assert any(attack in text and "if not target has" in text for text in first_guess(like=monster))
