"""A trained model as a teacher, whose scores of unjudged papers are a student's labels."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from pubsift.models.shared.base import Examples, Floats, Mask, Model
from pubsift.progress import SILENT, Progress
from pubsift.triage.model import Member, Triage
from pubsift.triage.training.blend import calibrate
from pubsift.triage.training.dataset import FOLD_COUNTS, TrainingSet

_CHUNK = 256


class Teacher:
    """Gives the chance that each of the unjudged papers is relevant.

    A teacher that has learnt from the student's held-out papers would pass their labels on, and
    the cut-off would be too high. So one that `shares_folds` teaches each fold with only those of
    its models that never saw that fold.
    """

    def __init__(
        self,
        model: Triage,
        papers: TrainingSet,
        sure_only: bool = False,
        must_teach: Sequence[Mask] = (),
    ) -> None:
        self.model, self.papers, self.sure_only = model, papers, sure_only
        self.shares_folds = model.provenance.folds == papers.digest
        self.shares_folds &= all(map(self.can_teach, must_teach))
        self._unjudged = model.encode(papers.unlabelled)
        self._scores: dict[Model[Any], Floats] = {}

    def can_teach(self, held_out: Mask) -> bool:
        networks = [member for member in self.model.voters if member.models[0].is_network]
        if not self.shares_folds or not networks:
            return True
        return any(self._network_without(member, held_out) for member in networks)

    def guesses(self, held_out: Mask, progress: Progress) -> tuple[Mask, Floats]:
        """Give the unjudged papers to learn from, and their chances."""
        models = {member.name: member.models for member in self.model.voters}
        weights, bias = {m.name: m.weight for m in self.model.voters}, self.model.bias
        if self.shares_folds and held_out.any():
            # Where every network has seen these papers, the linear first stage teaches alone.
            able = self.model.voters if self.can_teach(held_out) else self.model.members[:1]
            found = {m.name: self._without(m, held_out) for m in able}
            models = {name: [model] for name, model in found.items() if model}
            if models.keys() != weights.keys():
                counted = self.model.counted
                scores = {m.name: m.held_out[counted] for m in able if found[m.name]}
                blend = calibrate(scores, self.model.labels[counted])
                weights, bias = blend.weights, blend.bias

        each = [(weights[name] / len(own), model) for name, own in models.items() for model in own]
        logits = np.full(len(self._unjudged), bias)
        parts = progress.split([("", model.cost) for _, model in each])
        for (weight, model), part in zip(each, parts, strict=True):
            logits += weight * self._score(model, part)
        chances = expit(logits)
        if not self.sure_only:
            return np.ones(len(logits), bool), chances
        # The surer half of each class, with as many relevant ones as the chances add up to.
        place, relevant = np.argsort(np.argsort(-logits, kind="stable")), chances.sum()
        top = place < relevant / 2
        chosen = top | (place >= (len(logits) + relevant) / 2)
        return chosen, top[chosen].astype(np.float64)

    def _score(self, model: Model[Any], progress: Progress) -> Floats:
        if model not in self._scores:
            parts: list[Floats] = []
            for start in range(0, len(self._unjudged), _CHUNK):
                progress(start / len(self._unjudged))
                parts.append(model.score(self._unjudged[start : start + _CHUNK]))
            self._scores[model] = np.concatenate(parts)
        return self._scores[model]

    def _without(self, member: Member, held_out: Mask) -> Model[Any] | None:
        if member.models[0].is_network:
            return self._network_without(member, held_out)
        model = member.models[0].untrained()
        model.fit(self._judged.where(~held_out), None, 0, SILENT)
        return model

    def _network_without(self, member: Member, held_out: Mask) -> Model[Any] | None:
        folds = zip(member.models, self._folds_of(member), strict=False)
        return next((model for model, fold in folds if fold[held_out].all()), None)

    def _folds_of(self, member: Member) -> Sequence[Mask]:
        scored, runs = np.isfinite(member.held_out), len(member.models)
        ways = (self.papers.folds(number)[:runs] for number in FOLD_COUNTS if number >= runs)
        return next((folds for folds in ways if (np.any(folds, axis=0) == scored).all()), [])

    @cached_property
    def _judged(self) -> Examples:
        return Examples(self.model.encode(self.papers.records), self.papers.labels)
