// How far the review is, whether it may stop, and its exports.

import { act } from "../actions.js";
import { count, fill, h, number, select } from "../dom.js";
import { notice } from "../messages.js";
import { curve, figures, ownFigures, verdict } from "../parts/chart.js";
import { address, post } from "../server.js";
import { state } from "../state.js";

const FORMATS = {
  csv: "CSV",
  xlsx: "Excel",
  ris: "RIS",
  bib: "BibTeX",
  jsonl: "JSON Lines",
  pmids: "PMIDs",
};
const EXPORTED = {
  all: "All papers",
  relevant: "Relevant",
  irrelevant: "Irrelevant",
  unread: "Never read",
  conflict: "In conflict",
};

export async function openProgress(view) {
  const test = await view.get("progress");
  const hasColleagues = test.team.readers.some((reader) => reader.name !== state.reviewer);
  return [
    h("h1", {}, "Progress"),
    h(
      "div.columns",
      {},
      h(
        "div",
        {},
        h(
          "section.card",
          {},
          hasColleagues && h("h2", {}, "Your own reading"),
          ownFigures(),
          curve(test, { large: true }),
        ),
        (hasColleagues || test.team.conflicts > 0) && teamCard(test.team),
      ),
      h("div", {}, stopCard(view, test), exportCard()),
    ),
  ];
}

function teamCard(team) {
  return h(
    "section.card",
    {},
    h("h2", {}, "The team"),
    figures([
      ["included", "Included", team.included],
      ["excluded", "Excluded", team.excluded],
      ["conflicts", "In conflict", team.conflicts],
      ["never_read", "Never read", team.never_read],
    ]),
    h(
      "table",
      {},
      team.readers.map(({ name, judged }) =>
        h(
          "tr",
          {},
          h("th", { scope: "row" }, name),
          h("td", {}, `${number(judged)} of ${number(team.papers)} judged`),
        ),
      ),
    ),
    team.outdated > 0 &&
      h("p", {}, h("a", { href: "#conflicts" }, count(team.outdated, "outdated settlement"))),
  );
}

function stopCard(view, test) {
  const result = h("div", {}, stopResult(test));
  const recall = shareSelect([0.8, 0.9, 0.95, 0.99], test.recall, aim);
  const confidence = shareSelect([0.9, 0.95, 0.99], test.confidence, aim);

  async function aim() {
    await post("settings", { recall: Number(recall.value), confidence: Number(confidence.value) });
    notice("Saved.");
    fill(result, stopResult(await view.get("progress")));
  }

  return h(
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
  );
}

function shareSelect(usual, chosen, save) {
  const shares = [...usual, chosen]
    .sort()
    .map((share) => [share, `${Number((100 * share).toFixed(2))}%`]);
  return select(Object.fromEntries(shares), String(chosen), { onchange: () => act(save) });
}

function stopResult(test) {
  const since = test.round > 1 ? ` since search round ${test.round} began` : "";
  return [
    verdict(test),
    h("p", {}, test.outlook),
    h(
      "p.soft",
      {},
      `The test of Callaghan and Müller-Hansen (2020) gives p = ${Number(test.p.toPrecision(2))}, `,
      `from ${number(test.read)} of ${count(test.papers, "paper")}${since}. `,
      "It leaves out imported labels and papers that you picked yourself, and takes skipped ones as unread.",
    ),
  ];
}

function exportCard() {
  const which = select(EXPORTED, "all", { onchange: drawLinks });
  const links = h("div.row.ends");
  const download = (text, path, query) =>
    h("a.button", { href: address(path, query), download: true }, text);

  function drawLinks() {
    fill(
      links,
      Object.entries(FORMATS).map(([format, name]) =>
        download(name, "export", { format, decision: which.value }),
      ),
    );
  }

  drawLinks();
  return h(
    "section.card",
    {},
    h("h2", {}, "Export"),
    h("p.soft", {}, "Files hold the whole team's decisions, notes, tags and reasons."),
    h("div.row", {}, h("label", {}, "Papers", which)),
    links,
    h("div.row.ends", {}, download("PRISMA diagram and methods", "report")),
  );
}
