"""Rolling a Star Wars D6 die code, with its wild die."""

from collections.abc import Iterator
from dataclasses import dataclass

from thwack.engine import Die, Draw, Mixture, Pool, Table, plus, rule, step
from thwack.systems.d6.codes import D6, PIPS_PER_DIE, WILD_DIE, code, pool
from thwack.systems.d6.fields import House


@rule("d6.wild_die", "game")
@step
def roll_code(table: Table[House], name: str, pips: int, words: str) -> int:
    """Every roll but `survival` has a wild die, listed first, which is rolled again and added for as long as it
    shows 6. If it first shows 1 it counts as 1, and the result's `complication` is true. The house rule `wild_die`
    turns it off.
    """
    dice, spare = divmod(int(pips), PIPS_PER_DIE)
    drops = table.house.wild_die and table.house.wild_one == "drop" and dice > 0
    table.announce(words, spare)
    total = table.roll(name, DroppingWildOne(dice) if drops else pool(dice, wild=table.house.wild_die))

    def wild_die() -> str:
        faces = table.faces(name)
        if not faces or faces[0] not in (1, 6) or (drops and faces[0] == 1):
            return ""
        effect = "a possible complication" if faces[0] == 1 else f"it rolls again and adds {sum(faces[dice:])}"
        return f"The {name} roll's wild die shows {faces[0]}: {effect}."

    table.explain("d6.wild_die", wild_die, when=table.house.wild_die)

    def dropped() -> str:
        wild, *others = table.faces(name) or [0]
        highest = f", and so is the highest other die, a {max(others)}" if others else ""
        return f"The {name} roll's wild die shows 1: it is dropped{highest}." if wild == 1 else ""

    table.explain("d6.wild_one", dropped, when=drops, house="wild_one")
    return total + spare


def shown(table: Table[House], name: str, pips: int) -> str:
    return table.shown(name, code(pips - pips % PIPS_PER_DIE)) + plus((pips % PIPS_PER_DIE, ""))


@dataclass(frozen=True)
class DroppingWildOne(Mixture):
    count: int

    @rule("d6.wild_one", "game", rulings="The game lets the game master choose each time. Here it is a house rule.")
    def play(self, draw: Draw) -> int:
        """With the house rule `wild_one = "drop"`, a wild die that first shows 1 is taken out of the roll, and so is
        the highest of the other dice.
        """
        wild, *others = (draw(6) for _ in range(self.count))
        if wild == 1:
            return sum(others) - max(others, default=0)
        return wild + sum(others) + (Pool((1, WILD_DIE)).play(draw) if wild == 6 else 0)

    @property
    def lowest(self) -> int:
        return max(self.count - 2, 0)

    def pools(self) -> Iterator[tuple[float, Pool, int]]:
        others = self.count - 1
        yield from ((1 / 6, Pool((others, D6)), wild) for wild in (2, 3, 4, 5))
        yield 1 / 6, Pool((1, WILD_DIE), (others, D6)), 6
        if not others:
            yield 1 / 6, Pool(), 0
        # The highest die is `top` when none is above it, less the times that none even reaches it.
        for top in range(1, 7) if others else ():
            yield (top / 6) ** others / 6, Pool((others, Die(top))), -top
            if top > 1:
                yield -(((top - 1) / 6) ** others) / 6, Pool((others, Die(top - 1))), -top

    def __str__(self) -> str:
        return str(pool(self.count, wild=True))
