"""Reads the modifiers that follow dice, in each dialect's spelling and order."""

import re
from itertools import combinations
from math import inf

from thwack.dice.advice import MODIFIER_WORD, refuse_unsupported, starts_other_word
from thwack.dice.cursor import Cursor, Fix, Unreadable
from thwack.dice.limits import MAX_MODIFIERS
from thwack.dice.pool import matching_faces
from thwack.dice.tree import (
    ADDING,
    CLAMPING,
    EXPLODING,
    REROLLING,
    SELECTING,
    Action,
    Counting,
    Modifier,
    Pick,
    faces_of,
)
from thwack.errors import LimitError

_ACTIONS: dict[str, Action] = {
    "!": "explode",
    "x": "explode",
    "e": "explode",
    "xo": "explode_once",
    "ra": "explode_one",
    "!!": "compound",
    "!p": "penetrate",
    "rr": "reroll",
    "ro": "reroll_once",
}
_COUNT_DICE = "to count dice"
_TEST_TOTAL = "to test the total"

COMPARISON = re.compile(r"[<>=!]=|[<>=]")


_AVRAE_MERGES: tuple[Action, ...] = ("keep", "drop", "explode", "explode_one", "reroll", "reroll_once")


class ModifierReader:
    """Reads the suffixes of one set of dice, or of one group. A computed `amount` or `sides` is None."""

    def __init__(self, cursor: Cursor, amount: int | None, sides: int | None, *, group: bool = False) -> None:
        self.cursor = cursor
        self.dialect = cursor.dialect
        self.most = inf if amount is None else amount  # the most dice that can be in play
        self.sides = sides
        self.group = group
        self.modifiers: list[Modifier] = []
        self.counting: Counting | None = None
        self.deduction: Pick | None = None  # the faces that `f` or `df` names
        self.start = cursor.at  # of the suffix being read
        self.dialect_note = "" if self.dialect else "Or name a dialect."

    def read(self) -> tuple[tuple[Modifier, ...], Counting | None]:
        cursor, first = self.cursor, self.cursor.at
        while self._read_one():
            if len(self.modifiers) > MAX_MODIFIERS:
                raise cursor.error(f"dice may have {MAX_MODIFIERS} modifiers at most.", at=self.start, kind=LimitError)
        counting = self._with_deduction()
        return _in_dialect_order(cursor, first, self.modifiers, self.sides, counted=counting is not None), counting

    def _with_deduction(self) -> Counting | None:
        if self.deduction is None:
            return self.counting
        if self.counting is None:
            raise self.cursor.error("failures come off a count of successes, so give one, as in 5d10cs>=8f1.")
        if self.counting.success is None and self.counting.failure == self.deduction:
            return self.counting._replace(failure_score=-1)
        if self.counting.success is None or self.counting.others_fail:
            raise self.cursor.error("two sets of failures are not supported. Give one, as in 5d10cs>=8f<=2.")
        return self.counting._replace(failure=self.deduction, failure_overrides=self.dialect == "foundry")

    def _read_one(self) -> bool:
        cursor = self.cursor
        self.start = cursor.at
        if comparison := COMPARISON.match(cursor.text, cursor.at):
            if self.dialect == "avrae" or comparison[0] == "==":
                return False  # it tests the total
            if comparison[0] != "!=":
                self._bare_count(comparison[0])
                return True
        if cursor.peek().isalpha():
            refuse_unsupported(cursor)
            if not cursor.text[cursor.at - 1].isalpha() and starts_other_word(cursor):
                return False
        word = cursor.match(MODIFIER_WORD)
        if not word:
            return False
        if word == "!p" and cursor.peek() in ("h", "l"):
            raise self._fault("!p before h or l is read two ways. Put !d to explode and drop, or !pd to penetrate.")
        if word in ("cs", "cf", "f", "df"):
            self._count(word)
        elif word[0] in "kdp":
            self._keep_or_drop(word)
        elif word[0] == "m":
            self._clamp(word)
        else:
            self._roll_more(word)
        return True

    def _ranked(self, word: str) -> bool:
        """Whether this is one of Avrae's rerolls of the highest or lowest dice, such as `rol2`."""
        return self.dialect == "avrae" and word in ("ro", "ra") and self.cursor.peek() in ("h", "l")

    def _keep_or_drop(self, word: str) -> None:
        cursor = self.cursor
        action: Action = "keep" if word[0] == "k" else "drop"
        by_value = self.dialect == "avrae" and word in ("k", "p") and cursor.peek().isdigit()
        if len(word) == 1 and (by_value or cursor.peek() in ("<", ">", "=")) and (pick := self._target()):
            self._add(action, pick)
            return
        if cursor.peek() in ("<", ">", "="):
            raise self._fault(f"say how many dice to {action}, as in {word}1.")
        written = cursor.number()
        number = 1 if written is None or (written == 0 and self.dialect == "foundry") else written
        if word == "p":
            raise self._fault(
                "p is read two ways.",
                self._fix(f"pl{number}", "to drop the lowest"),
                self._fix(f"p={number}", f"to drop every {number}"),
            )
        if word == "d" and (number > self.most or self.counting):
            raise self._fault(
                f"d{number} here would drop {number} dice.",
                self._fix(f" + d{number}", "to add a die"),
                note=f"A rolled count goes in brackets, as in (1d4)d{number}, and dl drops the lowest.",
            )
        if action == "drop" and number > self.most:
            raise self._fault(f"this drops {number} dice of only {self.most}. Drop fewer, or keep with kh or kl.")
        if self.dialect not in ("avrae", "roll20"):  # there, the modifiers may yet be merged or reordered
            self.most = min(self.most, number) if action == "keep" else self.most - number
        self._add(action, Pick("highest" if word in ("k", "kh", "dh", "ph") else "lowest", number))

    def _clamp(self, word: str) -> None:
        number = self.cursor.number()
        if number is None:
            raise self._fault(f"{word} needs a number straight after it, as in {word}2.")
        self._add("raise" if word[1] == "i" else "cap", Pick("=", number))

    def _roll_more(self, word: str) -> None:
        cursor = self.cursor
        if self._ranked(word):
            highest = cursor.take("h") or not cursor.take("l")
            number = cursor.number()
            self._add(_ACTIONS[word], Pick("highest" if highest else "lowest", 1 if number is None else number))
            return
        if word == "x" and (cursor.peek() == "(" or (cursor.peek().isdigit() and self.dialect != "foundry")):
            raise self._times_or_explosion()
        if word == "e" and not (cursor.peek().isdigit() or cursor.peek() in ("<", ">", "=")):
            raise self._fault("e needs the face that explodes, as in e6. For the top face, put ! in its place.")
        if word == "r" and self.dialect not in ("roll20", "foundry"):
            raise self._fault(
                "r is read two ways.",
                self._fix("ro", "to reroll once"),
                self._fix("rr", "to reroll until clear"),
                note=self.dialect_note,
            )
        action = _ACTIONS[word if word != "r" else "rr" if self.dialect == "roll20" else "ro"]
        pick = self._target() or (Pick("=", 1) if action in ("reroll", "reroll_once") else Pick("top"))
        self._add(action, pick)

    def _times_or_explosion(self) -> Unreadable:
        fixes = [self._fix("*", "to multiply")]
        face = re.match(r"[0-9]{1,7}(?![0-9]|d[0-9]{1,7}(?![0-9]))", self.cursor.text[self.cursor.at :])
        if face and (self.sides is None or int(face[0]) <= self.sides):
            fixes.append(self._fix("!", "to explode on that face"))
        return self._fault("x before a number is read two ways.", *fixes, note="For several rolls, use --times.")

    def _count(self, word: str) -> None:
        if self.dialect == "avrae":
            raise self._fault(f"the avrae dialect has no {word}. Leave the dialect out to count successes.")
        target = self._target()
        pick = target or (Pick("top") if word == "cs" else Pick("=", 1))
        if self.group and pick.test == "top":
            raise self._fault("cs on a group needs a target, as in cs>=10.")
        if word in ("cs", "cf") and self.dialect == "roll20":
            self._add("mark_critical" if word == "cs" else "mark_fumble", pick)
        elif word in ("cs", "cf"):
            self._start_counting(Counting(pick) if word == "cs" else Counting(None, pick, failure_score=1))
        elif self.deduction:
            raise self._fault("failures are already counted. Give one range, as in f<=2.")
        elif self.counting is None and (self.dialect == "foundry" or (word == "df" and not target)):
            raise self._fault(f"{word} is not supported without a count before it, as in 5d10cs>=8{word}=1.")
        elif word == "df" and not target and self.counting:
            # A bare df deducts what cf counted, or else all that cs did not.
            self.counting = self.counting._replace(failure_score=-1, others_fail=self.counting.success is not None)
        else:
            self.deduction = pick

    def _bare_count(self, sign: str) -> None:
        cursor = self.cursor
        after = cursor.at + len(sign)
        total = Fix(self.start, after, f" {sign} ", _TEST_TOTAL)
        number = re.match(r"-?[0-9]+(?![0-9.]|d[0-9%(])", cursor.text[after:])
        if not number:
            if cursor.text[after : after + 1] == " ":
                raise one_sided(cursor, self.start, sign)
            raise self._fault("dice are counted against a whole number.", total)
        if self.dialect == "foundry":
            raise self._fault("Foundry counts dice with cs.", self._fix("cs", _COUNT_DICE), total)
        if self.dialect is None and sign in "<>":
            strict = int(number[0]) + (1 if sign == ">" else -1)
            raise self._fault(
                f"{sign} touching dice is read in several ways.",
                Fix(self.start, after, sign + "=", _COUNT_DICE),
                Fix(self.start, after + number.end(), f"{sign}={strict}", _COUNT_DICE),
                total,
                note=self.dialect_note,
            )
        self._start_counting(Counting(self._target()))

    def _start_counting(self, counting: Counting) -> None:
        if self.counting:
            raise self._fault("these dice are already counted. To take one off for each failure, use f, as in f1.")
        self.counting = counting

    def _target(self) -> Pick | None:
        """The faces that a modifier names, if it names any."""
        cursor = self.cursor
        start = cursor.at
        sign = cursor.match(COMPARISON) if cursor.peek() != "!" else ""
        if sign and cursor.peek() == " ":
            raise one_sided(cursor, start, sign)
        negative = bool(sign) and cursor.take("-")
        number = cursor.number()
        if number is None:
            if sign:
                raise cursor.error(f"a whole number must follow {sign}, as in {sign}4.")
            return None
        number = -number if negative else number
        if sign in ("", "=", "=="):
            return Pick("=", number)
        if len(sign) == 1 and self.dialect != "roll20":
            strict = number + (1 if sign == ">" else -1)
            if self.dialect is None:
                raise cursor.error(
                    f"{sign}{number} includes {number} in Roll20, but not in Foundry or Avrae.",
                    Fix(start, cursor.at, f"{sign}={number}", "to include the number"),
                    Fix(start, cursor.at, f"{sign}={strict}", "to leave it out"),
                    at=start,
                    note=self.dialect_note,
                )
            number = strict
        return Pick(">=" if sign[0] == ">" else "<=", number)

    def _add(self, action: Action, pick: Pick) -> None:
        if self.group and action not in SELECTING:
            raise self._fault("a group can only be kept from, dropped from or counted. Put this on its dice.")
        if self.counting and action not in SELECTING and self.dialect != "roll20":
            change = "a floor or cap" if action in CLAMPING else "a reroll or explosion"
            raise self._fault(f"{change} comes too late once dice are counted. Count last, as in 3d6!cs>=5.")
        if action in ADDING:
            self.most = inf
        self.modifiers.append(Modifier(action, (pick,)))

    def _fix(self, new: str, purpose: str) -> Fix:
        """`new` in place of what has been read of this suffix."""
        return Fix(self.start, self.cursor.at, new, purpose)

    def _fault(self, problem: str, *fixes: Fix, note: str = "") -> Unreadable:
        return self.cursor.error(problem, *fixes, at=self.start, note=note)


