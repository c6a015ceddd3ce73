"""Trains through the command line, and keeps each model and its figures so that a run resumes."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from corpora import TEST, TRAIN, WORK

import pubsift
from pubsift.triage.metrics import average_precision, decision_measures


@dataclass(frozen=True)
class Run:
    corpus: str
    model: str
    seed: int = 0
    options: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        parts = [
            self.corpus,
            self.model,
            *(Path(option.lstrip("-")).name for option in self.options),
        ]
        return WORK / f"{'_'.join(parts)}_{self.seed}.model"

    def figures(self) -> dict:
        """Train and score the test set, unless an earlier run did, and measure."""
        saved = self.path.with_suffix(".json")
        if not saved.exists():
            WORK.mkdir(exist_ok=True)
            arguments = ["--model", self.model, "--seed", self.seed, *self.options, "-o", self.path]
            print(f"training {self.path.stem}", file=sys.stderr)
            seconds, megabytes = measured("-m", "pubsift", "train", *TRAIN[self.corpus], *arguments)
            scores = pubsift.load(self.path).score(TEST[self.corpus]).tolist()
            run = {"seconds": seconds, "megabytes": megabytes, "threads": threads()}
            saved.write_text(json.dumps(run | {"scores": scores}))
        run = json.loads(saved.read_text())
        return run | on_test_set(pubsift.load(self.path), np.array(run["scores"]), self.corpus)


@cache
def test_labels(corpus: str) -> np.ndarray:
    return np.array([paper.label == 1 for paper in pubsift.read(TEST[corpus])])


def on_test_set(model, scores: np.ndarray, corpus: str) -> dict:
    labels, kept = test_labels(corpus), scores >= model.threshold(0.95)
    best = scores >= model.threshold(None)
    return {
        "kept": best,
        "ap": average_precision(labels, scores),
        "f1": decision_measures(labels, best)["f1"],
        "recall": kept[labels].mean(),
        "skipped": 1 - kept.mean(),
    }


# A child's peak memory starts from its parent's, so a small process in between measures it.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measured(*arguments: object) -> tuple[float, float]:
    """Run Python with these arguments, and give its seconds and its peak megabytes."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    seconds, peak = map(float, subprocess.check_output(command).split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def threads() -> int:
    return int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)


def spread(values: Sequence[float], digits: int = 3) -> str:
    """Give one value, or the mean and the standard deviation of several."""
    text = f"{np.mean(values):.{digits}f}"
    return f"{text} ± {np.std(values, ddof=1):.{digits}f}" if len(values) > 1 else text


BESIDE_PEER = ["what", "pubsift", "peer", "its figure", "ratio"]


def row(what: str, ours: float, peer: str, theirs: float, unit: str = "a second") -> list[str]:
    def shown(value: float) -> str:
        return f"{value:,.0f} {unit}" if value > 100 else f"{value:.3g} {unit}"

    return [what, shown(ours), peer, shown(theirs), f"{ours / theirs:.2f}"]


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()
