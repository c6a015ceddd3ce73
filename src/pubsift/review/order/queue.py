"""Which paper each reviewer reads next. It starts no thread: see `worker.py`."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pubsift.errors import PubsiftError
from pubsift.record import Record
from pubsift.review.entries import MODEL, RANDOM
from pubsift.review.order.embeddings import Embedder
from pubsift.review.order.features import Features, Float32s
from pubsift.review.order.sampling import with_sample
from pubsift.review.order.scorers import Embeddings, Fit, Learner, random_scores
from pubsift.review.sequence import reading_of
from pubsift.review.store import Store
from pubsift.review.store.scores import SAVED_MODEL
from pubsift.triage import modelfile
from pubsift.triage.model import Triage

_SCORED_AT_ONCE = 64


@dataclass(frozen=True)
class Order:
    """Papers' numbers, best first. Before anything has been learnt, it has no `fit`."""

    papers: NDArray[np.int64]
    learner: Learner | None = None
    fit: Fit | None = None
    sampled: frozenset[int] = frozenset()  # the papers that stand in it by chance alone
    learnt_from: object = None
    revision: object = None  # of the papers

    @property
    def chosen(self) -> str:
        return RANDOM if not self.fit or self.fit.is_random else MODEL


def kept_model(store: Store) -> Triage | None:
    """Give the saved model that the project starts from."""
    content = store.scores.model_file()
    return modelfile.from_bytes(content, "the project's model").triages[0] if content else None


class Queue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.saved_model: Triage | None = None
        self._orders: dict[str, Order] = {}
        self.learner: Learner | None = None
        self._rows: dict[int, int] = {}
        self._numbers = np.zeros(0, np.int64)
        self._prior: Float32s | None = None
        self._made_from: dict[str, object] = {}
        self.fit_seconds = math.inf  # that the last fit took
        self._cancelled = threading.Event()
        self.embedder = Embedder(store, self._cancelled)
        self._embeddings: Embeddings | None = None
        self._turn = threading.Lock()

    @property
    def is_preparing(self) -> bool:
        """Are there papers that the order has yet to take in?"""
        unscored = self._prior is not None and bool(np.isnan(self._prior).any())
        return unscored or self._made_from.get("learner") != self._sources()

    def cancel(self) -> None:
        """Make a `prepare` that is under way in another thread give up."""
        self._cancelled.set()

    def learn(self, reviewer: str) -> None:
        """Bring a reviewer's order up to date, however long that takes."""
        with self._turn:
            self.embedder.catch_up()
            while self.prepare():
                pass
            self.fit(reviewer)

    def learnt(self, reviewer: str) -> Order:
        return self._orders.get(reviewer) or Order(np.zeros(0, np.int64))

    def order(self, reviewer: str) -> Order:
        """Papers that came after the last fit stand last, in random order."""
        order, stored = self.learnt(reviewer), self._store.papers
        if order.revision == stored.revision:
            return order
        absent = np.ones(stored.records + 1, bool)
        absent[0] = absent[order.papers] = False
        absent[[record for record in stored.absent() if record < len(absent)]] = False
        rest = np.flatnonzero(absent)
        rest = rest[np.argsort(-random_scores(len(rest), self._seed))]
        return Order(np.concatenate([order.papers, rest]), order.learner, order.fit)

    @property
    def _seed(self) -> int:
        return int(self._store.settings.get("seed"))

    def _sources(self) -> tuple[object, ...]:
        return (
            self._store.papers.revision,
            self._store.scores.model_revision,
            self._store.topic,
            self._seed,
            self.embedder.ready,
        )

    def prepare(self) -> bool:
        """Take in what has changed but the judgements, and say whether more is to be done."""
        sources = revision, model, topic, seed, encoded = self._sources()
        made, scored = self._made_from, False
        if "model" not in made or made["model"] != model:
            self.saved_model = kept_model(self._store)
        features = self.learner.features if self.learner else None
        if features is None or made["revision"] != revision:
            self.fit_seconds = math.inf
            features = self._features()
        if made.get("prior") != (revision, model):
            stored = self._store.scores.of(SAVED_MODEL)
            self._prior = self._by_row(stored) if self.saved_model else None
        if self.saved_model and self._prior is not None:
            scored = self._score_some(self.saved_model, self._prior, model)
        if made.get("embeddings") != (revision, topic, encoded):
            self._embeddings = self.embedder.embeddings(self._rows)
        if scored or made.get("learner") != sources:
            seed, topic = int(str(seed)), str(topic)
            self.learner = Learner(features, seed, topic, self._prior, self._embeddings)
        made |= {"revision": revision, "model": model, "prior": (revision, model)}
        made |= {"embeddings": (revision, topic, encoded), "learner": sources}
        return scored

    def _features(self) -> Features:
        numbers = []

        def records() -> Iterator[Record]:
            for number, record in self._store.papers:
                if self._cancelled.is_set():
                    raise PubsiftError("the project is being closed")
                numbers.append(number)
                yield record

        self._store.papers.unsure()  # so that no request has to work them out
        features = Features(records())
        self._numbers = np.array(numbers, np.int64)
        self._rows = {number: row for row, number in enumerate(numbers)}
        return features

    def _by_row(self, scores: dict[int, float]) -> Float32s:
        return np.array([scores.get(number, np.nan) for number in self._rows], np.float32)

    def _score_some(self, model: Triage, prior: Float32s, revision: object) -> bool:
        """Score for about a second, in random order, so that the order gains all along."""
        waiting = np.random.default_rng(0).permutation(np.flatnonzero(np.isnan(prior)))
        done: list[tuple[int, float]] = []
        until = time.monotonic() + 1
        while len(rows := waiting[len(done) : len(done) + _SCORED_AT_ONCE]):
            numbers: Sequence[int] = self._numbers[rows].tolist()
            prior[rows] = model.logits(model.encode(list(map(self._store.papers.paper, numbers))))
            done += zip(numbers, prior[rows].tolist(), strict=True)
            if time.monotonic() > until:
                break
        if done:
            with self._store.writing():
                if self._store.scores.model_revision == revision:
                    self._store.scores.add(SAVED_MODEL, done)
        return bool(done)

    def fit(self, reviewer: str) -> None:
        """Learn a reviewer's order from their judgements. `prepare` comes first."""
        learner, old, started = self.learner, self._orders.get(reviewer), time.monotonic()
        assert learner
        labels = {
            self._rows[paper]: label
            for paper, entry in self._store.judgements.view(reviewer).items()
            if paper in self._rows and (label := entry.label) is not None
        }
        reading = reading_of(self._store, reviewer)
        learnt_from = labels, reading, self._store.answers.revision
        if old and old.learner is learner and old.learnt_from == learnt_from:
            return
        answers = self._by_row(given) if (given := self._store.answers.scores()) else None
        fit, unsure = learner.learn(labels, answers), self._store.papers.unsure()
        is_unsure = np.isin(self._numbers, np.fromiter(unsure, np.int64, len(unsure)))
        rows, is_sampling = with_sample(learner, fit, labels, is_unsure, reading)
        self._orders[reviewer] = Order(
            papers=self._numbers[rows],
            learner=learner,
            fit=fit,
            sampled=unsure if is_sampling else frozenset(),
            learnt_from=learnt_from,
            revision=self._made_from["revision"],
        )
        self.fit_seconds = time.monotonic() - started
