// A question about one attack: who makes it, with what and on whom.

import { h, spoken } from "../common/dom.js";
import { firstOf } from "../common/fields.js";
import { stillOffered } from "../common/source.js";
import { pairs } from "../common/widgets.js";
import { tableAt } from "../roster/changes.js";
import { attackDials } from "./dials.js";
import { dropLostFields, picker, tableOf, unfinished, whatIf } from "./parts.js";
import { fighters, isPresent, listed } from "./plan.js";

/** @import { Table } from "../roster/changes.js" */
/** @import { Question } from "./address.js" */
/** @import { Lab, Topic } from "./questions.js" */

/** What a creature can choose to do, by name. @type {(roster: Table, name: string, part: string) => [string, Table][]} */
export const usableIn = (roster, name, part) =>
  Object.entries(tableAt(roster, "creatures", name, part)).filter(([, { cost }]) => cost !== "part");

/** A creature's attacks, and its actions that make several. @type {(roster: Table, name: string) => string[]} */
export const attacksOf = (roster, name) =>
  [...usableIn(roster, name, "attacks"), ...usableIn(roster, name, "actions").filter(([, { does }]) => does)].map(
    ([one]) => one,
  );

/** @param {Table} roster */
export const armed = (roster) => Object.keys(roster.creatures).filter((name) => attacksOf(roster, name).length);

/** Each attack, and then the whole turn that its tactics make of them. @type {(roster: Table, name: string) => string[][]} */
function waysToAttack(roster, name) {
  const attacks = attacksOf(roster, name);
  const hasTactics = attacks.length > 1 && !attacks.includes("tactics");
  return [...attacks.map((one) => [one, spoken(one)]), ...(hasTactics ? [["tactics", "its whole turn"]] : [])];
}

/** Those who fight in the plan come first. @type {(lab: Lab, question: Question, names: string[]) => string[]} */
export function fightersFirst(lab, question, names) {
  const fighting = new Set(fighters(lab, question).map(({ name }) => name));
  return firstOf(names, (name) => fighting.has(name));
}

/** Those that the attacker meets in the plan, or else could meet. @type {(lab: Lab, question: Question) => string[]} */
export function foesOf(lab, question) {
  const everyone = listed(lab, question);
  const own = everyone.find(({ name }) => name === question.attacker);
  const others = everyone.filter((one) => one !== own);
  const foes = others.filter(({ side }) => side !== own?.side);
  const met = foes.filter(isPresent);
  return (met.length ? met : foes.length ? foes : others).map(({ name }) => name);
}

/** @param {string} attacker */
export function checkArmed(attacker) {
  if (!attacker) throw unfinished("Nobody in this roster has an attack yet.");
}

/** @type {Topic} */
export const ATTACK = {
  usual: () => ({ attacker: "", using: "", target: "" }),
  settle(lab, question) {
    const { roster, system } = lab;
    question.attacker = stillOffered(question.attacker, fightersFirst(lab, question, armed(roster))) ?? "";
    // A foe that starts wounded would not gain from more hit points, which makes a dull first chart.
    const isWhole = (/** @type {string} */ name) =>
      !system.creature.some((field) => field.out_of && field.name in roster.creatures[name]);
    const target = stillOffered(question.target, [
      ...firstOf(foesOf(lab, question), isWhole),
      ...Object.keys(roster.creatures),
    ]);
    const ways = waysToAttack(roster, question.attacker).map(([name]) => name);
    Object.assign(question, {
      using: stillOffered(question.using, ways) ?? "",
      target: target ?? "",
    });
    dropLostFields(attackDials(lab, question), question.set);
  },
  form: ({ roster, redraw }, question) =>
    h(
      "div.pickers",
      picker("Attacker", question, "attacker", pairs(armed(roster)), redraw),
      picker("Attack", question, "using", waysToAttack(roster, question.attacker), redraw),
      picker("Target", question, "target", pairs(Object.keys(roster.creatures)), redraw),
    ),
  whatIf: (lab, question) => whatIf(attackDials(lab, question), question.set),
  dials: attackDials,
  owner: () => "target",
  measures: ({ choices }) => choices.measures.map((/** @type {Table} */ { name, label }) => [name, label]),
  request: (_, { attacker, using, target, set }) => (
    checkArmed(attacker),
    { attacker, using, target, set: tableOf(set) }
  ),
};
