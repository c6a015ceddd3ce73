// A reader's progress, in figures and as a curve.
import { h, number } from "../dom.js";
import { NAMES } from "./paper.js";

export const figures = (state) =>
  h(
    "dl.figures",
    {},
    Object.entries(NAMES).map(([decision, name]) =>
      h(
        "div",
        {},
        h("dt", {}, name),
        h("dd", { "data-count": decision }, number(state.counts[decision])),
      ),
    ),
  );

export const verdict = (test) =>
  h(test.may_stop ? "p.verdict.stop" : "p.verdict", {}, test.verdict);

// The large form spans all papers, and shows the estimate of the whole and a random order's yield.
export function curve(test, width, height, large) {
  const whole = large && test.left != null ? test.found + test.left : 0;
  const [across, up] = [
    Math.max(large ? test.papers : test.read, 1),
    Math.max(test.found, whole, 1),
  ];
  const x = (read) => 34 + (read / across) * (width - 40);
  const y = (found) => height - 22 - (found / up) * (height - 42);
  const steps = test.found_at.map((read, i) => `H${x(read)}V${y(i + 1)}`).join("");
  const text = (at, anchor, words) =>
    h("text", { x: at[0], y: at[1], "text-anchor": anchor }, words);
  return h(
    "svg.curve",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `${test.found} relevant among ${test.read} read`,
    },
    h("path", { d: `M${x(0)} ${y(up)}V${y(0)}H${x(across)}` }),
    whole > 0 && [
      h("path.guide", { d: `M${x(0)} ${y(whole)}H${x(across)}L${x(0)} ${y(0)}` }),
      text([x(across), y(whole) - 6], "end", "estimate of all"),
      text([x(across * 0.55) + 8, y(whole * 0.55) + 12], "start", "in random order"),
    ],
    h("path.found", { d: `M${x(0)} ${y(0)}${steps}H${x(test.read)}` }),
    text([x(0), 12], "start", "relevant found"),
    text([x(0) - 5, y(up) + 4], "end", number(up)),
    text([x(0) - 5, y(0) + 4], "end", "0"),
    text([x(across / 2), height - 6], "middle", "papers read"),
    text([x(across), height - 6], "end", number(across)),
  );
}
