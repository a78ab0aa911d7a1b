"""Each spelling means what people mean by it, or is refused with the fix."""

from fractions import Fraction

import pytest

from thwack import DiceError, LimitError, NotationError, odds, roll, roll_many


@pytest.mark.parametrize(
    ("text", "faces", "total"),
    [
        ("3D6", [1, 2, 3], 6),
        ("d20", [17], 17),
        ("d%", [100], 100),
        ("4dF", [-1, 0, 1, 1], 1),
        ("2D", [6, 5], 11),
        ("2D+2", [6, 5], 13),
        ("0d6", [], 0),
        ("(1d4)d6", [2, 6, 5], 11),
        ("2d(4+4)", [8, 7], 15),
        *((f"4d6{word}", [1, 3, 5, 6], 14) for word in ("kh3", "k3", "dl1", "d1", "pl1", "dl", "KH3", "k>=2", "p=1")),
        *((f"4d6{word}", [1, 3, 5, 6], 9) for word in ("kl3", "dh1", "ph1", "ph")),
        ("2d20kh", [4, 19], 19),
        *((f"2d6{word}", [6, 2, 6, 1], 15) for word in ("!", "x", "!6", "e6", "!>=5", "x>=5", "!=6")),
        ("3d6xo", [6, 6, 2, 6, 3], 23),
        ("2d6!kh1", [6, 2, 6, 1], 6),
        ("2d6!!kh1", [6, 2, 6, 1], 13),
        ("2d6!p", [6, 2, 6, 1], 13),
        ("3d6ro<=2", [1, 2, 5, 4, 1], 10),
        ("2d6rr1", [1, 4, 1, 1, 3], 7),
        ("3d6min2", [1, 2, 6], 10),
        ("3d6mi2ma5", [1, 2, 6], 9),
        ("3d6max5", [1, 2, 6], 8),
        ("4d6>=4", [1, 4, 6, 3], 2),
        ("4d6<=2", [1, 4, 6, 3], 1),
        ("4d6=6", [1, 4, 6, 6], 2),
        ("4d6cs>=4f1", [1, 4, 6, 3], 1),
        ("4d6cs>=4df=1", [1, 1, 1, 6], -2),
        ("4d6cf1", [1, 1, 1, 6], 3),
        ("3d10!cs>=8", [10, 8, 3, 7], 2),
        ("2d6ro1!", [1, 2, 6, 1], 9),
        ("2d6!ro1", [1, 2, 6], 8),
        ("2d6kl1!", [6, 2], 2),
        ("{2d6, 1d12}kh1", [3, 4, 6], 7),
        ("{1d6, 1d6, 5}>=4", [3, 4], 2),
        ("2 + 3 * 4 - -1", [], 15),
        ("7 // 2 * 2", [], 6),
        ("7 / 2 * 2", [], 7),
        ("1d6 * 1.5", [3], 4),
        ("-7 // 2", [], -4),
        ("round(5/2) + round(-5/2) + ceil(1/3) + floor(5/3) + abs(-2)", [], 5),
        ("max(1d4, 2, 1) - min(1d4, 3)", [1, 4], -1),
        ("2d6 >= 7", [1, 6], 1),
        ("1d20+5>=15", [9], 0),
        ("2d6 > 7", [1, 6], 0),
        ("2d6[fire] + 1d4 [cold]", [1, 2, 3], 6),
        ("1d8 plunging strike", [5], 5),
        ("1d8 dragon's 2nd bite", [5], 5),
        ("1d8 # longsword +1", [5], 5),
        ("1d8 # kh3 + 2d6", [5], 5),
        *((f"{command} 1d8", [5], 5) for command in ("/roll", "!r", "/gmroll", "/gr", "/br", "/selfroll")),
        *((f"1d20 {words}", [5], 5) for words in ("adventure", "disarm", "take advantage of it", "# adv")),
        ("2d20kh1 adv", [5, 9], 9),
        *((text, [1, 3, 5, 6], 14) for text in ("!r4d6d1", "/r4d6d1", "/roll(4d6d1)")),
        ("!rd20", [5], 5),
        ("12/(2d6) + 12/2d6", [1, 2, 3, 3], 6),
        ("(4/2)d6", [1, 2], 3),
        ("[[1d20+5]] to hit", [9], 14),
        ("[[/r 1d20[luck]]]", [9], 9),
        ("1d20+[[1d4]]*2", [9, 3], 15),
        ("[[1d4]]d[[2+4]]kh1", [2, 6, 5], 6),
        ("{1d20+5}>=10", [5], 1),
        *((f"1d6 {dash} 2", [5], 3) for dash in "\u2212\u2013\u2014"),
        ("\xa01d6\xa0×\u202f2\n", [5], 10),
    ],
)
def test_spelling(text, faces, total):
    assert roll(text, dice=faces).total == total


