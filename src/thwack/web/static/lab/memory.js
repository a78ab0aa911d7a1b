// What the lab keeps: the plan for each roster, and each step's choices and last answer. Each of the browser's tabs has
// its own, so that none spoils another's. A new tab starts from the choices that were last made in any.

const PREFIX = "lab ";
const SHARED = "lab choices";
/** The edits to rosters that wait for the server need the same storage. */
const MOST_SHARED_CHARACTERS = 200_000;
/** For what the browser's storage has no room for. */
const onlyInThisPage = new Map();

/** The latest last. @type {() => [string, unknown][]} */
const shared = () => JSON.parse(localStorage.getItem(SHARED) ?? "[]");

/** @type {(key: string) => any} */
export function recall(key) {
  const own = onlyInThisPage.get(key) ?? sessionStorage.getItem(PREFIX + key);
  return own ? JSON.parse(own) : new Map(shared()).get(key);
}

/** @type {(key: string, value: unknown) => void} */
export function storeInThisTab(key, value) {
  try {
    sessionStorage.setItem(PREFIX + key, JSON.stringify(value));
    onlyInThisPage.delete(key);
  } catch {
    onlyInThisPage.set(key, JSON.stringify(value));
  }
}

/** @type {(key: string, value: unknown) => void} */
export function store(key, value) {
  const isNew = JSON.stringify(recall(key) ?? {}) !== JSON.stringify(value);
  storeInThisTab(key, value);
  if (!isNew || JSON.stringify([key, value]).length > MOST_SHARED_CHARACTERS / 2) return;
  const kept = [...shared().filter(([other]) => other !== key), [key, value]];
  while (JSON.stringify(kept).length > MOST_SHARED_CHARACTERS) kept.shift();
  try {
    localStorage.setItem(SHARED, JSON.stringify(kept));
  } catch {
    // This tab still has it.
  }
}
