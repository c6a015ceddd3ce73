// A list that the server gives in pages. Redrawing keeps the keyboard's place in it.
import { button } from "../actions.js";
import { fill, h, number } from "../dom.js";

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
