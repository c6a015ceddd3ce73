"""Learns from the bodies of the training papers, once the abstract's model is finished.

Only the papers that have a body take part, with the two classes weighed as in the whole training
set. So having a body says nothing of the label.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit, xlogy

from pubsift.models.shared.base import Floats, Mask
from pubsift.models.shared.regression import Block, regression
from pubsift.progress import SILENT, Progress
from pubsift.record import Record
from pubsift.text.passages import Body
from pubsift.triage.body import BodyModel
from pubsift.triage.model import Triage
from pubsift.triage.training.blend import calibrate
from pubsift.triage.training.dataset import TrainingSet, deal
from pubsift.wording import count

log = logging.getLogger(__name__)

FEWEST = 5  # papers of each class that have a body
_FOLDS = 5
_MOST_KEYS = 20_000  # of a fold
# Each key is scaled by its G statistic to one of these powers. The higher, the fewer keys count.
_POWERS = (0.5, 1.5, 4.0)
_C = 16.0
_CLEARLY = 1.0  # the standard errors by which bodies must order held-out papers better than chance


def with_bodies(
    models: Sequence[Triage], sets: Sequence[TrainingSet], progress: Progress = SILENT
) -> list[Triage]:
    """Take each topic's model and papers. A body that several topics share is read once."""
    records = {tuple(r.body): r for papers in sets for r in papers.records if r.body}
    if not records:
        return list(models)
    reading, *parts = progress.split([("reading the full texts", 3), *[("", 1)] * len(models)])
    keys, presence = _presence(list(records.values()), reading)
    row_of = {body: row for row, body in enumerate(records)}
    finished = []
    for model, papers, part in zip(models, sets, parts, strict=True):
        part(0.0, "learning from the full texts")
        has_body = np.array([bool(record.body) for record in papers.records])
        rows = [row_of[tuple(record.body)] for record in compress(papers.records, has_body)]
        body = _fit(model, papers, has_body, keys, presence[rows])
        provenance = replace(model.provenance, bodies=int(has_body.sum()))
        finished.append(replace(model, body=body, provenance=provenance))
    if unused := sum(model.body is None for model in finished):
        log.warning(
            "The full texts of %s go unused%s. That takes %d relevant and %d irrelevant papers "
            "with a full text, and full texts that tell held-out papers apart.",
            count(len(records), "paper"),
            f" for {count(unused, 'topic')}" if len(models) > 1 else "",
            FEWEST,
            FEWEST,
        )
    return finished


def _presence(records: Sequence[Record], progress: Progress) -> tuple[NDArray[np.int64], Any]:
    """Give the keys that stand in two or more bodies, and which of them each body has."""
    each = []
    for place, record in enumerate(records):
        progress(place / len(records))
        each.append(Body(record.body).keys)
    every = np.concatenate(each)
    every.sort()
    keys = np.unique(every[1:][every[1:] == every[:-1]])
    del every
    columns = []
    for own in each:
        places = np.searchsorted(keys, own)
        inside = places < len(keys)
        columns.append(places[inside][keys[places[inside]] == own[inside]].astype(np.int32))
    ends = np.cumsum([0, *map(len, columns)])
    cells = np.ones(ends[-1], np.float32), np.concatenate(columns), ends
    return keys, sparse.csr_matrix(cells, (len(records), len(keys)))


def _fit(
    model: Triage, papers: TrainingSet, has_body: Mask, keys: NDArray[np.int64], presence: Any
) -> BodyModel | None:
    labels, abstracts = papers.labels[has_body], _abstract_logits(model)[has_body]
    counted = papers.counted[has_body]
    if np.bincount(labels[counted], minlength=2).min() < FEWEST or not len(keys):
        return None
    folds = deal(papers.groups[has_body], papers.kinds[has_body], papers.seed) % _FOLDS
    weights, held_out = np.zeros((len(_POWERS), len(keys))), np.zeros((len(_POWERS), len(labels)))
    intercepts = np.zeros(len(_POWERS))
    for fold in range(_FOLDS):
        held = folds == fold
        for place, (own, intercept) in enumerate(_regressions(presence[~held], labels[~held])):
            held_out[place, held] = presence[held] @ own + intercept
            # The model is the mean of its folds', so its scores are on the held-out ones' scale.
            weights[place] += own / _FOLDS
            intercepts[place] += intercept / _FOLDS

    lines = [_line(abstracts[counted], own[counted], labels[counted], model) for own in held_out]
    best = int(np.argmin([loss for loss, _ in lines]))
    slope, scale, shift = lines[best][1]
    if not _beats_chance(held_out[best, counted], labels[counted]):
        return None
    used, sums = np.flatnonzero(weights[best]), np.full(len(has_body), np.nan)
    sums[has_body] = scale * (held_out[best] - intercepts[best])
    own = (scale * weights[best, used]).astype(np.float32)
    return BodyModel(keys[used], own, slope, float(shift + scale * intercepts[best]), sums)


