"""A small d20 game that offers every moment, for the tests of features."""

from thwack import engine
from thwack.engine import (
    DiceFormula,
    Flag,
    Judging,
    Outcome,
    SetOf,
    System,
    Twice,
    Whole,
    Word,
    dropping,
    higher,
    hits,
    judge_attack,
    judge_save,
    stage,
    stat,
    state,
    taking_damage,
)

DIE = 20


class Creature(engine.Creature):
    ac = stat(Whole(), "To hit it.", default=10)
    save = stat(Whole(), "Added to its saves.", default=0)
    max_hp = stat(Whole(1), "Unhurt.")
    hp = state(Whole(0), "Now.", out_of="max_hp")

    @property
    def out(self):
        return self.hp == 0


class Attack(engine.Attack):
    bonus = stat(Whole(), "To hit.", default=0)
    save = stat(Whole(), "What a save must reach, in place of a roll to hit.", default=None)
    sure = stat(Flag(), "It always hits.", default=False)
    advantage = stat(Flag(), "The better of two.", default=False)
    damage = stat(DiceFormula(), "On a hit.", default=0)
    tags = stat(SetOf(Word()), "For conditions.", default=())


def roll_attack(table, attacker, attack, target):
    return table.roll("attack", Twice(f"1d{DIE}", better=True) if attack.advantage else f"1d{DIE}")


TO_HIT = Judging(roll_attack, lambda table, attacker, attack, target, face: face + attack.bonus >= target.ac)
TO_SAVE = Judging(
    lambda table, attacker, attack, target: table.roll("save", f"1d{DIE}"),
    lambda table, attacker, attack, target, face: face + target.save >= attack.save,
)


@stage
def lands(table, attacker, attack, target):
    if attack.sure:
        return attacker, attack, target, True, False
    if attack.save is not None:
        attacker, target, saved = judge_save(table, attacker, attack, target, TO_SAVE)
        return attacker, attack, target, not saved, False
    attacker, attack, target, face, hit = judge_attack(table, attacker, attack, target, TO_HIT)
    return attacker, attack, target, hit, hit and face == DIE


def resolve(table, attacker, attack, target):
    attacker, attack, target, hit, critical = lands(table, attacker, attack, target)
    if not hit:
        return Outcome(attacker=attacker, target=target)
    attacker, attack, target = hits(table, attacker, attack, target)
    damage = higher(table.roll("damage", attack.damage), 0)
    attacker, target, damage = taking_damage(table, attacker, attack, target, damage)
    attacker, target, stays_up = dropping(table, attacker, attack, target, damage, when=damage >= target.hp)
    after = target.but(hp=higher(target.hp - damage, stays_up + 0))
    return Outcome(hit=True, critical=critical, damage=damage, attacker=attacker, target=after)


SYSTEM = System(
    name="moments",
    title="Every moment",
    creature=Creature,
    attack=Attack,
    resolve=resolve,
    rolls=(engine.RollName("attack", "To hit."), engine.RollName("save", "The target's.")),
    moments=("misses", "hit_by", "hits", "taking_damage", "dropping", "fails_save"),
    grid=engine.Grid("feet", 5, 30, leaving_provokes=True),
)
