"""Fits each candidate for all topics at once, on folds that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from pubsift.models import model_class
from pubsift.models.linear import Linear
from pubsift.models.shared.base import Examples, Mask
from pubsift.models.shared.field_model import FieldScorer
from pubsift.progress import Progress
from pubsift.text.vocabulary import Vocabulary
from pubsift.triage.drift import Profile
from pubsift.triage.model import Member
from pubsift.triage.training.blend import passes_trial
from pubsift.triage.training.feature_weights import chosen_settings
from pubsift.triage.training.recipe import Candidate
from pubsift.triage.training.topic_set import NOT_JUDGED, TopicSet
from pubsift.triage.training.trainer import Fit, held_out_scores, member_of, seed_of, trial_of

_CHOOSING = 4  # what it costs to choose the linear model's settings, in its fits


@dataclass(frozen=True)
class TopicTrainer:
    """Its lists have an item for each topic, with scores of the papers judged for that topic."""

    papers: TopicSet
    vocabulary: Vocabulary

    @cached_property
    def examples(self) -> Examples:
        values = self.papers.values
        targets = np.where(values == NOT_JUDGED, np.nan, values)
        return Examples(self.vocabulary.read(self.papers.records), values == 1, targets)

    @property
    def profile(self) -> Profile:
        kinds = np.where(self.examples.labels.any(axis=1), 0, 1 + self.papers.background)
        return Profile.of(self.examples.documents, kinds, self.vocabulary)

    def members(
        self, candidates: Sequence[Candidate], progress: Progress
    ) -> tuple[list[list[Member]], list[str]]:
        """Give each topic's members, and a line on each candidate that failed its trial."""
        for candidate in candidates:
            model_class(candidate.name)(candidate.settings, self.vocabulary).prepare()
        parts = progress.split(
            [(c.name, model_class(c.name).cost * c.runs + _CHOOSING) for c in candidates]
        )
        found: list[list[Member]] = []
        notes = []
        for candidate, part in zip(candidates, parts, strict=True):
            if not candidate.is_network:
                found.append(self._linear(candidate, part))
            elif isinstance(result := self._networks(candidate, found[0], part), str):
                notes.append(result)
            else:
                found.append(result)
            part(1.0)
        return list(map(list, zip(*found, strict=True))), notes

    def _networks(
        self, candidate: Candidate, first_stage: list[Member], progress: Progress
    ) -> list[Member] | str:
        from pubsift.models.shared.device import side_by_side

        folds = self.papers.folds(candidate.folds)[: candidate.runs]
        parts = progress.split([(f"{fold + 1}/{len(folds)}", 1) for fold in range(len(folds))])
        jobs = [(partial(self._fit, candidate, held, i), parts[i]) for i, held in enumerate(folds)]
        fits = []
        if candidate.on_trial:
            job, part = jobs.pop(0)
            fits.append(job(part))
            passed, note = passes_trial(list(map(trial_of, first_stage, fits[0], self.papers.sets)))
            if not passed:
                return note
        if model_class(candidate.name).trains_alone:
            fits += [job(part) for job, part in jobs]
        else:
            fits += side_by_side(jobs)
        return list(map(member_of, zip(*fits, strict=True)))

    def _linear(self, candidate: Candidate, progress: Progress) -> list[Member]:
        """Choose its settings, score each fold, then fit it once more, on all papers."""
        folds = self.papers.folds(candidate.folds)
        model = model_class(candidate.name)(candidate.settings, self.vocabulary)
        assert isinstance(model, Linear)
        names = [f"{fold + 1}/{len(folds)}" for fold in range(len(folds))]
        choosing, *each, last = progress.split(
            [("weighing the features", _CHOOSING * model.cost), *((n, 1) for n in [*names, "all"])]
        )
        counted = self.examples.where(~self.papers.background)
        slices = self.papers.slices[~self.papers.background]
        model.settings = chosen_settings(model, counted, slices, candidate.fixed or (), choosing)

        shape = self.papers.values.shape
        held_out, from_title, from_fields, untagged = np.full((4, *shape), np.nan)
        for held, part in zip(folds, each, strict=True):
            family = model.untrained().fit_topics(self.examples.where(~held), None, 0, part)
            scores = held_out_scores(family, self.examples.documents, held)
            held_out[held], from_title[held] = scores[:, held]
            documents = self.examples.where(held).documents
            from_fields[held] = FieldScorer([own.fields for own in family]).logits(documents)
            if model.settings.entities:  # a cascade's first stage goes without the tagger
                stage = model.together([own.text_only() for own in family])
                untagged[held] = stage.score(documents)
        return [
            Member(
                candidate.name,
                0.0,
                [own],
                held_out[judged, topic],
                untagged[judged, topic] if model.settings.entities else None,
                from_fields[judged, topic] if own.fields.tables else None,
                from_title[judged, topic],
            )
            for topic, (own, judged) in enumerate(
                zip(model.fit_topics(self.examples, None, 0, last), self.papers.judged, strict=True)
            )
        ]

    def _fit(self, candidate: Candidate, held: Mask, fold: int, progress: Progress) -> list[Fit]:
        model = model_class(candidate.name)(candidate.settings, self.vocabulary)
        examples = self.examples.where(~held), self.examples.where(held)
        family = model.fit_topics(*examples, seed_of(self.papers.seed, fold), progress)
        scores = held_out_scores(family, self.examples.documents, held)
        return [
            Fit(family[topic], *scores[:, judged, topic])
            for topic, judged in enumerate(self.papers.judged)
        ]
