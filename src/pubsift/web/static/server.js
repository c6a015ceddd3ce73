// Calls to the routes.

export const reviewer = new URLSearchParams(location.search).get("reviewer") ?? "";

export function address(path, query = {}) {
  return `/api/${path}?${new URLSearchParams({ reviewer, ...query })}`;
}

export async function ask(path, query, options) {
  let reply;
  try {
    reply = await fetch(address(path, query), options);
  } catch {
    throw new Error("pubsift does not answer, so this is not saved. Start it again, then repeat.");
  }
  const text = await reply.text();
  if (reply.ok) return JSON.parse(text);
  throw new Error(text.startsWith("{") ? JSON.parse(text).detail : text);
}

export const send = (path, body) =>
  ask(
    path,
    {},
    { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) },
  );
