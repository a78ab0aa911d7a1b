// The lab: the steps from a party to a fight, and the tools beside them. Each has its form beside its answer.

import { rewriteAddress, wasShownBefore } from "../common/address.js";
import { allIn, debounced, download, fill, h } from "../common/dom.js";
import { call, callOr, Problem } from "../common/server.js";
import { form, labelled, notice, problemLine, select, submit } from "../common/widgets.js";
import { rosterChoices } from "../roster/sources.js";
import { addressOf, choicesIn, linkTo, readAddress, withChoices } from "./address.js";
import { answerPanel } from "./answer.js";
import { diceLab } from "./dice.js";
import { recall, store, storeInThisTab } from "./memory.js";
import { answerActions } from "./offers.js";
import { apart, counted, foesIn, partyOf } from "./plan.js";
import { STEPS, TOOLS } from "./questions.js";
import { plannedValues } from "./steps.js";
import { frozen, readSubject } from "./subject.js";
import { works } from "./work.js";

/** @import { Question } from "./address.js" */
/** @import { Kind, Lab } from "./questions.js" */
/**
 * @typedef {object} Visit
 * @property {string} tab
 * @property {Question} chosen
 * @property {Record<string, any>} choices What the server says that forms may offer.
 * @property {(chosen: Question) => void} remember
 * @property {AbortSignal} signal
 */

const DICE = { title: "Dice", about: "The exact odds of any dice, as you type." };

/** @type {(screen: HTMLElement, address: {part?: string, query: URLSearchParams, signal: AbortSignal}) => Promise<void>} */
export async function labScreen(screen, { part = "", query, signal }) {
  const tab = STEPS.has(part) || TOOLS.has(part) || part === "dice" ? part : "party";
  const isReturn = wasShownBefore();
  const [given, choices, sources, { current }] = await Promise.all([
    readAddress(query),
    call("/page/lab"),
    rosterChoices(),
    callOr({}, "/api/fights"),
  ]);
  if (current) sources.push([`fight:${current}`, "The fight as it stands"]);
  const source = given.source ?? (sources.find(([key]) => key === recall("source")) ?? sources[0])[0];
  if (!sources.some(([key]) => key === source)) sources.unshift([source, "From this link"]);
  const kind = STEPS.get(tab) ?? TOOLS.get(tab);

  const sourceOf = (/** @type {string} */ name) => (name === "dice" ? undefined : source);
  const place = addressOf(tab, sourceOf(tab));
  /** @param {Question} chosen */
  function remember(chosen) {
    if (signal.aborted) return;
    rewriteAddress(addressOf(tab, sourceOf(tab), chosen));
    const [plan, own] = apart(chosen);
    store("source", source);
    store(place, own);
    if (kind) store(source, plan);
  }
  // An address that Back leads to holds the plan as it was then. What has been chosen since must stand.
  const latest = {
    ...(recall(place) ?? apart(given.chosen ?? {})[1]),
    ...(recall(source) ?? apart(given.chosen ?? {})[0]),
  };
  const chosen = isReturn ? latest : (given.chosen ?? latest);
  const question = kind ? withChoices(kind.usual(), chosen) : chosen;
  // Before any link is drawn: the next step has only what is remembered, and the roster may be slow to come.
  if (kind) remember(choicesIn(kind.usual(), question));

  const link = (/** @type {[string, {title: string}]} */ [name, { title }]) =>
    h(
      "a",
      { href: addressOf(name, sourceOf(name)), "aria-current": name === tab ? "page" : null, "data-tab": name },
      title,
    );
  const body = h("div.lab");
  document.title = `${(kind ?? DICE).title} · Thwack`;
  fill(
    screen,
    h(
      "div.toolbar",
      h("nav.tabs.steps-of-lab", { "aria-label": "Steps" }, [...STEPS].map(link)),
      h("nav.tabs", { "aria-label": "Tools" }, [...TOOLS].map(link), link(["dice", DICE])),
    ),
    body,
  );
  works.follow((all) => {
    for (const one of allIn(screen, ".tabs a"))
      one.classList.toggle("at-work", Boolean(all.get(`/page/lab/${one.dataset.tab}`)?.isRunning));
  }, signal);
  const visit = { tab, chosen, choices, remember, signal };
  if (!kind) return diceLab(body, visit);

  const picker = labelled(
    "Roster",
    select(sources, source, (other) => (location.hash = addressOf(tab, other))),
  );
  try {
    rosterLab(body, visit, kind, question, await readSubject(source, question.monsters), picker);
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    const mend = source.startsWith("saved:") && h("a", { href: `#/roster/${source.split(":")[1]}` }, "Open the roster");
    fill(body, h("div.panel", picker), h("section.panel.stack.answer", problemLine(problem.message), mend));
  }
}

