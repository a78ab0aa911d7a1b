// Renaming, deleting or adding something, together with every field that refers to it by name.

import { changed, fold, freeName, isSame, isTable, tableAt, valueAt } from "./changes.js";

/** @import { System } from "../common/systems.js" */
/** @import { Change, Table } from "./changes.js" */
/** @typedef {(text: string) => string} Rewrite */

/** @type {(value: unknown, rewrite: Rewrite) => unknown} */
function inEachItem(value, rewrite) {
  if (Array.isArray(value)) return value.map((item) => rewrite(String(item)));
  if (isTable(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [rewrite(key), item]));
  if (typeof value !== "string") return value;
  const whole = rewrite(value);
  return whole !== value ? whole : value.replace(/[^,\s][^,]*/g, rewrite);
}

/** The names of a creature's features, however they are written. @type {(fields: Table) => string[]} */
export const featuresOf = (fields) =>
  isTable(fields?.features)
    ? Object.keys(fields.features)
    : [fields?.features ?? []].flat().flatMap((text) => String(text).split(/\s*,\s*/));

/** The creature called `name`, and each that is like it, however far removed. @type {(roster: Table, name: string) => string[]} */
function withLikenesses(roster, name) {
  const found = new Set([name]);
  const creatures = Object.entries(tableAt(roster, "creatures"));
  for (const one of found)
    for (const [other, fields] of creatures) if (fold(fields?.like ?? "") === fold(one)) found.add(other);
  return [...found];
}

/** The path of each of a creature's attacks or actions. @type {(roster: Table, creature: string, part: string) => string[][]} */
const pathsOf = (roster, creature, part) =>
  Object.keys(tableAt(roster, "creatures", creature, part)).map((name) => ["creatures", creature, part, name]);

/** The paths of the fields that can hold the name of an effect. @type {(system: System, roster: Table) => string[][]} */
function namingEffects(system, roster) {
  /** @type {(fields: System["creature"], path: string[]) => string[][]} */
  const within = (fields, path) =>
    fields
      .filter((field) => field.names_effects)
      .flatMap(({ name, fields: inner }) => (inner ? within(inner, [...path, name]) : [[...path, name]]));
  return [
    ...["effects", "features"].flatMap((part) =>
      Object.keys(tableAt(roster, part)).flatMap((name) => within(system.effect, [part, name])),
    ),
    ...Object.keys(tableAt(roster, "creatures")).flatMap((name) => [
      ["creatures", name, "effects"],
      ...within(system.creature, ["creatures", name]),
      ...pathsOf(roster, name, "attacks").flatMap((path) => within(system.attack, path)),
      ...pathsOf(roster, name, "actions").flatMap((path) => within(system.creature_action, path)),
    ]),
  ];
}

/**
 * The changes that give the creature, attack, action or effect at `path` a new name. Paths start inside the roster.
 * @type {(system: System, roster: Table, path: string[], name: string) => Change[]}
 */
