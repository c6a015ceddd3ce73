// Where reviewers disagree.
import { count, empty, h } from "../dom.js";
import { notice } from "../messages.js";
import { judge } from "../parts/judging.js";
import { paged } from "../parts/paging.js";
import { badge, choices, citation, folded, remarks, title } from "../parts/paper.js";
import { ask } from "../server.js";

export async function openConflicts() {
  const box = h("div");
  const load = paged(
    box,
    (offset) => ask("conflicts", { offset }),
    (page) => [
      page.agreements.length > 0 &&
        h(
          "section.card",
          {},
          page.agreements.map((line) => h("p", {}, line)),
          h("p", {}, h("b", {}, `${count(page.open, "conflict")} to settle.`)),
        ),
      page.total
        ? h("ul.card.items", {}, page.items.map(row))
        : empty(
            "No conflicts",
            "Papers on which two reviewers disagree will be listed here. Name a reviewer under ",
            h("a", { href: "#setup" }, "Set-up"),
            ".",
          ),
    ],
  );

  function row({ paper, votes, settlement }) {
    return h(
      "li",
      {},
      h(
        "div.grow",
        {},
        h("h2", {}, title(paper)),
        citation(paper),
        folded(paper),
        votes.map((vote) => [
          h("p", {}, `${vote.reviewer}: `, badge(vote.decision)),
          remarks(vote),
        ]),
        settlement && h("p", {}, `Settled by ${settlement.reviewer}: `, badge(settlement.decision)),
      ),
      choices(settlement?.decision, async (decision) => {
        await judge({ papers: [paper.number], decision, settles: true });
        notice(decision === "unread" ? "Opened again." : "Settled for the team.");
        await load();
      }),
    );
  }

  await load();
  return [h("h1", {}, "Conflicts"), box];
}
