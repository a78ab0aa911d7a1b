"""Text to a syntax tree."""

import re
from collections.abc import Callable

from thwack.dice.advice import (
    advice_on_chat_text,
    is_like_modifier,
    is_one_die,
    read_comment,
    refuse_fractional_size,
    refuse_partial_die,
    refuse_repetition,
    refuse_unsupported,
    unexpected,
)
from thwack.dice.cursor import Cursor, Fix, Unreadable, with_advice
from thwack.dice.limits import MAX_LENGTH, MAX_NESTING, LimitCheck
from thwack.dice.modifiers import COMPARISON, ModifierReader, one_sided
from thwack.dice.tree import FUDGE, TENS, Call, Dice, Expression, Group, Labelled, Node, Number, Operations
from thwack.errors import LimitError, NotationError, nearest

DIALECTS = ("roll20", "foundry", "avrae")
FUNCTIONS = ("floor", "ceil", "round", "abs", "min", "max")

_CHAT_COMMAND = re.compile(r" *(?:!r(?:oll)?|/(?:gm?|b|blind|s|self|p|public)?r(?:oll)?)(?: |(?=[\d({\[]|d[\d%f]))")
_WORD = re.compile("[a-z]*")
_CLOSERS = {"(": ")", "{": "}", "[[": "]]"}  # [[ ]] is an inline roll in Roll20 and Foundry
_ENDS_A_TERM = ("", " ", "+", "-", "*", "/", ")", "}", ",", "[", "]")


