// What has happened, the latest first. Each step of an explanation opens its rule.

import { h, keyedList, spoken, titled } from "../common/dom.js";
import { button, dialog, prose } from "../common/widgets.js";
import { detailInWords, editInWords } from "../common/words.js";

/** @import { Event, Rule, Step } from "thwack-api" */
/** @import { Entry } from "./shapes.js" */
/** @typedef {() => Rule[] | Promise<Rule[]>} Rules */
/** @typedef {{rules: Rules, onLatestAttack?: (entry: Entry) => unknown}} Options `onLatestAttack` gives buttons for an attack that has just been made. */

/** These play the last action again with the same dice, so its first result no longer stands. */
const PLAYED_AGAIN = ["react", "afterthought"];
/** @type {Record<string, string>} */
const BASES = {
  page: "The published page says so.",
  game: "The wider game says so.",
  ruling: "This is Thwack’s ruling.",
};

/** @type {(id: string, rules: Rules) => Promise<void>} */
async function showRule(id, rules) {
  const rule = (await rules()).find((one) => one.id === id);
  dialog(
    titled(id.split(".").at(-1)),
    h("p.rule-text", prose(rule?.text ?? "This system’s reference has no entry for it.")),
    rule?.rulings && h("p.rule-text", h("b", "Ruling: "), prose(rule.rulings)),
    rule && h("p.muted", BASES[rule.basis] ?? `Basis: ${rule.basis}.`),
  );
}

/** @type {(step: Step, rules: Rules) => HTMLElement} */
function step({ rule, text, decided_by: decidedBy, secret }, rules) {
  const topic = rule.split(".")[1];
  return h(
    "li",
    `${text} `,
    topic &&
      button(spoken(topic), () => showRule(rule, rules), {
        kind: "rule",
        "aria-label": `The rule for ${spoken(topic)}`,
      }),
    decidedBy && h("span.basis", spoken(decidedBy)),
    secret && h("span.basis", "secret"),
  );
}

/** @type {(event: Event, open: boolean, rules: Rules, kind: string) => HTMLElement} */
function event({ title, headline, hit, critical, steps, notes }, open, rules, kind) {
  const outcome = hit === undefined ? "plain" : critical ? "critical" : hit ? "hit" : "miss";
  const [, verdict, rest] = (hit !== undefined && headline.match(/^(.*?\.) (.*)$/)) || [
    null,
    hit !== undefined && headline,
    hit === undefined && headline.replace(/ .*/, editInWords), // It starts with a name, which stays as typed.
  ];
  // What happens by itself as a turn passes has no title to say why.
  const cause = ["next", "auto"].includes(kind) && hit === undefined && steps[0]?.rule.split(".")[1];
  const words = h(
    "span.words",
    title && h("span.by", title),
    verdict && h("b", verdict),
    verdict && rest && " ",
    rest,
    cause && h("span.muted", ` (${spoken(cause)})`),
  );
  if (!steps.length && !notes.length) return h("div.event", { class: [outcome] }, words);
  const reasons = h(
    "ol.steps",
    steps.map((one) => step(one, rules)),
    notes.map((note) => h("li.muted", note)),
  );
  return h("details.event", { class: [outcome], open }, h("summary", words), reasons);
}

/** An attack that is saved against has not hit either, but it may yet be taken another way. @param {Event} event */
const didNotMiss = ({ hit, damage, headline }) => hit || damage || (hit === false && !headline.startsWith("Miss"));

/** @type {(entry: Entry & {isLatest: boolean, isReplaced: boolean}, options: Options) => HTMLElement} */
function entry(told, { rules, onLatestAttack }) {
  const { number, kind, title, detail, events, left_out: leftOut, notes, turn, round, isLatest, isReplaced } = told;
  const open = isLatest && events.length <= 3 && !["start", "add", "initiative"].includes(kind);
  // The detail of a turn that Thwack played is its whole list of tactics.
  const said = detail && kind !== "auto" && h("span.muted", ` (${detailInWords(editInWords(detail))})`);
  return h(
    "li.entry",
    { value: number, class: [isLatest && "newest", !events.length && "brief", isReplaced && "replaced"] },
    h("div.entry-top", h("h3", title, said), h("span.when", `Round ${round}`)),
    events.map((one) => event(one, open, rules, kind)),
    leftOut > 0 && h("p.muted", `and ${leftOut} more`),
    [...notes, isLatest && turn].map((words) => words && h("p.muted", words)),
    isLatest && kind === "attack" && events.some(didNotMiss) && onLatestAttack?.(told),
  );
}

/** @param {Options} options */
export function logList(options) {
  const element = h("ol.log");
  const update = keyedList(element, (/** @type {Entry & {isLatest: boolean, isReplaced: boolean}} */ data) =>
    entry(data, options),
  );
  const show = (/** @type {{entries: Entry[], begun: boolean}} */ { entries, begun }) =>
    update(
      entries.toReversed().map((one, place, all) => {
        const isReplaced =
          PLAYED_AGAIN.includes(all[place - 1]?.kind) && ["attack", "do", "auto", ...PLAYED_AGAIN].includes(one.kind);
        return [one.number, { ...one, turn: begun ? one.turn : "", isLatest: !place, isReplaced }];
      }),
    );
  return { element, show };
}