def one_sided(cursor: Cursor, at: int, sign: str) -> Unreadable:
    """The error for a comparison after dice that has a space on only one side."""
    start, stop = len(cursor.text[:at].rstrip()), len(cursor.text) - len(cursor.text[at + len(sign) :].lstrip())
    # After a modifier with no number, a comparison that touches it would be its own.
    counts = sign not in ("==", "!=") and cursor.text[start - 1].isdigit()
    fixes = [Fix(start, stop, sign, _COUNT_DICE)] * counts + [Fix(start, stop, f" {sign} ", _TEST_TOTAL)]
    note = "" if counts else "With no spaces, it is for each die."
    return cursor.error(f"{sign} has a space on one side only.", *fixes, at=at, note=note)


def _in_dialect_order(
    cursor: Cursor, start: int, written: list[Modifier], sides: int | None, *, counted: bool
) -> tuple[Modifier, ...]:
    """`written` are the modifiers that begin at `start`. `counted` says that a count of successes follows."""
    if cursor.dialect == "avrae":
        return _as_avrae(written)
    if cursor.dialect == "roll20":
        if len({modifier.action for modifier in written if modifier.action in EXPLODING}) > 1:
            raise cursor.error("two kinds of explosion at once are not supported in the roll20 dialect.", at=start)
        return _as_roll20(written)
    if cursor.dialect == "foundry":
        # Foundry's min and max change what a die adds to the total. Other modifiers still see the face it showed.
        if counted:
            return tuple(modifier for modifier in written if modifier.action not in CLAMPING)
        if _needs_first_faces(written, sides):
            raise cursor.error(
                "after min or max, Foundry's modifiers still go by the face that was rolled, which is not supported.",
                at=start,
                note="Put one min and one max last, where they apply to every die.",
            )
    return tuple(written)


