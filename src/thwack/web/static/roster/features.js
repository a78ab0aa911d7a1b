// Giving a creature a feature: one of its game's, or a new one that starts from a recipe.

import { tabbed } from "../common/dialogs.js";
import { fill, h, titled } from "../common/dom.js";
import { matches } from "../common/lists.js";
import { oncePerPress } from "../common/repeats.js";
import { at, call } from "../common/server.js";
import { chip, dialog, prose, textBox } from "../common/widgets.js";
import { choiceInWords } from "../common/words.js";
import { fold, freeName, isTable, tableAt, valueAt } from "./changes.js";
import { featuresOf } from "./references.js";

/** @import { Change, Table } from "./changes.js" */
/** @import { Editing } from "./editing.js" */
/** @import { Recipe } from "thwack-api" */

/** @type {(editing: Editing, owner: string, name: string) => Change} */
function giving(editing, owner, name) {
  const path = ["creatures", owner, "features"];
  const was = valueAt(editing.roster, path) ?? null;
  const value = isTable(was) ? { ...was, [name]: {} } : [...featuresOf({ features: was }), name];
  return { path, value, was };
}

/** @param {Table} feature */
const moments = ({ when = [] }) =>
  [when]
    .flat()
    .map((moment) => `when ${choiceInWords("when", moment)}`)
    .join(", or ");

/** @type {(recipes: Recipe[], onPick: (recipe: Recipe) => unknown) => HTMLElement} */
function recipeList(recipes, onPick) {
  const list = h("ul.choices");
  const row = (/** @type {Recipe} */ recipe) =>
    h(
      "li",
      h(
        "button",
        { type: "button", onclick: oncePerPress(() => onPick(recipe)) },
        h("strong", titled(recipe.name)),
        h("span.muted", moments(recipe.feature)),
        h("small.clamped", prose(recipe.about)),
      ),
    );
  const show = (search = "") =>
    fill(list, recipes.filter(({ name, about }) => matches(`${titled(name)} ${about}`, search)).map(row));
  return h("div.stack", textBox("", show, { "aria-label": "Search the features", placeholder: "Search" }), show());
}

/** With no `owner`, it is only defined. `onMade` hears a new one's name. @type {(editing: Editing, owner: string | undefined, onMade: (name: string) => unknown) => Promise<void>} */
export async function featureDialog(editing, owner, onMade) {
  const attacks = owner === undefined ? [] : editing.takenAt(["creatures", owner, "attacks"]);
  /** @type {{common: Recipe[], own: Recipe[]}} */
  const { common, own } = await call(at`/page/recipes?system=${editing.system.name}&attack=${attacks[0] ?? "attack"}`);
  let changesIt = owner === undefined;

  /** @param {Recipe} recipe */
  function make({ name: wanted, feature }) {
    const name = freeName([...editing.namesAt(["features"]), ...editing.system.features, ...attacks], fold(wanted));
    box.close();
    editing.edit(
      `Add ${name}`,
      { path: ["features", name], add: feature },
      ...(owner === undefined ? [] : [giving(editing, owner, name)]),
    );
    onMade(name);
  }
  /** @param {Recipe} recipe */
  function give(recipe) {
    if (changesIt || owner === undefined) return make(recipe);
    box.close();
    editing.edit(`Give ${owner} ${fold(recipe.name)}`, giving(editing, owner, fold(recipe.name)));
  }
  const made = Object.entries(tableAt(editing.roster, "features")).map(([name, feature]) => ({
    name,
    about: "This roster’s.",
    feature,
  }));
  const ready = () =>
    h(
      "div.stack",
      recipeList([...made, ...own], give),
      owner !== undefined &&
        h(
          "div.chips",
          chip("Make a copy to change", false, (on) => (changesIt = on)),
        ),
    );
  const blank = { name: "new feature", about: "Start from nothing.", feature: {} };
  const box = dialog(
    "Add a feature",
    tabbed([
      ["Recipes", () => recipeList([...common, blank], make)],
      ...(made.length + own.length ? [/** @type {const} */ (["Ready-made", ready])] : []),
    ]),
  );
}
