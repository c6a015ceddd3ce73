"""Finds each incoming record's place in a project: one it has already, a duplicate, or new."""

import hashlib
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from pubsift.duplicates.citation import Citation
from pubsift.duplicates.comparing import Kind
from pubsift.duplicates.grouping import find_groups
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.review.exporting import is_outcome_field, was_exported
from pubsift.review.linking import Link
from pubsift.review.store import Store
from pubsift.review.store.duplicates import Pair
from pubsift.review.store.papers import Stored, as_paper
from pubsift.review.store.sources import Search


@dataclass(frozen=True)
class Batch:
    """The records of one file, of one run of a watch, or of one source in a colleague's copy."""

    name: str
    records: list[Record]
    kind: str = "papers"
    known_as: tuple[str, list[str]] | None = None  # its digest and identities in that copy
    search: Search = field(default_factory=Search)
    topics: dict[int, dict[str, int | None]] = field(default_factory=dict)  # by a record's place

    @cached_property
    def identities(self) -> list[str]:
        return self.known_as[1] if self.known_as else list(map(_identity, self.records))

    @cached_property
    def keys(self) -> list[str]:
        return list(map(_key, self.identities, self.records))

    def digests(self) -> Iterator[str]:
        """The first is the same for the same records, whatever their labels or the file's name.

        The others serve where the project has other records under that one.
        """
        digest = self.known_as[0] if self.known_as else _digest(self.identities)
        while True:
            yield digest
            digest = _digest([digest, *self.keys])


@dataclass
class Placed:
    """Where a batch went. It has no `source` if it only repeats papers that were exported."""

    batch: Batch
    source: int | None = None
    numbers: list[int] = field(default_factory=list)  # of its records, in the project
    new: list[tuple[int, str, Record]] = field(default_factory=list)


@contextmanager
def placing(store: Store, batches: Sequence[Batch], progress: Progress) -> Iterator["Plan"]:
    """Give a plan, within the transaction that is to write it.

    Duplicates are looked for before that begins, so that a review can go on meanwhile.
    """
    while True:
        revision = store.papers.revision
        plan = Plan(store, batches, progress)
        progress(0.7, "writing the project")
        with store.writing():
            if store.papers.revision == revision:
                yield plan
                return


