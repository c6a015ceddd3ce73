"""A project's SQLite file: opening it, its transactions, and its faults in a user's words.

The journal is always a rollback journal. So a judgement that was acknowledged is in the one file
even after a crash, and a network share is as safe as its locks.

A file of an older format is migrated at the first write. Until then a migrated, temporary copy is
read in its place, so that a file which is only read never changes.
"""

import hashlib
import itertools
import logging
import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from pubsift.errors import ProjectError
from pubsift.formats.output import check_writable, replacing
from pubsift.formats.project_file import is_project
from pubsift.review.store.migrations import FORMAT_VERSION, format_of, migrate

log = logging.getLogger(__name__)

_OLDEST_SQLITE = (3, 35)  # for RETURNING
_OTHER_PYTHON = "Use a Python from python.org, uv or conda."
_PATIENCE = 120  # seconds of waiting for another program's write, such as a large import
_DAMAGED = "the project is damaged or cut short. Copy it again, or take it from a backup."
_REMEDIES = {
    "SQLITE_FULL": "the disk is full, so this was not saved. Free some space, and do it again.",
    "SQLITE_IOERR": "the disk refused, so this was not saved. See whether it is full or gone.",
    "SQLITE_BUSY": "another program keeps it locked. Close that program, and try again.",
    "SQLITE_READONLY": "it can't be written. Allow writing to it and to its folder, or copy it.",
    "SQLITE_CANTOPEN": "it can't be opened or written. Check its folder, and the space there.",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def storable(text: str) -> str:
    """A file's name or a browser's text may hold half a character, which SQLite refuses."""
    return text.encode(errors="replace").decode()


class Database:
    """One connection, which threads take in turn. Keep each turn short: a reader may be waiting."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self.path, self.lock = path, threading.RLock()
        _check_openable(path, create)
        self._stand_in: sqlite3.Connection | None = None  # the migrated copy of an older file
        self._copied_at = -1  # the file's data_version
        with self._faults():
            self._file = _connect(path.resolve())
            try:
                self._file.execute("PRAGMA synchronous = EXTRA")
                self._file.execute("PRAGMA fullfsync = ON")
                self.is_old = self._checked_format() < FORMAT_VERSION
                if create and not format_of(self._file):
                    self._migrate()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        with self.lock:
            self._file.close()
            if self._stand_in:
                self._stand_in.close()

    def rows(self, statement: str, *values: Any) -> list[Any]:
        with self.lock, self._faults():
            connection = self._migrated_copy() if self.is_old else self._file
            return connection.execute(statement, values).fetchall()

    def value(self, statement: str, *values: Any) -> Any:
        return next((row[0] for row in self.rows(statement, *values)), None)

    def column(self, statement: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(statement, *values)]

    def change(self, statement: str, *values: Any) -> list[Any]:
        with self.writing():
            return self.rows(statement, *values)

    def many(self, statement: str, rows: Iterable[Sequence[Any]]) -> int:
        """Give the number of rows that changed."""
        with self.writing():
            return self._file.executemany(statement, rows).rowcount

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All of it is on the disk when this ends without an error, and otherwise none of it."""
        with self.lock, self._faults():
            if self.is_old:
                self._migrate()
            if self._file.in_transaction:
                yield
            else:
                with _transaction(self._file, "IMMEDIATE"):
                    yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All that is read within this is of one moment. Other programs' writes wait for it."""
        with self.lock, self._faults(), _transaction(self._file, "DEFERRED"):
            yield

    def _checked_format(self) -> int:
        with _transaction(self._file, "DEFERRED"):
            version = format_of(self._file)
            size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            # SQLite notices missing pages, but reads a last page that is cut as ending in zeros.
            if self.path.stat().st_size < self._file.execute(size).fetchone()[0]:
                raise ProjectError(f"{self.path}: {_DAMAGED}")
        if version > FORMAT_VERSION:
            raise ProjectError(
                f"{self.path}: this project was made by a newer version of pubsift (format "
                f"{version}; this version reads up to {FORMAT_VERSION}). "
                "Upgrade pubsift to open it."
            )
        return version

    def _migrated_copy(self) -> sqlite3.Connection:
        (written,) = self._file.execute("PRAGMA data_version").fetchone()
        if not self._stand_in or written != self._copied_at:
            self._stand_in, self._copied_at = self._stand_in or _connect(""), -1
            self._file.backup(self._stand_in)
            with _transaction(self._stand_in, "IMMEDIATE"):
                migrate(self._stand_in)
            self._copied_at = written
        return self._stand_in

    def _migrate(self) -> None:
        # Closing the file drops SQLite's locks on it, so it stays open until the commit.
        with self.path.open("rb") as old, _transaction(self._file, "IMMEDIATE"):
            version = format_of(self._file)  # another program may have been quicker
            kept = _keep_copy(old, self.path, version) if 0 < version < FORMAT_VERSION else None
            migrate(self._file)
        self.is_old = False
        if self._stand_in:
            self._stand_in.close()
        if kept:
            log.warning(
                "%s now has format %d, which an older pubsift can't open. The old file is kept "
                "as %s.",
                *(self.path, FORMAT_VERSION, kept.name),
            )

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            remedy = _REMEDIES.get(kind, f"SQLite says: {error}. Nothing was changed.")
            if "no such module: fts5" in str(error):
                remedy = f"this Python's SQLite lacks the FTS5 search. {_OTHER_PYTHON}"
            raise ProjectError(f"{self.path}: {remedy}") from error


def _check_openable(path: Path, create: bool) -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed, found = (
            ".".join(map(str, version)) for version in (_OLDEST_SQLITE, sqlite3.sqlite_version_info)
        )
        raise ProjectError(
            f"{path}: a project needs SQLite {needed} or newer, and this Python has {found}. "
            + _OTHER_PYTHON
        )
    is_empty = path.is_file() and not path.stat().st_size
    if path.exists() and not is_empty:
        if not is_project(path):
            raise ProjectError(
                f"{path}: this is not a pubsift project, or it can't be read. Give the project "
                "first, or a new name such as review.pubsift, and then any files of papers."
            )
    elif create:
        check_writable(path)
        if is_empty:
            log.warning("%s was an empty file, so a new project starts in it.", path)
    else:
        raise ProjectError(
            f"{path}: there is no such project{', but an empty file' if is_empty else ''}. "
            "Start one with 'pubsift add' or 'pubsift review'."
        )


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, _PATIENCE, isolation_level=None, check_same_thread=False)


@contextmanager
def _transaction(connection: sqlite3.Connection, kind: str) -> Iterator[None]:
    try:
        connection.execute(f"BEGIN {kind}")
        yield
        connection.execute("COMMIT")
    finally:
        connection.rollback()


def _keep_copy(old: IO[bytes], path: Path, version: int) -> Path:
    """Copy the file to a free name beside it, unless a killed migration has left that copy."""
    for attempt in itertools.count(1):
        number = f"-{attempt}" if attempt > 1 else ""
        copy = path.with_name(f"{path.stem}.format-{version}{number}{path.suffix}")
        if not copy.exists():
            old.seek(0)
            with replacing(copy) as file:
                shutil.copyfileobj(old, file)
            shutil.copymode(path, copy)
            break
        if copy.is_file():
            with copy.open("rb") as other:
                if _digest(other) == _digest(old):
                    break
    return copy


def _digest(file: Any) -> bytes:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").digest()
