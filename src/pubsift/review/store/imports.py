"""Each time that a file, a watch or a colleague's copy brought something, and its withdrawal."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import starmap

from pubsift.errors import UsageError
from pubsift.review.store.connection import Database, storable
from pubsift.review.store.settings import Settings

PROJECT = "project"  # the kind of a colleague's copy


@dataclass(frozen=True)
class Import:
    uid: str
    name: str
    kind: str  # papers, relevant, irrelevant, previous, watch or project
    added: str
    source: int | None = None
    changes: int = 0  # the times that it was withdrawn or put back
    via: int | None = None
    number: int = 0  # until it is stored

    @property
    def is_withdrawn(self) -> bool:
        return self.changes % 2 == 1


class Imports:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def all(self) -> list[Import]:
        statement = "SELECT uid, name, kind, added, source, changes, via, id FROM imports"
        return list(starmap(Import, self._database.rows(f"{statement} ORDER BY id")))

    def get(self, number: int) -> Import:
        if found := [one for one in self.all() if one.number == number]:
            return found[0]
        raise UsageError(f"{self._database.path}: there is no import {number}.")

    def sizes(self) -> tuple[Counter[int], Counter[int]]:
        """Count the records, and the labels and votes, that each import brought."""
        records = """SELECT coalesce(via, imports.id), count(DISTINCT records.id)
            FROM imports JOIN records USING (source) GROUP BY 1"""
        entries = """SELECT coalesce(brought.via, imports.id),
            count(DISTINCT action || ' ' || record) FROM judgements
            LEFT JOIN brought ON entry = judgements.uid LEFT JOIN imports ON imports.uid = action
            WHERE decision NOT IN ('skip', 'unread', 'undo') AND NOT remark GROUP BY 1"""
        rows = self._database.rows
        return Counter(dict(rows(records))), Counter(dict(rows(entries)))

    def add(self, one: Import) -> int:
        statement = """INSERT INTO imports (uid, name, kind, added, source, changes, via)
            VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id"""
        values = one.uid, storable(one.name), one.kind, one.added, one.source, one.changes, one.via
        return int(self._database.change(statement, *values)[0][0])

    def update(self, one: Import) -> None:
        statement = "UPDATE imports SET changes = ?, via = ? WHERE uid = ?"
        self._database.change(statement, one.changes, one.via, one.uid)
        self._settings.count_up("entries_revision")

    def note_brought(self, entries: Iterable[str], via: int) -> None:
        """Note the uids of the entries that came with a colleague's copy."""
        statement = "INSERT OR REPLACE INTO brought VALUES (?, ?)"
        if self._database.many(statement, ((uid, via) for uid in entries)):
            self._settings.count_up("entries_revision")

    def withdrawn_with_copies(self) -> set[str]:
        """Give the uids of the entries and imports that came with a copy which is withdrawn."""
        via = "via IN (SELECT id FROM withdrawn_imports)"
        statement = (
            f"SELECT entry FROM brought WHERE {via} UNION SELECT uid FROM imports WHERE {via}"
        )
        return set(self._database.column(statement))