@pytest.mark.parametrize(
    ("text", "faces", "totals"),
    [  # by default, then in roll20, foundry and avrae; None is an error
        ("1d6ro<2", [2, 5], (None, 5, 2, 2)),
        ("1d6!>5", [5, 1], (None, 6, 5, 5)),
        ("4d6>4", [1, 4, 5, 6], (None, 3, None, 1)),
        ("4d6>=4", [1, 4, 5, 6], (3, 3, None, 1)),
        ("{1d20+5}>10", [5], (None, 1, None, 0)),
        ("1d6r1", [1, 1, 4], (None, 4, 1, None)),
        ("1d6x3", [3, 2], (None, None, 5, None)),
        ("2d6cs>=5", [5, 6], (2, 11, 2, None)),
        ("2d6cf<=2", [1, 6], (1, 7, 1, None)),
        ("4d6k3", [3, 3, 5, 6], (14, 14, 14, 6)),
        ("-7/2", [], (-4, -4, -4, -3)),
        ("2d6kl1!", [6, 2, 1], (2, 1, 2, 2)),
        ("1d6rr1rr2", [2, 1, 4], (1, 4, 1, 4)),
    ],
)
def test_dialects(text, faces, totals):
    for dialect, total in zip((None, "roll20", "foundry", "avrae"), totals, strict=True):
        if total is None:
            with pytest.raises(NotationError):
                roll(text, dialect=dialect)
        else:
            assert first_that_fits(text, faces, dialect) == total, dialect


def first_that_fits(text, faces, dialect):
    """The total with as many of the faces as this dialect rolls."""
    for used in range(len(faces) + 1):
        try:
            return roll(text, dice=faces[:used], dialect=dialect).total
        except DiceError:
            continue
    raise AssertionError("no number of faces fits")


def test_percentile_dice_differ_in_avrae():
    assert list(odds("d%").pmf) == list(range(1, 101))
    assert list(odds("d%", dialect="avrae").pmf) == list(range(0, 100, 10))


@pytest.mark.parametrize(
    ("text", "dialect", "mean"),
    [
        ("3d6xo", None, Fraction(49, 4)),
        ("3d6ro<=2", None, Fraction(25, 2)),
        ("2d6ro<2", "roll20", Fraction(25, 3)),
        ("2d6ro<2", "avrae", Fraction(47, 6)),
        ("3d6kh2", None, Fraction(203, 24)),
        ("5d6 >= 6", None, Fraction(7775, 7776)),
    ],
)
def test_means_that_other_tools_got_wrong(text, dialect, mean):
    assert odds(text, dialect=dialect).exact_mean == mean


