"""Runs a plan: trains each candidate on its folds, then blends and calibrates."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

import numpy as np

from pubsift.models import model_class
from pubsift.models.base import Examples
from pubsift.progress import Progress
from pubsift.text.vocabulary import Vocabulary
from pubsift.triage.blend import calibrate, choose_members
from pubsift.triage.dataset import TrainingSet
from pubsift.triage.model import Member, Provenance, Triage
from pubsift.triage.plan import FIRST_STAGE, Candidate, Recipe

_NETWORK_COST = 300  # of one network, in fits of the linear model; it only steers the time left


def fit(
    papers: TrainingSet,
    vocabulary: Vocabulary,
    recipe: Recipe,
    progress: Progress,
    *,
    sources: Sequence[str] = (),
    ranked_order: bool = False,
) -> Triage:
    candidates = recipe.candidates(papers)
    costs = [
        candidate.runs * (_NETWORK_COST if model_class(candidate.name).is_network else 1)
        for candidate in candidates
    ]
    documents = [vocabulary.encode(record.title, record.abstract) for record in papers.records]
    examples = Examples(documents, papers.labels)

    members = []
    for place, candidate in enumerate(candidates):
        part = progress.part(sum(costs[:place]) / sum(costs), costs[place] / sum(costs), "")
        members.append(_train(candidate, examples, papers, vocabulary, recipe.seed, part))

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
        ),
    )


def _train(
    candidate: Candidate,
    examples: Examples,
    papers: TrainingSet,
    vocabulary: Vocabulary,
    seed: int,
    progress: Progress,
) -> Member:
    architecture = model_class(candidate.name)
    folds = papers.folds(candidate.folds)[: candidate.runs]
    fits = len(folds) + (not architecture.is_network)
    seeds = np.random.SeedSequence(seed).generate_state(fits).tolist()
    held_out = np.full(len(examples), np.nan)
    models = []

    for place, fold in enumerate(folds):
        model = architecture(candidate.settings, vocabulary)
        part = progress.part(place / fits, 1 / fits, f"{candidate.name} {place + 1}/{fits}")
        model.fit(examples.where(~fold), examples.where(fold), seeds[place], part)
        held_out[fold] = model.score(examples.where(fold).documents)
        if architecture.is_network:
            models.append(model)

    if not architecture.is_network:
        model = architecture(candidate.settings, vocabulary)
        part = progress.part(1 - 1 / fits, 1 / fits, f"{candidate.name} {fits}/{fits}")
        model.fit(examples, None, seeds[-1], part)
        models.append(model)
    return Member(candidate.name, 0.0, models, held_out)
