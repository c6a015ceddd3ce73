"""An estimate of the relevant papers that are still unread.

It is a negative binomial regression on the recent finds and on how much is unread, which
`benchmarks/screening_estimate.py` fits to replays of finished reviews.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

COVERAGE = 0.9  # of the interval
WEIGHTS = (-0.31, 0.26, 0.44, 0.87)  # of the `predictors`, in the log of the mean
SHAPE = 1.67  # the smaller, the wider the distribution

_FEWEST_READ, _FEWEST_FOUND = 30, 3


def predictors(labels: Sequence[int], papers: int) -> NDArray[np.float64] | None:
    """Give None while it is too early to tell."""
    read = len(labels)
    if not _FEWEST_READ <= read < papers or sum(labels) < _FEWEST_FOUND:
        return None
    last_quarter, last_half = sum(labels[-(read // 4) :]), sum(labels[-(read // 2) :])
    return np.array([1, *np.log([last_quarter + 0.5, last_half + 0.5, (papers - read) / read])])


def quantiles(mean: float, shape: float, most: int) -> tuple[int, int, int]:
    """Give the interval's low end, the median and the high end, none above `most`."""
    counts = np.arange(min(most, int(10 * mean) + 10))
    cumulative = betainc(shape, counts + 1, shape / (shape + mean))
    tail = (1 - COVERAGE) / 2
    low, median, high = np.searchsorted(cumulative, [tail, 0.5, 1 - tail]).tolist()
    return low, median, high


def estimate_left(labels: Sequence[int], papers: int) -> tuple[int, int, int] | None:
    """Give the `quantiles`, from the labels in reading order out of `papers`."""
    if (known := predictors(labels, papers)) is None:
        return None
    return quantiles(float(np.exp(known @ WEIGHTS)), SHAPE, papers - len(labels))
