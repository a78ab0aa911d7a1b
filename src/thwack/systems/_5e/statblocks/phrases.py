"""Patterns for the clauses that say what happens to a target, in the plain wording of `wording`."""

from thwack.systems._5e.statblocks.vocabulary import AMOUNT, CONDITION, DAMAGE, DICE, NUMBER, SAVE

LINK = r"(?:[,;:]? ?(?:and|plus|also|then|in addition|additionally|but|\+)(?= |,))*[,;:]? ?"
SUBJECT = r"(?:(?:target|it|they|(?:an? |each )?creatures?|each target|which) )?(?:also |then |magically )?"
UNQUALIFIED = (
    r"$|(?![,;]? (?:and only |but only )?(?:if|unless|when|provided|instead|except|or|with|for each|for every)\b)"
    r"(?:[,;]| (?:and|plus|\+|but|until|for|while) )|,? or (?:(?:takes? |taking )?half|until)| on a fail"
)
"""What may follow a clause without changing its meaning."""

# Saving throws

_MUST = r"(?:(?:must|has to|needs to) )?"
_MAKE = r"(?:makes?|succeeds?|pass(?:es)?|attempt|roll)(?: on| at| in)? (?:an? )?(?:successful )?"
_THE_SAVE = rf"dc:? (?P<dc>\d{{1,2}}) (?P<save>{SAVE}) save"
FAILS = r"(?:on an? (?:failed (?:save|one)|failure|fail)|if (?:it|target|the save) fails(?: (?:the|its|this) save)?)"
SUCCEEDS = (
    r"(?:(?:on|with) an? (?:success(?:ful(?: save| one)?)?|save)|if (?:it|target) (?:succeeds|saves)|if successful"
    r"|if made|if (?:the|a creature's|target's) save (?:is successful|succeeds))"
)
_THOSE = r"(?:those|creatures|targets|a creature|target|any creature)"
CALL_FOR_SAVE = rf"{_MUST}(?:{_MAKE}|(?<=: )){_THE_SAVE}"
SAVING_THROW = (
    rf"{_MUST}(?:{_MAKE})?{_THE_SAVE}(?: against (?:this magic|disease|poison|being [\w ]{{1,25}}?(?=$|,| or )))?"
    rf"(?P<otherwise>,? or(?: else)?(?= )|,?(?= (?:taking|falling|becoming|being) [^;]{{1,160}}{FAILS}))?"
)
ON_A_HIT = r"on a hit|if (?:the|this) attack hits(?=,)"
SAVE_FOLLOWS = r"is subjected to the following effect|must make the following save"
ON_FAILURE = (
    rf"(?:(?:first )?failure|fail):|(?:{FAILS}|{_THOSE} (?:(?:that|who) fails?|failing)"
    r"(?: (?:the|this|its) save)?)(?! (?:(?:the|this|its) save )?by )"
)
ON_SUCCESS = (
    rf"(?:failure or )?success:|{SUCCEEDS}(?=,| it| target| a creature)"
    rf"|{_THOSE} (?:(?:that|who) (?:successfully )?(?:succeeds?|saves?|makes?)|succeeding)(?: successfully)?"
    r"(?:(?: on)? (?:the|this|its) save)?(?= take| is )"
)
HALF = (
    r"(?:or )?(?:takes? |taking )?(?:only )?half(?: as much| of)?(?: the| that| this)?(?: \w+(?= damage))?"
    rf"(?: damage| amount)?(?: only)?(?:(?P<said> {SUCCEEDS}|(?= and [^;]{{1,60}} {SUCCEEDS}))|(?=$|,| and | but ))"
)
SPARED = (
    rf"(?:isn't|aren't|not(?: being)?) (?:knocked )?(?:{CONDITION}|pushed|pulled)(?: or (?:knocked "
    rf")?\w+)?(?: {SUCCEEDS})?"
    r"|takes no damage|suffers no (?:other|additional) effects?"
)

# Harm

