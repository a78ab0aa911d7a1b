// The list down the side of the editor: the creatures, then the features, effects, field and house rules.

import { h, keyedList } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { matches } from "../common/lists.js";
import { button, folded, textBox } from "../common/widgets.js";
import { tableAt } from "./changes.js";
import { deletedCreatures } from "./past.js";

/** @import { Editing } from "./editing.js" */
/** @import { Deleted } from "./past.js" */
/** @typedef {{path: string[], title: string, about: string, mark: string, current: boolean}} Row */

const MOST_WITHOUT_SEARCH = 10;
const MOST_SHOWN = 500;

/**
 * @param {Editing} editing
 * @param {{chosen: () => string[], open: (path: string[]) => unknown}} sheet
 */
export function rosterIndex(editing, { chosen, open }) {
  const [creatures, others, leftOut] = [h("ul"), h("ul.sections"), h("small")];
  const search = textBox("", show, { "aria-label": "Search the creatures", placeholder: "Search" });

  const item = (/** @type {Row} */ { path, title, about, mark, current }) =>
    h(
      "li",
      h(
        "button",
        { type: "button", onclick: () => open(path), "aria-current": current || null, "data-focus": path.join(" ") },
        h("span.name", { title }, title),
        mark === "wrong" && h("span.wrong", { role: "img", title: "Has a mistake" }, icon("warning")),
        mark === "blank" && h("span.unfinished", { role: "img", title: "Lacks what a fight needs" }, icon("warning")),
        !mark && h("small", about),
      ),
    );
  const [showCreatures, showOthers] = [keyedList(creatures, item), keyedList(others, item)];

  const deleted = h("div.stack");
  const bin = folded("Deleted creatures", deleted);
  const showDeleted = keyedList(deleted, (/** @type {Deleted} */ { path, value, after }) => {
    const name = path[path.length - 1];
    return button(`Bring back ${name}`, () => open(["creatures", editing.add(["creatures"], name, value, after)]), {
      kind: "link",
    });
  });

  function show() {
    showDeleted(deletedCreatures(editing.draft.value).entries());
    bin.hidden = !deleted.firstChild;
    const { problems, blanks } = editing.findings;
    const place = (/** @type {string[]} */ path) => path.slice(0, path[0] === "creatures" ? 2 : 1).join("\n");
    const marks = new Map([
      ...blanks.map(({ path }) => /** @type {const} */ ([place(path), "blank"])),
      ...problems.map(({ path }) => /** @type {const} */ ([place(path), "wrong"])),
    ]);
    /** @type {(path: string[], title: string, about?: string) => [string, Row]} */
    const row = (path, title, about = "") => [
      title,
      { path, title, about, mark: marks.get(place(path)) ?? "", current: place(path) === place(chosen()) },
    ];
    const all = Object.entries(tableAt(editing.roster, "creatures"));
    search.hidden = all.length <= MOST_WITHOUT_SEARCH && !search.value;
    const found = all.filter(([name, fields]) => matches(`${name} ${fields?.side ?? ""}`, search.value));
    const about = (/** @type {any} */ fields) =>
      [fields?.count > 1 && `×${fields.count}`, fields?.side].filter(Boolean).join(" ");
    showCreatures(found.slice(0, MOST_SHOWN).map(([name, fields]) => row(["creatures", name], name, about(fields))));
    leftOut.textContent =
      found.length > MOST_SHOWN ? `Search to reach the other ${found.length - MOST_SHOWN}.` : "No creature matches.";
    leftOut.hidden = found.length <= MOST_SHOWN && (found.length > 0 || !all.length);
    showOthers([
      row(["features"], "Features", String(editing.namesAt(["features"]).length || "")),
      row(["effects"], "Effects", String(editing.namesAt(["effects"]).length || "")),
      ...(editing.system.has_field ? [row(["field"], "The field")] : []),
      row(["house"], "House rules"),
    ]);
  }

  return { creatures: [search, creatures, leftOut], others: [others, bin], show };
}
