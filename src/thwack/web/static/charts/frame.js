// What every chart shares: redrawing to its width, axes, and reading off values with the pointer or the arrow keys.

import { fill, h, svg } from "../common/dom.js";
import { pictureButton } from "./picture.js";

/** @import { Content } from "../common/dom.js" */
/** @typedef {{x: number, y: number, width: number, height: number, lines: Content}} Spot What can be read off there. */
/** @typedef {(width: number) => {height: number, marks: Content, spots: Spot[]}} Draw */
/** @typedef {(at: number) => number} Scale */

const CHARACTER_WIDTH = 6.8;
const LONGEST_LABEL = 18;

/** @param {string} label */
export const shortened = (label) => (label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label);
/** @param {string[]} labels */
export const widthOf = (labels) => Math.max(...labels.map((label) => shortened(label).length)) * CHARACTER_WIDTH;

/** Round numbers that span `low` to `high`. @type {(low: number, high: number, wanted: number) => number[]} */
export function ticks(low, high, wanted) {
  const rough = (high - low || 1) / wanted;
  const step =
    [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough) ?? rough;
  const first = Math.floor(low / step + 1e-9);
  const count = Math.max(Math.ceil(high / step - 1e-9) - first, 1);
  return Array.from({ length: count + 1 }, (_, index) => (first + index) * step);
}

/**
 * The labels along the bottom, thinned out until they fit, and the axis's name.
 * @type {(labels: string[], name: string, x: Scale, box: {left: number, right: number, bottom: number}) => Content}
 */
export function bottomAxis(labels, name, x, { left, right, bottom }) {
  const room = widthOf(labels) + 12;
  let free = -Infinity;
  const shown = labels.map((label, index) => {
    const middle = Math.min(x(index), right - widthOf([label]) / 2); // The last must not run off the edge.
    if (middle - room / 2 < free) return null;
    free = middle + room / 2;
    return svg("text.tick", { x: middle, y: bottom + 16, "text-anchor": "middle" }, shortened(label));
  });
  return [shown, svg("text.axis-name", { x: (left + right) / 2, y: bottom + 34, "text-anchor": "middle" }, name)];
}

/**
 * The up and down keys move by `columns` spots. `key()` is the legend of a saved picture.
 * @param {{title: string, legend: Content, draw: Draw, key: () => [Content, string][], columns?: number}} chart
 */
export function chart({ title, legend, draw, key, columns = 0 }) {
  const canvas = h("div.canvas");
  const tip = h("div.tip", { hidden: true, "aria-live": "polite" });
  const cursor = svg("rect.cursor", { rx: 3 });
  let [spots, current, drawnAt] = [/** @type {Spot[]} */ ([]), -1, 0];

  /** @param {number} index */
  function point(index) {
    current = index;
    const spot = spots[index];
    tip.hidden = !spot;
    for (const key of /** @type {const} */ (["x", "y", "width", "height"]))
      cursor.setAttribute(key, String(spot?.[key] ?? 0));
    if (!spot) return;
    fill(tip, spot.lines);
    const after = spot.x + spot.width + 8;
    tip.style.left = `${after + tip.offsetWidth < drawnAt ? after : Math.max(0, spot.x - tip.offsetWidth - 8)}px`;
    tip.style.top = `${spot.y}px`;
  }

  /** @param {PointerEvent} event */
  function onPointer({ clientX, clientY }) {
    const { left, top } = canvas.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top];
    point(
      spots.findIndex((spot) => x >= spot.x && x <= spot.x + spot.width && y >= spot.y && y <= spot.y + spot.height),
    );
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const step = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: columns,
      ArrowDown: -columns,
      Home: -Infinity,
      End: Infinity,
    }[event.key];
    if (!step) return;
    event.preventDefault();
    point(Math.max(0, Math.min(spots.length - 1, current + step)));
  }

  new ResizeObserver(([{ contentRect }]) => {
    const { width } = contentRect;
    if (!width || width === drawnAt) return;
    const drawing = draw((drawnAt = width));
    spots = drawing.spots;
    fill(canvas, svg("svg", { width, height: drawing.height, "aria-hidden": true }, drawing.marks, cursor));
    point(-1);
  }).observe(canvas);

  const clear = () => point(-1);
  const reading = { onpointermove: onPointer, onpointerdown: onPointer, onmouseleave: clear, onblur: clear, onkeydown };
  const described = { tabindex: 0, role: "group", "aria-label": `Chart: ${title}. The arrow keys read its values.` };
  return h(
    "figure.chart",
    h("figcaption", h("span.label", title), legend, pictureButton(title, draw, key)),
    h("div.plot", { ...reading, ...described }, canvas, tip),
  );
}
