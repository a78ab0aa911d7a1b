// What a question is about: one attack, or a whole battle. Each has a usual question, a form, dials and a request.

import { h } from "../common/dom.js";
import { firstOf } from "../common/fields.js";
import { labelled, pairs, select, textBox } from "../common/widgets.js";
import { attackDials, battleDials } from "./dials.js";
import { rowList } from "./parts.js";

const MOST_AT_FIRST = 12;

export const attacksOf = ({ creatures }, name) => Object.keys(creatures[name]?.attacks ?? {});
export const armed = (roster) => Object.keys(roster.creatures).filter((name) => attacksOf(roster, name).length);

export function foesOf({ creatures }, attacker) {
  const others = Object.keys(creatures).filter((name) => name !== attacker);
  const foes = others.filter((name) => creatures[name].side !== creatures[attacker]?.side);
  return foes.length ? foes : others;
}

export const ATTACK = {
  usual({ roster, system }) {
    const [attacker = ""] = armed(roster);
    // A foe that starts wounded would not gain from more hit points, which makes a dull first chart.
    const isWhole = (name) => !system.creature.some((field) => field.out_of && field.name in roster.creatures[name]);
    const [target = attacker] = firstOf(foesOf(roster, attacker), isWhole);
    return { attacker, using: attacksOf(roster, attacker)[0] ?? "", target };
  },
  form: ({ roster, redraw }, question) =>
    h(
      "div.pickers",
      labelled(
        "Attacker",
        select(
          pairs(armed(roster)),
          question.attacker,
          (attacker) => redraw({ attacker, using: attacksOf(roster, attacker)[0] }),
          { "data-focus": "attacker" },
        ),
      ),
      labelled(
        "Attack",
        select(pairs(attacksOf(roster, question.attacker)), question.using, (using) => redraw({ using }), {
          "data-focus": "using",
        }),
      ),
      labelled(
        "Target",
        select(pairs(Object.keys(roster.creatures)), question.target, (target) => redraw({ target }), {
          "data-focus": "target",
        }),
      ),
    ),
  dials: attackDials,
  owner: () => "target",
  measures: ({ choices }) => choices.measures.map(({ name, label }) => [name, label]),
  request: ({ attacker, using, target }) => ({ attacker, using, target }),
};

const sideOf = ({ creatures }, name, place) =>
  String(creatures[name].side ?? (place % 2 ? "second side" : "first side"));

export const BATTLE = {
  usual({ roster, choices, source }) {
    const names = Object.keys(roster.creatures).slice(0, source.startsWith("fight:") ? undefined : MOST_AT_FIRST);
    const fighters = names.map((name, place) => [name, sideOf(roster, name, place), "1"]);
    return { fighters, trials: "10000", targeting: choices.targetings[0], seed: "1" };
  },
  form({ roster, choices, redraw }, question) {
    const names = Object.keys(roster.creatures);
    const everyone = pairs(names);
    const fighter = (row) => [
      select(everyone, row[0], (name) => ((row[0] = name), redraw()), {
        "aria-label": "Creature",
        "data-focus": `fighter ${question.fighters.indexOf(row)}`,
      }),
      textBox(row[1], (text) => (row[1] = text), { "aria-label": "Side", placeholder: "side" }),
      textBox(row[2], (text) => (row[2] = text), { "aria-label": "How many", inputmode: "numeric", class: ["count"] }),
    ];
    const fresh = () => [names.at(-1), sideOf(roster, names.at(-1), 1), "1"];
    const number = (label, key) =>
      labelled(
        label,
        textBox(question[key], (text) => (question[key] = text), { inputmode: "numeric" }),
      );
    return [
      rowList("Who fights, on which side, and how many", question.fighters, fighter, {
        least: 2,
        more: "Add a creature",
        fresh,
        onChange: redraw,
      }),
      h(
        "div.pickers",
        number("Fights", "trials"),
        labelled(
          "Targeting",
          select(pairs(choices.targetings), question.targeting, (name) => (question.targeting = name)),
        ),
        number("Seed", "seed"),
      ),
    ];
  },
  dials: (lab, { fighters }) => battleDials(lab, [...new Set(fighters.map(([name]) => name))]),
  owner: ({ fighters }) => fighters.at(-1)?.[0],
  measures: (_, { fighters }) => [
    ["win", "Wins for the first side"],
    ["rounds", "Mean rounds"],
    ["draw", "Draws"],
    ...fighters.map(([name]) => [`down.${name}`, `${name} goes down`]),
  ],
  request({ fighters, trials, targeting, seed }) {
    const sides = new Map();
    for (const [name, side, count] of fighters.map((row) => row.map((text) => String(text).trim()))) {
      if (!/^0*$/.test(count))
        sides.set(side, [...(sides.get(side) ?? []), count === "1" ? name : `${name} x${count}`]);
    }
    return {
      sides: Object.fromEntries(sides),
      trials: trials.replace(/[\s,_](?=\d{3})/g, "") || null,
      targeting,
      seed: seed.trim() || null,
    };
  },
};
