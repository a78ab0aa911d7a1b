import assert from "node:assert/strict";
import test from "node:test";

import * as forms from "../../../src/thwack/web/static/common/conditions.js";

test("a condition is written back as it was read, whether or not the form has words for it", () => {
  const kinds = forms.KINDS.map(([kind]) => (forms.takesDetail(kind) ? `${kind}2` : kind));
  for (const text of [...kinds, "not hurt and foes >= 2 or not target has my mark", "fire", "round = 1", "foes > 2"])
    assert.equal(forms.writeConditions(forms.readConditions(text)), text);
});

test("other spellings find their kind, and a list means any of them", () => {
  assert.deepEqual(forms.readConditions(["ally_down", "foes>=2 AND not target has my mark"]), [
    { joiner: "and", kind: "ally down", detail: "" },
    { joiner: "or", kind: "foes >= ", detail: "2" },
    { joiner: "and not", kind: "target has my ", detail: "mark" },
  ]);
});

test("an unfinished condition is left out", () => {
  const conditions = [{ joiner: "and", kind: "foes >= ", detail: " " }, ...forms.readConditions("not hurt")];
  assert.equal(forms.writeTactic({ uses: "bow", conditions }), "bow if not hurt");
  assert.equal(forms.writeTactic({ uses: "bow", conditions: conditions.slice(0, 1) }), "bow");
});

test("a tactic's name may hold an if", () => {
  const read = (text) => forms.readTactic(text, ["run", "run if you can"]);
  assert.deepEqual(read("run if you can"), { uses: "run if you can", conditions: [] });
  assert.equal(read("run if you can if hurt").conditions[0].kind, "hurt");
  assert.equal(forms.writeTactic(read("sword or torch if hurt")), "sword or torch if hurt");
});
