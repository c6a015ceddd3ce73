// Each search's database, date, strategy and method, and the chasing of citations.

import { form } from "../actions.js";
import { count, field, h, select } from "../dom.js";
import { jobPanel } from "../parts/jobs.js";
import { savedAsTyped } from "../parts/typed.js";

const METHODS = {
  database: "Database",
  register: "Register",
  citation: "Citation searching",
  website: "Website",
  organisation: "Organisation",
  previous: "The review's previous version",
};

export async function openSources(view) {
  const searches = h("div");
  const none = h("p.card.soft", {}, "Each file of papers that you add will be listed here.");
  const drawn = new Set();

  // A card is never drawn again, since the reader may be typing in it.
  async function drawNew() {
    const { items } = await view.get("sources");
    none.hidden = items.length > 0;
    for (const source of items.filter(({ id }) => !drawn.has(id))) {
      drawn.add(source.id);
      searches.append(sourceCard(view, source));
    }
  }

  const [chase] = await Promise.all([chaseCard(view), drawNew()]);
  view.onState(view.inBackground(drawNew));
  return [
    h("h1", {}, "Sources"),
    h(
      "p.soft",
      {},
      "The PRISMA diagram and the search log name each search as you record it here.",
    ),
    h("div.columns", {}, h("div", {}, none, searches), h("div", {}, chase)),
  ];
}

function sourceCard(view, source) {
  const inputs = {
    name: h("input", { value: source.name, maxlength: 200 }),
    method: select(METHODS, source.method),
    date: h("input", { type: "date", value: source.date }),
    strategy: h("textarea", { rows: 3, value: source.strategy }),
  };
  const facts = [
    count(source.records, "record"),
    source.round > 1 && `search round ${source.round}`,
  ];
  return form(
    "card",
    savedAsTyped(view, `sources/${source.id}`, inputs),
    h("h2", {}, source.file),
    h("p.soft", {}, facts.filter(Boolean).join(" · ")),
    field("Name, such as PubMed", inputs.name),
    h("div.row.ends", {}, field("Method", inputs.method), field("Searched on", inputs.date)),
    h("div.row.ends", {}, field("Search strategy", inputs.strategy)),
    h("div.row.ends", {}, h("button", {}, "Save the search")),
  );
}

async function chaseCard(view) {
  const [backward, forward] = [0, 1].map(() => h("input", { type: "checkbox", checked: true }));
  const values = () => ({ backward: backward.checked, forward: forward.checked });
  return h(
    "section.card",
    {},
    h("h2", {}, "Citation chasing"),
    h(
      "p.soft",
      {},
      "This sends the included papers' DOIs and PMIDs to Europe PMC and OpenAlex. Papers that are new to the project join those to screen. After a break, the same button resumes.",
    ),
    h("label", {}, backward, "Their references"),
    h("label", {}, forward, "Papers that cite them"),
    await jobPanel(view, "chase", "Chase citations", values),
    h("p.soft", {}, h("a", { href: "#screen/new" }, "Screen the latest search's new papers")),
  );
}
