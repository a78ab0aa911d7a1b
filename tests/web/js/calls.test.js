import assert from "node:assert/strict";
import test from "node:test";

import { callInWords, callLike, commandFor, readCall } from "../../../src/thwack/web/static/fight/calls.js";
import { rulesAbout } from "../../../src/thwack/web/static/players/conditions.js";

const names = ["goblin", "goblin-2", "Ser (Bo)"];
const example = { toHit: 4, damage: 9, type: "burning" };
const read = (line, rollsToHit = true) => readCall(line, { names, rollsToHit, example });

test("advice and hints use the game's own numbers, and each hint is a call that is understood", () => {
  assert.match(read("banana").problem, /like 4 to hit, 9 burning/);
  assert.match(read("banana", false).problem, /like 9 burning/);
  assert.match(read("3+2 to hit").problem, /as in 4 to hit, 9 burning/);
  for (const rollsToHit of [true, false])
    for (const several of [true, false])
      assert.equal(read(callLike(example, rollsToHit, several), rollsToHit).problem, undefined);
});

test("a call is read as people say it", () => {
  const meanings = {
    "17 to hit, 9 slashing": "17 to hit, 9 slashing",
    "17 to hit for 9 points of slashing damage": "17 to hit, 9 slashing",
    "9 slashing, 17 to hit": "17 to hit, 9 slashing",
    "to hit 17, damage 9": "17 to hit, 9 damage",
    "17 9": "17 to hit, 9 damage",
    17.9: "17 to hit, 9 damage",
    "17/9": "17 to hit, 9 damage",
    "17 hits, 9": "17 to hit, 9 damage",
    "17 to hit 9": "17 to hit, 9 damage",
    17: "17 to hit",
    "-1": "-1 to hit",
    "9 damage": "9 damage",
    "damage 9": "9 damage",
    "hit for 9": "a hit, 9 damage",
    "crit 9+3": "a critical, 9 damage + 3 damage",
    "Crit! 22": "a critical, 22 damage",
    "nat 20, 22 piercing": "a critical, 22 piercing",
    "27 crit 22": "27 to hit, a critical, 22 damage",
    "nat 1": "a miss",
    "21, 9 slashing and 4 fire": "21 to hit, 9 slashing + 4 fire",
    "21, 9+4": "21 to hit, 9 damage + 4 damage",
    "": "",
  };
  for (const [line, meaning] of Object.entries(meanings))
    assert.deepEqual([callInWords(read(line), false), read(line).problem], [meaning, undefined], line);
});

test("a lone number is an amount where nothing is rolled to hit", () => {
  assert.equal(commandFor(read("28", false), false).damage, 28);
  const healing = readCall("heals 13 hit points", { names, rollsToHit: false, heals: true, example });
  assert.deepEqual(commandFor(healing, true), { heal: 13 });
});

test("a call may name its target, and the number in a name is no total", () => {
  assert.deepEqual(read("17 on goblin 2, 9"), { target: "goblin-2", toHit: 17, amounts: [{ amount: 9, type: "" }] });
  assert.equal(read("17 to hit against the Ser (Bo)").target, "Ser (Bo)");
});

test("what is not clear is refused, and never guessed", () => {
  for (const line of [
    "17, 22, 9, 12",
    "17 to hit, 22 to hit",
    "17 on orc",
    "17, 2d6",
    "seventeen",
    "17, -3",
    "12+5 to hit",
    "12 + 5, 9 fire",
    "17 to hit, 1,000 damage",
    `17 to hit, ${"9".repeat(400)}`,
    "17 9 goblin 2",
  ])
    assert.ok(read(line).problem, line);
});

test("a condition is explained by its own rule, and by what other rules say of it", () => {
  const rules = [
    { id: "x.bleeding", text: "It loses blood." },
    { id: "x.attack", text: "Roll a die. The prone are easy to hit. Proneness is no word." },
  ];
  assert.deepEqual(rulesAbout(rules, ["bleeding 2", "prone", "odd"]), [
    "It loses blood.",
    "The prone are easy to hit.",
  ]);
});

test("damage goes to the server with the types that were called", () => {
  assert.equal(commandFor(read("21, 9 slashing and 4 fire"), false).damage, "9 slashing + 4 fire");
});

test("each of several attacks keeps its own damage", () => {
  assert.deepEqual(commandFor(read("17 9; miss; crit 22 fire; hit; 22"), false), {
    to_hit: [17, "miss", "critical", "hit", 22],
    damage: [9, null, "22 fire", null, null],
  });
  assert.deepEqual(commandFor(read("3; 4; 5", false), false), { to_hit: [], damage: [3, 4, 5] });
  assert.ok(read("17 9; 8 damage").problem);
});

test("healing is never taken for damage, nor damage for healing", () => {
  const healing = (line) => readCall(line, { names, rollsToHit: false, heals: true, example });
  for (const line of ["heal 25", "healed 9", "9 healing"]) {
    assert.match(read(line).problem, /does not heal/);
    assert.equal(healing(line).problem, undefined);
  }
  for (const line of ["9 damage", "17 to hit"]) assert.match(healing(line).problem, /This action heals/);
});

test("a word that belongs to just one name stands for it", () => {
  const party = { names: ["Zara Quell", "Tam Quell", "rat-1", "rat-2"], rollsToHit: true, example };
  assert.equal(readCall("24 14 on zara", party).target, "Zara Quell");
  for (const shared of ["quell", "rat"]) assert.match(readCall(`24 14 on ${shared}`, party).problem, /Nobody here/);
});
