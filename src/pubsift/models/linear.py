"""Logistic regression on TF-IDF words and word pairs, and on averaged word vectors."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pubsift.models.shared.base import Arrays, Evidence, Examples, Floats, Model
from pubsift.models.shared.ngrams import Words
from pubsift.models.shared.settings import Range, Space, setting
from pubsift.progress import Progress
from pubsift.text.table import Table
from pubsift.text.vocabulary import Document

_STATE = ("keys", "idf", "weights", "vector_weights", "offsets")
_AT_ONCE = 512  # documents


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
        from pubsift.models.shared.regression import (
            regression,  # scoring can do without its imports
        )

        progress(0.0)
        self._forget()
        dense = self.dense_features(examples.documents, progress)
        self._choose_ngrams(examples.documents)
        parts = [self._tfidf(words)[0] for words in _batches(examples.documents)]
        ngrams = sparse.vstack(parts, "csr")[:, 1:]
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
        parts = [np.hstack(list(self._averages(words)[0])) for words in _batches(documents)]
        return [(np.concatenate(parts, dtype=np.float64), self.settings.vector_weight)]

    def dense_width(self) -> int:
        return 2 * int(self.vocabulary.codes.shape[1])

    def without_entities(self) -> Self:
        """Give a rougher model, which needs no tagger."""
        model = copy(self)
        model.settings = replace(self.settings, entities=False)
        return model

    def score(self, documents: Sequence[Document]) -> Floats:
        intercept, average = self.offsets[:2]
        parts = [np.zeros(0)]
        for words in _batches(documents):
            means = np.einsum("kbd,kd->b", self._averages(words)[0], self._mean_weights)
            logits = self._tfidf(words)[0] @ self._ngram_weights + means
            parts.append(intercept + logits - average * (words.sizes > 0))
        return np.concatenate(parts)

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        """Share the log-odds, less the intercept, exactly among the words."""
        return [evidence for words in _batches(documents) for evidence in self._evidence(words)]

    def arrays(self) -> Arrays:
        return {name: getattr(self, name) for name in _STATE}

    def restore(self, arrays: Arrays) -> None:
        self._forget()
        for name in _STATE:
            setattr(self, name, arrays[name])
        if not (
            self.keys.shape == self.idf.shape == self.weights.shape
            and self.vector_weights.shape == (self.dense_width(),)
        ):
            raise ValueError("the linear model's weights don't fit its features")

    def _evidence(self, words: Words) -> Iterator[Evidence]:
        intercept, average = self.offsets[:2].tolist()
        values, counts, columns = self._tfidf(words)
        values.data *= self._ngram_weights[values.indices] / counts.data
        each = words.each(values, columns)
        shares, pairs = each[::2].sum(axis=0), each[1::2].sum(axis=0) / 2
        shares += pairs + np.roll(pairs, 1) - average / words.sizes[words.owner]

        _, lengths, counts = self._averages(words)
        rows = self.vocabulary.vector_rows(words.ids)
        every_time, once = self._vector_scores[:, rows] / lengths[:, words.owner]
        shares += every_time + once / np.maximum(words.each(counts, rows[None])[0], 1)
        for own in np.split(shares, words.ends[:-1]):
            yield Evidence(intercept + float(own.sum()), own)

    def _choose_ngrams(self, documents: Sequence[Document]) -> None:
        each = []
        for words in _batches(documents):
            ngrams = np.split(words.ngrams(self.settings.entities), words.ends[:-1], axis=1)
            each += [np.unique(own, return_counts=True)[0] for own in ngrams]
        keys, papers = np.unique((found := np.concatenate(each))[found > 0], return_counts=True)
        commonest = np.argsort(-papers, kind="stable")[: self.settings.max_ngrams]
        kept = np.sort(commonest[papers[commonest] >= self.settings.min_papers])
        self.keys = keys[kept]
        self.idf = (np.log((1 + len(documents)) / (1 + papers[kept])) + 1).astype(np.float16)
        if self.source:  # its n-grams keep their idf, and so the meaning of their weights
            self.keys, first = np.unique(np.append(self.source.keys, self.keys), return_index=True)
            self.idf = np.concatenate([self.source.idf, self.idf])[first]

    def _tfidf(self, words: Words) -> tuple[Any, Any, NDArray[np.int64]]:
        """Give a unit vector for each document, the counts behind it, and each n-gram's column."""
        columns = words.ngrams(self.settings.entities)
        columns[0], columns[1:] = (
            self._word_columns.take(words.ids),
            self._table.columns(columns[1:]),
        )
        counts = words.counts(columns, len(self.keys) + 1)
        values = counts.copy()
        values.data = (1 + np.log(counts.data)) * self._idf.take(counts.indices)
        squares = np.append(0, np.cumsum(np.square(values.data), dtype=np.float64))
        values.data /= np.repeat(np.sqrt(np.diff(squares[values.indptr])), np.diff(values.indptr))
        return values, counts, columns

    def _averages(self, words: Words) -> tuple[NDArray[np.float32], NDArray[np.float32], Any]:
        """Give two sums of word vectors at length 1, their former lengths, and the words' counts.

        One counts a word each time that it stands, the other once.
        """
        vectors = self.vocabulary.vectors
        counts = words.counts(self.vocabulary.vector_rows(words.ids)[None], len(vectors))
        present, again = counts.sign(), counts.copy()
        again.data -= 1
        again.eliminate_zeros()
        once = present @ vectors
        sums = np.stack([once + again @ vectors, once])
        lengths = np.maximum(np.sqrt(np.einsum("kbd,kbd->kb", sums, sums)), 1e-9)
        return sums / lengths[:, :, None], lengths, counts

    @cached_property
    def _table(self) -> Table:
        return Table(self.keys)

    @cached_property
    def _word_columns(self) -> NDArray[np.int32]:
        return self._table.columns(np.arange(len(self.vocabulary))).astype(np.int32)

    @cached_property
    def _idf(self) -> NDArray[np.float32]:
        return np.append(0, self.idf).astype(np.float32)

    @cached_property
    def _ngram_weights(self) -> NDArray[np.float32]:
        return np.append(0, self.weights).astype(np.float32)

    @cached_property
    def _mean_weights(self) -> NDArray[np.float32]:
        return self.vector_weights[: 2 * self.vocabulary.codes.shape[1]].reshape(2, -1)

    @cached_property
    def _vector_scores(self) -> NDArray[np.float32]:
        return self._mean_weights @ self.vocabulary.vectors.T

    def _forget(self) -> None:
        for name, member in vars(Linear).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)


def _batches(documents: Sequence[Document]) -> Iterator[Words]:
    return (Words(documents[at : at + _AT_ONCE]) for at in range(0, len(documents), _AT_ONCE))


def _scales(block: Floats, length: float) -> Floats:
    spread = np.sqrt(block.var(axis=0).sum())
    return np.full(block.shape[1], length / max(spread, 0.05))  # alike papers are not blown up
