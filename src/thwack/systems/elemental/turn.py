"""An Elemental D6 creature's turn and rests, and what it can do besides attack."""

from thwack.engine import (
    Action,
    Amount,
    Choice,
    Flag,
    Pool,
    Record,
    Table,
    count,
    higher,
    is_false,
    lower,
    plus,
    rule,
    spoken,
    stat,
    step,
    take_off,
)
from thwack.errors import RuleError, nearest
from thwack.systems.elemental.fields import CHAKRAS, D6, FOR_A_ROUND, INFLICTED, LASTING, Creature, House
from thwack.systems.elemental.harm import start_countdown, take_damage
from thwack.systems.elemental.rolls import OPEN_CHAKRA, roll_healing

SEGMENTS_IN_A_ROUND = 3
WOUND_EFFECTS = ("burned", "disoriented", "staggered")
LAST_LEVEL_WITH_HIT_POINTS = 12


@rule("elemental.turn", "page and game", rulings="One turn stands for all three segments.")
def end_turn(table: Table[House], creature: Creature) -> Creature:
    """A round has three segments. On its turn a living creature takes `bleed` as lethal damage, once. For each
    segment, one that was already dying takes 3d6 more and loses that segment, and it dies as soon as it has none. Then
    its one-round conditions end.
    """
    if creature.dead:
        return creature
    after = creature
    if creature.bleed:
        table.explain("elemental.turn", lambda: f"{creature.name} bleeds for {creature.bleed} lethal damage.")
        after = take_damage(table, after, creature.bleed)
    if creature.dying:
        for _ in range(SEGMENTS_IN_A_ROUND):
            after = lose_segment(table, after)
    table.explain(
        "elemental.turn",
        lambda: f"{creature.name} is no longer {' or '.join(map(spoken, sorted(creature.expiring)))}.",
        when=table.keeps_records and creature.expiring,
    )
    return without_passing_conditions(after)


def without_passing_conditions(creature: Creature) -> Creature:
    held = {name: getattr(creature, name) for name in INFLICTED}
    return creature.but(**{name: how_long * (how_long == LASTING) for name, how_long in held.items()})


@step
def lose_segment(table: Table[House], creature: Creature) -> Creature:
    if not creature.dying:
        return creature
    table.announce("Damage from dying")
    injuries = table.roll("dying", Pool((3, D6)))
    table.explain(
        "elemental.turn",
        lambda: f"{creature.name} is dying and takes {table.shown('dying')} = {injuries} more.",
    )
    after = creature.but(lethal=creature.lethal + injuries)
    segments = creature.segments_left - 1
    if segments > 0:
        table.explain("elemental.turn", lambda: f"It has {count(segments, 'segment')} left.", secret=True)
        return after.but(segments_left=segments)
    table.explain("elemental.turn", lambda: f"Its last segment has passed: {creature.name} dies.")
    return after.but(segments_left=0, dying=False, dead=True)


@rule("elemental.rest", "ruling")
def rest(table: Table[House], creature: Creature, long: bool) -> Creature:
    """Any rest removes non-lethal damage, stanches bleeding, opens every chakra and ends one-round conditions. A long
    rest also heals all lethal damage, and every condition with it. Only a long rest helps the dying.
    """
    if creature.dying and not long:
        table.explain("elemental.rest", lambda: f"{creature.name} is dying, and needs healing or a long rest.")
        return creature
    rested = without_passing_conditions(creature).but(nonlethal=0, bleed=0, blocked_bits=0, burn_taken_in=0)
    if long:
        rested = end_wound_effects(table, rested).but(lethal=0, ki_blocked=0, dying=False, segments_left=0)
    changed = table.keeps_records and rested.own_state() != creature.own_state()
    eased = "A long rest heals everything." if long else "A short rest clears non-lethal damage, bleeding and chakras."
    table.explain("elemental.rest", lambda: eased, when=changed, ruling=True)
    return rested


class Harm(Amount):
    nonlethal: bool = stat(Flag(), "Count it as non-lethal damage.", default=False)


