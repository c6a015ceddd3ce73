// The parts of a paper, as every screen shows them.

import { button } from "../actions.js";
import { h } from "../dom.js";
import { ABSTRACT, decisionsAt, isTopic } from "../stages.js";
import { state } from "../state.js";

export const NAMES = {
  relevant: "Relevant",
  maybe: "Maybe",
  irrelevant: "Irrelevant",
  "not retrieved": "Not retrieved",
  skip: "Skipped",
  unread: "Unread",
};
const IN_TOPICS = { relevant: "In the topic", irrelevant: "Not in it", unread: "Not judged" };

export const namesAt = (stage = ABSTRACT) => (isTopic(stage) ? { ...NAMES, ...IN_TOPICS } : NAMES);

function shaded(pieces) {
  return pieces.map(([text, shade, own]) => {
    if (own) return h(`mark.${own}`, {}, text);
    return shade ? h(`mark.${shade > 0 ? "up" : "down"}.d${Math.abs(shade)}`, {}, text) : text;
  });
}

export const title = (paper) => (paper.title ? shaded(paper.shaded.title) : "(no title)");
export const decisionOn = (paper) => paper.judgement?.decision ?? "unread";
export const kindOf = (decision) => decision.replace(" ", "-");
export const badge = (decision, stage) =>
  h(`span.badge.${kindOf(decision)}`, {}, namesAt(stage)[decision]);
export const topicBadges = (names) => names.map((name) => [" ", h("span.badge.topic", {}, name)]);
export const topicsOf = (paper) => Object.keys(paper.topics).filter((name) => paper.topics[name]);

function designBadge(paper, design) {
  const percent = Math.min(Math.max(Math.round(100 * paper.designs[design]), 1), 99);
  const title = "The guess of the ready-made model study-design";
  return h("span.badge.design", { title }, `${state.designs[design]} ${percent}%`);
}

export const outsideLinks = (links) =>
  links.map(({ name, url }) => h("a", { href: url, target: "_blank", rel: "noreferrer" }, name));

/** It shows the likely study designs, and those that are `asked` for however unlikely. */
export function citation(paper, asked = []) {
  const designs = [...new Set([...asked, ...(paper.likely_designs ?? [])])].filter(
    (design) => design in state.designs && design in paper.designs,
  );
  const place = [paper.volume + (paper.issue && `(${paper.issue})`), paper.pages]
    .filter(Boolean)
    .join(":");
  const parts = [paper.authors.join("; "), paper.journal, paper.year, place].filter(Boolean);
  return h(
    "p.soft.links",
    {},
    paper.retracted && h("span.warning", {}, "Retracted"),
    designs.map((design) => designBadge(paper, design)),
    parts.length > 0 && h("span", {}, parts.join(" · ")),
    outsideLinks(Object.entries(paper.links).map(([name, url]) => ({ name, url }))),
  );
}

export function abstract(paper) {
  return paper.lacks_abstract
    ? h("p.warning", {}, "This record has no abstract.")
    : h("p.abstract", {}, paper.shaded ? shaded(paper.shaded.abstract) : paper.abstract);
}

export const folded = (paper, more = {}) =>
  h("details", more, h("summary", {}, "Abstract"), abstract(paper));

export function remarks(entry) {
  const parts = [
    entry?.reason && `Reason: ${entry.reason}`,
    entry?.tags.length && `Tags: ${entry.tags.join("; ")}`,
    entry?.note,
  ];
  return parts.some(Boolean) && h("p.soft.remarks", {}, parts.filter(Boolean).join(" · "));
}

/** Buttons for a row. Pressing the decision that stands takes it away, and the button says so. */
export function choices(stage, standing, decide, secondPress = "Press again to make it unread") {
  const choice = (decision) => {
    const stands = decision === standing;
    const more = { "aria-pressed": String(stands), title: stands && secondPress };
    return button(
      kindOf(decision),
      namesAt(stage)[decision],
      () => decide(stands ? "unread" : decision),
      more,
    );
  };
  return h("div.row", {}, decisionsAt(stage).map(choice));
}
