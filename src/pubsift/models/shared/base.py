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
    documents: Sequence[Document]
    labels: NDArray[np.bool_]
    soft: Floats | None = None  # the chance that each is relevant, where some labels are guesses

    @property
    def targets(self) -> Floats:
        return self.labels.astype(np.float64) if self.soft is None else self.soft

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
        return side_by_side([model.weigh_sentences(documents) for model in self.models])


def side_by_side(by_topic: Sequence[Sequence[Evidence]]) -> list[TopicEvidence]:
    return [
        TopicEvidence(np.array([e.logit for e in own]), np.column_stack([e.weights for e in own]))
        for own in zip(*by_topic, strict=True)
    ]
