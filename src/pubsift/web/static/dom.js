// Makes elements. Text only ever becomes text nodes, so no paper or note can be markup.

const SVG = new Set(["svg", "path", "text"]);

/** `h("p.soft", { title: "Why" }, "text", child)`. Children that are false or null are left out. */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "value") element.value = value;
    else if (value === true) element.setAttribute(key, "");
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Fills a box anew, and keeps the keyboard's place in it. */
export function redraw(box, ...children) {
  const controls = () => [...box.querySelectorAll("a, button:enabled, input, select, summary")];
  const place = controls().indexOf(document.activeElement);
  fill(box, children);
  if (place >= 0) (controls()[place] ?? controls().at(-1))?.focus({ preventScroll: true });
}

/** Replacing a link or a button would lose a click that has begun on it. */
export function redrawIfChanged(box, ...children) {
  const next = fill(box.cloneNode(), children);
  if (!next.isEqualNode(box)) redraw(box, [...next.childNodes]);
}

export const number = (n) => n.toLocaleString("en");
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const moment = (at) =>
  new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const field = (text, control) => h("label.grow", {}, text, control);
export const keyHint = (letter) => h("kbd", { "aria-hidden": "true" }, letter);
export const options = (texts, chosen) =>
  Object.entries(texts).map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text),
  );
export const select = (texts, chosen, more = {}) => h("select", more, options(texts, chosen));
export const suggestions = (id, values) =>
  h(
    "datalist",
    { id },
    values.map((value) => h("option", { value })),
  );
export const download = (text, href, kind = "a.button") => h(kind, { href, download: true }, text);
export const empty = (title, ...text) =>
  h("section.card.empty", {}, h("h2", {}, title), h("p.soft", {}, text));

/** A button that asks for files, and gives them to `take`. */
export function filePicker(text, take, more = {}) {
  const input = h("input", { type: "file", multiple: true, hidden: true, ...more });
  input.addEventListener("change", () => {
    take([...input.files]);
    input.value = "";
  });
  return [h("button", { type: "button", onclick: () => input.click() }, text), input];
}
