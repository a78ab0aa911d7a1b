// What a system's rules say of a condition.

import { fold } from "../roster/changes.js";

const MOST_SENTENCES = 5;

/**
 * For each condition, the rule of that name, and the sentences of others that mention it. A number after one, as in
 * "bleeding 2", is no part of its name.
 * @type {(rules: {id: string, text: string}[], conditions: string[]) => string[]}
 */
export function rulesAbout(rules, conditions) {
  const said = conditions.flatMap((condition) => {
    const name = fold(condition.replace(/[\d(:].*/, ""));
    const own = rules.find(({ id }) => fold(id.split(".").at(-1)) === name);
    if (!name) return [];
    const isAboutConditions = (/** @type {{id: string}} */ { id }) => Number(id.includes("condition"));
    const mentions = rules
      .filter((rule) => rule !== own)
      .toSorted((one, other) => isAboutConditions(other) - isAboutConditions(one))
      .flatMap(({ text }) => text.split(/(?<=\.)\s+/))
      .filter((sentence) => ` ${fold(sentence.replace(/[^\p{L}\d]/gu, " "))} `.includes(` ${name} `))
      .slice(0, MOST_SENTENCES);
    return [...(own ? [own.text] : []), ...mentions];
  });
  return [...new Set(said)];
}
