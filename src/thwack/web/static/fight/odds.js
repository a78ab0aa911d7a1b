// The odds of the attack that is about to be rolled. Nothing waits for them.

import { showBlocks } from "../charts/blocks.js";
import { fill, h } from "../common/dom.js";
import { at, call, latestOnly, Problem } from "../common/server.js";

/** @import { Table } from "./table.js" */

/** @type {(table: Table, onRefusal: (problem?: Problem) => unknown, whileOpen: AbortSignal) => Odds} */
export function oddsView(table, onRefusal, whileOpen) {
  const [element, outlook] = [h("div.odds"), h("div.outlook")];
  const asking = latestOnly(whileOpen);

  /** @type {(what: string, body: object, signal: AbortSignal) => Promise<any>} */
  const ask = (what, body, signal) => call(at`/page/fights/${table.view.id}/${what}`, { body, signal });

  /** @type {Odds["say"]} */
  function say(words, more) {
    asking.cancel();
    element.ariaBusy = "false";
    fill(element, h("p.muted", words), more);
    onRefusal();
  }

  /** @type {Odds["weigh"]} */
  async function weigh(question, isWholeAction) {
    const signal = asking.next();
    element.ariaBusy = "true";
    onRefusal(); // Not when the answer comes, which may be after a roll has been refused.
    try {
      const { blocks } = await ask("preview", question, signal);
      const [main, ...others] = showBlocks(blocks, { height: 130 });
      const aboutMain = blocks[1]?.type === "remark" && others.shift();
      fill(element, main, aboutMain, isWholeAction && outlook, others);
      if (isWholeAction) showOutlook(question, signal);
    } catch (problem) {
      if (signal.aborted) return;
      if (!(problem instanceof Problem)) throw problem;
      fill(element);
      if (problem.status) onRefusal(problem); // The screen itself says when Thwack cannot be reached.
    }
    element.ariaBusy = "false";
  }

  /**
   * This comes after the rest, as it can take seconds against thousands of hit points.
   * @type {(question: object, signal: AbortSignal) => Promise<void>}
   */
  async function showOutlook(question, signal) {
    outlook.ariaBusy = "true";
    /** @type {string[]} */
    const lines = await ask("outlooks", question, signal).catch((problem) => [problem.message]);
    if (signal.aborted) return;
    fill(
      outlook,
      lines.map((line) => h("p", line)),
    );
    outlook.ariaBusy = "false";
  }
  return { element, say, weigh };
}

/** @typedef {{element: HTMLElement, say: (words?: string, more?: unknown) => void, weigh: (question: object, isWholeAction: boolean) => unknown}} Odds */
