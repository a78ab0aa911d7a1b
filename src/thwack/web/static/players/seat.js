// A player's own part of the page: claiming a character, its card, and what it can do on its turn.

import { fill, h, spoken } from "../common/dom.js";
import { firstOf } from "../common/fields.js";
import { oncePerPress } from "../common/repeats.js";
import { button, chip, folded, notice } from "../common/widgets.js";
import { cardList } from "../fight/cards.js";
import { costInWords, leftOfTurn } from "../fight/offers.js";
import { questionList, rollPrompt } from "../fight/questions.js";
import { claimable, claimDialog, explainer, otherActionsDialog, statsDialog, useDialog } from "./dialogs.js";

/** @import { Offer } from "thwack-api" */
/** @import { OwnSeat, PlayersView } from "../fight/shapes.js" */
/** @import { PlayersTable } from "./table.js" */

const OUT_OF_TURN = ["reaction", "legendary"];

/** @param {PlayersView} view */
export const isOwnTurn = ({ seat, turn, begun }) => begun && turn !== null && Object.hasOwn(seat?.cards ?? {}, turn);

/** @param {PlayersTable} table */
export function seatView(table) {
  const [cards, turn, foot] = [cardList({ explain: explainer(table) }), h("div.stack"), h("div.stack")];
  /** The features on offer, by their questions. @type {Map<string, string | undefined>} */
  let offered = new Map();
  const answered = new Set();
  const rolling = h("p.muted.rolling", { role: "status" });
  const prompt = rollPrompt(table.tell);
  const questions = questionList(
    (verb, body) => (offered.forEach((_, id) => answered.add(id)), table.tell(verb, body)),
  );
  const element = h(
    "section.own",
    { "aria-label": "Your seat" },
    questions.element,
    rolling,
    cards.element,
    turn,
    foot,
    prompt.element,
  );
  const now = () => /** @type {PlayersView} */ (table.value);
  const drawn = new Map();

  /** Only if its `data` changed: a button that is drawn again under a finger loses the tap. @type {(part: HTMLElement, data: unknown, content: () => unknown) => void} */
  function redraw(part, data, content) {
    if (drawn.get(part) !== JSON.stringify(data)) fill(part, content());
    drawn.set(part, JSON.stringify(data));
  }

  /** On its turn, all that it can do. At other times, its reactions. @type {(view: PlayersView, seat: OwnSeat, name: string) => unknown} */
  function controls(view, seat, name) {
    const [{ left }, isTurn, isOut] = [view.creatures[name], name === view.turn, view.cards[name].out];
    const offers = firstOf(seat.cards[name].offers, ({ attacks }) => attacks).filter(({ part }) => !part && !isOut);
    const offer = (/** @type {Offer} */ one) =>
      h(
        "button",
        {
          type: "button",
          class: [one.beyond && "spent"],
          onclick: oncePerPress(() => useDialog(table, now(), name, one)),
        },
        h("strong", spoken(one.name)),
        h("small", one.left),
      );
    const costs = firstOf(
      [...new Set(offers.map(({ cost }) => cost))],
      (cost) => OUT_OF_TURN.includes(cost) !== isTurn,
    );
    const byCost = costs.map((cost) =>
      h(
        "section.of-cost",
        h("h2.label", costInWords(cost)),
        h("div.offers", offers.filter((one) => one.cost === cost).map(offer)),
      ),
    );
    if (!isTurn)
      return (
        offers.length > 0 &&
        folded(
          `Act out of turn${Object.keys(seat.cards).length > 1 ? ` as ${name}` : ""}`,
          h("div.stack", leftOfTurn(left, []), byCost),
        )
      );
    return [
      !isOut && leftOfTurn(left, offers),
      byCost,
      h(
        "div.ending",
        button("Other actions", () => otherActionsDialog(table, now(), name)),
        button("End turn", () => table.send("next"), { icon: "next", kind: "primary" }),
      ),
    ];
  }

  /** @type {(view: PlayersView, seat?: OwnSeat) => unknown} */
  function standing(view, seat) {
    const own = Object.entries(seat?.cards ?? {});
    const claim = (/** @type {string} */ label, /** @type {string} */ kind) =>
      claimable(view).length > 0 && button(label, () => claimDialog(table, now()), { kind });
    const asked = seat?.claim && h("p.muted", `You have asked for ${seat.claim}. Waiting for the game master…`);
    if (!seat || !own.length) {
      const absent =
        Boolean(seat?.creatures.length) && `You play ${seat?.creatures.join(", ")}, but not in this fight.`;
      return asked || [absent && h("p.muted", absent), claim("Claim a character", "dashed")];
    }
    const stats = own.map(([name, card]) =>
      button(own.length > 1 ? `Stats of ${name}` : "Stats", () => statsDialog(table, name, card.stats, card.offers), {
        kind: "quiet",
      }),
    );
    const undo = button("Ask for an undo", () => table.tell("undo"), { kind: "quiet" });
    const dice = chip("I roll my own dice", seat.own_dice, table.chooseDice);
    return [h("div.buttons", dice, stats, undo, !asked && claim("Claim another", "quiet")), asked];
  }

  /** @param {PlayersView} view */
  function show(view) {
    const { seat } = view;
    cards.show(view, () => ({ isOwn: true, ...(!view.begun && { initiative: null }) }), Object.keys(seat?.cards ?? {}));
    const asked = seat?.questions ?? [];
    rolling.textContent = seat?.rolling ?? "";
    const lapsed = [...offered].filter(
      ([id, feature]) => !answered.has(id) && !asked.some((one) => one.feature === feature),
    );
    if (lapsed.length && !view.undone) notice(`The chance to use ${spoken(lapsed[0][1])} has passed.`);
    offered = new Map(
      asked.filter(({ kind, mine }) => mine && kind === "offer").map(({ id, feature }) => [id, feature]),
    );
    const roll = asked.find(({ kind, mine }) => mine && kind === "roll");
    prompt.show(roll, { mayCancel: roll?.by === seat?.id && Boolean(roll?.may_cancel) });
    // Offers give way to a roll, or the one that was just taken would look as if it had not been.
    const listed = asked.filter(({ kind, mine }) => !(mine && (kind === "roll" || (roll && kind === "offer"))));
    questions.show(listed.map((one) => ({ ...one, waits: !one.mine })));
    const names = Object.keys(seat?.cards ?? {}).filter(
      (name) => view.begun && (!isOwnTurn(view) || name === view.turn),
    );
    const states = names.map((name) => [name === view.turn, view.creatures[name].left, view.cards[name].out]);
    redraw(
      turn,
      [seat?.cards, states, Boolean(roll)],
      () => seat && !roll && names.map((name) => controls(view, seat, name)),
    );
    redraw(foot, [seat, claimable(view)], () => standing(view, seat));
  }
  return { element, show };
}
