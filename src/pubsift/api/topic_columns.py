"""Finds where papers hold their topics, when the caller has not said."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pubsift.api.papers import Input
from pubsift.formats.cleaning.columns import plain
from pubsift.formats.cleaning.fields import is_spelling
from pubsift.record import Record

TOPICS_COLUMN = "topics"


@dataclass(frozen=True)
class AlreadyRead(Input):
    """Records that keep their files' name in messages. A pipe can't be read a second time."""

    source: str = ""

    @property
    def name(self) -> str:
        return self.source


def lists_topics(record: Record) -> bool:
    return any(
        is_spelling(name, TOPICS_COLUMN) or plain(name) == "topicsjudged" for name in record.extra
    )


def topic_columns(records: Sequence[Record], topics: Sequence[str]) -> list[str]:
    """Give the topics that have a column of their own."""
    columns = {name for record in records for name in record.extra}
    return [topic for topic in topics if any(is_spelling(name, topic) for name in columns)]


def topic_cell(record: Record, topic: str, topics: Sequence[str]) -> Any:
    """A topic with a field's name, such as "language", is written as "language_2"."""
    if topic in record.extra:
        return record.extra[topic]
    others = ((name, cell) for name, cell in record.extra.items() if name not in topics)
    return next(
        (cell for name, cell in others if is_spelling(name.removesuffix("_2"), topic)), None
    )
