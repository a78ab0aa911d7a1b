import { Problem } from "./server.js";
import { notice } from "./widgets.js";

/** From now on, a refusal that no form showed beside its field is still said. A cancelled question needs no word. */
export function sayRefusals() {
  addEventListener("unhandledrejection", (event) => {
    if (event.reason instanceof Problem) notice(event.reason.message, { bad: true });
    if (event.reason instanceof Problem || event.reason?.name === "AbortError") event.preventDefault();
  });
}