class Plan:
    """Where each record will go. It holds as long as the project's papers stay as they are."""

    def __init__(self, store: Store, batches: Sequence[Batch], progress: Progress) -> None:
        self._store, self._links = store, list[Link]()
        self._records, self._hidden = store.papers.records, store.papers.hidden()
        self._sources = {source.digest: source.number for source in store.sources.all()}
        self.doubts: list[Pair] = []
        self.placed = list(map(self._recognise, batches))

        self._fresh: dict[tuple[str, ...], Placed] = {}  # a batch that is given twice comes once
        for one in self.placed:
            if one.batch.records and not one.source:
                self._fresh.setdefault(tuple(one.batch.keys), one)
        if self._fresh:
            self._place(list(self._fresh.values()), progress)

    def write(self, via: int | None = None) -> None:
        """Store the new records and their links. They count once an import holds their source."""
        store = self._store
        for one in self._fresh.values():
            if one.new:
                digest = next(d for d in one.batch.digests() if d not in self._sources)
                one.source = self._sources[digest] = store.sources.add(one.batch.name, digest)
                store.papers.add(one.source, one.new)
        for one in self.placed:
            if one.batch.records and not one.numbers:
                first = self._fresh[tuple(one.batch.keys)]
                one.source, one.numbers = first.source, first.numbers
        store.duplicates.add_links(self._links, via)
        store.duplicates.add_doubts(self.doubts)

    def arrivals(self) -> tuple[set[int], set[int]]:
        """Give the records, and the papers, that are shown now and were not before."""
        papers = self._store.papers
        hidden, merged = papers.hidden(), papers.merged()
        records = (set(range(self._records + 1, papers.records + 1)) | self._hidden) - hidden
        older = {paper for r, paper in merged.items() if r not in records and r not in hidden}
        return records, records - merged.keys() - older

    def _recognise(self, batch: Batch) -> Placed:
        """Look for a source that has all the records of this batch."""
        for digest in itertools.takewhile(self._sources.__contains__, batch.digests()):
            free = defaultdict(list)
            for one in reversed(self._store.papers.of_source(self._sources[digest])):
                free[_key(one.identity, one.record)].append(one.number)
            numbers = [free[key].pop() for key in batch.keys if free[key]]
            if len(numbers) == len(batch.records):
                return Placed(batch, self._sources[digest], numbers)
        return Placed(batch)

    def _place(self, fresh: Sequence[Placed], progress: Progress) -> None:
        progress(0.0, "looking for duplicates")
        has_exports = any(was_exported(record) for one in fresh for record in one.batch.records)
        exports, citations = _Exports(), []
        numbers: list[int] = []  # for each citation
        first: dict[str, int] = {}  # the place among them of each key
        for group in self._store.papers.groups():
            paper = as_paper(group)
            for stored in group:
                first.setdefault(_key(stored.identity, stored.record), len(numbers))
            first.setdefault(_key(_identity(paper), paper), len(numbers))
            if has_exports and group[0].paper not in self._hidden:
                exports.add(paper, group)
            numbers.append(group[0].paper)
            citations.append(Citation.of(paper))
        settled, same = len(numbers), []
        places = {paper: place for place, paper in enumerate(numbers)} if has_exports else {}
        for one in fresh:
            start = len(citations)  # within a file, only the comparison finds duplicates
            for record, key in zip(one.batch.records, one.batch.keys, strict=True):
                earlier = first.setdefault(key, len(citations))
                if was_exported(record) and (own := exports.find(record)):
                    earlier = places[own]
                if earlier < start:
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
        free = itertools.count(self._records + 1)
        for one in fresh:
            start = len(numbers)
            for record, identity in zip(one.batch.records, one.batch.identities, strict=True):
                place, head = len(numbers), head_of[len(numbers)]
                if head < settled and was_exported(record) and numbers[head] not in self._hidden:
                    numbers.append(self._store.papers.shown(numbers[head]))  # no new find
                    continue
                numbers.append(number := next(free))
                one.new.append((number, identity, _without_outcome(record)))
                if head != place:
                    self._links.append(Link(numbers[head], number, True, 0, whys[place]))
            one.numbers = numbers[start:]
        self.doubts = [
            Pair(numbers[a], numbers[b], verdict.reason)
            for verdict, a, b in grouping.verdicts
            if verdict.kind is Kind.DOUBTFUL and numbers[b] > self._records
        ]


class _Exports:
    """Knows the project's papers again in its export, where a repeated id ends in -NUMBER."""

    def __init__(self) -> None:
        self._papers: dict[tuple[str, str], list[tuple[int, list[str]]]] = defaultdict(list)

    def add(self, paper: Record, group: Sequence[Stored]) -> None:
        for record, number in [(paper, group[0].paper), *((s.record, s.number) for s in group)]:
            for id in (record.id, f"{record.id}-{number}"):
                self._papers[id, _letters(record.title)].append((group[0].paper, _marks(record)))

    def find(self, record: Record) -> int | None:
        for paper, marks in self._papers.get((record.id, _letters(record.title)), []):
            if all(a == b or not (a and b) for a, b in zip(marks, _marks(record), strict=True)):
                return paper
        return None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _marks(record: Record) -> list[str]:
    """What tells apart papers of one title, unless a format has dropped it."""
    values = (record.pmid, record.doi, record.year, record.volume, record.issue, record.pages)
    return [_letters(str(value or "")) for value in values]


def _identity(record: Record) -> str:
    """Projects store these, so a change here would let a file be added twice."""
    parts = [record.id, record.pmid, record.doi, record.title, record.abstract, record.authors]
    parts += [record.journal, str(record.year), record.volume, record.pages]
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=12).hexdigest()


def _key(identity: str, record: Record) -> str:
    """An identity leaves out the issue, which may be all that tells two editorials apart."""
    return f"{identity} {record.issue}" if record.issue and not record.pmid else identity


def _digest(parts: Sequence[str]) -> str:
    return hashlib.sha256("".join(parts).encode(errors="replace")).hexdigest()


def _without_outcome(record: Record) -> Record:
    if not was_exported(record):
        return record
    return replace(record, extra={n: v for n, v in record.extra.items() if not is_outcome_field(n)})
