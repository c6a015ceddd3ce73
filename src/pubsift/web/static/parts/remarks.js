// The fields for a paper's topics, note, tags and reason.

import { field, h, keyHint, suggestions } from "../dom.js";
import { asTyped, draftOf, keepDraft, withRemarks } from "./drafts.js";
import { Ticks } from "./ticks.js";

export const remarkSuggestions = ({ tags, reasons }) => [
  suggestions("tags", tags),
  suggestions("reasons", reasons),
];

export class RemarkFields {
  #paper = null;
  #inputs = {
    note: h("textarea", { rows: 2, maxlength: 100000 }),
    tags: h("input", { list: "tags", maxlength: 2000, placeholder: "with ; between them" }),
    reason: h("input", { list: "reasons", maxlength: 2000 }),
  };
  #stage;
  #save;

  /** `save` stores the draft of the paper that it is given, without a decision. */
  constructor(stage, save) {
    this.#stage = stage;
    this.ticks = new Ticks(stage, () => this.#offerToSave());
    const { note, tags, reason } = this.#inputs;
    this.#save = h(
      "button",
      { type: "button", hidden: true, onclick: () => save(this.#paper) },
      "Save without deciding",
    );
    const onkeydown = (event) => {
      if (event.key === "Enter" && event.target.list && !event.isComposing) event.target.blur();
    };
    this.element = h(
      "section.card.fields",
      { oninput: () => this.#keep(), onkeydown },
      this.#save,
      this.ticks.element,
      field(["Note", keyHint("N")], note),
      field(["Tags", keyHint("T")], tags),
      field(["Reason to exclude", keyHint("E")], reason),
    );
  }

  focus(name) {
    this.#inputs[name].focus();
  }

  /** Lets go of the paper. What is typed from now on belongs, whole, to the next one shown. */
  release() {
    if (!this.#paper) return;
    this.#paper = null;
    this.ticks.release();
    this.#save.hidden = true;
    for (const input of Object.values(this.#inputs)) input.value = "";
  }

  show(paper) {
    const own = paper && { ...this.#saved(paper), ...draftOf(this.#stage, paper.number) };
    for (const [name, input] of Object.entries(this.#inputs)) {
      const typedAhead = this.#paper ? "" : input.value;
      const text = [own?.[name], typedAhead].filter(Boolean).join(name === "note" ? "\n" : "; ");
      if (input.value !== text) input.value = text; // setting it moves the caret
      input.readOnly = !paper;
    }
    this.#paper = paper;
    this.ticks.show(paper);
    this.#keep();
  }

  isChanged(paper) {
    const changes = { ...draftOf(this.#stage, paper.number), ...this.ticks.answers(paper, false) };
    return Object.keys(changes).length > 0;
  }

  #saved(paper) {
    return asTyped(withRemarks(this.#stage, paper));
  }

  #offerToSave() {
    this.#save.hidden = !this.#paper || !this.isChanged(this.#paper);
  }

  #keep() {
    this.#save.hidden = true;
    if (!this.#paper) return;
    const saved = this.#saved(this.#paper);
    const changed = Object.entries(this.#inputs)
      .map(([name, input]) => [name, input.value])
      .filter(([name, text]) => text !== saved[name]);
    keepDraft(this.#stage, this.#paper.number, Object.fromEntries(changed));
    this.#offerToSave();
  }
}
