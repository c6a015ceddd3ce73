"""The interface that every architecture has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import compress
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from pubsift.models.shared.settings import Space
from pubsift.progress import Progress
from pubsift.text.vocabulary import Document, Vocabulary

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]
SettingsT = TypeVar("SettingsT")

# While this is set, networks go to the CPU, unless `PUBSIFT_DEVICE` says otherwise.
spare_the_gpu = ContextVar("spare_the_gpu", default=False)


@dataclass(frozen=True)
class Examples:
    """With several topics, `labels` and `soft` have a column for each; NaN is for not judged."""

    documents: Sequence[Document]
    labels: NDArray[np.bool_]
    soft: Floats | None = None  # the chance that each is relevant, where some labels are guesses

    @property
    def targets(self) -> Floats:
        return self.labels.astype(np.float64) if self.soft is None else self.soft

    @property
    def columns(self) -> Floats:
        """The targets as [papers, topics]."""
        return self.targets if self.labels.ndim == 2 else self.targets[:, None]

    @property
    def rarer(self) -> NDArray[np.int64]:
        """For each topic, the number of papers in its smaller class."""
        columns = self.columns
        return np.asarray(np.minimum((columns > 0.5).sum(axis=0), (columns <= 0.5).sum(axis=0)))

    def of_topic(self, topic: int) -> "Examples":
        targets = self.columns[:, topic]
        return Examples(self.documents, targets > 0.5).where(np.isfinite(targets))

    def __len__(self) -> int:
        return len(self.labels)

    def where(self, chosen: NDArray[np.bool_]) -> "Examples":
        soft = None if self.soft is None else self.soft[chosen]
        return Examples(list(compress(self.documents, chosen)), self.labels[chosen], soft)

    def with_guesses(self, documents: Sequence[Document], chances: Floats) -> "Examples":
        return Examples(
            [*self.documents, *documents],
            np.concatenate([self.labels, chances > 0.5]),
            np.concatenate([self.targets, chances]),
        )


@dataclass(frozen=True)
class Evidence:
    """A document's log-odds, and how far each word or sentence moved them, up or down."""

    logit: float
    weights: Floats


@dataclass(frozen=True)
class TopicEvidence:
    """A document's evidence for several topics."""

    logits: Floats  # [topics]
    weights: Floats  # [words or sentences, topics]

    def of_topic(self, topic: int) -> Evidence:
        return Evidence(float(self.logits[topic]), self.weights[:, topic])

    def by_sentence(self, document: Document) -> "TopicEvidence":
        """Add up the weights of each sentence's words."""
        sums = np.zeros((len(document.lengths), len(self.logits)))
        if (filled := document.lengths > 0).any():
            starts = np.cumsum(document.lengths) - document.lengths
            sums[filled] = np.add.reduceat(self.weights, starts[filled])
        return TopicEvidence(self.logits, sums)


@dataclass(frozen=True)
class AttentionMaps:
    """A document's self-attention, over the sentences as the network read them."""

    places: list[NDArray[np.int64]]  # of each sentence's words, among the document's
    words: list[NDArray[np.float32]]  # for each sentence, [head, word, word attended to]
    sentences: NDArray[np.float32]  # [head, sentence, sentence attended to]


class Model(ABC, Generic[SettingsT]):
    """A scorer of documents. Its settings are a frozen dataclass of JSON values."""

    name: ClassVar[str]
    presets: ClassVar[Mapping[str, Any]]  # settings by name; "default" is always there
    # A network needs held-out papers to stop on, so its folds' models are the ones that are kept.
    # Any other model is fitted once more, on all papers.
    is_network: ClassVar[bool]
    cost: ClassVar[float]  # of one fit, roughly, in fits of the linear model
    space: ClassVar[Space]  # what tuning searches
    trains_alone: ClassVar[bool] = False  # it fills all cores, or draws on global random state

    def __init__(self, settings: SettingsT, vocabulary: Vocabulary) -> None:
        self.settings = settings
        self.vocabulary = vocabulary
        # A network calls this with its held-out AP after each epoch. Tuning raises in it, to prune.
        self.on_epoch: Callable[[float], None] = lambda _: None
        # What `fit` starts from: a fitted model of this class, whose word ids mean what ours do.
        self.source: Self | None = None
        # The same for the models of several topics that differ only in their last weights.
        self.family = object()

    def prepare(self) -> None:
        """Get what fitting needs from outside, so that a lack shows before any training."""

    def untrained(self) -> Self:
        return type(self)(self.settings, self.vocabulary)

    @abstractmethod
    def fit(
        self, examples: Examples, held_out: Examples | None, seed: int, progress: Progress
    ) -> None:
        """Learn from `examples`, afresh or from `source`. `held_out` only says when to stop."""

    def fit_topics(
        self, examples: Examples, held_out: Examples | None, seed: int, progress: Progress
    ) -> list[Self]:
        """Give a fitted model for each topic. Those that share their work are a family."""
        models = [self.untrained() for _ in examples.columns.T]
        for topic, part in enumerate(progress.split([("", 1)] * len(models))):
            own = held_out.of_topic(topic) if held_out else None
            models[topic].fit(examples.of_topic(topic), own or None, seed, part)
        return models

    @abstractmethod
    def score(self, documents: Sequence[Document]) -> Floats:
        """Give uncalibrated log-odds. No document's value depends on the others."""

    @abstractmethod
    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]: ...

    def weigh_sentences(self, documents: Sequence[Document]) -> list[Evidence]:
        return [
            Evidence(words.logit, np.array([w.sum() for w in document.by_sentence(words.weights)]))
            for document, words in zip(documents, self.weigh_words(documents), strict=True)
        ]

    def together(self, family: Sequence[Self]) -> "Together":
        """Give what scores with several of this model's family at once."""
        return Together(family)

    def sibling(self, arrays: Arrays) -> Self:
        """Restore another of this model's family."""
        model = self.untrained()
        model.restore(arrays)
        model.family = self.family
        return model

    def weigh_fields(self, document: Document) -> list[tuple[str, float]]:
        """Give what each term, type and journal adds, if this architecture reads any."""
        return []

    def attention(self, document: Document) -> AttentionMaps | None:
        """Give the self-attention, if this architecture has any."""
        return None

    @abstractmethod
    def arrays(self) -> Arrays:
        """Give all that was learnt."""

    @abstractmethod
    def restore(self, arrays: Arrays) -> None:
        """Take back what `arrays` gave. Raise ValueError or KeyError if it does not fit."""


class Together:
    """Models side by side, a column for each. Subclasses do once what a family shares."""

    def __init__(self, models: Sequence[Model[Any]]) -> None:
        self.models = models

    def score(self, documents: Sequence[Document]) -> Floats:
        return np.column_stack([model.score(documents) for model in self.models])

    def weigh_sentences(self, documents: Sequence[Document]) -> list[TopicEvidence]:
        each = zip(*(model.weigh_sentences(documents) for model in self.models), strict=True)
        return [
            TopicEvidence(np.array([e.logit for e in es]), np.column_stack([e.weights for e in es]))
            for es in each
        ]


def as_one(models: Sequence[Model[Any]]) -> Together:
    is_family = all(model.family is models[0].family for model in models)
    return models[0].together(models) if is_family else Together(models)
