"""The kinds of single value that a field can hold: how each is read, written back, added to and described."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Rational
from typing import Any, ClassVar, NamedTuple

from thwack.dice.formula import Formula, parse_formula
from thwack.dice.limits import MAX_LENGTH
from thwack.engine.fields.names import fold
from thwack.errors import FieldError, nearest, quoted

LARGEST_NUMBER = 1_000_000
LONGEST_TEXT = 200
LONGEST_NOTES = 20_000

# What joins words, as in `energy/slashing`, but not the numbers in `thrown 30/60`.
JOINER = r"(?<=[^\W\d])(?:\s*[/+&|]\s*|\s+(?i:and)\s+)(?=[^\W\d])"


class Kind:
    """A kind of value. Each also reads its value from text, as `--set` and spreadsheets give it."""

    description: str
    json_type: str | tuple[str, ...] = "string"
    names_effects = False
    zero: object = None
    """What adding to one starts from, if it is missing from a table."""

    def parse(self, raw: object) -> Any:
        raise NotImplementedError

    def dump(self, value: Any) -> object:
        """The value as JSON or TOML holds it, which `parse` reads back."""
        return value

    def restore(self, dumped: Any) -> Any:
        """The very value that was dumped. A rule may have made one that `parse` would refuse or tidy."""
        return self.parse(dumped)

    def added(self, value: Any, raw: object, sign: int) -> Any:
        """`value` with a user's `raw` added, or taken away if `sign` is -1. Its range is not checked."""
        if isinstance(value, Formula):
            amount = DiceFormula().parse(raw)
            return value + amount if sign > 0 else _formula_less(value, amount)
        if not is_a_number(value):
            raise FieldError(
                f"It is {self.description}, so nothing can be added to it or taken from it. Set it with =."
            )
        if (total := value + sign * self.parse(raw)) < 0 <= value:
            raise FieldError(f"It is only {self.dump(value)}, so {raw} cannot be taken from it.")
        return total

    def effects_named(self, value: Any) -> Iterable[str]:
        """The effects that a value refers to, so that a roster can check them."""
        return ()

    def schema(self) -> dict[str, Any]:
        return {"type": self.json_type if isinstance(self.json_type, str) else list(self.json_type)}

    def refuse(self, raw: object, advice: str = "") -> FieldError:
        return FieldError(f"{quoted(raw)} is not {self.description}. {advice}".strip())


def is_a_number(value: object) -> bool:
    return isinstance(value, Rational) and not isinstance(value, bool)


class AsWritten(Kind):
    """A value that only some other field can read."""

    description = "an amount"

    def parse(self, raw: object) -> object:
        return raw


class Whole(Kind):
    """A whole number, or a word from `names` that stands for one."""

    zero = 0

    def __init__(
        self,
        minimum: int = -LARGEST_NUMBER,
        maximum: int = LARGEST_NUMBER,
        names: Mapping[str, int] | None = None,
    ) -> None:
        self.minimum, self.maximum, self.names = minimum, maximum, names or {}
        self.description = "a whole number"
        if maximum != LARGEST_NUMBER:
            self.description += f" from {minimum:,} to {maximum:,}"
        elif minimum != -LARGEST_NUMBER:
            self.description += f", {minimum:,} or more"
        if names:
            self.description += ", or " + ", ".join(f"{name} ({number})" for name, number in names.items())

    def parse(self, raw: object) -> int:
        if isinstance(raw, str):
            if fold(raw) in self.names:
                return self.names[fold(raw)]
            digits = re.fullmatch(r"\s*+([-+−–]?)\s*(\d{1,30})(?:[.,]0{1,2})?\s*", raw)
            if not digits and re.fullmatch(r"\s*[-+]?\d{1,3}([,.\s']\d{3})+\s*", raw):
                raise self.refuse(raw, "Write it with no thousands separator or decimals.")
            if not digits:
                raise self.refuse(raw, nearest(raw, self.names) if self.names else "")
            number = int(digits[2]) if digits[1] in ("", "+") else -int(digits[2])
        elif isinstance(raw, float) and raw.is_integer():
            number = int(raw)
        elif hasattr(raw, "__index__") and not isinstance(raw, bool):
            number = raw.__index__()
        else:
            raise self.refuse(raw)
        if not self.minimum <= number <= self.maximum:
            allowed = max(self.minimum, min(number, self.maximum))
            side = "low" if number < allowed else "high"
            raise FieldError(f"{quoted(number)} is too {side}. The nearest allowed value is {allowed:,}.")
        return number

    def restore(self, dumped: Any) -> int:
        return dumped if isinstance(dumped, int) else self.parse(dumped)

    def added(self, value: Any, raw: object, sign: int) -> Any:
        return value + sign * Whole(names=self.names).parse(raw)

    def schema(self) -> dict[str, Any]:
        number = {"type": "integer", "minimum": self.minimum, "maximum": self.maximum}
        return {"anyOf": [number, {"enum": list(self.names)}]} if self.names else number


