// Getting the full texts: files to add, those that need a paper, fetching, and what is missing.

import { button, form } from "../actions.js";
import { count, download, field, filePicker, h, number, redraw } from "../dom.js";
import { notice } from "../messages.js";
import {
  attachButton,
  pageImage,
  retractions,
  uploadDocuments,
  uploadLog,
} from "../parts/documents.js";
import { jobPanel } from "../parts/jobs.js";
import { pager } from "../parts/paging.js";
import { outsideLinks } from "../parts/paper.js";
import { address, post, remove } from "../server.js";
import { ABSTRACT } from "../stages.js";

const SEARCH_HITS = 5;

export async function openFiles(view) {
  const [standing, retracted, waiting, missing] = [h("p"), h("div"), h("div"), h("div")];
  const rows = new Map(); // kept, since the reader may be searching in one
  let missingAt = 0;

  async function drawWaiting() {
    const { items, total } = await view.get("documents/waiting");
    for (const item of items)
      if (!rows.has(item.document.number))
        rows.set(item.document.number, waitingRow(view, item, placed));
    const shown = items.map(({ document }) => rows.get(document.number));
    redraw(waiting, total > 0 && waitingCard(total, shown));
  }

  async function drawStanding(offset = missingAt) {
    const reply = await view.get("full-texts", { offset });
    if (offset && !reply.missing.items.length) return drawStanding(0);
    missingAt = offset;
    redraw(standing, standingLine(reply));
    redraw(retracted, retractions(reply.retracted));
    redraw(missing, missingCard({ ...reply.missing, offset }, drawStanding));
  }

  const load = () => Promise.all([drawWaiting(), drawStanding()]);

  function placed(message) {
    notice(message);
    return load();
  }

  const [fetching] = await Promise.all([fetchCard(view), load()]);
  view.onState(view.inBackground(load));
  return [
    h("h1", {}, "Files of full texts"),
    standing,
    retracted,
    h("div.columns", {}, addCard(), fetching),
    waiting,
    missing,
  ];
}

function standingLine({ sought, with_text: have }) {
  if (!sought) return "No abstract has been passed yet. Files can be added all the same.";
  return [
    `Papers sought: ${number(sought)}. With a full text: ${number(have)}. `,
    h("a", { href: "#read" }, "Read them"),
  ];
}

const addCard = () =>
  h(
    "section.card",
    {},
    h("h2", {}, "Add files"),
    h(
      "p.soft",
      {},
      "PDF, JATS or BioC, under any names. Each finds its paper by DOI, PMID or title, and you are asked about any doubt.",
    ),
    h(
      "div.drop",
      {},
      h("p", {}, "Drop files or a folder anywhere on this page, or"),
      filePicker("Choose files", uploadDocuments),
      " ",
      filePicker("Choose a folder", uploadDocuments, { webkitdirectory: true }),
    ),
    uploadLog,
  );

const fetchCard = async (view) =>
  h(
    "section.card",
    {},
    h("h2", {}, "Fetch the open-access ones"),
    h(
      "p.soft",
      {},
      "This sends the DOIs and PMIDs of the papers without a file to Europe PMC, OpenAlex and Unpaywall, and downloads the texts from where those say they are.",
    ),
    await jobPanel(view, "full-texts/fetch", "Fetch full texts"),
  );

const waitingCard = (total, rows) =>
  h(
    "section.card",
    {},
    h("h2", {}, `Which paper is this? ${count(total, "file")} to place`),
    h("ul.items.plain.files", {}, rows),
  );

function waitingRow(view, { document, title, why, candidates }, placed) {
  const path = `documents/${document.number}`;
  const search = h("input", { type: "search", required: true });
  const hits = h("div");

  function choice(paper) {
    async function choose() {
      await post(path, { paper: paper.number });
      await placed(`${document.name} is attached.`);
    }
    return h("div.candidate", {}, button("", "This one", choose), h("div.grow", {}, cited(paper)));
  }

  async function find() {
    const query = { stage: ABSTRACT, show: "all", q: search.value };
    const { items, total } = await view.get("papers", query);
    redraw(
      hits,
      items.slice(0, SEARCH_HITS).map((paper) => choice({ ...paper, byline: paper.authors[0] })),
      (!total || total > SEARCH_HITS) && h("p.soft", {}, `${count(total, "paper")} found.`),
    );
  }

  async function drop() {
    await placed((await remove(path)).message);
  }

  return h(
    "li",
    {},
    h(
      "div.grow",
      {},
      h("h3", {}, download(document.name, address(`${path}/file`), "a")),
      title && h("p", {}, `“${title}”`),
      h("p.soft", {}, [document.warning, why].filter(Boolean).join(" ")),
      document.pages > 0 &&
        h("details", {}, h("summary", {}, "Its first page"), pageImage(document, 1)),
      candidates.map(choice),
      form("row.ends", find, field("Look for its paper", search), h("button", {}, "Search")),
      hits,
    ),
    button("", "Remove the file", drop),
  );
}

const cited = ({ title, byline, year, doi }) => [
  h("p", {}, title || "(no title)"),
  h("p.soft", {}, [byline, year, doi].filter(Boolean).join(" · ")),
];

function missingCard(page, load) {
  const row = ({ paper, links }) =>
    h(
      "li",
      {},
      h(
        "div.grow",
        {},
        cited({
          ...paper,
          title: h("a", { href: `#read/${paper.number}` }, paper.title || "(no title)"),
        }),
        h("p.soft.links", {}, outsideLinks(links)),
      ),
      attachButton(paper, () => load()),
    );
  return (
    page.total > 0 &&
    h(
      "section.card",
      {},
      h(
        "div.row",
        {},
        h("h2.grow", {}, `${count(page.total, "paper")} without a file`),
        download("List for a librarian", address("full-texts/missing.csv")),
      ),
      h("p.soft", {}, "If one can't be had, open it and choose “Not retrieved”."),
      h("ul.items.plain.files", {}, page.items.map(row)),
      pager(page, load),
    )
  );
}
