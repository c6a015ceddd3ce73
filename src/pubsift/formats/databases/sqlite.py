"""Reads the tables of another program's database, from a copy."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from pubsift.errors import InputError
from pubsift.formats.streams.containers import damage_named

SIGNATURE = b"SQLite format 3\0"


@contextmanager
def opened(file: IO[bytes], name: str) -> Iterator[sqlite3.Connection]:
    with TemporaryDirectory() as folder:
        with damage_named(name), (path := Path(folder, "copy")).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        try:
            # A stream of records may be finished by another thread than the one that began it.
            with closing(sqlite3.connect(path, check_same_thread=False)) as database:
                database.text_factory = lambda data: data.decode(errors="replace")
                yield database
        except sqlite3.Error as error:
            raise InputError(
                f"{name}: its database is damaged ({error}). Export it again."
            ) from None


def has_table(database: sqlite3.Connection, table: str) -> bool:
    query = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?"
    return database.execute(query, [table]).fetchone() is not None


def rows(database: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    """Give a table's rows, without binary values. Its indexes may need the program's collations."""
    if not has_table(database, table):
        raise sqlite3.DatabaseError(f"the table {table!r} is missing")
    cursor = database.execute(f"SELECT * FROM {table} NOT INDEXED")
    names = [column[0] for column in cursor.description]
    for row in cursor:
        yield {n: value for n, value in zip(names, row, strict=True) if type(value) is not bytes}
