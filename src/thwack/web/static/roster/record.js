// The fields of one creature, attack, action or effect, or of the house rules. They follow the roster, whoever edits it.

import { typed } from "../common/controls.js";
import { allIn, fill, h, keyedList } from "../common/dom.js";
import { fieldCell, firstOf, isWide, showProblems } from "../common/fields.js";
import { statsOf } from "../common/systems.js";
import { button, folded, problemLine, textBox } from "../common/widgets.js";
import { fold, tableAt, valueAt } from "./changes.js";

/** @import { Field } from "../common/controls.js" */
/** @import { FieldProblem } from "../common/fields.js" */
/** @import { Table } from "./changes.js" */
/** @import { Editing } from "./editing.js" */

const CONTROLS = "input, select, textarea";
const LAST_FOLDS = ["More fields", "For effects"];

/**
 * The problems under `keys`, with those keys taken off their paths.
 * @type {<One extends {path: string[]}>(problems: One[], keys: string[]) => One[]}
 */
export const under = (problems, keys) =>
  problems
    .filter(({ path }) => keys.every((key, place) => place < path.length && fold(path[place]) === fold(key)))
    .map((one) => ({ ...one, path: one.path.slice(keys.length) }));

/**
 * @param {Editing} editing
 * @param {object} record
 * @param {() => string[]} record.path Where it is in the roster, which a new name changes.
 * @param {Field[]} record.fields
 * @param {(field: Field) => string} record.foldOf The fold that a field is in while it is unused. Empty for none.
 * @param {string[]} [record.parts] Keys that other forms show.
 */
