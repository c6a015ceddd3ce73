"""Where the public corpora are, and which of their papers no shipped weight may have seen."""

import gzip
import os
import re
import sys
import zipfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pubsift
from pubsift import Record
from pubsift.text.sentences import split_sentences
from pubsift.triage.fingerprints import fingerprints

ROOT = Path(__file__).resolve().parents[1]
CORPORA = Path(os.environ.get("PUBSIFT_CORPORA", ROOT.parent / "shared" / "corpora"))
WORK = ROOT / "benchmarks" / "work"

if not CORPORA.is_dir():
    sys.exit(f"{CORPORA}: no corpora here. Set PUBSIFT_CORPORA; docs/benchmarks.md has the layout.")

TRAIN = {
    "PM": [CORPORA / "bc6pm/PMtask_Triage_TrainingSet.json.zip"],
    "ACT": [CORPORA / "bc3act/train.jsonl.gz", CORPORA / "bc3act/dev.jsonl.gz"],
    "pathway": [CORPORA / "pathway/train.jsonl.gz", CORPORA / "pathway/dev.jsonl.gz"],
}
TEST = {
    "PM": CORPORA / "bc6pm/PMtask_Triage_TestSet.json.zip",
    "ACT": CORPORA / "bc3act/test.jsonl.gz",
    "pathway": CORPORA / "pathway/test.jsonl.gz",
}
BACKGROUND = CORPORA / "unlabelled/medline16n0902.xml.gz"
GENERAL_PUBMED = CORPORA / "unlabelled/pubmed20n1015.xml.gz"  # a test set too
REVIEWS = sorted(CORPORA.glob("screening/*.csv.gz"))


def with_abstracts(path: Path) -> list[Record]:
    return list({record.id: record for record in pubsift.read(path) if record.abstract}.values())


def outside_test_sets(records: Iterable[Record]) -> list[Record]:
    prints, sentences = _test_papers()
    return [
        record
        for record in records
        if prints.isdisjoint(fingerprints(record))
        and sentences.isdisjoint(map(_letters, [record.title, *split_sentences(record.abstract)]))
    ]


@cache
def _test_papers() -> tuple[set[int], set[str]]:
    """Give the test papers' fingerprints, and the test sentences of BC2GM, which has no PMIDs."""
    files = [*TEST.values(), CORPORA / "bc2ias/test.jsonl.gz", GENERAL_PUBMED, *REVIEWS]
    files += [*CORPORA.glob("reviews/*.csv.gz"), *CORPORA.glob("topics/*.jsonl.gz")]
    records = pubsift.read(files, label_column="none", fetch=False)
    tmvar = gzip.decompress((CORPORA / "entities/tmvar_test.PubTator.txt.gz").read_bytes()).decode()
    records += [Record(pmid=pmid) for pmid in re.findall(r"^(\d+)\|t\|", tmvar, re.MULTILINE)]
    with zipfile.ZipFile(CORPORA / "entities/bc2gm.zip") as archive:
        lines = archive.read("test/test.in").decode().splitlines()
    sentences = {_letters(line.partition(" ")[2]) for line in lines}
    prints = {key for record in records for key in fingerprints(record)}
    return prints, {sentence for sentence in sentences if len(sentence) > 40}


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text)
