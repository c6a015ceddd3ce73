// The screens, by their names in the address. `open(view)` gives what a screen shows, and
// `waiting(state)` the number beside its link.

import { openConflicts } from "./conflicts.js";
import { openDuplicates } from "./duplicates.js";
import { openHistory } from "./history.js";
import { openList } from "./list.js";
import { openProgress } from "./progress.js";
import { openScreen } from "./screen.js";
import { openSetup } from "./setup.js";

export const SCREENS = {
  screen: { label: "Screen", open: openScreen },
  list: { label: "List", open: openList },
  history: { label: "History", open: openHistory },
  duplicates: { label: "Duplicates", open: openDuplicates, waiting: (state) => state.doubts },
  conflicts: { label: "Conflicts", open: openConflicts },
  progress: { label: "Progress", open: openProgress },
  setup: { label: "Set-up", open: openSetup },
};
