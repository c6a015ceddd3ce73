// A paper's full text: its text by sections or its PDF's pages, and each criterion's passages.

import { act, button } from "../actions.js";
import { download, fill, h } from "../dom.js";
import { notice } from "../messages.js";
import { address, post } from "../server.js";
import { attach, attachButton, pageImage } from "./documents.js";
import { abstract, folded, outsideLinks } from "./paper.js";

/** It loads outside the queue of actions, so that no judgement waits for a long text. */
export function fullText(view, paper, criteria) {
  const box = h("div", {}, h("p.soft", {}, "Looking for the full text…"));
  let isMissing = false;

  async function draw() {
    const { documents, links } = await view.get(`papers/${paper.number}/documents`);
    const texts = await Promise.all(
      bestTexts(documents).map(({ number }) => view.get(`documents/${number}`)),
    );
    if (!box.isConnected) return; // the reader has gone on to another paper
    isMissing = !documents.length;
    criteria.draw();
    fill(
      box,
      isMissing
        ? [whereToLook(paper, links, load), abstract(paper)]
        : [folded(paper), fileList(paper, documents, load), reader(texts, documents, criteria)],
    );
  }

  const load = () =>
    draw().catch(({ message }) =>
      fill(
        box,
        h("p.warning", {}, `The full text did not load. ${message}`),
        button("", "Try again", load),
      ),
    );

  view.takesFullText = (file) => {
    const takes = isMissing && box.isConnected;
    if (takes) act(() => attach([file], paper).then(load));
    return takes;
  };
  load();
  return box;
}

// JATS and BioC know their sections, which in a PDF are only inferred.
function bestTexts(documents) {
  const readable = documents.filter((document) => document.has_text);
  const structured = readable.filter((document) => document.kind !== "pdf");
  return structured.length ? structured : readable;
}

const whereToLook = (paper, links, load) =>
  h(
    "div.drop",
    {},
    h("p", {}, "This paper has no full text yet. Drop its file here, or"),
    attachButton(paper, load),
    h("p.soft.links", {}, "Look for it:", outsideLinks(links)),
    h("p.soft", {}, h("a", { href: "#files" }, "Add a folder, or fetch the open-access ones")),
  );

function fileList(paper, documents, load) {
  function row({ number, name, matched_by: key }) {
    async function detach() {
      await post(`documents/${number}`, { paper: null });
      notice(`${name} now waits under Files.`);
      await load();
    }
    return h(
      "p.row.soft",
      {},
      download(name, address(`documents/${number}/file`), "a"),
      key && `matched by ${key}`,
      button("", "Not this paper", detach),
    );
  }
  return h(
    "details",
    {},
    h("summary", {}, "Files"),
    documents.map(row),
    attachButton(paper, load, "Attach another"),
  );
}

function reader(texts, documents, criteria) {
  const pdfs = documents.filter((document) => document.kind === "pdf");
  const named = (kind, all, { name }) => (all.length > 1 ? `${kind}: ${name}` : kind);
  const forms = [
    ...texts.map((text) => ({
      kind: "Text",
      label: named("Text", texts, text.document),
      body: sections(text, (page) => showPage(text.document, page)),
      text,
    })),
    ...pdfs.map((pdf) => ({ kind: "PDF", label: named("PDF", pdfs, pdf), body: pages(pdf), pdf })),
  ];
  if (!forms.length) return documents.map(({ warning }) => h("p.warning", {}, warning));

  const tabs = forms.map((form) => {
    function onclick() {
      localStorage.fullTextAs = form.kind;
      open(form);
    }
    return h("button", { type: "button", onclick }, form.label);
  });

  function open(wanted) {
    for (const [i, form] of forms.entries()) {
      form.body.hidden = form !== wanted;
      tabs[i].ariaPressed = String(form === wanted);
    }
  }

  function showPage(pdf, page) {
    const form = forms.find((one) => one.pdf?.number === pdf.number);
    open(form);
    form.body.querySelectorAll("img")[page - 1].scrollIntoView();
  }

  function showPassage(form, found) {
    open(form);
    criteria.fold();
    markPassage(form.body, found);
  }

  criteria.draw((kind, criterion) => {
    const links = forms.flatMap((form) => {
      const found = form.text?.criteria.find((one) => one.kind === kind && one.text === criterion);
      return (found?.passages ?? []).map((one) => passageLink(one, () => showPassage(form, one)));
    });
    return links.length > 0 && h("div.passages", {}, links);
  });
  open(forms.find((form) => form.kind === localStorage.fullTextAs) ?? forms[0]);
  return [forms.length > 1 && h("div.row.tabs", {}, tabs), forms.map((form) => form.body)];
}

const passageLink = ({ sentence, heading }, onclick) =>
  h("button.link", { type: "button", title: `${heading}: ${sentence}`, onclick }, sentence);

function markPassage(body, { number, sentence }) {
  for (const mark of body.querySelectorAll("mark")) mark.replaceWith(mark.textContent);
  const passage = body.querySelector(`[data-passage="${number}"]`);
  const text = passage.textContent;
  const at = text.indexOf(sentence);
  const mark = h("mark.found", { tabindex: -1 }, sentence);
  fill(passage, text.slice(0, at), mark, text.slice(at + sentence.length));
  mark.focus({ preventScroll: true });
  mark.scrollIntoView({ block: "center" });
}

function sections({ document, sections: all }, showPage) {
  const contents = [];
  let lastPage = null;

  function passage({ number, kind, text, page }) {
    const turns = page && page !== lastPage;
    lastPage = page;
    return [
      turns && h("button.link.page", { onclick: () => showPage(page) }, `Page ${page} of the PDF`),
      h(`p.${kind}`, { "data-passage": number }, text),
    ];
  }

  function section({ heading, level, passages }) {
    const title = heading && h(level > 1 ? "h3" : "h2", {}, heading);
    if (title && level === 1)
      contents.push(h("button.link", { onclick: () => title.scrollIntoView() }, heading));
    return [title, passages.map(passage)];
  }

  const body = all.map(section);
  return h(
    "div",
    {},
    document.warning && h("p.warning", {}, document.warning),
    contents.length > 1 && h("p.soft.links.contents", {}, contents),
    h("div.full-text", {}, body),
  );
}

const pages = (pdf) =>
  h(
    "div",
    {},
    pdf.warning && h("p.warning", {}, pdf.warning),
    Array.from({ length: pdf.pages }, (_, i) => pageImage(pdf, i + 1)),
  );
