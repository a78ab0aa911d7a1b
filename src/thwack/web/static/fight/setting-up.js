// Asking who is in a fight, and starting it.

import { actionForm } from "../common/dialogs.js";
import { h } from "../common/dom.js";
import { call, Problem } from "../common/server.js";
import { chip, dialog, labelled, pairs, select, textBox } from "../common/widgets.js";
import { changed, valueAt } from "../roster/changes.js";
import { removing } from "../roster/references.js";
import { playersSide, typedScores } from "./settings.js";

/** @import { View } from "./shapes.js" */

const MOST_STARTING_TOGETHER = 20;

/** What was chosen for each roster's fight, until it starts: a mistake in the roster may have to be mended first. */
const unstarted = new Map();

/** @param {object} body */
export async function start(body) {
  await call("/api/fights", { body: { ...body, begun: false } });
  typedScores.set(null);
  location.hash = "#/fight";
}

/** A mistake in a creature that stays out is no reason to hold up the fight. @type {(chosen: string[], body: Record<string, any>) => Promise<void>} */
const startWithoutTheUnfinished = (chosen, body) =>
  start(body).catch((problem) => {
    const path = problem.path?.slice(0, 2) ?? [];
    if (path[0] !== "creatures" || chosen.includes(path[1]) || !valueAt(body.roster, path)) throw problem;
    return startWithoutTheUnfinished(chosen, {
      ...body,
      roster: removing(body.roster, path).reduce(changed, body.roster),
    });
  });

/** The players' side in the fight before: the current one, or else the last that was started here. */
async function earlierSides() {
  /** @type {View | null} */
  const view = await call("/page/table?last=0").catch(() => null);
  const cards = Object.values(view?.cards ?? {});
  const hidden = new Set(cards.filter((card) => card.hidden).map(({ side }) => side));
  return [...cards.filter(({ side }) => !hidden.has(side)).map(({ side }) => side), playersSide.value];
}

/** @type {(saved: {id?: string, name: string, roster: Record<string, any>}, options?: {players?: string}) => Promise<void>} */
export async function setUpDialog({ name, id = name, roster }, { players } = {}) {
  /** @type {[string, {side?: string, count?: unknown, hidden?: unknown}][]} */
  const creatures = Object.entries(roster.creatures);
  const isBestiary = creatures.filter(([, { count }]) => count === undefined).length > MOST_STARTING_TOGETHER;
  const usual = new Map(creatures.map(([one, { count = 1 }]) => [one, isBestiary ? "" : String(count)]));
  const sides = [...new Set(creatures.flatMap(([, { side }]) => side || []))];
  const before = unstarted.get(id);
  const known = (/** @type {unknown[]} */ ...some) => some.find((side) => sides.some((one) => one === side)) ?? "";
  // A count that has been changed in the roster since comes first.
  const counts = new Map(
    [...usual].map(([one, count]) => [one, before?.usual.get(one) === count ? String(before.counts.get(one)) : count]),
  );
  /** @type {Set<string>} */
  const unseen = before?.unseen ?? new Set();
  const wanted = {
    players: String(known(players, before?.wanted.players, ...(await earlierSides()))),
    surprised: known(before?.wanted.surprised),
    shared: Boolean(before?.wanted.shared),
  };
  unstarted.set(id, { usual, counts, unseen, wanted });
  const set = (/** @type {string} */ key) => (/** @type {unknown} */ value) => Object.assign(wanted, { [key]: value });

  async function begin() {
    const chosen = [...counts].filter(([, count]) => !/^\s*0*\s*$/.test(count));
    const [wrong, typed] = chosen.find(([, count]) => !/^\s*\d+\s*$/.test(count)) ?? [];
    if (wrong) throw new Problem({ error: `How many of ${wrong}? “${typed}” is not a whole number.` });
    if (!chosen.length) throw new Problem({ error: "Give at least one creature a number." });
    await startWithoutTheUnfinished(
      chosen.map(([one]) => one),
      {
        name,
        roster,
        creatures: chosen.map(([one, count]) => `${one} x${Number(count)}`),
        players: wanted.players || undefined,
        surprised: wanted.surprised || undefined,
        unseen: chosen.map(([one]) => one).filter((one) => unseen.has(one)),
        shared_initiative: wanted.shared,
      },
    );
    unstarted.delete(id);
    if (wanted.players) playersSide.set(wanted.players);
  }

  const boxes = creatures.map(([one, { hidden }]) =>
    h(
      "div.joining",
      labelled(
        one,
        textBox(counts.get(one), (text) => counts.set(one, text), { inputmode: "numeric", placeholder: "0" }),
      ),
      chip("Unseen", hidden === "unseen" || unseen.has(one), (on) => (on ? unseen.add(one) : unseen.delete(one)), {
        "aria-label": `${one} is unseen`,
        disabled: hidden === "unseen", // Its roster says so.
      }),
    ),
  );
  const whose = select([["", "party, players, heroes or PCs"], ...pairs(sides)], wanted.players, set("players"));
  dialog(
    "How many of each?",
    actionForm(
      "Start the fight",
      begin,
      h("div.fields.pairs", boxes),
      h(
        "div.fields.pairs",
        labelled("The players’ side", whose, "Players see the numbers of this side only."),
        labelled("Surprised", select([["", "Nobody"], ...pairs(sides)], wanted.surprised, set("surprised"))),
      ),
      h("div.chips", chip("Copies share one initiative", wanted.shared, set("shared"))),
    ),
  );
}
