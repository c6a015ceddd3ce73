// One visit to a screen. Whatever the screen starts through it ends when the reader leaves.

import { fill, redraw } from "./dom.js";
import { reportIfClear } from "./messages.js";
import { get } from "./server.js";
import { stateChanges } from "./state.js";

export class View {
  #visit = new AbortController();

  /** A screen may set this, to scroll or focus once its elements are in the page. */
  onShown = null;

  /**
   * `argument` follows the screen's name in the address, as in `#paper/12`.
   * `from` is the address that the reader came from, or "" if that was outside the page.
   */
  constructor(argument, from) {
    this.argument = argument;
    this.from = from;
  }

  get isOpen() {
    return !this.#visit.signal.aborted;
  }

  close() {
    this.#visit.abort();
  }

  /** Reads from the server. If the reader leaves first, the code that awaits it goes no further. */
  get(path, query) {
    return get(path, query, this.#visit.signal);
  }

  /** Returns to the screen that the reader came from, and never leaves the page. */
  goBack() {
    if (!this.isOpen) return;
    if (this.from) history.back();
    else location.replace("#screen");
  }

  onClose(listener) {
    this.#visit.signal.addEventListener("abort", listener);
  }

  /** Runs `task` again and again while the screen is open, with a pause after each run. */
  async repeat(milliseconds, task) {
    while (this.isOpen) {
      await task().catch(reportIfClear);
      await new Promise((resolve) => setTimeout(resolve, milliseconds));
    }
  }

  listen(target, type, listener) {
    target.addEventListener(type, listener, { signal: this.#visit.signal });
  }

  onState(listener) {
    this.listen(stateChanges, "change", listener);
  }

  /** Fills `element` with what `draw` gives, now and whenever the state changes. */
  following(element, draw) {
    this.onState(() => {
      const next = fill(element.cloneNode(), draw());
      // Replacing a link or a button would lose a click that has begun on it.
      if (!next.isEqualNode(element)) redraw(element, [...next.childNodes]);
    });
    return fill(element, draw());
  }

  /** Binds keys, such as `{ u: undo }`. They rest while the reader types in a field. */
  onKeys(handlers) {
    this.listen(window, "keydown", (event) => {
      const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
      if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      const handler = handlers[event.key.toLowerCase()];
      if (!handler) return;
      event.preventDefault();
      handler();
    });
  }
}

/** Opens the present screen afresh. */
export const reopen = () => dispatchEvent(new HashChangeEvent("hashchange"));
