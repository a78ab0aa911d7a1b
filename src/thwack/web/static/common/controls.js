// The control for each kind of declared field. What is typed goes to the server as it is, and the server reads it.

import { fill, h, newId, spoken } from "./dom.js";
import { rowList, storing } from "./rows.js";
import { conditions, parts, tactics, targeting } from "./tactics.js";
import { chip, iconButton, prose, select, textArea, textBox } from "./widgets.js";
import { choiceInWords } from "./words.js";

/** @import { SystemField } from "thwack-api" */
/** @import { Attributes, Content } from "./dom.js" */
/**
 * A field as `/api/systems/NAME` describes it: its JSON Schema, with a name and a label. A form may add `suggestions`,
 * and may replace its `default` with what a creature inherits.
 * @typedef {Pick<SystemField, "name" | "label" | "description"> & Partial<SystemField>} Described
 * @typedef {Described & {suggestions?: () => string[]} & Record<string, any>} Field
 * @typedef {(field: Field, value: any, set: (value: unknown) => unknown, attributes: Attributes) => Content} Control
 */

const LONGEST_IN_ONE_COLUMN = 22;

/** A value as one would type it: `energy=3, all=2`. @type {(value: unknown) => string} */
export function typed(value) {
  if (value === undefined || value === null) return "";
  if (Array.isArray(value)) return value.map(typed).join(", ");
  if (typeof value !== "object") return String(value);
  return Object.entries(value)
    .map(([key, item]) => `${key}=${typed(item)}`)
    .join(", ");
}

/** What it holds if left blank. @param {Field} field */
const inherited = (field) => spoken(typed(field.default)).replaceAll("=", " ");
/** @param {unknown} value */
const isTable = (value) => typeof value === "object" && !Array.isArray(value);
/** @param {string} text */
const namesIn = (text) => text.split(",").flatMap((name) => name.trim() || []);
/** @param {string} text */
const unlessBlank = (text) => (text.trim() ? text : undefined);

/**
 * A text box that offers words as it is used, when they are sure to be up to date.
 * @type {(value: unknown, onInput: (text: string) => unknown, words: (() => string[]) | undefined, attributes: Attributes) => Content}
 */
export function suggestingBox(value, onInput, words, attributes) {
  if (!words) return textBox(value, onInput, attributes);
  const list = h("datalist", { id: newId() });
  const onfocus = () =>
    fill(
      list,
      words().map((word) => h("option", { value: word })),
    );
  return [textBox(value, onInput, { list: list.id, onfocus, ...attributes }), list];
}

/** @type {Control} */
export const tick = (field, value, set, attributes) => {
  /** @type {HTMLInputElement} */
  const box = h("input", {
    type: "checkbox",
    checked: value ?? field.default,
    onchange: () => set(box.checked),
    ...attributes,
  });
  return box;
};

/** @type {Control} */
const choice = (field, value, set, attributes) => {
  /** @type {unknown[]} */
  const offered = field.enum ?? [true, false];
  const choices = value === undefined || offered.includes(value) ? offered : [...offered, value]; // A mistake shows too.
  const words = (/** @type {unknown} */ one) =>
    typeof one === "boolean" ? (one ? "yes" : "no") : choiceInWords(field.name, typed(one));
  const options = [
    ...(field.default === undefined ? [["", "–"]] : []),
    ...choices.map((one) => [typed(one), words(one)]),
  ];
  const choose = (/** @type {string} */ text) => set(choices.find((one) => typed(one) === text));
  return select(options, typed(value ?? field.default), choose, attributes);
};

/** @type {Control} */
const choices = (field, value, set, attributes) => {
  const chosen = new Set([value ?? field.default ?? []].flat());
  const toggle = (/** @type {string} */ name) => (/** @type {boolean} */ on) => {
    chosen[on ? "add" : "delete"](name);
    set([...chosen].sort());
  };
  const names = [...new Set([...field.items.enum, ...chosen])];
  return h(
    "div.chips",
    { role: "group", ...attributes },
    names.map((name) => chip(choiceInWords(field.name, name), chosen.has(name), toggle(name))),
  );
};

/** A table whose keys are fixed. @type {Control} */
const entries = (field, value, set, attributes) => {
  const table = new Map(Object.entries(value ?? {}));
  const entry = (/** @type {string} */ key) => (/** @type {string} */ text) => {
    if (text.trim()) table.set(key, text);
    else table.delete(key);
    set(Object.fromEntries(table));
  };
  const box = (/** @type {string} */ key) =>
    h("label", h("small", spoken(key)), textBox(table.get(key), entry(key), { placeholder: field.default?.[key] }));
  const keys = [...new Set([...field.propertyNames.enum, ...table.keys()])];
  return h("div.entries", { role: "group", ...attributes }, keys.map(box));
};

