"""Resistances, vulnerabilities and immunities, with what gets past them."""

import re

from thwack.systems._5e.statblocks.vocabulary import CONDITIONS, DAMAGE_TYPE, DAMAGE_TYPES, respelled

_WEAPON_TYPES = ["bludgeoning", "piercing", "slashing"]
_KNOWN = (*DAMAGE_TYPES, *CONDITIONS, "exhaustion", "all")
_SPELLINGS = {"exhausted": "exhaustion", "blindness": "blinded", "deafness": "deafened", "paralysis": "paralyzed"}
_BETWEEN = {"and", "or", "damage", "the", "condition", "conditions", "to", "none"}
_MATERIALS = {"silver": "silvered", "silvered": "silvered", "adamantine": "adamantine", "coldiron": "cold iron"}
_IN_EXCEPTION = _BETWEEN | {
    "from", "nonmagical", "weapon", "weapons", "attack", "attacks", "that", "which", "aren't", "arent", "isn't", "are",
    "is", "not", "non", "made", "with", "of", "sources", "by",
}  # fmt: skip


def read_defences(text: str) -> tuple[list[str], list[str]]:
    """The entries for a roster, and the phrases that could not be read."""
    entries: list[str] = []
    unread: list[str] = []
    for group in text.lower().split(";"):
        group = (
            re.sub(r"non[- ]?magic(?:al)?", "nonmagical", re.sub(rf"\band(?={DAMAGE_TYPE})", "and ", group))
            .replace("cold iron", "coldiron")
            .replace("nonsilver", "non silver")
            .replace("b/p/s", ", ".join(_WEAPON_TYPES))
        )
        before, nonmagical, after = re.sub(r"\bfrom (?=nonmagical)", "", group).partition("nonmagical")
        if nonmagical:
            found, rest = _with_exception(before, after)
            entries += found
            unread += [group.strip()] * rest
            continue
        phrases = re.split(r",(?![^()]{0,200}\))", group)
        qualified = next((phrase for phrase in phrases if re.search(r"\b(?:from|while|when|if|in)\b", phrase)), "")
        for phrase in phrases:
            words = _words(phrase)
            # A qualification after "bludgeoning, piercing and slashing" covers all three.
            shares_it = set(words) & set(_WEAPON_TYPES) and set(_words(qualified)) & set(_WEAPON_TYPES)
            if all(word in _KNOWN or word in _BETWEEN for word in words) and not shares_it:
                entries += [word for word in words if word in _KNOWN]
            else:
                unread.append(phrase.strip())
    return list(dict.fromkeys(entries)), unread


def _words(text: str) -> list[str]:
    words = re.findall(r"[a-z']+", text)
    return [_SPELLINGS.get(word) or respelled(word, (*_KNOWN, *_MATERIALS)) for word in words]


def _with_exception(before: str, after: str) -> tuple[list[str], bool]:
    """The entries of a phrase that has "nonmagical" between these, and whether some of it is left unread."""
    first, last = _words(before), _words(after)
    outright = [word for word in first if word in _KNOWN and word not in (*_WEAPON_TYPES, "all")]
    types = [word for word in first + last if word in _WEAPON_TYPES]
    materials = [_MATERIALS[word] for word in last if word in _MATERIALS]
    negated = {"not", "non", "aren't", "arent", "isn't"} & set(last)
    strange = set(first + last) - _IN_EXCEPTION - {*outright, *types, "all", *_MATERIALS}
    if strange or (materials and not negated) or (outright and not types and "damage" not in first):
        return outright if types else [], True
    unless = " or ".join(["magical", *materials])
    return [*outright, *(f"{kind} unless {unless}" for kind in types or _WEAPON_TYPES)], False
