// Every element is built here, and a string only ever becomes a text node: a name is never read as HTML.

const PROPERTIES = new Set(["value", "checked", "selected", "disabled", "hidden", "open"]);

function build(element, classes, rest) {
  const isOptions = rest[0]?.constructor === Object;
  if (classes.length) element.classList.add(...classes);
  element.append(...nodes(isOptions ? rest.slice(1) : rest));
  for (const [key, value] of Object.entries(isOptions ? rest[0] : {})) {
    if (value === undefined || value === null) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "class") element.classList.add(...value.filter(Boolean));
    else if (key === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (PROPERTIES.has(key)) element[key] = value;
    else element.setAttribute(key, value);
  }
  return element;
}

const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("button.primary", { onclick }, "Roll")`. The options may be left out, and empty children are skipped. */
export function h(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  return build(document.createElement(tag), classes, rest);
}

export function svg(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

const focusIn = (parent) => parent.contains(document.activeElement) && document.activeElement.dataset.focus;
const refocus = (parent, key) =>
  key && parent.querySelector(`[data-focus="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });

/** Replace an element's children. The keyboard stays on the control with the same `data-focus`. */
export function fill(parent, ...children) {
  const focused = focusIn(parent);
  parent.replaceChildren(...nodes(children));
  refocus(parent, focused);
  return parent;
}

let ids = 0;
export const newId = () => `id-${++ids}`;

/** A name as words: `third_eye` is "third eye". */
export const spoken = (name) => String(name).replaceAll("_", " ");
export const titled = (name) => spoken(name).replace(/^./, (first) => first.toUpperCase());

export function debounced(milliseconds, action) {
  let timer;
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...values);
  };
}

export function download(name, content) {
  const mark = name.endsWith(".csv") ? "\ufeff" : ""; // Without it, Excel reads the file in the local code page.
  const address = URL.createObjectURL(new Blob([mark, content]));
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 10_000);
}

/**
 * A list that rebuilds only the items whose data changed, so that the rest keep their focus and what was unfolded.
 * `build(data, earlier)` also gets the data last shown under that key.
 */
export function keyedList(element, build) {
  let shown = new Map();
  return (pairs) => {
    const focused = focusIn(element);
    const kept = shown;
    shown = new Map();
    for (const [key, data] of pairs) {
      const [old, text] = [kept.get(key), JSON.stringify(data)];
      shown.set(key, old?.text === text ? old : { text, data, node: build(data, old?.data) });
    }
    for (const [key, { node }] of kept) if (shown.get(key)?.node !== node) node.remove();
    let next = element.firstChild;
    for (const { node } of shown.values()) {
      if (node === next) next = next.nextSibling;
      else element.insertBefore(node, next);
    }
    refocus(element, focused);
  };
}
