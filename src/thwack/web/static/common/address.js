// Keeping the address in step with what a screen shows, and making Back close a dialog.

let shown = location.hash;
addEventListener("hashchange", () => (shown = location.hash));

/**
 * Changes the address and keeps the screen. A move to another screen takes effect a moment after its address is set,
 * and a change in between would undo it, so it is left out.
 * @param {string} address
 */
export function rewriteAddress(address) {
  if (location.hash !== shown || (address === shown && wasShownBefore())) return;
  history.replaceState({ ...history.state, shown: true }, "", address);
  shown = location.hash;
}

/** Whether this address was reached by Back, Forward or a reload, and not by a link. */
export const wasShownBefore = () => Boolean(history.state?.shown);

/** The mark of the spare step in the history, while the page is at one. @type {number | undefined} */
let spare = history.state?.spare;

/**
 * Gives Back a spare step to take. It stays once its dialog has closed, since taking it back would race with whatever
 * the user does next.
 */
export function catchBack() {
  if (spare) return;
  const { state } = history;
  spare = Date.now();
  history.replaceState({ ...state, before: spare }, "");
  history.pushState({ shown: state?.shown, spare }, "");
}

addEventListener("popstate", ({ state }) => {
  const hasLeftSpare = spare && state?.before === spare;
  spare = state?.spare;
  if (!hasLeftSpare) return;
  history.replaceState(state, "", location.pathname + location.search + shown); // It may have been rewritten since.
  const [top, beneath] = [...document.querySelectorAll("dialog")].filter(({ open }) => open).reverse();
  if (!top) return history.back();
  top.close();
  if (beneath) catchBack();
});
