// Sending an action so that it lands once. Each has a key, and the server does nothing for a key that it has heard.

import { call, Problem } from "./server.js";

const TRIES = 3;
const PAUSE_MILLISECONDS = 400;
const UNSURE = "Thwack did not answer, so this may or may not be done. Press again: it will only count once.";

export const newKey = () => [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");

/** @param {unknown} problem */
const isUnanswered = (problem) => problem instanceof Problem && problem.status === undefined;

/** One page's actions. The same one is sent again under the same key until it is known how it went. */
export class Requests {
  /** @type {{sent: string, key: string} | undefined} */
  #unsure;
  #onRepeated;

  /** @param {() => unknown} onRepeated Hears when an action had already been done. */
  constructor(onRepeated) {
    this.#onRepeated = onRepeated;
  }

  /**
   * @param {string} address
   * @param {object} body
   * @param {{revision?: number, seconds?: number}} options The revision may differ from one try to the next.
   */
  async post(address, body, { revision, seconds } = {}) {
    const sent = JSON.stringify([address, body]);
    const key = this.#unsure?.sent === sent ? this.#unsure.key : newKey();
    this.#unsure = undefined;
    for (let tries = 1; ; tries++) {
      try {
        const done = await call(address, { body: { ...body, revision, request: key }, seconds });
        if (done.repeated) this.#onRepeated();
        return done;
      } catch (problem) {
        if (!isUnanswered(problem)) throw problem;
        if (tries === TRIES) {
          this.#unsure = { sent, key };
          throw new Problem({ error: UNSURE });
        }
        await new Promise((resume) => setTimeout(resume, PAUSE_MILLISECONDS));
      }
    }
  }
}
