// The links in the header: the basic screens, or a whole review's sections and the open one's screens.

import { h, number, redrawIfChanged } from "./dom.js";
import { SCREENS } from "./screens/index.js";
import { showsWholeReview } from "./stages.js";
import { state } from "./state.js";

const [upper, lower] = document.querySelectorAll("nav");
const NAMES = Object.keys(SCREENS);

export function drawNavigation(open) {
  const link = (name, label = SCREENS[name].label) => {
    const waiting = SCREENS[name].waiting?.(state);
    return h(
      "a",
      { href: `#${name}`, "aria-current": name === open && "page" },
      label,
      waiting > 0 && [" ", h("span.badge", {}, number(waiting))],
    );
  };
  const sectionLink = ([section, [first]]) =>
    h(
      "a",
      { href: `#${first}`, "aria-current": section === SCREENS[open]?.section && "true" },
      section,
    );

  const sections = Object.groupBy(NAMES, (name) => SCREENS[name].section);
  const basic = NAMES.filter((name) => SCREENS[name].basic && !SCREENS[name].unlisted);
  const within = sections[SCREENS[open]?.section] ?? [];
  lower.hidden = !showsWholeReview() || within.length < 2;
  redrawIfChanged(
    upper,
    showsWholeReview()
      ? Object.entries(sections).map(sectionLink)
      : basic.map((name) => link(name)),
  );
  redrawIfChanged(
    lower,
    !lower.hidden && within.map((name) => link(name, SCREENS[name].labelWithin)),
  );
}
