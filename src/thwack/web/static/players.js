// The players' page: the fight for anyone with the link, and a character to play for whoever has a seat.

import { fill, h } from "./common/dom.js";
import { firstOf } from "./common/fields.js";
import { sayRefusals } from "./common/refusals.js";
import { problemLine, themeButton } from "./common/widgets.js";
import { cardList, turnBanner } from "./fight/cards.js";
import { logList } from "./fight/log.js";
import { explainer } from "./players/dialogs.js";
import { isOwnTurn, seatView } from "./players/seat.js";
import { PlayersTable } from "./players/table.js";

/** @import { Entry, PlayersView } from "./fight/shapes.js" */

/** @type {Record<string, string>} */
const TROUBLE = {
  lost: "Not connected, so this may be out of date. Trying again…",
  refused: "This link no longer works. Ask the game master for the new one.",
};
const MOST_HEADLINES = 3;
const BUZZ_MILLISECONDS = [150, 80, 150];

const part = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

let connection = "";
const table = new PlayersTable((state) => {
  if (state !== connection) fill(part("#connection"), TROUBLE[state] && problemLine(TROUBLE[state]));
  connection = state;
});
const [content, latest] = [h("div.players-table"), h("div.latest", { "aria-live": "polite" })];
const [seat, cards, log] = [
  seatView(table),
  cardList({ explain: explainer(table) }),
  logList({ rules: async () => (await table.system()).rules }),
];
const sections = [
  seat.element,
  latest,
  h("section", h("h2.label", "Turn order"), cards.element),
  h("section", h("h2.label", "Log"), log.element),
];

let calledFor = "";
/** Tell the player, once, that it is their turn or their roll. @param {PlayersView | null} view */
function callPlayer(view) {
  const isTurn = view !== null && isOwnTurn(view);
  document.body.classList.toggle("own-turn", isTurn);
  const asked = view?.seat?.questions.find(({ mine }) => mine);
  document.title = `${isTurn ? "Your turn" : asked ? `Your ${asked.kind === "roll" ? "roll" : "choice"}` : "The fight"} · Thwack`;
  const now = isTurn ? `${view.round} ${view.turn}` : (asked?.id ?? "");
  if (now !== calledFor) scrollTo(0, 0);
  if (now && now !== calledFor && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(BUZZ_MILLISECONDS);
  calledFor = now;
}

/** The last entry, after the one before it if that is an action which it would hide at once. @param {PlayersView} view */
function news({ entries, undone }) {
  const [last, before] = entries.toReversed();
  const hasAttack = (/** @type {Entry} */ { events }) => events.some((one) => one.hit !== undefined);
  const isHidden = !undone && before?.events.length && before.kind !== "start" && !hasAttack(last);
  if (isHidden && !last.events.length) return [before];
  return isHidden && hasAttack(before) ? [before, last] : entries.slice(-1);
}

/** What it did to the player's own characters comes first. @type {(view: PlayersView, entry: Entry) => unknown} */
function inBrief({ seat }, { kind, title, actor, events }) {
  const isOwn = (/** @type {{headline: string}} */ { headline }) =>
    seat?.creatures.some((name) => name !== actor && headline.includes(name));
  return [
    h("p.muted", title),
    kind !== "start" && [
      firstOf(events, isOwn)
        .slice(0, MOST_HEADLINES)
        .map(({ title, headline }) => [title && h("p.muted", title), h("p.headline", headline)]),
      events.length > MOST_HEADLINES && h("p.muted", `and ${events.length - MOST_HEADLINES} more, in the log below`),
    ],
  ];
}

/** @param {PlayersView | null} view */
function show(view) {
  callPlayer(view);
  fill(part("#turn"), view && turnBanner(view, isOwnTurn(view) ? `Your turn: ${view.turn}` : undefined));
  if (!view) {
    return fill(content, h("div.empty", h("h1", "No fight yet"), h("p", "This page will show it when it starts.")));
  }
  if (!content.contains(latest)) fill(content, sections);
  const before = latest.textContent;
  fill(
    latest,
    Boolean(view.undone) && h("p.undone", "The game master has taken something back. The last thing that stands:"),
    news(view).map((entry) => inBrief(view, entry)),
    view.over && h("h2", `Left standing: ${view.winner ?? "nobody"}`),
  );
  seat.show(view);
  cards.show(view, () => (view.begun ? {} : { initiative: null }));
  log.show(view);
  // On a small screen, a long list of spells would hide how the player's own attack went. An offer comes first.
  const isOwnResult = isOwnTurn(view) && view.entries.at(-1)?.actor === view.turn && latest.textContent !== before;
  if (before && isOwnResult && !view.seat?.questions.length) latest.scrollIntoView({ block: "nearest" });
}

fill(part("main"), content);
fill(part("#tools"), themeButton());
sayRefusals();
table.follow(show);
table.listen();
