"""The finished model: its members, their calibration, and what they were trained on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from pubsift.models.shared.base import AttentionMaps, Evidence, Floats, Mask, Model
from pubsift.record import Record
from pubsift.text.vocabulary import Document, Vocabulary
from pubsift.triage.body import BodyModel
from pubsift.triage.cutoff import CutOff, HeldOut
from pubsift.triage.drift import SAMPLE, Profile
from pubsift.triage.fingerprints import fingerprints

_NO_TEXT = -20.0  # the log-odds of a record with neither title nor abstract


@dataclass(frozen=True)
class Member:
    """One architecture. Its log-odds are the mean over `models`, which are its folds' networks."""

    name: str
    weight: float
    models: list[Model[Any]]
    held_out: Floats  # for each training paper; NaN where none of the folds held it out
    untagged: Floats | None = None  # the same with no entities, for a linear model that reads them
    from_fields: Floats | None = None  # the part of `held_out` that comes from a paper's fields
    from_title: Floats | None = None  # like `held_out`, with each paper's abstract left out


@dataclass(frozen=True)
class TitleCalibration:
    """A bare title's log-odds are `slope` times the blend's, plus `shift`."""

    slope: float = 1.0
    shift: float = 0.0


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
    labelled_by: str = ""  # the language model whose answers it learnt from
    model_labelled: int = 0  # the papers that it learnt those of, beside the judged ones
    unchecked: bool = False  # the training papers' own labels are that model's
    bodies: int = 0  # the training papers that had a full text
    audit: dict[str, Any] | None = None  # what a sample of the skipped papers has shown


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
    titles: TitleCalibration | None = None  # None in format 1, which scores every record alike
    body: BodyModel | None = None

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
        return self._with_bodies(self.held_out_abstract_logits)

    @property
    def held_out_abstract_logits(self) -> Floats:
        """What the held-out papers would have got with no body."""
        logits: Floats = self.bias + np.sum([m.weight * m.held_out for m in self.voters], axis=0)
        return logits

    def cut_off(self, recall: float | None) -> CutOff:
        """Cut for that recall, among bare titles too; or else at the best held-out F1."""
        if recall is None:
            return self.held_out.for_best_f1()
        cut = self._cut(self.held_out_abstract_logits, self.held_out_text_logits, recall)
        if (
            not self.titles
            or not self.labels[self.counted & np.isfinite(self.blended_titles)].any()
        ):
            return cut
        titles = self.titles.slope * self.blended_titles + self.titles.shift
        from_fields = self.titles.slope * (
            self.held_out_abstract_logits - self.held_out_text_logits
        )
        return replace(cut, title_logit=self._cut(titles, titles - from_fields, recall).logit)

    def _cut(self, logits: Floats, from_text: Floats, recall: float) -> CutOff:
        """It holds for any paper with its body and without, and for those with a body alone."""
        lowest = np.minimum(logits, from_text)
        scored = self.counted & np.isfinite(logits)
        both = np.minimum(lowest, self._with_bodies(lowest))
        cut = HeldOut(self.labels[scored], both[scored]).for_recall(recall)
        if not self.body or not self.labels[having := scored & self.body.trained_on].any():
            return cut
        own = HeldOut(self.labels[having], self._with_bodies(lowest)[having]).for_recall(recall)
        weaker = min(cut, own, key=lambda one: one.assured)
        return replace(weaker, logit=min(cut.logit, own.logit))

    def _with_bodies(self, logits: Floats) -> Floats:
        return self.body.added_to_held_out(logits) if self.body else logits

    @property
    def blended_titles(self) -> Floats:
        """The training papers' held-out log-odds as bare titles, before their calibration."""
        unknown = np.full(len(self.labels), np.nan)
        parts = [
            m.weight * (unknown if m.from_title is None else m.from_title) for m in self.voters
        ]
        logits: Floats = self.bias + np.sum(parts, axis=0)
        return logits

    def held_out_among(self, papers: NDArray[np.bool_]) -> HeldOut:
        logits = self.held_out_logits
        scored = papers & np.isfinite(logits)
        from_text = None
        if self.reads_fields or self.body:
            lowest = np.minimum(self.held_out_abstract_logits, self.held_out_text_logits)
            from_text = np.minimum(lowest, self._with_bodies(lowest))[scored]
        return HeldOut(self.labels[scored], logits[scored], from_text)

    @property
    def held_out_text_logits(self) -> Floats:
        """What the held-out papers would have got with no fields and no body."""
        parts = [m.weight * m.from_fields for m in self.voters if m.from_fields is not None]
        logits: Floats = self.held_out_abstract_logits - np.sum(parts, axis=0)
        return logits

    @property
    def reads_fields(self) -> bool:
        return any(member.from_fields is not None for member in self.voters)

    def field_shares(self, document: Document) -> list[tuple[str, float]]:
        """Give the paper's terms, types and journal, with what each adds, the greatest first."""
        shares: defaultdict[str, float] = defaultdict(float)
        for weight, model in self.weighted_models():
            for value, share in model.weigh_fields(document):
                shares[value] += weight * share
        return sorted(shares.items(), key=lambda item: -abs(item[1]))

    def encode(self, records: Sequence[Record]) -> list[Document]:
        return self.without_placeholders(self.vocabulary.read(records))

    def without_placeholders(self, documents: list[Document]) -> list[Document]:
        """Take "No abstract available" for none, as the calibration of bare titles does."""
        return [d.title_alone() if self.titles and d.is_bare else d for d in documents]

    def logits(self, documents: Sequence[Document]) -> Floats:
        total = np.full(len(documents), self.bias)
        for weight, model in self.weighted_models():
            total += weight * model.score(documents)
        slopes, shifts = self.calibration(documents)
        logits: Floats = slopes * total + shifts
        return logits

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        return self._blend(documents, [m.weigh_words(documents) for m in self._models])

    def weigh_sentences(self, documents: Sequence[Document]) -> list[Evidence]:
        return self._blend(documents, [m.weigh_sentences(documents) for m in self._models])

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

    def weighted_models(self) -> list[tuple[float, Model[Any]]]:
        return [(m.weight / len(m.models), model) for m in self.voters for model in m.models]

    @property
    def _models(self) -> list[Model[Any]]:
        return [model for _, model in self.weighted_models()]

    def calibration(self, documents: Sequence[Document], bare: Mask | None = None) -> Floats:
        """Give the slopes and the shifts that turn the blend's log-odds into each paper's.

        What a body adds is part of the shift.
        """
        result = np.stack([np.ones(len(documents)), np.zeros(len(documents))])
        if self.titles:
            places = np.flatnonzero([d.is_bare for d in documents] if bare is None else bare)
            for place in places.tolist():
                own = TitleCalibration(0.0, _NO_TEXT) if documents[place].is_empty else self.titles
                result[:, place] = own.slope, own.shift
        for place, document in enumerate(documents) if self.body else ():
            if self.body and document.body:
                if self.titles and document.is_empty:
                    result[1, place] = logit(self.prevalence)
                result[:, place] *= self.body.slope
                result[1, place] += self.body.shift + self.body.weigh(document.body.keys)
        return result

    def _blend(self, documents: Sequence[Document], each: list[list[Evidence]]) -> list[Evidence]:
        shares = [share for share, _ in self.weighted_models()]
        return [
            Evidence(
                slope * (self.bias + float(np.dot(shares, [part.logit for part in parts]))) + shift,
                slope * np.dot(shares, [part.weights for part in parts]),
            )
            for slope, shift, *parts in zip(*self.calibration(documents), *each, strict=True)
        ]