/** `{attack: {bonus: 1}}` is the line `attack.bonus`. @type {(table: object, prefix?: string) => [string, unknown][]} */
const dotted = (table, prefix = "") =>
  Object.entries(table).flatMap(([key, value]) =>
    value && isTable(value) ? dotted(value, `${prefix}${key}.`) : [[prefix + key, value]],
  );

/** A line for each of an effect's changes. @type {Control} */
const statLines = (field, value, set, attributes) => {
  const lines = dotted(value ?? {});
  /** @type {string[][]} */
  const stats = field.stats ?? [];
  const statsWith = (/** @type {string} */ key) =>
    stats.some(([one]) => one === key) ? stats : [[key, spoken(key) || "Choose…"], ...stats];
  const controls = (/** @type {[string, unknown]} */ one) => [
    select(statsWith(one[0]), one[0], (key) => (one[0] = key), { "aria-label": "Stat" }),
    textBox(typed(one[1]), (text) => (one[1] = text), { "aria-label": "Value", placeholder: "value" }),
  ];
  const more = field.name === "add" ? "Add a stat" : "Set a stat";
  return tableRows(field, lines, rowList("", lines, controls, { more, fresh: () => blankLine("") }), set, attributes);
};

/** A line for each name and its amount, such as a counter. A name by itself stands for one of it. @type {Control} */
const amounts = (field, value, set, attributes) => {
  const lines = dotted(typeof value === "string" ? { [value]: 1 } : (value ?? {}));
  const controls = (/** @type {[string, unknown]} */ one) => [
    suggestingBox(spoken(one[0]), (name) => (one[0] = name), field.suggestions, {
      "aria-label": "Name",
      placeholder: field.example || "name",
    }),
    textBox(typed(one[1]), (text) => (one[1] = text), { "aria-label": "How many", class: ["how-many"] }),
  ];
  const rows = rowList("", lines, controls, { more: "Add one", fresh: () => blankLine(1) });
  return tableRows(field, lines, rows, set, attributes);
};

/** @type {(value: unknown) => [string, unknown]} */
const blankLine = (value) => ["", value];

/** @type {(field: Field, lines: [string, unknown][], rows: HTMLElement, set: (value: unknown) => unknown, attributes: Attributes) => Content} */
function tableRows(field, lines, rows, set, attributes) {
  function store() {
    const named = lines.filter(([key]) => key.trim());
    set(named.length ? Object.fromEntries(named) : undefined);
  }
  return storing(h("div", inherited(field) && h("p.muted", inherited(field)), rows), store, attributes);
}

/** A list in order: an item to a line, or all on one line with commas. @type {Control} */
const lines = (field, value, set, attributes) => {
  const written = (/** @type {unknown} */ list) => (Array.isArray(list) ? list.join("\n") : typed(list));
  const onInput = (/** @type {string} */ text) =>
    set(text.includes("\n") && text.trim() ? text.split("\n").filter(unlessBlank) : unlessBlank(text));
  const placeholder = prose(spoken(written(field.default))) || field.example || "One to a line";
  return textArea(written(value), onInput, { placeholder, autocapitalize: "off", spellcheck: "false", ...attributes });
};

/**
 * Names, such as weapons or spells, added one at a time. If the field lets each have details, such as its uses, those
 * are in boxes beside it.
 * @type {Control}
 */
const names = (field, value, set, attributes) => {
  const given = typeof value === "string" ? namesIn(value) : (value ?? field.default ?? []);
  /** @type {Map<string, Record<string, unknown>>} */
  const chosen = new Map(Array.isArray(given) ? given.map((name) => [name, {}]) : Object.entries(given));
  /** @type {[string, Field][]} */
  const details = Object.entries(field.additionalProperties?.properties ?? {});
  const list = h("ul.names");
  const hasDetails = () => [...chosen.values()].some((own) => Object.keys(own ?? {}).length);
  const store = () =>
    set(
      hasDetails() ? Object.fromEntries(chosen) : chosen.size || field.default?.length ? [...chosen.keys()] : undefined,
    );

  /** @type {(name: string, detail: [string, Field]) => HTMLElement} */
  function detailBox(name, [key, { description }]) {
    function onInput(/** @type {string} */ text) {
      const { [key]: _, ...others } = chosen.get(name) ?? {};
      chosen.set(name, text.trim() ? { ...others, [key]: text } : others);
      store();
    }
    return h(
      "label",
      { title: prose(description) },
      h("small", spoken(key)),
      textBox(typed(chosen.get(name)?.[key]), onInput),
    );
  }
  /** @type {(name: string) => HTMLElement} */
  function item(name) {
    const boxes = h("div.entries", { hidden: true });
    const unfold = () =>
      (fill(
        boxes,
        details.map((one) => detailBox(name, one)),
      ).hidden = !boxes.hidden);
    const said = details.length ? typed(chosen.get(name)).replaceAll("=", " ") : "";
    return h(
      "li",
      h("span", spoken(name), said && h("small", ` ${spoken(said)}`)),
      details.length > 0 && iconButton(`Details of ${spoken(name)}`, "edit", unfold),
      iconButton(`Remove ${spoken(name)}`, "close", () => (chosen.delete(name), store(), show())),
      boxes,
    );
  }
  const show = () => fill(list, [...chosen.keys()].map(item));
  function add(/** @type {{target: HTMLInputElement}} */ { target }) {
    const typedNames = namesIn(target.value);
    target.value = "";
    for (const name of typedNames) chosen.set(name, chosen.get(name) ?? {});
    if (typedNames.length) (store(), show());
  }
  // In a form, Enter would send it with the name left out.
  const onkeydown = (/** @type {KeyboardEvent & {target: HTMLInputElement}} */ event) =>
    event.key === "Enter" && event.target.value && (event.preventDefault(), add(event));
  const words = field.suggestions ?? (field.examples && (() => field.examples));
  const box = suggestingBox("", () => {}, words, {
    placeholder: "Type one, and Enter",
    onchange: add,
    onkeydown,
    ...attributes,
  });
  return h("div.name-list", box, show());
};

