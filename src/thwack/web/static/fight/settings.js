// How the game master likes to play. This browser remembers it.

import { Source } from "../common/source.js";
import { chip } from "../common/widgets.js";

/**
 * @template Value
 * @param {string} key
 * @param {Value} usual
 * @returns {Source<Value>}
 */
function remembered(key, usual) {
  const setting = new Source(JSON.parse(localStorage.getItem(key) ?? "null") ?? usual);
  setting.follow((value) =>
    value === usual ? localStorage.removeItem(key) : localStorage.setItem(key, JSON.stringify(value)),
  );
  addEventListener(
    "storage",
    (event) => event.key === key && setting.set(JSON.parse(event.newValue ?? "null") ?? usual),
  );
  return setting;
}

export const asksForDice = remembered("asks-for-dice", /** @type {boolean} */ (false));
export const showsMeter = remembered("shows-meter", /** @type {boolean} */ (true));
export const playersSide = remembered("players-side", /** @type {string} */ (""));
/** The initiative that has been typed for a fight that is still to begin. */
export const typedScores = remembered(
  "typed-scores",
  /** @type {{id: string, scores: [string, string][]} | null} */ (null),
);

/** @param {AbortSignal} [signal] Without one, it does not follow a change that is made elsewhere. */
export function diceChip(signal) {
  const title = "Thwack asks for each roll that it needs, those at the start and end of a turn too";
  const element = chip("Ask for the table’s dice", asksForDice.value, (on) => asksForDice.set(on), { title });
  if (signal) asksForDice.follow((on) => Object.assign(element.firstChild ?? {}, { checked: on }), signal);
  return element;
}
