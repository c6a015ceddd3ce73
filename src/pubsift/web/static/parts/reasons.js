// Reasons to exclude: the protocol's, on number keys, and the question that a full text needs.

import { field, h, keyHint, suggestions } from "../dom.js";
import { reportIfClear } from "../messages.js";
import { get } from "../server.js";
import { FULL_TEXT } from "../stages.js";
import { state } from "../state.js";

const KEYED = 9;

export const reasonButtons = (choose) =>
  h(
    "div.reasons",
    {},
    state.protocol.reasons.map((reason, i) =>
      h(
        "button",
        {
          type: "button",
          "aria-keyshortcuts": i < KEYED && i + 1,
          onclick: (event) => choose(reason, event),
        },
        i < KEYED && keyHint(String(i + 1)),
        reason,
      ),
    ),
  );

/** Gives handlers for `view.onKeys`. They keep to the reasons that were drawn with them. */
export const reasonKeys = (choose) =>
  Object.fromEntries(
    state.protocol.reasons.slice(0, KEYED).map((reason, i) => [i + 1, () => choose(reason)]),
  );

/** Gives `typed` if a full text may be excluded for it, and otherwise asks. */
export function reasonToExclude(typed = "") {
  const { reasons } = state.protocol;
  const isListed = reasons.some((reason) => reason.toLowerCase() === typed.trim().toLowerCase());
  return (reasons.length ? isListed : typed.trim()) ? typed : askForReason(typed.trim());
}

function askForReason(unlisted) {
  const choose = (reason) => dialog.close(reason);
  const keys = reasonKeys(choose);
  const dialog = h(
    "dialog.card",
    { "aria-labelledby": "why", onkeydown: (event) => keys[event.key]?.() },
    // The heading takes the focus from the first reason, which a stray Space would press.
    h("h2", { id: "why", tabindex: keys[1] && -1 }, "Why is it excluded?"),
    unlisted && h("p.soft", {}, `“${unlisted}” is not among the protocol's reasons.`),
    keys[1] ? reasonButtons(choose) : ownReason(choose),
    h("button.quiet", { type: "button", onclick: () => choose("") }, "Cancel"),
  );
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve, reject) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      if (dialog.returnValue) resolve(dialog.returnValue);
      else reject(new DOMException("No reason was given.", "AbortError"));
    });
  });
}

function ownReason(choose) {
  const input = h("input", { list: "used", required: true, pattern: ".*\\S.*", maxlength: 2000 });
  function onsubmit(event) {
    event.preventDefault();
    choose(input.value);
  }
  get("state", { stage: FULL_TEXT })
    .then(({ reasons }) => input.after(suggestions("used", reasons)))
    .catch(reportIfClear);
  return h(
    "form.row.ends",
    { onsubmit },
    field("Reason", input),
    h("button.irrelevant", {}, "Exclude"),
  );
}
