"""Saved queries, how far each paper that they found has got, and which run told of it."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import date
from itertools import starmap

from pubsift.review.store.connection import Database

PUBMED, EUROPE_PMC = "pubmed", "europepmc"
NEW, PUBLISHED, ABSTRACT = "new", "published", "abstract"  # the kinds of news


@dataclass(frozen=True)
class Watch:
    query: str
    since: str
    recall: float = 0.95
    succeeded: str | None = None
    source: str = PUBMED
    rules: str = ""  # the text of a file of rules


@dataclass(frozen=True)
class Wanted:
    """A paper whose record, or whose abstract, is still to be fetched."""

    id: str  # its PMID, or else Europe PMC's id
    record: int  # 0 until it has been fetched
    query: str


@dataclass(frozen=True)
class News:
    """What a run has to tell of a paper."""

    id: str
    paper: int
    kind: str
    preprint: str  # the id of the preprint that it was published from


_WITH_PAPER = "JOIN records ON records.id = record"


class Watches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Watch]:
        statement = "SELECT query, since, recall, succeeded, source, rules FROM watches"
        return list(starmap(Watch, self._database.rows(f"{statement} ORDER BY rowid")))

    def save(self, watch: Watch) -> None:
        self._database.change(
            """INSERT INTO watches (query, since, recall, succeeded, source, rules)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (query, source)
            DO UPDATE SET since = ?2, recall = ?3, succeeded = ?4, rules = ?6""",
            *astuple(watch),
        )

    def remove(self, watch: Watch) -> None:
        statement = "DELETE FROM watches WHERE query = ? AND source = ?"
        self._database.change(statement, watch.query, watch.source)

    def note_hits(self, watch: Watch, ids: Iterable[str], day: date) -> None:
        ids = list(ids)
        with self._database.writing():
            self._database.many(
                "INSERT OR IGNORE INTO watched (pmid, query, found) VALUES (?, ?, ?)",
                ((id, watch.query, str(day)) for id in ids),
            )
            self._database.many(
                "INSERT OR IGNORE INTO watch_hits VALUES (?, ?, ?)",
                ((id, watch.query, watch.source) for id in ids),
            )

    def note_success(self, watch: Watch, day: date) -> None:
        statement = "UPDATE watches SET succeeded = ? WHERE query = ? AND source = ? AND since = ?"
        self._database.change(statement, str(day), watch.query, watch.source, watch.since)

    def wanted(self, source: str, since: date) -> list[Wanted]:
        """Each comes with the first query that found it in this source."""
        statement = """SELECT pmid, coalesce(record, 0), hits.query, min(hits.rowid)
            FROM watched JOIN watch_hits hits USING (pmid)
            WHERE wanted AND source = ? AND found >= ? GROUP BY pmid ORDER BY 4"""
        return [Wanted(*row[:3]) for row in self._database.rows(statement, source, str(since))]

    def note_record(
        self, id: str, record: int, has_abstract: bool, kind: str = "", preprint: str = ""
    ) -> None:
        self._database.change(
            """UPDATE watched SET record = ?, wanted = ?, news = ?, preprint = ?
            WHERE pmid = ? AND record IS NULL""",
            *(record, not has_abstract, kind, preprint, id),
        )

    def note_abstract(self, id: str) -> None:
        statement = "UPDATE watched SET wanted = 0, news = iif(news = '', ?, news) WHERE pmid = ?"
        self._database.change(statement, ABSTRACT, id)

    def untold(self) -> list[News]:
        statement = f"""SELECT pmid, paper, news, preprint FROM watched {_WITH_PAPER}
            WHERE news != '' AND record NOT IN hidden ORDER BY watched.rowid"""
        return list(starmap(News, self._database.rows(statement)))

    def told_in(self, run: int) -> list[News]:
        statement = f"""SELECT pmid, paper, watch_runs.news, preprint
            FROM watch_runs JOIN watched USING (pmid) {_WITH_PAPER}
            WHERE run = ? AND record NOT IN hidden ORDER BY watched.rowid"""
        return list(starmap(News, self._database.rows(statement, run)))

    def runs(self) -> list[int]:
        """Give the runs whose papers are on record. Format 1 kept none."""
        return self._database.column("SELECT DISTINCT run FROM watch_runs ORDER BY run")

    def note_told(self, news: Iterable[News], run: int) -> None:
        rows = [(item.id, item.kind) for item in news]
        with self._database.writing():
            self._database.many("UPDATE watched SET news = '' WHERE pmid = ? AND news = ?", rows)
            statement = "INSERT INTO watch_runs VALUES (?, ?, ?)"
            self._database.many(statement, ((run, *row) for row in rows))

    def finders(self, papers: Iterable[int]) -> dict[int, list[Watch]]:
        """Give each paper's watches. If they are all gone, one with the defaults stands in."""
        statement = f"""SELECT paper, hits.query, hits.source
            FROM watch_hits hits JOIN watched USING (pmid) {_WITH_PAPER}
            WHERE paper IN (SELECT value FROM json_each(?))
            GROUP BY 1, 2, 3 ORDER BY min(hits.rowid)"""
        saved = {(watch.query, watch.source): watch for watch in self.all()}
        finders: dict[int, list[Watch]] = defaultdict(list)
        gone: dict[int, list[Watch]] = {}
        for paper, query, source in self._database.rows(statement, json.dumps(list(papers))):
            if watch := saved.get((query, source)):
                finders[paper].append(watch)
            else:
                gone.setdefault(paper, [Watch(query, since="", source=source)])
        return gone | finders
