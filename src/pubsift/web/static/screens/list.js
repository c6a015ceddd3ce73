// Many papers at once, with search. A page's rows stay in place until all of them are judged.

import { act, button } from "../actions.js";
import { count, empty, h, redraw, select, suggestions } from "../dom.js";
import { notice } from "../messages.js";
import { designSelect, hasDesigns, scoringLine } from "../parts/designs.js";
import { withRemarks } from "../parts/drafts.js";
import { judge, undo } from "../parts/judging.js";
import { getPage, pager, searchForm } from "../parts/paging.js";
import {
  badge,
  choices,
  citation,
  decisionOn,
  folded,
  NAMES,
  namesAt,
  remarks,
  title,
  topicBadges,
  topicsOf,
} from "../parts/paper.js";
import { get } from "../server.js";
import {
  ABSTRACT,
  decisionsAt,
  FULL_TEXT,
  isTopic,
  paperAddress,
  showsWholeReview,
  topicAt,
} from "../stages.js";
import { ownKey, state } from "../state.js";
import { reopen } from "../view.js";

// Where the reader is in the list. It outlives the visit, so that opening a paper loses nothing.
let place = {};

export async function openList(view) {
  const { stage } = view;
  if (place.owner !== ownKey(stage)) {
    place = {
      owner: ownKey(stage),
      stage,
      query: { q: "", show: "unread", design: "", sort: "" },
      ticked: new Set(),
      unfolded: new Set(),
      reason: "",
    };
  }
  if (!hasDesigns()) Object.assign(place.query, { design: "", sort: "" });
  const search = h("input", {
    type: "search",
    value: place.query.q,
    placeholder: 'words, "a phrase", OR, NOT, an author, a PMID or a note',
  });
  const filter = select(filtersAt(stage), place.query.show, {
    onchange: () => act(find),
  });
  const design = designSelect(place.query.design, () => act(find));
  const sort = select(ordersAt(stage), place.query.sort, { onchange: () => act(find) });
  const box = h("div");
  const bar = bulkBar(decide);

  async function find() {
    place.query = { q: search.value, show: filter.value, design: design.value, sort: sort.value };
    await load(0);
  }

  async function load(offset) {
    place.page = await getPage(view, "papers", place.query, offset);
    place.papersThen = state.papers;
    place.ticked.clear();
    place.unfolded.clear();
    draw();
  }

  async function refresh(numbers) {
    await reread(place.page, numbers);
    if (rowsLeft().length) return draw();
    await load(place.page.offset);
    scrollTo(0, 0);
  }

  async function decide(page, papers, decision, relevant = []) {
    if (!papers.length) return notice("Select some papers first.");
    const reason = (decision === "irrelevant" && place.reason) || undefined;
    await judge({ stage, papers, decision, relevant, reason, chosen: howChosen(page, papers) });
    const others = `${count(papers.length - relevant.length, "paper")} as ${spoken(decision)}`;
    notice(
      `Saved ${relevant.length ? `${relevant.length} as ${spoken("relevant")}, and ` : ""}${others}.`,
    );
    for (const number of papers) place.ticked.delete(number);
    if (papers.length > 1) bar.clearReason();
    await refresh(papers);
  }

  async function takeBack() {
    const { paper, wasImport } = await undo(stage);
    const numbers = numbersOf(place.page.items);
    if (wasImport) reopen();
    else if (numbers.includes(paper?.number)) await refresh(numbers);
    else await load(place.page.offset);
  }

  function showAll() {
    filter.value = "all";
    return find();
  }

  function draw() {
    const { page, query } = place;
    const undoing = button("", "Undo", takeBack, { "data-repeats": true });
    bar.element.hidden = !page.total;
    const none =
      query.q || query.design ? "None of these matches the search. " : "None is in this state. ";
    redraw(
      box,
      (query.design || query.sort) && aboutDesigns(page, query, () => load(0)),
      page.elsewhere > 0 && hiddenMatches(page, query, showAll),
      page.total ? listing(page, decide, undoing) : empty("No papers", none, undoing),
      pager(page, load, page.items.length - rowsLeft().length),
    );
  }

  const isUnfinished =
    place.opened || place.ticked.size || rowsLeft().length < place.page?.items.length;
  if (isUnfinished && place.papersThen === state.papers) {
    await refresh(numbersOf(place.page.items));
    view.onShown = () => returnTo(box);
  } else {
    await load(0);
  }
  view.onKeys({ "/": () => search.focus(), u: () => act(takeBack) });
  return [
    h("h1", {}, headingAt(stage)),
    searchForm(
      search,
      filter,
      find,
      hasDesigns() && [h("label", {}, "Study design", design), h("label", {}, "Order", sort)],
    ),
    bar.element,
    box,
  ];
}

