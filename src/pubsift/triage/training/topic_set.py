"""Checks papers that are judged for several topics, and lays them out in folds that all share."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from pubsift.errors import InputError
from pubsift.record import Record
from pubsift.triage.fingerprints import fingerprints
from pubsift.triage.training.dataset import FEW, TrainingSet, deal
from pubsift.wording import count, some

log = logging.getLogger(__name__)

NOT_JUDGED = -1
FEWEST = 5  # papers of each class, for a topic to get a model


@dataclass(frozen=True)
class TopicSet:
    records: list[Record]
    names: list[str]
    values: NDArray[np.int8]  # [papers, topics]: 1, 0 or `NOT_JUDGED`
    background: NDArray[np.bool_]  # which has no topic
    seed: int
    fingerprints: NDArray[np.int64]
    left_out: dict[str, str]
    unlabelled: list[Record]

    @cached_property
    def slices(self) -> NDArray[np.int64]:
        """Each paper is dealt with the others of its rarest topic."""
        has = self.values == 1
        rarity = np.argsort(np.argsort(has.sum(axis=0), kind="stable"))
        kinds = np.where(has, rarity, len(self.names)).min(axis=1) + self.background
        return deal(np.arange(len(self.records)), kinds, self.seed)

    def folds(self, number: int) -> list[NDArray[np.bool_]]:
        folds = (self.slices % number == fold for fold in range(number))
        return [fold for fold in folds if fold.any()]

    @property
    def judged(self) -> NDArray[np.bool_]:
        """[topics, papers]"""
        judged: NDArray[np.bool_] = self.values.T != NOT_JUDGED
        return judged

    @cached_property
    def sets(self) -> list[TrainingSet]:
        """For each topic, the papers that are judged for it."""
        return [self._set(topic, judged) for topic, judged in enumerate(self.judged)]

    def _set(self, topic: int, judged: NDArray[np.bool_]) -> TrainingSet:
        labels, background = self.values[judged, topic] == 1, self.background[judged]
        has_rejected = (~labels & ~background).sum() >= FEW
        return TrainingSet(
            list(compress(self.records, judged)),
            labels,
            background,
            ~background if has_rejected else np.ones(len(labels), bool),
            np.arange(len(labels)),
            self.seed,
            self.fingerprints,
            self.unlabelled,
        )


def topic_set(
    records: Sequence[Record],
    names: Sequence[str],
    values: NDArray[np.int8],
    background: Sequence[Record],
    seed: int,
    source: str,
    unlabelled: Sequence[Record] = (),
) -> TopicSet:
    """Leave out, and report, the papers with no label or no text, and the topics with too few."""
    judged = (values != NOT_JUDGED).any(axis=1)
    has_text = np.array([record.has_text for record in records], bool)
    if number := int((~judged).sum()):
        log.warning("Left out %s without a label.", count(number, "paper"))
    if empty := [record.id for record in compress(records, judged & ~has_text)]:
        log.warning("Left out %s with no text: %s.", count(len(empty), "paper"), some(empty))
    records, values = list(compress(records, judged & has_text)), values[judged & has_text]

    used = {key for record in records for key in fingerprints(record)}
    easy = []
    for record in background:
        if record.has_text and used.isdisjoint(keys := fingerprints(record)):
            easy.append(record)
            used.update(keys)
    if repeats := len(background) - len(easy):
        log.warning("Left out %s, judged or repeated.", count(repeats, "background paper"))
    values = np.concatenate([values, np.zeros((len(easy), len(names)), np.int8)])

    left_out = _too_small(names, values, source)
    kept = [name not in left_out for name in names]
    useful = (values[:, kept] != NOT_JUDGED).any(axis=1)
    return TopicSet(
        list(compress([*records, *easy], useful)),
        list(compress(names, kept)),
        values[useful][:, kept],
        (np.arange(len(values)) >= len(records))[useful],
        seed,
        np.array(sorted(used), np.int64),
        left_out,
        [paper for paper in unlabelled if used.isdisjoint(fingerprints(paper))],
    )


def _too_small(names: Sequence[str], values: NDArray[np.int8], source: str) -> dict[str, str]:
    counts = zip(names, (values == 1).sum(axis=0), (values == 0).sum(axis=0), strict=True)
    left_out, rough = {}, []
    for name, relevant, irrelevant in counts:
        if min(relevant, irrelevant) < FEWEST:
            left_out[name] = (
                f"it has {relevant:,} relevant and {irrelevant:,} irrelevant papers, and a topic "
                f"needs {FEWEST} of each"
            )
        elif min(relevant, irrelevant) < FEW:
            rough.append(name)
    if len(left_out) == len(names):
        causes = some([f"{name!r}: {cause}" for name, cause in left_out.items()], 1)
        raise InputError(
            f"{source}: no topic has enough papers ({causes}). Judge more, or add random papers "
            "with --background."
        )
    for name, cause in left_out.items():
        log.warning("Left out the topic %r: %s.", name, cause)
    if rough:
        log.warning(
            "With under %d papers of a class, the scores and cut-offs are rough for: %s.",
            FEW,
            some(rough, 10),
        )
    return left_out
