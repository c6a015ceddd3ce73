// Fields that are saved as soon as the reader leaves them, the screen or the page.

import { act } from "../actions.js";
import { notice } from "../messages.js";
import { post } from "../server.js";
import { refreshState } from "../state.js";

// What is typed but not yet taken by the server, by route, so that a failed save loses nothing.
const unsavedAt = {};

export async function saveSettings(path, changes) {
  await post(path, changes, { keepalive: true });
  notice("Saved.");
  await refreshState();
}

/**
 * Posts to `path` only the `inputs` that were changed, so a colleague's changes to the others stay.
 * `parse(name, text)` gives the value to send. Gives the action for a Save button.
 */
export function savedAsTyped(view, path, inputs, parse = (_, text) => text) {
  unsavedAt[path] ??= {};
  const unsaved = unsavedAt[path];
  const hasUnsaved = () => Object.keys(unsaved).length > 0;

  async function save() {
    const typed = Object.entries(unsaved);
    if (!typed.length) return notice("Saved.");
    const changes = typed.map(([name, text]) => [name, parse(name, text)]);
    await saveSettings(path, Object.fromEntries(changes));
    for (const [name, text] of typed) if (unsaved[name] === text) delete unsaved[name];
  }

  const leave = () => hasUnsaved() && act(save);
  for (const [name, input] of Object.entries(inputs)) {
    input.value = unsaved[name] ?? input.value;
    input.addEventListener("input", () => {
      unsaved[name] = input.value;
    });
    input.addEventListener("change", leave);
  }
  view.onClose(leave);
  view.listen(window, "pagehide", leave);
  return save;
}
