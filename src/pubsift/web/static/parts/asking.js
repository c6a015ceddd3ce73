// The set-up of a language model that reads the criteria, and how far it has got.

import { act, button, form } from "../actions.js";
import { count, field, h, number, redrawIfChanged } from "../dom.js";
import { notice } from "../messages.js";
import { post, remove } from "../server.js";
import { refreshState } from "../state.js";

export async function askingCard(view) {
  let shown = await view.get("asking");
  let changes = 0;
  const url = h("input", { required: true, placeholder: "http://localhost:11434/v1" });
  const model = h("input", { required: true, placeholder: "llama3.1:8b" });
  const limit = h("input", { type: "number", min: 1, placeholder: "All" });
  const seesFirst = h("input", { type: "checkbox", checked: shown.sees_first, onchange: prefer });
  const [controls, report] = [h("div.row.ends"), h("div")];
  [url.value, model.value] = [shown.url, shown.model];

  function draw(reply) {
    shown = reply;
    redrawIfChanged(
      controls,
      h("button", {}, "Start"),
      reply.is_on && button("", "Pause", () => change(post("asking/pause", {}))),
      reply.model && button("", "Remove the model", () => change(remove("asking"))),
    );
    redrawIfChanged(report, progress(reply));
  }

  async function change(call) {
    const reply = await call;
    changes += 1;
    draw(reply);
    await refreshState();
    return reply;
  }

  async function start() {
    const given = { url: url.value, model: model.value, limit: Number(limit.value) || null };
    let agreed = "";
    do {
      agreed = (await change(post("asking", { ...given, agreed }))).notice;
      if (agreed && !confirm(`${agreed}\n\nSend it?`)) return notice("Nothing was sent.");
    } while (agreed);
  }

  function prefer() {
    const wanted = seesFirst.checked;
    act(async () => {
      try {
        await change(post("asking/preference", { sees_first: wanted }));
        notice("Saved.");
      } finally {
        seesFirst.checked = shown.sees_first;
      }
    });
  }

  view.repeat(1500, async () => {
    if (!shown.is_on) return;
    const before = changes;
    const reply = await view.get("asking");
    if (before === changes) draw(reply);
  });
  draw(shown);
  return form(
    "card.asking",
    start,
    h("h2", {}, "A language model"),
    h(
      "p.soft",
      {},
      "It answers the protocol's criteria for each paper while you read, and never votes. Name any OpenAI-compatible server. If that needs a key, start pubsift with it in PUBSIFT_LLM_KEY.",
    ),
    !shown.has_criteria && h("p", {}, h("a", { href: "#protocol" }, "Write the criteria first")),
    field("The server's address", url),
    h("div.row.ends", {}, field("The model's name", model), field("Papers to ask about", limit)),
    controls,
    report,
    h("label", {}, seesFirst, "Show me its answers before I judge. Such votes are marked."),
  );
}

function progress({ model, is_on, is_busy, answered, papers, failures, fault, ...texts }) {
  if (!model) return null;
  const doing = is_busy ? "Asking." : is_on ? "Waiting for new papers." : "Not running.";
  const files = count(texts.full_texts, "full text");
  const fullTexts = texts.full_texts ? ` and ${number(texts.full_texts_answered)} of ${files}` : "";
  return [
    h(
      "p.soft",
      {},
      `${doing} It has answered ${number(answered)} of ${count(papers, "abstract")}${fullTexts}. `,
      failures,
      is_busy && h("progress", { max: papers, value: answered, "aria-label": "Papers answered" }),
    ),
    fault && h("p.warning", {}, fault),
  ];
}
