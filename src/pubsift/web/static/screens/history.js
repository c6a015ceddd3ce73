// Every judgement that this reviewer has made or was given, the newest first.
import { empty, h } from "../dom.js";
import { notice } from "../messages.js";
import { judge } from "../parts/judging.js";
import { paged } from "../parts/paging.js";
import { badge, choices, remarks } from "../parts/paper.js";
import { ask } from "../server.js";

const HOW = {
  model: "picked by the model",
  random: "drawn at random",
  search: "picked by you",
  import: "imported",
};

export async function openHistory() {
  const box = h("div");
  const load = paged(
    box,
    (offset) => ask("history", { offset }),
    (page) =>
      page.total
        ? h("ul.card.items", {}, page.items.map(row))
        : empty("No judgements yet", "Each will be listed here, and can be changed."),
  );

  function row({ number, title, entry, undone, stands }) {
    const when = new Date(entry.at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const facts = [
      when,
      entry.settles ? "settles a conflict" : HOW[entry.chosen],
      !stands && (undone ? "undone" : "changed since"),
    ];
    return h(
      stands ? "li" : "li.past",
      {},
      h(
        "div.grow",
        {},
        h("h2", {}, h("a", { href: `#paper/${number}` }, title || "(no title)")),
        h("p.soft", {}, badge(entry.decision), " ", facts.filter(Boolean).join(" · ")),
        remarks(entry),
      ),
      stands &&
        choices(entry.decision, async (decision) => {
          await judge({ papers: [number], decision, settles: entry.settles });
          notice("Changed. The earlier judgement stays in the history.");
          await load();
        }),
    );
  }

  await load();
  return [h("h1", {}, "History"), box];
}
