// Remarks that are typed but not yet saved. They wait in the browser for their paper's judgement.
// A draft has only the fields that were changed, so it overwrites nothing else.

import { baseOf, isTopic } from "../stages.js";
import { ownKey } from "../state.js";

const key = (stage, paper) => ownKey(`draft ${baseOf(stage)} ${paper}`);

export const draftOf = (stage, paper) => JSON.parse(localStorage[key(stage, paper)] ?? "{}");

export function keepDraft(stage, paper, draft) {
  if (Object.keys(draft).length) localStorage[key(stage, paper)] = JSON.stringify(draft);
  else localStorage.removeItem(key(stage, paper));
}

/** Drops what has been saved, but not what was typed while it was on its way. */
export function dropSaved(stage, paper, saved) {
  const later = Object.entries(draftOf(stage, paper)).filter(
    ([name, text]) => text !== saved[name],
  );
  keepDraft(stage, paper, Object.fromEntries(later));
}

/** Gives the reader's entry that holds the paper's remarks. */
export const withRemarks = (stage, paper) => (isTopic(stage) ? paper.earlier : paper.judgement);

/** An entry's remarks, as they are typed. */
export const asTyped = (entry) => ({
  note: entry?.note ?? "",
  tags: entry?.tags.join("; ") ?? "",
  reason: entry?.reason ?? "",
});
