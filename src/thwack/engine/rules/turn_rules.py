"""The rules of the turn in words. Every system has them."""

from thwack.engine.rules.actions import Attack
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.outcome import Outcome
from thwack.engine.rules.system import TURN_EFFECTS, TURN_ROLLS, Rule, System

TURN_RULES = tuple(
    Rule(f"turn.{name}", text, "Thwack")
    for name, text in {
        "initiative": "The highest initiative goes first, and ties fall by lot. A signed number is a bonus on the"
        " game's own initiative roll.",
        "action": "An action uses the entries of its `does` in order, for one cost. An entry that has run out is"
        " skipped.",
        "heal": "An action's `heal` is rolled once, and each target gets it through the game's healing.",
        "effect": "An effect's `set` and then its `add` change the bearer's stats for as long as it lasts. Its"
        " `damage` and `heal` apply as each of the bearer's turns starts. Each source's stands by itself, and the"
        " bearer has it until the last of them ends.",
        "feature": "A feature counts whenever its `if` holds, or with `when`, at those moments. Free ones go first, and"
        " then as listed. One that changes a roll after it is made is used only if it could change the result.",
        "hazard": "In a game with no rule for hazards, damage that no attack brings is a sure hit. If the game's"
        " attacks have no `bonus` and `damage`, it is dealt directly.",
        "recharge": "Something with `recharge` that has been used comes back when a d6, rolled as its user's turn"
        " starts, reaches that number.",
        "called": "A total that a player calls out has its modifiers in it, and stands in place of the dice.",
        "rest": "Any rest ends effects that have clocks and restores what recharges. A short rest restores what"
        " `short_rest` names, and a long rest every counter and use.",
    }.items()
)

EVERY_SYSTEM = System(
    name="turn",
    title="What every system has",
    creature=Creature,
    attack=Attack,
    resolve=lambda table, attacker, attack, target: Outcome(target=target),
    rules=TURN_RULES,
    rolls=TURN_ROLLS,
    effects=TURN_EFFECTS,
)
"""The engine's own declarations, gathered for the reference."""
