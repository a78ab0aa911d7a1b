"""An entry that only uses other entries, as Multiattack does, read into the routines that it allows."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, islice, product

from thwack.systems._5e.data import Fields
from thwack.systems._5e.library.spell_list import look_up_spell
from thwack.systems._5e.statblocks.attacks import Reading
from thwack.systems._5e.statblocks.monster import BY_HAND, Monster
from thwack.systems._5e.statblocks.rewording import PlainEntry
from thwack.systems._5e.statblocks.vocabulary import (
    meaning_of,
    number,
    pattern,
    respelled,
    rewritten,
    sentences,
    word_list,
)

MOST_ROUTINES = 8
MOST_ATTACKS = 12

Routine = list[str]

_ALTERNATIVE = re.compile(r"(?:alternatively|or|in [\w ]{1,30} form),? ")
_FILLER = word_list("filler")
_USES = {"use", "uses", "cast", "casts", "throws"}
_TIMES = {"once": 1, "twice": 2, "thrice": 3}
_ONLY_ONE = re.compile(
    r",? (?:only one of which can be (?:an? |with its )?|but (?:it )?can use its (?=.* only once$))(@\d+)"
    r"(?: attack)?(?: only once)?$"
)
_DIFFERENT = re.compile(r",? each (?:one )?with a different weapon$")


@dataclass
class _Step:
    """So many uses of one of the `choices`. With no choices, any attack of that `kind` will do."""

    count: int | None = None
    choices: list[str] = field(default_factory=list)
    kind: str = ""


class Routines:
    """The routines in a text. `names` leads from each name in the block to the roster's, or to "" if not played."""

    def __init__(self, text: str, names: Mapping[str, str], attacks: Mapping[str, Fields]) -> None:
        self._attacks = attacks
        self._names: list[str] = []
        self.routines: list[Routine] = []
        text = rewritten("multiattack", text)
        # "Two attacks with each of its claws" does not say how many claws there are.
        self.complete = not re.search(r"(?:attacks|twice|times) with each of", text)
        for sentence in _joined(sentences(self._with_names_marked(text, names))):
            replaces = meaning_of("replacement", sentence)
            self.routines += self._replaced(replaces) if replaces else self._read(sentence)
        self.routines = _distinct(self.routines)

    def _with_names_marked(self, text: str, names: Mapping[str, str]) -> str:
        spellings = _spellings(names)
        words = re.findall(r"[\w'/+-]+|[^\w\s]", text)
        marked, at = [], 0
        while at < len(words):
            phrases = [(size, _singular(" ".join(words[at : at + size]))) for size in range(8, 0, -1)]
            if len(words[at]) > 4 and words[at] not in _FILLER:
                phrases.append((1, respelled(_singular(words[at]), spellings)))
            size, phrase = next(((size, phrase) for size, phrase in phrases if phrase in spellings), (1, ""))
            marked.append(f"@{len(self._names)}" if phrase else words[at])
            self._names += [spellings[phrase]] if phrase else []
            at += size
        return re.sub(r" (?=[.,:;)])|(?<=\() ", "", " ".join(marked))

    def _named(self, text: str) -> list[str]:
        return [self._names[int(index)] for index in re.findall(r"@(\d+)", text)]

    def _read(self, sentence: str) -> list[Routine]:
        only_one, different = _ONLY_ONE.search(sentence), _DIFFERENT.search(sentence)
        if limit := only_one or different:
            sentence = sentence[: limit.start()]
        sentence, one_of_each = re.subn(r",? or one of each$", "", sentence)
        routines: list[Routine] = []
        for steps in self._options(sentence):
            choices = [step.choices or self._of_kind(step.kind) for step in steps]
            counts = [step.count or 1 for step in steps]
            if not all(choices) or sum(counts) > MOST_ATTACKS or (limit and len(steps) > 1):
                self.complete = False
            elif different:
                routines += map(list, islice(combinations(choices[0], counts[0]), MOST_ROUTINES))
            elif only_one:
                once = self._named(only_one[1])[0]
                others = [name for name in choices[0] if name != once]
                routines += [[name] * (counts[0] - 1) + [last] for name in others for last in (once, name)]
            else:
                for picks in islice(product(*choices), MOST_ROUTINES):
                    routines.append([name for name, count in zip(picks, counts, strict=True) for _ in range(count)])
        return routines + [[routine[0] for routine in routines]] * bool(one_of_each and len(routines) == 2)

    def _of_kind(self, kind: str) -> list[str]:
        return [
            name
            for name, attack in self._attacks.items()
            if "bonus" in attack
            and not {"cost", "uses", "recharge"} & attack.keys()
            and kind in ("", "ranged" if attack.get("ranged") else "melee")
        ]

    def _options(self, sentence: str) -> Iterator[list[_Step]]:
        """The steps of each alternative in a sentence, as far as the first word that is not understood."""
        sentence = pattern(r"($NUMBER) times").sub(lambda found: f"*{number(found[1])}", sentence)
        sentence = sentence.replace("spell attack", "attack")
        steps: list[_Step] = []
        link = ""
        for token in re.finditer(r"@\d+|\*\d+|[\w'-]+|[^\w\s]", sentence):
            word = token[0]
            counted = word in ("a", "an") or pattern("$NUMBER").fullmatch(word)
            times = _TIMES.get(word) or (int(word[1:]) if re.fullmatch(r"\*\d+", word) else 0)
            if word in ("and", "or", ",", ":", ";", "plus"):
                link = word if word != "," or not link else link
                continue
            if word in _FILLER:
                continue
            if times and steps and steps[-1].count is None and not link:
                steps[-1].count = times
            elif counted or times or word in _USES:
                if link == "or" and steps:
                    yield from self._checked(steps)
                    count = number(word) if counted else times
                    steps = self._shared(steps, count, sentence[: token.start()], sentence[token.end() :])
                if steps and steps[-1] == _Step():  # As in "uses one of".
                    steps.pop()
                steps.append(_Step(number(word) if counted else times or None))
            elif word in ("melee", "ranged") and steps:
                steps[-1].kind = "" if steps[-1].kind else word
            elif not (re.fullmatch(r"@\d+", word) and self._added(steps, self._named(word)[0], link, sentence)):
                self.complete = False
                # What came before "and" stands on its own. Anything else may be what these words qualify.
                whole = steps if link == "and" else steps[:-1] if steps and not steps[-1].choices else []
                yield from self._checked(whole) if any(step.choices for step in whole) else ()
                return
            link = ""
        yield from self._checked(steps)

    def _shared(self, steps: list[_Step], count: int, before: str, after: str) -> list[_Step]:
        """The steps that still hold after an "or": in "one bite and either two claws or one tail", the bite."""
        last = before.rpartition(" and ")[2]
        if len(steps) < 2 or last == before or " and " in after or not re.search(r"\w or $", last):
            return []
        total, *items = steps
        fits_total = not total.choices and total.count == sum(step.count or 1 for step in items[:-1]) + count
        if last.startswith("either ") or (fits_total and len(items) > 1):
            return steps[:-1]
        # One attack alone is no Multiattack, and ", and" suggests a choice within one, but neither is certain.
        self.complete &= count > 1 and ", and " not in before
        return []

    def _added(self, steps: list[_Step], name: str, link: str, sentence: str) -> bool:
        if not steps:
            steps.append(_Step())
        step = steps[-1]
        if not step.choices or link == "or" or "combination" in sentence or (link == "," and " or " in sentence):
            step.choices.append(name)
        elif not link and step.choices[-1] == name:
            pass  # Two words of one name.
        elif link and (step.count or 1) == 1:
            steps.append(_Step(None, [name]))
        elif link == "and" and step.count == 2 and len(steps) == len(step.choices) == 1 and ":" in sentence:
            steps[:] = [_Step(1, step.choices), _Step(1, [name])]
        else:
            return False
        return True

    def _checked(self, steps: list[_Step]) -> Iterator[list[_Step]]:
        """Without a total that is then itemised, as in "three attacks: one bite and two claws", if the two agree."""
        for index, step in enumerate(steps[:-1]):
            if not step.choices and step.count and (step.count > 1 or not step.kind):
                items = [later.count or 1 for later in steps[index + 1 :]]
                itemised = any(sum(items[:length]) == step.count for length in range(1, len(items) + 1))
                if itemised or all(later.count for later in steps[index + 1 :]):
                    self.complete &= itemised
                    steps = steps[:index] + steps[index + 1 :]
                break
        if steps and all(step.count or step.choices for step in steps):
            yield steps
        elif steps:
            self.complete = False

    def _replaced(self, found: Fields) -> list[Routine]:
        every = found["count"] in ("any", "each")
        count = 1 if every or found["count"] in ("", "either") else number(str(found["count"]).replace("both", "two"))
        old, rolled = self._named(found["old"]), [name for name in self._attacks if "bonus" in self._attacks[name]]
        routines = []
        for routine, new in product(self.routines[:MOST_ROUTINES], filter(None, self._named(found["new"]))):
            places = [at for at, name in enumerate(routine) if (name in old if old else name in rolled)]
            for gone in [places[-count:], places] if every else [places[-count:]]:
                if len(places) >= count:
                    kept = [name for at, name in enumerate(routine) if at not in gone]
                    routines.append(kept + [new] * (len(gone) if every else 1))
        return routines


