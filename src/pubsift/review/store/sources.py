"""Where a project's records came from: each distinct set of them, with its search round."""

import json
from collections import Counter
from dataclasses import astuple, dataclass
from itertools import starmap
from typing import Any

from pubsift.review.store.connection import Database, now, storable

DATABASE, REGISTER, PREVIOUS = "database", "register", "previous"
OTHER_METHODS = ("citation", "website", "organisation")
METHODS = (DATABASE, REGISTER, *OTHER_METHODS, PREVIOUS)
_SEARCH = "database, method, searched, strategy"


@dataclass(frozen=True)
class Search:
    """What is said of how some records were found. What is None stays as it was."""

    name: str | None = None
    method: str | None = None
    date: str | None = None
    strategy: str | None = None


@dataclass(frozen=True)
class Source:
    number: int
    name: str
    digest: str
    round: int
    added: str
    is_search: bool  # it brought papers to screen, as known papers don't
    stands: bool  # not all of its imports are withdrawn
    described: int  # the times that the next four were changed
    database: str
    method: str
    searched: str  # the day
    strategy: str

    @property
    def description(self) -> tuple[int, str, str, str, str]:
        """Of two copies' descriptions, the greater holds."""
        return self.described, self.database, self.method, self.searched, self.strategy


class Sources:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def round(self) -> int:
        return int(self._database.value("SELECT coalesce(max(round), 1) FROM standing_sources"))

    def round_of(self, round: int) -> int:
        """What was done in a round that has been withdrawn belongs to the one before."""
        statement = "SELECT max(round) FROM standing_sources WHERE round <= ?"
        return int(self._database.value(statement, round) or round)

    def all(self) -> list[Source]:
        statement = """SELECT id, name, digest, round, added, is_search,
            id IN (SELECT id FROM standing_sources), described, database, method, searched, strategy
            FROM sources ORDER BY id"""
        return list(starmap(Source, self._database.rows(statement)))

    def sizes(self) -> Counter[int]:
        """Count each source's records, without the hidden ones."""
        statement = "SELECT source, count(*) FROM records WHERE id NOT IN hidden GROUP BY source"
        return Counter(dict(self._database.rows(statement)))

    def of_papers(self) -> dict[int, int]:
        """Give the source that had each paper first."""
        statement = "SELECT id, source FROM records WHERE id = paper AND id NOT IN hidden"
        return dict(self._database.rows(statement))

    def papers_found_by(self, *methods: str) -> set[int]:
        """Give the papers that have a record which was found by one of these methods."""
        sources = "SELECT id FROM sources WHERE method IN (SELECT value FROM json_each(?))"
        statement = f"SELECT paper FROM records WHERE source IN ({sources}) AND id NOT IN hidden"
        return set(self._database.column(statement, json.dumps(methods)))

    def papers_since(self, round: int) -> list[int]:
        """Give the papers that were first found in this search round or a later one."""
        sources = "SELECT id FROM sources WHERE round >= ?"
        statement = f"SELECT id FROM records WHERE source IN ({sources}) AND id = paper"
        return self._database.column(f"{statement} AND id NOT IN hidden", round)

    def withdrawn_records(self) -> set[int]:
        gone = "SELECT id FROM sources EXCEPT SELECT id FROM standing_sources"
        return set(self._database.column(f"SELECT id FROM records WHERE source IN ({gone})"))

    def add(self, name: str, digest: str) -> int:
        statement = "INSERT INTO sources (name, digest, round, added) VALUES (?, ?, ?, ?)"
        values = storable(name), digest, self.round, now()
        return int(self._database.change(f"{statement} RETURNING id", *values)[0][0])

    def describe(self, source: int, search: Search) -> bool:
        """Say whether this has changed anything."""
        new = "coalesce(?1, database), coalesce(?2, method), coalesce(?3, searched), "
        new += "coalesce(?4, strategy)"
        statement = f"""UPDATE sources SET described = described + 1, ({_SEARCH}) = ({new})
            WHERE id = ?5 AND ({_SEARCH}) != ({new}) RETURNING 1"""
        return bool(self._database.change(statement, *astuple(search), source))

    def take_description(self, source: int, theirs: Source) -> None:
        statement = f"UPDATE sources SET (described, {_SEARCH}) = (?, ?, ?, ?, ?) WHERE id = ?"
        self._database.change(statement, *theirs.description, source)

    def put_in_round(self, source: int, round: int, is_search: bool) -> None:
        statement = "UPDATE sources SET round = ?, is_search = ? WHERE id = ?"
        self._database.change(statement, round, is_search, source)

    def results(self) -> list[tuple[int, str, dict[str, Any]]]:
        """Give what was kept of each earlier round, by round and reviewer."""
        rows = self._database.rows("SELECT * FROM round_results ORDER BY round, reviewer")
        return [(round, reviewer, json.loads(result)) for round, reviewer, result in rows]

    def keep_result(self, round: int, reviewer: str, result: dict[str, Any]) -> None:
        statement = "INSERT OR REPLACE INTO round_results VALUES (?, ?, ?)"
        self._database.change(statement, round, reviewer, json.dumps(result))

    def rename_in_results(self, old: str, new: str) -> None:
        statement = "UPDATE OR IGNORE round_results SET reviewer = ? WHERE reviewer = ?"
        self._database.change(statement, new, old)
