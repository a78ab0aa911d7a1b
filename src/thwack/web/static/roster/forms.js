// The editor's sheets: a creature with its attacks and actions, the roster's effects, the field and the house rules.

import { typed } from "../common/controls.js";
import { fill, h, spoken, titled } from "../common/dom.js";
import { firstOf } from "../common/fields.js";
import { call } from "../common/server.js";
import { statsOf } from "../common/systems.js";
import { button, folded, iconButton, notice, prose } from "../common/widgets.js";
import { fold, tableAt } from "./changes.js";
import { featureDialog } from "./features.js";
import { nameBox, recordForm, under } from "./record.js";
import { featuresOf } from "./references.js";

/** @import { Field } from "../common/controls.js" */
/** @import { Table } from "./changes.js" */
/** @import { Editing } from "./editing.js" */
/** @typedef {{element: HTMLElement, show: () => void}} Sheet */

const LIKE = {
  name: "like",
  label: "Like",
  description: "Another creature, of the roster or the bestiary, to start from.",
  type: "string",
  common: true,
};
/** A system whose characters are made from a few fields puts those in this group. */
const SHORT_FORM = "Character";
const TURN_FIELDS = ["counters", "short_rest", "legendary", "tactics", "targeting"];
const LIMITS = ["cost", "legendary_uses", "uses", "recharge", "spends", "once", "needs", "targets", "target_if"];
const FIELD_FIELDS = ["speed", "fly", "at", "scenery", "reach", "range", "shape", "spares_allies", "pushes", "aura"];
const CLOCKS = ["lasts", "ends", "ends_after", "ends_with_source"];
const AT_A_MOMENT = [
  "when",
  "if",
  "does",
  "attack",
  "grants",
  "inflicts",
  "reduces",
  "adds_to_roll",
  "rerolls",
  "cancels",
];
const ON_THE_FIELD = "Distances";
/** @type {Record<string, string>} */
const EXAMPLES = {
  counters: "grenades",
  spends: "grenades",
  at: "10, 25",
  range: "60",
  shape: "sphere 20",
};

/** @type {(fields: Field[]) => Field[]} */
const withExamples = (fields) =>
  fields.map((field) => ({
    ...field,
    example: field.common && EXAMPLES[field.name],
    ...(field.group === SHORT_FORM && { keepsItsPlace: true }),
    ...(field.common && field.name === "cost" && { description: "What it takes of a turn." }),
  }));

/** Whether a field stays in view when blank: a fight needs it, or many of the starter's `examples` use it.
 * @type {(field: Field, examples: Table[]) => boolean} */
const isUsual = (field, examples) =>
  field.needed ||
  (!field.state && !field.common && 3 * examples.filter((one) => field.name in one).length > examples.length);

/** @type {(field: Field, other: string) => string} */
const limitsOr = ({ common, name }, other) =>
  common && LIMITS.includes(name) ? "Cost and limits" : common && FIELD_FIELDS.includes(name) ? ON_THE_FIELD : other;

/**
 * An effect's fields, each with the control that suits it. A feature has the same.
 * @param {Editing} editing
 * @param {string[]} first
 */
function effectFields({ system }, first) {
  const ofAttacks = statsOf(system).flatMap(([key, label]) =>
    key.startsWith("attack.") ? [[key.slice("attack.".length), label.split(": ")[1]]] : [],
  );
  /** @type {Record<string, object>} */
  const controls = {
    when: { items: { enum: system.moments }, keepsItsPlace: true },
    if: { keepsItsPlace: true },
    against: { stats: ofAttacks },
    attack: {
      fields: system.attack.filter(
        (field) => field.needed || ["damage", "bonus", "save", "dc", "inflicts"].includes(field.name),
      ),
    },
  };
  const fields = system.effect.map((field) => ({ ...field, ...(field.common && controls[field.name]) }));
  return firstOf(fields, ({ name }) => first.includes(name));
}

