// Study designs, as the ready-made model sees them: badges, filters, and how far it has got.

import { act } from "../actions.js";
import { count, h, number, select } from "../dom.js";
import { refreshState, state } from "../state.js";
import { saveSettings } from "./typed.js";

export const hasDesigns = () => Object.keys(state.designs).length > 0;

export const scoringLine = ({ done, total }) =>
  `Study designs: ${number(done)} of ${count(total, "paper")} scored so far.`;

export const designSelect = (chosen, onchange) =>
  select({ "": "Any", ...state.designs }, chosen, { onchange });

export function designsCard(view) {
  const box = h("input", { type: "checkbox", checked: hasDesigns(), onchange });

  function onchange() {
    const designs = box.checked;
    act(() =>
      saveSettings("settings", { designs }).finally(() => {
        box.checked = hasDesigns();
      }),
    );
  }

  view.repeat(2000, async () => state.papers && state.scoring_designs && refreshState());
  return h(
    "section.card",
    {},
    h("h2", {}, "Study designs"),
    h(
      "p.soft",
      {},
      "A ready-made model marks likely randomised trials, systematic reviews, animal studies and case reports. You can filter and sort by it, and it decides nothing.",
    ),
    h("label", {}, box, "Mark study designs"),
    view.following(
      h("p.soft"),
      () => state.papers > 0 && state.scoring_designs && scoringLine(state.scoring_designs),
    ),
  );
}
