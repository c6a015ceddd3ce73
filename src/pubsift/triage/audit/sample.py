"""Draws an audit's sample, in a way that the same papers and model always repeat."""

import hashlib
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pubsift.errors import InputError, UsageError
from pubsift.models.shared.base import Mask
from pubsift.record import Record
from pubsift.triage.fingerprints import fingerprints, group_copies
from pubsift.triage.keep_decisions import tie_breaker
from pubsift.triage.model import Triage
from pubsift.wording import count

log = logging.getLogger(__name__)

STAMP_COLUMN = "audit"
_STAMP = re.compile(
    r"recall=(f1|0\.\d{1,20}|\de-\d\d)/size=(\d{1,9})/kept=(\d{1,9})/seed=(\d{1,20})"
    r"/topic=(\d{1,3})/unsure=([01])/papers=(\d{1,9})/check=([0-9a-f]{12})"
)
_SHOWN = ("id", "pmid", "doi", "title", "abstract", "authors", "journal", "year", "pmcid")
MOST_DRAWN = 1_000_000


@dataclass(frozen=True)
class Plan:
    """All that decides a draw, besides the papers and the model's verdicts on them."""

    recall: float | None
    size: int  # of the sample of the skipped papers
    kept_size: int
    seed: int
    topic: int  # its place among the model's, from 1; or 0 for all
    keep_unsure: bool

    def __post_init__(self) -> None:
        limits = [
            ("--size", self.size, 1, MOST_DRAWN),
            ("--kept-size", self.kept_size, 0, MOST_DRAWN),
            ("--seed", self.seed, 0, 2**32 - 1),
        ]
        for flag, value, least, most in limits:
            if not isinstance(value, int | np.integer) or not least <= value <= most:
                raise UsageError(
                    f"{flag} must be a whole number from {least} to {most:,}, not {value!r}."
                )

    def __str__(self) -> str:
        return (
            f"recall={self.recall or 'f1'}/size={self.size}/kept={self.kept_size}"
            f"/seed={self.seed}/topic={self.topic}/unsure={self.keep_unsure:d}"
        )


@dataclass(frozen=True)
class Stamp:
    """What each row of a sheet says of its draw. `check` covers the plan and the whole pile."""

    plan: Plan
    papers: int
    check: str

    @classmethod
    def parse(cls, cell: object) -> "Stamp | None":
        if not (found := _STAMP.fullmatch(str(cell).strip().lower())):
            return None
        recall = None if found[1] == "f1" else float(found[1])
        size, kept_size, seed, topic, unsure, papers = map(int, found.groups()[1:7])
        return cls(Plan(recall, size, kept_size, seed, topic, bool(unsure)), papers, found[8])

    def __str__(self) -> str:
        return f"{self.plan}/papers={self.papers}/check={self.check}"


@dataclass(frozen=True)
class Pile:
    """The papers under audit: each once, none from the training data, whatever the file's order."""

    records: list[Record]
    keys: list[list[int]]  # by which a paper is known, from all its copies; the least first

    @classmethod
    def of(cls, records: Sequence[Record], model: Triage, source: str) -> "Pile":
        keys = list(map(_keys, records))
        copies: defaultdict[int, list[int]] = defaultdict(list)
        for place, first in enumerate(group_copies(keys).tolist()):
            copies[first].append(place)
        new = [own for own in copies.values() if not any(model.has_seen(records[i]) for i in own)]
        if not new:
            raise InputError(
                f"{source}: there is no paper that the model was not trained on. Give the papers "
                "that it has ranked since."
            )
        if repeats := len(records) - len(copies):
            log.warning("Left out %s; each counts once.", count(repeats, "repeated paper"))
        if seen := len(copies) - len(new):
            log.warning(
                "Left out %s that the model was trained on, which would flatter it.",
                count(seen, "paper"),
            )
        papers = {
            tuple(sorted({key for i in own for key in keys[i]})): max(
                (records[i] for i in own),
                key=lambda r: (len(r.body), len(r.abstract), r.title, r.id),
            )
            for own in new
        }
        return cls([papers[own] for own in sorted(papers)], list(map(list, sorted(papers))))

    def find(self, record: Record, by_id: bool) -> int | None:
        """An id says which paper a row is only on our own sheet, since others number theirs too."""
        found = (self._places[key] for key in _keys(record) if key in self._places)
        return next(found, self._ids.get(record.id) if by_id else None)

    def draw(self, plan: Plan, kept: Mask) -> Mask:
        """Give the [papers, topics] that are drawn. One random order serves all the topics."""
        order = self._shuffled(f"draw {plan.seed}")
        drawn = np.zeros_like(kept)
        for topic, keeps in enumerate(kept[order].T):
            drawn[order[~keeps][: plan.size], topic] = True
            drawn[order[keeps][: plan.kept_size], topic] = True
        return drawn

    def stamp(self, plan: Plan, kept: Mask) -> Stamp:
        papers = np.array([keys[0] for keys in self.keys], "<i8")
        digest = hashlib.sha256(str(plan).encode() + papers.tobytes() + kept.tobytes())
        return Stamp(plan, len(papers), digest.hexdigest()[:12])

    def sheet(self, plan: Plan, kept: Mask, topics: Sequence[str]) -> list[Record]:
        """Give the drawn papers with nothing, not even their order, that tells of a verdict."""
        drawn = set(np.nonzero(self.draw(plan, kept))[0].tolist())
        own_name = f"{STAMP_COLUMN} stamp" if STAMP_COLUMN in topics else STAMP_COLUMN
        columns = dict.fromkeys(topics, "") | {own_name: str(self.stamp(plan, kept))}
        papers = (self.records[i] for i in self._shuffled(f"sheet {plan.seed}") if i in drawn)
        return [
            Record(**{name: getattr(paper, name) for name in _SHOWN}, extra=dict(columns))
            for paper in papers
        ]

    def _shuffled(self, salt: str) -> NDArray[np.intp]:
        return np.argsort(np.array([tie_breaker(f"{salt} {k[0]}") for k in self.keys], np.uint64))

    @cached_property
    def _places(self) -> dict[int, int]:
        return {key: place for place, keys in enumerate(self.keys) for key in keys}

    @cached_property
    def _ids(self) -> dict[str, int]:
        uses = Counter(record.id for record in self.records)
        return {record.id: i for i, record in enumerate(self.records) if uses[record.id] == 1}


def the_stamp(records: Sequence[Record], source: str) -> Stamp:
    """Give the draw that judged papers are from. A larger one holds the smaller of its seed."""
    stamps = {stamp for record in records if (stamp := stamp_of(record))}
    if not stamps:
        raise InputError(
            f"{source}: this is no audit's sheet, or its column {STAMP_COLUMN!r} is gone. Draw the "
            "sample again with the same options, and give both files to --judged."
        )
    if len({replace(stamp.plan, size=1, kept_size=0) for stamp in stamps}) > 1:
        raise InputError(
            f"{source}: these rows are from different draws. Give one audit's sheet, and leave "
            f"its column {STAMP_COLUMN!r} as it was."
        )
    if len({stamp.plan for stamp in stamps}) > 1:
        log.warning(
            "The sample was drawn in several sizes, and the largest counts. Enlarging one until "
            "it pleases makes the confidence less than stated."
        )
    return max(stamps, key=lambda stamp: (stamp.plan.size, stamp.plan.kept_size, stamp.check))


def stamp_of(record: Record) -> Stamp | None:
    return next(filter(None, map(Stamp.parse, record.extra.values())), None)


def _keys(record: Record) -> list[int]:
    return fingerprints(record) or [tie_breaker(f"{record.id} {record.title}") >> 1]
