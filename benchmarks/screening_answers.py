"""Screening with stand-ins for a language model's answers, made from the true labels and noise.

python benchmarks/screening_answers.py
"""

import math

import numpy as np
from runs import print_table
from screening_reviews import FOLDER, PACE, PATHS, SEEDS, SMALL, Review, kept

from pubsift.review.order.scorers import Learner
from pubsift.review.order.simulation import Simulation, replay, starting_pair

SENSITIVITY, SPECIFICITY = 0.9, 0.8


def stand_ins(review: Review, seed: int) -> dict[str, np.ndarray]:
    """Give, for each stand-in, whether it passes each paper."""
    is_relevant = np.array(review.labels, bool)
    chance = np.random.default_rng([seed, len(is_relevant)]).random(len(is_relevant))
    good = chance < np.where(is_relevant, SENSITIVITY, 1 - SPECIFICITY)
    found = [row for row in review.order(seed, whole=True) if is_relevant[row]]
    blind = good | is_relevant
    blind[found[math.floor(SENSITIVITY * len(found)) :]] = False
    return {"good": good, "random": chance < 0.5, "inverted": ~good, "misses the last": blind}


def replayed(review: Review, seed: int, name: str) -> Simulation:
    def compute() -> list[int]:
        answers = stand_ins(review, seed)[name].astype(np.float32)
        learner, pair = Learner(review.features, seed), starting_pair(review.labels, seed)
        judge = review.labels.__getitem__
        return replay(learner, judge, pair, review.is_unsure, PACE, answers=answers)

    if name == "none":
        return review.result(review.order(seed, whole=True))
    return review.result(kept(FOLDER / "orders" / f"{review.name}-{name}-{seed}.json", compute))


def main() -> None:
    reviews = [one for one in map(Review, PATHS) if len(one.papers) < SMALL]
    rows, losses = [], {}
    for name in ("none", "good", "random", "inverted", "misses the last"):
        runs = [replayed(review, seed, name) for review in reviews for seed in SEEDS]
        losses[name] = np.mean([run.loss for run in runs])
        met = np.reshape([run.recall_at_stop >= 0.95 for run in runs], (-1, len(SEEDS)))
        loss = [f"{losses[name]:.4f}", f"{losses[name] / losses['none'] - 1:+.1%}"]
        stops = [f"{met.sum()} of {met.size}", f"{met.sum(axis=1).min()} of {len(SEEDS)}"]
        rows.append([name, *loss, *stops, f"{np.mean([r.work_saved_at_stop for r in runs]):.1%}"])
    stops = ["stops with 95% found", "in the worst review", "left unread"]
    print_table([f"stand-in, on {len(reviews)} reviews", "loss", "change", *stops], rows)


if __name__ == "__main__":
    main()
