"""Fits the estimate of the relevant papers left, and tests it on each review left out of the fit.

python benchmarks/screening_estimate.py    # prints the constants for review/estimate.py
"""

import numpy as np
from runs import print_table
from scipy.optimize import minimize
from scipy.stats import nbinom
from screening_reviews import PATHS, SEEDS, Review

from pubsift.review.estimate import predictors, quantiles
from pubsift.review.stopping import CONFIDENCE, Reading

SHARES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)  # of the papers, read so far


def fit(known: np.ndarray, left: np.ndarray) -> tuple[np.ndarray, float]:
    def loss(values: np.ndarray) -> float:
        mean, shape = np.exp(known @ values[:-1]), np.exp(values[-1])
        return -nbinom.logpmf(left, shape, shape / (shape + mean)).mean()

    values = minimize(loss, np.zeros(known.shape[1] + 1), method="L-BFGS-B").x
    return values[:-1], np.exp(values[-1])


def main() -> None:
    moments = []
    for number, review in enumerate(map(Review, PATHS)):
        for seed in SEEDS:
            order = review.order(seed, whole=True)[2:]
            labels, unsure = [review.labels[row] for row in order], review.is_unsure[order].tolist()
            for share in SHARES:
                read = round(share * len(labels))
                if (known := predictors(labels[:read], len(labels))) is not None:
                    reading = Reading(labels[:read], len(labels), unsure[:read], sum(unsure[read:]))
                    most = reading.most_left(CONFIDENCE)  # the estimate never contradicts the test
                    moments.append((number, share, known, sum(labels[read:]), most))
    review, share, known, left, most = map(np.array, zip(*moments, strict=True))

    estimates = np.zeros((len(left), 3))
    for number in set(review):
        weights, shape = fit(known[review != number], left[review != number])
        for row in np.flatnonzero(review == number):
            estimates[row] = quantiles(np.exp(known[row] @ weights), shape, most[row])
    low, median, high = estimates.T
    covered, rows = (low <= left) & (left <= high), []
    groups = {f"{one:.0%}": share == one for one in (0.05, 0.1, 0.2, 0.5, 0.8)} | {"all": share > 0}
    for name, some in groups.items():
        medians = np.median([left[some], abs(median - left)[some], (high - low)[some]], axis=1)
        rows.append([name, some.sum(), f"{covered[some].mean():.0%}", *medians])
    print_table(["read", "estimates", "covered", "median left", "error", "width"], rows)
    weights, shape = fit(known, left)
    print(f"WEIGHTS = {tuple(weights.round(2).tolist())}\nSHAPE = {shape:.2f}")


if __name__ == "__main__":
    main()
