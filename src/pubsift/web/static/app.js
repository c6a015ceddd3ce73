// The frame: which screen is shown, the header, and files that are dropped.
import { fill, h } from "./dom.js";
import { fault } from "./messages.js";
import { SCREENS } from "./screens/index.js";
import { upload } from "./screens/setup.js";
import { refreshState, state, stateChanges } from "./state.js";
import { followTheme } from "./theme.js";
import { View } from "./view.js";

const main = document.querySelector("main");
const links = new Map(Object.keys(SCREENS).map((name) => [name, h("a", { href: `#${name}` })]));
let current;

async function route() {
  current?.close();
  let [name, argument] = location.hash.slice(1).split("/");
  const view = new View(argument);
  current = view;
  try {
    await refreshState();
    if (!Object.hasOwn(SCREENS, name)) name = "screen";
    if (!state.papers) {
      name = "setup";
      history.replaceState(null, "", "#setup");
    }
    const content = await SCREENS[name].open(view);
    if (!view.isOpen) return;
    for (const [other, link] of links) link.ariaCurrent = other === name ? "page" : null;
    document.title = `${SCREENS[name].label} · ${state.project} · pubsift`;
    fill(main, content).focus({ preventScroll: true });
  } catch (error) {
    fault(error.message);
  }
}

function drawHeader() {
  document.querySelector("#project").textContent = state.project;
  document.querySelector("#reviewer").textContent = state.reviewer;
  for (const [name, link] of links) {
    const waiting = SCREENS[name].waiting?.(state);
    fill(link, SCREENS[name].label, waiting > 0 && [" ", h("span.badge", {}, String(waiting))]);
  }
}

followTheme(document.querySelector("#theme"));
document.body.classList.toggle("unshaded", Boolean(localStorage.unshaded));
fill(document.querySelector("nav"), [...links.values()]);
stateChanges.addEventListener("change", drawHeader);

addEventListener("keydown", (event) => {
  if (event.key === "Escape") main.focus({ preventScroll: true });
});

for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name !== "drop") return;
    const files = [...event.dataTransfer.files];
    location.hash = "setup";
    upload(files).catch((error) => fault(error.message));
  });
}

addEventListener("hashchange", () => {
  fault("");
  route();
});
route();
