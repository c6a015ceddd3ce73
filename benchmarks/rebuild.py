"""Rebuilds shipped weights.

python benchmarks/rebuild.py vectors genes ppi-mutation ppi study-design
"""

import argparse
import subprocess
from dataclasses import replace
from functools import partial

import study_design
from corpora import BACKGROUND, CORPORA, ROOT, TRAIN, WORK, outside_test_sets, with_abstracts
from entities import gene_sentences

import pubsift
from pubsift import Record
from pubsift.entities.genes import TAGGER, train_tagger
from pubsift.text.vectors import DEFAULT_VECTORS, FIRST_VECTORS, read_vectors
from pubsift.triage.modelfile import to_bytes
from pubsift.triage.topics import TopicModels

DATA = ROOT / "src" / "pubsift" / "data"
MODELS = {"ppi-mutation": "PM", "ppi": "ACT"}
ENSEMBLES = "f961e48"  # a commit whose ready-made models were trained with --effort best
MORE_TEXT = [
    "unlabelled/abstracts.jsonl.gz",
    "unlabelled/trial_reports.jsonl.gz",
    "unlabelled/clinical_1991.jsonl.gz",
    "unlabelled/clinical_questions.jsonl.gz",
    "unlabelled/general_2022.jsonl.gz",
    "bc2ias/train_negatives.jsonl.gz",
    "pathway/train.jsonl.gz",
    "pathway/dev.jsonl.gz",
]


def all_text() -> list[Record]:
    files = [*TRAIN["PM"], *TRAIN["ACT"], BACKGROUND, *(CORPORA / name for name in MORE_TEXT)]
    everything = {record.pmid or record.abstract: record for record in pubsift.read(files)}
    papers = outside_test_sets(everything.values())
    print(f"{len(papers):,} papers; left out {len(everything) - len(papers)} of test sets")
    return papers


def build_vectors() -> None:
    print(f"{pubsift.train_vectors(all_text(), DEFAULT_VECTORS, min_count=6):,} words")


def build_genes() -> None:
    TAGGER.write_bytes(train_tagger(gene_sentences("train"), read_vectors(FIRST_VECTORS)))


def build_model(name: str) -> None:
    """Distil the ensemble that `ENSEMBLES` shipped, on the very papers that it learnt from."""
    stored = f"{ENSEMBLES}:src/pubsift/data/{name}.safetensors"
    WORK.mkdir(exist_ok=True)
    (path := WORK / f"{name}-ensemble.model").write_bytes(
        subprocess.check_output(["git", "show", stored], cwd=ROOT)
    )
    ensemble = pubsift.load(path)
    model = pubsift.train(
        list(filter(ensemble.triage.has_seen, pubsift.read(TRAIN[MODELS[name]]))),
        background=list(filter(ensemble.triage.has_seen, with_abstracts(BACKGROUND))),
        unlabelled=all_text(),
        teacher=ensemble,
        fast=True,
    )
    # The titles of doubtful training papers are not ours to ship.
    triage = model.triage
    triage = replace(triage, provenance=replace(triage.provenance, doubtful_labels=None))
    (DATA / f"{name}.safetensors").write_bytes(to_bytes(TopicModels.of(triage), with_vectors=False))
    print(model.summary)


def build_study_design() -> None:
    content = to_bytes(study_design.build(), with_vectors=False)
    (DATA / "study-design.safetensors").write_bytes(content)


if __name__ == "__main__":
    builders = {"vectors": build_vectors, "genes": build_genes, "study-design": build_study_design}
    builders |= {name: partial(build_model, name) for name in MODELS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(builders))
    for part in parser.parse_args().parts:
        builders[part]()
