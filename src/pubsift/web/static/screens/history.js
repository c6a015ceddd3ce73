// Every judgement that this reviewer has made or was given, the newest first.

import { act } from "../actions.js";
import { empty, h, moment, redraw } from "../dom.js";
import { notice } from "../messages.js";
import { judge, undo } from "../parts/judging.js";
import { paged } from "../parts/paging.js";
import { badge, choices, remarks, topicBadges } from "../parts/paper.js";
import { FULL_TEXT, isTopic, paperAddress } from "../stages.js";

const HOW = {
  model: "picked by the model",
  random: "drawn at random",
  search: "picked by you",
  list: "picked from the list",
  import: "imported",
  topic: "from a topic's queue",
  ticked: "answered in another queue",
};

export async function openHistory(view) {
  const { box, load } = paged(view, "history", (page) =>
    page.total
      ? h(
          "ul.card.items",
          {},
          page.items.map((item) => row(view.stage, item)),
        )
      : empty("No judgements yet", "Each will be listed here, and can be changed."),
  );
  await load();
  view.onKeys({ u: () => act(() => undo(view.stage).then(() => load())) });
  return [
    h("h1", {}, view.stage === FULL_TEXT ? "History of full texts" : "History"),
    h(
      "p.soft",
      {},
      "Press another button to change a judgement. A second press of the one that stands makes the paper unread.",
    ),
    box,
  ];
}

function row(stage, item) {
  const element = h("li");
  let now = item;

  // The row shows the new entry where the reader is, with the earlier one below it.
  async function change(decision) {
    const { entry } = now;
    if (decision === entry.decision) return;
    const given = await judge({ stage, papers: [item.number], decision, settles: entry.settles });
    element.after(h("li.past", {}, description(stage, { ...now, stands: false })));
    const reason = decision === "irrelevant" && !isTopic(stage) ? (given ?? entry.reason) : "";
    now = { ...now, entry: { ...entry, decision, reason, at: Date.now() } };
    draw();
    const unread = entry.settles ? "The conflict is open again." : "The paper is unread again.";
    notice(decision === "unread" ? unread : "Changed. The earlier judgement stays in the history.");
  }

  function draw() {
    redraw(
      element,
      description(stage, now),
      now.stands && choices(stage, now.entry.decision, change),
    );
  }

  element.classList.toggle("past", !item.stands);
  draw();
  return element;
}

function description(stage, { number, title, entry, undone, stands, topics }) {
  const facts = [moment(entry.at), entry.settles ? "settles a conflict" : HOW[entry.chosen]];
  if (entry.assisted) facts.push("after seeing the language model's answers");
  if (isTopic(stage) && entry.reason) facts.push("because the paper is irrelevant");
  if (!stands) facts.push(undone ? "undone" : "changed since");
  return h(
    "div.grow",
    {},
    h("h2", {}, h("a", { href: paperAddress(stage, number) }, title || "(no title)")),
    h(
      "p.soft",
      {},
      badge(entry.decision, stage),
      topicBadges(topics),
      " ",
      facts.filter(Boolean).join(" · "),
    ),
    !isTopic(stage) && remarks(entry),
  );
}
