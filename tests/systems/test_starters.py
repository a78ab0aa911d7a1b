"""Each game's starter is a good first fight, and its newer rules give the same in a batch as at the table."""

import pytest
from starters import SYSTEMS, todays_starter


@pytest.mark.parametrize("system", SYSTEMS)
def test_it_shows_an_area_attack_a_heal_a_limited_use_and_an_effect(system):
    usable = [one for creature in todays_starter(system).creatures.values() for one in creature.usable().values()]
    assert any(one.targets > 1 for one in usable)
    assert any(getattr(one, "heal", None) for one in usable)
    assert any(one.uses or one.spends for one in usable)
    assert any(one.effects_named() for one in usable)


@pytest.mark.parametrize("system", SYSTEMS)
def test_it_is_close_to_even_and_soon_over(system):
    result = todays_starter(system).simulate(trials=1000, seed=1, workers=1)
    assert all(0.38 < side.win < 0.62 for side in result.sides)
    assert sum(share for rounds, share in result.rounds.pmf.items() if rounds <= 10) > 0.8


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_batch_of_it_ends_as_its_fights_do_at_the_table(system):
    result = todays_starter(system).simulate(trials=20, seed=3, workers=1)
    replays = [result.replay(number) for number in range(1, 21)]
    assert result.rounds.mean == pytest.approx(sum(replay.rounds for replay in replays) / 20)
    for creature in result.creatures:
        ends = [replay.creatures[creature.name] for replay in replays]
        assert creature.dead == pytest.approx(sum(bool(end.is_dead) for end in ends) / 20)
        assert creature.hp == pytest.approx(sum(max(end.health()[0], 0) for end in ends) / 20)
