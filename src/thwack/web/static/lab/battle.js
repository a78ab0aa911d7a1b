// A question about a whole battle, between those whom the plan names.

import { h } from "../common/dom.js";
import { rowList } from "../common/rows.js";
import { bestiarySearch } from "../common/monsters.js";
import { button, dialog, folded, iconButton, pairs, select, textBox } from "../common/widgets.js";
import { choiceInWords } from "../common/words.js";
import { fold } from "../roster/changes.js";
import { battleDials } from "./dials.js";
import { dropLostFields, numberBox, picker, tableOf, unfinished, whatIf, wholeNumber } from "./parts.js";
import { enlist, fighters, foesIn, isInParty, listed, usualPlan, withRow } from "./plan.js";

/** @import { Content } from "../common/dom.js" */
/** @import { Question } from "./address.js" */
/** @import { Fighter } from "./plan.js" */
/** @import { Lab, Topic } from "./questions.js" */

const SETTINGS = [
  ["", "As the roster says, or a room"],
  ["close", "Close quarters"],
  ["room", "A room"],
  ["open", "Open ground"],
  ["none", "No field: everyone reaches everyone"],
];
const MOST_NAMED = 5;
const MOST_TO_CLEAR_BY_HAND = 8;

/** Each side's fighters. Sides that differ only in case are one. @type {(lab: Lab, question: Question) => [string, Fighter[]][]} */
function sidesOf(lab, question) {
  /** @type {Map<string, [string, Fighter[]]>} */
  const sides = new Map();
  for (const one of fighters(lab, question)) {
    const side = sides.get(fold(one.side)) ?? [one.side.trim(), []];
    sides.set(fold(one.side), [side[0], [...side[1], one]]);
  }
  return [...sides.values()];
}

/** As a request names a side's creatures. @param {Fighter[]} side */
export const members = (side) =>
  side.map(({ name, count }) => `${name} x${wholeNumber(`The number of ${name}`, count)}`);

/** @type {(lab: Lab, question: Question) => void} */
function addMonster(lab, question) {
  const whileOpen = new AbortController();
  function onPick(/** @type {{creatures: Record<string, {count?: number}>}} */ { creatures }) {
    const [[monster, { count = 1 }]] = Object.entries(creatures);
    const name = enlist(lab, question, monster);
    const already = Number(listed(lab, question).find((one) => one.name === name)?.count) || 0;
    question.counts = withRow(question.counts, name, String(already + count));
    box.close();
    return lab.reload();
  }
  const box = dialog("Add from the bestiary", bestiarySearch(lab.system, onPick, whileOpen.signal));
  box.addEventListener("close", () => whileOpen.abort());
}

/** @type {(lab: Lab, question: Question, options?: {onlyFoes?: boolean}) => HTMLElement} */
export function whoFights(lab, question, { onlyFoes } = {}) {
  const shown = listed(lab, question).filter((one) => !(onlyFoes && isInParty(lab, one)));
  const names = shown.map(({ name }) => name);
  /** @type {(part: string, name: string) => (text: string) => void} */
  const choose = (part, name) => (text) => (question[part] = withRow(question[part], name, text));
  /** @type {(fighter: Fighter, onSide: (text: string) => unknown, onCount: (text: string) => unknown) => HTMLElement[]} */
  const boxes = ({ name, side, count }, onSide, onCount) => [
    textBox(side, onSide, { "aria-label": `Side of ${name}`, placeholder: "side", class: ["of-side"] }),
    textBox(count, onCount, {
      "aria-label": `Number of ${name}`,
      inputmode: "numeric",
      placeholder: "0",
      class: ["count"],
    }),
  ];
  const change = (/** @type {Question} */ changes) => () => (Object.assign(question, changes), lab.reload());
  function line(/** @type {Fighter} */ one) {
    const monsters = question.monsters.filter((/** @type {string[]} */ [name]) => name !== one.name);
    return h(
      "div.row",
      h("span.name", { title: one.name }, one.name),
      monsters.length < question.monsters.length && iconButton(`Remove ${one.name}`, "close", change({ monsters })),
      boxes(one, choose("sides", one.name), choose("counts", one.name)),
    );
  }
  const again = (/** @type {string[]} */ row) => [
    select(pairs(names), row[0], (name) => (row[0] = name), { "aria-label": "Creature" }),
    boxes(
      { name: "the added one", side: row[1], count: row[2] },
      (text) => (row[1] = text),
      (text) => (row[2] = text),
    ),
  ];
  return h(
    "div.rows.who-fights",
    h(
      "div.row.heading",
      h("span.label", onlyFoes ? "The foes: side and number" : "Who fights: side and number"),
      button("Reset", change({ sides: [], counts: [], again: [], monsters: [] }), { kind: "link" }),
      names.length > MOST_TO_CLEAR_BY_HAND &&
        button("None", change({ counts: names.map((name) => [name, ""]) }), { kind: "link" }),
    ),
    h("div.rows.fighters", shown.map(line)),
    lab.system.has_bestiary &&
      button("Add from the bestiary", () => addMonster(lab, question), { icon: "plus", kind: "quiet" }),
    !onlyFoes &&
      rowList("", question.again, again, {
        more: "Put one on another side too",
        fresh: () => [names[names.length - 1], "", "1"],
      }),
  );
}

