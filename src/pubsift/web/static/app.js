// The frame: which screen is shown, the header, and where dropped files go.

import { act, button, ignoreDoublePresses } from "./actions.js";
import { empty, fill } from "./dom.js";
import { onDrop } from "./dropping.js";
import { drawNavigation } from "./navigation.js";
import { uploadDocuments } from "./parts/documents.js";
import { upload } from "./parts/files.js";
import { readerQuestion } from "./parts/names.js";
import { queueBar } from "./parts/topics.js";
import { readerIsKnown, refreshReader } from "./reader.js";
import { SCREENS } from "./screens/index.js";
import { askForWholeReview, chosenQueue, FULL_TEXT, showsWholeReview } from "./stages.js";
import { state, stateChanges } from "./state.js";
import { followTheme } from "./theme.js";
import { reopen, View } from "./view.js";

const FULL_TEXTS = /\.(pdf|nxml)$/i;
const NO_FULL_TEXTS = /\.(pubsift|toml|ris|nbib|bib|enw|ciw|csv|tsv|xlsx|txt)$/i;

const main = document.querySelector("main");
let current;
let openName;
let lastAddress = "";

// A screen opens in its turn, so it shows what the reader did before they asked for it.
function route() {
  current?.close();
  if (!history.state) history.replaceState({ from: lastAddress }, "");
  lastAddress = location.hash || "#";
  const [given, argument] = lastAddress.slice(1).split("/");
  const name = given && !Object.hasOwn(SCREENS, given) ? "screen" : given; // such as #paper/12
  const view = new View(argument, history.state.from, SCREENS[name]?.stage);
  current = view;
  act(async () => {
    try {
      await show(name, view);
    } catch (error) {
      if (view.isOpen)
        fill(
          main,
          empty("This screen did not load", error.message, " ", button("", "Try again", reopen)),
        );
    }
  });
}

function screenFor(wanted) {
  const name = wanted || (showsWholeReview() ? "overview" : "screen");
  return state.papers || SCREENS[name].early ? name : "setup";
}

async function show(wanted, view) {
  await refreshReader();
  if (!view.isOpen) return;
  const name = screenFor(wanted);
  if (name !== wanted) history.replaceState(history.state, "", `#${name}`);
  if (!SCREENS[name].basic) askForWholeReview();
  if (SCREENS[name].byTopic) view.stage = chosenQueue();
  const asks = !readerIsKnown() && name !== "setup";
  // Where only the usual name has judged, the question need not hold anybody up.
  const waits = asks && state.readers.some((reader) => reader.name !== state.usual);
  const content = !waits && (await SCREENS[name].open(view));
  if (!view.isOpen) return;
  openName = name;
  drawHeader();
  document.title = `${SCREENS[name].label} · ${state.project} · pubsift`;
  const queues = content && SCREENS[name].byTopic && queueBar(view);
  fill(main, asks && readerQuestion(), queues, content).focus({ preventScroll: true });
  scrollTo(0, 0);
  view.onShown?.();
}

function drawHeader() {
  document.querySelector("#project").textContent = state.project;
  document.querySelector("#reviewer").textContent = state.reviewer;
  drawNavigation(openName);
}

// XML, JSON and zip files may also be a search's results, so where and how they are dropped decides.
function areFullTexts(files, hasFolder) {
  const areExpected = current.stage === FULL_TEXT || (hasFolder && openName !== "setup");
  return files.some(
    ({ name }) => FULL_TEXTS.test(name) || (areExpected && !NO_FULL_TEXTS.test(name)),
  );
}

function take(files, hasFolder) {
  if (!state.papers || !areFullTexts(files, hasFolder)) {
    location.hash = "setup";
    upload(files);
  } else if (files.length > 1 || !current.takesFullText?.(files[0])) {
    location.hash = "files";
    uploadDocuments(files);
  }
}

history.scrollRestoration = "manual";
followTheme(document.querySelector("#theme"));
ignoreDoublePresses();
document.body.classList.toggle("unshaded", Boolean(localStorage.unshaded));
stateChanges.addEventListener("change", drawHeader);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") main.focus({ preventScroll: true });
});
onDrop(take);
addEventListener("hashchange", route);
route();
