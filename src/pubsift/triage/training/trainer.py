"""Trains candidates on their folds."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pubsift.errors import PubsiftError
from pubsift.models import model_class
from pubsift.models.linear import Linear
from pubsift.models.shared.base import Examples, Floats, Model
from pubsift.progress import SILENT, Progress
from pubsift.text.vocabulary import Document, Vocabulary
from pubsift.triage.model import Member, Triage
from pubsift.triage.training.dataset import TrainingSet
from pubsift.triage.training.plan import FIRST_STAGE, Candidate
from pubsift.triage.training.positive_unlabelled import relabelled
from pubsift.triage.training.teachers import Teacher

_Fit = tuple[Model[Any], Floats]


class Diverged(PubsiftError):
    """A network whose weights grew without bound."""


@dataclass(frozen=True)
class Trainer:
    papers: TrainingSet
    vocabulary: Vocabulary
    seed: int
    source: Triage | None = None  # whose members are started from
    teacher: Teacher | None = None
    _lessons: dict[bytes, Examples] = field(default_factory=dict, init=False)

    @cached_property
    def examples(self) -> Examples:
        return Examples(self.vocabulary.read(self.papers.records), self.papers.labels)

    def folds(self, candidate: Candidate) -> list[int]:
        """Give the folds to train: the candidate's, as far as the teacher's networks reach."""
        folds = self.papers.folds(candidate.folds)[: candidate.runs]
        taught = list(itertools.takewhile(self.teacher.can_teach, folds)) if self.teacher else []
        return list(range(len(taught or folds)))

    def members(self, candidates: Sequence[Candidate], progress: Progress) -> list[Member]:
        jobs: list[tuple[Candidate, int | None]] = []
        parts = []
        for candidate in candidates:
            self._model(candidate, 0).prepare()
            own = [*self.folds(candidate), *([] if candidate.is_network else [None])]
            jobs += [(candidate, fold) for fold in own]
            cost = model_class(candidate.name).cost
            parts += [(f"{candidate.name} {n + 1}/{len(own)}", cost) for n in range(len(own))]

        guessing = self.teacher is not None or self.papers.lacks_rejected
        share = 0.2 * sum(cost for _, cost in parts) + 15 if guessing else 0
        first, *rest = progress.split([("guessing labels", share), *parts])
        folds = {mask.tobytes(): mask for mask in itertools.starmap(self._held_out, jobs)}
        for mask, part in zip(folds.values(), first.split([("", 1)] * len(folds)), strict=True):
            self._lesson(mask, part)

        results: dict[str, list[_Fit]] = {candidate.name: [] for candidate in candidates}
        networks = []
        for (candidate, fold), part in zip(jobs, rest, strict=True):
            if candidate.is_network and not model_class(candidate.name).trains_alone:
                networks.append((partial(self.fit, candidate, fold), part))
            else:
                results[candidate.name].append(self.fit(candidate, fold, part))
        if networks:
            from pubsift.models.shared.device import side_by_side

            for result in side_by_side(networks):
                results[result[0].name].append(result)

        return [
            Member(
                name,
                0.0,
                [model for model, _ in (fits if fits[0][0].is_network else fits[-1:])],
                np.fmax.reduce([held_out for _, held_out in fits]),
                self._untagged(fits) if name == FIRST_STAGE else None,
            )
            for name, fits in results.items()
        ]

    def fit(
        self,
        candidate: Candidate,
        fold: int | None,
        progress: Progress,
        on_epoch: Callable[[float], None] | None = None,
    ) -> _Fit:
        """Fit on all papers but those of `fold`, and give the model with its scores of those."""
        model, chosen = self._model(candidate, fold or 0), self._held_out(candidate, fold)
        model.on_epoch = on_epoch or model.on_epoch
        seed = int(np.random.SeedSequence([self.seed, fold or 0]).generate_state(1)[0])
        held_out = self.examples.where(chosen)
        model.fit(self._lesson(chosen, SILENT), held_out or None, seed, progress)
        model.source = None
        scores = np.full(len(self.examples), np.nan)
        scores[chosen] = model.score(held_out.documents)
        if not np.isfinite(scores[chosen]).all():
            raise Diverged(f"Training {candidate.name} diverged. Lower its learning_rate.")
        return model, scores

    def _untagged(self, fits: Sequence[_Fit]) -> Floats | None:
        """A cascade's first stage goes without the tagger, so it needs its own held-out scores."""
        scores = np.full(len(self.examples), np.nan)
        for model, held_out in fits:
            if not (isinstance(model, Linear) and model.settings.entities):
                return None
            chosen = np.isfinite(held_out)
            scores[chosen] = model.without_entities().score(self.examples.where(chosen).documents)
        return scores

    def _model(self, candidate: Candidate, fold: int) -> Model[Any]:
        model = model_class(candidate.name)(candidate.settings, self.vocabulary)
        for member in self.source.members if self.source else []:
            if member.name == candidate.name:
                model.source = member.models[fold % len(member.models)]
        return model

    def _held_out(self, candidate: Candidate, fold: int | None) -> NDArray[np.bool_]:
        if fold is None:
            return np.zeros(len(self.papers.records), bool)
        return self.papers.folds(candidate.folds)[fold]

    def _lesson(self, held_out: NDArray[np.bool_], progress: Progress) -> Examples:
        """Give what a fold learns from. No guess in it rests on the papers that it holds out."""
        if (key := held_out.tobytes()) not in self._lessons:
            papers, examples = self.papers, self.examples.where(~held_out)
            if papers.lacks_rejected:
                layout = papers.background[~held_out], papers.slices[~held_out]
                examples = relabelled(examples, *layout, self.vocabulary, progress)
            if self.teacher:
                chosen, chances = self.teacher.guesses(held_out, progress)
                unjudged = list(itertools.compress(self._unjudged, chosen))
                examples = examples.with_guesses(unjudged, chances)
            self._lessons[key] = examples
        return self._lessons[key]

    @cached_property
    def _unjudged(self) -> list[Document]:
        return self.vocabulary.read(self.papers.unlabelled)
