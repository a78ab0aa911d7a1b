"""Whether a Star Wars D6 attack hits: its skill against a difficulty, a dodge or a parry."""

from thwack.engine import Judging, Table, bookkeeping, higher, is_false, judge_attack, rule, stage
from thwack.systems.d6.codes import PIPS_PER_DIE, average, code
from thwack.systems.d6.fields import RANGES, WOUNDED, WOUNDED_TWICE, Attack, Creature, House
from thwack.systems.d6.rolling import roll_code, shown
from thwack.systems.d6.scale import pips_larger, size_advantage

POINT_BLANK = 3
SURE_TO_HIT = 10**9
"""The total of an attack that is called as a hit, which no added die turns."""
HAS_USED = {"dodge": "dodged", "parry": "parried"}
"""The field that says whether each of the two stands."""


@rule(
    "d6.reaction",
    "game",
    rulings="The cost falls on the next turn. Where a later shot has more or fewer dice for scale or cover, each counts"
    " as 3.5, but the total is never less than the dice could show.",
)
def try_to_hit(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature
) -> tuple[Creature, Attack, Creature, bool]:
    """A dodge is rolled once, and stands against every shot until the creature's next turn starts. Against melee, which
    is damage written as `STR+1D`, `parry` takes its place if the creature has one, and stands too. Each of the two that
    it used takes 1D off its attacks in that next turn.

    Returns the three as features leave them, with any dodge or parry that now stands, and whether it hit.
    """
    larger = size_advantage(table, attack.scale or attacker.scale, target.scale)
    skill = "parry" if attack.is_melee and target.parry is not None else "dodge"
    if attack.called.hit or attack.called.critical or attack.called.miss:
        table.explain("turn.called", lambda: f"The attack is called as a {'miss' if attack.called.miss else 'hit'}.")
        attacker, attack, target, _, hit = judge_attack(table, attacker, attack, target, TO_HIT, SURE_TO_HIT)
        return attacker, attack, target, hit
    harder, difficulty = higher(-larger, 0) + cover_of(table, target), difficulty_at_range(table, attack)
    reacts = chooses_to_react(table, target, skill, difficulty, harder)
    attacker, attack, target, hit, total = roll_to_hit(
        table, attacker, attack, target, skill, difficulty, harder, reacts
    )
    if reacts is False:
        return attacker, attack, target, hit
    table.explain(
        "d6.reaction", lambda: f"The {skill} stands until {target.name}'s next turn, and costs 1D in it.", when=reacts
    )
    total += getattr(target, f"{skill}_total")  # It is 0 until one stands.
    stands = getattr(target, HAS_USED[skill]) | reacts
    return attacker, attack, target.but(**{HAS_USED[skill]: stands, f"{skill}_total": total}), hit


@bookkeeping
def dodge_total(table: Table[House], rolled: int, harder: int) -> int:
    """Or a parry's. Only a later attack in the same round reads it."""
    return rolled - average(harder)


@rule("d6.attack", "game", rulings="When it dodges.")
@stage
def roll_to_hit(
    table: Table[House],
    attacker: Creature,
    attack: Attack,
    target: Creature,
    skill: str,
    difficulty: int,
    harder: int,
    reacts: bool,
) -> tuple[Creature, Attack, Creature, bool, int]:
    """An attack hits if its `skill` roll is at least the `difficulty`, or the target's `dodge` roll if it dodges. It
    dodges when that would help: when its `dodge`, after penalties and at 3.5 a die, reaches the difficulty. To dodge
    anyway, enter the roll.

    Returns the three, whether it hit, and the total of any dodge or parry that it rolled.
    """
    if (total := attack.called.to_hit) is None:
        pips = skill_pips(table, attacker, attack, target)
        total = roll_code(table, "attack", pips, "Attack roll")

    stands = getattr(target, skill) is not None and bool(getattr(target, HAS_USED[skill]))
    if stands:
        needed = higher(getattr(target, f"{skill}_total") + average(harder), lowest_roll(table, target, skill, harder))
    elif reacts:
        dodge = after_penalties(table, target, skill, getattr(target, skill)) + harder
        needed = roll_code(table, "dodge", dodge, skill.title())
    else:
        needed = difficulty + roll_code(table, "dodge", harder, "Dice for size and cover")

    def against() -> str:
        if stands:
            return f"the {skill} that stands, {needed}"
        if reacts:
            return f"{skill} {shown(table, 'dodge', dodge)} = {needed}"
        return f"difficulty {difficulty}" + (f" + {shown(table, 'dodge', harder)} = {needed}" if harder else "")

    def explanation() -> str:
        rolled = f"{shown(table, 'attack', pips)} =" if attack.called.to_hit is None else "called as"
        return f"Attack {rolled} {total} against {against()}: {verdict(total, needed)}."

    table.explain("d6.attack", explanation)
    standing = dodge_total(table, needed, harder) if reacts else dodge_total(table, 0, 0)
    return *judge(table, attacker, attack, target, total, needed), standing


