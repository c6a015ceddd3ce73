// One paper at a time.
import { button, guarded } from "../actions.js";
import { empty, field, fill, h } from "../dom.js";
import { fault, notice } from "../messages.js";
import { curve, figures, verdict } from "../parts/chart.js";
import { judge, undo } from "../parts/judging.js";
import { abstract, badge, citation, NAMES, title } from "../parts/paper.js";
import { ask } from "../server.js";
import { refreshState, state } from "../state.js";

const HOW = {
  model: "The likeliest unread paper.",
  random: "Drawn at random, until a relevant paper or a description of the topic gives a lead.",
  search: "Opened by you, so the stopping test leaves a first judgement of it out.",
};

export async function openScreen(view) {
  const opened = Number(view.argument);
  let paper, chosen;
  const note = h("textarea", { rows: 2 });
  const tags = h("input", { list: "tags", placeholder: "with ; between them" });
  const reason = h("input", { list: "reasons" });
  const save = button("", "Save without deciding", () => decide(null), { hidden: true });
  const shading = h("input", {
    type: "checkbox",
    checked: !localStorage.unshaded,
    onchange: shade,
  });
  const [sheet, progress, suggestions] = [h("div"), h("section.card"), h("div")];
  const key = (letter) => h("kbd", { "aria-hidden": "true" }, letter);
  const draft = () => `draft ${state.project} ${state.reviewer} ${paper.number}`;
  const written = () => ({
    note: note.value,
    tags: tags.value ? [tags.value] : [],
    reason: reason.value,
  });

  function shade() {
    localStorage.unshaded = shading.checked ? "" : "yes";
    document.body.classList.toggle("unshaded", !shading.checked);
  }

  function keepDraft() {
    if (paper) sessionStorage[draft()] = JSON.stringify(written());
    save.hidden = !paper;
  }

  function show(answer, typed) {
    ({ paper, chosen } = answer);
    const kept = typed ?? (paper && JSON.parse(sessionStorage[draft()] ?? "null"));
    const own = kept ?? paper?.judgement;
    [note.value, tags.value, reason.value] = [
      own?.note ?? "",
      own?.tags.join("; ") ?? "",
      own?.reason ?? "",
    ];
    save.hidden = !(kept && (kept.note || kept.tags.length || kept.reason));
    for (const control of [note, tags, reason, ...decisions]) control.disabled = !paper;
    const standing = paper?.judgement?.decision ?? "unread";
    fill(
      sheet,
      paper
        ? h(
            "article.card",
            { "data-number": paper.number },
            h("h1", {}, title(paper)),
            citation(paper),
            abstract(paper),
            paper.terms.length > 0 &&
              h(
                "details",
                {},
                h("summary", {}, "Index terms"),
                h("p.soft", {}, paper.terms.join("; ")),
              ),
            h(
              "p.soft",
              {},
              standing === "unread" ? HOW[chosen] : ["Its present state: ", badge(standing)],
              answer.preparing && " The order is still taking in papers.",
            ),
          )
        : empty(
            "Every paper is judged",
            "Export them under ",
            h("a", { href: "#progress" }, "Progress"),
            ".",
          ),
    );
    if (answer.fault)
      fault(`Judgements are saved, but the order is not being updated: ${answer.fault}`);
    scrollTo(0, 0);
    showProgress().catch((error) => fault(error.message));
  }

  let updating, behind;
  async function showProgress() {
    behind = updating;
    if (behind) return;
    updating = true;
    const [, test] = await Promise.all([refreshState(), ask("progress")]).finally(
      () => (updating = false),
    );
    fill(progress, figures(state), curve(test, 280, 130), verdict(test));
    fill(
      suggestions,
      ["tags", "reasons"].map((id) =>
        h(
          "datalist",
          { id },
          state[id].map((value) => h("option", { value })),
        ),
      ),
    );
    if (behind) await showProgress();
  }

  async function decide(decision) {
    if (!paper) return;
    // What was not touched here is left as it is, since another tab may have written it.
    await judge({ papers: [paper.number], decision, chosen, ...(!save.hidden && written()) });
    sessionStorage.removeItem(draft());
    notice(decision ? `Saved as ${NAMES[decision].toLowerCase()}.` : "Saved.");
    if (!decision) return show({ paper: await ask(`papers/${paper.number}`), chosen });
    if (opened && history.length > 1) return history.back();
    show(await ask("next"));
  }

  async function takeBack() {
    const { paper: undone, entry } = await undo();
    if (undone)
      show({ paper: undone, chosen: entry.chosen === "import" ? "search" : entry.chosen }, entry);
  }

  const decisions = [
    ["relevant", "Relevant", "R"],
    ["irrelevant", "Irrelevant", "I"],
    ["skip", "Skip", "S"],
  ].map(([decision, text, letter]) =>
    button(decision, [text, key(letter)], () => decide(decision), { "aria-keyshortcuts": letter }),
  );
  show(opened ? { paper: await ask(`papers/${opened}`), chosen: "search" } : await ask("next"));
  view.onKeys({
    r: guarded(() => decide("relevant")),
    i: guarded(() => decide("irrelevant")),
    s: guarded(() => decide("skip")),
    u: guarded(takeBack),
    n: () => note.focus(),
    t: () => tags.focus(),
    e: () => reason.focus(),
    h: () => shading.click(),
  });
  return [
    h(
      "div.screen",
      {},
      h(
        "div",
        {},
        sheet,
        h(
          "div.decide",
          {},
          decisions,
          button("", ["Undo", key("U")], takeBack, { "aria-keyshortcuts": "U" }),
        ),
      ),
      h(
        "aside",
        {},
        h(
          "section.card",
          {
            oninput: keepDraft,
            onkeydown: (event) => event.key === "Enter" && event.target.list && event.target.blur(),
          },
          field(["Note", key("N")], note),
          field(["Tags", key("T")], tags),
          field(["Reason to exclude", key("E")], reason),
          suggestions,
          h("p", {}, save),
          h(
            "label",
            {},
            shading,
            "Shade words ",
            h("mark.up.d3", {}, "for"),
            " and ",
            h("mark.down.d3", {}, "against"),
            key("H"),
          ),
        ),
        progress,
      ),
    ),
  ];
}
