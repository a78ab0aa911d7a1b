// Lists of what is saved, and the bin that keeps what was deleted from them.

import { actionForm } from "./dialogs.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { oncePerPress } from "./repeats.js";
import { button, dialog, folded, iconButton } from "./widgets.js";

/** @import { Content } from "./dom.js" */

/** @type {(title: string, rows: Content[], ...after: Content[]) => HTMLElement} */
export const savedList = (title, rows, ...after) =>
  h("section.saved", h("h2.label", title), rows.length > 0 && h("ul.panel", rows), after);

/** @type {(name: Content, about: Content, ...buttons: Content[]) => HTMLElement} */
export const savedRow = (name, about, ...buttons) =>
  h("li", h("div.who", h("h3", name), h("span.muted", about)), h("div.buttons", buttons));

/** @param {number} seconds */
export const when = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** @type {(system: {name: string, title: string, starter: string[]}, words: string, action: () => unknown) => HTMLElement} */
export const systemTile = ({ name, title, starter }, words, action) =>
  h(
    "button.tile",
    { type: "button", onclick: oncePerPress(action), "data-system": name },
    h("h3", title),
    h("p.muted", starter.join(", ")),
    h("span.cue", words, icon("next")),
  );

/**
 * Whether `text` holds every word of `search`, in any case and with or without accents.
 * @type {(text: string, search: string) => boolean}
 */
export function matches(text, search) {
  const plain = (/** @type {string} */ words) => words.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return plain(search)
    .split(/\s+/)
    .every((word) => plain(text).includes(word));
}

/**
 * What was deleted stays here until it is restored or erased. Only erasing cannot be undone, so only that asks first.
 * @template {{name: string, deleted: number | null}} Item
 * @param {Item[]} items
 * @param {{restore: (item: Item) => unknown, erase: (item: Item) => unknown, open?: boolean}} options
 */
export function bin(items, { restore, erase, open = false }) {
  const askToErase = (/** @type {Item} */ item) =>
    dialog(
      `Erase ${item.name}?`,
      actionForm("Erase for good", () => erase(item), h("p", "This cannot be undone.")),
    );
  const row = (/** @type {Item} */ item) =>
    savedRow(
      item.name,
      `Deleted ${when(item.deleted ?? 0)}`,
      button("Restore", () => restore(item), { "aria-label": `Restore ${item.name}` }),
      iconButton(`Erase ${item.name}`, "close", () => askToErase(item)),
    );
  const fold = Object.assign(folded(`Bin (${items.length})`, h("ul.panel", items.map(row))), { open });
  return items.length > 0 && h("section.saved.bin", fold);
}
