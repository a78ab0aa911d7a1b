// A question lives in the page's address, so that a reload asks it again. The address holds only what the user chose.

import { at } from "../common/server.js";
import { damagedLink, packed, unpacked } from "../roster/sources.js";

/** @typedef {Record<string, any>} Question */

/** @type {(tab: string, source?: string, chosen?: Question) => string} */
export const addressOf = (tab, source, chosen = {}) =>
  at`#/lab/${tab}?` +
  new URLSearchParams({
    ...(source && { roster: source }),
    ...(Object.keys(chosen).length && { q: JSON.stringify(chosen) }),
  });

/**
 * A link to share. All of it is under one checksum, so a damaged one is never taken for another question.
 * @type {(tab: string, question: Question, source?: string) => Promise<string>}
 */
export const linkTo = async (tab, question, source) =>
  location.origin + at`/#/lab/${tab}?link=${await packed({ question, source })}`;

/** @type {(query: URLSearchParams) => Promise<{source?: string, chosen?: Question}>} */
export async function readAddress(query) {
  if (![...query.keys()].every((key) => ["link", "roster", "q"].includes(key))) throw damagedLink();
  try {
    const link = query.get("link");
    const { source, question } =
      link === null
        ? { source: query.get("roster"), question: JSON.parse(query.get("q") ?? "null") }
        : await unpacked(link);
    if (question !== null && question.constructor !== Object) throw damagedLink();
    return { source: source ?? undefined, chosen: question ?? undefined };
  } catch {
    throw damagedLink();
  }
}

/** The `usual` question, with the user's choices. @type {(usual: Question, chosen: Question) => Question} */
export function withChoices(usual, chosen) {
  const known = Object.entries(chosen).filter(([key]) => Object.hasOwn(usual, key));
  /** Each part is text, or a list of texts or of rows of them. @type {(value: unknown) => boolean} */
  const isTexts = (value) => typeof value === "string" || (Array.isArray(value) && value.every(isTexts));
  if (!known.every(([key, value]) => isTexts(value) && typeof value === typeof usual[key])) throw damagedLink();
  return structuredClone({ ...usual, ...Object.fromEntries(known) });
}

/** What the user has chosen: the parts of `question` that are not as usual. @type {(usual: Question, question: Question) => Question} */
export const choicesIn = (usual, question) =>
  Object.fromEntries(
    Object.entries(question).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(usual[key])),
  );
