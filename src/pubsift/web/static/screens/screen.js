// One paper at a time: the next in the order, or the one that the address names.

import { act, button } from "../actions.js";
import { empty, fill, h, keyHint, suggestions } from "../dom.js";
import { fault, notice, reportIfClear } from "../messages.js";
import { curve, ownFigures, verdict } from "../parts/chart.js";
import { draftOf } from "../parts/drafts.js";
import { encodingLine } from "../parts/encoder.js";
import { judge, undo } from "../parts/judging.js";
import { abstract, badge, citation, decisionOn, NAMES, title } from "../parts/paper.js";
import { RemarkFields } from "../parts/remarks.js";
import { refreshState, state } from "../state.js";
import { reopen } from "../view.js";

const HOW = {
  model: "The likeliest unread paper.",
  random: "Drawn at random, until a relevant paper or a description of the topic gives a lead.",
  search: "Opened by you, so the stopping test leaves a first judgement of it out.",
};

export async function openScreen(view) {
  const sheet = h("div.sheet");
  const fields = new RemarkFields(saveRemarks);
  const tally = runningTally(view);
  const shading = shadingSwitch();
  let shown; // { paper, chosen }, and `decided` once it is
  let undosWaiting = 0;

  function show(reply, insteadOfPaper = allJudged()) {
    shown = reply;
    fill(sheet, reply.paper ? article(reply) : insteadOfPaper);
    fields.show(reply.paper);
    for (const control of decisions) control.disabled = !reply.paper;
    if (reply.fault)
      fault(`Judgements are saved, but the order is not being updated: ${reply.fault}`);
    scrollTo(0, 0);
    tally.update();
  }

  async function showNext() {
    try {
      show(await view.get("next"));
    } catch (error) {
      if (!view.isOpen) return;
      const again = button("", "Try again", showNext);
      show(
        { paper: null },
        empty("The next paper did not load", `Your judgements are saved. ${error.message} `, again),
      );
    }
  }

  // A decision is for the paper on show when it is pressed, however long it waits. After Undo, it
  // is for the paper that comes back.
  function decide(decision) {
    const meant = undosWaiting ? null : shown;
    fields.release();
    act(() => save(meant ?? shown, decision));
  }

  async function save(target, decision) {
    if (!target.paper || target.decided === decision) return;
    if (target === shown) fields.release();
    try {
      await judge({ papers: [target.paper.number], decision, chosen: target.chosen });
    } catch (error) {
      fields.show(shown.paper);
      throw error;
    }
    const isChange = Boolean(target.decided);
    notice(
      `${isChange ? "Changed the last paper to" : "Saved as"} ${NAMES[decision].toLowerCase()}.`,
    );
    target.decided = decision;
    if (isChange) tally.update();
    else if (view.argument) view.goBack();
    else await showNext();
  }

  function saveRemarks({ number }) {
    const target = shown;
    act(async () => {
      if (!Object.keys(draftOf(number)).length) return;
      await judge({ papers: [number], chosen: target.chosen });
      notice("Saved.");
      target.paper = await view.get(`papers/${number}`);
      fields.show(shown.paper);
    });
  }

  function takeBack() {
    undosWaiting += 1;
    fields.release();
    act(async () => {
      try {
        const { paper, entry, wasImport } = await undo();
        if (paper) show({ paper, chosen: entry.chosen in HOW ? entry.chosen : "search" });
        else if (wasImport) reopen();
      } finally {
        undosWaiting -= 1;
        fields.show(shown.paper);
      }
    });
  }

  const decisions = [
    keyedButton("relevant", "Relevant", "R", () => decide("relevant")),
    keyedButton("irrelevant", "Irrelevant", "I", () => decide("irrelevant")),
    keyedButton("skip", "Skip", "S", () => decide("skip")),
  ];
  const undoing = keyedButton("", "Undo", "U", takeBack);
  undoing.toggleAttribute("data-repeats");

  if (view.argument)
    show({ paper: await view.get(`papers/${Number(view.argument)}`), chosen: "search" });
  else show(await view.get("next"));
  view.onKeys({
    r: () => decide("relevant"),
    i: () => decide("irrelevant"),
    s: () => decide("skip"),
    u: takeBack,
    n: () => fields.focus("note"),
    t: () => fields.focus("tags"),
    e: () => fields.focus("reason"),
    h: () => shading.control.click(),
  });
  return h(
    "div.screen",
    {},
    sheet,
    h("div.dock", {}, fields.element, h("div.decide", {}, decisions, undoing)),
    h("aside.card", {}, tally.element, shading),
  );
}

function article({ paper, chosen, why, preparing, encoding }) {
  const standing = decisionOn(paper);
  return h(
    "article.card",
    { "data-number": paper.number },
    h("h1", {}, title(paper)),
    citation(paper),
    abstract(paper),
    paper.terms.length > 0 &&
      h("details", {}, h("summary", {}, "Index terms"), h("p.soft", {}, paper.terms.join("; "))),
    h(
      "p.soft",
      {},
      standing === "unread" ? why || HOW[chosen] : ["Its present state: ", badge(standing)],
      preparing && " The order is still taking in papers.",
    ),
    encoding && h("p.soft", {}, encodingLine(encoding)),
  );
}

const allJudged = () =>
  empty(
    "Every paper is judged",
    "Export them under ",
    h("a", { href: "#progress" }, "Progress"),
    ".",
  );

function keyedButton(kind, text, letter, press) {
  function onclick(event) {
    if (event.detail) event.currentTarget.blur(); // so that Space scrolls, and judges nothing
    press();
  }
  return h(
    `button.${kind}`,
    { type: "button", "aria-keyshortcuts": letter, onclick },
    text,
    keyHint(letter),
  );
}

function shadingSwitch() {
  function onchange({ target }) {
    localStorage.unshaded = target.checked ? "" : "yes";
    document.body.classList.toggle("unshaded", !target.checked);
  }
  return h(
    "label",
    {},
    h("input", { type: "checkbox", checked: !localStorage.unshaded, onchange }),
    "Shade words ",
    h("mark.up.d3", {}, "for"),
    " and ",
    h("mark.down.d3", {}, "against"),
    keyHint("H"),
  );
}

// It is read outside the queue of actions, so that no judgement waits for it.
function runningTally(view) {
  const element = h("div");
  let isReading = false;
  let isStale = false;

  async function update() {
    isStale = true;
    if (isReading) return;
    isReading = true;
    while (isStale && view.isOpen) {
      isStale = false;
      await draw().catch(reportIfClear);
    }
    isReading = false;
  }

  async function draw() {
    const [test] = await Promise.all([view.get("progress"), refreshState()]);
    fill(
      element,
      ownFigures(),
      curve(test),
      verdict(test),
      suggestions("tags", state.tags),
      suggestions("reasons", state.reasons),
    );
  }

  return { element, update };
}