TURN_START = r"at (?:the )?start of (?:each of )?(?:its|target's|self's) turns?"
_TAKES = r"(?:takes?|taking|suffers?) "
_DAMAGES = rf"{DAMAGE}(?:,? (?:plus|and|\+) {DAMAGE}){{0,4}}"
ONGOING_DAMAGE = rf"{_TAKES}{_DAMAGES} {TURN_START}"
BLEEDING = rf"loses? (?P<amount>{AMOUNT}) hp {TURN_START}(?: due to (?:an? )?[\w ]{{1,20}})?"
ONE_DAMAGE = rf"(?:{_TAKES})?(?P<extra>an (?:extra|additional) |another )?{DAMAGE}(?: of the type chosen [\w ]+)?"
IGNITES = r"(?P<hazard>starts burning)|ignites|catches (?:on )?fire"
CONDITION_GAINED = (
    r"(?:begins? to turn to \w+ and )?(?:(?:is|are|be|becomes?|becoming|being|falls?|falling) )?"
    r"(?:also |magically |knocked |rendered |permanently )*"
    rf"(?P<condition>{CONDITION}|cursed|diseased|swallowed|engulfed)"
    r"(?: \((?:escape )?dc:? (?P<escape>\d+)(?: to escape)?\))?(?: condition)?"
    r"(?: (?:by|of) (?:self|it|(?:\w+ ){0,2}(?:web(?:bing|s)?|net|vines))| with \w+ (?:lycanthropy|rot)"
    r"| from (?:one of |all |both )[\w' ]{1,30}?(?=,|$| and ))?"
    r"(?:,? if (?:it|target) is (?P<kind>[\w -]{1,60}?)(?=$|,| and ))?"
    r"(?P<limit> (?:if|and) self (?:isn't already|doesn't (?:already )?have) [\w ]{1,40}?(?=$|,))?"
)
GETS_HOLD = (
    r"self (?P<swallowed>swallows) target, which is no longer grappled|(?:self|it) (?P<attached>attaches) "
    r"to (?:target|it)"
    r"|(?P<wounded>receives) an? (?:\w+ )?wound(?: if it doesn't have one)?"
)
IF_KIND = (
    r"if (?:target|it) is (?P<kind>[^,;:]{1,110}?)(?: and doesn't already have an? [\w ]{1,20})?(?:[,:]|$"
    r"|(?= it | target ))"
)
IF_WEAK = r"if target has \d+ hp or fewer, (?:it|target) (?!dies$).*"
OTHERWISE = r"(?:it )?otherwise"
SUBDUED = (
    r"if (?:(?:this|the poison) damage reduces target|target is reduced) to 0 hp(?: by this attack)?, target "
    r"(?:becomes|is) stable,? (?:and|but) (?:it )?(?=is |poisoned)"
)

# How long it lasts

_EVENT = (
    r"(?:self dies|(?:the|this) [\w ]{1,20} is (?:destroyed|cured|removed)|(?:it is )?(?:cured|freed|removed)"
    r"|it escapes|(?:it|target) (?:finishes|completes|takes) a (?:short|long|short or long) rest|magic such as)"
    r"(?:(?!, and )[^;(]|\([^()]{0,160}\)){0,160}"
)
DURATION = (
    r"(?P<earlier>(?:this|these|the) (?:effect|condition|poison|curse)s? lasts? )?"
    r"(?:until (?:the )?(?P<moment>start|end) of (?:its|(?P<whose>target|self)'s) next turn"
    rf"|for (?:up to )?(?P<count>{NUMBER}|an?) (?P<unit>round|minute|hour|day)s?|until {_EVENT}"
    rf"|for (?P<long>{DICE}|\d{{1,2}} \({DICE}\)) (?:hour|day)s"
    r"|until (?:a creature|someone|target|it) (?:takes|uses) an action to [\w ]{1,40})"
    rf"(?:,? or until {_EVENT})?"
)
WHILE = (
    rf"until (?:the |this )?(grapple|poison|curse) ends|(?:an?|the) (swallowed|engulfed|cursed|{CONDITION}) "
    r"(?:creature|target)(?= )"
    rf"|while (?:it is |target is |self is |so )?({CONDITION}|cursed|swallowed|engulfed|attached"
    rf"|wounded)(?: in this way| this way)?"
    r"(?=,|$| target| it)"
)
REPEATS = (
    r"(?:can |may |must )?(?:(?:repeats?|retry|reattempt) (?:the|this|its)"
    rf"|makes? (?:another|a new|an?(?= dc))(?: dc \d{{1,2}})?(?: {SAVE})?) save"
)
_TURN_END = r"at (?:the )?end of (?:(?:each of )?(?:its|target's)|each(?: of its)?(?: subsequent)?) turns?"
_ENDING = (
    r"(?:,? (?:ending|and ends|success ends|to end) (?:the |this )?(?:\w+ )?"
    r"(?:(?:effect|condition|poison)s?|paralysis|stun|blindness|deafness|fear|charm)"
    rf"(?: on itself| early| for itself){{0,2}}(?: {SUCCEEDS})?)"
)
SAVE_ENDS = (
    rf"{REPEATS},? {_TURN_END}{_ENDING}?(?=$|;|, and|, with (?:dis)?advantage)|{_TURN_END},? (?:target|it"
    rf"|a creature) {REPEATS}{_ENDING}"
    r"|\(save ends\)"
)
_WOKEN = (
    r"(?:,? or (?:if |until )?(?:someone|(?:a|another) creature)[\w ]{0,30} (?:takes|uses) an action to "
    r"(?:wake|shake)(?:(?! and )[\w ]){0,30})?"
)
ENDS_ON_DAMAGE = (
    r"(?:(?:or )?until|which ends early if|(?:this|the) effect ends (?:(?:for|on) (?:a creature|target) )?if"
    r"|wakes(?: up)? if) "
    rf"(?:it|target) takes (?:any )?damage{_WOKEN}(?:, or until it ends its turn with self out of line of sight)?"
)
SAVE_ONCE_MORE = rf"{REPEATS} at the end of its next turn.*"
AT_MOST = (
    r"(?:the wound closes )?after (?P<count>1) (?P<unit>minute), (?:it succeeds automatically"
    r"|after a spell restores hp to target, or after .{1,200} dc (?P<stanched>\d+) .*)"
)
