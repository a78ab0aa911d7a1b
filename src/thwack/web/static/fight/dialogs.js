// What the game master can do to the fight as a whole. Each is a small form that ends in one action.

import { actionForm } from "../common/dialogs.js";
import { h, newId } from "../common/dom.js";
import { at, call, Problem } from "../common/server.js";
import { chip, dialog, group, labelled, notice, pairs, select, textBox } from "../common/widgets.js";
import { editor } from "./actions.js";
import { diceChip } from "./settings.js";
import { sender } from "./table.js";

/** @import { Table } from "./table.js" */

/** @param {Table} table */
export function houseDialog(table) {
  const [send, changes] = [table.forDialog(), {}];
  const grid = editor(table.system.house, table.view.house, changes);
  dialog(
    "House rules",
    actionForm("Save", () => send("edit_house", { changes }), grid),
  );
}

/** @param {Table} table */
export function delayDialog(table) {
  const { order, turn, had_turn: gone } = table.view;
  const later = order.filter((name) => name !== turn && !gone.includes(name));
  if (!later.length) return notice("Nobody else is still to go this round.");
  // It is about this one turn, so it stays refused once the fight has moved on.
  const send = sender(table.asSeen());
  let after = later.at(-1);
  const choice = select(pairs(later), after, (name) => (after = name));
  dialog(
    `Delay ${turn}’s turn`,
    actionForm("Delay", () => send("delay", { after }), labelled("Until after", choice)),
  );
}

/** @param {Table} table */
export function restDialog(table) {
  const [{ order, cards }, send, name] = [table.view, table.forDialog(), newId()];
  // A foe whose numbers have been revealed is still a foe.
  const names = new Set(order.filter((one) => cards[one].in_party));
  let length = "short";
  const radio = (/** @type {string} */ label, /** @type {string} */ value) =>
    chip(label, value === length, () => (length = value), { type: "radio", name });
  const tick = (/** @type {string} */ one) =>
    chip(one, names.has(one), (on) => (on ? names.add(one) : names.delete(one)));
  function rest() {
    if (!names.size) throw new Problem({ error: "Choose who rests." });
    return send("rest", { length, names: [...names] });
  }
  dialog(
    "Rest",
    actionForm(
      "Rest",
      rest,
      group("How long", radio("Short", "short"), radio("Long", "long")),
      group("Who rests", order.map(tick)),
      h("div.chips", diceChip()),
    ),
  );
}

/** @type {(fight: {id: string, name: string}, onRenamed: () => unknown) => void} */
export function renameDialog({ id, name }, onRenamed) {
  const box = textBox(name, () => {});
  const rename = () => call(at`/api/fights/${id}/rename`, { body: { name: box.value } }).then(onRenamed);
  dialog("Rename the fight", actionForm("Rename", rename, labelled("Name", box, "Spaces become hyphens.")));
  box.select();
}
