// Buttons, dialogs, menus and notices.

import { catchBack } from "./address.js";
import { fill, h, newId, spoken } from "./dom.js";
import { icon } from "./icons.js";
import { isSecondClick, oncePerPress, oneAtATime } from "./repeats.js";

/** @import { Attributes, Content } from "./dom.js" */
/** @typedef {readonly [value: string, label: string]} Option */
/** @typedef {readonly [label: string, action: () => unknown]} Offer */

const MOST_OPTIONS_AT_ONCE = 50;
const MENU = { width: 260, gap: 6 };

/**
 * A double click counts once, and so does a press while the promise from the last one is open. `repeats: true` counts
 * every press, as Undo should. With `only: true` it shows just its icon, and its label is read out and shown on hover.
 * @param {string} label
 * @param {((event: MouseEvent) => unknown) | null} action
 * @param {{kind?: string | false, icon?: string, key?: string, only?: boolean, repeats?: boolean} & Attributes} options
 */
export function button(label, action, { kind, icon: name, key, only, repeats, ...attributes } = {}) {
  const title = only || key ? label + (key ? ` (${key})` : "") : null;
  const onclick = repeats ? action : oncePerPress(action);
  return h(
    "button",
    { type: "button", class: [kind, only && "only-icon"], onclick, title, "aria-label": label, ...attributes },
    name && icon(name),
    !only && h("span", label),
    key && !only && h("kbd", key),
  );
}

/** A quiet button that shows only its icon. @type {(label: string, icon: string, action: () => unknown, more?: Attributes) => HTMLButtonElement} */
export const iconButton = (label, icon, action, more) =>
  button(label, action, { icon, only: true, kind: "quiet", ...more });

/** @type {(label: string, options?: Attributes) => HTMLButtonElement} */
export const submit = (label, options) => button(label, null, { kind: "primary", type: "submit", ...options });

/**
 * It cannot be sent again while the promise from `onSubmit` is open.
 * @type {(spec: string, onSubmit: () => unknown, ...children: Content[]) => HTMLElement}
 */
export function form(spec, onSubmit, ...children) {
  const send = oneAtATime(onSubmit);
  const onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), send());
  return h(spec, { onsubmit, novalidate: "" }, children);
}

/** @type {(names: string[]) => Option[]} */
export const pairs = (names) => names.map((name) => [name, name]);

/**
 * A drop-down. A long one is filled when first used: a form may have one for each creature.
 * @param {readonly (Option | string[])[]} options
 * @param {unknown} value
 * @param {(value: string) => unknown} onChange
 * @param {Attributes} attributes
 */
export function select(options, value, onChange, attributes = {}) {
  /** @type {HTMLSelectElement} */
  const element = h("select", { onchange: () => onChange(element.value), ...attributes });
  /** @param {Option | string[]} option */
  const item = ([key, label]) => h("option", { value: key, selected: key === value }, label);
  if (options.length <= MOST_OPTIONS_AT_ONCE) return fill(element, options.map(item));
  const complete = () => element.length === 1 && fill(element, options.map(item));
  element.addEventListener("pointerdown", complete);
  element.addEventListener("focus", complete);
  return fill(element, item(options.find(([key]) => key === value) ?? options[0]));
}

