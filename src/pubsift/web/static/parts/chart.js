// A reader's progress, in figures and as a curve.

import { h, number } from "../dom.js";
import { state } from "../state.js";
import { NAMES } from "./paper.js";

/** `rows` has a [key, name, number] for each figure. */
export const figures = (rows) =>
  h(
    "dl.figures",
    {},
    rows.map(([key, name, n]) =>
      h("div", {}, h("dt", {}, name), h("dd", { "data-count": key }, number(n))),
    ),
  );

export const ownFigures = () =>
  figures(
    Object.entries(NAMES).map(([decision, name]) => [decision, name, state.counts[decision]]),
  );

export const verdict = (test) =>
  h(test.may_stop ? "p.verdict.stop" : "p.verdict", {}, test.verdict);

/** The large form spans all papers, and adds the estimate of all the relevant ones. */
export function curve(test, { large = false } = {}) {
  const estimate =
    large && test.left != null && test.read < test.papers ? test.found + test.left : null;
  const across = Math.max(large ? test.papers : test.read, 1);
  const up = Math.max(estimate ?? test.found, 1);
  const x = (read) => (100 * read) / across;
  const y = (found) => 100 - (100 * found) / up;
  const label = (read, found, dx, dy, anchor, words) =>
    h("text", { x: `${x(read)}%`, y: `${y(found)}%`, dx, dy, "text-anchor": anchor }, words);
  const steps = test.found_at.map((read, i) => `H${x(read)}V${y(i + 1)}`).join("");
  const description = `${test.found} relevant among ${test.read} read`;
  const legend = h(
    "p.soft.legend",
    {},
    h("span", {}, `${number(test.found)} relevant found`),
    estimate > 0 && h("span.estimate", {}, `estimate of all: ${number(estimate)}`),
  );
  const plot = h(
    large ? "svg.curve.large" : "svg.curve",
    { role: "img", "aria-label": description },
    h(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      h("path", { d: "M0 0V100H100" }),
      estimate > 0 && h("path.guide", { d: `M0 ${y(estimate)}H100` }),
      h("path.found", { d: `M0 100${steps}H${x(test.read)}` }),
    ),
    label(0, test.found, -6, 4, "end", number(test.found)),
    label(across / 2, 0, 0, 17, "middle", "papers read"),
    label(across, 0, 0, 17, "end", number(across)),
  );
  return [legend, h("div.chart", {}, plot)];
}
