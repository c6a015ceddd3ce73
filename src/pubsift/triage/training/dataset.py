"""Checks judged papers, and lays them out in folds."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pubsift.errors import InputError
from pubsift.record import RankedRecord, Record
from pubsift.triage.fingerprints import fingerprints, group_copies
from pubsift.wording import count, some

log = logging.getLogger(__name__)

# Papers are dealt into this many slices, and a fold is a set of slices. So the folds of a model
# that holds out 5% nest within those of one that holds out 20%.
SLICES = 20
FOLD_COUNTS = (2, 4, 5, 10, 20)
FEW = 10


@dataclass(frozen=True)
class TrainingSet:
    records: list[Record]
    labels: NDArray[np.bool_]
    background: NDArray[np.bool_]
    # The papers that calibration, the cut-off and held-out figures rest on: each paper once, and
    # the background only where it stands in for rejected papers.
    counted: NDArray[np.bool_]
    groups: NDArray[np.int64]  # the same for the copies of one paper
    seed: int
    fingerprints: NDArray[np.int64]
    unlabelled: list[Record] = field(default_factory=list)  # none of which is among `records`
    # Nor is any of these, whose labels are a language model's. Every fold learns from them.
    model_labelled: list[Record] = field(default_factory=list)

    @property
    def kinds(self) -> NDArray[np.int64]:
        """0 for a relevant paper, 1 for an irrelevant one, and 2 for the background."""
        return np.where(self.labels, 0, np.where(self.background, 2, 1))

    @property
    def lacks_rejected(self) -> bool:
        """Does the background stand in for rejected papers?"""
        return bool((self.background & self.counted).any())

    @cached_property
    def slices(self) -> NDArray[np.int64]:
        return deal(self.groups, self.kinds, self.seed)

    @cached_property
    def digest(self) -> str:
        """The same for the same papers, in the same order and the same folds."""
        texts = (f"{record.title}\n{record.abstract}" for record in self.records)
        digest = hashlib.sha256("\n".join(texts).encode(errors="replace"))
        digest.update(repr([self.kinds.tolist(), self.slices.tolist()]).encode())
        return digest.hexdigest()

    def dealt_again(self) -> "TrainingSet":
        return replace(self, seed=self.seed + 2**32)  # a seed that no user can give

    @property
    def rarer(self) -> int:
        """The number of counted papers in the smaller class."""
        return int(np.bincount(self.labels[self.counted], minlength=2).min())

    def folds(self, number: int) -> list[NDArray[np.bool_]]:
        """Give the papers that each fold holds out. A very small set has fewer folds."""
        folds = (self.slices % number == fold for fold in range(number))
        return [fold for fold in folds if fold.any()]


def judged_papers(records: Sequence[Record], source: str) -> list[Record]:
    """Leave out, and report, the records that have no label or no text."""
    labelled = [record for record in records if record.label is not None]
    if not labelled:
        raise InputError(
            f"{source}: no paper has a label. Add a column named 'label' with 1 for relevant and 0 "
            "for irrelevant, name yours with --label-column, or use --relevant and --irrelevant. "
            "For several topics, name the column that lists them with --topics."
        )
    if len(labelled) < len(records):
        log.warning("Left out %s without a label.", count(len(records) - len(labelled), "paper"))
    empty = [record.id for record in labelled if not record.has_text]
    if len(empty) == len(labelled):
        raise InputError(f"{source}: no judged paper has a title or an abstract. Add their text.")
    if empty:
        log.warning("Left out %s with no text: %s.", count(len(empty), "paper"), some(empty))
    return [record for record in labelled if record.has_text]


def gathered_in_ranked_order(records: Sequence[Record]) -> bool:
    """Did a project's model pick these, or are they the judged top of a ranking of ours?"""
    if any(record.extra.get("review_chosen") == "model" for record in records):
        return True
    judged: list[int] = []
    rest: list[int] = []
    for record in records:
        rank = record.rank if isinstance(record, RankedRecord) else record.extra.get("rank")
        if str(rank).isdecimal() and (isinstance(record, RankedRecord) or record.was_ranked):
            (rest if record.label is None else judged).append(int(str(rank)))
    return bool(judged and rest) and bool(np.percentile(judged, 75) < np.percentile(rest, 25))