export function recordForm(editing, { path, fields, foldOf, parts = [] }) {
  const values = () => tableAt(editing.roster, ...path());
  const inherited = () => editing.inheritedAt(path());
  const [trouble, main, folds] = [h("div.stack"), h("div.fields"), h("div.folds")];
  let seen = editing.draft.value;
  const grids = new Map([["", main]]);
  /** What each control shows, so that only a change from elsewhere replaces it. */
  const cells = new Map(
    fields.map((field) => [field, { element: /** @type {HTMLElement} */ (h("div")), shows: "", isPlaced: false }]),
  );

  /** @type {(field: Field, value: unknown) => string} */
  const summary = (field, value) => JSON.stringify([value, inherited()[field.name]]);

  /** @param {string} title */
  function gridCalled(title) {
    const grid = grids.get(title) ?? h("div.fields");
    if (!grids.has(title)) folds.append(folded(title, grid));
    if (LAST_FOLDS.includes(title)) grid.closest("details")?.classList.add("last");
    grids.set(title, grid);
    return grid;
  }

  function showFields() {
    for (const field of firstOf(fields, (one) => !isWide(one) || one.keepsItsPlace)) {
      const [cell, value] = [cells.get(field), valueAt(values(), [field.name])];
      if (!cell || cell.shows === summary(field, value)) continue;
      const set = (/** @type {unknown} */ given) => {
        cell.shows = summary(field, given);
        editing.draft.type(`${field.label} of ${path().at(-1)}`, ["roster", ...path(), field.name], given, seen);
      };
      const usual = inherited()[field.name] ?? field.default;
      const element = fieldCell(
        {
          ...field,
          default: usual,
          suggestions: editing.suggestionsFor(field, path()),
          stats: field.stats ?? statsOf(editing.system),
        },
        value,
        set,
      );
      const hadFocus = cell.element.contains(document.activeElement);
      // The box that is being typed in is left alone if only what it inherits has changed.
      if (hadFocus && JSON.stringify(JSON.parse(cell.shows)[0] ?? undefined) === JSON.stringify(value)) continue;
      const place = allIn(cell.element, CONTROLS).findIndex((control) => control === document.activeElement);
      if (cell.isPlaced) cell.element.replaceWith(element);
      else gridCalled(value === undefined || field.name === "not_played" ? foldOf(field) : "").append(element);
      Object.assign(cell, { element, shows: summary(field, value), isPlaced: true });
      const focused = hadFocus && (allIn(element, CONTROLS)[place] ?? allIn(element, CONTROLS).at(-1));
      if (focused) focused.focus();
      if (focused instanceof HTMLInputElement && focused.type === "text") focused.selectionStart = focused.value.length;
    }
  }

  /** A key that is no field, as from a file with a slip in it, can only be removed. */
  const showOthers = keyedList(trouble, (/** @type {{words: string, stray?: string}} */ { words, stray }) => {
    const remove = () => editing.edit(`Remove ${stray}`, { path: [...path(), stray ?? ""] });
    return h("div.stray", problemLine(words), stray !== undefined && button("Remove it", remove));
  });

  function show() {
    seen = editing.draft.value;
    showFields();
    const own = under(editing.findings.problems, path()).filter((one) => !(parts.includes(one.path[0]) && one.path[1]));
    const others = showProblems(element, own).map(({ path: [key, ...rest], problem }) => {
      const value = valueAt(values(), [key]);
      return value === undefined
        ? { words: [key, ...rest, problem].filter(Boolean).join(": ") }
        : { words: `${key} = ${typed(value)}: ${problem}`, stray: key };
    });
    showOthers(others.map((one) => [one.words, one]));
    const blanks = under(editing.findings.blanks, path());
    for (const [{ name }, cell] of cells) {
      const isBlank = valueAt(values(), [name]) === undefined && blanks.some((blank) => blank.path.join() === name);
      cell.element.classList.toggle("blank", isBlank);
      if (isBlank) cell.element.querySelector(".verdict")?.replaceChildren(h("p.needed", "A fight needs this."));
    }
    showWounds();
  }

  /** What it starts with does not rise with its maximum, and may be folded away or inherited. */
  function showWounds() {
    const all = { ...inherited(), ...values() };
    for (const { name, out_of: maximum, label } of fields) {
      if (!maximum) continue;
      const words = all[name] < Number(all[maximum]) ? `It starts hurt, at ${all[name]} of ${all[maximum]}. ` : "";
      const [cell, shown] = [cellOf(maximum), cellOf(maximum)?.querySelector(".wound")];
      if (shown?.firstChild?.textContent === words) continue;
      const value = all.like ? all[maximum] : undefined; // Left empty, it would inherit the other's wound.
      const mend = () => editing.edit(`${label} of ${path().at(-1)}`, { path: [...path(), name], value });
      shown?.remove();
      const way = button("Start it unhurt", mend, { kind: "link" });
      if (words) cell?.querySelector(".about")?.append(h("p.needed.wound", words, way));
    }
  }

  const element = h("div.record", trouble, main, folds);
  /** @param {string} name */
  const cellOf = (name) => [...cells].find(([field]) => field.name === name)?.[1].element;
  return { element, show, cellOf };
}

/**
 * A name takes effect once it is finished, and only if no other has it.
 * @param {string} label
 * @param {{name: () => string, taken: () => string[], rename: (name: string) => unknown, signal: AbortSignal}} owner
 */
export function nameBox(label, { name, taken, rename, signal }) {
  const trouble = h("div");
  function problem() {
    const wanted = fold(box.value);
    if (!wanted) return "It needs a name.";
    return wanted !== fold(name()) && taken().map(fold).includes(wanted) ? "Another has this name." : "";
  }
  function finish() {
    if (problem()) fill(trouble, problemLine(`${problem()} It is still called ${name()}.`));
    else if (box.isConnected && box.value.trim() !== name()) rename(box.value.trim());
  }
  /** @type {HTMLInputElement} */
  const box = textBox(name(), () => fill(trouble, problem() && problemLine(problem())), {
    "aria-label": label,
    class: ["title"],
    maxlength: 200,
    onchange: finish,
  });
  addEventListener("pagehide", finish, { signal });
  signal.addEventListener("abort", finish);
  let shown = name();
  /** It follows a new name from elsewhere, unless another is being typed. */
  function show() {
    if (box.value === shown) box.value = name();
    shown = name();
  }
  return { element: h("div.name-box", box, trouble), show };
}
