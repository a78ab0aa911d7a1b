"""A Hero System creature's turn, and what it can do besides attack."""

from thwack.engine import Action, Amount, Flag, Grid, Record, Table, is_false, lower, rule, stat
from thwack.errors import RuleError
from thwack.systems.hero.fields import Creature, House
from thwack.systems.hero.mind import breaks_out, set_free

GRID = Grid("metres", square=2, speed=12, cone_degrees=60)
LOWEST_STUN_TO_COME_ROUND = -3


@rule("hero.turn", "ruling")
def end_turn(table: Table[House], creature: Creature) -> Creature:
    """At the end of its turn a creature stops being stunned, and tries again to break out if it needs to."""
    if creature.dead:
        return creature
    table.explain("hero.turn", lambda: f"{creature.name} is no longer stunned.", when=creature.stunned, ruling=True)
    after = come_round(table, creature.but(stunned=False))
    if creature.breakout_tn and breaks_out(table, creature, creature.breakout_tn, "hero.turn"):
        after = set_free(table, after)
    return brace_if_it_can(table, after, creature.can_act) if table.has_field else after


def brace_if_it_can(table: Table[House], creature: Creature, had_its_turn: bool) -> Creature:
    speed = GRID.speed if creature.speed is None else creature.speed
    has_time = creature.clinging | (2 * table.around.moved(creature) <= speed)
    braces = had_its_turn & has_time & (creature.strength > 0) & is_false(creature.is_braced)
    table.explain("hero.knockback", lambda: f"{creature.name} braces against knockback.", when=braces)
    return creature.but(bracing=creature.bracing | braces)


@rule("hero.knocked_out", "game", rulings="The limit of -3 is a third of the official -10.")
def come_round(table: Table[House], creature: Creature) -> Creature:
    """A creature that is out at 0 to -3 STUN, and has BODY left, regains `rec` STUN as each of its turns ends."""
    if not (creature.rec and creature.has("stun")):
        return creature
    has_body = not creature.has("body") or creature.body > 0
    recovers = (creature.stun <= 0) & (creature.stun >= LOWEST_STUN_TO_COME_ROUND) & has_body
    stun = lower(creature.stun + creature.rec * recovers, creature.max_stun)
    table.explain(
        "hero.knocked_out",
        lambda: f"{creature.name} recovers {creature.rec} STUN{' and comes round' if stun > 0 else ''}.",
        when=recovers,
    )
    return creature.but(stun=stun)


def rest(table: Table[House], creature: Creature, long: bool) -> Creature:
    rested = set_free(table, creature).but(stunned=False)
    if not creature.has("stun"):
        return rested
    table.explain("hero.recovery", lambda: "A rest restores all STUN.", when=creature.stun < creature.max_stun)
    return rested.but(stun=creature.max_stun)


class Harm(Amount):
    body: bool = stat(Flag(), "Change BODY and not STUN.", default=False)


class Stance(Record):
    release: bool = stat(Flag(), "Stop bracing.", default=False)


def damage(table: Table[House], actor: Creature, target: Creature, harm: Harm) -> Creature:
    return target.losing(body=harm.amount) if harm.body else target.losing(stun=harm.amount)


def heal(table: Table[House], actor: Creature, target: Creature, harm: Harm) -> Creature:
    if target.dead:
        raise RuleError(f"{target.name} is dead and cannot be healed.")
    if harm.body:
        return target.but(body=lower(target.body + harm.amount, target.max_body))
    return target.but(stun=lower(target.stun + harm.amount, target.max_stun))


def brace(table: Table[House], actor: Creature, target: Creature, stance: Stance) -> Creature:
    if actor.braced != stance.release:
        raise RuleError(f"{actor.name} is {'already' if actor.braced else 'not'} braced.")
    if actor.out and not stance.release:
        raise RuleError(f"{actor.name} is out of the fight and cannot brace.")
    table.explain(
        "hero.knockback",
        lambda: (
            f"{actor.name} stops bracing."
            if stance.release
            else f"{actor.name} braces as a {'free' if actor.clinging else 'move'} action, adding Strength"
            f" {actor.strength} against knockback."
        ),
    )
    return actor.but(braced=not stance.release)


def break_out(table: Table[House], actor: Creature, target: Creature, options: Record) -> Creature:
    if actor.dead:
        raise RuleError(f"{actor.name} is dead and cannot break out.")
    if not actor.breakout_tn:
        raise RuleError(f"{actor.name} has nothing to break out of.")
    return set_free(table, actor) if breaks_out(table, actor, actor.breakout_tn, "hero.breakout") else actor


ACTIONS = (
    Action("damage", "Take STUN or BODY off directly.", damage, Harm),
    Action("heal", "Give STUN or BODY back, up to the maximum.", heal, Harm),
    Action("brace", "Brace against knockback, or stop.", brace, Stance),
    Action("break_out", "Try to break free of a mental or presence effect.", break_out),
)