const spoken = (decision) => namesAt(place.stage)[decision].toLowerCase();

function headingAt(stage) {
  if (stage === FULL_TEXT) return "Papers sought in full";
  return `Papers, the likeliest ${isTopic(stage) ? `for ${topicAt(stage)} ` : ""}first`;
}

function ordersAt(stage) {
  const byDesign = Object.entries(state.designs).map(([name, label]) => [name, `${label} first`]);
  return {
    "": stage === FULL_TEXT ? "Attached first" : "As learnt",
    ...Object.fromEntries(byDesign),
  };
}

function aboutDesigns({ scoring_designs: scoring }, { design }, again) {
  return h(
    "p.soft",
    {},
    design && "The filter is set to keep 95% of this design's papers, so it keeps others too. ",
    place.stage !== FULL_TEXT && "The stopping test leaves out what you judge here. ",
    scoring && [scoringLine(scoring), " ", button("", "Look again", again)],
  );
}

function filtersAt(stage) {
  const names = namesAt(stage);
  const { votes, pilot } = state.protocol;
  const states = [...decisionsAt(stage), "skip"].map((decision) => [decision, names[decision]]);
  const isWholeReview = stage === ABSTRACT && showsWholeReview();
  return {
    unread: names.unread,
    all: "All",
    ...Object.fromEntries(states),
    ...(votes > 1 && { awaiting: "Awaiting your vote" }),
    ...(isWholeReview && { new: "New in the latest search" }),
    ...(isWholeReview && pilot > 0 && { pilot: "In the pilot" }),
  };
}

async function reread(page, numbers) {
  const { stage } = place;
  const fresh = (paper) =>
    numbers.includes(paper.number) ? get(`papers/${paper.number}`, { stage }) : paper;
  page.items = await Promise.all(page.items.map(fresh));
}

const numbersOf = (papers) => papers.map((paper) => paper.number);
const unreadOn = (page) => numbersOf(page.items.filter((paper) => decisionOn(paper) === "unread"));
const ticked = (page) => numbersOf(page.items).filter((number) => place.ticked.has(number));

/** The page's papers that are still in the state that the list shows. */
function rowsLeft() {
  const { show } = place.query;
  const wanted = show in NAMES ? show : "unread";
  const stays = (paper) => ["all", "new", "pilot"].includes(show) || decisionOn(paper) === wanted;
  return place.page?.items.filter(stays) ?? [];
}

// Only the top of the queue, without gaps, was chosen by the model and not by the reader.
function howChosen(page, papers) {
  const unread = unreadOn(page);
  return papers.every((number, i) => number === unread[i]) ? page.chosen : "search";
}

function hiddenMatches({ elsewhere, total }, { show }, showAll) {
  const papers = count(elsewhere, total ? "more paper" : "paper");
  const verb = elsewhere === 1 ? "matches" : "match";
  return h(
    "p",
    {},
    `${papers} ${verb}, but not under “${filtersAt(place.stage)[show]}”. `,
    button("", "Show all matches", showAll),
  );
}

function returnTo(box) {
  if (!place.opened) return;
  const link = box.querySelector(`a[href="${paperAddress(place.stage, place.opened.number)}"]`);
  if (link) scrollTo(0, place.opened.scrollY);
  link?.focus({ preventScroll: true });
  place.opened = null;
}

