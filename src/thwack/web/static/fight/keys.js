// Keyboard shortcuts.

import { h } from "../common/dom.js";
import { dialog } from "../common/widgets.js";
import { meansNextTurn } from "./calls.js";

/** @typedef {readonly [key: string, about: string, action?: () => unknown]} Shortcut */

// Not a drop-down: it keeps the focus after a choice, and the next key is meant for the fight.
const TYPING = "input[type=text], textarea";
// No call starts with these. N could be the start of "nat 20", so it waits for Enter.
const NEVER_CALLED = /^[zyp?]$/i;

/**
 * Returns a function that lists them.
 * @param {Shortcut[]} shortcuts
 * @param {(number: number) => unknown} onNumber Hears the keys 1 to 9 with Shift.
 * @param {() => unknown} focusNumbers Gives the keyboard to the box that a number is meant for.
 * @param {AbortSignal} signal
 */
export function useKeys(shortcuts, onNumber, focusNumbers, signal) {
  /** @type {Shortcut[]} */
  const listed = [
    ...shortcuts,
    ["0–9", "Start typing what a player calls out"],
    ["Shift 1–9", "Target that creature, or drop it"],
    ["?", "Show this list", help],
  ];
  function help() {
    const rows = listed.map(([key, about]) => [h("dt", h("kbd", key)), h("dd", about)]);
    dialog("Keyboard shortcuts", h("dl.shortcuts", rows));
  }

  /** @param {KeyboardEvent} event */
  function actionFor({ key: typed, code, shiftKey, ctrlKey, metaKey }) {
    /** @type {string | undefined} */
    let key = typed.toUpperCase();
    if (ctrlKey || metaKey) key = { Z: shiftKey ? "Y" : "Z", Y: "Y" }[key];
    else if (/^Digit[1-9]$/.test(code) && shiftKey && key !== "?") return () => onNumber(Number(code.at(-1)));
    else if (shiftKey && listed.some(([wanted]) => wanted === `Shift ${key}`)) key = `Shift ${key}`;
    return listed.find(([wanted]) => wanted === key)?.[2];
  }

  /**
   * The box for calls keeps the keyboard between the attacks of a turn, when the next key may be meant for the fight.
   * @type {(box: HTMLInputElement, event: KeyboardEvent) => Shortcut[2]}
   */
  function actionFromCalls(box, event) {
    if (!box.value) return NEVER_CALLED.test(event.key) ? actionFor(event) : undefined;
    if (event.key !== "Enter" || !meansNextTurn(box.value)) return;
    return () => ((box.value = ""), box.blur(), listed.find(([key]) => key === "N")?.[2]?.());
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (document.querySelector("dialog[open]") || event.altKey || event.repeat) return;
    // A dialog that has just closed holds the focus for a moment longer.
    const isTyping = target.matches(TYPING) && !target.closest("dialog");
    if (isTyping && event.key === "Escape") return target.blur();
    if (!isTyping && /^\d$/.test(event.key) && !event.ctrlKey && !event.metaKey) return focusNumbers();
    const action = isTyping
      ? target.matches(".call") && actionFromCalls(/** @type {HTMLInputElement} */ (target), event)
      : actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  document.addEventListener("keydown", onKey, { signal });
  return help;
}
