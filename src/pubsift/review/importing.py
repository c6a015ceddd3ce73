"""Adds files to a project: each record once, duplicates merged, and labels taken over."""

import hashlib
import itertools
import json
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from uuid import uuid4

from pubsift.duplicates.citation import Citation
from pubsift.duplicates.comparing import Kind
from pubsift.duplicates.grouping import find_groups
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.review.entries import IMPORT, LABELS, NOBODY, Entry
from pubsift.review.exporting import FIELDS, Carried, was_exported
from pubsift.review.store import Store
from pubsift.review.store.connection import now
from pubsift.wording import count, some

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Batch:
    """The records of one file, or of one run of a watch."""

    name: str
    records: list[Record]
    known_as: str = ""  # its digest in a colleague's project, whose judgements come separately
    round: int = 0  # among the batches that are added together

    @cached_property
    def identities(self) -> list[str]:
        return list(map(_identity, self.records))

    @cached_property
    def digest(self) -> str:
        """The same for the same records, whatever their labels or the file's name."""
        return self.known_as or hashlib.sha256("".join(self.identities).encode()).hexdigest()


@dataclass(frozen=True)
class Added:
    """What adding did. `known` names the files that the project held already."""

    records: int = 0
    papers: int = 0
    doubtful: int = 0
    judgements: int = 0
    known: tuple[str, ...] = ()

    def __add__(self, other: "Added") -> "Added":
        return Added(**{name: value + getattr(other, name) for name, value in vars(self).items()})

    def __str__(self) -> str:
        parts = [f"Already in the project: {some(self.known)}."] if self.known else []
        if self.records or not self.known:
            merged = count(self.records - self.papers, "duplicate")
            parts.append(f"Added {count(self.papers, 'new paper')}, and merged {merged}.")
        if self.doubtful:
            parts.append(f"{count(self.doubtful, 'doubtful pair')} can be settled on the page.")
        if self.judgements:
            parts.append(f"Took over {count(self.judgements, 'judgement')}.")
        return " ".join(parts)


Numbers = list[list[int]]  # in the project, of each batch's records


def add(
    store: Store,
    batches: Sequence[Batch],
    progress: Progress,
    reviewer: str = NOBODY,
    also: Callable[[Numbers], int] | None = None,
    new_round: bool = False,
) -> Added:
    """Add all or nothing. `also` runs in the same transaction, and gives the judgements it adds.

    Duplicates are looked for outside the transaction, so that a review can go on meanwhile.
    """
    while True:
        revision = store.papers.revision
        plan = _Plan(store, batches, progress)
        progress(0.7, "writing the project")
        with store.writing():
            if store.papers.revision != revision:
                continue
            judgements, paper_of = store.judgements, store.papers.merged() | plan.paper_of
            carried = [
                (paper_of.get(number, number), judgement)
                for batch, numbers in zip(batches, plan.numbers, strict=True)
                for record, number in zip(batch.records, numbers, strict=True)
                if not batch.known_as and (judgement := Carried.by(record))
            ]
            decided = {paper for paper, judgement in carried if judgement.decision in LABELS}
            # More to screen starts a round, unless nothing of the present one has been judged.
            used = any(entry.round == plan.round for entry in judgements.entries)
            new_round |= used and not decided.issuperset(plan.paper_of[head] for head in plan.heads)
            plan.write(plan.round + (new_round and store.papers.records > 0))
            taken = take_over(store, carried, reviewer)
            return replace(plan.added, judgements=taken + (also(plan.numbers) if also else 0))


def take_over(store: Store, carried: Sequence[tuple[int, Carried]], reviewer: str) -> int:
    """Give papers the judgements that came with them, where they have none, and count those."""
    judgements, latest, action, at = store.judgements, store.sources.round, uuid4().hex, now()
    holders = [reviewer] if reviewer else [NOBODY, *judgements.reviewers]
    by_paper: dict[int, list[Carried]] = defaultdict(list)
    for paper, judgement in carried:
        by_paper[paper].append(judgement)
    entries, contested = [], []
    for paper, given in by_paper.items():
        held = [entry for name in holders if (entry := judgements.standing[name].get(paper))]
        new = max(given, key=lambda one: (one.decision in LABELS, one.note, one.tags, one.reason))
        ours = {entry.decision for entry in held} & LABELS.keys()
        theirs = {judgement.decision for judgement in given} & LABELS.keys()
        if len(theirs) > 1 or (ours and not theirs <= ours):
            contested.append(paper)
        elif not held or (theirs and not ours):
            old = judgements.standing[reviewer].get(paper) or new
            entry = Entry(
                uid=f"{action}-{paper}",
                action=action,
                record=paper,
                reviewer=reviewer,
                at=at,
                decision=new.decision,
                chosen=IMPORT,
                round=latest,
                note=new.note or old.note,
                tags=new.tags or old.tags,
                reason=new.reason,
            )
            entries.append(entry)
    judgements.append(entries)
    if contested:
        log.warning(
            "Left %s as before, since the labels given contradict each other or a judgement in "
            "the project: %s.",
            count(len(contested), "paper"),
            some([store.papers.paper(paper).id for paper in contested[:10]], 10)
            + (", ..." if len(contested) > 10 else ""),
        )
    return sum(entry.label is not None for entry in entries)


