"""Reads the modifiers that follow dice. Nearly all that the dialects disagree on is settled here."""

import re
from math import inf

from thwack.dice.cursor import Cursor
from thwack.dice.limits import MAX_MODIFIERS
from thwack.dice.tree import ADDING, CLAMPING, SELECTING, Action, Counting, Modifier, Pick
from thwack.errors import LimitError, ThwackError

MODIFIER_WORD = re.compile(r"!!|!p|!|k[hl]?|d[hlf]?|p[hl]?|xo?|e|r[ora]?|min?|max?|c[sf]|f")
COMPARISON = re.compile(r"[<>=!]=|[<>=]")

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
# Avrae reads `k1k2` or `ro1ro2` as one modifier with two targets. Roll20 does so for rerolls and explosions.
_MERGED: dict[str | None, tuple[Action, ...]] = {
    "avrae": ("keep", "drop", "explode", "explode_one", "reroll", "reroll_once"),
    "roll20": ("explode", "compound", "penetrate", "reroll", "reroll_once"),
}
_OR_DIALECT = "or name a dialect."


class SuffixReader:
    """Reads the suffixes of one set of dice, or of one group."""

    def __init__(self, cursor: Cursor, amount: int | None, *, group: bool = False) -> None:
        self.cursor = cursor
        self.dialect = cursor.dialect
        self.most = inf if amount is None else amount  # the most dice that can be in play
        self.group = group
        self.modifiers: list[Modifier] = []
        self.success: Pick | None = None
        self.failure: Pick | None = None
        self.start = cursor.at  # of the suffix being read

    def read(self) -> tuple[tuple[Modifier, ...], Counting | None]:
        while self._read_one():
            if len(self.modifiers) > MAX_MODIFIERS:
                raise self.cursor.error(f"dice may have {MAX_MODIFIERS} modifiers at most.", self.start, LimitError)
        if self.failure and not self.success:
            raise self.cursor.error("failures come off a count of successes, so give one, as in 5d10cs>=8f1.")
        if self.dialect == "roll20":
            self.modifiers.sort(key=lambda modifier: modifier.action not in _ACTIONS.values())
        merged: list[Modifier] = []
        for action, picks in self.modifiers:
            if merged and merged[-1].action == action and action in _MERGED.get(self.dialect, ()):
                picks = merged.pop().picks + picks
            merged.append(Modifier(action, picks))
        return tuple(merged), Counting(self.success, self.failure) if self.success else None

    def _read_one(self) -> bool:
        cursor = self.cursor
        self.start = cursor.at
        if comparison := COMPARISON.match(cursor.text, cursor.at):
            if self.dialect == "avrae" or comparison[0] == "==":
                return False  # it tests the total
            if comparison[0] != "!=":
                self._bare_count(comparison[0])
                return True
        word = cursor.match(MODIFIER_WORD)
        if cursor.peek() == "s":
            self._refuse_sorting()
        if not word:
            return False
        if cursor.peek().isalpha() and not MODIFIER_WORD.match(cursor.text, cursor.at) and not self._ranked(word):
            if word == "!p" and cursor.peek() in "hl":
                end = cursor.peek()
                raise self._fault(
                    f"!p{end} is either an explosion and a drop, or a penetrating explosion. "
                    f"Write {cursor.rewritten(self.start, cursor.at, '!d')} to explode and drop, "
                    f"or {cursor.rewritten(self.start, cursor.at, '!pd')} to penetrate and drop."
                )
            cursor.at = self.start
            return False
        if word in ("cs", "cf", "f", "df"):
            self._count(word)
        elif word[0] in "kdp":
            self._keep_or_drop(word)
        elif word[0] == "m":
            self._clamp(word)
        else:
            self._roll_more(word)
        return True

    def _refuse_sorting(self) -> None:
        cursor = self.cursor
        if sort := re.match(r"s(?:a|d(?![hl\d]))?(?![a-z])|s[ad]?(?=[kd][hl\d])", cursor.text[cursor.at :]):
            plain = cursor.rewritten(cursor.at, cursor.at + sort.end(), "")
            raise cursor.error(f"{sort[0]} sorts the dice, which does not change the total. Write {plain}.")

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
            raise self._fault(f"say how many dice to {action}, as in {self._offer(word + '1')}.")
        written = cursor.number()
        number = 1 if written is None else written
        if word == "p":
            raise self._fault(
                f"write {self._offer(f'pl{number}')} to drop the lowest, "
                f"or {self._offer(f'p={number}')} to drop every {number}."
            )
        if word == "d" and (number > self.most or self.success):
            raise self._fault(
                f"d{number} here would drop {number} dice. Write {self._offer(f' + d{number}')} to add a die, "
                f"put the count in brackets, as in (1d4)d{number}, or use dl to drop the lowest."
            )
        if action == "drop" and number > self.most:
            raise self._fault(f"this drops {number} dice of only {self.most}. Drop fewer, or keep with kh or kl.")
        if self.dialect not in _MERGED:  # there, the modifiers may yet be merged or reordered
            self.most = min(self.most, number) if action == "keep" else self.most - number
        self._add(action, Pick("highest" if word in ("k", "kh", "dh", "ph") else "lowest", number))

    def _clamp(self, word: str) -> None:
        number = self.cursor.number()
        if number is None:
            raise self._fault(f"{word} needs a number, as in {self._offer(word + '2')}.")
        self._add("raise" if word[1] == "i" else "cap", Pick("=", number))

    def _roll_more(self, word: str) -> None:
        cursor = self.cursor
        if self._ranked(word):
            highest = cursor.take("h") or not cursor.take("l")
            number = cursor.number()
            self._add(_ACTIONS[word], Pick("highest" if highest else "lowest", 1 if number is None else number))
            return
        if word == "x" and cursor.peek().isdigit() and self.dialect != "foundry":
            raise self._fault(
                f"x before a number is read two ways. Write {self._offer('*')} to multiply "
                f"or {self._offer('!')} to explode on that face."
            )
        if word == "e" and not (cursor.peek().isdigit() or cursor.peek() in ("<", ">", "=")):
            raise self._fault(f"e needs the face that explodes, as in e6. For the top face, write {self._offer('!')}.")
        if word == "r" and self.dialect not in ("roll20", "foundry"):
            raise self._fault(
                f"r is read two ways. Write {self._offer('ro')} to reroll once "
                f"or {self._offer('rr')} to reroll until clear, {_OR_DIALECT}"
            )
        action = _ACTIONS[word if word != "r" else "rr" if self.dialect == "roll20" else "ro"]
        pick = self._target() or (Pick("=", 1) if action in ("reroll", "reroll_once") else Pick("top"))
        self._add(action, pick)

    def _count(self, word: str) -> None:
        if self.dialect == "avrae":
            raise self._fault(f"the avrae dialect has no {word}. Leave the dialect out to count successes.")
        pick = self._target() or (Pick("top") if word == "cs" else Pick("=", 1))
        if self.group and pick.test == "top":
            raise self._fault(f"cs on a group needs a target, as in {self._offer('cs>=10')}.")
        if word in ("cs", "cf") and self.dialect == "roll20":
            self._add("mark", pick)
        elif word in ("cs", "cf"):
            self._succeed_on(pick)
        elif self.failure:
            raise self._fault("failures are already counted. Give one range, as in f<=2.")
        else:
            self.failure = pick

    def _bare_count(self, sign: str) -> None:
        cursor = self.cursor
        after = cursor.at + len(sign)
        total = cursor.rewritten(self.start, after, f" {sign} ")
        number = re.match(r"-?[0-9]+(?![0-9.]|d[0-9%(])", cursor.text[after:])
        if not number:
            if cursor.text[after : after + 1] == " ":
                raise one_sided(cursor, self.start, sign)
            raise self._fault(f"dice are counted against a whole number. Write {total} to test their total.")
        if self.dialect == "foundry":
            raise self._fault(f"write {self._offer('cs')} to count dice, or {total} to test their total.")
        if self.dialect is None and sign in "<>":
            strict = int(number[0]) + (1 if sign == ">" else -1)
            raise self._fault(
                f"{sign} touching dice is read in several ways. "
                f"Write {cursor.rewritten(self.start, after, sign + '=')} "
                f"or {cursor.rewritten(self.start, after + number.end(), f'{sign}={strict}')} to count dice, "
                f"or {total} to test their total, {_OR_DIALECT}"
            )
        self._succeed_on(self._target())

    def _succeed_on(self, pick: Pick | None) -> None:
        if self.success:
            raise self._fault("these dice are already counted. To take one off for each failure, use f, as in f1.")
        self.success = pick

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
                    f"{sign}{number} includes {number} in Roll20, but not in Foundry or Avrae. "
                    f"Write {cursor.rewritten(start, cursor.at, f'{sign}={number}')} to include it "
                    f"or {cursor.rewritten(start, cursor.at, f'{sign}={strict}')} to leave it out, {_OR_DIALECT}",
                    start,
                )
            number = strict
        return Pick(">=" if sign[0] == ">" else "<=", number)

    def _add(self, action: Action, pick: Pick) -> None:
        if self.group and action not in SELECTING:
            raise self._fault("a group can only be kept from, dropped from or counted. Put this on its dice.")
        if self.success and action not in SELECTING and self.dialect != "roll20":
            change = "a floor or cap" if action in CLAMPING else "a reroll or explosion"
            raise self._fault(f"{change} comes too late once dice are counted. Count last, as in 3d6!cs>=5.")
        if action in ADDING:
            self.most = inf
        self.modifiers.append(Modifier(action, (pick,)))

    def _offer(self, new: str) -> str:
        """The expression with `new` in place of what has been read of this suffix."""
        return self.cursor.rewritten(self.start, self.cursor.at, new)

    def _fault(self, problem: str) -> ThwackError:
        return self.cursor.error(problem, self.start)


def one_sided(cursor: Cursor, at: int, sign: str) -> ThwackError:
    """The error for a comparison after dice that has a space on only one side."""
    start = len(cursor.text[:at].rstrip())
    stop = len(cursor.text) - len(cursor.text[at + len(sign) :].lstrip())
    return cursor.error(
        f"{sign} has a space on one side only. Write {cursor.rewritten(start, stop, sign)} to test each die "
        f"or {cursor.rewritten(start, stop, f' {sign} ')} to test the total.",
        at,
    )
