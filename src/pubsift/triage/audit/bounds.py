"""What random samples of the kept and of the skipped papers show about recall."""

import bisect
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, betaln, gammaln

from pubsift.triage.cutoff import CONFIDENCE
from pubsift.triage.intervals import TAIL, Interval

Distribution = tuple[NDArray[np.int64], NDArray[np.float64]]  # rising counts, and their chances


@dataclass(frozen=True)
class Stratum:
    """The kept or the skipped papers, and what a sample of them held.

    A drawn paper that is not judged counts, at each end of an interval, as whatever widens it.
    """

    papers: int
    drawn: int
    relevant: int
    unjudged: int = 0
    known: int = 0  # the papers outside the sample that are known to be relevant

    @property
    def estimate(self) -> float:
        """The number of relevant papers, as the judged part of the sample has it."""
        share = self.relevant / max(self.drawn - self.unjudged, 1)
        return max(share * self.papers, self.relevant + self.known)

    def limits(self, upper: bool) -> Distribution:
        """Give the counts of relevant papers whose quantiles are exact hypergeometric limits."""
        seen = self.relevant + self.unjudged if upper else self.relevant
        a, b = (seen + 1, self.drawn - seen) if upper else (seen, self.drawn - seen + 1)
        rest = self.papers - self.drawn
        if not a or not b:
            unseen, chances = np.array([rest if a else 0]), np.ones(1)
        else:  # beta-binomial
            unseen = np.arange(rest + 1)
            ways = gammaln(rest + 1) - gammaln(unseen + 1) - gammaln(rest - unseen + 1)
            chances = np.exp(ways + betaln(unseen + a, rest - unseen + b) - betaln(a, b))
        likely = chances > 1e-12
        return seen + np.maximum(unseen[likely], self.known), chances[likely]

    def interval(self, tail: float = TAIL) -> tuple[int, int]:
        """Give the exact interval of the number of relevant papers."""
        (fewest, below), (most, above) = self.limits(upper=False), self.limits(upper=True)
        low = fewest[np.searchsorted(np.cumsum(below), tail, "right")]
        return int(low), int(most[np.searchsorted(np.cumsum(above), 1 - tail)])


def recall_estimate(kept: Stratum, skipped: Stratum) -> float | None:
    relevant = kept.estimate + skipped.estimate
    return kept.estimate / relevant if relevant else None


def recall_interval(kept: Stratum, skipped: Stratum) -> Interval:
    """Give the 95% interval of the recall among these very papers.

    It melds the exact limits of both counts, and is the one count's where the other is known.
    """
    low = _lowest_share(kept.limits(upper=False), skipped.limits(upper=True))
    return low, 1 - _lowest_share(skipped.limits(upper=False), kept.limits(upper=True))


def _lowest_share(part: Distribution, rest: Distribution) -> float:
    """Give the lower 2.5% quantile of part / (part + rest), in which 0 / 0 is 0."""
    (counts, chances), (others, other_chances) = part, rest
    at_least = np.append(np.cumsum(other_chances[::-1])[::-1], 0)
    low, high = 0.0, 1.0
    for _ in range(45):
        share = (low + high) / 2
        below = chances @ at_least[np.searchsorted(others, counts * (1 - share) / share)]
        low, high = (low, share) if below > TAIL else (share, high)
    return round(low, 10)


def assured_recall(kept: Stratum, skipped: Stratum) -> float:
    """Give the recall that holds with 95% confidence on new papers like these.

    Of the relevant papers that were drawn, the share that were kept has a Clopper-Pearson bound.
    Its odds are those of the recall, times the ratio of the two sampling rates.
    """
    if not kept.relevant or (skipped.papers and not skipped.drawn):
        return 0.0
    missed = skipped.relevant + skipped.unjudged

    def bound(misses: int, rate: float) -> float:
        share = float(betaincinv(kept.relevant, misses + 1, 1 - CONFIDENCE))
        found = share * kept.papers / kept.drawn
        return found / (found + (1 - share) / rate)

    rate = skipped.drawn / skipped.papers if skipped.papers else 1.0
    return min(bound(missed, rate), bound(missed + skipped.known, 1.0))


def size_needed(kept: Stratum, skipped: int, recall: float) -> int | None:
    """Give the smallest sample of the skipped papers that assures a recall if none is relevant."""

    def is_enough(size: int) -> bool:
        return assured_recall(kept, Stratum(skipped, size, 0)) >= recall

    size = bisect.bisect_left(range(skipped + 1), True, key=is_enough)
    return size if size <= skipped else None
