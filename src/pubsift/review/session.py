"""One reviewer at one stage or topic. The Python API and the page both go through this.

A session shows a reviewer their own judgements and the imported labels, and nobody else's.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

import numpy as np

from pubsift.errors import UsageError
from pubsift.review.asking.worker import Asker
from pubsift.review.consensus import CONFLICT, Outcome
from pubsift.review.designs import Designs
from pubsift.review.entries import (
    ABSTRACT,
    FULL_TEXT,
    IMPORT,
    LIST,
    MODEL,
    NOBODY,
    RANDOM,
    RELEVANT,
    SEARCH,
    STAGES,
    UNREAD,
    Entry,
    decisions_at,
    is_topic,
)
from pubsift.review.judging import Judgement, tidy_tags, undoing
from pubsift.review.offering import Pile
from pubsift.review.order.queue import Order, Queue
from pubsift.review.order.worker import Worker
from pubsift.review.searching import search
from pubsift.review.sequence import reading_of
from pubsift.review.stages import passed, sought
from pubsift.review.stopping import Reading
from pubsift.review.store import Store
from pubsift.review.store.connection import storable
from pubsift.review.team import searched_before
from pubsift.review.ticking import Ticking, Ticks
from pubsift.wording import not_among

_WAYS = (MODEL, RANDOM, LIST, SEARCH)  # in which a reviewer comes to a paper
_PARTS = ("awaiting", "new", "pilot")


class Review:
    """An open project: the store and the queue that all its sessions share."""

    def __init__(self, path: Path, create: bool) -> None:
        self.store = Store(path, create)
        self.queue = Queue(self.store)
        self.designs = Designs(self.store)
        self.worker: Worker | None = None
        self.asker = Asker(self.store, self.queue)
        # See `Session.show_page`.
        self.first_pages: dict[tuple[str, str], tuple[list[int], str]] = {}

    def session(
        self, reviewer: str | None = None, stage: str = ABSTRACT, topic: str | None = None
    ) -> "Session":
        return Session(self, reviewer, stage).at(topic=topic)

    def scored_designs(self) -> Designs:
        """Give them: up to date, or with a worker as far as it has come."""
        self.designs.check_wanted()
        if not self.worker:
            self.designs.catch_up()
        return self.designs

    def learn_in_background(self, reviewer: str | None) -> None:
        self.worker = Worker(self.queue, self.designs)
        self.worker.ask(self.store.reviewer(reviewer))
        self.asker.resume(self.worker)

    def close(self) -> None:
        self.asker.close()
        if self.worker:
            self.worker.close()
        self.store.close()


@dataclass(frozen=True)
class Listing:
    papers: list[int]  # in the reviewer's order
    chosen: str  # how the first of them were
    elsewhere: int  # the search's matches that are in another state


class Session:
    def __init__(self, review: Review, name: str | None, stage: str) -> None:
        if is_topic(stage):
            stage = review.store.topics.find(stage).question
        elif stage not in STAGES:
            raise UsageError(not_among(stage, "stage", STAGES))
        self.review, self.store, self._given = review, review.store, name
        self.reviewer, self.stage = self.store.reviewer(name), stage

    def at(self, stage: str | None = None, topic: str | None = None) -> "Session":
        stage = stage or self.stage
        if topic and stage == FULL_TEXT:
            raise UsageError("A topic's queue has no full-text stage. Give the stage or the topic.")
        stage = self.store.topics.find(topic).question if topic else stage
        return self if stage == self.stage else Session(self.review, self._given, stage)

    @property
    def _ordered_at(self) -> str:
        return ABSTRACT if self.stage == FULL_TEXT else self.stage

    def pile(self) -> Pile:
        return Pile(self.store, self.reviewer, self.stage)

    def order(self) -> Order:
        """Give the reviewer's order: up to date, or with a worker the latest that there is."""
        if self.review.worker:
            self.review.worker.ask(self.reviewer, self._ordered_at)
        else:
            self.review.queue.learn(self.reviewer, self._ordered_at)
        return self.review.queue.order(self.reviewer, self._ordered_at)

    def learnt(self) -> Order:
        """Give the order as it was last learnt."""
        return self.review.queue.learnt(self.reviewer, self._ordered_at)

    def next(self, only: str | None = None, design: str | None = None) -> tuple[int | None, str]:
        """Give the next paper, if there is one, and how it was chosen.

        A filter hides papers that the stopping test would take for unread and no likelier. So what
        comes through one counts as picked.
        """
        if not design:
            self.review.designs.pause()
        order = self._stage_order()
        pile, ranked = self.pile(), map(int, order.papers)
        if only or design:
            wanted = self._part(pile, only) if only else order.papers.tolist()
            if design:
                wanted = set(self.review.scored_designs().passing(design, wanted))
            return next((paper for paper in pile.waiting(ranked) if paper in wanted), None), SEARCH
        paper = next(pile.waiting(ranked), None)
        if self.stage == FULL_TEXT:
            return paper, SEARCH
        return paper, RANDOM if paper in order.sampled or paper in pile.pilot else order.chosen

    def _stage_order(self) -> Order:
        if self.stage != FULL_TEXT:
            return self.order()
        attached = self.store.documents.names()  # these can be read at once
        papers = sorted(sought(self.store), key=lambda paper: paper not in attached)
        return Order(np.array(papers, np.int64))

    def _part(self, pile: Pile, name: str) -> Collection[int]:
        if name == "awaiting":
            return pile.awaiting()
        if name == "new":
            return pile.found_after(searched_before(self.store))
        if name == "pilot":
            return pile.pilot
        raise UsageError(not_among(name, "part of the papers", _PARTS))

    def search(self, text: str) -> set[int]:
        """It also looks in the reviewer's own notes, tags and reasons."""
        return search(self.store.papers, text, self._with_remarks().judgements())

    def _with_remarks(self) -> "Session":
        return self.at(ABSTRACT) if is_topic(self.stage) else self

    def listing(
        self, show: str, text: str, design: str | None = None, sort: str | None = None
    ) -> Listing:
        """`design` keeps the papers that may be of that design, and `sort` puts them first."""
        if show not in (choices := (*decisions_at(self.stage), *_PARTS, "all")):
            raise UsageError(not_among(show, "choice of papers", choices))
        order, pile = self._stage_order(), self.pile()
        ranked = pile.pilot | dict.fromkeys(order.papers.tolist())
        papers = [paper for paper in ranked if paper in pile]
        if design:
            papers = self.review.scored_designs().passing(design, papers)
        if sort:
            papers = self.review.scored_designs().sorted(sort, papers)
        if wanted := text.strip():
            found = self.search(text)
            papers = [paper for paper in papers if paper in found]
        matches = len(papers)
        if show in _PARTS:
            part = self._part(pile, show)
            papers = [paper for paper in papers if paper in part]
        elif show != "all":
            states = pile.states
            papers = [paper for paper in papers if states.get(paper, UNREAD) == show]
        chosen = SEARCH
        if self.stage != FULL_TEXT and show == UNREAD and not (wanted or design or sort):
            chosen = RANDOM if papers and papers[0] in pile.pilot else order.chosen
        return Listing(papers, chosen, matches - len(papers) if wanted else 0)

    def show_page(self, papers: list[int], chosen: str) -> None:
        """Note the page of the list that the reviewer sees, if it is the top of their queue."""
        shown = [] if chosen == SEARCH else papers
        self.review.first_pages[self.reviewer, self.stage] = shown, chosen

    def judgement(self, paper: int) -> Entry | None:
        return self.store.judgements_at(self.stage).seen_by(self.reviewer, paper)

    def judgements(self) -> dict[int, Entry]:
        return self.store.judgements_at(self.stage).view(self.reviewer)

    def ticks(self, paper: int) -> dict[str, int | None]:
        """Give the reviewer's answer for each topic, by its name."""
        at = self.store.judgements_at
        seen = {
            one.name: at(one.question).seen_by(self.reviewer, paper) for one in self.store.topics
        }
        return {name: entry.label if entry else None for name, entry in seen.items()}

    def judge(
        self,
        papers: Sequence[int],
        decision: str | None,
        chosen: str,
        *,
        note: str | None = None,
        tags: Iterable[str] | None = None,
        reason: str | None = None,
        settles: bool = False,
        action: str | None = None,
        relevant: Collection[int] = (),
        topics: Ticks | None = None,
        queue: str | None = None,
    ) -> str:
        """Store one action, and give its name. The same `action` again adds nothing.

        What is None stays as it was. The papers in `relevant` get that decision in any case.
        `queue` is the question whose queue brought the papers, where that is not this one.
        """
        if decision not in (*decisions_at(self.stage), None):
            what = {ABSTRACT: "decision", FULL_TEXT: "decision on a full text"}
            asked = what.get(self.stage, "decision on a topic")
            raise UsageError(not_among(str(decision), asked, decisions_at(self.stage)))
        if chosen not in _WAYS:
            raise UsageError(not_among(chosen, "way to choose a paper", _WAYS))
        if not set(relevant) <= set(papers):
            raise UsageError("The relevant papers must be among the papers that are judged.")
        self.review.designs.pause()
        store, action = self.store, storable(action or uuid4().hex)
        if chosen == SEARCH and not settles and not queue:
            chosen = self._chosen_on_page(papers)
        tidied = None if tags is None else tidy_tags(tags)
        said = Judgement(action, decision, chosen, note, tidied, reason, settles, self.stage)
        with store.writing():
            if self.stage == FULL_TEXT:
                self._check_passed(self._papers(papers))
            author, included = store.authors.writer(self._given), self._papers(relevant)
            ticking = Ticking.of(store, topics, self.at(queue).stage)
            entries = [
                entry
                for paper in self._papers(papers)
                for entry in ticking.entries(
                    store,
                    author,
                    paper,
                    replace(said, decision=RELEVANT) if paper in included else said,
                )
            ]
            store.judgements.append(entries)
            if not store.papers.absent().isdisjoint(map(store.papers.paper_of, papers)):
                store.regroup()  # it was withdrawn while it was being read, and now it stays
        return action

    def undo(self, action: str | None = None, stage: str | None = None) -> list[Entry]:
        """Take back one action, or the reviewer's last at that stage or any. Give its entries.

        Those at that stage come first.
        """
        with self.store.writing():
            judgements, own = self.store.judgements_at(stage or ABSTRACT), (self.reviewer, NOBODY)
            holding = [entry for entry in self.store.holding() if entry.reviewer in own]
            made = (e for e in reversed(holding) if e.reviewer and e.chosen != IMPORT)
            action = action or next((e.action for e in made if stage in (None, e.stage)), None)
            if taken := [entry for entry in holding if entry.action == action]:
                author = self.store.authors.writer(self._given)
                judgements.append(undoing(entry, author) for entry in taken)
                if not self.store.sources.withdrawn_records().isdisjoint(e.record for e in taken):
                    self.store.regroup()
        return sorted(taken, key=lambda entry: entry.stage != stage)

    def conflicts(self) -> list[tuple[int, Outcome]]:
        """Give the open ones, then the outdated settlements, then the others.

        A reviewer who is still reading the pilot sees no votes on its unread papers.
        """
        pile, outcomes = self.pile(), self.store.judgements_at(self.stage).outcomes()
        screened = self._with_remarks().pile()
        unread = set(filter(screened.is_left, screened.pilot))
        hidden = unread if len(unread) < len(screened.pilot) else set()
        listed = [
            (paper, one)
            for paper, one in outcomes.items()
            if (one.state == CONFLICT or one.settlements) and paper in pile and paper not in hidden
        ]
        return sorted(listed, key=lambda c: (c[1].state != CONFLICT, not c[1].is_outdated, c[0]))

    def reading(self) -> Reading:
        """Give what the stopping test counts of the reviewer's judgements."""
        return reading_of(self.store, self.reviewer, self._ordered_at)

    def settle_duplicate(self, a: int, b: int, same: bool) -> None:
        store = self.store
        with store.writing():
            if not same:
                store.duplicates.keep_apart(a, b)
            elif self._were_judged_apart(a, b, STAGES):
                raise UsageError(
                    "One of these was judged relevant and the other irrelevant, so merging "
                    "would hide a judgement. Change one of the two first."
                )
            elif differing := [
                topic for topic in store.topics if self._were_judged_apart(a, b, [topic.question])
            ]:
                raise UsageError(
                    f"One of these was put in the topic {differing[0].name} and the other was not, "
                    "so merging would hide a judgement. Change one of the two first."
                )
            else:
                store.duplicates.join(a, b, f"merged by {self.reviewer}")
            store.regroup()

    def _chosen_on_page(self, papers: Collection[int]) -> str:
        """A page judged whole counts whole in the stopping test, in whatever order it is judged."""
        page, chosen = self.review.first_pages.get((self.reviewer, self.stage), ([], SEARCH))
        if not papers or not set(papers) <= set(page):
            return SEARCH
        above = (paper for paper in page[: max(map(page.index, papers))] if paper not in papers)
        decisions = (entry.decision if (entry := self.judgement(p)) else UNREAD for p in above)
        return LIST if UNREAD in decisions else chosen

    def _check_passed(self, papers: Iterable[int]) -> None:
        judged, passing = self.store.judgements_at(FULL_TEXT), passed(self.store)
        for paper in papers:
            if paper not in passing and not judged.standing_on(paper):
                raise UsageError(
                    f"Paper {paper} has not passed the abstract stage, so its full text can't be "
                    "judged yet. Give its abstract the votes or the settlement that it needs."
                )

    def _papers(self, records: Iterable[int]) -> dict[int, None]:
        return dict.fromkeys(map(self.store.papers.paper_of, records))

    def _were_judged_apart(self, a: int, b: int, stages: Sequence[str]) -> bool:
        """Has one reviewer, or the team, or a file, given these two different labels?"""
        sides = [
            {
                (stage, None if entry.settles else entry.reviewer, entry.label)
                for stage in stages
                for entry in self.store.judgements_at(stage).standing_on(paper)
                if entry.label is not None
            }
            for paper in self._papers([a, b])
        ]
        return len(sides) == 2 and any((*who, 1 - label) in sides[1] for *who, label in sides[0])
