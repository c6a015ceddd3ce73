// Files that the reader adds, and the list of those that the project has.

import { button } from "../actions.js";
import { count, field, filePicker, h, moment, redraw, select } from "../dom.js";
import { reportIfClear } from "../messages.js";
import { putFile } from "../server.js";
import { refreshState } from "../state.js";
import { noteImport, setWithdrawn } from "./judging.js";

const KINDS = {
  papers: "Papers to screen, with any labels",
  relevant: "Known relevant papers",
  irrelevant: "Known irrelevant papers",
};
const ADDED_AS = {
  papers: "to screen",
  relevant: "as known relevant",
  irrelevant: "as known irrelevant",
  project: "as a copy of the project",
  watch: "by a watch",
};

// These outlive a visit to Set-up, since an upload goes on when the reader leaves.
const log = h("div", { "aria-live": "polite" });
const kind = select(KINDS, "papers");
const whose = h("input", { list: "readers", maxlength: 100 });
const columns = { title: h("input"), abstract: h("input"), label: h("input") };
const topics = h("input");
let uploads = Promise.resolve();

/** Files have a queue of their own, so that a long import holds up no other action. */
export function upload(files) {
  const query = { kind: kind.value, whose: whose.value, topics_column: topics.value };
  for (const [name, input] of Object.entries(columns)) query[`${name}_column`] = input.value;
  // So that the next drop labels nothing by mistake.
  kind.value = "papers";
  whose.value = "";
  topics.value = "";
  for (const file of files) {
    const line = log.appendChild(h("p", {}, `${file.name}: reading…`));
    uploads = uploads.then(() => send(file, query, line)).catch(reportIfClear);
  }
}

async function send(file, query, line) {
  try {
    const { message, imports } = await putFile("files", file, query);
    noteImport(file.name, imports);
    line.textContent = message;
  } catch (error) {
    line.textContent = error.message;
    line.className = "warning";
  }
  await refreshState();
}

export function dropZone() {
  return [
    field("The next files are", kind),
    h(
      "div.drop",
      {},
      h("p", {}, "Drop files anywhere on this page, or"),
      filePicker("Choose files", upload),
    ),
    h(
      "details",
      {},
      h("summary", {}, "If a file holds one person's judgements"),
      h(
        "p.soft",
        {},
        "A copy of this project brings its own names, and one that was screened under no name counts as another reader. If it is your own work from another computer, give your name before you drop it.",
      ),
      field("Whose they are", whose),
    ),
    h(
      "details",
      {},
      h("summary", {}, "If a table's columns have unusual names"),
      Object.entries(columns).map(([name, input]) => field(`Column of the ${name}s`, input)),
    ),
    h(
      "details",
      {},
      h("summary", {}, "If a file says which topics its papers have"),
      h("p.soft", {}, "A paper whose cell is empty counts as having none of them."),
      field("Column that lists them", topics),
    ),
    log,
  ];
}

export async function importsCard(view) {
  const card = h("section.card");
  let drawn;

  async function draw() {
    const { items } = await view.get("imports");
    if (JSON.stringify(items) === drawn) return;
    drawn = JSON.stringify(items);
    card.hidden = !items.length;
    redraw(
      card,
      h("h2", {}, "What was added"),
      h(
        "p.soft",
        {},
        "Withdrawing a file takes its papers and labels out again. What anybody has judged or noted stays.",
      ),
      h("ul.items.plain", {}, items.map(importRow)),
    );
  }

  await draw();
  view.onState(view.inBackground(draw));
  return card;
}

function importRow({ id, name, kind, added, records, judgements, round, withdrawn }) {
  const facts = [
    withdrawn ? "withdrawn" : `added ${ADDED_AS[kind]}`,
    count(records, "record"),
    judgements > 0 && count(judgements, kind === "project" ? "judgement" : "label"),
    round > 1 && `search round ${round}`,
    moment(added),
  ];
  async function toggle() {
    await setWithdrawn(id, !withdrawn);
    await refreshState();
  }
  return h(
    withdrawn ? "li.past" : "li",
    {},
    h("div.grow", {}, h("h3", {}, name), h("p.soft", {}, facts.filter(Boolean).join(" · "))),
    button("", withdrawn ? "Put back" : "Withdraw", toggle),
  );
}
