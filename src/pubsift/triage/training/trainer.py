"""Fits a plan's candidates on their folds."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from pubsift.errors import PubsiftError
from pubsift.models import model_class
from pubsift.models.linear import Linear
from pubsift.models.shared.base import Examples, Floats, Mask, Model, as_one
from pubsift.models.shared.field_model import FieldScorer
from pubsift.progress import SILENT, Progress
from pubsift.text.vocabulary import Document, Vocabulary
from pubsift.triage.drift import Profile
from pubsift.triage.model import Member
from pubsift.triage.training.blend import Trial, passes_trial
from pubsift.triage.training.dataset import TrainingSet
from pubsift.triage.training.feature_weights import chosen_settings
from pubsift.triage.training.plan import Plan
from pubsift.triage.training.positive_unlabelled import relabelled
from pubsift.triage.training.recipe import Candidate

_CHOOSING = 6  # what it costs to choose the linear model's settings, in its fits


class Diverged(PubsiftError):
    """A network whose weights grew without bound."""


@dataclass(frozen=True)
class Fit:
    model: Model[Any]
    held_out: Floats  # for each paper; NaN for those that the model learnt from
    from_title: Floats  # the same, with the abstracts left out


@dataclass(frozen=True)
class Trainer:
    plan: Plan
    vocabulary: Vocabulary
    _learnt_from: dict[bytes, Examples] = field(default_factory=dict, init=False)

    @cached_property
    def examples(self) -> Examples:
        papers = self.plan.papers
        return Examples(self.vocabulary.read(papers.records), papers.labels)

    @cached_property
    def profile(self) -> Profile:
        return Profile.of(self.examples.documents, self.plan.papers.kinds, self.vocabulary)

    def folds(self, candidate: Candidate) -> list[int]:
        """Give the folds to train: the candidate's, as far as the teacher's networks reach."""
        folds, teacher = (
            self.plan.papers.folds(candidate.folds)[: candidate.runs],
            self.plan.teacher,
        )
        taught = list(itertools.takewhile(teacher.can_teach, folds)) if teacher else []
        return list(range(len(taught or folds)))

    def members(self, progress: Progress) -> tuple[list[Member], list[str]]:
        """Give a member for each candidate, and a line on each that failed its trial instead."""
        candidates = self.plan.candidates
        for candidate in candidates:
            self._model(candidate, 0).prepare()
        costs = [model_class(c.name).cost * len(self.folds(c)) for c in candidates]
        costs[0] += _CHOOSING
        guesses = self.plan.teacher is not None or self.plan.papers.lacks_rejected
        guessing, *parts = progress.split(
            [("guessing labels", 0.2 * sum(costs) + 15 if guesses else 0)]
            + [(candidate.name, cost) for candidate, cost in zip(candidates, costs, strict=True)]
        )
        self._guess_labels(guessing)

        fits: dict[str, list[Fit]] = {candidate.name: [] for candidate in candidates}
        members, notes, waiting = [], [], []
        for candidate, part in zip(candidates, parts, strict=True):
            if not candidate.is_network:
                members.append(self._linear_member(candidate, part))
                continue
            folds = self.folds(candidate)
            each = part.split([(f"{fold + 1}/{len(folds)}", 1) for fold in folds])
            jobs = [(partial(self.fit, candidate, fold), each[fold]) for fold in folds]
            if candidate.on_trial:
                job, its_part = jobs.pop(0)
                trial = job(its_part)
                passed, note = passes_trial([trial_of(members[0], trial, self.plan.papers)])
                if not passed:
                    notes.append(note)
                    part(1.0)
                    continue
                fits[candidate.name].append(trial)
            if model_class(candidate.name).trains_alone:
                fits[candidate.name] += [job(its_part) for job, its_part in jobs]
            else:
                waiting += jobs
        if waiting:
            from pubsift.models.shared.device import side_by_side

            for fit in side_by_side(waiting):
                fits[fit.model.name].append(fit)

        return [*members, *(member_of(own) for own in fits.values() if own)], notes

    def fit(
        self,
        candidate: Candidate,
        fold: int | None,
        progress: Progress,
        on_epoch: Callable[[float], None] | None = None,
    ) -> Fit:
        """Fit on all papers but those of `fold`, and give the model with its scores of those."""
        model, chosen = self._model(candidate, fold or 0), self._held_out(candidate, fold)
        model.on_epoch = on_epoch or model.on_epoch
        seed = seed_of(self.plan.seed, fold or 0)
        held_out = self.examples.where(chosen)
        model.fit(self._without(chosen, SILENT), held_out or None, seed, progress)
        model.source = None
        return self.scored(model, chosen)

    def scored(self, model: Model[Any], held_out: Mask) -> Fit:
        return Fit(model, *held_out_scores([model], self.examples.documents, held_out)[..., 0])

    def _linear_member(self, candidate: Candidate, progress: Progress) -> Member:
        """Choose its settings, score each fold, then fit it once more, on all papers."""
        papers, folds = self.plan.papers, self.folds(candidate)
        model = self._model(candidate, 0)
        assert isinstance(model, Linear)
        names = [f"{fold + 1}/{len(folds)}" for fold in folds]
        choosing, *each, last = progress.split(
            [("weighing the features", _CHOOSING * model.cost), *((n, 1) for n in [*names, "all"])]
        )
        if candidate.fixed is not None:
            judged = self.examples.where(papers.counted), papers.slices[papers.counted]
            settings = chosen_settings(model, *judged, candidate.fixed, choosing)
            candidate = replace(candidate, settings=settings)

        held_out, from_title, from_fields, untagged = np.full((4, len(self.examples)), np.nan)
        for fold, part in zip(folds, each, strict=True):
            fit, chosen = self.fit(candidate, fold, part), self._held_out(candidate, fold)
            assert isinstance(fit.model, Linear)
            documents = self.examples.where(chosen).documents
            held_out[chosen], from_title[chosen] = fit.held_out[chosen], fit.from_title[chosen]
            from_fields[chosen] = FieldScorer([fit.model.fields]).logits(documents)[:, 0]
            if candidate.settings.entities:  # a cascade's first stage goes without the tagger
                untagged[chosen] = fit.model.text_only().score(documents)
        model = self.fit(candidate, None, last).model
        assert isinstance(model, Linear)
        return Member(
            candidate.name,
            0.0,
            [model],
            held_out,
            untagged if candidate.settings.entities else None,
            from_fields if model.fields.tables else None,
            from_title,
        )

    def _model(self, candidate: Candidate, fold: int) -> Model[Any]:
        model = model_class(candidate.name)(candidate.settings, self.vocabulary)
        for member in self.plan.source.members if self.plan.source else []:
            if member.name == candidate.name:
                model.source = member.models[fold % len(member.models)]
        return model

    def _held_out(self, candidate: Candidate, fold: int | None) -> Mask:
        if fold is None:
            return np.zeros(len(self.examples), bool)
        return self.plan.papers.folds(candidate.folds)[fold]

    def _guess_labels(self, progress: Progress) -> None:
        """Do it for every fold beforehand, so that networks side by side don't each do it."""
        masks = [self._held_out(c, fold) for c in self.plan.candidates for fold in self.folds(c)]
        distinct = {m.tobytes(): m for m in [*masks, np.zeros(len(self.examples), bool)]}
        parts = progress.split([("", 1)] * len(distinct))
        for mask, part in zip(distinct.values(), parts, strict=True):
            self._without(mask, part)

    def _without(self, held_out: Mask, progress: Progress) -> Examples:
        """Give what a fold learns from. No guess in it rests on the papers that it holds out."""
        if (key := held_out.tobytes()) not in self._learnt_from:
            papers, examples = self.plan.papers, self.examples.where(~held_out)
            if papers.lacks_rejected:
                layout = papers.background[~held_out], papers.slices[~held_out]
                examples = relabelled(examples, *layout, self.vocabulary, progress)
            if self.plan.teacher:
                chosen, chances = self.plan.teacher.guesses(held_out, progress)
                unjudged = list(itertools.compress(self.unjudged, chosen))
                examples = examples.with_guesses(unjudged, chances)
            if papers.model_labelled:
                labels = np.array([record.label for record in papers.model_labelled], np.float64)
                examples = examples.with_guesses(self._model_labelled, labels)
            self._learnt_from[key] = examples
        return self._learnt_from[key]

    @cached_property
    def _model_labelled(self) -> list[Document]:
        return self.vocabulary.read(self.plan.papers.model_labelled)

    @cached_property
    def unjudged(self) -> list[Document]:
        return self.vocabulary.read(self.plan.papers.unlabelled)


