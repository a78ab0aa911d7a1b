// An answer arrives from the server as a list of blocks, already worded. This only lays them out.

import { fill, h, newId } from "../common/dom.js";
import { button, chip, folded } from "../common/widgets.js";
import { heatChart } from "./heat.js";
import { ranking } from "./ranking.js";
import { watcher } from "./replay.js";
import { seriesChart } from "./series.js";

/** @import { Chart, Either, Figures, Offers, Ranking, Table, Transcript, Watch, Words } from "thwack-api" */
/** @typedef {Chart | Either | Figures | Offers | Ranking | Table | Transcript | Watch | Words} Block */
/** @typedef {Record<string, (details: any) => unknown>} Actions What each of an answer's buttons does, by its name. */
/** @typedef {{actions?: Actions, height?: number}} Options */

const NUMERIC = /^[-+<>~]?\d+(?![\da-z]| ×)/;

/** @param {Table} block */
function table({ title, header, rows, tucked }) {
  const numeric = header.map((_, column) => column > 0 && rows.some((row) => NUMERIC.test(row[column])));
  /** @type {(tag: string, row: string[]) => HTMLElement} */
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

/** The view that the user last switched to, which holds for later answers too. */
let preferredView = "";

/** @type {(block: Either, options?: Options) => HTMLElement} */
function either({ views }, options) {
  const [shown, name] = [h("div"), newId()];
  const first = views.find(([label]) => label === preferredView) ?? views[0];
  const radio = (/** @type {[string, Block]} */ [label, block]) =>
    chip(label, label === first[0], () => ((preferredView = label), fill(shown, showBlocks([block], options))), {
      type: "radio",
      name,
    });
  const inOrder = [...views].sort(([one], [other]) => other.localeCompare(one));
  return h("div.either", fill(shown, showBlocks([first[1]], options)), h("div.chips", inOrder.map(radio)));
}

/** @type {{[Type in Block["type"]]: (block: Block & {type: Type}, options?: Options) => HTMLElement}} */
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
  offers: ({ title, about, offers }, options) =>
    h(
      "div.offered",
      title && h("div.who", h("h3", title), h("span.muted", about)),
      h(
        "div.buttons",
        offers.map((one, place) =>
          button(one.label, () => options?.actions?.[one.action](one), { kind: place ? "quiet" : "offer" }),
        ),
      ),
    ),
  watch: (block, options) => watcher(block, (number) => options?.actions?.watch({ number })),
  bars: seriesChart,
  lines: seriesChart,
  heat: heatChart,
  either,
  ranking,
  table,
};

/** @type {<Type extends Block["type"]>(block: Block & {type: Type}, options?: Options) => HTMLElement} */
const show = (block, options) => KINDS[/** @type {typeof block.type} */ (block.type)](block, options);

/** @type {(blocks: Block[], options?: Options) => HTMLElement[]} */
export const showBlocks = (blocks, options) => blocks.map((block) => show(block, options));
