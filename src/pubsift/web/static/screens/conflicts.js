// Where reviewers disagree, and how the team has settled it.

import { act, button } from "../actions.js";
import { count, empty, h } from "../dom.js";
import { notice } from "../messages.js";
import { judge, undo } from "../parts/judging.js";
import { paged } from "../parts/paging.js";
import { badge, choices, citation, folded, namesAt, remarks, title } from "../parts/paper.js";
import { topicButton } from "../parts/topics.js";
import { FULL_TEXT, isTopic, paperAddress, topicAt } from "../stages.js";

export async function openConflicts(view) {
  const { stage } = view;
  const { box, load } = paged(view, "conflicts", (page) => [
    summary(page),
    stage !== FULL_TEXT && inTopics(page.topics, topicAt(stage)),
    page.total
      ? h("ul.card.items", {}, page.items.map(row))
      : empty(
          `No conflicts${overWhat(stage, page.topics)}`,
          "Papers on which two reviewers disagree will be listed here. Name a reviewer under ",
          h("a", { href: "#setup" }, "Set-up"),
          ".",
        ),
  ]);

  function row({ paper, votes, settlement, settlements, outdated, state: outcome }) {
    async function settle(decision) {
      await judge({ stage, papers: [paper.number], decision, settles: true });
      notice(decision === "unread" ? "The settlement is taken back." : "Settled for the team.");
      await load();
    }
    return h(
      "li",
      {},
      h(
        "div.grow",
        {},
        h(
          "h2",
          {},
          stage === FULL_TEXT
            ? h("a", { href: paperAddress(stage, paper.number) }, title(paper))
            : title(paper),
        ),
        citation(paper),
        folded(paper),
        votes.map((vote) => [
          h(
            "p",
            {},
            `${vote.reviewer || "Imported"}: `,
            badge(vote.decision, stage),
            isTopic(stage) && vote.reason && " (found the paper irrelevant)",
          ),
          !isTopic(stage) && remarks(vote),
        ]),
        settlements.map((entry) => [
          h("p", {}, `Settled by ${entry.reviewer}: `, badge(entry.decision, stage)),
          remarks(entry),
        ]),
        outdated && [
          h(
            "p.warning",
            {},
            `This settlement is outdated. The reviewers have since agreed that the paper is ${namesAt(stage)[outcome]?.toLowerCase() ?? outcome}, and exports say so.`,
          ),
          h(
            "p",
            {},
            button("", "Drop the settlement", () => settle("unread")),
          ),
        ],
      ),
      choices(
        stage,
        !outdated && settlement?.decision,
        settle,
        "Press again to take the settlement back",
      ),
    );
  }

  await load();
  view.onKeys({ u: () => act(() => undo(stage).then(() => load())) });
  return [h("h1", {}, stage === FULL_TEXT ? "Conflicts over full texts" : "Conflicts"), box];
}

function overWhat(stage, inOtherQueues) {
  if (isTopic(stage)) return " over this topic";
  return stage !== FULL_TEXT && Object.keys(inOtherQueues).length > 0 ? " over abstracts" : "";
}

function inTopics(conflicts, open) {
  const others = Object.entries(conflicts).filter(([name]) => name !== open);
  return (
    others.length > 0 &&
    h(
      "section.card.row",
      {},
      h("b", {}, open ? "Over other topics:" : "Over topics:"),
      others.map(([name, n]) => topicButton(name, `${name} (${count(n, "conflict")})`)),
    )
  );
}

function summary({ agreements, open, outdated, total }) {
  return (
    (agreements.length > 0 || total > 0) &&
    h(
      "section.card",
      {},
      agreements.map((line) => h("p", {}, line)),
      h(
        "p",
        {},
        h("b", {}, `${count(open, "conflict")} to settle.`),
        outdated > 0 && ` ${count(outdated, "outdated settlement")} to look at.`,
      ),
      total > 0 &&
        h(
          "p.soft",
          {},
          "A button settles the paper for the team, and a second press takes that back. Nobody's own answer changes.",
        ),
    )
  );
}