def _distinct(routines: list[Routine]) -> list[Routine]:
    """Without what is not played, and without any routine that is then just the rest of another."""
    routines = routines[: MOST_ROUTINES**2]
    kept: list[Routine] = []
    for routine in routines:
        played = Counter(filter(None, routine))
        lesser = not all(routine) and any(all(other) and played <= Counter(other) for other in routines)
        if played and not lesser and played not in map(Counter, kept):
            kept.append(list(filter(None, routine)))
    return kept[:MOST_ROUTINES]


def _joined(written: list[str]) -> list[str]:
    """Sentences without their asides, each with those that carry it on."""
    joined: list[str] = []
    for sentence in written:
        alternative = _ALTERNATIVE.match(sentence)
        sentence = rewritten("routine", sentence[alternative.end() if alternative else 0 :])
        carries_on = re.match(r"(?:then,? (?:self|it)|(?:self|it) (?:can )?(?:then|also)) ", sentence)
        if joined and carries_on and not alternative and not re.search("replace|place of|instead", sentence):
            joined[-1] += f" and {sentence}"
        else:
            joined.append(sentence)
    return joined


def _singular(phrase: str) -> str:
    return re.sub(r"(?<=\w\w)(?:(?<=[hx])es|(?<!s)s)\b", "", phrase.replace("ves", "f").replace("-", " "))


