// The players' link and its QR code.

import { fill, h } from "../common/dom.js";
import { call } from "../common/server.js";
import { button, copy, dialog, labelled, select } from "../common/widgets.js";

export async function invite() {
  const { shared, links } = await call("/page/invitation");
  const shown = h("div.invitation");
  const show = ({ link, code }) =>
    fill(
      shown,
      shared && h("img", { src: code, alt: "QR code of the players’ link" }),
      h("a", { href: link, target: "_blank" }, link),
      button("Copy the link", () => copy(link, "The players’ link"), { icon: "copy" }),
    );
  show(links[0]);
  const networks = links.map(({ link }, place) => [String(place), new URL(link).hostname]);
  dialog(
    "The players’ view",
    h("p", "It follows the fight live, is read-only, and leaves out secrets and the numbers of foes."),
    shown,
    links.length > 1 &&
      labelled(
        "If a phone cannot open it, try another network",
        select(networks, "0", (place) => show(links[place])),
      ),
    !shared &&
      h(
        "p.muted",
        "This link works only on this computer, say on a second screen. For phones, start Thwack with ",
        h("code", "thwack serve --share"),
        ".",
      ),
  );
}
