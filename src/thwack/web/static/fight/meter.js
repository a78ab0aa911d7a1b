// Who is likely to win from here, and who may die. It is worked out apart from everything else, and nothing waits for it.

import { debounced, fill, h } from "../common/dom.js";
import { at, call } from "../common/server.js";
import { sideColours } from "./cards.js";
import { showsMeter } from "./settings.js";

/** @import { Meter, Risk } from "thwack-api" */
/** @import { Content } from "../common/dom.js" */
/** @import { MastersView } from "./shapes.js" */
/** @import { Table } from "./table.js" */

const PAUSE_MILLISECONDS = 500;
const MOST_AT_RISK = 3;
/** The smallest chances that are worth a mention. */
const WORTH_SAYING = { dead: 0.01, down: 0.25 };

/** Halves go to the even number, so that two sides' shares come to 100. */
const WHOLE = new Intl.NumberFormat("en", { style: "percent", roundingMode: "halfEven" });
/** A simulation never shows that something is certain. @param {number} share */
const percent = (share) => (share < 0.01 ? "<1%" : share > 0.99 ? ">99%" : WHOLE.format(share));

/** @type {(risks: Risk[], kind: "dead" | "down") => string} */
const likeliest = (risks, kind) =>
  risks
    .filter((risk) => risk[kind] >= WORTH_SAYING[kind])
    .sort((one, other) => other[kind] - one[kind])
    .slice(0, MOST_AT_RISK)
    .map((risk) => `${risk.name} ${percent(risk[kind])}`)
    .join(", ");

/** @type {(view: MastersView, chances: Meter) => Content} */
function drawn(view, { fights, sides, risks, loses_someone: loss }) {
  const colourOf = sideColours(view);
  const standing = risks.filter(({ name }) => !view.cards[name]?.out);
  const [dead, down] = [likeliest(risks, "dead"), likeliest(standing, "down")];
  const parts = sides.map(({ name, win }) => h("span", { class: [colourOf(name)], style: { width: `${win * 100}%` } }));
  const title = `From ${fights.toLocaleString("en")} fights in which Thwack plays everyone from here`;
  return [
    h("span.shares", { title }, parts),
    h(
      "span.winners",
      { title },
      "Likely to win: ",
      sides.map(({ name, win }) => h("b", { class: [colourOf(name)] }, `${name} ${percent(win)} `)),
    ),
    h(
      "span.risks",
      Number(loss) >= WORTH_SAYING.dead && `A death or a wipe-out: ${percent(Number(loss))}. `,
      dead ? `May die: ${dead}` : down && `May fall: ${down}`,
    ),
  ];
}

/** @type {(table: Table, afterwards: Content, signal: AbortSignal) => {chances: HTMLElement, winner: HTMLElement}} */
export function meter(table, afterwards, signal) {
  const [chances, winner] = [h("div.chances", { role: "group", "aria-label": "Chances" }), h("div")];
  let [asked, isAsking] = ["", false];
  const wanted = () => (table.value && !chances.hidden ? `${table.view.id} ${table.view.revision}` : asked);

  // One question at a time, and none is cancelled: that would cost a new worker after every roll.
  async function ask() {
    if (isAsking || signal.aborted || asked === wanted()) return;
    [asked, isAsking] = [wanted(), true];
    const { view } = table;
    const content = await call(at`/page/fights/${view.id}/meter`, { signal }).then(
      (answer) => drawn(view, answer),
      () => h("span.risks", "Thwack cannot tell who is likely to win. Simulate from here says why."),
    );
    isAsking = false;
    fill(chances, content);
    chances.ariaBusy = String(asked !== wanted());
    askSoon();
  }
  const askSoon = debounced(PAUSE_MILLISECONDS, ask);

  function show() {
    if (!table.value) return;
    const { over, winner: side } = table.view;
    const words = over && (side ? `Victory for ${side}` : "Nobody is left standing");
    if (winner.querySelector("h2")?.textContent !== words) {
      fill(winner, words && h("div.winner", { role: "status" }, h("h2", words), afterwards));
    }
    chances.hidden = over || !showsMeter.value;
    chances.ariaBusy = String(asked !== wanted());
    askSoon();
  }
  table.follow(show, signal);
  showsMeter.follow(show, signal);
  return { chances, winner };
}
