"""The creatures that a battle names and its roster lacks, which a bestiary may have."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from thwack.engine import Creature
from thwack.engine.fields.names import fold
from thwack.engine.rules.keys import split_sign
from thwack.simulation.copies import split_count


def newcomers_named(creatures: Iterable[Creature], sides: object, keys: Iterable[object]) -> list[str]:
    """Whoever else these sides name. With no sides, whoever else a key such as `wolf.count` names."""
    own = [name for one in creatures for name in (one.name, one.side) if name]
    parts = {fold(part.strip()) for name in own for part in (name, *name.split(","))}
    if sides is None:
        fields = (split_sign(key)[0].rpartition(".") for key in keys)
        texts = [who for who, _, field in fields if fold(field) == "count" and who and "." not in who]
    else:
        texts = [text for text in _names_in(sides, parts) if fold(text) not in parts]
    return [name for text in texts if fold(name := _uncounted(text)) not in parts]


def _names_in(sides: object, own: set[str]) -> Iterator[str]:
    """Whatever is not shaped like sides is passed over, for the lineup to refuse."""
    listed = sides.values() if isinstance(sides, Mapping) else sides if isinstance(sides, list | tuple) else ()
    for side in listed:
        if isinstance(side, str):
            members = side if fold(side) in own else side.split("=", 1)[-1]
            yield from filter(None, map(str.strip, members.split(",")))
        elif isinstance(side, Sequence):
            yield from (name for name in side if isinstance(name, str))


def _uncounted(text: str) -> str:
    return (split_count(text) or (text,))[0]
