"""Chooses members from their held-out scores, and turns those scores into probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from pubsift.triage.metrics import Labels, Scores, average_precision, interval

# Held-out scores come from single networks, while the model averages several. That overstates what
# a second member adds, so a gain must be large as well as certain.
_LEAST_GAIN = 0.01
_LEAST_SLOPE = 1e-3  # a member that did no better than chance still orders the papers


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
    x = np.column_stack(list(scores.values()))
    scored = np.isfinite(x).all(axis=1)
    x, labels = x[scored], labels[scored]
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


def choose_members(scores: Mapping[str, Scores], labels: Labels) -> tuple[list[str], list[str]]:
    """Start from the best member, and admit each other one only for a clear gain in AP.

    All are compared on the same papers. Gives the names chosen, and a line on each candidate.
    """
    shared = np.isfinite(np.column_stack(list(scores.values()))).all(axis=1)
    scores, labels = {name: values[shared] for name, values in scores.items()}, labels[shared]
    alone = {name: average_precision(labels, values) for name, values in scores.items()}
    best, *others = sorted(alone, key=lambda name: -alone[name])
    chosen, reasons = [best], [f"{best}: AP {alone[best]:.3f}, the best alone."]
    current = scores[best]

    for name in others:
        members = {member: scores[member] for member in [*chosen, name]}
        trial = calibrate(members, labels).logits(members)
        gain, low, high = _gain(labels, current, trial)
        admitted = gain >= _LEAST_GAIN and low > 0
        verdict = "so it is blended in" if admitted else "too little to blend it in"
        reasons.append(
            f"{name}: AP {alone[name]:.3f}. It adds {gain:+.3f} ({low:+.3f} to {high:+.3f}), "
            f"{verdict}."
        )
        if admitted:
            chosen, current = [*chosen, name], trial
    return chosen, reasons


def _gain(labels: Labels, before: Scores, after: Scores) -> tuple[float, float, float]:
    def gain(papers: NDArray[np.int64]) -> float:
        drawn = labels[papers]
        return average_precision(drawn, after[papers]) - average_precision(drawn, before[papers])

    return gain(np.arange(len(labels))), *interval(labels, gain)
