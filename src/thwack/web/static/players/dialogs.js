// What a player is asked before acting: which character, which targets, how much.

import { typed } from "../common/controls.js";
import { actionForm, tabbed } from "../common/dialogs.js";
import { h, newId, spoken, titled } from "../common/dom.js";
import { firstOf } from "../common/fields.js";
import { Problem } from "../common/server.js";
import { chip, dialog, group, labelled, pairs, prose, select, textBox } from "../common/widgets.js";
import { diceInWords } from "../common/words.js";
import { systemActionForm } from "../fight/actions.js";
import { costInWords, entryAims, isFoe, slotChoice, takesSeveral } from "../fight/offers.js";
import { choicesFor } from "./choices.js";
import { rulesAbout } from "./conditions.js";

/** @import { Field } from "../common/controls.js" */
/** @import { Action } from "../fight/actions.js" */
/** @import { Offer } from "thwack-api" */
/** @import { PlayersView } from "../fight/shapes.js" */
/** @import { PlayersTable } from "./table.js" */

/** @param {PlayersView} view */
export const claimable = ({ order, cards, seat }) =>
  order.filter((name) => !cards[name].hidden && !seat?.creatures.includes(name));

/** @type {(table: PlayersTable, view: PlayersView) => void} */
export function claimDialog(table, view) {
  const [player, name] = [textBox(view.seat?.player, () => {}, { maxlength: 40, autocapitalize: "words" }), newId()];
  let creature = "";
  const radios = claimable(view).map((one) => chip(one, false, () => (creature = one), { type: "radio", name }));
  function claim() {
    if (!player.value.trim()) throw new Problem({ error: "Give your name, so that the game master knows who asks." });
    if (!creature) throw new Problem({ error: "Choose a character." });
    return table.claim({ player: player.value, creature });
  }
  dialog(
    "Claim a character",
    actionForm("Ask the game master", claim, labelled("Your name", player), group("Your character", radios)),
  );
}

/** @type {(table: PlayersTable, view: PlayersView, user: string, offer: Offer) => Promise<void>} */
export async function useDialog(table, view, user, offer) {
  const [send, aims, slot, name] = [table.forDialog(), entryAims(), slotChoice(offer), newId()];
  const isLikely = (/** @type {string} */ one) =>
    offer.attacks ? isFoe(view, user, one) && !view.cards[one].out : !isFoe(view, user, one);
  const likely = view.order.filter(isLikely);
  const several = takesSeveral(offer);
  let targets = offer.only_self ? [user] : likely.length === 1 ? likely : [];
  const options = choicesFor(offer, offer.choices.length ? (await table.system()).attack : []);
  /** @type {(one: string, on: boolean) => void} */
  function choose(one, on) {
    targets = !several ? [one] : on ? [...targets, one] : targets.filter((other) => other !== one);
    aims.show(offer, targets);
  }
  const choice = (/** @type {string} */ one) =>
    chip(view.cards[one].out ? `${one} (out)` : one, targets.includes(one), (on) => choose(one, on), {
      type: several ? "checkbox" : "radio",
      name,
    });
  function use() {
    if (!targets.length) throw new Problem({ error: "Choose a target." });
    const set = { ...options.changes(), ...slot.changes() };
    return send("do", { name: user, action: offer.name, targets: aims.aimed(), set });
  }
  aims.show(offer, targets);
  const others = view.order.filter((one) => !isLikely(one));
  dialog(
    spoken(offer.name),
    actionForm(
      offer.beyond ? "Ask the game master" : offer.attacks ? "Attack" : "Use",
      use,
      h("p.muted", [costInWords(offer.cost), diceInWords(offer.about)].filter(Boolean).join(" · ")),
      !offer.only_self && [
        likely.length > 0 && group(several ? "Targets" : "Target", likely.map(choice)),
        others.length > 0 && group("Others", others.map(choice)),
      ],
      aims.element,
      slot.element,
      options.element,
    ),
  );
}

/** Says what a condition means, from the system's rules. @type {(table: PlayersTable) => import("../fight/cards.js").Explain} */
export const explainer =
  (table) =>
  async ({ effects = [] }, condition) => {
    const { explained, about, conditions = [] } = effects.find(({ name }) => name === condition) ?? {};
    const said = [explained, ...rulesAbout((await table.system()).rules, [condition, ...conditions])].filter(Boolean);
    dialog(
      titled(condition),
      (said.length ? said : ["The game master says what this does."]).map((text) =>
        h("p.rule-text", prose(text ?? "")),
      ),
      about && h("p.muted", about),
    );
  };

/** The system's own actions, such as healing and saves. @type {(table: PlayersTable, view: PlayersView, user: string) => Promise<void>} */
export async function otherActionsDialog(table, view, user) {
  const send = table.forDialog();
  /** @type {Action[]} */
  const actions = (await table.system()).actions;
  /** @type {Field[]} */
  const fields = (await table.system()).creature;
  /** An action that is named after a stat, as a legendary resistance is, is for those who have it. @param {string} name */
  const lacks = (name) => fields.some((one) => one.name === name && !one.state) && !view.seat?.cards[user].stats[name];
  const party = view.order.filter((name) => !view.cards[name].hidden);
  /** An action that names only whom it is for, such as healing, may be asked for an ally. @param {Action} action */
  function forAnyone(action) {
    const names = [user];
    const whom =
      !action.on_others &&
      party.length > 1 &&
      labelled(
        "For",
        select(pairs(party), user, (name) => (names[0] = name)),
      );
    return systemActionForm(send, action, names, party, whom);
  }
  const tabs = actions
    .filter(({ name }) => view.seat?.actions.includes(name) && !lacks(name))
    .map((action) => /** @type {const} */ ([titled(action.name), () => forAnyone(action)]));
  dialog(user, tabbed(tabs));
}

/** @type {(table: PlayersTable, name: string, stats: Record<string, unknown>, offers: Offer[]) => Promise<void>} */
export async function statsDialog(table, name, stats, offers) {
  /** @type {Field[]} */
  const fields = (await table.system()).creature;
  const given = fields.filter((field) => Object.hasOwn(stats, field.name) && typed(stats[field.name]));
  const rows = [
    ...firstOf(given, (field) => typeof stats[field.name] !== "object").map((field) => [
      field.label,
      stats[field.name],
    ]),
    ...offers.filter(({ part }) => !part).map((offer) => [spoken(offer.name), diceInWords(offer.about)]),
  ];
  const row = (/** @type {unknown[]} */ [label, value]) => [
    h("dt", label),
    h("dd", value === true ? "yes" : typed(value).replaceAll("=", " ")),
  ];
  dialog(name, h("dl.stats", rows.map(row)));
}
