// The attack panel: choose, see the odds, then roll.

import { showBlocks } from "../charts/blocks.js";
import { debounced, fill, h, spoken } from "../common/dom.js";
import { fieldGrid, orDefault, showRefusal, typed } from "../common/fields.js";
import { at, call, latestOnly } from "../common/server.js";
import { folded, form, labelled, pairs, select, submit } from "../common/widgets.js";
import { diceBoxes } from "./dice.js";

export function attackPanel(table, aim, signal) {
  const [pickers, odds, trouble, grid, changed] = [
    h("div.pickers"),
    h("div.odds"),
    h("div"),
    h("div"),
    h("span.changed"),
  ];
  const outlook = h("div.outlook");
  const options = folded(["Options for this attack", changed], grid);
  const dice = diceBoxes(table.system);
  const asking = latestOnly(signal);
  let [changes, chosen, declared, rolling] = [{}, null, null, false];

  const question = () => ({ attacker: aim.attacker, using: aim.using, targets: aim.targets, set: changes });
  const ask = (what, signal) => call(at`/page/fights/${table.view.id}/${what}`, { body: question(), signal });

  /** Why there is nothing to roll, if there is not. */
  function obstacle() {
    if (aim.attacker === null) return "Add a creature to begin.";
    if (table.view.cards[aim.attacker].out) return `${aim.attacker} is out, and cannot attack. Go on to the next turn.`;
    if (aim.using === null) return `${aim.attacker} has no attacks.`;
    if (!aim.targets.length) return "No foe is left standing. Choose any target to go on.";
  }

  function showPickers() {
    const { order, cards } = table.view;
    const names = order.map((name) => [name, cards[name].out ? `${name} (out)` : name]);
    const attacks = pairs(aim.attacker === null ? [] : cards[aim.attacker].attacks);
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
      const wanted = orDefault(table.system.attack, name, value);
      setChanges(typed(wanted) === typed(attack[name]) ? others : { ...others, [name]: wanted });
      weighSoon();
    }
    fill(grid, fieldGrid(table.system.attack, { ...attack, ...changes }, onChange, { terse: true }));
  }

  async function weigh() {
    const signal = asking.next();
    roll.disabled = Boolean(obstacle());
    odds.ariaBusy = !roll.disabled;
    if (roll.disabled) return (fill(odds, h("p.muted", obstacle())), showRefusal(grid, trouble));
    try {
      const preview = await ask("preview", signal);
      const [main, ...others] = showBlocks(preview.blocks, { height: 150 });
      fill(odds, main, outlook, others);
      dice.show(preview.rolls, aim.targets);
      showRefusal(grid, trouble);
      showOutlook(signal);
    } catch (problem) {
      if (signal.aborted) return;
      fill(odds);
      showRefusal(grid, trouble, problem);
    }
    odds.ariaBusy = false;
  }

  /** This comes after the rest, as it can take seconds against thousands of hit points. */
  async function showOutlook(signal) {
    outlook.ariaBusy = true;
    const lines = await ask("outlooks", signal).catch((problem) => [problem.message]);
    if (signal.aborted) return;
    fill(
      outlook,
      lines.map((line) => h("p", line)),
    );
    outlook.ariaBusy = false;
  }
  const weighSoon = debounced(150, weigh);

  async function attack() {
    if (rolling || obstacle()) return;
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
