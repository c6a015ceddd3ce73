"""A project at size, and under kills.

python benchmarks/projects.py size 50000 500000
python benchmarks/projects.py kills 100
"""

import random
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil
from corpora import CORPORA, REVIEWS
from runs import measured, print_table

import pubsift
from pubsift import Record
from pubsift.text.sentences import split_sentences


def mixed(number: int):
    """Invented records, each of real abstracts' sentences. One in 20 is a copy with no PMID."""
    real = pubsift.read(CORPORA / "unlabelled/abstracts.jsonl.gz", *REVIEWS, label_column="none")
    sentences = [sentence for paper in real for sentence in split_sentences(paper.abstract)]
    words = [word for paper in real for word in paper.title.split()]
    terms = [term for paper in real for term in paper.keywords]
    names, rng = [name for paper in real for name in paper.authors], random.Random(0)
    for place in range(number):
        if place % 20 < 19:
            record = Record(
                pmid=str(place + 1),
                title=" ".join(rng.choices(words, k=13)),
                abstract=" ".join(rng.choices(sentences, k=9)),
                authors=rng.choices(names, k=5),
                mesh=rng.choices(terms, k=10),
                year=rng.randint(1990, 2025),
            )
        yield record if place % 20 < 19 else replace(record, id=f"copy-{place}", pmid=None)


@contextmanager
def serving(project: Path):
    command = [sys.executable, "-m", "pubsift", "review", project, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        address = server.stdout.readline().decode().strip()
        try:
            with httpx.Client(base_url=f"{address}api", timeout=120, trust_env=False) as page:
                yield server, page
        finally:
            server.kill()


def read_on(page: httpx.Client, memory: list[int], server: psutil.Process) -> tuple[float, bool]:
    """Do as the page does. Time from the key to the next paper, the judgement's saving included."""
    shown = page.get("next").json()
    decision = "relevant" if "random" in shown["paper"]["abstract"] else "irrelevant"
    judgement = {"papers": [shown["paper"]["number"]], "decision": decision, "chosen": "model"}
    started = time.perf_counter()
    page.post("judgements", json=judgement).raise_for_status()
    preparing = page.get("next").json()["preparing"]
    taken = time.perf_counter() - started
    for part in ("state", "progress"):
        page.get(part).raise_for_status()
    memory.append(server.memory_info().rss)
    return 1000 * taken, preparing


def size(*numbers: str) -> None:
    rows = []
    for number in map(int, numbers):
        with TemporaryDirectory() as folder:
            source, project = Path(folder, "in.ris"), Path(folder, "review.pubsift")
            pubsift.write(mixed(number), source)
            peer, _ = measured("-c", f"import rispy; rispy.load(open({str(source)!r}))")
            seconds, megabytes = measured("-m", "pubsift", "add", project, source)
            with serving(project) as (server, page):
                early, memory, started = [], [], time.perf_counter()
                process = psutil.Process(server.pid)
                while (result := read_on(page, memory, process))[1]:
                    early.append(result[0])
                    time.sleep(0.2)
                ready = time.perf_counter() - started
                later = [read_on(page, memory, process)[0] for _ in range(500)]
            rows.append(
                [
                    f"{number:,}",
                    f"{seconds:.0f} s ({seconds / peer:.1f} times rispy's reading)",
                    f"{megabytes:,.0f} MB",
                    f"{ready:.0f} s",
                    *(f"{np.percentile(times, 95):.0f} ms" for times in (early, later)),
                    f"{max(memory) / 1e6:,.0f} MB",
                ]
            )
    times = ["first order after", "next paper until then", "while retraining"]
    print_table(["records", "import", "its memory", *times, "the server's memory"], rows)


def kills(number: str) -> None:
    acknowledged, rng, in_a_write = set(), random.Random(0), 0

    def write(page: httpx.Client, going: threading.Event) -> None:
        with suppress(httpx.TransportError):
            while True:
                judgement = {"papers": rng.sample(range(1, 900, 20), 20), "decision": "relevant"}
                acknowledged.add(page.post("judgements", json=judgement).json()["action"])
                going.set()

    with TemporaryDirectory() as folder:
        with pubsift.Project(path := Path(folder, "review.pubsift")) as project:
            project.add(mixed(1000))
        journal = Path(f"{path}-journal")
        for _ in range(int(number)):
            with serving(path) as (server, page):
                writer = threading.Thread(target=write, args=(page, going := threading.Event()))
                writer.start()
                going.wait()
                while not journal.exists():
                    time.sleep(0.0001)
                time.sleep(rng.uniform(0, 0.001))
                server.kill()
                server.wait()
                writer.join()
            in_a_write += journal.exists()
            with closing(sqlite3.connect(path)) as database:
                assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                stored = dict(
                    database.execute("SELECT action, count(*) FROM judgements GROUP BY 1")
                )
            assert set(stored.values()) == {20}, "half of an action was written"
    row = [number, in_a_write, len(acknowledged), len(acknowledged - stored.keys())]
    print_table(["kills", "within a transaction", "acknowledged actions", "lost"], [row])


if __name__ == "__main__":
    {"size": size, "kills": kills}[sys.argv[1]](*sys.argv[2:])
