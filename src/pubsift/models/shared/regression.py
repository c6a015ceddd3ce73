"""Logistic regression on blocks of features, with soft labels and with log-odds to start from.

Targets, log-odds and weights have a column for each topic, and all are fitted at once. A target is
NaN where the paper is not judged for that topic.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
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
_MOST_ITERATIONS = 100  # of conjugate gradients
_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Effort:
    steps: int  # of Newton's method, at most
    residual: float  # the share of it at which a step's conjugate gradients stop


EXACT, RIDGE = Effort(30, 0.03), Effort(1, 0.03)
ROUGH = Effort(3, 0.15)  # it ranks as well as the exact one, in a third of the time


@dataclass(frozen=True)
class Block:
    """One kind of feature: `values @ basis * scale`, a product that is never worked out.

    With words as the columns of `values`, and each word's parts or vector as its row of `basis`,
    what is learnt about parts or vectors comes back as one weight for each word.
    """

    values: Any  # [papers, columns]
    basis: Any = None  # [columns, features]; None where the columns are the features
    scale: Any = 1.0  # a number, or [features, topics]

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
        scaled = self.scale * weights
        columns: Floats = scaled if self.basis is None else self.basis @ scaled
        return columns

    def logits(self, weights: Floats) -> Floats:
        result: Floats = self.values @ self.by_column(weights)
        return result

    def gradient(self, errors: Floats) -> Floats:
        values, basis = self._transposed
        columns = values @ errors.astype(values.dtype)
        result: Floats = self.scale * (columns if basis is None else basis @ columns)
        return result


def regression(
    blocks: Sequence[Block],
    targets: Floats,
    c: float,
    known: Floats | float = 0.0,
    effort: Effort = EXACT,
) -> tuple[list[Floats], Floats]:
    """Give each block's weights and the intercepts, with the two classes weighed equally.

    The weights' L2 penalty is 1 / c. What they give is added to the log-odds that are `known`.
    """
    compact, judged = [block.compact() for block in blocks], np.isfinite(targets).sum(axis=0)
    shares = np.nan_to_num([targets, 1 - targets])
    yes, no = judged * shares / np.maximum(2 * shares.sum(axis=1, keepdims=True), 1e-9)

    def kernel(errors: Floats) -> Floats:
        """Give the log-odds of the weights that these errors make."""
        each = (block.logits(block.gradient(c * errors)) for block in compact)
        return sum(each, start=np.zeros_like(errors) + _INTERCEPT_VARIANCE * errors.sum(axis=0))

    def loss(errors: Floats, logits: Floats) -> Floats:
        z = known + logits
        each = yes * np.logaddexp(0, -z) + no * np.logaddexp(0, z) + errors * logits / 2
        return np.asarray(each.sum(axis=0))

    # Newton's method in the dual, which has one unknown for each paper and not for each feature.
    errors, logits = np.zeros((2, *targets.shape))
    with _THREADS.limit(limits=1, user_api="blas"):  # on vectors this short, threads get in the way
        for _ in range(effort.steps):
            chances = expit(known + logits)
            curvature = (yes + no) * np.maximum(chances * (1 - chances), 1e-6)
            residual = yes - (yes + no) * chances - errors
            step, moved = _solve(kernel, curvature, residual, effort.residual)
            size, before = np.ones(len(judged)), loss(errors, logits)
            for _ in range(10):
                if not (worse := loss(errors + size * step, logits + size * moved) > before).any():
                    break
                size[worse] /= 2
            errors, logits = errors + size * step, logits + size * moved
            if np.square(moved).mean(axis=0).max() < _TOLERANCE**2:
                break
    weights = [block.gradient(c * errors) for block in compact]
    return weights, _INTERCEPT_VARIANCE * errors.sum(axis=0)


def _solve(
    kernel: Callable[[Floats], Floats], curvature: Floats, residual: Floats, roughly: float
) -> tuple[Floats, Floats]:
    """Solve (1 + curvature * kernel) step = residual roughly. Give the step, and its kernel.

    These are conjugate gradients, for all columns in one pass over the features.
    """
    root = np.sqrt(curvature)
    rest = np.divide(residual, root, out=np.zeros_like(root), where=root > 0)
    (step, moved), direction = np.zeros((2, *root.shape)), rest
    square = np.square(rest).sum(axis=0)
    enough = roughly**2 * square
    for _ in range(_MOST_ITERATIONS):
        if not (going := square > enough).any():
            break
        along = kernel(root * direction)
        product = direction + root * along
        size = going * square / np.maximum((direction * product).sum(axis=0), 1e-300)
        step, moved, rest = step + size * direction, moved + size * along, rest - size * product
        square, before = np.square(rest).sum(axis=0), square
        direction = going * (rest + square / np.maximum(before, 1e-300) * direction)
    return root * step, moved


def held_out_logits(
    blocks: Sequence[Block], targets: Floats, c: float, held: Mask, known: Floats | None = None
) -> Floats:
    """Learn roughly from the papers that are not `held`, and score those that are."""
    known = np.zeros(targets.shape) if known is None else known
    learnt_from = [block.where(~held) for block in blocks]
    weights, intercept = regression(learnt_from, targets[~held], _RIDGE_C * c, known[~held], RIDGE)
    each = (block.where(held).logits(own) for block, own in zip(blocks, weights, strict=True))
    return sum(each, start=known[held] + intercept)


def trust_in(known: Floats, blocks: Sequence[Block], targets: Floats, c: float) -> float:
    """Take the least multiple of a source's log-odds, unless a greater one ranks clearly better.

    This is for one topic.
    """
    from sklearn.metrics import roc_auc_score

    labels = targets[:, 0] > 0.5
    if (rarer := min(labels.sum(), (~labels).sum())) < _FOLDS:
        return TRUSTS[0]
    folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
    least = np.zeros(targets.shape)
    for fold in range(_FOLDS):
        least[folds == fold] = held_out_logits(blocks, targets, c, folds == fold, TRUSTS[0] * known)
    merits = [roc_auc_score(labels, least + (trust - TRUSTS[0]) * known) for trust in TRUSTS]
    merits[0] += 0.1 / np.sqrt(rarer)
    return TRUSTS[int(np.argmax(merits))]
