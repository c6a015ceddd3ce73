// The protocol, as it stands beside a paper.

import { fill, h } from "../dom.js";
import { state } from "../state.js";

const isBeside = () => matchMedia("(min-width: 70rem)").matches;

export class CriteriaPanel {
  #protocol = state.protocol;
  #criteria = h("div");

  /** `foot` stands below the criteria. With nothing to show, `element` is false. */
  constructor(foot) {
    const { question, include, exclude } = this.#protocol;
    this.element =
      Boolean(question || include.length || exclude.length || foot) &&
      h(
        "details.card.criteria",
        { open: isBeside() },
        h("summary", {}, "Protocol"),
        this.#criteria,
        foot,
      );
    this.draw();
  }

  /** `under(kind, text)` gives what to show below a criterion. */
  draw(under = () => null) {
    const { question, include, exclude } = this.#protocol;
    const list = (kind, heading, texts) =>
      texts.length > 0 && [
        h("h3", {}, heading),
        h(
          `ul.${kind}`,
          {},
          texts.map((text) => h("li", {}, text, under(kind, text))),
        ),
      ];
    fill(
      this.#criteria,
      question && [h("p", {}, question), under("question", question)],
      list("include", "Criteria for", include),
      list("exclude", "Criteria against", exclude),
    );
  }

  /** In a narrow window the open panel covers the paper. */
  fold() {
    if (this.element && !isBeside()) this.element.open = false;
  }
}
