// Adding ready-made creatures to a roster: from the bestiary, from a pasted stat block or from another roster.

import { actionForm, tabbed } from "../common/dialogs.js";
import { fill, h } from "../common/dom.js";
import { monsterTabs } from "../common/monsters.js";
import { call, Problem } from "../common/server.js";
import { button, chip, dialog, group, labelled, select } from "../common/widgets.js";
import { fold, tableAt } from "./changes.js";
import { pickRosterFile, readFile, rosterAt, rosterChoices } from "./sources.js";

/** @import { Table } from "./changes.js" */
/** @import { Editing } from "./editing.js" */

/** @type {(editing: Editing, file: File, open: (path: string[]) => unknown) => Promise<void>} */
export const addFile = (editing, file, open) =>
  readFile(file, (given) => {
    if (fold(given.system) !== fold(editing.system.name))
      throw new Problem({ error: `It is for ${given.system}, and this roster is for ${editing.system.name}.` });
    if (!Object.keys(tableAt(given, "creatures")).length) throw new Problem({ error: "It has no creatures." });
    open(["creatures", editing.addAll(given)]);
  });

/** @type {(sources: string[][], onPick: (roster: Table) => unknown) => HTMLElement} */
function fromAnotherRoster(sources, onPick) {
  const creatures = h("div");
  /** @type {{roster: Table, names: Set<string>}} */
  let chosen = { roster: {}, names: new Set() };
  async function use(/** @type {string} */ source) {
    const { roster, names } = (chosen = { roster: await rosterAt(source), names: new Set() });
    const one = (/** @type {string} */ name) => chip(name, false, (on) => (on ? names.add(name) : names.delete(name)));
    fill(creatures, group("Creatures", Object.keys(tableAt(roster, "creatures")).map(one)));
  }
  async function add() {
    if (!chosen.names.size) throw new Problem({ error: "Choose at least one creature." });
    onPick(await call("/page/extract", { body: { roster: chosen.roster, creatures: [...chosen.names] } }));
  }
  use(sources[0][0]);
  return actionForm("Add", add, labelled("Roster", select(sources, sources[0][0], use)), creatures);
}

/** @type {(editing: Editing, open: (path: string[]) => unknown) => HTMLElement} */
export function addMonstersButton(editing, open) {
  const { system, draft } = editing;
  const label = system.has_bestiary || system.reads_stat_blocks ? "Add a monster" : "Add from a roster";
  async function ask() {
    const sources = (await rosterChoices(system.name)).filter(([source]) => source !== `saved:${draft.value.id}`);
    const whileOpen = new AbortController();
    function onPick(/** @type {Table} */ given) {
      box.close();
      open(["creatures", editing.addAll(given)]);
    }
    const tabs = monsterTabs(system, onPick, whileOpen.signal);
    const choose = () => pickRosterFile((file) => (box.close(), addFile(editing, file, open)));
    const kinds = system.reads_stat_blocks
      ? "A roster, or a character or monster from Foundry or D&D Beyond."
      : "A roster or a spreadsheet.";
    const fromFile = () =>
      h(
        "div.stack",
        h("p.muted", `${kinds} You can also drop one on this page.`),
        button("Choose a file", choose, { icon: "upload" }),
      );
    const box = dialog(
      label,
      tabbed([...tabs, ["Another roster", () => fromAnotherRoster(sources, onPick)], ["A file", fromFile]]),
    );
    box.addEventListener("close", () => whileOpen.abort());
  }
  return button(label, ask, { icon: "plus", kind: "dashed" });
}
