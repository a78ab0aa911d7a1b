// A bar for each of a few named things.

import { h, svg } from "../common/dom.js";
import { pictureButton } from "./picture.js";

const [ROW, NAMES, WORDS, LONGEST_NAME] = [24, 260, 170, 40];

/** @param {import("thwack-api").Ranking} block */
export function ranking({ title, rows }) {
  const draw = (/** @type {number} */ width) => ({
    height: rows.length * ROW,
    marks: rows.map(({ label, share, text }, place) => [
      svg("text", { y: place * ROW + 12 }, [...label].slice(0, LONGEST_NAME).join("")),
      svg("rect.bar.series-0", {
        x: NAMES,
        y: place * ROW,
        width: share * (width - NAMES - WORDS),
        height: ROW - 8,
        rx: 3,
      }),
      svg("text", { x: width, y: place * ROW + 12, "text-anchor": "end" }, text),
    ]),
  });
  const lines = rows.map(({ label, share, text }) =>
    h(
      "div",
      h("dt", { title: label }, label),
      h("dd", h("span.meter", h("span", { style: { width: `${share * 100}%` } })), h("span", text)),
    ),
  );
  return h("figure", h("figcaption", h("span.label", title), pictureButton(title, draw)), h("dl.ranking", lines));
}
