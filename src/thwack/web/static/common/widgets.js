// Buttons, dialogs, menus and notices.

import { fill, h, newId } from "./dom.js";
import { icon } from "./icons.js";

const MOST_OPTIONS_AT_ONCE = 50;

/** With `only: true` it shows just its icon, and its label is read out and shown on hover. */
export function button(label, onclick, { kind, icon: name, key, only, ...attributes } = {}) {
  const title = only || key ? label + (key ? ` (${key})` : "") : null;
  return h(
    "button",
    { type: "button", class: [kind, only && "only-icon"], onclick, title, "aria-label": label, ...attributes },
    name && icon(name),
    !only && h("span", label),
    key && !only && h("kbd", key),
  );
}

export const submit = (label, options) => button(label, null, { kind: "primary", type: "submit", ...options });

export function form(spec, onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return h(spec, { onsubmit, novalidate: "" }, children);
}

export const pairs = (names) => names.map((name) => [name, name]);

/** A drop-down of `[value, label]` pairs. A long one is filled when first used: a form may have one for each creature. */
export function select(options, value, onChange, attributes = {}) {
  const element = h("select", { onchange: (event) => onChange(event.target.value), ...attributes });
  const item = ([key, label]) => h("option", { value: key, selected: key === value }, label);
  if (options.length <= MOST_OPTIONS_AT_ONCE) return fill(element, options.map(item));
  const complete = () => element.length === 1 && fill(element, options.map(item));
  element.addEventListener("pointerdown", complete);
  element.addEventListener("focus", complete);
  return fill(element, item(options.find(([key]) => key === value) ?? options[0]));
}

export function textBox(value, onInput, attributes = {}) {
  const plain = { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return h("input", { ...plain, value: value ?? "", oninput: (event) => onInput(event.target.value), ...attributes });
}

export const labelled = (label, control, hint) =>
  h("label.field", h("span.label", label), control, hint && h("small", hint));

/** A tick box, or with `type: "radio"` one of a group, drawn as a chip. */
export function chip(label, checked, onChange, attributes = {}) {
  const onchange = (event) => onChange(event.target.checked);
  return h("label.chip", h("input", { type: "checkbox", checked, onchange, ...attributes }), h("span", label));
}

export const group = (label, ...children) => h("fieldset.group", h("legend.label", label), h("div.chips", children));

export const folded = (summary, ...children) => h("details.fold", h("summary", summary), h("div.unfolded", children));

/** Text whose `quoted` parts are shown as code. Only for a system's own prose: a name must appear as typed. */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? h("code", part) : part));

export const problemLine = (text) => h("p.problem", { role: "alert" }, icon("warning"), h("span", text));

/** theme.js hears its clicks. */
export const themeButton = () =>
  button("Switch between light and dark", null, { id: "theme", icon: "theme", only: true, kind: "quiet" });

export function dialog(title, ...children) {
  const id = newId();
  const box = h(
    "dialog",
    { "aria-labelledby": id, onclose: () => box.remove(), onmousedown: (event) => event.target === box && box.close() },
    h(
      "div.sheet",
      h("h2", { id }, title),
      children,
      button("Close", () => box.close(), { icon: "close", only: true, kind: "shut" }),
    ),
  );
  document.body.append(box);
  box.showModal();
  return box;
}

/** A button that opens a list of `[label, action]`. */
export function menu(label, items, options) {
  const list = h("div.menu", { popover: "" });
  const choose = (action) => () => (list.hidePopover(), action());
  fill(
    list,
    items.map(([text, action]) => button(text, choose(action))),
  );
  const opener = button(label, place, options);
  opener.popoverTargetElement = list;
  function place() {
    const { bottom, right } = opener.getBoundingClientRect();
    list.style.top = `${bottom + 6}px`;
    list.style.left = `${Math.max(8, right - 260)}px`;
  }
  return h("span.menu-holder", opener, list);
}

/** A passing message. `offer` is a `[label, action]`, such as a way to undo. */
export function notice(text, { bad, offer } = {}) {
  const box = h(
    "div.notice",
    { class: [bad && "bad"] },
    bad && icon("warning"),
    h("span", text),
    offer && button(offer[0], () => (box.remove(), offer[1]())),
  );
  fill(document.getElementById("notices"), box);
  setTimeout(() => box.remove(), bad || offer ? 10_000 : 3500);
}

export async function copy(text, what) {
  // A page that is not on this computer has no clipboard without HTTPS.
  if (!navigator.clipboard)
    return dialog(
      what,
      textBox(text, () => {}, { readonly: "", "aria-label": what }),
    );
  await navigator.clipboard.writeText(text);
  notice(`${what} copied.`);
}

export function pickFile(accept, onFile) {
  h("input", { type: "file", accept, onchange: (event) => onFile(event.target.files[0]) }).click();
}
