import assert from "node:assert/strict";
import test from "node:test";

import { changed, merged, valueAt } from "../../../src/thwack/web/static/roster/changes.js";
import { applied, asSeenIn, deletedCreatures, followed } from "../../../src/thwack/web/static/roster/past.js";
import { adding, removing } from "../../../src/thwack/web/static/roster/references.js";

const ANA = { scores: { con: 12 }, weapons: ["axe"], attacks: { bite: { damage: 1 } } };
const SAVED = { roster: { creatures: { ana: ANA, bo: {} } } };
const at = (...keys) => ["roster", "creatures", ...keys];
const typing = (path, value) => ({ path, value, was: valueAt(SAVED, path) ?? null });
/** Each change is made by a page that has heard of none of the others. */
const together = (...changes) => changes.map((change) => asSeenIn(SAVED, change)).reduce(applied, SAVED);

test("any two edits from two pages both survive, in either order", () => {
  const edits = [
    [typing(at("ana", "scores"), { con: 12, str: 16 }), (one) => one.scores.str === 16],
    [typing(at("ana", "scores"), { con: 12, dex: 14 }), (one) => one.scores.dex === 14],
    [typing(at("ana", "scores"), undefined), (one) => !one.scores?.con],
    [typing(at("ana", "weapons"), ["axe", "bow"]), (one) => one.weapons.includes("bow")],
    [typing(at("ana", "weapons"), ["mace"]), (one) => one.weapons.includes("mace") && !one.weapons.includes("axe")],
    [typing(at("ana", "attacks", "bite", "damage"), 5), (one) => Object.values(one.attacks)[0].damage === 5],
    [{ path: at("ana", "attacks", "bite"), rename: "fangs" }, (one) => Object.keys(one.attacks).join() === "fangs"],
    [{ path: at("ana"), rename: "anna" }, (_, name) => name === "anna"],
  ];
  for (const first of edits)
    for (const second of edits.filter((one) => one !== first)) {
      const [[name, creature], ...others] = Object.entries(together(first[0], second[0]).roster.creatures);
      assert.ok(first[1](creature, name) && second[1](creature, name), JSON.stringify([first, second]));
      assert.equal(others.length, 1);
    }
});

test("of two values for one field, the later stands", () => {
  assert.equal(merged(1, 3, 2), 3);
});

test("a name that is used again after a rename is not followed", () => {
  const renamed = together({ path: at("ana", "attacks", "bite"), rename: "fangs" });
  const again = applied(renamed, asSeenIn(renamed, { path: at("ana", "attacks", "bite", "damage"), value: 7 }));
  assert.deepEqual(again.roster.creatures.ana.attacks, { fangs: { damage: 1 }, bite: { damage: 7 } });
});

test("a name leads only to the last that had it", () => {
  const inTurn = (...changes) => changes.reduce((saved, change) => applied(saved, asSeenIn(saved, change)), SAVED);
  const [add, rename] = [(name) => ({ path: at(name), add: {} }), (name, to) => ({ path: at(name), rename: to })];
  for (const [changes, name, now] of [
    [[add("new"), rename("new", "cy"), add("new"), rename("new", "di")], "new", "di"],
    [[add("new"), rename("new", "cy"), add("new"), { path: at("new") }], "new", "new"],
    [[rename("ana", "cy"), rename("bo", "ana"), rename("ana", "di")], "ana", "di"],
    [[rename("ana", "cy"), add("ana"), { path: at("cy") }], "cy", "cy"],
    [[rename("ana", "cy"), rename("cy", "di")], "ana", "di"],
  ])
    assert.deepEqual(followed(inTurn(...changes), at(name)), at(now), JSON.stringify(changes));
});

test("a deleted creature waits in the bin, and typing into it brings all of it back", () => {
  assert.deepEqual(deletedCreatures(together({ path: at("ana") }))[0].value, ANA);
  const back = together({ path: at("ana") }, typing(at("ana", "level"), 3));
  assert.deepEqual([back.roster.creatures.ana, deletedCreatures(back)], [{ ...ANA, level: 3 }, []]);
});

test("a creature keeps what it had from one that is deleted", () => {
  const creatures = {
    wolf: { like: "wolf", count: 3, ac: 9, attacks: { bite: { bonus: 1, damage: 2 } } },
    alpha: { like: "Wolf", attacks: { bite: { damage: 9 } } },
  };
  assert.deepEqual(removing({ creatures }, ["creatures", "wolf"]).reduce(changed, { creatures }).creatures, {
    alpha: { like: "wolf", ac: 9, attacks: { bite: { bonus: 1, damage: 9 } } },
  });
});

test("a newcomer and its effect take other names where theirs are in use", () => {
  const system = { creature: [], effect: [], creature_action: [], attack: [{ name: "inflicts", names_effects: true }] };
  const made = (lasts) => ({
    effects: { ill: { lasts } },
    creatures: { rat: { attacks: { bite: { inflicts: "ill" } } } },
  });
  const { effects, creatures } = adding(system, made(1), made(2)).reduce(changed, made(1));
  assert.deepEqual([effects["ill 2"], creatures["rat 2"].attacks.bite], [{ lasts: 2 }, { inflicts: "ill 2" }]);
});
