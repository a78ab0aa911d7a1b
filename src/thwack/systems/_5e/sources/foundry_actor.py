"""A Foundry actor's figures. A file holds only what was entered, so the rest is worked out as Foundry does it."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from math import floor
from typing import Any, NamedTuple

from thwack.dice.parser import parse
from thwack.dice.program import Program
from thwack.dice.tree import Dice, walk
from thwack.errors import RosterError, ThwackError
from thwack.systems._5e.data import Fields
from thwack.systems._5e.kinds import ABILITY_NAMES, modifier_of, proficiency_at
from thwack.systems._5e.sources.json_values import TOOLS, at, each_word, table, tables, whole, words

LONGEST_FORMULA = 200

SIZES = {"tiny": "tiny", "sm": "small", "med": "medium", "lg": "large", "huge": "huge", "grg": "gargantuan"}
_MODES: dict[str, Callable[[int, int], int]] = {
    "custom": lambda old, _: old,
    "multiply": operator.mul,
    "add": operator.add,
    "downgrade": min,
    "upgrade": max,
    "override": lambda _, new: new,
}
"""In the order of their numbers, which is also the order that they are applied in."""
_MOST_DEXTERITY = {"light": 99, "medium": 2, "heavy": 0}
METALS = {"sil": "silvered", "ada": "adamantine"}
_PHYSICAL = ("bludgeoning", "piercing", "slashing")


class EffectChange(NamedTuple):
    key: str
    mode: str
    value: str
    item: "Item | None"


def _changes(effects: Iterable[Fields], item: "Item | None") -> list[EffectChange]:
    changes = []
    for effect in effects:
        for one in tables(effect.get("changes") or at(effect, "system.changes")) if not effect.get("disabled") else ():
            mode = words(one.get("type")) or dict(enumerate(_MODES)).get(whole(one.get("mode")), "custom")
            key = re.sub(r"^(?:system|data)\.", "", words(one.get("key")))
            value = words(one.get("value")).strip('"')
            changes.append(EffectChange(key, mode if mode in _MODES else "custom", value, item))
    return changes


class Item:
    def __init__(self, item: Fields) -> None:
        self.id, self.type, self.name = (words(item.get(key)) for key in ("_id", "type", "name"))
        self.system = table(item.get("system") or item.get("data"))
        self.source = words(at(item, "_stats.compendiumSource") or at(item, "flags.core.sourceId"))
        self.flags = table(at(item, "flags.dnd5e"))
        # An item that enchants others holds the enchantments and effects that it hands on, which are not its own.
        handed_on = each_word(at(self.flags, "riders.effect"))
        effects = [effect for effect in tables(item.get("effects")) if effect.get("_id") not in handed_on]
        enchantments = [effect for effect in effects if effect.get("type") == "enchantment"]
        self.enchanted = _changes(filter(self._is_lasting, enchantments), self)
        self.changes = _changes((one for one in effects if one.get("transfer") and one not in enchantments), self)
        for name in self.changed("name"):
            self.name = name.replace("{}", self.name)[:LONGEST_FORMULA]

    def _is_lasting(self, enchantment: Fields) -> bool:
        """Thwack plays spells and class features by itself."""
        origin = words(enchantment.get("origin"))
        is_own = bool(self.id) and origin.endswith(self.id) and not enchantment.get("transfer")
        return bool(origin) and not is_own and not re.search(r"\.(?:spells|classes)", origin)

    def __getitem__(self, path: str) -> Any:
        return at(self.system, path)

    def changed(self, key: str) -> list[str]:
        return [change.value for change in self.enchanted if change.key == key]

    def bonus(self, key: str) -> int:
        return max(map(whole, [self[key], *self.changed(key)]))

    @property
    def kind(self) -> str:
        return words(self["type.value"] or self["armor.type"] or self["weaponType"])

    @property
    def properties(self) -> set[str]:
        given = self["properties"]
        return {*each_word(given), *filter(table(given).get, table(given)), *self.changed("properties")}

    @property
    def works(self) -> bool:
        """Whether it is worn and attuned, as far as it must be."""
        needs_attuning = self["attunement"] in ("required", 1) or "required" in self.changed("attunement")
        return self["equipped"] is not False and not (needs_attuning and not self["attuned"])

    @property
    def spent(self) -> int:
        left = self["uses.value"]
        return whole(self["uses.spent"]) if left is None else max(whole(self["uses.max"]) - whole(left), 0)


class Actor:
    def __init__(self, actor: Fields) -> None:
        self.name = words(actor.get("name"))
        self.system = table(actor.get("system") or actor.get("data"))
        game = words(at(actor, "_stats.systemId") or at(actor, "flags.exportSource.system")) or "dnd5e"
        if game != "dnd5e":
            raise RosterError(f"It is from Foundry's system {game}, and Thwack reads only dnd5e.")
        if not all(whole(at(self.system, f"abilities.{ability}.value"), -1) >= 0 for ability in ABILITY_NAMES):
            raise RosterError("It is a Foundry actor, but its ability scores are missing. Export it again.")
        self.items = [Item(item) for item in tables(actor.get("items"))]
        self.unread: list[str] = []
        # Before version 3, an item's effects were also copied to its actor.
        own = [one for one in tables(actor.get("effects")) if not self._is_copy(one)]
        self.conditions = [
            status for one in own if not one.get("disabled") for status in each_word(one.get("statuses"))
        ]
        changes = _changes(own, None) + [change for item in self.items if item.works for change in item.changes]
        self.changes = sorted(changes, key=lambda change: list(_MODES).index(change.mode))
        self.classes = self.of_type("class")
        self.level = sum(whole(item["levels"]) for item in self.classes)
        self.proficiency = proficiency_at(max(whole(self["details.cr"]), self.level))
        self.scores = {ability: whole(self[f"abilities.{ability}.value"]) for ability in ABILITY_NAMES}
        self.scores = {ability: self.figure(f"abilities.{ability}.value") for ability in ABILITY_NAMES}

    def _is_copy(self, effect: Fields) -> bool:
        return any(item.id and item.changes and words(effect.get("origin")).endswith(item.id) for item in self.items)

    def __getitem__(self, path: str) -> Any:
        return at(self.system, path)

    def of_type(self, *types: str) -> list[Item]:
        return [item for item in self.items if item.type in types]

    def modifier(self, ability: str) -> int:
        return modifier_of(self.scores.get(ability, 10))

    def figure(self, key: str, start: int | None = None, *, from_features: bool = True) -> int:
        """A figure with the changes that effects make to it."""
        value = self.number(self[key], key) if start is None else start
        for change in self.changes:
            is_feature = change.item is not None and change.item.type == "feat"
            if change.key == key and change.mode != "custom" and (from_features or not is_feature):
                what = change.item.name if change.item else key
                value = _MODES[change.mode](value, self.number(change.value, what))
        return value

    def names(self, key: str) -> list[str]:
        """A list, such as resistances, with what effects add to it."""
        added = [change.value for change in self.changes if change.key == key]
        return list(dict.fromkeys([*each_word(self[key]), *added]))

    def number(self, formula: object, what: str, own: dict[str, int] | None = None) -> int:
        """The value of some arithmetic. If it has anything else in it, `what` is noted as unread and this is 0."""
        text = words(formula) or "0"
        known = dict(self._figures()) | (own or {}) if "@" in text else {}
        text = re.sub(r"@([\w.-]*\w)", lambda name: str(known.get(name[1], "?")), text[: LONGEST_FORMULA + 1])
        with suppress(ThwackError):
            arithmetic = parse(text, allow_comment=False)
            if len(text) <= LONGEST_FORMULA and not any(isinstance(node, Dice) for node in walk(arithmetic.root)):
                return floor(Program(arithmetic).value([]))
        self.unread.append(f"{what} (formula {words(formula)[:40]})")
        return 0

    def _figures(self) -> Iterator[tuple[str, int]]:
        yield from {"prof": self.proficiency, "attributes.prof": self.proficiency, "details.level": self.level}.items()
        for ability, score in self.scores.items():
            yield f"abilities.{ability}.value", score
            yield f"abilities.{ability}.mod", self.modifier(ability)
            yield f"abilities.{ability}.dc", 8 + self.proficiency + self.modifier(ability)
        casting = self.modifier(words(self["attributes.spellcasting"])) + self.proficiency
        yield from {"attributes.spell.dc": 8 + casting, "attributes.spell.attack": casting}.items()
        athletics = self.modifier("str") + whole(self["skills.ath.value"]) * self.proficiency
        yield from {"skills.ath.passive": 10 + athletics, "attributes.spelldc": 8 + casting}.items()
        for item in self.classes:
            yield f"classes.{words(item['identifier']) or item.name.lower()}.levels", whole(item["levels"])

    def save(self, ability: str) -> int:
        """Without what is added to every save."""
        proficient = self.figure(f"abilities.{ability}.proficient")
        bonus = self.figure(f"abilities.{ability}.bonuses.save")
        return self.modifier(ability) + proficient * self.proficiency + bonus

    def worn(self, *kinds: str) -> Item | None:
        return next((item for item in self.of_type("equipment") if item.kind in kinds and item["equipped"]), None)

    def armor_class(self) -> int:
        calculation = self.names("attributes.ac.calc")[-1:] or ["default" if self["attributes.ac"] else "flat"]
        way, flat = calculation[0], whole(self["attributes.ac.flat"] or self["attributes.ac.value"])
        if way == "flat" or (self["attributes.ac.calc"] is None and flat):
            return flat
        armor, shield = self.worn(*_MOST_DEXTERITY), self.worn("shield")
        worn, dexterity = 10, self.modifier("dex")
        if armor:
            worn = whole(armor["armor.value"]) + armor.bonus("armor.magicalBonus")
            most = whole(armor["armor.dex"], _MOST_DEXTERITY[armor.kind])
            dexterity = 0 if armor.kind == "heavy" else min(dexterity, most)
        base = worn + dexterity
        if way == "natural":
            base = flat
        elif way == "custom":
            own = {"attributes.ac.armor": worn, "attributes.ac.dex": dexterity, "attributes.ac.base": base}
            base = self.number("".join(self.names("attributes.ac.formula")[-1:]), "Armor Class", own) or base
        elif way in TOOLS["unarmored"] and not armor:
            base = max(base, self.number(TOOLS["unarmored"][way], "Armor Class"))
        carried = whole(shield["armor.value"]) + shield.bonus("armor.magicalBonus") if shield else 0
        return base + carried + self.figure("attributes.ac.bonus")

    def defences(self, key: str) -> list[str]:
        """`dr`, `di`, `dv` or `ci`, each as a stat block would word it."""
        bypasses = self.names(f"traits.{key}.bypasses")
        materials = " or ".join(METALS[one] for one in bypasses if one in METALS)
        unless = " from nonmagical attacks" * bool(bypasses) + f" that aren't {materials}" * bool(materials)
        kinds = [
            kind + unless * (kind in _PHYSICAL) for kind in self.names(f"traits.{key}.value") if kind != "diseased"
        ]
        return kinds + each_word(self[f"traits.{key}.custom"])

    def sense(self, sense: str) -> int:
        keys = (f"attributes.senses.{sense}", f"attributes.senses.ranges.{sense}")
        return max(self.figure(key) for key in keys)
