// A heat map. Its scale runs from pale to strong, so it reads without colour, and a cell with room shows its number.

import { h, svg } from "../common/dom.js";
import { bottomAxis, chart, shortened, widthOf } from "./frame.js";

/** How much of the full colour the top of the scale takes, in percent. Any more, and numbers on it are hard to read. */
const STRONGEST = 62;

/** @param {import("thwack-api").Chart} block */
export function heatChart({ title, across, up, labels, series, percent }) {
  const cells = series.flatMap(({ name, values, texts }, row) =>
    values.map((value, column) => ({ row, column, name, value, text: texts[column] })),
  );
  const ranked = cells
    .flatMap(({ value, text }) => (value === null ? [] : { value, text }))
    .sort((one, other) => one.value - other.value);
  const [least, most] = [ranked[0], ranked[ranked.length - 1]];
  const strength = (/** @type {number} */ value) => (value - least.value) / (most.value - least.value) || 0;
  /** A cell has room only for the number, without its interval or its decimals. The pointer shows the rest. @type {((text: string) => string)[]} */
  const wordings = [
    (text) => text,
    (text) => text.split(" ")[0],
    (text) => text.split(" ")[0].replace(/\d+\.\d+(?=%)/, (number) => Number(number).toFixed()),
  ];
  const roomFor = (/** @type {typeof wordings[0]} */ wording) =>
    widthOf([...new Set(cells.map(({ text }) => wording(text)))]) + 2;

  /** @param {number} width */
  function draw(width) {
    const tall = Math.max(4, Math.min(38, 440 / series.length));
    const box = {
      left: widthOf(series.map(({ name }) => name)) + 34,
      right: width - 2,
      bottom: tall * series.length + 2,
    };
    const wide = (box.right - box.left) / labels.length;
    const wording = tall > 13 && wordings.slice(0, percent ? 3 : 2).find((one) => roomFor(one) < wide);
    const x = (/** @type {number} */ column) => box.left + (column + 0.5) * wide;
    const y = (/** @type {number} */ row) => box.bottom - (row + 0.5) * tall;
    const spots = cells.map(({ row, column, name, text }) => ({
      x: x(column) - wide / 2,
      y: y(row) - tall / 2,
      width: wide,
      height: tall,
      lines: [h("strong", text), h("div", `${across} ${labels[column]}`), h("div", `${up} ${name}`)],
    }));
    const squares = cells.map(({ row, column, value, text }, index) => {
      const share = value === null ? 0 : strength(value);
      const { lines, ...square } = spots[index];
      return [
        svg(value === null ? "rect.cell.blank" : "rect.cell", {
          ...square,
          style: { "--share": `${share * STRONGEST}%` },
        }),
        wording && svg("text.value", { x: x(column), y: y(row) + 4 }, wording(text)),
      ];
    });
    const every = Math.ceil(15 / tall);
    const names = series.map(
      ({ name }, row) =>
        row % every === 0 &&
        svg("text.tick", { x: box.left - 6, y: y(row) + 4, "text-anchor": "end" }, shortened(name)),
    );
    const side = svg(
      "text.axis-name",
      { transform: `translate(12 ${box.bottom / 2}) rotate(-90)`, "text-anchor": "middle" },
      up,
    );
    return { height: box.bottom + 40, spots, marks: [squares, names, side, bottomAxis(labels, across, x, box)] };
  }

  const legend =
    least && h("div.legend", least.text, h("span.ramp", { style: { "--share": `${STRONGEST}%` } }), most.text);
  /** @returns {[null, string][]} */
  const key = () => (least ? [[null, `From ${least.text} (pale) to ${most.text} (strong)`]] : []);
  return chart({ title, draw, legend, key, columns: labels.length });
}
