"""Which paper each reviewer reads next, in each queue. It starts no thread: see `worker.py`."""

import math
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pubsift.errors import PubsiftError
from pubsift.record import Record
from pubsift.review.entries import ABSTRACT, MODEL, RANDOM
from pubsift.review.order.embeddings import Embedder
from pubsift.review.order.features import Features, Float32s
from pubsift.review.order.priors import Prior, kept_models
from pubsift.review.order.sampling import with_sample
from pubsift.review.order.scorers import Embeddings, Fit, Learner, random_scores
from pubsift.review.sequence import reading_of
from pubsift.review.store import Store
from pubsift.triage.topics import TopicModels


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


class Queue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._saved: TopicModels | None = None
        self._orders: dict[tuple[str, str], Order] = {}  # by reviewer and question
        self.learner: Learner | None = None
        self._topic_learners: dict[str, Learner] = {}  # by name
        self._rows: dict[int, int] = {}
        self._numbers = np.zeros(0, np.int64)
        self.prior: Prior | None = None
        self._made_from: dict[str, object] = {}
        self.fit_seconds = math.inf  # that the last fit took
        self._cancelled = threading.Event()
        self.embedder = Embedder(store, self._cancelled)
        self._embeddings: Embeddings | None = None
        self.turn = threading.Lock()  # held by whoever prepares or fits

    @property
    def is_preparing(self) -> bool:
        """Are there papers that the order has yet to take in?"""
        unscored = self.prior is not None and not self.prior.is_whole
        return unscored or self._made_from.get("learner") != self._sources()

    def cancel(self) -> None:
        """Make a `prepare` that is under way in another thread give up."""
        self._cancelled.set()

    def learn(self, reviewer: str, stage: str = ABSTRACT) -> None:
        """Bring a reviewer's order up to date, however long that takes."""
        with self.turn:
            self.embedder.catch_up()
            while self.prepare():
                pass
            self.fit(reviewer, stage)

    def learnt(self, reviewer: str, stage: str = ABSTRACT) -> Order:
        return self._orders.get((reviewer, stage)) or Order(np.zeros(0, np.int64))

    def order(self, reviewer: str, stage: str = ABSTRACT) -> Order:
        """Papers that came after the last fit stand last, in random order."""
        order, stored = self.learnt(reviewer, stage), self._store.papers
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

    def prepare(self, keeps: bool = True) -> bool:
        """Take in what has changed but the judgements, and say whether more is to be done.

        `keeps` stores the saved model's scores.
        """
        sources = revision, model, topic, seed, encoded = self._sources()
        made = self._made_from
        if "model" not in made or made["model"] != model:
            self._saved = kept_models(self._store)
        features = self.learner.features if self.learner else None
        if features is None or made["revision"] != revision:
            self.fit_seconds = math.inf
            features = self._features()
        if made.get("prior") != (revision, model):
            self.prior = Prior(self._store, self._saved, self._rows) if self._saved else None
        scored = self.prior.score_some() if self.prior else []
        if self.prior and scored and keeps:
            with self._store.writing():
                if self._store.scores.model_revision == model:
                    self.prior.keep(scored)
        if made.get("embeddings") != (revision, topic, encoded):
            self._embeddings = self.embedder.embeddings(self._rows)
        if scored or made.get("learner") != sources:
            seed, topic = int(str(seed)), str(topic)
            logits = self.prior.of() if self.prior else None
            self.learner = Learner(features, seed, topic, logits, self._embeddings)
            self._topic_learners = {}
        made |= {"revision": revision, "model": model, "prior": (revision, model)}
        made |= {"embeddings": (revision, topic, encoded), "learner": sources}
        return bool(scored)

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

    def _learner_for(self, stage: str) -> Learner:
        """A topic starts from the saved model's topic of its name, or else from that name."""
        assert self.learner
        if stage == ABSTRACT:
            return self.learner
        if (name := self._store.topics.find(stage).name) not in self._topic_learners:
            is_known = self.prior and self.prior.column_of(name) is not None
            lead = "" if is_known else name, self.prior.of(name) if self.prior else None
            self._topic_learners[name] = self.learner.starting_from(*lead)
        return self._topic_learners[name]

    def _by_rows(self, labels: Mapping[int, int | None]) -> dict[int, int]:
        known = ((paper, label) for paper, label in labels.items() if label is not None)
        return {self._rows[paper]: label for paper, label in known if paper in self._rows}

    def _labels(self, reviewer: str, stage: str) -> dict[int, int]:
        view = self._store.judgements_at(stage).view(reviewer)
        return self._by_rows({paper: entry.label for paper, entry in view.items()})

    def _answers(self, stage: str) -> Float32s | None:
        given = self._store.answers.scores() if stage == ABSTRACT else {}
        return self._by_row(given) if given else None

    def scores(self, labels: Mapping[int, int | None], stage: str) -> dict[int, float]:
        """Give each paper's score in the order that these labels teach, unless that is random."""
        fit = self._learner_for(stage).learn(self._by_rows(labels), self._answers(stage))
        return {} if fit.is_random else dict(zip(self._rows, fit.scores.tolist(), strict=True))

    def fit(self, reviewer: str, stage: str = ABSTRACT) -> None:
        """Learn a reviewer's order from their judgements. `prepare` comes first."""
        learner, started = self._learner_for(stage), time.monotonic()
        old, labels = self._orders.get((reviewer, stage)), self._labels(reviewer, stage)
        reading = reading_of(self._store, reviewer, stage)
        learnt_from = labels, reading, self._store.answers.revision
        if old and old.learner is learner and old.learnt_from == learnt_from:
            return
        fit, unsure = learner.learn(labels, self._answers(stage)), self._store.papers.unsure()
        if fit.is_random and self.learner and stage != ABSTRACT:
            # Until a topic has a lead, its papers are best looked for among the relevant ones.
            fit = self.learner.learn(self._labels(reviewer, ABSTRACT))
        is_unsure = np.isin(self._numbers, np.fromiter(unsure, np.int64, len(unsure)))
        rows, is_sampling = with_sample(learner, fit, labels, is_unsure, reading)
        self._orders[reviewer, stage] = Order(
            papers=self._numbers[rows],
            learner=learner,
            fit=fit,
            sampled=unsure if is_sampling else frozenset(),
            learnt_from=learnt_from,
            revision=self._made_from["revision"],
        )
        self.fit_seconds = time.monotonic() - started
