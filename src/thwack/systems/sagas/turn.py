"""A Star Wars Sagas creature's turn and rests, and what it can do or have done to it besides attacks."""

from thwack.engine import Action, Amount, Flag, Record, Table, Text, Whole, higher, is_false, lower, rule, stat
from thwack.errors import RuleError
from thwack.systems.sagas.attack import check_stunned
from thwack.systems.sagas.checks import endurance_check
from thwack.systems.sagas.dying import death_save, finish_off, revive
from thwack.systems.sagas.fields import LAST_STEP, Attack, Creature, House


def start_turn(table: Table[House], creature: Creature) -> Creature:
    return creature.but(blocks=0) if creature.has_features else creature


def before_acting(table: Table[House], creature: Creature) -> Creature:
    return stun_check(table, creature).paying("action") if owes_stun_check(creature) else creature


def end_turn(table: Table[House], creature: Creature) -> Creature:
    if creature.dying:
        return death_save(table, creature)
    if owes_stun_check(creature):
        return stun_check(table, creature, as_turn_ends=True)
    return creature


def owes_stun_check(creature: Creature) -> bool:
    return creature.stunned and is_false(creature.out) & is_false(creature.has_paid("action"))


@rule("sagas.turn", rulings="A tie passes. If the check has not been made when its turn ends, it is made then.")
def stun_check(table: Table[House], creature: Creature, *, as_turn_ends: bool = False) -> Creature:
    """A stunned creature's action is an Endurance check against 10 plus however far `stun` exceeds `hp`. Passing ends
    the state and leaves it whatever costs `extra` or is `free`. The tracker stays as it is. Three failures in all
    leave it stunned until after the encounter.
    """
    if endurance_check(table, creature, 10 + higher(creature.stun - creature.hp, 0), "sagas.turn"):
        rest_of_turn = "" if as_turn_ends else ", and has the rest of its turn"
        table.explain("sagas.turn", lambda: f"{creature.name} is no longer stunned{rest_of_turn}.")
        return creature.but(stunned=False)
    failures = creature.stun_failures + 1
    table.explain(
        "sagas.turn",
        lambda: (
            f"That is failure {failures} of 3: {creature.name} stays stunned"
            + (" past the end of the encounter." if failures == 3 else ".")
        ),
    )
    return creature.but(stun_failures=failures)


@rule("sagas.rest", "ruling")
def rest(table: Table[House], creature: Creature, long: bool) -> Creature:
    """Any rest empties the stun tracker, ends being stunned and returns a creature to the top of the condition track,
    unless it has no hit points. A long rest restores all hit points first, and sets `times_dying` to 0. No rest mends
    an injury, apparel or a shield.
    """
    powers = [one.uses_key for one in creature.held_features.values() if getattr(one, "negates_energy", False)]
    rested = creature = creature.but(
        blocks=0, used_up={key: used for key, used in creature.used_up.items() if key not in powers}
    )
    if long and creature.has("hp"):
        rested = creature.but(hp=creature.max_hp, death_successes=0, death_failures=0, times_dying=0)
    if rested.has("hp") and rested.hp <= 0:
        table.explain("sagas.rest", lambda: f"With no hit points, {creature.name} needs healing or a long rest.")
        return creature
    rested = rested.but(condition=0, stun=0, stunned=False, stun_failures=0)
    restores = "A long rest restores hit points and" if long else "A short rest"
    table.explain(
        "sagas.rest", lambda: f"{restores} clears stun and the condition track.", when=rested != creature, ruling=True
    )
    return rested


class Harm(Amount):
    stun: bool = stat(Flag(), "Change the stun tracker and not hit points.", default=False)
    steps: int = stat(Whole(0, LAST_STEP), "Steps along the condition track as well.", default=0)


class Recovery(Record):
    steps: int = stat(Whole(1, LAST_STEP), "Steps back up the condition track.", default=1)


class Weapon(Record):
    attack: str | None = stat(Text(), "Which attack; needed if it has several.", default=None)


def damage(table: Table[House], actor: Creature, target: Creature, harm: Harm) -> Creature:
    after = target.but(condition=lower(target.condition + harm.steps, LAST_STEP))
    if harm.stun:
        after = after.but(stun=target.stun + harm.amount)
    else:
        after = finish_off(table, target, after.but(hp=target.hp - harm.amount), harm.amount)
    return check_stunned(table, after, harm.amount, by_stun=harm.stun)


def heal(table: Table[House], actor: Creature, target: Creature, harm: Harm) -> Creature:
    if target.dead:
        raise RuleError(f"{target.name} is dead and cannot be healed.")
    after = target.but(condition=higher(target.condition - harm.steps, 0))
    if harm.stun:
        return after.but(stun=higher(target.stun - harm.amount, 0))
    return revive(table, target, after.but(hp=lower(target.hp + harm.amount, target.max_hp)))


def recover(table: Table[House], actor: Creature, target: Creature, recovery: Recovery) -> Creature:
    if not target.condition:
        raise RuleError(f"{target.name} is already at the top of the condition track.")
    return heal(table, actor, target, Harm(steps=recovery.steps))


def check_stun(table: Table[House], actor: Creature, target: Creature, options: Record) -> Creature:
    if actor.out:
        raise RuleError(f"{actor.name} is out of the fight and makes no stun check: {actor.summary()}.")
    if not actor.stunned:
        raise RuleError(f"{actor.name} is not stunned.")
    return stun_check(table, actor).paying("action")


def switch_stun(table: Table[House], actor: Creature, target: Creature, weapon: Weapon) -> Creature:
    attack: Attack = actor.attack_named(weapon.attack)
    if attack.stun_setting != "optional":
        limit = "has no stun setting" if attack.stun_setting == "none" else "can only stun"
        raise RuleError(f"{actor.name}'s {attack.name} {limit}.")
    setting = "normal damage" if attack.stun else "stun"
    table.explain("sagas.stun", lambda: f"{actor.name} sets {attack.name} to {setting}, as a swift action.")
    return actor.but(attacks={**actor.attacks, attack.name: attack.but(stun=not attack.stun)})


ACTIONS = (
    Action("damage", "Take hit points off, add stun, or move down the condition track.", damage, Harm),
    Action("heal", "Give hit points back, take stun off, or move up the condition track.", heal, Harm),
    Action("recover", "Move back up the condition track.", recover, Recovery),
    Action("stun_check", "Spend its action on the Endurance check that ends being stunned.", check_stun),
    Action("switch_stun", "Switch a weapon to or from its stun setting.", switch_stun, Weapon),
)
