"""Whether a Star Wars D6 attack hits: its skill against a difficulty, a dodge or a parry."""

from thwack.engine import Table, higher, rule, stage
from thwack.systems.d6.codes import PIPS_PER_DIE, average, code
from thwack.systems.d6.fields import WOUNDED, WOUNDED_TWICE, Attack, Creature, House
from thwack.systems.d6.rolling import roll_code, shown

HAS_USED = {"dodge": "dodged", "parry": "parried"}
"""The field that says whether each of the two stands."""


@rule(
    "d6.reaction",
    "game",
    rulings="The cost falls on the next turn. Where a later shot has more or fewer dice for scale or cover, each counts"
    " as 3.5.",
)
def try_to_hit(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature, larger: int
) -> tuple[bool, Creature]:
    """A dodge is rolled once, and stands against every shot until the creature's next turn starts. Against melee, which
    is damage written as `STR+1D`, `parry` takes its place if the creature has one, and stands too. Each of the two that
    it used takes 1D off its attacks in that next turn.

    Returns whether it hit, and the target with any dodge or parry that now stands.
    """
    if attack.called.hit or attack.called.critical:
        table.explain("turn.called", lambda: "The attack is called as a hit.")
        return True, target
    skill = "parry" if attack.is_melee and target.parry is not None else "dodge"
    harder = higher(-larger, 0) + cover_of(table, target)
    hit, reacts, total = roll_to_hit(table, attacker, attack, target, skill, higher(larger, 0), harder)
    if not reacts:
        return hit, target
    table.explain("d6.reaction", lambda: f"The {skill} stands until {target.name}'s next turn, and costs 1D in it.")
    return hit, target.but(**{HAS_USED[skill]: True, f"{skill}_total": total - average(harder)})


@rule("d6.attack", "game", rulings="When it dodges.")
@stage
def roll_to_hit(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature, skill: str, easier: int, harder: int
) -> tuple[bool, bool, int]:
    """An attack hits if its `skill` roll is at least the `difficulty`, or the target's `dodge` roll if it dodges. It
    dodges when that would help: when its `dodge`, after penalties and at 3.5 a die, reaches the difficulty. To dodge
    anyway, enter the roll.

    Returns whether it hit, whether the target rolled its dodge or parry, and that total if it did.
    """
    if (total := attack.called.to_hit) is None:
        pips = after_penalties(table, attacker, "skill", share_skill(table, attacker, attack)) + easier
        total = roll_code(table, "attack", pips, "Attack roll")

    stands = getattr(target, skill) is not None and bool(getattr(target, HAS_USED[skill]))
    reacts = not stands and chooses_to_react(table, attack, target, skill, harder)
    if stands:
        needed = getattr(target, f"{skill}_total") + average(harder)
    elif reacts:
        dodge = after_penalties(table, target, skill, getattr(target, skill)) + harder
        needed = roll_code(table, "dodge", dodge, skill.title())
    else:
        needed = attack.difficulty + roll_code(table, "dodge", harder, "Dice for size and cover")

    def against() -> str:
        if stands:
            return f"the {skill} that stands, {needed}"
        if reacts:
            return f"{skill} {shown(table, 'dodge', dodge)} = {needed}"
        return f"difficulty {attack.difficulty}" + (f" + {shown(table, 'dodge', harder)} = {needed}" if harder else "")

    def explanation() -> str:
        rolled = f"{shown(table, 'attack', pips)} =" if attack.called.to_hit is None else "called as"
        return f"Attack {rolled} {total} against {against()}: {'a hit' if total >= needed else 'a miss'}."

    table.explain("d6.attack", explanation)
    return total >= needed, reacts, needed if reacts else 0


def chooses_to_react(table: Table[House], attack: Attack, target: Creature, skill: str, harder: int) -> bool:
    if (pips := getattr(target, skill)) is None:
        return False
    # Dice for scale or cover are entered under the same name, so then an entry says nothing.
    if table.is_entered("dodge") and not harder:
        return True
    left = higher(pips - PIPS_PER_DIE * dice_lost(target), 0)
    helps = bool(average(left) >= attack.difficulty)
    table.explain(
        "d6.attack",
        lambda: f"{target.name} does not {skill}: {code(left)} would likely fall short of the difficulty.",
        when=not helps,
        ruling=True,
    )
    return helps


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