export const USUAL_SAMPLING = { trials: "10000", targeting: "", seed: "1" };

/** @type {(lab: Lab, question: Question) => Content} */
export const wherePicker = ({ system }, question) => system.has_field && picker("Where", question, "setting", SETTINGS);

/** @type {(lab: Lab, question: Question, trials?: string, more?: Content) => Content} */
export const samplingForm = ({ choices }, question, trials = "Fights", more) =>
  h(
    "div.pickers",
    more,
    numberBox(trials, question, "trials"),
    picker("Targeting", question, "targeting", [
      ["", "usual"],
      ...choices.targetings.map((/** @type {string} */ way) => [way, choiceInWords("targeting", way)]),
    ]),
    numberBox("Seed", question, "seed", { placeholder: "any" }),
  );

/** With the plan's changes. @type {(question: Question, changes?: string[][], label?: string) => Question} */
export const sampling = (
  { trials, targeting, seed, setting, ...question },
  changes = question.changes,
  label = "Fights",
) => ({
  trials: wholeNumber(label, trials) || null,
  targeting: targeting || null,
  seed: wholeNumber("The seed", seed),
  field: setting || null,
  set: tableOf(changes),
});

/** The plan's changes, but for those to creatures who are not among `some`. @type {(lab: Lab, question: Question, some: Fighter[]) => string[][]} */
export function changesAmong(lab, { changes }, some) {
  const keys = new Set(
    battleDials(
      lab,
      some.map(({ name }) => name),
    ).map(({ key }) => key),
  );
  return changes.filter((/** @type {string[]} */ [key]) => keys.has(key));
}

/** For a question in which who fights is not the point. @type {(lab: Lab, question: Question) => Content} */
const foldedBattle = (lab, question) =>
  folded(
    "Who fights, where and how often",
    h("div.stack", wherePicker(lab, question), whoFights(lab, question), samplingForm(lab, question)),
  );

/** The first release's links list every fighter. @type {(lab: Lab, question: Question) => void} */
function readListedFighters({ roster }, question) {
  /** @type {string[][]} */
  const rows = question.fighters.splice(0);
  const firsts = rows.filter((row) => row === rows.find(([name]) => name === row[0]));
  question.sides = firsts.map(([name, side]) => [name, side]);
  question.counts = Object.keys(roster.creatures).map((name) => [
    name,
    firsts.find((row) => row[0] === name)?.[2] ?? "",
  ]);
  question.again = rows.filter((row) => !firsts.includes(row));
}

/** @type {Topic} */
export const BATTLE = {
  usual: () => ({ ...usualPlan(), fighters: [], set: [], ...USUAL_SAMPLING }),
  settle(lab, question) {
    if (question.fighters?.length) readListedFighters(lab, question);
    question.changes.push(...(question.set?.splice(0) ?? [])); // As earlier releases' links have them.
    for (const part of ["party", "sides", "counts", "again"]) {
      const kept = question[part].filter((/** @type {string[]} */ [name]) => Object.hasOwn(lab.roster.creatures, name));
      question[part].splice(0, Infinity, ...kept);
    }
    dropLostFields(battleDials(lab, Object.keys(lab.roster.creatures)), question.changes);
  },
  form: foldedBattle,
  whatIf: (lab, question) => whatIf(BATTLE.dials(lab, question), question.changes),
  dials: (lab, question) => battleDials(lab, [...new Set(fighters(lab, question).map(({ name }) => name))]),
  owner(lab, question) {
    const pool = lab.system.creature.find((field) => field.out_of)?.out_of ?? "";
    const size = (/** @type {Fighter} */ { name }) => Number(lab.roster.creatures[name][pool]) || 0;
    return foesIn(lab, question).toSorted((one, other) => size(other) - size(one))[0]?.name ?? "";
  },
  measures(lab, question) {
    const sides = sidesOf(lab, question).filter(([side]) => side);
    const [first, its] = sides[0] ?? ["", []];
    const costs = [
      ...(its.some(({ name }) => lab.characters.includes(name))
        ? [
            [`loses_someone.${first}`, `${first} loses someone`],
            [`death.${first}`, `A death in ${first}`],
          ]
        : []),
      [`wipe.${first}`, `${first} wiped out`],
      [`hp_lost.${first}`, `Health lost by ${first}`],
    ];
    return [
      ...sides.map(([side]) => [`win.${side}`, `Wins for ${side}`]),
      ...(first ? costs : []),
      ["rounds", "Mean rounds"],
      ["draw", "Draws"],
      ...[...new Set(fighters(lab, question).map(({ name }) => name))].map((name) => [
        `down.${name}`,
        `${name} goes down`,
      ]),
    ];
  },
  request(lab, question) {
    const sides = sidesOf(lab, question);
    const sideless = sides.find(([side]) => !side)?.[1].map(({ name }) => name);
    if (sideless) {
      const names = sideless.slice(0, MOST_NAMED).join(", ") + (sideless.length > MOST_NAMED ? " and others" : "");
      throw unfinished(`Type a side for ${names}, or 0 to leave one out.`);
    }
    if (sides.length < 2) throw unfinished("A battle needs two sides. Choose some foes under Encounter.");
    const named = Object.fromEntries(sides.map(([side, those]) => [side, members(those)]));
    return { sides: named, ...sampling(question, changesAmong(lab, question, fighters(lab, question))) };
  },
};
