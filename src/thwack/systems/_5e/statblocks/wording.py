"""Rewriting an entry in one plain wording, so that each meaning needs one pattern.

The result is in lower case. The monster is `self`, whoever it harms is `target` or `it`, a saving throw is
`dc 13 con save`, and distances are in `ft`.
"""

import re
from collections.abc import Callable

from thwack.systems._5e.statblocks.block import StatBlock
from thwack.systems._5e.statblocks.phrases import FAILS
from thwack.systems._5e.statblocks.vocabulary import (
    ABILITIES,
    CONDITION,
    CONDITIONS,
    DAMAGE,
    DAMAGE_TYPE,
    DAMAGE_TYPES,
    DICE,
    SAVE,
    SIZE,
    any_of,
    respelled,
)

Wording = Callable[[str], str]

_NEVER_THE_MONSTER = {"target", "creature", "of", "the", "and", "a", "end", "start", "attack", "save", "effect", "next"}
_CONDITIONS = rf"{CONDITION}(?:,? (?:and )?{CONDITION}){{0,5}}"
_DAMAGES = rf"{DAMAGE}(?:,? (?:plus|and) {DAMAGE}){{0,3}}"
_THE_SAVE = rf"dc \d{{1,2}} {SAVE} save"


def _slip(*words: str) -> Callable[[re.Match[str]], str]:
    """Corrects the pattern's second group, in a place where only these words make sense."""
    return lambda found: found[1] + respelled(found[2], words)


_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    # Punctuation and spacing, and digits that a scanner has taken for letters
    (r" ?(?:—|--) ?(?=[a-z])| - (?=[a-z])", ", "),
    (r"—", "-"),
    (r" (?=[.,;:)])|(?<=\() ", ""),
    (r"(?<=[a-z\d])(?=\()|(?<=[a-z)][,:.])(?=[a-z\d+])|(?<=\))(?=[a-z])|(?<=\bdc)(?=\d)", " "),
    (r"(?<=\d)\.?(?=f(?:ee|oo)?t)", " "),
    (r"(?<=\()[li](?=d\d)|(?<=\dd)[li](?=[0o2]\b)", "1"),
    (r"(?<=\dd[12])o\b", "0"),
    # Units, abbreviations and pronouns
    (r"\b(?:ft\b\.?(?! (?:the|each|if|it|an?|on|any|all|while|this|when|until|one)\b)|feet\b|foot\b)", "ft"),
    (r"(?<=\d)(?: ?- ?ft\b-?|'(?!\w))", " ft "),
    (r"(?<=\d )min\b(?:\.(?= [a-z]+ing))?", "minute"),
    (r"(?<=\d )hrs?\b", "hours"),
    (r"\bvs\.?", "against"),
    (r"\bre-save\b", "repeat the save"),
    (r"\bmed(?= or smaller)", "medium"),
    (r"\b(hit)\.? points?\b", "hp"),
    (r"\b(?:cannot|cant|can not)\b", "can't"),
    (r"\b(is|does|are)(?:nt| not)\b", r"\1n't"),
    (r"\b(?:he|she)\b", "it"),
    (r"\b(?:his|her|their|it's(?= next| turn))\b", "its"),
    (r"\b(?:himself|herself|themself|themselves)\b", "itself"),
    (r"\bbeginning of\b", "start of"),
    (r"\ba different (?=target|creature)", "another "),
    (r"\b(one|two) handed\b", r"\1-handed"),
    (r"\bif its (?=an? |within )", "if it is "),
    # Slips in the words that carry the rules
    (r"(\b)([sd][a-z]{4,6})\b(?= throw| on an? )", _slip("saving", "succeed")),
    (r"\bsaving (?:throw|thow|trow)(s?)\b", r"save\1"),
    (r"(\bdc:? \d{1,2} |\b(?=[a-z]{5,14} save\b))([a-z]{3,14})", _slip(*ABILITIES)),
    (rf"\b{any_of(ABILITIES)}\b", lambda found: found[0][:3]),
    (r"(\d\) |\b(?=[a-z]{3,14} damage))([a-z]{3,14})", _slip(*DAMAGE_TYPES)),
    (rf"(\b{DAMAGE_TYPE} )(d[a-z]{{2,6}})\b", lambda found: _slip("damage")(found).replace("dmg", "damage")),
    (r"(\b(?:be|becomes?|is|knocked) |\b(?=[a-z]{5,14} condition))([a-z]{5,14})", _slip(*CONDITIONS)),
    # One wording for conditions, saves and targets
    (rf"\b(?:has|have|gains?) the ({_CONDITIONS}) conditions?\b", r"is \1"),
    (rf"\b({SAVE}) save(?: \(dc (\d{{1,2}})\)|[,:]? dc (\d{{1,2}}))", lambda at: f"dc {at[2] or at[3]} {at[1]} save"),
    (rf"\b({SAVE}) dc (\d{{1,2}}) save", r"dc \2 \1 save"),
    (rf"(dc \d{{1,2}} {SAVE})(?= or (?!{SAVE}))", r"\1 save"),
    (rf"\b(?:the|that|an?|this) (?:(?:affected|{CONDITION}) )?(?:target|victim)\b", "target"),
    (
        rf"\b(?:(?:the|that) (?:(?:affected|target|{CONDITION}) )?|an? (?:affected|{CONDITION}) (?=creature "
        rf"(?:can|rep|ta)))"
        r"creature\b",
        "target",
    ),
    (r"\btarget creature\b", "target"),
    (rf"(?<=\. ){CONDITION} (?:creature|target)(?= can | repeats )", "target"),
    (rf"\ban? ({SIZE} or smaller) target (?=is |must )", r"if target is \1, it "),
    (r"\b(?:self|they|(?:the|this) attack) deals? (?=an (?:extra|additional) \d)", "target takes "),
    (rf"(?<=hit: )(\d{{1,4}} \({DICE}\))(?=[.,]| plus | and |$)", r"\1 damage"),
    (r"\btargets(?= next turn| turns?\b| speed| hp)", "target's"),
    (r"\bcreatures and flammable objects in the \w+ start burning", "target starts burning"),
    (r"(?<=can see self)'s true form", ""),
    # A second save, which may make things worse
    (
        r"must repeat the save at the end of its next turn\. on a success, the effect ends(?: on \w+)?\. on a failure,",
        "repeats the save at the end of its next turn. second failure:",
    ),
    (
        r" until the end of its next turn, (?:at which point|when) it repeats the save(?=\. second failure)",
        " and repeats the save at the end of its next turn",
    ),
    (rf",? instead of the {CONDITION} condition,?", ""),
    (
        r"\. whenever target finishes a long rest, it is subjected to the following effect\..*"
        r"|\. subsequent failures: (?=target's hp max).*",
        ".",
    ),
    # Damage that is given before its save
    (
        rf"\btakes? ({_DAMAGES}),? (?:or half(?: as much| that| the)?(?: damage)? (?:with|on|if it makes"
        rf"|if it succeeds on)"
        rf" an? (?:successful )?({_THE_SAVE})|\(({_THE_SAVE}) (?:for half(?: damage)?|halves)\))",
        lambda found: f"must make a {found[2] or found[3]}. failure: {found[1]}. success: half damage",
    ),
    (
        rf"\btakes? ({_DAMAGES}) unless (?:it|they) (?:makes?|succeeds? on) an? (?:successful )?({_THE_SAVE})",
        r"must make a \2 or take \1",
    ),
    (
        rf"\btakes? ({_DAMAGES})[.;] a successful ({_THE_SAVE}) (?:halves (?:the|this) damage"
        r"|reduces (?:the |this )?damage (?:to|by) half)(?=\.|$)",
        r"must make a \2. failure: \1. success: half damage",
    ),
    (rf"\b(?:that|who) fails? an? ({_THE_SAVE}) ", r"must make a \1. failure: it "),
    (
        rf"(?<=save\. )(?:a creature|target|it) (takes {_DAMAGES}(?: and is [\w' ]{{1,60}}?)?) ({FAILS})",
        r"\2, it \1",
    ),
    (rf"({_THE_SAVE}) to avoid (?=taking |being |becoming |falling )", r"\1 or "),
    (
        rf": ({_DAMAGES}(?: and [^.():]{{1,80}})?|(?:knocked )?{CONDITION}[^.():]{{0,80}})"
        rf" \((dc \d{{1,2}} {SAVE})(?: save)? (half|negates)\b[^()]{{0,80}}\)",
        lambda found: f" must make a {found[2]} save. failure: {found[1]}" + ". success: half" * (found[3] == "half"),
    ),
    (rf"\b({CONDITION}) (?=\d{{1,2}} (?:minute|hour|round))", r"\1 for "),
    (r" {2,}| (?=[.,])", lambda found: " " * (len(found[0]) > 1)),
]
_COMPILED = [(re.compile(pattern), replacement) for pattern, replacement in _REWRITES]