def lowest_roll(table: Table[House], target: Creature, skill: str, harder: int) -> int:
    pips = higher(getattr(target, skill) - PIPS_PER_DIE * dice_lost(target), 0) + harder
    dropped = 2 if table.house.wild_die and table.house.wild_one == "drop" else 0
    return higher(pips // PIPS_PER_DIE - dropped, 0) + pips % PIPS_PER_DIE


def judge(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature, total: int, needed: int
) -> tuple[Creature, Attack, Creature, bool]:
    """Features meet what the roll must reach as the attack's `difficulty`."""
    if not (attacker.has_features or target.has_features or table.has_auras):
        return attacker, attack, target, total >= needed
    facing = attack.but(difficulty=needed)
    attacker, changed, target, final, hit = judge_attack(table, attacker, facing, target, TO_HIT, total)
    table.explain(
        "d6.attack",
        lambda: (
            f"That makes {final} against {changed.difficulty}: {verdict(final, changed.difficulty)}."
            if (final, changed.difficulty) != (total, needed)
            else ""
        ),
    )
    return attacker, attack if changed is facing else changed.but(difficulty=attack.difficulty), target, hit


def roll_again(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> int:
    pips = skill_pips(table, attacker, attack, target)
    total = roll_code(table, "attack", pips, "Attack roll")
    table.explain("d6.attack", lambda: f"The new roll is {shown(table, 'attack', pips)} = {total}.")
    return total


def is_a_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature, total: int) -> bool:
    return total >= attack.difficulty


TO_HIT = Judging(roll_again, is_a_hit)


def verdict(total: int, needed: int) -> str:
    return "a hit" if total >= needed else "a miss"


def skill_pips(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> int:
    larger = pips_larger(table, attack.scale or attacker.scale, target.scale)
    return after_penalties(table, attacker, "skill", share_skill(table, attacker, attack)) + higher(larger, 0)


@rule("d6.range", "game", rulings="A `range` that is one distance leaves `difficulty` as it is.")
def difficulty_at_range(table: Table[House], attack: Attack) -> int:
    """`range` has three bands, such as `10/30/50`, for `short`, `medium` and `long`. Within 3 metres is `point_blank`.
    At a known distance they replace `difficulty`.
    """
    distance, bands = attack.distance, attack.range or ()
    if distance is None or len(bands) < 2:
        return attack.difficulty
    further = sum(distance > band for band in bands[:-1])
    difficulty = RANGES["point_blank"] + 5 * (distance > POINT_BLANK) * (1 + further)
    table.explain("d6.range", lambda: f"At {distance} metres the difficulty is {difficulty}.")
    return difficulty


def chooses_to_react(table: Table[House], target: Creature, skill: str, difficulty: int, harder: int) -> bool:
    if (pips := getattr(target, skill)) is None:
        return False
    is_free = is_false(getattr(target, HAS_USED[skill]))
    # Dice for scale or cover are entered under the same name, so then an entry says nothing.
    if table.is_entered("dodge") and not harder:
        return is_free
    left = higher(pips - PIPS_PER_DIE * dice_lost(target), 0)
    helps = average(left) >= difficulty
    table.explain(
        "d6.attack",
        lambda: f"{target.name} does not {skill}: {code(left)} would likely fall short of the difficulty.",
        when=is_free & is_false(helps),
        ruling=True,
    )
    return is_free & helps


def dice_lost(creature: Creature) -> int:
    wounds = 0 if creature.is_vehicle else (creature.harm == WOUNDED) + 2 * (creature.harm == WOUNDED_TWICE)
    return wounds + creature.stunned


@rule("d6.penalty", "game")
def after_penalties(table: Table[House], creature: Creature, name: str, pips: int) -> int:
    """`skill`, `dodge` and `parry` lose 1D for wounded, 2D for wounded twice and another 1D for stunned, down to
    nothing. Dice for scale are added afterwards.
    """
    lost = dice_lost(creature)
    left = higher(pips - PIPS_PER_DIE * lost, 0)
    table.explain(
        "d6.penalty",
        lambda: (
            f"{creature.name} loses {lost}D for being "
            + " and ".join(["wounded"] * (lost > creature.stunned) + ["stunned"] * creature.stunned)
            + f": {name} {code(pips)} → {code(left)}."
        ),
        when=lost,
    )
    return left


@rule("d6.multiple_actions", "game")
def share_skill(table: Table[House], attacker: Creature, attack: Attack) -> int:
    """When an action `does` several attacks, each loses 1D of `skill` for every attack after the first."""
    lost = attack.one_of - 1
    shared = higher(attack.skill - PIPS_PER_DIE * lost, 0)
    table.explain(
        "d6.multiple_actions",
        lambda: (
            f"{attack.one_of} attacks in one action cost {lost}D each: skill {code(attack.skill)} → {code(shared)}."
        ),
        when=lost,
    )
    left = higher(shared - PIPS_PER_DIE * attacker.reactions, 0)
    table.explain(
        "d6.reaction",
        lambda: f"Dodging or parrying cost {attacker.name} {attacker.reactions}D: skill {code(shared)} → {code(left)}.",
        when=attacker.reactions,
        ruling=True,
    )
    return left


@rule("d6.cover", "game")
def cover_of(table: Table[House], target: Creature) -> int:
    """A target's `cover` joins its dodge, or is rolled and added to the difficulty. The effects for cover and smoke
    add to it.
    """
    table.explain("d6.cover", lambda: f"{code(target.cover)} of cover joins its defense.", when=target.cover)
    return target.cover
