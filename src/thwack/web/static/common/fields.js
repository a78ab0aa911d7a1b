// Forms made from declared fields, and the server's problems shown beside them.

import { controlFor, takesTwoColumns, takesWholeRow, tick } from "./controls.js";
import { allIn, fill, h, newId } from "./dom.js";
import { problemLine, prose } from "./widgets.js";

/** @import { Field } from "./controls.js" */
/** @typedef {{path: string[], problem: string}} FieldProblem */

/**
 * What a field holds after an edit. One that is emptied goes back to its default.
 * @type {(fields: Field[], name: string, value: unknown) => unknown}
 */
export const orDefault = (fields, name, value) => value ?? fields.find((field) => field.name === name)?.default ?? null;

/**
 * The items, with those that pass `test` moved to the front.
 * @type {<Item>(items: readonly Item[], test: (item: Item) => unknown) => Item[]}
 */
export const firstOf = (items, test) => [...items.filter(test), ...items.filter((item) => !test(item))];

/** A field that is a table of other fields. @type {import("./controls.js").Control} */
const nested = (field, value, set, attributes) => {
  const table = { ...value };
  const fields = (field.fields ?? []).map((/** @type {Field} */ one) => ({
    ...one,
    default: field.default?.[one.name] ?? one.default,
  }));
  const grid = fieldGrid(
    fields,
    table,
    (name, given) => {
      if (given === undefined) delete table[name];
      else table[name] = given;
      set(Object.keys(table).length ? { ...table } : undefined);
    },
    { terse: true },
  );
  // Its problems are shown once, beneath the whole of it.
  allIn(grid, "[data-field]").forEach((cell) => cell.removeAttribute("data-field"));
  return h("div.nested", { role: "group", ...attributes }, grid);
};

/** @type {(field: Field, value: unknown) => import("./controls.js").Control} */
const anyControl = (field, value) =>
  field.fields && typeof (value ?? {}) === "object" ? nested : controlFor(field, value);

/** @type {(field: Field, value?: unknown) => boolean} */
export const isWide = (field, value) => anyControl(field, value) === nested || takesWholeRow(anyControl(field, value));

/**
 * One field's label, control and meaning. With `terse`, the meaning is shown on hover and not beneath it.
 * @type {(field: Field, value: unknown, set: (value: unknown) => unknown, options?: {terse?: boolean}) => HTMLElement}
 */
export function fieldCell(field, value, set, { terse } = {}) {
  const [id, label, about] = [newId(), newId(), newId()];
  const control = anyControl(field, value);
  const meaning = prose(field.description);
  const attributes = { id, name: field.name, "aria-labelledby": label, "aria-describedby": about };
  return h(
    "div.field",
    {
      class: [isWide(field, value) && "wide", takesTwoColumns(control, value) && "double", control === tick && "tick"],
      "data-field": field.name,
      title: terse ? meaning : null,
    },
    h("label.label", { id: label, for: id }, field.label),
    control(field, value ?? undefined, set, attributes),
    h("div.about", { id: about }, h("div.verdict"), h("small", { hidden: terse }, meaning)),
  );
}

/**
 * A control for each field. `onChange` hears each edit, with `undefined` for a field left empty.
 * @param {Field[]} fields
 * @param {Record<string, unknown>} values
 * @param {(name: string, value: any) => unknown} onChange
 * @param {{terse?: boolean}} options
 * @returns {HTMLElement}
 */
export function fieldGrid(fields, values, onChange, options = {}) {
  const cells = firstOf(fields, (field) => !isWide(field)).map((field) =>
    fieldCell(field, values[field.name], (value) => onChange(field.name, value), options),
  );
  return h("div.fields", { class: [options.terse && "terse"] }, cells);
}

/**
 * Show each problem beside the field that the start of its `path` names. Returns those that have no field here.
 * @type {<One extends FieldProblem>(container: Element, problems: One[]) => One[]}
 */
export function showProblems(container, problems) {
  const cells = allIn(container, "[data-field]");
  for (const cell of cells) {
    const own = problems.filter(({ path }) => path[0] === cell.dataset.field);
    const words = own.map(({ path, problem }) => [...path.slice(1), problem].join(": ")).join(" ");
    const [verdict] = allIn(cell, ":scope > .about > .verdict");
    if (verdict.textContent !== words) fill(verdict, words && problemLine(words));
    cell.querySelector("[name]")?.setAttribute("aria-invalid", String(Boolean(words)));
    if (words) cell.closest("details")?.setAttribute("open", "");
  }
  return problems.filter(({ path }) => !cells.some((cell) => path[0] === cell.dataset.field));
}

/**
 * Show a refusal beside its field if `container` has it, and otherwise in `fallback`. No `problem` clears both.
 * @type {(container: Element, fallback: Element, problem?: FieldProblem & {message: string} | null) => void}
 */
export function showRefusal(container, fallback, problem) {
  const names = allIn(container, "[data-field]").map((cell) => cell.dataset.field);
  const start = problem?.path?.findLastIndex((key) => names.includes(key)) ?? -1;
  showProblems(container, problem && start >= 0 ? [{ path: problem.path.slice(start), problem: problem.problem }] : []);
  fill(fallback, problem && start < 0 && problemLine(problem.message));
}
