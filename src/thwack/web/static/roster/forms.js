// The forms for one creature and for the house rules. They edit the roster in place, and call `onEdit`.

import { fill, h } from "../common/dom.js";
import { fieldGrid, firstOf, showProblems } from "../common/fields.js";
import { button, folded, problemLine, textBox } from "../common/widgets.js";

/** `table` with the entry at `old` renamed, in the same place. */
export const renamed = (table, old, name) =>
  Object.fromEntries(Object.entries(table).map(([key, value]) => [key === old ? name : key, value]));

export const without = (table, name) => Object.fromEntries(Object.entries(table).filter(([key]) => key !== name));

export function freeName(table, wanted) {
  let name = wanted;
  for (let number = 2; Object.hasOwn(table, name); number++) name = `${wanted} ${number}`;
  return name;
}

function boundGrid(fields, values, onEdit) {
  return fieldGrid(fields, values, (name, value) => {
    if (value === undefined) delete values[name];
    else values[name] = value;
    onEdit();
  });
}

/** The fields that matter most stay in view: those that rules need, those in use, and those that `examples` use. */
function recordForm(fields, values, examples, onEdit) {
  const inUse = ({ name }) => name in values;
  const isMain = (field) =>
    field.needed || inUse(field) || (!field.state && examples.some((example) => field.name in example));
  const others = fields.filter((field) => !isMain(field));
  const fold = (title, these) => these.length > 0 && folded(title, boundGrid(these, values, onEdit));
  const main = firstOf(fields.filter(isMain), ({ name }) => name === "side");
  return h(
    "div.record",
    boundGrid(main, values, onEdit),
    fold(
      "More fields",
      others.filter(({ state }) => !state),
    ),
    fold(
      "How it starts a fight",
      others.filter(({ state }) => state),
    ),
  );
}

/** A name is a key, so it takes effect only while no other has it. */
function nameBox(label, name, taken, onRename) {
  const trouble = h("div");
  function onInput(text) {
    const wanted = text.trim();
    const problem = !wanted
      ? "It needs a name."
      : wanted !== name && Object.hasOwn(taken(), wanted) && "Another has this name.";
    fill(trouble, problem && problemLine(problem));
    if (problem || wanted === name) return;
    onRename(name, wanted);
    name = wanted;
  }
  return h("div.name-box", textBox(name, onInput, { "aria-label": label, class: ["title"] }), trouble);
}

const loose = (problems) => problems.map(({ path, problem }) => problemLine([...path, problem].join(": ")));

/** The problems under `keys`, with those keys taken off their paths. */
export const under = (problems, ...keys) =>
  problems
    .filter(({ path }) => keys.every((key, place) => path[place] === key))
    .map((one) => ({ ...one, path: one.path.slice(keys.length) }));

export function houseForm(system, roster, onEdit) {
  const trouble = h("div");
  const grid = system.house.length
    ? boundGrid(system.house, (roster.house ??= {}), onEdit)
    : h("p.muted", "This system has none.");
  const element = h("section.panel.stack", h("h2", "House rules"), trouble, grid);
  return { element, show: (problems) => fill(trouble, loose(showProblems(element, under(problems, "house")))) };
}

export function creatureForm(system, roster, name, { onEdit, onRename, onCopy, onDelete, onDeleteAttack }) {
  const creature = roster.creatures[name];
  const examples = Object.values(system.starter.creatures);
  const attackExamples = examples.flatMap(({ attacks = {} }) => Object.values(attacks));
  const [own, trouble, list] = [recordForm(system.creature, creature, examples, onEdit), h("div"), h("div.stack")];
  const shown = [];

  function addAttack(attackName) {
    const attack = { name: attackName, trouble: h("div") };
    function rename(old, wanted) {
      creature.attacks = renamed(creature.attacks, old, (attack.name = wanted));
      onEdit();
    }
    const top = h(
      "div.record-top",
      nameBox("Attack’s name", attackName, () => creature.attacks, rename),
      button("Delete this attack", () => onDeleteAttack(attack.name), { icon: "bin", only: true, kind: "quiet" }),
    );
    attack.element = h(
      "section.panel.stack.weapon",
      top,
      attack.trouble,
      recordForm(system.attack, creature.attacks[attackName], attackExamples, onEdit),
    );
    shown.push(attack);
    list.append(attack.element);
    return attack.element;
  }

  function newAttack() {
    const fresh = freeName(creature.attacks ?? {}, "new attack");
    creature.attacks = { ...creature.attacks, [fresh]: {} };
    addAttack(fresh).querySelector("input").select();
    onEdit();
  }

  function show(problems) {
    const mine = under(problems, "creatures", name);
    const isInAnAttack = ({ path }) => path[0] === "attacks" && path.length > 1;
    fill(
      trouble,
      loose(
        showProblems(
          own,
          mine.filter((one) => !isInAnAttack(one)),
        ),
      ),
    );
    for (const attack of shown)
      fill(attack.trouble, loose(showProblems(attack.element, under(mine, "attacks", attack.name))));
  }

  Object.keys(creature.attacks ?? {}).forEach(addAttack);
  const top = h(
    "div.record-top",
    nameBox(
      "Creature’s name",
      name,
      () => roster.creatures,
      (old, wanted) => onRename(old, (name = wanted)),
    ),
    button("Copy this creature", onCopy, { icon: "copy", only: true, kind: "quiet" }),
    button("Delete this creature", onDelete, { icon: "bin", only: true, kind: "quiet" }),
  );
  const add = button("Add an attack", newAttack, { icon: "plus", kind: "dashed" });
  return {
    element: h("div.stack", h("section.panel.stack", top, trouble, own), h("h2.label", "Attacks"), list, add),
    show,
  };
}