/** @type {(editing: Editing, only?: () => string[]) => ReturnType<typeof panelList>} */
const featurePanels = (editing, only) =>
  panelList(editing, "feature", {
    within: () => ["features"],
    only,
    fields: effectFields(editing, ["when", "if"]).filter(({ name }) => !CLOCKS.includes(name)),
    foldOf: (field) =>
      ["when", "if", "add", "cost"].includes(field.name)
        ? ""
        : [...AT_A_MOMENT, "set", "against", "heal"].includes(field.name)
          ? "What else it does"
          : limitsOr(field, "More fields"),
  });

/**
 * The name of the record at `path()`, with buttons to copy and delete it.
 * @param {Editing} editing
 * @param {string} kind
 * @param {{path: () => string[], onRename?: (name: string) => unknown, onCopy: (name: string) => unknown}} record
 */
function recordTop(editing, kind, { path, onRename, onCopy }) {
  const name = () => path()[path().length - 1];
  function rename(/** @type {string} */ wanted) {
    const old = path();
    onRename?.(wanted);
    editing.rename(old, wanted);
  }
  function remove() {
    notice(`Deleted ${name()}. ${kind === "creature" ? "It waits under Deleted creatures" : "Undo brings it back"}.`);
    editing.remove(path());
  }
  const taken = () => editing.takenAt(path().slice(0, -1));
  const shownName = kind === "creature" ? name : () => spoken(name());
  const box = nameBox(`${titled(kind)}’s name`, { name: shownName, taken, rename, signal: editing.signal });
  const element = h(
    "div.record-top",
    box.element,
    iconButton(`Copy this ${kind}`, "copy", () => onCopy(editing.copy(path()))),
    iconButton(`Delete this ${kind}`, "bin", remove),
  );
  return { element, show: box.show };
}

/**
 * An attack or action that comes from `like` or from shorthand. It is one line until it is opened or changed.
 * @type {(editing: Editing, path: () => string[], record: Sheet) => Sheet}
 */
function inheritedPanel(editing, path, record) {
  const about = h("span.muted");
  const element = h(
    "details.panel.part.inherited",
    { ontoggle: show },
    h("summary", h("h3", spoken(path().at(-1))), about),
    record.element,
  );
  element.open = Object.keys(tableAt(editing.roster, ...path())).length > 0;
  function show() {
    const { damage, does, heal, grants, inflicts } = editing.inheritedAt(path());
    fill(about, spoken(typed(damage ?? does ?? heal ?? grants ?? inflicts)));
    if (under(editing.findings.problems, path()).length) element.open = true;
    if (element.open) record.show();
  }
  return { element, show };
}

/**
 * A panel for each record at `within()`.
 * @param {Editing} editing
 * @param {string} kind
 * @param {{within: () => string[], fields: Field[], foldOf: (field: Field) => string, only?: () => string[]}} records
 */
function panelList(editing, kind, { within, fields, foldOf, only }) {
  const element = h("div.stack");
  /** @type {Map<string, Sheet & {isInherited: boolean}>} */
  const panels = new Map();

  const selectName = (/** @type {string} */ name) => panels.get(name)?.element.querySelector("input")?.select();

  /** @type {(name: string, isInherited: boolean) => Sheet & {isInherited: boolean}} */
  function panel(name, isInherited) {
    const path = () => [...within(), name];
    const record = recordForm(editing, { path, fields: withExamples(fields), foldOf });
    function onRename(/** @type {string} */ wanted) {
      panels.delete(name);
      panels.set((name = wanted), made);
    }
    const made = isInherited
      ? { ...inheritedPanel(editing, path, record), isInherited }
      : {
          element: h(
            "section.panel.stack.part",
            recordTop(editing, kind, { path, onRename, onCopy: selectName }).element,
            record.element,
          ),
          show: record.show,
          isInherited,
        };
    made.element.dataset.kind = kind;
    return made;
  }

  function show() {
    const [own, inherited] = [editing.namesAt(within()), Object.keys(editing.inheritedAt(within()))];
    const spelled = (/** @type {string} */ name) => own.find((one) => fold(one) === fold(name)) ?? name;
    const names = [...new Set([...inherited.map(spelled), ...own])].filter(
      (name) => !only || only().map(fold).includes(fold(name)),
    );
    const isInherited = (/** @type {string} */ name) => names.indexOf(name) < inherited.length;
    for (const [name, old] of panels) {
      if (names.includes(name) && old.isInherited === isInherited(name)) continue;
      panels.delete(name);
      old.element.remove();
    }
    for (const [place, name] of names.entries()) {
      const one = panels.get(name) ?? panel(name, isInherited(name));
      panels.set(name, one);
      if (element.children[place] !== one.element) element.insertBefore(one.element, element.children[place] ?? null);
      one.show();
    }
  }

  const add = () => selectName(editing.add(within(), `new ${kind}`, {}));
  return { element, show, selectName, adder: button(`Add an ${kind}`, add, { icon: "plus", kind: "dashed" }) };
}

