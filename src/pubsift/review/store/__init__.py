"""A project's file. All SQL is in this folder, a module for each group of tables."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from pubsift.errors import UsageError
from pubsift.review.entries import ABSTRACT, IMPORT, STAGES, Entry, is_topic
from pubsift.review.store.answers import Answers
from pubsift.review.store.authors import Authors
from pubsift.review.store.connection import Database
from pubsift.review.store.documents import Documents
from pubsift.review.store.duplicates import Duplicates
from pubsift.review.store.imports import Imports
from pubsift.review.store.judgements import Judgements
from pubsift.review.store.papers import Papers
from pubsift.review.store.protocols import Protocols
from pubsift.review.store.scores import Scores
from pubsift.review.store.settings import Settings
from pubsift.review.store.sources import Sources
from pubsift.review.store.topics import Topics
from pubsift.review.store.watches import Watches
from pubsift.wording import not_among


class Store:
    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path
        self._database = database = Database(path, create)
        self.settings = Settings(database)
        self.authors = Authors(database, self.settings)
        self.sources = Sources(database)
        self.imports = Imports(database, self.settings)
        self.papers = Papers(database, self.settings)
        self.duplicates = Duplicates(database, self.papers)
        self.scores = Scores(database, self.settings)
        self.documents = Documents(database)
        self.watches = Watches(database)
        self.protocols = Protocols(database, self.settings)
        self.answers = Answers(database, self.settings, self.protocols)
        self.topics = Topics(database, self.protocols)
        self._judgements: dict[str, Judgements] = {}

    def close(self) -> None:
        self._database.close()

    @property
    def judgements(self) -> Judgements:
        """The judgements of titles and abstracts, up to date."""
        return self.judgements_at(ABSTRACT)

    def judgements_at(self, stage: str) -> Judgements:
        """`stage` may be a topic's question."""
        if stage not in STAGES and not is_topic(stage):
            raise UsageError(not_among(stage, "stage", STAGES))
        with self.reading():
            if stage not in self._judgements:
                parts = self._database, self.papers, self.authors, self.protocols
                self._judgements[stage] = Judgements(*parts, stage)
            return self._judgements[stage].refresh()

    @property
    def questions(self) -> list[str]:
        """The stages, and each topic that has an entry."""
        return [*STAGES, *self.topics.judged()]

    @property
    def is_old(self) -> bool:
        """Would a write migrate the file?"""
        return self._database.is_old

    def entries(self, withdrawn: bool = False) -> list[Entry]:
        """Give those of every question, the oldest first."""
        with self.reading():
            known = {
                entry.uid: entry
                for stage in map(self.judgements_at, self.questions)
                for entry in (stage.by_uid.values() if withdrawn else stage.entries)
            }
            return [known[uid] for uid in self.judgements.uids() if uid in known]

    def holding(self) -> list[Entry]:
        """Of those, give the ones that are not undone."""
        with self.reading():
            stages = {stage: self.judgements_at(stage) for stage in self.questions}
            return [entry for entry in self.entries() if stages[entry.stage].holds(entry)]

    @property
    def reviewers(self) -> list[str]:
        each = map(self.judgements_at, self.questions)
        return sorted({name for judgements in each for name in judgements.reviewers})

    @property
    def topic(self) -> str:
        """The text from which the order starts."""
        protocol = self.protocols.current
        parts = self.settings.get("topic", ""), protocol.question, *protocol.include
        return " ".join(filter(None, parts))

    def reviewer(self, name: str | None) -> str:
        """Give a name as the project spells it. With none, it is whoever started the project."""
        return self.authors.spelling(name)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All that is stored within this reaches the disk together, or none of it does."""
        with self._database.lock:
            try:
                with self._database.writing():
                    yield
            except BaseException:  # memory may have read what was rolled back
                self.papers.forget()
                self.topics.forget()
                for judgements in self._judgements.values():
                    judgements.forget()
                raise

    def reading(self) -> AbstractContextManager[object]:
        """No other thread of this program writes within this."""
        return self._database.lock

    def snapshot(self) -> AbstractContextManager[None]:
        """No other program writes within this, either."""
        return self._database.snapshot()

    def regroup(self) -> None:
        """Work out the papers from the links and the imports. What a reviewer judged stays."""
        with self.writing():
            if hidden := self.sources.withdrawn_records():
                hidden -= {entry.record for entry in self.holding() if entry.chosen != IMPORT}
            self.duplicates.regroup(hidden)
