// Comparing: one creature's attacks and whole turns by exact odds, or tactics and variants of a simulated battle.

import { typed } from "../common/controls.js";
import { h } from "../common/dom.js";
import { rowList } from "../common/rows.js";
import { stillOffered } from "../common/source.js";
import { tactics as tacticRows } from "../common/tactics.js";
import { chip, group, pairs, select } from "../common/widgets.js";
import { armed, ATTACK, attacksOf, checkArmed, fightersFirst, foesOf, usableIn } from "./attack.js";
import { BATTLE } from "./battle.js";
import { attackDials } from "./dials.js";
import { dropLostFields, picker, tableOf, topicChoice, unfinished, varied, whatIf } from "./parts.js";
import { fighters } from "./plan.js";

/** @import { Question } from "./address.js" */
/** @import { Kind, Lab, Topic } from "./questions.js" */
/** Its `tactics` are rows of `[creature, list]`. @typedef {Omit<Topic, "usual" | "owner">} Comparison */

const MOST_TARGETS_AT_FIRST = 3;

/** For a `row` of a creature and its list. @type {(lab: Lab, row: string[]) => import("../common/dom.js").Content} */
function listBox({ roster }, row) {
  const suggestions = () =>
    ["attacks", "actions"].flatMap((part) => usableIn(roster, row[0], part).map(([name]) => name));
  const field = { name: "tactics", label: "Tactics", description: "", suggestions };
  return tacticRows(field, row[1], (list) => (row[1] = typed(list)), { "aria-label": "Tactics", class: ["list"] });
}

/** @type {Comparison} */
const OF_ATTACKS = {
  settle(lab, question) {
    const { roster } = lab;
    const mostAttacksFirst = armed(roster).sort(
      (one, other) => attacksOf(roster, other).length - attacksOf(roster, one).length,
    );
    question.attacker = stillOffered(question.attacker, fightersFirst(lab, question, mostAttacksFirst)) ?? "";
    const kept = question.targets.filter((/** @type {string} */ name) => Object.hasOwn(roster.creatures, name));
    question.targets = kept.length ? kept : foesOf(lab, question).slice(0, MOST_TARGETS_AT_FIRST);
    question.tactics = question.tactics.filter((/** @type {string[]} */ [name]) => name === question.attacker);
    dropLostFields(OF_ATTACKS.dials(lab, question), question.set);
  },
  form(lab, question) {
    const { roster, redraw } = lab;
    const toggle = (/** @type {string} */ name) => (/** @type {boolean} */ on) =>
      (question.targets = [
        ...question.targets.filter((/** @type {string} */ one) => one !== name),
        ...(on ? [name] : []),
      ]);
    return [
      picker("Attacker", question, "attacker", pairs(armed(roster)), () => ((question.targets = []), redraw())),
      group(
        "Against",
        Object.keys(roster.creatures).map((name) => chip(name, question.targets.includes(name), toggle(name))),
      ),
      rowList("Whole turns, besides its own", question.tactics, (row) => listBox(lab, row), {
        more: "Try a list of tactics",
        fresh: () => [question.attacker, ""],
      }),
    ];
  },
  dials: (lab, { attacker, targets }) =>
    attackDials(lab, { attacker, using: attacksOf(lab.roster, attacker)[0], target: targets[0] }),
  whatIf: (lab, question) => whatIf(OF_ATTACKS.dials(lab, question), question.set),
  measures: ATTACK.measures,
  request(_, { attacker, targets, tactics, set }) {
    checkArmed(attacker);
    if (!targets.length) throw unfinished("Choose at least one creature to attack.");
    return {
      attacker,
      targets,
      set: tableOf(set),
      tactics: tactics.flatMap((/** @type {string[]} */ [, list]) => list.trim() || []),
    };
  },
};

/** @type {(lab: Lab, question: Question) => string[]} */
const tacticians = (lab, question) =>
  [...new Set(fighters(lab, question).map(({ name }) => name))].filter((name) => attacksOf(lab.roster, name).length);

/** @type {Comparison} */
const OF_BATTLES = {
  settle(lab, question) {
    BATTLE.settle(lab, question);
    const names = tacticians(lab, question);
    /** @type {string[][]} */
    const rows = question.tactics;
    rows.splice(0, Infinity, ...rows.filter(([name]) => names.includes(name)));
    if (names.length && !rows.length && !question.vary.length) rows.push([names[0], ""]);
  },
  form(lab, question) {
    const names = tacticians(lab, question);
    const controls = (/** @type {string[]} */ row) =>
      h(
        "div.rows.list",
        select(pairs(names), row[0], (name) => (row.splice(0, 2, name, ""), lab.redraw()), {
          "aria-label": "Whose tactics",
        }),
        listBox(lab, row),
      );
    return [
      rowList("Other tactics for", question.tactics, controls, {
        more: "Try other tactics",
        fresh: () => [names[0] ?? "", ""],
      }),
      h("small", "List its actions, best first, or list none and Thwack thinks of some."),
      BATTLE.form(lab, question),
    ];
  },
  dials: BATTLE.dials,
  whatIf: BATTLE.whatIf,
  measures: (lab, question) => [["", "Health lost by the party"], ...BATTLE.measures(lab, question)],
  request(lab, question) {
    /** @type {string[][]} */
    const rows = question.tactics;
    const tactics = rows.map(([name, list]) => (list.trim() ? `${name}: ${list}` : name));
    if (!tactics.length && !Object.keys(tableOf(question.vary)).length)
      throw unfinished("Add something to compare: other tactics, or a field’s values.");
    return { ...BATTLE.request(lab, question), tactics };
  },
};

/** @param {Question} question */
const topicOf = ({ about }) => (about === "battle" ? OF_BATTLES : OF_ATTACKS);
const blank = () => ({ tactics: [], vary: [], by: "" });

/** @type {Kind} */
export const compare = {
  title: "Compare",
  go: "Compare",
  isQuick: ({ about }) => about !== "battle",
  about: "Rank a creature’s attacks and whole turns, or tactics in a battle.",
  // Each option of a battle is fought in full, and there may be a dozen.
  usual: () => ({ about: "attack", attacker: "", targets: [], ...BATTLE.usual(), trials: "2000", ...blank() }),
  settle(lab, question) {
    const topic = topicOf(question);
    topic.settle(lab, question);
    dropLostFields(topic.dials(lab, question), question.vary);
    const measures = topic.measures(lab, question).map(([name]) => name);
    question.by = stillOffered(question.by, measures);
  },
  form(lab, question) {
    const topic = topicOf(question);
    const dials = topic.dials(lab, question);
    return [
      topicChoice(lab, question, "Attacks, exactly", blank),
      topic.form(lab, question),
      varied("Variants", dials, question.vary, { more: "Try a field’s values" }),
      picker("Rank by", question, "by", topic.measures(lab, question)),
      topic.whatIf(lab, question),
    ];
  },
  request: (lab, question) => ({
    ...topicOf(question).request(lab, question),
    by: question.by || null,
    vary: tableOf(question.vary),
  }),
};
