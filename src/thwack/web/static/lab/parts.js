// The controls that the lab's forms share. Each edits its part of the question in place.

import { typed } from "../common/controls.js";
import { fill, h } from "../common/dom.js";
import { rowList } from "../common/rows.js";
import { Problem } from "../common/server.js";
import { chip, folded, group, labelled, pairs, select, textBox } from "../common/widgets.js";
import { rangeFor } from "./dials.js";

/** @import { Attributes, Content } from "../common/dom.js" */
/** @import { Question } from "./address.js" */
/** @import { Dial } from "./dials.js" */
/** @import { Lab } from "./questions.js" */

/** For a question that cannot be sent as it is. @param {string} error */
export const unfinished = (error) => new Problem({ error });

/**
 * A field and what to type for it, as the `row` `[key, text]`. Choosing a field fills in `suggest(dial)`.
 * @type {(dials: Dial[], row: string[], options: {label: string, placeholder?: string, suggest?: (dial: Dial) => string}) => Content}
 */
export function dialRow(dials, row, { label, placeholder, suggest = rangeFor }) {
  const box = textBox(row[1], (text) => (row[1] = text), { placeholder, "aria-label": label });
  const groups = [...new Set(dials.map(({ group }) => group))];
  const fields = select([], null, choose, { "aria-label": "Field" });
  function choose(/** @type {string} */ key) {
    const dial = dials.find((one) => one.key === key);
    [row[0], row[1]] = [key, (box.value = dial ? suggest(dial) : "")];
  }
  /** The fields in use come first. @param {string} wanted */
  function offer(wanted) {
    const option = (/** @type {Dial} */ { key, label }) => h("option", { value: key, selected: key === row[0] }, label);
    const own = dials.filter(({ group }) => group === wanted);
    const others = own.filter(({ isUsed }) => !isUsed);
    fill(
      fields,
      !own.some(({ key }) => key === row[0]) && h("option", { disabled: true, selected: true, value: "" }, "Choose…"),
      own.filter(({ isUsed }) => isUsed).map(option),
      others.length > 0 && h("optgroup", { label: "Not yet given" }, others.map(option)),
    );
  }
  const first = dials.find(({ key }) => key === row[0])?.group ?? groups[0];
  offer(first);
  return h(
    "div.dial",
    select(pairs(groups), first, (name) => (choose(""), offer(name)), { "aria-label": "Whose" }),
    fields,
    box,
  );
}

/** Rows of `[key, text]` as a request's table. Empty text is null. @param {string[][]} rows */
export const tableOf = (rows) =>
  Object.fromEntries(rows.filter(([key]) => key).map(([key, text]) => [key, String(text).trim() || null]));

/** @type {(label: string, dials: Dial[], rows: string[][], options: {more: string, least?: number, most?: number}) => HTMLElement} */
export const varied = (label, dials, rows, options) =>
  rowList(label, rows, (row) => dialRow(dials, row, { label: "Values", placeholder: "every choice" }), {
    fresh: () => ["", ""],
    ...options,
  });

/** Drop, in place, the rows of these parts whose fields have gone. @type {(dials: Dial[], ...parts: string[][][]) => void} */
export function dropLostFields(dials, ...parts) {
  const isKept = (/** @type {string[]} */ [key]) => !key || dials.some((dial) => dial.key === key);
  for (const rows of parts) rows.splice(0, Infinity, ...rows.filter(isKept));
}

/**
 * Whether to ask of attacks or of a battle. `blank` gives the parts of the question that depend on which.
 * @type {(lab: Lab, question: Question, ofAttacks: string, blank: () => Question) => HTMLElement}
 */
export function topicChoice(lab, question, ofAttacks, blank) {
  const radio = (/** @type {string[]} */ [about, label]) =>
    chip(label, question.about === about, () => (Object.assign(question, { about, set: [] }, blank()), lab.redraw()), {
      type: "radio",
      name: "about",
      "data-focus": about,
    });
  return group("About", radio(["attack", ofAttacks]), radio(["battle", "A simulated battle"]));
}

/** @type {(dials: Dial[], changes: string[][]) => HTMLElement} */
export function whatIf(dials, changes) {
  const controls = (/** @type {string[]} */ row) =>
    dialRow(dials, row, { label: "Value", suggest: ({ value }) => typed(value) });
  const rows = rowList("Changes that hold throughout", changes, controls, {
    fresh: () => ["", ""],
    more: "Change a field",
  });
  return Object.assign(folded("What if…", rows), { open: changes.length > 0 });
}

/** @type {(label: string, question: Question, key: string, attributes?: Attributes) => HTMLElement} */
export const numberBox = (label, question, key, attributes) =>
  labelled(
    label,
    textBox(question[key], (text) => (question[key] = text), { inputmode: "numeric", ...attributes }),
  );

/** @type {(label: string, question: Question, key: string, options: readonly (readonly string[])[], then?: () => unknown) => HTMLElement} */
export const picker = (label, question, key, options, then = () => {}) =>
  labelled(
    label,
    select(
      options.map((option) => [...option]),
      question[key],
      (value) => ((question[key] = value), then()),
      { "data-focus": key },
    ),
  );

/** Digits as typed, perhaps in groups. Empty for none. @type {(what: string, text: string) => string} */
export function wholeNumber(what, text) {
  const digits = text.trim().replace(/[\s,_](?=\d{3})/g, "");
  if (!/^\d{0,15}$/.test(digits))
    throw unfinished(`${what} must be a whole number of up to 15 digits, not “${text.trim()}”.`);
  return digits;
}
