// The steps round a simulation: the party, the encounter, the day, and starting the fight.

import { suggestingBox } from "../common/controls.js";
import { h } from "../common/dom.js";
import { rowList } from "../common/rows.js";
import { button, chip, folded, group, labelled, select, textBox } from "../common/widgets.js";
import { setUpDialog, start as startFight } from "../fight/setting-up.js";
import { addressOf } from "./address.js";
import {
  BATTLE,
  changesAmong,
  members,
  sampling,
  samplingForm,
  USUAL_SAMPLING,
  wherePicker,
  whoFights,
} from "./battle.js";
import { recall } from "./memory.js";
import { numberBox, picker, unfinished, wholeNumber } from "./parts.js";
import {
  counted,
  fighters,
  foesIn,
  foesTyped,
  isInParty,
  listed,
  partyOf,
  planned,
  playersSide,
  usualPlan,
  withMember,
} from "./plan.js";
import { isFight, keep } from "./subject.js";

/** @import { Table } from "../roster/changes.js" */
/** @import { Question } from "./address.js" */
/** @import { Dial } from "./dials.js" */
/** @import { Kind, Lab } from "./questions.js" */

const RESTS = [
  ["", "no rest"],
  ["short", "short rest"],
  ["long", "long rest"],
];
const LEVELS = ["easy", "medium", "hard", "deadly"];
const ORIGINS = [
  ["bestiary", "the bestiary"],
  ["roster", "this roster"],
];

/** @type {Kind} */
export const party = {
  title: "Party",
  about: "Choose who the fight is for. What you choose in any step carries to the others.",
  usual: usualPlan,
  settle: BATTLE.settle,
  form(lab, question) {
    const names = partyOf(lab, question).map(({ name }) => name);
    const tick = (/** @type {string} */ name) =>
      chip(name, names.includes(name), (on) => Object.assign(question, withMember(question, name, on)));
    return group("The party", Object.keys(lab.roster.creatures).map(tick));
  },
};

/** @type {(lab: Lab, question: Question) => string[]} */
function partyIn(lab, question) {
  if (!partyOf(lab, question).length) throw unfinished("Nobody is in the party. Choose who is, under Party.");
  return members(partyOf(lab, question));
}

/** The roster with all that was chosen. @type {(lab: Lab, question: Question) => Table} */
const plannedRoster = (lab, question) =>
  planned(lab, lab.content.roster ?? lab.roster, question, BATTLE.dials(lab, question));

/** `foes` are as typed for the day, where a blank is the chosen encounter. @type {(lab: Lab, question: Question, foes: string) => Promise<void>} */
function startEncounter(lab, question, foes) {
  const named = foes.trim() ? foesTyped(lab, foes) : members(foesIn(lab, question));
  if (!named.length) throw unfinished("Name its foes, or choose some under Encounter.");
  return startFight({
    name: foes.trim() || BATTLE.owner(lab, question),
    roster: plannedRoster(lab, question),
    creatures: [...partyIn(lab, question), ...named],
    players: playersSide(lab),
  });
}

/** @type {Kind} */
export const day = {
  title: "The day",
  about: "Fight several encounters in a row, and see where the party breaks.",
  go: "Play the day",
  usual: () => ({
    ...usualPlan(),
    encounters: [
      ["", "short"],
      ["", ""],
    ],
    ...USUAL_SAMPLING,
    trials: "5000",
  }),
  settle: BATTLE.settle,
  form(lab, question) {
    const encounter = (/** @type {string[]} */ row) => [
      suggestingBox(
        row[0],
        (text) => (row[0] = text),
        () => listed(lab, question).flatMap((one) => (isInParty(lab, one) ? [] : one.name)),
        { "aria-label": "Foes", placeholder: counted(foesIn(lab, question)) || "3 wolves" },
      ),
      select(RESTS, row[1], (rest) => (row[1] = rest), { "aria-label": "Then", class: ["rest"] }),
    ];
    const fresh = () => [question.encounters.at(-1)[0], ""];
    const more = lab.system.has_bestiary ? " Any monster of the bestiary will do." : "";
    return [
      rowList("Each encounter, and the rest after it", question.encounters, encounter, {
        least: 1,
        more: "Add an encounter",
        fresh,
      }),
      h(
        "small",
        `A blank is the encounter that you chose. Put commas between names, as in 3 wolves, 1 ogre.${more}`,
      ),
      !isFight(lab) &&
        h(
          "div.buttons",
          button("Start the first encounter", () => startEncounter(lab, question, question.encounters[0][0]), {
            icon: "sword",
          }),
        ),
      wherePicker(lab, question),
      samplingForm(lab, question, "Days"),
    ];
  },
  request(lab, question) {
    const [party, others] = [partyIn(lab, question), members(foesIn(lab, question))];
    /** @type {string[][]} */
    const rows = question.encounters;
    if (!others.length && rows.some(([foes]) => !foes.trim()))
      throw unfinished("Name the foes of each encounter, or choose some under Encounter.");
    // A rest after the last encounter changes nothing.
    const steps = rows.flatMap(([foes, rest], place) => [
      foes.trim() ? foesTyped(lab, foes).join(", ") : others,
      ...(rest && rows[place + 1] ? [`${rest} rest`] : []),
    ]);
    return { party, encounters: steps, ...sampling(question, question.changes, "Days") };
  },
};

