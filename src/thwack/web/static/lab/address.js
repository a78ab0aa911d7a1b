// A question lives in the page's address, so that a reload or a link asks it again.

import { at } from "../common/server.js";

export const addressOf = (tab, source, question) =>
  at`#/lab/${tab}?` +
  new URLSearchParams({ ...(source && { roster: source }), ...(question && { q: JSON.stringify(question) }) });

/** The `usual` question, with whatever the address says in the same shape. */
export function questionIn(query, usual) {
  let given;
  try {
    given = { ...JSON.parse(query.get("q")) };
  } catch {
    given = {};
  }
  const fits = (key) => given[key]?.constructor === usual[key]?.constructor;
  return Object.fromEntries(Object.keys(usual).map((key) => [key, fits(key) ? given[key] : usual[key]]));
}
