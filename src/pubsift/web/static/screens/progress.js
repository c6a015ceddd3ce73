// How far the review is, whether it may stop, and its exports.
import { guarded } from "../actions.js";
import { count, fill, h, number, select } from "../dom.js";
import { notice } from "../messages.js";
import { curve, figures, verdict } from "../parts/chart.js";
import { address, ask, send } from "../server.js";
import { state } from "../state.js";

export async function openProgress() {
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
  return [
    h("h1", {}, "Progress"),
    h(
      "div.columns",
      {},
      h("section.card", {}, figures(state), curve(test, 480, 300, true)),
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
  ];
}
