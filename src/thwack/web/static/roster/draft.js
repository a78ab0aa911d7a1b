// A saved roster as it is now: what the server holds, with the edits that it has not yet heard of made on top.

import { queue } from "../common/queue.js";
import { newKey } from "../common/requests.js";
import { at, call, Problem, STALE } from "../common/server.js";
import { Source } from "../common/source.js";
import { notice } from "../common/widgets.js";
import { valueAt } from "./changes.js";
import { applied, asSeenIn } from "./past.js";
import { forget, keep, onOtherTabsEdit, unsentEdits, wouldLoseEdits } from "./unsent.js";

/** @import { SavedDraft } from "thwack-api" */
/** @import { Change, Table } from "./changes.js" */
/** @import { Past } from "./past.js" */
/** @import { Edit } from "./unsent.js" */
/**
 * The server keeps the roster and its past without reading them.
 * @typedef {Omit<SavedDraft, "roster" | "past"> & {roster: Table, past: Past}} Saved
 * @typedef {Omit<Saved, "revision" | "heard">} Shown
 */

const LONGEST_NAME = 100;
const [PAUSE_MILLISECONDS, RETRY_MILLISECONDS, PATIENCE_SECONDS] = [300, 2000, 8];

/** @type {(saved: Saved, edits: Edit[]) => Saved} */
const withEdits = (saved, edits) => edits.flatMap(({ changes }) => changes).reduce(applied, saved);

/** In steps to undo: typing on in one field is one. @param {Edit[]} edits */
function inSteps(edits) {
  /** @type {Edit[][]} */
  const steps = [];
  for (const edit of edits) {
    const last = steps.at(-1);
    if (edit.continues && last?.[0].page === edit.page) last.push(edit);
    else steps.push([edit]);
  }
  return steps;
}

/** @extends {Source<Shown & {status: string}>} */
export class Draft extends Source {
  #saved;
  #page = newKey();
  #count = 0;
  /** The field that this page's last edit typed in. */
  #typingIn = "";
  /** Unsent edits that were undone, latest last. @type {Edit[][]} */
  #undone = [];
  #trouble = "";
  #timer = 0;
  #inOrder = queue();

  /** @param {Saved} saved */
  constructor(saved) {
    super({ ...saved, status: "" });
    this.#saved = saved;
    this.#show();
  }

  /** @type {(label: string, ...changes: Change[]) => void} */
  edit(label, ...changes) {
    this.#typingIn = "";
    this.#undone = [];
    this.#keep({ label, changes: changes.map((change) => asSeenIn(this.value, change)), continues: false });
  }

  /**
   * An edit to one field. Typing on in the same field is all one step to undo. `seen` is the roster as the
   * field's control last showed it: that may have been before another page renamed or deleted what it belongs to.
   * @type {(label: string, path: string[], value: unknown, seen?: Shown) => void}
   */
  type(label, path, value, seen = this.value) {
    const continues = this.#typingIn === JSON.stringify(path);
    this.#typingIn = JSON.stringify(path);
    this.#undone = [];
    const change = asSeenIn(seen, { path, value, was: valueAt(seen, path) ?? null });
    this.#keep({ label, changes: [change], continues });
  }

  /** Send what is unsent. If that fails, the status says why, and it is tried again. */
  save = () => this.#inOrder(() => this.#sendAll());

  /** Catch up with other pages. */
  refresh = () => this.#inOrder(async () => this.#accept(await this.#call("")));

  /** Undo or redo, and return that step's label. @param {"undo" | "redo"} way */
  step = (way) =>
    this.#inOrder(async () => {
      this.#typingIn = "";
      await this.#sendAll();
      const [label, unsent] = [this.value[way], inSteps(this.#unsent()).at(-1)];
      const undone = way === "redo" && this.#undone.pop();
      if (undone)
        this.#keep({ label: undone[0].label, changes: undone.flatMap(({ changes }) => changes), continues: false });
      else if (way === "undo" && unsent) {
        unsent.forEach(forget);
        this.#undone.push(unsent);
        this.#show();
      } else if (label) {
        const body = { revision: this.#saved.revision };
        this.#accept(await this.#call(`/${way}`, { body }).catch((problem) => this.#catchUpAndRefuse(problem)));
      }
      return label;
    });

  moveToBin = () => this.#inOrder(() => this.#move("", "DELETE"));
  restore = () => this.#inOrder(() => this.#move("/restore", "POST"));

  /** @type {(ending: string, method: string) => Promise<void>} */
  async #move(ending, method) {
    await this.#sendAll();
    this.#accept(await this.#call(ending, { method }));
  }

