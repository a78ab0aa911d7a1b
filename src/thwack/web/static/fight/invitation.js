// The players' link and its QR code, and who has a seat.

import { fill, h } from "../common/dom.js";
import { call } from "../common/server.js";
import { button, copy, dialog, labelled, select } from "../common/widgets.js";
import { claimList, seatList } from "./seats.js";
import { Table } from "./table.js";

/** @import { Invitation, Link } from "thwack-api" */

/** @param {AbortSignal} signal */
function seating(signal) {
  const table = new Table();
  const [claims, seats, heading] = [claimList(table.refresh), seatList(table.refresh), h("h3.label", "Seats")];
  table.follow(async (view) => {
    const listed = view?.seats ?? (await call("/api/seats")).seats;
    claims.show(listed);
    seats.show(listed, view);
    heading.hidden = !seats.element.children.length;
  }, signal);
  table.listen(signal, () => {});
  return [claims.element, heading, seats.element];
}

export async function invite() {
  /** @type {Invitation} */
  const { shared, links } = await call("/page/invitation");
  const [shown, closed] = [h("div.invitation"), new AbortController()];
  const show = (/** @type {Link} */ { link, code }) =>
    fill(
      shown,
      shared && h("img", { src: code, alt: "QR code of the players’ link" }),
      h("a", { href: link, target: "_blank" }, link),
      button("Copy the link", () => copy(link, "The players’ link"), { icon: "copy" }),
    );
  show(links[0]);
  const networks = links.map(({ link }, place) => [String(place), new URL(link).hostname]);
  const box = dialog(
    "Players",
    h("p", "The link follows the fight, without secrets or the numbers of foes. A player can claim a character there."),
    shown,
    links.length > 1 &&
      labelled(
        "If a phone cannot open it, try another network",
        select(networks, "0", (place) => show(links[Number(place)])),
      ),
    !shared &&
      h(
        "p.muted",
        "This link works only on this computer, say on a second screen. For phones, start Thwack with ",
        h("code", "thwack serve --share"),
        ".",
      ),
    seating(closed.signal),
  );
  box.addEventListener("close", () => closed.abort());
}
