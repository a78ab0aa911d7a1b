// Every element is built here, and a string only ever becomes a text node: a name is never read as HTML.

/** @typedef {Record<string, any>} Attributes `on…` is a listener, `class` a list and `style` a table. */
/** @typedef {unknown} Content A node, a string, a number or a list of content. Anything false but 0 is skipped. */

const PROPERTIES = new Set(["value", "checked", "selected", "disabled", "hidden", "open"]);

/**
 * @template {HTMLElement | SVGElement} Built
 * @param {Built} element
 * @param {string[]} classes
 * @param {any[]} rest
 */
function build(element, classes, rest) {
  const isOptions = rest[0]?.constructor === Object;
  if (classes.length) element.classList.add(...classes);
  element.append(...nodes(isOptions ? rest.slice(1) : rest));
  for (const [key, value] of Object.entries(isOptions ? rest[0] : {})) {
    if (value === undefined || value === null) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "class") element.classList.add(...value.filter(Boolean));
    else if (key === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (PROPERTIES.has(key)) Object.assign(element, { [key]: value });
    else element.setAttribute(key, value);
  }
  return element;
}

/** @param {any[]} children */
const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/**
 * The kind of element that a spec such as "input.title" makes.
 * @template {string} Spec
 * @typedef {Spec extends `${infer Tag}.${string}` ? Tagged<Tag>
 *   : Spec extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Spec] : HTMLElement} Tagged
 */

/**
 * `h("button.primary", { onclick }, "Roll")`. The attributes may be left out, and empty children are skipped.
 * @template {string} Spec
 * @param {Spec} spec
 * @param {...(Attributes | Content)} rest
 */
export function h(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  return /** @type {Tagged<Spec>} */ (build(document.createElement(tag), classes, rest));
}

/** @type {(spec: string, ...rest: (Attributes | Content)[]) => SVGElement} */
export function svg(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

/** @type {(parent: ParentNode, selector: string) => HTMLElement[]} */
export const allIn = (parent, selector) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/** Run `change`, and leave the keyboard on the control with the same `data-focus`.
 * @param {Element} parent
 * @param {() => void} change
 */
function keepingFocus(parent, change) {
  const key = parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-focus");
  change();
  if (key) allIn(parent, `[data-focus="${CSS.escape(key)}"]`)[0]?.focus({ preventScroll: true });
}

/**
 * Replace an element's children. The keyboard stays on the control with the same `data-focus`.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Content} children
 */
export function fill(parent, ...children) {
  keepingFocus(parent, () => parent.replaceChildren(...nodes(children)));
  return parent;
}

let ids = 0;
export const newId = () => `id-${++ids}`;

/** A name as words: `third_eye` is "third eye". @param {unknown} name */
export const spoken = (name) => String(name).replaceAll("_", " ");
/** @param {unknown} name */
export const titled = (name) => spoken(name).replace(/^./, (first) => first.toUpperCase());

/**
 * @template {unknown[]} Values
 * @param {number} milliseconds
 * @param {(...values: Values) => unknown} action
 * @returns {(...values: Values) => void}
 */
export function debounced(milliseconds, action) {
  let timer = 0;
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...values);
  };
}

/** @type {(name: string, content: BlobPart) => void} */
export function download(name, content) {
  const mark = name.endsWith(".csv") ? "\ufeff" : ""; // Without it, Excel reads the file in the local code page.
  const address = URL.createObjectURL(new Blob([mark, content]));
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 10_000);
}

/**
 * A list that rebuilds only the items whose data changed, so that the rest keep their focus and what was unfolded.
 * @template Data
 * @param {Element} element
 * @param {(data: Data, earlier?: Data) => Element} build `earlier` is the data last shown under that key.
 * @returns {(pairs: Iterable<readonly [unknown, Data]>) => void}
 */
export function keyedList(element, build) {
  /** @type {Map<unknown, {text: string, data: Data, node: Element}>} */
  let shown = new Map();
  return (pairs) =>
    keepingFocus(element, () => {
      const kept = shown;
      shown = new Map();
      for (const [key, data] of pairs) {
        const [old, text] = [kept.get(key), JSON.stringify(data)];
        shown.set(key, old?.text === text ? old : { text, data, node: build(data, old?.data) });
      }
      for (const [key, { node }] of kept) if (shown.get(key)?.node !== node) node.remove();
      let next = element.firstChild;
      for (const { node } of shown.values()) {
        if (node === next) next = node.nextSibling;
        else element.insertBefore(node, next);
      }
    });
}
