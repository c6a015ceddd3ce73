"""The suite's tasks: each is a training set and a test set, whole or cut down to 200 labels."""

import gzip
import json
from dataclasses import dataclass, replace
from functools import cache

from corpora import CORPORA, TEST, TRAIN
from sklearn.model_selection import train_test_split

import pubsift
from pubsift import Record

FEW = 200
# The reviews with 70 or more relevant papers.
REVIEWS = {
    "Bannach-Brown_2019": "reviews",
    "Hamilton_2022": "reviews",
    "Jeyaraman_2020": "reviews",
    "van_der_Valk_2021": "reviews",
    "Wallace_copd": "reviews",
    "Wallace_micro_nutrients": "reviews",
    "Wallace_proton_beam": "reviews",
    "CalciumChannelBlockers": "screening",
    "Estrogens": "screening",
}
TOPICS = {
    "Sustaining proliferative signaling": "hallmarks",
    "Tumor promoting inflammation": "hallmarks",
    "Resisting cell death": "hallmarks",
    "Genomic instability and mutation": "hallmarks",
    "Evading growth suppressors": "hallmarks",
    "Human-non-RCT-drug-intervention": "study_types",
    "Animal-other": "study_types",
    "Non-systematic-review": "study_types",
    "Human-non-RCT-non-drug-intervention": "study_types",
    "Animal-drug-intervention": "study_types",
}
# The recipe was chosen on these. The others had no say in it.
CHOOSING = [
    *list(REVIEWS)[:6],
    "Sustaining proliferative signaling",
    "Tumor promoting inflammation",
    "Human-non-RCT-drug-intervention",
    "Animal-other",
]
NAMES = [*TRAIN, *REVIEWS, *TOPICS]


@dataclass(frozen=True)
class Task:
    name: str
    few: bool = False

    @property
    def splits(self) -> int:
        """A fixed test set with all its training papers is one split."""
        return 3 if self.few or self.name in REVIEWS else 1

    def split(self, seed: int) -> tuple[list[Record], list[Record]]:
        if self.name in REVIEWS:
            training, test = _drawn(_review(self.name), 0.5, seed)
        elif self.name in TOPICS:
            training, test = (_topic(self.name, part) for part in ("train", "test"))
        else:
            training, test = _corpus(self.name)
        if self.few and len(training) > FEW:
            training, _ = _drawn(training, FEW, seed)
        return training, test


def _drawn(papers: list[Record], size: float, seed: int) -> list[list[Record]]:
    labels = [paper.label for paper in papers]
    return train_test_split(papers, train_size=size, stratify=labels, random_state=seed)


@cache
def _corpus(name: str) -> tuple[list[Record], list[Record]]:
    return pubsift.read(TRAIN[name]), pubsift.read(TEST[name])


@cache
def _review(name: str) -> list[Record]:
    path = CORPORA / REVIEWS[name] / f"{name}.csv.gz"
    papers = pubsift.read(path, label_column="label_included", fetch=False)
    return [replace(paper, extra={}) for paper in papers if paper.has_text]


@cache
def _topic(name: str, part: str) -> list[Record]:
    with gzip.open(CORPORA / "topics" / f"{TOPICS[name]}_{part}.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    return [
        Record(title=row["title"], abstract=row["abstract"], label=int(name in row["topics"]))
        for row in rows
    ]
