"""Time and memory of `convert` at one size and at ten times that size."""

import itertools
import tempfile
from pathlib import Path

from corpora import GENERAL_PUBMED
from runs import measured, print_table

import pubsift

SMALL = 3000

if __name__ == "__main__":
    papers, rows = pubsift.read(GENERAL_PUBMED), []
    with tempfile.TemporaryDirectory() as name:
        for source, target in [("ris", "jsonl"), ("csv", "ris"), ("xml", "csv"), ("jsonl", "tsv")]:
            path, figures = Path(name) / f"in.{source}", []
            for size in (SMALL, 10 * SMALL):
                pubsift.write(itertools.islice(itertools.cycle(papers), size), path)
                figures.append(
                    measured("-m", "pubsift", "convert", path, "-o", f"{name}/out.{target}")
                )
            (short, little), (long, much) = figures
            rate = f"{10 * SMALL / long:,.0f}"
            rows.append(
                [f"{source} to {target}", rate, f"{long / short:.1f}", f"{much / little:.2f}"]
            )
    print_table(["convert", "records a second", "time at ten times the size", "memory"], rows)