def _as_avrae(written: list[Modifier]) -> tuple[Modifier, ...]:
    """`k1k2` or `ro1ro2` is one modifier with two targets."""
    merged: list[Modifier] = []
    for action, picks, _ in written:
        if merged and merged[-1].action == action and action in _AVRAE_MERGES:
            picks = merged.pop().picks + picks
        merged.append(Modifier(action, picks))
    return tuple(merged)


def _as_roll20(written: list[Modifier]) -> tuple[Modifier, ...]:
    """Rerolls and explosions act while the dice roll, so a reroll applies to the dice that the others throw."""
    rolling: list[Modifier] = []
    for action in (*REROLLING, *EXPLODING):
        if picks := tuple(pick for modifier in written if modifier.action == action for pick in modifier.picks):
            rolling.append(Modifier(action, picks, rerolls=tuple(rolling)))
    return (*rolling, *(modifier for modifier in written if modifier.action not in (*REROLLING, *EXPLODING)))


def _needs_first_faces(written: list[Modifier], sides: int | None) -> bool:
    """Whether some modifier would treat a raised or capped die differently from the face that it showed."""
    for (at, clamp), (later_at, later) in combinations(enumerate(written), 2):
        if clamp.action not in CLAMPING:
            continue
        if later.action in CLAMPING:
            bounds = {clamp.action: clamp.picks[0].number, later.action: later.picks[0].number}
            differs = len(bounds) == 1 or bounds["raise"] > bounds["cap"]
        elif later.picks[0].by_rank:  # a clamp keeps the dice in order, until new ones join them
            differs = any(between.action not in (*CLAMPING, *SELECTING) for between in written[at:later_at])
        else:
            differs = sides is None or _tells_apart(later.picks[0], clamp, faces_of(sides))
        if differs:
            return True
    return False


def _tells_apart(pick: Pick, clamp: Modifier, faces: range) -> bool:
    """Whether `pick` takes some, but not all, of the faces that `clamp` makes equal."""
    bound = clamp.picks[0].number
    equal = range(faces[0], bound + 1) if clamp.action == "raise" else range(bound, faces[-1] + 1)
    return 0 < matching_faces([Pick("=", faces[-1]) if pick.test == "top" else pick], equal) < len(equal)
