// Keyboard shortcuts. A call may start with almost any letter, as "nat 20" and "a hit" do, so a letter waits for Enter.

import { h } from "../common/dom.js";
import { dialog, notice } from "../common/widgets.js";

/** By what is typed before Enter. */
const SHORTCUTS = {
  r: "Roll the attack, or use the action",
  t: "Roll with the table’s dice",
  n: "Next turn",
  N: "Next turn, with the table’s dice",
  p: "Thwack plays this turn",
  d: "Damage the targets",
  h: "Heal the targets",
  f: "Effects on the targets",
  e: "Edit the first target",
  a: "Add creatures",
  z: "Undo",
  y: "Redo",
};
const AT_ONCE = [
  ["Ctrl Z", "Undo"],
  ["Ctrl Y", "Redo"],
  ["Shift 1–9", "Target that creature, or drop it"],
  ["?", "Show this list"],
];
// Some keyboards have these, and French ones even the digits, on Shift and a number key.
const IN_A_CALL = /^[+;:/'(!]$/;
// Not a drop-down: it keeps the focus after a choice, and the next key is meant for the fight.
const TYPING = "input[type=text], textarea";

/** @typedef {keyof typeof SHORTCUTS} Letter */

/** @param {string} line */
function letterIn(line) {
  const typed = line.trim().replace(/^next$/i, "n");
  return /** @type {Letter | undefined} */ ([typed, typed.toLowerCase()].find((one) => Object.hasOwn(SHORTCUTS, one)));
}

/** What Enter will do, if this line is a shortcut. @param {string} line */
export function shortcutInWords(line) {
  const letter = letterIn(line);
  return letter && `Press Enter: ${SHORTCUTS[letter]}.`;
}

export function listKeys() {
  const withEnter = Object.entries(SHORTCUTS).map(([letter, about]) => [
    `${letter === "N" ? "Shift N" : letter.toUpperCase()}, Enter`,
    about,
  ]);
  const rows = [...withEnter, ...AT_ONCE].map(([key, about]) => [h("dt", h("kbd", key)), h("dd", about)]);
  dialog("Keyboard shortcuts", h("dl.shortcuts", rows), h("p.muted", "Anything else that you type is a call."));
}

/**
 * @param {Record<Letter, () => unknown>} actions
 * @param {(number: number) => unknown} onNumber Hears the keys 1 to 9 with Shift.
 * @param {(key: string) => boolean} focusBox Gives the keyboard to the box that a key is meant for, if one is on show.
 * @param {AbortSignal} signal
 */
export function useKeys(actions, onNumber, focusBox, signal) {
  /** What has been typed with no box to take it. */
  let loose = "";

  /** These type nothing that a call could hold. @type {(event: KeyboardEvent, line: string) => (() => unknown) | undefined} */
  function actionAtOnce({ key, code, shiftKey, ctrlKey, metaKey }, line) {
    if (ctrlKey || metaKey) {
      if (line || !/^[zy]$/i.test(key)) return;
      return /z/i.test(key) && !shiftKey ? actions.z : actions.y;
    }
    if (key === "?" && !line) return listKeys;
    if (shiftKey && /^Digit[1-9]$/.test(code) && !/^\d$/.test(key) && !(line && IN_A_CALL.test(key)))
      return () => onNumber(Number(code.at(-1)));
  }

  /** @type {(event: KeyboardEvent, box?: HTMLInputElement) => (() => unknown) | undefined} */
  function actionFor(event, box) {
    const [{ key }, line] = [event, box?.value ?? loose];
    const [atOnce, letter] = [actionAtOnce(event, line), key === "Enter" && letterIn(line)];
    if (atOnce) return atOnce;
    if (box) return letter ? () => (empty(box), actions[letter]()) : undefined;
    if (key.length > 1) {
      if (key !== "Shift") loose = "";
      // The Enter that ends a line must not press whichever button has the focus.
      return letter ? actions[letter] : line && key === "Enter" ? () => {} : undefined;
    }
    if (event.ctrlKey || event.metaKey || (!line && (key === " " || focusBox(key)))) return;
    return () => notice(shortcutInWords((loose += key)) ?? "There is nothing to call just now.");
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = /** @type {HTMLInputElement} */ (event.target);
    if (document.querySelector("dialog[open]") || event.altKey || event.repeat) return;
    // A dialog that has just closed holds the focus for a moment longer.
    const box = target.matches(TYPING) && !target.closest("dialog") ? target : undefined;
    if (box && event.key === "Escape") return box.matches(".call") ? empty(box) : box.blur();
    const action = (!box || box.matches(".call")) && actionFor(event, box);
    if (!action) return;
    event.preventDefault();
    action();
  }

  document.addEventListener("keydown", onKey, { signal });
  document.addEventListener("focusin", () => (loose = ""), { signal });
}

/** It gives up the keyboard too, or a doubled Enter would roll. @param {HTMLInputElement} box */
function empty(box) {
  box.value = "";
  box.dispatchEvent(new Event("input"));
  box.blur();
}
