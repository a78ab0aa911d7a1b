// The creatures in turn order, for the game master and for players alike.

import { h, keyedList, spoken } from "../common/dom.js";
import { icon } from "../common/icons.js";

/** @import { Content } from "../common/dom.js" */
/** @import { Card, View } from "./shapes.js" */
/** @typedef {Card & {name: string, isTurn: boolean, colour: string, isTarget?: boolean, isOwn?: boolean, player?: string}} Shown */
/** @typedef {(creature: Shown) => {buttons: Content, onclick: (event: MouseEvent) => unknown}} Controls */

/** @typedef {(creature: Shown, condition: string) => unknown} Explain */

const SIDE_COLOURS = 4;
const MOST_COUNTED = 2;
const COPY_NUMBER = /[- ]\d{1,4}$/;

/** @param {[number, number]} pool */
const share = ([now, most]) => Math.max(0, Math.min(1, now / most));

/** @type {(view: Pick<View, "round" | "turn" | "begun">, own?: string) => HTMLElement} */
export function turnBanner({ round, turn, begun }, own) {
  const words = !begun ? "Roll initiative" : (own ?? (turn === null ? "Nobody is fighting" : `${turn}’s turn`));
  return h("div.banner", h("span.round", `Round ${round}`), h("h1", { title: words }, words));
}

/** Gives each side's colour, as a class. @param {Pick<View, "cards">} view */
export function sideColours({ cards }) {
  const sides = [...new Set(Object.values(cards).map(({ side }) => side))].sort().reverse();
  return (/** @type {string | null} */ side) => `side-${Math.max(sides.indexOf(side), 0) % SIDE_COLOURS}`;
}

/** @type {(name: string, pool: [number, number], before?: [number, number]) => HTMLElement} */
function gauge(name, pool, before = pool) {
  const style = { "--now": `${share(pool) * 100}%`, "--before": `${share(before) * 100}%` };
  const level = share(pool) <= 0.25 ? "low" : share(pool) <= 0.5 && "half";
  return h(
    "div.gauge",
    h("span.label", spoken(name)),
    h("span.amount", h("b", String(pool[0])), `/${pool[1]}`),
    h("span.level", { class: [level], style }, h("span")),
  );
}

/** @type {(name: string, track: [number, number]) => HTMLElement} */
function track(name, [now, last]) {
  const pips = Array.from({ length: last }, (_, step) => h("span", { class: [step < now && "taken"] }));
  return h(
    "div.gauge",
    h("span.label", spoken(name)),
    h("span.amount", h("b", String(now)), `/${last}`),
    h("span.pips", pips),
  );
}

/** `data-tab` names the part of the game master's dialog that a click on a tag opens. @type {(creature: Shown, explain?: Explain) => HTMLElement} */
function tags(creature, explain) {
  const { afflictions, tracks, effects = [], limited = [], facts = [], sustaining = [], isTurn, isOwn } = creature;
  const saysSo = effects.filter(({ label }) => label.startsWith("concentration")).map(({ name }) => name);
  const keptUp = sustaining.flatMap((name) => (saysSo.includes(name) ? [] : spoken(name))).join(", ");
  const saidElsewhere = [
    ...Object.entries(tracks).map(([name, [now]]) => `${spoken(name)} ${now}`),
    ...effects.map(({ name }) => spoken(name)),
  ];
  /** @type {(words: string, ...content: Content[]) => Content} */
  const explained = (words, ...content) =>
    explain ? h("button", { type: "button", onclick: () => explain(creature, words) }, content) : content;
  return h(
    "ul.tags",
    afflictions
      .filter((words) => !saidElsewhere.includes(words))
      .map((words) => h("li.tag.ailment", explained(words, words))),
    effects.map(({ name, label, clock, about, explained: meaning, secret }) =>
      h(
        "li.tag.effect",
        { title: [meaning, about].filter(Boolean).join(" "), "data-tab": "Effects" },
        explained(name, label, clock && h("small", ` ${clock}`), secret && h("small", " secret")),
      ),
    ),
    keptUp &&
      h("li.tag.sustaining", { title: keptUp }, "concentrating", (isTurn || isOwn) && ` on ${keptUp}`),
    facts.map((words) => h("li.fact", words)),
    // What it has left matters to its player and on its turn. Otherwise there is room only for a little that is used.
    limited
      .filter(({ left, most }) => isOwn || isTurn || (left < most && limited.length <= MOST_COUNTED))
      .map(({ name, left, most }) =>
        h(
          "li.fact",
          { class: [!left && "spent"], "data-tab": "Counters" },
          `${spoken(name)} `,
          h("b", String(left)),
          `/${most}`,
        ),
      ),
  );
}

/** @type {(creature: Shown, before?: Shown, controls?: Controls, explain?: Explain) => HTMLElement} */
function card(creature, before, controls, explain) {
  const { name, side, initiative, gauges, tracks, defenses = {}, out, unseen, notes, isTurn, player } = creature;
  const { buttons, onclick } = controls?.(creature) ?? {};
  const defense = (/** @type {[string, unknown]} */ [label, value]) =>
    h(
      "span",
      { title: label },
      h("small", Object.keys(defenses).length > 1 ? label.slice(0, 3) : label),
      h("b", value),
    );
  return h(
    "li.card",
    {
      class: [creature.colour, isTurn && "turn", out && "out", creature.isTarget && "targeted"],
      "aria-current": isTurn || null,
      "data-name": name,
      onclick,
    },
    h("span.initiative", { title: initiative === null ? null : "Initiative" }, initiative),
    h(
      "div.who",
      h(
        "h3",
        { title: [name, side, notes].filter(Boolean).join("\n"), "aria-label": COPY_NUMBER.test(name) ? name : null },
        h("span", name.replace(COPY_NUMBER, "")),
        name.match(COPY_NUMBER)?.[0],
      ),
      h(
        "span.side",
        [unseen && h("span.flag", "Unseen"), isTurn && h("span.flag.now", "Turn"), out && h("span.flag", "Out")],
        player && [icon("phone"), h("span.words.muted", player)],
        side && h("span.words", side),
      ),
    ),
    h("div.defenses", Object.entries(defenses).map(defense)),
    h(
      "div.gauges",
      Object.entries(gauges).map(([pool, values]) => gauge(pool, values, before?.gauges[pool])),
      Object.entries(tracks).map(
        ([field, steps], place) => (steps[0] > 0 || (!place && !Object.keys(gauges).length)) && track(field, steps),
      ),
    ),
    buttons,
    tags(creature, explain),
    notes && isTurn && h("p.notes", notes),
  );
}

/** The game master's cards have `controls`. On a player's, a tap on a condition calls `explain`. @param {{controls?: Controls, explain?: Explain}} options */
export function cardList({ controls, explain }) {
  const element = h("ol.cards");
  const update = keyedList(element, (/** @type {Shown} */ creature, before) =>
    card(creature, before, controls, explain),
  );

  /** @type {(view: View, more?: (name: string) => Partial<Shown>, names?: string[]) => void} */
  function show(view, more, names = view.order) {
    const colourOf = sideColours(view);
    const shown = (/** @type {string} */ name) => {
      const card = view.cards[name];
      return {
        ...card,
        name,
        isTurn: name === view.turn && view.begun,
        colour: colourOf(card.side),
        ...more?.(name),
      };
    };
    update(names.map((name) => [name, shown(name)]));
  }
  return { element, show };
}
