"""The finished model: its members, their calibration, and what they were trained on."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pubsift.models.shared.base import AttentionMaps, Evidence, Floats, Model
from pubsift.record import Record
from pubsift.text.vocabulary import Document, Vocabulary
from pubsift.triage.cutoff import HeldOut
from pubsift.triage.drift import SAMPLE, Profile
from pubsift.triage.fingerprints import fingerprints


@dataclass(frozen=True)
class Member:
    """One architecture. Its log-odds are the mean over `models`, which are its folds' networks."""

    name: str
    weight: float
    models: list[Model[Any]]
    held_out: Floats  # for each training paper; NaN where none of the folds held it out
    untagged: Floats | None = None  # the same with no entities, for a linear model that reads them
    from_fields: Floats | None = None  # the part of `held_out` that comes from a paper's fields


@dataclass(frozen=True)
class Provenance:
    pubsift: str
    sources: list[str]
    model: str
    effort: str
    preset: str
    seed: int
    ranked_order: bool  # the labels were gathered best first, so they favour easy papers
    comparison: list[str]  # how `auto` chose, in words
    # Training papers whose held-out score contradicts their label: id, title, label and score.
    # None where they were not recorded.
    doubtful_labels: list[dict[str, Any]] | None = None
    folds: str = ""  # the training set's digest
    unlabelled: int = 0
    seen_before: bool = False  # the held-out papers were known to its source or its teacher


@dataclass(frozen=True)
class Triage:
    vocabulary: Vocabulary
    members: list[Member]  # the linear one first, even if its weight is 0
    bias: float
    # These three have a value for each training paper; `TrainingSet` says what they mean.
    labels: NDArray[np.bool_]
    background: NDArray[np.bool_]
    counted: NDArray[np.bool_]
    fingerprints: NDArray[np.int64]
    provenance: Provenance
    profile: Profile | None = None

    @property
    def voters(self) -> list[Member]:
        return [member for member in self.members if member.weight]

    @property
    def prevalence(self) -> float:
        """The share of relevant papers that the scores assume."""
        return float(self.labels[self.counted].mean())

    @property
    def lacks_rejected(self) -> bool:
        """Did the background stand in for rejected papers?"""
        return bool((self.background & self.counted).any())

    @cached_property
    def held_out(self) -> HeldOut:
        return self.held_out_among(self.counted)

    @property
    def held_out_logits(self) -> Floats:
        logits: Floats = self.bias + np.sum([m.weight * m.held_out for m in self.voters], axis=0)
        return logits

    def held_out_among(self, papers: NDArray[np.bool_]) -> HeldOut:
        logits = self.held_out_logits
        scored = papers & np.isfinite(logits)
        from_text = self.held_out_text_logits[scored] if self.reads_fields else None
        return HeldOut(self.labels[scored], logits[scored], from_text)

    @property
    def held_out_text_logits(self) -> Floats:
        """What the held-out papers would have got with no fields."""
        parts = [m.weight * m.from_fields for m in self.voters if m.from_fields is not None]
        logits: Floats = self.held_out_logits - np.sum(parts, axis=0)
        return logits

    @property
    def reads_fields(self) -> bool:
        return any(member.from_fields is not None for member in self.voters)

    def field_shares(self, document: Document) -> list[tuple[str, float]]:
        """Give the paper's terms, types and journal, with what each adds, the greatest first."""
        shares: defaultdict[str, float] = defaultdict(float)
        for weight, model in self._weighted_models():
            for value, share in model.weigh_fields(document):
                shares[value] += weight * share
        return sorted(shares.items(), key=lambda item: -abs(item[1]))

    def encode(self, records: Sequence[Record]) -> list[Document]:
        return self.vocabulary.read(records)

    def logits(self, documents: Sequence[Document]) -> Floats:
        total = np.full(len(documents), self.bias)
        for weight, model in self._weighted_models():
            total += weight * model.score(documents)
        return total

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        return self._blend(lambda model: model.weigh_words(documents))

    def weigh_sentences(self, documents: Sequence[Document]) -> list[Evidence]:
        return self._blend(lambda model: model.weigh_sentences(documents))

    def attention(self, document: Document) -> AttentionMaps | None:
        """Give the self-attention of the first network that has any."""
        return next(filter(None, (m.models[0].attention(document) for m in self.voters)), None)

    def warnings(self, records: Sequence[Record]) -> list[str]:
        """Say how these papers differ from the training ones, if they do."""
        if not self.profile:
            return []
        places = np.random.default_rng(0).permutation(len(records))[:SAMPLE]
        entities = any(getattr(m.models[0].settings, "entities", False) for m in self.voters)
        sample = self.encode([records[place] for place in places])
        return self.profile.warnings(sample, self.vocabulary, entities)

    def has_seen(self, record: Record) -> bool:
        return not self._seen.isdisjoint(fingerprints(record))

    @cached_property
    def _seen(self) -> frozenset[int]:
        return frozenset(self.fingerprints.tolist())

    def _weighted_models(self) -> list[tuple[float, Model[Any]]]:
        return [(m.weight / len(m.models), model) for m in self.voters for model in m.models]

    def _blend(self, weigh: Callable[[Model[Any]], list[Evidence]]) -> list[Evidence]:
        shares, models = zip(*self._weighted_models(), strict=True)
        return [
            Evidence(
                self.bias + float(np.dot(shares, [part.logit for part in parts])),
                np.dot(shares, [part.weights for part in parts]),
            )
            for parts in zip(*map(weigh, models), strict=True)
        ]
