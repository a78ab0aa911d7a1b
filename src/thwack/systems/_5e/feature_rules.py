"""What a feature does besides the keys of every game. Each rule takes the moment, and returns it changed."""

from typing import Any, ClassVar

from thwack import engine
from thwack.engine import (
    Choice,
    DiceFormula,
    Formula,
    Moment,
    Table,
    either,
    end_effects,
    put_on,
    rule,
    spoken,
    stat,
    take_off,
)
from thwack.engine.rules.creature import MARK
from thwack.systems._5e import conditions, healing
from thwack.systems._5e.conditions import bringing, having
from thwack.systems._5e.d20 import fails_without_a_roll, saving_throw
from thwack.systems._5e.damage import Harm, after_defences, lose_concentration, take_damage
from thwack.systems._5e.fields import Attack, House
from thwack.systems._5e.kinds import slot_counter
from thwack.systems._5e.turn import save_to_end, wake

DUPLICATE_IS_HIT_ON = 3
TOLD_WHERE_THEY_COUNT = {"save_rolls", "immune", "cover"}


@rule("5e.evasion", "game", rulings="Each type is halved by itself.")
def evasion(table: Table[House], feature: conditions.Effect, moment: Moment) -> Moment:
    """On a Dexterity save for half, a creature with `evasion` that is not incapacitated takes nothing if it succeeds,
    and half if it fails.
    """
    saved = moment.attack.is_saved
    left = {type: either(saved, 0, amount // 2) for type, amount in moment.damage.items()}

    def explanation() -> str:
        halved = f"a failed save takes half: {sum(moment.damage.values())} → {sum(left.values())}"
        return f"With evasion, {'a successful save takes no damage' if saved else halved}."

    table.explain("5e.evasion", explanation)
    return moment._replace(damage=left)


@rule("5e.undead_fortitude", "game")
def undead_fortitude(table: Table[House], feature: conditions.Effect, moment: Moment) -> Moment:
    """If damage that is neither radiant nor from a critical hit would drop a creature with `undead_fortitude`, it
    makes a Constitution save against 5 + the damage. On a success it has 1 hit point.
    """
    owner, stays_up = saving_throw(table, moment.owner, "con", 5 + moment.damage, "fortitude")
    table.explain("5e.undead_fortitude", lambda: f"Undead fortitude leaves {owner.name} at 1.", when=stays_up)
    return moment._replace(owner=owner, cancelled=stays_up)


@rule("5e.regeneration", "game", rulings="A battle ends although a fallen creature would have regenerated.")
def regeneration(table: Table[House], feature: conditions.Effect, moment: Moment) -> Moment:
    """As its turn starts a creature regains its `regeneration`, unless a type in `regeneration_stopped_by` has dealt it
    damage since its last turn started. At 0 hit points it needs `regenerates_at_zero`, and dies if it does not
    regenerate.
    """
    creature = moment.owner
    if moment.name == "taking_damage":
        stopping = {type: amount for type, amount in moment.damage.items() if type in creature.regeneration_stopped_by}
        with table.with_the_best_luck():  # The defences are explained later, when they are met in earnest.
            dealt = sum(after_defences(table, creature, stopping, moment.attack.all_tags).values())
        return moment._replace(owner=creature.but(regeneration_stopped=creature.regeneration_stopped | (dealt > 0)))
    after = creature.but(regeneration_stopped=False)
    if creature.hp == 0 and not creature.regenerates_at_zero:
        return moment._replace(owner=after)
    if creature.regeneration and not creature.regeneration_stopped:
        is_hurt = creature.hp < creature.full_hp
        table.explain("5e.regeneration", lambda: f"{creature.name} regenerates {creature.regeneration}.", when=is_hurt)
        return moment._replace(owner=wake(table, after, creature.regeneration))
    dies = creature.hp == 0
    table.explain(
        "5e.regeneration",
        lambda: f"{creature.name} does not regenerate this turn{', and dies' if dies else ''}.",
        when=creature.regeneration_stopped | dies,
    )
    return moment._replace(owner=after.but(dead=dies))


def _bears_on_regeneration(moment: Moment) -> bool:
    return moment.name != "taking_damage" or not moment.owner.regeneration_stopped_by.isdisjoint(moment.damage)


@rule("5e.rage", "game", rulings="It has no clock: it lasts until it is taken off, or until a rest.")
def relentless_rage(table: Table[House], feature: conditions.Effect, moment: Moment) -> Moment:
    """`rage` resists bludgeoning, piercing and slashing damage, adds 2 to damage dealt with Strength, gives advantage
    on Strength saves, and bars spells and concentration. It ends when its bearer is incapacitated. With relentless
    rage, a drop calls for a Constitution save against DC 10, and 5 more each time between rests. A success leaves twice
    its level.
    """
    dc = 5 + 5 * moment.owner.used_up.get(feature.uses_key, 0)
    owner, stays_up = saving_throw(table, moment.owner, "con", dc, "fortitude")
    if not stays_up:
        return moment._replace(owner=owner, cancelled=False)
    level = getattr(owner, "classes", {}).get("barbarian") or owner.level or 1
    table.explain("5e.rage", lambda: f"{owner.name} rages on.")
    return moment._replace(owner=healing.regain(table, owner, 2 * level - owner.hp))


@rule("5e.mirror_image", "game")
def mirror_image(table: Table[House], feature: conditions.Effect, moment: Moment) -> Moment:
    """When an attack roll hits a creature with mirror images, a d6 is rolled for each. With any 3 or more, one of them
    is destroyed instead. They do not fool the blinded, blindsight or truesight.
    """
    owner, most = moment.owner.spending(feature.uses_key, -1), feature.uses or 0
    left = most - owner.used_up[feature.uses_key]
    is_fooled = any(left > each and table.roll("duplicate", "1d6") >= DUPLICATE_IS_HIT_ON for each in range(most))
    table.explain("5e.mirror_image", lambda: f"It strikes {'a duplicate' if is_fooled else 'past the duplicates'}.")
    if not is_fooled:
        return moment._replace(owner=owner, cancelled=False)
    return moment._replace(owner=take_off(table, moment.owner, feature.name) if left == 1 else moment.owner)


def _can_be_fooled(moment: Moment) -> bool:
    return not (moment.other.senses(moment.attack.distance) or moment.other.has_condition("blinded"))


@rule("5e.overchannel", "game")
def overchannel(table: Table[House], feature: conditions.Effect, moment: Moment) -> Moment:
    """The second spell that is overchanneled in a day deals its caster 2d12 for each level of its slot, whatever its
    defences. Each further one deals a d12 more for each level.
    """
    level = next((int(counter[0]) for counter in moment.attack.spends if counter.endswith("_slots")), 1)
    damage = table.roll("feature", f"{level * int(1 + moment.owner.used_up[feature.uses_key])}d12")
    table.explain("5e.overchannel", lambda: f"Overchanneling deals {table.shown('feature')} = {damage}.")
    return moment._replace(owner=take_damage(table, None, Attack(name=feature.name), moment.owner, Harm(damage))[1])


def save_again(table: Table[House], feature: conditions.Effect, moment: Moment) -> Moment:
    """Of an effect that its bearer may shake off at some other moment than the end of its turn."""
    return moment._replace(owner=save_to_end(table, moment.owner, feature)) if feature.save_ends else moment


def new_turn(table: Table[House], feature: conditions.Effect, moment: Moment) -> Moment:
    """What its owner may do once a turn, it may do again."""
    table.explain("turn.feature", lambda: f"{moment.owner.name} takes another turn, by {spoken(feature.name)}.")
    used = {key: 0 if key.startswith(f"{MARK}turn_") else mark for key, mark in moment.owner.used_up.items()}
    return moment._replace(owner=moment.owner.but(used_up=used))


_EACH = (evasion, mirror_image, new_turn, overchannel, regeneration, relentless_rage, save_again, undead_fortitude)
RULES = {one.__name__: one for one in _EACH}
APPLIES = {"mirror_image": _can_be_fooled, "regeneration": _bears_on_regeneration}


class Effect(conditions.Effect):
    unspoken: ClassVar = ("attack.tags", "attack.tricks", "attack.forgoes")

    rule: str | None = stat(Choice(*RULES), "One of the game's own rules, played at its moment.", default=None)

    @property
    def has_a_rule_of_its_own(self) -> bool:
        return self.rule is not None

    @property
    def explains_itself(self) -> bool:
        changed = {*self.set, *self.add}
        if self.when:
            is_only_a_mark = changed and changed <= {"attack.is_first_hit", "attack.knock_out", "attack.unresisted"}
            return self.rule is not None or bool(is_only_a_mark)
        return self.aura is not None and bool(changed) and changed <= TOLD_WHERE_THEY_COUNT

    @property
    def changes_the_roll(self) -> bool:
        return super().changes_the_roll and not self.restores

    def added_to_roll(self) -> Formula | None:
        rolls = [self.add[stat] for stat in ("attack_rolls", "save_rolls") if stat in self.add]
        return self.adds_to_roll or (DiceFormula().parse(rolls[0]) if rolls else None)

    def could_do(self) -> str:
        if dice := self.add.get("attack.forgoes"):
            return f"give up {dice}d6 of sneak attack, which a called total must leave out"
        restored = " and ".join(map(spoken, (*self.restores, *self.tops_up)))
        return f"restore {restored}" if restored else "give back what was spent" * bool(self.refunds)

    @engine.rule(
        "5e.legendary_resistance",
        "game",
        rulings="Thwack always spends it, on those saves alone. The game master can decline it with `unresisted`,"
        " even afterwards, or spend it on another save with the action `legendary_resistance`.",
    )
    def applies(self, table: Table[Any], moment: Moment) -> bool:
        """When a creature with `legendary_resistance` fails a save against an attack or its rider, it spends one use
        and succeeds instead. Nothing is spent on a save whose failure does no harm.
        """
        owner, attack = moment.owner, moment.attack
        if moment.name == "fails_save" and (
            "harmless" in attack.tags or (not self.cancels and fails_without_a_roll(owner, attack))
        ):
            return False
        if moment.name == "foe_leaves" and (owner.no_opportunity_attacks or not owner.sees(moment.other)):
            return False
        if (self.on_a_field and not table.has_field) or (self.cures and not owner.has_condition(*sorted(self.cures))):
            return False
        if (self.restores or self.tops_up or self.refunds) and not (self.heal or self.grants or self.attack):
            return sum(self._given_back(moment).values()) > 0
        return self.rule not in APPLIES or APPLIES[self.rule](moment)

    def _given_back(self, moment: Moment) -> dict[str, int]:
        owner, spent = moment.owner, moment.attack.spends if moment.name == "using" else {}
        amounts = {key: amount for key, amount in spent.items() if key in self.refunds} | {**self.restores}
        amounts |= {key: left - owner.most_of(key) + owner.used_up.get(key, 0) for key, left in self.tops_up.items()}
        return {key: owner.can_regain(key, amount) for key, amount in amounts.items()}

    def apply(self, table: Table[Any], moment: Moment) -> Moment:
        owner = healing.mend(table, self, moment.owner)
        if self.one_in == 1 or table.roll("feature", f"1d{self.one_in}") == 1:
            owner = healing.give_back(table, owner, self._given_back(moment), spoken(self.name).capitalize())
        if self.heal_per_slot and getattr(moment.attack, "slot", None):
            owner = healing.heal(table, owner, self.heal_per_slot * moment.attack.slot)
        if self.becomes and (rolled := moment.rolled):
            rolled = rolled._replace(dice=rolled.dice + self.becomes - rolled.face, face=self.becomes)
            moment = moment._replace(rolled=rolled)
        if self.spares_the_slot and moment.name == "foe_uses" and moment.attack.slot and moment.cancelled:
            slot = {slot_counter(moment.attack.slot): 1}
            moment = moment._replace(other=healing.give_back(table, moment.other, slot, "Being countered"))
        moment = moment._replace(owner=owner)
        return moment if self.rule is None else RULES[self.rule](table, self, moment)

    def when_put_on(self, table: Table[Any], before: Any, bearer: Any) -> Any:
        lost = having("needs_to_be_awake" if "unconscious" in self.conditions else "needs_its_wits")
        if bringing("incapacitated")(self) and bearer.bears(lost) and bearer.loses_action:
            bearer = end_effects(table, bearer, lost)
        if self.is_a_rage and table.is_sustaining(bearer):
            bearer = lose_concentration(table, bearer)
        if self.cures and not self.when:
            bearer = end_effects(table, bearer, bringing(*sorted(self.cures)))
        return healing.follow_maximum(table, self, before, bearer) if self.change_to_maximum else bearer

    def when_taken_off(self, table: Table[Any], bearer: Any) -> Any:
        left = self.leaves or ("prone" if "unconscious" in self.conditions else None)
        return put_on(table, bearer, left) if left and not bearer.dead else bearer
