// What a reviewer should do next, and the way there.

import { button } from "../actions.js";
import { empty, h } from "../dom.js";
import { ABSTRACT, chooseQueue, isTopic, placesAt, showsWholeReview, topicAt } from "../stages.js";
import { reopen } from "../view.js";

const STEPS = {
  add: ["#setup", "Add papers"],
  pilot: ["#screen", "Read the pilot"],
  screen: ["#screen", "Screen abstracts"],
  new: ["#screen/new", "Screen the new papers"],
  awaiting: ["#screen/awaiting", "Give your votes"],
  full_text: ["#read", "Read full texts"],
  studies: ["#studies", "Check the studies"],
  report: ["#report", "Open the report"],
};

/** Gives the link to the overview's `step`, or nothing if that is to wait. */
export function stepLink({ name, stage }) {
  const [href, text] =
    name === "conflicts"
      ? [placesAt(stage).conflicts, "Settle the conflicts"]
      : (STEPS[name] ?? []);
  function onclick() {
    chooseQueue(stage);
    if (href === location.hash) reopen();
  }
  return href && h("a.button.primary", { href, onclick }, text);
}

export async function nothingLeft(view) {
  if (isTopic(view.stage))
    return empty(`No paper is left to judge for ${topicAt(view.stage)}`, "Choose another queue.");
  if (!showsWholeReview())
    return empty(
      "Every paper is judged",
      "Export them under ",
      h("a", { href: "#progress" }, "Progress"),
      ", or go on to their ",
      h("a", { href: "#files" }, "full texts"),
      ".",
    );
  const { step } = await view.get("overview");
  const what = view.stage === ABSTRACT ? "abstract" : "full text";
  const card = empty(`No ${what} is waiting for you here`, step.text);
  card.append(stepLink(step) ?? "");
  return card;
}

export function pilotEnded(goOn) {
  const card = empty(
    "You have read the pilot",
    "When your colleagues have too, compare your votes, and mend the protocol where it was unclear.",
  );
  card.append(
    h("a.button.primary", { href: "#overview" }, "See the agreement"),
    " ",
    button("", "Go on screening", goOn),
  );
  return card;
}
