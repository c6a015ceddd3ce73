// Who is reading. Each tab keeps its own name, and a new tab starts with the last one given.

import { callAs } from "./server.js";
import { refreshState, state } from "./state.js";

const YEAR = 365 * 24 * 60 * 60;
let known = false;

export const readerIsKnown = () => known;

// A cookie, because it outlives a restart on another port, which localStorage does not.
const storageName = () => `pubsift-reader-${state.id}`;

function remembered() {
  const prefix = `${storageName()}=`;
  const cookie = document.cookie.split("; ").find((pair) => pair.startsWith(prefix)) ?? prefix;
  return sessionStorage[storageName()] ?? decodeURIComponent(cookie.slice(prefix.length));
}

// The name leaves the address, so that a link sent to a colleague does not make them this reader.
function takeNameFromAddress() {
  const name = new URLSearchParams(location.search).get("reviewer");
  if (name) history.replaceState(history.state, "", location.pathname + location.hash);
  return name;
}

export async function readAs(name) {
  callAs(name);
  try {
    await refreshState();
  } finally {
    callAs(state.reviewer); // the project's spelling, or the former name if this one was refused
  }
  known = true;
  sessionStorage[storageName()] = state.reviewer;
  // biome-ignore lint/suspicious/noDocumentCookie: cookieStore is missing on pages without https
  document.cookie = `${storageName()}=${encodeURIComponent(state.reviewer)}; max-age=${YEAR}; samesite=strict`;
}

/** Refreshes the state, as the reader's own if it can be told who they are. */
export async function refreshReader() {
  await refreshState();
  if (known) return;
  const name = takeNameFromAddress() || remembered() || (state.named && state.usual);
  if (name) await readAs(name);
}
