// The fight screen: the creatures, the attack panel and the log.

import { fill, h, spoken } from "../common/dom.js";
import { button, iconButton, menu, notice, problemLine } from "../common/widgets.js";
import { addDialog } from "./adding.js";
import { Aim } from "./aim.js";
import { attackPanel } from "./attack.js";
import { cardList, turnBanner } from "./cards.js";
import { creatureDialog } from "./creature.js";
import { restDialog } from "./dialogs.js";
import { initiativePanel } from "./initiative.js";
import { useKeys } from "./keys.js";
import { logList } from "./log.js";
import { keepSurvivors, moreActions } from "./menu.js";
import { meter } from "./meter.js";
import { questionList, rollPrompt } from "./questions.js";
import { claimList, playerOf } from "./seats.js";
import { Table } from "./table.js";

/** @import { Controls } from "./cards.js" */
/** @import { Entry, MastersView } from "./shapes.js" */

/** @type {Record<string, string>} */
const TROUBLE = {
  lost: "Not connected to Thwack. Trying again…",
  refused: "Not connected. If Thwack was started again, open the new link that it printed.",
};

/** @type {(screen: HTMLElement, address: {signal: AbortSignal}) => Promise<void>} */
export async function fightScreen(screen, { signal }) {
  const table = new Table();
  await table.refresh();
  if (signal.aborted) return;
  if (!table.value) return location.replace("#/new");
  const { id } = table.view;
  // This follows first, so that no part of the screen is shown another fight than its own.
  table.follow((view) => view?.id !== id && dispatchEvent(new HashChangeEvent("hashchange")), signal);

  const aim = new Aim(new Map(JSON.parse(sessionStorage.getItem(`habits ${id}`) ?? "[]")));
  aim.addEventListener("change", () => sessionStorage.setItem(`habits ${id}`, JSON.stringify([...aim.habits])));
  const panel = attackPanel(table, aim, signal);
  const cards = cardList({ controls: cardControls(table, aim) });
  const log = logList({ rules: () => table.system.rules, onLatestAttack: (entry) => afterthoughts(table, entry) });
  const claims = claimList(table.refresh);
  const [prompt, offers, requests] = [rollPrompt(table.reply), questionList(table.reply), questionList(table.reply)];
  const initiative = initiativePanel(table);
  const [banner, trouble, announcement] = [h("div.whose"), h("div"), h("div.unseen", { "aria-live": "polite" })];
  const add = button("Add creatures", () => addDialog(table), { icon: "plus", kind: "quiet" });
  const order = h("section.order", h("div.heading", h("h2.label", "Turn order"), add), cards.element);
  const acting = h("h2.label");
  const earlier = button("Show earlier", () => table.showEarlier(), { kind: "quiet" });
  let shownTurn = "";

  /** @param {MastersView} view */
  function show(view) {
    document.title = `${view.name} · Thwack`;
    const others = h("a", { href: "#/new" }, "Other fights");
    const isSettingUp = (panel.element.hidden = initiative.show(view));
    fill(acting, isSettingUp ? "Initiative" : "Attack");
    fill(banner, turnBanner(view), h("span.muted", others, ` · ${view.name}`));
    const { title, events, turn } = view.entries[view.entries.length - 1];
    const headlines = events.slice(0, 5).map((/** @type {{headline: string}} */ event) => event.headline);
    const said = [title, ...headlines, turn].join(". ");
    if (announcement.textContent !== said) fill(announcement, said);
    earlier.hidden = view.entries[0].number === 1;
    log.show(view);
    claims.show(view.seats);
    const waiting = (/** @type {string} */ kind) =>
      view.questions?.filter((one) => one.kind === kind && !one.refused) ?? [];
    const roll = waiting("roll").find(({ name }) => !name) ?? waiting("roll")[0];
    prompt.show(roll, { player: playerOf(view.seats, roll?.name ?? ""), mayCancel: true });
    offers.show(waiting("offer"));
    requests.show(waiting("approval"));
    aim.follow(view);
    // Only where the order scrolls by itself: on a phone this would pull the attack out from under the thumb.
    if (shownTurn !== view.turn && order.scrollHeight > order.clientHeight) {
      order.querySelector(".turn")?.scrollIntoView({ block: "nearest" });
    }
    shownTurn = view.turn ?? "";
  }

  aim.addEventListener("change", () => {
    const [targets, { seats }] = [new Set(aim.targets), table.view];
    cards.show(table.view, (name) => ({ isTarget: targets.has(name), player: playerOf(seats, name) }));
  });
  panel.element.addEventListener("rolled", () =>
    (offers.element.firstElementChild ?? log.element.firstElementChild)?.scrollIntoView({
      block: "nearest",
      behavior: "smooth",
    }),
  );
  const afterwards = h(
    "div.buttons",
    button("Rest", () => restDialog(table)),
    button("Save survivors", () => keepSurvivors(table)),
    h("a", { href: "#/new" }, "New fight"),
  );
  const { chances, winner } = meter(table, afterwards, signal);
  fill(
    screen,
    h("div.toolbar", banner, chances, turnButtons(table, aim, { panel, initiative, prompt }, signal)),
    [trouble, claims.element],
    h(
      "div.fight",
      order,
      h("section", acting, winner, requests.element, initiative.element, panel.element),
      h("section.history", h("h2.label", "Log"), offers.element, log.element, earlier),
    ),
    [prompt.element, announcement],
  );
  table.follow((view) => view && show(view), signal);
  table.listen(signal, (state) => {
    if (trouble.firstChild && state === "live") aim.follow(table.view); // The odds may have failed meanwhile.
    fill(trouble, TROUBLE[state] && problemLine(TROUBLE[state]));
  });
}

