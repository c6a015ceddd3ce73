// Files, what the order starts from, the reader's own words, and who is screening.
import { button, guarded } from "../actions.js";
import { count, field, fill, h, select } from "../dom.js";
import { notice } from "../messages.js";
import { ask, send } from "../server.js";
import { refreshState, state } from "../state.js";

const log = h("div", { "aria-live": "polite" });
const kind = select(
  {
    papers: "Papers to screen, with any labels",
    relevant: "Known relevant papers",
    irrelevant: "Known irrelevant papers",
  },
  "papers",
);
const columns = Object.fromEntries(
  ["title", "abstract", "label"].map((name) => [`${name}_column`, h("input")]),
);

export async function upload(files) {
  const options = {
    kind: kind.value,
    ...Object.fromEntries(Object.entries(columns).map(([name, input]) => [name, input.value])),
  };
  for (const file of files) {
    const line = log.appendChild(h("p", {}, `${file.name}: reading…`));
    try {
      line.textContent = (
        await ask("files", { name: file.name, ...options }, { method: "PUT", body: file })
      ).message;
    } catch (error) {
      line.textContent = error.message;
      line.className = "warning";
    }
  }
  kind.value = "papers"; // so that the next drop labels nothing by mistake
  await refreshState();
}

export function openSetup(view) {
  const picker = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange: guarded(async () => {
      await upload([...picker.files]);
      picker.value = "";
    }),
  });
  const topic = h("textarea", {
    rows: 2,
    value: state.topic,
    placeholder: "Trials of stimulants for attention deficit in children",
  });
  const words = Object.fromEntries(
    ["include", "exclude"].map((name) => [
      name,
      h("input", { value: state.words[name].join(", ") }),
    ]),
  );
  const name = h("input", {
    value: state.reviewer,
    list: "reviewers",
    required: true,
    maxlength: 100,
  });
  const [ready, model] = [h("p"), h("div.row.ends")];
  const saving = (changes) => async () => {
    await send("settings", changes());
    await refreshState();
    notice("Saved.");
  };
  const form = (onsubmit, title, help, ...controls) =>
    h(
      "form.card",
      { onsubmit: guarded(onsubmit) },
      h("h2", {}, title),
      h("p.soft", {}, help),
      controls,
    );
  const submit = (text) => h("div.row.ends", {}, h("button", {}, text));

  function draw() {
    fill(
      ready,
      state.papers
        ? [
            `The project holds ${count(state.papers, "paper")}. `,
            h("a.button", { href: "#screen" }, "Screen them"),
          ]
        : "The project is empty.",
    );
    fill(
      model,
      state.model
        ? [
            h("span.soft", {}, `Saved model: ${state.model}`),
            button(
              "",
              "Remove",
              saving(() => ({ model: "" })),
            ),
          ]
        : [
            h("span.soft", {}, "Or drop a model file here, or take a ready-made one:"),
            state.ready_made.map((one) =>
              button(
                "",
                one,
                saving(() => ({ model: one })),
              ),
            ),
          ],
    );
  }

  draw();
  view.onState(draw);
  return [
    h("h1", {}, "Set-up"),
    h(
      "div.columns",
      {},
      h(
        "section.card",
        {},
        h("h2", {}, "Papers"),
        h(
          "p.soft",
          {},
          "RIS, MEDLINE, BibTeX, EndNote, PubMed XML, CSV, Excel, a list of PMIDs, or a colleague's project. Duplicates are merged.",
        ),
        field("The next files are", kind),
        h(
          "div.drop",
          {},
          h("p", {}, "Drop files anywhere on this page, or"),
          button("", "Choose files", () => picker.click()),
          picker,
        ),
        h(
          "details",
          {},
          h("summary", {}, "If a table's columns have unusual names"),
          Object.entries(columns).map(([key, input]) =>
            field(`Column of the ${key.split("_")[0]}s`, input),
          ),
        ),
        log,
        ready,
      ),
      h(
        "div",
        {},
        form(
          saving(() => ({ topic: topic.value })),
          "What to start from",
          "Known papers, a sentence or a model give the order its first lead. With none, it starts at random.",
          field("The topic, in a sentence", topic),
          submit("Save the topic"),
          model,
        ),
        form(
          saving(() => ({ include: words.include.value, exclude: words.exclude.value })),
          "Your own words",
          "They are coloured in each paper, and don't change the order. Put commas between them; random* also finds randomised.",
          field(h("mark.include", {}, "Words for inclusion"), words.include),
          field(h("mark.exclude", {}, "Words for exclusion"), words.exclude),
          submit("Save the words"),
        ),
        form(
          () => location.assign(`/?${new URLSearchParams({ reviewer: name.value })}#screen`),
          "Who is screening",
          "Each reviewer has an order of their own, and sees others' judgements only under Conflicts and in exports.",
          field("Name", name),
          h(
            "datalist",
            { id: "reviewers" },
            state.reviewers.map((value) => h("option", { value })),
          ),
          submit("Screen under this name"),
        ),
      ),
    ),
  ];
}
