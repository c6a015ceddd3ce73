// The sentence encoder: the choice of one, and how far it has got.

import { act } from "../actions.js";
import { count, field, h, number, select } from "../dom.js";
import { refreshState, state } from "../state.js";
import { saveSettings } from "./typed.js";

export const encodingLine = ({ done, total }) =>
  `Encoder: ${number(done)} of ${count(total, "paper")}`;

export function encoderCard(view) {
  const labels = Object.fromEntries(state.encoders.map(({ name, label }) => [name, label]));
  const choice = select(labels, state.encoder, { onchange });

  function onchange() {
    const encoder = choice.value;
    act(() =>
      saveSettings("settings", { encoder }).finally(() => {
        choice.value = state.encoder;
      }),
    );
  }

  view.repeat(2000, async () => state.encoding && refreshState());
  return h(
    "section.card",
    {},
    h("h2", {}, "Order by meaning"),
    h(
      "p.soft",
      {},
      "An encoder orders papers by their meaning too. It is downloaded once, and works in the background while you read.",
    ),
    field("Sentence encoder", choice),
    view.following(h("div"), encoderState),
  );
}

function encoderState() {
  const { encoder, encoding, encoder_fault: failure } = state;
  if (failure) return h("p.warning", {}, failure);
  if (!encoding)
    return encoder && state.papers > 0 && h("p.soft", {}, "The encoder has read every paper.");
  return h(
    "p.soft",
    {},
    encodingLine(encoding),
    h("progress", { max: encoding.total, value: encoding.done, "aria-label": "Papers encoded" }),
  );
}
