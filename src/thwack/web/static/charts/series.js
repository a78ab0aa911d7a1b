// Bars and lines. Series differ in dash and marker as well as colour, and the legend switches each on and off.

import { h, svg } from "../common/dom.js";
import { bottomAxis, chart, ticks, widthOf } from "./frame.js";

/** @import { Content } from "../common/dom.js" */
/** @import { Scale } from "./frame.js" */
/** @import { Chart, Series } from "thwack-api" */
/** @typedef {(series: Series, index: number, x: Scale, y: Scale, slot: number) => SVGElement} Mark */

const STYLES = 6;
const MARKERS = [
  "m-3.5 0a3.5 3.5 0 107 0 3.5 3.5 0 10-7 0",
  "m-3.2-3.2h6.4v6.4h-6.4z",
  "m0-4.2l4 7h-8z",
  "m0-4.4l4.4 4.4-4.4 4.4-4.4-4.4z",
  "m0 4.2l4-7h-8z",
];
const MOST_MARKERS = 45;

/** @type {(index: number, ...marks: Content[]) => SVGElement} */
const styled = (index, ...marks) => svg(`g.series.series-${index % STYLES}`, { "data-series": index }, marks);
/** @type {(index: number, x: number, y: number) => SVGElement} */
const marker = (index, x, y) => svg("path.marker", { d: `M${x} ${y}${MARKERS[index % MARKERS.length]}` });
/** @param {number} index */
const sample = (index) => styled(index, svg("path.line", { d: "M0 5h26" }), marker(index, 13, 5));
/** @param {number} index */
const swatch = (index) => svg("svg.swatch", { viewBox: "0 0 26 10" }, sample(index));

/** @type {Mark} */
function bars({ values }, index, x, y, slot) {
  const width = Math.max(Math.min(slot - Math.min(slot * 0.2, 6), 56), 1);
  /** @type {(value: number | null, place: number) => Content} */
  const bar = (value, place) =>
    value !== null &&
    svg("rect.bar", {
      x: x(place) - width / 2,
      y: y(value),
      width,
      height: y(0) - y(value),
      rx: Math.min(2, width / 4),
    });
  return styled(index, values.map(bar));
}

/** The spread round a line: its `lows` out, and its `highs` back. @type {(series: Series, x: Scale, y: Scale) => Content} */
function band({ lows, highs }, x, y) {
  const edge = (/** @type {number[]} */ values) => values.map((value, place) => `${x(place)} ${y(value)}`);
  return lows && highs && svg("path.band", { d: `M${[...edge(lows), ...edge(highs).reverse()].join("L")}z` });
}

/** @type {Mark} */
function line(series, index, x, y) {
  const { values } = series;
  const path = values.map((value, place) =>
    value === null ? "" : `${(values[place - 1] ?? null) === null ? "M" : "L"}${x(place)} ${y(value)}`,
  );
  const every = Math.ceil(values.length / MOST_MARKERS);
  const markers = values.map(
    (value, place) => value !== null && place % every === 0 && marker(index, x(place), y(value)),
  );
  return styled(index, band(series, x, y), svg("path.line", { d: path.join("") }), markers);
}

/** Where each point lies from 0 to 1, if the labels stand for `positions` on a scale. @type {(labels: string[], positions: Chart["positions"]) => number[]} */
function shares(labels, positions) {
  const [low, high] = positions ? [Math.min(...positions), Math.max(...positions)] : [0, 0];
  return positions && high > low
    ? positions.map((at) => (at - low) / (high - low))
    : labels.map((_, at) => at / (labels.length - 1) || 0);
}

/** @type {(block: Chart, options?: {height?: number}) => HTMLElement} */
export function seriesChart({ type, title, across, labels, positions, series, percent }, { height = 260 } = {}) {
  const faint = new Set();

  /** @param {number} width */
  function draw(width) {
    const known = series
      .flatMap(({ values, highs }) => [...values, ...(highs ?? [])])
      .filter((value) => value !== null);
    const [low, high] = known.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [0, 0]);
    const levels = ticks(low, high, height < 200 ? 3 : 5);
    const words = levels.map((level) =>
      level.toLocaleString("en", { style: percent ? "percent" : "decimal", maximumSignificantDigits: 3 }),
    );
    const box = { left: widthOf(words) + 14, right: width - 10, top: 8, bottom: height - 40 };
    const slot = (box.right - box.left) / labels.length;
    const along = shares(labels, positions);
    const x = (/** @type {number} */ place) => box.left + slot / 2 + along[place] * (box.right - box.left - slot);
    const y = (/** @type {number} */ value) =>
      box.bottom - ((value - levels[0]) / (levels[levels.length - 1] - levels[0])) * (box.bottom - box.top);
    const grid = levels.map((level, place) => [
      svg("path.grid", { d: `M${box.left} ${y(level)}H${box.right}` }),
      svg("text.tick", { x: box.left - 6, y: y(level) + 4, "text-anchor": "end" }, words[place]),
    ]);
    const mark = type === "bars" && series.length === 1 ? bars : line;
    const spots = labels.map((label, place) => ({
      x: x(place) - slot / 2,
      y: box.top,
      width: slot,
      height: box.bottom - box.top,
      lines: [
        h("strong", `${across} ${label}`),
        series.map(({ name, texts }, index) =>
          h("div", series.length > 1 && [swatch(index), `${name}: `], texts[place]),
        ),
      ],
    }));
    const drawn = series.map((one, index) => mark(one, index, x, y, slot));
    faint.forEach((index) => drawn[index].classList.add("faint"));
    return { height, spots, marks: [grid, drawn, bottomAxis(labels, across, x, box)] };
  }

  /** @type {(series: Series, index: number) => HTMLElement} */
  function key({ name }, index) {
    function onclick() {
      if (!faint.delete(index)) faint.add(index);
      element.ariaPressed = String(!faint.has(index));
      figure.querySelector(`.canvas [data-series="${index}"]`)?.classList.toggle("faint", faint.has(index));
    }
    /** @type {HTMLElement} */
    const element = h("button", { type: "button", "aria-pressed": true, onclick }, swatch(index), name);
    return element;
  }

  /** @returns {[Content, string][]} */
  const inPicture = () => (series.length > 1 ? series.map(({ name }, index) => [sample(index), name]) : []);
  const figure = chart({ title, draw, key: inPicture, legend: series.length > 1 && h("div.legend", series.map(key)) });
  return figure;
}
