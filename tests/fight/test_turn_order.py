"""Each creature has exactly one turn a round."""

import pytest

from thwack import ThwackError
from thwack.fight import Fight


def rest_of_round(fight):
    names, round = [], fight.round
    while fight.round == round:
        names.append(fight.turn)
        fight.next(seed=1)
    return names


@pytest.mark.parametrize(
    ("scores", "has_acted", "expected"),
    [
        ({"bo": 1}, False, ["rat", "lurker", "bo"]),
        ({"bo": 1}, True, ["bo", "rat", "lurker"]),
        ({"ana": 7}, False, ["bo", "rat", "lurker"]),
        ({"lurker": 18}, False, ["lurker", "bo", "rat"]),
        ({"lurker": 18}, True, ["bo", "lurker", "rat"]),
        ({"foes": 30, "rat": 30.5}, False, ["rat", "lurker", "bo"]),
    ],
)
def test_a_new_order_neither_skips_nor_doubles(squad_fight, scores, has_acted, expected):
    fight = squad_fight()
    fight.next()
    if has_acted:
        fight.attack("bo", "rat")
    fight.initiative(scores)
    assert rest_of_round(fight) == expected
    for name, creature in fight.roster().creatures.items():
        assert (creature.starts, creature.ends) == (1 + (name == fight.turn), 1)


def test_new_scores_at_the_top_of_a_round_skip_nobody(squad_fight):
    fight = squad_fight()
    rest_of_round(fight)
    fight.initiative({"ana": 1, "bo": 2, "rat": 3, "lurker": 4})
    assert rest_of_round(fight) == ["lurker", "rat", "bo", "ana"]


def test_a_newcomer_above_the_present_turn_waits_unless_it_is_moved_below(squad_fight):
    fight = squad_fight()
    fight.next()
    for name, score in (("early", 16), ("late", 7), ("corrected", 25)):
        fight.add("rat", called=name, set={"initiative": score})
    fight.initiative({"corrected": 1})
    assert fight.snapshot().had_turn == ("ana", "early")
    assert rest_of_round(fight) == ["bo", "rat", "late", "lurker", "corrected"]
    assert rest_of_round(fight)[:2] == ["ana", "early"]


def test_before_anything_has_happened_a_newcomer_may_go_first(squad_fight):
    fight = squad_fight()
    fight.add("rat", set={"initiative": 25})
    assert rest_of_round(fight) == ["rat-2", "ana", "bo", "rat", "lurker"]


def test_delay_moves_a_creature_down_without_a_second_start(squad_fight):
    fight = squad_fight()
    fight.delay(after="rat")
    with pytest.raises(ThwackError, match="the one that delays"):
        fight.delay(after="bo")
    fight.delay()
    fight.attack("rat", "bo", using="bite")
    with pytest.raises(ThwackError, match="already acted"):
        fight.delay()
    fight.next()
    with pytest.raises(ThwackError, match="no turn left"):
        fight.delay(after="rat")
    assert fight.creature("ana").starts == 1
    assert fight.show(players=True)["cards"]["ana"]["initiative"] is None  # It is the rat's score.
    assert rest_of_round(fight) == ["ana", "lurker", "bo"]
    assert fight.order == ["rat", "ana", "lurker", "bo"]


def test_a_tie_falls_by_lot_once(squad_fight):
    firsts = set()
    for seed in range(8):
        fight = squad_fight({"seed": seed}, bo={"initiative": 20})
        order = fight.order
        fight.initiative({"ana": 20, "rat": 9}, seed=seed)
        fight.initiative(seed=seed + 1)
        assert fight.order == order
        firsts.add(order[0])
    assert firsts == {"ana", "bo"}


def test_decimals_bonuses_and_shared_rolls(squad_fight):
    options = {"shared_initiative": True, "dice": {"bo.initiative": [17], "rat-1.initiative": [2]}}
    fight = squad_fight(
        options, ana={"initiative": 20.25}, bo={"initiative": "+3"}, rat={"initiative": "-1", "count": 3}
    )
    scores = [(name, card["initiative"]) for name, card in fight.show()["cards"].items()]
    assert scores == [("ana", 20.25), ("bo", 20), ("lurker", 5), ("rat-1", 1), ("rat-2", 1), ("rat-3", 1)]
    fight.initiative({"rat-*+": 0.1, "lurker": "-2.5"})
    assert [card["initiative"] for card in fight.show()["cards"].values()][2:] == [1.1, 1.1, 1.1, -2.5]
    assert {creature.count for creature in fight.roster().creatures.values()} == {1}