def seed_of(seed: int, fold: int) -> int:
    return int(np.random.SeedSequence([seed, fold]).generate_state(1)[0])


def held_out_scores(
    models: Sequence[Model[Any]], documents: Sequence[Document], held_out: Mask
) -> Floats:
    """Give [2, papers, models] log-odds: of the papers held out, and of their bare titles."""
    scores, together = np.full((2, len(documents), len(models)), np.nan), as_one(models)
    scores[0, held_out] = together.score(list(itertools.compress(documents, held_out)))
    if not np.isfinite(scores[0, held_out]).all():
        raise Diverged(f"Training {models[0].name} diverged. Lower its learning_rate.")
    titled = held_out & np.array([document.title_length > 0 for document in documents])
    titles = [document.title_alone() for document in itertools.compress(documents, titled)]
    scores[1, titled] = together.score(titles)
    return scores


def trial_of(first_stage: Member, trial: Fit, papers: TrainingSet) -> Trial:
    scored = np.isfinite(trial.held_out) & papers.counted
    scores = {first_stage.name: first_stage.held_out, trial.model.name: trial.held_out}
    return {name: own[scored] for name, own in scores.items()}, papers.labels[scored]


def member_of(fits: Sequence[Fit]) -> Member:
    held_out, from_title = np.fmax.reduce([(fit.held_out, fit.from_title) for fit in fits])
    return Member(fits[0].model.name, 0.0, [f.model for f in fits], held_out, from_title=from_title)
