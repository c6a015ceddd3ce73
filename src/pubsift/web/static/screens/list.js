// Many papers at once, with search.
import { button, guarded } from "../actions.js";
import { count, empty, field, h, select } from "../dom.js";
import { fault, notice } from "../messages.js";
import { judge, undo } from "../parts/judging.js";
import { paged } from "../parts/paging.js";
import { badge, choices, citation, folded, NAMES, remarks, title } from "../parts/paper.js";
import { ask } from "../server.js";

const asked = { q: "", show: "unread" }; // kept while a paper is opened

export async function openList(view) {
  const search = h("input", {
    type: "search",
    value: asked.q,
    placeholder: 'words, "a phrase", an author, a PMID or a tag',
  });
  const show = select({ unread: "Unread", all: "All", ...NAMES }, asked.show, {
    onchange: () => again().catch((error) => fault(error.message)),
  });
  const box = h("div");
  const load = paged(box, (offset) => ask("papers", { ...asked, offset }), draw);
  const takeBack = async () => {
    await undo();
    await load();
  };

  function again() {
    Object.assign(asked, { q: search.value, show: show.value });
    return load(0);
  }

  function draw(page) {
    if (!page.total)
      return empty(
        "No papers",
        asked.q ? "None of these matches the search." : "None is in this state.",
      );
    const boxes = page.items.map((paper) =>
      h("input", { type: "checkbox", "aria-label": `Select: ${paper.title}` }),
    );
    const reason = h("input", {
      "aria-label": "Reason to exclude",
      placeholder: "Reason to exclude",
    });

    async function decide(places, decision, why) {
      if (!places.length) return notice("Select some papers first.");
      // Only the top of the queue, without gaps, was chosen by the model and not by the reader.
      const chosen = places.every((place, i) => place === i) ? page.chosen : "search";
      await judge({
        papers: places.map((place) => page.items[place].number),
        decision,
        chosen,
        reason: why || null,
      });
      notice(`Saved ${count(places.length, "paper")} as ${NAMES[decision].toLowerCase()}.`);
      await load();
    }

    const selected = () => boxes.flatMap((one, place) => (one.checked ? [place] : []));
    const all = h("input", {
      type: "checkbox",
      onchange: () => {
        for (const one of boxes) one.checked = all.checked;
      },
    });
    return [
      h(
        "div.card.row.bulk",
        {},
        h(
          "label.grow",
          {},
          all,
          `Select the ${page.items.length} shown, of ${count(page.total, "paper")}`,
        ),
        h("label", {}, reason),
        ["relevant", "irrelevant"].map((decision) =>
          button(decision, `Mark ${decision}`, () => decide(selected(), decision, reason.value)),
        ),
        button("", "Undo", takeBack),
      ),
      h(
        "ul.card.items",
        {},
        page.items.map((paper, place) =>
          h(
            "li",
            {},
            boxes[place],
            h(
              "div.grow",
              {},
              h(
                "h2",
                {},
                h("a", { href: `#paper/${paper.number}` }, title(paper)),
                " ",
                paper.judgement?.decision === "skip" && badge("skip"),
              ),
              citation(paper),
              remarks(paper.judgement),
              folded(paper),
            ),
            choices(paper.judgement?.decision, (decision) => decide([place], decision)),
          ),
        ),
      ),
    ];
  }

  await load();
  view.onKeys({ "/": () => search.focus(), u: guarded(takeBack) });
  return [
    h("h1", {}, "Papers, the likeliest first"),
    h(
      "form.card.row.ends",
      { role: "search", onsubmit: guarded(again) },
      field("Search", search),
      h("label", {}, "Show", show),
      h("button", {}, "Search"),
    ),
    box,
  ];
}
