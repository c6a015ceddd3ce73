// The protocol, as it stands beside a paper.

import { fill, h } from "../dom.js";
import { state } from "../state.js";
import { reasonButtons } from "./reasons.js";

const isBeside = () => matchMedia("(min-width: 70rem)").matches;

export class CriteriaPanel {
  #protocol = state.protocol;
  #criteria = h("div");

  /** `exclude(reason, click)` is for the buttons of the reasons. With no protocol, `element` is false. */
  constructor(exclude) {
    const { question, include, exclude: against, reasons } = this.#protocol;
    const choose = (reason, click) => {
      this.fold();
      exclude(reason, click);
    };
    this.element =
      Boolean(question || include.length || against.length || reasons.length) &&
      h(
        "details.card.criteria",
        { open: isBeside() },
        h("summary", {}, "Protocol"),
        this.#criteria,
        reasons.length > 0 && [h("h3", {}, "Exclude this paper for"), reasonButtons(choose)],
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
    if (!isBeside()) this.element.open = false;
  }
}
