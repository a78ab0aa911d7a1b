// Edits that the server has not yet heard of. Each has a key of its own in the browser's storage, so that no tab can
// overwrite another's, and any tab can send them.

import { newKey } from "../common/requests.js";

/** @import { Change } from "./changes.js" */
/**
 * @typedef {object} Edit
 * @property {string} roster Its id.
 * @property {string} page The page that made it, which numbers its edits.
 * @property {number} number
 * @property {number} time
 * @property {string} label What Undo calls it.
 * @property {boolean} continues Whether it is more typing in the field of that page's last edit.
 * @property {Change[]} changes
 */

const PREFIX = "roster edit ";
const FIRST_RELEASE_PREFIX = "unsent roster ";

/** Those for which the storage had no room. @type {Map<string, Edit>} */
const onlyInThisPage = new Map();

/** @param {Edit} edit */
const keyOf = ({ page, number }) => `${PREFIX}${page} ${number}`;

/** @param {string} prefix */
const storedUnder = (prefix) => Object.entries(localStorage).filter(([key]) => key.startsWith(prefix));

/** Oldest first. @returns {Edit[]} */
export const unsentEdits = () =>
  [...storedUnder(PREFIX).map(([, text]) => JSON.parse(text)), ...onlyInThisPage.values()].sort(
    (one, other) => one.time - other.time || one.number - other.number,
  );

/** @param {Edit} edit */
export function keep(edit) {
  try {
    localStorage.setItem(keyOf(edit), JSON.stringify(edit));
  } catch {
    onlyInThisPage.set(keyOf(edit), edit);
  }
}

/** @param {Edit} edit */
export function forget(edit) {
  localStorage.removeItem(keyOf(edit));
  onlyInThisPage.delete(keyOf(edit));
}

/** @param {(edit: Edit, isSent: boolean) => unknown} hear */
export const onOtherTabsEdit = (hear) =>
  addEventListener("storage", ({ key, oldValue, newValue }) => {
    if (key?.startsWith(PREFIX)) hear(JSON.parse(newValue ?? oldValue ?? "{}"), !newValue);
  });

export const wouldLoseEdits = () => onlyInThisPage.size > 0;
addEventListener("beforeunload", (event) => wouldLoseEdits() && event.preventDefault());

// The first release kept an unsent roster whole.
for (const [key, text] of storedUnder(FIRST_RELEASE_PREFIX)) {
  const { id, name, roster } = JSON.parse(text);
  const changes = Object.entries({ name, roster }).map(([part, value]) => ({ path: [part], value }));
  localStorage.removeItem(key);
  keep({ roster: id, page: newKey(), number: 1, time: 0, label: "Earlier edits", continues: false, changes });
}
