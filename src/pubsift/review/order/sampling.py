"""Keeps the unsure papers, which have no abstract in English, from being left for last.

The stopping test needs them read at the others' pace, and no worse than at random. The scorers
can't promise that of a bare title, so in a dry spell these papers are drawn by chance.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from pubsift.review.order.scorers import Fit, Learner, Mask
from pubsift.review.stopping import Reading

_DRY_SHARE, _DRY_PAPERS = 0.05, 25  # of irrelevant papers in a row, whichever is more


def with_sample(
    learner: Learner, fit: Fit, judged: Collection[int], is_unsure: Mask, reading: Reading
) -> tuple[NDArray[np.intp], bool]:
    """Give the rows in reading order, and whether the unsure ones stand in it by chance."""
    rows, (dry, unsure_read) = learner.order(fit), reading.dry_spell
    if fit.is_random or dry < max(_DRY_PAPERS, _DRY_SHARE * reading.papers):
        return rows, False
    is_unread = np.ones(len(rows), bool)
    is_unread[np.fromiter(judged, np.intp, len(judged))] = False
    unread = rows[is_unread[rows]]
    others, unsure = unread[~is_unsure[unread]], unread[is_unsure[unread]]
    unsure = unsure[np.argsort(-learner.random_scores[unsure], kind="stable")]
    shares = np.concatenate([_shares(dry - unsure_read, others), _shares(unsure_read, unsure)])
    rows[is_unread[rows]] = np.concatenate([others, unsure])[np.argsort(shares, kind="stable")]
    return rows, True


def _shares(read: int, waiting: NDArray[np.intp]) -> NDArray[np.float64]:
    """Give the share of its kind that will have been read in this dry spell, at each paper."""
    return np.asarray((read + np.arange(len(waiting)) + 0.5) / max(read + len(waiting), 1))
