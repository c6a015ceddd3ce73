// A project's topics: setting them, choosing one's queue, and how far each has come.

import { act, button, form } from "../actions.js";
import { field, h, number, select } from "../dom.js";
import { ABSTRACT, chooseQueue, isTopic } from "../stages.js";
import { state } from "../state.js";
import { reopen } from "../view.js";
import { saveSettings } from "./typed.js";

function takeQueue(stage) {
  chooseQueue(stage);
  reopen();
}

/** A button that turns the open screen to the topic of this name. */
export const topicButton = (name, text = name) =>
  button("link", text, () => takeQueue(state.topics.find((one) => one.name === name)?.stage));

export function queueBar({ stage }) {
  if (!state.topics.length) return null;
  const topics = state.topics.map((topic) => [topic.stage, `Topic: ${topic.name}`]);
  const onchange = ({ target }) => takeQueue(target.value);
  const choices = { [ABSTRACT]: "All papers", ...Object.fromEntries(topics) };
  return h(
    isTopic(stage) ? "div.queue.of-topic" : "div.queue",
    {},
    h("label", {}, "Queue", select(choices, stage, { onchange })),
    isTopic(stage) && h("span.soft", {}, "Order, answers and progress are this topic's own."),
  );
}

export function topicsCard(view) {
  const change = (changes) => saveSettings("topics", changes);
  const names = h("input", { maxlength: 10000, placeholder: "interactions; expression; disease" });

  async function add() {
    const typed = names.value;
    await change({ add: [typed] });
    if (names.value === typed) names.value = "";
  }

  function row({ name, stage }) {
    const rename = () =>
      act(() =>
        change({ rename: { [stage]: input.value } }).catch((error) => {
          input.value = name;
          throw error;
        }),
      );
    const input = h("input", { "aria-label": `Name of ${name}`, maxlength: 200, value: name });
    input.addEventListener("change", rename);
    return h(
      "div.row.ends",
      {},
      h("label.grow", {}, input),
      button("", "Remove", () => change({ remove: [stage] }), { "aria-label": `Remove ${name}` }),
    );
  }

  function offers() {
    const own = state.topics.map(({ name }) => name.toLowerCase());
    const lacking = state.model_topics.filter((name) => !own.includes(name.toLowerCase()));
    return [
      lacking.length > 0 &&
        h(
          "div.row.ends",
          {},
          h("span.soft.grow", {}, `The saved model has topics: ${lacking.join("; ")}.`),
          button("", "Take them over", () => change({ add: lacking })),
        ),
      state.removed_topics.map((name) =>
        h(
          "div.row.ends",
          {},
          h("span.soft.grow", {}, `${name} is removed, and keeps its judgements.`),
          button("", "Put back", () => change({ add: [name] }), {
            "aria-label": `Put back ${name}`,
          }),
        ),
      ),
    ];
  }

  return h(
    "section.card",
    {},
    h("h2", {}, "Topics"),
    h(
      "p.soft",
      {},
      "Kinds of relevant paper, such as data types. You tick them while you screen, and each gets a queue of its own.",
    ),
    view.following(h("div"), () => state.topics.map(row)),
    form("row.ends", add, field("New topics, with ; between them", names), h("button", {}, "Add")),
    view.following(h("div"), offers),
  );
}

export async function topicsProgress(view) {
  if (!state.topics.length) return null;
  const { items } = await view.get("topics");
  const columns = Object.entries({
    included: "In it",
    excluded: "Not in it",
    conflicts: "Conflicts",
    awaiting_vote: "Awaiting",
    unread: "Not judged",
  }).filter(([key]) => !["conflicts", "awaiting_vote"].includes(key) || items.some((t) => t[key]));
  const row = (topic) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, topicButton(topic.name)),
      columns.map(([key]) => h("td", {}, number(topic[key]))),
      h("td", {}, topic.may_stop ? h("span.badge.relevant", {}, "Can stop") : number(topic.more)),
    );
  const headings = ["Topic", ...columns.map(([, text]) => text), "Still to read"];
  return h(
    "section.card",
    {},
    h("h2", {}, "Topics"),
    h(
      "table.topics",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          headings.map((text) => h("th", { scope: "col" }, text)),
        ),
      ),
      h("tbody", {}, items.map(row)),
    ),
    h(
      "p.soft",
      {},
      "The counts are the team's. “Still to read” is the least that you must read in a topic's own queue before its test lets you stop.",
    ),
  );
}
