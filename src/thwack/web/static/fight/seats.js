// The game master's say over seats: approving a claim, moving a player and revoking a seat.

import { h, keyedList } from "../common/dom.js";
import { at, call } from "../common/server.js";
import { button, chip, iconButton } from "../common/widgets.js";

/** @import { Seat, View } from "./shapes.js" */

/** @type {(seat: Seat, creatures: string[]) => Promise<unknown>} */
const give = ({ id }, creatures) => call(at`/api/seats/${id}`, { method: "PUT", body: { creatures } });
/** @param {Seat} seat */
const revoke = ({ id }) => call(at`/api/seats/${id}`, { method: "DELETE" });

/** The claims that wait for an answer. @param {() => unknown} onChange */
export function claimList(onChange) {
  const element = h("ul.claims", { "aria-live": "polite" });
  const update = keyedList(element, (/** @type {Seat & {claim: string, holder?: string}} */ seat) => {
    const { player, claim, creatures, holder } = seat;
    const decline = () => (creatures.length ? give(seat, creatures) : revoke(seat)).finally(onChange);
    return h(
      "li",
      h("span", h("b", player), " asks to play ", h("b", claim), holder && `, in place of ${holder}`),
      h(
        "div.buttons",
        button("Approve", () => give(seat, [...creatures, claim]).finally(onChange), {
          kind: "strong",
          "aria-label": `Approve ${player}`,
        }),
        button("Decline", decline, { "aria-label": `Decline ${player}` }),
      ),
    );
  });

  /** @param {Seat[]} seats */
  const show = (seats) =>
    update(
      seats.flatMap(({ claim, ...seat }) =>
        claim === null ? [] : [/** @type {const} */ ([seat.id, { ...seat, claim, holder: playerOf(seats, claim) }])],
      ),
    );
  return { element, show };
}

/** @type {(seats: Seat[], name: string) => string | undefined} */
export const playerOf = (seats, name) => seats.find(({ creatures }) => creatures.includes(name))?.player;

/** Each seat, with a tick for every creature that it could play. @param {() => unknown} onChange */
export function seatList(onChange) {
  const element = h("ul.seats");
  const update = keyedList(element, (/** @type {Seat & {offered: string[]}} */ seat) => {
    const { player, creatures, offered } = seat;
    const tick = (/** @type {string} */ name) =>
      chip(
        name,
        creatures.includes(name),
        (on) => give(seat, on ? [...creatures, name] : creatures.filter((one) => one !== name)).finally(onChange),
        { "data-focus": `${seat.id} ${name}` },
      );
    return h(
      "li",
      h("h3", player),
      h("div.chips", { role: "group", "aria-label": `${player} plays` }, offered.map(tick)),
      iconButton(`Revoke ${player}’s seat`, "close", () => revoke(seat).finally(onChange)),
    );
  });

  /** @type {(seats: Seat[], view: View | null) => void} */
  function show(seats, view) {
    const open = view?.order.filter((name) => !view.cards[name].hidden) ?? [];
    const seated = seats.filter(({ claim, creatures }) => claim === null || creatures.length);
    update(seated.map((seat) => [seat.id, { ...seat, offered: [...new Set([...open, ...seat.creatures])] }]));
  }
  return { element, show };
}
