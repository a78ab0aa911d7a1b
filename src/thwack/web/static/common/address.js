// Keeping the address in step with what a screen shows.

let shown = location.hash;
addEventListener("hashchange", () => (shown = location.hash));

/**
 * Changes the address and keeps the screen. A move to another screen takes effect a moment after its address is set,
 * and a change in between would undo it, so it is left out.
 * @param {string} address
 */
export function rewriteAddress(address) {
  if (location.hash !== shown || (address === shown && wasShownBefore())) return;
  history.replaceState("shown", "", address);
  shown = location.hash;
}

/** Whether this address was reached by Back, Forward or a reload, and not by a link. */
export const wasShownBefore = () => history.state === "shown";
