"""Rolls, odds and single attacks. Each carries all that it needs, and changes nothing."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field

from thwack.dice.parser import DIALECTS
from thwack.web.routes.bodies import Aim, Body, Name, Names, RosterTable, Seed, WithDice
from thwack.web.services import answered_by
from thwack.web.shapes.questions import AttackOdds, AttackResult, Distribution, RollResult
from thwack.web.work import attacks, dice

api = APIRouter()
page = APIRouter()

MOST_EXPRESSIONS = 6

Dialect = Annotated[str | None, Field(description=f"Whose notation it is: {', '.join(DIALECTS)}.")]


class Expression(Body):
    expression: str = Field(examples=["4d6kh3"])
    dialect: Dialect = None


class RollQuestion(Expression):
    dice: list[int] | str | None = Field(None, description="Faces rolled at the table.")
    seed: Seed = None


class OddsQuestion(Expression):
    exact: bool = Field(False, description="Add each chance as a fraction.")


class AttackQuestion(WithDice, Aim):
    roster: RosterTable
    target: Name | Names = Field(description="One name gives one result, and a list gives a list.")


class AttackOddsQuestion(Aim):
    roster: RosterTable
    target: Name


class DiceChart(Body):
    expressions: list[str] = Field(min_length=1, max_length=MOST_EXPRESSIONS)
    dialect: Dialect = None
    table: Literal["exactly", "at least", "at most"] = "exactly"
    total: int | None = Field(None, gt=-(10**15), lt=10**15)


for _name, _work, _body, _shape, _tag, _about in (
    ("roll", dice.rolled, RollQuestion, RollResult, "Dice", "Roll an expression"),
    ("odds", dice.weighed, OddsQuestion, Distribution, "Dice", "The exact odds of an expression"),
    ("attack", attacks.played, AttackQuestion, AttackResult | list[AttackResult], "Attacks", "One attack, explained"),
    ("attack_odds", attacks.weighed, AttackOddsQuestion, AttackOdds, "Attacks", "The exact odds of one attack"),
):
    api.post(
        f"/{_name.replace('_', '/')}",
        name=_name,
        description=f"{_about}. The answer is what `thwack {_name.replace('_', ' --')} --json` prints.",
        response_model=_shape,
        tags=[_tag],
    )(answered_by(_work, _body))
page.post("/dice")(answered_by(dice.shown, DiceChart))
page.post("/dice/csv")(answered_by(dice.sheet, DiceChart))
