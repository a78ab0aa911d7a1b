// Going on to the next turn. Nothing that was typed, or that a player is still asked, is dropped without a word.

import { spoken } from "../common/dom.js";
import { notice } from "../common/widgets.js";
import { playerOf } from "./seats.js";

/**
 * @param {import("./table.js").Table} table
 * @param {{begin: () => unknown}} initiative
 */
export function waysOnward(table, initiative) {
  let warnedOf = "";
  /** @type {(command: string, how?: {ask: boolean}) => () => unknown} */
  const onward = (command, how) => () => {
    if (!table.view.begun) return initiative.begin();
    const { questions = [], seats } = table.view;
    const roll = questions.find(({ kind }) => kind === "roll");
    if (roll) return notice(`Answer or cancel this roll first. ${roll.text}`, { bad: true });
    const player = (/** @type {{name: string | null}} */ { name }) => playerOf(seats, name ?? "");
    const open = questions.find((one) => !one.refused && (one.kind !== "offer" || player(one)));
    if (!open || open.id === warnedOf) return table.send(command, {}, how);
    warnedOf = open.id;
    const waits = open.feature ? `${player(open)} may still use ${spoken(open.feature)}` : open.text;
    notice(`${waits}. Press again to go on.`);
  };
  return { next: onward("next"), nextAsking: onward("next", { ask: true }), auto: onward("auto") };
}
