// The questions about a roster. Each has a usual question to start from, a form, and the request that it makes.

import { h } from "../common/dom.js";
import { stillOffered } from "../common/source.js";
import { select, textBox } from "../common/widgets.js";
import { ATTACK } from "./attack.js";
import { BATTLE, samplingForm, wherePicker, whoFights } from "./battle.js";
import { compare } from "./compare.js";
import { rangeFor, usualDial } from "./dials.js";
import { dialRow, dropLostFields, picker, tableOf, topicChoice, unfinished, varied } from "./parts.js";
import { build, day, party, start } from "./steps.js";
import { withRow } from "./plan.js";

/** @import { Content } from "../common/dom.js" */
/** @import { Question } from "./address.js" */
/** @import { Dial } from "./dials.js" */
/** @import { Subject } from "./subject.js" */
/** @typedef {Subject & {choices: Record<string, any>, redraw: () => void, reload: () => Promise<void>}} Lab `reload` follows a change of monsters. */
/**
 * @typedef {object} Form
 * @property {() => Question} usual What is asked until the user chooses. Anything that depends on the roster is blank.
 * @property {(lab: Lab, question: Question) => void} settle Fills in what is blank or is no longer in the roster.
 * @property {(lab: Lab, question: Question) => Content} form
 * @property {(lab: Lab, question: Question) => Question} request Throws a Problem if the question is unfinished.
 */
/**
 * One attack or a whole battle.
 * @typedef {Form & {
 *   whatIf: (lab: Lab, question: Question) => Content,
 *   dials: (lab: Lab, question: Question) => Dial[],
 *   owner: (lab: Lab, question: Question) => string,
 *   measures: (lab: Lab, question: Question) => string[][],
 * }} Topic
 */
/**
 * @typedef {object} Tab
 * @property {string} title
 * @property {string} about
 * @property {string} [go] On the button that asks. A step without one asks nothing.
 * @property {(question: Question) => boolean} [isQuick] Whether its answer, once asked for, may follow each change.
 * @property {Topic["dials"]} [dials]
 * @typedef {Tab & Omit<Form, "request"> & Partial<Form>} Kind
 */

const RELATIONS = [
  ["=", "is"],
  [">=", "is at least"],
  ["<=", "is at most"],
];

/** @param {Question} question */
const topicOf = ({ about }) => (about === "battle" ? BATTLE : ATTACK);
/** @type {Topic["dials"]} */
const dialsOfTopic = (lab, question) => topicOf(question).dials(lab, question);
/** @type {(lab: Lab, question: Question) => Dial | undefined} */
const firstDial = (lab, question) =>
  usualDial(dialsOfTopic(lab, question), topicOf(question).owner(lab, question), lab);
/** @type {(lab: Lab, question: Question) => string[]} */
const measureNames = (lab, question) =>
  topicOf(question)
    .measures(lab, question)
    .map(([name]) => name);

/** For sweep and tune, which can ask about either topic. `blank` is what depends on which. @param {() => Question} blank */
const eitherTopic = (blank) => ({
  usual: () => ({ ...ATTACK.usual(), ...BATTLE.usual(), about: "attack", ...blank() }),
  /** What is asked comes before a battle's details. @type {(lab: Lab, question: Question, ...asked: Content[]) => Content} */
  form(lab, question, ...asked) {
    const [topic, details] = [topicOf(question), topicOf(question).form(lab, question)];
    const parts = topic === BATTLE ? [asked, details] : [details, asked];
    return [topicChoice(lab, question, "One attack, exactly", blank), parts, topic.whatIf(lab, question)];
  },
});

