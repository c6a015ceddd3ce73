// What the reader asks for is done in the order asked, one thing at a time.

import { h } from "./dom.js";
import { fault, report } from "./messages.js";

const DOUBLE_CLICK = { milliseconds: 300, pixels: 20 };

const main = document.querySelector("main");
let queue = Promise.resolve();
let waiting = 0;

/**
 * Runs `action` when all earlier ones have ended, and shows its error. The page may have changed
 * by then, so take what the reader meant, such as the paper on show, before calling this.
 */
export function act(action) {
  if (!waiting) fault("");
  waiting += 1;
  main.ariaBusy = "true";
  queue = queue
    .then(() => action())
    .catch(report)
    .finally(() => {
      waiting -= 1;
      if (!waiting) main.ariaBusy = null;
    });
}

export const button = (kind, text, action, more = {}) =>
  h(`button.${kind}`, { type: "button", onclick: () => act(action), ...more }, text);

export function form(kind, action, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    act(action);
  }
  return h(`form.${kind}`, { onsubmit }, children);
}

/**
 * A click changes what lies under the pointer, so the second half of a double click would hit
 * something unseen. A button that is meant to be pressed in a row has `data-repeats`.
 */
export function ignoreDoublePresses() {
  let first;

  function isSecond(click) {
    // Not every touch screen counts taps in `detail`.
    const soon = click.detail > 1 || click.timeStamp - first.timeStamp < DOUBLE_CLICK.milliseconds;
    return soon && Math.hypot(click.x - first.x, click.y - first.y) < DOUBLE_CLICK.pixels;
  }

  function onClick(click) {
    if (!click.detail) return; // it came from the keyboard
    if (first && isSecond(click)) {
      click.preventDefault();
      click.stopPropagation();
      document.activeElement.blur(); // or Space would press what it hit
    } else {
      first = click.target.closest("a, button:not([data-repeats])") && click;
    }
  }

  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && event.target.matches("button"))
      event.preventDefault();
  });
}
