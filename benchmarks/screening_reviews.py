"""The finished reviews that screening is measured on, and how they are replayed.

Replays and the encoder's vectors are kept in the work folder, so that a run resumes. After a change
to the order, delete `screening/orders` there.
"""

import csv
import hashlib
import json
import random
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
from corpora import CORPORA, WORK

import pubsift
from pubsift.review.order.encoder import AT_ONCE, OFFERED, SentenceEncoder
from pubsift.review.order.features import Features
from pubsift.review.order.scorers import Embeddings, Learner, Recipe
from pubsift.review.order.simulation import Simulation, replay, starting_pair
from pubsift.review.stopping import Aim, is_unsure

PATHS = [p for name in ("screening", "reviews") for p in sorted(CORPORA.glob(f"{name}/*.csv.gz"))]
FOLDER = WORK / "screening"
PACE = 20  # both tools learn again whenever a twentieth more has been read
SEEDS = range(3)
SHIPPED = Recipe()
SMALL = 1000  # reviews with fewer papers serve for what is slow

with (CORPORA / "reviews/INDEX.tsv").open(encoding="utf-8") as index:
    TITLES = {
        row["name"]: row["review_title"].partition(" (description")[0]
        for row in csv.DictReader(index, delimiter="\t")
        if row["review_title"]
    }
# For the reviews whose titles the index lacks. These had no say in how a topic is used.
DESCRIPTIONS = {
    "ADHD": "Drug treatments for attention deficit hyperactivity disorder",
    "CalciumChannelBlockers": "Calcium channel blockers for hypertension, angina and arrhythmias",
    "Estrogens": "Estrogens for menopausal symptoms and the prevention of low bone density",
    "NSAIDS": "Randomised trials of NSAIDs and COX-2 inhibitors for arthritis pain",
    "ProtonPumpInhibitors": "Comparative effectiveness of proton pump inhibitors",
    "Triptans": "Trials of triptans for acute migraine",
    "UrinaryIncontinence": "Drugs for urinary incontinence and overactive bladder",
    "Bannach-Brown_2019": "Animal models of depression",
    "Cochrane_CD013042": "Physiotherapy for lateral elbow pain",
    "Cochrane_CD013199": "Ultrasound for the diagnosis of giant cell arteritis",
    "Cochrane_CD015038": "Appendicectomy versus antibiotics for acute appendicitis",
}


class AllFoundError(Exception):
    """Ends a replay whose rest would change neither loss nor WSS@95."""


def kept(path, compute):
    """Give what `compute` gave the first time."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


class Review:
    def __init__(self, path, with_terms=False, thinned=None):
        """`thinned` is a seed that draws a third of the papers, which lose their abstracts."""
        self.path, self.name = path, path.name.split(".")[0]
        self._variant = with_terms, thinned
        self.papers = pubsift.read(path, label_column="label_included")
        self.has_terms = any(paper.keywords for paper in self.papers)
        if not with_terms:
            self.papers = [replace(paper, keywords=[]) for paper in self.papers]
        if thinned is not None:
            size = len(self.papers)
            for row in random.Random(thinned).sample(range(size), size // 3):
                self.papers[row] = replace(self.papers[row], abstract="")
        self.labels = [paper.label for paper in self.papers]
        self.is_unsure = np.array(list(map(is_unsure, self.papers)))

    @cached_property
    def features(self):
        return Features(self.papers)

    def embeddings(self, offered):
        if not (saved := FOLDER / "vectors" / offered / f"{self.name}.npy").exists():
            with SentenceEncoder(OFFERED[offered][0]) as encoder:
                starts = range(0, len(self.papers), AT_ONCE)
                parts = [encoder.encode(self.papers[n : n + AT_ONCE], lambda: None) for n in starts]
            saved.parent.mkdir(parents=True, exist_ok=True)
            np.save(saved, np.concatenate(parts))
        return Embeddings(np.load(saved).astype(np.float32))

    def order(self, seed, whole=False, pace=PACE, topic="", encoder="", recipe=SHIPPED):
        """Replay it up to the last relevant paper, or `whole`."""
        settings = repr((self._variant, seed, whole, pace, topic, encoder, recipe))
        name = f"{self.name}-{hashlib.sha256(settings.encode()).hexdigest()[:12]}.json"

        def compute():
            embeddings = self.embeddings(encoder) if encoder else None
            learner = Learner(self.features, seed, topic, embeddings=embeddings, recipe=recipe)
            return self._replay(learner, seed, whole, pace)

        return kept(FOLDER / "orders" / name, compute)

    def _replay(self, learner, seed, whole, pace):
        read, left = [], {row for row, label in enumerate(self.labels) if label}

        def judge(row):
            if not left and not whole:
                raise AllFoundError
            read.append(row)
            left.discard(row)
            return self.labels[row]

        with suppress(AllFoundError):
            replay(learner, judge, starting_pair(self.labels, seed), self.is_unsure, pace)
        return read + sorted(set(range(len(self.labels))) - set(read))

    def result(self, order, aim=None, known=2):
        labels = [self.labels[row] for row in order]
        return Simulation.of(order, labels, self.is_unsure[order].tolist(), known, aim or Aim())

    def figures(self, orders):
        """Give the mean loss and WSS@95."""
        return np.mean([(run.loss, run.wss95) for run in map(self.result, orders)], axis=0)
