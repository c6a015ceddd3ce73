// How far the review is, whether it may stop, and its exports.
import {
  address,
  ask,
  count,
  fill,
  guarded,
  h,
  notice,
  number,
  select,
  send,
  shared,
} from "./page.js";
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

export async function progress(main) {
  const test = await ask("progress");
  const shares = (values, now) =>
    select(
      Object.fromEntries([...values, now].sort().map((v) => [v, `${+(100 * v).toFixed(2)}%`])),
      String(now),
      { onchange: guarded(aim) },
    );
  const [recall, confidence] = [
    shares([0.8, 0.9, 0.95, 0.99], test.recall),
    shares([0.9, 0.95, 0.99], test.confidence),
  ];
  const result = h("div");
  const which = select(
    {
      all: "All papers",
      relevant: "Relevant",
      irrelevant: "Irrelevant",
      unread: "Never read",
      conflict: "In conflict",
    },
    "all",
    { onchange: drawExports },
  );
  const exports = h("div.row.ends");

  async function aim() {
    await send("settings", { recall: +recall.value, confidence: +confidence.value });
    notice("Saved.");
    drawResult(await ask("progress"));
  }

  function drawResult(now) {
    fill(
      result,
      verdict(now),
      h("p", {}, now.outlook),
      h(
        "p.soft",
        {},
        `The test of Callaghan and Müller-Hansen (2020) gives p = ${+now.p.toPrecision(2)}, from ${number(now.read)} of ` +
          `${count(now.papers, "paper")}${now.round > 1 ? ` since search round ${now.round} began` : ""}. ` +
          "It leaves out imported labels and papers that you picked yourself, and takes skipped ones as unread.",
      ),
    );
  }

  function drawExports() {
    const formats = {
      csv: "CSV",
      xlsx: "Excel",
      ris: "RIS",
      bib: "BibTeX",
      jsonl: "JSON Lines",
      pmids: "PMIDs",
    };
    fill(
      exports,
      Object.entries(formats).map(([format, name]) =>
        h(
          "a.button",
          { href: address("export", { format, decision: which.value }), download: true },
          name,
        ),
      ),
    );
  }

  drawResult(test);
  drawExports();
  fill(
    main,
    h("h1", {}, "Progress"),
    h(
      "div.columns",
      {},
      h("section.card", {}, figures(shared.state), curve(test, 480, 300, true)),
      h(
        "div",
        {},
        h(
          "section.card",
          {},
          h("h2", {}, "Can I stop?"),
          result,
          h(
            "div.row.ends",
            {},
            h("label", {}, "Share to find", recall),
            h("label", {}, "Confidence", confidence),
          ),
        ),
        h(
          "section.card",
          {},
          h("h2", {}, "Export"),
          h("p.soft", {}, "Files hold the whole team's decisions, notes, tags and reasons."),
          h("div.row", {}, h("label", {}, "Papers", which)),
          exports,
          h(
            "div.row.ends",
            {},
            h(
              "a.button",
              { href: address("report"), download: true },
              "PRISMA diagram and methods",
            ),
          ),
        ),
      ),
    ),
  );
}
