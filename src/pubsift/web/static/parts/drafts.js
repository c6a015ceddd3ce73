// Remarks that are typed but not yet saved. They wait in the browser for their paper's judgement.
// A draft has only the fields that were changed, so it overwrites nothing else.

import { ownKey } from "../state.js";

const key = (paper) => ownKey(`draft ${paper}`);

export const draftOf = (paper) => JSON.parse(localStorage[key(paper)] ?? "{}");

export function keepDraft(paper, draft) {
  if (Object.keys(draft).length) localStorage[key(paper)] = JSON.stringify(draft);
  else localStorage.removeItem(key(paper));
}

/** Drops what has been saved, but not what was typed while it was on its way. */
export function dropSaved(paper, saved) {
  const later = Object.entries(draftOf(paper)).filter(([name, text]) => text !== saved[name]);
  keepDraft(paper, Object.fromEntries(later));
}

/** An entry's remarks, as they are typed. */
export const asTyped = (entry) => ({
  note: entry?.note ?? "",
  tags: entry?.tags.join("; ") ?? "",
  reason: entry?.reason ?? "",
});
