"""Training for several topics: all at once where that can be done, and else one by one."""

from collections.abc import Sequence
from dataclasses import replace

from pubsift.progress import Progress
from pubsift.text.vocabulary import Vocabulary
from pubsift.triage.model import Provenance, Triage
from pubsift.triage.topics import TopicModels
from pubsift.triage.training.body import with_bodies
from pubsift.triage.training.fit import blended, fit, provenance_of
from pubsift.triage.training.recipe import FOLDS, Recipe
from pubsift.triage.training.topic_set import TopicSet
from pubsift.triage.training.topic_trainer import TopicTrainer
from pubsift.triage.training.transfer import TransferOptions


def fit_topics(
    papers: TopicSet,
    vocabulary: Vocabulary,
    recipe: Recipe,
    transfers: Sequence[TransferOptions],
    progress: Progress,
    *,
    sources: Sequence[str],
    ranked_order: bool,
) -> TopicModels:
    guesses = any(own.lacks_rejected for own in papers.sets)
    learns_from_models = any(own.source or own.teacher or own.self_train for own in transfers)
    if guesses or learns_from_models or recipe.fast or len(papers.names) == 1:
        parts = progress.split([(name, 1) for name in papers.names])
        models = [
            fit(own, vocabulary, recipe, transfer, part, sources=sources, ranked_order=ranked_order)
            for own, transfer, part in zip(papers.sets, transfers, parts, strict=True)
        ]
    else:
        provenance = provenance_of(recipe, sources, ranked_order)
        models = _at_once(TopicTrainer(papers, vocabulary), recipe, provenance, progress)
    models = with_bodies(models, papers.sets, progress)
    return TopicModels(dict(zip(papers.names, models, strict=True)), papers.left_out)


def _at_once(
    trainer: TopicTrainer, recipe: Recipe, provenance: Provenance, progress: Progress
) -> list[Triage]:
    """The largest topic decides what is tried, and the smallest how many folds a cut-off needs."""
    papers = trainer.papers
    rarer = [own.rarer for own in papers.sets]
    candidates = recipe.candidates(max(rarer))
    if not recipe.networks or min(rarer) < FOLDS:
        candidates = [replace(c, runs=max(c.runs, c.runs_needed(min(rarer)))) for c in candidates]
    members, notes = trainer.members(candidates, progress)
    provenance = replace(provenance, comparison=notes, unlabelled=len(papers.unlabelled))
    profile = trainer.profile
    return [
        replace(blended(own, its_papers, provenance), profile=profile)
        for own, its_papers in zip(members, papers.sets, strict=True)
    ]
