"""A character from D&D Beyond's character service. A file holds only choices and modifiers, and no totals."""

import re

from thwack.errors import RosterError
from thwack.systems._5e.data import Fields
from thwack.systems._5e.kinds import ABILITY_NAMES, DAMAGE_TYPES, USUAL_SPEED, modifier_of, proficiency_at, slot_counter
from thwack.systems._5e.sources.imported_character import CarriedWeapon, ImportedCharacter
from thwack.systems._5e.sources.json_values import TOOLS, at, table, tables, whole, words

_ABILITIES = dict(enumerate(ABILITY_NAMES, 1))
_MOST_DEXTERITY = {1: 99, 2: 2, 3: 0}
"""By the number for light, medium and heavy armor."""
_SHIELD = 4
_PROFICIENT = 3
_ONLY_A_REMARK = re.compile(r"$|.*maximum|if not already higher|can't be an ability|that you do not have", re.I)
"""A modifier with any other restriction holds only in some cases."""
_FEATURE_LISTS = {"fighting style": "fighting_style", "invocation": "invocations", "metamagic": "metamagic"}
_ITEM_MODIFIERS_READ = re.compile(
    r"bonus (?:magic|(?:\w+-)?armor-class|(?:\w+-)?saving-throws|spell-attacks|spell-save-dc)|(?:bonus|set) \w+-score"
    r"|(?:resistance|vulnerability|language|proficiency) |immunity (?!critical)"
)


def _name(thing: object) -> str:
    return words(at(thing, "definition.name"))


def _key(modifier: Fields) -> str:
    return f"{words(modifier.get('type'))} {words(modifier.get('subType'))}"


def _is_attuned(item: Fields) -> bool:
    return bool(item.get("isAttuned") or not at(item, "definition.canAttune"))


def _granted(item: Fields) -> list[Fields]:
    return tables(at(item, "definition.grantedModifiers")) if _is_attuned(item) else []


def _always_holds(modifier: Fields) -> bool:
    return bool(_ONLY_A_REMARK.match(words(modifier.get("restriction"))))


