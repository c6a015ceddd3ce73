// Where reviewers disagree.
import { ask, count, empty, fill, h, judge, notice, paged } from "./page.js";
import { badge, choices, citation, folded, remarks, title } from "./paper.js";

export async function conflicts(main) {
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
  fill(main, h("h1", {}, "Conflicts"), box);
}
