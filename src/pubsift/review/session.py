"""One reviewer at one stage of a project. The Python API and the page both go through this.

A session shows a reviewer their own judgements and the imported labels, and nobody else's.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from uuid import uuid4

import numpy as np

from pubsift.errors import UsageError
from pubsift.record import Record
from pubsift.review.asking.worker import Asker
from pubsift.review.consensus import CONFLICT, Outcome
from pubsift.review.entries import (
    ABSTRACT,
    DECISIONS,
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
)
from pubsift.review.judging import Judgement, entry_for, tidy_tags, undoing
from pubsift.review.offering import Pile
from pubsift.review.order import highlights
from pubsift.review.order.highlights import Piece
from pubsift.review.order.queue import Order, Queue
from pubsift.review.order.worker import Worker
from pubsift.review.searching import search
from pubsift.review.sequence import reading_of
from pubsift.review.stages import passed, sought
from pubsift.review.stopping import Reading
from pubsift.review.store import Store
from pubsift.review.store.connection import storable
from pubsift.review.team import searched_before
from pubsift.wording import not_among

_WAYS = (MODEL, RANDOM, LIST, SEARCH)  # in which a reviewer comes to a paper
_PARTS = ("awaiting", "new", "pilot")


class Review:
    """An open project: the store and the queue that all its sessions share."""

    def __init__(self, path: Path, create: bool) -> None:
        self.store = Store(path, create)
        self.queue = Queue(self.store)
        self.worker: Worker | None = None
        self.asker = Asker(self.store, self.queue)
        self.first_pages: dict[str, tuple[list[int], str]] = {}  # see `Session.show_page`

    def session(self, reviewer: str | None = None, stage: str = ABSTRACT) -> "Session":
        return Session(self, reviewer, stage)

    def learn_in_background(self, reviewer: str | None) -> None:
        self.worker = Worker(self.queue)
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


@dataclass(frozen=True)
class Past:
    """An entry of the history, and what has become of it."""

    paper: int
    entry: Entry
    undone: bool
    stands: bool


class Session:
    def __init__(self, review: Review, name: str | None, stage: str) -> None:
        if stage not in STAGES:
            raise UsageError(not_among(stage, "stage", STAGES))
        self.review, self.store, self._given = review, review.store, name
        self.reviewer, self.stage = self.store.reviewer(name), stage

    def at(self, stage: str) -> "Session":
        return Session(self.review, self._given, stage)

    def pile(self) -> Pile:
        return Pile(self.store, self.reviewer, self.stage)

    def order(self) -> Order:
        """Give the reviewer's order: up to date, or with a worker the latest that there is."""
        if self.review.worker:
            self.review.worker.ask(self.reviewer)
        else:
            self.review.queue.learn(self.reviewer)
        return self.review.queue.order(self.reviewer)

    def next(self, only: str | None = None) -> tuple[int | None, str]:
        """Give the next paper, if there is one, and how it was chosen."""
        order = self._stage_order()
        pile, ranked = self.pile(), map(int, order.papers)
        if only:
            wanted = self._part(pile, only)
            return next((paper for paper in pile.waiting(ranked) if paper in wanted), None), SEARCH
        paper = next(pile.waiting(ranked), None)
        if self.stage == FULL_TEXT:
            return paper, SEARCH
        return paper, RANDOM if paper in order.sampled or paper in pile.pilot else order.chosen

    def _stage_order(self) -> Order:
        if self.stage == ABSTRACT:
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
        return search(self.store.papers, text, self.judgements())

    def listing(self, show: str, text: str) -> Listing:
        if show not in (choices := (*DECISIONS[self.stage], *_PARTS, "all")):
            raise UsageError(not_among(show, "choice of papers", choices))
        order, pile = self._stage_order(), self.pile()
        ranked = pile.pilot | dict.fromkeys(order.papers.tolist())
        papers = [paper for paper in ranked if paper in pile]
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
        if (self.stage, show, wanted) == (ABSTRACT, UNREAD, ""):
            chosen = RANDOM if papers and papers[0] in pile.pilot else order.chosen
        return Listing(papers, chosen, matches - len(papers) if wanted else 0)

    def show_page(self, papers: list[int], chosen: str) -> None:
        """Note the page of the list that the reviewer sees, if it is the top of their queue."""
        if self.stage == ABSTRACT:
            self.review.first_pages[self.reviewer] = ([] if chosen == SEARCH else papers), chosen

    def judgement(self, paper: int) -> Entry | None:
        return self.store.judgements_at(self.stage).seen_by(self.reviewer, paper)

    def judgements(self) -> dict[int, Entry]:
        return self.store.judgements_at(self.stage).view(self.reviewer)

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
    ) -> str:
        """Store one action, and give its name. The same `action` again adds nothing.

        What is None stays as it was. The papers in `relevant` get that decision in any case.
        """
        if decision not in (*DECISIONS[self.stage], None):
            what = "decision" if self.stage == ABSTRACT else "decision on a full text"
            raise UsageError(not_among(str(decision), what, DECISIONS[self.stage]))
        if chosen not in _WAYS:
            raise UsageError(not_among(chosen, "way to choose a paper", _WAYS))
        if not set(relevant) <= set(papers):
            raise UsageError("The relevant papers must be among the papers that are judged.")
        store, action = self.store, storable(action or uuid4().hex)
        if chosen == SEARCH and not settles and self.stage == ABSTRACT:
            chosen = self._chosen_on_page(papers)
        tidied = None if tags is None else tidy_tags(tags)
        said = Judgement(action, decision, chosen, note, tidied, reason, settles, self.stage)
        with store.writing():
            if self.stage == FULL_TEXT:
                self._check_passed(self._papers(papers))
            author, included = store.authors.writer(self._given), self._papers(relevant)
            entries = [
                entry_for(
                    store,
                    author,
                    paper,
                    replace(said, decision=RELEVANT) if paper in included else said,
                )
                for paper in self._papers(papers)
            ]
            store.judgements.append(entries)
            if not store.papers.absent().isdisjoint(map(store.papers.paper_of, papers)):
                store.regroup()  # it was withdrawn while it was being read, and now it stays
        return action

    def undo(self, action: str | None = None, stage: str | None = None) -> list[Entry]:
        """Take back one action, or the reviewer's last at that stage or any. Give its entries."""
        with self.store.writing():
            judgements, own = self.store.judgements_at(stage or ABSTRACT), (self.reviewer, NOBODY)
            holding = [entry for entry in self.store.holding() if entry.reviewer in own]
            if stage and not action:
                holding = [entry for entry in holding if entry.stage == stage]
            made = (e.action for e in reversed(holding) if e.reviewer and e.chosen != IMPORT)
            action = action or next(made, None)
            if taken := [entry for entry in holding if entry.action == action]:
                author = self.store.authors.writer(self._given)
                judgements.append(undoing(entry, author) for entry in taken)
                if not self.store.sources.withdrawn_records().isdisjoint(e.record for e in taken):
                    self.store.regroup()
        return taken

    def history(self, offset: int, size: int) -> tuple[list[Past], int]:
        """Give some of the reviewer's entries, the newest first, and the number of all."""
        page, own = [], (self.reviewer, NOBODY)
        with self.store.reading():
            judgements = self.store.judgements_at(self.stage)
            entries = [e for e in judgements.entries if e.reviewer in own and not e.undoes]
            for entry in islice(reversed(entries), offset, offset + size):
                paper = judgements.paper_of(entry)
                stands = entry in judgements.standing_on(paper)
                if not entry.reviewer and (seen := judgements.seen_by(self.reviewer, paper)):
                    stands &= not seen.reviewer
                page.append(Past(paper, entry, entry.uid in judgements.undone, stands))
        return page, len(entries)

    def conflicts(self) -> list[tuple[int, Outcome]]:
        """Give the open ones, then the outdated settlements, then the others.

        A reviewer who is still reading the pilot sees no votes on its unread papers.
        """
        pile, outcomes = self.pile(), self.store.judgements_at(self.stage).outcomes()
        unread = set(filter(pile.is_left, pile.pilot))
        hidden = unread if len(unread) < len(pile.pilot) else set()
        listed = [
            (paper, one)
            for paper, one in outcomes.items()
            if (one.state == CONFLICT or one.settlements) and paper in pile and paper not in hidden
        ]
        return sorted(listed, key=lambda c: (c[1].state != CONFLICT, not c[1].is_outdated, c[0]))

    def reading(self) -> Reading:
        """Give what the stopping test counts of the reviewer's judgements."""
        return reading_of(self.store, self.reviewer)

    def settle_duplicate(self, a: int, b: int, same: bool) -> None:
        store = self.store
        with store.writing():
            if not same:
                store.duplicates.keep_apart(a, b)
            elif self._were_judged_apart(a, b):
                raise UsageError(
                    "One of these was judged relevant and the other irrelevant, so merging "
                    "would hide a judgement. Change one of the two first."
                )
            else:
                store.duplicates.join(a, b, f"merged by {self.reviewer}")
            store.regroup()

    def shade(self, record: Record) -> tuple[list[Piece], list[Piece]]:
        """Cut the title and the abstract into pieces, each with its shade."""
        queue, words = self.review.queue, self.words
        telling = highlights.telling_words(record, queue.learnt(self.reviewer), queue.saved_model)
        return highlights.pieces(record, telling, words["include"], words["exclude"])

    @property
    def words(self) -> dict[str, list[str]]:
        """The reviewer's own words for inclusion and exclusion."""
        none: dict[str, list[str]] = {"include": [], "exclude": []}
        return dict(self.store.settings.get(f"words of {self.reviewer}", none))

    def set_words(self, include: str | None, exclude: str | None) -> None:
        given = {"include": include, "exclude": exclude}
        lists = {k: highlights.word_list(text) for k, text in given.items() if text is not None}
        if lists:
            self.store.settings.set(f"words of {self.reviewer}", self.words | lists)

    def _chosen_on_page(self, papers: Collection[int]) -> str:
        """A page judged whole counts whole in the stopping test, in whatever order it is judged."""
        page, chosen = self.review.first_pages.get(self.reviewer, ([], SEARCH))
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

    def _were_judged_apart(self, a: int, b: int) -> bool:
        """Has one reviewer, or the team, or a file, given these two different labels?"""
        sides = [
            {
                (stage, None if entry.settles else entry.reviewer, entry.label)
                for stage in STAGES
                for entry in self.store.judgements_at(stage).standing_on(paper)
                if entry.label is not None
            }
            for paper in self._papers([a, b])
        ]
        return len(sides) == 2 and any((*who, 1 - label) in sides[1] for *who, label in sides[0])
