"""What a model made of judged papers, measured: alone, pooled over topics, or against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pubsift.triage import intervals, metrics
from pubsift.triage.intervals import Interval
from pubsift.triage.metrics import Labels, Scores

MEASURES = {
    "average_precision": "Average precision",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "roc_auc": "ROC AUC",
    "mcc": "MCC",
    "wss95": "WSS@95",
}


@dataclass(frozen=True, eq=False)
class Outcome:
    """The arrays have a value for each judgement, in the order of the input."""

    labels: Labels
    merit: Scores
    kept: Labels
    ties: NDArray[np.uint64]  # the order among equal merits
    # The paper that each is of, out of `papers`. Outcomes over the same papers resample them alike.
    places: NDArray[np.intp]
    papers: int

    @classmethod
    def of_ranking(cls, labels: Labels, scores: Scores, kept: Labels) -> "Outcome":
        places = np.arange(len(labels))
        return cls(labels, scores, kept, places.astype(np.uint64), places, len(labels))

    @classmethod
    def pooled(cls, each: Sequence["Outcome"]) -> "Outcome":
        return cls(
            np.concatenate([one.labels for one in each]),
            np.concatenate([one.merit for one in each]),
            np.concatenate([one.kept for one in each]),
            np.concatenate([one.ties for one in each]),
            np.concatenate([one.places for one in each]),
            each[0].papers,
        )

    def among(self, papers: Labels) -> "Outcome":
        own = papers[self.places]
        distinct, places = np.unique(self.places[own], return_inverse=True)
        parts = self.labels[own], self.merit[own], self.kept[own], self.ties[own]
        return Outcome(*parts, places, len(distinct))

    @cached_property
    def order(self) -> NDArray[np.intp]:
        return np.lexsort((self.ties, -self.merit))

    @property
    def rarer(self) -> int:
        """The number of judgements in the smaller class."""
        return int(np.bincount(self.labels, minlength=2).min())

    @cached_property
    def counts(self) -> dict[str, int]:
        papers = len(np.unique(self.places))
        return {"papers": papers, "relevant": int(self.labels.sum()), "kept": int(self.kept.sum())}

    @cached_property
    def values(self) -> dict[str, float]:
        """With one class only, give just the measures that mean something."""
        values = metrics.decision_measures(self.labels, self.kept)
        if not self.rarer:
            means = {"precision": self.kept.any(), "recall": self.labels.any()}
            return {name: values[name] for name in means if means[name]}
        labels, merit = self.labels[self.order], self.merit[self.order]
        values |= {
            "average_precision": metrics.average_precision(labels, merit),
            "roc_auc": metrics.roc_auc(labels, merit),
            "wss95": metrics.work_saved(labels, merit),
        }
        return {name: values[name] for name in MEASURES}

    @cached_property
    def resampled(self) -> dict[str, Scores]:
        order = self.order
        ranked, places = (
            (self.labels[order], self.merit[order], self.kept[order]),
            self.places[order],
        )
        parts = [
            intervals.resampled_measures(*ranked, copies[:, places])
            for copies in intervals.bootstrap_counts(self.papers)
        ]
        return {name: np.concatenate([part[name] for part in parts]) for name in MEASURES}

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        exact = intervals.exact_intervals(*metrics.confusion(self.labels, self.kept)[:3])
        found = {}
        for name, value in self.values.items():
            candidates = [exact[name]] if name in exact else []
            if self._needs_bootstrap(name in exact):
                resampled = self.resampled[name]
                candidates.append(intervals.bootstrap_interval(resampled, value, self.rarer))
            if name == "wss95":
                candidates.append(intervals.work_saved_interval(self.labels[self.order]))
            found[name] = _hull(candidates)
        return found

    def differences(self, other: "Outcome") -> tuple[dict[str, float], dict[str, Interval]]:
        """Give each measure less the other's on the same judgements, and its paired interval."""
        values = {n: v - other.values[n] for n, v in self.values.items() if n in other.values}
        counted = intervals.paired_decision_intervals(self.labels, self.kept, other.kept)
        found = {}
        for name, value in values.items():
            candidates = [(value, value), counted[name]] if name in counted else []
            if self._needs_bootstrap(name in counted):
                resampled = self.resampled[name] - other.resampled[name]
                candidates.append(intervals.paired_interval(resampled, value, self.rarer))
            found[name] = _hull(candidates)
        return values, found

    def _needs_bootstrap(self, has_own_interval: bool) -> bool:
        """Those from counts take judgements as independent, which a paper's topics are not."""
        is_pooled = len(self.places) > self.counts["papers"]
        return bool(self.rarer) and (is_pooled or not has_own_interval)


@dataclass(frozen=True, eq=False)
class MacroAverage:
    """The mean of each measure over topics that have both classes."""

    each: Sequence[Outcome]

    @property
    def counts(self) -> dict[str, int]:
        return Outcome.pooled(self.each).counts

    @cached_property
    def values(self) -> dict[str, float]:
        return {n: float(np.mean([one.values[n] for one in self.each])) for n in MEASURES}

    @cached_property
    def resampled(self) -> dict[str, Scores]:
        """A topic that a resample lacks keeps its own value, so the mean is of the same topics."""
        return {
            n: np.mean([np.nan_to_num(o.resampled[n], nan=o.values[n]) for o in self.each], axis=0)
            for n in MEASURES
        }

    @property
    def intervals(self) -> dict[str, Interval]:
        """The bootstrap alone would take a rare topic with no error for a certain one."""
        found = {}
        for name, value in self.values.items():
            own = [(one.values[name], one.intervals[name]) for one in self.each]
            resampled = intervals.percentile_interval(self.resampled[name], value)
            found[name] = _hull([intervals.interval_of_mean(own), resampled])
        return found

    def differences(self, other: "MacroAverage") -> tuple[dict[str, float], dict[str, Interval]]:
        each = [
            ours.differences(theirs) for ours, theirs in zip(self.each, other.each, strict=True)
        ]
        values, found = {name: self.values[name] - other.values[name] for name in MEASURES}, {}
        for name, value in values.items():
            own = [(differences[name], ends[name]) for differences, ends in each]
            resampled = self.resampled[name] - other.resampled[name]
            candidates = (
                intervals.interval_of_mean(own),
                intervals.percentile_interval(resampled, value),
            )
            found[name] = _hull(candidates)
        return values, found


def _hull(candidates: Sequence[Interval]) -> Interval:
    lows, highs = zip(*candidates, strict=True)
    return min(lows), max(highs)
