// Where an answer appears: its progress and Cancel while it is worked out, then its charts and its buttons.

import { showBlocks } from "../charts/blocks.js";
import { fill, h } from "../common/dom.js";
import { follow, latestOnly } from "../common/server.js";
import { button, copy, problemLine } from "../common/widgets.js";

const PATIENCE = 300;

/** `link()` gives the address of the question, and `saveCsv(result)` downloads its table. */
export function answerPanel({ signal, link, saveCsv }) {
  const [status, content] = [h("div"), h("div.stack")];
  const asking = latestOnly(signal);

  function stop(words) {
    asking.cancel();
    fill(status, h("p.muted", words));
    fill(content);
  }

  async function ask(address, body) {
    const [signal, asked] = [asking.next(), link()];
    const [bar, share] = [h("progress", { "aria-label": "Progress" }), h("span.muted", "Working…")];
    const working = h(
      "div.working",
      bar,
      share,
      button("Cancel", () => stop("Cancelled.")),
    );
    const timer = setTimeout(() => signal.aborted || fill(status, working), PATIENCE);
    const onProgress = ({ done, total }) => done && fill(share, `${Math.floor((bar.value = done / total) * 100)}%`);
    content.ariaBusy = true;
    try {
      const result = await follow(address, { body, signal, onProgress });
      const share = button("Copy a link", async () => copy(`${location.origin}/${await asked}`, "The link"), {
        icon: "link",
      });
      fill(status);
      fill(
        content,
        showBlocks(result.blocks),
        h(
          "div.buttons",
          button("Download CSV", () => saveCsv(result, body), { icon: "download" }),
          share,
        ),
      );
      content.ariaBusy = false;
    } catch (problem) {
      if (signal.aborted) return;
      fill(status, problemLine(problem.message));
      // A slip in dice notation is pointed at from the line below, which takes letters of one width.
      status.firstChild.classList.toggle("pointed", problem.message.includes("\n"));
      content.querySelector(".buttons")?.remove();
    } finally {
      clearTimeout(timer);
    }
  }

  return { element: h("section.panel.stack.answer", { "aria-label": "Answer" }, status, content), ask, stop };
}
