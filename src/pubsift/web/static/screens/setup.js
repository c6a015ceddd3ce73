// Files, what the order starts from, the reader's own words, and who is reading.

import { act, button, form } from "../actions.js";
import { count, field, h } from "../dom.js";
import { notice } from "../messages.js";
import { encoderCard } from "../parts/encoder.js";
import { dropZone, importsCard } from "../parts/files.js";
import { lastStepIsImport, undo } from "../parts/judging.js";
import { namesCard } from "../parts/names.js";
import { post } from "../server.js";
import { refreshState, state } from "../state.js";

// Typed settings that the server has not yet taken, so that a failed save loses nothing.
const unsaved = {};

export async function openSetup(view) {
  const imports = await importsCard(view);
  view.onKeys({
    u: () => act(() => (lastStepIsImport() ? undo() : notice("There is no file to take back."))),
  });
  return [
    h("h1", {}, "Set-up"),
    h(
      "div.columns",
      {},
      h("div", {}, papersCard(view), imports, namesCard(view)),
      h("div", {}, startCard(view), encoderCard(view), wordsCard(view)),
    ),
  ];
}

function papersCard(view) {
  return h(
    "section.card",
    {},
    h("h2", {}, "Papers"),
    h(
      "p.soft",
      {},
      "RIS, MEDLINE, BibTeX, EndNote, PubMed XML, CSV, Excel, a list of PMIDs, or a colleague's project. Duplicates are merged.",
    ),
    dropZone(),
    view.following(h("p.ready"), () =>
      state.papers
        ? [
            `The project holds ${count(state.papers, "paper")}. `,
            h("a.button", { href: "#screen" }, "Screen them"),
          ]
        : "The project is empty.",
    ),
  );
}

function startCard(view) {
  const topic = h("textarea", {
    rows: 2,
    maxlength: 2000,
    value: state.topic,
    placeholder: "Trials of stimulants for attention deficit in children",
  });
  const modelButton = (text, model) => button("", text, () => configure({ model }));
  return form(
    "card",
    savedAsTyped(view, { topic }),
    h("h2", {}, "What to start from"),
    h(
      "p.soft",
      {},
      "Known papers, a sentence or a model give the order its first lead. With none, it starts at random.",
    ),
    field("The topic, in a sentence", topic),
    h("div.row.ends", {}, h("button", {}, "Save the topic")),
    view.following(h("div.row.ends"), () =>
      state.model
        ? [h("span.soft", {}, `Saved model: ${state.model}`), modelButton("Remove", "")]
        : [
            h("span.soft", {}, "Or drop a model file here, or take a ready-made one:"),
            state.ready_made.map((name) => modelButton(name, name)),
          ],
    ),
  );
}

function wordsCard(view) {
  const include = h("input", { maxlength: 2000, value: state.words.include.join(", ") });
  const exclude = h("input", { maxlength: 2000, value: state.words.exclude.join(", ") });
  return form(
    "card",
    savedAsTyped(view, { include, exclude }),
    h("h2", {}, "Your own words"),
    h(
      "p.soft",
      {},
      "They are coloured in each paper, and don't change the order. Put commas between them; random* also finds randomised.",
    ),
    field(h("mark.include", {}, "Words for inclusion"), include),
    field(h("mark.exclude", {}, "Words for exclusion"), exclude),
    h("div.row.ends", {}, h("button", {}, "Save the words")),
  );
}

async function configure(changes) {
  await post("settings", changes, { keepalive: true });
  notice("Saved.");
  await refreshState();
}

async function saveTyped() {
  const sent = { ...unsaved };
  if (Object.keys(sent).length) await configure(sent);
  else notice("Saved.");
  for (const name of Object.keys(sent)) if (unsaved[name] === sent[name]) delete unsaved[name];
}

/** Saves what is typed as soon as the reader leaves the field, the screen or the page. */
function savedAsTyped(view, inputs) {
  const leave = () => Object.keys(unsaved).length && act(saveTyped);
  for (const [name, input] of Object.entries(inputs)) {
    input.value = unsaved[name] ?? input.value;
    input.addEventListener("input", () => {
      unsaved[name] = input.value;
    });
    input.addEventListener("change", leave);
  }
  view.onClose(leave);
  view.listen(window, "pagehide", leave);
  return saveTyped;
}
