"""Distils a slow model into one small network, in two steps.

First the student is taught only by what never saw the first fold, so that its scores there can set
a cut-off. Then it goes on with all papers and the whole teacher, as the linear model is fitted once
more after its folds.
"""

import math
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from pubsift.models import model_class
from pubsift.models.shared.base import Examples, Mask, Model
from pubsift.progress import Progress
from pubsift.triage.model import Member, Triage
from pubsift.triage.training.dataset import FOLD_COUNTS
from pubsift.triage.training.recipe import FOLDS
from pubsift.triage.training.teachers import Teacher
from pubsift.triage.training.trainer import Trainer, member_of

_STUDENT = {"hidden": 64, "learning_rate": 0.004, "abstract_dropout": 0.25}  # changes to `small`
# Of the unlabelled papers, it learns from so many of the likeliest, and of the rest at random.
_LIKELIEST, _OTHERS = 11_000, 5_000
MOST_UNLABELLED = _LIKELIEST + _OTHERS
_PAPERS_SHOWN = 45_000  # about, in the epochs of one step
_FEWEST_EPOCHS, _MOST_EPOCHS = 2, 8


def distil(slow: Triage, first_stage: Member, trainer: Trainer, progress: Progress) -> Member:
    papers, judged = trainer.plan.papers, trainer.examples
    chosen = _worth_scoring(first_stage, trainer)
    documents = [*judged.documents, *compress(trainer.unjudged, chosen)]
    everything = replace(papers, unlabelled=[*papers.records, *compress(papers.unlabelled, chosen)])
    teacher = Teacher(slow, everything)
    folds = [papers.folds(number)[0] for number in (FOLDS, *FOLD_COUNTS)]
    first_fold = next(filter(teacher.can_teach, folds), folds[0])

    architecture = model_class("hrnn")
    epochs = min(max(math.ceil(_PAPERS_SHOWN / len(documents)), _FEWEST_EPOCHS), _MOST_EPOCHS)
    settings = replace(architecture.presets["small"], epochs=epochs, **_STUDENT)

    def taught(held_out: Mask, source: Model[Any] | None, progress: Progress) -> Model[Any]:
        scoring, learning = progress.split([("scoring", 1), ("", 2)])
        _, chances = teacher.guesses(held_out, scoring)
        sure = np.flatnonzero(~papers.background)
        chances[sure] = (chances[sure] + papers.labels[sure]) / 2
        examples = Examples(documents, chances > 0.5, chances)
        rate = settings.learning_rate / (2 if source else 1)
        student = architecture(replace(settings, learning_rate=rate), trainer.vocabulary)
        student.source = source
        left_out = np.pad(held_out, (0, len(documents) - len(judged)))
        student.fit(examples.where(~left_out), None, trainer.plan.seed, learning)
        student.source = None
        return student

    first, second = progress.split([("1/2", 1), ("2/2", 1)])
    fit = trainer.scored(taught(first_fold, None, first), first_fold)
    return replace(member_of([fit]), models=[taught(np.zeros_like(first_fold), fit.model, second)])


def _worth_scoring(first_stage: Member, trainer: Trainer) -> Mask:
    order = np.argsort(-first_stage.models[0].score(trainer.unjudged), kind="stable")
    others = np.random.default_rng(trainer.plan.seed).permutation(order[_LIKELIEST:])
    return np.isin(np.arange(len(order)), [*order[:_LIKELIEST], *others[:_OTHERS]])
