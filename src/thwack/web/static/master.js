// The game master's page: one screen at a time, chosen by the address after the #.

import { allIn, fill, h } from "./common/dom.js";
import { sayRefusals } from "./common/refusals.js";
import { keepToken, Problem } from "./common/server.js";
import { button, problemLine, themeButton } from "./common/widgets.js";
import { invite } from "./fight/invitation.js";
import { fightScreen } from "./fight/screen.js";
import { startScreen } from "./fight/start.js";
import { labScreen } from "./lab/screen.js";
import { sendUnsent } from "./roster/draft.js";
import { rosterScreen } from "./roster/screen.js";

/** @typedef {{part?: string, query: URLSearchParams, signal: AbortSignal}} Address `signal` is aborted when it is left. */
/** Each fills an element. @type {Record<string, (screen: HTMLElement, address: Address) => Promise<void>>} */
const SCREENS = { fight: fightScreen, new: startScreen, roster: rosterScreen, lab: labScreen };
/** The tabs that lead back to where they were left. */
const RETURNED_TO = ["roster", "lab"];

let showing = new AbortController();

/** @param {string} hash */
function partsOf(hash) {
  const [path, query] = hash.split("?");
  const [, wanted, part] = path.split("/");
  return { name: Object.hasOwn(SCREENS, wanted) ? wanted : "fight", part, query: new URLSearchParams(query) };
}

/** The tab of the screen on show leads to its start. @type {(name: string, left?: string) => void} */
function showTabs(name, left = "") {
  if (RETURNED_TO.includes(partsOf(left).name)) sessionStorage.setItem(`left ${partsOf(left).name}`, left);
  for (const link of allIn(document, "header nav [data-screen]")) {
    const own = link.dataset.screen;
    link.ariaCurrent = own === (name === "new" ? "fight" : name) ? "page" : null;
    link.setAttribute("href", (own !== name && sessionStorage.getItem(`left ${own}`)) || `#/${own}`);
  }
}

/** @param {HashChangeEvent} [event] */
async function route(event) {
  if (event?.newURL && event.newURL !== location.href) return; // It has changed again, as when Back closes a dialog.
  showing.abort();
  showing = new AbortController();
  const { name, ...address } = partsOf(location.hash);
  showTabs(name, event?.oldURL && new URL(event.oldURL).hash);
  document.querySelectorAll("dialog").forEach((box) => box.close());
  const screen = h("div.screen");
  fill(allIn(document, "main")[0], screen);
  try {
    await SCREENS[name](screen, { ...address, signal: showing.signal });
  } catch (problem) {
    const words = problem instanceof Problem ? problem.message : "This address cannot be shown.";
    fill(screen, h("div.empty", problemLine(words), h("a", { href: "#/new" }, "Go to the start")));
    if (!(problem instanceof Problem) && Object(problem).name !== "AbortError") reportError(problem);
  }
}

// The token must not stay on a screen that players can see.
const token = new URLSearchParams(location.search).get("token");
if (token) keepToken(token);
history.replaceState(history.state, "", `/${location.hash}`);

fill(allIn(document, "#tools")[0], button("Players", invite, { icon: "phone", kind: "quiet" }), themeButton());
sayRefusals();
addEventListener("hashchange", route);
route();
sendUnsent();
