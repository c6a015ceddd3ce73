"""What a model file holds: a finished model for each topic, over one vocabulary."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pubsift.errors import UsageError
from pubsift.formats.cleaning.topic_cells import topic_key
from pubsift.models.shared.base import Floats, Mask, Model, Together, TopicEvidence
from pubsift.record import Record
from pubsift.text.vocabulary import Document, Vocabulary
from pubsift.triage.cutoff import CutOff, probabilities
from pubsift.triage.model import Triage
from pubsift.wording import not_among

NO_TOPIC = ""


@dataclass(frozen=True)
class Card:
    """What a model's maker says of it."""

    name: str = ""
    description: str = ""
    date: str = ""
    limits: str = ""

    @classmethod
    def of_today(cls, name: str = "", description: str = "", limits: str = "") -> "Card":
        return cls(name, description, datetime.date.today().isoformat(), limits)


@dataclass(frozen=True)
class TopicModels:
    by_name: dict[str, Triage]  # a model with no topics has one, under `NO_TOPIC`
    left_out: dict[str, str] = field(default_factory=dict)  # the topics with no model, and why
    card: Card = field(default_factory=Card)

    @classmethod
    def of(cls, model: Triage) -> "TopicModels":
        return cls({NO_TOPIC: model})

    @property
    def names(self) -> list[str]:
        return [name for name in self.by_name if name != NO_TOPIC]

    @property
    def triages(self) -> list[Triage]:
        return list(self.by_name.values())

    @property
    def vocabulary(self) -> Vocabulary:
        return self.triages[0].vocabulary

    @property
    def reads_fields(self) -> bool:
        return any(model.reads_fields for model in self.triages)

    @property
    def reads_bodies(self) -> bool:
        return any(model.body for model in self.triages)

    def find(self, topic: str) -> str:
        """Give a topic's name as the model spells it."""
        if not self.names:
            raise UsageError(f"This model has no topics, so it has none named {topic!r}.")
        wanted = topic_key(str(topic).strip())
        if found := [name for name in self.names if topic_key(name) == wanted]:
            return found[0]
        if causes := [cause for name, cause in self.left_out.items() if topic_key(name) == wanted]:
            raise UsageError(f"The topic {topic!r} has no model: {causes[0]}.")
        raise UsageError(not_among(topic, "topic of this model", self.names))

    def only(self, topic: str) -> "TopicModels":
        """Give one topic's model, as one with no topics."""
        topic = self.find(topic)
        card = replace(self.card, name=f"{self.card.name}, {topic}".removeprefix(", "))
        return TopicModels({NO_TOPIC: self.by_name[topic]}, card=card)

    def encode(self, records: Sequence[Record]) -> list[Document]:
        return self.triages[0].encode(records)

    def logits(self, documents: Sequence[Document]) -> Floats:
        """Give [papers, topics] log-odds. What the topics share is worked out once."""
        total = np.tile(self._biases, (len(documents), 1))
        for together, weights in self._families:
            total += together.score(documents) @ weights
        slopes, shifts = self._calibration(documents)
        logits: Floats = slopes * total + shifts
        return logits

    def weigh_sentences(self, documents: Sequence[Document]) -> list[TopicEvidence]:
        each = [together.weigh_sentences(documents) for together, _ in self._families]
        evidence = []
        for slope, shift, *parts in zip(*self._calibration(documents), *each, strict=True):
            pairs = list(zip(parts, (weights for _, weights in self._families), strict=True))
            logits = self._biases + sum(part.logits @ weights for part, weights in pairs)
            sentences = sum(part.weights @ weights for part, weights in pairs)
            evidence.append(TopicEvidence(slope * logits + shift, slope * sentences))
        return evidence

    def probabilities(self, logits: Floats, prevalence: float | None) -> Floats:
        """Only a model with no topics takes a `prevalence`."""
        return probabilities(logits, self._prevalence, prevalence)

    def warnings(self, records: Sequence[Record]) -> list[str]:
        """The topic with the most judged papers speaks for all."""
        return max(self.triages, key=lambda model: len(model.labels)).warnings(records)

    @cached_property
    def _prevalence(self) -> float:
        return self.triages[0].prevalence

    @cached_property
    def _biases(self) -> Floats:
        return np.array([model.bias for model in self.triages])

    @cached_property
    def _families(self) -> list[tuple[Together, Floats]]:
        """Give the models that share their work, with each one's weight in each topic."""
        families: defaultdict[object, list[tuple[int, float, Model[Any]]]] = defaultdict(list)
        for topic, triage in enumerate(self.triages):
            for weight, model in triage.weighted_models():
                families[model.family].append((topic, weight, model))
        found = []
        for members in families.values():
            topics, shares, models = zip(*members, strict=True)
            weights = np.zeros((len(models), len(self.by_name)))
            weights[np.arange(len(models)), topics] = shares
            found.append((models[0].together(models), weights))
        return found

    def _calibration(self, documents: Sequence[Document]) -> tuple[Floats, Floats]:
        bare = np.array([document.is_bare for document in documents], bool)
        each = [model.calibration(documents, bare) for model in self.triages]
        slopes, shifts = np.stack(each, axis=-1)
        return slopes, shifts


def cuts_for(cut_offs: Sequence[CutOff], bare: Mask | Sequence[bool]) -> Floats:
    """Give [papers, topics] cuts, from whether each paper is a bare title."""
    return np.column_stack([cut.for_each(np.array(bare, bool)) for cut in cut_offs])
