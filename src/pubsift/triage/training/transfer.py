"""Learning from an earlier model, without letting what it has seen flatter the cut-off."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from pubsift.triage.model import Triage
from pubsift.triage.training.dataset import FEW, TrainingSet
from pubsift.wording import count

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TransferOptions:
    """What a model learns from, besides its labels."""

    source: Triage | None = None  # to start from
    teacher: Triage | None = None
    self_train: bool = False
    labelled_by: str = ""  # the language model that gave labels
    unchecked: bool = False  # those stand in for judged papers


def in_teachers_folds(papers: TrainingSet, teacher: Triage | None) -> TrainingSet:
    """If the teacher was trained on these very papers, deal them as it did."""
    if teacher is None:
        return papers
    alike = replace(papers, seed=teacher.provenance.seed)
    return alike if alike.digest == teacher.provenance.folds else papers


def without_seen(
    papers: TrainingSet, transfer: TransferOptions, shares_folds: bool
) -> tuple[TrainingSet, bool]:
    """Stop counting the papers that an earlier model has learnt from, whose scores are too good.

    If too few would be left, count them all, and say that the figures are flattered.
    """
    seen, flattered = np.zeros(len(papers.records), bool), False
    for model in filter(None, [transfer.source, transfer.teacher]):
        if shares_folds and model is not transfer.source:
            seen |= ~model.counted
            flattered = model.provenance.seen_before
        else:
            seen |= np.array(list(map(model.has_seen, papers.records)))
        papers = replace(papers, fingerprints=np.union1d(papers.fingerprints, model.fingerprints))
    if not (number := int((seen & papers.counted).sum())):
        return papers, flattered
    unseen = replace(papers, counted=papers.counted & ~seen)
    enough = unseen.rarer >= min(FEW, papers.rarer)
    log.warning(
        "The earlier model has learnt from %s of these. %s",
        count(number, "paper"),
        "They are learnt from again, but the cut-off and the expected figures rest on the others."
        if enough
        else "Too few others are left, so the figures are too good and recall is not promised.",
    )
    return (unseen, flattered) if enough else (papers, True)
