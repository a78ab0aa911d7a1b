// Boxes for the dice that were rolled at the table. A roll that is left empty is made by the program.

import { fill, h, titled } from "../common/dom.js";
import { folded, textBox } from "../common/widgets.js";

export function diceBoxes(system) {
  const typed = { dice: new Map(), totals: new Map() };
  const rows = h("div");
  const element = folded("Type in the table’s dice", rows);
  let [keys, drawn] = [[], null];

  function row({ name, about }, owner, dice) {
    const key = owner ? `${owner}.${name}` : name;
    const label = titled(name) + (owner ? ` (${owner})` : "");
    keys.push(key);
    const box = (kind, what, placeholder) =>
      textBox(typed[kind].get(key), (text) => typed[kind].set(key, text), {
        placeholder,
        "aria-label": `${label} ${what}`,
        "data-focus": `${kind} ${key}`,
      });
    const heading = h("span", { title: about }, label, dice && h("small", dice.slice(0, 2).join(" or ")));
    return h("div.roll", heading, box("dice", "faces", "each face"), box("totals", "total", "or sum"));
  }

  /** `expected` has the dice of each roll that is likely to come up. Each of several `targets` makes its own rolls. */
  function show(expected, targets = []) {
    const wanted = JSON.stringify([expected, targets]);
    if (wanted === drawn) return;
    [keys, drawn] = [[], wanted];
    const rowsOf = (roll) =>
      (roll.by === "target" && targets.length > 1 ? targets : [null]).map((owner) =>
        row(roll, owner, expected?.[roll.name]),
      );
    const isLikely = ({ name }) => !expected || name in expected || typed.dice.get(name) || typed.totals.get(name);
    const rare = system.rolls.filter((roll) => !isLikely(roll));
    fill(rows, system.rolls.filter(isLikely).map(rowsOf), rare.length > 0 && folded("Other rolls", rare.map(rowsOf)));
  }

  const entered = (kind) =>
    Object.fromEntries(keys.map((key) => [key, typed[kind].get(key)?.trim()]).filter(([, text]) => text));

  function clear() {
    Object.values(typed).forEach((texts) => texts.clear());
    rows.querySelectorAll("input").forEach((input) => (input.value = ""));
  }

  function focus() {
    element.open = true;
    rows.querySelector("input")?.focus();
  }

  show();
  return { element, show, clear, focus, values: () => ({ dice: entered("dice"), totals: entered("totals") }) };
}
