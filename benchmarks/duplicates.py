"""Sensitivity and specificity of `convert --dedupe`, and its time on 100,000 records."""

import csv
import gzip
import random
import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from corpora import CORPORA
from runs import measured, print_table

import pubsift
from pubsift import Record
from pubsift.duplicates import merge_duplicates
from pubsift.duplicates.citation import Citation

SETS = CORPORA.parent / "formats" / "dedupe"
PUBLISHED = {
    "respiratory": {"bib-dedupe": (0.936, 1.0), "ASySD": (0.915, 1.0)},
    "diabetes": {"bib-dedupe": (1.0, 1.0), "ASySD": (0.998, 1.0)},
}


@cache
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


def _online_first(record: Record, rng: random.Random) -> Record:
    if (pages := Citation.of(record).page_count) < 3 or not record.year:
        return record
    early = record.year - rng.randint(0, 1)
    return replace(record, volume="", issue="", pages=f"1-{pages}", year=early)


def _retitled(record: Record, rng: random.Random) -> Record:
    title, place = record.title, rng.randrange(max(1, len(record.title)))
    forms = [
        title.partition(": ")[0],
        title[:100],
        title[:place] + title[place + 1 :],
        title.replace("ae", "e").replace("oe", "e").replace("versus", "vs"),
        f"{title}. The Invented Cooperative Group",
    ]
    return replace(record, title=rng.choice(forms))


def _without(*names: str):
    blank = Record()
    return lambda record, _: replace(record, **{name: getattr(blank, name) for name in names})


# Ways in which another database might have a record.
CHANGES = {
    "no DOI or abstract": _without(),
    "no pages": _without("pages"),
    "no volume, issue or pages": _without("volume", "issue", "pages"),
    "no authors": _without("authors"),
    "no journal": _without("journal"),
    "no year": _without("year"),
    "a group for its authors": lambda r, _: replace(r, authors=["Invented Study Group"]),
    "another name for its journal": lambda r, _: replace(r, journal="Zhonghua Yi Xue Za Zhi"),
    "online first": _online_first,
    "its title cut, misspelt or added to": _retitled,
}


def _two_changes(record: Record, rng: random.Random) -> Record:
    for change in rng.sample(list(CHANGES.values()), 2):
        record = change(record, rng)
    return record


def varied(records: list[Record], change, seed: int) -> list[Record]:
    """Take the DOI and the abstract from all records, and change a third of them."""
    rng, bare = random.Random(seed), [replace(r, doi=None, abstract="") for r in records]
    return [change(record, rng) if rng.random() < 1 / 3 else record for record in bare]


def accuracy(name: str, change=None, seed: int = 0) -> tuple[float, float, int]:
    """A group of n holds n - 1 positives. Each other paper merged into a record is a false one."""
    records, group = load(name)
    records = varied(records, change, seed) if change else records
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
    rows = []
    for kind, change in (CHANGES | {"any two of these": _two_changes}).items():
        results = (accuracy(name, change) for name in PUBLISHED)
        rows.append([kind, *(f"{a:.3f} / {b:.4f}" for a, b, _ in results)])
    print_table(["a third of the records have", *PUBLISHED], rows)
    if "--no-timing" not in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            large_input(source := Path(folder) / "in.csv", 100_000)
            command = ["-m", "pubsift", "convert", source, "-o", Path(folder) / "out.jsonl"]
            plain, merging = measured(*command)[0], measured(*command, "--dedupe")[0]
        print(f"100,000 records: {merging:.0f} s, {merging / plain:.1f} times a plain conversion")
