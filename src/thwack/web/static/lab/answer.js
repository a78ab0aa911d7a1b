// @ts-check
// Where an answer appears: its progress and Cancel while it is worked out, then its charts.

import { showBlocks } from "../charts/blocks.js";
import { fill, h } from "../common/dom.js";
import { queue } from "../common/queue.js";
import { follow, latestOnly, Problem } from "../common/server.js";
import { button, copy, problemLine } from "../common/widgets.js";

/** @import { Block, Actions } from "../charts/blocks.js" */
/** @typedef {{blocks: Block[], csv?: string}} Answer */
/** @typedef {{sent: string, answer: Answer}} Answered */

const MILLISECONDS_BEFORE_PROGRESS = 300;

/**
 * Its buttons work from the question as it is when they are pressed, never from the last one answered.
 * @param {object} question
 * @param {string} question.address
 * @param {() => Promise<unknown>} question.request The body to send now. It may throw a Problem.
 * @param {() => Promise<string>} question.link
 * @param {(answer: Answer) => unknown} question.saveCsv
 * @param {Actions} [question.actions] For the buttons in an answer.
 * @param {string} [question.go] On the button that asks.
 * @param {Answered} [question.earlier] What was on show when this question was last left.
 * @param {(answered: Answered) => unknown} [question.onAnswer]
 * @param {AbortSignal} question.signal
 */
export function answerPanel({ address, request, link, saveCsv, actions, go, earlier, onAnswer, signal }) {
  const [status, content] = [h("div"), h("div.stack")];
  const asking = latestOnly(signal);
  /** @type {{sent: string, signal: AbortSignal, answer: Promise<Answer | undefined>} | undefined} */
  let latest = earlier && { sent: earlier.sent, signal, answer: Promise.resolve(earlier.answer) };
  let shown = earlier?.sent;
  let asks = 0;
  const inOrder = queue();
  if (earlier) fill(content, showBlocks(earlier.answer.blocks, { actions }));

  /** Say whether the answer on show is of the question as it is now. This starts no work. */
  async function check() {
    const number = asks;
    const sent = await inOrder(request).then(JSON.stringify, () => "");
    if (number !== asks || status.querySelector("progress, .problem")) return;
    content.ariaBusy = String(sent !== shown);
    const words = content.firstChild
      ? `This is for an earlier question. Press ${go} again.`
      : `Press ${go} for the answer.`;
    if (latest?.sent !== sent || sent === shown) fill(status, sent !== shown && h("p.muted", words));
  }

  /** @param {HTMLElement} words */
  function stop(words) {
    asking.cancel();
    fill(status, words);
    fill(content);
    shown = undefined;
  }

  /** The answer to the question as it is now, or nothing if there is none. @returns {Promise<Answer | undefined>} */
  async function ask({ evenIfCancelled = false } = {}) {
    const number = ++asks;
    if (evenIfCancelled && latest?.signal.aborted) latest = undefined;
    try {
      const body = await inOrder(request);
      const sent = JSON.stringify(body);
      if (latest?.sent !== sent) {
        const until = asking.next();
        latest = { sent, signal: until, answer: work(body, until) };
      }
      const answer = await latest.answer;
      if (answer && number === asks) ((content.ariaBusy = "false"), fill(status));
      return answer;
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      if (number !== asks) return;
      latest = undefined;
      stop(problemLine(problem.message));
    }
  }

  /** @type {(body: unknown, until: AbortSignal) => Promise<Answer | undefined>} */
  async function work(body, until) {
    const [bar, share] = [h("progress", { "aria-label": "Progress" }), h("span.muted", "Working…")];
    const working = h(
      "div.working",
      bar,
      share,
      button("Cancel", () => stop(h("p.muted", "Cancelled."))),
    );
    const timer = setTimeout(() => until.aborted || fill(status, working), MILLISECONDS_BEFORE_PROGRESS);
    /** @param {{done: number, total: number}} progress */
    const onProgress = ({ done, total }) => done && fill(share, `${Math.floor((bar.value = done / total) * 100)}%`);
    content.ariaBusy = "true";
    try {
      const answer = await follow(address, { body, signal: until, onProgress });
      fill(status);
      fill(content, showBlocks(answer.blocks, { actions }));
      shown = JSON.stringify(body);
      onAnswer?.({ sent: shown, answer });
      return answer;
    } catch (problem) {
      if (until.aborted) return;
      if (!(problem instanceof Problem)) throw problem;
      latest = undefined;
      const line = problemLine(problem.message);
      // A slip in dice notation is pointed at from the line below, which takes letters of one width.
      line.classList.toggle("pointed", problem.message.includes("\n"));
      fill(status, line);
    } finally {
      clearTimeout(timer);
    }
  }

  const tools = h(
    "div.buttons.tools",
    button("Download CSV", () => ask({ evenIfCancelled: true }).then((answer) => answer && saveCsv(answer)), {
      icon: "download",
      kind: "quiet",
    }),
    button("Copy a link", () => copy(link(), "The link"), { icon: "link", kind: "quiet" }),
  );
  return {
    element: h("section.panel.stack.answer", { "aria-label": "Answer" }, tools, status, content),
    ask,
    check,
    /** The request whose answer is on show. */
    asked: () => JSON.parse(shown ?? "null"),
    /** The question is being changed, so the answer on show fades. */
    outdate: () => (content.ariaBusy = "true"),
  };
}
