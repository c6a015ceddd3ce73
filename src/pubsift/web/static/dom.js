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
