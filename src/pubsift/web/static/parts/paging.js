// A list that the server gives in pages.

import { button, form } from "../actions.js";
import { field, h, number, redraw } from "../dom.js";

/** Reads the page at `offset`, or the last one if the list has shrunk. */
export async function getPage(view, path, query, offset) {
  const page = await view.get(path, { ...query, offset });
  if (page.items.length || !offset) return { ...page, offset };
  return getPage(view, path, query, Math.max(0, page.total - page.size));
}

/** `gone` counts this page's items that have left the list since it was read. */
export function pager({ items, offset, size, total }, load, gone = 0) {
  const end = offset + items.length;
  const turn = (to) => async () => {
    await load(to);
    scrollTo(0, 0);
  };
  return (
    (offset > 0 || end < total) &&
    h(
      "div.row",
      {},
      button("", "Previous", turn(Math.max(0, offset - size)), { disabled: !offset }),
      h("span.soft", {}, `${number(offset + 1)} to ${number(end)} of ${number(total)}`),
      button("", "Next", turn(end - gone), { disabled: end >= total }),
    )
  );
}

/** Gives a box, and `load(offset)`, which draws a page in it: by default the same one afresh. */
export function paged(view, path, draw, query = () => ({})) {
  const box = h("div");
  let page = { offset: 0 };
  async function load(offset = page.offset) {
    const before = page.offset;
    page = await getPage(view, path, query(), offset);
    redraw(box, draw(page), pager(page, load));
    if (page.offset !== before) box.querySelector("a, button")?.focus({ preventScroll: true });
  }
  return { box, load };
}

export function searchForm(search, filter, find, ...more) {
  const element = form(
    "card.row.ends.search",
    find,
    field("Search", search),
    h("label", {}, "Show", filter),
    more,
    h("button", {}, "Search"),
  );
  element.role = "search";
  return element;
}
