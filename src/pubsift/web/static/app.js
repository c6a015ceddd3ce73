// The frame: which view is shown, the keys, the theme, and files that are dropped.
import { conflicts } from "./conflicts.js";
import { duplicates } from "./duplicates.js";
import { past } from "./history.js";
import { list } from "./list.js";
import { fault, fill, h, refreshState, shared } from "./page.js";
import { progress } from "./progress.js";
import { screen } from "./screen.js";
import { setup, upload } from "./setup.js";

const VIEWS = {
  screen: ["Screen", screen],
  list: ["List", list],
  history: ["History", past],
  duplicates: ["Duplicates", duplicates],
  conflicts: ["Conflicts", conflicts],
  progress: ["Progress", progress],
  setup: ["Set-up", setup],
};
const [main, theme] = [document.querySelector("main"), document.querySelector("#theme")];
const links = Object.fromEntries(
  Object.entries(VIEWS).map(([name, [text]]) => [name, h("a", { href: `#${name}` }, text)]),
);
let turn = 0;

async function route() {
  const [mine, view] = [++turn, h("div")];
  shared.keys = {};
  try {
    const state = await refreshState();
    let [name, paper] = location.hash.slice(1).split("/");
    if (!Object.hasOwn(VIEWS, name)) name = "screen";
    if (!state.papers) {
      name = "setup";
      history.replaceState(null, "", "#setup");
    }
    const keys = await VIEWS[name][1](view, paper && Number(paper));
    if (mine !== turn) return;
    shared.keys = keys ?? {};
    for (const [other, link] of Object.entries(links))
      link.ariaCurrent = other === name ? "page" : null;
    document.title = `${VIEWS[name][0]} · ${state.project} · pubsift`;
    fill(main, view).focus({ preventScroll: true });
  } catch (error) {
    fault(error.message);
  }
}

function paint(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  theme.textContent = dark ? "Light" : "Dark";
}

const system = matchMedia("(prefers-color-scheme: dark)");
system.onchange = () => paint(localStorage.theme ? localStorage.theme === "dark" : system.matches);
system.onchange();
theme.onclick = () => {
  localStorage.theme = theme.textContent.toLowerCase();
  paint(localStorage.theme === "dark");
};
document.body.classList.toggle("unshaded", Boolean(localStorage.unshaded));
fill(document.querySelector("nav"), Object.values(links));

addEventListener("state", () => {
  const { project, reviewer, doubts } = shared.state;
  document.querySelector("#project").textContent = project;
  document.querySelector("#reviewer").textContent = reviewer;
  fill(links.duplicates, "Duplicates", doubts > 0 && [" ", h("span.badge", {}, String(doubts))]);
  main.firstElementChild?.dispatchEvent(new Event("state"));
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") return main.focus({ preventScroll: true });
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = shared.keys[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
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
