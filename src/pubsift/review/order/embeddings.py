"""Keeps a project's sentence vectors in step with its papers, its topic and its encoder."""

import logging
import threading

import numpy as np

from pubsift.record import Record
from pubsift.review.order.encoder import AT_ONCE, SentenceEncoder
from pubsift.review.order.scorers import Embeddings
from pubsift.review.store import Store

log = logging.getLogger(__name__)

Wanted = tuple[str, int, str]  # the encoder, the papers' revision and the topic

_ENOUGH = 0.9  # of the papers; with fewer, those that have a vector would stand out for it


class _OutdatedError(Exception):
    """What is being encoded is wanted no more."""


class Embedder:
    def __init__(self, store: Store, cancelled: threading.Event) -> None:
        self._store, self._cancelled = store, cancelled
        self._finished: Wanted | None = None  # the last that it did, or failed at
        self._fault = ""
        self._done = self._passes = 0

    @property
    def progress(self) -> tuple[int, int] | None:
        """The papers that have a vector, and all of them, while there is work left."""
        if not (wanted := self._wanted())[0] or wanted == self._finished:
            return None
        total = len(self._store.papers)
        return min(self._done, total), total

    @property
    def ready(self) -> tuple[str, int]:
        """It changes whenever `embeddings` has something new to give."""
        name = self._wanted()[0]
        return name, self._passes if name else 0

    @property
    def fault(self) -> str:
        return self._fault if self._wanted() == self._finished else ""

    def catch_up(self) -> None:
        """Encode what lacks a vector. If the encoder fails, the order does without it."""
        if (wanted := self._wanted()) == self._finished:
            return
        try:
            if wanted[0]:
                self._encode_missing(wanted)
            self._fault = ""
        except _OutdatedError:
            return
        except Exception as error:  # each architecture has faults of its own
            self._fault = f"The order does without its encoder. {error}"
            log.warning("%s", self._fault)
        self._passes += 1
        self._finished, self._done = wanted, 0

    def embeddings(self, rows: dict[int, int]) -> Embeddings | None:
        """Give the stored vectors, each paper's in its row."""
        if not (name := self._wanted()[0]):
            return None
        papers, found = None, 0
        for paper, content in self._store.scores.vectors(name):
            vector = np.frombuffer(content, "<f2")
            if papers is None:
                papers = np.zeros((len(rows), len(vector)), np.float32)
            if paper in rows and len(vector) == papers.shape[1]:
                papers[rows[paper]] = vector
                found += 1
        if papers is None or found < _ENOUGH * len(rows):
            return None
        topic = self._topic_vector()
        return Embeddings(papers, np.array(topic, np.float32) if topic else None)

    def _wanted(self) -> Wanted:
        setting = self._store.settings.get
        return setting("encoder", ""), self._store.papers.revision, self._store.topic

    def _topic_vector(self) -> list[float]:
        name, _, topic = self._wanted()
        stored = self._store.settings.get("topic_vector", {})
        return stored["vector"] if stored.get("of") == [name, topic] else []

    def _encode_missing(self, wanted: Wanted) -> None:
        store, (name, _, topic) = self._store, wanted

        def check() -> None:
            if self._cancelled.is_set() or self._wanted() != wanted:
                raise _OutdatedError

        have = store.papers.absent() | {paper for paper, _ in store.scores.vectors(name)}
        missing = [paper for paper in range(1, store.papers.records + 1) if paper not in have]
        self._done = len(store.papers) - len(missing)
        needs_topic = bool(topic) and not self._topic_vector()
        if not missing and not needs_topic:
            return
        with SentenceEncoder(name) as encoder:
            if needs_topic:
                vector = encoder.encode([Record(title=topic)], check)[0]
                store.settings.set("topic_vector", {"of": [name, topic], "vector": vector.tolist()})
            for start in range(0, len(missing), AT_ONCE):
                papers = missing[start : start + AT_ONCE]
                vectors = encoder.encode(list(map(store.papers.paper, papers)), check)
                contents = (vector.astype("<f2").tobytes() for vector in vectors)
                with store.writing():
                    check()
                    store.scores.add_vectors(name, zip(papers, contents, strict=True))
                self._done += len(papers)
        store.scores.keep_only_vectors(name)
