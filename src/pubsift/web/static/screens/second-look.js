// The papers that this reviewer excluded and that a machine believes in.

import { act } from "../actions.js";
import { empty, h, redraw } from "../dom.js";
import { notice } from "../messages.js";
import { answersPanel } from "../parts/answers.js";
import { judge, undo } from "../parts/judging.js";
import { choices, citation, decisionOn, folded, remarks, title } from "../parts/paper.js";
import { FULL_TEXT, paperAddress } from "../stages.js";
import { reopen } from "../view.js";

export async function openSecondLook(view) {
  const { items } = await view.get("second-look");
  view.onKeys({ u: () => act(() => undo(view.stage).then(reopen)) });
  return [
    h("h1", {}, view.stage === FULL_TEXT ? "A second look at full texts" : "Second look"),
    items.length
      ? [
          h("p.soft", {}, "You excluded these. Leave those that you are sure of as they are."),
          h(
            "ul.card.items",
            {},
            items.map((item) => row(view, item)),
          ),
        ]
      : empty("Nothing to look at again", "No machine believes in a paper that you excluded."),
  ];
}

// A row stays where it is when it is changed, so that the change can be taken back there.
function row(view, { paper, why }) {
  const { stage } = view;
  const buttons = h("div");
  const draw = (standing) => redraw(buttons, choices(stage, standing, change));

  async function change(decision) {
    await judge({ stage, papers: [paper.number], decision });
    draw(decision);
    notice("Changed. The earlier judgement stays in the history.");
  }

  draw(decisionOn(paper));
  return h(
    "li",
    {},
    h(
      "div.grow",
      {},
      h("h2", {}, h("a", { href: paperAddress(stage, paper.number) }, title(paper))),
      citation(paper),
      h("p", {}, why),
      remarks(paper.judgement),
      folded(paper),
      answersPanel(view, paper),
    ),
    buttons,
  );
}
