// Getting monsters from a system's bestiary, or from pasted stat blocks. The roster editor and the fight both use this.

import { likeMonster } from "../roster/changes.js";
import { debounced, fill, h } from "./dom.js";
import { oncePerPress } from "./repeats.js";
import { at, call, latestOnly, Problem } from "./server.js";
import { form, problemLine, submit, textArea, textBox } from "./widgets.js";

/** @import { Monster } from "thwack-api" */
/** @import { System } from "./systems.js" */
/**
 * `roster` holds the chosen creatures and the effects that they need, so it can be a fight's `source` as it is.
 * A promise that it returns may be refused with a Problem, which is then shown.
 * @typedef {(roster: {system: string, creatures: Record<string, any>, effects?: Record<string, any>}) => unknown} OnPick
 */

/**
 * Tabs for `tabbed`: none for a system with neither a bestiary nor a reader. `signal` ends any search.
 * @type {(system: System, onPick: OnPick, signal: AbortSignal) => (readonly [string, () => HTMLElement])[]}
 */
export const monsterTabs = (system, onPick, signal) => [
  ...(system.has_bestiary ? [/** @type {const} */ (["Bestiary", () => bestiarySearch(system, onPick, signal)])] : []),
  ...(system.reads_stat_blocks
    ? [/** @type {const} */ (["Paste a stat block", () => pasteBox(system, onPick, signal)])]
    : []),
];

/** Run `job`, and show any refusal in `trouble`. @type {(trouble: HTMLElement, job: () => unknown) => Promise<void>} */
async function showingRefusal(trouble, job) {
  try {
    await job();
    fill(trouble);
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    fill(trouble, problemLine(problem.message));
  }
}

/** @type {(system: System, onPick: OnPick, signal: AbortSignal) => HTMLElement} */
export function bestiarySearch(system, onPick, signal) {
  const [list, trouble, foot] = [h("ul.choices"), h("div"), h("small")];
  const searching = latestOnly(signal);
  /** As in "2 ogres". @type {number | undefined} */
  let count;
  const pick = (/** @type {string} */ name) =>
    showingRefusal(trouble, () =>
      onPick({ system: system.name, creatures: { [name]: { ...likeMonster(name), ...(count && { count }) } } }),
    );

  /** @param {Monster} monster */
  const row = ({ name, about, not_played }) =>
    h(
      "li",
      h(
        "button",
        { type: "button", onclick: oncePerPress(() => pick(name)) },
        [h("strong", count ? `${count} × ${name}` : name), h("span.muted", about)],
        not_played.length > 0 && h("small", `Not played: ${not_played.join("; ")}`),
      ),
    );

  /** Returns the best match. */
  async function search() {
    const address = at`/page/bestiary?system=${system.name}&search=${box.value}`;
    const { monsters, more, copies, credit } = await call(address, { signal: searching.next() });
    count = copies ?? undefined;
    fill(list, monsters.map(row));
    fill(
      foot,
      !monsters.length ? "No monster matches." : more ? `And ${more} more. Type to narrow them down.` : credit,
    );
    return monsters[0]?.name;
  }
  const searchSoon = debounced(120, () => box.value !== entered && showingRefusal(trouble, search));
  let entered = /** @type {string | null} */ (null);
  async function pickBest() {
    entered = box.value;
    const best = await search();
    if (best && entered) await pick(best);
    entered = null;
  }
  const box = textBox("", searchSoon, {
    "aria-label": "Search the bestiary",
    placeholder: "2 ogres, or undead 1-3",
    autofocus: "",
  });
  searchSoon();
  return form("form.stack", pickBest, box, trouble, list, foot);
}

/** @type {(system: System, onPick: OnPick, signal: AbortSignal) => HTMLElement} */
function pasteBox(system, onPick, signal) {
  const [found, trouble] = [h("div.stack", { "aria-live": "polite" }), h("div")];
  const [previews, readings] = [latestOnly(signal), latestOnly(signal)];

  /** @param {AbortSignal} until */
  async function read(until) {
    fill(found);
    const body = { system: system.name, text: box.value };
    const { roster, monsters, skipped } = await call("/page/stat-blocks", { body, signal: until });
    const line = (/** @type {Monster} */ { name, about, not_played }) =>
      h(
        "li",
        [h("strong", name), h("span.muted", about)],
        not_played.length > 0 && h("small", `Kept as notes, not played: ${not_played.join("; ")}`),
      );
    fill(found, skipped.map(problemLine), h("ul.choices", monsters.map(line)));
    return roster;
  }
  const preview = debounced(300, () =>
    showingRefusal(trouble, () => (box.value.trim() ? read(previews.next()) : fill(found))),
  );
  const box = textArea("", preview, {
    rows: 9,
    "aria-label": "Stat blocks",
    placeholder: "Paste one stat block or several, from a web page or a PDF.",
    spellcheck: "false",
  });
  const add = () => showingRefusal(trouble, async () => onPick(await read(readings.next())));
  return form("form.stack", add, box, found, h("div.go", trouble, submit("Add")));
}
