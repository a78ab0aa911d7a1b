// What each system declares: its fields, rolls, actions and rules. Every form is made from this.

import { spoken } from "./dom.js";
import { at, call } from "./server.js";

/** @import { ListedSystem, SystemDescription, SystemField } from "thwack-api" */
/**
 * The API leaves the keys of a field's JSON Schema, and of a roster, undescribed.
 * @typedef {SystemField & Record<string, any>} Field
 * @typedef {"creature" | "attack" | "creature_action" | "effect" | "house" | "field"} Records
 * @typedef {Omit<SystemDescription, Records | "starter"> & Record<Records, Field[]> & {starter: Record<string, any>}} System
 */

const known = new Map();

/** @param {string} address */
async function once(address) {
  if (!known.has(address)) known.set(address, await call(address));
  return known.get(address);
}

/** @returns {Promise<ListedSystem[]>} */
export const allSystems = () => once("/api/systems");
/** @type {(name: string) => Promise<System>} */
export const systemNamed = (name) => once(at`/api/systems/${name}`);

/** `name` is a system's, and may go on to name another of its starters after a colon. @param {string} name */
export async function starterOf(name) {
  const [system, which] = name.split(":");
  const { starter } = await (which ? once(at`/api/systems/${system}?starter=${which}`) : systemNamed(system));
  return structuredClone(starter);
}

/** `[key, label]` for each stat that an effect or a feature can change. @param {System} system */
export function statsOf({ creature, attack }) {
  /** @type {(fields: Field[], prefix: string, whose: string) => string[][]} */
  const listed = (fields, prefix, whose) =>
    fields
      .filter(
        (field) =>
          !field.state &&
          !field.long &&
          (!field.common || field.name === "speed") &&
          !field.group.startsWith("Character"),
      )
      .toSorted((one, other) => Number(other.needed) - Number(one.needed) || one.label.localeCompare(other.label))
      .flatMap(({ name, label, propertyNames }) => [
        [prefix + name, whose + label],
        ...(propertyNames?.enum ?? []).map((/** @type {string} */ key) => [
          `${prefix}${name}.${key}`,
          `${whose}${label}: ${spoken(key)}`,
        ]),
      ]);
  return [...listed(creature, "", ""), ...listed(attack, "attack.", "Its attacks: ")];
}
