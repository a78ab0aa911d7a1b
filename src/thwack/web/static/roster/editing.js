// What the editor's forms share: the roster, what the server has found in it, and the ways to change it.

import { spoken } from "../common/dom.js";
import { Source } from "../common/source.js";
import { fold, freeName, likeMonster, tableAt } from "./changes.js";
import { adding, featuresOf, removing, renaming } from "./references.js";

/** @import * as Api from "thwack-api" */
/** @import { Field } from "../common/controls.js" */
/** @import { System } from "../common/systems.js" */
/** @import { Change, Table } from "./changes.js" */
/** @import { Draft } from "./draft.js" */
/**
 * `inherited` is for the creature called `heir`.
 * @typedef {Pick<Api.Findings, "problems"> & {blanks: {path: string[]}[], inherited: Table, heir?: string}} Findings
 */

/** Every path here starts inside the roster. */
export class Editing {
  /** @type {Source<Findings>} */
  found = new Source(/** @type {Findings} */ ({ problems: [], blanks: [], inherited: {} }));

  /**
   * @param {Draft} draft
   * @param {System} system
   * @param {AbortSignal} signal Aborted when the editor is left.
   */
  constructor(draft, system, signal) {
    this.draft = draft;
    this.system = system;
    this.signal = signal;
  }

  get roster() {
    return this.draft.value.roster;
  }

  get findings() {
    return this.found.value;
  }

  /** @param {string[]} path */
  namesAt = (path) => Object.keys(tableAt(this.roster, ...path));

  /** @param {string[]} path */
  inheritedAt = ([part, name, ...rest]) =>
    part === "creatures" && name === this.findings.heir ? tableAt(this.findings.inherited, ...rest) : {};

  /** @type {(label: string, ...changes: Change[]) => void} */
  edit = (label, ...changes) =>
    this.draft.edit(label, ...changes.map((change) => ({ ...change, path: ["roster", ...change.path] })));

  /** The names that one at `within` may not take. Attacks and actions share theirs. @param {string[]} within */
  takenAt(within) {
    const places = within.length > 1 ? ["attacks", "actions"].map((part) => [...within.slice(0, 2), part]) : [within];
    return places.flatMap((place) => [...this.namesAt(place), ...Object.keys(this.inheritedAt(place))]);
  }

  /** Returns the name that it was given. @type {(within: string[], wanted: string, value: unknown, after?: string) => string} */
  add(within, wanted, value, after) {
    const name = freeName(this.takenAt(within), wanted);
    this.edit(`Add ${name}`, { path: [...within, name], add: value, after });
    return name;
  }

  /** Add a roster's creatures, and what they need, as one step. Returns the first one's name. @param {Table} given */
  addAll(given) {
    const changes = adding(this.system, this.roster, given).map(({ path, add }) => ({
      path,
      add: path[0] === "creatures" ? { side: this.usualSide({ ofPlayers: false }), ...Object(add) } : add,
    }));
    const names = changes.flatMap(({ path: [part, name] }) => (part === "creatures" ? name : []));
    this.edit(`Add ${names.length > 1 ? `${names.length} creatures` : names[0]}`, ...changes);
    return names[0];
  }

  /** @param {Table} fields A creature's. */
  isCharacter = (fields) => fields?.character ?? this.system.players_sides.includes(fold(fields?.side ?? ""));

  /** The side that a new character, or a new foe, joins. @param {{ofPlayers: boolean}} which */
  usualSide({ ofPlayers }) {
    const sides = Object.values(tableAt(this.roster, "creatures")).map((fields) => fields?.side);
    const hasPlayers = sides.some((side) => this.isCharacter({ side }));
    const found = sides.find((side) => side && this.isCharacter({ side }) === ofPlayers);
    return (hasPlayers && found) || (ofPlayers ? "party" : "foes");
  }

  /** Returns the copy's name. That of a creature is one creature. @param {string[]} path */
  copy(path) {
    const [name, own] = [path[path.length - 1], { ...tableAt(this.roster, ...path) }];
    if (path.length === 2 && path[0] === "creatures") delete own.count;
    // Like its own name, it is like the bestiary's monster. Its copy would be like it instead.
    const isMonster = this.system.has_bestiary && fold(own.like ?? "") === fold(name);
    return this.add(path.slice(0, -1), name, { ...own, ...(isMonster && likeMonster(name)) }, name);
  }

  /** @param {string[]} path */
  remove = (path) => this.edit(`Delete ${path.at(-1)}`, ...removing(this.roster, path));

  /** @type {(path: string[], name: string) => void} */
  rename(path, name) {
    // A name is finished by pressing elsewhere. If its warnings went until the next check, that would move from under the press.
    for (const found of [...this.findings.problems, ...this.findings.blanks])
      if (path.every((key, place) => fold(found.path[place]) === fold(key))) found.path[path.length - 1] = name;
    this.edit(`Rename ${path.at(-1)} to ${name}`, ...renaming(this.system, this.roster, path, name));
  }

  /** The names that a field of the record at `path` is likely to hold. @type {(field: Field, path: string[]) => (() => string[]) | undefined} */
  suggestionsFor(field, path) {
    const { system } = this;
    const creatures = () => Object.entries(tableAt(this.roster, "creatures"));
    const effects = () => [...this.namesAt(["effects"]), ...system.effects].map(spoken);
    const others = () => creatures().flatMap(([name]) => (fold(name) === fold(path[1]) ? [] : name));
    /** A feature or an effect may come to anyone. @param {string[]} parts */
    const owned = (...parts) => {
      const owners = path[0] === "creatures" ? [path[1]] : creatures().map(([name]) => name);
      const places = owners.flatMap((name) => parts.map((part) => ["creatures", name, part]));
      return [...new Set(places.flatMap((place) => [...Object.keys(this.inheritedAt(place)), ...this.namesAt(place)]))];
    };
    const [counters, usable] = [() => owned("counters"), () => owned("attacks", "actions")];
    if (field.names_effects && !field.fields) return effects;
    /** @type {Record<string, () => string[]>} */
    const byName = {
      effects,
      needs: effects,
      features: () => [...this.namesAt(["features"]), ...system.features].map(spoken),
      side: () => [...new Set(creatures().flatMap(([, fields]) => fields?.side ?? []))],
      like: others,
      spends: counters,
      used_up: () => [...counters(), ...usable()],
      short_rest: () => [...counters(), ...usable()],
      does: () => usable().filter((name) => name !== path[3]),
      tactics: () => [...usable(), ...featuresOf(tableAt(this.roster, ...path))],
      targeting: others,
    };
    return field.common ? byName[field.name] : undefined;
  }
}
