"""Settles, before anything is fitted, which papers count, in which folds, and what is trained."""

from dataclasses import dataclass, replace

from pubsift.triage.model import Triage
from pubsift.triage.training.dataset import TrainingSet
from pubsift.triage.training.recipe import Candidate, Recipe
from pubsift.triage.training.teachers import Teacher
from pubsift.triage.training.transfer import TransferOptions, in_teachers_folds, without_seen


@dataclass(frozen=True)
class Plan:
    papers: TrainingSet
    candidates: list[Candidate]  # the linear first stage first
    seed: int
    source: Triage | None = None  # whose members are started from
    teacher: Teacher | None = None
    seen_before: bool = False  # the counted papers were known to the source or the teacher


def make_plan(papers: TrainingSet, recipe: Recipe, transfer: TransferOptions) -> Plan:
    papers = in_teachers_folds(papers, transfer.teacher)
    candidates = recipe.candidates(papers.rarer, transfer.source)
    teacher = None
    if transfer.teacher:
        first_folds = [papers.folds(candidate.folds)[0] for candidate in candidates]
        teacher = Teacher(transfer.teacher, papers, must_teach=first_folds)
    papers, seen_before = without_seen(papers, transfer, bool(teacher and teacher.shares_folds))
    # With fewer papers that count, a sure cut-off may need more folds.
    if not recipe.networks:
        candidates = [replace(c, runs=max(c.runs, c.runs_needed(papers.rarer))) for c in candidates]
    if recipe.fast and teacher:  # it is that model which is distilled
        return Plan(papers, candidates[:1], recipe.seed, transfer.source, None, seen_before)
    return Plan(papers, candidates, recipe.seed, transfer.source, teacher, seen_before)
