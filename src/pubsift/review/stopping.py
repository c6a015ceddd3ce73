"""When to stop reading: the test of Callaghan and Müller-Hansen (2020).

It assumes that the unread papers are no likelier to be relevant than those just read. An order may
well put off the *unsure* papers, which have no abstract or one in another language. So a stretch
of reading counts only as far as it went through both the unsure papers and the others.
"""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from pubsift.errors import UsageError
from pubsift.record import Record
from pubsift.review.estimate import COVERAGE, estimate_left
from pubsift.text.language import is_other_language
from pubsift.triage.cutoff import check_share
from pubsift.triage.ranking import lacks_abstract
from pubsift.wording import count, percent

Counts = NDArray[np.int64]

RECALL = CONFIDENCE = 0.95
_MOST_MISSED = 1_000_000


def is_unsure(record: Record) -> bool:
    """Has it no abstract in English? Most have, and two words show that at little cost."""
    if " the " in record.abstract and " and " in record.abstract:
        return False
    return lacks_abstract(record) or is_other_language(record.abstract[:1000])


@dataclass(frozen=True)
class Aim:
    """To find the share `recall` of the relevant papers or, if it is given, all but `missed`."""

    recall: float = RECALL
    confidence: float = CONFIDENCE
    missed: int | None = None

    def __post_init__(self) -> None:
        check_share("recall", self.recall)
        check_share("confidence", self.confidence)
        if self.missed is not None and not (
            isinstance(self.missed, int) and 0 <= self.missed <= _MOST_MISSED
        ):
            raise UsageError(
                f"The number of relevant papers that may be missed must be a whole number from 0 "
                f"to {_MOST_MISSED:,}, not {self.missed}."
            )

    def changed(self, recall: float | None, confidence: float | None, missed: int | None) -> "Aim":
        """What is None stays, but that a new `recall` takes the place of `missed`."""
        if recall is not None and missed is not None:
            raise UsageError("Give one aim: the share to find, or the number that may be missed.")
        return Aim(
            self.recall if recall is None else recall,
            self.confidence if confidence is None else confidence,
            self.missed if recall is None and missed is None else missed,
        )

    def too_many(self, found: int) -> int:
        """Give the fewest unread relevant papers with which the aim is not met."""
        if self.missed is not None:
            return self.missed + 1
        return math.floor(found / Fraction(str(self.recall))) + 1 - found

    def __str__(self) -> str:
        if self.missed is None:
            return f"{percent(self.recall)} found"
        return f"at most {self.missed:,} missed" if self.missed else "none missed"