  /** @param {Problem} problem @returns {Promise<never>} */
  async #catchUpAndRefuse(problem) {
    if (problem.status === STALE) this.#accept(await this.#call(""));
    throw problem;
  }

  #unsent = () => unsentEdits().filter(({ roster }) => roster === this.#saved.id);

  /** @param {Pick<Edit, "label" | "changes" | "continues">} edit */
  #keep(edit) {
    const time = Math.max(Date.now(), (this.#unsent().at(-1)?.time ?? 0) + 1); // The clock may be put back.
    keep({ ...edit, roster: this.#saved.id, page: this.#page, number: ++this.#count, time });
    this.#show();
    this.#saveIn(PAUSE_MILLISECONDS);
  }

  /** @param {number} milliseconds */
  #saveIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.save, milliseconds);
  }

  async #sendAll() {
    try {
      for (let step; (step = inSteps(this.#unsent())[0]);) await this.#send(step);
      this.#trouble = "";
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      this.#trouble = problem.message;
      this.#saveIn(RETRY_MILLISECONDS);
    }
    this.#show();
  }

  /** @param {Edit[]} step */
  async #send(step) {
    const { name, roster, past, revision } = withEdits(this.#saved, step);
    const [{ page, label, continues }, { number }] = [step[0], step[step.length - 1]];
    const body = { name, roster, past, revision, edit: { page, number, label, continues } };
    try {
      this.#accept(await this.#call("", { method: "PUT", body }));
    } catch (problem) {
      if (!(problem instanceof Problem) || problem.status !== STALE) throw problem;
      const known = this.#saved.heard[page];
      this.#accept(await this.#call(""));
      if (this.#saved.heard[page] === known)
        notice("This roster was also changed in another page. Your edit comes after that, and Undo reaches both.");
    }
  }

  /** @type {(ending: string, options?: {method?: string, body?: unknown}) => Promise<Saved>} */
  #call = (ending, options) =>
    call(at`/page/rosters/${this.#saved.id}` + ending, { ...options, seconds: PATIENCE_SECONDS });

  /** @param {Saved} saved */
  #accept(saved) {
    this.#saved = saved;
    this.#show();
  }

  #show() {
    const { heard, undo, redo } = this.#saved;
    for (const edit of this.#unsent()) if (edit.number <= heard[edit.page]) forget(edit);
    const unsent = this.#unsent();
    const failed = `${wouldLoseEdits() ? "Not saved: keep this page open." : "Kept in this browser only."} ${this.#trouble}`;
    this.set({
      ...withEdits(this.#saved, unsent),
      undo: unsent.at(-1)?.label ?? undo,
      redo: this.#undone.at(-1)?.[0].label ?? (unsent.length ? undefined : redo),
      status: !unsent.length ? "Saved" : this.#trouble ? failed : "Saving…",
    });
  }

  /** Another tab has made an edit, or has sent one. @param {boolean} isSent */
  hearOtherTab = (isSent) => (isSent ? this.refresh().catch(() => this.#show()) : this.#show());
}

/** One for each roster, so that every screen of this page sees the same. @type {Map<string, Draft>} */
const drafts = new Map();

onOtherTabsEdit(({ roster }, isSent) => drafts.get(roster)?.hearOtherTab(isSent));

/** @param {string} id */
export async function draftOf(id) {
  const known = drafts.get(id);
  // While the server is away, the roster as last seen can still be edited.
  if (known) await known.refresh().catch((problem) => problem.status && Promise.reject(problem));
  const saved = known ? undefined : await call(at`/page/rosters/${id}`);
  const draft = drafts.get(id) ?? new Draft(saved);
  drafts.set(id, draft);
  draft.save();
  return draft;
}

/** @param {string} id */
export const loadDraft = async (id) => (await draftOf(id)).value;

/** Send the edits that an earlier visit left behind, whether or not their rosters are opened again. */
export function sendUnsent() {
  const ids = new Set(unsentEdits().map(({ roster }) => roster));
  return Promise.allSettled([...ids].map(async (id) => (await draftOf(id)).save()));
}

/** Returns its id. @type {(name: string, roster: Table) => Promise<string>} */
export async function newDraft(name, roster) {
  const body = { name: [...name].slice(0, LONGEST_NAME).join(""), roster };
  return (await call(at`/page/rosters/${newKey()}`, { method: "PUT", body })).id;
}

/** @type {(name: string, roster: Table) => Promise<void>} */
export async function openNewDraft(name, roster) {
  location.hash = `#/roster/${await newDraft(name, roster)}`;
}

/** @param {string} id */
export async function eraseDraft(id) {
  await call(at`/page/rosters/${id}/erase`, { method: "POST" });
  unsentEdits()
    .filter(({ roster }) => roster === id)
    .forEach(forget);
  drafts.delete(id);
}
