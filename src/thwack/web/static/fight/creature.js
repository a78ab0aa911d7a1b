// Everything that the game master can do to one creature, or to several at once.

import { typed } from "../common/controls.js";
import { actionForm, tabbed } from "../common/dialogs.js";
import { allIn, fill, h, newId, spoken, titled } from "../common/dom.js";
import { firstOf } from "../common/fields.js";
import { chip, dialog, folded, group, labelled, select, textBox } from "../common/widgets.js";
import { editor, systemActionForm } from "./actions.js";
import { effectsTab } from "./effects.js";
import { diceChip } from "./settings.js";

/** @import { Field } from "../common/controls.js" */
/** @import { Action } from "./actions.js" */
/** @import { Send } from "./shapes.js" */
/** @import { Table } from "./table.js" */
/** @typedef {readonly [string, () => HTMLElement]} Tab */

/** These have tabs of their own, or mean nothing once a creature is in a fight. */
const NOT_EDITED = ["effects", "used_up", "hidden", "count"];
const MOST_NAMES = 4;

/**
 * @param {Table} table
 * @param {string[]} names
 * @param {string} first The tab to open.
 */
export function creatureDialog(table, names, first) {
  const [{ system, view }, send] = [table, table.forDialog()];
  const card = view.cards[names[0]];
  const edits = new Edits(send, names[0]);
  /** @type {(action: Action) => Tab} */
  const actionTab = (action) => [
    titled(action.name),
    () => systemActionForm(send, action, names, view.order, h("div.chips", diceChip())),
  ];
  /** @type {(Tab | false)[]} */
  const usual = [
    ...system.actions.slice(0, 2).map(actionTab),
    ["Effects", () => effectsTab(table, send, names)],
    names.length === 1 && Boolean(card.limited?.length) && ["Counters", () => countersTab(table, edits)],
    names.length === 1 && ["Edit", () => editTab(table, edits)],
  ];
  /** @type {Tab[]} */
  const others = [
    ["Hide or reveal", () => secrecyTab(table, send, names)],
    ...system.actions.slice(2).map(actionTab),
    [
      "Remove",
      () => actionForm("Remove from the fight", () => send("remove", { names }), h("p.muted", "Undo brings it back.")),
    ],
  ];
  const inSight = usual.filter((tab) => tab !== false);
  const [radios, body] = tabbed([...inSight, ...others], { first, inSight: inSight.length, keepsTyping: true });
  const title = names.length > MOST_NAMES ? `${names.length} creatures` : names.join(", ");
  const about = names.length === 1 ? card.summary : names.length > MOST_NAMES && names.join(", ");
  dialog(title, about && h("p.muted.clamped", about), radios, body);
  allIn(body, "input[type=text]")[0]?.focus();
}

/** What has been typed in any tab, for one creature. Any Save sends it all, as one action. */
class Edits {
  /** @type {Map<string, Record<string, unknown>>} */
  #byPrefix = new Map();
  #send;
  /** @type {HTMLElement[]} */
  #forms = [];

  /**
   * @param {Send} send
   * @param {string} name
   */
  constructor(send, name) {
    this.#send = send;
    this.name = name;
  }

  /** Where the changes to the keys under `prefix` gather. @param {string} prefix */
  under(prefix) {
    const changes = this.#byPrefix.get(prefix) ?? {};
    this.#byPrefix.set(prefix, changes);
    return changes;
  }

  /** @param {HTMLElement} content */
  form(content) {
    this.#forms.push(actionForm("Save", this.#save, content));
    return this.#forms[this.#forms.length - 1];
  }

  #save = async () => {
    const changes = [...this.#byPrefix].flatMap(([prefix, own]) =>
      Object.entries(own).map(([key, value]) => [prefix + key, value]),
    );
    if (changes.length) await this.#send("edit", { names: [this.name], changes: Object.fromEntries(changes) });
    for (const form of this.#forms) delete form.dataset.typed;
    for (const own of this.#byPrefix.values()) Object.keys(own).forEach((key) => delete own[key]);
  };
}

/** @type {(field: Field, values: Record<string, unknown>) => boolean} */
const isUsed = (field, values) =>
  (field.state && field.type !== "boolean") ||
  field.long ||
  typed(values[field.name] ?? field.default) !== typed(field.default);

/** @type {(table: Table, edits: Edits) => HTMLElement} */
function editTab({ system, view, sheet: sheetOf }, edits) {
  const usable = () => view.cards[edits.name].offers.map(({ name }) => name);
  /** @type {Record<string, () => string[]>} */
  const suggestions = { tactics: usable, does: usable, targeting: () => view.order };
  const body = h("div.stack");
  /** @type {(fields: Field[], values: any, prefix: string) => () => HTMLElement} */
  const part = (fields, values, prefix) => () => {
    const grid = (/** @type {Field[]} */ some) =>
      editor(
        some.map((one) => ({ ...one, suggestions: suggestions[one.name] })),
        values,
        edits.under(prefix),
        true,
      );
    const [used, others] = [fields.filter((one) => isUsed(one, values)), fields.filter((one) => !isUsed(one, values))];
    return h("div.stack", grid(used), others.length > 0 && folded("More fields", grid(others)));
  };
  sheetOf(edits.name).then((sheet) => {
    const own = system.creature.filter(({ name }) => !NOT_EDITED.includes(name));
    const partsIn = (/** @type {string} */ key, /** @type {Field[]} */ fields) =>
      Object.entries(sheet[key] ?? {}).map(([name, values]) => ({
        name,
        make: part(fields, values, `${key}.${name}.`),
      }));
    const stateFirst = firstOf(own, ({ state }) => state);
    const parts = [
      { name: "Its own fields", make: part(stateFirst, sheet, "") },
      ...partsIn("attacks", system.attack),
      ...partsIn("actions", system.creature_action),
    ];
    /** @type {HTMLElement[]} */
    const made = [];
    const shown = h("div");
    const show = (/** @type {string} */ place) => fill(shown, (made[Number(place)] ??= parts[Number(place)].make()));
    const choices = parts.map(({ name }, place) => [String(place), name]);
    fill(body, parts.length > 1 && select(choices, "0", show, { "aria-label": "What to edit" }), show("0"));
    if (document.activeElement?.matches("dialog, button, [type=radio]")) allIn(shown, "input[type=text]")[0]?.focus();
  });
  return edits.form(body);
}

/** @type {(table: Table, edits: Edits) => HTMLElement} */
function countersTab({ view }, edits) {
  const boxes = view.cards[edits.name].limited?.map(({ part, name, left, most }) =>
    labelled(
      titled(spoken(name)),
      textBox(left, (text) => (edits.under(`${part}.`)[name] = text), { inputmode: "numeric" }),
      `left of ${most}`,
    ),
  );
  return edits.form(h("div.fields", boxes));
}

/** @type {(table: Table, send: Send, names: string[]) => HTMLElement} */
function secrecyTab({ view }, send, names) {
  const { hidden, unseen } = view.cards[names[0]];
  const [name, levels] = [newId(), { Everything: false, "No numbers": true, Nothing: "unseen" }];
  /** @type {boolean | string} */
  let level = unseen ? "unseen" : hidden;
  const radios = Object.entries(levels).map(([label, value]) =>
    chip(label, value === level, () => (level = value), { type: "radio", name }),
  );
  return actionForm(
    "Save",
    () => send("edit", { names, changes: { hidden: level } }),
    group("Players see", radios),
    h("p.muted", "With Nothing it is unseen, until it attacks. Players never see notes."),
  );
}
