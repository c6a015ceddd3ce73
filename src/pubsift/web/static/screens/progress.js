// How far the review is, whether it may stop, and its exports.

import { act } from "../actions.js";
import { count, download, h, number, redraw, select } from "../dom.js";
import { notice } from "../messages.js";
import { accuracyCard, secondLookCard } from "../parts/answers.js";
import { curve, figures, ownFigures, readersTable, verdict } from "../parts/chart.js";
import { exportCard } from "../parts/exports.js";
import { topicsProgress } from "../parts/topics.js";
import { address, post } from "../server.js";
import { ABSTRACT, isTopic, showsWholeReview } from "../stages.js";
import { state } from "../state.js";

export async function openProgress(view) {
  const test = await view.get("progress", { aims: true });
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
          ownFigures(test.counts, view.stage),
          curve(test, { large: true }),
        ),
        (hasColleagues || test.team.conflicts + test.team.awaiting_vote > 0) && teamCard(test.team),
        await topicsProgress(view),
        test.rounds.length > 0 && roundsCard(test.rounds),
        !isTopic(view.stage) && (await accuracyCard(view)),
      ),
      h(
        "div",
        {},
        stopCard(view, test),
        !isTopic(view.stage) && secondLookCard(),
        exportCard(ABSTRACT, reportLinks()),
      ),
    ),
  ];
}

const reportLinks = () =>
  h(
    "div.row.ends",
    {},
    download("PRISMA diagram and methods", address("report")),
    !showsWholeReview() && h("a.soft", { href: "#files" }, "Go on to the full texts"),
  );

function teamCard(team) {
  return h(
    "section.card",
    {},
    h("h2", {}, "The team"),
    figures(
      [
        ["included", "Included", team.included],
        ["excluded", "Excluded", team.excluded],
        ["conflicts", "In conflict", team.conflicts],
        team.awaiting_vote > 0 && ["awaiting_vote", "Awaiting a vote", team.awaiting_vote],
        ["never_read", "Never read", team.never_read],
      ].filter(Boolean),
    ),
    readersTable(team.readers, team.papers),
    team.outdated > 0 &&
      h("p", {}, h("a", { href: "#conflicts" }, count(team.outdated, "outdated settlement"))),
  );
}

const roundsCard = (rounds) =>
  h(
    "section.card",
    {},
    h("h2", {}, "Earlier search rounds"),
    rounds.map(({ text }) => h("p", {}, text)),
  );

function stopCard(view, first) {
  const box = h("div");
  let shown;

  function draw(test) {
    redraw(
      box,
      verdict(test),
      h("p", {}, test.outlook),
      h("p.soft", {}, test.basis),
      aimsTable(test.aims, choose),
      h("p.soft", {}, test.aims_note),
      h(
        "div.row.ends",
        {},
        h("label", {}, "Confidence", confidenceSelect(test.confidence, choose)),
      ),
    );
    shown = test;
  }

  function choose(changes) {
    act(async () => {
      try {
        await post("settings", changes);
      } catch (error) {
        draw(shown); // the controls go back to what holds
        throw error;
      }
      notice("Saved.");
      draw(await view.get("progress", { aims: true }));
    });
  }

  draw(first);
  return h("section.card", {}, h("h2", {}, "Can I stop?"), box);
}

function aimsTable(aims, choose) {
  const headings = ["Aim", "Still to read, at least", "Then left unread"];
  function row({ label, recall, missed, more, unread, current }) {
    const onchange = () => choose(missed === null ? { recall } : { missed });
    return h(
      "tr",
      {},
      h(
        "th",
        { scope: "row" },
        h(
          "label",
          {},
          h("input", { type: "radio", name: "aim", checked: current, onchange }),
          label,
        ),
      ),
      h("td", {}, number(more)),
      h("td", {}, number(unread)),
    );
  }
  return h(
    "table.aims",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    h("tbody", {}, aims.map(row)),
  );
}

function confidenceSelect(chosen, choose) {
  const shares = [0.9, 0.95, 0.99, chosen]
    .sort()
    .map((share) => [share, `${Number((100 * share).toFixed(2))}%`]);
  const onchange = ({ target }) => choose({ confidence: Number(target.value) });
  return select(Object.fromEntries(shares), String(chosen), { onchange });
}