export function renaming(system, roster, path, name) {
  const old = path[path.length - 1];
  /** @type {Rewrite} */
  const plain = (text) => (fold(text) === fold(old) ? name : text);
  /** @type {Rewrite} */
  function inTactic(text) {
    const [, head = "", condition = ""] = text.match(/^(.*?)( if .*)?$/i) ?? [];
    return fold(text) === fold(old)
      ? name
      : (fold(head) === fold(old) ? name : head.split(" or ").map(plain).join(" or ")) + condition;
  }
  /** @type {(paths: string[][], rewrite?: Rewrite) => Change[]} */
  const rewritten = (paths, rewrite = plain) =>
    paths
      .map((at) => ({ path: at, value: inEachItem(valueAt(roster, at), rewrite), was: valueAt(roster, at) }))
      .filter(({ value, was }) => !isSame(value, was));

  if (path[0] === "effects") return [...rewritten(namingEffects(system, roster)), { path, rename: name }];
  if (path[0] === "features") {
    const owners = Object.keys(tableAt(roster, "creatures"));
    const inField = (/** @type {string} */ field) => owners.map((owner) => ["creatures", owner, field]);
    const named = rewritten([...inField("features"), ...inField("short_rest")]);
    return [...named, ...rewritten(inField("tactics"), inTactic), { path, rename: name }];
  }
  if (path.length === 2) {
    // One that is like its own name is like the bestiary's monster, which keeps that name.
    const others = Object.keys(tableAt(roster, "creatures")).filter((other) => other !== old);
    return [
      ...rewritten(others.flatMap((other) => ["like", "targeting"].map((field) => ["creatures", other, field]))),
      { path, rename: name },
    ];
  }
  const heirs = withLikenesses(roster, path[1]);
  // A feature that others have too may mean their attack of that name.
  const holders = (/** @type {string} */ feature) =>
    Object.entries(tableAt(roster, "creatures")).flatMap(([owner, fields]) =>
      featuresOf(fields).map(fold).includes(fold(feature)) ? owner : [],
    );
  const ownFeatures = Object.keys(tableAt(roster, "features")).filter(
    (one) => holders(one).length && holders(one).every((owner) => heirs.includes(owner)),
  );
  const inFeatures = rewritten(ownFeatures.map((feature) => ["features", feature, "does"]));
  return heirs.flatMap((creature) => [
    ...(creature === path[1] ? inFeatures : []),
    ...rewritten([["creatures", creature, "tactics"]], inTactic),
    ...rewritten([
      ["creatures", creature, "short_rest"],
      ["creatures", creature, "used_up"],
      ...pathsOf(roster, creature, "actions").map((at) => [...at, "does"]),
    ]),
    { path: ["creatures", creature, path[2], old], rename: name },
  ]);
}

/** A creature's `own` fields, with those that it takes from `base` written in. @type {(base: Table, own: Table) => Table} */
function inheriting({ count: _, like, ...base }, { like: __, ...own }) {
  /** What something spends is one price, so it is never mixed. @type {(under: Table, over: Table) => Table} */
  const mixed = (under, over) =>
    Object.fromEntries(
      Object.entries({ ...under, ...over }).map(([key, value]) => [
        key,
        isTable(value) && key !== "spends" ? mixed(tableAt(under, key), value) : value,
      ]),
    );
  return { ...(like !== undefined && { like }), ...mixed(base, own) };
}

/** The changes that delete what is at `path`. Creatures that are like it keep what they had from it. @type {(roster: Table, path: string[]) => Change[]} */
export function removing(roster, path) {
  const isHeir = (/** @type {[string, Table]} */ [name, fields]) =>
    path.join() === `creatures,${path[1]}` && name !== path[1] && fold(fields?.like ?? "") === fold(path[1]);
  const heirs = Object.entries(tableAt(roster, "creatures")).filter(isHeir);
  const base = tableAt(roster, ...path);
  return [
    ...heirs.map(([name, own]) => ({ path: ["creatures", name], value: inheriting(base, own), was: own })),
    { path },
  ];
}

/**
 * The changes that add everything in `given`, the creatures last. What would take a name that is in use gets another,
 * in every field that refers to it.
 * @type {(system: System, roster: Table, given: Table) => Change[]}
 */
export function adding(system, roster, given) {
  /** @type {(part: string, name: string) => boolean} */
  const isKnown = (part, name) =>
    part !== "creatures" && isSame(valueAt(roster, [part, name]), valueAt(given, [part, name]));
  const parts = ["effects", "features", "creatures"];
  const newIn = (/** @type {string} */ part) =>
    Object.keys(tableAt(given, part)).filter((name) => !isKnown(part, name));
  for (const part of parts) {
    const taken = Object.keys(tableAt(roster, part));
    for (const name of newIn(part).filter((one) => taken.map(fold).includes(fold(one)))) {
      const free = freeName([...taken, ...Object.keys(given[part])], name);
      given = renaming(system, given, [part, name], free).reduce(changed, given);
    }
  }
  return parts.flatMap((part) => newIn(part).map((name) => ({ path: [part, name], add: given[part][name] })));
}
