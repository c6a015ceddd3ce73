"""Whole scans, and what the cascade loses. Run it on an idle machine.

python benchmarks/scanning.py speed      # about 25 minutes
python benchmarks/scanning.py cascade    # about 3 minutes
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peers
import pubmed_like
from corpora import BACKGROUND, GENERAL_PUBMED, TEST, TRAIN
from runs import BESIDE_PEER, measured, print_table, row

import pubsift

PUBMED = 40_000_000


def peer_rate(path: Path) -> float:
    """Its start-up and its writing are left out, to its advantage."""
    score, start = peers.scikit_learn(pubsift.read(TRAIN["PM"])), time.perf_counter()
    texts = [f"{paper['title']} {paper['abstract']}" for paper in peers.parse_xml(path)]
    return len(score(texts)) / (time.perf_counter() - start)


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


def speed(folder: Path) -> None:
    files, rows, hours = pubmed_like.files(), [], []
    models = {name: folder / name for name in ("linear", "hrnn")}
    for name, path in models.items():
        pubsift.train(TRAIN["PM"], background=BACKGROUND, model=name).save(path)

    def scan(model, paths, workers):
        options = ["-o", folder / "out.csv", "--clean", "--workers", workers]
        seconds, megabytes = measured("-m", "pubsift", "scan", model, *paths, *options)
        return len(paths) * pubmed_like.RECORDS / seconds, megabytes

    for name, model in (models | {"ppi-mutation": "ppi-mutation"}).items():
        before, (_, little) = peer_rate(files[0]), scan(model, files[:1], 1)
        (one, much), (two, _) = scan(model, files, 1), scan(model, files, 2)
        peer = (before + peer_rate(files[1])) / 2
        rows += [
            row(f"`scan` with `{name}`", one, "pubmed_parser and scikit-learn", peer),
            row("on two workers", two, "one worker", one),
            row("one worker's peak memory", much, "on a tenth of the input", little, "MB"),
        ]
        hours.append([f"`{name}`", f"{PUBMED / two / 3600:.1f} h"])
    print_table(BESIDE_PEER, rows)
    print_table(["model", "PubMed on two cores, projected"], hours)
    print(f"A plain loop on two cores does {second_core():.2f} times the work of one.")


def cascade(folder: Path) -> None:
    rows = []
    for model, corpus in (("ppi-mutation", "PM"), ("ppi", "ACT")):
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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        {"speed": speed, "cascade": cascade}[sys.argv[1]](Path(name))
