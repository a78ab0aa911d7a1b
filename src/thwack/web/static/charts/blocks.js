// An answer arrives from the server as a list of blocks, already worded. This only lays them out.

import { h } from "../common/dom.js";
import { folded } from "../common/widgets.js";
import { heatChart } from "./heat.js";
import { seriesChart } from "./series.js";

const NUMERIC = /^[-+<>~]?\d/;

function table({ title, header, rows, tucked }) {
  const numeric = header.map((_, column) => column > 0 && rows.some((row) => NUMERIC.test(row[column])));
  const cells = (tag, row) =>
    h(
      "tr",
      row.map((text, column) => h(tag, { class: [numeric[column] && "number"] }, text)),
    );
  const grid = h(
    "div.scroller",
    { tabindex: 0, role: "group", "aria-label": title },
    h(
      "table",
      h("thead", cells("th", header)),
      h(
        "tbody",
        rows.map((row) => cells("td", row)),
      ),
    ),
  );
  return tucked ? folded(title, grid) : grid;
}

function ranking({ title, rows }) {
  const line = ({ label, share, text }) =>
    h(
      "div",
      h("dt", label),
      h("dd", h("span.meter", h("span", { style: { width: `${share * 100}%` } })), h("span", text)),
    );
  return h("figure", h("figcaption", h("span.label", title)), h("dl.ranking", rows.map(line)));
}

const KINDS = {
  headline: ({ text }) => h("p.headline", text),
  remark: ({ text }) => h("p.muted", text),
  transcript: ({ title, text }) => folded(title, h("pre.transcript", text)),
  figures: ({ items }) =>
    h(
      "dl.figures",
      items.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
    ),
  tags: ({ items }) =>
    h(
      "ul.tags",
      items.map(([label, value]) => h("li.tag", `${label} `, h("b", value))),
    ),
  bars: seriesChart,
  lines: seriesChart,
  heat: heatChart,
  ranking,
  table,
};

export const showBlocks = (blocks, options) => blocks.map((block) => KINDS[block.type](block, options));
