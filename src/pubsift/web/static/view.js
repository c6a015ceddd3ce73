// One visit to a screen. Whatever the screen starts through it ends when the reader leaves.

import { fill, redrawIfChanged } from "./dom.js";
import { reportIfClear } from "./messages.js";
import { get } from "./server.js";
import { ABSTRACT, placesAt } from "./stages.js";
import { stateChanges } from "./state.js";

export class View {
  #visit = new AbortController();

  /** A screen may set this, to scroll or focus once its elements are in the page. */
  onShown = null;

  /** A screen may set this, to be offered a full text that is dropped. It says if it took the file. */
  takesFullText = null;

  /**
   * `argument` follows the screen's name in the address, as in `#paper/12`.
   * `from` is the address that the reader came from, or "" if that was outside the page.
   */
  constructor(argument, from, stage = ABSTRACT) {
    this.argument = argument;
    this.from = from;
    this.stage = stage;
  }

  get isOpen() {
    return !this.#visit.signal.aborted;
  }

  close() {
    this.#visit.abort();
  }

  /** Reads from the server, at this stage. If the reader leaves first, the caller goes no further. */
  get(path, query) {
    return get(path, { stage: this.stage, ...query }, this.#visit.signal);
  }

  /** Returns to the screen that the reader came from, and never leaves the page. */
  goBack() {
    if (!this.isOpen) return;
    if (this.from) history.back();
    else location.replace(placesAt(this.stage).next);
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

  /**
   * Gives a function that runs `task` outside the queue of actions, so that no judgement waits for
   * it. Calls that come while it runs make it run once more.
   */
  inBackground(task) {
    let isRunning = false;
    let isStale = false;
    return async () => {
      isStale = true;
      if (isRunning) return;
      isRunning = true;
      while (isStale && this.isOpen) {
        isStale = false;
        await task().catch(reportIfClear);
      }
      isRunning = false;
    };
  }

  listen(target, type, listener) {
    target.addEventListener(type, listener, { signal: this.#visit.signal });
  }

  onState(listener) {
    this.listen(stateChanges, "change", listener);
  }

  /** Fills `element` with what `draw` gives, now and whenever the state changes. */
  following(element, draw) {
    this.onState(() => redrawIfChanged(element, draw()));
    return fill(element, draw());
  }

  /** Binds keys, such as `{ u: undo }`. They rest while the reader types, or is asked something. */
  onKeys(handlers) {
    this.listen(window, "keydown", (event) => {
      const typing = event.target.closest("dialog, textarea, select, input:not([type=checkbox])");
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
