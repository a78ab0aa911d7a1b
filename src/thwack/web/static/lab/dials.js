// The fields that a question can vary, each with its key, its declaration and its value in the roster.

import { spoken } from "../common/dom.js";

function dialsOf(group, prefix, fields, values = {}) {
  return fields.flatMap((field) => {
    const dial = (name, schema, value) => ({ group, key: `${prefix}.${name}`, label: spoken(name), schema, value });
    if (field.type !== "object") return [dial(field.name, field, values[field.name] ?? field.default)];
    const table = typeof values[field.name] === "object" ? values[field.name] : {};
    return (field.propertyNames?.enum ?? Object.keys(table)).map((key) =>
      dial(`${field.name}.${key}`, field.additionalProperties, table[key]),
    );
  });
}

export function attackDials({ system, roster }, { attacker, using, target }) {
  const { creatures } = roster;
  return [
    ...dialsOf("attack", "attack", system.attack, creatures[attacker]?.attacks?.[using]),
    ...dialsOf("target", "target", system.creature, creatures[target]),
    ...dialsOf("attacker", "attacker", system.creature, creatures[attacker]),
    ...dialsOf("house rule", "house", system.house, roster.house),
  ];
}

export function battleDials({ system, roster }, names) {
  const own = (name) => [
    ...dialsOf(name, name, system.creature, roster.creatures[name]),
    ...Object.entries(roster.creatures[name]?.attacks ?? {}).flatMap(([attack, values]) =>
      dialsOf(`${name}’s ${attack}`, `${name}.attacks.${attack}`, system.attack, values),
    ),
  ];
  return [...names.flatMap(own), ...dialsOf("house rule", "house", system.house, roster.house)];
}

/** A range round a dial's own value, as a start. A choice or a flag needs none: empty means all of its values. */
export function rangeFor({ schema, value }) {
  if (schema.enum || schema.type === "boolean") return "";
  const [, digits = "0", rest = ""] = String(value ?? "").match(/^(-?\d+)(.*)$/) ?? [];
  const [now, reach] = [Number(digits), rest ? 3 : Math.max(5, Math.round(Number(digits) / 2))];
  const low = Math.max(now - reach, rest ? 1 : (schema.minimum ?? -Infinity));
  const high = Math.min(now + reach, schema.maximum ?? Infinity);
  const step = Math.ceil((high - low) / 30);
  return `${low}${rest}..${high}${rest}${step > 1 ? `:${step}` : ""}`;
}

/** The dial of `owner` that designers most often turn: its hit points, or else the first field that rules need. */
export function usualDial(dials, owner, { creature }) {
  const wanted = [
    ...creature.map((field) => field.out_of),
    ...creature.filter((field) => field.needed).map((field) => field.name),
  ];
  const found = wanted.map((name) => dials.find(({ key, value }) => key === `${owner}.${name}` && value !== undefined));
  return found.find(Boolean) ?? dials[0];
}