class Ratio(Kind):
    description = 'a number from 0 to 100, such as 1, 0.5 or "1/2"'

    def parse(self, raw: object) -> Any:
        from fractions import Fraction  # Slow to import, and most rosters have none.

        text = quoted(raw) if isinstance(raw, int) else str(raw)
        for glyph, spelled in {"¼": " 1/4", "½": " 1/2", "¾": " 3/4"}.items():
            text = text.replace(glyph, spelled)
        whole_and_part = r"\s*+\+?\s*(?:(\d{1,3})\s+(?=\d+/))?(\d{1,6}/[1-9]\d{0,5}|\d{0,3}[.,]?\d{1,6})\s*"
        parts = re.fullmatch(whole_and_part, text)
        if not parts or (ratio := int(parts[1] or 0) + Fraction(parts[2].replace(",", "."))) > 100:
            raise self.refuse(raw)
        return ratio

    def dump(self, value: Rational) -> object:
        return value.numerator if value.denominator == 1 else str(value)

    def schema(self) -> dict[str, Any]:
        return {"type": ["number", "string"], "minimum": 0, "maximum": 100}


class Flag(Kind):
    description = "true or false"
    json_type = "boolean"
    WORDS: ClassVar = {
        **dict.fromkeys(("true", "yes", "y", "on", "x", "1", "1.0"), True),
        **dict.fromkeys(("false", "no", "n", "off", "0", "0.0"), False),
    }

    def parse(self, raw: object) -> bool:
        if type(raw) is bool:
            return raw
        word = (raw if isinstance(raw, str) else quoted(raw)).strip().casefold()
        if word not in self.WORDS:
            raise self.refuse(raw)
        return self.WORDS[word]


class Choice(Kind):
    """`spelled` maps other names to some of the choices."""

    def __init__(self, *choices: str, spelled: Mapping[str, str] | None = None) -> None:
        self.choices = choices
        self.description = f"one of {', '.join(choices)}"
        self._by_folded = {fold(choice): choice for choice in choices} | dict(spelled or {})

    def restore(self, dumped: Any) -> Any:
        return dumped

    def parse(self, raw: object) -> str:
        if not isinstance(raw, str):
            raise self.refuse(raw)
        if fold(raw) not in self._by_folded:
            raise FieldError(f"{quoted(raw)} is not a choice here. {nearest(raw, self.choices)}")
        return self._by_folded[fold(raw)]

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.choices)}


class Text(Kind):
    description = "text"
    # Control characters would reach terminals, and half a surrogate pair cannot be saved.
    UNPRINTABLE = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"

    def parse(self, raw: object) -> str:
        if isinstance(raw, bool) or not isinstance(raw, str | int):
            raise self.refuse(raw)
        text = raw.strip() if isinstance(raw, str) else quoted(raw)
        if not text:
            raise FieldError("It cannot be empty.")
        if len(text) > LONGEST_TEXT:
            raise FieldError(f"{quoted(raw)} is longer than the limit of {LONGEST_TEXT} characters.")
        self._check_printable(raw, text)
        return text

    def _check_printable(self, raw: object, text: str) -> None:
        if not text.isprintable() and re.search(self.UNPRINTABLE, text):
            raise FieldError(f"{quoted(raw)} holds a control character.")

    def restore(self, dumped: Any) -> Any:
        return dumped


class Notes(Text):
    description = "free text, on any number of lines"

    def parse(self, raw: object) -> str:
        if isinstance(raw, bool) or not isinstance(raw, str | int | float):
            raise self.refuse(raw)
        text = "\n".join((raw if isinstance(raw, str) else quoted(raw)).splitlines()).strip()
        if len(text) > LONGEST_NOTES:
            raise FieldError(f"It has {len(text):,} characters, and the limit is {LONGEST_NOTES:,}.")
        self._check_printable(raw, text.replace("\n", "").replace("\t", ""))
        return text


class Word(Text):
    """A label of the user's own, such as a damage type, which is compared like a choice.

    A slip in one of the `known` words is refused, since it would pass for a new label. `spelled` maps other
    names to them.
    """

    description = "a word"

    def __init__(self, *known: str, spelled: Mapping[str, str] | None = None) -> None:
        self._meanings = {word: word for word in known} | dict(spelled or {})

    def parse(self, raw: object) -> str:
        text = super().parse(raw)
        if (word := fold(text)) in self._meanings:
            return self._meanings[word]
        # As it is kept too, so that what is written out reads back.
        if any(re.search(rf"{JOINER}|[,;]|\sor\s", its) for its in (text, word)) or self._runs_together(word):
            raise FieldError(f"{quoted(raw)} names more than one. Give each by itself; in a list, use commas.")
        for known, meaning in self._meanings.items():
            if _is_slip(word, known):
                raise FieldError(f"Did you mean {meaning!r}? {quoted(raw)} is too like it to be a word of your own.")
        return word

    def _runs_together(self, word: str) -> bool:
        rests = (word.removeprefix(f"{known}_") for known in self._meanings if word.startswith(f"{known}_"))
        return any(rest in self._meanings or self._runs_together(rest) for rest in rests)


