// The links in the header: the basic screens, or a whole review's sections and the open one's screens.

import { h, number, redrawIfChanged } from "./dom.js";
import { SCREENS } from "./screens/index.js";
import { showsWholeReview } from "./stages.js";
import { state } from "./state.js";

const [upper, lower] = document.querySelectorAll("nav");
const NAMES = Object.keys(SCREENS);
const SECTIONS = [...new Set(NAMES.map((name) => SCREENS[name].section))];
const screensOf = (section) => NAMES.filter((name) => SCREENS[name].section === section);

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
  const sectionLink = (section) =>
    h(
      "a",
      {
        href: `#${screensOf(section)[0]}`,
        "aria-current": section === SCREENS[open]?.section && "true",
      },
      section,
    );

  const basic = NAMES.filter((name) => SCREENS[name].basic && !SCREENS[name].unlisted);
  const within = screensOf(SCREENS[open]?.section);
  lower.hidden = !showsWholeReview() || within.length < 2;
  redrawIfChanged(
    upper,
    showsWholeReview() ? SECTIONS.map(sectionLink) : basic.map((name) => link(name)),
  );
  redrawIfChanged(
    lower,
    !lower.hidden && within.map((name) => link(name, SCREENS[name].labelWithin)),
  );
}
