"""Logistic regression with soft labels and with weights to start from, which scikit-learn lacks."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from pubsift.models.shared.base import Floats

# The multiples of a source's weights that are tried. Even the least is strong beside what a few
# labels teach, so a source for a related task wants that, and one for the same task wants more.
TRUSTS = (0.15, 0.4, 1.0)
_FOLDS = 5


def regression(features: Any, targets: Floats, c: float, prior: Floats) -> tuple[Floats, float]:
    """Give the weights and the intercept, with the two classes weighed equally.

    The weights are a multiple of `prior`, plus a change whose L2 penalty is 1 / c.
    """
    with threadpool_limits(1, "blas"):  # on vectors this short, threads only get in the way
        trust = _trust(features, targets, c, prior) if prior.any() else 0.0
        return _solve(features, targets, c, trust * prior)


def _trust(features: Any, targets: Floats, c: float, prior: Floats) -> float:
    """Take the least multiple, unless a greater one ranks clearly better in cross-validation."""
    from sklearn.metrics import roc_auc_score

    labels = targets > 0.5
    if (rarer := min(labels.sum(), (~labels).sum())) < _FOLDS:
        return TRUSTS[0]
    folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
    learnt = np.zeros(len(labels))
    for fold in range(_FOLDS):
        held = folds == fold
        weights, intercept = _solve(features[~held], targets[~held], c, TRUSTS[0] * prior)
        learnt[held] = features[held] @ weights + intercept
    known = features @ prior
    merits = [roc_auc_score(labels, learnt + (trust - TRUSTS[0]) * known) for trust in TRUSTS]
    merits[0] += 0.1 / np.sqrt(rarer)
    return TRUSTS[int(np.argmax(merits))]


def _solve(features: Any, targets: Floats, c: float, start: Floats) -> tuple[Floats, float]:
    used = np.flatnonzero(features.getnnz(axis=0))
    x, known, n = features[:, used], features @ start, len(targets)
    yes, no = (n * share / (2 * share.sum()) for share in (targets, 1 - targets))

    def loss(values: Floats) -> tuple[float, Floats]:
        change, z = values[:-1], known + x @ values[:-1] + values[-1]
        value = yes @ np.logaddexp(0, -z) + no @ np.logaddexp(0, z) + change @ change / (2 * c)
        errors = (yes + no) * expit(z) - yes
        return value / n, np.append(errors @ x + change / c, errors.sum()) / n

    options = {"maxiter": 1000, "gtol": 1e-6, "ftol": 1e-14}
    best = minimize(loss, np.zeros(len(used) + 1), jac=True, method="L-BFGS-B", options=options).x
    weights = start.copy()
    weights[used] += best[:-1]
    return weights, float(best[-1])
