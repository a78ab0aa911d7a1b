// Starting a fight, or going back to one.

import { fill, h } from "../common/dom.js";
import { bin, savedList, savedRow, systemTile, when } from "../common/lists.js";
import { at, call } from "../common/server.js";
import { allSystems, starterOf } from "../common/systems.js";
import { button, iconButton, notice } from "../common/widgets.js";
import { loadDraft } from "../roster/draft.js";
import { importRoster, onDrop, openFile } from "../roster/sources.js";
import { renameDialog } from "./dialogs.js";
import { setUpDialog, start } from "./setting-up.js";

/** @import * as Api from "thwack-api" */
/** @typedef {Api.ReadableFight & Partial<Api.UnreadableFight>} Listed With an `error`, it has only its id and name. */

async function savedFights() {
  const element = h("div.stack");
  const restore = (/** @type {{id: string}} */ { id }) =>
    call(at`/api/bin/${id}/restore`, { method: "POST" }).then(show);
  const erase = (/** @type {Api.DeletedFight} */ { id }) => call(at`/api/bin/${id}`, { method: "DELETE" }).then(show);

  /** @type {(fight: Listed, isCurrent: boolean) => HTMLElement} */
  function row(fight, isCurrent) {
    const { id, name, title, round, changed, error } = fight;
    async function resume() {
      await call(at`/api/fights/${id}/current`, { method: "POST" });
      location.hash = "#/fight";
    }
    async function remove() {
      const deleted = await call(at`/api/fights/${id}`, { method: "DELETE" });
      notice(`${name} is in the bin.`, { offer: ["Undo", () => restore(deleted)] });
      await show();
    }
    return savedRow(
      name,
      error ?? `${title} · round ${round} · ${when(changed)}`,
      iconButton(`Rename ${name}`, "edit", () => renameDialog(fight, show)),
      iconButton(`Delete ${name}`, "bin", remove),
      !error && button(isCurrent ? "Continue" : "Open", resume, { kind: isCurrent && "strong" }),
    );
  }

  async function show() {
    /** @type {[Api.CurrentFight & {fights: Listed[]}, Api.Bin]} */
    const [{ fights, current }, deleted] = await Promise.all([call("/api/fights"), call("/api/bin")]);
    const rows = fights.map((fight) => row(fight, fight.id === current));
    fill(
      element,
      rows.length > 0 && savedList("Saved fights", rows),
      bin(deleted.fights, { restore, erase, open: element.querySelector("details")?.open }),
    );
  }
  await show();
  return element;
}

/** @type {(screen: HTMLElement, address: {signal: AbortSignal}) => Promise<void>} */
export async function startScreen(screen, { signal }) {
  onDrop(openFile, signal);
  document.title = "Thwack";
  const [systems, fights, rosters] = await Promise.all([allSystems(), savedFights(), call("/page/rosters")]);
  const tile = (/** @type {typeof systems[0]} */ system) =>
    systemTile(system, "Start a fight", async () => start({ roster: await starterOf(system.name) }));
  const saved = (/** @type {{id: string, name: string, system: string}} */ { id, name, system }) =>
    savedRow(
      name,
      systems.find((one) => one.name === system)?.title,
      button("Start a fight", async () => setUpDialog(await loadDraft(id))),
    );
  const own = h(
    "div.buttons",
    button("Open a roster file", importRoster, { icon: "upload" }),
    h("a", { href: "#/roster/all" }, "Make a roster"),
  );
  fill(
    screen,
    h(
      "div.landing",
      h(
        "div.hero",
        h("h1", "Pick a system and roll"),
        h("p", "Each comes with a small party and some foes. You see the odds before you roll, and the reasons after."),
      ),
      h("div.tiles", systems.map(tile)),
      h("div.saved-lists", savedList("With your own creatures", rosters.map(saved), own), fights),
    ),
  );
}
