"""No typed roll loses a part, and the advice in an error is the roll that was meant."""

import ast
import re
import time

import pytest
from dice.grammar import joined, one_of, seeded, several
from hypothesis import given
from hypothesis import strategies as st

from thwack import NotationError, ThwackError, odds, roll
from thwack.dice.formula import parse_formula
from thwack.dice.parser import DIALECTS, parse

EVERY_DIALECT = [None, *DIALECTS]
ANY_DIALECT = st.sampled_from(EVERY_DIALECT)


def refusal(text, dialect=None):
    with pytest.raises(NotationError) as caught:
        parse(text, dialect)
    return str(caught.value).split("\n")[0]


def offers(message):
    quoted = re.findall(r"""(?:\. Write|,? or) ('(?:[^'\\]|\\.)*'|"[^"]*")""", message)
    return [ast.literal_eval(text) for text in quoted]


@pytest.mark.parametrize("dialect", EVERY_DIALECT)
@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("1d8+3 slashing plus 2d6 fire", ["1d8+3[slashing] + 2d6 fire"]),
        ("2d6 and 1d4", ["2d6 + 1d4"]),
        ("1d8 fire +3", ["1d8[fire] +3"]),
        ("(2d6 plus 3)*2", ["(2d6 + 3)*2"]),
        ("2d6 times 10", ["2d6 * 10"]),
        ("8d6+2 halved", ["(8d6+2) / 2"]),
        ("4d6 drop lowest", ["4d6dl1"]),
        ("4d6+2 keep the best three", ["4d6kh3+2"]),
        ("2d20 keep highest", ["2d20kh1"]),
        ("4d6keep3", ["4d6kh3"]),
        ("4d6kh 3", ["4d6kh3"]),
        ("4d6[str] kh3", ["4d6kh3[str]"]),
        ("4d6 reroll 1s", ["4d6ro1", "4d6rr1"]),
        ("2d6 exploding", ["2d6!"]),
        ("1d20 adv +5", ["2d20kh1 +5"]),
        ("2d20 advantage", ["2d20kh1"]),
        ("1d20+5 with advantage to hit", ["2d20kh1+5 to hit"]),
        ("2d6dex", ["2d6[dex]"]),
        ("3d6+1/2d6", ["3d6+1d3"]),
        ("5½d6", ["5d6+1d3"]),
        *((text, ["2d6+1d3"]) for text in ("2.5d6", "2 1/2d6", "21/2d6", "2½D")),
        ("10-2.5d6", ["10-(2d6+1d3)"]),
        ("2d6ro1 plus 1d4 plus 1d8 minus 2", ["2d6ro1 + 1d4 + 1d8 - 2"]),
        # Where the meaning is in doubt, no roll is offered.
        *(
            (text, [])
            for text in (
                "2d6 plus strength",
                "2d6 minus one",
                "2d6+3 times 2",
                "(1/2)d6",
                "1d8 or 1d10",
                "1d20 vs 15",
                "2d6 fire, 1d4 cold",
                "4d6 reroll 1 and 2",
                "1d8+4d6+2 drop lowest",
                "2d6 fire kh1",
                "2d20kh1 dis",
                "1d6 with a wild die",
                "3 six-sided dice",
                "1d20 attack @{str}",
                "2d6 fire ½",
                "4d6kw1",
                "2.25d6",
                "2.5d6!",
                "2-1/2d6",
                "1d4#2d6",
            )
        ),
    ],
)
def test_what_would_be_lost_is_refused_with_the_roll_that_was_meant(text, meant, dialect):
    assert offers(refusal(text, dialect)) == meant


@pytest.mark.parametrize("dialect", EVERY_DIALECT)
@pytest.mark.parametrize(
    "text",
    ["6#{}", "6 # {}", "6 times {}", "6 {}", "6x{}", "6 sets of {}", "!rr 6 {}", "{} six times", "{} repeated 6 times"],
)
def test_several_rolls_are_sent_to_the_times_option(text, dialect):
    message = refusal(text.format("4d6kh3+1"), dialect)
    assert offers(message) == ["4d6kh3+1"]
    assert "--times 6" in message


@pytest.mark.parametrize(
    "words",
    [
        "sword and board",
        "half-orc's two-handed axe",
        "fire/cold",
        "Smite!",
        "vs AC 15",
        "level 3 fireball, DC 14, save for half",
        "superiority die",
        "attack #2 + more",
    ],
)
def test_plain_words_stay_a_comment(words):
    assert roll(f"1d8 {words}").comment == words


