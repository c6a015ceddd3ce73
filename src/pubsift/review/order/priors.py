"""The saved model that a project starts from, and its log-odds for the papers."""

import time

import numpy as np

from pubsift.review.entries import ABSTRACT, TOPIC
from pubsift.review.order.features import Float32s
from pubsift.review.store import Store
from pubsift.review.store.scores import SAVED_MODEL
from pubsift.triage import modelfile
from pubsift.triage.model import Triage
from pubsift.triage.topics import TopicModels

_SCORED_AT_ONCE = 64


def kept_models(store: Store) -> TopicModels | None:
    content = store.scores.model_file()
    return modelfile.from_bytes(content, "the project's model") if content else None


class Prior:
    """`logits` is [rows, the model's topics], with NaN for the papers that are yet to be scored."""

    def __init__(self, store: Store, models: TopicModels, rows: dict[int, int]) -> None:
        self._store, self.models, self._rows, self.papers = store, models, rows, list(rows)
        self._questions = [TOPIC + name for name in models.names] or [ABSTRACT]
        self.logits = np.empty((len(rows), len(self._questions)), np.float32)
        for column, question in enumerate(self._questions):
            stored = store.scores.of(SAVED_MODEL, question)
            self.logits[:, column] = [stored.get(paper, np.nan) for paper in rows]

    @property
    def is_whole(self) -> bool:
        return not np.isnan(self.logits).any()

    def column_of(self, topic: str) -> int | None:
        names = [name.casefold() for name in self.models.names]
        return names.index(topic.casefold()) if topic.casefold() in names else None

    def of(self, topic: str = "") -> Float32s:
        """Give the log-odds of the model's topic of this name, or else the highest."""
        column = self.column_of(topic)
        return self.logits.max(axis=1) if column is None else self.logits[:, column]

    def model_for(self, paper: int, topic: str = "") -> Triage:
        """Give the model whose score `of` gives for this paper."""
        column = self.column_of(topic)
        if column is None:
            column = int(self.logits[self._rows[paper]].argmax()) if paper in self._rows else 0
        return self.models.triages[column]

    def score_some(self) -> list[int]:
        """Score for about a second, in random order, so that the order gains all along."""
        unscored = np.flatnonzero(np.isnan(self.logits).any(axis=1))
        waiting, done = np.random.default_rng(0).permutation(unscored), list[int]()
        until = time.monotonic() + 1
        while rows := waiting[len(done) : len(done) + _SCORED_AT_ONCE].tolist():
            records = [self._store.papers.paper(self.papers[row]) for row in rows]
            self.logits[rows] = self.models.logits(self.models.encode(records))
            done += rows
            if time.monotonic() > until:
                break
        return done

    def keep(self, rows: list[int]) -> None:
        papers = [self.papers[row] for row in rows]
        for question, column in zip(self._questions, self.logits[rows].T.tolist(), strict=True):
            self._store.scores.add(SAVED_MODEL, zip(papers, column, strict=True), question)
