"""The random numbers of simulated fights. Play runs these, and a compiled battle translates them.

Each turn's stream follows from the seed, the fight's number, the round and the creature's name. So a fight does not
depend on which others are fought, or where, and two ways to fight it meet much the same luck.

SplitMix64 picks where a stream starts. Its few dice are then the top halves of a linear congruential generator, whose
known flaws take millions of numbers in a row to show.
"""

from thwack.simulation.arena import Arena

BITS = 2**64 - 1
GOLDEN, FIRST, SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
MULTIPLIER = 0xD1342543DE82EF95
"""From Steele and Vigna's tables of multipliers that do well in the spectral test."""
OWN, FOR_THE_RECORD, FIRST_SHARED = range(3)
"""The streams. Each roll that the targets of one use share has its own, which starts again for each target."""


def scrambled(arena: Arena, key: int, salt: int) -> int:
    mixed = key + (salt + 1) * GOLDEN & BITS
    mixed = (mixed ^ mixed >> 30) * FIRST & BITS
    mixed = (mixed ^ mixed >> 27) * SECOND & BITS
    return mixed ^ mixed >> 31


def start_streams(arena: Arena, who: int, purpose: int) -> None:
    arena.streams[OWN] = scrambled(arena, arena.key, arena.salt[who] + (purpose << 32))
    arena.streams[FOR_THE_RECORD] = arena.streams[OWN] * FIRST & BITS


def next_bits(arena: Arena, stream: int) -> int:
    """32 of them."""
    if stream >= FIRST_SHARED and not arena.sharing:
        stream = OWN
    state = arena.streams[stream] * MULTIPLIER + 1 & BITS
    arena.streams[stream] = state
    return state >> 32


def start_sharing(arena: Arena) -> None:
    arena.sharing = next_bits(arena, OWN) << 31 | next_bits(arena, OWN) | 1


def next_target(arena: Arena) -> None:
    """Streams whose starts differed by a constant would rise and fall together, so each is a multiple of the last."""
    start = arena.sharing
    for number in range(arena.shared_streams):
        start = start * SECOND & BITS
        arena.streams[FIRST_SHARED + number] = start


def roll_die(arena: Arena, stream: int, sides: int) -> int:
    return 1 + (next_bits(arena, stream) * sides >> 32)


def roll_dice(arena: Arena, stream: int, count: int, sides: int) -> int:
    total = count
    for _ in range(count):
        total += next_bits(arena, stream) * sides >> 32
    return total


def draw_place(arena: Arena, stream: int, table: int) -> int:
    """Where a random result starts in `tables`, by Walker's alias method.

    A table starts with its number of slots, and the length of a result. Each slot has the share of 2^32 that goes to
    its own result, then that result, and then its alias's.
    """
    length = arena.tables[table + 1]
    slot = table + 2 + (next_bits(arena, stream) * arena.tables[table] >> 32) * (1 + 2 * length)
    return slot + 1 + (next_bits(arena, stream) >= arena.tables[slot]) * length


def draw_total(arena: Arena, stream: int, count: int, table: int) -> int:
    total = 0
    for _ in range(count):
        total += arena.tables[draw_place(arena, stream, table)]
    return total


def table_entry(arena: Arena, place: int) -> int:
    return arena.tables[place]
