// Who attacks whom with what. The attacker follows the turn, and each remembers its last attack and targets.

export class Aim extends EventTarget {
  attacker = null;
  using = null;
  targets = [];
  #view;
  #habits = new Map();
  #chosenWhileOut = new Set();

  /** Keep the choices that still make sense in this state of the fight. */
  follow(view) {
    const passed = view.turn !== this.#view?.turn || view.round !== this.#view.round;
    this.#view = view;
    const canAttack = (name) => view.cards[name].attacks.length && !view.cards[name].out;
    const first = [view.turn, ...view.order].find((name) => name !== null && canAttack(name)) ?? view.turn;
    if (passed || !view.order.includes(this.attacker))
      this.chooseAttacker(passed && this.attacker !== null ? view.turn : first);
    else this.#settle();
  }

  chooseAttacker(name) {
    this.attacker = name;
    Object.assign(this, this.#habits.get(name) ?? { using: null, targets: [] });
    this.#settle();
  }

  chooseAttack(name) {
    this.using = name;
    this.#settle();
  }

  /** Aim at this one alone or, with `also`, add it to the targets or take it out of them. */
  chooseTarget(name, { also } = {}) {
    const others = this.targets.filter((one) => one !== name);
    this.targets = !also ? [name] : others.length < this.targets.length ? others : [...others, name];
    this.#chosenWhileOut = new Set(this.targets.filter((one) => this.#view.cards[one].out));
    this.#settle();
  }

  #settle() {
    const { order, cards, templates } = this.#view;
    const { attacks = [], side } = this.attacker === null ? {} : cards[this.attacker];
    if (!attacks.includes(this.using)) this.using = attacks[0] ?? null;
    this.targets = this.targets.filter(
      (name) => order.includes(name) && (!cards[name].out || this.#chosenWhileOut.has(name)),
    );
    if (!this.targets.length) {
      const isFoe = (name) => name !== this.attacker && (!side || cards[name].side !== side) && !cards[name].out;
      // A roster tends to list the plainest foe first, while initiative may put one first that cannot be hurt.
      const foe = [...templates.filter((name) => Object.hasOwn(cards, name)), ...order].find(isFoe);
      this.targets = foe === undefined ? [] : [foe];
    }
    this.#habits.set(this.attacker, { using: this.using, targets: this.targets });
    this.dispatchEvent(new Event("change"));
  }
}
