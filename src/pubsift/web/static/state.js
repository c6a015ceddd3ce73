// What every screen may know of the project, as the server last gave it.
import { ask } from "./server.js";

export const state = {};
export const stateChanges = new EventTarget();

export async function refreshState() {
  Object.assign(state, await ask("state"));
  stateChanges.dispatchEvent(new Event("change"));
}