const sweeping = eitherTopic(() => ({ vary: [], measure: "" }));
/** @type {Kind} */
const sweep = {
  title: "Sweep",
  go: "Sweep",
  isQuick: ({ about }) => about !== "battle",
  about: "See how the odds change with one field, or with two.",
  usual: sweeping.usual,
  settle(lab, question) {
    topicOf(question).settle(lab, question);
    dropLostFields(dialsOfTopic(lab, question), question.vary);
    const dial = firstDial(lab, question);
    if (!question.vary.length && dial) question.vary.push([dial.key, rangeFor(dial)]);
    question.measure = stillOffered(question.measure, ["", ...measureNames(lab, question)]);
  },
  form(lab, question) {
    const dials = dialsOfTopic(lab, question);
    return sweeping.form(
      lab,
      question,
      varied("Vary", dials, question.vary, { least: 1, most: 2, more: "Vary a second field" }),
      h("small", "A list such as 1,2,5, or a range such as 10..20, 40..200:20 or 2d6..8d6."),
      picker("Measure", question, "measure", [["", "The usual few"], ...topicOf(question).measures(lab, question)]),
    );
  },
  request(lab, question) {
    const request = topicOf(question).request(lab, question);
    const vary = tableOf(question.vary);
    if (!Object.keys(vary).length) throw unfinished("Choose a field to vary.");
    if (Object.keys(vary).length < question.vary.filter((/** @type {string[]} */ [key]) => key).length)
      throw unfinished("Vary two different fields, or remove one.");
    return { ...request, vary, measures: question.measure ? [question.measure] : null };
  },
};

/** @param {Dial} dial */
const rangeIfNeeded = (dial) => (dial.schema.type === "integer" ? "" : rangeFor(dial));
const tuning = eitherTopic(() => ({ field: [], goal: [] }));
/** @type {Kind} */
const tune = {
  title: "Tune",
  go: "Tune",
  about: "Find the value of a field that meets a goal.",
  usual: tuning.usual,
  dials: dialsOfTopic,
  settle(lab, question) {
    topicOf(question).settle(lab, question);
    const [dials, dial, measures] = [
      dialsOfTopic(lab, question),
      firstDial(lab, question),
      measureNames(lab, question),
    ];
    if (!dials.some(({ key }) => key === question.field[0]))
      question.field = dial ? [dial.key, rangeIfNeeded(dial)] : ["", ""];
    if (question.goal[0] === "win") question.goal[0] = measures[0]; // As the first release's links have it.
    if (!measures.includes(question.goal[0]))
      question.goal = [measures[0], "=", measures[0].startsWith("win") ? "70%" : "4"];
  },
  form(lab, question) {
    const { goal } = question;
    const dials = dialsOfTopic(lab, question);
    const field = dialRow(dials, question.field, { label: "Among", placeholder: "any value", suggest: rangeIfNeeded });
    return tuning.form(
      lab,
      question,
      h("div.rows", h("span.label", "Find the value of"), h("div.row", field)),
      h(
        "div.rows",
        h("span.label", "So that"),
        h(
          "div.row.goal",
          select(topicOf(question).measures(lab, question), goal[0], (name) => (goal[0] = name), {
            "aria-label": "Measure",
          }),
          select(RELATIONS, goal[1], (name) => (goal[1] = name), { "aria-label": "Relation" }),
          textBox(goal[2], (text) => (goal[2] = text), { "aria-label": "Goal" }),
        ),
      ),
    );
  },
  request(lab, question) {
    // Using the value that was found does not make this another question.
    const changes = withRow(question.changes, question.field[0]);
    const request = topicOf(question).request(lab, { ...question, changes });
    if (!question.field[0]) throw unfinished("Choose a field to find the value of.");
    if (!/^\s*[\d.]+\s*%?\s*$/.test(question.goal[2])) throw unfinished("The goal must be a number, such as 4 or 70%.");
    return {
      ...request,
      setting: request.field, // Here `field` is what is tuned.
      field: question.field[0],
      within: question.field[1].trim() || null,
      goal: question.goal.join(""),
    };
  },
};

/** @type {Kind} */
const simulate = {
  title: "How it goes",
  about: "Fight the encounter many times over, and watch any one of those fights.",
  go: "Simulate",
  usual: BATTLE.usual,
  settle: BATTLE.settle,
  form: (lab, question) => [
    wherePicker(lab, question),
    whoFights(lab, question),
    samplingForm(lab, question),
    BATTLE.whatIf(lab, question),
  ],
  request: BATTLE.request,
};

/** From a party to a fight, in order. */
export const STEPS = new Map(Object.entries({ party, build, simulate, day, start }));
export const TOOLS = new Map(Object.entries({ tune, sweep, compare }));
