"""Positive-unlabelled learning: finds the relevant papers that hide in a random background."""

import numpy as np
from numpy.typing import NDArray

from pubsift.models.linear import Linear, LinearSettings
from pubsift.models.shared.base import Examples, Floats
from pubsift.progress import Progress
from pubsift.text.vocabulary import Vocabulary

_FOLDS = 3
_FEWEST = 15  # accepted papers, and background ones; with fewer, their share is mere noise
_MOST_HIDDEN = 0.5


def relabelled(
    examples: Examples,
    background: NDArray[np.bool_],
    slices: NDArray[np.int64],
    vocabulary: Vocabulary,
    progress: Progress,
) -> Examples:
    """Give each background paper its chance of being relevant, as its label.

    That is the hidden share, times how much likelier the paper is among the accepted ones than in
    the background. Each is scored by a linear model that did not learn from it.
    """
    from sklearn.isotonic import IsotonicRegression

    accepted, folds = examples.labels, np.unique(slices, return_inverse=True)[1] % _FOLDS
    if min(accepted.sum(), background.sum()) < _FEWEST:
        return examples
    scores = np.zeros(len(examples))
    for fold, part in enumerate(progress.split([("", 1)] * _FOLDS)):
        model = Linear(LinearSettings(), vocabulary)
        model.fit(examples.where(folds != fold), None, 0, part)
        scores[folds == fold] = model.score(examples.where(folds == fold).documents)

    both = accepted | background
    # Not Platt's curve, since the chance of having been accepted levels off well below 1.
    curve = IsotonicRegression(y_max=0.999).fit(scores[both], accepted[both])
    chances = curve.predict(scores[background])
    ratios = chances / (1 - chances) * background.sum() / accepted.sum()
    soft = examples.targets.copy()
    soft[background] = (hidden_share(scores[accepted], scores[background]) * ratios).clip(max=1)
    return Examples(examples.documents, soft > 0.5, soft)


def hidden_share(accepted: Floats, background: Floats) -> float:
    """Estimate the share of relevant papers in the background, from held-out scores.

    Above any score, the background's share over the accepted papers' is an upper bound. This takes
    the one that is least with its error added (Garg and others, NeurIPS 2021).
    """
    cuts = np.sort(accepted)
    of_accepted = 1 - np.searchsorted(cuts, cuts) / len(cuts)
    of_background = 1 - np.searchsorted(np.sort(background), cuts) / len(background)
    error = 0.5 * (len(accepted) ** -0.5 + len(background) ** -0.5)
    best = np.argmin((of_background + error) / of_accepted)
    return min(float(of_background[best] / of_accepted[best]), _MOST_HIDDEN)
