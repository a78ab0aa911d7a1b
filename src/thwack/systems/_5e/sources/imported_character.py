"""A character from another tool, as a creature of a roster. Its class, feats and spells are left to the library."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from thwack.engine import Expansion
from thwack.engine.fields.containers import MOST_ENTRIES
from thwack.engine.fields.names import fold
from thwack.engine.rules.bestiary import LONGEST_NAME, ReadBlock
from thwack.errors import FieldError, RosterError
from thwack.systems._5e.character import Character
from thwack.systems._5e.conditions import CONDITIONS
from thwack.systems._5e.data import Fields, at_level, read_data
from thwack.systems._5e.kinds import DAMAGE_TYPES, USUAL_SPEED, proficiency_at
from thwack.systems._5e.library import expand
from thwack.systems._5e.library.names import has_word
from thwack.systems._5e.sources.json_values import TOOLS

MOST_NOT_PLAYED = 100
"""The rest are the least important."""

_POTIONS = {"supreme": "10d4+20", "superior": "8d4+8", "greater": "4d4+4", "": "2d4+2"}
_NAMED = ("subclass", "feats", "fighting_style", "masteries", "invocations", "metamagic", "weapons", "spells")


class CarriedWeapon(NamedTuple):
    name: str
    base: str
    """The ordinary weapon that it is one of."""
    in_hand: bool
    plus: int = 0
    magical: bool = False
    extra: str = ""
    """Damage that every hit adds."""
    to_hit: int = 0
    """What its player has added by hand."""
    metal: str = ""


@dataclass
class ImportedCharacter:
    name: str
    fields: Fields
    """Those that need no more work."""
    saves: dict[str, int]
    """With proficiency, and without what a class feature adds."""
    weapons: list[CarriedWeapon] = field(default_factory=list)
    trained_with: list[str] = field(default_factory=list)
    """Weapons, `simple` and `martial`. If the file names none, it is taken to be proficient with all."""
    lineage: list[str] = field(default_factory=list)
    """The names of its species' traits and choices."""
    species_speed: int = USUAL_SPEED
    has_shield: bool = False
    spell_bonus: int = 0
    spell_dc: int = 0
    """This and `spell_bonus` are what items add."""
    spent: dict[str, int] = field(default_factory=dict)
    left: dict[str, int] = field(default_factory=dict)
    """Of spell slots, where the file does not say how many are spent. In both, a warlock's own are `pact`."""
    potions: dict[str, Fields] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    """What may make one of its figures wrong."""
    worn: list[str] = field(default_factory=list)
    carried: list[str] = field(default_factory=list)
    """This and `worn` are the magic items that are not played."""

    def learn(self, key: str, name: str) -> None:
        """Add a feat, an invocation or the like."""
        if name not in self.fields.setdefault(key, []):
            self.fields[key].append(name)

    def add_magic(self, name: str, number: int, *, in_use: bool, is_played: bool, is_gear: bool) -> None:
        """A magic item. Gear is a weapon or armor, whose ordinary figures count whatever else it does."""
        if in_use:
            self.worn += [] if is_played else [f"{name} (its powers)" if is_gear else name]
        elif re.search(r"potion.* healing|healing potion", name, re.I):
            grade = next(grade for grade in _POTIONS if grade in name.lower())
            potion = {"heal": _POTIONS[grade], "cost": "extra", "on": "self", "uses": 0}
            self.potions.setdefault(f"{grade} healing potion".strip(), potion)["uses"] += min(max(number, 1), 20)
        else:
            self.carried.append(name)

    def read(self, place: str) -> ReadBlock:
        if not self.fields.get("classes"):
            raise RosterError("It has no class. Give it one in that tool, and export it again.")
        self._name_lineage()
        for style in [name for name in self.fields.get("feats", ()) if name in TOOLS["fighting_styles"]]:
            self.fields["feats"].remove(style)
            self.learn("fighting_style", style)
        if self.fields["hp"]:
            del self.fields["successes"], self.fields["failures"]
        table = self._known_only({key: value for key, value in self.fields.items() if value or key == "hp"})
        weapons = self._weapons()
        table = self._accepted(table | {"weapons": list(weapons)})
        standard = _expansion(table)
        table |= self._beyond(standard, weapons) | {"used_up": self._used_up(standard)}
        gaps = sorted(standard.stats.get("not_played", ()), key=lambda gap: "played as" not in gap)
        in_part = [gap for gap in gaps if ": " in gap and "played as" not in gap]
        listed = [*self.unread, *(gap for gap in gaps if gap not in in_part), *self.worn, *in_part, *self.carried]
        table["not_played"] = list(dict.fromkeys(name[:200] for name in listed if name))[:MOST_NOT_PLAYED]
        if table.get("hp") == table["max_hp"]:
            del table["hp"]
        if len(table["classes"]) == 1:
            [(name, level)] = table.pop("classes").items()
            table = {"class": name, "level": level} | table
        creature = {"character": True} | {key: value for key, value in table.items() if value or key == "hp"}
        return ReadBlock(self.name.lower()[:LONGEST_NAME].strip() or "character", place, creature)

    def _name_lineage(self) -> None:
        """The tools call it just a Goliath or a Dragonborn, and the library would give it the usual lineage."""
        called = self.fields.get("species", "")
        species = read_data("species")
        kinds: Fields = next((one.get("kinds", {}) for name, one in species.items() if has_word(called, name)), {})
        if any(has_word(called, kind) for kind in kinds):
            return
        named = [kind for kind in kinds for trait in self.lineage if has_word(trait.replace("'s", ""), kind)]
        named += [kind for kind in kinds if kinds[kind].get("element") in self.fields["resists"][:1]]
        if named:
            self.fields["species"] = f"{named[0]} {called}"

    def _known_only(self, table: Fields) -> Fields:
        known = {"resists": DAMAGE_TYPES, "vulnerable": DAMAGE_TYPES, "effects": CONDITIONS}
        for key, words in (known | {"immune": (*DAMAGE_TYPES, *CONDITIONS, "exhaustion")}).items():
            given = list(dict.fromkeys(table.get(key, ())))
            self.unread += [f"{'condition' if key == 'effects' else key} {one}" for one in given if one not in words]
            table[key] = [one for one in given if one in words]
        return table

    def _accepted(self, table: Fields) -> Fields:
        """A roster refuses a name that looks like a slip. In a tool's file it is only something from another book."""
        if any(len(table.get(key, ())) > MOST_ENTRIES for key in _NAMED):
            raise RosterError(f"It has more than the limit of {MOST_ENTRIES} weapons, spells or feats.")
        while True:
            try:
                _expansion(table)
            except FieldError as error:
                key = error.path[0] if error.path else ""
                names = [table[key]] if key == "species" else table.get(key, ()) if key in _NAMED else ()
                refused = max((name for name in names if fold(name) in fold(error.problem)), key=len, default=None)
                if refused is None:
                    raise
                self.unread.append(refused)
                rest, table = table[key], {other: value for other, value in table.items() if other != key}
                if isinstance(rest, dict):
                    table[key] = {name: casting for name, casting in rest.items() if name != refused}
                elif isinstance(rest, list):
                    table[key] = [name for name in rest if name != refused]
            else:
                return table

    def _weapons(self) -> dict[str, CarriedWeapon]:
        """By the library's name for each way in which one is used, with those in hand first."""
        library = {name.replace("_", ""): (name, figures) for name, figures in read_data("weapons").items()}
        named: dict[str, CarriedWeapon] = {}
        light = []
        trained = {_letters(name) for name in self.trained_with}
        for weapon in sorted(self.weapons, key=lambda weapon: (not weapon.in_hand, -weapon.plus)):
            base = _letters(weapon.base)
            if base not in library:
                self.unread.append(f"{weapon.name} (unknown weapon)")
                continue
            name, figures = library[base]
            covering = {base, "martial" if "simple" not in figures["is"] else "simple"}
            if trained and not trained & covering and name != "unarmed_strike":
                weapon = weapon._replace(to_hit=weapon.to_hit - proficiency_at(sum(self.fields["classes"].values())))
            name = f"{weapon.metal} {name}".strip()
            name = name.replace("_", " ") + f" +{min(weapon.plus, 3)}" * (weapon.plus > 0)
            name = "magical " * (weapon.magical and weapon.plus < 1) + name
            ways = [f"{name} two handed" if "versatile" in figures and not self.has_shield else name]
            ways += [f"thrown {name}"] * ("thrown" in figures["is"] and "ranged" not in figures["is"])
            light += [name] * (weapon.in_hand and "light" in figures["is"] and not self.has_shield)
            ways += [f"{name} off hand"] * (len(light) == 2 and light[-1] == name)
            named |= {way: weapon for way in ways if way not in named}
        return named

    def _beyond(self, standard: Expansion, weapons: dict[str, CarriedWeapon]) -> Fields:
        """What its items add to what the library gives it."""
        usual = standard.stats.get("saves", {})
        table: Fields = {"saves": {key: bonus for key, bonus in self.saves.items() if bonus != usual.get(key, 0)}}
        speed = standard.stats.get("speed", USUAL_SPEED)
        own_speed = max(speed + min(self.species_speed - USUAL_SPEED, 0), self.species_speed)
        table |= {"speed": own_speed} if own_speed != speed else {}
        table["attacks"] = {}
        for name, attack in standard.attacks.items():
            own = attack.to_dict()
            changes: Fields = {}
            if weapon := weapons.get(name.removesuffix(" cleave")):
                kind = "" if re.search("[a-z]{3}", weapon.extra) else f" {own['damage'].split()[1]}"
                changes |= {"damage": f"{own['damage']} + {weapon.extra}{kind}"} if weapon.extra else {}
                changes |= {"bonus": own["bonus"] + weapon.to_hit} if weapon.to_hit else {}
            elif "spell" in own["tags"]:
                added = {"bonus": self.spell_bonus, "dc": self.spell_dc}
                changes = {key: own[key] + more for key, more in added.items() if more and own.get(key) is not None}
            table["attacks"] |= {name: changes} if changes else {}
        return table | {"actions": self.potions}

    def _used_up(self, standard: Expansion) -> dict[str, int]:
        most: dict[str, int] = dict(standard.stats.get("counters", {}))
        most |= {name: usable.uses for name, usable in {**standard.attacks, **standard.actions}.items() if usable.uses}
        features = standard.stats.get("features", {})
        most |= {name: feature["uses"] for name, feature in features.items() if "uses" in feature}
        most["hit_dice"] = sum(self.fields["classes"].values())
        spent = {fold(TOOLS["counters"].get(name.lower(), name)): number for name, number in self.spent.items()}
        left = dict(self.left)
        if warlock := self.fields["classes"].get("warlock"):
            pact = at_level(read_data("classes/warlock")["pact"], warlock)
            for counts in (counts for counts in (spent, left) if "pact" in counts):
                counts[pact] = counts.get(pact, 0) + counts.pop("pact")
        spent |= {name: most[name] - number for name, number in left.items() if name in most}
        used: dict[str, int] = {}
        for name, number in most.items():
            amount = spent.pop(fold(name), 0) or spent.pop(fold(name).removesuffix("s"), 0)
            used |= {name: min(amount, number)} if amount > 0 else {}
        return used


def _letters(weapon: str) -> str:
    """`Crossbow, Light`, `crossbow-light` and `lightcrossbow` are one weapon."""
    return re.sub(r"^crossbow(\w+)", r"\1crossbow", re.sub(r"[^a-z]", "", weapon.lower()))


def _expansion(table: Fields) -> Expansion:
    shorthand = {key: value for key, value in table.items() if key != "effects"}
    return expand(Character.parse(shorthand))
