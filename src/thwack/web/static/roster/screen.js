// The roster screen: the saved rosters and ways to make one, or the editor for one of them.

import { fill, h } from "../common/dom.js";
import { bin, matches, savedList, savedRow, systemTile, when } from "../common/lists.js";
import { call } from "../common/server.js";
import { Source } from "../common/source.js";
import { allSystems, starterOf } from "../common/systems.js";
import { button, iconButton, notice, textBox } from "../common/widgets.js";
import { draftOf, eraseDraft, loadDraft, newDraft, openNewDraft } from "./draft.js";
import { editor } from "./editor.js";
import { importRoster, onDrop, openFile } from "./sources.js";

/** @import { ListedDraft as Listed } from "thwack-api" */

const MOST_WITHOUT_SEARCH = 6;

/** @returns {Promise<Listed[][]>} */
const savedAndDeleted = () => Promise.all([call("/page/rosters"), call("/page/rosters?deleted=true")]);

/** @type {(screen: HTMLElement, address: {part?: string, query: URLSearchParams, signal: AbortSignal}) => Promise<void>} */
export async function rosterScreen(screen, address) {
  document.title = "Roster · Thwack";
  if (address.part && address.part !== "all") return editor(screen, await draftOf(address.part), address);
  const [systems, listed] = await Promise.all([allSystems(), savedAndDeleted()]);
  const rosters = new Source(listed);
  const refresh = async () => rosters.set(await savedAndDeleted());
  const [saved, deleted] = [h("div.stack"), h("div")];
  const search = textBox("", show, { "aria-label": "Search the rosters", placeholder: "Search" });

  const restore = async (/** @type {Listed} */ { id }) => (await draftOf(id)).restore().then(refresh);
  const erase = (/** @type {Listed} */ { id }) => eraseDraft(id).then(refresh);

  /** @param {Listed} roster */
  async function remove(roster) {
    await (await draftOf(roster.id)).moveToBin();
    notice(`${roster.name} is in the bin.`, { offer: ["Undo", () => restore(roster)] });
    await refresh();
  }

  /** @param {Listed} roster */
  async function copy({ id }) {
    const { name, roster } = await loadDraft(id);
    await newDraft(`${name} (copy)`, roster).then(refresh);
  }

  const titleOf = (/** @type {Listed} */ { system }) => systems.find(({ name }) => name === system)?.title ?? system;
  const row = (/** @type {Listed} */ roster) =>
    savedRow(
      h("a", { href: `#/roster/${roster.id}` }, roster.name || "Unnamed"),
      `${titleOf(roster)} · ${when(roster.changed)}`,
      iconButton(`Copy ${roster.name}`, "copy", () => copy(roster)),
      iconButton(`Delete ${roster.name}`, "bin", () => remove(roster)),
    );

  function show() {
    const [inUse, inBin] = rosters.value;
    const found = inUse.filter((roster) => matches(`${roster.name} ${titleOf(roster)}`, search.value));
    search.hidden = inUse.length <= MOST_WITHOUT_SEARCH && !search.value;
    fill(
      saved,
      inUse.length > 0 && savedList("Saved", found.map(row), !found.length && h("p.muted", "No roster matches.")),
    );
    fill(deleted, bin(inBin, { restore, erase, open: deleted.querySelector("details")?.open }));
  }

  const tile = (/** @type {typeof systems[0]} */ system) =>
    systemTile(system, "New roster", async () =>
      openNewDraft(`My ${system.name} roster`, await starterOf(system.name)),
    );
  const about =
    "Your creatures, their attacks and your house rules. A new roster starts with a few to change or delete.";
  const fromFile = [
    button("Open a roster file", importRoster, { icon: "upload" }),
    h("span.muted", "Or drop one here: TOML, JSON, a spreadsheet, or a file from Foundry or D&D Beyond"),
  ];
  fill(
    screen,
    h(
      "div.landing",
      h("div.hero", h("h1", "Rosters"), h("p", about)),
      h("div.stack", search, saved, deleted),
      h("div.tiles", systems.map(tile)),
      savedList("From a file", [], h("div.buttons", fromFile)),
    ),
  );
  rosters.follow(show);
  onDrop(openFile, address.signal);
  addEventListener("focus", () => refresh().catch(() => {}), { signal: address.signal });
}
