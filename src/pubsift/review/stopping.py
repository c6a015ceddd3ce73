"""When to stop reading: the test of Callaghan and Müller-Hansen (2020), and how many are left."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, gammaln

from pubsift.wording import count, percent

Counts = NDArray[np.int64]

RECALL = CONFIDENCE = 0.95
_FEWEST_READ, _FEWEST_FOUND = 30, 3  # for an estimate
_SLOWEST_FALL = -3.0


def p_value(labels: Sequence[int], papers: int, recall: float = RECALL) -> float:
    """Test "recall is below the target", given the labels in reading order out of `papers`."""
    found = sum(labels)
    return _chance(labels, papers, math.floor(found / Fraction(str(recall))) + 1 - found)


def _chance(labels: Sequence[int], papers: int, missed: int) -> float:
    """The least chance, over each last stretch, of finding so few with `missed` still unread."""
    unread = papers - len(labels)
    if missed > unread:
        return 0.0
    if not labels:
        return 1.0
    # Of the stretches that hold k relevant papers, the longest has the least chance.
    lengths = np.append(np.flatnonzero(labels[::-1]), len(labels))
    found = np.arange(len(lengths))
    chances = _at_most(found, unread + lengths, missed + found, lengths)
    return float(f"{chances.min():.8g}")  # so that an exact tie with the risk stays one


def _at_most(found: Counts, papers: Counts, relevant: Counts, drawn: Counts) -> NDArray[np.float64]:
    """The hypergeometric distribution function. SciPy's is too slow for a large review.

    It sums the shorter tail, over eight standard deviations and more.
    """
    logs = _log_factorials(1 << int(papers.max()).bit_length())
    above = found * papers > relevant * drawn
    steps = np.arange(20 + 8 * math.isqrt(int(found.max())))[:, None]
    hits = np.where(above, found + 1 + steps, found - steps)
    cells = np.stack([hits, relevant - hits, drawn - hits, papers - relevant - drawn + hits])
    margins = logs[np.stack([relevant, papers - relevant, drawn, papers - drawn])].sum(axis=0)
    terms = margins - logs[papers] - logs.take(cells, mode="clip").sum(axis=0)
    tails = np.exp(np.where(cells.min(axis=0) >= 0, terms, -np.inf)).sum(axis=0)
    return np.asarray(np.where(above, 1 - tails, tails))


@lru_cache(maxsize=2)
def _log_factorials(number: int) -> NDArray[np.float64]:
    return np.asarray(gammaln(np.arange(1, number + 1)))


def first_stop(
    labels: Sequence[int], papers: int, recall: float = RECALL, confidence: float = CONFIDENCE
) -> int:
    """Give the number of papers read when the test first says to stop. `labels` has them all."""

    def stops(read: int) -> bool:
        return p_value(labels[:read], papers, recall) < 1 - confidence

    # Between one relevant paper and the next, p only falls.
    starts = [0, *(np.flatnonzero(labels) + 1).tolist()]
    for start, end in zip(starts, [*starts[1:], len(labels) + 1], strict=True):
        if stops(end - 1):
            return start + bisect.bisect_left(range(start, end), True, key=stops)
    return len(labels)


@dataclass(frozen=True)
class Stopping:
    """The test's result. `papers`, `read` and `found` count only what the test may count."""

    papers: int
    read: int
    found: int
    recall: float
    confidence: float
    p: float
    may_stop: bool
    more: int  # irrelevant papers in a row after which it would say to stop
    left: int | None  # an estimate of the relevant papers still unread
    most_left: int  # with that confidence

    @classmethod
    def of(
        cls,
        labels: Sequence[int],
        papers: int,
        recall: float = RECALL,
        confidence: float = CONFIDENCE,
    ) -> "Stopping":
        unread, risk = papers - len(labels), 1 - confidence
        p = p_value(labels, papers, recall)
        more = bisect.bisect_left(
            range(unread), True, key=lambda n: p_value([*labels, *[0] * n], papers, recall) < risk
        )
        most = bisect.bisect_left(
            range(1, unread + 1), True, key=lambda n: _chance(labels, papers, n) < risk
        )
        left = _estimate(labels, papers)
        left = None if left is None else min(left, most)
        return cls(
            papers, len(labels), sum(labels), recall, confidence, p, p < risk, more, left, most
        )

    @property
    def verdict(self) -> str:
        aim, sure = percent(self.recall), percent(self.confidence)
        if self.read == self.papers:
            return "No paper is left unread."
        if self.may_stop:
            return (
                f"You can stop: with {sure} confidence, you have found at least {aim} of the "
                "relevant papers."
            )
        return (
            f"Keep reading. You can be {sure} sure of having found {aim} of the relevant papers "
            f"after {self.more:,} more, if none of those is relevant."
        )

    @property
    def outlook(self) -> str:
        if self.read == self.papers:
            return ""
        if self.left is None:
            return "It is too early to estimate how many relevant papers are left."
        guess = f"about {count(self.left, 'relevant paper')}" if self.left else "no relevant paper"
        return (
            f"A rough estimate: {guess} left among the {self.papers - self.read:,} unread "
            f"(at most {self.most_left:,}, with {percent(self.confidence)} confidence)."
        )


def _estimate(labels: Sequence[int], papers: int) -> int | None:
    """Fit a falling yield to the papers read, and add it up over the rest."""
    if len(labels) < _FEWEST_READ or sum(labels) < _FEWEST_FOUND:
        return None
    found, places = np.array(labels), np.sqrt(np.arange(1, papers + 1) / papers)
    read = places[: len(found)]

    def loss(line: Sequence[float]) -> float:
        logits = line[0] + line[1] * read
        # The slope is drawn weakly towards that of a usual review.
        return float(np.logaddexp(0, logits).sum() - found @ logits + (line[1] + 6) ** 2 / 18)

    level, slope = minimize(loss, [0.0, -6.0], bounds=[(None, None), (None, 0)]).x
    if slope > _SLOWEST_FALL and len(found) < papers / 3:  # so far, it could go on for ever
        return None
    return round(float(expit(level + slope * places[len(found) :]).sum()))
