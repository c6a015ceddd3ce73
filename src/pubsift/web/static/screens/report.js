// The PRISMA diagram, the methods paragraph, and what a manuscript needs with them.

import { download, h } from "../dom.js";
import { retractions } from "../parts/documents.js";
import { exportCard } from "../parts/exports.js";
import { stepLink } from "../parts/steps.js";
import { address } from "../server.js";
import { FULL_TEXT } from "../stages.js";

const FILES = {
  "report/prisma.svg": "Diagram as SVG",
  "report/prisma.png": "Diagram as PNG",
  "report/searches.csv": "Search log",
  "report/excluded.csv": "Excluded reports",
  "report/methods.txt": "Methods paragraph",
  report: "All as one page",
};

export async function openReport(view) {
  const [{ methods }, { step }, { retracted }] = await Promise.all(
    ["prisma", "overview", "full-texts"].map((path) => view.get(path)),
  );
  const diagram = h("img", {
    src: address("report/prisma.svg", { at: Date.now() }), // or the last visit's would be shown
    alt: "The PRISMA 2020 flow diagram. The methods paragraph below gives its numbers.",
  });
  return [
    h("h1", {}, "Report"),
    step.name !== "report" &&
      h(
        "section.card.row",
        {},
        h("p.grow", {}, h("b", {}, "The review is not finished. "), step.text),
        stepLink(step),
      ),
    retractions(retracted),
    h(
      "section.card",
      {},
      h(
        "div.row",
        {},
        Object.entries(FILES).map(([path, text]) => download(text, address(path))),
      ),
      h("div.diagram", { tabindex: 0 }, diagram),
    ),
    h("section.card", {}, h("h2", {}, "Methods"), h("p.remarks", {}, methods)),
    exportCard(FULL_TEXT),
  ];
}
