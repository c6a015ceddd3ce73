// What every view needs. Text only ever becomes text nodes, so no paper or note can be markup.

export const reviewer = new URLSearchParams(location.search).get("reviewer") ?? "";
export const shared = { state: null, keys: {}, actions: [] };

const SVG = new Set(["svg", "path", "text"]);

export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "value") element.value = value;
    else if (value !== false && value != null)
      element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  if (children.length) element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const number = (n) => n.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const field = (text, control) => h("label.grow", {}, text, control);
export const button = (name, text, onclick, more = {}) =>
  h(`button.${name}`, { type: "button", onclick: guarded(onclick), ...more }, text);
export const select = (options, chosen, more = {}) =>
  h(
    "select",
    more,
    Object.entries(options).map(([value, text]) =>
      h("option", { value, selected: value === chosen }, text),
    ),
  );
export const empty = (title, ...text) =>
  h("section.card.empty", {}, h("h2", {}, title), h("p.soft", {}, ...text));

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

export async function judge(judgement) {
  shared.actions.push((await send("judgements", judgement)).action);
}

// This tab's own last action, so that it takes back nothing from another.
export async function undo() {
  const answer = await send("undo", { action: shared.actions.at(-1) });
  shared.actions.pop();
  notice(
    answer.undone ? `Undid ${count(answer.undone, "judgement")}.` : "There is nothing to undo.",
  );
  return answer;
}

export async function refreshState() {
  shared.state = await ask("state");
  dispatchEvent(new Event("state"));
  return shared.state;
}

export function fault(text) {
  const banner = document.querySelector("#fault");
  banner.textContent = text;
  banner.hidden = !text;
}

let fading;
export function notice(text) {
  const box = document.querySelector("#notice");
  box.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => (box.textContent = ""), 2500);
}

// One action at a time: a second press must not judge a paper that has not been shown yet.
let busy = false;
export function guarded(action) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (busy) return;
    busy = true;
    document.body.setAttribute("aria-busy", "true");
    try {
      fault("");
      await action(event);
    } catch (error) {
      fault(error.message);
    } finally {
      busy = false;
      document.body.removeAttribute("aria-busy");
    }
  };
}

// A list that the server gives in pages. Redrawing keeps the keyboard's place in it.
export function paged(box, fetchPage, draw) {
  let offset = 0;
  async function load(to = offset) {
    const page = await fetchPage(to);
    if (to && !page.items.length) return load(Math.max(0, to - page.size));
    const controls = () => [...box.querySelectorAll("button, a, input")];
    const place = to === offset ? controls().indexOf(document.activeElement) : 0;
    const moved = to !== offset;
    offset = to;
    const end = to + page.items.length;
    fill(
      box,
      draw(page),
      page.total > page.size &&
        h(
          "div.row",
          {},
          button("", "Previous", () => load(to - page.size), { disabled: !to }),
          h("span.soft", {}, `${number(to + 1)} to ${number(end)} of ${number(page.total)}`),
          button("", "Next", () => load(end), { disabled: end >= page.total }),
        ),
    );
    if (moved) scrollTo(0, 0);
    if (!document.activeElement?.matches("[type=search], select"))
      controls()[place]?.focus({ preventScroll: true });
  }
  return load;
}
