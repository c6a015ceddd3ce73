"""Reads what is to be added to a project: files of papers, and colleagues' copies."""

import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from pubsift.api.papers import Input, Papers, as_path
from pubsift.api.topics import ALL_TOPICS, Listed, TopicLabels, is_by_topic
from pubsift.errors import InputError, UsageError
from pubsift.formats.cleaning.columns import LabelUse, plain
from pubsift.formats.project_file import is_project
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.review.documents import bodies
from pubsift.review.entries import (
    IRRELEVANT,
    RELEVANT,
)
from pubsift.review.exporting import TOPICS, TOPICS_JUDGED, was_exported
from pubsift.review.importing import Added
from pubsift.review.merging import Copy, merge_copy
from pubsift.review.placing import Batch
from pubsift.review.store import Store
from pubsift.review.store.sources import PREVIOUS, Search
from pubsift.review.store.topics import tidy_topics
from pubsift.triage.training.topic_set import NOT_JUDGED

_PLACE = "pubsift place"  # marks a record, to know it again among those that `TopicLabels` gives


@dataclass(frozen=True)
class Gathered:
    """Input that has been read whole, so that a bad file leaves no project, nor half of one."""

    batches: list[Batch]
    projects: list[Path]
    paths: list[Path]  # of the batches, among which their full texts are

    @classmethod
    def of(
        cls,
        papers: Papers | None,
        relevant: Listed,
        irrelevant: Listed,
        search: Search,
        progress: Progress,
        topics: str | Sequence[str] | None = None,
    ) -> "Gathered":
        """`topics` is the column that lists them, or a column of labels for each."""
        labelled = Input.of(papers)
        column, columns = (topics, ()) if isinstance(topics, str) else (None, tuple(topics or ()))
        options = replace(labelled.options, topics_column=column, topic_columns=columns)
        parts = [_Part(replace(labelled, options=options)), *_listed(relevant, 1)]
        parts += _listed(irrelevant, 0)
        if not any(part.papers.items for part in parts):
            raise UsageError("Give files of papers to add, or --relevant and --irrelevant.")
        projects = [path for path in labelled.paths if is_project(path)]
        read = [(part, batch) for part in parts for batch in part.batches(projects, progress)]
        if topics and not any(part.label is None for part, _ in read):
            raise UsageError("--topics names a column of the files of papers, and none is given.")
        batches = _with_topics(read, column, columns)
        for path in projects:
            Store(path).close()
        if not batches and projects and search != Search():
            raise UsageError(
                "A colleague's project brings its own search log. Leave out the source, method, "
                "date and strategy."
            )
        paths = [path for part in parts for path in part.papers.paths if not is_project(path)]
        return cls([_found_by(search, batch) for batch in batches], projects, paths)

    def add_to(self, store: Store, reviewer: str | None, progress: Progress) -> Added:
        name, added = store.reviewer(reviewer) if reviewer else "", Added()
        if any(path.samefile(store.path) for path in self.projects):
            raise InputError(f"{store.path}: a project can't be added to itself.")
        if self.batches:
            new, attached = bodies.add(store, self.batches, self.paths, progress, name)
            added += replace(new, full_texts=attached)
        for path in self.projects:
            with closing(Store(path)) as other:
                copy = Copy.of(other)
            added += merge_copy(store, copy, progress, name)
        return added


@dataclass(frozen=True)
class _Part:
    """Papers that carry their labels, or that all have `label`: at the abstract, or in `topic`."""

    papers: Input
    label: int | None = None
    topic: str = ALL_TOPICS

    def batches(self, projects: Sequence[Path], progress: Progress) -> Iterator[Batch]:
        copies = projects if self.label is None else []
        items = [
            item
            for item in self.papers.items
            if not (isinstance(item, str | os.PathLike) and as_path(item) in copies)
        ]
        for papers in replace(self.papers, items=items).apart():
            yield from self._read(papers, progress)

    def _read(self, papers: Input, progress: Progress) -> Iterator[Batch]:
        """Give a batch for each file, since a folder or an archive may hold several."""
        files: list[str] = []
        use: LabelUse = "checked" if self.label is None else "unused"
        records = list(papers.records(use, progress, True, files))
        label = None if self.topic and not self.label else self.label  # it may be in another topic
        kind = {None: "papers", 1: RELEVANT, 0: IRRELEVANT}[label]
        if self.label is not None:
            records = [replace(record, label=label) for record in records]
        names = map(bodies.source_of, files, records)
        for name, own in itertools.groupby(zip(names, records, strict=True), lambda pair: pair[0]):
            yield Batch(name or "given in Python", [record for _, record in own], kind)


def _listed(given: Listed, label: int) -> list[_Part]:
    if is_by_topic(given):
        return [_Part(Input.of(papers), label, topic) for topic, papers in given.items()]
    return [_Part(Input.of(given), label)]


def _with_topics(
    read: Sequence[tuple[_Part, Batch]], column: str | None, columns: Sequence[str]
) -> list[Batch]:
    """Read the papers' topics as `train` does. An export's are read without being asked for."""
    labelled: list[Record] = []
    listed: dict[int, dict[str, list[Record]]] = {1: {}, 0: {}}
    for number, (part, batch) in enumerate(read):
        for place, record in enumerate(batch.records):
            if part.topic and part.label is not None:
                among = listed[part.label].setdefault(part.topic, [])
            elif part.label is None and (column or columns or TOPICS_JUDGED in record.extra):
                among = labelled
            else:
                continue
            among.append(replace(record, extra=record.extra | {_PLACE: (number, place)}))
    batches = [batch for _, batch in read]
    if not (labelled or listed[1] or listed[0]):
        return batches
    column = column or (None if columns or not labelled else TOPICS)
    relevant, irrelevant = ({t: Input([*own]) for t, own in listed[n].items()} for n in (1, 0))
    labels = TopicLabels.read(
        labelled,
        topics=column,
        label_column=columns,
        relevant=relevant or None,
        irrelevant=irrelevant or None,
    )
    if (names := tidy_topics(labels.names)) != labels.names:
        raise UsageError("A topic's name can't hold a semicolon. Give it another.")
    for record, row in zip(labels.records, labels.values.tolist(), strict=True):
        number, place = record.extra[_PLACE]
        values = (None if value == NOT_JUDGED else value for value in row)
        batches[number].topics[place] = dict(zip(names, values, strict=True))
    taken = {TOPICS_JUDGED, TOPICS} if column and plain(column) == TOPICS else {TOPICS_JUDGED}
    return [_taken_over(batch, taken) for batch in batches]


def _taken_over(batch: Batch, fields: set[str]) -> Batch:
    """A paper in a topic is relevant. The fields that an export writes anew are left out."""
    records = []
    for place, record in enumerate(batch.records):
        if record.label is None and not was_exported(record):
            record = replace(record, label=1 if 1 in batch.topics.get(place, {}).values() else None)
        extra = {name: value for name, value in record.extra.items() if name.lower() not in fields}
        records.append(replace(record, extra=extra))
    return replace(batch, records=records)


def _found_by(search: Search, batch: Batch) -> Batch:
    """What a review's previous version had counts as included, unless it says otherwise."""
    if search.method != PREVIOUS:
        return replace(batch, search=search)
    records = [
        replace(one, label=1) if one.label is None and not was_exported(one) else one
        for one in batch.records
    ]
    return replace(batch, records=records, search=search)
