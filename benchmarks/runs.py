"""Trains through the command line, and keeps each model and its figures so that a run resumes."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from corpora import TEST, TRAIN, WORK

import pubsift


@dataclass(frozen=True)
class Run:
    corpus: str
    model: str
    seed: int = 0
    options: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        parts = [self.corpus, self.model, *(option.lstrip("-") for option in self.options)]
        return WORK / f"{'_'.join(parts)}_{self.seed}.model"

    def figures(self) -> dict:
        """Train and measure, unless an earlier run did."""
        saved = self.path.with_suffix(".json")
        if not saved.exists():
            WORK.mkdir(exist_ok=True)
            arguments = ["--model", self.model, "--seed", self.seed, *self.options, "-o", self.path]
            print(f"training {self.path.stem}", file=sys.stderr)
            seconds, megabytes = measured("-m", "pubsift", "train", *TRAIN[self.corpus], *arguments)
            cost = {"seconds": seconds, "megabytes": megabytes, "threads": threads()}
            saved.write_text(json.dumps(on_test_set(self.path, self.corpus) | cost))
        return json.loads(saved.read_text())


def on_test_set(name: Path | str, corpus: str) -> dict:
    model, papers = pubsift.load(name), pubsift.read(TEST[corpus])
    labels, scores = np.array([paper.label == 1 for paper in papers]), model.score(papers)
    result, kept = pubsift.evaluate(model, papers), scores >= model.threshold(0.95)
    return {
        "ap": result.average_precision,
        "f1": result.f1,
        "recall": kept[labels].mean(),
        "skipped": 1 - kept.mean(),
        "scores": scores.tolist(),
        "summary": model.summary,
    }


def measured(*arguments: object) -> tuple[float, float]:
    """Run Python with these arguments, and give its seconds and its peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as job:
        _, status, usage = os.wait4(job.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def threads() -> int:
    return int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)


def spread(values: Sequence[float], digits: int = 3) -> str:
    """Give one value, or the mean and the standard deviation of several."""
    text = f"{np.mean(values):.{digits}f}"
    return f"{text} ± {np.std(values, ddof=1):.{digits}f}" if len(values) > 1 else text


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()
