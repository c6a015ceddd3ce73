// The forms that ask for a reader's name, and that change or join names.

import { button, form } from "../actions.js";
import { field, fill, h, number, options, suggestions } from "../dom.js";
import { notice } from "../messages.js";
import { readAs } from "../reader.js";
import { post } from "../server.js";
import { state } from "../state.js";
import { reopen } from "../view.js";

const nameInput = (more) =>
  h("input", { list: "readers", required: true, pattern: ".*\\S.*", maxlength: 100, ...more });
export const readerSuggestions = () =>
  suggestions(
    "readers",
    state.readers.map((reader) => reader.name),
  );
const withTally = ({ name, judged }) => `${name} (${number(judged)} judged)`;

async function rename(old, name) {
  const isSame = (other) => other.toLowerCase() === name.trim().toLowerCase();
  const joins = state.readers.find((reader) => reader.name !== old && isSame(reader.name));
  const question = `Are ${old} and ${joins?.name} one person? All their judgements and notes will be kept under one name. This can't be undone.`;
  if (joins && !confirm(question)) return false;
  notice((await post("reviewers", { old, new: name })).message);
  return true;
}

export function readerQuestion() {
  const name = nameInput({ "aria-label": "Your name", placeholder: "or type your name" });
  const unnamed = state.readers.find((reader) => reader.name === state.usual);
  const mine = h("input", { type: "checkbox" });

  async function answer(given) {
    await readAs(given);
    reopen();
  }

  async function answerWithNewName() {
    if (!mine.checked || (await rename(state.usual, name.value))) await answer(name.value);
  }

  const known = state.readers.length
    ? state.readers.map((reader) => button("", withTally(reader), () => answer(reader.name)))
    : button("", `Go on as ${state.usual}`, () => answer(state.usual));
  return form(
    "card.question",
    answerWithNewName,
    h(
      "div.row",
      {},
      h("h2", {}, "Who is reading?"),
      known,
      h("label.grow", {}, name),
      h("button", {}, "Start"),
    ),
    unnamed &&
      h("label", {}, mine, `The papers judged as ${unnamed.name} are mine: give them this name`),
    readerSuggestions(),
  );
}

export function namesCard(view) {
  const name = nameInput({ value: state.reviewer });
  const [old, renamed, known] = [h("select"), nameInput(), h("div")];

  async function screenAs() {
    await readAs(name.value);
    location.hash = "screen";
  }

  async function change() {
    if (!(await rename(old.value, renamed.value))) return;
    await readAs(old.value === state.reviewer ? renamed.value : state.reviewer);
    name.value = state.reviewer;
    renamed.value = "";
  }

  const changing = h(
    "details",
    {},
    h("summary", {}, "Change or join names"),
    form(
      "",
      change,
      h(
        "p.soft",
        {},
        "The judgements and notes go with the name. To join two names of one person, change one into the other.",
      ),
      h(
        "div.row.ends",
        {},
        field("Reader", old),
        field("Is to be called", renamed),
        h("button", {}, "Change"),
      ),
    ),
  );

  function draw() {
    const readers = Object.fromEntries(
      state.readers.map((reader) => [reader.name, withTally(reader)]),
    );
    fill(old, options(readers, old.value || state.reviewer));
    fill(known, readerSuggestions());
    changing.hidden = !state.readers.length;
  }

  draw();
  view.onState(draw);
  if (view.argument === "names") view.onShown = () => name.focus();
  return h(
    "section.card",
    {},
    h("h2", {}, "Who is reading"),
    h(
      "p.soft",
      {},
      "Each reviewer has an order of their own, and sees others' judgements only under Conflicts and in exports. This browser remembers the name.",
    ),
    form("row.ends", screenAs, field("Name", name), h("button", {}, "Screen under this name")),
    changing,
    known,
  );
}
