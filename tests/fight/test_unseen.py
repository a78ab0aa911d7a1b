"""Unseen creatures, secret effects, notes, counters and uses leave no trace in what players are sent."""

from contextlib import suppress
from random import Random

import pytest
from fight.test_players import seen

from thwack import ThwackError


def pass_unseen(fight):
    while fight.show()["cards"][fight.turn]["unseen"]:
        shown = fight.show(players=True)
        fight.next(dice={"damage": [2]})
        assert [fight.show(players=True)[key] for key in ("round", "turn")] == [shown["round"], shown["turn"]]


def open_command(chance):
    name, other, seed = *chance.sample(["ana", "bo", "rat"], 2), chance.randrange(100)
    score = chance.randrange(30) + ["ana", "bo", "rat"].index(name) / 10 + 0.1
    return chance.choice(
        [
            *[lambda fight: fight.next(dice={"damage": [2]})] * 4,
            lambda fight: fight.attack("bo", "rat", seed=seed),
            lambda fight: fight.do("rat", "bite", "ana", dice={"attack": [20], "damage": [1]}),
            lambda fight: fight.effect(name, "marked", lasts=1, ends="source_turn_start", source=other),
            lambda fight: fight.effect("ana", "aching", {"damage": 1}, lasts=2),
            lambda fight: fight.heal("foes", 1),
            lambda fight: fight.damage(["bo", "foes"], "1 fire"),
            lambda fight: fight.rest("short"),
            lambda fight: fight.initiative({name: score}),
        ]
    )


def secret_command(chance, number):
    return chance.choice(
        [
            lambda fight: fight.add("lurker", called=f"spy {number}", set={"initiative": number}),
            lambda fight: fight.remove("spy*"),
            lambda fight: fight.initiative({"lurker+": 0.01}),
            lambda fight: fight.damage("lurker", 1),
            lambda fight: fight.effect("lurker", "cover"),
            lambda fight: fight.effect(
                ["ana", "rat"], "doom", {"max_hp+": 9, "attack.bonus+": 1}, secret=True, lasts=1
            ),
            lambda fight: fight.do("rat", "hex", "ana"),
            lambda fight: fight.edit(["ana", "rat"], {"notes": f"Plot {number}"}),
            lambda fight: fight.edit("bo", {"bow.notes": f"Cursed {number}"}),
            lambda fight: fight.edit("rat", {"counters.bombs": number % 3, "uses.lick": number % 2}),
        ]
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_fight_with_secrets_sends_the_same_bytes_as_one_without(squad_fight, seed):
    chance = Random(seed)
    plain = squad_fight({"creatures": ["ana", "bo", "rat"]}, rat={"notes": "", "counters": {"bombs": 9}})
    secret = squad_fight(lurker={"hidden": "unseen", "initiative": [25, 12, 5][seed % 3]})
    for number in range(25):
        assert seen(plain) == seen(secret)
        pass_unseen(secret)
        # Acting would keep the rat from giving way, which anyone could see.
        command = secret_command(chance, number)
        with suppress(ThwackError):
            if command(secret).actor == secret.turn:
                secret.undo()
        pass_unseen(secret)
        assert seen(plain) == seen(secret)
        command = open_command(chance)
        command(plain), command(secret)
        pass_unseen(secret)
    assert "lurker" in str(secret.log())


def test_an_unseen_creature_appears_when_it_attacks_and_reveal_goes_one_step(squad_fight, run):
    fight = squad_fight()
    fight.attack("ana", "lurker", using="sword")
    run("hide", "lurker")
    assert "lurker" not in seen(fight)
    fight.attack("lurker", "ana")
    assert fight.show(players=True)["creatures"]["lurker"] == {"conditions": [], "out": False}
    run("hide", "lurker")
    known = []
    for words in (["reveal"], ["reveal"], ["hide", "--numbers"]):
        run(*words, "lurker")
        known.append("hp" in fight.show(players=True)["creatures"]["lurker"])
    assert known == [False, True, False]


def test_an_unseen_source_and_an_earlier_unseen_namesake_are_not_named(squad_fight):
    fight = squad_fight(lurker={"hidden": "unseen"})
    fight.effect("ana", "marked", lasts=3, ends="source_turn_end", source="lurker")
    fight.attack("bo", ["lurker", "rat"])
    fight.reorder(["lurker", "bo"])
    fight.remove("lurker")
    assert "lurker" not in seen(fight) and "marked" in seen(fight)
    fight.effect("ana", "marked", remove=True)
    fight.add("rat", called="lurker")
    told = fight.log(players=True)["entries"]
    assert [entry["title"] for entry in told if "lurker" in str(entry)] == ["Enter lurker"]


def test_the_numbers_of_a_secret_effect_are_not_explained(squad_fight):
    def play(penalty, face=15):
        fight = squad_fight()
        fight.effect("ana", "doom", {"defense-": penalty}, secret=True)
        fight.attack("bo", "ana", dice={"attack": [face], "damage": [3]})
        return fight

    assert seen(play(1)) == seen(play(4)) == seen(play(0))
    assert "against defense" not in seen(play(20, face=2))
    assert "ana 30 → 27 hp" in seen(play(1)) and "against defense 9" in str(play(1).log())


def test_players_see_their_own_counters_and_any_effect_that_is_no_secret(squad_fight):
    fight = squad_fight(ana={"counters": {"luck": 2}})
    fight.effect(["ana", "rat"], "cover")
    creatures = fight.show(players=True)["creatures"]
    assert (creatures["ana"]["counters"], creatures["ana"]["effects"]["cover"]["left"]) == ({"luck": 2}, 1)
    assert creatures["rat"] == {"conditions": [], "effects": {"cover": {}}, "out": False}


@pytest.mark.parametrize("unseen", ["rat", ["foes"]])
def test_one_that_starts_unseen_is_never_told_of(squad_fight, unseen):
    fight = squad_fight({"unseen": unseen})
    assert fight.show()["cards"]["rat"]["unseen"]
    assert "rat" not in fight.show(players=True)["order"]
    assert "rat joins" in str(fight.log())
    assert "rat joins" not in str(fight.log(players=True))
