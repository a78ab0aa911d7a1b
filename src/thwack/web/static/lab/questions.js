// The four questions about a roster. Each has a usual question to start from, a form, and the request that it makes.

import { h } from "../common/dom.js";
import { typed } from "../common/fields.js";
import { chip, folded, group, labelled, pairs, select, textBox } from "../common/widgets.js";
import { attackDials, rangeFor, usualDial } from "./dials.js";
import { dialRow, rowList, tableOf } from "./parts.js";
import { armed, ATTACK, attacksOf, BATTLE, foesOf } from "./subjects.js";

const MOST_TARGETS_AT_FIRST = 3;
const SUBJECTS = { attack: ATTACK, battle: BATTLE };
const subjectOf = ({ about }) => (about === "battle" ? BATTLE : ATTACK);
const fresh = () => ["", ""];

const varied = (label, dials, rows, options) =>
  rowList(label, rows, (row) => dialRow(dials, row, { label: "Values", placeholder: "every choice" }), {
    fresh,
    ...options,
  });

function fixed(dials, question) {
  const controls = (row) => dialRow(dials, row, { label: "Value", suggest: ({ value }) => typed(value) });
  const element = folded(
    "What if…",
    rowList("Changes that hold throughout", question.set, controls, { fresh, more: "Change a field" }),
  );
  element.open = question.set.length > 0;
  return element;
}

/** For sweep and tune, which can ask about either subject. `own(dial, about)` gives the rest of a usual question. */
function eitherSubject(own) {
  function about(lab, question, name) {
    const subject = SUBJECTS[name];
    const dial = usualDial(subject.dials(lab, question), subject.owner(question), lab.system);
    return { ...question, about: name, set: [], ...own(dial, name) };
  }
  return {
    usual: (lab) => about(lab, { ...ATTACK.usual(lab), ...BATTLE.usual(lab) }, "attack"),
    form(lab, question) {
      const radio = (name, label) =>
        chip(label, question.about === name, () => lab.redraw(about(lab, question, name)), {
          type: "radio",
          name: "about",
          "data-focus": name,
        });
      return [
        group("About", radio("attack", "One attack, exactly"), radio("battle", "A simulated battle")),
        subjectOf(question).form(lab, question),
      ];
    },
  };
}

const compare = {
  about: "Rank a creature’s attacks and their variants, by exact odds.",
  usual({ roster }) {
    const [attacker = ""] = armed(roster).sort(
      (one, other) => attacksOf(roster, other).length - attacksOf(roster, one).length,
    );
    return {
      attacker,
      targets: foesOf(roster, attacker).slice(0, MOST_TARGETS_AT_FIRST),
      vary: [],
      set: [],
      by: "rounds",
    };
  },
  form(lab, question) {
    const { attacker, targets } = question;
    const dials = attackDials(lab, { attacker, using: attacksOf(lab.roster, attacker)[0], target: targets[0] });
    const toggle = (name) => (on) =>
      (question.targets = [...question.targets.filter((one) => one !== name), ...(on ? [name] : [])]);
    return [
      labelled(
        "Attacker",
        select(pairs(armed(lab.roster)), attacker, (name) => lab.redraw({ attacker: name }), {
          "data-focus": "attacker",
        }),
      ),
      group(
        "Against",
        Object.keys(lab.roster.creatures).map((name) => chip(name, targets.includes(name), toggle(name))),
      ),
      varied("Variants of each attack", dials, question.vary, { more: "Try a field’s values" }),
      labelled(
        "Rank by",
        select(ATTACK.measures(lab), question.by, (by) => (question.by = by)),
      ),
      fixed(dials, question),
    ];
  },
  request: ({ attacker, targets, vary, set, by }) => ({
    attacker,
    targets,
    by,
    vary: tableOf(vary),
    set: tableOf(set),
  }),
};

const sweeping = eitherSubject((dial) => ({ vary: [[dial.key, rangeFor(dial)]], measure: "" }));
const sweep = {
  about: "See how the odds change with one field, or with two.",
  usual: sweeping.usual,
  form(lab, question) {
    const dials = subjectOf(question).dials(lab, question);
    const measures = [["", "The usual few"], ...subjectOf(question).measures(lab, question)];
    return [
      sweeping.form(lab, question),
      varied("Vary", dials, question.vary, { least: 1, most: 2, more: "Vary a second field" }),
      h("small", "A list such as 1,2,5, or a range such as 10..20, 40..200:20 or 2d6..8d6."),
      labelled(
        "Measure",
        select(measures, question.measure, (name) => (question.measure = name)),
      ),
      fixed(dials, question),
    ];
  },
  request: (question) => ({
    ...subjectOf(question).request(question),
    vary: tableOf(question.vary),
    set: tableOf(question.set),
    measures: question.measure ? [question.measure] : null,
  }),
};

const rangeIfNeeded = (dial) => (dial.schema.type === "integer" ? "" : rangeFor(dial));
const tuning = eitherSubject((dial, about) => ({
  field: [dial.key, rangeIfNeeded(dial)],
  goal: about === "battle" ? ["win", "=", "70%"] : ["rounds", "=", "4"],
}));
const tune = {
  about: "Find the value of a field that meets a goal.",
  usual: tuning.usual,
  form(lab, question) {
    const { goal } = question;
    const dials = subjectOf(question).dials(lab, question);
    const relations = [
      ["=", "is"],
      [">=", "is at least"],
      ["<=", "is at most"],
    ];
    return [
      tuning.form(lab, question),
      h(
        "div.rows",
        h("span.label", "Find the value of"),
        h(
          "div.row",
          dialRow(dials, question.field, { label: "Among", placeholder: "any value", suggest: rangeIfNeeded }),
        ),
      ),
      h(
        "div.rows",
        h("span.label", "So that"),
        select(subjectOf(question).measures(lab, question), goal[0], (name) => (goal[0] = name), {
          "aria-label": "Measure",
        }),
        h(
          "div.row",
          select(relations, goal[1], (name) => (goal[1] = name), { "aria-label": "Relation" }),
          textBox(goal[2], (text) => (goal[2] = text), { "aria-label": "Goal" }),
        ),
      ),
      fixed(dials, question),
    ];
  },
  request: (question) => ({
    ...subjectOf(question).request(question),
    field: question.field[0],
    within: question.field[1].trim() || null,
    goal: question.goal.join(""),
    set: tableOf(question.set),
  }),
};

const simulate = {
  about: "Fight a whole battle many times over.",
  usual: (lab) => ({ ...BATTLE.usual(lab), set: [] }),
  form: (lab, question) => [BATTLE.form(lab, question), fixed(BATTLE.dials(lab, question), question)],
  request: (question) => ({ ...BATTLE.request(question), set: tableOf(question.set) }),
};

export const QUESTIONS = new Map(Object.entries({ compare, sweep, tune, simulate }));
