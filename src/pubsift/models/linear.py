"""Logistic regression on words, their parts and pairs, the title, word vectors and fields."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pubsift.models.shared.base import Arrays, Evidence, Examples, Floats, Model, Together
from pubsift.models.shared.field_model import FieldModel
from pubsift.models.shared.linear_scorer import LinearScorer
from pubsift.models.shared.settings import Range, Space, setting
from pubsift.models.shared.tfidf import Tfidf, batches
from pubsift.progress import Progress
from pubsift.text.table import Table
from pubsift.text.vocabulary import Document

if TYPE_CHECKING:  # scoring can do without the imports that fitting needs
    from pubsift.models.shared.linear_features import LinearFeatures

_STATE = ("keys", "idf", "weights", "title_weights", "vector_weights", "offsets")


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
        self._fit([self], examples, progress)

    def fit_topics(
        self, examples: Examples, held_out: Examples | None, seed: int, progress: Progress
    ) -> list[Self]:
        family = [copy(self) for _ in examples.columns.T]
        self._fit(family, examples, progress)
        return family

    def together(self, family: Sequence[Self]) -> Together:
        return LinearScorer(family)

    def _fit(self, family: Sequence[Self], examples: Examples, progress: Progress) -> None:
        """Give each topic's model its weights, over this one's n-grams."""
        from pubsift.models.shared.regression import EXACT, ROUGH, regression, trust_in

        progress(0.0)
        features, targets = self.features(examples.documents, progress), examples.columns
        blocks = features.blocks(self.settings, targets, np.ones(len(targets), bool))
        for model in family:
            model.keys, model.idf = self.keys, self.idf
            model._adopt(self.source)
        trust, known = 0.0, np.zeros(targets.shape)
        if self.source:
            known = self._logits(features)[:, None]
            trust = trust_in(known, list(blocks.values()), targets, self.settings.c)
        problem = [*blocks.values()], targets, self.settings.c, trust * known
        fitted, intercepts = regression(*problem, ROUGH if len(family) > 1 else EXACT)
        changes = {n: blocks[n].by_column(own) for n, own in zip(blocks, fitted, strict=True)}
        fields = FieldModel.fit(examples, vars(self.settings))
        for topic, model in enumerate(family):
            change = {name: own[:, topic] for name, own in changes.items()}
            model._add(trust, change, intercepts[topic], features)
            model.fields = fields[topic]
        if self.source:
            self.fields = self.fields.plus(self.source.fields, trust)
        progress(1.0)

    def features(self, documents: Sequence[Document], progress: Progress) -> "LinearFeatures":
        """Choose the n-grams, and give these papers' features."""
        from pubsift.models.shared.linear_features import LinearFeatures

        common = self._choose_ngrams(documents)
        self._forget()
        dense = self.dense_features(documents, progress)
        ngrams = sparse.vstack([self.tfidf.ngrams(words)[0] for words in batches(documents)], "csr")
        titles = [self.tfidf.titles(words.titles())[0] for words in batches(documents)]
        idf = np.append(1, self.idf[: len(self.vocabulary) - 1])
        return LinearFeatures(
            self.vocabulary, idf, ngrams, common, sparse.vstack(titles, "csr"), dense
        )

    def dense_features(
        self, documents: Sequence[Document], progress: Progress
    ) -> dict[str, Floats]:
        """Give blocks of features, each under the name of the setting that weighs it."""
        parts = [np.hstack(list(self.tfidf.averages(words)[0])) for words in batches(documents)]
        return {"vector_weight": np.concatenate(parts, dtype=np.float64)}

    def dense_width(self) -> int:
        return 2 * int(self.vocabulary.codes.shape[1])

    def text_only(self) -> Self:
        """Give a rougher model, which needs no tagger and no fields."""
        model = copy(self)
        model.settings, model.fields = replace(self.settings, entities=False), FieldModel()
        model._forget()
        return model

    def score(self, documents: Sequence[Document]) -> Floats:
        return self._scorer.score(documents)[:, 0]

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        return [evidence.of_topic(0) for evidence in self._scorer.weigh_words(documents)]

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

    def _adopt(self, source: Self | None) -> None:
        """Start from the source's weights, or from none."""
        self.weights = np.zeros(len(self.keys), np.float32)
        self.title_weights = np.zeros(len(self.vocabulary), np.float32)
        self.vector_weights = np.zeros(self.dense_width(), np.float32)
        if source:
            self.weights[np.searchsorted(self.keys, source.keys)] = source.weights
            self.title_weights[: len(source.title_weights)] = source.title_weights
            self.vector_weights[:] = source.vector_weights

    def _logits(self, features: "LinearFeatures") -> Floats:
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
        parts = change.get("subword_weight", 0)
        self.weights[: len(self.vocabulary) - 1] += (parts + np.zeros(len(self.vocabulary)))[1:]
        self.title_weights += change.get("title_weight", 0)
        offsets, start = [intercept], 0
        for name, values in features.dense.items():
            weights = self.vector_weights[start : (start := start + values.shape[1])]
            weights += change.get(name, 0) / features.spread(name)
            offsets.append(float(values.mean(axis=0) @ weights))
        self.offsets = np.array(offsets)
        self._forget()

    def _choose_ngrams(self, documents: Sequence[Document]) -> NDArray[np.intp]:
        """Take the common n-grams, and give their columns.

        Every other word is taken too, since its parts may be common. So a word's column is its id.
        """
        each = []
        for words in batches(documents):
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

    @cached_property
    def tfidf(self) -> Tfidf:
        return Tfidf(self.vocabulary, self.keys, self.idf, self.settings.entities)

    @cached_property
    def _scorer(self) -> LinearScorer:
        return LinearScorer([self])

    def _forget(self) -> None:
        """Drop what was worked out from the state, which is about to change."""
        for name in ("tfidf", "_scorer"):
            vars(self).pop(name, None)