@pytest.mark.parametrize(
    ("text", "column", "offers"),
    [
        ("2d6ro<2", 6, ["2d6ro<=2", "2d6ro<=1"]),
        ("2d6!>5", 5, ["2d6!>=5", "2d6!>=6"]),
        ("4d6>4", 4, ["4d6>=4", "4d6>=5", "4d6 > 4"]),
        ("2d6r1", 4, ["2d6ro1", "2d6rr1"]),
        ("2d6x3", 4, ["2d6*3", "2d6!3"]),
        ("4d6 >=4", 5, ["4d6>=4", "4d6 >= 4"]),
        ("4d6>= 4", 4, ["4d6>=4", "4d6 >= 4"]),
        ("4d6>=1d4", 4, ["4d6 >= 1d4"]),
        ("4d6 kh3", 5, ["4d6kh3"]),
        ("4d6 kl1", 5, ["4d6kl1"]),
        ("4d6 khh3", 5, []),
        ("4d6khh3", 4, []),
        ("2d6 !", 5, ["2d6!"]),
        ("2d6 x 3", 5, ["2d6 * 3"]),
        ("1d4d6", 4, ["1d4 + d6"]),
        ("3d6!pl1", 4, []),
        ("2 d6", 3, ["2d6"]),
        ("2d 6", 4, ["2d6"]),
        ("2d6 1d8", 5, ["2d6 + 1d8"]),
        ("2(1d6)", 2, []),
        ("(2d6", 1, ["(2d6)"]),
        ("2d6fire", 4, ["2d6[fire]"]),
        ("1d8 slashing + 2d6 fire", 14, ["1d8[slashing] + 2d6 fire"]),
        ("4Dkh3", 3, ["4D6kh3"]),
        ("flor(1d6)", 1, ["floor"]),
        ("2d6+", 5, []),
        ("", 1, []),
        ("1d0", 3, []),
        ("2d6)", 4, []),
        ("2d6[fire", 4, []),
        ("2d6dl3", 4, []),
        ("2d6s", 4, ["2d6"]),
        ("8d6!sd", 5, ["8d6!"]),
        ("4d6sdl1", 4, ["4d6dl1"]),
        ("1d20+5 adv", 8, ["2d20kh1+5"]),
        ("d20ro1 + 5 stealth DIS", 20, ["2d20ro1kl1 + 5 stealth"]),
        ("1d20+5 with advantage", 13, ["2d20kh1+5"]),
        ("2d6 dis", 5, ["{2d6, 2d6}kl1"]),
        ("1d20 [[1d4]]", 6, ["1d20 + [[1d4]]"]),
        ("[[1d20", 1, ["[[1d20]]"]),
        ("[[1d20]] for [[2d6]]", 14, []),
        ("{1d20+5}>10", 9, ["{1d20+5}>=10", "{1d20+5} > 10"]),
        ("{2d20+5}>=21", 9, []),
        ("1d6^2", 4, []),
        ("1d6 \uff0b 2", 5, []),
        ("1d6 \u2715 2", 5, []),
        ("6d10cs>=8!", 10, []),
        ("{2d6+1d8}kh2", 10, []),
    ],
)
def test_an_error_points_at_its_column_and_offers_the_fix(text, column, offers):
    with pytest.raises(NotationError) as caught:
        roll(text)
    message, shown, caret = str(caught.value).split("\n")
    assert message.startswith(f"Column {column}: ")
    assert (shown, caret) == (f"  {text}", " " * (column + 1) + "^")
    for offer in offers:
        assert repr(offer) in message


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("1d20+@{strength_mod}", "Write the number"),
        ("1d20 + @abilities.str.mod", "Write the number"),
        ("1d20+?{Bonus|0}", "Write the number"),
        ("1d20 &{tracker}", "Leave it out"),
        ("!rr 6 4d6kh3", "--times"),
        ("/w gm 2d6", "Give the dice alone"),
        ("1d20 adv", "2d20kh1"),
        ("1d20! adv", r"\{1d20!, 1d20!\}kh1"),
    ],
)
@pytest.mark.parametrize("dialect", [None, "roll20", "foundry", "avrae"])
def test_what_only_another_program_can_do_is_refused_with_advice(text, advice, dialect):
    with pytest.raises(NotationError, match=advice):
        roll(text, dialect=dialect)


CALLS = [roll, odds, lambda text: roll_many(text, 10)]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("text", ["1d1!", "1d6rr<=6", "1d6!>=1", "2d4!!<=9", "1d1!p", "4dFrr>=-1", "1d(3-2)!"])
def test_dice_that_never_end_are_refused(text, call):
    with pytest.raises(NotationError, match="never end"):
        call(text)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("text", ["1/0", "1d6 // (1d1 - 1)", "(0-1)d6", "1d(1d1-1)", "1d(0-3)", None, 3, ["d6"]])
def test_impossible_rolls_are_refused(text, call):
    with pytest.raises(NotationError):
        call(text)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    "text",
    [
        "900000d900000",
        "(999d999)d999kh500",
        "60000d6 + 60000d6",
        "1d1000001",
        "5000d1000rr<=999",
        "9" * 16,
        "999999999999 * 999999999999",
        "1+" * 1000 + "1",
        "(" * 31 + "1" + ")" * 31,
        "1d6" + "ro1" * 13,
    ],
    ids=lambda text: text[:20],
)
def test_limits(text, call):
    with pytest.raises(LimitError):
        call(text)


@pytest.mark.parametrize("text", ["1+" * 999 + "1", "-" * 1999 + "1", "max(1,-" * 30 + "1d6" + ")" * 30], ids=len)
def test_the_longest_and_deepest_expressions_work(text):
    made = roll(text)
    assert made.to_dict()["total"] in odds(text).pmf


def test_an_unknown_dialect_offers_the_nearest():
    with pytest.raises(NotationError, match="'foundry'"):
        roll("1d6", dialect="foundy")
