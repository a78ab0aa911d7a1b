// The fields that a question can vary, each with its key, its declaration and its value in the roster.

import { spoken } from "../common/dom.js";
import { tableAt, valueAt } from "../roster/changes.js";

/** @import { Field } from "../common/controls.js" */
/** @import { Subject } from "./subject.js" */
/**
 * @typedef {object} Dial
 * @property {string} key As the server knows it.
 * @property {string} group
 * @property {string} label
 * @property {Record<string, any>} schema
 * @property {unknown} value
 * @property {boolean} isUsed Whether the roster gives it a value.
 * @property {string[]} path Of its field, in the roster.
 * @property {string} [entry] Its key in that field, if that is a table.
 */

/** Of the fields that every system has, those that are worth varying. */
const COMMON = ["count", "counters", "legendary", "targeting", "uses", "recharge", "targets"];
const FOR_EFFECTS = "For effects";

/** @param {Field} field */
const isList = (field) => [field.type].flat().includes("array");

/** @type {(subject: Subject, group: string, prefix: string, fields: Field[], record: string[]) => Dial[]} */
function dialsOf({ roster }, group, prefix, fields, record) {
  const offered = fields.filter(
    (field) =>
      !field.long &&
      !field.fields &&
      field.group !== FOR_EFFECTS &&
      !isList(field) &&
      (!field.common || COMMON.includes(field.name)),
  );
  return offered.flatMap(
    /** @returns {Dial | Dial[]} */ (field) => {
      const path = [...record, field.name];
      const whole = { group, path, key: `${prefix}.${field.name}`, label: field.label };
      const value = valueAt(roster, path);
      const isUsed = value !== undefined || field.name === "count";
      if (field.type !== "object") return { ...whole, schema: field, value: value ?? field.default, isUsed };
      /** @type {string[]} */
      const entries = field.propertyNames?.enum ?? Object.keys(tableAt(roster, ...path));
      return entries.map((entry) => ({
        ...whole,
        entry,
        key: `${whole.key}.${entry}`,
        label: `${whole.label}: ${spoken(entry)}`,
        schema: field.additionalProperties,
        value: valueAt(value, [entry]),
        isUsed: valueAt(value, [entry]) !== undefined,
      }));
    },
  );
}

/** @param {Subject} subject */
const houseDials = (subject) => dialsOf(subject, "house rules", "house", subject.system.house, ["house"]);

/** @type {(subject: Subject, aim: Record<string, string>) => Dial[]} */
export function attackDials(subject, { attacker, using, target }) {
  const { system, roster } = subject;
  const own = system.creature.filter((field) => !field.common);
  const path = ["creatures", attacker, "attacks", using];
  return [
    ...(valueAt(roster, path) ? dialsOf(subject, "attack", "attack", system.attack, path) : []),
    ...dialsOf(subject, "target", "target", own, ["creatures", target]),
    ...dialsOf(subject, "attacker", "attacker", own, ["creatures", attacker]),
    ...houseDials(subject),
  ];
}

/** @type {(subject: Subject, names: string[]) => Dial[]} */
export function battleDials(subject, names) {
  const { system, roster } = subject;
  const own = (/** @type {string} */ name) => [
    ...dialsOf(subject, name, name, system.creature, ["creatures", name]),
    ...Object.keys(tableAt(roster, "creatures", name, "attacks")).flatMap((attack) =>
      dialsOf(subject, `${name}’s ${spoken(attack)}`, `${name}.attacks.${attack}`, system.attack, [
        "creatures",
        name,
        "attacks",
        attack,
      ]),
    ),
  ];
  return [...names.flatMap(own), ...houseDials(subject)];
}

/** A range round a dial's own value, as a start. A choice or a flag needs none: empty means all of its values. @param {Dial} dial */
export function rangeFor({ schema, value }) {
  if (schema.enum || schema.anyOf?.[0].enum || schema.type === "boolean") return "";
  const [, digits = "0", rest = ""] = String(value ?? "").match(/^(-?\d+)(.*)$/) ?? [];
  const [now, reach] = [Number(digits), rest ? 3 : Math.max(5, Math.round(Number(digits) / 2))];
  const low = Math.max(now - reach, rest || schema.name === "count" ? 1 : (schema.minimum ?? -Infinity));
  const high = Math.min(now + reach, schema.maximum ?? Infinity);
  const step = Math.ceil((high - low) / 30);
  return `${low}${rest}..${high}${rest}${step > 1 ? `:${step}` : ""}`;
}

/**
 * The dial of `owner` that designers most often turn: its hit points, or else the first field that rules need.
 * @type {(dials: Dial[], owner: string, subject: Subject) => Dial}
 */
export function usualDial(dials, owner, { system: { creature } }) {
  const wanted = [
    ...creature.map((field) => field.out_of),
    ...creature.filter((field) => field.needed).map((field) => field.name),
  ];
  const found = wanted.map((name) => dials.find(({ key, value }) => key === `${owner}.${name}` && value !== undefined));
  return found.find(Boolean) ?? dials[0];
}