def wording_for(block: StatBlock) -> Wording:
    """A function that rewrites this block's entries."""
    own_name = _own_name(block)

    def rewritten(text: str) -> str:
        text = own_name.sub(lambda found: "self's" if found["owns"] else "self", text.lower())
        for pattern, replacement in _COMPILED:
            text = pattern.sub(replacement, text)
        return text.strip()

    return rewritten


def _own_name(block: StatBlock) -> re.Pattern[str]:
    """Matches what the block calls its monster: part of its name, its type, or the subject of its Multiattack."""
    name = block.name.lower().partition("(")[0].strip()
    words = re.findall(r"[\w'-]+", name)
    openings = [entry.text.lower().split()[:4] for entry in block.entries]
    called = [*words, *name.split("-"), *re.findall(r"[a-z]+", block.header.get("kind", "").lower())[1:2]]
    called += [start[1] for start in openings if start[:1] == ["the"] and start[2:3] in (["makes"], ["attacks"])]
    for entry in block.entries:
        subject = re.match(r"the ((?:(?!makes|can |attacks|uses)[\w'-]+ ){2,3})makes ", entry.text.lower())
        called += subject[1].split() if subject and entry.name.lower() == "multiattack" else []
    # "The horse" is a Warhorse.
    said = set(re.findall(r"\b[Tt]he ([a-z]{4,20})\b", " ".join(entry.text for entry in block.entries)))
    called += [ending for ending in sorted(said) if name.endswith(ending)]
    word = any_of(
        map(re.escape, sorted(set(called) - _NEVER_THE_MONSTER - {""}, key=len, reverse=True)[:30] or ["self"])
    )
    proper = {name, *(start[0] for start in openings if start and start[0] in set(words) - _NEVER_THE_MONSTER)}
    bare = any_of(map(re.escape, sorted(proper - {""}, key=len, reverse=True) or ["self"]))
    return re.compile(
        rf"(?:\b(?:the|this) {word}(?: (?:of )?{word}){{0,4}}|(?:^|(?<=\. )|(?<=\bof )|(?<=\bby )"
        rf"|(?<=from ))(?:an? )?{bare})"
        r"(?P<owns>'s?(?!\w)|s(?= next turn| turn| space| choice))?(?![\w-])(?! damage)"
    )


def sentences(text: str) -> list[str]:
    return [sentence for part in re.split(r"\.(?: |$)", text) if (sentence := part.strip())]
