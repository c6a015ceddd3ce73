"""A project's papers. Each record is kept as it came, and a paper is a group of them.

A paper's number is that of the record at the head of its group. A withdrawn import's records are
hidden: they keep their groups, and are part of no paper that is shown.
"""

import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pubsift.duplicates.merging import merge
from pubsift.errors import ProjectError, UsageError
from pubsift.record import Record
from pubsift.review.stopping import is_unsure
from pubsift.review.store.connection import Database, storable
from pubsift.review.store.settings import Settings

_CHUNK = 250


@dataclass(frozen=True, slots=True)
class Stored:
    """One record as it came."""

    number: int
    paper: int
    identity: str
    source: str  # its name
    is_hidden: bool
    record: Record


def as_paper(group: Sequence[Stored]) -> Record:
    shown = [one for one in group if not one.is_hidden] or group
    paper = merge([one.record for one in shown], [one.source for one in shown])
    paper.label = None  # the judgements say what it is
    paper.extra.pop("label_conflict", None)
    return paper


class Papers:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self.forget()

    def forget(self) -> None:
        self._absent = self._unsure = -1, frozenset[int]()

    def __len__(self) -> int:
        with self._database.lock:
            return self.records - len(self.absent())

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        for group in self.groups():
            if not all(one.is_hidden for one in group):
                yield group[0].paper, as_paper(group)

    @property
    def revision(self) -> int:
        """It rises whenever papers are added, withdrawn, merged, parted or filled in."""
        return int(self._settings.get("revision", 0))

    def changed(self, papers: Iterable[int] = ()) -> None:
        """Raise the revision, and drop what machines said of these papers, whose text is new."""
        numbers = list(zip(papers))
        for table in ("scores", "vectors", "unsure"):
            self._database.many(f"DELETE FROM {table} WHERE record = ?", numbers)
        self._settings.count_up("revision")

    @property
    def records(self) -> int:
        """Records are numbered from 1, and none is ever removed."""
        return int(self._database.value("SELECT coalesce(max(id), 0) FROM records"))

    def merged(self) -> dict[int, int]:
        """Give the paper of each record that does not head its own."""
        return dict(self._database.rows("SELECT id, paper FROM records WHERE parent IS NOT NULL"))

    def hidden(self) -> set[int]:
        return set(self._database.column("SELECT record FROM hidden"))

    def absent(self) -> frozenset[int]:
        """Give the records' numbers that are no paper's."""
        with self._database.lock:
            if self._absent[0] != (revision := self.revision):
                self._absent = revision, frozenset(self.merged()) | self.hidden()
            return self._absent[1]

    def paper_of(self, record: int) -> int:
        paper = 0 < record < 2**63 and self._database.value(
            "SELECT paper FROM records WHERE id = ?", record
        )
        if not paper:
            raise UsageError(f"{self._database.path}: there is no paper {record}.")
        return int(paper)

    def papers_of(self, records: Sequence[int]) -> list[int]:
        """Give their papers in the same order, each once, and none that is withdrawn."""
        statement = """SELECT paper FROM json_each(?) JOIN records ON records.id = value
            WHERE paper NOT IN hidden ORDER BY key"""
        return list(dict.fromkeys(self._database.column(statement, json.dumps(records))))

    def paper(self, number: int) -> Record:
        with self._database.lock:
            return as_paper(self._select("paper = ?", self.paper_of(number)))

    def shown(self, paper: int) -> int:
        """Give the record whose abstract, or else whose title, a reader of this paper sees."""
        group = self._select("paper = ? AND records.id NOT IN hidden", paper)
        if len(group) < 2:
            return paper
        whole, names = as_paper(group), ("abstract", "title", "id")
        return min(
            group, key=lambda one: [getattr(one.record, n) != getattr(whole, n) for n in names]
        ).number

    def record(self, number: int) -> Stored:
        return self._select("records.id = ?", number)[0]

    def of_source(self, source: int) -> list[Stored]:
        return sorted(self._select("source = ?", source), key=lambda one: one.number)

    def retracted(self, papers: Sequence[int]) -> list[int]:
        """Of these papers, give those that any of their records calls retracted."""
        statement = """SELECT DISTINCT paper FROM records WHERE json_extract(data, '$.retracted')
            AND paper IN (SELECT value FROM json_each(?)) AND id NOT IN hidden ORDER BY paper"""
        return self._database.column(statement, json.dumps(papers))

    def groups(self) -> Iterator[list[Stored]]:
        """Give each paper's records, the hidden ones too."""
        for first in range(1, self.records + 1, _CHUNK):
            chunk = self._select("paper BETWEEN ? AND ?", first, first + _CHUNK - 1)
            for _, group in itertools.groupby(chunk, lambda one: one.paper):
                yield list(group)

    def matching(self, text: str, is_whole: bool) -> set[int]:
        """Find the records with these words in a row. The last may go on, unless `is_whole`."""
        words = re.sub('["\0]', " ", storable(text))
        query = f'"{words}"' if is_whole else f'"{words}"*'
        statement = "SELECT rowid FROM search WHERE search MATCH ? AND rowid NOT IN hidden"
        return set(self._database.column(statement, query))

    def add(self, source: int, records: Sequence[tuple[int, str, Record]]) -> None:
        """Each comes with its number and its identity, and is a paper until it is linked."""
        self._database.many(
            "INSERT INTO records (id, paper, why, identity, source, data) "
            "VALUES (?1, ?1, '', ?2, ?3, ?4)",
            ((number, identity, source, _packed(record)) for number, identity, record in records),
        )
        self._database.many(
            "INSERT INTO search (rowid, text) VALUES (?, ?)",
            ((number, _searchable(record)) for number, _, record in records),
        )
        self._database.many(
            "INSERT INTO unsure VALUES (?, ?)",
            ((number, is_unsure(record)) for number, _, record in records),
        )
        self.changed()

    def fill_in(self, number: int, record: Record) -> None:
        """Put a fuller version in place of a record."""
        with self._database.writing():
            old = self.record(number)
            self._database.many(
                "INSERT INTO search (search, rowid, text) VALUES (?, ?, ?)",
                [("delete", number, _searchable(old.record)), (None, number, _searchable(record))],
            )
            statement = "UPDATE records SET data = ? WHERE id = ?"
            self._database.change(statement, _packed(record), number)
            self.changed([old.paper])

    def unsure(self) -> frozenset[int]:
        """Give the papers that have no abstract in English, which makes them hard to rank.

        `add` notes it of each record. Only for papers that have changed since is the text read.
        """
        if self._unsure[0] != (revision := self.revision):
            noted = self._database.column("SELECT record FROM unsure WHERE is_unsure")
            others = self._database.column(
                "SELECT DISTINCT paper FROM records WHERE paper NOT IN (SELECT record FROM unsure)"
            )
            found = frozenset([*noted, *(p for p in others if is_unsure(self.paper(p)))])
            self._unsure = revision, found - self.absent()
        return self._unsure[1]

    def _select(self, condition: str, *values: int) -> list[Stored]:
        rows = self._database.rows(
            "SELECT records.id, paper, identity, name, records.id IN hidden, data FROM records "
            f"JOIN sources ON sources.id = source WHERE {condition} ORDER BY paper, records.id",
            *values,
        )
        try:
            return [
                Stored(number, paper, identity, name, bool(is_hidden), Record(**json.loads(data)))
                for number, paper, identity, name, is_hidden, data in rows
            ]
        except (ValueError, TypeError):
            raise ProjectError(
                f"{self._database.path}: a record in it is damaged. Take a copy from a backup."
            ) from None


def _packed(record: Record) -> str:
    values = {name: value for name, value in vars(record).items() if value or value == 0}
    return storable(json.dumps(values, ensure_ascii=False, default=str))


def _searchable(record: Record) -> str:
    parts = [record.id, record.pmid, record.doi, record.title, record.abstract, record.journal]
    parts += [str(record.year or ""), *record.authors, *record.keywords, *record.mesh]
    return storable(" ".join(filter(None, parts)))
