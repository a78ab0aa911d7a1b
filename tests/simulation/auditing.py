"""Checks a replay's JSON against the rules of the field, knowing only that and the roster."""

import re
from collections import Counter


def gap(one, other):
    return max(abs(a - b) for a, b in zip(one, other, strict=True))


class Audit:
    """Raises at the first entry of the log that breaks a rule. `seen` counts what the fight had in it."""

    def __init__(self, roster, replay):
        self.roster, self.field, self.seen = roster, replay["field"], Counter()
        self.at = {name: tuple(square) for name, square in replay["start"].items()}
        self.side = {name: side for side, names in replay["sides"].items() for name in names}
        self.faster = Counter()
        self.out, self.reacted, self.turn = set(), set(), None
        assert len(set(self.at.values())) == len(self.at)
        for entry in replay["log"]:
            try:
                self.check(entry)
            except AssertionError as error:
                error.add_note(f"{replay['headline']}, round {entry['round']}: {entry['headline']}; {self.at}")
                raise

    def creature(self, name):
        return self.roster.creatures.get(name) or self.roster.creature(re.sub(r"-\d+$", "", name))

    def squares(self, distance):
        return max(distance // self.field["square"], 1)

    def check(self, entry):
        if (entry["round"], entry["turn"]) != self.turn:
            self.turn, self.moved, self.dashes, self.paid = (entry["round"], entry["turn"]), 0, 0, Counter()
            self.reacted.discard(entry["turn"])
        if "path" in entry:
            self.move(entry)
        elif "using" in entry:
            self.use(entry)
        elif "attack" in entry and not entry.get("by_feature"):
            self.attack(entry)
        for name, state in entry.get("states", {}).items():
            (self.out.add if state["out"] else self.out.discard)(name)

    def standing_at(self, square, but):
        return [name for name, at in self.at.items() if at == square and name != but and name not in self.out]

    def move(self, entry):
        name, field = entry["actor"], self.field
        creature = self.creature(name)
        for square in map(tuple, entry["path"]):
            assert gap(self.at[name], square) == 1
            assert min(square) >= 0 and square[0] < field["length"] and square[1] < field["width"]
            assert square[2] <= field["ceiling"] and (creature.fly or not square[2])
            assert all(self.side[other] == self.side[name] for other in self.standing_at(square, name))
            self.at[name] = square
        assert not self.standing_at(self.at[name], name)
        self.seen["push" if entry["forced"] else "move"] += 1
        if not entry["forced"]:
            assert name == entry["turn"] and name not in self.out
            self.moved += len(entry["path"])
            speed = max(self.roster.system.grid.speed if creature.speed is None else creature.speed, creature.fly)
            speed += self.faster[name]
            assert self.moved <= speed // field["square"] * (1 + self.dashes)

    def use(self, entry):
        name, cost = entry["actor"], entry["cost"]
        self.seen[entry["using"]] += 1
        self.dashes += entry["using"] == "dash"
        self.paid[name, cost] += 1
        if cost == "reaction":
            assert name not in self.reacted
            self.reacted.add(name)
        elif cost in ("action", "extra") and not entry.get("by_feature"):
            assert name == entry["turn"] and self.paid[name, cost] == 1
        used = {**self.creature(name).held_features, **self.creature(name).usable()}.get(entry["using"])
        if effect := self.roster.house.defined_effects.get(getattr(used, "grants", None)):
            self.faster.update(dict.fromkeys(self.at, max(int(effect.add.get("speed", 0)), 0)))
        if used and any("slot" in counter for counter in used.spends):
            self.paid[name, "slot"] += 1
            assert self.paid[name, "slot"] == 1

    def attack(self, entry):
        name, target = entry["actor"], entry["target"]
        if name not in self.at or (attack := self.creature(name).attacks.get(entry["attack"])) is None:
            return
        away = gap(self.at[name], self.at[target])
        self.seen["area" if attack.shape else "melee" if attack.is_melee else "shot"] += 1
        if attack.shape and attack.shape.name in ("cone", "line", "emanation"):
            assert away <= self.squares(attack.shape.size)
        elif attack.is_melee and not attack.shape:
            assert away <= self.squares(attack.reach or 0)
        elif attack.range:
            assert away <= self.squares(attack.range[-1]) + (self.squares(attack.shape.size) if attack.shape else 0)
