import assert from "node:assert/strict";
import test from "node:test";

// The page's buttons and dialogs listen for taps and for Back as they are loaded.
Object.assign(globalThis, { addEventListener() {}, location: {}, history: {} });
const { Aim } = await import("../../../src/thwack/web/static/fight/aim.js");

const offer = (name, more) => ({
  name,
  cost: "action",
  left: "",
  available: true,
  attacks: true,
  entries: [],
  targets: 1,
  ...more,
});
const OFFERS = [
  offer("claw"),
  offer("bite"),
  offer("maul", { entries: ["claw", "bite"] }),
  offer("blast", { targets: 4, left: "1 of 1 left" }),
  offer("bless", { targets: 3, attacks: false }),
  offer("pounce", { entries: ["claw", "claw"], cost: "legendary" }),
  offer("cure", { attacks: false }),
];

function view({ turn = "ana", out = [], left = { action: true, attacks: 2 }, next = null } = {}) {
  const order = ["ana", "bo", "g1", "g2", "g3"];
  const each = (make) => Object.fromEntries(order.map((name) => [name, make(name)]));
  const cards = each((name) => ({
    side: name[0] === "g" ? "foes" : "party",
    out: out.includes(name),
    offers: OFFERS,
    next_attack: next,
  }));
  return { round: 1, turn, order, cards, creatures: each(() => ({ left })) };
}

function aiming(options) {
  const aim = new Aim();
  aim.follow(view(options));
  return aim;
}

test("nobody is a target until chosen, unless one foe stands alone", () => {
  assert.deepEqual(aiming().targets, []);
  assert.deepEqual(aiming({ out: ["g1", "g3"] }).targets, ["g2"]);
});

test("an area or a blessing is for exactly those who are then clicked, whatever went before", () => {
  const before = [() => {}, (aim) => aim.pick("g1"), (aim) => aim.used("ana", OFFERS[0], ["g1"])];
  for (const prepare of before)
    for (const [name, clicked] of [
      ["blast", ["g1", "g2"]],
      ["blast", ["g3"]],
      ["bless", ["bo"]],
    ]) {
      const aim = aiming();
      prepare(aim);
      aim.chooseAttack(name);
      clicked.forEach((one) => aim.pick(one, false));
      assert.deepEqual(aim.targets, clicked);
    }
});

test("those picked for healing, or for another attacker or turn, are not attacked", () => {
  const ways = [(aim) => aim.take(), (aim) => aim.chooseAttacker("g1"), (aim) => aim.follow(view({ turn: "bo" }))];
  for (const moveOn of [...ways, (aim) => (aim.chooseAttack("cure"), aim.chooseAttack("claw"))]) {
    const aim = aiming();
    aim.pick("bo");
    moveOn(aim);
    assert.deepEqual(aim.targets, []);
  }
});

test("an attacker comes back to its last foe while that stands, and a heal never does", () => {
  const aim = aiming();
  aim.used("ana", OFFERS[0], ["g2"]);
  assert.deepEqual(aim.targets, ["g2"]);
  aim.chooseAttack("cure");
  assert.deepEqual(aim.targets, []);
  aim.chooseAttack("claw");
  aim.follow(view({ out: ["g2"] }));
  assert.deepEqual(aim.targets, []);
});

test("a multiattack is called one attack at a time, and Roll then makes only the next", () => {
  const aim = aiming();
  assert.deepEqual([aim.rolled.name, aim.single.name], ["maul", "claw"]);
  aim.follow(view({ left: { action: false, attacks: 1 }, next: "bite" }));
  assert.deepEqual([aim.rolled.name, aim.single.name], ["bite", "bite"]);
  aim.chooseAttack("pounce"); // Its claws alone would not pay for it.
  assert.deepEqual([aim.rolled.name, aim.single.name], ["pounce", "pounce"]);
});

test("an area that is undone at once comes back with its targets, and at no other time", () => {
  const blasted = () => {
    const aim = aiming();
    aim.follow({ ...view(), undoable: 3 });
    aim.used("ana", OFFERS[3], ["g1", "g2"]);
    return aim;
  };
  const [undone, later] = [blasted(), blasted()];
  undone.follow({ ...view(), undoable: 2, redoable: 1 });
  assert.deepEqual([undone.offer.name, undone.targets], ["blast", ["g1", "g2"]]);
  for (const undoable of [4, 3, 2]) later.follow({ ...view(), undoable, redoable: 4 - undoable });
  assert.deepEqual(later.targets, []);
});
