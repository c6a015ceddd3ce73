// What this reviewer should do next, and how far the team is at each stage.

import { count, h, number } from "../dom.js";
import { figures, readersTable } from "../parts/chart.js";
import { retractions } from "../parts/documents.js";
import { stepLink } from "../parts/steps.js";
import { ABSTRACT, chooseQueue, placesAt } from "../stages.js";
import { state } from "../state.js";

const SHARES = {
  included: "Included",
  excluded: "Excluded",
  not_retrieved: "Not retrieved",
  conflicts: "In conflict",
  awaiting_vote: "Awaiting a vote",
  unread: "Unread",
};
const ALWAYS_SHOWN = ["included", "excluded", "unread"];

export async function openOverview(view) {
  chooseQueue(view.stage); // which its links lead to
  const [overview, files] = await Promise.all([view.get("overview"), view.get("full-texts")]);
  const { step, pilot, stages } = overview;
  const onward = stepLink(step);
  view.onShown = () => document.querySelector(".question") || onward?.focus();
  return [
    h("h1", {}, state.protocol.question || "Overview"),
    h(
      "section.card.row.next",
      {},
      h("div.grow", {}, h("p.soft", {}, `Next for ${state.reviewer}`), h("h2", {}, step.text)),
      onward,
    ),
    retractions(files.retracted),
    h(
      "div.columns",
      {},
      pilot && pilotCard(pilot),
      abstractsCard(stages[0], overview),
      fullTextsCard(stages[1], overview, files),
    ),
  ];
}

const link = (href, text) => h("a", { href }, text);
const links = (...all) => h("p.links", {}, all);
const conflictsLink = (stage, n) =>
  n > 0 && link(placesAt(stage).conflicts, `${count(n, "conflict")} to settle`);

const pilotCard = ({ papers, readers, conflicts, agreements }) =>
  h(
    "section.card",
    {},
    h("h2", {}, `Pilot: ${count(papers, "paper")}`),
    readersTable(readers, papers),
    agreements.map((line) => h("p", {}, line)),
    !agreements.length && h("p.soft", {}, "Its kappa will stand here once two have read in it."),
    links(conflictsLink(ABSTRACT, conflicts), link("#protocol", "The protocol")),
  );

const abstractsCard = (tally, { stopped }) =>
  stageCard(
    "Abstracts",
    tally,
    stopped && tally.unread > 0 && h("p.verdict.stop", {}, "The team may stop screening."),
    links(
      conflictsLink(tally.stage, tally.conflicts),
      state.doubts > 0 && link("#duplicates", count(state.doubts, "possible duplicate")),
      !state.protocol.question && link("#protocol", "Write the protocol"),
      tally.unread > 0 && link("#progress", "Can I stop?"),
      tally.included > 0 && link("#sources", "Chase citations"),
    ),
  );

function fullTextsCard(tally, { studies_to_check: pairs }, { missing, waiting }) {
  if (!tally.papers)
    return h(
      "section.card",
      {},
      h("h2", {}, "Full texts"),
      h("p.soft", {}, "A paper comes here when the team has passed its abstract."),
    );
  return stageCard(
    "Full texts",
    tally,
    links(
      tally.mine > 0 && link("#read", `${number(tally.mine)} for you to read`),
      conflictsLink(tally.stage, tally.conflicts),
      missing.total > 0 && link("#files", `${number(missing.total)} without a file`),
      waiting > 0 && link("#files", `${count(waiting, "file")} to place`),
      pairs > 0 && link("#studies", `${count(pairs, "pair")} that may be one study`),
    ),
  );
}

function stageCard(name, tally, ...more) {
  const shown = Object.keys(SHARES).filter((key) => tally[key] > 0 || ALWAYS_SHOWN.includes(key));
  const parts = shown.map((key) => {
    const part = h(`span.${key}`, { title: SHARES[key] });
    part.style.flexGrow = tally[key];
    return part;
  });
  return h(
    "section.card",
    { "data-stage": tally.stage },
    h("h2", {}, `${name}: ${count(tally.papers, "paper")}`),
    h("div.shares", { "aria-hidden": "true" }, parts),
    figures(shown.map((key) => [key, SHARES[key], tally[key]])),
    readersTable(tally.readers, tally.papers),
    tally.agreements.map((line) => h("p.soft", {}, line)),
    more,
  );
}
