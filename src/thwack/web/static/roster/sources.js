// Where a roster can come from: `saved:ID`, `starter:SYSTEM`, `fight:ID`, a link that holds one, or a file.

import { h } from "../common/dom.js";
import { at, call, callOr, Problem } from "../common/server.js";
import { allSystems, starterOf } from "../common/systems.js";
import { dialog, pickFile, problemLine, prose } from "../common/widgets.js";
import { loadDraft, openNewDraft } from "./draft.js";

/** @import { Table } from "./changes.js" */

/** `[source, label]` for each saved and starter roster, of one system if it is named. @param {string} [system] */
export async function rosterChoices(system) {
  /** @type {[{id: string, name: string, system: string}[], Awaited<ReturnType<typeof allSystems>>]} */
  const [saved, systems] = await Promise.all([callOr([], "/page/rosters"), allSystems()]);
  const fits = (/** @type {string} */ name) => !system || name === system;
  return [
    ...saved.filter((one) => fits(one.system)).map(({ id, name }) => [`saved:${id}`, name]),
    ...systems
      .filter((one) => fits(one.name))
      .flatMap(({ name, title, other_starters: others }) => [
        [`starter:${name}`, `Starter: ${title}`],
        ...others.map((which) => [`starter:${name}:${which}`, `Starter: ${name} ${which}`]),
      ]),
  ];
}

/** @type {(content: BlobPart, stream: CompressionStream | DecompressionStream) => Response} */
const through = (content, stream) => new Response(new Blob([content]).stream().pipeThrough(stream));

/** A value as text for a link. It has a checksum, so damage is noticed. @param {unknown} value */
export async function packed(value) {
  const bytes = new Uint8Array(await through(JSON.stringify(value), new CompressionStream("deflate")).arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export const damagedLink = () => new Problem({ error: "This link is damaged. Was it cut short?" });

/** @param {string} text */
export async function unpacked(text) {
  try {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    return await through(bytes, new DecompressionStream("deflate")).json();
  } catch {
    throw damagedLink();
  }
}

/** @type {Map<string, (rest: string) => Promise<Table>>} */
const READERS = new Map([
  ["saved", async (id) => (await loadDraft(id)).roster],
  ["starter", starterOf],
  ["fight", (id) => call(at`/api/fights/${id}/roster`)],
  ["packed", unpacked],
]);

/** @param {string} source */
export async function rosterAt(source) {
  const [kind, ...rest] = source.split(":");
  const roster = await READERS.get(kind)?.(rest.join(":"));
  if (typeof roster?.system !== "string") throw damagedLink();
  return roster;
}

/** @param {(file: File) => unknown} onFile */
export const pickRosterFile = (onFile) => pickFile(".toml,.json,.csv,.tsv,.xlsx,.xlsm,.ods,.txt,.md", onFile);

/** Hear each file that is dropped anywhere on the page. @type {(onFile: (file: File) => unknown, signal: AbortSignal) => void} */
export function onDrop(onFile, signal) {
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(), {
    signal,
  });
  async function drop(/** @type {DragEvent} */ event) {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length) event.preventDefault();
    for (const file of files) await onFile(file);
  }
  addEventListener("drop", drop, { signal });
}

/**
 * Read a roster, or another tool's characters or monsters, and `use` it. What was left out, or why it cannot be read
 * at all, shows until it is dismissed.
 * @type {(file: File, use: (roster: Table) => unknown) => Promise<void>}
 */
export async function readFile(file, use) {
  try {
    /** @type {{notices?: string[]}} */
    const { notices, ...roster } = await call(at`/page/import?name=${file.name}`, { body: file });
    await use(roster);
    if (notices)
      dialog(
        `How ${file.name} was read`,
        notices.map((text) => h("p", prose(text))),
      );
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    dialog(
      `${file.name} cannot be opened`,
      problemLine(problem.message),
      h("p.muted", "Change the file, and open it again."),
    );
  }
}

/** As a new roster. One with mistakes opens with each beside its field. @param {File} file */
export const openFile = (file) =>
  readFile(file, async (roster) => {
    const shown = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
    await openNewDraft(file.name.replace(/\.\w+$/, ""), roster);
    await shown; // A new screen closes any dialog.
  });

export const importRoster = () => pickRosterFile(openFile);
