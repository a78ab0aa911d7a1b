// The odds of dice, as they are typed.

import { debounced, download, fill, h } from "../common/dom.js";
import { rowList } from "../common/rows.js";
import { call } from "../common/server.js";
import { button, chip, form, group, labelled, pairs, textBox } from "../common/widgets.js";
import { choicesIn, linkTo, withChoices } from "./address.js";
import { answerPanel } from "./answer.js";
import { picker, unfinished } from "./parts.js";

const EXAMPLES = [["4d6kh3"], ["2d6", "1d12"], ["2d20kh1+5", "1d20+8"], ["8d6!"], ["10d10cs>=8"], ["100d6"]];
const USUAL = { expressions: [["4d6kh3"]], dialect: "", table: "exactly", total: "" };

/** @type {(body: HTMLElement, visit: import("./screen.js").Visit) => void} */
export function diceLab(body, { chosen, choices, remember, signal }) {
  const question = withChoices(USUAL, chosen);
  const [rows, rolled] = [h("div"), h("div.stack", { "aria-live": "polite" })];
  /** @returns {string[]} */
  const expressions = () =>
    question.expressions.map((/** @type {string[]} */ [text]) => String(text).trim()).filter(Boolean);

  async function request() {
    const total = question.total.trim().replace("−", "-");
    if (!expressions().length) throw unfinished("Type some dice, such as 2d6+3.");
    if (!/^[-+]?\d{0,15}$/.test(total)) throw unfinished("The total must be a whole number.");
    return {
      expressions: expressions(),
      dialect: question.dialect || null,
      table: question.table,
      total: /\d/.test(total) ? Number(total) : null,
    };
  }
  const answer = answerPanel({
    address: "/page/dice",
    request,
    link: () => linkTo("dice", question),
    saveCsv: async () => download("odds.csv", (await call("/page/dice/csv", { body: await request() })).csv),
    signal,
  });
  const askSoon = debounced(80, () => answer.ask());

  function changed() {
    remember(choicesIn(USUAL, question));
    fill(rolled);
    askSoon();
  }

  async function roll() {
    const rolls = expressions().map((expression) =>
      call("/api/roll", { body: { expression, dialect: question.dialect || null } }),
    );
    fill(
      rolled,
      (await Promise.all(rolls)).map(({ text }) => h("pre.transcript", text)),
    );
  }

  function showRows() {
    const box = (/** @type {string[]} */ row) =>
      textBox(row[0], (text) => ((row[0] = text), changed()), {
        class: ["expression"],
        "aria-label": "Dice expression",
      });
    const options = { least: 1, most: choices.most_expressions, more: "Compare with another", fresh: () => [""] };
    fill(rows, rowList("Dice", question.expressions, box, options));
  }

  /** @param {string[]} texts */
  function example(texts) {
    const use = () => ((question.expressions = texts.map((text) => [text])), changed(), showRows());
    return button(texts.join(" vs "), use, { kind: "example" });
  }
  const table = (/** @type {string} */ name) =>
    chip(name, name === question.table, () => ((question.table = name), changed()), { type: "radio", name: "table" });
  const total = textBox(question.total, (text) => ((question.total = text), changed()), { placeholder: "any total" });
  showRows();
  rows.addEventListener("change", (event) => event.target instanceof HTMLInputElement || changed());
  body.classList.add("of-dice");
  fill(
    body,
    form("form.panel.stack", roll, rows, button("Roll", null, { icon: "die", type: "submit" }), rolled),
    answer.element,
    h(
      "div.panel.stack",
      group("Chance to roll", choices.tables.map(table)),
      labelled("Look up one total", total),
      picker(
        "Whose notation",
        question,
        "dialect",
        [["", "Ask if it is in doubt"], ...pairs(choices.dialects)],
        changed,
      ),
      group("Try", EXAMPLES.map(example)),
    ),
  );
  answer.ask();
}
