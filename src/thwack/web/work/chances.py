"""The fight screen's meter: who is likely to win, and who may die."""

from thwack.fight import Fight

FIGHTS = 1_000
"""Enough for a share to be right within about three points."""


def meter(fight: Fight) -> object:
    if (view := fight.show())["over"]:
        return {"fights": 0, "sides": [{"name": view["winner"], "win": 1}] if view["winner"] else [], "risks": []}
    snapshot = fight.snapshot()
    result = fight.chances(trials=FIGHTS, seed=0)  # With one seed, the meter moves only if the fight does.
    characters = {name for name, one in snapshot.roster.creatures.items() if one.is_character and not one.is_dead}
    return {
        "fights": FIGHTS,
        "sides": [{"name": side.name, "win": side.win} for side in result.sides],
        "risks": [
            {"name": one.name, "down": one.down, "dead": one.dead} for one in result.creatures if one.name in characters
        ],
    }
