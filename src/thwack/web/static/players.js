// The players' page. It only listens, and the server has already taken the secrets out of what it hears.

import { fill, h } from "./common/dom.js";
import { call, watch } from "./common/server.js";
import { problemLine, themeButton } from "./common/widgets.js";
import { cardList, turnBanner } from "./fight/cards.js";
import { logList } from "./fight/log.js";

const TROUBLE = {
  lost: "Not connected. Trying again…",
  refused: "This link no longer works. Ask the game master for the new one.",
};

const home = location.pathname;
const [trouble, content, latest] = [h("div"), h("div.players-table"), h("div.latest", { "aria-live": "polite" })];
const cards = cardList();
const log = logList({ rules: () => call(`${home}/rules`) });
const sections = [
  latest,
  h("section", h("h2.label", "Turn order"), cards.element),
  h("section", h("h2.label", "Log"), log.element),
];

function show(fight) {
  fill(document.getElementById("turn"), fight && turnBanner(fight));
  if (!fight)
    return fill(content, h("div.empty", h("h1", "No fight yet"), h("p", "This page will show it when it starts.")));
  if (!content.contains(latest)) fill(content, sections);
  const { title, events } = fight.entries.at(-1);
  fill(
    latest,
    h("p.muted", title),
    events.slice(0, 3).map(({ headline }) => h("p.headline", headline)),
  );
  cards.show(fight);
  log.show(fight.entries);
}

fill(document.querySelector("main"), trouble, content);
fill(document.getElementById("tools"), themeButton());
watch(`${home}/news`, {
  onEvent: show,
  onConnection: (state) => fill(trouble, TROUBLE[state] && problemLine(TROUBLE[state])),
});