class Chakra(Record):
    chakra: str | None = stat(Choice(*CHAKRAS), "Which chakra; needed if several are blocked.", default=None)


def damage(table: Table[House], actor: Creature, target: Creature, harm: Harm) -> Creature:
    return take_damage(table, target, harm.amount, nonlethal=harm.nonlethal)


@rule("elemental.healing")
def heal(table: Table[House], actor: Creature, target: Creature, healing: Amount) -> Creature:
    """Healing goes to lethal damage and then to non-lethal, and any left over is lost. It ends bleeding, burned,
    disoriented and staggered. Bleeding can also be stanched. A dying creature that rises above 0 hit points stops
    dying, and is staggered and disoriented for a round. Healing does nothing for the dead, or for disease and
    poison, which call for the Medicine skill. A creature with a `healing` formula has an action of that name.
    """
    if target.dead:
        raise RuleError(f"{target.name} is dead and cannot be healed.")
    if not healing.amount:
        return target
    lethal = lower(healing.amount, target.lethal)
    nonlethal = lower(healing.amount - lethal, target.nonlethal)

    def explanation() -> str:
        ended = [name for name in target.conditions if name == "bleeding" or name in WOUND_EFFECTS]
        return f"{healing.amount} healing repairs {lethal} lethal and {nonlethal} non-lethal damage" + (
            f", and {target.name} is no longer {' or '.join(ended)}." if ended else "."
        )

    table.explain("elemental.healing", explanation)
    after = end_wound_effects(table, target).but(lethal=target.lethal - lethal, nonlethal=target.nonlethal - nonlethal)
    if target.dying and after.hp > 0:
        table.explain(
            "elemental.healing",
            lambda: f"{target.name} stops dying, and is staggered and disoriented until the end of its next turn.",
        )
        return after.but(dying=False, segments_left=0, staggered=FOR_A_ROUND, disoriented=FOR_A_ROUND)
    return after


def end_wound_effects(table: Table[House], creature: Creature) -> Creature:
    for name in WOUND_EFFECTS:
        creature = take_off(table, creature, name)
    return creature.but(bleed=0, burn=0, burned=0, disoriented=0, staggered=0)


def heal_with_talent(table: Table[House], healer: Creature, target: Creature, options: Record) -> Creature:
    _check_can_act(healer)
    return heal(table, healer, target, Amount(amount=roll_healing(table, healer, "healing", healer.healing)))


def move(table: Table[House], actor: Creature, target: Creature, options: Record) -> Creature:
    if not actor.burn:
        advice = "has no `burn`. Set that to the number of dice that burned it"
        raise RuleError(f"{actor.name} {advice if actor.has_word('burned') else 'is not burned'}.")
    already = actor.burn_taken_in == table.round
    table.explain("elemental.burned", lambda: f"{actor.name}'s burns have already hurt it this round.", when=already)
    return after_moving(table, actor, 2)


@rule("elemental.burned", "game", rulings="A second burn keeps the higher number.")
def after_moving(table: Table[House], creature: Creature, squares: int) -> Creature:
    """A burned creature keeps, in `burn`, the number of dice in the damage formula that burned it. When it moves more
    than 5 feet, it takes that much lethal damage, once a round at most. At the table, `fight move` says so. For a burn
    that no attack brings, such as from the weather, set `burn`.
    """
    if (squares <= 1) | (creature.burn == 0) | (creature.burn_taken_in == table.round):
        return creature
    table.explain(
        "elemental.burned", lambda: f"Moving aggravates {creature.name}'s burns for {creature.burn} lethal damage."
    )
    return take_damage(table, creature, creature.burn).but(burn_taken_in=table.round)


def stanch(table: Table[House], actor: Creature, target: Creature, options: Record) -> Creature:
    if not target.bleed:
        raise RuleError(f"{target.name} is not bleeding.")
    table.explain("elemental.healing", lambda: f"{target.name}'s bleeding is stanched.")
    return target.but(bleed=0)


