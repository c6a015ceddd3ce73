"""Logistic regression on TF-IDF words and word pairs, and on averaged word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from pubsift.models.base import Arrays, Evidence, Examples, Floats, Model
from pubsift.models.settings import Range, Space, setting
from pubsift.progress import Progress
from pubsift.text.vocabulary import UNKNOWN, Document

# They depend on no label, so the folds of one training share them.
_AVERAGES: "WeakKeyDictionary[Document, Floats]" = WeakKeyDictionary()
_STATE = ("keys", "idf", "weights", "vector_weights", "offsets")


@dataclass(frozen=True)
class LinearSettings:
    c: float = setting(4.0, 1e-4, 1e4)  # the inverse of the L2 penalty
    vector_weight: float = setting(0.5, 0, 100)  # the averages' length, where the n-grams' is 1
    min_papers: int = setting(2, 1, 1000)  # that an n-gram must stand in
    max_ngrams: int = setting(100_000, 0, 10_000_000)


class Linear(Model[LinearSettings]):
    name = "linear"
    presets: ClassVar = {"default": LinearSettings()}
    is_network = False
    cost = 1
    space: ClassVar[Space] = {
        "c": Range(0.1, 100, log=True),
        "vector_weight": Range(0.05, 2, log=True),
        "min_papers": [1, 2, 3, 5],
    }

    keys: NDArray[np.int64]  # the n-grams, sorted
    idf: NDArray[np.float16]
    weights: NDArray[np.float32]
    vector_weights: NDArray[np.float32]
    offsets: NDArray[np.float64]  # the intercept, and the vector part of an average paper

    def fit(
        self, examples: Examples, held_out: Examples | None, seed: int, progress: Progress
    ) -> None:
        # Imported here, since scoring needs none of them and they take a second to load.
        from scipy import sparse
        from sklearn.linear_model import LogisticRegression
        from threadpoolctl import threadpool_limits

        progress(0.0)
        self._choose_ngrams(examples.documents)
        rows = [self._tfidf(document)[:2] for document in examples.documents]
        ngrams = sparse.csr_matrix(
            (
                np.concatenate([values for _, values in rows]),
                np.concatenate([columns for columns, _ in rows]),
                np.cumsum([0, *(len(columns) for columns, _ in rows)]),
            ),
            shape=(len(rows), len(self.keys)),
        )
        averages = np.array([self._averages(document) for document in examples.documents])
        centre = averages.mean(axis=0)
        spread = np.sqrt(np.square(averages - centre).sum(axis=1).mean())
        scale = self.settings.vector_weight / max(spread, 0.05)  # alike papers are not blown up
        features = sparse.hstack([ngrams, sparse.csr_matrix((averages - centre) * scale)], "csr")

        progress(0.5)
        regression = LogisticRegression(
            C=self.settings.c, class_weight="balanced", tol=1e-6, max_iter=1000
        )
        with threadpool_limits(1, "blas"):  # on vectors this short, threads only get in the way
            regression.fit(features, examples.labels)
        weights = regression.coef_[0].astype(np.float32)
        self.weights = weights[: len(self.keys)]
        self.vector_weights = weights[len(self.keys) :] * np.float32(scale)
        self.offsets = np.array([regression.intercept_[0], centre @ self.vector_weights])
        progress(1.0)

    def score(self, documents: Sequence[Document]) -> Floats:
        return np.array([evidence.logit for evidence in self.weigh_words(documents)])

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        """Share the log-odds, less the intercept, exactly among the words."""
        return [self._evidence(document) for document in documents]

    def arrays(self) -> Arrays:
        return {name: getattr(self, name) for name in _STATE}

    def restore(self, arrays: Arrays) -> None:
        for name in _STATE:
            setattr(self, name, arrays[name])
        if not (
            self.keys.shape == self.idf.shape == self.weights.shape
            and self.vector_weights.shape == (2 * self.vocabulary.codes.shape[1],)
        ):
            raise ValueError("the linear model's weights don't fit its features")

    def _evidence(self, document: Document) -> Evidence:
        intercept, average = self.offsets.tolist()
        n = len(document.ids)
        columns, values, found, counts, which = self._tfidf(document)
        shares = np.zeros(len(found))  # n words, then n - 1 pairs
        shares[found] = (values * self.weights[columns] / counts)[which]
        vectors, mix = self._vectors(document)
        averaged = (mix * (self.vector_weights.reshape(2, -1) @ vectors.T)).sum(axis=0)
        words = shares[:n] + averaged - average / max(n, 1)
        words[:-1] += shares[n:] / 2
        words[1:] += shares[n:] / 2
        return Evidence(intercept + float(words.sum()), words)

    def _choose_ngrams(self, documents: Sequence[Document]) -> None:
        each = np.concatenate([np.unique(_ngrams(document)) for document in documents])
        keys, papers = np.unique(each[each >= 0], return_counts=True)
        commonest = np.argsort(-papers, kind="stable")[: self.settings.max_ngrams]
        kept = np.sort(commonest[papers[commonest] >= self.settings.min_papers])
        self.keys = keys[kept]
        self.idf = (np.log((1 + len(documents)) / (1 + papers[kept])) + 1).astype(np.float16)

    def _tfidf(
        self, document: Document
    ) -> tuple[NDArray[np.intp], Floats, NDArray[np.bool_], NDArray[np.intp], NDArray[np.intp]]:
        """Give the columns and values of a unit vector, and how they came from `_ngrams`.

        The last three say which n-grams are known, how often each column's n-gram stands, and
        which column each known n-gram has.
        """
        ngrams = _ngrams(document)
        places = np.searchsorted(self.keys, ngrams)
        found = places < len(self.keys)
        found[found] = self.keys[places[found]] == ngrams[found]
        columns, which, counts = np.unique(places[found], return_inverse=True, return_counts=True)
        values = (1 + np.log(counts)) * self.idf[columns]
        return columns, values / (np.linalg.norm(values) or 1.0), found, counts, which

    def _averages(self, document: Document) -> Floats:
        if document not in _AVERAGES:
            vectors, mix = self._vectors(document)
            _AVERAGES[document] = (mix @ vectors).ravel()
        return _AVERAGES[document]

    def _vectors(self, document: Document) -> tuple[NDArray[np.float32], Floats]:
        """Give the words' vectors, and two rows of weights that average them to length 1.

        One counts a word each time that it stands, the other once.
        """
        rows = self.vocabulary.vector_rows(document.ids)
        _, which, counts = np.unique(rows, return_inverse=True, return_counts=True)
        vectors, mix = (
            self.vocabulary.vectors[rows],
            np.stack([np.ones(len(rows)), 1 / counts[which]]),
        )
        return vectors, mix / np.maximum(np.linalg.norm(mix @ vectors, axis=1, keepdims=True), 1e-9)


def _ngrams(document: Document) -> NDArray[np.int64]:
    """Give a number for each word, then for each pair. It is -1 with an unknown word in it."""
    ids = document.ids.astype(np.int64)
    known = ids != UNKNOWN
    pairs = np.where(known[:-1] & known[1:], (ids[:-1] << 32) | ids[1:], -1)
    return np.concatenate([np.where(known, ids, -1), pairs])
