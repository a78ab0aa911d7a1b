// The parts of a dialog that ends in one action.

import { allIn, fill, h, newId } from "./dom.js";
import { showRefusal } from "./fields.js";
import { Problem } from "./server.js";
import { chip, form, notice, pairs, select, submit } from "./widgets.js";

/** @import { Content } from "./dom.js" */

/** What each dialog's `tabbed` does when one of its forms is done. It returns whether the dialog must stay open. @type {WeakMap<Element, () => boolean>} */
const whenDone = new WeakMap();

/** @param {HTMLDialogElement | null} box */
function closeUnlessTypedIn(box) {
  if (box && !allIn(box, "div").some((part) => whenDone.get(part)?.())) box.close();
}

/**
 * A form that closes its dialog once `perform` has worked, and otherwise says why not and keeps what was typed.
 * @type {(label: string, perform: () => unknown, ...content: Content[]) => HTMLElement}
 */
export function actionForm(label, perform, ...content) {
  const trouble = h("div");
  const confirm = submit(label);
  const element = form("form.stack", run, content, h("div.go", trouble, confirm));
  element.addEventListener("input", (event) => event instanceof InputEvent && (element.dataset.typed = ""));
  async function run() {
    confirm.ariaBusy = "true";
    try {
      await perform();
      delete element.dataset.typed;
      closeUnlessTypedIn(element.closest("dialog"));
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      showRefusal(element, trouble, problem);
    } finally {
      confirm.ariaBusy = null;
    }
  }
  return element;
}

/**
 * Tabs, opened at the one called `first`. Each is made when first shown and then kept, with whatever was typed in it.
 * @param {(readonly [label: string, make: () => HTMLElement])[]} tabs
 * @param {{first?: string, inSight?: number, keepsTyping?: boolean}} options Those after the first `inSight` are in a
 *   drop-down. With `keepsTyping`, one tab's button leaves the dialog open at another that has been typed in.
 */
export function tabbed(tabs, { first, inSight = tabs.length, keepsTyping } = {}) {
  const [body, name, labels] = [h("div"), newId(), tabs.map(([label]) => label)];
  /** @type {HTMLElement[]} */
  const made = [];
  const radios = labels
    .slice(0, inSight)
    .map((label) => chip(label, false, () => show(label), { type: "radio", name }));
  const others = select([["", "More…"], ...pairs(labels.slice(inSight))], "", show, { "aria-label": "More to do" });
  others.hidden = inSight >= tabs.length;
  others.options[0].hidden = true;

  /** @param {string} [label] */
  function show(label = "") {
    const place = Math.max(labels.indexOf(label), 0);
    radios.forEach((radio, own) => Object.assign(radio.firstChild ?? {}, { checked: own === place }));
    others.value = place < inSight ? "" : label;
    others.classList.toggle("chosen", place >= inSight);
    return fill(body, (made[place] ??= tabs[place][1]()));
  }
  if (keepsTyping)
    whenDone.set(body, () => {
      const place = made.findIndex((tab) => tab?.dataset.typed !== undefined);
      if (place < 0) return false;
      delete made[made.findIndex((tab) => tab?.isConnected)];
      show(labels[place]);
      notice(`Done. What you typed under ${labels[place]} is still waiting.`);
      return true;
    });
  return [h("div.chips", { hidden: tabs.length < 2 }, radios, others), show(first)];
}
