"""Clauses that change no number, and short names for those that cannot be played."""

import re

from thwack.systems._5e.statblocks.damage import DICE
from thwack.systems._5e.statblocks.vocabulary import CONDITION, NUMBER, SIZE

_TO_THE_END = rf"(?![^;]{{0,250}}\b{DICE}\)? \w+ damage)[^;]{{0,250}}"
"""Damage must not pass as part of a remark."""
_WHERE = (
    r"(?: (?:straight|directly|back(?:wards?)?|away|horizontally|closer|in a (?:random direction|straight line)"
    r"|(?:from|towards?|to) (?:self|itself|it)))"
)

# There is no map, and Thwack takes no reactions for anyone, so these are left to the game master as a note.
_REMARKS = {
    rf"(?:is |be |being )?(pushed|pulled|flung|thrown|knocked|shoved){_WHERE}{{0,3}}(?: up(?: to)?)? (\d+ "
    rf"ft){_WHERE}{{0,4}}": r"\1 \2",
    rf"self (?:can )?(push|pull|move)e?s? (?:target|it)(?: up to)? (\d+ ft){_WHERE}{{0,4}}": r"\1 \2",
    r"is pulled into self's space": "pulled in",
    r"(?:is pushed out of self's space|moves to an unoccupied space within \d+ ft of self)": "",
    r"(?:target's|its|have its) (?:walking |movement )?speed (?:is )?(?:decreases|reduced) by (\d+ ft)": r"speed -\1",
    r"(?:target's|its|have its) (?:walking |movement )?speed (?:is "
    r"|becomes )?(?:reduced to )?(halved|0)(?: ft)?": r"speed \1",
    r"can't (?:take|use) reactions": "no reactions",
    r"can't teleport": "no teleporting",
    r"(?:is )?(?:suffocating|unable to breathe|at risk of suffocating|can't breathe)(?: unless it can "
    r"breathe water)?": "no air",
    r"self (?:can |may )?(?:then )?(?:fl(?:y|ies)|moves?|jumps?|swims?) up to (?:(?:half )?its "
    r"(?:fly(?:ing)? |swim(?:ming)? )?speed|\d+ ft)": "then moves",
    r"without provoking (?:an )?opportunity attacks?|(?:when self moves in this way,? it|this movement) doesn't "
    r"provoke opportunity attacks": "",
    r"(?:the|this|self's) \w+ (?:\w+ )?(?:spreads around corners,? and (?:it )?)?ignites "
    r"(?:any |all |unattended )?flammable objects(?: in (?:the|that) area)?"
    r"(?: that aren't being worn or carried)?$": "ignites objects",
    r"\((?:this is )?include[sd] [^()]{1,60}\)$": "",
    r"(?:ability )?checks made to escape this grapple have disadvantage": "escape at disadvantage",
    r"being underwater doesn't grant resistance (?:to|against) this (?:\w+ )?damage": "",
    r"if target is an? (?:unattended )?flammable object(?: that isn't being worn or carried)?, it (?:also )?"
    r"(?:starts burning|catches (?:on )?fire|ignites)": "ignites objects",
    r"if self sees its reflection in the cone, self must make this save": "",
    rf"hit or miss: the \w+ magically returns to self's hand{_TO_THE_END}": "",
    rf"(?:(?:self|it) has {NUMBER} [\w -]{{1,30}}(?: each of which|, each of which| and)|each of (?:its|self's) "
    r"[\w -]{1,30}) can grapple (?:only )?one (?:target|creature)(?: with each| at a time)?": "",
    rf"(?:when|if) self moves,? (?:(?:the |an?y? )?(?:{SIZE} or smaller |\w+ )?(?:target|creature)|target)"
    rf"(?: it is grappling)? moves with it{_TO_THE_END}": "",
    r"(?:the|this) \w+ can be (?:cured|removed|ended) (?:with|by) (?:an? |the )?(?:lesser|greater) restoration"
    r"(?: spell)?(?: or (?:similar|comparable) magic)?": "magic cures it",
    r"(?:at which point )?(?:the \w+|self) disappears": "",
    r"each creature whose space self enters is targeted once by the following effect": "",
    r"the \w+ can have no more than .*|self can have no more than \w+ \w+ under its control at a time": "",
    r"emptying a (?:flask|vial) of holy water on target (?:also )?ends the effect(?: "
    r"on it| early)?": "holy water ends it",
    # How a condition that lasts until it is removed can be removed.
    r"(?:as an action, )?(?:target|a creature|any creature|another creature)(?: or a creature)?(?: within "
    r"\d+ ft of \w+)?"
    r"(?:, including target,)? can (?:(?:use|take|spend) (?:its|an) action|make a dc \d+ \w+ (?:\(\w+\) "
    r")?check|free itself"
    rf"|pull a creature out|try to escape|escape){_TO_THE_END}": "can be ended by an action",
    rf"the (?:web(?:bing)?|net|tentacle|vines?|rope)s? (?:can (?:also )?be (?:attacked|damaged)|ha(?:s"
    rf"|ve) ac){_TO_THE_END}": ("can be destroyed"),
    rf"the effect ends if the \w+ is destroyed|damaging the \w+ deals no damage to self{_TO_THE_END}": "",
    # What follows only after the fight.
    rf"(?:if )?an? (?:non-?evil )?humanoid (?:is )?(?:slain by|dies from) this attack{_TO_THE_END}": "the slain rise",
    r"(?:its|target's) hp maximum (?:decreases by \d+ \(\w+\) (?:for )?every 24 hours(?: that elapse)?"
    r"|doesn't return to normal when finishing a long rest)": "wastes away by the day",
    r"repeats the save every 24 hours(?: that elapse)?(?:, ending the effect on itself on a success)?": "daily save",
    r"a humanoid reduced to 0 hp by this damage and then buried rises [\w' ]{1,100}": "the slain rise",
    r"(?:it )?gains no benefit from finishing (?:a )?(?:short|long|short or long) rests?": "no benefit from rests",
}

