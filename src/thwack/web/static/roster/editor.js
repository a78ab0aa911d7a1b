// Editing one roster: its creatures down the side, and the sheet for the chosen one.

import { rewriteAddress } from "../common/address.js";
import { allIn, debounced, download, fill, h, keyedList } from "../common/dom.js";
import { at, call, latestOnly } from "../common/server.js";
import { systemNamed } from "../common/systems.js";
import { button, menu, notice, problemLine, textBox } from "../common/widgets.js";
import { setUpDialog } from "../fight/setting-up.js";
import { fold, isSame, tableAt, valueAt } from "./changes.js";
import { openNewDraft } from "./draft.js";
import { Editing } from "./editing.js";
import { creatureSheet, effectsSheet, featuresSheet, fieldSheet, houseSheet } from "./forms.js";
import { rosterIndex } from "./index.js";
import { addFile, addMonstersButton } from "./monsters.js";
import { followed } from "./past.js";
import { onDrop } from "./sources.js";

/** @import { Table } from "./changes.js" */
/** @import { Draft } from "./draft.js" */

const ENDINGS = { TOML: "toml", JSON: "json", CSV: "csv" };
const IN_THE_BIN = "This roster is in the bin.";
const SECTIONS = { features: featuresSheet, effects: effectsSheet, field: fieldSheet, house: houseSheet };

/** @type {(screen: HTMLElement, draft: Draft, address: {query: URLSearchParams, signal: AbortSignal}) => Promise<void>} */
export async function editor(screen, draft, { query, signal }) {
  const system = await systemNamed(draft.value.roster.system);
  const editing = new Editing(draft, system, signal);
  const holder = h("div");
  /** The path of what the user chose to see. The sheet is of the first creature if that has gone. */
  let wanted = query.has("section") ? [query.get("section") ?? ""] : ["creatures", query.get("open") ?? ""];
  /** @type {import("./forms.js").Sheet & {place: {path: string[]}} | undefined} */
  let sheet;

  function chosen() {
    wanted = followed(draft.value, ["roster", ...wanted]).slice(1);
    if (Object.hasOwn(SECTIONS, wanted[0]) || valueAt(editing.roster, ["creatures", wanted[1]]) !== undefined)
      return wanted;
    const [first] = editing.namesAt(["creatures"]);
    return first === undefined ? ["house"] : ["creatures", first];
  }

  /** @param {string[]} path */
  function open(path) {
    const before = sheet;
    wanted = path;
    show();
    if (sheet !== before && holder.getBoundingClientRect().top < 0) holder.scrollIntoView();
  }

  /** @param {string} name */
  function openToName(name) {
    open(["creatures", name]);
    holder.querySelector("input")?.select();
  }

  function show() {
    const path = chosen();
    const [part, name] = path;
    // A sheet outlasts a new name, whoever gives it, and so does what is being typed there.
    if (sheet && isSame(followed(draft.value, ["roster", ...sheet.place.path]).slice(1), path)) {
      if (editing.findings.heir === sheet.place.path[1]) editing.findings.heir = name;
      sheet.place.path = path;
    } else {
      const place = { path };
      const made =
        part === "creatures"
          ? creatureSheet(editing, () => place.path, openToName)
          : SECTIONS[/** @type {keyof SECTIONS} */ (part)](editing);
      sheet = { ...made, place };
      fill(holder, made.element);
    }
    sheet.show();
    index.show();
    const address = at`#/roster/${draft.value.id}` + (part === "creatures" ? at`?open=${name}` : at`?section=${part}`);
    if (!signal.aborted) rewriteAddress(address);
    keepChecked(
      part === "creatures" && (system.has_shorthand || tableAt(editing.roster, part, name).like) ? name : undefined,
    );
  }

  const index = rosterIndex(editing, { chosen, open });
  const keepChecked = checker(editing);
  const rollsWithBonus = Object.values(system.starter.creatures).some((one) => /^[-+]/.test(one.initiative));
  /** @type {(kind: string, ofPlayers: boolean) => HTMLElement} */
  function adder(kind, ofPlayers) {
    // With no initiative it would always go last. A short form works out its own.
    const initiative = rollsWithBonus && !system.has_shorthand && { initiative: "+0" };
    const fields = () => ({ side: editing.usualSide({ ofPlayers }), ...initiative });
    const add = () => openToName(editing.add(["creatures"], `new ${kind}`, fields()));
    return button(`Add a ${kind}`, add, { icon: "plus", kind: "dashed" });
  }
  fill(
    screen,
    toolbar(editing, open),
    troubles(editing),
    h(
      "div.editor",
      h(
        "nav.index",
        { "aria-label": "Creatures" },
        index.creatures,
        h("div.adders", [adder("character", true), adder("creature", false)], addMonstersButton(editing, open)),
        index.others,
      ),
      holder,
    ),
  );
  onDrop((file) => addFile(editing, file, open), signal);
  draft.follow(show, signal);
  editing.found.follow(show, signal);
  editing.found.follow(pointer(holder), signal);
  addEventListener("focus", () => draft.refresh().catch(() => {}), { signal }); // The status tells of a lost server.
}

