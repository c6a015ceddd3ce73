// A language model's answers about one paper, and how far the reviewers have borne it out.

import { button } from "../actions.js";
import { count, h, number, redraw } from "../dom.js";
import { reportIfClear } from "../messages.js";
import { ABSTRACT, baseOf, FULL_TEXT } from "../stages.js";
import { state } from "../state.js";

const KINDS = { include: "For", exclude: "Against" };
const FAILING = { include: "no", exclude: "yes" };

/** It fills itself, so that no paper waits for it. */
export function answersPanel(view, paper) {
  if (!state.language_model) return null;
  const box = h("div.answers");
  async function load(query) {
    const { model, answers, hidden } = await view.get(`papers/${paper.number}/answers`, {
      stage: baseOf(view.stage),
      ...query,
    });
    redraw(
      box,
      hidden &&
        h(
          "p.soft",
          {},
          "The language model's answers are hidden until you have judged. ",
          button("quiet", "Show them now", () => load({ unhide: true }), {
            title: "Your vote will be marked as assisted",
          }),
        ),
      answers.length > 0 && [
        h("p.soft", {}, `The answers of ${model}:`),
        h("ul", {}, answers.map(line)),
      ],
    );
  }
  load({}).catch(reportIfClear);
  return box;
}

function line({ criterion, kind, answer, quote }) {
  const tint = answer === "unclear" ? "" : answer === FAILING[kind] ? "irrelevant" : "relevant";
  return h(
    "li",
    {},
    h("span.soft", {}, `${KINDS[kind]}: `),
    `${criterion} `,
    h(`span.badge.${tint}`, {}, answer),
    quote && h("q.soft", {}, quote),
  );
}

// Never so far that 99.6% reads as all.
const percent = (share) => `${share < 1 ? Math.min(99, Math.round(100 * share)) : 100}%`;

function rates({ sensitivity, specificity }, noun) {
  const rate = (name, verb, kind, { share, low, high, hits, papers }) =>
    h(
      "p",
      {},
      h("b", {}, `${name} ${percent(share)}`),
      ` (95% interval ${percent(low)} to ${percent(high)}): `,
      `it ${verb} ${number(hits)} of ${count(papers, `${kind} ${noun}`)}.`,
    );
  return [
    sensitivity && rate("Sensitivity", "passes", "relevant", sensitivity),
    specificity && rate("Specificity", "rejects", "irrelevant", specificity),
  ].filter(Boolean);
}

export async function accuracyCard(view) {
  if (!state.language_model) return null;
  const { model, accuracy, caveat } = await view.get("asking/accuracy");
  const lines = [
    ...rates(accuracy[ABSTRACT], "abstract"),
    ...rates(accuracy[FULL_TEXT], "full text"),
  ];
  return h(
    "section.card",
    {},
    h("h2", {}, `${model} against the reviewers`),
    lines,
    h("p.soft", {}, lines.length ? caveat : "No paper has both its answers and a judgement yet."),
  );
}

export const secondLookCard = () =>
  state.counts.irrelevant > 0 &&
  h(
    "section.card",
    {},
    h("h2", {}, "Before you stop"),
    h(
      "p",
      {},
      h("a", { href: "#second-look" }, "Take a second look"),
      " at the papers that you excluded and that look most like relevant ones.",
    ),
  );