/** @type {Control} */
const notes = (field, value, set, attributes) =>
  textArea(typed(value), (text) => set(unlessBlank(text)), { placeholder: field.default, ...attributes });

/** Names, each of which keeps the details that it came with, such as what is left of an effect's clock. @type {Control} */
const namesWithDetails = (field, value, set, attributes) => {
  const details = new Map(Object.entries(value));
  const onInput = (/** @type {string} */ text) => {
    set(Object.fromEntries(namesIn(text).map((name) => [name, details.get(name) ?? {}])));
  };
  return suggestingBox([...details.keys()].join(", "), onInput, field.suggestions, attributes);
};

/** @type {Control} */
const text = (field, value, set, attributes) => {
  const words = field.examples ?? field.anyOf?.find((/** @type {Field} */ kind) => kind.enum)?.enum;
  const example = field.type === "array" ? "With commas" : "";
  const holdsNames = field.names_effects || field.items?.type === "string";
  return suggestingBox(
    holdsNames ? spoken(typed(value)) : typed(value),
    (written) => set(unlessBlank(written)),
    field.suggestions ?? (words && (() => words)),
    {
      placeholder: inherited(field) || field.example || example,
      // A phone's number pad has no minus sign.
      inputmode: field.type === "integer" && field.minimum >= 0 ? "numeric" : null,
      ...attributes,
    },
  );
};

/** For fields that every game has. @type {Record<string, Control>} */
const BY_NAME = { tactics, targeting, does: parts, if: conditions, target_if: conditions, short_rest: names };

/**
 * A value of a shape that a control cannot hold, as from a file with a mistake in it, is shown as text.
 * @type {(field: Field, value: unknown) => Control}
 */
export function controlFor(field, value) {
  const isBlank = value === undefined || value === null;
  if (field.long) return notes;
  if (field.common && Object.hasOwn(BY_NAME, field.name) && (isBlank || !isTable(value))) return BY_NAME[field.name];
  if (field.type === "boolean")
    return field.default !== undefined && (isBlank || typeof value === "boolean") ? tick : choice;
  if (field.enum) return choice;
  if (field.items?.enum && (isBlank || Array.isArray(value) || field.items.enum.includes(value))) return choices;
  if (field.propertyNames?.enum && (isBlank || isTable(value))) return entries;
  if (field.common && field.name === "spends" && (isBlank || isTable(value) || /^[^=,\d]+$/.test(typed(value))))
    return amounts;
  if (field.type === "object" && field.additionalProperties?.type !== "object" && (isBlank || isTable(value)))
    return field.additionalProperties ? amounts : statLines;
  if (
    field.additionalProperties?.properties ||
    (field.common && field.name === "features") ||
    (field.items?.type === "string" && !field.common && !field.uniqueItems)
  )
    return names;
  if (field.additionalProperties?.type === "object" && !isBlank && isTable(value)) return namesWithDetails;
  const isList = [field.type].flat().includes("array") && !field.uniqueItems && !field.additionalProperties;
  return isList && field.items?.type !== "integer" ? lines : text;
}

/** @param {Control} control */
export const takesWholeRow = (control) => [choices, entries, notes, tactics, conditions].includes(control);
/** @type {(control: Control, value: unknown) => boolean} */
export const takesTwoColumns = (control, value) =>
  [statLines, amounts, lines, names, parts, targeting].includes(control) ||
  (control === text && typed(value).length > LONGEST_IN_ONE_COLUMN);
