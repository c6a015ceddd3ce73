// Judgements, and taking back what was done last: a judgement, or the adding of a file.

import { count } from "../dom.js";
import { notice } from "../messages.js";
import { post } from "../server.js";
import { ownKey, refreshState } from "../state.js";
import { asTyped, draftOf, dropSaved, keepDraft } from "./drafts.js";
import { decisionOn } from "./paper.js";

// This tab's own steps, so that it takes back nothing from another.
const steps = () => JSON.parse(sessionStorage[ownKey("steps")] ?? "[]");
const keepSteps = (kept) => sessionStorage.setItem(ownKey("steps"), JSON.stringify(kept));

/** Saves a judgement. That of a single paper takes the paper's draft with it. */
export async function judge(judgement) {
  const [paper, ...others] = judgement.papers;
  const draft = others.length || judgement.settles ? {} : draftOf(paper);
  const tags = "tags" in draft ? [draft.tags] : undefined;
  const { action } = await post("judgements", { ...draft, tags, ...judgement });
  dropSaved(paper, draft);
  keepSteps([...steps(), { action }]);
}

export function noteImport(name, imports) {
  if (imports.length) keepSteps([...steps(), { name, imports }]);
}

export async function setWithdrawn(id, withdrawn) {
  const { message } = await post(`imports/${id}`, { withdrawn });
  keepSteps(steps().filter((step) => !step.imports?.includes(id)));
  notice(message);
}

export const lastStepIsImport = () => Boolean(steps().at(-1)?.imports);

/** Gives the reply of the route `undo`, or `{ wasImport: true }`. */
export async function undo() {
  if (lastStepIsImport()) return undoImport(steps().at(-1));
  const { action } = steps().at(-1) ?? {};
  const reply = await post("undo", { action });
  keepSteps(steps().filter((step) => step.imports || step.action !== action));
  if (reply.undone === 1 && !reply.entry.settles) keepRemarks(reply);
  const what = count(reply.undone, reply.entry?.settles ? "settlement" : "judgement");
  notice(reply.undone ? `Undid ${what}.` : "There is nothing to undo.");
  return reply;
}

async function undoImport(step) {
  if (confirm(`Your last step was to add ${step.name}. Withdraw it? Set-up can put it back.`)) {
    for (const id of step.imports.toReversed()) await setWithdrawn(id, true);
    await refreshState();
  } else {
    keepSteps(steps().slice(0, -1));
    notice(`${step.name} stays.`);
  }
  return { wasImport: true };
}

// Undoing a decision keeps what was first written with it. Undoing a changed remark restores it.
function keepRemarks({ paper, entry }) {
  if (entry.decision === decisionOn(paper)) return;
  const standing = asTyped(paper.judgement);
  const lost = Object.entries(asTyped(entry)).filter(([name, text]) => text && !standing[name]);
  keepDraft(paper.number, { ...Object.fromEntries(lost), ...draftOf(paper.number) });
}