def _abstract_logits(model: Triage) -> Floats:
    """For a paper that no network held out, the linear model's stand in."""
    first, logits = model.members[0].held_out, model.held_out_abstract_logits
    blend = calibrate({"": first[model.counted]}, model.labels[model.counted])
    return np.nan_to_num(np.where(np.isfinite(logits), logits, blend.logits({"": first})))


def _regressions(presence: Any, labels: Mask) -> list[tuple[Floats, float]]:
    """Give the keys' weights and the intercept, for each power."""
    merits = _g_statistics(presence, labels)
    chosen = np.sort(np.argsort(-merits, kind="stable")[:_MOST_KEYS])
    values, merits = presence[:, chosen], merits[chosen] / max(merits.max(), 1e-9)
    shares = np.asarray(values.mean(axis=0)).ravel()
    fitted = []
    for power in _POWERS:
        scales = merits**power
        scales /= max(np.sqrt(np.square(scales) @ (shares * (1 - shares))), 1e-9)
        scaled = values @ sparse.diags(scales.astype(np.float32))
        (own,), (intercept,) = regression([Block(scaled)], labels[:, None].astype(np.float64), _C)
        weights = np.zeros(presence.shape[1])
        weights[chosen] = own[:, 0] * scales
        fitted.append((weights, intercept))
    return fitted


def _g_statistics(presence: Any, labels: Mask) -> Floats:
    """Say how unlikely each key's spread over the two classes would be by chance."""

    def likelihood(having: Floats, papers: int) -> Floats:
        share = having / max(papers, 1)
        result: Floats = xlogy(having, share) + xlogy(papers - having, 1 - share)
        return result

    yes, no = ((presence.T @ kind.astype(np.float32)).astype(float) for kind in (labels, ~labels))
    apart = likelihood(yes, int(labels.sum())) + likelihood(no, int((~labels).sum()))
    # A key that only one paper has would make that paper seem surer than any new one.
    merits: Floats = 2 * (apart - likelihood(yes + no, len(labels))).clip(0) * (yes + no > 1)
    return merits


def _line(
    abstracts: Floats, bodies: Floats, labels: Mask, model: Triage
) -> tuple[float, list[float]]:
    """Fit log-odds = slope * abstracts + scale * bodies + shift. Give the loss, and those three."""
    prior, spread = logit(model.prevalence), max(bodies.std(), 1e-6)
    design = np.column_stack([abstracts - prior, bodies / spread, np.ones(len(labels))])
    relevant, irrelevant = labels.sum(), (~labels).sum()
    target = np.where(labels, (relevant + 1) / (relevant + 2), 1 / (irrelevant + 2))  # Platt's
    counts = np.where(labels, model.prevalence / relevant, (1 - model.prevalence) / irrelevant)
    counts *= len(labels)
    start = np.array([1.0, 0.0, 0.0])  # which leaves the abstract's log-odds as they are

    def loss(line: Floats) -> tuple[float, Floats]:
        z, pull = prior + design @ line, (line - start) * [1.0, 0.05, 0.05]
        value = counts @ (np.logaddexp(0, z) - target * z) + pull @ (line - start) / 2
        return float(value), design.T @ (counts * (expit(z) - target)) + pull

    bounds = [(0.05, 1.0), (0.01, None), (None, None)]
    result = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B")
    slope, scale, shift = result.x.tolist()
    return float(result.fun), [slope, scale / spread, shift + (1 - slope) * prior]


def _beats_chance(scores: Floats, labels: Mask) -> bool:
    if not scores.std():
        return False
    return bool(np.corrcoef(scores, labels)[0, 1] * np.sqrt(len(labels)) > _CLEARLY)
