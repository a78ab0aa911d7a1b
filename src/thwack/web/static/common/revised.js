// A source that the server holds, such as a fight. Each action names the revision that its user was looking at, and the
// server refuses it if things have moved on. So an action that is sent twice, or late, can do no harm.

import { queue } from "./queue.js";
import { Problem, STALE } from "./server.js";
import { Source } from "./source.js";

/** @typedef {{id: string, revision: number}} Stamp */
/** @typedef {<Done extends {revision: number}>(send: (seen: Stamp) => Promise<Done>) => Promise<Done>} Act */

/**
 * @template {Stamp} View
 * @extends {Source<View | null>}
 */
export class Revised extends Source {
  #read;
  #inOrder = queue();
  /** How many changes this page has seen that it did not make. */
  #othersChanges = 0;

  /** @param {() => Promise<View | null>} read */
  constructor(read) {
    super(null);
    this.#read = read;
  }

  refresh = () => this.#inOrder(() => this.#update(this.value));

  /** Catch up with a live event, unless it is what this page already shows. @param {Stamp | null} news */
  hear = (news) => this.#inOrder(async () => void (this.#shows(news) || (await this.#update(this.value))));

  /**
   * Act on what is on screen. Quick presses follow from each other, but not from someone else's change.
   * @type {Act}
   */
  act = (send) => {
    const [seen, othersChanges] = [this.#stamp(), this.#othersChanges];
    return this.#inOrder(() => this.#send(send, othersChanges === this.#othersChanges ? this.#stamp() : seen));
  };

  /**
   * For a dialog, as it opens: an `act` that is refused once anything else has made a change, on this page or another.
   * @returns {Act}
   */
  asSeen() {
    let seen = this.#stamp();
    return (send) =>
      this.#inOrder(async () => {
        const done = await this.#send(send, seen);
        seen = { id: seen.id, revision: done.revision };
        return done;
      });
  }

  #stamp() {
    if (!this.value) throw new Error("There is nothing to act on.");
    return { id: this.value.id, revision: this.value.revision };
  }

  /** @param {Stamp | null} stamp */
  #shows = (stamp) => stamp?.id === this.value?.id && stamp?.revision === this.value?.revision;

  /**
   * @template {{revision: number}} Done
   * @param {(seen: Stamp) => Promise<Done>} send
   * @param {Stamp} seen
   */
  async #send(send, seen) {
    const done = await send(seen).catch(async (problem) => {
      if (problem.status === STALE) await this.#update(this.value);
      throw problem;
    });
    // It is done, even if the page cannot be brought up to date. An error now would only have it sent again.
    await this.#update({ id: seen.id, revision: done.revision }).catch(
      (problem) => problem instanceof Problem || Promise.reject(problem),
    );
    return done;
  }

  /** @param {Stamp | null} expected */
  async #update(expected) {
    const view = await this.#read();
    if (view?.id !== expected?.id || view?.revision !== expected?.revision) this.#othersChanges++;
    this.set(view);
  }
}
