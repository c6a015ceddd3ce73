// One paper at a time, at either stage: the next in the order, or the one that the address names.

import { act, button } from "../actions.js";
import { empty, fill, h, keyHint } from "../dom.js";
import { fault, notice } from "../messages.js";
import { ABSTRACT, baseOf, decisionsAt, FULL_TEXT, isTopic } from "../stages.js";
import { state } from "../state.js";
import { reopen } from "../view.js";
import { CriteriaPanel } from "./criteria.js";
import { scoringLine } from "./designs.js";
import { judge, undo } from "./judging.js";
import { kindOf, NAMES, namesAt } from "./paper.js";
import { reasonButtons, reasonKeys } from "./reasons.js";
import { RemarkFields } from "./remarks.js";
import { nothingLeft, pilotEnded } from "./steps.js";

// In a topic's queue the decisions are on that topic. This one is on the abstract.
const EXCLUDED = "excluded";
const KEYS = {
  relevant: "R",
  maybe: "M",
  irrelevant: "I",
  "not retrieved": "X",
  [EXCLUDED]: "X",
  skip: "S",
};
const QUEUES = ["awaiting", "new"];

/**
 * `draw(reply, criteria)` gives the paper's card. `tally` has the `element` that stands beside it,
 * and `update()`. The view's argument is a paper's number, or one of `QUEUES`. `design` keeps to
 * the papers that may be of that study design.
 */
