// The controls that the lab's forms share. Each edits its part of the question in place.

import { fill, h } from "../common/dom.js";
import { button, select, textBox } from "../common/widgets.js";
import { rangeFor } from "./dials.js";

/** A line of `controls(row)` for each of `rows`, which the user can add to and take from. */
export function rowList(label, rows, controls, { least = 0, most = Infinity, more, fresh, onChange = () => {} }) {
  const element = h("div.rows", { role: "group", "aria-label": label });
  function change(edit) {
    edit();
    show();
    onChange();
    element.dispatchEvent(new Event("change", { bubbles: true }));
    [...element.querySelectorAll(".row > :first-child")].at(-1)?.focus();
  }
  const remove = (place) =>
    button("Remove", () => change(() => rows.splice(place, 1)), { icon: "close", only: true, kind: "quiet" });
  const show = () =>
    fill(
      element,
      h("span.label", label),
      rows.map((row, place) => h("div.row", controls(row), rows.length > least && remove(place))),
      rows.length < most && button(more, () => change(() => rows.push(fresh())), { icon: "plus", kind: "quiet" }),
    );
  show();
  return element;
}

/** A field and what to type for it, as the `row` `[key, text]`. Choosing a field fills in `suggest(dial)`. */
export function dialRow(dials, row, { label, placeholder, suggest = rangeFor }) {
  const box = textBox(row[1], (text) => (row[1] = text), { placeholder, "aria-label": label });
  const choose = (key) => ([row[0], row[1]] = [key, (box.value = suggest(dials.find((dial) => dial.key === key)))]);
  const picker = select([], null, choose, { "aria-label": "Field" });
  const option = ({ group, key, label }) => h("option", { value: key, selected: key === row[0] }, `${group}: ${label}`);
  const groups = [...new Set(dials.map(({ group }) => group))];
  fill(
    picker,
    !dials.some(({ key }) => key === row[0]) &&
      h("option", { disabled: true, selected: true }, row[0] || "Choose a field…"),
    groups.map((name) => h("optgroup", { label: name }, dials.filter(({ group }) => group === name).map(option))),
  );
  return [picker, box];
}

/** Rows of `[key, text]` as a request's table. Empty text is null. */
export const tableOf = (rows) =>
  Object.fromEntries(rows.filter(([key]) => key).map(([key, text]) => [key, String(text).trim() || null]));
