"""The stopping test in a team, whose reviewers take turns, each in an order of their own.

python benchmarks/screening_team.py
"""

from itertools import islice

import numpy as np
from runs import print_table
from screening_reviews import PACE, PATHS, SEEDS, SMALL, Review

from pubsift.review.order.sampling import with_sample
from pubsift.review.order.scorers import Learner
from pubsift.review.order.simulation import starting_pair
from pubsift.review.stopping import Aim, Reading

# Reviewers, the votes that a paper needs, and the share of relevant papers that each overlooks.
TEAMS = [(1, 1, 0), (2, 1, 0), (2, 2, 0), (3, 2, 0), (1, 1, 0.1), (2, 2, 0.1), (3, 2, 0.1)]


def screen(review: Review, seed: int, reviewers: int, votes: int, overlooked: float) -> list[float]:
    """Give the relevant papers' shares that somebody read and included, and the share unread."""
    truth, learner = np.array(review.labels), Learner(review.features, seed)
    answers = truth * (np.random.default_rng(seed).random((reviewers, len(truth))) >= overlooked)
    known = starting_pair(review.labels, seed)
    answers[:, known] = truth[known]
    has_voted = np.zeros(answers.shape, bool)
    has_voted[:, known] = True
    read: list[list[int]] = [[] for _ in range(reviewers)]

    def waiting(who: int) -> np.ndarray:
        return ~has_voted[who] & (has_voted.sum(axis=0) < votes)

    def reading(who: int) -> Reading:
        rows, left, unsure = read[who], waiting(who), review.is_unsure
        labels, papers = answers[who, rows].tolist(), len(rows) + int(left.sum())
        return Reading(labels, papers, unsure[rows].tolist(), int(unsure[left].sum()))

    def still_reading() -> list[int]:
        return [who for who in range(reviewers) if not reading(who).may_stop(Aim())]

    while reviewers - len(readers := still_reading()) < votes:
        who = min(readers, key=lambda who: len(read[who]))
        labels, left = {row: answers[who, row] for row in known + read[who]}, waiting(who)
        fit, not_offered = learner.learn(labels), np.flatnonzero(~left).tolist()
        rows, _ = with_sample(learner, fit, not_offered, review.is_unsure, reading(who))
        read[who] += islice(rows[left[rows]].tolist(), 1 + len(labels) // PACE)
        has_voted[who, read[who]] = True

    seen = has_voted.any(axis=0)
    for who in range(reviewers):  # the votes that are still missing, outside the test
        has_voted[who] |= seen & waiting(who)
    included = (answers * has_voted).any(axis=0)
    return [seen[truth == 1].mean(), included[truth == 1].mean(), 1 - seen.mean()]


def main() -> None:
    reviews, rows = [one for one in map(Review, PATHS) if len(one.papers) < SMALL], []
    for team in TEAMS:
        runs = [screen(review, seed, *team) for review in reviews for seed in SEEDS]
        seen, included, unread = np.transpose(runs)
        met = f"{(seen >= 0.95).sum()} of {len(runs)}"
        rows.append([*team, met, f"{included.mean():.1%}", f"{unread.mean():.1%}"])
    outcomes = ["runs in which 95% were read", "included by somebody", "left unread"]
    print_table(["reviewers", "votes", "each overlooks", *outcomes], rows)


if __name__ == "__main__":
    main()
