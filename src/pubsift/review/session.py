"""One reviewer at work on a project. The Python API and the page both go through this.

A session shows a reviewer their own judgements and the imported labels, and nobody else's.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pubsift.errors import UsageError
from pubsift.record import Record
from pubsift.review.entries import DECISIONS, LABELS, NOBODY, SEARCH, SKIP, UNREAD, Entry
from pubsift.review.order import highlights
from pubsift.review.order.highlights import Piece
from pubsift.review.order.queue import Order, Queue
from pubsift.review.order.worker import Worker
from pubsift.review.status import sequence, stopping_for
from pubsift.review.stopping import Stopping
from pubsift.review.store import Store
from pubsift.wording import not_among


class Review:
    """An open project: the store and the queue that all its sessions share."""

    def __init__(self, path: Path, create: bool) -> None:
        self.store = Store(path, create)
        self.queue = Queue(self.store)
        self.worker: Worker | None = None

    def session(self, reviewer: str | None = None) -> "Session":
        return Session(self, self.store.reviewer(reviewer))

    def learn_in_background(self, reviewer: str | None) -> None:
        self.worker = Worker(self.queue)
        self.worker.ask(self.store.reviewer(reviewer))

    def close(self) -> None:
        if self.worker:
            self.worker.close()
        self.store.close()


@dataclass(frozen=True)
class Listing:
    papers: list[int]  # in the reviewer's order
    chosen: str  # how the first of them were


@dataclass(frozen=True)
class Past:
    """An entry of the history, and what has become of it."""

    paper: int
    entry: Entry
    undone: bool
    stands: bool


class Session:
    def __init__(self, review: Review, reviewer: str) -> None:
        self.review, self.store, self.reviewer = review, review.store, reviewer

    def order(self) -> Order:
        """Give the reviewer's order: up to date, or with a worker the latest that there is."""
        if self.review.worker:
            self.review.worker.ask(self.reviewer)
        else:
            self.review.queue.learn(self.reviewer)
        return self.review.queue.order(self.reviewer)

    def next(self) -> tuple[int | None, str]:
        """Give the next paper, if there is one, and how it was chosen."""
        order = self.order()
        return next(self.review.queue.waiting(self.reviewer, order), None), order.chosen

    def listing(self, show: str, text: str) -> Listing:
        """A search also looks in the reviewer's own remarks."""
        if show not in (*DECISIONS, "all"):
            raise UsageError(not_among(show, "choice of papers", (*DECISIONS, "all")))
        order, view, absent = self.order(), self.judgements(), self.store.papers.absent()
        papers = [paper for paper in order.papers.tolist() if paper not in absent]
        if wanted := text.strip().casefold():
            found = self.store.papers.search(text)
            found |= {
                paper
                for paper, entry in view.items()
                if wanted in " ".join([entry.note, entry.reason, *entry.tags]).casefold()
            }
            papers = [paper for paper in papers if paper in found]
        if show != "all":
            papers = [p for p in papers if (view[p].decision if p in view else UNREAD) == show]
        return Listing(papers, order.chosen if show == UNREAD and not wanted else SEARCH)

    def judgement(self, paper: int) -> Entry | None:
        return self.store.judgements.seen_by(self.reviewer, paper)

    def judgements(self) -> dict[int, Entry]:
        return self.store.judgements.view(self.reviewer)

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
    ) -> str:
        return self.store.judgements.judge(
            papers,
            decision,
            self.reviewer,
            chosen,
            note=note,
            tags=tags,
            reason=reason,
            settles=settles,
            action=action,
        )

    def undo(self, action: str | None = None) -> list[Entry]:
        """Take back one action, or the reviewer's last, and give its entries."""
        return self.store.judgements.undo(self.reviewer, action)

    def history(self, offset: int, size: int) -> tuple[list[Past], int]:
        """Give some of the reviewer's entries, the newest first, and the number of all."""
        judgements, own = self.store.judgements, (self.reviewer, NOBODY)
        entries = [e for e in judgements.entries if e.reviewer in own and not e.undoes]
        page = []
        for entry in islice(reversed(entries), offset, offset + size):
            paper = judgements.paper_of(entry)
            now = judgements.settled.get(paper) if entry.settles else self.judgement(paper)
            page.append(Past(paper, entry, entry.uid in judgements.undone, now is entry))
        return page, len(entries)

    def counts(self) -> dict[str, int]:
        tally = Counter(entry.decision for entry in self.judgements().values())
        tally[UNREAD] = len(self.store.papers) - sum(tally[name] for name in (*LABELS, SKIP))
        return {decision: tally[decision] for decision in DECISIONS}

    def progress(self) -> tuple[Stopping, list[int]]:
        """Give the stopping test's result, and the places at which relevant papers were found."""
        labels, _ = sequence(self.store, self.reviewer)
        found_at = [place for place, label in enumerate(labels, start=1) if label]
        return stopping_for(self.store, self.reviewer), found_at

    def settle_duplicate(self, a: int, b: int, same: bool) -> None:
        if same:
            self.store.merge(a, b, self.reviewer)
        else:
            self.store.papers.keep_apart(a, b)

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
