"""Reading what follows `Hit:` or a saving throw, clause by clause.

A clause counts only if all of it is understood. From the first that is not, the rest of its sentence is left unread,
and so is anything later that may depend on it.
"""

import re
from typing import Literal

from thwack.systems._5e.conditions import CONDITIONS
from thwack.systems._5e.data import Fields, joined
from thwack.systems._5e.statblocks.afflictions import Affliction, Inflicted
from thwack.systems._5e.statblocks.targets import is_only_kind, limits_on_kind
from thwack.systems._5e.statblocks.vocabulary import (
    WORDING,
    cue,
    name_for,
    number,
    pattern,
    phrases_at,
    read_amount,
    sentences,
)

Stage = Literal["hit", "failure", "success", "either", "unclear"]
Match = re.Match[str]

_ROUNDS = {"round": 1, "minute": 10, "hour": 600, "day": 14_400}


class Consequences:
    """What a text does to its target. `stage` says which outcome the text starts with.

    Each method that reads a clause returns whether the clause makes sense where it stands.
    """

    def __init__(self, text: str, stage: Stage) -> None:
        self.hit, self.failure = Inflicted(), Inflicted()
        self.save, self.dc, self.half = "", 0, False
        self.fields: Fields = {}
        """The attack's own."""
        self.rider_fields: Fields = {}
        self.features: list[Fields] = []
        self.bars: list[str] = []
        self.subdues: Affliction | None = None
        self.holds_one = False
        self.notes: list[str] = []
        self.not_played: list[str] = []
        self._stage = stage
        self.starts_with_a_hit = stage == "hit"
        self._doubtful = self._last_about_self = False
        self._saves_once_more: list[Affliction] = []
        text, _, worse = cue("success_ends_it").sub(", ending the effect", text).partition("second failure:")
        text, *subdued = cue("subdued").split(text, maxsplit=1)
        for sentence in sentences(text):
            self._read(sentence)
        if subdued:
            self.subdues = None if self._doubtful else self._only_affliction(subdued[0])
            self.not_played += ["at low hit points"] * (not self.subdues)
        if worse or self._saves_once_more:
            self._second_failure(worse)

    def _only_affliction(self, text: str) -> Affliction | None:
        """The one thing that this text inflicts, if all of it is understood."""
        later = Consequences(f"dc {self.dc} {self.save or 'con'} save. failure: {text.strip()}", "unclear")
        afflictions = later.failure.by_ending()
        is_plain = len(afflictions) == 1 and not (later.not_played or later.failure.damage or later.fields)
        return afflictions[0] if is_plain else None

    def _second_failure(self, text: str) -> None:
        """Unless it is known what a second failure brings, what the first one caused is over either way."""
        worse = self._only_affliction(text) if text and self._saves_once_more else None
        for affliction in self._saves_once_more:
            if worse:
                affliction.save_ends, affliction.worsens_to = f"{self.save} {self.dc}", worse
            else:
                affliction.clock = {"lasts": 1} if affliction.clock is None else affliction.clock
        self.not_played += ["later saves"] * (not worse)

    def _read(self, sentence: str) -> None:
        self._new: list[Affliction] = []
        self._untimed: list[Affliction] = []
        self._during: Affliction | Fields | None = None
        self._stage_afterwards: Stage | None = None
        self._each_turn = self._in_outcome = False
        at = 0
        if self._last_about_self and sentence.startswith("it "):
            self._leave(sentence, at)
            return
        self._last_about_self = False
        while (at := _end("link", sentence, at)) < len(sentence):
            end = self._clause(sentence, at) or self._clause(sentence, _end("subject", sentence, at))
            if not end:
                self._leave(sentence, at)
                break
            at = end
        self._stage = self._stage_afterwards or self._stage

    def _clause(self, sentence: str, at: int) -> int:
        """Where the clause that starts here ends, or 0 if it is not understood."""
        for meaning, found in phrases_at("clause", sentence, at, before=r"\W|$"):
            if self._phrase(meaning, found):
                return found.end()
        return 0

    def _phrase(self, meaning: Fields, found: Match) -> bool:
        if "read_by" in meaning:
            return ("settled" in meaning or not self._doubtful) and getattr(self, f"_{meaning['read_by']}")(found)
        self.not_played += [meaning["not_played"]] if "not_played" in meaning else []
        self.notes += [meaning["note"]] if "note" in meaning and not self._doubtful else []
        if meaning.keys() <= {"note", "not_played"}:
            return True
        if "immunity" in meaning:  # This and the next two can only make it less, whatever was left unread.
            self.fields["immunity"] = meaning["immunity"]
            return bool(self.save)
        if "holds_one" in meaning:
            self.holds_one = True
            return bool(self._afflictions)
        if "ending" in meaning:
            held = [one for one in self._afflictions if one.conditions != ["prone"]]
            for affliction in held[-1:]:
                affliction.fields = joined(meaning["ending"], affliction.fields)
            return bool(held)
        if self._doubtful or not _is_whole(found):
            return False
        if "effect" in meaning:
            return self._afflict(Affliction.of(meaning["effect"]))
        if "harm" in meaning:
            is_for_rider = self.starts_with_a_hit and self._stage == "failure"
            harm = self.failure if self._stage == "either" else self._harm
            if harm is None or self._during is not None or (is_for_rider and "pushes" in meaning["harm"]):
                return False
            harm.fields |= meaning["harm"]
        self.fields |= meaning.get("attack", {})
        self.features += [meaning["feature"]] if "feature" in meaning else []
        self.bars += [meaning["bars"]] if "bars" in meaning else []
        return True

    def _leave(self, sentence: str, at: int) -> None:
        rest = sentence[at:]
        name = name_for(rest)
        if rest.startswith("unless "):  # Without its exception, what came just before would reach too many.
            name = "an exception"
            for own in (self.hit, self.failure):
                own.afflictions = [one for one in own.afflictions if one not in self._new]
        self._last_about_self |= rest.startswith("self ")
        if not (self._doubtful and name.startswith("other")):
            self.not_played.append(name)
        harm = self.failure if self.save else self.hit
        may_end_it = cue("ends_an_effect").search(rest) and name in ("ending early", "later saves", "other effects")
        if (may_end_it or (self._untimed and rest.startswith(("until ", "for ", "while ")))) and not self._doubtful:
            # With no known end it would last the whole fight.
            harm.afflictions = [one for one in harm.afflictions if one.has_known_end]
        if cue("saves_each_turn").search(rest):
            # So it would without the saves that cut it short.
            harm.afflictions = [one for one in harm.afflictions if not one.may_await_a_save]
        self._doubtful |= bool(cue("governs_the_rest").search(sentence if self._during is None else rest))

    @property
    def _harm(self) -> Inflicted | None:
        return {"hit": self.hit, "failure": self.failure}.get(self._stage)

    @property
    def _afflictions(self) -> list[Affliction]:
        return self.hit.afflictions + self.failure.afflictions

    def _terms(self, text: str, usual_type: str = "") -> list[str]:
        terms = []
        for term in pattern("$DAMAGE").findall(text):
            amount, [kind, *_] = read_amount(term), [*pattern("$DAMAGE_TYPE").findall(term), usual_type]
            self.not_played += ["printed average"] * (not amount.agrees) + ["damage type"] * (not kind)
            terms.append(f"{amount.formula} {kind}".strip())
        return terms

    def _afflict(self, affliction: Affliction) -> bool:
        if isinstance(self._during, Affliction):
            self._during.join(affliction)
            return True
        if self._harm is None:
            return False
        self._harm.afflictions.append(affliction)
        self._new.append(affliction)
        if not affliction.has_known_end:
            affliction.clock = self._during
            self._untimed += [affliction] * (self._during is None)
        return True

    def _saving_throw(self, found: Match) -> bool:
        if self.save or self._during is not None:
            return False
        self._in_outcome = True
        self.save, self.dc, self._stage, self._untimed = found["save"], int(found["dc"]), "unclear", []
        if found["otherwise"] is not None:
            self._stage = "failure"
            self._stage_afterwards = "unclear" if self.starts_with_a_hit else None
        return True

    def _on_failure(self, found: Match) -> bool:
        self._stage = "failure" if self.save else self._stage
        self._in_outcome = True
        return bool(self.save)

    def _on_a_hit(self, found: Match) -> bool:
        """After something unread, the hit may be another attack's."""
        return self._stage == "hit" and not self.not_played

    def _on_success(self, found: Match) -> bool:
        if self.save:
            self._stage = "either" if found[0].startswith("failure") else "success"
        return bool(self.save)

    def _half_damage(self, found: Match) -> bool:
        if not (self.save and (found["said"] is not None or self._stage == "success")):
            return False
        self.half, self._stage = True, "success"
        return True

    def _spared(self, found: Match) -> bool:
        return self._stage == "success"

    def _damage(self, found: Match) -> bool:
        if self._each_turn:
            return self._ongoing_damage(found)
        if self._harm is None or self._during is not None:
            return False
        # Whatever follows, the first figure after "Hit:" is what a hit deals.
        qualified = re.match(r",? (?:if|when|for|at|per|against|until)\b", found.string[found.end() :])
        if qualified and qualified[0] in (" for", " until"):
            return False
        if not (_is_whole(found) or (self._stage == "hit" and not self.hit and not qualified)):
            return False
        own_types = pattern("$DAMAGE_TYPE").findall(" ".join(self.hit.damage)) if found["extra"] else []
        self._harm.damage += self._terms(found[0], own_types[0] if own_types else "")
        return True

    def _each_turn_follows(self, found: Match) -> bool:
        self._each_turn = True
        return True

    def _ongoing_damage(self, found: Match) -> bool:
        if not _is_whole(found):
            return False
        if self._during is None and not (self._untimed or re.match(" (?:until|for) ", found.string[found.end() :])):
            if not self._afflictions:
                return False
            self._during = self._afflictions[-1]
        return self._afflict(Affliction(damage=self._terms(found[0])))

    def _condition(self, found: Match) -> bool:
        name, kind = found["condition"], found["kind"] or ""
        affliction = Affliction([name]) if name in CONDITIONS else Affliction(label=name)
        affliction.fields = {"escape": int(found["escape"])} if found["escape"] else {}
        if not (_is_whole(found) and self._limited_to(kind) and self._afflict(affliction)):
            return False
        self.holds_one |= bool(found["limit"])
        self.not_played += ["disease"] * (name == "diseased")
        return True

    def _bleeding(self, found: Match) -> bool:
        amount = read_amount(found["amount"])
        return _is_whole(found) and amount.agrees and self._afflict(Affliction(damage=[amount.formula]))

    def _if_kind(self, found: Match) -> bool:
        return self._limited_to(found["kind"], save_follows=bool(re.search(r"\bsave\b|following effect", found.string)))

    def _limited_to(self, kind: str, *, save_follows: bool = False) -> bool:
        """An attack has a field for the size that its effects need. Only a rider has its own for types."""
        limits = limits_on_kind(kind)
        size = {key: limits.pop(key) for key in limits.keys() & {"up_to_size"}}
        is_for_rider = save_follows and self.starts_with_a_hit
        if not is_only_kind(kind) or (limits and not is_for_rider) or ("object" in kind and "creature" not in kind):
            return False
        self.fields |= size
        self.rider_fields |= limits
        return True

    def _otherwise(self, found: Match) -> bool:
        return self.not_played[-1:] == ["at low hit points"] or "kills_up_to" in self.fields

    def _duration(self, found: Match) -> bool:
        clock = _for(found) if found["unit"] else {}
        if found["moment"]:
            ends = f"{'source_' * (found['whose'] == 'self')}turn_{found['moment']}"
            clock = {"lasts": 1} | ({} if ends == "turn_end" else {"ends": ends})
        if found["long"] or (found["unit"] and not clock):
            self.notes.append(found[0])
        timed = [one for one in self._afflictions if not one.has_known_end] if found["earlier"] else self._untimed
        for affliction in timed:
            affliction.clock = clock
        if found.start() == 0 and not found["earlier"]:
            self._during = clock
        self._untimed = []
        return True

    def _while_it_lasts(self, found: Match) -> bool:
        word = next(filter(None, found.groups()))
        word = {"grapple": "grappled", "poison": "poisoned", "curse": "cursed"}.get(word, word)
        bearer = next((one for one in self._afflictions if word in (*one.conditions, one.label)), None)
        # What only a failed save causes cannot be part of what every hit does.
        if bearer is None or (self._in_outcome and bearer in self.hit.afflictions):
            return False
        for affliction in self._untimed:
            if affliction is not bearer and self._harm:
                self._harm.afflictions = [one for one in self._harm.afflictions if one is not affliction]
                bearer.join(affliction)
        if not self._untimed:
            self._during = bearer
        self._untimed = []
        return True

    def _save_ends(self, found: Match) -> bool:
        ended = [one for one in self.failure.afflictions if one.conditions != ["prone"]]
        if named := {WORDING["conditions"].get(word, word) for word in found[0].split()} & {*CONDITIONS}:
            ended = [one for one in ended if named & set(one.conditions)]
        if re.search(r"makes? an? dc", found[0]) and not re.search(r"\b(?:ending|ends|to end)\b", found[0]):
            return False  # A new save each turn may be against something else.
        dc, save = re.search(r"dc (\d+)", found[0]), pattern(r"\b($SAVE) save").search(found[0])
        for affliction in ended:
            affliction.save_ends = f"{save[1] if save else self.save} {dc[1] if dc else self.dc}"
        return bool(ended)

    def _ends_on_damage(self, found: Match) -> bool:
        for affliction in self._afflictions[-1:]:
            affliction.ends_on_damage = True
        return bool(self._afflictions)

    def _save_once_more(self, found: Match) -> bool:
        self._saves_once_more = list(self.failure.afflictions)
        return True

    def _at_most(self, found: Match) -> bool:
        for affliction in self.failure.afflictions:
            if (affliction.save_ends and affliction.clock is None) or affliction.label == "wounded":
                affliction.clock = _for(found)
            if found["stanched"]:
                affliction.fields |= {"escape": int(found["stanched"]), "ends_on_healing": True}
        return True


def _end(name: str, text: str, at: int) -> int:
    found = cue(name).match(text, at)
    return found.end() if found else at


def _is_whole(found: Match) -> bool:
    return bool(cue("end_of_clause").match(found.string, found.end()))


def _for(found: Match) -> Fields:
    """An hour outlasts any fight, and counting its rounds would only slow the odds. A short rest takes one."""
    rounds = number(found["count"]) * _ROUNDS[found["unit"]]
    if rounds == _ROUNDS["hour"]:
        return {"ends_at_rest": True}
    return {"lasts": rounds} if 0 < rounds < _ROUNDS["hour"] else {}