/**
 * The toolbar's buttons, and the keys for them and for the rest.
 * @type {(table: Table, aim: Aim, parts: {panel: ReturnType<typeof attackPanel>, initiative: ReturnType<typeof initiativePanel>, prompt: ReturnType<typeof rollPrompt>}, signal: AbortSignal) => HTMLElement}
 */
function turnButtons(table, aim, { panel, initiative, prompt }, signal) {
  const step = (/** @type {string} */ command, /** @type {string} */ words) => async () =>
    notice(`${words}: ${(await table.send(command)).entries[0]?.title ?? "the last action"}.`);
  const [undo, redo] = [step("undo", "Undone"), step("redo", "Redone")];
  /** @type {(command: string, how?: {ask: boolean}) => () => unknown} */
  const onward = (command, how) => () => {
    const roll = table.view.questions?.find(({ kind }) => kind === "roll");
    if (roll) return notice(`Answer or cancel this roll first. ${roll.text}`);
    return table.view.begun ? table.send(command, {}, how) : initiative.begin();
  };
  const [next, nextAsking, auto] = [onward("next"), onward("next", { ask: true }), onward("auto")];
  const onTargets =
    (/** @type {string} */ tab, /** @type {number} */ most = Infinity) =>
    () => {
      const names = aim.take().slice(0, most);
      return names.length ? creatureDialog(table, names, tab) : notice("Choose a target first: click its card.");
    };
  const shortcuts = {
    r: () => panel.use(),
    t: () => panel.use({ ask: true }),
    n: next,
    N: nextAsking,
    p: auto,
    d: onTargets("Damage"),
    h: onTargets("Heal"),
    f: onTargets("Effects"),
    e: onTargets("Edit", 1),
    a: () => addDialog(table),
    z: undo,
    y: redo,
  };
  /** @type {(number: number) => unknown} */
  const onNumber = (number) => number <= table.view.order.length && aim.pick(table.view.order[number - 1], true);
  useKeys(shortcuts, onNumber, (key) => (/\d/.test(key) && prompt.focus()) || panel.focus(), signal);
  const undoButton = button("Undo", undo, { icon: "undo", key: "Ctrl Z", only: true, repeats: true });
  const redoButton = button("Redo", redo, { icon: "redo", key: "Ctrl Y", only: true, repeats: true });
  table.follow((view) => ([undoButton.disabled, redoButton.disabled] = [!view?.undoable, !view?.redoable]), signal);
  return h(
    "div.buttons",
    [undoButton, redoButton],
    button("Play it", auto, {
      icon: "play",
      key: "P ↵",
      kind: "auto",
      title: "Thwack plays this turn by its tactics (P, Enter)",
    }),
    button("Next turn", next, { icon: "next", key: "N ↵", kind: "strong" }),
    menu("More", moreActions(table, { auto, nextAsking }), { icon: "more", only: true }),
  );
}

/** @type {(table: Table, aim: Aim) => Controls} */
const cardControls =
  (table, aim) =>
  ({ name, isTarget, hidden, unseen }) => {
    /** @type {(label: string, icon: string, action: () => unknown, more?: object) => HTMLElement} */
    const small = (label, icon, action, more) =>
      iconButton(`${label} ${name}`, icon, action, { "data-focus": `${label} ${name}`, ...more });
    const open = (/** @type {string} */ tab) => () => creatureDialog(table, [name], tab);
    const hideOrReveal = () => table.send(unseen ? "reveal" : "hide", { names: [name] });
    return {
      buttons: h(
        "div.card-buttons",
        small("Also target", "target", () => aim.pick(name, true), { "aria-pressed": isTarget }),
        small("Damage", "minus", open("Damage")),
        small("Heal", "plus", open("Heal")),
        hidden && small(unseen ? "Reveal" : "Hide", unseen ? "hidden" : "seen", hideOrReveal),
        small("More for", "more", open("Edit")),
      ),
      onclick({ target, shiftKey, ctrlKey, metaKey }) {
        const clicked = /** @type {Element} */ (target).closest("button, [data-tab]");
        const tab = clicked?.getAttribute("data-tab");
        if (tab) open(tab)();
        else if (!clicked) aim.pick(name, shiftKey || ctrlKey || metaKey);
      },
    };
  };

/** Those that could change this attack. @type {(table: Table, entry: Entry) => unknown} */
function afterthoughts(table, { actor, using, events }) {
  const choices = table.view.cards[actor ?? ""]?.offers.find(({ name }) => name === using)?.choices ?? [];
  const open = table.system.afterthoughts
    .filter((one) => !one.if_a_choice || choices.some(({ name }) => name === one.name))
    .filter((one) => events.some(({ steps }) => steps.some(({ text }) => text.includes(one.if_told))));
  const offer = (/** @type {{name: string, about: string}} */ { name, about }) =>
    button(`Make it ${spoken(name)}`, () => table.send("afterthought", { name }), { title: about, kind: "link" });
  return open.length > 0 && h("div.buttons.afterthoughts", open.map(offer));
}
