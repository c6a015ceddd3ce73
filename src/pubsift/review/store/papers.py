"""A project's papers. Each record is kept as it came, and a paper is a group of them.

A paper's number is that of the record at the head of its group.
"""

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pubsift.duplicates.merging import merge
from pubsift.errors import ProjectError, UsageError
from pubsift.record import Record
from pubsift.review.store.connection import Database, storable
from pubsift.review.store.settings import Settings

_CHUNK = 250
_COPIES = "SELECT paper, name, data FROM records JOIN sources ON sources.id = source"
# The doubts that are still between two papers, each pair of papers once.
_DOUBTS = """FROM doubts JOIN records one ON one.id = a JOIN records other ON other.id = b
    WHERE one.paper != other.paper
    GROUP BY min(one.paper, other.paper), max(one.paper, other.paper) HAVING max(apart) = ?"""


@dataclass(frozen=True)
class Pair:
    """Two papers that may be one, or a record (`b`) and the one that it was merged into."""

    a: int
    b: int
    why: str


def packed(record: Record) -> str:
    values = {name: value for name, value in vars(record).items() if value or value == 0}
    return storable(json.dumps(values, ensure_ascii=False, default=str))


def searchable(record: Record) -> str:
    parts = [record.id, record.pmid, record.doi, record.title, record.abstract, record.journal]
    parts += [str(record.year or ""), *record.authors, *record.keywords, *record.mesh]
    return storable(" ".join(filter(None, parts)))