/**
 * @param {Editing} editing
 * @param {() => string[]} path Where it is in the roster, which a new name changes.
 * @param {(name: string) => unknown} onCopy
 * @returns {Sheet}
 */
export function creatureSheet(editing, path, onCopy) {
  const { system } = editing;
  const isCharacter = editing.isCharacter(tableAt(editing.roster, ...path()));
  const hasShortForm = isCharacter && system.creature.some(({ group }) => group === SHORT_FORM);
  const { side, like } = tableAt(editing.roster, ...path());
  const starters = Object.values(system.starter.creatures);
  // A monster is best shown as the starter's monsters are, and a hero as its heroes.
  const examples = starters.some((one) => one.side === side) ? starters.filter((one) => one.side === side) : starters;
  const attackExamples = starters.flatMap(({ attacks = {} }) => Object.values(attacks));
  const hasOwnLike = system.creature.some((field) => field.name === LIKE.name);
  const isFirst = (/** @type {Field} */ field) => (hasShortForm ? field.group === SHORT_FORM : field.name === "side");
  const fields = firstOf([...(hasOwnLike ? [] : [LIKE]), ...system.creature], isFirst);
  const own = recordForm(editing, {
    path,
    parts: ["attacks", "actions"],
    fields: withExamples(fields),
    foldOf(field) {
      if (field.name === "side" || field.name === "features" || (like && field.name === "count") || field.needed)
        return "";
      if (hasShortForm ? field.group === SHORT_FORM : field.group !== SHORT_FORM && isUsual(field, examples)) return "";
      if (field.name === "initiative" && !hasShortForm && !like) return "";
      if (field.state) return "How it starts a fight";
      if (field.group) return field.group === SHORT_FORM ? "Class, gear and spells" : field.group;
      if (field.common && FIELD_FIELDS.includes(field.name)) return ON_THE_FIELD;
      return field.common && TURN_FIELDS.includes(field.name) ? "Counters and tactics" : "More fields";
    },
  });
  const attacks = panelList(editing, "attack", {
    within: () => [...path(), "attacks"],
    fields: system.attack,
    foldOf: (field) => (isUsual(field, attackExamples) ? "" : limitsOr(field, field.group || "More fields")),
  });
  const actions = panelList(editing, "action", {
    within: () => [...path(), "actions"],
    fields: system.creature_action,
    foldOf: (field) => limitsOr(field, field.common && !field.long ? "" : "More fields"),
  });

  const features = featurePanels(editing, () => featuresOf(tableAt(editing.roster, ...path())));
  const featuresTitle = h("h2.label", "Features, shared with any other creature that lists them");
  const addFeature = button("Add a feature", () => featureDialog(editing, path()[1], features.selectName), {
    icon: "plus",
    kind: "dashed",
  });

  async function writeTactics() {
    const { tactics } = await call("/page/tactics", { body: { roster: editing.roster, creature: path()[1] } });
    editing.edit(`Tactics of ${path()[1]}`, { path: [...path(), "tactics"], value: tactics });
  }
  const tacticsButton = button("Start from Thwack’s own", writeTactics, { kind: "link" });
  const actionsTitle = h("h2.label", "Actions");
  const sideless = h(
    "p.needed",
    "Give it a side. With none it fights alone, and is not treated as a player’s character.",
  );

  const unplayed = h("ul.muted");
  const unplayedFold = folded("What Thwack does not play of it", unplayed);

  function show() {
    const left = [tableAt(editing.roster, ...path()).not_played ?? editing.inheritedAt(path()).not_played ?? []].flat();
    unplayedFold.hidden = !fill(
      unplayed,
      left.map((words) => h("li", prose(typed(words)))),
    ).firstChild;
    sideless.hidden = Boolean(tableAt(editing.roster, ...path()).side ?? editing.inheritedAt(path()).side);
    for (const part of [top, own, attacks, actions, features]) part.show();
    featuresTitle.hidden = !features.element.firstChild;
    actionsTitle.hidden = !actions.element.firstChild;
    const about = own.cellOf("tactics")?.querySelector(".about");
    if (about && !about.contains(tacticsButton)) about.append(tacticsButton);
  }

  const top = recordTop(editing, "creature", { path, onCopy });
  const element = h(
    "div.stack",
    h("section.panel.stack", top.element, sideless, own.element, unplayedFold),
    [h("h2.label", "Attacks"), attacks.element, actionsTitle, actions.element, featuresTitle, features.element],
    h("div.adders", attacks.adder, actions.adder, addFeature),
  );
  actions.adder.title = "Several attacks at once, a heal or a buff";
  return { element, show };
}

