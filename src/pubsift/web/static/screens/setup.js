// Files, what the order starts from, the reader's own words, and who is reading.

import { act, button, form } from "../actions.js";
import { count, field, h } from "../dom.js";
import { notice } from "../messages.js";
import { askingCard } from "../parts/asking.js";
import { designsCard } from "../parts/designs.js";
import { encoderCard } from "../parts/encoder.js";
import { dropZone, importsCard } from "../parts/files.js";
import { lastStepIsImport, undo } from "../parts/judging.js";
import { namesCard } from "../parts/names.js";
import { topicsCard } from "../parts/topics.js";
import { savedAsTyped, saveSettings } from "../parts/typed.js";
import { showsWholeReview } from "../stages.js";
import { state } from "../state.js";

export async function openSetup(view) {
  const [imports, asking] = await Promise.all([importsCard(view), askingCard(view)]);
  view.onKeys({
    u: () =>
      act(() => (lastStepIsImport() ? undo(view.stage) : notice("There is no file to take back."))),
  });
  return [
    h("h1", {}, "Set-up"),
    h(
      "div.columns",
      {},
      h("div", {}, papersCard(view), imports, topicsCard(view), namesCard(view), designsCard(view)),
      h("div", {}, startCard(view), encoderCard(view), wordsCard(view), asking),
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
    showsWholeReview() &&
      h(
        "p.soft",
        {},
        h("a", { href: "#sources" }, "Record each search's database, date and strategy"),
      ),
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
  const modelButton = (text, model) => button("", text, () => saveSettings("settings", { model }));
  return form(
    "card",
    savedAsTyped(view, "settings", { topic }),
    h("h2", {}, "What to start from"),
    h(
      "p.soft",
      {},
      "Known papers, a sentence or a model give the order its first lead. With none, it starts at random.",
    ),
    field("The topic, in a sentence", topic),
    h(
      "div.row.ends",
      {},
      h("button", {}, "Save the topic"),
      h("a.soft", { href: "#protocol" }, "Or write a protocol"),
    ),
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
    savedAsTyped(view, "settings", { include, exclude }),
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
