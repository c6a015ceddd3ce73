"""Training from start to end: plan, fit, blend, calibrate."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

import numpy as np

from pubsift.progress import Progress
from pubsift.text.vocabulary import Vocabulary
from pubsift.triage.metrics import average_precision
from pubsift.triage.model import Member, Provenance, Triage
from pubsift.triage.summary import describe_voters
from pubsift.triage.training.blend import calibrate, calibrate_titles, choose_members
from pubsift.triage.training.dataset import TrainingSet
from pubsift.triage.training.distil import MOST_UNLABELLED, distil
from pubsift.triage.training.label_errors import label_errors
from pubsift.triage.training.plan import make_plan
from pubsift.triage.training.recipe import FIRST_STAGE, Recipe
from pubsift.triage.training.teachers import Teacher
from pubsift.triage.training.trainer import Trainer
from pubsift.triage.training.transfer import TransferOptions


def fit(
    papers: TrainingSet,
    vocabulary: Vocabulary,
    recipe: Recipe,
    transfer: TransferOptions,
    progress: Progress,
    *,
    sources: Sequence[str] = (),
    ranked_order: bool = False,
) -> Triage:
    plan = make_plan(papers, recipe, transfer)
    provenance = replace(
        provenance_of(recipe, sources, ranked_order),
        folds=plan.papers.digest,
        unlabelled=len(papers.unlabelled),
        seen_before=plan.seen_before,
        labelled_by=transfer.labelled_by,
        model_labelled=len(papers.model_labelled),
        unchecked=transfer.unchecked,
    )
    trainer = Trainer(plan, vocabulary)
    if recipe.fast:
        first, second = progress.split([("", 0.1 if transfer.teacher else 1), ("distilling", 1)])
        model = _fit_and_blend(trainer, provenance, first)
        return _distilled(model, transfer.teacher, trainer, second)
    if transfer.self_train:
        first, second = progress.split([("first round", 1), ("self-training", 2)])
        return _self_train(_fit_and_blend(trainer, provenance, first), trainer, second)
    return _fit_and_blend(trainer, provenance, progress)


def provenance_of(recipe: Recipe, sources: Sequence[str], ranked_order: bool) -> Provenance:
    return Provenance(
        pubsift=version("pubsift"),
        sources=list(sources),
        model=recipe.model,
        effort=recipe.effort,
        preset=recipe.preset,
        seed=recipe.seed,
        ranked_order=ranked_order,
        comparison=[],
    )


def _fit_and_blend(trainer: Trainer, provenance: Provenance, progress: Progress) -> Triage:
    members, notes = trainer.members(progress)
    model = blended(members, trainer.plan.papers, replace(provenance, comparison=notes))
    return replace(model, profile=trainer.profile)


def blended(members: list[Member], papers: TrainingSet, provenance: Provenance) -> Triage:
    """Choose among the members, where that was asked for, and calibrate them."""
    chosen, reasons = [members[-1].name], list[str]()
    if provenance.model == "auto" and len(members) > 1:
        scores = {member.name: member.held_out[papers.counted] for member in members}
        is_eager = provenance.effort == "best"
        chosen, reasons = choose_members(scores, papers.labels[papers.counted], is_eager)
    comparison = reasons + provenance.comparison
    return _calibrated(members, chosen, papers, replace(provenance, comparison=comparison))


def _calibrated(
    members: list[Member], chosen: list[str], papers: TrainingSet, provenance: Provenance
) -> Triage:
    labels = papers.labels[papers.counted]
    scores = {member.name: member.held_out[papers.counted] for member in members}
    blend = calibrate({name: scores[name] for name in chosen}, labels)
    model = Triage(
        vocabulary=members[0].models[0].vocabulary,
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
        provenance=replace(provenance, doubtful_labels=label_errors(papers, members, blend)),
    )
    return replace(model, titles=calibrate_titles(model.blended_titles[papers.counted], labels))


def _distilled(
    model: Triage, teacher: Triage | None, trainer: Trainer, progress: Progress
) -> Triage:
    """Put one small network in place of the model's voters, or of the teacher's."""
    slow, first_stage = teacher or model, model.members[0]
    if not teacher and len(model.members) == 1:
        progress(1.0)
        return model
    student = distil(slow, first_stage, trainer, progress)
    line = f"It is distilled from {describe_voters(slow)}."
    unlabelled = min(model.provenance.unlabelled, MOST_UNLABELLED)
    # The student has seen every fold in the end, so as a teacher it shares none.
    provenance = replace(model.provenance, comparison=[line], folds="", unlabelled=unlabelled)
    fast = _calibrated([first_stage, student], [student.name], trainer.plan.papers, provenance)
    return replace(fast, profile=model.profile)


def _self_train(first: Triage, trainer: Trainer, progress: Progress) -> Triage:
    """Train the members that were chosen again, with the first model as their teacher."""
    papers, kept = trainer.plan.papers, {member.name: member for member in first.members}
    candidates = [
        replace(c, settings=kept[c.name].models[0].settings, fixed=None, on_trial=False)
        for c in trainer.plan.candidates
        if c.name in kept
    ]
    teacher = Teacher(first, papers, sure_only=True)
    plan = replace(trainer.plan, candidates=candidates, teacher=teacher)
    second = _fit_and_blend(Trainer(plan, trainer.vocabulary), first.provenance, progress)

    both = np.isfinite(first.held_out_logits + second.held_out_logits) & first.counted
    before, after = (
        average_precision(first.labels[both], model.held_out_logits[both])
        for model in (first, second)
    )
    line = f"Self-training took held-out AP from {before:.3f} to {after:.3f}."
    provenance = replace(second.provenance, comparison=[*second.provenance.comparison, line])
    return replace(second, provenance=provenance)
