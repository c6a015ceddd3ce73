"""Sensitivity and specificity of `convert --dedupe`, and its time on 100,000 records."""

import csv
import gzip
import random
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from corpora import CORPORA
from runs import measured, print_table

import pubsift
from pubsift.duplicates import merge_duplicates

SETS = CORPORA.parent / "formats" / "dedupe"
PUBLISHED = {
    "respiratory": {"bib-dedupe": (0.936, 1.0), "ASySD": (0.915, 1.0)},
    "diabetes": {"bib-dedupe": (1.0, 1.0), "ASySD": (0.998, 1.0)},
}


def load(name: str) -> tuple[list, dict[str, str]]:
    """Give the records, shuffled and without the columns that give the answer, and their groups."""
    records = pubsift.read(SETS / name / "records.csv.gz", label_column="none")
    records = [replace(r, id=str(int(r.id.removeprefix("id_"))), extra={}) for r in records]
    random.Random(0).shuffle(records)
    group = {record.id: record.id for record in records}
    with gzip.open(SETS / name / "groups.csv.gz", "rt") as file:
        for (row,) in list(csv.reader(file))[1:]:
            ids = [str(int(member.removeprefix("id_"))) for member in row.split(";")]
            group |= dict.fromkeys(ids, ids[0])
    return records, group


def accuracy(name: str) -> tuple[float, float, int]:
    """A group of n holds n - 1 positives. Each other paper merged into a record is a false one."""
    records, group = load(name)
    result = merge_duplicates(records, [""] * len(records))
    merges = [[source[1:] for source in record.sources] for record in result.records]
    wrong = sum(len({group[member] for member in ids}) - 1 for ids in merges if ids)
    papers = len(set(group.values()))
    right = len(records) - len(result.records) - wrong
    return right / (len(records) - papers), 1 - wrong / papers, result.doubtful


def large_input(path: Path, size: int) -> None:
    """Copy both sets, each time with the letters swapped another way so that the copies differ."""
    base, records = load("respiratory")[0] + load("diabetes")[0], []
    letters = "abcdefghijklmnopqrstuvwxyz"
    for copy in range(-(-size // len(base))):
        other = "".join(random.Random(copy).sample(letters, len(letters)))
        swap = str.maketrans(letters + letters.upper(), other + other.upper())
        records += [
            replace(
                record,
                id=f"{copy}-{place}",
                doi=record.doi and f"{record.doi}.{copy}",
                title=record.title.translate(swap),
                authors=[name.translate(swap) for name in record.authors],
            )
            for place, record in enumerate(base)
        ]
    pubsift.write(records[:size], path)


if __name__ == "__main__":
    rows = []
    for name, others in PUBLISHED.items():
        sensitivity, specificity, doubtful = accuracy(name)
        rows.append([name, "pubsift", f"{sensitivity:.3f}", f"{specificity:.4f}", doubtful])
        rows += [[name, tool, f"{a:.3f}", f"{b:.3f}", ""] for tool, (a, b) in others.items()]
    print_table(["set", "tool", "sensitivity", "specificity", "doubtful pairs"], rows)
    if "--no-timing" not in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            large_input(source := Path(folder) / "in.csv", 100_000)
            command = ["-m", "pubsift", "convert", source, "-o", Path(folder) / "out.jsonl"]
            plain, merging = measured(*command)[0], measured(*command, "--dedupe")[0]
        print(f"100,000 records: {merging:.0f} s, {merging / plain:.1f} times a plain conversion")
