// What an edit does to a roster. It names only what it changes, so it still makes sense after another page's edits.

/** @typedef {Record<string, any>} Table */
/**
 * With `rename`, the entry at `path` takes that name. With `add`, that is put at `path`, straight after the entry
 * called `after`. Otherwise `value` replaces what is there, or with no value it is removed. `was` is the value that
 * its page saw there, or null, and `found` how many keys of `path` it saw.
 * @typedef {{path: string[], value?: unknown, add?: unknown, after?: string, rename?: string, was?: unknown, found?: number}} Change
 */

/** @type {(value: unknown) => value is Table} */
export const isTable = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** A name as the server compares it. @param {unknown} name */
export const fold = (name) =>
  String(name)
    .toLowerCase()
    .replace(/[-_\s]+/g, " ")
    .trim();

/** @type {(table: unknown, path: string[]) => any} */
export const valueAt = (table, path) =>
  path.reduce((/** @type {unknown} */ at, key) => (isTable(at) && Object.hasOwn(at, key) ? at[key] : undefined), table);

/** The table at `path`, or an empty one. @type {(table: unknown, ...path: string[]) => Table} */
export function tableAt(table, ...path) {
  const found = valueAt(table, path);
  return isTable(found) ? found : {};
}

/** `wanted`, numbered if that is taken. @type {(taken: string[], wanted: string) => string} */
export function freeName(taken, wanted) {
  const folded = new Set(taken.map(fold));
  let name = wanted;
  for (let number = 2; folded.has(fold(name)); number++) name = `${wanted} ${number}`;
  return name;
}

/** @type {(one: unknown, other: unknown) => boolean} */
export const isSame = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);

/**
 * What is there `now`, with the difference between `was` and `value` made to it. So two pages can each change a part
 * of one table or list.
 * @type {(was: any, value: any, now: any) => unknown}
 */
export function merged(was, value, now) {
  if (isSame(was, now)) return value;
  if (isSame(was, value)) return now;
  if ([was ?? [], value ?? [], now ?? []].every(Array.isArray)) {
    const has = (/** @type {unknown[] | undefined} */ list) => (/** @type {unknown} */ item) =>
      Boolean(list?.some((one) => isSame(one, item)));
    const kept = (now ?? []).filter((/** @type {unknown} */ item) => has(value)(item) || !has(was)(item));
    return [...kept, ...(value ?? []).filter((/** @type {unknown} */ item) => !has(was)(item) && !has(now)(item))];
  }
  if (![was ?? {}, value ?? {}, now ?? {}].every(isTable)) return value;
  const entries = Object.keys({ ...now, ...value }).map((key) => [
    key,
    merged(valueAt(was, [key]), valueAt(value, [key]), valueAt(now, [key])),
  ]);
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}

/**
 * A copy of `table` with the change made. Adding and renaming never overwrite.
 * @type {(table: Table, change: Change) => Table}
 */
export function changed(table, change) {
  const [key, ...rest] = change.path;
  if (rest.length) {
    const puts = change.value !== undefined || change.add !== undefined;
    if (!puts && valueAt(table, change.path) === undefined) return table;
    return { ...table, [key]: changed(tableAt(table, key), { ...change, path: rest }) };
  }
  const entries = Object.entries(table);
  const others = entries.filter(([name]) => name !== key);
  if (change.rename !== undefined) {
    const free = freeName(Object.keys(Object.fromEntries(others)), change.rename);
    return Object.fromEntries(entries.map(([name, value]) => [name === key ? free : name, value]));
  }
  if (change.add !== undefined) {
    const place = entries.findIndex(([name]) => name === change.after) + 1 || entries.length;
    entries.splice(place, 0, [freeName(Object.keys(table), key), change.add]);
    return Object.fromEntries(entries);
  }
  const value = change.was === undefined ? change.value : merged(change.was, change.value, valueAt(table, [key]));
  return value === undefined ? Object.fromEntries(others) : { ...table, [key]: value };
}

/** The fields of a creature that is the bestiary's monster, whatever else in its roster has that name. @param {string} name */
export const likeMonster = (name) => ({ like: `bestiary: ${name}` });
