"""Logistic regression on TF-IDF words and word pairs, and on averaged word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from pubsift.entities.mentions import word_types
from pubsift.models.base import Arrays, Evidence, Examples, Floats, Model
from pubsift.models.settings import Range, Space, setting
from pubsift.progress import Progress
from pubsift.text.vocabulary import UNKNOWN, Document

# They depend on no label, so the folds of one training share them.
_AVERAGES: "WeakKeyDictionary[Document, Floats]" = WeakKeyDictionary()
_STATE = ("keys", "idf", "weights", "vector_weights", "offsets")
_TYPE_IDS = 2**30  # entity types have the ids after this, which no word reaches


@dataclass(frozen=True)
class LinearSettings:
    c: float = setting(4.0, 1e-4, 1e4)  # the inverse of the L2 penalty
    vector_weight: float = setting(0.5, 0, 100)  # the averages' length, where the n-grams' is 1
    min_papers: int = setting(2, 1, 1000)  # that an n-gram must stand in
    max_ngrams: int = setting(100_000, 0, 10_000_000)
    entities: bool = False  # add the n-grams in which a mention stands as its type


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
    offsets: NDArray[np.float64]  # the intercept, and each dense block's part in an average paper

    def fit(
        self, examples: Examples, held_out: Examples | None, seed: int, progress: Progress
    ) -> None:
        # Imported here, since scoring can do without them.
        from scipy import sparse

        from pubsift.models.regression import regression

        progress(0.0)
        dense = self.dense_features(examples.documents, progress)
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
        centres = [block.mean(axis=0) for block, _ in dense]
        scales = np.concatenate([_scales(block, length) for block, length in dense])
        centred = np.hstack([block for block, _ in dense]) - np.concatenate(centres)
        features = sparse.hstack([ngrams, sparse.csr_matrix(centred * scales)], "csr")

        prior = np.zeros(features.shape[1])
        if self.source:
            prior[np.searchsorted(self.keys, self.source.keys)] = self.source.weights
            prior[len(self.keys) :] = self.source.vector_weights / np.maximum(scales, 1e-9)
        weights, intercept = regression(features, examples.targets, self.settings.c, prior)
        self.weights = weights[: len(self.keys)].astype(np.float32)
        self.vector_weights = (weights[len(self.keys) :] * scales).astype(np.float32)
        blocks = np.split(self.vector_weights, np.cumsum(list(map(len, centres)))[:-1])
        self.offsets = np.array([intercept, *map(np.dot, centres, blocks)])
        progress(1.0)

    def dense_features(
        self, documents: Sequence[Document], progress: Progress
    ) -> list[tuple[Floats, float]]:
        """Give blocks of features, each with the mean length that it is scaled to."""
        return [(np.array(list(map(self._averages, documents))), self.settings.vector_weight)]

    def dense_width(self) -> int:
        return 2 * int(self.vocabulary.codes.shape[1])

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
            and self.vector_weights.shape == (self.dense_width(),)
        ):
            raise ValueError("the linear model's weights don't fit its features")

    def _evidence(self, document: Document) -> Evidence:
        intercept, average = self.offsets[:2].tolist()
        n = len(document.ids)
        columns, values, found, counts, which = self._tfidf(document)
        each = np.zeros(len(found))
        each[found] = (values * self.weights[columns] / counts)[which]
        shares = each.reshape(1 + self.settings.entities, -1).sum(axis=0)  # n words, n - 1 pairs
        vectors, mix = self._vectors(document)
        own = self.vector_weights[: 2 * vectors.shape[1]]
        averaged = (mix * (own.reshape(2, -1) @ vectors.T)).sum(axis=0)
        words = shares[:n] + averaged - average / max(n, 1)
        words[:-1] += shares[n:] / 2
        words[1:] += shares[n:] / 2
        return Evidence(intercept + float(words.sum()), words)

    def _choose_ngrams(self, documents: Sequence[Document]) -> None:
        each = np.concatenate([np.unique(self._ngrams(document)) for document in documents])
        keys, papers = np.unique(each[each >= 0], return_counts=True)
        commonest = np.argsort(-papers, kind="stable")[: self.settings.max_ngrams]
        kept = np.sort(commonest[papers[commonest] >= self.settings.min_papers])
        self.keys = keys[kept]
        self.idf = (np.log((1 + len(documents)) / (1 + papers[kept])) + 1).astype(np.float16)
        if self.source:  # its n-grams keep their idf, and so the meaning of their weights
            self.keys, first = np.unique(np.append(self.source.keys, self.keys), return_index=True)
            self.idf = np.concatenate([self.source.idf, self.idf])[first]

    def _ngrams(self, document: Document) -> NDArray[np.int64]:
        ids = document.ids.astype(np.int64)
        plain = _words_and_pairs(ids)
        if not self.settings.entities:
            return plain
        types = word_types(document).astype(np.int64)
        masked = _words_and_pairs(np.where(types, _TYPE_IDS + types, ids))
        return np.concatenate([plain, np.where(masked == plain, -1, masked)])

    def _tfidf(
        self, document: Document
    ) -> tuple[NDArray[np.intp], Floats, NDArray[np.bool_], NDArray[np.intp], NDArray[np.intp]]:
        """Give the columns and values of a unit vector, and how they came from `_ngrams`.

        The last three say which n-grams are known, how often each column's n-gram stands, and
        which column each known n-gram has.
        """
        ngrams = self._ngrams(document)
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


def _scales(block: Floats, length: float) -> Floats:
    spread = np.sqrt(block.var(axis=0).sum())
    return np.full(block.shape[1], length / max(spread, 0.05))  # alike papers are not blown up


def _words_and_pairs(ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """Give a number for each word, then for each pair. It is -1 with an unknown word in it."""
    known = ids != UNKNOWN
    pairs = np.where(known[:-1] & known[1:], (ids[:-1] << 32) | ids[1:], -1)
    return np.concatenate([np.where(known, ids, -1), pairs])
