// A list of rows that the user can add to, take from and put in order.

import { allIn, fill, h } from "./dom.js";
import { button, iconButton } from "./widgets.js";

/**
 * A line of `controls(row, place)` for each of `rows`, which it edits in place. A "change" event follows each edit.
 * @template Row
 * @param {string} label
 * @param {Row[]} rows
 * @param {(row: Row, place: number) => import("./dom.js").Content} controls
 * @param {{least?: number, most?: number, more: string, fresh: () => Row, ordered?: boolean}} options
 */
export function rowList(label, rows, controls, { least = 0, most = Infinity, more, fresh, ordered }) {
  const element = h("div.rows", { role: "group", "aria-label": label || null });
  /** The keyboard goes to the row at `place`. @type {(edit: () => unknown, place: number) => void} */
  function change(edit, place) {
    edit();
    show();
    const lines = allIn(element, ":scope > .row");
    allIn(lines[place] ?? lines.at(-1) ?? element, "input, select, button")[0]?.focus();
    element.dispatchEvent(new Event("change", { bubbles: true }));
  }
  /** @type {(row: Row, place: number) => HTMLElement} */
  function line(row, place) {
    const raise = () => change(() => rows.splice(place - 1, 2, row, rows[place - 1]), place - 1);
    return h(
      "div.row",
      controls(row, place),
      ordered && iconButton("Move up", "up", raise, { disabled: !place }),
      rows.length > least && iconButton("Remove", "close", () => change(() => rows.splice(place, 1), place)),
    );
  }
  const add = () => change(() => rows.push(fresh()), rows.length);
  /** @returns {HTMLElement} */
  const show = () =>
    fill(
      element,
      label && h("span.label", label),
      rows.map(line),
      rows.length < most && button(more, add, { icon: "plus", kind: "quiet" }),
    );
  return show();
}

/**
 * Rows that call `store` after every edit. A text box has told of each letter by the time that it is left.
 * @type {(rows: HTMLElement, store: () => unknown, attributes?: object) => HTMLElement}
 */
export function storing(rows, store, attributes) {
  const on = (/** @type {boolean} */ isTyping) => (/** @type {Event} */ event) =>
    event.target instanceof HTMLInputElement === isTyping && store();
  return h("div", { role: "group", oninput: on(true), onchange: on(false), ...attributes }, rows);
}
