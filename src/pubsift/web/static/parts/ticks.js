// The boxes for a paper's topics. Ticks wait in the browser until their paper is saved.

import { h, keyHint } from "../dom.js";
import { state } from "../state.js";
import { draftOf, keepDraft } from "./drafts.js";

/** Their name among the drafts. Such a draft has the changed boxes, by their topics' stages. */
export const TICKS = "ticks";

// The protocol's reasons have the digits first.
const keysOnOffer = () => (state.protocol.reasons.length ? "abcdfgjklpqvwyz" : "1234567890");

export class Ticks {
  #paper = null;
  #boxes;
  #onChange;

  /** The topic of `stage`, if it is one, has no box: the buttons answer that. */
  constructor(stage, onChange) {
    this.#onChange = onChange;
    const keys = keysOnOffer();
    this.#boxes = state.topics
      .map((topic, i) => ({
        topic,
        key: keys[i],
        input: h("input", { type: "checkbox", "aria-keyshortcuts": keys[i] }),
      }))
      .filter(({ topic }) => topic.stage !== stage);
    const label = ({ topic, key, input }) =>
      h("label", {}, input, h("span", {}, topic.name), key && keyHint(key.toUpperCase()));
    this.element =
      this.#boxes.length > 0 &&
      h(
        "fieldset.ticks",
        { onchange: () => this.#keep() },
        h("legend", {}, this.#boxes.length < state.topics.length ? "Other topics" : "Topics"),
        this.#boxes.map(label),
      );
  }

  /** Handlers for `view.onKeys`. */
  get keys() {
    const keyed = this.#boxes.filter(({ key }) => key);
    return Object.fromEntries(keyed.map(({ key, input }) => [key, () => input.click()]));
  }

  /** Gives 1 or 0 for each box of this paper, or only for those that were changed. */
  answers(paper, all) {
    const draft = draftOf(TICKS, paper.number);
    return Object.fromEntries(
      this.#boxes
        .filter(({ topic }) => all || topic.stage in draft)
        .map(({ topic }) => [topic.stage, draft[topic.stage] ?? paper.topics[topic.name] ?? 0]),
    );
  }

  /** Lets go of the paper. What is ticked from now on belongs to the next one shown. */
  release() {
    this.#paper = null;
    for (const { input } of this.#boxes) input.checked = false;
  }

  show(paper) {
    const answers = paper ? this.answers(paper, true) : {};
    for (const { topic, input } of this.#boxes) {
      input.checked = Boolean(paper && (answers[topic.stage] || (!this.#paper && input.checked)));
      input.disabled = !paper;
    }
    this.#paper = paper;
    this.#keep();
  }

  #keep() {
    if (!this.#paper) return;
    const { number, topics } = this.#paper;
    const changed = this.#boxes
      .filter(({ topic, input }) => input.checked !== Boolean(topics[topic.name]))
      .map(({ topic, input }) => [topic.stage, Number(input.checked)]);
    keepDraft(TICKS, number, Object.fromEntries(changed));
    this.#onChange();
  }
}
