// The attack panel: choose an attack or action and its targets, then roll it or type what was called out.

import { debounced, fill, h, spoken } from "../common/dom.js";
import { showRefusal } from "../common/fields.js";
import { queue } from "../common/queue.js";
import { at, call, latestOnly, Problem, STALE } from "../common/server.js";
import { button, form, labelled, problemLine, select, submit } from "../common/widgets.js";
import { callsTotals, commandFor } from "./calls.js";
import { attackOptions, callLine } from "./attack-options.js";
import { oddsView } from "./odds.js";
import { entryAims, isFoe, leftOfTurn, limitsOf, slotChoice } from "./offers.js";
import { diceChip } from "./settings.js";

/** @import { Aim } from "./aim.js" */
/** @import { MastersView } from "./shapes.js" */
/** @import { Table } from "./table.js" */
/** @typedef {{text: string, meaning: string}} Typed What was called, and what a lone number then meant. */

const MOST_TO_PRESS = 8;

/** Whether an action of the game master's does. @param {MastersView} view */
const waitsForRoll = ({ questions = [] }) => questions.some(({ kind, by }) => kind === "roll" && !by);

/**
 * @param {Table} table
 * @param {Aim} aim
 * @param {AbortSignal} signal
 */
export function attackPanel(table, aim, signal) {
  const [left, pickers, slotHolder, about, trouble] = [
    h("div.turn-left"),
    h("div.pickers"),
    h("div"),
    h("p.about-offer"),
    h("div"),
  ];
  /** Apart from `trouble`, which each new question of odds clears. */
  const reminder = h("div");
  const options = attackOptions(table, aim, () => (aim.keep(), weighSoon()));
  const line = callLine(table, aim, () => {
    if (callsTotals(line.read())) aim.keep();
    showButton();
    fill(trouble);
    fill(reminder);
  });
  const odds = oddsView(table, (problem) => showRefusal(options.element, trouble, problem), signal);
  const [aims, advising] = [entryAims(weigh), latestOnly(signal)];
  let [chosen, slotsShown, advised, shownTurn, shownMeaning] = ["", "", "", "", ""];
  /** What changed while a call was being typed. */
  let doubt = /** @type {"" | "turn" | "action"} */ ("");
  /** What a lone number is taken for: an amount to heal, a total to hit, or damage. */
  const meaning = () => (!aim.single?.attacks ? "healing" : aim.single.rolls_to_hit ? "to hit" : "damage");
  /** Whether the last attack of this turn was called out. */
  let hasCalled = false;
  let slot = slotChoice(undefined);
  const changes = () => ({ ...options.values(), ...slot.changes() });

  /** Why there is nothing to roll, if there is not. */
  function obstacle() {
    if (aim.attacker === null) return "Add a creature to begin.";
    if (table.view.cards[aim.attacker].out) return `${aim.attacker} is out, and cannot attack. Go on to the next turn.`;
    if (!aim.offer) return `${aim.attacker} has no attacks.`;
  }

  function weigh() {
    const { attacker, rolled: offer, targets } = aim;
    const { view } = table;
    if (attacker === null || !offer || obstacle()) return odds.say(obstacle());
    if (offer.attacks && targets.length)
      return odds.weigh({ attacker, using: offer.name, ...aims.split(), set: changes() }, offer === aim.offer);
    if (targets.length) return odds.say(`It is for ${targets.join(", ")}.`);
    const likely = view.order.filter(
      (name) => isFoe(view, attacker, name) === offer.attacks && !(offer.attacks && view.cards[name].out),
    );
    const short = offer.targets === 1 && likely.length <= MOST_TO_PRESS;
    odds.say(
      offer.targets > 1 ? "Click the card of each creature that it is for." : "On whom? Click a card.",
      short &&
        h(
          "div.buttons.likely",
          likely.map((name) => button(name, () => aim.pick(name, false))),
        ),
    );
  }
  const weighSoon = debounced(150, weigh);

  /** Where the user has not chosen, offer the attack that is best against this target. */
  async function advise() {
    const body = { attacker: aim.attacker, target: aim.targets[0] };
    const wanted = JSON.stringify([body, aim.isGuess, aim.offers.map(({ left }) => left)]);
    if (wanted === advised) return;
    advised = wanted;
    const until = advising.next();
    if (!aim.isGuess || !body.target || obstacle()) return;
    const advice = call(at`/page/fights/${table.view.id}/usual-attack`, { body, signal: until });
    const { using } = await advice.catch(() => ({ using: null })); // The first guess stands, and its odds say why.
    if (!until.aborted) aim.suggest(using);
  }

  function showButton() {
    const { offer } = aim;
    const verb = callsTotals(line.read()) ? "Enter" : offer?.attacks === false ? "Use" : "Roll";
    roll.disabled = Boolean(obstacle());
    roll.ariaLabel = verb + (offer?.available === false ? " anyway" : "");
    fill(/** @type {Element} */ (roll.querySelector("span")), roll.ariaLabel);
  }

  function show() {
    const { attacker, offer, rolled, targets } = aim;
    const now = JSON.stringify([attacker, offer?.name]);
    if (now !== chosen) ((chosen = now), options.clear());
    const hasPassed = shownTurn !== String(table.view.turn);
    if (hasPassed || shownMeaning !== meaning()) {
      // Emptied under the fingers, it would leave the end of a number to be sent.
      if (document.activeElement !== line.box) line.box.value = "";
      doubt = !line.box.value ? "" : hasPassed ? "turn" : doubt || "action";
      [shownTurn, shownMeaning, hasCalled] = [String(table.view.turn), meaning(), hasCalled && !hasPassed];
      if (hasPassed) fill(reminder);
    }
    if (slotsShown !== now + JSON.stringify(offer?.slots)) {
      [slotsShown, slot] = [now + JSON.stringify(offer?.slots), slotChoice(offer, weigh)];
      fill(slotHolder, slot.element);
    }
    fill(left, leftOfTurn(table.view.creatures[attacker ?? ""]?.left, aim.offers), legendButtons(aim));
    fill(pickers, pickersFor(table, aim));
    const remarks = [
      targets.length > 1 && `On ${targets.join(", ")}`,
      rolled !== offer && `Next: ${rolled?.name}`,
      offer && limitsOf(offer),
      offer?.notes,
    ];
    fill(about, remarks.filter(Boolean).join(" · "));
    aims.show(rolled, targets);
    options.element.hidden = !offer?.attacks;
    line.show();
    showButton();
    options.show();
    weigh();
    advise();
  }

  /** The command for what is on screen. It throws if that is unfinished. @param {Typed} typed */
  function command(typed) {
    const { text } = typed;
    const said = line.element.hidden ? { amounts: [] } : line.read(text);
    const offer = callsTotals(said) && !said.each ? aim.single : aim.rolled;
    const refuse = (/** @type {string} */ error) => new Problem({ error });
    if (text && typed.meaning !== meaning()) throw refuse(`“${text}” was typed for another action, and is not used.`);
    if (said.problem || !offer) throw refuse(said.problem ?? String(obstacle()));
    if (text && doubt) {
      const [change, now] = doubt === "turn" ? ["turn has passed", aim.attacker] : ["action has changed", offer.name];
      doubt = "";
      throw refuse(`The ${change}. If that is for ${now}, press Enter again.`);
    }
    let [targets, aimed] = said.target
      ? [[said.target], [said.target]]
      : [aim.targets, offer === aim.rolled ? aims.aimed() : aim.targets];
    if (said.each?.some(({ target }) => target)) {
      if (offer.entries.length < 2)
        throw refuse(`Click the cards of the targets of ${offer.name}, and call only totals.`);
      const picked = aims.split().targets;
      targets = said.each.map(({ target }, place) => target ?? picked[place] ?? picked[0] ?? "");
      aimed = targets.map((name, place) => `${offer.entries[place] ?? offer.entries.at(-1)}:${name}`);
    }
    if (!targets.length || targets.includes("")) throw refuse("Choose whom it is for first: click a card.");
    if (offer !== aim.rolled && targets.length > 1) throw refuse("A call is for one attack, so choose one target.");
    if (said.toHit !== undefined && offer.entries.length > 1)
      throw refuse(`${offer.name} makes its attacks together. Call each, with ; between them.`);
    const body = {
      name: String(aim.attacker),
      action: offer.name,
      targets: aimed,
      set: changes(),
      override: !offer.available,
      ...commandFor(said, !offer.attacks),
    };
    return { body, offer, targets, typed };
  }

  /** An attack that waits for dice keeps what was chosen for it, in case it is cancelled. */
  let waiting = /** @type {{sent: ReturnType<typeof command>, revision: number} | null} */ (null);

  const inOrder = queue();
  let underWay = 0;

  /** A call leaves its box at once, as the next may be typed before this one is done. @param {{ask?: boolean}} how */
  function use(how = {}) {
    const text = line.box.value.trim();
    if (obstacle() || element.hidden || (underWay && !text)) return;
    [line.box.value, hasCalled] = ["", Boolean(text)];
    fill(reminder);
    const typed = { text, meaning: meaning() };
    underWay++;
    inOrder(() => send(typed, how)).finally(() => underWay--);
  }

  /** @param {Typed} typed */
  function giveBack(typed) {
    if (typed.meaning !== meaning()) return;
    line.box.value = [line.box.value, typed.text].filter(Boolean).join("; ");
    line.show();
    showButton();
  }

  /** @type {(typed: Typed, how: {ask?: boolean}) => Promise<void>} */
  async function send(typed, how) {
    try {
      if (waiting) throw new Problem({ error: "The last action still waits for a roll. Answer that, or cancel it." });
      let sent = /** @type {ReturnType<typeof command> | undefined} */ (undefined);
      const { played } = await table.send("do", () => (sent = command(typed)).body, how);
      if (sent && played) finish(sent);
      else if (sent && waitsForRoll(table.view)) waiting = { sent, revision: table.view.revision };
    } catch (problem) {
      giveBack(typed);
      // A prompt would cover the panel, so then it is said in a notice.
      if (!(problem instanceof Problem) || problem.status === STALE || waiting) throw problem;
      showRefusal(options.element, trouble, problem);
      trouble.scrollIntoView({ block: "nearest" });
    }
  }

  table.follow((view) => {
    if (!waiting || !view || waitsForRoll(view)) return;
    const { sent, revision } = waiting;
    waiting = null;
    const isDone = view.revision !== revision && view.entries.at(-1)?.actor === sent.body.name;
    queueMicrotask(() => (isDone ? finish(sent) : giveBack(sent.typed)));
  }, signal);

  /** Options last for one attack, so that none is applied unseen to the next. @param {ReturnType<typeof command>} sent */
  function finish({ body, offer, targets, typed: { text } }) {
    const left = table.view.creatures[body.name]?.left;
    const callsAgain = line.box.value || (text && left && !left.action && left.attacks > 0);
    // Unless another attack is to be called, the next key is meant for the fight.
    if (callsAgain) line.box.focus();
    else if (element.contains(document.activeElement) && document.activeElement instanceof HTMLInputElement)
      document.activeElement.blur();
    doubt = "";
    options.clear();
    aim.used(body.name, offer, targets);
    element.dispatchEvent(new Event("rolled"));
  }

  const roll = submit("Roll", { icon: "die", key: "R ↵" });
  const go = h("div.go", h("div.chips", diceChip(signal)), roll);
  const parts = [
    left,
    pickers,
    slotHolder,
    about,
    aims.element,
    line.element,
    reminder,
    trouble,
    options.element,
    odds.element,
    go,
  ];
  const element = form("form.panel.attack", use, parts);
  // The box keeps the keyboard for the next call, so a doubled Enter would roll that attack and end the offers of this.
  line.box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || line.box.value.trim() || !hasCalled) return;
    event.preventDefault();
    fill(reminder, problemLine("Type the next call. Press Roll to have Thwack roll it."));
  });
  element.ariaLabel = "Attack";
  aim.addEventListener("change", show);
  // A call may be typed before its target is clicked, and Enter must then still send it.
  aim.addEventListener("pick", () => line.box.value && line.box.focus({ preventScroll: true }));
  /** Take the keyboard for a call. Returns whether there is a box for one. */
  const focus = () => (line.box.focus(), document.activeElement === line.box);
  return { element, use, focus };
}

