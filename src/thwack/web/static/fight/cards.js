// The creatures in turn order, for the game master and for players alike.

import { h, keyedList, spoken } from "../common/dom.js";
import { icon } from "../common/icons.js";

const SIDE_COLOURS = 4;

const share = ([now, most]) => Math.max(0, Math.min(1, now / most));

export const turnBanner = ({ round, turn }) =>
  h("div.banner", h("span.round", `Round ${round}`), h("h1", turn === null ? "Nobody is fighting" : `${turn}’s turn`));

function gauge(name, pool, before = pool) {
  const style = { "--now": `${share(pool) * 100}%`, "--before": `${share(before) * 100}%` };
  const level = share(pool) <= 0.25 ? "low" : share(pool) <= 0.5 && "half";
  return h(
    "div.gauge",
    h("span.label", spoken(name)),
    h("span.level", { class: [level], style }, h("span")),
    h("span.amount", h("b", String(pool[0])), `/${pool[1]}`),
  );
}

function track(name, [now, last]) {
  const pips = Array.from({ length: last }, (_, step) => h("span", { class: [step < now && "taken"] }));
  return h(
    "div.gauge",
    h("span.label", spoken(name)),
    h("span.pips", pips),
    h("span.amount", h("b", String(now)), `/${last}`),
  );
}

/** Whether an affliction such as "bleeding 2" gives a field's number, such as that of `bleed`. */
const tells = (words, name, value) =>
  words.split(/\W/).includes(String(value)) && name.split("_").some((part) => words.includes(part.slice(0, 4)));

/** State that nothing else on the card shows, such as a shield or a countdown. */
const otherNumbers = ({ state, gauges, tracks, afflictions }) =>
  Object.entries(state)
    .filter(([name, value]) => typeof value === "number" && value && !(name in gauges || name in tracks))
    .filter(([name, value]) => !afflictions.some((words) => tells(words, name, value)))
    .map(([name, value]) => `${spoken(name)} ${value}`);

function card(creature, before, controls) {
  const { name, side, initiative, gauges, tracks, out, hidden, isTurn, marks = [] } = creature;
  const numbers = otherNumbers(creature);
  const afflictions = creature.afflictions.filter(
    (words) => !Object.entries(tracks).some(([field, [now]]) => tells(words, field, now)),
  );
  const { buttons, onclick } = controls?.(creature) ?? {};
  const shownTracks = Object.entries(tracks).filter(([, [now]], place) => now || !place);
  return h(
    "li.card",
    {
      class: [`side-${creature.colour}`, isTurn && "turn", out && "out", ...marks],
      "aria-current": isTurn || null,
      "data-name": name,
      onclick,
    },
    h(
      "div.card-top",
      initiative !== null && h("span.initiative", { title: "Initiative" }, String(initiative)),
      h(
        "div.who",
        h("h3", name),
        h(
          "span.side",
          side,
          hidden && controls && h("span", { title: "Players cannot see its numbers", role: "img" }, icon("hidden")),
        ),
      ),
      isTurn && h("span.flag.now", "Turn"),
      out && h("span.flag", "Out"),
      buttons,
    ),
    Object.entries(gauges).map(([pool, values]) => gauge(pool, values, before?.gauges[pool])),
    shownTracks.map((pair) => track(...pair)),
    afflictions.length + numbers.length > 0 &&
      h(
        "ul.tags",
        afflictions.map((words) => h("li.tag.ailment", words)),
        numbers.map((words) => h("li.fact", words)),
      ),
  );
}

/** `controls(creature)` gives a card's `buttons` and `onclick`. Players' cards have none. */
export function cardList(controls) {
  const element = h("ol.cards");
  const update = keyedList(element, (creature, before) => card(creature, before, controls));
  function show({ order, turn, cards, creatures }, marksOf = () => []) {
    const sides = [...new Set(order.map((name) => cards[name].side))].sort().reverse();
    const colour = (name) => sides.indexOf(cards[name].side) % SIDE_COLOURS;
    const data = (name) => ({
      ...cards[name],
      name,
      state: creatures[name],
      isTurn: name === turn,
      colour: colour(name),
      marks: marksOf(name),
    });
    update(order.map((name) => [name, data(name)]));
  }
  return { element, show };
}