/** A function that points out a new mistake which is off the screen, as when one field has spoilt another. @param {HTMLElement} sheet */
function pointer(sheet) {
  const seen = new WeakSet();
  const isInView = (/** @type {DOMRect} */ { top, bottom }) => bottom > 0 && top < innerHeight;
  return () => {
    const fresh = allIn(sheet, ".verdict .problem").filter((line) => !seen.has(line) && seen.add(line));
    if (!fresh.length || !sheet.contains(document.activeElement)) return;
    if (fresh.some((line) => isInView(line.getBoundingClientRect()))) return;
    const label = fresh[0].closest("[data-field]")?.querySelector(".label")?.textContent;
    notice(`${label}: ${fresh[0].textContent}`, {
      offer: ["Show it", () => fresh[0].scrollIntoView({ block: "center" })],
    });
  };
}

/**
 * A function to call whenever the roster or the sheet may have changed. It has the server check what is new.
 * @param {Editing} editing
 */
function checker(editing) {
  const checking = latestOnly(editing.signal);
  let asked = "";
  async function check(/** @type {string | undefined} */ heir) {
    const signal = checking.next();
    try {
      const found = await call("/page/check", { body: { roster: editing.roster, creature: heir }, signal });
      editing.found.set({ ...found, heir, blanks: found.blanks.map((/** @type {string[]} */ path) => ({ path })) });
    } catch (problem) {
      asked = signal.aborted ? asked : ""; // It is tried again when the roster is next saved.
      if (!signal.aborted && /** @type {{status?: number}} */ (problem).status === 422) throw problem;
    }
  }
  const checkSoon = debounced(200, check);
  return (/** @type {string | undefined} */ heir) => {
    const question = JSON.stringify([editing.roster, heir]);
    if (question === asked) return;
    asked = question;
    checking.cancel();
    checkSoon(heir);
  };
}

/** What is wrong with the roster as a whole. @param {Editing} editing */
function troubles(editing) {
  const { draft, signal } = editing;
  const element = h("div.stack.troubles");
  const showLines = keyedList(element, (/** @type {string} */ words) =>
    h("div.stray", problemLine(words), words === IN_THE_BIN && button("Restore it", draft.restore)),
  );
  function show() {
    const general = editing.findings.problems.filter(
      ({ path }) => !["house", "field"].includes(path[0]) && path.length < 2,
    );
    const lines = [...(draft.value.deleted ? [IN_THE_BIN] : []), ...general.map(({ error }) => error)];
    showLines(lines.map((line) => [line, line]));
  }
  draft.follow(show, signal);
  editing.found.follow(show, signal);
  return element;
}

