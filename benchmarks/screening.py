"""Screening beside ASReview's default, and how well the stopping test keeps its word.

python benchmarks/screening.py order ASREVIEW_PYTHON    # a Python that has asreview 3
python benchmarks/screening.py stopping
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from corpora import REVIEWS
from runs import print_table

import pubsift
from pubsift.review.order.features import Features
from pubsift.review.order.scorers import Learner
from pubsift.review.order.simulation import Simulation, replay, starting_pair
from pubsift.review.stopping import Stopping

COLUMNS = ("label_included", "label_abstract_screening")


def order(python: str) -> None:
    for column in COLUMNS:
        rows, seconds = {}, np.zeros(2)
        for path in REVIEWS:
            papers = pubsift.read(path, label_column=column)
            labels, started = [paper.label for paper in papers], time.perf_counter()
            ours = [pubsift.simulate(papers, seed=seed) for seed in range(3)]
            between = time.perf_counter()
            jobs = json.dumps([[str(path), column, run.order[:2]] for run in ours])
            script = Path(__file__).with_name("asreview_replay.py")
            orders = json.loads(subprocess.check_output([python, script], input=jobs, text=True))
            seconds += between - started, time.perf_counter() - between
            theirs = [Simulation.of(read, [labels[i] for i in read], 2) for read in orders]
            rows[path.name.split(".")[0]] = [
                np.mean([getattr(run, name) for run in runs])
                for name in ("loss", "wss95")
                for runs in (ours, theirs)
            ]
        rows["mean"] = np.mean(list(rows.values()), axis=0)
        print_table(
            [column, "loss", "ASReview's", "WSS@95", "ASReview's"],
            [[name, *(f"{value:.3f}" for value in row)] for name, row in rows.items()],
        )
        ours, theirs = rows["mean"][:2]
        print(
            f"Loss {1 - ours / theirs:.1%} lower, in {seconds[0] / seconds[1]:.2f} of the time.\n"
        )


def stopping() -> None:
    """Also in random order, which is the worst that the test allows."""
    rows, errors = [], {0.1: [], 0.25: [], 0.5: []}
    for column in COLUMNS:
        ranked, shuffled = [], []
        for path in REVIEWS:
            papers = pubsift.read(path, label_column=column)
            labels, features = [paper.label for paper in papers], Features(papers)
            for seed in range(100, 130):
                pair = starting_pair(labels, seed)
                read = replay(Learner(features, seed), labels.__getitem__, pair, pace=50)
                ranked.append(Simulation.of(read, [labels[i] for i in read], 2))
                read = np.random.default_rng(seed).permutation(len(labels)).tolist()
                shuffled.append(Simulation.of(read, [labels[i] for i in read], 0))
        for name, runs in (("the model's", ranked), ("random", shuffled)):
            recalls = np.array([run.recall_at_stop for run in runs])
            saved = np.mean([run.work_saved_at_stop for run in runs])
            kept = f"{np.mean(recalls >= 0.95):.1%} of {len(runs)}"
            rows.append([column, name, kept, f"{recalls.min():.3f}", f"{saved:.1%}"])
        for share, found in errors.items():
            for run in ranked[::5]:
                read = round(share * run.papers)
                left = Stopping.of(run.labels[2:read], run.papers - 2).left
                if left is not None:
                    found.append((left - sum(run.labels[read:])) / run.relevant)
    print_table(["labels", "order", "95% found", "least recall", "left unread"], rows)
    print_table(
        ["share read", "estimates", "error, as a share of all relevant: median", "10% to 90%"],
        [
            [
                share,
                len(e),
                f"{np.median(e):+.2f}",
                "{:+.2f} to {:+.2f}".format(*np.percentile(e, [10, 90])),
            ]
            for share, e in errors.items()
        ],
    )


if __name__ == "__main__":
    {"order": order, "stopping": stopping}[sys.argv[1]](*sys.argv[2:])
