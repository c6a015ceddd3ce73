// Calls to the routes. `src/pubsift/web/replies.py` has the types of their replies.

let reviewer = "";

/** Says who makes the calls from now on. With no name, it is the project's usual reviewer. */
export function callAs(name) {
  reviewer = name;
}

export function address(path, query = {}) {
  return `/api/${path}?${new URLSearchParams({ reviewer, ...query })}`;
}

async function call(path, query, request, unanswered) {
  let reply, text;
  try {
    reply = await fetch(address(path, query), request);
    text = await reply.text();
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error(unanswered);
  }
  if (reply.ok) return JSON.parse(text);
  throw new Error(text.startsWith("{") ? JSON.parse(text).detail : text);
}

export function get(path, query, signal) {
  return call(path, query, { signal }, "pubsift does not answer. Is it still running?");
}

const UNSAVED = "pubsift does not answer, so this is not saved. Start it again, then repeat.";

export function post(path, values, more = {}) {
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify(values), ...more };
  return call(path, {}, request, UNSAVED);
}

export const remove = (path) => call(path, {}, { method: "DELETE" }, UNSAVED);

export function putFile(path, file, query) {
  const unanswered = `${file.name}: it did not arrive. Check that it is a file and that pubsift is running, then drop it again.`;
  return call(path, { name: file.name, ...query }, { method: "PUT", body: file }, unanswered);
}