def training_set(
    judged: Sequence[Record],
    background: Sequence[Record],
    seed: int,
    source: str,
    unlabelled: Sequence[Record] = (),
) -> TrainingSet:
    """Where there are only accepted papers, a sample of the unlabelled ones is the background."""
    if unlabelled and not background and all(record.label == 1 for record in judged):
        drawn = np.random.default_rng(seed).permutation(len(unlabelled))
        size = min(max(500, 2 * len(judged)), 5000)
        background = [unlabelled[place] for place in np.sort(drawn[:size])]
    records = [*judged, *(replace(record, label=0) for record in background if record.has_text)]
    prints = [fingerprints(record) for record in records]
    groups = group_copies(prints)

    # A background paper is only taken to be irrelevant, so it gives way to any earlier copy.
    is_background = np.arange(len(records)) >= len(judged)
    kept = ~is_background | (groups == np.arange(len(records)))
    if repeats := int((~kept).sum()):
        log.warning("Left out %s, judged or repeated.", count(repeats, "background paper"))
    records = [record for record, keep in zip(records, kept, strict=True) if keep]
    groups, is_background = groups[kept], is_background[kept]
    labels = np.array([record.label == 1 for record in records])
    _report_copies(records, groups, labels)

    counted = np.zeros(len(records), bool)
    counted[np.unique(2 * groups + labels, return_index=True)[1]] = True
    if (counted & ~labels & ~is_background).sum() >= FEW:
        counted &= ~is_background
    _check_classes(groups, labels, source)

    every_print = np.unique(np.array([key for keys in prints for key in keys], np.int64))
    used = set(every_print.tolist())
    others = [paper for paper in unlabelled if used.isdisjoint(fingerprints(paper))]
    return TrainingSet(records, labels, is_background, counted, groups, seed, every_print, others)


def _report_copies(
    records: Sequence[Record], groups: NDArray[np.int64], labels: NDArray[np.bool_]
) -> None:
    def ids(chosen: NDArray[np.int64]) -> str:
        return some([records[first].id for first in chosen], most=10)

    papers, copies = np.unique(groups, return_counts=True)
    if len(repeated := papers[copies > 1]):
        log.warning(
            "Found duplicates of %s, and kept each one's copies in one fold: %s.",
            count(len(repeated), "paper"),
            ids(repeated),
        )
    if len(conflicts := np.intersect1d(groups[labels], groups[~labels])):
        log.warning(
            "Conflicting labels on %s, judged both relevant and irrelevant: %s. "
            "Both labels are used until you correct one.",
            count(len(conflicts), "paper"),
            ids(conflicts),
        )


def _check_classes(groups: NDArray[np.int64], labels: NDArray[np.bool_], source: str) -> None:
    conflicts = np.intersect1d(groups[labels], groups[~labels])
    relevant = len(np.setdiff1d(groups[labels], conflicts))
    irrelevant = len(np.setdiff1d(groups[~labels], conflicts))
    found = f"{relevant:,} relevant and {irrelevant:,} irrelevant"
    if min(relevant, irrelevant) < 2:
        remedy = (
            "Add more relevant papers."
            if relevant < 2
            else "Add rejected papers, or random ones with --background or --background-query. "
            "If each file is a topic's, give --relevant TOPIC=FILE."
        )
        only = "only one class: " if not min(relevant, irrelevant) else ""
        raise InputError(
            f"{source}: {only}{found} papers, and training needs at least 2 of each. {remedy}"
        )
    if min(relevant, irrelevant) < FEW:
        log.warning("With only %s papers, the scores and the cut-off are rough.", found)


def deal(groups: NDArray[np.int64], kinds: NDArray[np.int64], seed: int) -> NDArray[np.int64]:
    """Deal the papers round the slices, one kind after another, with copies in the same slice."""
    papers, paper_of = np.unique(groups, return_inverse=True)
    # Papers with conflicting labels come first, as a kind of their own.
    kind, highest = np.full(len(papers), kinds.max()), np.zeros(len(papers), np.int64)
    np.minimum.at(kind, paper_of, kinds)
    np.maximum.at(highest, paper_of, kinds)
    kind[kind != highest] = -1
    order = np.lexsort((np.random.default_rng(seed).permutation(len(papers)), kind))
    slices: NDArray[np.int64] = np.argsort(order)[paper_of] % SLICES
    return slices