/** What has been chosen so far, and the way on. @type {(lab: Lab, tab: string, question: Question) => unknown} */
function soFar(lab, tab, question) {
  if (question.about === "attack") return [];
  const changes = plannedValues(lab, question).map(([{ group, label }, value]) => `${group}: ${label} ${value}`);
  const rows = [
    ["Party", counted(partyOf(lab, question)) || "nobody yet"],
    ["Foes", counted(foesIn(lab, question)) || "none yet"],
    ...(changes.length ? [["Changed", changes.join(", ")]] : []),
  ];
  const steps = [...STEPS];
  const [next, step] = steps[TOOLS.has(tab) ? 2 : steps.findIndex(([name]) => name === tab) + 1] ?? [];
  const tuning = addressOf("tune", lab.source);
  const tuneTheBattle = () => recall(tuning)?.about === "battle" || store(tuning, { about: "battle" });
  return [
    h(
      "dl",
      rows.map(([label, text]) => [h("dt", label), h("dd", text)]),
    ),
    tab === "simulate" && h("a", { href: tuning, onclick: tuneTheBattle }, "Make it harder or easier"),
    step && h("a.next", { href: addressOf(next, lab.source) }, `Next: ${step.title}`),
  ];
}

/** @type {(body: HTMLElement, visit: Visit, kind: Kind, question: Question, subject: import("./subject.js").Subject, picker: HTMLElement) => void} */
function rosterLab(body, { tab, choices, remember, signal }, kind, question, subject, picker) {
  /** @type {Lab} */
  const lab = { ...subject, choices, redraw: () => (show(), changed()), reload: () => catchUp().then(lab.redraw) };
  const [controls, summary] = [h("div.stack"), h("section.panel.so-far", { "aria-label": "So far" })];
  const place = addressOf(tab, subject.source);
  const newSeed = () => String(crypto.getRandomValues(new Uint32Array(1))[0]);
  /** Stands in for a blank seed, so that a link gives the answer that is on show. */
  let anySeed = recall(`seed ${place}`) ?? newSeed();
  let hasAsked = false;
  function asked() {
    storeInThisTab(`seed ${place}`, anySeed);
    return "seed" in question && !question.seed.trim() ? { ...question, seed: anySeed } : question;
  }

  function show() {
    const opened = allIn(controls, "details").map((fold) => fold.hasAttribute("open"));
    kind.settle(lab, question);
    fill(controls, kind.form(lab, question));
    allIn(controls, "details").forEach((fold, place) => opened[place] && fold.setAttribute("open", ""));
  }

  /** Who fights decides which fields and measures are on offer. The part that is being typed in is left alone. */
  function updateOffers(/** @type {Event} */ { target }) {
    if (!(target instanceof Element && target.closest(".who-fights"))) return;
    kind.settle(lab, question);
    const fresh = [...h("div", kind.form(lab, question)).children];
    [...controls.children].forEach((part, place) => {
      if (!part.contains(target) && part.textContent !== fresh[place].textContent) part.replaceWith(fresh[place]);
    });
  }

  /** The roster or fight may have changed in another page since it was last read. */
  async function catchUp() {
    const now = await readSubject(subject.source, question.monsters);
    const isNew = JSON.stringify(now.content) !== JSON.stringify(lab.content);
    Object.assign(lab, now);
    if (isNew) show();
  }

  const answer = answerPanel({
    address: `/page/lab/${tab}`,
    subject: subject.source,
    request: () => catchUp().then(() => ({ ...lab.content, ...kind.request?.(lab, asked()) })),
    link: () => catchUp().then(async () => linkTo(tab, asked(), await frozen(lab))),
    saveCsv: ({ csv = "" }) => download(`${tab}.csv`, csv),
    actions: answerActions(lab, tab, kind, question, () => answer.asked()),
    go: kind.go,
    earlier: recall(`answer ${place}`),
    onAnswer(answered) {
      storeInThisTab(`answer ${place}`, answered);
      if (!location.hash.startsWith(`#/lab/${tab}?`))
        notice(`${kind.title}: the answer is ready.`, { offer: ["Show it", () => (location.hash = place)] });
    },
    signal,
  });
  const follow = () => (hasAsked && kind.isQuick?.(question) ? answer.ask() : answer.check());
  const followSoon = debounced(100, () => signal.aborted || !kind.go || follow());

  /** These are not remembered as the user's choice, so that they follow the encounter. */
  function usualTargets() {
    if (question.about !== "attack") return {};
    const blank = structuredClone({ ...question, target: "", targets: [] });
    kind.settle(lab, blank);
    return { target: blank.target, targets: blank.targets };
  }

  function noteChoices() {
    remember(choicesIn({ ...kind.usual(), ...usualTargets() }, question));
    const fresh = h("div", soFar(lab, tab, question));
    // A link that is drawn again between a press and its release loses the click.
    if (fresh.textContent !== summary.textContent) fill(summary, [...fresh.children]);
  }
  const changed = () => (noteChoices(), followSoon());

  function askAndShow() {
    if (!kind.go) return;
    [anySeed, hasAsked] = [newSeed(), true];
    answer.ask({ evenIfCancelled: true });
    // The answer is below the form on a phone, and above the end of a long form on a laptop.
    const { top } = answer.element.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) answer.element.scrollIntoView({ behavior: "smooth" });
  }

  controls.addEventListener("input", () => (noteChoices(), answer.outdate()));
  controls.addEventListener("change", (event) => (updateOffers(event), changed()));
  controls.addEventListener("focusout", followSoon);
  addEventListener("focus", followSoon, { signal });
  lab.redraw();
  const go = kind.go && h("div.go", submit(kind.go, { icon: "chart" }));
  fill(
    body,
    form("form.panel.stack", askAndShow, h("p.muted", kind.about), picker, controls, go),
    h("div.stack", summary, kind.go && answer.element),
  );
}
