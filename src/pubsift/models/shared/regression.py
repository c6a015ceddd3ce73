"""Logistic regression on blocks of features, with soft labels and with log-odds to start from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from pubsift.models.shared.base import Floats, Mask

# The multiples of a source's weights that are tried. Even the least is strong beside what a few
# labels teach, so a source for a related task wants that, and one for the same task wants more.
TRUSTS = (0.25, 0.5, 1.0)
_FOLDS = 5
_INTERCEPT_VARIANCE = 25.0  # a penalty too slight to matter
_TOLERANCE = 0.01  # in log-odds
# Newton's first step is a ridge regression. At this multiple of c it ranks much as the last does.
_RIDGE_C = 0.4
_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Block:
    """One kind of feature: `scale * values @ basis`, a product that is never worked out.

    With words as the columns of `values`, and each word's parts or vector as its row of `basis`,
    what is learnt about parts or vectors comes back as one weight for each word.
    """

    values: Any  # [papers, columns]
    basis: Any = None  # [columns, features]; None where the columns are the features
    scale: float = 1.0

    @cached_property
    def _transposed(self) -> tuple[Any, Any]:
        return self.values.T, None if self.basis is None else self.basis.T

    def where(self, papers: Mask) -> "Block":
        return replace(self, values=self.values[papers])

    def compact(self) -> "Block":
        """Leave out the words that none of these papers has. The features stay as they are."""
        if self.basis is None:
            return self
        used = np.flatnonzero(self.values.getnnz(axis=0))
        return replace(self, values=self.values[:, used], basis=self.basis[used])

    def by_column(self, weights: Floats) -> Floats:
        columns = weights if self.basis is None else self.basis @ weights.astype(self.basis.dtype)
        result: Floats = self.scale * columns
        return result

    def logits(self, weights: Floats) -> Floats:
        result: Floats = self.values @ self.by_column(weights).astype(self.values.dtype)
        return result

    def gradient(self, errors: Floats) -> Floats:
        values, basis = self._transposed
        columns = values @ errors.astype(values.dtype)
        result: Floats = self.scale * (columns if basis is None else basis @ columns)
        return result


def regression(
    blocks: Sequence[Block], targets: Floats, c: float, known: Floats | float = 0.0, steps: int = 30
) -> tuple[list[Floats], float]:
    """Give each block's weights and the intercept, with the two classes weighed equally.

    The weights' L2 penalty is 1 / c. What they give is added to the log-odds that are `known`.
    """
    compact = [block.compact() for block in blocks]
    yes, no = (len(targets) * share / (2 * share.sum()) for share in (targets, 1 - targets))

    def kernel(errors: Floats) -> Floats:
        """Give the log-odds of the weights that these errors make."""
        each = (block.logits(c * block.gradient(errors)) for block in compact)
        return sum(each, start=np.full(len(errors), _INTERCEPT_VARIANCE * errors.sum()))

    def loss(errors: Floats, logits: Floats) -> float:
        z = known + logits
        return float(yes @ np.logaddexp(0, -z) + no @ np.logaddexp(0, z) + errors @ logits / 2)

    # Newton's method in the dual, which has one unknown for each paper and not for each feature.
    errors, logits = np.zeros(len(targets)), np.zeros(len(targets))
    with _THREADS.limit(limits=1, user_api="blas"):  # on vectors this short, threads get in the way
        for _ in range(steps):
            chances = expit(known + logits)
            curvature = (yes + no) * np.maximum(chances * (1 - chances), 1e-6)
            step = _solve(kernel, curvature, yes - (yes + no) * chances - errors)
            moved, size = kernel(step), 1.0
            while size > 1e-3 and loss(errors + size * step, logits + size * moved) > loss(
                errors, logits
            ):
                size /= 2
            errors, logits = errors + size * step, logits + size * moved
            if np.sqrt(np.mean(np.square(moved))) < _TOLERANCE:
                break
    weights = [c * block.gradient(errors) for block in compact]
    return weights, _INTERCEPT_VARIANCE * float(errors.sum())


def _solve(kernel: Callable[[Floats], Floats], curvature: Floats, residual: Floats) -> Floats:
    """Solve (1 + curvature * kernel) step = residual roughly, by conjugate gradients."""
    root, shape = np.sqrt(curvature), (len(curvature), len(curvature))
    system = LinearOperator(shape, lambda v: v + root * kernel(root * v), dtype=np.float64)
    step: Floats = root * cg(system, residual / root, rtol=0.03, maxiter=100)[0]
    return step


def held_out_logits(
    blocks: Sequence[Block], targets: Floats, c: float, held: Mask, known: Floats | None = None
) -> Floats:
    """Learn roughly from the papers that are not `held`, and score those that are."""
    known = np.zeros(len(targets)) if known is None else known
    learnt_from = [block.where(~held) for block in blocks]
    weights, intercept = regression(
        learnt_from, targets[~held], _RIDGE_C * c, known[~held], steps=1
    )
    each = (block.where(held).logits(own) for block, own in zip(blocks, weights, strict=True))
    return sum(each, start=known[held] + intercept)


def trust_in(known: Floats, blocks: Sequence[Block], targets: Floats, c: float) -> float:
    """Take the least multiple of a source's log-odds, unless a greater one ranks clearly better."""
    from sklearn.metrics import roc_auc_score

    labels = targets > 0.5
    if (rarer := min(labels.sum(), (~labels).sum())) < _FOLDS:
        return TRUSTS[0]
    folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
    least = np.zeros(len(labels))
    for fold in range(_FOLDS):
        least[folds == fold] = held_out_logits(blocks, targets, c, folds == fold, TRUSTS[0] * known)
    merits = [roc_auc_score(labels, least + (trust - TRUSTS[0]) * known) for trust in TRUSTS]
    merits[0] += 0.1 / np.sqrt(rarer)
    return TRUSTS[int(np.argmax(merits))]