class BeyondSheet:
    def __init__(self, sheet: Fields) -> None:
        self._sheet = sheet
        self._classes = sorted(tables(sheet.get("classes")), key=lambda one: not one.get("isStartingClass"))
        self._level = sum(whole(one.get("level")) for one in self._classes)
        self._items = tables(sheet.get("inventory"))
        groups = {group: tables(listed) for group, listed in table(sheet.get("modifiers")).items()}
        # A background that raises scores does so in place of an older species.
        if "Ability Score" in str(at(sheet, "background.definition.grantedFeats")):
            groups["race"] = [one for one in groups.get("race", ()) if not _key(one).endswith("-score")]
        # The sheet's own list for items has those in the pack too, and potions that have not been drunk.
        self._from_items = [one for item in self._items if self._works(item) for one in _granted(item)]
        self._modifiers = [one for group, listed in groups.items() if group != "item" for one in listed]
        self._modifiers = [one for one in self._modifiers + self._from_items if _always_holds(one)]
        self._typed_in: dict[tuple[str | None, str], list[int]] = {}
        for one in tables(sheet.get("characterValues")):
            if one.get("value") is not None:
                key = TOOLS["typed_in"].get(words(one.get("typeId"))), words(one.get("valueId"))
                self._typed_in.setdefault(key, []).append(whole(one["value"], one["value"] is True))
        self._scores = {ability: self._score(number) for number, ability in _ABILITIES.items()}

    def _typed(self, what: str, owner: object = None) -> list[int]:
        """What the player has typed in for the character, or for the ability or item with this id."""
        return self._typed_in.get((what, words(owner)), [])

    def character(self) -> ImportedCharacter:
        sheet, most = self._sheet, self._hit_points()
        conditions = {
            TOOLS["conditions"].get(words(one.get("id")), "unknown"): one for one in tables(sheet.get("conditions"))
        }
        fields: Fields = {
            "classes": {_name(one).lower(): whole(one.get("level")) for one in self._classes},
            "subclass": [name.lower() for one in self._classes if (name := words(at(one, "subclassDefinition.name")))],
            "species": words(at(sheet, "race.fullName")).lower(),
            "scores": self._scores,
            "ac": self._armor_class(),
            "max_hp": most,
            "hp": max(most - whole(sheet.get("removedHitPoints")), 0),
            "temp_hp": whole(sheet.get("temporaryHitPoints")),
            "exhaustion": whole(at(conditions.pop("exhaustion", None), "level")),
            "effects": list(conditions),
            "save_rolls": self._total("bonus saving-throws", self._from_items),
            "resists": self._subtypes("resistance"),
            "vulnerable": self._subtypes("vulnerability"),
            "immune": [
                one for one in self._subtypes("immunity") if one in (*DAMAGE_TYPES, *TOOLS["conditions"].values())
            ],
            "blindsight": self._highest("set-base blindsight"),
            "truesight": self._highest("set-base truesight"),
            "feats": list(dict.fromkeys(_name(one).lower() for one in tables(sheet.get("feats")) if _is_feat(one))),
            "masteries": [
                re.sub(r".*\(|\).*", "", name) for name in self._subtypes("weapon-mastery", "friendlySubtypeName")
            ],
            "spells": self._spells(),
            "successes": whole(at(sheet, "deathSaves.successCount")),
            "failures": whole(at(sheet, "deathSaves.failCount")),
        }
        saves = {ability: self._save(number) for number, ability in _ABILITIES.items()}
        character = ImportedCharacter(words(sheet.get("name")), fields, saves)
        if any(one.endswith("-weapons") for one in self._subtypes("proficiency")):
            character.trained_with = [one.removesuffix("-weapons") for one in self._subtypes("proficiency")]
        character.lineage = [_name(one) for one in tables(at(sheet, "options.race"))]
        character.species_speed = whole(at(sheet, "race.weightSpeeds.normal.walk")) or USUAL_SPEED
        character.has_shield = bool(self._worn(_SHIELD))
        character.spell_bonus = self._total("bonus spell-attacks", self._from_items)
        character.spell_dc = self._total("bonus spell-save-dc", self._from_items)
        self._add_options(character)
        self._add_what_is_spent(character)
        for item in self._items:
            self._add_item(character, item)
        character.unread += [words(one.get("name")) for one in tables(sheet.get("customActions"))]
        character.unread += ["custom defenses"] * bool(sheet.get("customDefenseAdjustments"))
        character.unread += ["custom speeds"] * bool(sheet.get("customSpeeds"))
        return character

    def _works(self, item: Fields) -> bool:
        is_worn = item.get("equipped") or (item.get("isAttuned") and at(item, "definition.canEquip") is False)
        return bool(is_worn and _is_attuned(item) and not at(item, "definition.isConsumable"))

    def _of(self, key: str) -> list[Fields]:
        return [one for one in self._modifiers if _key(one) == key]

    def _total(self, key: str, among: list[Fields] | None = None) -> int:
        return sum(self._amount(one) for one in (self._modifiers if among is None else among) if _key(one) == key)

    def _highest(self, key: str) -> int:
        return max(map(self._amount, self._of(key)), default=0)

    def _amount(self, modifier: Fields) -> int:
        """A figure, an ability's modifier, or both."""
        ability = _ABILITIES.get(whole(modifier.get("statId"))) if not _key(modifier).endswith("-score") else None
        return whole(modifier.get("value")) + (self._modifier(ability) if ability else 0)

    def _subtypes(self, kind: str, key: str = "subType") -> list[str]:
        return [words(one.get(key)).lower() for one in self._modifiers if one.get("type") == kind]

    def _modifier(self, ability: str) -> int:
        return modifier_of(self._scores[ability])

    def _score(self, number: int) -> int:
        base, added, typed = (
            next((whole(one.get("value")) for one in tables(self._sheet.get(key)) if whole(one.get("id")) == number), 0)
            for key in ("stats", "bonusStats", "overrideStats")
        )
        if not (base or typed):
            raise RosterError(f"It has no {ABILITY_NAMES[_ABILITIES[number]]} score.")
        name = f"{ABILITY_NAMES[_ABILITIES[number]].lower()}-score"
        raised = self._of("bonus ability-score-maximum")
        most = 20 + sum(whole(one.get("value")) for one in raised if whole(one.get("statId"), number) == number)
        # An ioun stone says how far it can raise one.
        most = max([most, *map(int, re.findall(r"aximum (?:of|is now) (\d\d)", str(self._of(f"bonus {name}"))))])
        score = max(min(base + self._total(f"bonus {name}"), most), base) + added
        return typed or max(score, self._highest(f"set {name}"))

    def _save(self, number: int) -> int:
        ability = _ABILITIES[number]
        name = f"{ABILITY_NAMES[ability].lower()}-saving-throws"
        # A class that was not its first gives no saves.
        later = {feature for one in self._classes[1:] for feature in self._feature_names(one)}
        proficient = any(words(one.get("componentId")) not in later for one in self._of(f"proficiency {name}"))
        proficient = next((typed >= _PROFICIENT for typed in self._typed("save proficiency", number)), proficient)
        bonus = self._total(f"bonus {name}") + sum(self._typed("save bonus", number))
        if typed := self._typed("save", number):  # That is the whole of it, with what items add to every save.
            return typed[0] - self._total("bonus saving-throws")
        return self._modifier(ability) + proficient * proficiency_at(self._level) + bonus

    def _feature_names(self, own_class: Fields) -> dict[str, str]:
        return {words(at(one, "definition.id")): _name(one) for one in tables(own_class.get("classFeatures"))}

    def _hit_points(self) -> int:
        if typed := whole(self._sheet.get("overrideHitPoints")):
            return typed
        most = whole(self._sheet.get("baseHitPoints")) + whole(self._sheet.get("bonusHitPoints"))
        levels = {feature: whole(one.get("level")) for one in self._classes for feature in self._feature_names(one)}
        for one in self._of("bonus hit-points-per-level"):
            most += self._amount(one) * levels.get(words(one.get("componentId")), self._level)
        return most + self._modifier("con") * self._level

    def _worn(self, *kinds: int) -> list[Fields]:
        worn = (table(item.get("definition")) for item in self._items if item.get("equipped"))
        return [one for one in worn if whole(one.get("armorTypeId")) in kinds]

    def _armor_class(self) -> int:
        dexterity = self._modifier("dex")
        shield = max((whole(one.get("armorClass")) for one in self._worn(_SHIELD)), default=0)
        armored = []
        for armor in self._worn(*_MOST_DEXTERITY):
            most = _MOST_DEXTERITY[whole(armor["armorTypeId"])]
            most = max(most, self._highest("set ac-max-dex-armored-modifier")) if most else 0
            armored.append(whole(armor.get("armorClass")) + (min(dexterity, most) if most else 0))
        if armored:
            base = max(armored) + self._total("bonus armored-armor-class")
        else:
            ways = self._of("set unarmored-armor-class")
            # A monk's Wisdom does not count behind a shield.
            ways = [one for one in ways if not (shield and _ABILITIES.get(whole(one.get("statId"))) == "wis")]
            base = 10 + dexterity * (not self._of("ignore unarmored-dex-ac-bonus")) + max([0, *map(self._amount, ways)])
            base += 0 if shield else self._total("bonus unarmored-armor-class")
        base = max(self._typed("base armor"), default=base)
        base += shield + self._total("bonus armor-class") + sum(self._typed("ac bonus"))
        return max(self._typed("ac"), default=base)

    def _spells(self) -> Fields:
        """Those that are ready to cast. What an item casts is left with the item."""
        castings: Fields = {}
        for own_class in tables(self._sheet.get("classSpells")):
            spells = tables(own_class.get("spells"))
            prepares = any(one.get("prepared") and at(one, "definition.level") for one in spells)
            for one in spells:
                if not (prepares and at(one, "definition.level")) or one.get("prepared") or one.get("alwaysPrepared"):
                    castings[_name(one).lower()] = {}
        for source in ("class", "race", "feat", "background"):
            for one in tables(at(self._sheet, f"spells.{source}")):
                uses = whole(at(one, "limitedUse.maxUses"))
                is_free = uses and not one.get("usesSpellSlot") and at(one, "definition.level")
                castings.setdefault(_name(one).lower(), {"uses": uses} if is_free else {})
        return {name: casting for name, casting in castings.items() if name}

    def _add_options(self, character: ImportedCharacter) -> None:
        """Each choice belongs to the class feature that offered it."""
        features = {key: name.lower() for one in self._classes for key, name in self._feature_names(one).items()}
        for option in tables(at(self._sheet, "options.class")):
            feature = features.get(words(option.get("componentId")), "")
            if key := next((key for name, key in _FEATURE_LISTS.items() if name in feature), None):
                character.learn(key, _name(option).lower())
            else:
                character.worn.append(f"{_name(option)} ({feature})" if feature else _name(option))

    def _add_what_is_spent(self, character: ImportedCharacter) -> None:
        for group in (*table(self._sheet.get("actions")).values(), *table(self._sheet.get("spells")).values()):
            for one in tables(group):
                name = re.sub(r"[:(].*| Pool$", "", words(one.get("name")) or _name(one)).strip()
                character.spent[name] = max(whole(at(one, "limitedUse.numberUsed")), character.spent.get(name, 0))
        character.spent["hit dice"] = sum(whole(one.get("hitDiceUsed")) for one in self._classes)
        for slots in tables(self._sheet.get("spellSlots")):
            character.spent[slot_counter(whole(slots.get("level")))] = whole(slots.get("used"))
        character.spent["pact"] = sum(whole(slots.get("used")) for slots in tables(self._sheet.get("pactMagic")))

    def _add_item(self, character: ImportedCharacter, item: Fields) -> None:
        name, is_magic = _name(item), bool(at(item, "definition.magic"))
        granted = [one for one in _granted(item) if not one.get("restriction")]
        dice = [one for one in granted if one.get("type") == "damage" and one.get("subType") in DAMAGE_TYPES][:1]
        everything = tables(at(item, "definition.grantedModifiers"))
        all_read = {one in granted and bool(_ITEM_MODIFIERS_READ.match(_key(one))) for one in everything} == {True}
        if is_weapon := at(item, "definition.filterType") == "Weapon":
            extra = "".join(f"{words(at(one, 'dice.diceString') or one.get('value'))} {one['subType']}" for one in dice)
            base, plus = words(at(item, "definition.type")) or name, self._total("bonus magic", granted)
            typed = {what: sum(self._typed(what, item.get("id", "none"))) for what in TOOLS["typed_in"].values()}
            more = typed["damage bonus"]
            if more > 0 and not extra:
                extra, more = str(more), 0
            metal = next((metal for metal in ("silvered", "adamantine") if typed[metal]), "")
            in_hand, to_hit = bool(item.get("equipped")), typed["to hit bonus"]
            character.weapons.append(CarriedWeapon(name, base, in_hand, plus, is_magic, extra, to_hit, metal))
            character.unread += [f"{name} (figures typed in)"] * bool(typed["to hit"] or typed["damage"] or more)
        if is_magic:
            in_use, is_gear = is_weapon or self._works(item), is_weapon or bool(at(item, "definition.armorClass"))
            character.add_magic(
                name, whole(item.get("quantity"), 1), in_use=in_use, is_played=all_read, is_gear=is_gear
            )


def _is_feat(feat: Fields) -> bool:
    """The sheet keeps some choices that are no feats among them, and most of those have a hidden tag."""
    tags = {words(one.get("tagName")) for one in tables(at(feat, "definition.categories"))}
    is_hidden = tags & {"__DISGUISE_FEAT", "__INITIAL_ASI"} or re.search("Ability Score|Weapon Mastery", _name(feat))
    return bool(_name(feat)) and not is_hidden
