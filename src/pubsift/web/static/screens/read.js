// Full texts, one at a time.

import { fill, h } from "../dom.js";
import { answersPanel } from "../parts/answers.js";
import { ownFigures } from "../parts/chart.js";
import { openDeciding } from "../parts/deciding.js";
import { fullText } from "../parts/fulltext.js";
import { badge, citation, decisionOn, remarks } from "../parts/paper.js";
import { remarkSuggestions } from "../parts/remarks.js";
import { refreshState } from "../state.js";

export function openRead(view) {
  const element = h("aside.card");
  const update = view.inBackground(async () => {
    const [own] = await Promise.all([view.get("state"), refreshState()]);
    fill(element, ownFigures(own.counts), remarkSuggestions(own));
  });
  return openDeciding(view, ({ paper }, criteria) => article(view, paper, criteria), {
    element,
    update,
  });
}

function article(view, paper, criteria) {
  const standing = decisionOn(paper);
  return h(
    "article.card",
    { "data-number": paper.number },
    h("h1", {}, paper.title || "(no title)"),
    citation(paper),
    paper.earlier && [
      h("p.soft", {}, "Your vote on the abstract: ", badge(paper.earlier.decision)),
      remarks(paper.earlier),
    ],
    standing !== "unread" && h("p.soft", {}, "Your vote on the full text: ", badge(standing)),
    answersPanel(view, paper),
    fullText(view, paper, criteria),
  );
}
