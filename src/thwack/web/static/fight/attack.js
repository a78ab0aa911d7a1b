// The attack panel: choose, see the odds, then roll.

import { showBlocks } from "../charts/blocks.js";
import { debounced, fill, h, spoken } from "../common/dom.js";
import { fieldGrid, showRefusal, typed } from "../common/fields.js";
import { at, call, latestOnly } from "../common/server.js";
import { folded, form, labelled, select, submit } from "../common/widgets.js";
import { diceBoxes } from "./dice.js";

export function attackPanel(table, aim, signal) {
  const [pickers, odds, trouble, grid, changed] = [
    h("div.pickers"),
    h("div.odds"),
    h("div"),
    h("div"),
    h("span.changed"),
  ];
  const options = folded(["Options for this attack", changed], grid);
  const dice = diceBoxes(table.system);
  const asking = latestOnly(signal);
  let [changes, chosen, declared, rolling] = [{}, null, null, false];

  const question = () => ({ attacker: aim.attacker, using: aim.using, targets: aim.targets, set: changes });
  const ready = () => aim.using !== null && aim.targets.length > 0;

  function showPickers() {
    const { order, cards } = table.view;
    const names = order.map((name) => [name, cards[name].out ? `${name} (out)` : name]);
    const attacks = (aim.attacker === null ? [] : cards[aim.attacker].attacks).map((name) => [name, name]);
    const several = aim.targets.length !== 1 && ["", aim.targets.length ? `${aim.targets.length} targets` : "Choose…"];
    const picker = (label, ...rest) => labelled(label, select(...rest, { "data-focus": label, "aria-label": label }));
    fill(
      pickers,
      picker("Attacker", names, aim.attacker, (name) => aim.chooseAttacker(name)),
      picker("Attack", attacks, aim.using, (name) => aim.chooseAttack(name)),
      picker(
        "Target",
        several ? [several, ...names] : names,
        several ? "" : aim.targets[0],
        (name) => name && aim.chooseTarget(name),
      ),
    );
  }

  function setChanges(wanted) {
    changes = wanted;
    fill(
      changed,
      Object.entries(changes)
        .map(([name, value]) => `${spoken(name)}: ${typed(value)}`)
        .join(", "),
    );
  }

  async function showOptions() {
    const { attacker, using } = aim;
    const attack = using === null ? {} : (await table.sheet(attacker)).attacks[using];
    const wanted = JSON.stringify([attacker, using, attack]);
    if (attacker !== aim.attacker || using !== aim.using || wanted === declared) return;
    declared = wanted;
    function onChange(name, value) {
      const { [name]: _, ...others } = changes;
      const wanted = value ?? table.system.attack.find((field) => field.name === name).default ?? null;
      setChanges(typed(wanted) === typed(attack[name]) ? others : { ...others, [name]: wanted });
      weighSoon();
    }
    fill(grid, fieldGrid(table.system.attack, { ...attack, ...changes }, onChange, { terse: true }));
  }

  async function weigh() {
    const signal = asking.next();
    roll.disabled = !ready();
    if (!ready()) {
      const words =
        aim.attacker === null
          ? "Add a creature to begin."
          : aim.using === null
            ? `${aim.attacker} has no attacks.`
            : "No foe is left standing. Choose any target to go on.";
      return (fill(odds, h("p.muted", words)), showRefusal(grid, trouble));
    }
    odds.ariaBusy = true;
    try {
      const preview = await call(at`/page/fights/${table.view.id}/preview`, { body: question(), signal });
      fill(odds, showBlocks(preview.blocks, { height: 150 }));
      dice.show(preview.rolls, aim.targets);
      showRefusal(grid, trouble);
    } catch (problem) {
      if (signal.aborted) return;
      fill(odds);
      showRefusal(grid, trouble, problem);
    }
    odds.ariaBusy = false;
  }
  const weighSoon = debounced(150, weigh);

  async function attack() {
    if (rolling || !ready()) return;
    rolling = true;
    try {
      await table.act("attack", () => ({ ...question(), ...dice.values() }));
      dice.clear();
      if (Object.keys(changes).length) startAfresh();
      element.dispatchEvent(new Event("rolled"));
    } catch (problem) {
      if (problem.status === 409) throw problem;
      showRefusal(grid, trouble, problem);
    } finally {
      rolling = false;
    }
  }

  /** Options last for one attack, so that none is applied unseen to the next. */
  function startAfresh() {
    declared = null;
    setChanges({});
    showOptions();
    weigh();
  }

  aim.addEventListener("change", () => {
    showPickers();
    const now = JSON.stringify([aim.attacker, aim.using]);
    if (now !== chosen) ((chosen = now), setChanges({}), dice.clear());
    showOptions();
    weigh();
  });

  // The second half of a double click is not a second attack.
  const roll = submit("Roll", {
    icon: "die",
    key: "R",
    onclick: (event) => event.detail > 1 && event.preventDefault(),
  });
  const element = form("form.panel.attack", attack, pickers, odds, options, dice.element, h("div.go", trouble, roll));
  for (const fold of [options, dice.element]) {
    fold.addEventListener("toggle", () => fold.open && fold.scrollIntoView({ block: "nearest", behavior: "smooth" }));
  }
  element.ariaLabel = "Attack";
  return { element, attack, typeDice: dice.focus };
}
