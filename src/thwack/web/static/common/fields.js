// Forms made from declared fields. What is typed goes to the server as it is, and the server reads and checks it.

import { fill, h, newId, spoken } from "./dom.js";
import { chip, problemLine, select, textBox } from "./widgets.js";

/** A value as one would type it: `energy=3, all=2`. */
export function typed(value) {
  if (value === undefined || value === null) return "";
  if (Array.isArray(value)) return value.join(", ");
  if (typeof value !== "object") return String(value);
  return Object.entries(value)
    .map(([key, item]) => `${key}=${item}`)
    .join(", ");
}

/** What a field holds after an edit. One that is emptied goes back to its default. */
export const orDefault = (fields, name, value) => value ?? fields.find((field) => field.name === name).default ?? null;

/** The items, with those that pass `test` moved to the front. */
export const firstOf = (items, test) => [...items].sort((one, other) => test(other) - test(one));

function flag(field, value, set, attributes) {
  if (field.default !== undefined) {
    const onchange = (event) => set(event.target.checked);
    return h("input", { type: "checkbox", checked: value ?? field.default, onchange, ...attributes });
  }
  const options = [
    ["", "–"],
    ["true", "yes"],
    ["false", "no"],
  ];
  return select(options, typed(value), (text) => set(text ? text === "true" : undefined), attributes);
}

function choice(field, value, set, attributes) {
  const blank = field.default === undefined ? [["", "–"]] : [];
  const options = [...blank, ...field.enum.map((name) => [name, spoken(name)])];
  return select(options, value ?? field.default ?? "", (name) => set(name || undefined), attributes);
}

function choices(field, value, set, attributes) {
  const chosen = new Set(value ?? field.default);
  const toggle = (name) => (on) => {
    chosen[on ? "add" : "delete"](name);
    set([...chosen].sort());
  };
  const chips = field.items.enum.map((name) => chip(spoken(name), chosen.has(name), toggle(name)));
  return h("div.chips", { role: "group", ...attributes }, chips);
}

function entries(field, value, set, attributes) {
  const table = { ...value };
  const entry = (key) => (text) => {
    if (text.trim()) table[key] = text;
    else delete table[key];
    set({ ...table });
  };
  const boxes = field.propertyNames.enum.map((key) =>
    h("label", h("small", spoken(key)), textBox(table[key], entry(key))),
  );
  return h("div.entries", { role: "group", ...attributes }, boxes);
}

function text(field, value, set, attributes) {
  const words = field.anyOf?.find((kind) => kind.enum)?.enum;
  const list =
    words &&
    h(
      "datalist",
      { id: newId() },
      words.map((word) => h("option", { value: word })),
    );
  const box = textBox(typed(value), (written) => set(written.trim() ? written : undefined), {
    placeholder: typed(field.default) || { array: "a, b", object: "a=1, b=2" }[field.type],
    // A phone's number pad has no minus sign.
    inputmode: field.type === "integer" && field.minimum >= 0 ? "numeric" : null,
    list: list?.id,
    ...attributes,
  });
  return [box, list];
}

function controlFor(field) {
  if (field.type === "boolean") return flag;
  if (field.enum) return choice;
  if (field.items?.enum) return choices;
  return field.propertyNames?.enum ? entries : text;
}

/**
 * A control for each field. `onChange(name, value)` hears each edit, with `undefined` for a field left empty.
 * With `terse`, what a field means is shown on hover and not beneath it.
 */
export function fieldGrid(fields, values, onChange, { terse } = {}) {
  const isWide = (field) => [choices, entries].includes(controlFor(field));
  const cells = firstOf(fields, (field) => !isWide(field)).map((field) => {
    const [id, label, about] = [newId(), newId(), newId()];
    const control = controlFor(field);
    const meaning = field.description.replaceAll("`", "");
    const attributes = { id, name: field.name, "aria-labelledby": label, "aria-describedby": about };
    return h(
      "div.field",
      {
        class: [isWide(field) && "wide", control === flag && field.default !== undefined && "tick"],
        "data-field": field.name,
        title: terse && meaning,
      },
      h("label.label", { id: label, for: id }, field.label),
      control(field, values[field.name], (value) => onChange(field.name, value), attributes),
      h("div.about", { id: about }, h("div.verdict"), h("small", { hidden: terse }, meaning)),
    );
  });
  return h("div.fields", { class: [terse && "terse"] }, cells);
}

/** Show each problem beside the field that the start of its `path` names. Returns those that have no field here. */
export function showProblems(container, problems) {
  const cells = [...container.querySelectorAll("[data-field]")];
  for (const cell of cells) {
    const own = problems.filter(({ path }) => path[0] === cell.dataset.field);
    const words = own.map(({ path, problem }) => [...path.slice(1), problem].join(": ")).join(" ");
    const verdict = cell.querySelector(".verdict");
    if (verdict.textContent !== words) fill(verdict, words && problemLine(words));
    cell.querySelector("[name]").setAttribute("aria-invalid", Boolean(words));
    if (words) cell.closest("details")?.setAttribute("open", "");
  }
  return problems.filter(({ path }) => !cells.some((cell) => path[0] === cell.dataset.field));
}

/** Show a refusal beside its field if `container` has it, and otherwise in `fallback`. No `problem` clears both. */
export function showRefusal(container, fallback, problem) {
  const names = [...container.querySelectorAll("[data-field]")].map((cell) => cell.dataset.field);
  const start = problem?.path?.findLastIndex((key) => names.includes(key)) ?? -1;
  showProblems(container, start < 0 ? [] : [{ path: problem.path.slice(start), problem: problem.problem }]);
  fill(fallback, problem && start < 0 && problemLine(problem.message));
}
