// Keyboard shortcuts.

import { h } from "../common/dom.js";
import { dialog } from "../common/widgets.js";

// Not a drop-down: it keeps the focus after a choice, and the next key is meant for the fight.
const TYPING = "input[type=text]";

/** `shortcuts` lists `[key, what it does, action]`. `onNumber(n, shift)` hears the keys 1 to 9. Returns their help. */
export function useKeys(shortcuts, onNumber, signal) {
  const listed = [...shortcuts, ["1–9", "Target that creature; with Shift, as well"], ["?", "Show this list", help]];
  function help() {
    dialog(
      "Keyboard shortcuts",
      h(
        "dl.shortcuts",
        listed.map(([key, about]) => [h("dt", h("kbd", key)), h("dd", about)]),
      ),
    );
  }

  function actionFor(event) {
    let key = event.key.toUpperCase();
    if (event.ctrlKey || event.metaKey) key = { Z: event.shiftKey ? "Y" : "Z", Y: "Y" }[key];
    else if (/^Digit[1-9]$/.test(event.code) && key !== "?")
      return () => onNumber(Number(event.code.at(-1)), event.shiftKey);
    return listed.find(([wanted]) => wanted === key)?.[2];
  }

  function onKey(event) {
    if (document.querySelector("dialog[open]") || event.altKey || event.repeat) return;
    if (event.target.matches(TYPING)) return event.key === "Escape" && event.target.blur();
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  document.addEventListener("keydown", onKey, { signal });
  return help;
}
