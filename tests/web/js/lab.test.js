import assert from "node:assert/strict";
import test from "node:test";

import { badges, scenesOf, spanInUse } from "../../../src/thwack/web/static/charts/scenes.js";
import * as plans from "../../../src/thwack/web/static/lab/plan.js";

const creatures = {
  ogre: { side: "foes", count: 2, max_hp: 60, hp: 40 },
  ana: { side: "Party" },
  bo: { side: "party" },
};
const LAB = { players: "party", roster: { creatures }, system: { creature: [{ name: "hp", out_of: "max_hp" }] } };
const MAX_HP = { key: "ogre.max_hp", path: ["creatures", "ogre", "max_hp"] };

test("whoever is put in the party or left out of it is so in every step", () => {
  const plan = plans.usualPlan();
  Object.assign(plan, plans.withMember(plan, "bo", false));
  assert.equal(plans.counted(plans.fighters(LAB, plan)), "ana, ogre x2");
  Object.assign(plan, plans.withMember(plan, "ogre", true));
  assert.deepEqual([plans.counted(plans.partyOf(LAB, plan)), plans.foesIn(LAB, plan)], ["ogre x2, ana", []]);
});

test("a proposal replaces the foes, and its ogre is not the roster's", () => {
  const plan = plans.usualPlan();
  plans.enlist(LAB, plan, "rat");
  plans.chooseFoes(LAB, plan, [{ name: plans.enlist(LAB, plan, "ogre"), count: "3" }]);
  assert.deepEqual(plan.monsters, [["ogre 2", "foes", "0", "ogre"]]);
  const withMonster = { ...LAB, roster: { creatures: { ...creatures, "ogre 2": {} } } };
  assert.equal(plans.counted(plans.foesIn(withMonster, plan)), "ogre 2 x3");
});

test("a hurt creature stays as hurt as its tuned maximum allows", () => {
  const tuned = (value) => {
    const plan = plans.usualPlan();
    plans.useValue(plan, MAX_HP, value);
    return plans.planned(LAB, LAB.roster, plan, [MAX_HP]).creatures.ogre;
  };
  assert.deepEqual([tuned(90).hp, tuned(30).hp, tuned(30).max_hp], [40, undefined, "30"]);
});

test("a replay's scenes follow moves, and an area stays while its attacks are told", () => {
  const of = (entry) => ({ round: 1, turn: "ana", actor: "ana", ...entry });
  const log = [
    of({
      path: [
        [1, 0, 0],
        [2, 1, 0],
      ],
    }),
    of({ using: "bomb", squares: [[5, 5]] }),
    of({ target: "bo", states: { bo: { out: true } } }),
    of({ turn: "bo", actor: "bo" }),
  ];
  const scenes = scenesOf({ start: { ana: [0, 0, 0], bo: [5, 5, 0] }, log });
  assert.deepEqual(
    scenes.map(({ places, trail, area, states }) => [places.get("ana")[0], trail.length, area.length, states.size]),
    [
      [0, 0, 0, 0],
      [2, 3, 0, 0],
      [2, 0, 1, 0],
      [2, 0, 1, 1],
      [2, 0, 0, 1],
    ],
  );
});

test("creatures on a map are told apart", () => {
  assert.deepEqual(
    [...badges(["wolf-1", "wolf-2", "wight-1", "wizard", "witch"]).values()],
    ["W1", "W2", "Wi1", "Wi", "Wt"],
  );
});

test("a replay's map shows the ground that is stood on, with a margin, and stays on the field", () => {
  const log = [{ actor: "a", path: [[9, 23]] }];
  const scenes = scenesOf({ start: { a: [10, 22], b: [30, 21] }, log });
  assert.deepEqual(spanInUse(scenes, 0, 48), [8, 24]);
  assert.deepEqual(spanInUse(scenes, 1, 24), [12, 12]);
  assert.deepEqual(spanInUse(scenesOf({ start: { a: [3, 3] }, log: [] }), 0, 8), [0, 8]);
});

test("a foe that is typed for the day with no number is one, whatever number it has elsewhere", () => {
  assert.deepEqual(plans.foesTyped(LAB, "troll x2, Ogre,"), ["troll x2", "Ogre x1"]);
  assert.deepEqual(plans.foesTyped(LAB, "2 wolves and a troll"), ["2 wolves", "a troll"]);
});

test("the roster's own monster stands for the bestiary's only if it is unchanged", () => {
  const withOgre = (ogre) => ({ ...LAB, own: { roster: { creatures: { ogre } } } });
  const plain = { like: "bestiary: ogre", side: "foes", count: 2 };
  assert.equal(plans.enlist(withOgre(plain), plans.usualPlan(), "ogre"), "ogre");
  assert.equal(plans.enlist(withOgre({ ...plain, ac: 20 }), plans.usualPlan(), "ogre"), "ogre 2");
});

test("a watched fight has no step for what a later one tells", () => {
  const log = [{ actor: "a", using: "graze", told_later: true }, { actor: "a" }];
  assert.equal(scenesOf({ log }).length, 2);
});