@pytest.mark.parametrize("at_the_start", [True, False])
def test_surprise_costs_exactly_the_first_turn(squad_fight, at_the_start):
    fight = squad_fight({"surprised": "party"} if at_the_start else {})
    if not at_the_start:
        fight.effect("party", "surprised")
    for _ in range(2):
        assert not any("hit" in event for event in fight.auto().events)
    rest_of_round(fight)
    assert any("hit" in event for event in fight.auto().events)


def test_one_that_is_out_has_its_start_and_end_as_it_is_passed(squad_fight):
    fight = squad_fight(rat={"hp": 0})
    assert rest_of_round(fight) == ["ana", "bo", "lurker"]
    assert (fight.creature("rat").starts, fight.creature("rat").ends) == (1, 1)
    fight.damage(["party", "lurker"], 50)
    assert rest_of_round(fight) == ["ana", "bo", "rat", "lurker"]


def test_clocks_run_on_at_the_place_of_a_source_that_has_left(squad_fight):
    fight = squad_fight()
    fight.effect("ana", "marked", lasts=2, ends="source_turn_start", source="rat")
    fight.remove("rat")
    assert fight.add("rat").title == "Enter rat-2"
    fight.remove("rat-2")
    left = []
    for _ in range(6):
        fight.next()
        left.append((fight.turn, fight.show()["creatures"]["ana"]["effects"].get("marked", {}).get("left")))
    assert left == [("bo", 2), ("lurker", 1), ("ana", 1), ("bo", 1), ("lurker", None), ("ana", None)]


def test_what_is_done_once_a_turn_out_of_turn_comes_back_with_the_next(squad_fight):
    fight = squad_fight()
    fight.attack("lurker", "ana")
    assert fight.creature("lurker").has_struck
    fight.next()
    assert not fight.creature("lurker").has_struck


def test_a_command_in_a_large_fight_reads_only_those_it_concerns(squad_fight, monkeypatch):
    from thwack.fight import state

    fight, read, unpack = squad_fight(rat={"count": 300}), set(), state.unpack_creature
    monkeypatch.setattr(state, "unpack_creature", lambda system, one: read.add(one["name"]) or unpack(system, one))
    fight.effect("rat-7", "burning")
    fight.attack("ana", "rat-7", using="sword")
    fight.do("ana", "bless", "bo")
    fight.damage("rat-7", "1d6 fire")
    fight.edit("rat-7", {"bite.bonus": 1, "counters.bombs": 0})
    fight.next()
    fight.remove("rat-7")
    assert read == {"ana", "bo", "rat-7"}
    assert Fight().turn == "bo"


def test_the_sagas_stun_check_is_the_action_and_leaves_the_turn_with_the_creature(start):
    fight = start("sagas", initiative={"knight": 99})
    fight.edit("knight", {"stunned": True})
    fight.act("stun_check", "knight", dice={"endurance": [20]})
    fight.initiative({"trooper": 100})
    assert (fight.turn, fight.creature("knight").stunned) == ("knight", False)
    assert not any("hit" in event for event in fight.auto(seed=1).events)


@pytest.mark.parametrize(
    "give_way",
    [
        lambda fight: fight.initiative({"ana": 12}),
        lambda fight: fight.edit("ana", {"initiative": 12}),
        lambda fight: fight.reorder("bo"),
        lambda fight: fight.delay(after="bo"),
        lambda fight: fight.add("rat", set={"initiative": 50}),
    ],
)
def test_a_start_is_taken_back_and_runs_with_the_same_dice_when_the_turn_really_comes(squad_fight, give_way):
    fight = squad_fight({"dice": {"damage": [4]}}, ana={"effects": ["burning", "cover"]})
    fight.damage("ana", 10)
    give_way(fight)
    assert (fight.creature("ana").hp, [*fight.creature("ana").active_effects]) == (20, ["burning", "cover"])
    fight.next()
    assert (fight.turn, fight.creature("ana").hp, [*fight.creature("ana").active_effects]) == ("ana", 16, ["burning"])


@pytest.mark.parametrize("drops_first", [False, True])
def test_one_that_gives_way_and_drops_makes_its_death_save(drops_first):
    hero = {"side": "party", "ac": 10, "max_hp": 9}
    fight = Fight.start({"system": "5e", "creatures": {"ana": hero, "bo": hero}}, initiative={"ana": 9, "bo": 5})
    for step in (lambda: fight.initiative({"ana": 1}), lambda: fight.damage("ana", 9))[:: -1 if drops_first else 1]:
        step()
    fight.next(dice={"death": [3]})
    assert (fight.turn, fight.creature("ana").failures) == ("ana", 1)


def test_a_fight_can_wait_for_initiative_and_players_are_told(squad_fight):
    fight = squad_fight({"begun": False})
    fight.add("rat")
    assert not fight.show(players=True)["begun"]
    fight.initiative({"bo": 30})
    assert fight.show()["begun"]
