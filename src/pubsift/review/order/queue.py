"""Which paper each reviewer reads next. It learns in the background, so that nobody waits."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from pubsift.errors import PubsiftError
from pubsift.record import Record
from pubsift.review.order.features import Features, Float32s
from pubsift.review.order.scorers import Learner, Lesson, random_scores
from pubsift.review.order.start import kept_model
from pubsift.review.store import Store
from pubsift.review.store.judgements import MODEL, RANDOM, SKIP, UNREAD
from pubsift.triage.model import Triage

log = logging.getLogger(__name__)

_GRACE = 0.02  # seconds that a reader waits for an order that is known to be that quick to learn
_WATCH = 2.0  # seconds between looks at what other programs have written
_SCORED_AT_ONCE = 64


@dataclass(frozen=True)
class Order:
    """Papers' numbers, best first. Before anything has been learnt, it has no `lesson`."""

    papers: NDArray[np.int64]
    learner: Learner | None = None
    lesson: Lesson | None = None
    labels: dict[int, int] | None = None  # what it was learnt from, by row
    revision: object = None  # of the papers

    @property
    def chosen(self) -> str:
        return RANDOM if not self.lesson or self.lesson.is_random else MODEL


class Screening:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.saved_model: Triage | None = None
        self.fault = ""  # why the background has stopped learning, if it has
        self._orders: dict[str, Order] = {}
        self._learner: Learner | None = None
        self._rows: dict[int, int] = {}
        self._numbers = np.zeros(0, np.int64)
        self._prior: Float32s | None = None
        self._made_from: dict[str, object] = {}
        self._seconds = _GRACE  # that the last lesson took
        self._thread: threading.Thread | None = None
        self._changed = threading.Condition()
        self._asked: set[str] = set()
        self._busy = self._closing = False
        self._turn = threading.Lock()

    @property
    def is_preparing(self) -> bool:
        """Are there papers that the order has yet to take in?"""
        unscored = self._prior is not None and bool(np.isnan(self._prior).any())
        return unscored or self._made_from.get("learner") != self._sources()

    def in_background(self, reviewer: str) -> None:
        self._thread = threading.Thread(target=self._work, name="pubsift-learner", daemon=True)
        self._thread.start()
        self.learn(reviewer)

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        if self._thread:
            self._thread.join()

    def learn(self, reviewer: str) -> None:
        """Bring a reviewer's order up to date: now, or else soon, if there is a background."""
        if not self._thread:
            with self._turn:
                while self._prepare():
                    pass
                self._teach(reviewer)
            return
        with self._changed:
            self._asked.add(reviewer)
            self._changed.notify_all()
            if self._seconds < _GRACE:
                self._changed.wait_for(lambda: not self._asked and not self._busy, _GRACE)

    def learnt(self, reviewer: str) -> Order:
        return self._orders.get(reviewer) or Order(np.zeros(0, np.int64))

    def order(self, reviewer: str) -> Order:
        """Papers that came after the last lesson stand last, in random order."""
        order, library = self.learnt(reviewer), self._store.library
        if order.revision == library.revision:
            return order
        absent = np.ones(library.records + 1, bool)
        absent[0] = absent[order.papers] = False
        absent[[record for record in self._store.journal.merged if record < len(absent)]] = False
        rest = np.flatnonzero(absent)
        rest = rest[np.argsort(-random_scores(len(rest), self._seed))]
        return Order(np.concatenate([order.papers, rest]), order.learner, order.lesson)

    def queue(self, reviewer: str, order: Order) -> Iterator[int]:
        """Give the unread papers, best first, and then the skipped ones, the oldest skip first."""
        journal = self._store.journal
        for start in range(0, len(order.papers), 1000):
            for paper in order.papers[start : start + 1000].tolist():
                entry = journal.seen_by(reviewer, paper)
                if (not entry or entry.decision == UNREAD) and paper not in journal.merged:
                    yield paper
        yield from (p for p, entry in journal.view(reviewer).items() if entry.decision == SKIP)

    def next(self, reviewer: str, number: int = 1) -> tuple[list[int], str]:
        """Give the next papers, and how they were chosen."""
        self.learn(reviewer)
        order = self.order(reviewer)
        return list(islice(self.queue(reviewer, order), number)), order.chosen

    @property
    def _seed(self) -> int:
        return int(self._store.database.setting("seed"))

    def _sources(self) -> tuple[object, ...]:
        setting = self._store.database.setting
        return (
            self._store.library.revision,
            setting("model_revision"),
            setting("topic", ""),
            self._seed,
        )

    def _work(self) -> None:
        reviewers, more = set[str](), False
        while True:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._asked or self._closing, 0 if more else _WATCH)
                if self._closing:
                    return
                asked, self._asked, self._busy = self._asked, set(), True
            reviewers |= asked
            try:
                learner, more = self._learner, self._prepare()
                for reviewer in asked if learner is self._learner else reviewers:
                    self._teach(reviewer)
                self.fault = ""
            except Exception as error:  # judging goes on, in the last order that was learnt
                more, fault = False, str(error) or type(error).__name__
                if fault != self.fault and not self._closing:
                    trace = not isinstance(error, PubsiftError | MemoryError)
                    log.warning("The order is not being updated: %s", fault, exc_info=trace)
                self.fault = fault

    def _prepare(self) -> bool:
        """Take in what has changed but the judgements, and say whether more is to be done."""
        sources = revision, model, topic, seed = self._sources()
        made, scored = self._made_from, False
        if "model" not in made or made["model"] != model:
            self.saved_model = kept_model(self._store)
        features = self._learner.features if self._learner else None
        if features is None or made["revision"] != revision:
            self._seconds = _GRACE
            features = self._features()
        if made.get("prior") != (revision, model):
            self._prior = self._stored_scores() if self.saved_model else None
        if self.saved_model and self._prior is not None:
            scored = self._score_some(self.saved_model, self._prior, model)
        if scored or made.get("learner") != sources:
            self._learner = Learner(features, int(str(seed)), str(topic), self._prior)
        made |= {"revision": revision, "model": model, "prior": (revision, model)}
        made["learner"] = sources
        return scored

    def _features(self) -> Features:
        numbers = []

        def records() -> Iterator[Record]:
            for number, record in self._store.library:
                if self._closing:
                    raise PubsiftError("the project is being closed")
                numbers.append(number)
                yield record

        features = Features(records())
        self._numbers = np.array(numbers, np.int64)
        self._rows = {number: row for row, number in enumerate(numbers)}
        return features

    def _stored_scores(self) -> Float32s:
        stored = dict(self._store.database.rows("SELECT record, logit FROM model_scores"))
        return np.array([stored.get(number, np.nan) for number in self._rows], np.float32)

    def _score_some(self, model: Triage, prior: Float32s, revision: object) -> bool:
        """Score for about a second, in random order, so that the order gains all along."""
        waiting = np.random.default_rng(0).permutation(np.flatnonzero(np.isnan(prior)))
        done: list[tuple[int, float]] = []
        until, database = time.monotonic() + 1, self._store.database
        while len(rows := waiting[len(done) : len(done) + _SCORED_AT_ONCE]):
            numbers: Sequence[int] = self._numbers[rows].tolist()
            prior[rows] = model.logits(model.encode(list(map(self._store.library.paper, numbers))))
            done += zip(numbers, prior[rows].tolist(), strict=True)
            if time.monotonic() > until:
                break
        if done:
            with database.writing():
                if database.setting("model_revision") == revision:
                    database.many("INSERT OR REPLACE INTO model_scores VALUES (?, ?)", done)
        return bool(done)

    def _teach(self, reviewer: str) -> None:
        learner, old, started = self._learner, self._orders.get(reviewer), time.monotonic()
        assert learner
        labels = {
            self._rows[paper]: label
            for paper, entry in self._store.journal.view(reviewer).items()
            if paper in self._rows and (label := entry.label) is not None
        }
        if not old or old.learner is not learner or old.labels != labels:
            lesson = learner.learn(labels)
            papers = self._numbers[learner.order(lesson)]
            self._orders[reviewer] = Order(
                papers, learner, lesson, labels, self._made_from["revision"]
            )
            self._seconds = time.monotonic() - started