@dataclass(frozen=True)
class Reading:
    """What the test may count: labels in reading order, out of `papers`."""

    labels: Sequence[int]
    papers: int
    unsure: Sequence[bool] = ()  # for each label; empty if none is
    unsure_unread: int = 0

    @property
    def unread(self) -> int:
        return self.papers - len(self.labels)

    @cached_property
    def found(self) -> int:
        return sum(self.labels)

    @property
    def dry_spell(self) -> tuple[int, int]:
        """The papers read since the last relevant one, and the unsure ones among them."""
        lengths, unsure = self._stretches
        return int(lengths[0]), int(unsure[0])

    def p_value(self, aim: Aim, more: int = 0) -> float:
        """Test "the aim is not met", as it would stand after `more` irrelevant papers."""
        return self.chance(aim.too_many(self.found), more)

    def may_stop(self, aim: Aim, more: int = 0) -> bool:
        return self.p_value(aim, more) < 1 - aim.confidence

    def more(self, aim: Aim) -> int:
        """Give the fewest irrelevant papers in a row after which the test would say to stop."""
        return bisect.bisect_left(range(self.unread), True, key=lambda n: self.may_stop(aim, n))

    def most_left(self, confidence: float) -> int:
        return bisect.bisect_left(
            range(1, self.unread + 1), True, key=lambda n: self.chance(n) < 1 - confidence
        )

    def chance(self, left: int, more: int = 0) -> float:
        """The least chance, over each last stretch, of finding so few with `left` still unread."""
        unread = self.unread - more
        if left > unread:
            return 0.0
        lengths, unsure = self._stretches
        found, drawn = np.arange(len(lengths)), lengths + more
        kinds = (unsure, self.unsure_unread), (lengths - unsure, self.unread - self.unsure_unread)
        for read, waiting in kinds:
            if waiting > more:  # as though both kinds had been read at the slower one's pace
                drawn = np.minimum(drawn, unread * (read + more) // (waiting - more))
        drawn = np.maximum(drawn, found)
        chances = _at_most(found, unread + drawn, left + found, drawn)
        return float(f"{chances.min():.8g}")  # so that an exact tie with the risk stays one

    @cached_property
    def _stretches(self) -> tuple[Counts, Counts]:
        """Give the papers, and the unsure ones, in the longest last stretch with 0, 1, ... finds.

        Of the stretches with as many finds, the longest has the least chance.
        """
        lengths = np.append(np.flatnonzero(self.labels[::-1]), len(self.labels))
        unsure = np.zeros(len(self.labels) + 1, np.int64)
        unsure[1 : len(self.unsure) + 1] = self.unsure[::-1]
        return lengths, unsure.cumsum()[lengths]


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


def first_stop(labels: Sequence[int], unsure: Sequence[bool], aim: Aim) -> int:
    """Give the number of papers read when the test first says to stop. `labels` has them all."""

    def stops(read: int) -> bool:
        return Reading(labels[:read], len(labels), unsure[:read], sum(unsure[read:])).may_stop(aim)

    # Between one relevant paper and the next, p falls.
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
    missed: int | None = None  # the aim, in place of `recall`
    left_range: list[int] | None = None  # the estimate's interval

    @classmethod
    def of(cls, reading: Reading, aim: Aim) -> "Stopping":
        most_left, left, left_range = reading.most_left(aim.confidence), None, None
        if estimate := estimate_left(reading.labels, reading.papers):
            low, left, high = (min(number, most_left) for number in estimate)
            left_range = [low, high]
        return cls(
            papers=reading.papers,
            read=len(reading.labels),
            found=reading.found,
            recall=aim.recall,
            confidence=aim.confidence,
            p=reading.p_value(aim),
            may_stop=reading.may_stop(aim),
            more=reading.more(aim),
            left=left,
            most_left=most_left,
            missed=aim.missed,
            left_range=left_range,
        )

    @property
    def verdict(self) -> str:
        if self.read == self.papers:
            return "No paper is left unread."
        if self.missed is None:
            met = f"found at least {percent(self.recall)} of the relevant papers"
        elif self.missed:
            met = f"missed at most {count(self.missed, 'relevant paper')}"
        else:
            met = "missed no relevant paper"
        sure = percent(self.confidence)
        if self.may_stop:
            return f"You can stop: with {sure} confidence, you have {met}."
        return (
            f"Keep reading. You can be {sure} sure of having {met.replace('at least ', '')} "
            f"after {self.more:,} more, if none of those is relevant."
        )

    def summary(self, round: int) -> str:
        """Tell how a search round stood at its end."""
        aim = Aim(self.recall, self.confidence, self.missed)
        state = f"{'was met' if self.may_stop else 'was not yet met'} (p = {self.p:.2g})"
        outcome = f"The aim, {aim} with {percent(self.confidence)} confidence, {state}."
        return (
            f"Search round {round}: {self.found:,} relevant among {self.read:,} read, of "
            f"{self.papers:,}. {'None was left unread.' if self.read == self.papers else outcome}"
        )

    @property
    def outlook(self) -> str:
        if self.read == self.papers:
            return ""
        if self.left is None or self.left_range is None:
            return "It is too early to estimate how many relevant papers are left."
        guess = f"about {count(self.left, 'relevant paper')}" if self.left else "no relevant paper"
        low, high = self.left_range
        interval = f" ({percent(COVERAGE)} interval: {low:,} to {high:,})" if low < high else ""
        return (
            f"An estimate, and no ground for stopping: {guess} left among the "
            f"{self.papers - self.read:,} unread{interval}."
        )
