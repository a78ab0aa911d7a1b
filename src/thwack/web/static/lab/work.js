// The question that each part of the lab last asked. Long work goes on while the user looks at something else.

import { follow } from "../common/server.js";
import { Source } from "../common/source.js";

/** @typedef {{blocks: import("../charts/blocks.js").Block[], csv?: string}} Answer */

/** By the address that was asked. @type {Source<Map<string, Work>>} */
export const works = new Source(new Map());

export class Work {
  /** How much is done, from 0 to 1. It never falls, although a search may find more to try. */
  share = 0;
  isRunning = true;
  began = Date.now();
  /** When `share` last rose. */
  rose = this.began;
  #stop = new AbortController();

  /**
   * It takes the place of any other at this address.
   * @param {string} address
   * @param {string} subject What it is about, such as a roster.
   * @param {unknown} body
   */
  constructor(address, subject, body) {
    this.subject = subject;
    this.sent = JSON.stringify(body);
    /** @type {Promise<Answer | undefined>} Nothing, if it is cancelled. */
    this.answer = follow(address, {
      body,
      signal: this.#stop.signal,
      onProgress: ({ done, total }) => {
        if (done / total > this.share) [this.share, this.rose] = [done / total, Date.now()];
      },
    })
      .catch((problem) => (this.isCancelled ? undefined : Promise.reject(problem)))
      .finally(() => ((this.isRunning = false), works.set(works.value)));
    works.value.get(address)?.cancel();
    works.set(works.value.set(address, this));
  }

  get isCancelled() {
    return this.#stop.signal.aborted;
  }

  cancel = () => this.#stop.abort();
}