/** @type {(lab: Lab, question: Question) => boolean} */
const usesBestiary = ({ system }, { origin }) => system.has_bestiary && origin === "bestiary";

/** @type {Kind} */
export const build = {
  title: "Encounter",
  about: "Choose the foes, or have Thwack propose some. Each proposal is checked by simulation.",
  go: "Propose encounters",
  usual: () => ({
    ...usualPlan(),
    level: "hard",
    also: "",
    origin: "bestiary",
    type: "",
    cr: "",
    habitat: "",
    most: "",
    proposals: "4",
    ...USUAL_SAMPLING,
    trials: "2000",
    seed: "",
  }),
  settle: BATTLE.settle,
  form(lab, question) {
    const level = (/** @type {string} */ name) =>
      chip(name || "any", name === question.level, () => (question.level = name), { type: "radio", name: "level" });
    /** @type {(label: string, key: string, placeholder: string) => HTMLElement} */
    const words = (label, key, placeholder) =>
      labelled(
        label,
        textBox(question[key], (text) => (question[key] = text), { placeholder }),
      );
    return [
      whoFights(lab, question, { onlyFoes: true }),
      group("Or have some proposed: how hard?", [...LEVELS, ""].map(level)),
      words("And also", "also", "under 10% to lose anyone"),
      lab.system.has_bestiary && picker("Foes from", question, "origin", ORIGINS, lab.redraw),
      usesBestiary(lab, question) && words("Habitat", "habitat", "any, or crypt, swamp"),
      h(
        "div.pickers",
        usesBestiary(lab, question) && [words("Type", "type", "any"), words("Challenge", "cr", "any, or 1-3")],
        numberBox("Most foes", question, "most", { placeholder: "12" }),
      ),
      folded(
        "More",
        h(
          "div.stack",
          wherePicker(lab, question),
          samplingForm(lab, question, "Fights", numberBox("Proposals", question, "proposals")),
        ),
      ),
    ];
  },
  request(lab, question) {
    const goal = [question.level, question.also.trim()].filter(Boolean).join(", ");
    if (!goal) throw unfinished("Choose how hard, or type a goal such as: under 10% to lose anyone.");
    const filters = {
      origin: "bestiary",
      type: question.type.trim() || null,
      cr: question.cr.replaceAll(" ", "") || null,
      habitat: question.habitat.trim() || null,
    };
    return {
      // The proposals stand whichever of them is chosen, so the plan's monsters are left out.
      newcomers: undefined,
      ...lab.own,
      party: partyIn(lab, question),
      ...sampling(question, changesAmong(lab, question, partyOf(lab, question))),
      ...(usesBestiary(lab, question) ? filters : { origin: "roster" }),
      goal,
      most: wholeNumber("The most foes", question.most) || null,
      proposals: wholeNumber("Proposals", question.proposals) || null,
    };
  },
};

/** Each field that the plan changes, with its value. @type {(lab: Lab, question: Question) => [Dial, string][]} */
export function plannedValues(lab, question) {
  const values = new Map(question.changes);
  return BATTLE.dials(lab, question).flatMap((dial) => (values.get(dial.key) ? [[dial, values.get(dial.key)]] : []));
}

/** @type {Kind} */
export const start = {
  title: "Start it",
  about: "Take it to the table, with everything that you chose.",
  usual: usualPlan,
  settle: BATTLE.settle,
  form(lab, question) {
    const ofTheDay = (/** @type {string} */ foes) =>
      button(`Or, from the day: ${foes}`, () => startEncounter(lab, question, foes));
    /** @type {string[][]} */
    const encounters = (!isFight(lab) && recall(addressOf("day", lab.source))?.encounters) || [];
    async function begin() {
      if (!foesIn(lab, question).length) throw unfinished("There are no foes yet. Choose some under Encounter.");
      members(fighters(lab, question)); // It refuses a number that is not one.
      const fight = () => ({ name: BATTLE.owner(lab, question), roster: plannedRoster(lab, question) });
      if (!isFight(lab)) return setUpDialog(fight(), { players: playersSide(lab) });
      await keep(lab, question, plannedValues(lab, question));
      Object.assign(question, usualPlan());
      lab.redraw();
      location.hash = "#/fight";
    }
    return h(
      "div.go",
      isFight(lab) && h("small", "The monsters that you added join it, and your changes are made. Nobody leaves."),
      button(isFight(lab) ? "Bring it into the fight" : "Start a fight", begin, { icon: "sword", kind: "primary" }),
      [...new Set(encounters.map(([foes]) => foes.trim()))].filter(Boolean).map(ofTheDay),
    );
  },
};
