// Pairs that may be one paper, and the merges that were made.
import { button } from "../actions.js";
import { empty, h, select } from "../dom.js";
import { fault, notice } from "../messages.js";
import { paged } from "../parts/paging.js";
import { citation, folded } from "../parts/paper.js";
import { ask, send } from "../server.js";
import { refreshState } from "../state.js";

export async function openDuplicates() {
  const show = select(
    { doubtful: "Doubtful pairs", merged: "Merged records", apart: "Pairs kept apart" },
    "doubtful",
    { onchange: () => load(0).catch((error) => fault(error.message)) },
  );
  const box = h("div");
  const load = paged(
    box,
    (offset) => ask("duplicates", { show: show.value, offset }),
    (page) =>
      page.total ? page.items.map(pair) : empty("None", "There is no such pair in this project."),
  );

  function pair({ a, b, why }) {
    const settle = (text, same) =>
      button("", text, async () => {
        await send("duplicates", { a: a.number, b: b.number, same });
        notice(same ? "Merged." : "Kept as two papers.");
        await Promise.all([load(), refreshState()]);
      });
    return h(
      "section.card",
      {},
      h(
        "div.columns",
        {},
        [a, b].map((side) =>
          h(
            "div",
            {},
            h("p.soft", {}, `${side.source}, record ${side.id}`),
            h("h2", {}, side.title || "(no title)"),
            citation(side),
            folded(side),
          ),
        ),
      ),
      h(
        "div.row.ends",
        {},
        h("span.soft.grow", {}, why),
        show.value === "merged"
          ? settle("Undo the merge", false)
          : settle("One paper: merge", true),
        show.value === "doubtful" && settle("Two papers", false),
      ),
    );
  }

  await load();
  return [h("h1", {}, "Duplicates"), h("div.card.row", {}, h("label", {}, "Show", show)), box];
}
