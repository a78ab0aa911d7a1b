"""A monster from Foundry, as the stat block that it stands for. Its descriptions have gaps that its figures fill."""

import re
from collections.abc import Callable

from thwack.systems._5e.data import Fields
from thwack.systems._5e.sources.foundry_actor import SIZES, Actor, Item
from thwack.systems._5e.sources.json_values import SECTIONS, at, each_word, listed, table, tables, whole, words
from thwack.systems._5e.statblocks.entries import Entry, StatBlock, check_entries, clean_text
from thwack.systems._5e.statblocks.vocabulary import SAVES, SENSES

_PERIODS = {"day": "Day", "dawn": "Day", "dusk": "Day", "lr": "Long Rest", "sr": "Short Rest"}
_DEFENCES = {"dv": "vulnerable", "dr": "resists", "di": "immune", "ci": "immune"}
_SHAPES = {"radius": "emanation"}
_GAP = re.compile(r"\[\[(?P<gap>[^\[\]]{1,300}+)\]\](?:\{(?P<label>[^{}]{0,200}+)\})?")
_LINK = re.compile(r"(?:&(?:amp;)?|@)\w{1,20}\[(?P<link>[^\[\]]{1,300}+)\](?:\{(?P<label>[^{}]{0,200}+)\})?")


def foundry_block(actor: Actor, place: str) -> StatBlock:
    rating = words(actor["details.cr"])
    speeds = {way: actor.figure(f"attributes.movement.{way}") for way in ("walk", "fly", "swim")}
    to_all_saves = actor.figure("bonuses.abilities.save")
    quickness = actor.modifier(words(actor["attributes.init.ability"]) or "dex")
    header = {
        "kind": f"{SIZES.get(words(actor['traits.size']), '')} {words(actor['details.type.value'])}",
        "ac": str(actor.armor_class() or ""),
        "hp": f"{words(actor['attributes.hp.max'])} ({words(actor['attributes.hp.formula'])})",
        "speed": ", ".join(f"{way} {feet}" for way, feet in speeds.items()),
        "initiative": f"{quickness + actor.figure('attributes.init.bonus'):+}",
        "abilities": " ".join(f"{ability} {score}" for ability, score in actor.scores.items()),
        "saves": ", ".join(f"{ability} {actor.save(ability) + to_all_saves:+}" for ability in SAVES),
        "senses": ", ".join(f"{sense} {actor.sense(sense)}" for sense in SENSES),
    } | ({"cr": rating} if rating else {})
    for key, label in _DEFENCES.items():
        header[label] = "; ".join([header.get(label, ""), *actor.defences(key)])
    block = StatBlock(actor.name, place, header)
    if uses := whole(actor["resources.legact.max"]):
        block.loose_text["legendary"] = f"Uses: {uses}"
    check_entries(len(items := actor.of_type("weapon", "feat")))
    block.entries = [_Description(actor, item).entry() for item in items]
    spells = [item.name for item in actor.of_type("spell") if not item.flags.get("cachedFor")]
    said = " ".join(entry.text for entry in block.entries).lower()
    unread = actor.unread + [name for name in spells if name.lower() not in said]
    block.entries += [Entry("other", name, "") for name in unread]
    return block


