// The papers with the team's decisions, as files.

import { download, fill, h, select } from "../dom.js";
import { address } from "../server.js";
import { ABSTRACT, FULL_TEXT, showsWholeReview } from "../stages.js";
import { state } from "../state.js";
import { designSelect, hasDesigns } from "./designs.js";

const FORMATS = {
  csv: "CSV",
  xlsx: "Excel",
  ris: "RIS",
  bib: "BibTeX",
  jsonl: "JSON Lines",
  pmids: "PMIDs",
};

function selectionsAt(stage) {
  const awaiting = { "awaiting vote": "Awaiting a vote" };
  if (stage === FULL_TEXT)
    return {
      relevant: "Included in the review",
      irrelevant: "Excluded at the full text",
      "not retrieved": "Not retrieved",
      ...awaiting,
      conflict: "In conflict",
      all: "All papers",
    };
  return {
    all: "All papers",
    relevant: "Relevant",
    irrelevant: "Irrelevant",
    ...(showsWholeReview() && { maybe: "Maybe", ...awaiting }),
    unread: "Never read",
    conflict: "In conflict",
  };
}

export function exportCard(stage = ABSTRACT, ...more) {
  const which = select(selectionsAt(stage), null, { onchange: drawLinks });
  const topics = state.topics.map((one) => [one.name, one.name]);
  const topic = select({ "": "Any, or none", ...Object.fromEntries(topics) }, "", {
    onchange: drawLinks,
  });
  const design = designSelect("", drawLinks);
  const links = h("div.row.ends");

  function drawLinks() {
    const query = {
      stage,
      decision: which.value,
      ...(topic.value && { topic: topic.value }),
      ...(design.value && { design: design.value }),
    };
    fill(
      links,
      Object.entries(FORMATS).map(([format, name]) =>
        download(name, address("export", { format, ...query })),
      ),
    );
  }

  drawLinks();
  return h(
    "section.card",
    {},
    h("h2", {}, "Export"),
    h(
      "p.soft",
      {},
      "Files hold the whole team's decisions, notes, tags, reasons and topics, and the scores.",
    ),
    h(
      "div.row",
      {},
      h("label", {}, "Papers", which),
      topics.length > 0 && h("label", {}, "Topic", topic),
      hasDesigns() && h("label", {}, "Study design", design),
    ),
    links,
    more,
  );
}