function bulkBar(decide) {
  const reason = h("input", {
    "aria-label": "Reason to exclude",
    placeholder: "Reason to exclude",
    list: "reasons",
    maxlength: 2000,
    value: place.reason,
  });
  reason.addEventListener("input", () => {
    place.reason = reason.value;
  });
  const mark = (decision) => {
    function onclick() {
      const { page } = place;
      const papers = ticked(page);
      act(() => decide(page, papers, decision));
    }
    return h(`button.${decision}`, { type: "button", onclick }, `Mark ${spoken(decision)}`);
  };
  function clearReason() {
    place.reason = "";
    reason.value = "";
  }
  const element = h(
    "div.card.row.bulk",
    {},
    !isTopic(place.stage) && h("label", {}, reason),
    suggestions("reasons", state.reasons),
    mark("relevant"),
    mark("irrelevant"),
  );
  return { element, clearReason };
}

function listing(page, decide, undoing) {
  const unread = unreadOn(page);
  const unreadTicked = () => unread.filter((number) => place.ticked.has(number));
  const boxes = page.items.map((paper) =>
    h("input", {
      type: "checkbox",
      "aria-label": `Select: ${paper.title}`,
      onchange: (event) => tick([paper], event.target.checked),
    }),
  );
  const all = h("input", {
    type: "checkbox",
    onchange: () => tick(all.checked ? rowsLeft() : page.items, all.checked),
  });
  const finish = h("button", { type: "button", onclick: judgeWhole });

  function judgeWhole() {
    const relevant = unreadTicked();
    act(async () => {
      await reread(page, unread); // another tab, or a press just before, may have judged some
      const papers = unreadOn(page);
      await decide(
        page,
        papers,
        "irrelevant",
        relevant.filter((number) => papers.includes(number)),
      );
    });
  }

  function tick(papers, isTicked) {
    for (const { number } of papers) {
      if (isTicked) place.ticked.add(number);
      else place.ticked.delete(number);
    }
    drawTicks();
  }

  function drawTicks() {
    for (const [i, paper] of page.items.entries())
      boxes[i].checked = place.ticked.has(paper.number);
    all.checked = rowsLeft().every((paper) => place.ticked.has(paper.number));
    const kept = unreadTicked().length;
    finish.textContent = kept
      ? `Mark the ${kept} ticked ${spoken("relevant")}, and the other ${unread.length - kept} ${spoken("irrelevant")}`
      : `Mark the ${unread.length} unread here ${spoken("irrelevant")}`;
  }

  drawTicks();
  const left = rowsLeft().length;
  const selectAll =
    left < page.items.length
      ? `Select the other ${left}`
      : `Select the ${left} shown, of ${count(page.total, "paper")}`;
  return h(
    "section.card.listing",
    {},
    h("div.row", {}, h("label.grow", {}, all, selectAll), undoing),
    h(
      "ul.items",
      {},
      page.items.map((paper, i) =>
        row(paper, boxes[i], (decision) => decide(page, [paper.number], decision)),
      ),
    ),
    place.stage !== FULL_TEXT && place.query.show === "unread" && h("div.row", {}, finish),
  );
}

function row(paper, checkbox, decide) {
  function onclick() {
    place.opened = { number: paper.number, scrollY };
  }
  function ontoggle({ target }) {
    if (target.open) place.unfolded.add(paper.number);
    else place.unfolded.delete(paper.number);
  }
  return h(
    "li",
    {},
    checkbox,
    h(
      "div.grow",
      {},
      h(
        "h2",
        {},
        h("a", { href: paperAddress(place.stage, paper.number), onclick }, title(paper)),
        " ",
        decisionOn(paper) === "skip" && badge("skip"),
        topicBadges(topicsOf(paper)),
      ),
      citation(paper, [place.query.design, place.query.sort]),
      remarks(withRemarks(place.stage, paper)),
      folded(paper, { open: place.unfolded.has(paper.number), ontoggle }),
    ),
    choices(place.stage, decisionOn(paper), decide),
  );
}
