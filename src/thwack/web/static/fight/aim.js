// Who uses what on whom. The attacker follows the turn. A target is only ever one that the user chose: now, or for this
// attacker's last attack. The one exception is a foe that stands alone.

import { isFoe, takesSeveral } from "./offers.js";

/** @import { MastersView, Offer } from "./shapes.js" */
/** @typedef {{using: string | null, isChosen: boolean, lastFoe?: string}} Habit */

/** A "change" event follows each change, and then a "pick" event if the user chose a target. */
export class Aim extends EventTarget {
  attacker = /** @type {string | null} */ (null);
  /** Those that the user has picked since the last action. @type {string[]} */
  picked = [];
  #view = /** @type {MastersView} */ ({});
  /** The last use on several, and how many actions it made. @type {{attacker: string, using: string, targets: string[], undoable?: number} | undefined} */
  #lastArea;

  /** @param {Map<string | null, Habit>} habits Each attacker's last choices. */
  constructor(habits = new Map()) {
    super();
    this.habits = habits;
  }

  get offers() {
    return this.attacker === null ? [] : this.#view.cards[this.attacker].offers.filter(({ part }) => !part);
  }

  /** @returns {Offer | undefined} */
  get offer() {
    return this.offers.find(({ name }) => name === this.#habit.using);
  }

  get targets() {
    const { attacker, offer, picked } = this;
    if (attacker === null || offer?.only_self) return attacker === null ? [] : [attacker];
    if (picked.length || !offer?.attacks || offer.targets > 1) return picked;
    const { order, cards } = this.#view;
    const standing = order.filter((name) => isFoe(this.#view, attacker, name) && !cards[name].out);
    const last = standing.filter((name) => name === this.#habit.lastFoe);
    return last.length ? last : standing.length === 1 && !cards[standing[0]].unseen ? standing : [];
  }

  /** Whether the attack is only Thwack's guess, and there is another that it might have been. */
  get isGuess() {
    return !this.#habit.isChosen && this.offers.filter(({ attacks, cost }) => attacks && cost === "action").length > 1;
  }

  /** The one attack that a called total is for. For a multiattack, that is the next of its attacks. */
  get single() {
    const { attacker, offer } = this;
    if (attacker === null || !offer || offer.entries.length < 2 || offer.left || offer.cost !== "action") return offer;
    const next = this.#view.cards[attacker].next_attack ?? "";
    const name = offer.entries.includes(next) ? next : offer.entries[0];
    return this.offers.find((one) => one.name === name) ?? offer;
  }

  /** What Roll uses: once an action of several attacks has been begun, the rest come one at a time. */
  get rolled() {
    const left = this.#view.creatures[this.attacker ?? ""]?.left;
    return left && !left.action && left.attacks > 0 ? this.single : this.offer;
  }

  /** Others who could use a legendary action now, each with the first that it has. */
  get legends() {
    const { order, cards, turn } = this.#view;
    return order.flatMap((name) => {
      const offer = cards[name].offers.find(({ cost, available }) => cost === "legendary" && available);
      return offer && name !== turn && name !== this.attacker && !cards[name].out ? [{ name, offer }] : [];
    });
  }

  /** Keep the choices that still make sense in this state of the fight. @param {MastersView} view */
  follow(view) {
    const [before, passed] = [this.#view, view.turn !== this.#view.turn || view.round !== this.#view.round];
    this.#view = view;
    if (passed || !view.order.includes(/** @type {string} */ (this.attacker)))
      [this.attacker, this.picked] = [view.turn, []];
    const hasFallen = (/** @type {string} */ name) => view.cards[name].out && !before.cards[name].out;
    const area = this.#lastArea;
    if (area && view.undoable !== area.undoable) {
      // One that is undone at once is to be made again, on those who were chosen for it.
      if (view.redoable && view.undoable === Number(area.undoable) - 1 && view.order.includes(area.attacker)) {
        [this.attacker, this.picked] = [area.attacker, area.targets];
        Object.assign(this.#habit, { using: area.using, isChosen: true });
      }
      this.#lastArea = undefined;
    }
    this.picked = this.picked.filter((name) => view.order.includes(name) && !hasFallen(name));
    this.#settle();
  }

  /** @param {string} name */
  chooseAttacker(name) {
    [this.attacker, this.picked] = [name, []];
    this.#settle();
  }

  /** @param {string} name */
  chooseAttack(name) {
    const before = this.offer;
    Object.assign(this.#habit, { using: name, isChosen: true });
    const { attacker, offer, picked } = this;
    if (offer && before && attacker !== null) {
      // Each click for an area adds or drops one, so it must start from nobody. Several picked by hand are meant for it.
      const isLeftOver = offer.targets > 1 ? picked.length === 1 : before.targets > 1 && picked.length > 1;
      const suits = (/** @type {string} */ one) =>
        offer.attacks === before.attacks || offer.attacks === isFoe(this.#view, attacker, one);
      this.picked = isLeftOver ? [] : picked.filter(suits);
    }
    this.#settle();
  }

  /** A better guess than the first. It never replaces what the user chose. @param {string | null} name */
  suggest(name) {
    const offer = this.offers.find((one) => one.name === name);
    if (!this.isGuess || !offer || offer === this.offer || offer.targets > 1) return;
    this.#habit.using = name;
    this.#settle();
  }

  /** The user has begun to fill something in for this attack, so it must not change under their hands. */
  keep() {
    this.#habit.isChosen = true;
  }

  /** @param {string[]} names */
  chooseTargets(names) {
    this.picked = names;
    this.#settle();
    if (names.length) this.dispatchEvent(new Event("pick"));
  }

  /**
   * Aim at this one alone. With `also`, or for an area, add it to those picked or take it out of them.
   * @type {(name: string, also: boolean) => void}
   */
  pick = (name, also) => {
    const others = this.picked.filter((one) => one !== name);
    if (!also && !(Number(this.offer?.targets) > 1)) this.chooseTargets([name]);
    else this.chooseTargets(others.length < this.picked.length ? others : [...others, name]);
  };

  /** Those picked, for something other than the attack. They are then no longer its targets. */
  take() {
    const names = this.picked.length ? this.picked : this.offer?.attacks ? this.targets : [];
    this.chooseTargets([]);
    return names;
  }

  /**
   * A use leaves nobody picked. After one that helps or runs out, its user is back at its usual attack, and after one
   * out of turn the attacker is again whoever's turn it is.
   * @type {(attacker: string, offer: Offer, targets: string[]) => void}
   */
  used(attacker, offer, targets) {
    const habit = this.habits.get(attacker) ?? this.#habit;
    if (offer.targets > 1) this.#lastArea = { attacker, using: offer.name, targets, undoable: this.#view.undoable };
    if (offer.attacks && offer.targets === 1) habit.lastFoe = new Set(targets).size === 1 ? targets[0] : undefined;
    if (!isUsual(offer) && habit.using === offer.name) Object.assign(habit, { using: null, isChosen: false });
    if (this.attacker === attacker) [this.attacker, this.picked] = [this.#view.turn ?? attacker, []];
    this.#settle();
  }

  get #habit() {
    const habit = this.habits.get(this.attacker) ?? { using: null, isChosen: false };
    this.habits.set(this.attacker, habit);
    return habit;
  }

  #settle() {
    const { offers } = this;
    if (!this.offer) {
      const usual = offers.filter((one) => isUsual(one) && one.targets === 1);
      const first = usual.find(takesSeveral) ?? usual[0] ?? offers.find((one) => one.attacks);
      this.#habit.using = (first ?? offers[0])?.name ?? null;
    }
    this.dispatchEvent(new Event("change"));
  }
}

/** Whether it is an attack that can be made every turn. @param {Offer} offer */
const isUsual = ({ attacks, cost, left, available }) => attacks && cost === "action" && available && !left;
