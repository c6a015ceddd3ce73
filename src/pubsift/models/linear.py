"""Logistic regression on words, their parts and pairs, the title, word vectors and fields."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pubsift.models.shared.base import Arrays, Evidence, Examples, Floats, Model
from pubsift.models.shared.field_model import FieldModel
from pubsift.models.shared.ngrams import Words
from pubsift.models.shared.settings import Range, Space, setting
from pubsift.progress import Progress
from pubsift.text.table import Table
from pubsift.text.vocabulary import Document

if TYPE_CHECKING:  # scoring can do without the imports that fitting needs
    from pubsift.models.shared.linear_features import LinearFeatures

_STATE = ("keys", "idf", "weights", "title_weights", "vector_weights", "offsets")
_AT_ONCE = 512  # documents


@dataclass(frozen=True)
class LinearSettings:
    c: float = setting(4.0, 1e-4, 1e4)  # the inverse of the L2 penalty
    # The length of each kind of feature, where that of the words and pairs is 1.
    subword_weight: float = setting(0.7, 0, 100)
    title_weight: float = setting(0.55, 0, 100)
    vector_weight: float = setting(0.4, 0, 100)
    focus_weight: float = setting(0.0, 0, 100)
    # The share of each field's own log-odds that is added.
    term_weight: float = setting(0.35, 0, 100)
    type_weight: float = setting(0.35, 0, 100)
    journal_weight: float = setting(0.35, 0, 100)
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
        "subword_weight": Range(0.1, 3, log=True),
        "title_weight": Range(0.1, 3, log=True),
        "vector_weight": Range(0.05, 2, log=True),
        "focus_weight": Range(0.0, 2),
        "min_papers": [1, 2, 3, 5],
    }

    keys: NDArray[np.int64]  # the n-grams, sorted
    idf: NDArray[np.float16]
    weights: NDArray[np.float32]  # a word's includes those of its parts
    title_weights: NDArray[np.float32]  # by word id; empty where the title is not read apart
    vector_weights: NDArray[np.float32]
    offsets: NDArray[np.float64]  # the intercept, and each dense block's part in an average paper
    fields: FieldModel

    def fit(
        self, examples: Examples, held_out: Examples | None, seed: int, progress: Progress
    ) -> None:
        from pubsift.models.shared.regression import regression, trust_in

        progress(0.0)
        features, targets = self.features(examples.documents, progress), examples.targets
        blocks = features.blocks(self.settings, targets, np.ones(len(targets), bool))
        trust, known = 0.0, self._adopt(self.source, features)
        if self.source:
            trust = trust_in(known, list(blocks.values()), targets, self.settings.c)
        fitted, intercept = regression([*blocks.values()], targets, self.settings.c, trust * known)
        change = {n: blocks[n].by_column(own) for n, own in zip(blocks, fitted, strict=True)}
        self._add(trust, change, intercept, features)
        self.fields = FieldModel.fit(examples, vars(self.settings))
        if self.source:
            self.fields = self.fields.plus(self.source.fields, trust)
        progress(1.0)

    def features(self, documents: Sequence[Document], progress: Progress) -> "LinearFeatures":
        """Choose the n-grams, and give these papers' features."""
        from pubsift.models.shared.linear_features import LinearFeatures

        dense = self.dense_features(documents, progress)
        common = self._choose_ngrams(documents)
        self._forget()
        ngrams = sparse.vstack([self._tfidf(words)[0] for words in _batches(documents)], "csr")
        titles = [self._title_tfidf(words.titles())[0] for words in _batches(documents)]
        idf = np.append(1, self.idf[: len(self.vocabulary) - 1])
        return LinearFeatures(
            self.vocabulary, idf, ngrams, common, sparse.vstack(titles, "csr"), dense
        )

    def dense_features(
        self, documents: Sequence[Document], progress: Progress
    ) -> dict[str, Floats]:
        """Give blocks of features, each under the name of the setting that weighs it."""
        parts = [np.hstack(list(self._averages(words)[0])) for words in _batches(documents)]
        return {"vector_weight": np.concatenate(parts, dtype=np.float64)}

    def dense_width(self) -> int:
        return 2 * int(self.vocabulary.codes.shape[1])

    def text_only(self) -> Self:
        """Give a rougher model, which needs no tagger and no fields."""
        model = copy(self)
        model.settings, model.fields = replace(self.settings, entities=False), FieldModel()
        return model

    def score(self, documents: Sequence[Document]) -> Floats:
        intercept, average = self.offsets[:2]
        parts = [np.zeros(0)]
        for words in _batches(documents):
            means = np.einsum("kbd,kd->b", self._averages(words)[0], self._mean_weights)
            logits = self._tfidf(words)[0] @ self._ngram_weights + means
            if len(self.title_weights):
                logits += self._title_tfidf(words.titles())[0] @ self.title_weights
            parts.append(intercept + logits - average * (words.sizes > 0))
        return np.concatenate(parts) + self.fields.logits(documents)

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        """Share the log-odds, less the intercept and the fields' part, exactly among the words."""
        return [evidence for words in _batches(documents) for evidence in self._evidence(words)]

    def weigh_fields(self, document: Document) -> list[tuple[str, float]]:
        return self.fields.shares(document.fields)

    def arrays(self) -> Arrays:
        return {name: getattr(self, name) for name in _STATE} | self.fields.arrays()

    def restore(self, arrays: Arrays) -> None:
        self._forget()
        arrays = {"title_weights": np.zeros(0, np.float32)} | arrays  # features 1 had none
        for name in _STATE:
            setattr(self, name, arrays[name])
        self.fields = FieldModel.from_arrays(arrays)
        if not (
            self.keys.shape == self.idf.shape == self.weights.shape
            and len(self.title_weights) in (0, len(self.vocabulary))
            and self.vector_weights.shape == (self.dense_width(),)
        ):
            raise ValueError("the linear model's weights don't fit its features")

    def _adopt(self, source: Self | None, features: "LinearFeatures") -> Floats:
        """Start from the source's weights, or from none. Give the log-odds that they make."""
        self.weights = np.zeros(len(self.keys), np.float32)
        self.title_weights = np.zeros(len(self.vocabulary), np.float32)
        self.vector_weights = np.zeros(self.dense_width(), np.float32)
        if source:
            self.weights[np.searchsorted(self.keys, source.keys)] = source.weights
            self.title_weights[: len(source.title_weights)] = source.title_weights
            self.vector_weights[:] = source.vector_weights
        dense = np.hstack(list(features.dense.values()))
        logits: Floats = (dense - dense.mean(axis=0)) @ self.vector_weights
        logits += features.ngrams[:, 1:] @ self.weights + features.titles @ self.title_weights
        return logits

    def _add(
        self, trust: float, change: dict[str, Floats], intercept: float, features: "LinearFeatures"
    ) -> None:
        """Keep `trust` times the weights so far, and add what each block has learnt."""
        for weights in (self.weights, self.title_weights, self.vector_weights):
            weights *= trust
        self.weights[features.common - 1] += change["ngrams"]
        parts = change.get("subword_weight", 0) + change.get("focus_weight", 0)
        self.weights[: len(self.vocabulary) - 1] += (parts + np.zeros(len(self.vocabulary)))[1:]
        self.title_weights += change.get("title_weight", 0)
        offsets, start = [intercept], 0
        for name, values in features.dense.items():
            weights = self.vector_weights[start : (start := start + values.shape[1])]
            weights += change.get(name, 0) / features.spread(name)
            offsets.append(float(values.mean(axis=0) @ weights))
        self.offsets = np.array(offsets)
        self._forget()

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
        if len(self.title_weights):
            values, counts = self._title_tfidf(titles := words.titles())
            values.data *= self.title_weights[values.indices] / counts.data
            shares[words.in_title] += titles.each(values, titles.ids[None])[0]
        unshared = intercept + self.fields.logits(words.documents)
        for own, rest in zip(np.split(shares, words.ends[:-1]), unshared.tolist(), strict=True):
            yield Evidence(rest + float(own.sum()), own)

    def _choose_ngrams(self, documents: Sequence[Document]) -> NDArray[np.intp]:
        """Take the common n-grams, and give their columns.

        Every other word is taken too, since its parts may be common. So a word's column is its id.
        """
        each = []
        for words in _batches(documents):
            keys = words.ngrams(self.settings.entities)
            distinct, columns = np.unique(np.append(0, keys), return_inverse=True)
            counts = words.counts(columns[1:].reshape(keys.shape), len(distinct))
            each.append(distinct[counts.indices])
        found, papers = np.unique(np.concatenate(each), return_counts=True)
        commonest = np.argsort(-papers, kind="stable")[: self.settings.max_ngrams]
        common = found[commonest[papers[commonest] >= self.settings.min_papers]]
        others = np.arange(1, len(self.vocabulary)), self.source.keys if self.source else common
        self.keys = np.unique(np.concatenate([common, *others]))
        with_key = np.append(0, papers)[Table(found).columns(self.keys)]
        self.idf = (np.log((1 + len(documents)) / (1 + with_key)) + 1).astype(np.float16)
        if self.source:  # what it has seen keeps its idf, and so the meaning of its weight
            seen = self.source.idf < self.source.idf.max(initial=0)
            self.idf[np.searchsorted(self.keys, self.source.keys[seen])] = self.source.idf[seen]
        return np.sort(np.searchsorted(self.keys, common)) + 1

    def _tfidf(self, words: Words) -> tuple[Any, Any, NDArray[np.int64]]:
        """Give a unit vector for each document, the counts behind it, and each n-gram's column."""
        columns = words.ngrams(self.settings.entities)
        columns[0], columns[1:] = (
            self._word_columns.take(words.ids),
            self._table.columns(columns[1:]),
        )
        counts = words.counts(columns, len(self.keys) + 1)
        return self._weighted(counts), counts, columns

    def _title_tfidf(self, titles: Words) -> tuple[Any, Any]:
        counts = titles.counts(titles.ids[None], len(self.vocabulary))
        return self._weighted(counts), counts

    def _weighted(self, counts: Any) -> Any:
        values = counts.copy()
        values.data = (1 + np.log(counts.data)) * self._idf.take(counts.indices)
        squares = np.append(0, np.cumsum(np.square(values.data), dtype=np.float64))
        values.data /= np.repeat(np.sqrt(np.diff(squares[values.indptr])), np.diff(values.indptr))
        return values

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
