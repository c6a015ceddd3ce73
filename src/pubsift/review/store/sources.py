"""Where a project's records came from: each added file, with its search round."""

from dataclasses import dataclass
from itertools import starmap

from pubsift.review.store.connection import Database, now, storable


@dataclass(frozen=True)
class Source:
    number: int
    name: str
    digest: str
    round: int
    added: str


class Sources:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def round(self) -> int:
        return int(self._database.value("SELECT coalesce(max(round), 1) FROM sources"))

    def all(self) -> list[Source]:
        statement = "SELECT id, name, digest, round, added FROM sources ORDER BY id"
        return list(starmap(Source, self._database.rows(statement)))

    def records(self, digest: str) -> list[int]:
        statement = "SELECT records.id FROM records JOIN sources ON sources.id = source"
        return self._database.column(f"{statement} WHERE digest = ? ORDER BY 1", digest)

    def sizes(self) -> dict[int, tuple[int, int, int]]:
        """Give each source's last record, its number of records, and how many head a paper."""
        statement = "SELECT source, max(id), count(*), sum(id = paper) FROM records GROUP BY source"
        return {row[0]: row[1:] for row in self._database.rows(statement)}

    def add(self, name: str, digest: str, round: int) -> int:
        statement = "INSERT INTO sources (name, digest, round, added) VALUES (?, ?, ?, ?)"
        values = storable(name), digest, round, now()
        return int(self._database.change(f"{statement} RETURNING id", *values)[0][0])
