"""Runs a plan: has each candidate trained, then blends and calibrates."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

import numpy as np

from pubsift.progress import Progress
from pubsift.text.vocabulary import Vocabulary
from pubsift.triage.drift import Profile
from pubsift.triage.metrics import average_precision
from pubsift.triage.model import Provenance, Triage
from pubsift.triage.training.blend import calibrate, choose_members
from pubsift.triage.training.dataset import FEW, TrainingSet
from pubsift.triage.training.label_errors import doubtful_labels
from pubsift.triage.training.plan import FIRST_STAGE, Candidate, Recipe
from pubsift.triage.training.teachers import Teacher
from pubsift.triage.training.trainer import Trainer
from pubsift.wording import count

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Help:
    """What a model learns from, besides its labels."""

    source: Triage | None = None  # to start from
    teacher: Triage | None = None
    self_train: bool = False


def fit(
    papers: TrainingSet,
    vocabulary: Vocabulary,
    recipe: Recipe,
    help: Help,
    progress: Progress,
    *,
    sources: Sequence[str] = (),
    ranked_order: bool = False,
) -> Triage:
    candidates = recipe.candidates(papers, help.source)
    teacher = _teacher(help.teacher, papers, candidates) if help.teacher else None
    honest, flattered = _without_seen(teacher.papers if teacher else papers, help.source, teacher)
    if honest.rarer < papers.rarer:  # more folds may be needed for a sure cut-off
        needed = {c.name: c.runs for c in recipe.candidates(honest, help.source)}
        candidates = [replace(c, runs=max(c.runs, needed.get(c.name, 0))) for c in candidates]
    provenance = Provenance(
        pubsift=version("pubsift"),
        sources=list(sources),
        model=recipe.model,
        effort=recipe.effort,
        preset=recipe.preset,
        seed=recipe.seed,
        ranked_order=ranked_order,
        comparison=[],
        folds=honest.digest,
        unlabelled=len(papers.unlabelled),
        seen_before=flattered,
    )
    trainer = Trainer(honest, vocabulary, recipe.seed, help.source, teacher)
    if not help.self_train:
        return _blended(trainer, candidates, provenance, progress)

    first_round, second_round = progress.split([("first round", 1), ("self-training", 2)])
    first = _blended(trainer, candidates, provenance, first_round)
    trainer = replace(trainer, teacher=Teacher(first, honest, sure_only=True))
    chosen = [c for c in candidates if c.name in [member.name for member in first.members]]
    second = _blended(trainer, chosen, provenance, second_round)
    both = np.isfinite(first.held_out_logits + second.held_out_logits) & honest.counted
    before, after = (
        average_precision(honest.labels[both], model.held_out_logits[both])
        for model in (first, second)
    )
    lines = [
        *second.provenance.comparison,
        f"Self-training took held-out AP from {before:.3f} to {after:.3f}.",
    ]
    return replace(second, provenance=replace(second.provenance, comparison=lines))


def _teacher(model: Triage, papers: TrainingSet, candidates: Sequence[Candidate]) -> Teacher:
    """If the teacher was trained on these very papers, deal them into its folds."""
    alike = replace(papers, seed=model.provenance.seed)
    teacher = Teacher(model, alike if alike.digest == model.provenance.folds else papers)
    first_folds = (teacher.papers.folds(candidate.folds)[0] for candidate in candidates)
    teacher.shares_folds &= all(map(teacher.can_teach, first_folds))
    return teacher


def _without_seen(
    papers: TrainingSet, source: Triage | None, teacher: Teacher | None
) -> tuple[TrainingSet, bool]:
    """Stop counting the papers that an earlier model has learnt from, whose scores are too good.

    If too few would be left, count them all, and say that the figures are flattered.
    """
    seen, flattered = np.zeros(len(papers.records), bool), False
    for model in filter(None, [source, teacher.model if teacher else None]):
        if teacher and teacher.shares_folds and model is not source:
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


def _blended(
    trainer: Trainer, candidates: Sequence[Candidate], provenance: Provenance, progress: Progress
) -> Triage:
    papers, members = trainer.papers, trainer.members(candidates, progress)
    labels = papers.labels[papers.counted]
    scores = {member.name: member.held_out[papers.counted] for member in members}
    if provenance.model == "auto" and len(members) > 1:
        chosen, reasons = choose_members(scores, labels, eager=provenance.effort == "best")
    else:
        chosen, reasons = [members[-1].name], []
    blend = calibrate({name: scores[name] for name in chosen}, labels)
    doubts = doubtful_labels(papers, members, blend)
    return Triage(
        vocabulary=trainer.vocabulary,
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
        provenance=replace(provenance, comparison=reasons, doubtful_labels=doubts),
        profile=Profile.of(trainer.examples.documents, papers.kinds, trainer.vocabulary),
    )
