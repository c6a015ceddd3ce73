"""A project's topics. They change as the protocol does, so that copies merge them alike.

A topic's judgements are stored under its `question`, which no change of name touches. It is made
of the first name, so two copies that each add a topic of one name have added the same one.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from pubsift.errors import UsageError
from pubsift.formats.cleaning.values import clean, split_list
from pubsift.review.entries import TOPIC
from pubsift.review.store.connection import Database
from pubsift.review.store.protocols import Protocols
from pubsift.wording import not_among

_MOST_TOPICS, _LONGEST_NAME = 50, 200


@dataclass(frozen=True)
class Topic:
    question: str
    name: str = ""
    place: int = 0
    removed: bool = False


def tidy_topics(names: Iterable[str]) -> list[str]:
    """A semicolon divides topics, as it does in exported files."""
    distinct: dict[str, str] = {}
    for name in split_list(names if isinstance(names, str) else list(names)):
        if len(name) > _LONGEST_NAME:
            raise UsageError(f"A topic's name may have {_LONGEST_NAME} characters at most.")
        distinct.setdefault(name.casefold(), name)
    if len(distinct) > _MOST_TOPICS:
        raise UsageError(f"That is {len(distinct):,} topics, and a project takes {_MOST_TOPICS}.")
    return list(distinct.values())


class Topics:
    def __init__(self, database: Database, protocols: Protocols) -> None:
        self._database, self._protocols = database, protocols
        self.forget()

    def forget(self) -> None:
        self._judged, self._last = set[str](), 0

    def __iter__(self) -> Iterator[Topic]:
        return (topic for topic in self.with_removed() if not topic.removed)

    @property
    def names(self) -> list[str]:
        return [topic.name for topic in self]

    def with_removed(self) -> list[Topic]:
        """Where two copies gave one name to different topics, the second gets a number."""
        topics: dict[str, Topic] = {}
        for change in self._protocols.changes():
            for question, values in change.topics.items():
                topics[question] = replace(topics.get(question, Topic(question)), **values)
        named: dict[str, Topic] = {}
        for topic in sorted(topics.values(), key=lambda one: (one.removed, one.question)):
            if topic.name:  # else it came with a copy that is withdrawn
                name = next(name for name in _numbered(topic.name) if name.casefold() not in named)
                named[name.casefold()] = replace(topic, name=name)
        return sorted(named.values(), key=lambda one: (one.place, one.question))

    def judged(self) -> list[str]:
        """Give the question of every topic that has an entry, whatever has become of the topic."""
        with self._database.lock:
            if (last := self._database.value("SELECT max(id) FROM judgements") or 0) > self._last:
                statement = "SELECT DISTINCT question FROM judgements WHERE id > ?"
                found = self._database.column(statement, self._last)
                self._judged |= {question for question in found if question.startswith(TOPIC)}
                self._last = last
            return sorted(self._judged)

    def find(self, name: str) -> Topic:
        """Give the topic of this name. Its question finds it too, even once it is removed."""
        wanted = clean(name).casefold()
        for topic in self.with_removed():
            if name == topic.question or (wanted == topic.name.casefold() and not topic.removed):
                return topic
        if not self.names:
            raise UsageError(
                f"{self._database.path.name} has no topics, so none named {name!r}. Add them under "
                "Set-up, or with 'pubsift topics'."
            )
        raise UsageError(not_among(name, "topic of this project", self.names))

    def set(self, reviewer: str, names: Iterable[str]) -> None:
        """Make these the topics. One that was removed comes back with its judgements."""
        with self._database.writing():
            old = {topic.name.casefold(): topic for topic in self.with_removed()}
            new = {topic.question: replace(topic, removed=True) for topic in old.values()}
            for place, name in enumerate(tidy_topics(names)):
                if known := old.get(name.casefold()):
                    question = known.question
                else:
                    question = next(q for q in _numbered(TOPIC + name.casefold()) if q not in new)
                new[question] = Topic(question, name, place)
            self._amend(reviewer, new.values())

    def change(
        self,
        reviewer: str,
        add: Iterable[str] = (),
        remove: Iterable[str] = (),
        rename: Mapping[str, str] | None = None,
    ) -> None:
        """Make all these changes, or none."""
        if not (add or remove or rename):
            return
        with self._database.writing():
            for old, new in (rename or {}).items():
                self._rename(reviewer, old, new)
            self._amend(reviewer, [replace(self.find(name), removed=True) for name in remove])
            if add:
                self.set(reviewer, [*self.names, *tidy_topics(add)])

    def _rename(self, reviewer: str, old: str, new: str) -> None:
        if len(names := tidy_topics(new)) != 1:
            raise UsageError("Give the topic one new name, with no semicolon in it.")
        topic = self.find(old)
        for other in self.with_removed():
            if other != topic and other.name.casefold() == names[0].casefold():
                kind = "A removed topic" if other.removed else "Another topic"
                raise UsageError(
                    f"{kind} is named {other.name!r}, and keeps its own judgements. "
                    "Choose another name."
                )
        self._amend(reviewer, [replace(topic, name=names[0])])

    def _amend(self, reviewer: str, topics: Iterable[Topic]) -> None:
        old = {topic.question: asdict(topic) for topic in self.with_removed()}
        changes: dict[str, dict[str, Any]] = {}
        for topic in topics:
            before = old.get(topic.question, {"question": topic.question})
            if values := {n: v for n, v in asdict(topic).items() if v != before.get(n)}:
                changes[topic.question] = values
        self._protocols.amend(reviewer, {}, topics=changes)


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in itertools.count(2))
