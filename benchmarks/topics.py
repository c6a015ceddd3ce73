"""Several topics in one model: its accuracy beside a script, and its cost beside one topic's.

python benchmarks/topics.py accuracy [EFFORT]
python benchmarks/topics.py cost [MODEL...]     # linear, hrnn or auto
"""

import os
import sys
from collections import Counter

import numpy as np
import pubmed_like
from corpora import BACKGROUND, CORPORA, WORK
from peers import texts_of
from runs import measured, print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

import pubsift
from pubsift import Record

HALLMARKS = CORPORA / "topics/hallmarks_train.jsonl.gz"
ONE_TOPIC = "Tumor promoting inflammation"  # of middling size


def headings() -> tuple[list[Record], list[Record]]:
    """PubMedQA's papers, with their ten commonest MeSH headings as topics, but for "Humans"."""
    papers = pubsift.read(CORPORA / "unlabelled/clinical_questions.jsonl.gz")
    found = Counter(term for paper in papers for term in paper.mesh if term != "Humans")
    common = {term for term, _ in found.most_common(10)}
    papers = [
        Record(title=p.title, abstract=p.abstract, extra={"topics": sorted(common & {*p.mesh})})
        for p in papers
    ]
    return [paper for place, paper in enumerate(papers) if place % 3], papers[::3]


def labels_of(papers: list[Record], topics: list[str]) -> np.ndarray:
    return np.array([[topic in p.extra.get("topics", []) for topic in topics] for p in papers])


def script(train: list[Record], test: list[Record], topics: list[str]) -> np.ndarray:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    known, new = words.fit_transform(texts_of(train)), words.transform(texts_of(test))
    model, labels = LogisticRegression(C=10, max_iter=1000), labels_of(train, topics)
    return np.column_stack([model.fit(known, own).decision_function(new) for own in labels.T])


def accuracy(effort: str = "standard") -> None:
    sets = {
        name: [pubsift.read(CORPORA / f"topics/{name}_{p}.jsonl.gz") for p in ("train", "test")]
        for name in ("hallmarks", "study_types")
    }
    rows = []
    for name, (train, test) in (sets | {"MeSH headings": headings()}).items():
        model = pubsift.train(train, topics="topics", effort=effort)
        print(model.summary, flush=True)
        labels, scores = labels_of(test, model.topics), model.score(test)
        theirs = script(train, test, model.topics)
        kept = scores >= [model.threshold(topic=topic) for topic in model.topics]
        figures = [average_precision_score(labels, own) for own in (scores, theirs)]
        figures += [np.mean((kept & labels).sum(axis=0) / labels.sum(axis=0)), 1 - kept.mean()]
        rows.append([name, *(f"{figure:.3f}" for figure in figures)])
    print_table(["set", "macro AP", "the script's", "mean recall at 0.95", "skipped"], rows)


def spent(*arguments: object) -> tuple[float, float]:
    """Give a command's seconds of the processor, and its peak megabytes."""
    start = sum(os.times()[2:4])
    _, megabytes = measured("-m", "pubsift", *arguments)
    return sum(os.times()[2:4]) - start, megabytes


def cost(*models: str) -> None:
    rows, (pubmed,) = [], pubmed_like.files(1)
    for model in models or ["linear"]:
        train = ["train", HALLMARKS, "--topics", "topics", "--background", BACKGROUND]
        train += ["--model", model, *(["--networks", 1] if model == "hrnn" else [])]
        paths = [WORK / f"{model}_{number}.model" for number in (10, 1)]
        scan = [pubmed, "-o", WORK / "found.jsonl", "--clean", "--workers", 1]
        runs = {
            "train": [[*train, "-o", paths[0]], [*train, "--topic", ONE_TOPIC, "-o", paths[1]]],
            "scan": [["scan", path, *scan] for path in paths],
            "scan --top 1000": [["scan", path, *scan, "--top", 1000] for path in paths],
        }
        for name, commands in runs.items():
            (ten, megabytes), (one, _) = (spent(*command) for command in commands)
            figures = f"{ten:.0f} s", f"{one:.0f} s", f"{ten / one:.2f}", f"{megabytes:.0f} MB"
            rows.append([f"`{model}`", f"`{name}`", *figures])
    print_table(["model", "command", "ten topics", "one", "ratio", "memory for ten"], rows)


if __name__ == "__main__":
    {"accuracy": accuracy, "cost": cost}[sys.argv[1]](*sys.argv[2:])
