"""The main job on many topics, beside a ten-line script. Delete benchmarks/work to start afresh."""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from corpora import TRAIN, WORK
from numpy.typing import NDArray
from peers import texts_of
from runs import print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline
from tasks import CHOOSING, NAMES, Task

import pubsift
from pubsift import Record
from pubsift.text.vectors import FIRST_VECTORS

Scores = NDArray[np.float64]
GROUPS = {
    "had no say": [name for name in NAMES if name not in (*CHOOSING, *TRAIN)],
    "chose the recipe": CHOOSING,
    "PM, ACT and pathway": list(TRAIN),
    "all": NAMES,
}


def script(training: list[Record], test: list[Record]) -> Scores:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    model = make_pipeline(words, LogisticRegression(C=10, max_iter=1000))
    model.fit(texts_of(training), [paper.label for paper in training])
    return model.decision_function(texts_of(test))


def ours(training: list[Record], test: list[Record], **options: object) -> Scores:
    model = pubsift.train(training, **options)
    print(model.summary)
    return model.score(test)


def text_only(training: list[Record], test: list[Record]) -> Scores:
    bare = [replace(p, mesh=[], keywords=[], publication_types=[], journal="") for p in training]
    return ours(bare, test, effort="quick")


SYSTEMS: dict[str, Callable[[list[Record], list[Record]], Scores]] = {
    "script": script,
    "quick": partial(ours, effort="quick"),
    "default": ours,
    "text-only": text_only,
    "hrnn": partial(ours, model="hrnn", preset="small", networks=1),
    "hrnn-first-vectors": partial(
        ours, model="hrnn", preset="small", networks=1, vectors=FIRST_VECTORS
    ),
    "embedding": partial(ours, model="embedding"),
}


def measure(system: str, task: Task, split: int) -> float:
    saved = WORK / "suite" / f"{task.name}_{'few' if task.few else 'all'}_{split}_{system}.json"
    if not saved.exists():
        training, test = task.split(split)
        labels = [paper.label for paper in training]
        if system == "default" and min(sum(labels), labels.count(0)) < 100:
            return measure("quick", task, split)  # it tries no network, so they are one model
        start = time.process_time()
        scores = SYSTEMS[system](training, test)
        figures = {
            "ap": average_precision_score([paper.label for paper in test], scores),
            "seconds": time.process_time() - start,
        }
        print(saved.stem, figures, flush=True)
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(figures))
    return json.loads(saved.read_text())["ap"]


def report(names: list[str], systems: list[str], few: bool) -> None:
    tasks = [Task(name, few) for name in names]
    means = {
        task.name: np.array(
            [
                np.mean([measure(system, task, split) for split in range(task.splits)])
                for system in ["script", *systems]
            ]
        )
        for task in tasks
    }
    for group, members in GROUPS.items():
        if own := [means[name] for name in members if name in names]:
            means[f"**{group}** ({len(own)})"] = np.mean(own, axis=0)
    print_table(
        ["200 labels" if few else "all labels", "script", *systems],
        [
            [name, f"{aps[0]:.3f}", *(f"{ap - aps[0]:+.3f}" for ap in aps[1:])]
            for name, aps in means.items()
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", nargs="+", choices=NAMES, default=NAMES, metavar="NAME")
    parser.add_argument("--system", nargs="+", choices=SYSTEMS, default=["quick", "default"])
    parser.add_argument("--labels", nargs="+", choices=["200", "all"], default=["200", "all"])
    arguments = parser.parse_args()
    for labels in arguments.labels:
        report(arguments.task, arguments.system, few=labels == "200")