class _Description:
    def __init__(self, actor: Actor, item: Item) -> None:
        self._actor, self._item = actor, item
        self._activities = tables(item["activities"]) or _before_activities(item)

    def entry(self) -> Entry:
        activation = next((at(one, "activation") for one in self._activities), None)
        section = SECTIONS.get(words(at(activation, "type")), "action" if self._item.type == "weapon" else "trait")
        if "trait" in self._item.properties:
            section = "trait"
        text = self._text()
        limits = [self._limit(self._item.system), *map(self._limit, self._activities[:1])]
        if section == "legendary":
            limits.append(f"Costs {whole(at(activation, 'value') or at(activation, 'cost'), 1)} Actions")
        if self._item.name.lower() == "legendary resistance":
            limits = [f"{whole(self._actor['resources.legres.max'])}/Day"]
        if re.search(r"at will:|/day(?: each)?:", text, re.I):  # A list of spells gives each one's own.
            limits = []
        title = self._item.name + "".join(f" ({limit})" for limit in dict.fromkeys(limits) if limit)
        return Entry(section, title, text)

    def _text(self) -> str:
        html = words(self._item["description.value"])
        # Older monsters have their rules in a secret section, and after it a line for the players.
        html = html.partition("</section>")[0] if 'class="secret"' in html[:100] else html
        text = self._filled(html)
        if self._first("attack") and not re.search(r"to hit|attack roll: ", text, re.I):
            return self._filled("[[/attack extended]]. [[/damage extended]].")  # It describes the weapon itself.
        if (save := self._first("save")) and self._item.type == "feat" and not re.search(r"\bDC\b", text):
            half = " Success: Half damage." * (at(save, "damage.onSave") == "half")
            who = self._look_up("target.affects.labels.statblock", save)
            size, shape = (self._look_up(f"target.template.{key}", save) for key in ("size", "type"))
            who += f" in a {size}-foot {shape}" * bool(size)
            if damage := self._damage(save):
                return f"{self._save(save)}, {who}. Failure: {damage} damage.{half} {text}"
        return text

    def _filled(self, text: str) -> str:
        for _ in range(2):  # What fills a gap may have gaps or links of its own.
            text = _LINK.sub(self._link, _GAP.sub(self._gap, text))
        return " ".join(clean_text(re.sub(r"</?(?:em|strong|span|i|b)\b[^<>]{0,300}>", "", text)).split())

    def _first(self, *types: str) -> Fields:
        return next((one for one in self._activities if one.get("type") in types), {})

    def _limit(self, owner: Fields) -> str:
        uses = table(owner.get("uses"))
        recovery = next(iter(tables(uses.get("recovery"))), {})
        period = words(recovery.get("period") or uses.get("per"))
        if period == "recharge" or at(owner, "recharge.value"):
            return f"Recharge {words(recovery.get('formula') or at(owner, 'recharge.value')) or 6}"
        if most := self._actor.number(uses.get("max"), self._item.name):
            return f"{most}/{_PERIODS.get(period, period or 'ever')}"
        return ""

    def _link(self, found: re.Match[str]) -> str:
        if found["label"] or "." not in found["link"]:
            return found["label"] or re.sub(r" apply=\w+|\w+=", "", found["link"])
        return self._name_of(found["link"])

    def _name_of(self, address: str) -> str:
        """An item of the actor's, by its id or by the address that it was copied from."""
        if cast := [item.name for item in self._actor.items if words(item.flags.get("cachedFor")).endswith(address)]:
            return cast[0]
        ids = address.partition(".Activity.")[0].split(".")
        named = (item.name for item in self._actor.items if ids[-1] in (item.id, item.source.rpartition(".")[2]))
        return next(named, address if len(ids) == 1 else "something unnamed")

    def _gap(self, found: re.Match[str]) -> str:
        command, _, rest = found["gap"].partition(" ")
        options = dict(re.findall(r"(\w+)=(\S+)", rest))
        chosen = next((one for one in self._activities if one.get("_id", "") == options.get("activity")), {})
        plain = re.sub(r"\w+=\S+|\b(?:average|extended|lowercase|capitalize|uppercase)\b|#.*", "", rest).strip()
        if "activity" in options and not chosen:  # It has been deleted, and another's figures would be wrong.
            return found["label"] or "?"
        if command == "lookup":
            return self._look_up(plain.removeprefix("@"), chosen) or found["label"] or "?"
        fill: dict[str, Callable[[], str]] = {
            "/item": lambda: self._name_of(plain),
            "/attack": lambda: self._attack(chosen or self._first("attack"), "extended" in rest, plain),
            "/save": lambda: self._save(chosen or self._first("save"), options),
            "/damage": lambda: (
                f"{plain} {options.get('type', '')}"
                if plain
                else self._damage(chosen or self._first("attack", "damage", "save"))
            ),
            "/heal": lambda: plain or self._damage(chosen or self._first("heal")),
            "/check": lambda: self._check(chosen or self._first("check"), options),
        }
        text = found["label"] or fill.get(command.removesuffix("ing"), lambda: plain)()
        return f"Hit: {text} damage" if command == "/damage" and "extended" in rest else text

    def _look_up(self, path: str, activity: Fields) -> str:
        if path == "name":
            return self._actor.name
        if path == "save.dc.value":
            return self._difficulty(activity)
        if path == "target.affects.labels.statblock":
            count, kind = (words(at(activity, f"target.affects.{key}")) for key in ("count", "type"))
            is_area = at(activity, "target.template.type") and not count
            return f"{'each' if is_area else 'one' if count in ('', '1') else count} {kind or 'creature'}"
        if not activity:
            return str(self._actor.number(f"@{path}", self._item.name) or "")
        value = words(at(activity, path)) or words(self._item[path])
        return _SHAPES.get(value, value)

    def _ability(self, activity: Fields) -> str:
        given = words(at(activity, "attack.ability"))
        if given == "spellcasting" or (not given and at(activity, "attack.type.classification") == "spell"):
            return words(self._actor["attributes.spellcasting"])
        either = "fin" in self._item.properties or self._item.kind == "natural"
        usual = ["str", "dex"] if either else ["dex"] if self._is_ranged(activity) else ["str"]
        return given or max(usual, key=self._actor.modifier)

    def _is_ranged(self, activity: Fields) -> bool:
        return (at(activity, "attack.type.value") or ("ranged" if self._item.kind.endswith("R") else "")) == "ranged"

    def _number(self, formula: object, ability: str) -> int:
        return self._actor.number(formula, self._item.name, {"mod": self._actor.modifier(ability)})

    def _attack(self, activity: Fields, extended: bool, given: str) -> str:
        ability, item = self._ability(activity), self._item
        bonus = self._number(given or at(activity, "attack.bonus"), ability)
        if not (given or at(activity, "attack.flat")):
            proficiency = self._actor.proficiency * (item["proficient"] not in (0, False))
            bonus += self._actor.modifier(ability) + proficiency + item.bonus("magicalBonus")
        if not extended:
            return f"{bonus:+}"
        own = activity if at(activity, "range.override") or item.type != "weapon" else item.system
        near, far = (words(at(own, f"range.{key}")) for key in ("value", "long"))
        shot = f"range {'/'.join(filter(None, (near, far))) or 5} ft"
        if self._is_ranged(activity) and "thr" not in item.properties:
            return f"Ranged Attack Roll: {bonus:+}, {shot}"
        reach = words(item["range.reach"]) or (near if own is activity or not item["activities"] else "")
        if "thr" in item.properties:
            return f"Melee or Ranged Attack Roll: {bonus:+}, reach {words(item['range.reach']) or 5} ft. or {shot}"
        return f"Melee Attack Roll: {bonus:+}, reach {reach or (10 if 'rch' in item.properties else 5)} ft"

    def _difficulty(self, activity: Fields) -> str:
        way = words(at(activity, "save.dc.calculation"))
        ability = words(self._actor["attributes.spellcasting"]) if way == "spellcasting" else way
        if ability in SAVES:
            return str(8 + self._actor.proficiency + self._actor.modifier(ability))
        # In a formula, `@mod` is that of the ability that is saved with.
        saved_with = "".join(each_word(at(activity, "save.ability"))[:1]) or self._ability(activity)
        return str(self._number(at(activity, "save.dc.formula"), saved_with))

    def _save(self, activity: Fields, options: dict[str, str] | None = None) -> str:
        ability = (options or {}).get("ability") or "".join(each_word(at(activity, "save.ability"))[:1])
        dc = self._number(options["dc"], "") if options and "dc" in options else self._difficulty(activity)
        return f"DC {dc} {ability} saving throw"

    def _check(self, activity: Fields, options: dict[str, str]) -> str:
        given = options.get("dc") or at(activity, "check.dc.formula")
        way = words(at(activity, "check.dc.calculation"))
        dc = self._number(f"@abilities.{way}.dc" if way in SAVES and "dc" not in options else given, "")
        return f"DC {dc or '?'} {options.get('ability') or words(at(activity, 'check.ability')) or 'str'} check"

    def _damage(self, activity: Fields) -> str:
        """Such as `2d6+3 slashing damage plus 1d8 fire`."""
        ability, base = self._ability(activity), table(self._item["damage.base"])
        parts = [(part, 0) for part in tables(at(activity, "damage.parts") or [activity.get("healing")])]
        has_base = base.get("denomination") or at(base, "custom.enabled") or base.get("bonus")
        if has_base and at(activity, "damage.includeBase"):
            adds_modifier = "@mod" not in words(base.get("bonus")) + words(at(base, "custom.formula"))
            modifier = self._actor.modifier(ability) * bool(adds_modifier and "d" in self._formula(base, ability, 0))
            parts.insert(0, (base, modifier + self._item.bonus("magicalBonus")))
        terms = []
        for part, added in parts:
            kinds = " or ".join(kind for kind in each_word(part.get("types")) if kind not in ("healing", "temphp"))
            terms.append(f"{self._formula(part, ability, added)} {kinds}".strip())
        return " damage plus ".join(terms)

    def _formula(self, part: Fields, ability: str, added: int) -> str:
        dice = f"{whole(part.get('number'), 1)}d{words(part['denomination'])}" if part.get("denomination") else ""
        formula = at(part, "custom.formula") if at(part, "custom.enabled") else f"{dice} + {words(part.get('bonus'))}"
        dice = "+".join(re.findall(r"\b\d+d\d+", words(formula)))
        flat = added + self._number(re.sub(r"\b\d+d\d+", "0", words(formula)).strip("+ "), ability)
        return f"{dice}{flat:+}" if dice and flat else dice or str(flat)


def _before_activities(item: Item) -> list[Fields]:
    """Before version 4 an item had one use, with its figures beside the item's own."""
    kind = words(item["actionType"])
    parts = [
        {"custom": {"enabled": True, "formula": part[0]}, "types": part[1:2]}
        for part in map(listed, listed(item["damage.parts"]))
        if part
    ]
    activity = {
        "type": "attack" if kind.endswith("ak") else kind,
        "activation": item["activation"],
        "range": item["range"],
        "target": {"template": {"type": item["target.type"], "size": item["target.value"]}},
        "attack": {
            "ability": item["ability"] or ("spellcasting" if kind.endswith("sak") else ""),
            "bonus": item["attack.bonus"] or item["attackBonus"],
            "type": {"value": "ranged" if kind.startswith("r") else "melee"},
        },
        "save": {
            "ability": item["save.ability"],
            "dc": {"calculation": item["save.scaling"], "formula": item["save.dc"]},
        },
        "damage": {"parts": parts},
    }
    return [activity]
