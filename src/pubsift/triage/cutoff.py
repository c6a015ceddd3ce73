"""Where to stop reading, from held-out scores, and how sure that is."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, betaincinv, expit, logit

from pubsift.errors import UsageError
from pubsift.triage.metrics import Labels, Scores, best_first

CONFIDENCE = 0.95
# Log-odds differ by less than this between batches and processors, so a paper that ties with the
# one that set the cut-off is always kept.
_SLACK = 1e-4


@dataclass(frozen=True)
class CutOff:
    """Papers whose log-odds reach `logit` are kept. `recall` is None for the best held-out F1."""

    logit: float
    recall: float | None
    relevant: int  # the number of held-out relevant papers that it rests on
    assured: float  # the recall that it gives with 95% confidence
    title_logit: float | None = None  # the cut for bare titles, where they have their own

    @property
    def rule(self) -> str:
        return "best held-out F1" if self.recall is None else f"recall {self.recall:g}"

    @property
    def for_titles(self) -> float:
        return self.logit if self.title_logit is None else self.title_logit

    def for_each(self, bare: NDArray[np.bool_]) -> Scores:
        """Give each paper's cut, from whether it is a bare title."""
        return np.where(bare, self.for_titles, self.logit)

    def keeps(self, logits: Scores) -> NDArray[np.bool_]:
        return logits >= self.logit


@dataclass(frozen=True)
class HeldOut:
    """Calibrated log-odds, each from a model that did not learn from that paper."""

    labels: Labels
    logits: Scores
    from_text: Scores | None = None  # the same with no fields, for a model that reads them

    def for_recall(self, recall: float) -> CutOff:
        """Cut as high as still gives that recall with 95% confidence.

        A cut at the k-th lowest of n relevant papers falls short only if fewer than k of them came
        from the lowest share 1 - recall. With too few papers to rule that out, cut at the lowest.

        It holds with the papers' fields and without, since new papers are not yet indexed.
        """
        check_share("recall", recall, may_be_one=True)
        lower = self.logits if self.from_text is None else np.minimum(self.logits, self.from_text)
        relevant = np.sort(lower[self.labels])
        if recall == 1:  # no sample can vouch for less than reading everything
            return CutOff(-math.inf, recall, len(relevant), 1.0)
        n = len(relevant)
        k = max(1, int((bdtr(np.arange(n), n, 1 - recall) <= 1 - CONFIDENCE).sum()))
        return HeldOut(self.labels, lower)._cut_at(float(relevant[k - 1]) - _SLACK, recall)

    def for_best_f1(self) -> CutOff:
        """Cut where held-out F1 is best, halfway to the next paper."""
        order = best_first(self.logits)
        logits, read = self.logits[order], np.arange(1, len(order) + 1)
        f1 = 2 * np.cumsum(self.labels[order]) / (read + self.labels.sum())
        f1 = f1[np.searchsorted(-logits, -logits, "right") - 1]  # ties are kept together
        last = int(np.argmax(f1))
        below = logits[logits < logits[last]]
        gap = (logits[last] - below[0]) / 2 if len(below) else 0.0
        return self._cut_at(float(logits[last] - max(gap, _SLACK)), None)

    def _cut_at(self, cut: float, recall: float | None) -> CutOff:
        n = int(self.labels.sum())
        kept = int((self.logits[self.labels] >= cut).sum())
        # The Clopper-Pearson bound, which is exact for a cut at an order statistic.
        assured = float(betaincinv(kept, n - kept + 1, 1 - CONFIDENCE)) if kept else 0.0
        return CutOff(cut, recall, n, assured)


def relevant_needed(recall: float) -> int:
    """The fewest held-out relevant papers that can assure a recall."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log(recall))


def probabilities(logits: Scores, trained_on: float, prevalence: float | None) -> Scores:
    """Turn log-odds into probabilities, for a pile with another share of relevant papers."""
    if prevalence is not None:
        check_share("prevalence", prevalence)
        logits = logits + logit(prevalence) - logit(trained_on)
    scores: Scores = expit(logits)
    return scores


def check_share(name: str, value: float, may_be_one: bool = False) -> None:
    if not hasattr(value, "__float__"):
        raise UsageError(f"The {name} must be one number between 0 and 1, not {value!r:.40}.")
    if not (0 < value < 1 or (may_be_one and value == 1)):
        hint = f" For {value:g}%, write {value / 100:g}." if 1 < value <= 100 else ""
        raise UsageError(f"The {name} must be a share between 0 and 1, not {value:g}.{hint}")
