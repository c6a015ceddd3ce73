// Every judgement that this reviewer has made or was given, the newest first.
import { ask, empty, fill, h, judge, notice, paged } from "./page.js";
import { badge, choices, remarks } from "./paper.js";

const HOW = {
  model: "picked by the model",
  random: "drawn at random",
  search: "picked by you",
  import: "imported",
};

export async function past(main) {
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
  fill(main, h("h1", {}, "History"), box);
}
