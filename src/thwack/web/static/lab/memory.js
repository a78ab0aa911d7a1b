// @ts-check
// What the lab keeps while this tab is open: the plan for each roster, and each step's choices and last answer.

const PREFIX = "lab ";
/** For what the browser's storage has no room for. */
const onlyInThisPage = new Map();

/** @type {(key: string) => any} */
export const recall = (key) => JSON.parse(onlyInThisPage.get(key) ?? sessionStorage.getItem(PREFIX + key) ?? "null");

/** @type {(key: string, value: unknown) => void} */
export function store(key, value) {
  try {
    sessionStorage.setItem(PREFIX + key, JSON.stringify(value));
    onlyInThisPage.delete(key);
  } catch {
    onlyInThisPage.set(key, JSON.stringify(value));
  }
}
