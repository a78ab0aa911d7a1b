// The questions that wait for someone: rolls, offers such as a reaction, and players' requests. The game master's page
// and a phone both use this.

import { fill, h, keyedList, spoken, titled } from "../common/dom.js";
import { Problem } from "../common/server.js";
import { button, form, iconButton, labelled, problemLine, submit, textBox } from "../common/widgets.js";
import { diceInWords } from "../common/words.js";

/** @import { Question } from "./shapes.js" */
/** @typedef {(verb: "answer" | "cancel", body: {id: string} & Record<string, unknown>) => Promise<unknown>} Reply */

/** @param {Question} roll */
function whatToType({ takes_total: total, entered = [], dice = "" }) {
  if (entered.length) return "The next face";
  if (/^-?1d\d+$/.test(dice)) return "Its face";
  return total ? "Faces, or sum" : "Each face";
}

/** The server says which roll comes next, so nobody is asked for damage after a miss. @param {Reply} reply */
export function rollPrompt(reply) {
  let asked = /** @type {Question | undefined} */ (undefined);
  /** Each roll is answered once. The next can be answered as soon as it shows, whatever is still on its way. */
  let answered = "";
  let wantsKeys = false;
  const [heading, trouble] = [h("div.asked", { "aria-live": "polite" }), h("div")];
  const numberBox = (/** @type {string} */ label) =>
    textBox("", () => {}, { "aria-label": label, inputmode: "decimal", enterkeyhint: "send" });
  const [box, totalBox] = [numberBox("Dice"), numberBox("Total")];
  const [facesPart, totalPart] = [labelled("Dice", box), labelled("Or the total", totalBox)];

  /** @type {(faces: string, total?: string, rest?: boolean) => Promise<void>} */
  async function answer(faces, total = "", rest = false) {
    if (!asked || asked.id === answered) return;
    const id = (answered = asked.id);
    fill(trouble);
    box.value = totalBox.value = ""; // At once, as the next roll may be typed before it is asked for.
    try {
      if (faces.trim() && total.trim()) throw new Problem({ error: "Type the dice or the total, and not both." });
      if (!/^\s*(-?\d+)?\s*$/.test(total)) throw new Problem({ error: `“${total}” is not a whole number.` });
      // A number pad may have no space.
      const given = total.trim() ? { total: Number(total) } : { faces: faces.replaceAll(".", " ").trim() || undefined };
      await reply("answer", { id, ...given, rest });
    } catch (problem) {
      if (problem instanceof Problem && asked && asked.id !== id) return; // That roll is no longer asked for.
      answered = "";
      if (!(problem instanceof Problem) || !asked) throw problem;
      fill(trouble, problemLine(problem.message));
      [box.value, totalBox.value] = [faces, total];
      (total ? totalBox : box).select();
    }
  }

  const cancel = () => asked && !cancelling.hidden && reply("cancel", { id: asked.id });
  const cancelling = iconButton("Cancel this action", "close", cancel);
  const element = form(
    "form.panel.roll-prompt",
    () => void answer(box.value, totalBox.value),
    h("div.roll-top", heading, cancelling),
    h("div.roll-entry", facesPart, totalPart, submit("Enter")),
    trouble,
    h(
      "div.buttons",
      button("Thwack rolls this", () => void answer(""), { kind: "quiet", icon: "die" }),
      button("Thwack rolls the rest", () => void answer(box.value, totalBox.value, true), { kind: "quiet" }),
    ),
  );
  element.ariaLabel = "Roll";
  element.hidden = true;
  element.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());

  /** Take the keyboard, if this page is the one to answer. Returns whether it did. */
  function focus() {
    if (wantsKeys) box.focus({ preventScroll: true });
    return wantsKeys;
  }
  // A dialog that brought the roll on keeps the keyboard until it has closed.
  const onClose = () => (element.isConnected ? focus() : document.removeEventListener("close", onClose, true));
  document.addEventListener("close", onClose, true);

  /** `player` is whoever else is being asked. @type {(roll: Question | undefined, options: {player?: string, mayCancel: boolean}) => void} */
  function show(roll, { player, mayCancel }) {
    if (roll?.id === asked?.id) return;
    [asked, wantsKeys] = [roll, Boolean(roll) && !player];
    fill(trouble);
    [element.hidden, cancelling.hidden] = [!roll, !mayCancel];
    element.dataset.roll = roll?.id ?? "";
    if (!roll) return [box, totalBox].forEach((one) => ((one.value = ""), one.blur()));
    const bonus = roll.bonus ? `${roll.bonus < 0 ? "−" : "+"}${Math.abs(roll.bonus)}` : "";
    fill(
      heading,
      h("h2", `${roll.text}: ${diceInWords(roll.dice ?? "")}`),
      Boolean(roll.entered?.length) &&
        h("p.needed", `You have ${roll.entered?.join(", ")}. That calls for one more die.`),
      player && h("p.muted", `${player} is asked on their phone.`),
    );
    box.placeholder = whatToType(roll);
    [totalPart.hidden, totalBox.placeholder] = [!(bonus && roll.takes_total), `With ${bonus}`];
    focus();
  }
  return { element, show, focus };
}

/**
 * Offers and requests, each settled by one press. One that `waits` is for someone else to answer.
 * @param {Reply} reply
 */
export function questionList(reply) {
  const element = h("ul.questions", { "aria-live": "polite" });
  const update = keyedList(
    element,
    (
      /** @type {Question & {waits?: boolean}} */ {
        id,
        kind,
        text,
        feature,
        slots,
        attacks,
        refused,
        waits,
        may_cancel: mayCancel,
      },
    ) => {
      const cancel = () => reply("cancel", { id });
      /** @type {(label: string, more?: {slot?: number, attack?: number}, title?: string) => HTMLElement} */
      const yes = (label, more, title) =>
        button(label, () => reply("answer", { id, ...more }), { kind: "strong", title });
      /** @param {number} [attack] */
      const waysFor = (attack) => {
        const which = attack ? `, attack ${attack}` : "";
        const levels = slots?.map(({ level, left }) =>
          yes(`Level ${level}${which}`, { slot: level, attack }, `${left} left`),
        );
        return levels ?? [yes(titled(feature) + which, { attack })];
      };
      const ways = () => attacks?.flatMap(waysFor) ?? waysFor();
      const [words, ...buttons] = refused
        ? [`The game master said no: ${text}`, button("Dismiss", cancel)]
        : waits
          ? [
              `${kind === "roll" ? "Waiting for a roll" : "Asked of the game master"}: ${text}`,
              mayCancel && button("Cancel", cancel),
            ]
          : kind === "offer"
            ? [text, ways(), iconButton(`Pass over ${spoken(feature)}`, "close", cancel)]
            : [text, yes("Allow"), button("Refuse", cancel)];
      return h("li", h("span", words), h("div.buttons", buttons));
    },
  );
  return {
    element,
    show: (/** @type {(Question & {waits?: boolean})[]} */ questions) => update(questions.map((one) => [one.id, one])),
  };
}
