"""The judgements that an audit rests on: those of its sheet, and those that the papers carry."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pubsift.api.papers import Input
from pubsift.api.topic_columns import TOPICS_COLUMN, AlreadyRead, lists_topics, topic_cell
from pubsift.api.topics import TopicLabels
from pubsift.errors import InputError, OutputError, PubsiftError, UsageError
from pubsift.formats.cleaning.values import clean, parse_label
from pubsift.formats.output import check_writable
from pubsift.models.shared.base import Mask
from pubsift.record import Record
from pubsift.triage.audit.sample import Pile, Stamp, stamp_of, the_stamp
from pubsift.triage.predictions import Judged
from pubsift.triage.training.topic_set import NOT_JUDGED
from pubsift.wording import count, some

log = logging.getLogger(__name__)

_FORMATS = ("xlsx", "csv", "tsv", "jsonl", "ris")


def check_sheet(path: Path, inputs: Sequence[Path]) -> None:
    """Drawing again may replace a sheet only while nobody has written in it."""
    if path.suffix[1:].lower() not in _FORMATS:
        raise UsageError(f"{path}: a sheet's name must end in one of: .{', .'.join(_FORMATS)}.")
    check_writable(path, inputs)
    if path.is_file() and path.stat().st_size and not _is_blank_sheet(path):
        raise OutputError(
            f"{path}: this file may hold judgements. To read them, give it to --judged; to draw "
            "again, choose another name."
        )


def _is_blank_sheet(path: Path) -> bool:
    try:
        rows = list(Input.of(path).records("needed", fetch=False))
    except PubsiftError:
        return False
    return all(row.label is None and len(row.extra) == 1 and stamp_of(row) for row in rows)


@dataclass(frozen=True)
class Question:
    """What the papers are judged for: one thing, one topic of a model's, or all of them."""

    topics: Sequence[str]
    is_single: bool  # so a paper's `label` can answer it

    def answers(
        self, records: Sequence[Record], source: str, with_label: bool
    ) -> Iterator[tuple[Record, Judged]]:
        """Give records with their labels. An empty list of topics may be an unread paper's."""
        for record in records:
            row = [self._label(record, topic, source) for topic in self.topics] or [None]
            if self.is_single and row[0] is None and with_label:
                row = [record.label]
            elif stamp_of(record) and record.label == int(1 in row):  # the row is finished
                row = [label or 0 for label in row]
            yield record, np.array([NOT_JUDGED if v is None else v for v in row], np.int8)
        if self.topics and (listing := list(filter(lists_topics, records))):
            papers = AlreadyRead(list(listing), source=source)
            listed = TopicLabels.read(papers, topics=TOPICS_COLUMN, known=self.topics)
            if not self.is_single and (others := listed.names[len(self.topics) :]):
                log.warning("%s: the model has no such topic as: %s.", source, some(others))
            yield from zip(listed.records, listed.values[:, : len(self.topics)], strict=True)

    def _label(self, record: Record, topic: str, source: str) -> int | None:
        cell = topic_cell(record, topic, self.topics)
        try:
            return None if cell is None else parse_label(cell)
        except ValueError:
            raise InputError(
                f"{source}: paper {record.id}: {clean(cell)[:40]!r} is not a label for {topic!r}. "
                "Use 1 or 0, or leave it empty if the paper is not judged for that topic."
            ) from None


def labels_in_pile(pile: Pile, kept: Mask, answers: Iterator[tuple[Record, Judged]]) -> Judged:
    """Give [papers, topics] labels. A skipped paper's 0 is left out: it may only mean unread."""
    says = _Votes.of(pile, kept, answers)
    return np.select([says.yes, says.no & kept], [1, 0], NOT_JUDGED).astype(np.int8)


@dataclass(frozen=True)
class Sheets:
    records: list[Record]
    name: str
    stamp: Stamp

    @classmethod
    def read(cls, judged: Input, label_column: str | None) -> "Sheets":
        """`label_column` may be meant for the audited papers, so a file need not have it."""
        records: list[Record] = []
        if label_column:
            for item in judged.items:
                own = Input([item], judged.options)
                named = list(own.reading(label_column=label_column).records("unused", fetch=False))
                has_it = any(record.label is not None for record in named)
                records += named if has_it else own.records("needed", fetch=False)
        else:
            records += judged.records("needed", fetch=False)
        return cls(records, judged.name, the_stamp(records, judged.name))

    def over(
        self, known: Judged, pile: Pile, kept: Mask, drawn: Mask, question: Question
    ) -> Judged:
        """Add our labels to the pile's. A skipped paper that either calls relevant is a miss."""
        says = _Votes.of(pile, kept, question.answers(self.records, self.name, True))
        if not (says.yes | says.no)[drawn].any():
            raise InputError(
                f"{self.name}: none of the drawn papers is judged. Put 1 or 0 under 'label' in "
                "every row, and save the file."
            )

        def ids(papers: Mask) -> list[str]:
            return [pile.records[place].id for place in np.flatnonzero(papers.any(axis=1))]

        missed = ~kept & (says.yes | (known == 1))
        remarks = [
            (says.strangers, "Left out %s, not among the audited ones: %s."),
            (ids(drawn & ~says.has_row), "The sheet has lost %s, which count as not judged: %s."),
            (
                ids(says.no & (says.yes | missed)),
                "Conflicting labels on %s, counted against the model until you correct one: %s.",
            ),
            (
                ids(~kept & says.no & ~drawn.any(axis=1, keepdims=True)),
                "Left out %s, skipped and judged irrelevant but not in the random sample: %s.",
            ),
        ]
        for papers, text in remarks:
            if papers:
                log.warning(text, count(len(papers), "paper"), some(papers))
        return np.select([missed, says.no, says.yes], [1, 0, 1], known).astype(np.int8)


@dataclass(frozen=True)
class _Votes:
    yes: Mask  # [papers, topics]
    no: Mask
    has_row: Mask
    strangers: list[str]

    @classmethod
    def of(cls, pile: Pile, kept: Mask, answers: Iterator[tuple[Record, Judged]]) -> "_Votes":
        yes, no, has_row = np.zeros((3, *kept.shape), bool)
        strangers: dict[str, None] = {}
        for record, row in answers:
            if (place := pile.find(record, by_id=bool(stamp_of(record)))) is None:
                strangers[record.id] = None
            else:
                yes[place] |= row == 1
                no[place] |= row == 0
                has_row[place] = True
        return cls(yes, no, has_row, list(strangers))
