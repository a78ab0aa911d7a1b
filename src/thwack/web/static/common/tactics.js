// The controls for what a creature does: its tactics, the conditions on them, its targets and the parts of an action.

import { KINDS, readConditions, readTactic, takesDetail, writeConditions, writeTactic } from "./conditions.js";
import { fill, h, spoken } from "./dom.js";
import { rowList, storing } from "./rows.js";
import { select, textBox } from "./widgets.js";
import { choiceInWords } from "./words.js";

/** @import { Condition, Tactic } from "./conditions.js" */
/** @import { Control, Field } from "./controls.js" */

/** A list may be written as one text, with commas. @type {(value: unknown) => string[]} */
const itemsOf = (value) =>
  Array.isArray(value) ? value.map(String) : `${value ?? ""}`.split(/[,\n]/).flatMap((item) => item.trim() || []);

/** An emptied list must be written where the creature would otherwise inherit one. @type {(field: Field, items: string[]) => string[] | undefined} */
const unlessEmpty = (field, items) => (items.length || field.default?.length ? items : undefined);

/** One of the field's suggestions, which are read afresh as it is used. @type {(field: Field, label: string, value: string, choose: (name: string) => unknown) => HTMLElement} */
function nameChoice(field, label, value, choose) {
  const element = select([], "", (name) => choose((value = name)), { "aria-label": label });
  function offer() {
    const names = field.suggestions?.() ?? [];
    const offered = names.includes(value) ? names : [value, ...names];
    if (offered.join() === [...element.options].map((option) => option.value).join()) return;
    fill(
      element,
      offered.map((name) => h("option", { value: name, selected: name === value }, spoken(name) || "Choose…")),
    );
  }
  for (const use of ["pointerdown", "focus"]) element.addEventListener(use, offer);
  offer();
  return element;
}

/** @type {(list: Condition[], joiners: string[]) => HTMLElement} */
function conditionRows(list, joiners) {
  /** @type {(one: Condition, place: number) => HTMLElement} */
  function controls(one, place) {
    const ways = place
      ? joiners.flatMap((joiner) => [joiner, `${joiner} not`].map((way) => [way, way]))
      : [
          ["and", "if"],
          ["and not", "unless"],
        ];
    if (!place) one.joiner = one.joiner.replace("or", "and");
    const detail = textBox(one.detail, (text) => (one.detail = text), {
      "aria-label": "Number or name",
      hidden: !takesDetail(one.kind),
    });
    const choose = (/** @type {string} */ kind) => (detail.hidden = !takesDetail((one.kind = kind)));
    return h(
      "div.condition",
      select(ways, one.joiner, (way) => (one.joiner = way), { "aria-label": "How it counts" }),
      select(KINDS, one.kind, choose, { "aria-label": "Condition" }),
      detail,
    );
  }
  const fresh = () => ({ joiner: "and", kind: KINDS[0][0], detail: "" });
  return rowList("", list, controls, { more: "Add a condition", fresh });
}

/** @type {Control} */
export const conditions = (field, value, set, attributes) => {
  const list = readConditions(value ?? field.default);
  return storing(conditionRows(list, ["and", "or"]), () => set(writeConditions(list) || undefined), attributes);
};

/** @type {Control} */
export const tactics = (field, value, set, attributes) => {
  const list = itemsOf(value ?? field.default).map((text) => readTactic(text, field.suggestions?.() ?? []));
  const controls = (/** @type {Tactic} */ one) =>
    h(
      "div.tactic",
      nameChoice(field, "It uses", one.uses, (name) => (one.uses = name)),
      conditionRows(one.conditions, ["and"]),
    );
  const fresh = () => ({ uses: "", conditions: [] });
  const store = () => set(unlessEmpty(field, list.filter(({ uses }) => uses).map(writeTactic)));
  return storing(rowList("", list, controls, { more: "Add a tactic", fresh, ordered: true }), store, attributes);
};

/** @type {(field: Field, rows: string[][], label: string, more: string) => HTMLElement} */
const nameRows = (field, rows, label, more) =>
  rowList("", rows, (row) => nameChoice(field, label, row[0], (name) => (row[0] = name)), {
    more,
    fresh: () => [""],
    ordered: true,
  });

/** The attacks and actions that an action is made of. @type {Control} */
export const parts = (field, value, set, attributes) => {
  const rows = itemsOf(value ?? field.default).map((name) => [name]);
  const store = () => set(unlessEmpty(field, rows.flat().filter(Boolean)));
  return storing(nameRows(field, rows, "Part", "Add a part"), store, attributes);
};

/** The foes to go for first, and how to pick among the rest. @type {Control} */
export const targeting = (field, value, set, attributes) => {
  /** @type {string[]} */
  const ways = field.anyOf[0].enum;
  const given = itemsOf(value ?? field.default);
  let way = ways.includes(given.at(-1) ?? "") ? (given.pop() ?? "") : "";
  const rows = given.map((name) => [name]);
  function store() {
    const first = rows.flat().filter(Boolean);
    set(first.length ? [...first, ...(way ? [way] : [])] : way || undefined);
  }
  const options = [["", "whoever Thwack finds best"], ...ways.map((one) => [one, choiceInWords("targeting", one)])];
  const choice = select(options, way, (chosen) => (way = chosen), { "aria-label": "It picks" });
  return storing(h("div.rows", nameRows(field, rows, "First", "Go for someone first"), choice), store, attributes);
};
