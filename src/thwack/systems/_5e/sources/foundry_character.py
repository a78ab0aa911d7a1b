"""A character from Foundry."""

import re

from thwack.systems._5e.data import Fields
from thwack.systems._5e.kinds import ABILITY_NAMES, HIGHEST_SLOT, USUAL_SPEED, slot_counter
from thwack.systems._5e.sources.foundry_actor import METALS, SIZES, Actor, Item
from thwack.systems._5e.sources.imported_character import CarriedWeapon, ImportedCharacter
from thwack.systems._5e.sources.json_values import at, each_word, listed, table, tables, whole, words

_LISTS = {"fightingStyle": "fighting_style", "eldritchInvocation": "invocations", "metamagic": "metamagic"}
_WEAPON_GROUPS = {"sim": "simple", "mar": "martial"}
_READ = re.compile(
    r"abilities\.\w+\.(?:value|proficient|bonuses\.save)|attributes\.(?:ac|hp|senses)\.|traits\.(?:d[riv]|ci)\.value"
    r"|bonuses\.(?:abilities\.save|[mr]sak\.attack|spell\.dc)"
)
_NOT_FOR_FIGHTS = re.compile(r"skills\.|tools\.|traits\.(?:languages|\w+Prof)|bonuses\.abilities\.(?:check|skill)")


def foundry_character(actor: Actor) -> ImportedCharacter:
    most = _hit_points(actor)
    fields: Fields = {
        "classes": {item.name.lower(): whole(item["levels"]) for item in actor.classes},
        "subclass": [item.name.lower() for item in actor.of_type("subclass")],
        "species": "".join(item.name for item in actor.of_type("race")[:1]).lower()
        or words(actor["details.race"]).lower(),
        "size": SIZES.get(words(actor["traits.size"])),
        "scores": actor.scores,
        "ac": actor.armor_class(),
        "max_hp": most,
        "hp": min(max(whole(actor["attributes.hp.value"], most), 0), most),
        "temp_hp": whole(actor["attributes.hp.temp"]),
        "exhaustion": whole(actor["attributes.exhaustion"]),
        "save_rolls": actor.figure("bonuses.abilities.save", from_features=False),
        "resists": actor.names("traits.dr.value"),
        "vulnerable": actor.names("traits.dv.value"),
        "immune": actor.names("traits.di.value")
        + ["poisoned" if one == "poison" else one for one in actor.names("traits.ci.value")],
        "blindsight": actor.sense("blindsight"),
        "truesight": actor.sense("truesight"),
        "effects": [one for one in actor.conditions if one not in ("exhaustion", "bloodied", "concentrating")],
        "masteries": [
            re.sub("(?<=[dty])(?=crossbow|hammer)|(?<=war)(?=pick)", " ", name)
            for name in actor.names("traits.weaponProf.mastery.value")
        ],
        "spells": _spells(actor),
        "successes": whole(actor["attributes.death.success"]),
        "failures": whole(actor["attributes.death.failure"]),
    }
    character = ImportedCharacter(actor.name, fields, {ability: actor.save(ability) for ability in ABILITY_NAMES})
    character.trained_with = [_WEAPON_GROUPS.get(one, one) for one in actor.names("traits.weaponProf.value")]
    if character.trained_with:
        character.trained_with += [_base(item) for item in actor.of_type("weapon") if item["proficient"]]
    character.lineage = [item.name for item in actor.of_type("feat") if item.kind == "race"]
    speeds = [item["movement.walk"] for item in actor.of_type("race")] or [actor["attributes.movement.walk"]]
    character.species_speed = whole(speeds[0]) or USUAL_SPEED
    character.has_shield = actor.worn("shield") is not None
    character.spell_bonus = actor.figure("bonuses.rsak.attack", from_features=False)
    character.spell_dc = actor.figure("bonuses.spell.dc", from_features=False)
    _add_what_is_spent(character, actor)
    for item in actor.of_type("feat"):
        _add_feat(character, item)
    for item in actor.of_type("weapon", "equipment", "consumable"):
        _add_gear(character, item)
    own = [change.key for change in actor.changes if change.item is None and not _is_read(change.key)]
    character.unread += actor.unread + [f"an effect on {key}" for key in own]
    return character


def _is_read(key: str) -> bool:
    return bool(_READ.match(key) or _NOT_FOR_FIGHTS.match(key))


