// The screens, by their names in the address. `open(view)` gives what a screen shows, and
// `waiting(state)` the number beside its link. A `basic` screen is one that everybody is offered,
// by a link elsewhere if it is `unlisted`, and an `early` one opens before the project has papers.
// One that is `byTopic` is at the topic whose queue the reader has chosen, if any.

import { FULL_TEXT } from "../stages.js";
import { openConflicts } from "./conflicts.js";
import { openDuplicates } from "./duplicates.js";
import { openFiles } from "./files.js";
import { openHistory } from "./history.js";
import { openList } from "./list.js";
import { openOverview } from "./overview.js";
import { openProgress } from "./progress.js";
import { openProtocol } from "./protocol.js";
import { openRead } from "./read.js";
import { openReport } from "./report.js";
import { openScreen } from "./screen.js";
import { openSecondLook } from "./second-look.js";
import { openSetup } from "./setup.js";
import { openSources } from "./sources.js";
import { openStudies } from "./studies.js";

const abstracts = { section: "Abstracts", basic: true };
const queues = { ...abstracts, byTopic: true };
const fullTexts = { section: "Full texts", stage: FULL_TEXT };
const setUp = { section: "Set-up", early: true };

export const SCREENS = {
  overview: { section: "Overview", label: "Overview", open: openOverview, early: true },
  screen: { ...queues, label: "Screen", open: openScreen },
  list: { ...queues, label: "List", open: openList },
  history: { ...queues, label: "History", open: openHistory },
  duplicates: {
    ...abstracts,
    label: "Duplicates",
    open: openDuplicates,
    waiting: (state) => state.doubts,
  },
  conflicts: { ...queues, label: "Conflicts", open: openConflicts },
  "second-look": { ...abstracts, label: "Second look", open: openSecondLook, unlisted: true },
  progress: { ...queues, label: "Progress", open: openProgress },
  read: { ...fullTexts, label: "Read", open: openRead },
  files: { ...fullTexts, label: "Files", open: openFiles },
  "full-list": { ...fullTexts, label: "List", open: openList },
  "full-history": { ...fullTexts, label: "History", open: openHistory },
  "full-conflicts": { ...fullTexts, label: "Conflicts", open: openConflicts },
  "full-second-look": { ...fullTexts, label: "Second look", open: openSecondLook },
  studies: { ...fullTexts, label: "Studies", open: openStudies },
  report: { section: "Report", label: "Report", open: openReport },
  setup: { ...setUp, label: "Set-up", labelWithin: "Papers", open: openSetup, basic: true },
  protocol: { ...setUp, label: "Protocol", open: openProtocol },
  sources: { ...setUp, label: "Sources", open: openSources },
};