class _Plan:
    """Where each record will go. It holds as long as the project's papers stay as they are."""

    def __init__(self, store: Store, batches: Sequence[Batch], progress: Progress) -> None:
        self._store, self.round = store, store.sources.round
        self.numbers: Numbers = [[] for _ in batches]
        self.paper_of: dict[int, int] = {}  # for each new record
        self.heads: list[int] = []  # the new papers
        self._sources: list[tuple[Batch, list[tuple[Any, ...]]]] = []
        self._doubts: list[tuple[int, int, str]] = []
        self._known: list[str] = []

        fresh: dict[str, int] = {}
        for place, batch in enumerate(batches):
            rows = self.numbers[place] = store.sources.records(batch.digest)
            if batch.records and (rows or fresh.setdefault(batch.digest, place) != place):
                self._known.append(batch.name)
        if fresh:
            placed = self._place([batches[place] for place in fresh.values()], progress)
            numbers = dict(zip(fresh, placed, strict=True))
            pairs = zip(batches, self.numbers, strict=True)
            self.numbers = [numbers.get(batch.digest, known) for batch, known in pairs]

    @property
    def added(self) -> Added:
        return Added(len(self.paper_of), len(self.heads), len(self._doubts), 0, tuple(self._known))

    def _place(self, batches: Sequence[Batch], progress: Progress) -> Numbers:
        progress(0.0, "looking for duplicates")
        numbers, citations, first = list[int](), [], dict[str, int]()
        for number, paper in self._store.papers:
            first.setdefault(_identity(paper), len(numbers))
            numbers.append(number)
            citations.append(Citation.of(paper))
        settled, place_of = len(numbers), {number: place for place, number in enumerate(numbers)}
        for identity, number in self._store.papers.merged_identities():
            first.setdefault(identity, place_of.get(number, 0))
        same = []
        for batch in batches:
            for record, identity in zip(batch.records, batch.identities, strict=True):
                if (earlier := first.setdefault(identity, len(citations))) != len(citations):
                    same.append((earlier, len(citations)))
                citations.append(Citation.of(record))
        progress(0.3, "looking for duplicates")
        grouping = find_groups(citations, settled, same)
        head_of = {place: members[0] for members in grouping.groups for place in members}
        whys = {
            place: verdict.reason
            for verdict, *pair in sorted(grouping.verdicts, key=lambda found: -found[1])
            for place in pair
            if verdict.kind is Kind.SAME
        }

        placed, free = [], itertools.count(self._store.papers.records + 1)
        for batch in batches:
            start, rows, kept = len(numbers), [], []
            for record, identity in zip(batch.records, batch.identities, strict=True):
                place, head = len(numbers), head_of[len(numbers)]
                if head < settled and was_exported(record):  # no new find, but our own record
                    numbers.append(numbers[head])
                    continue
                numbers.append(number := next(free))
                self.paper_of[number] = numbers[head]
                self.heads += [number] * (head == place)
                parent, why = (None, "") if head == place else (numbers[head], whys[place])
                rows.append((number, identity, numbers[head], parent, why))
                kept.append(record)
            placed.append(numbers[start:])
            if rows:
                self._sources.append((replace(batch, records=kept), rows))
            else:
                self._known.append(batch.name)
        self._doubts = [
            (numbers[a], numbers[b], verdict.reason)
            for verdict, a, b in grouping.verdicts
            if verdict.kind is Kind.DOUBTFUL and numbers[b] in self.paper_of
        ]
        return placed

    def write(self, round: int) -> None:
        earliest = min((batch.round for batch, _ in self._sources), default=0)
        for batch, rows in self._sources:
            later = batch.round - earliest if self.heads else 0
            source = self._store.sources.add(batch.name, batch.digest, round + later)
            records = map(_without_outcome, batch.records)
            self._store.papers.add(source, list(zip(rows, records, strict=True)))
        self._store.papers.add_doubts(self._doubts)
        if self._sources:
            self._store.papers.changed()


def _identity(record: Record) -> str:
    """Projects store these, so a change here would let a file be added twice."""
    parts = [record.id, record.pmid, record.doi, record.title, record.abstract, record.authors]
    parts += [record.journal, str(record.year), record.volume, record.pages]
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=12).hexdigest()


def _without_outcome(record: Record) -> Record:
    if not was_exported(record):
        return record
    return replace(
        record, extra={n: v for n, v in record.extra.items() if n not in FIELDS.values()}
    )
