// The two stages of a review, and what differs between them on the screens that they share.
// A topic is judged like a stage, on the screens of the abstracts.

import { ownKey, state } from "./state.js";

export const ABSTRACT = "abstract";
export const FULL_TEXT = "full_text";

const PLACES = {
  [ABSTRACT]: { next: "#screen", paper: "#paper", conflicts: "#conflicts" },
  [FULL_TEXT]: { next: "#read", paper: "#read", conflicts: "#full-conflicts" },
};

export const isTopic = (stage) => stage.startsWith("topic:");
export const topicAt = (stage) => state.topics.find((topic) => topic.stage === stage)?.name;

/** Notes, tags and reasons stay with the abstract, whichever topic's queue they are written in. */
export const baseOf = (stage) => (isTopic(stage) ? ABSTRACT : stage);

/** The addresses of a stage's screens. */
export const placesAt = (stage) => PLACES[baseOf(stage)];
export const paperAddress = (stage, number) => `${placesAt(stage).paper}/${number}`;

/** Each tab keeps to the queue that was chosen in it: that of all abstracts, or a topic's. */
export const chooseQueue = (stage) => sessionStorage.setItem(ownKey("queue"), stage);

export function chosenQueue() {
  const stage = sessionStorage[ownKey("queue")];
  return topicAt(stage) ? stage : ABSTRACT;
}

let wasAskedFor = false;

/** Whoever screens abstracts alone is shown nothing of the rest, until they follow a link to it. */
export const showsWholeReview = () => wasAskedFor || !state.simple;

export function askForWholeReview() {
  wasAskedFor = true;
}

export function decisionsAt(stage) {
  if (stage === FULL_TEXT) return ["relevant", "irrelevant", "not retrieved"];
  const hasMaybe = stage === ABSTRACT && showsWholeReview();
  return hasMaybe ? ["relevant", "maybe", "irrelevant"] : ["relevant", "irrelevant"];
}
