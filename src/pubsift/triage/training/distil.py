"""Distils a blend's slow members into one small network.

They have all held out the same fold. So does the student, whose scores there can set a cut-off:
nothing that it was taught rests on those papers.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from pubsift.models import model_class
from pubsift.models.shared.base import Examples, Floats, Mask, Model
from pubsift.progress import SILENT, Progress
from pubsift.text.vocabulary import Document
from pubsift.triage.model import Member
from pubsift.triage.training.blend import calibrate
from pubsift.triage.training.recipe import FOLDS
from pubsift.triage.training.trainer import Trainer, member_of

_PAPERS_SHOWN = 80_000  # about, in all epochs together
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 10
_ABSTRACT_DROPOUT = 0.25  # so each title learns what its whole paper was given
_CHUNK = 512


def distil(teachers: Sequence[Member], trainer: Trainer, progress: Progress) -> Member:
    papers = trainer.plan.papers
    held_out = np.isfinite([member.held_out for member in teachers]).all(axis=0)
    if held_out.all():  # none of them is a network
        held_out = papers.folds(FOLDS)[0]
    judged = trainer.examples.where(~held_out)
    documents = [*judged.documents, *trainer.unjudged]
    teaching, learning = progress.split([("scoring", 1), ("", 4)])
    chances = _chances(teachers, trainer, held_out, documents, teaching)
    sure = np.flatnonzero(~papers.background[~held_out])
    chances[sure] = (chances[sure] + judged.labels[sure]) / 2

    student = _student(teachers, trainer, len(documents))
    student.fit(Examples(documents, chances > 0.5, chances), None, trainer.plan.seed, learning)
    student.source = None
    return member_of([trainer.scored(student, held_out)])


def _chances(
    teachers: Sequence[Member],
    trainer: Trainer,
    held_out: Mask,
    documents: Sequence[Document],
    progress: Progress,
) -> Floats:
    counted = trainer.plan.papers.counted
    blend = calibrate(
        {member.name: member.held_out[counted] for member in teachers},
        trainer.plan.papers.labels[counted],
    )
    models = {member.name: _blind_to(held_out, member, trainer) for member in teachers}
    parts = []
    for start in range(0, len(documents), _CHUNK):
        progress(start / len(documents))
        chunk = documents[start : start + _CHUNK]
        scores = {n: np.mean([m.score(chunk) for m in own], axis=0) for n, own in models.items()}
        parts.append(blend.logits(scores))
    progress(1.0)
    chances: Floats = expit(np.concatenate(parts))
    return chances


def _blind_to(held_out: Mask, member: Member, trainer: Trainer) -> list[Model[Any]]:
    """What is no network was fitted on all papers in the end, so it is fitted again."""
    if member.models[0].is_network:
        return member.models
    model = member.models[0].untrained()
    model.fit(trainer.without(held_out, SILENT), None, 0, SILENT)
    return [model]


def _student(teachers: Sequence[Member], trainer: Trainer, papers: int) -> Model[Any]:
    """It starts from a teacher of its own shape, if there is one."""
    architecture = model_class("hrnn")
    small = architecture.presets["small"]
    alike = next((m.models[0] for m in teachers if m.models[0].settings == small), None)
    settings = replace(
        small,
        epochs=min(max(math.ceil(_PAPERS_SHOWN / papers), _FEWEST_EPOCHS), _MOST_EPOCHS),
        learning_rate=small.learning_rate / (2 if alike else 1),
        abstract_dropout=_ABSTRACT_DROPOUT,
    )
    student = architecture(settings, trainer.vocabulary)
    student.source = alike
    return student
