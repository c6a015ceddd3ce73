"""95% intervals of the measures: exact ones for shares, and the bootstrap for the rest."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, betaincinv

from pubsift.triage.metrics import Labels, Scores, from_confusion

Interval = tuple[float, float]
Counts = NDArray[np.int64]

TAIL = 0.025
RESAMPLES = 1000
_CELLS_AT_ONCE = 250_000
_DIRICHLET_DRAWS = 4000


def clopper_pearson(hits: int, trials: int) -> Interval:
    low = float(betaincinv(hits, trials - hits + 1, TAIL)) if hits else 0.0
    high = float(betaincinv(hits + 1, trials - hits, 1 - TAIL)) if hits < trials else 1.0
    return low, high


def exact_intervals(tp: int, fp: int, fn: int) -> dict[str, Interval]:
    """F1 is 2J / (1 + J), where J is the share of true positives among tp + fp + fn."""
    low, high = clopper_pearson(tp, tp + fp + fn)
    return {
        "precision": clopper_pearson(tp, tp + fp),
        "recall": clopper_pearson(tp, tp + fn),
        "f1": (2 * low / (1 + low), 2 * high / (1 + high)),
    }


def work_saved_interval(labels: Labels) -> Interval:
    """Give WSS@95 at the relevant papers between which a recall of 0.95 truly lies.

    With under 72 of them it may lie past the last, which no resample can show.
    """
    read = np.concatenate([[0], np.flatnonzero(labels) + 1, [len(labels)]])
    at_most = bdtr(np.arange(labels.sum() + 1), labels.sum(), 0.95)
    first, last = (at_most <= TAIL).sum(), (at_most < 1 - TAIL).sum() + 1
    low, high = 1 - read[[last, first]] / len(labels) - 0.05
    return float(low), float(high)


def bootstrap_interval(resampled: Scores, value: float, cases: int) -> Interval:
    """Give the percentile interval, widened where the papers hold no error to resample.

    A kind of paper that the model gets wrong can be absent from `cases` papers by chance.
    """
    low, high = percentile_interval(resampled, value)
    unseen = clopper_pearson(0, cases)[1]
    if high > 1 - 1e-9:
        return min(low, value * (1 - unseen)), 1.0
    return (low, high) if high - low > 1e-9 else (low, min(value + unseen, 1.0))


def paired_interval(resampled: Scores, difference: float, cases: int) -> Interval:
    """The same for a difference, where the papers may hold no disagreement to resample."""
    low, high = percentile_interval(resampled, difference)
    unseen = clopper_pearson(0, cases)[1]
    return (low, high) if high - low > 1e-9 else (max(low - unseen, -1.0), min(high + unseen, 1.0))


def paired_decision_intervals(labels: Labels, first: Labels, second: Labels) -> dict[str, Interval]:
    """Give intervals of the first model's precision, recall, F1 and MCC, less the second's.

    Like Clopper and Pearson's, each end allows for one more paper that speaks against it. So the
    interval of recall leaves out 0 where McNemar's exact test rejects.
    """
    counts = np.bincount(4 * labels + 2 * first + second, minlength=8).reshape(2, 2, 2)
    second_is_right = np.zeros_like(counts)  # [relevant, the first keeps, the second keeps]
    second_is_right[1, 0, 1] = second_is_right[0, 1, 0] = 1
    random = np.random.default_rng(0)

    def differences(added: Counts) -> dict[str, Scores]:
        cells = random.gamma((counts + added)[..., None], size=(2, 2, 2, _DIRICHLET_DRAWS))
        ours, theirs = (
            from_confusion(own[1, 1], own[0, 1], own[1, 0], own[0, 0])
            for own in (cells.sum(axis=2), cells.sum(axis=1))
        )
        return {name: ours[name] - theirs[name] for name in ours}

    low, high = differences(second_is_right), differences(second_is_right.swapaxes(1, 2))
    return {
        name: (float(np.quantile(low[name], TAIL)), float(np.quantile(high[name], 1 - TAIL)))
        for name in low
    }


def interval_of_mean(each: Sequence[tuple[float, Interval]]) -> Interval:
    """Combine the intervals of independent values: their reaches on each side add in squares."""
    values, ends = (np.array(part) for part in zip(*each, strict=True))
    below, above = np.linalg.norm(ends - values[:, None], axis=0) / len(each)
    return float(values.mean() - below), float(values.mean() + above)


def bootstrap_counts(papers: int) -> Iterator[Counts]:
    """Give [resamples, papers] counts of how often each is drawn: the same on every call."""
    random, at_once = np.random.default_rng(0), max(1, _CELLS_AT_ONCE // papers)
    for start in range(0, RESAMPLES, at_once):
        rows = min(at_once, RESAMPLES - start)
        drawn = random.integers(papers, size=(rows, papers)) + papers * np.arange(rows)[:, None]
        yield np.bincount(drawn.ravel(), minlength=rows * papers).reshape(rows, papers)


def resampled_measures(
    labels: Labels, scores: Scores, kept: Labels, copies: Counts
) -> dict[str, Scores]:
    """Measure papers that stand best first, once for each row of `copies` of them.

    With a class missing from a row, its measures are NaN.
    """
    weights = copies[:, labels]  # [resamples, relevant papers]
    found = np.cumsum(weights, axis=1)
    others = np.pad(np.cumsum(copies * ~labels, axis=1), ((0, 0), (1, 0)))
    above = others[:, :-1][:, labels]  # the irrelevant papers before each relevant one
    relevant, irrelevant = found[:, -1], others[:, -1]
    papers = relevant + irrelevant

    # The k-th relevant paper has precision k / (k + above), and such a run sums harmonically.
    harmonic = np.append(0.0, np.cumsum(1 / np.arange(1, papers.max() + 1)))
    lost = above * (harmonic[found + above] - harmonic[found - weights + above])
    beating = sum(
        others[:, np.searchsorted(-scores, -scores[labels], side)] for side in ("left", "right")
    )
    needed = -(-95 * relevant // 100)
    last = np.argmax(found >= needed[:, None], axis=1)
    read = needed + above[np.arange(len(copies)), last]
    tp, fp = weights[:, kept[labels]].sum(axis=1), copies[:, kept & ~labels].sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        measures = from_confusion(tp, fp, relevant - tp, irrelevant - fp) | {
            "average_precision": 1 - lost.sum(axis=1) / relevant,
            "roc_auc": 1 - (weights * beating).sum(axis=1) / (2 * relevant * irrelevant),
            "wss95": 1 - read / papers - 0.05,
        }
    has_both = (relevant > 0) & (irrelevant > 0)
    return {name: np.where(has_both, values, np.nan) for name, values in measures.items()}


def percentile_interval(resampled: Scores, value: float) -> Interval:
    low, high = np.nanquantile(resampled, [TAIL, 1 - TAIL]).tolist()
    return min(low, value), max(high, value)
