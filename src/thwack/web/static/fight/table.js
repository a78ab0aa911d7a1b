// The current fight as this page knows it, kept up to date, and the one way to act on it.

import { at, call, watch } from "../common/server.js";
import { systemNamed } from "../common/systems.js";

const ENTRIES_AT_A_TIME = 30;

export class Table extends EventTarget {
  /** The fight, or null if there is none. A "change" event follows each new one. */
  view = null;
  system = null;
  #entries = ENTRIES_AT_A_TIME;
  #queue = Promise.resolve();

  listen(signal, onConnection) {
    const onEvent = (news) => this.#inTurn(() => this.#holds(news) || this.#read());
    watch("/page/news", { signal, onConnection, onEvent });
  }

  refresh = () => this.#inTurn(() => this.#read());

  showEarlier() {
    this.#entries *= 2;
    return this.refresh();
  }

  /**
   * Act on the fight as it is on screen; the server refuses if it has moved on. Quick presses wait for each other,
   * as each follows from the one before, but not for someone else's change. `body` may be a function that gives it then.
   */
  act(action, body = {}) {
    const [{ id, revision: seen }, strangers] = [this.view, this.#strangers];
    return this.#inTurn(async () => {
      const revision = strangers === this.#strangers ? this.view.revision : seen;
      try {
        const done = await call(at`/api/fights/${id}/${action}`, {
          body: { ...(typeof body === "function" ? body() : body), revision },
        });
        await this.#read({ id, revision: done.revision });
        return done;
      } catch (problem) {
        if (problem.status === 409) await this.#read();
        throw problem;
      }
    });
  }

  sheet = (name) => call(at`/page/fights/${this.view.id}/creature?name=${name}`);

  /** How many changes this page has seen that it did not make. */
  #strangers = 0;

  #holds = (news) => news?.id === this.view?.id && news?.revision === this.view?.revision;

  #inTurn(job) {
    const result = this.#queue.then(job);
    this.#queue = result.catch(() => {});
    return result.then(); // A promise of its own, so that a refusal which nobody handles is still reported.
  }

  async #read(expected = this.view) {
    const view = await call(`/page/table?last=${this.#entries}`);
    this.system = view && (await systemNamed(view.system));
    this.view = view;
    if (!this.#holds(expected)) this.#strangers++;
    this.dispatchEvent(new Event("change"));
  }
}