class Name(Word):
    """The name of something that the roster defines, which may hold any words."""

    description = "a name"

    def parse(self, raw: object) -> str:
        return super().parse(raw) if self._meanings else fold(Text.parse(self, raw))


class EffectName(Name):
    description = "the name of an effect"
    names_effects = True

    def effects_named(self, value: str) -> Iterable[str]:
        return (value,)


def _is_slip(word: str, known: str) -> bool:
    """`haevy` is one, but `fall` is not a slip for `all`: the first letter is seldom the wrong one."""
    if word[:1] != known[:1] or abs(len(word) - len(known)) > 2 or len({*word} ^ {*known}) > 3:
        return False  # and most rosters never pay to import difflib
    from difflib import SequenceMatcher

    return SequenceMatcher(None, word, known).ratio() >= (0.75 if len(word) == len(known) else 0.8)


class DiceFormula(Kind):
    description = "a dice formula such as 2d8+3"

    def parse(self, raw: object) -> Formula:
        if isinstance(raw, int | float):
            raw = str(Whole().parse(raw))
        if not isinstance(raw, str):
            raise self.refuse(raw)
        formula = parse_formula(raw)
        Whole().parse(formula.flat)
        if len(str(formula)) > MAX_LENGTH:  # Or it could be saved and not read again.
            raise FieldError(f"Written out in full, {quoted(raw)} is past the limit of {MAX_LENGTH:,} characters.")
        return formula

    def dump(self, value: Formula) -> object:
        return str(value)

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "integer"], "format": "dice"}


def _formula_less(formula: Formula, amount: Formula) -> Formula:
    """Dice that the formula has are taken out of it, so 4d6 less 1d6 is 3d6. Others are rolled and subtracted."""
    has, loses = _dice_by_sides(formula), _dice_by_sides(amount)
    if not (loses and loses <= has):
        return parse_formula(f"{formula}-({amount})")
    left = "".join(f"{count}d{sides}+" for sides, count in (has - loses).items())
    return parse_formula(f"{left}({formula.flat - amount.flat})")


def _dice_by_sides(formula: Formula) -> Counter[int]:
    """Empty unless all its dice are plain and unlabelled, and so can stand for each other."""
    plain = formula.plain if "[" not in str(formula) else None
    return Counter(sides for count, sides in plain or () for _ in range(count))


THOUSANDTHS = 1000
"""Scores are compared as whole numbers of these."""


class Initiative(NamedTuple):
    formula: Formula
    thousandths: int = 0
    """Decimals, which tables use to settle ties."""
    is_bonus: bool = False

    def __str__(self) -> str:
        if not (self.thousandths or self.is_bonus):
            return str(self.formula)
        flat = score_of(self.formula.flat * THOUSANDTHS + self.thousandths)
        if self.formula.count:
            return f"{self.formula.dice}{flat:+}"
        return f"{flat:+}" if self.is_bonus else str(flat)


def score_of(thousandths: int) -> int | float:
    return thousandths / THOUSANDTHS if thousandths % THOUSANDTHS else thousandths // THOUSANDTHS


class InitiativeKind(Kind):
    description = 'a formula such as 1d20+3, a fixed score such as 15.5, or a bonus such as "+3"'
    json_type = ("string", "number")

    def parse(self, raw: object) -> Initiative:
        if isinstance(raw, float):
            whole = Whole().parse(int(raw) if abs(raw) < 1e18 else raw)
            return Initiative(DiceFormula().parse(whole), round((raw - whole) * THOUSANDTHS))
        if not isinstance(raw, str):
            return Initiative(DiceFormula().parse(raw))
        text, thousandths = Text().parse(raw).replace("−", "-").replace("–", "-"), 0
        if decimals := re.search(r"(?:^|([-+]) ?)\d{1,7}(\.\d{1,3})$", text):
            thousandths = round(float(decimals[2]) * THOUSANDTHS) * (-1 if decimals[1] == "-" else 1)
            text = text.removesuffix(decimals[2])
        formula = DiceFormula().parse(text)
        return Initiative(formula, thousandths, is_bonus=text[0] in "+-" and not formula.count)

    def dump(self, value: Initiative) -> object:
        """A fixed score is a number, since as text a negative one would be a bonus."""
        if value.formula.count or value.is_bonus:
            return str(value)
        return score_of(value.formula.flat * THOUSANDTHS + value.thousandths)
