// Titles and abstracts, one at a time.

import { fill, h, keyHint } from "../dom.js";
import { answersPanel } from "../parts/answers.js";
import { curve, ownFigures, verdict } from "../parts/chart.js";
import { openDeciding } from "../parts/deciding.js";
import { designSelect, hasDesigns } from "../parts/designs.js";
import { encodingLine } from "../parts/encoder.js";
import { abstract, badge, citation, decisionOn, title } from "../parts/paper.js";
import { remarkSuggestions } from "../parts/remarks.js";
import { isTopic, showsWholeReview, topicAt } from "../stages.js";
import { ownKey, refreshState, state } from "../state.js";
import { reopen } from "../view.js";

const HOW = {
  model: "The likeliest unread paper.",
  random: "Drawn at random, until a relevant paper or a description of the topic gives a lead.",
  search: "Opened by you, so the stopping test leaves a first judgement of it out.",
};
const PATIENCE = 2000; // milliseconds
const QUEUES = {
  awaiting: "It awaits your vote.",
  new: "It is new in the latest search round.",
};

export async function openScreen(view) {
  if (!view.argument) await waitForOrder(view);
  const isQueue = !view.argument || view.argument in QUEUES;
  const design = (isQueue && hasDesigns() && sessionStorage[ownKey("design")]) || "";
  const [figures, shading] = [h("div"), shadingSwitch()];
  const update = view.inBackground(async () => {
    const [test] = await Promise.all([view.get("progress"), refreshState()]);
    fill(
      figures,
      ownFigures(test.counts, view.stage),
      curve(test),
      verdict(test),
      test.may_stop && !isTopic(view.stage) && onward(),
      remarkSuggestions(state),
    );
  });
  view.onKeys({ h: () => shading.control.click() });
  return openDeciding(
    view,
    (reply) => article(view, reply, design),
    {
      element: h(
        "aside.card",
        {},
        figures,
        shading,
        isQueue && hasDesigns() && designFilter(design),
      ),
      update,
    },
    design,
  );
}

function designFilter(design) {
  function onchange({ target }) {
    sessionStorage[ownKey("design")] = target.value;
    reopen();
  }
  return h("label", {}, "Study design", designSelect(design, onchange));
}

const onward = () =>
  showsWholeReview() && h("p", {}, h("a", { href: "#overview" }, "See what is next"));

const hasLead = () =>
  state.topic || state.protocol.question || state.model || state.counts.relevant;
const awaitsOrder = ({ paper, chosen, why }) =>
  paper && chosen === "random" && !paper.pilot && !why && hasLead();

// A reviewer's order is learnt when it is first asked for. It is worth a moment, but no more.
async function waitForOrder(view) {
  const end = performance.now() + PATIENCE;
  const awaits = isTopic(view.stage) ? (reply) => !reply.learnt : hasLead() && awaitsOrder;
  while (awaits && performance.now() < end && awaits(await view.get("next")))
    await new Promise((resolve) => setTimeout(resolve, 150));
}

function article(view, reply, design) {
  const whyQueued = QUEUES[view.argument];
  const { paper, chosen, why, preparing, encoding } = reply;
  const topic = topicAt(view.stage);
  const isEarly = topic ? reply.learnt === false && chosen === "random" : awaitsOrder(reply);
  const early = isEarly && "Drawn at random, before the order was learnt.";
  const filtered = design && "It came through your filter, so the stopping test leaves it out.";
  const likeliest = topic && chosen === "model" && `The likeliest paper for ${topic}.`;
  const standing = decisionOn(paper);
  const pilot = !topic && paper.pilot && "It is in the pilot sample, which everybody reads.";
  return h(
    "article.card",
    { "data-number": paper.number },
    h("h1", {}, title(paper)),
    citation(paper, [design]),
    abstract(paper),
    answersPanel(view, paper),
    paper.terms.length > 0 &&
      h("details", {}, h("summary", {}, "Index terms"), h("p.soft", {}, paper.terms.join("; "))),
    h(
      "p.soft",
      {},
      standing === "unread"
        ? filtered || pilot || whyQueued || why || early || likeliest || HOW[chosen]
        : ["Its present state: ", badge(standing, view.stage)],
      topic && onAbstract(paper.earlier?.decision),
      preparing && " The order is still taking in papers.",
    ),
    encoding && h("p.soft", {}, encodingLine(encoding)),
  );
}

const onAbstract = (decision = "unread") =>
  ["unread", "skip"].includes(decision)
    ? " Putting it in a topic also saves it as relevant."
    : [" You have it as ", badge(decision)];

function shadingSwitch() {
  function onchange({ target }) {
    localStorage.unshaded = target.checked ? "" : "yes";
    document.body.classList.toggle("unshaded", !target.checked);
  }
  return h(
    "label",
    {},
    h("input", { type: "checkbox", checked: !localStorage.unshaded, onchange }),
    "Shade words ",
    h("mark.up.d3", {}, "for"),
    " and ",
    h("mark.down.d3", {}, "against"),
    keyHint("H"),
  );
}
