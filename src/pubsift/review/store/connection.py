"""A project's SQLite file: opening it, its transactions, and its faults in a user's words.

The journal is always a rollback journal. So a judgement that was acknowledged is in the one file
even after a crash, and a network share is as safe as its locks.
"""

import getpass
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pubsift.errors import ProjectError
from pubsift.formats.output import check_writable

FORMAT_VERSION = 1
_APPLICATION = b"PSFT"
_PATIENCE = 120  # seconds of waiting for another program's write, such as a large import
_REMEDIES = {
    "SQLITE_FULL": "the disk is full, so this was not saved. Free some space, and do it again.",
    "SQLITE_IOERR": "the disk refused, so this was not saved. See whether it is full or gone.",
    "SQLITE_BUSY": "another program keeps it locked. Close that program, and try again.",
    "SQLITE_READONLY": "it can't be written. Allow writing to it and to its folder, or copy it.",
    "SQLITE_CANTOPEN": "it can't be opened or written. Check its folder, and the space there.",
    "SQLITE_CORRUPT": "the project is damaged. Take a copy from a backup.",
    "SQLITE_NOTADB": "the project is damaged. Take a copy from a backup.",
}


def is_project(path: Path) -> bool:
    # Through SQLite, since closing a file by other means drops all of this process's locks on it.
    with suppress(OSError, sqlite3.Error):
        if path.is_file():
            connection = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
            try:
                connection.execute("PRAGMA writable_schema = ON")  # to know one that is cut short
                found = connection.execute("PRAGMA application_id").fetchone()[0]
                return bool(found == int.from_bytes(_APPLICATION))
            finally:
                connection.close()
    return False


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def storable(text: str) -> str:
    """A file's name or a browser's text may hold half a character, which SQLite refuses."""
    return text.encode(errors="replace").decode()


class Database:
    """One connection, which threads take in turn. Keep each turn short: a reader may be waiting."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self.path, self.lock = path, threading.RLock()
        is_new = not path.exists() or (path.is_file() and not path.stat().st_size)
        if is_new and not create:
            raise ProjectError(
                f"{path}: there is no such project. Start one with 'pubsift add' or "
                "'pubsift review'."
            )
        if is_new:
            check_writable(path)
        elif not is_project(path):
            raise ProjectError(
                f"{path}: this is not a pubsift project, or it can't be read. Give the project "
                "first, or a new name such as review.pubsift, and then any files of papers."
            )
        with self._faults():
            self._connection = sqlite3.connect(
                path.resolve(), _PATIENCE, isolation_level=None, check_same_thread=False
            )
            self._connection.execute("PRAGMA synchronous = EXTRA")
            self._connection.execute("PRAGMA fullfsync = ON")
        if create and not self.value("PRAGMA user_version"):
            self._create()
        if (version := self.value("PRAGMA user_version")) > FORMAT_VERSION:
            self.close()
            raise ProjectError(
                f"{path}: this project was made by a newer version of pubsift (format {version}; "
                f"this version reads up to {FORMAT_VERSION}). Upgrade pubsift to open it."
            )

    def close(self) -> None:
        with self.lock:
            self._connection.close()

    def rows(self, statement: str, *values: Any) -> list[Any]:
        with self.lock, self._faults():
            return self._connection.execute(statement, values).fetchall()

    def value(self, statement: str, *values: Any) -> Any:
        return next((row[0] for row in self.rows(statement, *values)), None)

    def column(self, statement: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(statement, *values)]

    def change(self, statement: str, *values: Any) -> list[Any]:
        with self.writing():
            return self.rows(statement, *values)

    def many(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.writing():
            self._connection.executemany(statement, rows)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All of it is on the disk when this ends without an error, and otherwise none of it."""
        with self.lock, self._faults():
            if self._connection.in_transaction:
                yield
                return
            try:
                self._connection.execute("BEGIN IMMEDIATE")
                yield
                self._connection.execute("COMMIT")
            finally:
                self._connection.rollback()

    def _create(self) -> None:
        with self.writing():
            if self.value("PRAGMA user_version"):  # another program was quicker
                return
            statement = ""
            for line in Path(__file__).with_name("schema.sql").read_text().splitlines(True):
                if sqlite3.complete_statement(statement := statement + line):
                    self.rows(statement)
                    statement = ""
            self.rows(f"PRAGMA application_id = {int.from_bytes(_APPLICATION)}")
            self.rows(f"PRAGMA user_version = {FORMAT_VERSION}")
            settings = [("owner", json.dumps(_login())), ("seed", "0")]
            self.many("INSERT INTO settings VALUES (?, ?)", settings)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            remedy = _REMEDIES.get(kind, f"SQLite says: {error}. Nothing was changed.")
            raise ProjectError(f"{self.path}: {remedy}") from error


def _login() -> str:
    try:
        return storable(getpass.getuser())
    except (OSError, KeyError):
        return "reviewer"
