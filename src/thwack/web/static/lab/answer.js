// Where an answer appears: its progress and Cancel while it is worked out, then its charts.

import { showBlocks } from "../charts/blocks.js";
import { fill, h } from "../common/dom.js";
import { queue } from "../common/queue.js";
import { Problem } from "../common/server.js";
import { button, copy, problemLine } from "../common/widgets.js";
import { Work, works } from "./work.js";

/** @import { Actions } from "../charts/blocks.js" */
/** @import { Answer } from "./work.js" */
/** @typedef {{sent: string, answer: Answer}} Answered */

const [MILLISECONDS_A_TICK, MILLISECONDS_STILL] = [300, 8000];

/** @type {(work: Work, onCancel: () => unknown) => {element: HTMLElement, show: () => void}} */
function progressOf(work, onCancel) {
  const [bar, words] = [h("progress", { "aria-label": "Progress" }), h("span.muted")];
  function show() {
    const seconds = Math.round((Date.now() - work.began) / 1000);
    // A search cannot tell how much is left, and a bar that stands near its end looks like a hang.
    const isKnown = work.share > 0 && work.share < 0.95 && Date.now() - work.rose < MILLISECONDS_STILL;
    if (isKnown) bar.value = work.share;
    else bar.removeAttribute("value");
    fill(words, isKnown ? `${Math.floor(work.share * 100)}%` : "Working…", seconds > 2 && ` · ${seconds} s`);
  }
  const hint = h("small", "It goes on while you look at other screens.");
  return { element: h("div", h("div.working", bar, words, button("Cancel", onCancel)), hint), show };
}

/**
 * Its buttons work from the question as it is when they are pressed, never from the last one answered.
 * @param {object} question
 * @param {string} question.address
 * @param {string} [question.subject] What it is about, such as a roster.
 * @param {() => Promise<unknown>} question.request The body to send now. It may throw a Problem.
 * @param {() => Promise<string>} question.link
 * @param {(answer: Answer) => unknown} question.saveCsv
 * @param {Actions} [question.actions] For the buttons in an answer.
 * @param {string} [question.go] On the button that asks.
 * @param {Answered} [question.earlier] What was on show when this question was last left.
 * @param {(answered: Answered) => unknown} [question.onAnswer]
 * @param {AbortSignal} question.signal
 */
export function answerPanel({ address, subject = "", request, link, saveCsv, actions, go, earlier, onAnswer, signal }) {
  const [status, content] = [h("div"), h("div.stack")];
  const inOrder = queue();
  /** @type {Answered | undefined} */
  let shown;
  let asks = 0;
  const latest = () => [works.value.get(address)].find((work) => work?.subject === subject);

  /** @param {Answered | undefined} answered */
  function show(answered) {
    if (answered?.answer !== shown?.answer) fill(content, showBlocks(answered?.answer.blocks ?? [], { actions }));
    shown = answered;
  }

  /** Say whether the answer on show is of the question as it is now. This starts no work. */
  async function check() {
    const number = asks;
    const sent = await inOrder(request).then(JSON.stringify, () => "");
    if (number !== asks || latest()?.isRunning || status.querySelector(".problem")) return;
    content.ariaBusy = String(sent !== shown?.sent);
    const words = content.firstChild
      ? `This is for an earlier question. Press ${go} again.`
      : `Press ${go} for the answer.`;
    const isCancelled = latest()?.isCancelled && latest()?.sent === sent && status.firstChild;
    if (!isCancelled) fill(status, sent !== shown?.sent && h("p.muted", words));
  }

  /** @param {HTMLElement} words */
  function stop(words) {
    latest()?.cancel();
    fill(status, words);
    show(undefined);
  }

  /** The answer to the question as it is now, or nothing if there is none. @returns {Promise<Answer | undefined>} */
  async function ask({ evenIfCancelled = false } = {}) {
    const number = ++asks;
    try {
      const body = await inOrder(request);
      const [sent, last] = [JSON.stringify(body), latest()];
      if (last?.sent === sent && last.isCancelled && !evenIfCancelled && shown?.sent !== sent) return;
      if (last?.sent === sent && !last.isCancelled) return await watch(last);
      if (shown?.sent === sent) return (last?.cancel(), finish(shown));
      const work = new Work(address, subject, body);
      work.answer.then(
        (answer) => answer && onAnswer?.({ sent, answer }),
        () => {},
      ); // `watch` tells of a refusal.
      return await watch(work);
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      if (number === asks) stop(problemLine(problem.message));
    }
  }

  /** @param {Answered} answered */
  function finish(answered) {
    content.ariaBusy = "false";
    fill(status);
    show(answered);
    return answered.answer;
  }

  /** @type {(work: Work) => Promise<Answer | undefined>} */
  async function watch(work) {
    const number = asks;
    const progress = progressOf(work, () => stop(h("p.muted", "Cancelled.")));
    const timer = setInterval(() => {
      if (signal.aborted || work.isCancelled || number !== asks) return clearInterval(timer);
      if (!progress.element.isConnected) fill(status, progress.element);
      progress.show();
    }, MILLISECONDS_A_TICK);
    content.ariaBusy = "true";
    try {
      const answer = await work.answer;
      if (answer && number === asks) finish({ sent: work.sent, answer });
      return answer;
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      if (signal.aborted) return; // It is told when its screen is next shown.
      works.value.delete(address);
      const line = problemLine(problem.message);
      // A slip in dice notation is pointed at from the line below, which takes letters of one width.
      line.classList.toggle("pointed", problem.message.includes("\n"));
      fill(status, line);
    } finally {
      clearInterval(timer);
    }
  }

  show(earlier);
  const left = latest();
  if (left && !left.isCancelled && left.sent !== earlier?.sent) watch(left).then(check);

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
    asked: () => JSON.parse(shown?.sent ?? "null"),
    /** The question is being changed, so the answer on show fades. */
    outdate: () => (content.ariaBusy = "true"),
  };
}
