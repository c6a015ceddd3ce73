"""Runs a plan: trains each candidate on its folds, then blends and calibrates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib.metadata import version
from typing import Any

import numpy as np

from pubsift.errors import PubsiftError
from pubsift.models import model_class
from pubsift.models.base import Examples, Floats, Model
from pubsift.progress import Progress
from pubsift.text.vocabulary import Vocabulary
from pubsift.triage.blend import calibrate, choose_members
from pubsift.triage.dataset import TrainingSet
from pubsift.triage.doubts import doubtful_labels
from pubsift.triage.model import Member, Provenance, Triage
from pubsift.triage.plan import FIRST_STAGE, Candidate, Recipe

_Fit = tuple[Model[Any], Floats]


class Diverged(PubsiftError):
    """A network whose weights grew without bound."""


def fit(
    papers: TrainingSet,
    vocabulary: Vocabulary,
    recipe: Recipe,
    progress: Progress,
    *,
    sources: Sequence[str] = (),
    ranked_order: bool = False,
) -> Triage:
    trainer = Trainer(papers, vocabulary, recipe.seed)
    members = trainer.members(recipe.candidates(papers), progress)

    labels = papers.labels[papers.counted]
    scores = {member.name: member.held_out[papers.counted] for member in members}
    if recipe.model == "auto" and len(members) > 1:
        chosen, reasons = choose_members(scores, labels)
    else:
        chosen, reasons = [members[-1].name], []
    blend = calibrate({name: scores[name] for name in chosen}, labels)

    return Triage(
        vocabulary=vocabulary,
        members=[
            replace(member, weight=blend.weights.get(member.name, 0.0))
            for member in members
            if member.name in (FIRST_STAGE, *chosen)
        ],
        bias=blend.bias,
        labels=papers.labels,
        background=papers.background,
        counted=papers.counted,
        fingerprints=papers.fingerprints,
        provenance=Provenance(
            pubsift=version("pubsift"),
            sources=list(sources),
            model=recipe.model,
            effort=recipe.effort,
            preset=recipe.preset,
            seed=recipe.seed,
            ranked_order=ranked_order,
            comparison=reasons,
            doubtful_labels=doubtful_labels(papers, members, blend),
        ),
    )


@dataclass(frozen=True)
class Trainer:
    papers: TrainingSet
    vocabulary: Vocabulary
    seed: int

    @cached_property
    def examples(self) -> Examples:
        documents = [self.vocabulary.encode(r.title, r.abstract) for r in self.papers.records]
        return Examples(documents, self.papers.labels)

    def members(self, candidates: Sequence[Candidate], progress: Progress) -> list[Member]:
        jobs: list[tuple[Candidate, int | None]] = []
        parts = []
        for candidate in candidates:
            runs = min(candidate.runs, len(self.papers.folds(candidate.folds)))
            own = [*range(runs)] if candidate.is_network else [*range(runs), None]
            jobs += [(candidate, fold) for fold in own]
            cost = model_class(candidate.name).cost
            parts += [(f"{candidate.name} {n + 1}/{len(own)}", cost) for n in range(len(own))]

        results: dict[str, list[_Fit]] = {candidate.name: [] for candidate in candidates}
        networks = []
        for (candidate, fold), part in zip(jobs, progress.split(parts), strict=True):
            if candidate.is_network:
                networks.append((partial(self.fit, candidate, fold), part))
            else:
                results[candidate.name].append(self.fit(candidate, fold, part))
        if networks:
            from pubsift.models.device import side_by_side

            for result in side_by_side(networks):
                results[result[0].name].append(result)

        return [
            Member(
                name,
                0.0,
                [model for model, _ in (fits if fits[0][0].is_network else fits[-1:])],
                np.fmax.reduce([held_out for _, held_out in fits]),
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
        model = model_class(candidate.name)(candidate.settings, self.vocabulary)
        model.on_epoch = on_epoch or model.on_epoch
        seed = int(np.random.SeedSequence([self.seed, fold or 0]).generate_state(1)[0])
        scores = np.full(len(self.examples), np.nan)
        if fold is None:
            model.fit(self.examples, None, seed, progress)
        else:
            chosen = self.papers.folds(candidate.folds)[fold]
            held_out = self.examples.where(chosen)
            model.fit(self.examples.where(~chosen), held_out, seed, progress)
            scores[chosen] = model.score(held_out.documents)
            if not np.isfinite(scores[chosen]).all():
                raise Diverged(f"Training {candidate.name} diverged. Lower its learning_rate.")
        return model, scores
