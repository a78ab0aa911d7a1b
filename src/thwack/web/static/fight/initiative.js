// Typing the initiative that the table rolled. A fight that is started on this page asks for it before its first turn.

import { allIn, fill, h } from "../common/dom.js";
import { actionForm } from "../common/dialogs.js";
import { button, dialog, labelled, textBox } from "../common/widgets.js";
import { typedScores } from "./settings.js";

/** @import { MastersView } from "./shapes.js" */
/** @import { Table } from "./table.js" */

/** A box for each creature, the players' first. Enter moves down them. @type {(view: MastersView, scores: Map<string, string>) => HTMLElement} */
function boxes({ order, cards }, scores) {
  const box = (/** @type {string} */ name) =>
    labelled(
      name,
      textBox(scores.get(name), (text) => (text.trim() ? scores.set(name, text) : scores.delete(name)), {
        placeholder: String(cards[name].initiative ?? "last"),
        "data-focus": `initiative ${name}`,
      }),
    );
  const names = order.toSorted(
    (one, other) =>
      Number(cards[one].hidden) - Number(cards[other].hidden) ||
      (cards[one].hidden ? one.localeCompare(other, [], { numeric: true }) : 0),
  );
  const element = h("div.fields.terse", names.map(box));
  element.addEventListener("keydown", (event) => {
    const all = allIn(element, "input");
    const next = all[all.findIndex((one) => one === event.target) + 1];
    if (event.key === "Enter" && next && /** @type {HTMLInputElement} */ (event.target).value)
      (event.preventDefault(), next.focus());
  });
  return element;
}

/** @param {Table} table */
export function initiativeDialog(table) {
  const [send, scores] = [table.forDialog(), new Map()];
  const sort = async () => scores.size && send("initiative", { scores: Object.fromEntries(scores) });
  const rollAll = button("Roll for everyone", () => send("initiative").finally(() => box.close()), { icon: "die" });
  const about = h("p.muted", "The highest score goes first.");
  const box = dialog("Turn order", actionForm("Sort", sort, about, boxes(table.view, scores), h("div", rollAll)));
}

/** @param {Table} table */
export function initiativePanel(table) {
  const earlier = typedScores.value?.id === table.view.id ? typedScores.value.scores : [];
  const [scores, holder] = [new Map(earlier), h("div")];
  holder.addEventListener("input", () => typedScores.set({ id: table.view.id, scores: [...scores] }));
  let drawn = "";
  async function begin() {
    const given = [...scores].filter(([name]) => table.view.order.includes(name));
    // Setting the order begins the fight, so with nothing typed it is set to what it is.
    const [first] = table.view.order;
    const sent = given.length ? given : [[first, table.view.cards[first].initiative]];
    if (sent[0][1] === null) await table.send("reorder", { names: [first] });
    else await table.send("initiative", { scores: Object.fromEntries(sent) });
  }
  const about = h(
    "p.muted",
    "Type what each player rolled. Thwack’s own roll, in grey, stands for any that you leave.",
  );
  const element = h("div.panel.initiatives", actionForm("Begin the fight", begin, about, holder));

  /** Returns whether it is asking. @param {MastersView} view */
  function show(view) {
    element.hidden = view.begun;
    if (element.hidden) allIn(holder, "input").forEach((box) => box.blur());
    if (element.hidden || drawn === view.order.join()) return !element.hidden;
    fill(holder, boxes(view, scores));
    if (!drawn) allIn(holder, "input")[0]?.focus({ preventScroll: true });
    drawn = view.order.join();
    return true;
  }
  return { element, show, begin };
}
