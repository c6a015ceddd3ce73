"""How far a language model's answers move the order: as far as the judgements bear them out."""

import numpy as np
from numpy.typing import NDArray

from pubsift.review.order.features import Float32s

_CAUTION = 0.5  # standard errors by which the answers must beat chance before they count


def weighted_answers(
    answers: Float32s, relevant: NDArray[np.intp], irrelevant: NDArray[np.intp], untested: float
) -> Float32s:
    """Give what they add to each paper's score. `answers` has NaN where there is none: that adds 0.

    As in a linear discriminant, the weight is how far the relevant papers' standardised answers
    stand above the irrelevant ones'. It is `untested` until both kinds have an answer.
    """
    given = answers[~np.isnan(answers)]
    if not len(given) or given.min() == given.max():
        return np.zeros(len(answers), np.float32)
    scores = (answers - given.mean()) / given.std()
    high, low = (scores[rows][~np.isnan(scores[rows])] for rows in (relevant, irrelevant))
    weight = untested
    if len(high) and len(low):
        standard_error = (1 / len(high) + 1 / len(low)) ** 0.5
        weight = max(0.0, float(high.mean() - low.mean()) - _CAUTION * standard_error)
    return np.asarray(weight * np.nan_to_num(scores), np.float32)