export async function openDeciding(view, draw, tally, design = "") {
  const { stage, argument } = view;
  const isOnePaper = Boolean(argument) && !QUEUES.includes(argument);
  const sheet = h("div.sheet");
  const fields = new RemarkFields(stage, saveRemarks);
  const reasons =
    state.protocol.reasons.length > 0 &&
    h("div.exclusion", {}, h("h3", {}, "Exclude this paper for"), reasonButtons(exclude));
  // A full text's passages come and go under the criteria, and would push these under the pointer.
  const criteria = new CriteriaPanel(stage !== FULL_TEXT && reasons);
  if (stage === FULL_TEXT && reasons) fields.element.append(reasons);
  const protocolDrawn = JSON.stringify(state.protocol);
  const topicsDrawn = JSON.stringify(state.topics);
  const names = { ...namesAt(stage), [EXCLUDED]: NAMES.irrelevant };
  let shown; // { paper, chosen }, and `decided` once it is
  let undosWaiting = 0;

  function show(reply, insteadOfPaper) {
    shown = reply;
    criteria.draw();
    fill(sheet, reply.paper ? draw(reply, criteria) : insteadOfPaper);
    fields.show(reply.paper);
    for (const control of decisions) control.disabled = !reply.paper;
    if (reply.fault)
      fault(`Judgements are saved, but the order is not being updated: ${reply.fault}`);
    // A header that the reader has scrolled away stays away.
    scrollTo(0, Math.min(scrollY, document.querySelector("main").offsetTop));
    tally.update();
  }

  async function loadNext() {
    const only = isOnePaper ? "" : (argument ?? "");
    const reply = await view.get("next", { ...(only && { only }), ...(design && { design }) });
    const endsPilot = stage === ABSTRACT && shown?.paper?.pilot && !reply.paper?.pilot;
    if (!reply.paper) show(reply, design ? noneOfDesign(design, reply) : await nothingLeft(view));
    else if (endsPilot) show({}, pilotEnded(showNext));
    else show(reply);
  }

  async function showNext() {
    if (JSON.stringify(state.protocol) !== protocolDrawn) {
      notice("A colleague has changed the protocol.");
      return reopen();
    }
    if (JSON.stringify(state.topics) !== topicsDrawn) {
      notice("The topics have changed.");
      return reopen();
    }
    try {
      await loadNext();
    } catch (error) {
      if (!view.isOpen) return;
      const again = button("", "Try again", showNext);
      show(
        {},
        empty("The next paper did not load", `Your judgements are saved. ${error.message} `, again),
      );
    }
  }

  // A decision is for the paper on show when it is pressed, however long it waits. After Undo, it
  // is for the paper that comes back.
  function decide(decision, reason) {
    const meant = undosWaiting ? null : shown;
    fields.release();
    act(() => save(meant ?? shown, decision, reason));
  }

  function exclude(reason, click) {
    if (click) letGo(click);
    criteria.fold();
    decide(isTopic(stage) ? EXCLUDED : "irrelevant", reason);
  }

  async function save(target, decision, reason) {
    const isRepeat = target.decided === decision && (!reason || reason === target.reason);
    if (!target.paper || isRepeat) return;
    if (target === shown) fields.release();
    const papers = [target.paper.number];
    try {
      target.reason = await judge({
        papers,
        reason,
        chosen: target.chosen,
        ...said(target, decision),
      });
    } catch (error) {
      fields.show(shown.paper);
      throw error;
    }
    const isChange = Boolean(target.decided);
    const what = [
      names[decision].toLowerCase(),
      names[decision] === NAMES.irrelevant && target.reason,
    ];
    notice(
      `${isChange ? "Changed the last paper to" : "Saved as"} ${what.filter(Boolean).join(": ")}.`,
    );
    target.decided = decision;
    if (isChange) tally.update();
    else if (isOnePaper) view.goBack();
    else await showNext();
  }

  // A decision on the abstract answers every box. Any other takes only those that were changed.
  function said(target, decision) {
    if (!state.topics.length || decision === "skip") return { stage, decision };
    const answersAll = stage === ABSTRACT || decision === EXCLUDED;
    // A change of mind comes after the first decision has used the ticks up.
    if (!target.decided) target.ticks = fields.ticks.answers(target.paper, false);
    const topics = { ...fields.ticks.answers(target.paper, answersAll), ...target.ticks };
    if (decision !== EXCLUDED) return { stage, decision, topics };
    return {
      stage: ABSTRACT,
      queue: stage,
      decision: "irrelevant",
      topics: { ...topics, [stage]: 0 },
    };
  }

  function saveRemarks(paper) {
    const { number } = paper;
    const target = shown;
    act(async () => {
      if (!fields.isChanged(paper)) return;
      const topics = fields.ticks.answers(paper, false);
      await judge({ stage, papers: [number], chosen: target.chosen, topics });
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
        const { paper, entry, wasImport } = await undo(stage);
        const wasOffered = entry?.stage === stage && ["model", "random"].includes(entry?.chosen);
        if (paper) show({ paper, chosen: wasOffered ? entry.chosen : "search" });
        else if (wasImport) reopen();
      } finally {
        undosWaiting -= 1;
        fields.show(shown.paper);
      }
    });
  }

  const offered = [...decisionsAt(stage), ...(isTopic(stage) ? [EXCLUDED] : []), "skip"];
  const decisions = offered.map((decision) => {
    const text = decision === "skip" ? "Skip" : names[decision];
    return keyedButton(kindOf(decision), text, KEYS[decision], () => decide(decision));
  });
  const undoing = keyedButton("", "Undo", "U", takeBack);
  undoing.toggleAttribute("data-repeats");

  if (isOnePaper) show({ paper: await view.get(`papers/${Number(argument)}`), chosen: "search" });
  else await loadNext();
  view.onKeys({
    ...Object.fromEntries(offered.map((one) => [KEYS[one].toLowerCase(), () => decide(one)])),
    ...reasonKeys(exclude),
    ...fields.ticks.keys,
    u: takeBack,
    n: () => fields.focus("note"),
    t: () => fields.focus("tags"),
    e: () => fields.focus("reason"),
  });
  return h(
    `div.screen.${baseOf(stage)}-stage`,
    {},
    criteria.element,
    sheet,
    h("div.dock", {}, fields.element, h("div.decide", {}, decisions, undoing)),
    tally.element,
  );
}

function noneOfDesign(design, { scoring_designs: scoring }) {
  return empty(
    `No unread paper passes the filter “${state.designs[design]}”`,
    scoring
      ? [scoringLine(scoring), " ", button("", "Look again", reopen)]
      : "The filter can miss some. Choose “Any” to read the rest.",
  );
}

// So that Space scrolls, and judges nothing.
function letGo(click) {
  if (click.detail) click.currentTarget.blur();
}

function keyedButton(kind, text, letter, press) {
  function onclick(click) {
    letGo(click);
    press();
  }
  return h(
    `button.${kind}`,
    { type: "button", "aria-keyshortcuts": letter, onclick },
    text,
    keyHint(letter),
  );
}
