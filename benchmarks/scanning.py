"""Whole scans, and what the cascade loses. Run it on an idle machine.

python benchmarks/scanning.py speed [FILES]    # on ten files, about 15 minutes
python benchmarks/scanning.py one_core [FILES] # by the processor's time, so other work may run
python benchmarks/scanning.py cascade
python benchmarks/scanning.py titles
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import peers
import pubmed_like
from corpora import BACKGROUND, CORPORA, GENERAL_PUBMED, TEST, TRAIN
from rebuild import MODELS as READY_MADE
from runs import BESIDE_PEER, measured, print_table, row

import pubsift
from pubsift import Record

PUBMED = 40_000_000


def peer_rate(path: Path, clock: Callable[[], float] = time.perf_counter) -> float:
    """Its start-up and its writing are left out, to its advantage."""
    score, start = peers.scikit_learn(pubsift.read(TRAIN["PM"])), clock()
    texts = [f"{paper['title']} {paper['abstract']}" for paper in peers.parse_xml(path)]
    return len(score(texts)) / (clock() - start)


def second_core() -> float:
    """How much two processes that share nothing get done, against one."""
    seconds = []
    for number in (1, 2):
        job = [sys.executable, "-c", "for _ in range(10**7): str(_ * _).split('1')"]
        start = time.perf_counter()
        for process in [subprocess.Popen(job) for _ in range(number)]:
            process.wait()
        seconds.append(time.perf_counter() - start)
    return 2 * seconds[0] / seconds[1]


def one_core(folder: Path, number: str = "10") -> None:
    files = pubmed_like.files(int(number))
    peer, rows = peer_rate(files[0], time.process_time), []
    for model in READY_MADE:
        start = sum(os.times()[2:4])
        measured(
            "-m",
            "pubsift",
            "scan",
            model,
            *files,
            "-o",
            folder / "out.csv",
            "--clean",
            "--workers",
            1,
        )
        rate = len(files) * pubmed_like.RECORDS / (sum(os.times()[2:4]) - start)
        rows.append(row(f"`scan` with `{model}`", rate, "pubmed_parser and scikit-learn", peer))
    print_table(BESIDE_PEER, rows)


def speed(folder: Path, number: str = "10") -> None:
    files, rows, hours = pubmed_like.files(int(number)), [], []
    pubsift.train(TRAIN["PM"], background=BACKGROUND, model="linear").save(folder / "linear")
    models = {"linear": folder / "linear"} | {name: name for name in READY_MADE}

    def scan(model, paths, workers):
        options = ["-o", folder / "out.csv", "--clean", "--workers", workers]
        seconds, megabytes = measured("-m", "pubsift", "scan", model, *paths, *options)
        return len(paths) * pubmed_like.RECORDS / seconds, megabytes

    for name, model in models.items():
        before, (_, little) = peer_rate(files[0]), scan(model, files[:1], 1)
        (one, much), (two, _) = scan(model, files, 1), scan(model, files, 2)
        peer = (before + peer_rate(files[1])) / 2
        rows += [
            row(f"`scan` with `{name}`", one, "pubmed_parser and scikit-learn", peer),
            row("on two workers", two, "one worker", one),
            row("one worker's peak memory", much, "on one file", little, "MB"),
        ]
        hours.append([f"`{name}`", f"{PUBMED / two / 3600:.1f} h"])
    print_table(BESIDE_PEER, rows)
    print_table(["model", "PubMed on two cores, projected"], hours)
    print(f"A plain loop on two cores does {second_core():.2f} times the work of one.")


def cascade(folder: Path) -> None:
    rows = []
    for model, corpus in READY_MADE.items():
        results = [
            pubsift.scan_files(model, path, folder / f"{number}.jsonl", clean=True)
            for number, path in enumerate([TEST[corpus], GENERAL_PUBMED])
        ]
        relevant = [paper for paper in pubsift.read(TEST[corpus]) if paper.label]
        wanted = {paper.id for paper in pubsift.load(model).rank(relevant).kept}
        found = wanted.intersection(paper.id for paper in pubsift.read(folder / "0.jsonl"))
        passed = [f"{result.passed / result.records:.1%}" for result in results]
        kept = f"{len(found)} of {len(wanted)} ({len(found) / len(wanted):.1%})"
        rows.append([f"`{model}`", corpus, kept, *passed])
    print_table(["model", "test set", "relevant papers kept", "passed", "of general PubMed"], rows)


def titles(folder: Path) -> None:
    """The share of bare titles that a scan keeps, at recall 0.95."""

    def kept(model: str, papers: list[Record]) -> str:
        pubsift.write([replace(paper, abstract="") for paper in papers], folder / "titles.jsonl")
        scanned = pubsift.scan_files(
            model, folder / "titles.jsonl", folder / "kept.jsonl", clean=True
        )
        return f"{scanned.written / scanned.records:.1%}"

    others = [pubsift.read(path) for path in (CORPORA / "screening/ADHD.csv.gz", GENERAL_PUBMED)]
    rows = []
    for model, corpus in READY_MADE.items():
        relevant = [paper for paper in pubsift.read(TEST[corpus]) if paper.label]
        rows.append([f"`{model}`", *(kept(model, papers) for papers in (relevant, *others))])
    print_table(["model", "its relevant test papers", "a review of ADHD", "general PubMed"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        parts = {part.__name__: part for part in (speed, one_core, cascade, titles)}
        parts[sys.argv[1]](Path(name), *sys.argv[2:])
