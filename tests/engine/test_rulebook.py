import sys

import pytest

from thwack.engine import Rule, rule, rules_in, stage
from thwack.errors import RuleError


@rule("game.hit", "game", rulings="A tie hits.")
@rule("game.miss", text="A 1 misses.")
@stage
def roll_to_hit(table):
    """Roll a d20
    against armor.

    This paragraph is for whoever reads the code.
    """


class Creature:
    @property
    @rule("game.out")
    def out(self):
        """It is out at 0."""


def test_rules_are_gathered_in_the_order_written():
    assert rules_in(sys.modules[__name__]) == (
        Rule("game.hit", "Roll a d20 against armor.", "game", "A tie hits."),
        Rule("game.miss", "A 1 misses."),
        Rule("game.out", "It is out at 0."),
    )
    assert rules_in(__name__) == rules_in(sys.modules[__name__])
    assert [each.id for each in rules_in(Creature, roll_to_hit, Creature)] == ["game.out", "game.hit", "game.miss"]


def test_two_rules_cannot_share_an_id():
    with pytest.raises(RuleError, match=r"Two rules have the id game\.hit"):
        rules_in(roll_to_hit, rule("game.hit", text="Another.")(lambda table: None))
