// Bringing creatures into a fight: from a roster, the bestiary or a pasted stat block.

import { actionForm, tabbed } from "../common/dialogs.js";
import { allIn, fill, h } from "../common/dom.js";
import { monsterTabs } from "../common/monsters.js";
import { chip, dialog, labelled, pairs, problemLine, select, textBox } from "../common/widgets.js";
import { rosterAt, rosterChoices } from "../roster/sources.js";

/** @import { Table } from "./table.js" */

/** @param {Table} table */
export async function addDialog(table) {
  const [{ view, system }, send, closed] = [table, table.forDialog(), new AbortController()];
  const sources = [["", "This fight’s roster"], ...(await rosterChoices(system.name))];
  const wanted = { copies: "", called: "", unseen: false, surprised: false, shared_initiative: false };
  const set = (/** @type {string} */ key) => (/** @type {unknown} */ value) => Object.assign(wanted, { [key]: value });

  /** @type {(name: string, source?: object, fields?: object) => Promise<unknown>} */
  function add(name, source, fields) {
    const { copies, called, unseen, ...flags } = wanted;
    const given = { copies: copies.trim() || undefined, called: called.trim() || undefined };
    return send("add", { name, source, set: { ...fields, ...(unseen && { hidden: "unseen" }) }, ...given, ...flags });
  }

  /** Those of a paste that are already in, should a later one be refused and the user try again. */
  const added = new Set();
  /** @param {{creatures: object}} roster */
  async function addMonsters(roster) {
    const side = Object.values(view.cards).find((card) => card.hidden && card.side)?.side ?? "foes";
    for (const name of Object.keys(roster.creatures).filter((one) => !added.has(one))) {
      await add(name, roster, { side });
      added.add(name);
    }
    box.close();
  }

  function fromRoster() {
    const picker = h("div");
    let [name, source] = ["", /** @type {any} */ (undefined)];
    async function useSource(/** @type {string} */ key) {
      source = key ? await rosterAt(key) : undefined;
      const names = source ? Object.keys(source.creatures) : view.templates;
      // What joins a fight is nearly always a foe.
      name = names.find((one) => !Object.hasOwn(view.cards, one) || view.cards[one].hidden) ?? names[0] ?? "";
      const choices = select(pairs(names), name, (chosen) => (name = chosen));
      fill(picker, labelled("Creature", choices));
    }
    const choose = (/** @type {string} */ key) =>
      useSource(key).catch((problem) => fill(picker, problemLine(problem.message)));
    choose("");
    const from = labelled("From", select(sources, "", choose));
    return actionForm("Add", () => add(name, source), h("div.fields.pairs", from, picker));
  }

  const [radios, body] = tabbed([["From a roster", fromRoster], ...monsterTabs(system, addMonsters, closed.signal)]);
  radios.addEventListener("change", () => allIn(body, "input[type=text], textarea")[0]?.focus());
  const box = dialog(
    "Add creatures",
    h(
      "div.fields.pairs",
      labelled("How many", textBox("", set("copies"), { inputmode: "numeric", placeholder: "As in its roster" })),
      labelled("Called", textBox("", set("called"), { placeholder: "Its own name" })),
    ),
    h(
      "div.chips",
      chip("Unseen", false, set("unseen")),
      chip("Surprised", false, set("surprised")),
      chip("One initiative for all", false, set("shared_initiative")),
    ),
    h("hr"),
    radios,
    body,
  );
  box.addEventListener("close", () => closed.abort());
  box.addEventListener("keydown", ({ key, target }) => {
    const isAbove = target instanceof HTMLInputElement && !target.form;
    if (key === "Enter" && isAbove) body.querySelector("form")?.requestSubmit();
  });
}
