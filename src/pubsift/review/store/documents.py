"""The files of full texts. Their contents have a table of their own, so that no list reads them."""

import json
from dataclasses import asdict, dataclass, replace
from itertools import starmap

from pubsift.errors import ProjectError, UsageError
from pubsift.formats.documents.full_text import FullText, Kind
from pubsift.review.store.connection import Database, storable

_COLUMNS = "digest, name, kind, size, pages, has_text, origin, added, record, matched_by, changes"
_WITHDRAWN = "coalesce(via IN (SELECT id FROM withdrawn_imports), 0)"


@dataclass(frozen=True)
class Attachment:
    """A file in a project. It has no `paper` while it waits for somebody to say which is its."""

    digest: str
    name: str
    kind: Kind
    size: int
    pages: int
    has_text: bool
    origin: str  # the service that it was fetched from, if any
    added: str
    record: int | None = None
    matched_by: str = ""  # DOI, PMID, title or hand
    changes: int = 0  # the times that a person placed or removed it
    is_removed: bool = False
    number: int = 0  # until it is stored
    paper: int | None = None


class Documents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def __len__(self) -> int:
        statement = f"SELECT count(*) FROM documents WHERE NOT removed AND NOT {_WITHDRAWN}"
        return int(self._database.value(statement))

    def all(self) -> list[Attachment]:
        return self._select(f"NOT removed AND NOT {_WITHDRAWN}")

    def with_removed(self) -> list[Attachment]:
        return self._select(f"NOT {_WITHDRAWN}")

    def of_paper(self, paper: int) -> list[Attachment]:
        """The one to read comes first."""
        return sorted(
            self._select(f"NOT removed AND NOT {_WITHDRAWN} AND paper = ?", paper), key=_merit
        )

    def names(self) -> dict[int, str]:
        """Give the name of each paper's first file."""
        ranked = sorted(self.all(), key=_merit, reverse=True)
        return {one.paper: one.name for one in ranked if one.paper}

    def get(self, number: int) -> Attachment:
        found = 0 < number < 2**63 and self._select(
            f"NOT removed AND NOT {_WITHDRAWN} AND documents.id = ?", number
        )
        if not found:
            raise UsageError(f"{self._database.path}: there is no document {number}.")
        return found[0]

    def find(self, digest: str) -> Attachment | None:
        """It may be one that was removed."""
        return next(iter(self._select(f"NOT {_WITHDRAWN} AND digest = ?", digest)), None)

    def content(self, number: int) -> bytes:
        return self._part("content", number)

    def full_text(self, number: int) -> FullText:
        try:
            return FullText.from_dict(json.loads(self._part("text", number)))
        except (ValueError, TypeError, KeyError):
            raise self._damaged(number) from None

    def put(self, one: Attachment, via: int | None = None) -> Attachment:
        """Store it, in place of any with the same content. `via` is a colleague's copy."""
        one = replace(one, name=storable(one.name))
        values = [getattr(one, name) for name in _COLUMNS.split(", ")]
        changed = ", ".join(f"{c} = excluded.{c}" for c in (*_COLUMNS.split(", "), "removed"))
        with self._database.writing():
            ((number,),) = self._database.change(
                f"INSERT INTO documents ({_COLUMNS}, removed, via) VALUES (?{', ?' * 12}) "
                f"ON CONFLICT (digest) DO UPDATE SET {changed}, "
                f"via = iif({_WITHDRAWN} OR excluded.via IS NULL, excluded.via, via) RETURNING id",
                *(*values, one.is_removed, via),
            )
            if one.is_removed:
                self._database.change("DELETE FROM document_contents WHERE document = ?", number)
            return self._select("documents.id = ?", number)[0]

    def keep_contents(self, number: int, text: FullText, content: bytes) -> None:
        statement = "INSERT OR REPLACE INTO document_contents VALUES (?, ?, ?)"
        packed = storable(json.dumps(asdict(text), ensure_ascii=False))
        self._database.change(statement, number, packed, content)

    def _part(self, column: str, number: int) -> bytes:
        statement = f"SELECT CAST({column} AS BLOB) FROM document_contents WHERE document = ?"
        part: bytes | None = self._database.value(statement, number)
        if part is None:
            raise self._damaged(number)
        return part

    def _damaged(self, number: int) -> ProjectError:
        return ProjectError(
            f"{self._database.path}: document {number} is damaged or gone. Remove it, and add its "
            "file again."
        )

    def _select(self, condition: str, *values: int | str) -> list[Attachment]:
        rows = self._database.rows(
            f"SELECT {_COLUMNS}, removed, documents.id, paper FROM documents "
            f"LEFT JOIN records ON records.id = record WHERE {condition} ORDER BY documents.id",
            *values,
        )
        found = starmap(Attachment, rows)
        return [replace(a, has_text=bool(a.has_text), is_removed=bool(a.is_removed)) for a in found]


def _merit(one: Attachment) -> tuple[bool, int]:
    return not one.has_text, one.number
