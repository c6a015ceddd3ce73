"""Measures of a ranking and of a keep/skip decision, as BioCreative defines them."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.bool_]
Scores = NDArray[np.float64]
Numbers = NDArray[Any]


def best_first(scores: Scores) -> NDArray[np.intp]:
    """Order by score. Ties keep their order, as in BioCreative's script."""
    return np.argsort(-scores, kind="stable")


def average_precision(labels: Labels, scores: Scores) -> float:
    """The mean of the precision at each relevant paper's rank, with no interpolation."""
    ranks = np.flatnonzero(labels[best_first(scores)]) + 1
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks)) if len(ranks) else 0.0


def roc_auc(labels: Labels, scores: Scores) -> float:
    """The chance that a relevant paper outscores an irrelevant one. A tie counts as a half."""
    irrelevant, relevant = np.sort(scores[~labels]), scores[labels]
    beaten = np.searchsorted(irrelevant, relevant) + np.searchsorted(irrelevant, relevant, "right")
    return float(beaten.mean() / (2 * len(irrelevant)))


def work_saved(labels: Labels, scores: Scores) -> float:
    """WSS@95: the share of papers unread when 95% of the relevant ones are found, less 0.05."""
    ranks = np.flatnonzero(labels[best_first(scores)]) + 1
    needed = -(-95 * len(ranks) // 100)
    return float(1 - ranks[needed - 1] / len(labels) - 0.05)


def screening_loss(labels: Labels, scores: Scores) -> float:
    """The area between the best recall curve and this one, over that between best and worst."""
    ranks = np.flatnonzero(labels[best_first(scores)])
    return float((ranks - np.arange(len(ranks))).mean() / (len(labels) - len(ranks)))


def confusion(labels: Labels, kept: Labels) -> tuple[int, int, int, int]:
    """Give the true positives, false positives, false negatives and true negatives."""
    tn, fp, fn, tp = np.bincount(2 * labels + kept, minlength=4).tolist()
    return tp, fp, fn, tn


def decision_measures(labels: Labels, kept: Labels) -> dict[str, float]:
    measures = from_confusion(*np.array(confusion(labels, kept), float))
    return {name: float(value) for name, value in measures.items()}


def from_confusion(tp: Numbers, fp: Numbers, fn: Numbers, tn: Numbers) -> dict[str, Scores]:
    """Give precision, recall, F1 and MCC. One whose divisor is 0 is itself 0."""
    margins = 1.0 * (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    fractions = {
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "f1": (2 * tp, 2 * tp + fp + fn),
        "mcc": (tp * tn - fp * fn, np.sqrt(margins)),
    }
    return {name: top / np.where(bottom, bottom, 1) for name, (top, bottom) in fractions.items()}


def resamples(labels: Labels, number: int = 1000) -> Iterator[NDArray[np.int64]]:
    """Draw papers with replacement, the same way each time, until both classes are among them."""
    if labels.all() or not labels.any():
        raise ValueError("resampling needs both classes")
    random = np.random.default_rng(0)
    while number:
        drawn = random.integers(len(labels), size=len(labels))
        if 0 < labels[drawn].sum() < len(labels):
            number -= 1
            yield drawn


def interval(labels: Labels, measure: Callable[[NDArray[np.int64]], float]) -> tuple[float, float]:
    """Give the 95% bootstrap interval of a measure of the papers at the given positions."""
    low, high = np.percentile([measure(drawn) for drawn in resamples(labels)], [2.5, 97.5])
    return float(low), float(high)
