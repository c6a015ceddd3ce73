"""Saved PubMed queries, and how far each PMID that they found has got."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import starmap

from pubsift.review.store.connection import Database

NEW, ABSTRACT = "new", "abstract"


@dataclass(frozen=True)
class Watch:
    query: str
    since: str
    recall: float
    succeeded: str | None


@dataclass(frozen=True)
class Found:
    """A PMID that a query found. `kind` is what the next digest has to tell of it."""

    pmid: str
    record: int  # 0 until PubMed has given it
    query: str
    kind: str


_FOUND = "SELECT pmid, coalesce(record, 0), query, news FROM watched"


class Watches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Watch]:
        statement = "SELECT query, since, recall, succeeded FROM watches ORDER BY rowid"
        return list(starmap(Watch, self._database.rows(statement)))

    def save(self, query: str, since: date | None, recall: float | None) -> Watch:
        change = self._database.change
        with self._database.writing():
            today = str(date.today())
            statement = "INSERT OR IGNORE INTO watches (query, since, recall) VALUES (?, ?, 0.95)"
            change(statement, query, today)
            if since:
                statement = "UPDATE watches SET since = ?1, succeeded = NULL WHERE query = ?2"
                change(f"{statement} AND since != ?1", str(since), query)
            change("UPDATE watches SET recall = coalesce(?, recall) WHERE query = ?", recall, query)
        return next(watch for watch in self.all() if watch.query == query)

    def remove(self, query: str) -> bool:
        return bool(self._database.change("DELETE FROM watches WHERE query = ? RETURNING 1", query))

    def note_search(self, watch: Watch, pmids: Iterable[str], day: date) -> None:
        with self._database.writing():
            self._database.many(
                "INSERT OR IGNORE INTO watched (pmid, query, found) VALUES (?, ?, ?)",
                ((pmid, watch.query, str(day)) for pmid in pmids),
            )
            statement = "UPDATE watches SET succeeded = ? WHERE query = ? AND since = ?"
            self._database.change(statement, str(day), watch.query, watch.since)

    def wanted(self, since: date) -> list[Found]:
        """Give the PMIDs whose record, or whose abstract, is still to be fetched."""
        rows = self._database.rows(f"{_FOUND} WHERE wanted AND found >= ?", str(since))
        return list(starmap(Found, rows))

    def note_record(self, pmid: str, record: int, has_abstract: bool, is_new: bool) -> None:
        self._database.change(
            "UPDATE watched SET record = ?, wanted = ?, news = ? WHERE pmid = ? AND record IS NULL",
            *(record, not has_abstract, NEW if is_new else "", pmid),
        )

    def note_abstract(self, pmid: str) -> None:
        statement = "UPDATE watched SET wanted = 0, news = iif(news = '', ?, news) WHERE pmid = ?"
        self._database.change(statement, ABSTRACT, pmid)

    def untold(self) -> list[Found]:
        return list(
            starmap(
                Found, self._database.rows(f"{_FOUND} WHERE news != '' AND record NOT IN hidden")
            )
        )

    def note_told(self, news: Iterable[Found]) -> None:
        self._database.many(
            "UPDATE watched SET news = '' WHERE pmid = ? AND news = ?",
            ((item.pmid, item.kind) for item in news),
        )
