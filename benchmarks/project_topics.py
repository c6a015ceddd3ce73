"""A topic's queue from nothing but its name, and what an export's scores cost.

python benchmarks/project_topics.py queues
python benchmarks/project_topics.py export
"""

import sys
import time
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from corpora import CORPORA
from runs import print_table

import pubsift
from pubsift.review.stopping import Aim

FIRST = 100


def queues(project: pubsift.Project) -> None:
    """Each topic has a reviewer of its own, who knows nothing of the others' answers."""
    records = pubsift.read(*sorted((CORPORA / "topics").glob("hallmarks_*")))
    truth = {record.pmid: record.extra.get("topics", []) for record in records}
    project.add([replace(record, extra={}) for record in records])
    project.configure(topics=sorted(set(chain(*truth.values()))))
    rows = []
    for topic in project.topics:
        labels, size = [], sum(topic in own for own in truth.values())
        session = project.review.session(topic, topic=topic)
        while not session.reading().may_stop(Aim()):
            paper = project.next(topic, topic=topic)
            labels.append(int(topic in truth[paper.record.pmid]))
            project.judge(paper, labels[-1], reviewer=topic)
        first, chance = sum(labels[:FIRST]), round(FIRST * size / len(project))
        rows.append([topic, size, first, chance, f"{len(labels):,}", f"{sum(labels) / size:.3f}"])
    headings = ["topic", "papers", f"among the first {FIRST}", "by chance"]
    print_table([*headings, "read at the stop", "recall then"], rows)


def export(project: pubsift.Project) -> None:
    records = pubsift.read(*sorted((CORPORA / "reviews").glob("*.gz")), stream=True, fetch=False)
    project.add([replace(record, label=None) for record in islice(records, 10_000)])
    project.configure(topics=[f"topic {number}" for number in range(10)])
    for place, paper in enumerate(project.papers()[:200]):
        project.judge(paper, "relevant", topics=[f"topic {place % 10}"])
    for scores in (False, True):
        started = time.process_time()
        papers = project.export(project.path.with_suffix(".csv"), scores=scores)
        print(f"{papers:,} papers, scores={scores}: {time.process_time() - started:.1f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, pubsift.Project(Path(folder, "p.pubsift")) as opened:
        {"queues": queues, "export": export}[sys.argv[1]](opened)
