// Files of full texts on their way into the project, and their pages.

import { act } from "../actions.js";
import { count, filePicker, fill, h, number } from "../dom.js";
import { notice, reportIfClear } from "../messages.js";
import { address, putFile } from "../server.js";
import { refreshState } from "../state.js";

const OUTCOMES = {
  attached: "attached",
  known: "already here",
  doubtful: "to be asked about",
  unmatched: "without a paper",
  refused: "refused",
  "passed over": "passed over",
};

// These outlive a visit to Files, since an upload goes on when the reader leaves.
export const uploadLog = h("div", { "aria-live": "polite" });
let uploads = Promise.resolve();

/** Each file finds its own paper. They have a queue of their own, which holds up no other action. */
export function uploadDocuments(files) {
  const box = h("div", {}, h("p", {}, `${count(files.length, "file")} waiting…`));
  uploadLog.prepend(box);
  uploads = uploads.then(() => sendAll(files, box)).catch(reportIfClear);
}

async function sendAll(files, box) {
  const results = [];
  const warnOfLeaving = (event) => event.preventDefault();
  addEventListener("beforeunload", warnOfLeaving);
  for (const [i, file] of files.entries()) {
    fill(
      box,
      h("p.soft", {}, `Reading ${number(i + 1)} of ${number(files.length)}: ${file.name}`),
      h("progress", { max: files.length, value: i, "aria-label": "Files read" }),
    );
    try {
      results.push(...(await putFile("documents", file)).files);
    } catch ({ message }) {
      results.push({ state: "refused", message });
    }
  }
  removeEventListener("beforeunload", warnOfLeaving);
  fill(box, summary(results));
  await refreshState();
}

function summary(results) {
  const those = (outcome) => results.filter((result) => result.state === outcome);
  const tallies = Object.entries(OUTCOMES)
    .filter(([outcome]) => those(outcome).length)
    .map(([outcome, words]) => `${number(those(outcome).length)} ${words}`);
  const others = results.filter((result) => result.state !== "refused");
  return [
    h("p", {}, `${count(results.length, "file")}: ${tallies.join(", ") || "none to read"}.`),
    those("refused").map(({ message }) => h("p.warning", {}, message)),
    others.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, "What became of each"),
        others.map(({ message }) => h("p.soft", {}, message)),
      ),
  ];
}

/** Attaches files to a paper, with no matching. */
export async function attach(files, paper) {
  for (const file of files) {
    const reply = await putFile("documents", file, { paper: paper.number });
    const failed = reply.files.find((one) => ["refused", "passed over"].includes(one.state));
    if (failed) throw new Error(failed.message);
    notice(reply.message);
  }
}

export const attachButton = (paper, then, text = "Attach a file") =>
  filePicker(text, (files) => act(() => attach(files, paper).finally(then)));

/** A PDF is shown as pictures, so nothing in it can run. */
export const pageImage = (pdf, page) =>
  h("img.pdf-page", {
    loading: "lazy",
    src: address(`documents/${pdf.number}/pages/${page}`, { width: 1400 }),
    alt: `Page ${page} of ${pdf.name}`,
  });

export function retractions(papers) {
  return (
    papers.length > 0 &&
    h(
      "section.card",
      {},
      h("h2.warning", {}, `${count(papers.length, "retracted paper")} among those not excluded`),
      papers.map(({ number, title }) => h("p", {}, h("a", { href: `#read/${number}` }, title))),
    )
  );
}
