// The game master's page: one screen at a time, chosen by the address after the #.

import { fill, h } from "./common/dom.js";
import { sayRefusals } from "./common/refusals.js";
import { keepToken, Problem } from "./common/server.js";
import { button, problemLine, themeButton } from "./common/widgets.js";
import { invite } from "./fight/invitation.js";
import { fightScreen } from "./fight/screen.js";
import { startScreen } from "./fight/start.js";
import { labScreen } from "./lab/screen.js";
import { sendUnsent } from "./roster/draft.js";
import { rosterScreen } from "./roster/screen.js";

// Each takes an element to fill, the rest of the address, and a signal that is aborted when the user leaves it.
const SCREENS = { fight: fightScreen, new: startScreen, roster: rosterScreen, lab: labScreen };

let showing;

async function route() {
  showing?.abort();
  showing = new AbortController();
  const [path, query] = location.hash.split("?");
  const [, wanted, part] = path.split("/");
  const name = Object.hasOwn(SCREENS, wanted) ? wanted : "fight";
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.hash === `#/${name === "new" ? "fight" : name}` ? "page" : null;
  }
  document.querySelectorAll("dialog").forEach((box) => box.close());
  const screen = h("div.screen");
  fill(document.querySelector("main"), screen);
  try {
    await SCREENS[name](screen, { part, query: new URLSearchParams(query), signal: showing.signal });
  } catch (problem) {
    const words = problem instanceof Problem ? problem.message : "This address cannot be shown.";
    fill(screen, h("div.empty", problemLine(words), h("a", { href: "#/new" }, "Go to the start")));
    if (!(problem instanceof Problem) && problem.name !== "AbortError") reportError(problem);
  }
}

// The token must not stay on a screen that players can see.
const token = new URLSearchParams(location.search).get("token");
if (token) keepToken(token);
history.replaceState(history.state, "", `/${location.hash}`);

fill(document.getElementById("tools"), button("Players", invite, { icon: "phone", kind: "quiet" }), themeButton());
sayRefusals();
addEventListener("hashchange", route);
route();
sendUnsent();
