// A creature's attacks and actions, and whom they are aimed at. The game master's panel and a phone both use this.

import { fill, h } from "../common/dom.js";
import { labelled, pairs, select } from "../common/widgets.js";
import { choiceInWords } from "../common/words.js";

/** @import { Left, Offer, View } from "./shapes.js" */

/** @param {string} cost */
export const costInWords = (cost) => choiceInWords("cost", cost);

/** Its cost, if that is not the usual one, and what is left of it. @param {Offer} offer */
export const limitsOf = ({ cost, left, available }) =>
  [cost !== "action" && costInWords(cost), left || (!available && "run out")].filter(Boolean).join(" · ");

/** @param {Offer} offer */
export const takesSeveral = ({ targets, entries }) => targets > 1 || entries.length > 1;

/** What is left of a turn. @type {(left: Left | undefined, offers: Offer[]) => HTMLElement | undefined} */
export function leftOfTurn(left, offers) {
  if (!left) return;
  /** @type {(words: string, isLeft: boolean) => HTMLElement} */
  const part = (words, isLeft) => h("li.tag", isLeft ? words : h("s", words, h("span.unseen", " used")));
  const attacks = `${left.attacks} ${left.action ? "" : "more "}attack${left.attacks > 1 ? "s" : ""}`;
  return h(
    "ul.tags.left",
    { "aria-label": "Left of the turn" },
    left.action || !left.attacks
      ? part(left.action && left.attacks > 1 ? `action: ${attacks}` : "action", left.action)
      : part(attacks, true),
    offers.some(({ cost }) => cost === "extra") && part(costInWords("extra"), left.extra),
    part("reaction", left.reaction),
  );
}

/**
 * The choice of a spell's slot, which starts at the lowest that is left. Its `changes()` go in a command's `set`.
 * @type {(offer: Offer | undefined, onChange?: () => unknown) => {element: unknown, changes: () => {slot?: number}}}
 */
export function slotChoice(offer, onChange) {
  const slots = offer?.slots ?? [];
  let chosen = (slots.find(({ left }) => left) ?? slots[0])?.level;
  const options = slots.map(({ level, left }) => [String(level), `Level ${level} (${left} left)`]);
  const choose = (/** @type {string} */ level) => ((chosen = Number(level)), onChange?.());
  return {
    element: slots.length > 1 && labelled("Slot", select(options, String(chosen), choose, { "aria-label": "Slot" })),
    changes: () => (chosen === slots[0]?.level ? {} : { slot: chosen }),
  };
}

/** @type {(view: Pick<View, "cards">, name: string, other: string) => boolean} */
export const isFoe = ({ cards }, name, other) =>
  other !== name && (!cards[name].side || cards[other].side !== cards[name].side);

/**
 * With several targets, each attack of a multiattack goes at one of them: in turn, unless the user says otherwise.
 * Its `aimed()` gives the targets as the fight's commands take them, and `split()` as the odds do.
 * @param {() => unknown} [onChange]
 */
export function entryAims(onChange) {
  const element = h("div.entry-aims");
  let [drawn, entries, aimedAt] = ["", /** @type {string[]} */ ([]), /** @type {string[]} */ ([])];

  /** @type {(offer: Offer | undefined, targets: string[]) => void} */
  function show(offer, targets) {
    entries = offer && targets.length > 1 ? offer.entries : [];
    const wanted = JSON.stringify([entries, targets]);
    if (drawn === wanted) return;
    drawn = wanted;
    aimedAt = entries.length ? entries.map((_, place) => targets[place % targets.length]) : targets;
    const picker = (/** @type {string} */ entry, /** @type {number} */ place) =>
      labelled(
        `${place + 1}. ${entry}`,
        select(pairs(targets), aimedAt[place], (name) => ((aimedAt[place] = name), onChange?.())),
      );
    fill(element, entries.map(picker));
  }
  const aimed = () => aimedAt.map((name, place) => (entries.length ? `${entries[place]}:${name}` : name));
  return { element, show, aimed, split: () => ({ entries: entries.length ? entries : null, targets: aimedAt }) };
}
