"""The finished reviews that screening is measured on, and how they are replayed."""

import csv
import random
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
from corpora import CORPORA, WORK

import pubsift
from pubsift.review.order.encoder import AT_ONCE, OFFERED, SentenceEncoder
from pubsift.review.order.features import Features
from pubsift.review.order.scorers import Embeddings, Learner
from pubsift.review.order.simulation import Simulation, replay, starting_pair
from pubsift.review.stopping import Aim, is_unsure

PATHS = [p for name in ("screening", "reviews") for p in sorted(CORPORA.glob(f"{name}/*.csv.gz"))]
FOLDER = WORK / "screening"
PACE = 20  # both tools learn again whenever a twentieth more has been read
SEEDS = range(3)

with (CORPORA / "reviews/INDEX.tsv").open(encoding="utf-8") as index:
    TITLES = {
        row["name"]: row["review_title"].partition(" (description")[0]
        for row in csv.DictReader(index, delimiter="\t")
        if row["review_title"]
    }


class AllFoundError(Exception):
    """Ends a replay whose rest would change neither loss nor WSS@95."""


class Review:
    def __init__(self, path, with_terms=False, abstracts_removed=0.0):
        self.path, self.name = path, path.name.split(".")[0]
        self.papers = pubsift.read(path, label_column="label_included")
        self.has_terms = any(paper.keywords for paper in self.papers)
        if not with_terms:
            self.papers = [replace(paper, keywords=[]) for paper in self.papers]
        size = len(self.papers)
        for row in random.Random(0).sample(range(size), round(abstracts_removed * size)):
            self.papers[row] = replace(self.papers[row], abstract="")
        self.labels = [paper.label for paper in self.papers]
        self.is_unsure = np.array(list(map(is_unsure, self.papers)))

    @cached_property
    def features(self):
        return Features(self.papers)

    @cached_property
    def embeddings(self):
        """The small encoder's, which are kept in the work folder."""
        if not (saved := FOLDER / "vectors" / f"{self.name}.npy").exists():
            with SentenceEncoder(OFFERED["small"][0]) as encoder:
                starts = range(0, len(self.papers), AT_ONCE)
                parts = [encoder.encode(self.papers[n : n + AT_ONCE], lambda: None) for n in starts]
            saved.parent.mkdir(parents=True, exist_ok=True)
            np.save(saved, np.concatenate(parts))
        return Embeddings(np.load(saved).astype(np.float32))

    def order(self, seed, whole=False, pace=PACE, **options):
        """Replay it up to the last relevant paper, or `whole`. `options` are the learner's."""
        read, left = [], {row for row, label in enumerate(self.labels) if label}

        def judge(row):
            if not left and not whole:
                raise AllFoundError
            read.append(row)
            left.discard(row)
            return self.labels[row]

        with suppress(AllFoundError):
            learner = Learner(self.features, seed, **options)
            replay(learner, judge, starting_pair(self.labels, seed), self.is_unsure, pace)
        return read + sorted(set(range(len(self.labels))) - set(read))

    def result(self, order, aim=None, known=2):
        labels = [self.labels[row] for row in order]
        return Simulation.of(order, labels, self.is_unsure[order].tolist(), known, aim or Aim())

    def figures(self, orders):
        """Give the mean loss and WSS@95."""
        return np.mean([(run.loss, run.wss95) for run in map(self.result, orders)], axis=0)