def _hit_points(actor: Actor) -> int:
    """A maximum that was typed in, or else each level's die, with what features add."""
    most = whole(actor["attributes.hp.max"])
    if not most:
        each_level = actor.figure("attributes.hp.bonuses.level") * actor.level
        most = each_level + actor.figure("attributes.hp.bonuses.overall")
        for item in actor.classes:
            sides = whole(words(item["hd.denomination"] or item["hitDice"]).lstrip("d"), 8)
            rolls: object = next(
                (one.get("value") for one in tables(item["advancement"]) if one.get("type") == "HitPoints"), {}
            )
            for level in range(1, min(whole(item["levels"]), 20) + 1):
                roll = table(rolls).get(str(level))
                most += max((sides if roll == "max" else whole(roll, sides // 2 + 1)) + actor.modifier("con"), 1)
    return actor.figure("attributes.hp.max", most) + actor.figure("attributes.hp.tempmax")


def _spells(actor: Actor) -> Fields:
    """Those that are ready to cast. What an item casts is left with the item."""
    spells = [item for item in actor.of_type("spell") if not item.flags.get("cachedFor")]
    ways = {item: words(item["method"] or item["preparation.mode"]) for item in spells}
    needs_preparing = [item for item in spells if whole(item["level"]) and ways[item] in ("spell", "prepared")]
    unprepared = [item for item in needs_preparing if not (whole(item["prepared"]) or item["preparation.prepared"])]
    if len(unprepared) == len(needs_preparing):  # Then its class does not prepare spells.
        unprepared = []
    castings: Fields = {}
    for item in spells:
        if item not in unprepared and ways[item] != "ritual":
            uses = actor.number(item["uses.max"], item.name) if ways[item] in ("atwill", "innate") else None
            free = {"uses": uses} if uses else {"at_will": True}
            castings.setdefault(
                item.name.lower().partition(" (")[0], free if uses is not None and whole(item["level"]) else {}
            )
    return castings


def _add_what_is_spent(character: ImportedCharacter, actor: Actor) -> None:
    character.spent = {item.name: item.spent for item in actor.of_type("feat", "spell") if item.spent}
    character.spent["hit dice"] = sum(whole(item["hd.spent"] or item["hitDiceUsed"]) for item in actor.classes)
    slots = {f"spell{level}": slot_counter(level) for level in range(1, HIGHEST_SLOT + 1)} | {"pact": "pact"}
    character.left = {
        name: whole(left) for key, name in slots.items() if (left := actor[f"spells.{key}.value"]) is not None
    }


def _add_feat(character: ImportedCharacter, item: Item) -> None:
    """The features of a class or a species come with it."""
    name = item.name.lower()
    key = _LISTS.get(words(item["type.subtype"])) or ("feats" if item.kind == "feat" else "")
    if key and name != "ability score improvement":
        character.learn(key, re.sub(r"^(?:fighting style|eldritch invocations?|metamagic): ", "", name))
    elif not key and item.kind not in ("class", "race", "background"):
        character.worn.append(item.name)


def _add_gear(character: ImportedCharacter, item: Item) -> None:
    is_magic, is_weapon = "mgc" in item.properties or bool(item["rarity"]), item.type == "weapon"
    plus = item.bonus("magicalBonus" if is_weapon else "armor.magicalBonus")
    is_played = bool(re.search(r"\+\d\W*$|^\+\d", item.name)) and plus > 0
    if is_weapon:
        metal = next((METALS[key] for key in METALS if key in item.properties), "")
        in_hand, extra = bool(item["equipped"]), _extra_damage(item)
        character.weapons.append(CarriedWeapon(item.name, _base(item), in_hand, plus, is_magic, extra, metal=metal))
    elif item.changes:
        is_played = all(_is_read(change.key) for change in item.changes)
    if is_magic:
        in_use, is_gear = (
            is_weapon or (item.type != "consumable" and item.works),
            is_weapon or bool(item["armor.value"]),
        )
        character.add_magic(item.name, whole(item["quantity"], 1), in_use=in_use, is_played=is_played, is_gear=is_gear)


def _base(weapon: Item) -> str:
    return words(weapon["type.baseItem"] or weapon["baseItem"]) or weapon.name


def _extra_damage(item: Item) -> str:
    """Plain dice that an enchantment or the weapon's own attack adds."""
    attack = next((one for one in tables(item["activities"]) if one.get("type") == "attack"), {})
    terms = [*item.changed("damage.base.bonus"), words(item["damage.base.bonus"])]
    for part in tables(at(attack, "damage.parts")) if at(attack, "damage.includeBase") else ():
        dice = f"{words(part.get('number'))}d{words(part.get('denomination'))}"
        terms.append(" ".join([dice, *each_word(part.get("types"))[:1]]))
    terms += [" ".join(each_word(part)) for part in listed(item["damage.parts"])[1:]]
    return next((term for term in terms if item.works and re.fullmatch(r"\d{1,2}d\d{1,2}(?: [a-z]+)?", term)), "")
