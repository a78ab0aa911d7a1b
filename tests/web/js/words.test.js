import assert from "node:assert/strict";
import test from "node:test";

import { forThePage } from "../../../src/thwack/web/static/common/server.js";
import { detailInWords, diceInWords, editInWords } from "../../../src/thwack/web/static/common/words.js";

test("the log's details and edits have no keys", () => {
  assert.equal(detailInWords("advantage=true, to_hit=17, damage=9"), "advantage, 17 to hit, 9 damage");
  assert.equal(detailInWords("attack.bonus+=2, damage=9 fire, tags=[a, b]"), "attack bonus +2, 9 fire, tags a, b");
  assert.equal(detailInWords("to_hit=[17, miss], damage=[9, None]"), "17 for 9; miss");
  assert.equal(editInWords(" hidden none → unseen"), " is unseen by players");
  assert.equal(editInWords("big_al max_hp 4 → 5, claw.bonus 1 → 2"), "big_al max HP 4 → 5, claw bonus 1 → 2");
});

test("a refusal names its place in words, and gives no advice for the terminal", () => {
  assert.equal(
    forThePage("creatures.ana.max_hp: It is too low.", ["creatures", "ana", "max_hp"]),
    "ana, max hp: It is too low.",
  );
  assert.equal(forThePage("It has run out. In a fight, --override uses it anyway.", []), "It has run out.");
  assert.equal(forThePage("Give it `max_hp`, or `at_will = true`.", []), "Give it “max hp”, or “at will”.");
});

test("dice that are asked for have their rules in words", () => {
  assert.equal(diceInWords("2d20ro1kh1+1d4"), "2d20 (a 1 is rolled again; the higher counts)+1d4");
  assert.equal(diceInWords("2d6min3+4"), "2d6 (each at least 3)+4");
  assert.equal(diceInWords("1d6!+4d6"), "5d6 (the wild die first)");
  assert.equal(diceInWords("4d6kh3"), "4d6kh3");
});
