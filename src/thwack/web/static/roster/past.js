// What a roster remembers of renaming and deleting. An edit from a page that had not heard of those still finds its
// creature, and a deleted creature can come back by itself.

import { changed, isSame, tableAt, valueAt } from "./changes.js";

/** @import { Change, Table } from "./changes.js" */
/** @typedef {{path: string[], value: unknown, after?: string}} Deleted */
/** @typedef {{renamed?: {part: string, from: string, to: string}[], deleted?: Deleted[]}} Past */
/** @typedef {{past?: Past}} Remembering */

const MOST = { renamed: 200, deleted: 30 };
/** The tables that hold things with names of their own. */
const NAMED = ["creatures", "attacks", "actions", "effects", "features"];

/** The change, with a note of how much of its path is in `saved`. @type {(saved: Table, change: Change) => Change} */
export function asSeenIn(saved, change) {
  const missing = change.path.findIndex((_, depth) => valueAt(saved, change.path.slice(0, depth + 1)) === undefined);
  const found = missing < 0 ? change.path.length : missing;
  return { ...change, found: change.add === undefined ? found : Math.min(found, change.path.length - 1) };
}

/** `path`, with any of its first `found` keys that has been renamed since as it is now. @type {(saved: Remembering, path: string[], found?: number) => string[]} */
export function followed(saved, path, found = path.length) {
  const renamed = saved.past?.renamed ?? [];
  const undone = renamed.toReversed().map(({ part, from, to }) => ({ part, from: to, to: from }));
  return path.reduce((/** @type {string[]} */ within, key, depth) => {
    const isThere = (/** @type {string} */ name) => valueAt(saved, [...within, name]) !== undefined;
    const nameAfter = (/** @type {typeof renamed} */ steps) =>
      steps.reduce(
        (name, { part, from, to }) => (part === within.at(-1) && from === name && !isThere(name) ? to : name),
        key,
      );
    return [...within, (depth < found ? [renamed, undone].map(nameAfter).find(isThere) : undefined) ?? key];
  }, []);
}

/** The deleted creatures that have not come back, latest first. @param {Remembering} saved */
export const deletedCreatures = (saved) =>
  (saved.past?.deleted ?? [])
    .filter(({ path, value }) => path.at(-2) === "creatures" && !isSame(valueAt(saved, path), value))
    .toReversed();

/**
 * @template {Remembering} Saved
 * @param {Saved} saved
 * @param {Change} given
 * @returns {Saved}
 */
export function applied(saved, given) {
  const change = { ...given, path: followed(saved, given.path, given.found ?? 0) };
  const { path, value, add, rename, found = 0 } = change;
  const { renamed = [], deleted = [] } = saved.past ?? {};
  // Typing into what another page has deleted brings all of it back.
  const lost = deleted.findLast(
    (one) =>
      one.path.length <= Math.min(found, path.length - 1) &&
      isSame(one.path, path.slice(0, one.path.length)) &&
      valueAt(saved, one.path) === undefined,
  );
  if (lost && (value ?? add) !== undefined)
    return applied(applied(saved, { path: lost.path, add: lost.value, after: lost.after }), change);

  const [within, name, before] = [path.slice(0, -1), path[path.length - 1], valueAt(saved, path)];
  const [after, names] = [changed(saved, change), Object.keys(tableAt(saved, ...within))];
  const part = within.length % 2 ? "" : (within.at(-1) ?? "");
  /** A name leads only to the last that had it: each new creature starts with the same one. @param {string} used */
  const renamesWithout = (used) => renamed.filter((one) => one.part !== part || ![one.from, one.to].includes(used));
  const past = {
    renamed: add === undefined ? renamed : renamesWithout(name),
    deleted: deleted.filter((one) => add === undefined || !isSame([one.path.at(-2), one.value], [part, add])),
  };
  if (before !== undefined && NAMED.includes(part) && (value ?? add) === undefined) {
    const place = names.indexOf(name);
    if (rename === undefined) {
      const others = deleted.filter((one) => !isSame([one.path, one.value], [path, before]));
      past.deleted = [...others, { path, value: before, after: names[place - 1] }].slice(-MOST.deleted);
      past.renamed = renamesWithout(name);
    } else {
      const to = Object.keys(tableAt(after, ...within)).find((one) => !names.includes(one)) ?? name;
      const earlier = renamesWithout(to).filter((one) => one.part !== part || one.from !== name);
      past.renamed = [...earlier, { part, from: name, to }].slice(-MOST.renamed);
    }
  }
  return /** @type {Saved} */ ({ ...after, past });
}