/** A reminder, as a game master easily forgets them. @param {Aim} aim */
const legendButtons = (aim) =>
  aim.legends.map(({ name, offer }) =>
    button(`Legendary action: ${name}`, () => (aim.chooseAttacker(name), aim.chooseAttack(offer.name)), {
      kind: "link",
    }),
  );

/** @type {(table: Table, aim: Aim) => HTMLElement[]} */
function pickersFor({ view: { order, cards } }, aim) {
  const names = order.map((name) => [name, cards[name].out ? `${name} (out)` : name]);
  const offers = aim.offers.map((offer) => [
    offer.name,
    [spoken(offer.name), limitsOf(offer)].filter(Boolean).join(" · "),
  ]);
  /** @type {Map<string, string[]>} Each side's standing creatures. Its key starts with a space, as no name does. */
  const standing = new Map();
  for (const name of order.filter((one) => cards[one].side && !cards[one].out)) {
    const key = ` ${cards[name].side}`;
    if (!standing.get(key)?.push(name)) standing.set(key, [name]);
  }
  const sides = [...standing].filter(([, members]) => members.length > 1).map(([key]) => [key, `All of${key}`]);
  const count = aim.targets.length;
  const several = count === 1 ? [] : [["", count ? `${count} targets` : "Choose…"]];

  /** @type {(label: string, options: string[][], value: unknown, onChange: (value: string) => unknown) => HTMLElement} */
  const picker = (label, ...rest) => labelled(label, select(...rest, { "data-focus": label, "aria-label": label }));
  return [
    picker("Attacker", names, aim.attacker, (name) => aim.chooseAttacker(name)),
    picker("Attack", offers, aim.offer?.name, (name) => aim.chooseAttack(name)),
    picker(
      "Target",
      [...several, ...names, ...sides],
      count === 1 ? aim.targets[0] : "",
      (key) => key && aim.chooseTargets(standing.get(key) ?? [key]),
    ),
  ];
}
