// The form for one of a system's own actions, such as damage or a saving throw, on any page.

import { actionForm } from "../common/dialogs.js";
import { h, titled } from "../common/dom.js";
import { fieldGrid, orDefault } from "../common/fields.js";
import { labelled, pairs, prose, select } from "../common/widgets.js";

/** @import { Field } from "../common/controls.js" */
/** @import { Content } from "../common/dom.js" */
/** @import { Send } from "./shapes.js" */
/** @typedef {import("thwack-api").SystemAction} Action */

/** @type {Field} */
const HAZARD_TYPE = {
  name: "type",
  label: "Type",
  description: "Such as fire. With one, defences apply.",
};

/**
 * Fields whose edits gather in `changes`.
 * @type {(fields: Field[], values: Record<string, unknown>, changes: Record<string, unknown>, terse?: boolean) => HTMLElement}
 */
export const editor = (fields, values, changes, terse) =>
  fieldGrid(fields, values, (name, value) => (changes[name] = orDefault(fields, name, value)), { terse });

/**
 * @param {Send} send
 * @param {Action} action
 * @param {string[]} names Who takes it.
 * @param {string[]} others Those that it could be taken on.
 * @param {Content} [more]
 */
export function systemActionForm(send, action, names, others, more) {
  const takesType = action.name === "damage" && !action.options.some(({ name }) => name === "type");
  // An amount may be dice, so it needs a keyboard with letters.
  const amount = action.options.filter(({ name }) => name === "amount").map((one) => ({ ...one, minimum: undefined }));
  const fields = [
    ...amount,
    ...(takesType ? [HAZARD_TYPE] : []),
    ...action.options.filter(({ name }) => name !== "amount"),
  ];
  /** @type {Record<string, unknown>} */
  const changes = {};
  let target = names[0];
  const isAimed = action.on_others && names.length === 1;
  const options = () => Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== null));
  return actionForm(
    titled(action.name),
    () => send("act", { action: action.name, name: names, target: isAimed ? target : undefined, options: options() }),
    h("p.muted", prose(action.about)),
    isAimed &&
      labelled(
        "On",
        select(pairs(others), target, (chosen) => (target = chosen)),
      ),
    editor(fields, {}, changes),
    more,
  );
}