/** Where to look, to see what differs between two versions of a roster. @type {(before: Table, after: Table) => string[] | undefined} */
function placeOfChange(before, after) {
  const differs = (/** @type {string[]} */ path) =>
    JSON.stringify(valueAt(before, path)) !== JSON.stringify(valueAt(after, path));
  const creatures = Object.keys(tableAt(after, "creatures")).map((name) => ["creatures", name]);
  const isNew = (/** @type {string[]} */ path) => valueAt(before, path) === undefined;
  return creatures.find(isNew) ?? [["effects"], ...creatures, ["features"], ["field"], ["house"]].find(differs);
}

/** @type {(editing: Editing, open: (path: string[]) => unknown) => HTMLElement} */
function toolbar(editing, open) {
  const { draft, system, signal } = editing;
  const status = h("span", { role: "status" });
  const name = textBox("", (text) => draft.type("The roster’s name", ["name"], text), {
    "aria-label": "Roster’s name",
    class: ["title"],
    maxlength: 100,
  });

  /** @param {"undo" | "redo"} way */
  async function step(way) {
    const before = editing.roster;
    const label = await draft.step(way);
    const place = placeOfChange(before, editing.roster);
    if (label) notice(`${way === "undo" ? "Undone" : "Redone"}: ${label}.`);
    if (place && !signal.aborted) open(place);
  }
  const undo = button("Undo", () => step("undo"), { icon: "undo", only: true, repeats: true });
  const redo = button("Redo", () => step("redo"), { icon: "redo", only: true, repeats: true });
  function onKey(/** @type {KeyboardEvent} */ event) {
    const key = fold(event.key);
    // In a text box the keys are the browser's own, for what was typed there.
    const isTyping = event.target instanceof Element && event.target.matches("input[type=text], textarea, dialog *");
    if (isTyping || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
    event.preventDefault();
    step(key === "z" && !event.shiftKey ? "undo" : "redo");
  }
  addEventListener("keydown", onKey, { signal });

  draft.follow((shown) => {
    if (name.value !== shown.name) name.value = shown.name;
    if (status.textContent !== shown.status) status.textContent = shown.status;
    status.classList.toggle("unsaved", !shown.status.startsWith("Sav"));
    Object.assign(undo, { disabled: !shown.undo, title: `Undo: ${shown.undo ?? ""}` });
    Object.assign(redo, { disabled: !shown.redo, title: `Redo: ${shown.redo ?? ""}` });
  }, signal);

  const exportAs = (/** @type {string} */ ending) => async () => {
    const { text } = await call("/page/export", { body: { roster: editing.roster, ending } });
    download(`${draft.value.name || "roster"}.${ending}`, text);
  };
  /** @type {import("../common/widgets.js").Offer[]} */
  const more = [
    ...Object.entries(ENDINGS).map(
      ([label, ending]) => /** @type {const} */ ([`Export as ${label}`, exportAs(ending)]),
    ),
    ["Make a copy", () => openNewDraft(`${draft.value.name} (copy)`, editing.roster)],
    ["Move to the bin", () => draft.moveToBin().then(() => (location.hash = "#/roster/all"))],
  ];
  function tryInTheLab() {
    const sides = new Set(Object.values(tableAt(editing.roster, "creatures")).map((fields) => fields?.side));
    location.hash = `#/lab/${sides.size > 1 ? "simulate" : "build"}?roster=saved:${draft.value.id}`;
  }
  const about = h("span.muted", h("a", { href: "#/roster/all" }, "All rosters"), ` · ${system.title} · `, status);
  return h(
    "div.toolbar",
    h("div.whose", name, about),
    h(
      "div.buttons",
      [undo, redo, menu("More", more, { icon: "more", only: true })],
      button("Try in the lab", tryInTheLab, {
        icon: "chart",
        kind: "icon-on-phones",
      }),
      button("Start a fight", () => setUpDialog(draft.value), { icon: "sword", kind: "primary" }),
    ),
  );
}
