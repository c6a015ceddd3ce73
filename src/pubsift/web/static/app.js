// The frame: which screen is shown, the header, and files that are dropped.

import { act, button, ignoreDoublePresses } from "./actions.js";
import { empty, fill, h, number } from "./dom.js";
import { upload } from "./parts/files.js";
import { readerQuestion } from "./parts/names.js";
import { readerIsKnown, refreshReader } from "./reader.js";
import { SCREENS } from "./screens/index.js";
import { state, stateChanges } from "./state.js";
import { followTheme } from "./theme.js";
import { reopen, View } from "./view.js";

const main = document.querySelector("main");
const links = new Map(Object.keys(SCREENS).map((name) => [name, h("a", { href: `#${name}` })]));
let current;
let lastAddress = "";

// A screen opens in its turn, so it shows what the reader did before they asked for it.
function route() {
  current?.close();
  if (!history.state) history.replaceState({ from: lastAddress }, "");
  lastAddress = location.hash || "#screen";
  const [name, argument] = lastAddress.slice(1).split("/");
  const view = new View(argument, history.state.from);
  current = view;
  act(async () => {
    try {
      await show(Object.hasOwn(SCREENS, name) ? name : "screen", view);
    } catch (error) {
      if (view.isOpen)
        fill(
          main,
          empty("This screen did not load", error.message, " ", button("", "Try again", reopen)),
        );
    }
  });
}

async function show(wanted, view) {
  await refreshReader();
  if (!view.isOpen) return;
  const name = state.papers ? wanted : "setup";
  if (name !== wanted) history.replaceState(history.state, "", "#setup");
  const asks = !readerIsKnown() && name !== "setup";
  // Where only the usual name has judged, the question need not hold anybody up.
  const waits = asks && state.readers.some((reader) => reader.name !== state.usual);
  const content = !waits && (await SCREENS[name].open(view));
  if (!view.isOpen) return;
  for (const [other, link] of links) link.ariaCurrent = other === name ? "page" : null;
  document.title = `${SCREENS[name].label} · ${state.project} · pubsift`;
  fill(main, asks && readerQuestion(), content).focus({ preventScroll: true });
  scrollTo(0, 0);
  view.onShown?.();
}

function drawHeader() {
  document.querySelector("#project").textContent = state.project;
  document.querySelector("#reviewer").textContent = state.reviewer;
  for (const [name, link] of links) {
    const waiting = SCREENS[name].waiting?.(state);
    fill(link, SCREENS[name].label, waiting > 0 && [" ", h("span.badge", {}, number(waiting))]);
  }
}

function onDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dropping", event.type === "dragover");
  if (event.type !== "drop") return;
  location.hash = "setup";
  upload([...event.dataTransfer.files]);
}

history.scrollRestoration = "manual";
followTheme(document.querySelector("#theme"));
ignoreDoublePresses();
document.body.classList.toggle("unshaded", Boolean(localStorage.unshaded));
fill(document.querySelector("nav"), [...links.values()]);
stateChanges.addEventListener("change", drawHeader);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") main.focus({ preventScroll: true });
});
for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, onDrag);
addEventListener("hashchange", route);
route();
