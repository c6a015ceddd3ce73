// Pairs that may be one paper, and the merges that were made.

import { act, button } from "../actions.js";
import { empty, h, select } from "../dom.js";
import { notice } from "../messages.js";
import { paged, searchForm } from "../parts/paging.js";
import { citation, folded } from "../parts/paper.js";
import { post } from "../server.js";
import { refreshState } from "../state.js";

const KINDS = { doubtful: "Doubtful pairs", merged: "Merged records", apart: "Pairs kept apart" };

export async function openDuplicates(view) {
  const search = h("input", {
    type: "search",
    placeholder: "words of a title, an author, a PMID or a DOI",
  });
  const kind = select(KINDS, "doubtful", { onchange: () => act(find) });
  let query;
  const { box, load } = paged(view, "duplicates", draw, () => query);

  function find() {
    query = { show: kind.value, q: search.value };
    return load(0);
  }

  function draw(page) {
    if (page.total) return page.items.map(pair);
    return empty(
      "None",
      query.q
        ? `No pair under “${KINDS[query.show]}” matches the search.`
        : "There is no such pair in this project.",
    );
  }

  function pair({ a, b, why }) {
    const settle = (text, same) =>
      button("", text, async () => {
        await post("duplicates", { a: a.number, b: b.number, same });
        notice(same ? "Merged." : "Kept as two papers.");
        await Promise.all([load(), refreshState()]);
      });
    return h(
      "section.card",
      {},
      h("div.columns.pair", {}, side(a), side(b)),
      h(
        "div.row.ends",
        {},
        h("span.soft.grow", {}, why),
        query.show === "merged"
          ? settle("Undo the merge", false)
          : settle("One paper: merge", true),
        query.show === "doubtful" && settle("Two papers", false),
      ),
    );
  }

  await find();
  view.onKeys({ "/": () => search.focus() });
  return [h("h1", {}, "Duplicates"), searchForm(search, kind, find), box];
}

const side = (record) =>
  h(
    "div",
    {},
    h("p.soft", {}, `${record.source}, record ${record.id}`),
    h("h2", {}, record.title || "(no title)"),
    citation(record),
    folded(record),
  );
