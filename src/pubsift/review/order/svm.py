"""A linear support vector machine on blocks of features, sparse and dense.

It minimises |w|² / 2 + b² / 2 + Σ cost_i max(0, 1 - y_i (w·x_i + b))², as liblinear does. That
library would need the blocks as one sparse matrix of doubles, and a copy of it, for every fit.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from pubsift.review.order.features import Float32s

_STEPS, _TOLERANCE = 6, 0.02


def fit_svm(
    blocks: Sequence[Any], is_relevant: NDArray[np.bool_], costs: Float32s
) -> list[Float32s]:
    """Give each block's weights.

    A step of Newton's method is a ridge regression on the papers inside the margin. It is solved
    in the dual, whose size is the number of papers.
    """
    targets, turned = np.where(is_relevant, 1, -1).astype(np.float32), [b.T for b in blocks]

    def scores(dual: Float32s) -> Float32s:
        result = np.full(len(dual), dual.sum())
        for block, transpose in zip(blocks, turned, strict=True):
            result += block @ (transpose @ dual)
        return result

    def product(roots: Float32s, values: Float32s) -> Float32s:
        return values + roots * scores(roots * values)

    inside, solution = np.ones(len(targets), bool), np.zeros(len(targets), np.float32)
    for _ in range(_STEPS):
        roots = np.sqrt(2 * costs) * inside
        system = LinearOperator((len(targets),) * 2, partial(product, roots), dtype=np.float32)
        solution = cg(system, roots * targets, solution * inside, rtol=_TOLERANCE, maxiter=50)[0]
        before, inside = inside, targets * scores(roots * solution) < 1
        if (inside == before).all() or not (inside & is_relevant).any():
            break
    return [transpose @ (roots * solution) for transpose in turned]
