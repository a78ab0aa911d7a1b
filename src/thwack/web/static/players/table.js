// The fight as a player's page knows it. The server has already taken the secrets out.

import { Requests } from "../common/requests.js";
import { Revised } from "../common/revised.js";
import { call, keepToken, latestOnly, watch } from "../common/server.js";
import { refusedOnceIfChanged, sayRepeated } from "../fight/table.js";

/** @import { Act } from "../common/revised.js" */
/** @import { PlayersView, Send } from "../fight/shapes.js" */

const HOME = location.pathname;
/** A phone's connection can stall without closing, and nothing may wait on it for long. */
const seconds = 8;

/** Players are not told a fight's id. @type {(view: any) => PlayersView | null} */
const known = (view) => view && { ...view, id: "current" };

const requests = new Requests(sayRepeated);

/** @type {(act: Act) => Send} */
const sender =
  (act) =>
  (command, body = {}) =>
    act(({ revision }) => requests.post(`/api/seat/${command}`, body, { revision, seconds }));

/** @extends {Revised<PlayersView>} */
export class PlayersTable extends Revised {
  #listening = latestOnly(new AbortController().signal);
  #onConnection;
  /** @type {Record<string, any> | undefined} */
  #system;

  /** @param {(state: string) => unknown} onConnection */
  constructor(onConnection) {
    const noFight = (/** @type {{status?: number}} */ problem) =>
      problem.status === 404 ? null : Promise.reject(problem);
    super(() => call(`${HOME}/table`, { seconds }).then(known, noFight));
    this.#onConnection = onConnection;
  }

  send = sender(this.act);
  forDialog = () => sender(refusedOnceIfChanged(this));

  /** For what does not depend on the fight as it is on screen. @type {(what: "answer" | "cancel" | "undo", body?: object) => Promise<unknown>} */
  tell = (what, body = {}) => requests.post(`/api/seat/${what}`, body, { seconds }).finally(this.refresh);

  /** @param {boolean} ownDice */
  chooseDice = (ownDice) => call("/api/seat/dice", { body: { own_dice: ownDice }, seconds }).finally(this.refresh);

  listen() {
    let heard = "";
    watch(`${HOME}/news`, {
      signal: this.#listening.next(),
      onConnection: this.#onConnection,
      onEvent: (news) => {
        heard = JSON.stringify(known(news));
        // A seat reads in order with its own actions, so that late news cannot put an older turn back.
        return news?.seat || this.value?.seat ? this.refresh() : this.set(known(news));
      },
      // What is taken back at once, by an undo or a declined claim, makes no news, but this page may have read it.
      // A failure is left to the connection's own warning.
      onHeartbeat: () => heard !== JSON.stringify(this.value) && this.refresh().catch(() => {}),
    });
  }

  /** @param {{player: string, creature: string}} body */
  async claim(body) {
    const { key } = await call(`${HOME}/claim`, { body, seconds });
    if (key) keepToken(key);
    this.listen(); // The server knows a listener's seat by the key that it connected with.
    await this.refresh();
  }

  /** The fields, actions and rules of the fight's system. */
  async system() {
    if (!this.#system || this.#system.name !== this.value?.system) this.#system = await call(`${HOME}/system`);
    return /** @type {Record<string, any>} */ (this.#system);
  }
}
