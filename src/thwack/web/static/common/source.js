// One source for each fact. A screen follows a source and keeps only the user's own choices, never a copy of its data.

/** @template Value */
export class Source {
  #value;
  #changes = new EventTarget();

  /** @param {Value} value */
  constructor(value) {
    this.#value = value;
  }

  get value() {
    return this.#value;
  }

  /** @param {Value} value */
  set(value) {
    this.#value = value;
    this.#changes.dispatchEvent(new Event("change"));
  }

  /**
   * Call `show` now, and after each change until `signal` is aborted.
   * @param {(value: Value) => unknown} show
   * @param {AbortSignal} [signal]
   */
  follow(show, signal) {
    this.#changes.addEventListener("change", () => show(this.#value), { signal });
    show(this.#value);
  }
}

/**
 * What the user chose if it is still on offer, and otherwise the first that is.
 * @template Choice
 * @param {unknown} chosen
 * @param {Choice[]} offered
 */
export const stillOffered = (chosen, offered) => offered.find((one) => one === chosen) ?? offered[0];
