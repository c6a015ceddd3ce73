// Judgements, and taking back what was done last: a judgement, or the adding of a file.

import { count } from "../dom.js";
import { notice } from "../messages.js";
import { post } from "../server.js";
import { ABSTRACT, FULL_TEXT } from "../stages.js";
import { ownKey, refreshState } from "../state.js";
import { asTyped, draftOf, dropSaved, keepDraft, withRemarks } from "./drafts.js";
import { decisionOn } from "./paper.js";
import { reasonToExclude } from "./reasons.js";
import { TICKS } from "./ticks.js";

// This tab's own steps, so that it takes back nothing from another.
const steps = () => JSON.parse(sessionStorage[ownKey("steps")] ?? "[]");
const keepSteps = (kept) => sessionStorage.setItem(ownKey("steps"), JSON.stringify(kept));

/**
 * Saves a judgement at its `stage`, and gives its reason, which it may have had to ask for. That of
 * a single paper takes the paper's draft with it.
 */
export async function judge(judgement) {
  const { stage, decision, papers, settles } = judgement;
  const draft = papers.length > 1 || settles ? {} : draftOf(stage, papers[0]);
  const tags = "tags" in draft ? [draft.tags] : undefined;
  let reason = judgement.reason ?? draft.reason;
  if (stage === FULL_TEXT && decision === "irrelevant") reason = await reasonToExclude(reason);
  const { action } = await post("judgements", { ...draft, tags, ...judgement, reason });
  dropSaved(stage, papers[0], draft);
  if (judgement.topics) dropSaved(TICKS, papers[0], judgement.topics);
  keepSteps([...steps(), { stage: judgement.queue ?? stage, action }]);
  return reason;
}

export function noteImport(name, imports) {
  if (imports.length) keepSteps([...steps(), { stage: ABSTRACT, name, imports }]);
}

export async function setWithdrawn(id, withdrawn) {
  const { message } = await post(`imports/${id}`, { withdrawn });
  keepSteps(steps().filter((step) => !step.imports?.includes(id)));
  notice(message);
}

const lastStep = (stage) => steps().findLast((step) => step.stage === stage) ?? {};
export const lastStepIsImport = () => Boolean(lastStep(ABSTRACT).imports);

/** Gives the reply of the route `undo`, or `{ wasImport: true }`. */
export async function undo(stage) {
  const last = lastStep(stage);
  if (last.imports) return undoImport(last);
  const { action } = last;
  const reply = await post("undo", { stage, action });
  keepSteps(steps().filter((step) => step.imports || step.action !== action));
  if (reply.undone === 1 && !reply.entry.settles) keepRemarks(stage, reply);
  const what = count(reply.undone, reply.entry?.settles ? "settlement" : "judgement");
  notice(reply.undone ? `Undid ${what}.` : "There is nothing to undo.");
  return reply;
}

async function undoImport(step) {
  if (confirm(`Your last step was to add ${step.name}. Withdraw it? Set-up can put it back.`)) {
    for (const id of step.imports.toReversed()) await setWithdrawn(id, true);
    await refreshState();
  } else {
    keepSteps(steps().filter((other) => other.imports?.[0] !== step.imports[0]));
    notice(`${step.name} stays.`);
  }
  return { wasImport: true };
}

// Undoing a decision keeps what was written and ticked with it. Undoing a changed remark restores it.
function keepRemarks(stage, { paper, entry, remarks, ticks }) {
  if (entry.stage !== stage || entry.decision === decisionOn(paper)) return;
  const ticked = Object.fromEntries(ticks.map((topic) => [topic, 1]));
  keepDraft(TICKS, paper.number, { ...ticked, ...draftOf(TICKS, paper.number) });
  const standing = asTyped(withRemarks(stage, paper));
  const lost = Object.entries(asTyped(remarks)).filter(([name, text]) => text && !standing[name]);
  keepDraft(stage, paper.number, { ...Object.fromEntries(lost), ...draftOf(stage, paper.number) });
}
