"""Chooses members from their held-out scores, and turns those scores into probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from pubsift.triage.metrics import Labels, Scores, average_precision, interval
from pubsift.triage.model import TitleCalibration

# Held-out scores come from single networks, while the model averages several. That overstates what
# a second member adds, so a gain must be large as well as certain.
_LEAST_GAIN = 0.01
# Where the first stage leads it is the other way round: networks will add more than one does.
_LEAST_GAIN_OVER_LINEAR = 0.005
# At best effort less will do for a member that is about as good as the best, and so can do little
# harm. One that was tried on fewer papers can: the cut-off would rest on those alone.
_LEAST_EAGER_GAIN, _ABOUT_AS_GOOD = 0.002, 0.02
_LEAST_SLOPE = 1e-3  # a member that did no better than chance still orders the papers

Trial = tuple[Mapping[str, Scores], Labels]  # two members' scores of one fold, in one topic


@dataclass(frozen=True)
class Blend:
    """log-odds = bias + the sum of each member's weight times its own log-odds."""

    weights: dict[str, float]
    bias: float

    def logits(self, scores: Mapping[str, Scores]) -> Scores:
        parts = [weight * scores[name] for name, weight in self.weights.items()]
        total: Scores = self.bias + np.sum(parts, axis=0)
        return total


def calibrate(scores: Mapping[str, Scores], labels: Labels) -> Blend:
    """Fit Platt's scaling, with a positive weight for each member, on papers all have scored."""
    scores, labels = _shared(scores, list(scores), labels)
    x = np.column_stack(list(scores.values()))
    mean, spread = x.mean(axis=0), np.maximum(x.std(axis=0), 1e-3)
    design = np.column_stack([(x - mean) / spread, np.ones(len(x))])
    # Targets just inside 0 and 1 keep a perfect split of a few papers from giving certainty.
    relevant, irrelevant = labels.sum(), (~labels).sum()
    target = np.where(labels, (relevant + 1) / (relevant + 2), 1 / (irrelevant + 2))

    def loss(parameters: Scores) -> tuple[float, Scores]:
        z = design @ parameters
        return float((np.logaddexp(0, z) - target * z).sum()), design.T @ (expit(z) - target)

    bounds = [(_LEAST_SLOPE, None)] * len(scores) + [(None, None)]
    start = np.append(np.ones(len(scores)), 0.0)
    fitted = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    weights = fitted[:-1] / spread
    return Blend(
        dict(zip(scores, weights.tolist(), strict=True)), float(fitted[-1] - weights @ mean)
    )


def calibrate_titles(logits: Scores, labels: Labels) -> TitleCalibration:
    """Take the blend's held-out log-odds of papers without their abstracts; NaN for no title."""
    if np.bincount(labels[np.isfinite(logits)], minlength=2).min() < 2:
        return TitleCalibration()
    fitted = calibrate({"": logits}, labels)
    return TitleCalibration(fitted.weights[""], fitted.bias)


def losses(scores: Scores, labels: Labels) -> Scores:
    """Give each paper's log loss, once the scores are calibrated."""
    logits = calibrate({"": scores}, labels).logits({"": scores})
    result: Scores = np.logaddexp(0, logits) - labels * logits
    return result


def choose_members(
    scores: Mapping[str, Scores], labels: Labels, eager: bool = False
) -> tuple[list[str], list[str]]:
    """Start from the best member, and admit each other one only for a clear gain in AP.

    Each comparison is on the same papers. A network that was tried on fewer folds than another can
    join, but not lead: one fold is too few to tell. The first stage goes only if it is clearly
    beaten, since a network's fold also chose its epoch. Gives the names, and a line on each.
    """
    first = next(iter(scores))
    coverage = {name: np.isfinite(values).sum() for name, values in scores.items()}
    enough = sorted(coverage.values())[-2]  # the first stage has scored every paper
    leaders = [name for name in scores if coverage[name] >= enough]
    leading, their_labels = _shared(scores, leaders, labels)
    alone = {name: average_precision(their_labels, values) for name, values in leading.items()}
    best, *others = sorted(leaders, key=lambda name: -alone[name])
    chosen = [best]
    reasons = [f"{best}: AP {alone[best]:.3f} on {len(their_labels):,} papers, the best alone."]

    for name in [*others, *(name for name in scores if name not in leaders)]:
        members, shared = _shared(scores, [*chosen, name], labels)
        current = calibrate({n: members[n] for n in chosen}, shared).logits(members)
        gain, low, high = paired_gain(shared, current, calibrate(members, shared).logits(members))
        own, leader = (average_precision(shared, members[member]) for member in (name, best))
        if eager and name in leaders and own >= leader - _ABOUT_AS_GOOD:
            admitted = gain >= _LEAST_EAGER_GAIN
        else:
            admitted = low > 0 and gain >= (
                _LEAST_GAIN_OVER_LINEAR if chosen == [first] else _LEAST_GAIN
            )
        verdict = "so it is blended in" if admitted else "too little to blend it in"
        if not admitted and name == first and not _clearly_beats(shared, current, members[name]):
            admitted, verdict = True, "and stays, since it is not clearly the worse"
        reasons.append(
            f"{name}: AP {own:.3f} on {len(shared):,}. "
            f"It adds {gain:+.3f} ({low:+.3f} to {high:+.3f}), {verdict}."
        )
        chosen += [name] if admitted else []
    return chosen, reasons


def _clearly_beats(labels: Labels, one: Scores, other: Scores) -> bool:
    return paired_gain(labels, other, one)[1] > _LEAST_GAIN


def passes_trial(topics: Sequence[Trial]) -> tuple[bool, str]:
    """Does the second of two members add enough to the first, on one fold, to train its others?"""
    (first, second), figures = topics[0][0], []
    for scores, labels in topics:
        if labels.any() and not labels.all():
            each = *scores.values(), calibrate(scores, labels).logits(scores)
            figures.append([average_precision(labels, own) for own in each])
    alone, theirs, both = np.mean(figures, axis=0)
    measure, papers = "mean AP" if topics[1:] else "AP", max(len(own) for _, own in topics)
    # A blend fitted on a small topic's few papers flatters itself, so several topics need more.
    least = _LEAST_GAIN if topics[1:] else _LEAST_GAIN_OVER_LINEAR
    return max(theirs, both) - alone >= least, (
        f"{second}: {measure} {theirs:.3f} in a trial on {papers:,} papers, where {first} has "
        f"{alone:.3f}. It adds {both - alone:+.3f}, too little to train more."
    )


def _shared(
    scores: Mapping[str, Scores], names: list[str], labels: Labels
) -> tuple[dict[str, Scores], Labels]:
    """Keep only the papers that all these members have scored."""
    scored = np.isfinite([scores[name] for name in names]).all(axis=0)
    return {name: scores[name][scored] for name in names}, labels[scored]


def paired_gain(labels: Labels, before: Scores, after: Scores) -> tuple[float, float, float]:
    """Give the gain in AP, and its 95% interval by a paired bootstrap."""

    def gain(papers: NDArray[np.int64]) -> float:
        drawn = labels[papers]
        return average_precision(drawn, after[papers]) - average_precision(drawn, before[papers])

    return gain(np.arange(len(labels))), *interval(labels, gain)
