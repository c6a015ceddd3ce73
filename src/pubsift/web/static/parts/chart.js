// A reader's progress, in figures and as a curve.

import { h, number } from "../dom.js";
import { namesAt } from "./paper.js";

/** `rows` has a [key, name, number] for each figure. */
export const figures = (rows) =>
  h(
    "dl.figures",
    {},
    rows.map(([key, name, n]) =>
      h("div", {}, h("dt", {}, name), h("dd", { "data-count": key }, number(n))),
    ),
  );

export const ownFigures = (counts, stage) =>
  figures(
    Object.entries(namesAt(stage))
      .filter(([decision]) => decision in counts)
      .map(([decision, name]) => [decision, name, counts[decision]]),
  );

export const readersTable = (readers, papers) =>
  h(
    "table",
    {},
    readers.map(({ name, judged }) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, name),
        h("td", {}, `${number(judged)} of ${number(papers)} judged`),
      ),
    ),
  );

export const verdict = (test) =>
  h(test.may_stop ? "p.verdict.stop" : "p.verdict", {}, test.verdict);

/** The large form spans all papers, and adds the estimate of all the relevant ones. */
export function curve(test, { large = false } = {}) {
  const estimate = large && estimateOfAll(test);
  const across = Math.max(large ? test.papers : test.read, 1);
  // A very wide interval is cut short, or it would flatten the curve.
  const up = Math.max(estimate ? Math.min(estimate.high, 2 * estimate.best) : test.found, 1);
  const x = (read) => (100 * read) / across;
  const y = (found) => 100 - (100 * found) / up;
  const label = (read, found, dx, dy, anchor, words) =>
    h("text", { x: `${x(read)}%`, y: `${y(found)}%`, dx, dy, "text-anchor": anchor }, words);
  const steps = test.found_at.map((read, i) => `H${x(read)}V${y(i + 1)}`).join("");
  const description = `${test.found} relevant among ${test.read} read`;
  const legend = h(
    "p.soft.legend",
    {},
    h(
      "span",
      {},
      `${number(test.found)} relevant found`,
      test.round > 1 && ` in search round ${test.round}`,
    ),
    estimate &&
      h(
        "span.estimate",
        {},
        `estimate of all: ${number(estimate.best)} (${number(estimate.low)} to ${number(estimate.high)})`,
      ),
  );
  const plot = h(
    large ? "svg.curve.large" : "svg.curve",
    { role: "img", "aria-label": description },
    h(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      h("path", { d: "M0 0V100H100" }),
      estimate && [
        h("path.band", { d: `M0 ${y(estimate.low)}H100V${y(Math.min(estimate.high, up))}H0Z` }),
        h("path.guide", { d: `M0 ${y(estimate.best)}H100` }),
      ],
      h("path.found", { d: `M0 100${steps}H${x(test.read)}` }),
    ),
    label(0, test.found, -6, 4, "end", number(test.found)),
    label(across / 2, 0, 0, 17, "middle", "papers read"),
    label(across, 0, 0, 17, "end", number(across)),
  );
  return [legend, h("div.chart", {}, plot)];
}

function estimateOfAll({ found, left, left_range: range, read, papers }) {
  if (left === null || read === papers) return null;
  return { best: found + left, low: found + range[0], high: found + range[1] };
}
