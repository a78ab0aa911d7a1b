// What can be said of one attack only: the totals that a player calls out, and changes to its fields.

import { typed } from "../common/controls.js";
import { fill, h } from "../common/dom.js";
import { fieldGrid, orDefault } from "../common/fields.js";
import { chip, folded, labelled, prose, textBox } from "../common/widgets.js";
import { callInWords, callLike, callsTotals, readCall } from "./calls.js";
import { shortcutInWords } from "./keys.js";

/** @import { Field } from "../common/controls.js" */
/** @import { Aim } from "./aim.js" */
/** @import { Table } from "./table.js" */

/** @type {(table: Table, aim: Aim, onInput: () => unknown) => {element: HTMLElement, box: HTMLInputElement, read: (text?: string) => import("./calls.js").Call, show: () => void}} */
export function callLine(table, aim, onInput) {
  const reading = h("small", { "aria-live": "polite" });
  const box = textBox("", () => (show(), onInput()), {
    "aria-label": "Called out",
    enterkeyhint: "send",
    class: ["call"],
  });
  const element = h("div", labelled("Called out", box), reading);
  function example() {
    const [toHit, damage] = table.system.usual_call;
    return { toHit, damage, type: aim.single?.deals || "damage" };
  }
  const read = (text = box.value) =>
    readCall(text, {
      names: table.view.order,
      rollsToHit: Boolean(aim.single?.rolls_to_hit),
      heals: Boolean(aim.single && !aim.single.attacks),
      example: example(),
    });

  function show() {
    const call = read();
    const offer = call.each ? aim.rolled : aim.single;
    const isOfSeveral = Number(offer?.entries.length) > 1;
    const heals = !offer?.attacks;
    element.hidden = !offer || (heals ? !offer.heals : !table.system.takes_called_totals);
    box.placeholder = heals ? "13" : callLike(example(), Boolean(offer?.rolls_to_hit), isOfSeveral);
    const targets = call.target ? [call.target] : aim.targets;
    const understood = `${offer?.name}${targets.length ? ` on ${targets.join(", ")}` : ""}: ${callInWords(call, heals)}`;
    const hint = callsTotals(call) ? understood : "Totals, then Enter. Thwack rolls what is not said.";
    fill(reading, shortcutInWords(box.value) ?? call.problem ?? hint);
  }
  return { element, box, read, show };
}

/** In a game that has them, these come up so often that they stay in sight. */
const EDGES = ["advantage", "disadvantage"];

/** @type {(label: string, value: unknown) => string} */
const inWords = (label, value) =>
  value === true ? label : value === false ? `not ${label}` : `${label} ${typed(value)}`;

/** @param {Field} field */
const isTick = (field) => field.type === "boolean" && field.default !== undefined;

/** The fields in which the attacks of a multiattack agree. @param {Record<string, unknown>[]} attacks */
const inCommon = ([first = {}, ...rest]) =>
  Object.fromEntries(
    Object.entries(first).filter(([key, value]) => rest.every((one) => typed(one[key]) === typed(value))),
  );

/** @type {(table: Table, aim: Aim, onChange: () => unknown) => Options} */
export function attackOptions(table, aim, onChange) {
  const [grid, changed] = [h("div.stack.options"), h("span.changed")];
  const edge = h("div.chips");
  const fold = folded(["Options for this attack", changed], grid);
  const element = h("div.once", edge, fold);
  const fields = table.system.attack.filter(({ common, name }) => (!common && name !== "slot") || name === "inflicts");
  const inSight = fields.filter((field) => isTick(field) && EDGES.includes(field.name));
  /** @type {Record<string, unknown>} */
  let changes = {};
  let drawn = "";

  /** @param {Record<string, unknown>} wanted */
  function setChanges(wanted) {
    changes = wanted;
    const words = Object.entries(changes).map(([name, value]) =>
      inWords(fields.find((field) => field.name === name)?.label ?? name, value),
    );
    fill(changed, words.join(", "));
  }

  async function show() {
    const { attacker, offer } = aim;
    edge.hidden = !aim.single?.rolls_to_hit;
    if (!fold.open || attacker === null || !offer) return;
    const { attacks = {} } = await table.sheet(attacker);
    const usual = inCommon(
      [offer.name, ...offer.entries].flatMap((name) => (Object.hasOwn(attacks, name) ? attacks[name] : [])),
    );
    const wanted = JSON.stringify([attacker, offer.name, usual]);
    if (attacker !== aim.attacker || offer.name !== aim.offer?.name || wanted === drawn) return;
    drawn = wanted;
    /** @type {(name: string, value: unknown) => void} */
    function edit(name, value) {
      const { [name]: _, ...others } = changes;
      const given = Object.hasOwn(usual, name) ? orDefault(fields, name, value) : value;
      setChanges(typed(given) === typed(usual[name]) ? others : { ...others, [name]: given });
      onChange();
    }
    const values = { ...usual, ...changes };
    const tick = (/** @type {Field} */ { name, label, description }) =>
      chip(label, Boolean(values[name]), (on) => edit(name, on), { title: prose(description) });
    const controls = (/** @type {Field[]} */ some) => [
      h("div.chips", some.filter(isTick).map(tick)),
      fieldGrid(
        some.filter((field) => !isTick(field)),
        values,
        edit,
        { terse: true },
      ),
    ];
    const isUsual = (/** @type {Field} */ { name, default: plain }) =>
      name === "bonus" ||
      offer.choices.some((one) => one.name === name) ||
      typed(usual[name] ?? plain) !== typed(plain);
    const shown = fields.filter((field) => !inSight.includes(field));
    const rest = folded("Its other fields", h("div.stack", controls(shown.filter((field) => !isUsual(field)))));
    fill(grid, controls(shown.filter(isUsual)), rest);
  }

  function clear() {
    drawn = "";
    setChanges({});
    fill(grid);
    const tick = (/** @type {Field} */ { name, label }) =>
      chip(label, false, (on) => {
        const { [name]: _, ...others } = changes;
        setChanges(on ? { ...others, [name]: true } : others);
        onChange();
      });
    fill(edge, inSight.map(tick));
  }
  fold.addEventListener("toggle", show);
  return { element, show, clear, values: () => changes };
}

/** @typedef {{element: HTMLElement, show: () => unknown, clear: () => void, values: () => object}} Options */
