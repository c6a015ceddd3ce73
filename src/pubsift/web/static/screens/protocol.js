// The review's protocol, and the record of its changes.

import { act, form } from "../actions.js";
import { field, fill, h, moment, select } from "../dom.js";
import { savedAsTyped, saveSettings } from "../parts/typed.js";
import { state } from "../state.js";

const VOTES = {
  "": "One decides, and everybody is offered every paper",
  1: "One, and then nobody else is offered the paper",
  2: "Two",
  3: "Three",
};

export async function openProtocol(view) {
  const changes = h("section.card");
  const drawChanges = async () => fill(changes, changesOf(await view.get("protocol")));
  await drawChanges();
  view.onState(view.inBackground(drawChanges));
  return [
    h("h1", {}, "Protocol"),
    h("div.columns", {}, h("div", {}, criteriaCard(view)), h("div", {}, teamCard(view), changes)),
  ];
}

function parse(name, text) {
  if (name === "pilot") return Number(text);
  return name === "question" ? text : text.split("\n").filter((line) => line.trim());
}

function criteriaCard(view) {
  const { question, include, exclude, reasons } = state.protocol;
  const box = (rows, value, placeholder) => h("textarea", { rows, value, placeholder });
  const lines = (texts, example) => box(Math.max(4, texts.length + 2), texts.join("\n"), example);
  const inputs = {
    question: box(3, question, "Do stimulants help children with attention deficit?"),
    include: lines(include, "Children under 18\nA randomised trial"),
    exclude: lines(exclude, "A study of animals"),
    reasons: lines(reasons, "Wrong population\nWrong design"),
  };
  return form(
    "card",
    savedAsTyped(view, "protocol", inputs, parse),
    h("h2", {}, "What the review looks for"),
    h("p.soft", {}, "It stands beside each paper, and gives the order its first lead."),
    field("The question", inputs.question),
    field("Criteria for, one to a line", inputs.include),
    field("Criteria against, one to a line", inputs.exclude),
    field("Reasons to exclude, one to a line. The keys 1 to 9 give them", inputs.reasons),
    h("div.row.ends", {}, h("button", {}, "Save the protocol")),
  );
}

function teamCard(view) {
  const standing = () => String(state.protocol.votes ?? "");
  const votes = select({ [standing()]: standing(), ...VOTES }, standing(), { onchange });
  votes.prepend(votes.querySelector("[value='']")); // an object lists its numbers first
  const pilot = h("input", { type: "number", min: 0, value: state.protocol.pilot });

  function onchange() {
    const wanted = Number(votes.value) || null;
    act(() =>
      saveSettings("protocol", { votes: wanted }).finally(() => {
        votes.value = standing();
      }),
    );
  }

  return h(
    "section.card",
    {},
    h("h2", {}, "How the team reads"),
    field("Votes that a paper needs", votes),
    h("p.soft", {}, "This holds for abstracts and full texts. Everybody votes blind."),
    form(
      "row.ends",
      savedAsTyped(view, "protocol", { pilot }, parse),
      field("Papers in the pilot", pilot),
      h("button", {}, "Draw the pilot"),
    ),
    h(
      "p.soft",
      {},
      "Everybody reads this random sample first, and the overview gives its kappa. With 0 there is none.",
    ),
  );
}

function changesOf({ history, toml }) {
  const href = `data:application/toml;charset=utf-8,${encodeURIComponent(toml)}`;
  return [
    h("h2", {}, "Changes"),
    history.length
      ? h("p.soft", {}, h("a", { href, download: "protocol.toml" }, "Download the protocol"))
      : h("p.soft", {}, "Each change is kept on record. You can also drop a protocol.toml here."),
    history.map(({ at, reviewer, text }) =>
      h("p", {}, text, " ", h("span.soft", {}, [reviewer, moment(at)].filter(Boolean).join(", "))),
    ),
  ];
}
