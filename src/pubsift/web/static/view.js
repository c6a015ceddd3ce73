// One visit to a screen. Whatever the screen starts through it ends when the reader leaves.
import { stateChanges } from "./state.js";

export class View {
  #visit = new AbortController();

  /** `argument` is what follows the screen's name in the address, as in `#paper/12`. */
  constructor(argument) {
    this.argument = argument;
  }

  get isOpen() {
    return !this.#visit.signal.aborted;
  }

  close() {
    this.#visit.abort();
  }

  listen(target, type, listener) {
    target.addEventListener(type, listener, { signal: this.#visit.signal });
  }

  onState(listener) {
    this.listen(stateChanges, "change", listener);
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
