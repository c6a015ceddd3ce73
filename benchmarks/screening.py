"""Screening beside ASReview's default, and how well the stopping test keeps its word.

python benchmarks/screening.py order ASREVIEW_PYTHON    # a Python that has asreview 3
python benchmarks/screening.py topic
python benchmarks/screening.py stopping

ASReview's runs and the encoder's vectors are kept in the work folder.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from runs import print_table
from screening_reviews import FOLDER, PACE, PATHS, SEEDS, TITLES, Review

from pubsift.review.order.scorers import Learner
from pubsift.review.order.simulation import starting_pair
from pubsift.review.stopping import Aim


def asreview_orders(review: Review, python: str) -> list[list[int]]:
    if not (saved := FOLDER / "asreview" / f"{review.name}.json").exists():
        pairs = [starting_pair(review.labels, seed) for seed in SEEDS]
        job = json.dumps([str(review.path), pairs, PACE])
        script = Path(__file__).with_name("asreview_replay.py")
        orders = subprocess.check_output([python, script], input=job, text=True)
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(orders)
    return json.loads(saved.read_text())


def order(python: str) -> None:
    rows = {}
    for path in PATHS:
        review = Review(path)
        row = rows[review.name] = {"ASReview": review.figures(asreview_orders(review, python))}
        row["pubsift"] = review.figures(map(review.order, SEEDS))
        row["with the encoder"] = review.figures(
            review.order(seed, embeddings=review.embeddings) for seed in SEEDS
        )
        if review.has_terms:
            row["with terms"] = review.figures(map(Review(path, with_terms=True).order, SEEDS))
    tools = ["ASReview", "pubsift", "with the encoder", "with terms"]
    print_table(
        ["loss / WSS@95", *tools],
        [[name, *(_shown(row.get(tool)) for tool in tools)] for name, row in rows.items()],
    )
    means = []
    for tool in tools[1:]:
        some = [row for row in rows.values() if tool in row]
        ours, plain, theirs = (np.array([r[t] for r in some]) for t in (tool, *tools[1::-1]))
        lower = 1 - ours[:, 0].mean() / theirs[:, 0].mean()
        shown = [_shown(figures.mean(axis=0)) for figures in (ours, plain, theirs)]
        means.append([tool, len(some), *shown, f"{lower:.1%}", (ours < theirs)[:, 0].sum()])
    print_table(["", "reviews", "mean", "pubsift's", "ASReview's", "less loss", "wins"], means)


def topic() -> None:
    rows = {}
    for review in (Review(path) for path in PATHS if path.name.split(".")[0] in TITLES):
        title = TITLES[review.name]
        learner = Learner(review.features, 0, title)
        first = np.array(review.labels)[learner.order(learner.learn({}))].argmax()
        losses = [
            review.figures(review.order(seed, topic=text) for seed in SEEDS)[0]
            for text in ("", title)
        ]
        rows[review.name] = [first, *losses]
    rows["mean"] = np.mean(list(rows.values()), axis=0)
    print_table(
        ["review", "read before the first relevant", "loss from a pair", "and the title"],
        [[name, f"{n:.3g}", f"{a:.3f}", f"{b:.3f}"] for name, (n, a, b) in rows.items()],
    )


def stopping() -> None:
    """Also in random order, which is the worst that the test allows."""
    runs = defaultdict(lambda: defaultdict(list))  # by row and review
    for path in PATHS:
        review, reduced = Review(path), Review(path, abstracts_removed=1 / 3)
        orders = [review.order(seed, whole=True) for seed in SEEDS]
        found = {
            "95% found": list(map(review.result, orders)),
            "at most 2 missed": [review.result(read, Aim(missed=2)) for read in orders],
            "95% found, a third of the abstracts removed": [
                reduced.result(reduced.order(seed, whole=True)) for seed in SEEDS
            ],
            "95% found, in random order": [
                review.result(np.random.default_rng(seed).permutation(orders[0]).tolist(), known=0)
                for seed in SEEDS
            ],
        }
        for name, results in found.items():
            runs[name][review.name] = results
    rows = []
    for name, by_review in runs.items():
        met = np.array([list(map(_met, results)) for results in by_review.values()])
        results = [run for results in by_review.values() for run in results]
        few = [run for run in results if run.relevant < 30]
        saved = [f"{np.mean([r.work_saved_at_stop for r in some]):.1%}" for some in (results, few)]
        rows.append([name, f"{met.sum()} of {met.size}", f"{met.mean(axis=1).min():.0%}", *saved])
    print_table(["aim", "runs that met it", "worst review", "left unread", "under 30"], rows)


def _met(run) -> bool:
    if run.missed is None:
        return run.recall_at_stop >= run.target_recall
    return sum(run.labels[run.stopped_at :]) <= run.missed


def _shown(figures) -> str:
    return "" if figures is None else "{:.3f} / {:.3f}".format(*figures)


if __name__ == "__main__":
    {"order": order, "topic": topic, "stopping": stopping}[sys.argv[1]](*sys.argv[2:])
