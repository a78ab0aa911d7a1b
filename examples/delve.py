"""A d20 game of whole turns: saving throws, features, conditions, turn rules, rests and called totals."""

from typing import NamedTuple

from thwack import engine
from thwack.engine import (
    Damage,
    DiceFormula,
    EffectName,
    Flag,
    Formula,
    Grid,
    Judging,
    RollName,
    SetOf,
    System,
    Table,
    Total,
    Twice,
    Whole,
    for_each_effect,
    higher,
    hits,
    judge_attack,
    judge_save,
    lower,
    parse_formula,
    put_on,
    rule,
    rules_in,
    stat,
    state,
    take_off,
    taking_damage,
)

D20 = parse_formula("1d20")


class Creature(engine.Creature):
    ac: int = stat(Whole(), "Armour class.", default=10)
    max_hp: int = stat(Whole(1), "Full hit points.")
    save: int = stat(Whole(), "Added to its saving throws.", default=0)
    regeneration: int = stat(Whole(0), "Hit points regained as its turn starts.", default=0)
    immune_to: frozenset[str] = stat(SetOf(EffectName()), "Conditions that it cannot have.", default=())

    hp: int = state(Whole(0), "Hit points left.", out_of="max_hp")

    @property
    def out(self) -> bool:
        return self.has("hp") and self.hp <= 0

    def ignores(self, effect: engine.Effect) -> bool:
        return effect.name in self.immune_to

    def healed(self, amount: int) -> "Creature":
        return self.but(hp=lower(self.hp + amount, self.max_hp))

    def hurt(self, amount: int) -> "Creature":
        return self.but(hp=higher(self.hp - amount, 0))


class Attack(engine.Attack):
    bonus: int = stat(Whole(), "Added to the attack roll.", default=0)
    damage: Formula = stat(DiceFormula(), "Its damage.")
    dc: int | None = stat(Whole(), "If given, targets save against this and there is no attack roll.", default=None)
    hampered: bool = stat(Flag(), "Whether it keeps the lower of two attack rolls.", default=False)

    def matches(self, word: str) -> bool | None:
        if word in ("save", "attack_roll"):
            return (self.dc is not None) == (word == "save")
        return super().matches(word)


# Saving throws


def roll_save(table: Table, attacker: Creature | None, attack: Attack, target: Creature) -> int:
    return table.roll("save", D20)


@rule("delve.save")
def saves(table: Table, attacker: Creature | None, attack: Attack, target: Creature, face: int) -> bool:
    """A saving throw succeeds if a d20 plus the creature's bonus reaches the DC."""
    table.explain("delve.save", lambda: f"Save {table.shown('save')} + {target.save} against DC {attack.dc}.")
    return face + target.save >= attack.dc


TO_SAVE = Judging(roll_save, saves)


