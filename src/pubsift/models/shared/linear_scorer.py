"""Scores with the linear models of T topics at once, which read a text only once."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pubsift.models.shared.base import Floats, Together, TopicEvidence
from pubsift.models.shared.field_model import FieldScorer
from pubsift.models.shared.ngrams import Words
from pubsift.models.shared.tfidf import batches
from pubsift.text.vocabulary import Document

if TYPE_CHECKING:
    from pubsift.models.linear import Linear


class LinearScorer(Together):
    def __init__(self, models: Sequence["Linear"]) -> None:
        super().__init__(models)
        self._tfidf, self._vocabulary = models[0].tfidf, models[0].vocabulary
        self._fields = FieldScorer([model.fields for model in models])
        self._intercepts, self._average = np.column_stack([model.offsets[:2] for model in models])
        self._ngrams = np.pad(np.column_stack([m.weights for m in models]), ((1, 0), (0, 0)))
        self._titles = np.column_stack([model.title_weights for model in models])
        dim = self._vocabulary.codes.shape[1]
        vectors = [model.vector_weights[: 2 * dim].reshape(2, dim) for model in models]
        self._means = np.stack(vectors, axis=-1)  # [2, D, T]

    def score(self, documents: Sequence[Document]) -> Floats:
        parts = [np.zeros((0, len(self.models)))]
        for words in batches(documents):
            means = np.einsum("kbd,kdt->bt", self._tfidf.averages(words)[0], self._means)
            logits = self._tfidf.ngrams(words)[0] @ self._ngrams + means
            if len(self._titles):
                logits += self._tfidf.titles(words.titles())[0] @ self._titles
            parts.append(self._intercepts + logits - np.outer(words.sizes > 0, self._average))
        return np.concatenate(parts) + self._fields.logits(documents)

    def weigh_words(self, documents: Sequence[Document]) -> Iterator[TopicEvidence]:
        """Share the log-odds, less the intercept and the fields' part, exactly among the words."""
        for words in batches(documents):
            unshared = self._intercepts + self._fields.logits(words.documents)
            by_paper = np.split(self._shares(words), words.ends[:-1])
            for own, rest in zip(by_paper, unshared, strict=True):
                yield TopicEvidence(rest + own.sum(axis=0), own)

    def weigh_sentences(self, documents: Sequence[Document]) -> list[TopicEvidence]:
        pairs = zip(documents, self.weigh_words(documents), strict=True)
        return [words.by_sentence(document) for document, words in pairs]

    def _shares(self, words: Words) -> Floats:  # -> [N, T]
        values, counts, columns = self._tfidf.ngrams(words)
        values.data /= counts.data
        each = words.each(values, columns).astype(np.float32)[:, :, None] * self._ngrams[columns]
        shares, pairs = each[::2].sum(axis=0), each[1::2].sum(axis=0) / 2
        shares += pairs + np.roll(pairs, 1, axis=0)
        shares -= np.outer(1 / words.sizes[words.owner], self._average)

        _, lengths, counts = self._tfidf.averages(words)
        rows = self._vocabulary.vector_rows(words.ids)
        every_time, once = self._vector_scores[:, rows] / lengths[:, words.owner, None]
        shares += every_time + once / np.maximum(words.each(counts, rows[None]).T, 1)
        if len(self._titles):
            values, counts = self._tfidf.titles(titles := words.titles())
            values.data /= counts.data
            each = titles.each(values, titles.ids[None]).T
            shares[words.in_title] += each * self._titles[titles.ids]
        return np.asarray(shares, np.float64)

    @cached_property
    def _vector_scores(self) -> NDArray[np.float32]:  # [2, vectors, T]
        return self._vocabulary.vectors @ self._means