def open_chakra(table: Table[House], actor: Creature, target: Creature, options: Chakra) -> Creature:
    _check_can_act(actor)
    blocked = sorted(actor.blocked_chakras)
    if not blocked:
        raise RuleError(f"{actor.name} has no blocked chakra.")
    chakra = options.chakra or (blocked[0] if len(blocked) == 1 else "")
    if chakra not in blocked:
        raise RuleError(f"Name one of {actor.name}'s blocked chakras. {nearest('', blocked)}")
    opened = actor.opening(table, chakra)
    return opened.paying("action") if table.has_turn(actor) else opened


def before_acting(table: Table[House], creature: Creature) -> Creature:
    """One whose every attack is a keystone would otherwise stand idle."""
    attacks = [name for name, attack in creature.attacks.items() if attack.cost == "action"]
    if not (attacks and all(map(creature.can_be_barred, attacks))):
        return creature
    is_idle = creature.can_act & is_false(creature.has_paid("action")) & creature.has_word("blocked_keystone")
    for name in attacks:
        is_idle &= creature.is_barred(name)
    opened: Creature = OPEN_CHAKRA.help(table, creature, creature).paying("action") if is_idle else creature
    return opened


def level_up(table: Table[House], actor: Creature, target: Creature, options: Record) -> Creature:
    level = actor.level + 1
    if level > LAST_LEVEL_WITH_HIT_POINTS:
        table.explain("elemental.hit_points", lambda: f"{actor.name} reaches level {level}, which adds no hit points.")
        return actor.but(level=level)
    if actor.dying or actor.dead:
        raise RuleError(f"{actor.name} cannot gain a level while {'dead' if actor.dead else 'dying'}.")
    return actor.but(level=level, max_hp=actor.max_hp + higher(roll_levels(table, actor, 1), 0))


@rule("elemental.hit_points")
def roll_levels(table: Table[House], creature: Creature, levels: int) -> int:
    """A creature rolls its species' formula once for each level up to 12, and a further 6d6 at level 1."""
    formula = creature.hit_point_formula
    total = table.roll("hit_points", Pool((formula.count * levels, D6))) + formula.flat * levels
    table.explain(
        "elemental.hit_points",
        lambda: (
            f"{creature.name} rolls {formula} for {count(levels, 'level')}:"
            f" {table.shown('hit_points')}{plus((formula.flat * levels, ''))} = {total} hit points."
        ),
    )
    return total


def prepare(table: Table[House], creature: Creature) -> Creature:
    """Roll the hit points, or the dying countdown, that a roster left out."""
    if not creature.has("max_hp") and creature.has("hit_point_formula"):
        rolled = roll_levels(table, creature, lower(creature.level, LAST_LEVEL_WITH_HIT_POINTS))
        bonus = table.roll("bonus_hit_points", Pool((6, D6)))
        table.explain(
            "elemental.hit_points",
            lambda: f"The first level's bonus {table.shown('bonus_hit_points')} makes it {rolled + bonus}.",
        )
        creature = creature.edit({"max_hp": higher(rolled + bonus, 1)})
    if creature.dying and not creature.segments_left:
        return start_countdown(table, creature)
    return creature


def _check_can_act(creature: Creature) -> None:
    if creature.out:
        raise RuleError(f"{creature.name} can take no actions: {creature.summary()}.")


ACTIONS = (
    Action("damage", "Deal lethal or non-lethal damage directly.", damage, Harm),
    Action("heal", "Repair lethal damage, then non-lethal, and end the effects of wounds.", heal, Amount),
    Action(
        "heal_with_talent",
        "Roll its healing formula, on itself or another.",
        heal_with_talent,
        on_others=True,
    ),
    Action("move", "Say that a burned creature has moved more than 5 feet.", move),
    Action("stanch", "Stop its bleeding.", stanch),
    Action("open_chakra", "Open one of its blocked chakras, as its action.", open_chakra, Chakra),
    Action("level_up", "Gain a level and roll its hit points.", level_up),
)