/** @type {(editing: Editing) => Sheet} */
export function effectsSheet(editing) {
  const effects = panelList(editing, "effect", {
    within: () => ["effects"],
    fields: effectFields(editing, ["add"]),
    foldOf: (field) =>
      ["add", "set", "lasts", "ends"].includes(field.name)
        ? ""
        : AT_A_MOMENT.includes(field.name)
          ? "At a moment"
          : limitsOr(field, "More fields"),
  });
  const about = h(
    "section.panel.stack",
    h("h2", "Effects"),
    h(
      "p.muted",
      "An effect changes whoever bears it, often for a time. An attack inflicts one, and an action grants one.",
    ),
    h("small", `Already in this system: ${editing.system.effects.map(titled).join(", ")}.`),
  );
  return { element: h("div.stack", about, effects.element, effects.adder), show: effects.show };
}

/** @type {(editing: Editing) => Sheet} */
export function featuresSheet(editing) {
  const features = featurePanels(editing);
  const about =
    "A feature is something that a creature always has: a bonus in some case, or a reaction. List it under that creature’s Features.";
  const add = button("Add a feature", () => featureDialog(editing, undefined, features.selectName), {
    icon: "plus",
    kind: "dashed",
  });
  return {
    element: h("div.stack", h("section.panel.stack", h("h2", "Features"), h("p.muted", about)), features.element, add),
    show: features.show,
  };
}

/** @type {(editing: Editing) => Sheet} */
export function houseSheet(editing) {
  const { house } = editing.system;
  const record = recordForm(editing, { path: () => ["house"], fields: house, foldOf: () => "" });
  const element = fill(
    h("section.panel.stack"),
    h("h2", "House rules"),
    record.element,
    !house.length && h("p.muted", "This system has none."),
  );
  return { element, show: record.show };
}

/** @type {(editing: Editing) => Sheet} */
export function fieldSheet(editing) {
  const record = recordForm(editing, { path: () => ["field"], fields: editing.system.field, foldOf: () => "" });
  const about = "Where the lab fights this roster’s battles. A distance, in the game’s unit, replaces the setting’s.";
  const element = h("section.panel.stack", h("h2", "The field"), h("p.muted", about), record.element);
  return { element, show: record.show };
}
