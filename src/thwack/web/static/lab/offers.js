// What the buttons in an answer do: each carries a proposal or a tuned value on to another step.

import { follow, Problem } from "../common/server.js";
import { notice } from "../common/widgets.js";
import { addressOf, choicesIn } from "./address.js";
import { recall, store } from "./memory.js";
import { chooseFoes, counted, enlist, useValue, withRow } from "./plan.js";
import { isFight, keep } from "./subject.js";

/** @import { Actions } from "../charts/blocks.js" */
/** @import { Question } from "./address.js" */
/** @import { Kind, Lab } from "./questions.js" */

/** `asked` gives the request whose answer is on show. @type {(lab: Lab, tab: string, kind: Kind, question: Question, asked: () => Question) => Actions} */
export function answerActions(lab, tab, kind, question, asked) {
  const dayKey = addressOf("day", lab.source);
  /** @type {() => string[][]} */
  const encounters = () => recall(dayKey)?.encounters ?? [];

  /** A proposal's foes, under their names in the plan. @param {Record<string, number>} foes */
  const named = (foes) =>
    Object.entries(foes).map(([name, count]) => ({
      name: asked().origin === "bestiary" ? enlist(lab, question, name) : name,
      count: String(count),
    }));

  /** @param {string} step */
  async function goTo(step) {
    await lab.reload();
    location.hash = addressOf(step, lab.source);
  }

  /** @param {string} field */
  function dialOf(field) {
    const dial = kind.dials?.(lab, question).find(({ key }) => key === field);
    if (!dial) throw new Problem({ error: "The question has changed. Ask it again first." });
    return dial;
  }

  return {
    choose({ foes, step }) {
      chooseFoes(lab, question, named(foes), encounters().join());
      return goTo(step);
    },
    async addToDay({ foes }) {
      const rows = [...encounters(), [counted(named(foes)), ""]];
      store(dayKey, { ...recall(dayKey), encounters: rows });
      notice(`That is encounter ${rows.length} of the day.`);
      await lab.reload();
    },
    use({ field, value }) {
      useValue(question, dialOf(field), value);
      return goTo("simulate");
    },
    async keep({ field, value }) {
      const dial = dialOf(field);
      const isCount = dial.path.at(-1) === "count";
      const isNewcomer = lab.additions.some(({ path }) => path[1] === dial.path[1]);
      if (isCount && isFight(lab) && !isNewcomer)
        throw new Problem({ error: "Add or remove copies of it on the fight’s page." });
      if (isCount) useValue(question, dial, value);
      const source = await keep(lab, question, isCount && isFight(lab) ? [] : [[dial, value]]);
      // The roster now says all this.
      question.changes = withRow(question.changes, dial.key);
      question.monsters = [];
      if (isCount) question.counts = withRow(question.counts, dial.path[1]);
      if (source === lab.source) await lab.reload();
      else location.hash = addressOf(tab, source, choicesIn(kind.usual(), question));
    },
    watch: ({ number }) => follow("/page/lab/replay", { body: { ...asked(), number } }),
  };
}
