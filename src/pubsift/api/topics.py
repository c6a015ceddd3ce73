"""Papers that are judged for several topics: in one column, in a column each, or in a file each."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

import numpy as np
from numpy.typing import NDArray

from pubsift.api.papers import Input, Judgements, Papers
from pubsift.errors import InputError, UsageError
from pubsift.formats.cleaning import topic_cells
from pubsift.formats.cleaning.columns import NO_COLUMN, ReadOptions
from pubsift.formats.cleaning.topic_cells import Row, topic_key
from pubsift.formats.cleaning.values import clean
from pubsift.progress import SILENT, Progress
from pubsift.record import Record
from pubsift.triage.fingerprints import fingerprints, group_copies
from pubsift.triage.training.topic_set import NOT_JUDGED
from pubsift.wording import count, not_among, some

if TYPE_CHECKING:
    from pubsift.api.joining import Joining

log = logging.getLogger(__name__)

ByTopic = Mapping[str, Papers]
Listed = Papers | ByTopic | None
ALL_TOPICS = ""  # as a key of `ByTopic`

MOST_TOPICS = 200


class Labels:
    """The judged papers as the caller gave them, for one question or for several topics."""

    def __init__(
        self,
        papers: Papers | None,
        relevant: Listed,
        irrelevant: Listed,
        topics: str | Sequence[str] | None,
        label_column: str | Sequence[str] | None,
        options: Mapping[str, str | bool | None],
    ) -> None:
        """`topics` may also list 0/1 columns. `options` are the others on how to read them."""
        self.topics = topics if isinstance(topics, str) else None
        named = [] if self.topics else _names_in(topics)
        self.columns = _names_in([*named, *_names_in(label_column)])
        lists = _by_topic(relevant), _by_topic(irrelevant)
        self.has_topics = any([self.topics, named, self.columns[1:], *lists[0], *lists[1]])
        if self.columns and not self.has_topics:
            options = {**options, "label_column": self.columns[0]}
        self.papers = Input.of(papers).reading(**options)
        self.relevant, self.irrelevant = (
            {topic: part.reading(**options) for topic, part in own.items()} for own in lists
        )

    def by_topic(self, progress: Progress, known: Sequence[str] = ()) -> "TopicLabels":
        return TopicLabels.read(
            self.papers,
            topics=self.topics,
            label_column=self.columns,
            relevant=self.relevant,
            irrelevant=self.irrelevant,
            known=known,
            progress=progress,
        )

    def judgements(
        self, topic: str | None, progress: Progress, may_be_empty: bool = False
    ) -> Judgements:
        """Give the labels for one question: where there are topics, for that one."""
        if not self.has_topics:
            listed = self.relevant.get(ALL_TOPICS), self.irrelevant.get(ALL_TOPICS)
            return Judgements(self.papers, *listed, may_be_empty)
        labels = self.by_topic(progress)
        spellings = {topic_key(name): name for name in labels.names}
        if not (name := spellings.get(topic_key(clean(topic)))):
            raise UsageError(not_among(str(topic), f"topic in {labels.name}", labels.names))
        judged = Judgements(labels.of(name), None, None, may_be_empty=True)
        judged.paths, judged.name = labels.paths, f"{labels.name}, {name}"
        return judged


def is_by_topic(given: Listed) -> TypeGuard[ByTopic]:
    """Tell papers by topic from one paper, which is a mapping too."""
    if not isinstance(given, Mapping):
        return False
    fields = ReadOptions().match([str(key) for key in given])
    telling = [given[fields[f]] for f in ("title", "abstract", "pmid", "doi") if f in fields]
    return all(map(_holds_papers, telling))


def _holds_papers(value: object) -> bool:
    if isinstance(value, str):
        return os.path.exists(value)  # noqa: PTH110 (Path's own fails on a long text)
    return isinstance(value, Input | os.PathLike | list) or hasattr(value, "columns")


def _names_in(given: str | Iterable[str] | None) -> list[str]:
    names = [] if given is None else [given] if isinstance(given, str) else given
    return list(dict.fromkeys(filter(None, map(str, names))))


@dataclass(frozen=True)
class TopicLabels:
    records: list[Record]  # each paper once
    names: list[str]
    values: NDArray[np.int8]  # [papers, topics]: 1, 0 or `NOT_JUDGED`
    paths: list[Path]
    name: str  # of the inputs, for messages

    @classmethod
    def read(
        cls,
        papers: Papers | None,
        *,
        topics: str | None = None,
        label_column: str | Sequence[str] | None = None,
        relevant: Listed = None,
        irrelevant: Listed = None,
        known: Sequence[str] = (),
        progress: Progress = SILENT,
    ) -> "TopicLabels":
        """`known` topics come first and keep their spelling, even if no paper has them."""
        labelled = Input.of(papers)
        columns = _names_in(label_column)
        accepted, rejected = _by_topic(relevant), _by_topic(irrelevant)
        if topics and columns:
            raise UsageError("--topics and --label-column each say where the labels are. Give one.")
        if ALL_TOPICS in accepted:
            raise UsageError("With topics, say which one: --relevant TOPIC=FILE.")
        parts = labelled, *accepted.values(), *rejected.values()
        whole = Input([item for part in parts for item in part.items])
        if not whole.items:
            raise UsageError("Give judged papers: labelled files, or --relevant TOPIC=FILE.")

        rows, texts = list[Row](), None
        if labelled.items and (topics or columns):
            rows = _in_columns(labelled, topics, columns, progress)
        elif labelled.items:
            texts = _full_texts(labelled, progress)

        def read(part: Input) -> list[Record]:
            return list(part.records("unused", progress, beside=texts))

        # A topic with rejected papers of its own takes no other topic's accepted ones for such.
        open_ended: dict[str, int | None] = dict.fromkeys(filter(None, rejected))
        for topic, part in accepted.items():
            stated = open_ended | {topic: 1}
            rows += [Row(record, stated, True) for record in read(part)]
        for topic, part in rejected.items():
            stated = {topic: 0} if topic else {}
            rows += [Row(record, stated, not topic) for record in read(part)]
        rows += [Row(text, {}, False) for _, text in texts.left()] if texts else []

        names = _names(rows, [*known, *columns, *accepted], whole.name)
        return cls(*_merged(rows, names), whole.paths, whole.name)

    def of(self, topic: str) -> list[Record]:
        """Give the papers that are judged for a topic, with that label."""
        column = self.values[:, self.names.index(topic)].tolist()
        pairs = zip(self.records, column, strict=True)
        return [replace(record, label=label) for record, label in pairs if label != NOT_JUDGED]


def _by_topic(given: Listed) -> dict[str, Input]:
    parts: ByTopic = given if is_by_topic(given) else {ALL_TOPICS: Input.of(given)}
    inputs = {clean(topic): Input.of(papers) for topic, papers in parts.items()}
    return {topic: part for topic, part in inputs.items() if topic or part.items}


def _full_texts(papers: Input, progress: Progress) -> "Joining":
    """Papers that are given with no column of topics can only be the full texts of listed ones."""
    from pubsift.api.joining import Joining

    files: list[str] = []
    records = list(papers.records("unused", progress, files=files))
    if not any(record.body for record in records):
        raise UsageError(f"{papers.name}: name its column of topics with --topics.")
    return Joining(list(zip(files, records, strict=True)))


def _in_columns(
    papers: Input, topics: str | None, columns: Sequence[str], progress: Progress
) -> list[Row]:
    options = replace(
        papers.options, label_column=NO_COLUMN, topics_column=topics, topic_columns=tuple(columns)
    )
    records = list(replace(papers, options=options).records("unused", progress))
    if topics:
        return topic_cells.in_a_list(records, topics, papers.name)
    return topic_cells.in_columns(records, columns, papers.name)


def _names(rows: Sequence[Row], first: Sequence[str], source: str) -> list[str]:
    """Give each topic once, under its commonest spelling."""
    found = Counter(name for row in rows for name in row.stated)
    spelling: dict[str, str] = {}
    for name in [*first, *(name for name, _ in found.most_common())]:
        spelling.setdefault(topic_key(name), name)
    if len(spelling) > MOST_TOPICS:
        raise InputError(
            f"{source}: {len(spelling):,} topics, such as {some(list(found), 3)[:200]}, and the "
            f"most is {MOST_TOPICS}. Check that this is the column of topics."
        )
    leading = list(dict.fromkeys(spelling[topic_key(name)] for name in first))
    return [*leading, *sorted(set(spelling.values()).difference(leading), key=str.casefold)]


def _merged(
    rows: Sequence[Row], names: list[str]
) -> tuple[list[Record], list[str], NDArray[np.int8]]:
    """Make one row of a paper's copies. What one of them states beats what another implies."""
    places = {topic_key(name): place for place, name in enumerate(names)}
    groups = group_copies([fingerprints(row.record) for row in rows])
    firsts, paper_of = np.unique(groups, return_inverse=True)
    has, lacks, implied = np.zeros((3, len(firsts), len(names)), bool)
    records = [rows[first].record for first in firsts]
    for paper, row in zip(paper_of.tolist(), rows, strict=True):
        others = np.full(len(names), row.lacks_others)
        for name, label in row.stated.items():
            others[place := places[topic_key(name)]] = False
            if label is not None:
                (has if label else lacks)[paper, place] = True
        implied[paper] |= others
        fuller = row.record if row.record.abstract and not records[paper].abstract else None
        body = records[paper].body or row.record.body
        records[paper] = replace(fuller or records[paper], body=body)
    if conflicts := [records[paper].id for paper in np.flatnonzero((has & lacks).any(axis=1))]:
        log.warning(
            "Conflicting labels on %s, judged both in a topic and out of it: %s. "
            "They count as in it until you correct one.",
            count(len(conflicts), "paper"),
            some(conflicts, 10),
        )
    values = np.where(has, 1, np.where(lacks | implied, 0, NOT_JUDGED)).astype(np.int8)
    return [replace(record, label=None) for record in records], names, values