# These would change a fight, and the rules have no field for them. Knowing where they end lets the rest be read.
_BEYOND_THE_RULES = {
    r"can't regain hp": "no healing",
    r"^(?!if |while |when )[\w -]{1,60} ha(?:s|ve) ((?:dis)?advantage) on (?:the|this) save$": r"\1",
    r"is transported to a harmless demiplane|at which point it reappears .*": "being sent away",
    r"self can't make [\w ]{1,30} attacks(?! against (?:an)?other)": "fewer actions",
    r"can't cast spells(?: with a verbal component)?": "no spells",
    r"has total cover (?:against|from) attacks and other effects outside self|(?:is )?no longer grappled"
    r"|the grapple(?:d condition)? ends": "swallowing",
    r"(?:(?:target's|its|have its) hp maximum (?:decreases|(?:is )?reduced) by (?:an amount equal to )?"
    r"(?:the (?:\w+ )?damage(?: taken| dealt)?|that amount))": "hit point maximum",
    r"(?:this|the) reduction lasts until .*|target dies if this \w+ reduces its hp maximum to 0": "hit point maximum",
    r"self regains hp equal to (?:that amount|(?:half )?the (?:\w+ )?damage(?: dealt| taken"
    r"| target takes)?)": "healing",
    r"self can't [\w' ]{1,50}? (?:another|other) (?:target|creature)s?(?: with (?:its|that|this) \w+)?"
    r"|self can (?:have|grapple) (?:only|up to|one) .{1,100} at (?:a|one) time.*": "limit on grapples",
    r"(?:if (?:a creature's|target's|the) save is successful(?: or the effect ends for it)?, "
    r"|or the effect ends for it, )?"
    r"(?:target |it )?is immune to .{1,80} for (?:the next )?24 hours": "immunity after a save",
    r"has disadvantage on the (?:next|first) attack roll it makes before the end of its next turn": "disadvantage",
    r"can take either an action or a bonus action on its turn,(?: but)? not both": "fewer actions",
}

REMARKS, BEYOND_THE_RULES = (
    [(re.compile(rf"(?:{pattern})(?!\w)"), name) for pattern, name in table.items()]
    for table in (_REMARKS, _BEYOND_THE_RULES)
)

_NAMES = {
    r"^self (?:then )?(?:dies|is (?:then )?(?:destroyed|killed|reduced to))": "its own end",
    r"(?:use|take|do) (?:this|it|so)\b.*\b(?:again|once|twice|times|only)|only (?:use|take|be used)|recharge"
    r"|(?:once|twice|times) (?:per|a|each) day|\d/day": "limit on use",
    r"^(?:second|third|subsequent) fail|repeats? the save|repeat the save": "later saves",
    r"by \d+(?: or more|\+)": "failing by 5 or more",
    r"swallow|engulf|regurgitat|total cover": "swallowing",
    r"hp maximum": "hit point maximum",
    r"attache|detach": "attaching",
    r"immune to|can't be affected .{0,80}24 hours": "immunity after a save",
    r"can't regain": "no healing",
    r"\b0 hp|hp or fewer|\bdies?\b": "at low hit points",
    r"regains|temporary hp": "healing",
    r"(?:takes|suffers) (?:any )?(?:damage|harm)|wake": "ending early",
    r"curse": "curse",
    r"disease": "disease",
    r"exhaustion": "exhaustion",
    r"disadvantage": "disadvantage",
    r"advantage": "advantage",
    r"bonus action|one action|one attack": "fewer actions",
    r"another target|other targets": "limit on grapples",
    r"armor|penalty": "penalty",
    r"can't cast": "no spells",
    r"damage": "other damage",
    CONDITION: "other conditions",
}


def name_for(text: str) -> str:
    """A word or two for a clause that is not played."""
    return next((name for pattern, name in _NAMES.items() if re.search(pattern, text)), "other effects")
