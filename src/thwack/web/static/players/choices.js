// What a player chooses for one use: the options that the game leaves to its user, and an amount from a pool.

import { h, spoken } from "../common/dom.js";
import { Problem } from "../common/server.js";
import { chip, group, labelled, prose, select, textBox } from "../common/widgets.js";

/** @import { Choice, Offer } from "thwack-api" */
/** @import { Field } from "../common/controls.js" */

/**
 * Its `changes()` go in a command's `set`.
 * @type {(offer: Offer, fields: Field[]) => {element: unknown, changes: () => object}}
 */
export function choicesFor({ choices, pool }, fields) {
  /** @type {Record<string, unknown>} */
  const chosen = {};
  const isTick = (/** @type {Choice} */ { values }) => values.length === 1 && typeof values[0] === "boolean";
  const fieldOf = (/** @type {string} */ name) => /** @type {Field} */ (fields.find((field) => field.name === name));

  /** @param {Choice} choice */
  function tick({ name, values: [value] }) {
    const { label, description } = fieldOf(name);
    const words = value ? label : `Not ${label.toLowerCase()}`;
    return chip(words, false, (on) => (chosen[name] = on ? value : undefined), { title: prose(description) });
  }

  /** @param {Choice} choice */
  function picker({ name, values }) {
    const options = [["", "as usual"], ...values.map((value) => [String(value), spoken(String(value))])];
    const choose = (/** @type {string} */ text) => (chosen[name] = values.find((value) => String(value) === text));
    const { label } = fieldOf(name);
    return labelled(label, select(options, "", choose, { "aria-label": label }));
  }

  const amount = textBox("", () => {}, { inputmode: "numeric", "aria-label": "Amount", placeholder: `1 to ${pool}` });
  function changes() {
    if (!pool) return chosen;
    const heal = Number(amount.value);
    if (Number.isInteger(heal) && heal >= 1 && heal <= pool) return { heal };
    throw new Problem({ error: `Give an amount from 1 to ${pool}.` });
  }
  const [ticks, others] = [choices.filter(isTick), choices.filter((one) => !isTick(one))];
  const element = [
    Boolean(pool) && labelled("Amount", amount),
    others.length > 0 && h("div.fields.pairs", others.map(picker)),
    ticks.length > 0 && group("With", ticks.map(tick)),
  ];
  return { element, changes };
}
