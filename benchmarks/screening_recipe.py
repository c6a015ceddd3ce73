"""Chooses the screening recipe by a random search, and judges that choice leave-one-review-out.

    python benchmarks/screening_recipe.py search    # about 30 minutes on one core; it resumes
    python benchmarks/screening_recipe.py parts     # what each part of the shipped recipe gains

Replays here retrain less often than `simulate` does, and start from other pairs than those of
`screening.py`.
"""

import json
import sys
from dataclasses import asdict, replace
from functools import cache

import numpy as np
from corpora import REVIEWS, WORK
from runs import print_table
from scipy import sparse
from sklearn.svm import LinearSVC

import pubsift
from pubsift.review.order.features import Features, Weighting
from pubsift.review.order.scorers import Learner, Learning, Lesson
from pubsift.review.order.simulation import replay, starting_pair
from pubsift.triage.metrics import screening_loss, work_saved

TRIALS, BEST, PACE, SEEDS = 150, 10, 10, range(10, 14)
WEIGHTINGS = {
    "pairs": (0, 1.5),
    "vectors": (0, 0.4),
    "title": (0, 0.8),
    "letters": (0, 0.8),
    "terms": (0, 1),
    "term_words": (0, 1.5),
    "repeats": (0, 1),
    "rarity": (0.3, 1.2),
    "damping": (0, 6),
    "pivot": (0, 1),
}
LEARNINGS = {"weight": (0.1, 2), "ratio": (1, 12), "pool": (0.5, 12), "against": (0.2, 1)}


class TurningToSVM(Learner):
    """After 100 labels, a linear SVM with ASReview's settings takes over."""

    def learn(self, labels):
        if len(labels) < 100:
            return super().learn(labels)
        if not hasattr(self, "whole"):
            self.whole = sparse.hstack(list(self.features.blocks.values()), "csr")
        found = np.array(list(labels.values()))
        weights = np.where(found, 1, found.sum() / (1 - found).sum() / 9.8)
        svm = LinearSVC(C=0.11).fit(self.whole[list(labels)], found, weights / weights.mean())
        return Lesson(svm.decision_function(self.whole), {}, False)


@cache
def papers(path):
    return pubsift.read(path, label_column="label_included")


def figures(weighting: Weighting, learning: Learning, kind=Learner, seeds=SEEDS) -> np.ndarray:
    """Give loss and WSS@95 for each review."""
    rows = []
    for path in REVIEWS:
        labels, features = [p.label for p in papers(path)], Features(papers(path), weighting)
        runs, falling = [], -np.arange(len(labels), dtype=float)
        for seed in seeds:
            learner = kind(features, seed, how=learning)
            order = replay(learner, labels.__getitem__, starting_pair(labels, seed), PACE)
            found = np.array(labels, bool)[order]
            runs.append([screening_loss(found, falling), work_saved(found, falling)])
        rows.append(np.mean(runs, axis=0))
    return np.array(rows)


def drawn(trial: int) -> tuple[Weighting, Learning]:
    random = np.random.default_rng(trial)
    weighting, learning = (
        {name: round(random.uniform(*reach), 2) for name, reach in space.items()}
        for space in (WEIGHTINGS, LEARNINGS)
    )
    return Weighting(**weighting), Learning(**learning)


def chosen(results: np.ndarray) -> tuple[Weighting, Learning]:
    """Take the mean of the best trials' settings, which is steadier than the single best."""
    loss, saved = results.mean(axis=1).T
    best = [drawn(int(trial)) for trial in np.argsort(loss - saved / 4)[:BEST]]
    return tuple(
        type(parts[0])(
            **{
                n: round(np.mean([getattr(p, n) for p in parts]).item(), 2)
                for n in asdict(parts[0])
            }
        )
        for parts in zip(*best, strict=True)
    )


def search() -> None:
    folder = WORK / "screening"
    folder.mkdir(parents=True, exist_ok=True)
    for trial in range(TRIALS):
        if not (saved := folder / f"{trial}.json").exists():
            saved.write_text(json.dumps(figures(*drawn(trial)).tolist()))
    results = np.array([json.loads((folder / f"{n}.json").read_text()) for n in range(TRIALS)])
    fresh = range(3)
    left_out = [
        figures(*chosen(np.delete(results, review, axis=1)), seeds=fresh)[review]
        for review in range(len(REVIEWS))
    ]
    rows = [
        ["chosen on all seven", *figures(*chosen(results), seeds=fresh).mean(axis=0).round(3)],
        ["chosen on the other six", *np.mean(left_out, axis=0).round(3)],
    ]
    print_table(["recipe", "loss", "WSS@95"], rows)
    print(*chosen(results), sep="\n")


def parts() -> None:
    weighting, learning = Weighting(), Learning()
    variants = {
        "the shipped recipe": (weighting, learning),
        "no word vectors": (replace(weighting, vectors=0), learning),
        "no weight on the title": (replace(weighting, title=0, letters=0), learning),
        "no MeSH terms": (replace(weighting, terms=0, term_words=0), learning),
        "no word pairs": (replace(weighting, pairs=0), learning),
        "words against a paper count in full": (weighting, replace(learning, against=1)),
        "no average paper as irrelevant": (weighting, replace(learning, pool=0)),
        "a linear SVM after 100 labels": (weighting, learning, TurningToSVM),
    }
    rows = [[name, *figures(*how).mean(axis=0).round(3)] for name, how in variants.items()]
    print_table(["recipe", "loss", "WSS@95"], rows)


if __name__ == "__main__":
    {"search": search, "parts": parts}[sys.argv[1]]()