def _spellings(names: Mapping[str, str]) -> dict[str, str]:
    """Each name, and each word that only one name has, as "stinger" stands for Tail Stinger."""
    owners: dict[str, set[str]] = {}
    for name, played in names.items():
        for word in set(name.split()) - _FILLER - _USES - {"spell", "and", "or", "a", "an", "melee", "ranged", "level"}:
            if word.isalpha() and not pattern("$NUMBER").fullmatch(word):
                owners.setdefault(_singular(word), set()).add(played)
    whole = {" ".join(re.findall(r"[\w'/+-]+|[^\w\s]", name)): played for name, played in names.items()}
    words = {word: min(played) for word, played in owners.items() if len(played) == 1}
    return words | {_singular(name): played for name, played in whole.items() if name not in _FILLER}


def add_routines(monster: Monster, entry: PlainEntry, entries: list[PlainEntry]) -> bool:
    """Add an action for each routine that the entry allows. Returns whether there is any."""
    text = entry.text
    for heads in filter(None, (pattern("(?:self )?has ($NUMBER) heads").match(other.text) for other in entries)):
        text = re.sub(r"as many ([\w ]{1,30} attacks) as it has heads", rf"{heads[1]} \1", text)
    others = [other for other in entries if other is not entry]
    names = {one.name: one.played_as for one in others if one.section == "bonus" and one.name in text}
    actions = (one for one in others if one.section == "action" or (one.section == "trait" and one.played_as))
    names |= {one.name: one.played_as for one in actions}
    if "spellcasting to cast " in text:
        text = text.replace("spellcasting to cast ", "")
        names |= dict(_spells_by_name(monster))
    own = {*names.values(), *(monster.thrown[name] for name in names.values() if name in monster.thrown)}
    found = Routines(text, names, {name: attack for name, attack in monster.attacks.items() if name in own})
    if not found.routines:
        return False
    routines = sorted(found.routines, key=lambda routine: any(_is_by_hand(monster, name) for name in routine))
    usual = routines[0]
    if "any combination" in text:  # One attack may be enough to inflict its effect, and the rest do more harm.
        inflicting = [one[0] for one in found.routines if len(set(one)) == 1 and _inflicts(monster, one[0])]
        routines += [[name, *usual[1:]] for name in inflicting if len(set(usual)) == 1 and name not in usual]
    for routine in found.routines:
        thrown = [monster.thrown.get(name, name) for name in routine]
        if thrown not in routines and all(monster.usable[name].get("ranged") for name in thrown):
            routines.append(thrown)

    def uncertain(routine: Routine) -> list[str]:
        """Without these, the routine would go on being used with an attack missing."""
        runs_out = [name for name in routine if name not in usual and _is_limited(monster, name) and len(routine) > 1]
        return runs_out + [name for name in routine if _is_by_hand(monster, name)]

    has_sure_routine = not all(map(uncertain, routines))
    for routine in routines:
        new = list(dict.fromkeys(name for name in routine if name not in usual)) or list(dict.fromkeys(routine))
        new += usual[:1] * (len(set(routine)) > 1 and [new[0]] * len(routine) in routines and usual[0] not in new)
        reading = Reading({"does": routine}, not_played=["in part"] * (not found.complete or "spellcasting" in text))
        if uncertain(routine) and (has_sure_routine or set(uncertain(routine)) == set(routine)):
            reading.needs_game_master = True
            reading.not_played += [f"with {one}" for one in uncertain(routine)]
        monster.add(entry, reading, "" if routine == usual else f"with {' and '.join(new[:2])}")
    return True


def _spells_by_name(monster: Monster) -> Iterator[tuple[str, str]]:
    """Each listed spell as a Multiattack names it, with the roster's name if it is played and needs no slot."""
    for name, casting in monster.spells.items():
        found = look_up_spell(name)
        if found and name not in monster.sources:
            version = f" (level {casting['level']} version)" if "level" in casting else ""
            yield name + version, name if found.figures and casting.keys() & {"at_will", "uses"} else ""


def _is_limited(monster: Monster, name: str) -> bool:
    return bool(monster.usable[name].keys() & {"uses", "recharge", "spends"})


def _is_by_hand(monster: Monster, name: str) -> bool:
    return monster.usable[name].items() >= BY_HAND.items()


def _inflicts(monster: Monster, name: str) -> bool:
    return "inflicts" in monster.usable[name] | monster.usable[name].get("rider", {})
