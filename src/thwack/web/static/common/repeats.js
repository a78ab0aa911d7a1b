// A press counts once. `button` and `form` go through here, so no screen has to guard against a double click.

const DOUBLE_TAP = { milliseconds: 350, pixels: 30 };
let lastTap = { time: -Infinity, x: 0, y: 0, isSecond: false };

// Safari on a phone counts each tap as a first click.
addEventListener(
  "pointerdown",
  ({ pointerType, timeStamp: time, screenX: x, screenY: y }) => {
    const isNear = Math.hypot(x - lastTap.x, y - lastTap.y) < DOUBLE_TAP.pixels;
    const isSecond = pointerType === "touch" && isNear && time - lastTap.time < DOUBLE_TAP.milliseconds;
    lastTap = { time, x, y, isSecond };
  },
  { capture: true },
);

/**
 * Whether this is the second half of a double click, even if the first half put another button under the pointer.
 * @param {UIEvent} event
 */
export const isSecondClick = ({ detail }) => detail > 1 || (detail === 1 && lastTap.isSecond);

/**
 * `action`, but ignored while the promise from its last call is still open.
 * @template {unknown[]} Values
 * @param {(...values: Values) => unknown} action
 */
export function oneAtATime(action) {
  let isBusy = false;
  return async (/** @type {Values} */ ...values) => {
    if (isBusy) return;
    const result = action(...values);
    if (!(result instanceof Promise)) return;
    isBusy = true;
    await result.finally(() => (isBusy = false));
  };
}

/**
 * A click handler that runs `action` once for a double click. With no action, it guards a form's submit button.
 * @param {((event: MouseEvent) => unknown) | null} action
 */
export function oncePerPress(action) {
  const run = oneAtATime(action ?? (() => {}));
  return (/** @type {MouseEvent} */ event) => (isSecondClick(event) ? event.preventDefault() : run(event));
}
