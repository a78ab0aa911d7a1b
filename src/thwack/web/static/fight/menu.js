// The fight screen's ⋯ menu: what is needed now and then.

import { download } from "../common/dom.js";
import { at, call, request } from "../common/server.js";
import { notice } from "../common/widgets.js";
import { openNewDraft } from "../roster/draft.js";
import { delayDialog, houseDialog, renameDialog, restDialog } from "./dialogs.js";
import { initiativeDialog } from "./initiative.js";
import { listKeys } from "./keys.js";
import { showsMeter } from "./settings.js";

/** @import { Offer } from "../common/widgets.js" */
/** @import { Table } from "./table.js" */

/** @param {Table} table */
export async function keepSurvivors({ view: { id, name, order } }) {
  const roster = await call(at`/api/fights/${id}/roster?survivors=true`);
  const leftOut = order.filter((creature) => !Object.hasOwn(roster.creatures, creature));
  await openNewDraft(`After ${name}`, roster);
  if (leftOut.length) notice(`Out of the fight, so left out: ${leftOut.join(", ")}.`);
}

/** @type {(table: Table, onward: Record<"auto" | "nextAsking", () => unknown>) => (Offer | null)[]} */
export function moreActions(table, { auto, nextAsking }) {
  const { id, name } = table.view;
  const saveLog = (/** @type {boolean} */ players) => async () => {
    const response = await request(at`/page/fights/${id}/markdown?players=${players}`);
    download(`${name}${players ? "-players" : ""}.md`, await response.text());
  };
  return [
    ["Play this turn by its tactics", auto],
    ["Next turn, with the table’s dice…", nextAsking],
    ["Delay this turn…", () => delayDialog(table)],
    null,
    ["Turn order…", () => initiativeDialog(table)],
    ["Rest…", () => restDialog(table)],
    ["House rules…", () => houseDialog(table)],
    null,
    ["Show or hide the chances", () => showsMeter.set(!showsMeter.value)],
    ["Simulate from here", () => (location.hash = at`#/lab/simulate?roster=${`fight:${id}`}`)],
    null,
    ["Save survivors as a roster", () => keepSurvivors(table)],
    ["Download the log", saveLog(false)],
    ["Download the players’ log", saveLog(true)],
    null,
    ["Rename the fight…", () => renameDialog(table.view, table.refresh)],
    ["New or saved fight…", () => (location.hash = "#/new")],
    ["Keyboard shortcuts", listKeys],
  ];
}