def parse(text: str, dialect: str | None = None, *, allow_comment: bool = True) -> Expression:
    """Read an expression, and check it against the limits."""
    if not isinstance(text, str):
        raise NotationError(f"A dice expression is text, such as '2d6+3', not {type(text).__name__}.")
    if len(text) > MAX_LENGTH:
        raise LimitError(f"The expression has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    known_dialect = None if dialect is None else _dialect(dialect)

    def read(text: str) -> Expression:
        expression = _Parser(text, known_dialect).expression(allow_comment)
        LimitCheck(expression.root)
        return expression

    try:
        return read(text)
    except Unreadable as fault:
        raise with_advice(fault, read) from None


def _dialect(name: str) -> str | None:
    folded = str(name).lower()
    if folded not in (*DIALECTS, "default"):
        raise NotationError(f"There is no dialect {name!r}. {nearest(folded, DIALECTS)}")
    return None if folded == "default" else folded


class _Parser(Cursor):
    """Recursive descent, with a method for each level of precedence."""

    depth = 0

    def expression(self, allow_comment: bool) -> Expression:
        self.match(_CHAT_COMMAND)
        self.skip_spaces()
        self.start = self.at
        refuse_repetition(self)
        root = self.comparison()
        return Expression(root, read_comment(self, root, allow_comment) if self.peek() else "", self.dialect)

    def comparison(self) -> Node:
        left = self.sum()
        at = self.at
        sign = self.match(COMPARISON)
        if not sign:
            return left
        gap = len(self.text[:at].rstrip())
        if self.follows_pool(gap) and self.dialect != "avrae" and (at > gap) != (self.peek() == " "):
            raise one_sided(self, at, sign)
        right = self.sum()
        if COMPARISON.match(self.text, self.at):
            raise self.error("comparisons cannot be chained. Put brackets round the first.")
        return Operations(left, (("==" if sign == "=" else sign, right),))

    def sum(self) -> Node:
        return self.chain(self.product, ("+", "-"))

    def product(self) -> Node:
        return self.chain(self.signed, ("*", "/"))

    def chain(self, operand: Callable[[], Node], signs: tuple[str, str]) -> Node:
        first, rest = operand(), []
        while (sign := self.skip_spaces()) in signs:
            self.at += 1
            rest.append(("//" if sign == "/" and self.take("/") else sign, operand()))
        return Operations(first, tuple(rest)) if rest else first

    def signed(self) -> Node:
        negative = False
        while (sign := self.skip_spaces()) in ("+", "-"):
            self.at += 1
            negative ^= sign == "-"
        node = self.atom()
        labels = []
        while self.skip_spaces() == "[" and self.peek(1) != "[":
            labels.append(self.label())
        if labels:
            node = Labelled(node, ", ".join(labels))
        return Call("-", (node,)) if negative else node

    def label(self) -> str:
        start, stop = self.at, self.text.find("]", self.at)
        if stop < 0:
            raise self.error("this label is never closed. Add ] after it.")
        self.at = stop + 1
        return self.original[start + 1 : stop].strip()

    def atom(self) -> Node:
        start = self.at
        refuse_partial_die(self)
        number = self.number()
        character = self.peek()
        if character == "." and self.peek(1).isdigit():
            self.at += 1
            point = self.at
            fraction = self.number() or 0
            return Number((number or 0) * 10 ** (self.at - point) + fraction, self.at - point)
        if number is not None:
            return self.dice(number) if character == "d" else Number(number)
        if self.opener():
            items = self.bracketed()
            if character == "{" or len(items) > 1:
                return self.group(items)
            if self.peek() != "d":
                return items[0]
            refuse_fractional_size(self, items[0], start)
            return self.dice(items[0])
        word = self.match(_WORD)
        if word in FUNCTIONS:
            return self.call(word, start)
        self.at = start
        if character == "d" and (self.text.startswith(("f", "%", "(", "[["), start + 1) or self.peek(1).isdigit()):
            return self.dice(1)
        if word and self.peek(len(word)) == "(":
            raise self.error(f"there is no function {word!r}. {nearest(word, FUNCTIONS)}")
        if advice := advice_on_chat_text(self.text[start:]):
            raise self.error(advice)
        found = f"{self.original[start : start + max(len(word), 1)][:20]!r} is here" if character else "it ends here"
        raise self.error(f"expected a number or dice, such as 3 or 2d6, but {found}.")

    def opener(self) -> str:
        """The bracket that opens here, if any."""
        here = self.text[self.at : self.at + 2]
        return here if here in _CLOSERS else here[:1] if here[:1] in _CLOSERS else ""

    def bracketed(self) -> tuple[Node, ...]:
        start, opener = self.at, self.opener()
        closer = _CLOSERS[opener]
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"brackets may be nested {MAX_NESTING} deep at most.", kind=LimitError)
        self.at += len(opener)
        if opener == "[[":
            self.match(_CHAT_COMMAND)
        items = [self.comparison()]
        while opener != "[[" and self.take(","):
            items.append(self.comparison())
        if not self.peek():
            end = len(self.text)
            raise self.error("this bracket is never closed.", Fix(end, end, closer), at=start)
        if not self.take(closer):
            raise unexpected(self, f"Expected an operator or {closer} here.")
        self.depth -= 1
        return tuple(items)

    def call(self, name: str, start: int) -> Node:
        if self.skip_spaces() != "(":
            raise self.error(f"{name} needs brackets, as in {name}(...).")
        arguments = self.bracketed()
        if name in ("min", "max") and len(arguments) < 2:
            raise self.error(f"{name} takes two or more values, as in {name}(1d6, 3).", at=start)
        if name not in ("min", "max") and len(arguments) > 1:
            raise self.error(f"{name} takes one value, as in {name}(1d6 / 2).", at=start)
        return Call(name, arguments)

    def group(self, items: tuple[Node, ...]) -> Node:
        start = self.at
        suffixed = self.peek() in ("<", ">", "=") or is_like_modifier(self.text[start:].split(" ")[0])
        tests_total = self.text.startswith(("==", "!="), start) or (self.dialect == "avrae" and self.peek() in "<>=")
        if len(items) == 1 and suffixed and not (tests_total or self.dialect == "foundry" or is_one_die(items[0])):
            refuse_unsupported(self)
            raise self.error(
                "on a group of one, this could apply to each die or to the total.",
                note="For each die, put it on the dice, as in 4d6kh3. To test the total, leave a space on each side, "
                "as in 4d6 >= 15. To choose among totals, part them with commas, as in {2d6, 1d12}kh1.",
            )
        group = Group(items, *ModifierReader(self, len(items), None, group=True).read())
        self.pool_ends.append(self.at)
        return group

    def dice(self, amount: int | Node) -> Node:
        self.at += 1
        start = self.at
        sides = self.sides()
        if sides == 0:
            raise self.error("a die needs at least 1 side.", at=start)
        if self.peek() in _ENDS_A_TERM:
            dice = Dice(amount, 6 if sides is None else sides)
        elif sides is None:
            if not (self.dialect == "avrae" and COMPARISON.match(self.text, self.at)):
                if re.match("c(?![sf]|[abd-z]{2})", self.text[start:]):
                    raise self.error("Foundry's coins are not supported. A coin is 1d2 - 1.")
                raise self.error("the dice need their sides.", Fix(start, start, "6", "for six sides"))
            dice = Dice(amount, 6)
        else:
            known_amount, known_sides = (part if isinstance(part, int) else None for part in (amount, sides))
            dice = Dice(amount, sides, *ModifierReader(self, known_amount, known_sides).read())
        self.pool_ends.append(self.at)
        return dice

    def sides(self) -> int | Node | None:
        if (number := self.number()) is not None:
            return number
        if self.take("f"):
            return FUDGE
        if self.take("%"):
            return TENS if self.dialect == "avrae" else 100
        if self.opener() not in ("(", "[["):
            return None
        start = self.at
        items = self.bracketed()
        if len(items) > 1:
            raise self.error("the sides must be one number, as in 2d(4+4).", at=start)
        refuse_fractional_size(self, items[0], start)
        return items[0]
