// The odds of dice, as they are typed.

import { debounced, download, fill, h } from "../common/dom.js";
import { call } from "../common/server.js";
import { button, chip, form, group, labelled, pairs, select, textBox } from "../common/widgets.js";
import { addressOf, questionIn } from "./address.js";
import { answerPanel } from "./answer.js";
import { rowList } from "./parts.js";

const EXAMPLES = [["4d6kh3"], ["2d6", "1d12"], ["2d20kh1+5", "1d20+8"], ["8d6!"], ["10d10cs>=8"], ["100d6"]];

export function diceLab(body, { query, signal }, choices, remember) {
  const question = questionIn(query, { expressions: [["4d6kh3"]], dialect: "", table: "exactly" });
  const saveCsv = async (_, asked) => download("odds.csv", (await call("/page/dice/csv", { body: asked })).csv);
  const answer = answerPanel({ signal, saveCsv, link: () => addressOf("dice", null, question) });
  const [rows, rolled] = [h("div"), h("div.stack", { "aria-live": "polite" })];
  const expressions = () => question.expressions.map(([text]) => String(text).trim()).filter(Boolean);

  function ask() {
    if (!expressions().length) return answer.stop("Type some dice, such as 2d6+3.");
    answer.ask("/page/dice", { ...question, expressions: expressions(), dialect: question.dialect || null });
  }
  const askSoon = debounced(80, ask);

  function changed(changes) {
    remember(Object.assign(question, changes));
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
    const box = (row) =>
      textBox(row[0], (text) => ((row[0] = text), changed()), {
        class: ["expression"],
        "aria-label": "Dice expression",
      });
    fill(
      rows,
      rowList("Dice", question.expressions, box, {
        least: 1,
        most: choices.most_expressions,
        more: "Compare with another",
        fresh: () => [""],
        onChange: changed,
      }),
    );
  }

  const example = (texts) =>
    button(texts.join(" vs "), () => (changed({ expressions: texts.map((text) => [text]) }), showRows()), {
      kind: "example",
    });
  const table = (name) =>
    chip(name, name === question.table, () => changed({ table: name }), { type: "radio", name: "table" });
  const dialects = [["", "Ask if it is in doubt"], ...pairs(choices.dialects)];
  showRows();
  body.classList.add("of-dice");
  fill(
    body,
    form("form.panel.stack", roll, rows, button("Roll", null, { icon: "die", type: "submit" }), rolled),
    answer.element,
    h(
      "div.panel.stack",
      group("Chance to roll", choices.tables.map(table)),
      labelled(
        "Whose notation",
        select(dialects, question.dialect, (dialect) => changed({ dialect })),
      ),
      group("Try", EXAMPLES.map(example)),
    ),
  );
  ask();
}