class Papers:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._absent = -1, frozenset[int]()

    def __len__(self) -> int:
        with self._database.lock:
            return self.records - len(self.absent())

    @property
    def revision(self) -> int:
        """It rises whenever papers are added, merged, split or filled in."""
        return int(self._settings.get("revision", 0))

    def changed(self) -> None:
        self._settings.count_up("revision")

    @property
    def records(self) -> int:
        """Records are numbered from 1, and none is ever removed."""
        return int(self._database.value("SELECT coalesce(max(id), 0) FROM records"))

    def merged(self) -> dict[int, int]:
        """Give the paper of each record that does not head its own."""
        return dict(self._database.rows("SELECT id, paper FROM records WHERE parent IS NOT NULL"))

    def absent(self) -> frozenset[int]:
        """Give the records' numbers that are no paper's."""
        with self._database.lock:
            if self._absent[0] != (revision := self.revision):
                self._absent = revision, frozenset(self.merged())
            return self._absent[1]

    def merged_identities(self) -> list[tuple[str, int]]:
        """Give the identity and the paper of each record that shares its paper with others."""
        return self._database.rows(
            "SELECT identity, paper FROM records "
            "WHERE paper IN (SELECT paper FROM records WHERE parent IS NOT NULL)"
        )

    def add(self, source: int, records: Sequence[tuple[tuple[Any, ...], Record]]) -> None:
        """Each record comes with its number, identity, paper, parent and why it was merged."""
        self._database.many(
            "INSERT INTO records (id, identity, paper, parent, why, source, data) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((*row, source, packed(record)) for row, record in records),
        )
        self._database.many(
            "INSERT INTO search (rowid, text) VALUES (?, ?)",
            ((row[0], searchable(record)) for row, record in records),
        )

    def add_doubts(self, doubts: Sequence[tuple[int, int, str]]) -> None:
        self._database.many("INSERT OR IGNORE INTO doubts VALUES (?, ?, ?, 0)", doubts)

    def paper_of(self, record: int) -> int:
        paper = 0 < record < 2**63 and self._database.value(
            "SELECT paper FROM records WHERE id = ?", record
        )
        if not paper:
            raise UsageError(f"{self._database.path}: there is no paper {record}.")
        return int(paper)

    def paper(self, number: int) -> Record:
        rows = self._database.rows(
            f"{_COPIES} WHERE paper = ? ORDER BY records.id", self.paper_of(number)
        )
        return self._merged(rows)

    def copy(self, record: int) -> tuple[str, Record]:
        """Give one record as it came, with the name of its source."""
        ((_, name, data),) = self._database.rows(f"{_COPIES} WHERE records.id = ?", record)
        return name, self.unpacked(data)

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        statement = f"{_COPIES} WHERE paper BETWEEN ? AND ? ORDER BY paper, records.id"
        for first in range(1, self.records + 1, _CHUNK):
            rows = self._database.rows(statement, first, first + _CHUNK - 1)
            for number, copies in itertools.groupby(rows, lambda row: row[0]):
                yield number, self._merged(list(copies))

    def search(self, text: str) -> set[int]:
        """Find the papers with all these words, or their beginnings, and all quoted phrases."""
        parts = re.findall(r'"([^"]*)"|([^\s"]+)', storable(text).replace("\0", " "))
        terms = [f'"{phrase}"' if phrase else f'"{word}"*' for phrase, word in parts[:50]]
        if not (query := " ".join(term for term in terms if re.search(r"[^\W_]", term))):
            return set()
        rows = self._database.rows("SELECT rowid FROM search WHERE search MATCH ?", query)
        merged = self.merged()
        return {merged.get(record, record) for (record,) in rows}

    def fill_in(self, number: int, record: Record) -> None:
        """Put a fuller version in place of a record."""
        with self._database.writing():
            old = searchable(self.copy(number)[1])
            index = "INSERT INTO search (search, rowid, text) VALUES (?, ?, ?)"
            self._database.many(
                index, [("delete", number, old), (None, number, searchable(record))]
            )
            self._database.rows("UPDATE records SET data = ? WHERE id = ?", packed(record), number)
            self._database.rows("DELETE FROM model_scores WHERE record = ?", self.paper_of(number))
            self.changed()

    def doubts(self, apart: bool = False) -> list[Pair]:
        statement = f"SELECT one.paper, other.paper, doubts.why {_DOUBTS}"
        return list(itertools.starmap(Pair, self._database.rows(statement, apart)))

    def merges(self) -> list[Pair]:
        rows = self._database.rows(
            "SELECT parent, id, why FROM records WHERE parent IS NOT NULL ORDER BY id"
        )
        return list(itertools.starmap(Pair, rows))

    def join(self, a: int, b: int, why: str) -> None:
        with self._database.writing():
            head, other = sorted(map(self.paper_of, (a, b)))
            if head != other:
                change = self._database.rows
                change("UPDATE records SET parent = ?, why = ? WHERE id = ?", head, why, other)
                change("UPDATE records SET paper = ? WHERE paper = ?", head, other)
                self.changed()

    def keep_apart(self, a: int, b: int) -> None:
        """Say that two records are two papers, undoing the merge if `b` was merged into `a`."""
        with self._database.writing():
            change, paper, _ = self._database.rows, self.paper_of(b), self.paper_of(a)
            for (why,) in change("SELECT why FROM records WHERE id = ? AND parent = ?", b, a):
                branch = {b}
                links = "SELECT id, parent FROM records WHERE paper = ? ORDER BY id"
                for record, parent in change(links, paper):  # a parent comes before its children
                    if parent in branch:
                        branch.add(record)
                moves = [(b, record) for record in branch]
                self._database.many("UPDATE records SET paper = ? WHERE id = ?", moves)
                change("UPDATE records SET parent = NULL, why = '' WHERE id = ?", b)
                change("INSERT OR IGNORE INTO doubts VALUES (?, ?, ?, 0)", a, b, why)
                self.changed()
            change(
                "INSERT INTO doubts VALUES (?, ?, '', 1) ON CONFLICT DO UPDATE SET apart = 1", a, b
            )

    def unpacked(self, data: str) -> Record:
        try:
            return Record(**json.loads(data))
        except (ValueError, TypeError):
            raise ProjectError(
                f"{self._database.path}: a record in it is damaged. Take a copy from a backup."
            ) from None

    def _merged(self, rows: Sequence[Any]) -> Record:
        paper = merge([self.unpacked(data) for *_, data in rows], [name for _, name, _ in rows])
        paper.label = None  # the judgements say what it is
        paper.extra.pop("label_conflict", None)
        return paper