@rule("delve.spell")
def cast(table: Table, attacker: Creature, attack: Attack, target: Creature) -> engine.Outcome:
    """An attack with a DC deals half damage to a target that saves."""
    rolled = roll_damage(table, attack, critical=False)
    attacker, target, saved = judge_save(table, attacker, attack, target, TO_SAVE)
    table.explain("delve.spell", lambda: f"It saves, and takes half: {rolled // 2}.", when=saved)
    attacker, target, damage = taking_damage(table, attacker, attack, target, rolled // 2 if saved else rolled)
    return engine.Outcome(hit=not saved, damage=damage, attacker=attacker, target=target.hurt(damage))


# Attacks, and called totals


class Roll(NamedTuple):
    natural: int
    dice: int
    """With whatever features add to it."""


def roll_to_hit(table: Table, attacker: Creature, attack: Attack, target: Creature) -> Roll:
    if attack.called.settles_hit:
        return Roll(0, 0)
    face = table.roll("attack", Twice(Total(D20), better=False) if attack.hampered else Total(D20))
    return Roll(face, face)


@rule("delve.attack")
def reaches_ac(table: Table, attacker: Creature, attack: Attack, target: Creature, roll: Roll) -> bool:
    """A d20 plus the bonus must reach armour class. A natural 20 is a critical hit."""
    if (called := attack.called).settles_hit:
        table.explain("delve.attack", lambda: called.verdict("AC", target.ac))
        return called.hits(target.ac)
    table.explain("delve.attack", lambda: f"Attack {table.shown('attack')} + {attack.bonus} against AC {target.ac}.")
    return roll.natural == 20 or roll.dice + attack.bonus >= target.ac


TO_HIT = Judging(roll_to_hit, reaches_ac)


@rule("delve.damage")
def roll_damage(table: Table, attack: Attack, critical: bool) -> int:
    """Damage is the attack's formula, doubled on a critical hit."""
    if attack.called.damage is not None:
        return attack.called.damage
    damage = higher(table.roll("damage", attack.damage), 0) * (2 if critical else 1)
    table.explain("delve.damage", lambda: f"Damage {table.shown('damage')} comes to {damage}.")
    return damage


@rule("delve.critical")
def resolve(table: Table, attacker: Creature, attack: Attack, target: Creature) -> engine.Outcome:
    """A critical hit stuns a target that it leaves standing."""
    if attack.dc is not None:
        return cast(table, attacker, attack, target)
    attacker, attack, target, roll, hit = judge_attack(table, attacker, attack, target, TO_HIT)
    if not hit:
        return engine.Outcome(attacker=attacker, target=target)
    attacker, attack, target = hits(table, attacker, attack, target)
    critical = attack.called.critical or roll.natural == 20
    attacker, target, damage = taking_damage(table, attacker, attack, target, roll_damage(table, attack, critical))
    after = target.hurt(damage)
    if critical and not after.out:
        after = put_on(table, after, "stunned", source=attacker)
    return engine.Outcome(hit=True, critical=critical, damage=damage, attacker=attacker, target=after)


# Conditions and features


class Effect(engine.Effect):
    save_ends: int | None = stat(Whole(), "The DC of a save that ends it, as its bearer's turn ends.", default=None)


CONDITIONS = {
    "stunned": {"loses_action": True, "add": {"ac": -2}, "lasts": 1},
    "poisoned": {"set": {"attack.hampered": True}, "save_ends": 12},
}

FEATURES = {
    "smite": {"when": "hits", "spends": "zeal", "unasked": True, "add": {"attack.damage": "1d8"}},
    "parry": {"when": "hit_by", "cost": "reaction", "add": {"ac": 2}},
}


# The start and end of a turn


@rule("delve.regeneration")
def start_turn(table: Table, creature: Creature) -> Creature:
    """A standing creature regains its regeneration as its turn starts."""
    if not creature.regeneration or creature.out:
        return creature
    after = creature.healed(creature.regeneration)
    table.explain(
        "delve.regeneration", lambda: f"It regenerates {after.hp - creature.hp}.", when=after.hp > creature.hp
    )
    return after


@rule("delve.save_ends")
def end_turn(table: Table, creature: Creature) -> Creature:
    """As its turn ends, a creature saves against each effect that a save ends."""
    return for_each_effect(table, creature, is_ended_by_a_save, save_against)


def is_ended_by_a_save(effect: Effect) -> bool:
    return effect.save_ends is not None


def save_against(table: Table, creature: Creature, effect: Effect) -> Creature:
    _, creature, saved = judge_save(table, None, Attack(name=effect.name, dc=effect.save_ends), creature, TO_SAVE)
    return take_off(table, creature, effect.name) if saved else creature


# Rests and hazards


@rule("delve.rest")
def rest(table: Table, creature: Creature, long: bool) -> Creature:
    """A short rest gives back a quarter of full hit points, and a long rest all of them."""
    after = creature.healed(creature.max_hp if long else creature.max_hp // 4)
    table.explain("delve.rest", lambda: f"Resting heals {after.hp - creature.hp}.", when=after.hp > creature.hp)
    return after


def hazard(table: Table, target: Creature, damage: Damage) -> Creature:
    return target.hurt(roll_damage(table, Attack(damage=damage.formula), critical=False))


def direct_damage(table: Table, actor: Creature, target: Creature, options: engine.Amount) -> Creature:
    return target.hurt(options.amount)


SYSTEM = System(
    name="delve",
    title="A d20 game of whole turns",
    creature=Creature,
    attack=Attack,
    effect=Effect,
    effects=CONDITIONS,
    features=FEATURES,
    moments=("misses", "hit_by", "hits", "fails_save", "taking_damage"),
    grid=Grid("feet", square=5, speed=30),
    resolve=resolve,
    takes_called_totals=True,
    start_turn=start_turn,
    turn=end_turn,
    rest=rest,
    hazard=hazard,
    actions=(engine.Action("damage", "Take hit points off, down to 0.", direct_damage, engine.Amount),),
    initiative_die=D20,
    rolls=(
        RollName("attack", "The d20 to hit.", by="attacker"),
        RollName("save", "A saving throw.", by="target"),
    ),
    rules=rules_in(saves, cast, reaches_ac, roll_damage, resolve, start_turn, end_turn, rest),
    out_when="it has 0 hit points",
)