@pytest.mark.parametrize(
    ("text", "dialect", "meant"),
    [
        ("3d6! >=5", None, ["3d6! >= 5"]),
        ("4d6 >=4", "foundry", ["4d6cs>=4", "4d6 >= 4"]),
        ("4d6>4f1", None, ["4d6>=4f1", "4d6>=5f1"]),
        ("2d6r1+1d8r1", None, ["2d6ro1+1d8ro1", "2d6rr1+1d8rr1"]),
        ("2d6x10", None, ["2d6*10"]),
        ("4d6!s>4", "roll20", []),
        ("{2d6}>=4 + 1", "roll20", []),
    ],
)
def test_each_offer_is_one_of_the_readings(text, dialect, meant):
    assert offers(refusal(text, dialect)) == meant


@pytest.mark.parametrize("rest", [" + strength", " + 1" * 60], ids=["another fault", "long"])
def test_a_roll_that_cannot_be_quoted_gets_the_change_to_make(rest):
    assert "put ro to reroll once, or rr to reroll until clear" in refusal("2d6r1" + rest)


def test_a_formula_is_offered_labels_and_no_comment():
    with pytest.raises(NotationError) as caught:
        parse_formula("1d8 slashing plus 2d6 fire")
    assert offers(str(caught.value)) == ["1d8[slashing] + 2d6[fire]"]
    assert "#" not in str(caught.value)


def pairs(*written_and_meant):
    return st.sampled_from([tuple(pair.split("|")) for pair in written_and_meant])


def side_by_side(*parts):
    return st.tuples(*parts).map(lambda chosen: tuple(map("".join, zip(*chosen, strict=True))))


NAME = pairs("|", "|", " fire|", " cold iron|")
SELECTION = pairs("|", " drop lowest|dl1", " keep the highest 2|kh2", " worst two|kl2", " kh1|kh1", " exploding|!")
TERM = st.one_of(
    side_by_side(pairs("3d4|3d4", "4d2|4d2"), SELECTION),
    side_by_side(pairs("3|3", "1d4|1d4", "d6|d6", "2.5d6|(2d6+1d3)", "1/2d6|1d3", "1½d6|(1d6+1d3)"), NAME),
)
OPERATOR = pairs(" + |+", " -|-", " plus |+", " PLUS |+", " minus |-", " and add |+")


@seeded(150)
@given(side_by_side(TERM, OPERATOR, TERM) | side_by_side(TERM, OPERATOR, TERM, OPERATOR, TERM), ANY_DIALECT)
def test_a_roll_in_words_is_understood_or_offered_in_notation(written_and_meant, dialect):
    written, meant = written_and_meant
    try:
        parse(written, dialect)
    except NotationError as error:
        (written,) = offers(str(error))
    found, expected = (odds(text, dialect=dialect, cutoff=1e-9) for text in (written, meant))
    assert (found.min, found.max) == (expected.min, expected.max)
    assert (found.mean, found.sd) == pytest.approx((expected.mean, expected.sd), abs=1e-4)


PIECE = one_of(
    "2d6 d4 1d20 3 1 ½ .5 ! x kh k dl d r ro e s p cs cf df f min mt el even > >= < = + - * / # ( ) { } , [a] "
    "plus and times drop lowest keep adv fire halved"
)
TYPED = joined(one_of("4d6 1d20 6 {2d6} (2d6"), several(joined(st.sampled_from(["", " "]), PIECE), 1, 5))


@seeded(1000)
@given(TYPED, ANY_DIALECT)
def test_every_offer_can_be_read_and_no_number_ends_up_in_a_comment(text, dialect):
    try:
        readings = {text: parse(text, dialect)}
    except ThwackError as error:
        readings = {offer: parse(offer, dialect) for offer in offers(str(error))}
    for written, expression in readings.items():
        assert "#" in written or not re.search(r"[\d½+*<>=]|\b(plus|times|drop|keep|halved)\b", expression.comment)


@pytest.mark.parametrize(
    "text",
    ["2d6 keep" + " " * 1900 + "z", "2d6" + "dfsd" * 490 + "z", "2d6r<2+" * 280 + "1", "2d6 " + "a" * 1900 + " plus 1"],
    ids=["spaces", "letters", "faults", "word"],
)
def test_advice_on_a_long_expression_is_quick_and_short(text):
    start = time.process_time()
    assert len(refusal(text)) < 400
    assert time.process_time() - start < 2
