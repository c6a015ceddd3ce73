// What the reader asks for.
import { h } from "./dom.js";
import { fault } from "./messages.js";

// One action at a time: a second press must not judge a paper that has not been shown yet.
let busy = false;
export function guarded(action) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (busy) return;
    busy = true;
    document.body.setAttribute("aria-busy", "true");
    try {
      fault("");
      await action(event);
    } catch (error) {
      fault(error.message);
    } finally {
      busy = false;
      document.body.removeAttribute("aria-busy");
    }
  };
}

export const button = (name, text, onclick, more = {}) =>
  h(`button.${name}`, { type: "button", onclick: guarded(onclick), ...more }, text);
