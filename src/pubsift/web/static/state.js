// What every screen may know of the project, as the server last gave it.

import { get } from "./server.js";

export const state = {};
export const stateChanges = new EventTarget();

let asked = 0;
let taken = 0;

export async function refreshState() {
  const turn = ++asked;
  const reply = await get("state");
  if (turn < taken) return; // a later reply has overtaken it
  taken = turn;
  Object.assign(state, reply);
  stateChanges.dispatchEvent(new Event("change"));
}

/** A key for the browser's storage, which all projects and readers at this address share. */
export const ownKey = (name) => `${name} ${state.id} ${state.reviewer}`;
