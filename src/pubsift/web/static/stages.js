// The two stages of a review, and what differs between them on the screens that they share.

import { state } from "./state.js";

export const ABSTRACT = "abstract";
export const FULL_TEXT = "full_text";

/** The addresses of each stage's screens. */
export const PLACES = {
  [ABSTRACT]: { next: "#screen", paper: "#paper", conflicts: "#conflicts" },
  [FULL_TEXT]: { next: "#read", paper: "#read", conflicts: "#full-conflicts" },
};

export const paperAddress = (stage, number) => `${PLACES[stage].paper}/${number}`;

let wasAskedFor = false;

/** Whoever screens abstracts alone is shown nothing of the rest, until they follow a link to it. */
export const showsWholeReview = () => wasAskedFor || !state.simple;

export function askForWholeReview() {
  wasAskedFor = true;
}

export function decisionsAt(stage) {
  if (stage === FULL_TEXT) return ["relevant", "irrelevant", "not retrieved"];
  return showsWholeReview() ? ["relevant", "maybe", "irrelevant"] : ["relevant", "irrelevant"];
}
