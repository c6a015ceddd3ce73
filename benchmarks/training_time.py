"""The default `train` beside an earlier version's: python benchmarks/training_time.py OTHER/src

The other version's dependencies must be installed too. It resumes.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from corpora import TRAIN, WORK
from runs import print_table
from tasks import Task

import pubsift

NO_HELP = "Human-non-RCT-drug-intervention"  # a task on which networks add nothing
_MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
seconds = time.perf_counter() - start
print(json.dumps([seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e3]))
"""


def cost(
    name: str, papers: Path, source: Path | None = None, effort: str = "standard"
) -> list[float]:
    """Give the seconds on the clock, those of the processor, and the peak megabytes."""
    if not (saved := WORK / f"time_{name}.json").exists():
        train = [
            "-m",
            "pubsift",
            "train",
            papers,
            "--effort",
            effort,
            "-o",
            saved.with_suffix(".model"),
        ]
        command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, train)]
        other = {"PYTHONPATH": str(source)} if source else {}
        saved.write_bytes(subprocess.check_output(command, env=os.environ | other))
    return json.loads(saved.read_text())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    other = parser.parse_args().source
    WORK.mkdir(exist_ok=True)
    pubsift.write(Task(NO_HELP).split(0)[0], topic := WORK / "topic.jsonl")
    rows = []
    for task, papers in {"PM": TRAIN["PM"][0], NO_HELP: topic}.items():
        ours, theirs = cost(papers.stem, papers), cost(f"{papers.stem}_other", papers, other)
        rows.append([task, *(f"{a:,.0f} ({a / b:.2f})" for a, b in zip(ours, theirs, strict=True))])
    quick = cost("quick", TRAIN["PM"][0], effort="quick")
    rows.append(["PM, `--effort quick`", *(f"{value:,.0f}" for value in quick)])
    print_table(["task", "seconds (of the other's)", "of the processor", "MB"], rows)
