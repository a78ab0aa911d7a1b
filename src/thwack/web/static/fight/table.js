// The current fight as the game master's page knows it, and the one way to act on it.

import { spoken } from "../common/dom.js";
import { Requests } from "../common/requests.js";
import { Revised } from "../common/revised.js";
import { at, call, Problem, STALE, watch } from "../common/server.js";
import { systemNamed } from "../common/systems.js";
import { notice } from "../common/widgets.js";
import { playerOf } from "./seats.js";
import { asksForDice } from "./settings.js";

/** @import { Act } from "../common/revised.js" */
/** @import { System } from "../common/systems.js" */
/** @import { MastersView, Send } from "./shapes.js" */

const MILLISECONDS_TO_READ = 700;
const ENTRIES_AT_A_TIME = 30;
/** The commands that can wait for dice from the table, or from a player's phone. */
const ASKING = ["attack", "do", "act", "damage", "heal", "next", "auto", "delay", "rest"];

/**
 * For a dialog, as it opens. If the fight changes behind it, its action is refused once, and what was typed is kept.
 * @param {{asSeen: () => Act}} source
 * @returns {Act}
 */
export function refusedOnceIfChanged(source) {
  let act = source.asSeen();
  return (send) =>
    act(send).catch((problem) => {
      if (problem.status !== STALE) throw problem;
      act = source.asSeen();
      const error = "The fight changed while this was open, so nothing was done. If it still suits, press again.";
      throw new Problem({ error }, STALE);
    });
}

export const sayRepeated = () => notice("That had already gone through. It counted once.");
const requests = new Requests(sayRepeated);

/** @type {(act: Act) => Send} */
export const sender =
  (act) =>
  (command, body = {}, { ask = asksForDice.value } = {}) =>
    act(({ id, revision }) =>
      requests.post(
        ASKING.includes(command) ? at`/page/fights/${id}/play/${command}?ask=${ask}` : at`/api/fights/${id}/${command}`,
        typeof body === "function" ? body() : body,
        { revision },
      ),
    );

/** @extends {Revised<MastersView>} */
export class Table extends Revised {
  system = /** @type {System} */ ({});
  #entries = ENTRIES_AT_A_TIME;
  /** When it warned of each offer. @type {Map<string, number>} */
  #warnedOf = new Map();

  constructor() {
    super(() => this.#read());
  }

  /** For a screen that has made sure that there is a fight. */
  get view() {
    return /** @type {MastersView} */ (this.value);
  }

  /** Act on the fight as it is on screen. `body` may be a function, which is called once earlier presses are done. */
  send = this.#mindingPlayers(sender(this.act));

  /** The `send` for a dialog that is opening now. */
  forDialog = () => this.#mindingPlayers(sender(refusedOnceIfChanged(this)));

  /** Playing on ends the chance of a reaction, so the first press only warns that a player still has one. @param {Send} send @returns {Send} */
  #mindingPlayers(send) {
    return async (command, ...rest) => {
      const { questions = [], seats } = this.view;
      const player = (/** @type {string | null} */ name) => playerOf(seats, name ?? "");
      const open = questions.filter(({ id, kind, name }) => kind === "offer" && player(name) && !this.#couldBeRead(id));
      if (!open.length || !ASKING.includes(command)) return send(command, ...rest);
      for (const { id } of open) this.#warnedOf.set(id, this.#warnedOf.get(id) ?? Date.now());
      throw new Problem({
        error: `${player(open[0].name)} may still use ${spoken(open[0].feature)}. Press again to go on.`,
      });
    };
  }

  /** A double press must not dismiss the warning that its first half raised. @param {string} id */
  #couldBeRead = (id) => Date.now() - (this.#warnedOf.get(id) ?? Infinity) > MILLISECONDS_TO_READ;

  /** A question outlasts changes to the fight, so its answer names no revision. @type {import("./questions.js").Reply} */
  reply = (verb, body) => requests.post(at`/api/fights/${this.view.id}/${verb}`, body).finally(this.refresh);

  /** @type {(signal: AbortSignal, onConnection: (state: string) => unknown) => void} */
  listen = (signal, onConnection) =>
    watch("/page/news", {
      signal,
      onConnection,
      onEvent: (news) => (news?.changes === this.value?.changes ? this.hear(news) : this.refresh()),
    });

  showEarlier() {
    this.#entries *= 2;
    return this.refresh();
  }

  /** All of a creature's fields. @param {string} name */
  sheet = (name) => call(at`/page/fights/${this.view.id}/creature?name=${name}`);

  async #read() {
    const view = await call(`/page/table?last=${this.#entries}`);
    if (view) this.system = await systemNamed(view.system);
    return view;
  }
}