/** @type {(value: unknown, onInput: (text: string) => unknown, attributes?: Attributes) => HTMLInputElement} */
export function textBox(value, onInput, attributes = {}) {
  const plain = { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  const box = h("input", { ...plain, value: value ?? "", oninput: () => onInput(box.value), ...attributes });
  return box;
}

/** @type {(value: unknown, onInput: (text: string) => unknown, attributes?: Attributes) => HTMLTextAreaElement} */
export function textArea(value, onInput, attributes = {}) {
  const box = h("textarea", { rows: 3, value: value ?? "", oninput: () => onInput(box.value), ...attributes });
  return box;
}

/** @type {(label: string, control: Content, hint?: Content) => HTMLElement} */
export const labelled = (label, control, hint) =>
  h("label.field", h("span.label", label), control, hint && h("small", hint));

/**
 * A tick box, or with `type: "radio"` one of a group, drawn as a chip.
 * @type {(label: string, checked: boolean, onChange: (on: boolean) => unknown, attributes?: Attributes) => HTMLElement}
 */
export function chip(label, checked, onChange, attributes = {}) {
  /** @type {HTMLInputElement} */
  const box = h("input", { type: "checkbox", checked, onchange: () => onChange(box.checked), ...attributes });
  return h("label.chip", box, h("span", label));
}

/**
 * Not a fieldset: Safari first draws that too tall, and what is below it then jumps from under a finger.
 * @type {(label: string, ...children: Content[]) => HTMLElement}
 */
export const group = (label, ...children) =>
  h("div.group", { role: "group", "aria-label": label }, h("span.label", label), h("div.chips", children));

/** @type {(summary: Content, ...children: Content[]) => HTMLDetailsElement} */
export const folded = (summary, ...children) => h("details.fold", h("summary", summary), h("div.unfolded", children));

/**
 * A system's own prose, with its `quoted_keys` as words. Not for a name, which must appear as typed.
 * @param {string} text
 */
export const prose = (text) => text.replace(/`([^`]+)`/g, (_, key) => spoken(key));

/** @param {Content} text */
export const problemLine = (text) => h("p.problem", { role: "alert" }, icon("warning"), h("span", text));

/** theme.js hears its clicks. */
export const themeButton = () =>
  button("Switch between light and dark", null, { id: "theme", icon: "theme", only: true, kind: "quiet" });

/** @type {(title: string, ...children: Content[]) => HTMLDialogElement} */
export function dialog(title, ...children) {
  const id = newId();
  let holdsTyping = false;
  const oninput = (/** @type {Event} */ event) => (holdsTyping ||= event instanceof InputEvent);
  // A click outside closes it, unless that would lose typing or is the second half of the click that opened it.
  const onmousedown = (/** @type {MouseEvent} */ event) =>
    event.target === box && !holdsTyping && !isSecondClick(event) && box.close();
  /** @type {HTMLDialogElement} */
  const box = h(
    "dialog",
    { "aria-labelledby": id, onclose: () => box.remove(), onmousedown, oninput },
    h(
      "div.sheet",
      h("h2", { id }, title),
      children,
      button("Close", () => box.close(), { icon: "close", only: true, kind: "shut" }),
    ),
  );
  document.body.append(box);
  box.showModal();
  catchBack();
  return box;
}

/**
 * A button that opens a list of things to do. A null among them draws a line.
 * @type {(label: string, items: readonly (Offer | null)[], options?: Attributes) => HTMLElement}
 */
export function menu(label, items, options) {
  const list = h("div.menu", { popover: "" });
  fill(
    list,
    items.map((item) => (item ? button(item[0], () => (list.hidePopover(), item[1]())) : h("hr"))),
  );
  const opener = button(label, place, options);
  opener.popoverTargetElement = list;
  function place() {
    const { top, bottom, right } = opener.getBoundingClientRect();
    const opensUp = top > innerHeight * 0.6;
    Object.assign(list.style, {
      top: opensUp ? "auto" : `${bottom + MENU.gap}px`,
      bottom: opensUp ? `${innerHeight - top + MENU.gap}px` : "auto",
      left: `${Math.max(MENU.gap, right - MENU.width)}px`,
      maxHeight: `${(opensUp ? top : innerHeight - bottom) - 2 * MENU.gap}px`,
    });
  }
  return h("span.menu-holder", opener, list);
}

/**
 * A passing message. Its `offer` is only ever a short cut: a way back must last, as a bin or Undo does.
 * @type {(text: string, options?: {bad?: boolean, offer?: Offer}) => void}
 */
export function notice(text, { bad, offer } = {}) {
  /** @type {HTMLElement} */
  const box = h(
    "div.notice",
    { class: [bad && "bad"] },
    bad && icon("warning"),
    h("span", text),
    offer && button(offer[0], () => (box.remove(), offer[1]())),
  );
  document.getElementById("notices")?.replaceChildren(box);
  setTimeout(() => box.remove(), bad || offer ? 10_000 : 3500);
}

/** @type {(text: string | Promise<string>, what: string) => Promise<void>} */
export async function copy(text, what) {
  try {
    // Safari lets a page copy only during a click, so the text is promised before it is ready.
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
    notice(`${what} is copied.`);
  } catch {
    // A page that is not on this computer has no clipboard without HTTPS, and a browser may refuse it anywhere.
    const box = textBox(await text, () => {}, { readonly: "", "aria-label": what });
    dialog(what, box);
    box.select();
  }
}

/** @type {(accept: string, onFile: (file: File) => unknown) => void} */
export function pickFile(accept, onFile) {
  /** @type {HTMLInputElement} */
  const picker = h("input", { type: "file", accept, onchange: () => picker.files?.[0] && onFile(picker.files[0]) });
  picker.click();
}
