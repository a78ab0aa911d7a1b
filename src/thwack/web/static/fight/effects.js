// Putting an effect on by hand, and taking one off.

import { suggestingBox } from "../common/controls.js";
import { actionForm } from "../common/dialogs.js";
import { fill, h, spoken } from "../common/dom.js";
import { savedRow } from "../common/lists.js";
import { Problem } from "../common/server.js";
import { statsOf } from "../common/systems.js";
import { button, chip, folded, labelled, pairs, problemLine, select, textBox } from "../common/widgets.js";
import { choiceInWords } from "../common/words.js";
import { editor } from "./actions.js";

/** @import { Send } from "./shapes.js" */
/** @import { Table } from "./table.js" */

/** @type {(table: Table, send: Send, names: string[]) => HTMLElement} */
export function effectsTab(table, send, names) {
  const { view } = table;
  const wanted = { effect: "", lasts: "", ends: "", source: "", secret: false };
  /** @type {Record<string, any>} */
  const own = {};
  const ownFields = table.system.effect
    .filter(({ name }) => ["add", "set", "damage"].includes(name))
    .map((field) => ({ ...field, stats: statsOf(table.system) }));
  const set = (/** @type {string} */ key) => (/** @type {unknown} */ value) => Object.assign(wanted, { [key]: value });
  const endings = (table.system.effect.find(({ name }) => name === "ends")?.enum ?? []).map(
    (/** @type {string} */ one) => [one, choiceInWords("ends", one)],
  );
  const [borne, trouble] = [h("div.saved"), h("div")];

  function showBorne() {
    const effects = names.flatMap((name) => table.value?.cards[name]?.effects ?? []);
    const rows = [...new Map(effects.map((one) => [one.name, one])).values()].map(({ name, about, explained }) =>
      savedRow(
        spoken(name),
        [explained, about].filter(Boolean).join(" "),
        button("Take off", () => takeOff(name), { "aria-label": `Take off ${spoken(name)}` }),
      ),
    );
    fill(borne, rows.length > 0 && h("ul.panel", rows));
  }

  const takeOff = (/** @type {string} */ effect) =>
    send("effect", { names, effect, remove: true })
      .then(
        () => fill(trouble),
        (problem) => fill(trouble, problemLine(problem.message)),
      )
      .then(showBorne);

  function putOn() {
    const { effect, lasts, ends, source, secret } = wanted;
    if (!effect.trim()) throw new Problem({ error: "Name the effect: one from the list, or any word." });
    const given = { lasts: lasts.trim() || undefined, ends: ends || undefined, source: source || undefined };
    const added = Object.entries(own.add ?? {}).map(([key, value]) => [`${key}+`, value]);
    const changes = { ...own.set, ...Object.fromEntries(added), ...(own.damage && { damage: own.damage }) };
    return send("effect", { names, effect, changes, secret, ...given });
  }

  showBorne();
  return actionForm(
    "Put it on",
    putOn,
    borne,
    trouble,
    h(
      "div.fields.pairs",
      labelled(
        "Effect",
        suggestingBox("", set("effect"), () => view.effects.map(spoken), { placeholder: "Any word" }),
      ),
      labelled("Turns", textBox("", set("lasts"), { inputmode: "numeric", placeholder: "As usual" })),
      labelled("Counted at", select([["", "As usual"], ...endings], "", set("ends"))),
      labelled("Source", select([["", "Nobody"], ...pairs(view.order)], "", set("source"))),
    ),
    folded("What it changes", editor(ownFields, {}, own, true)),
    h("div.chips", chip("Secret from players", false, set("secret"))),
  );
}
