"""Tells a project from any other file, for the readers and for the guard on outputs."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

APPLICATION_ID = int.from_bytes(b"PSFT")


def is_project(path: Path) -> bool:
    # Through SQLite, since closing a file by other means drops all of this process's locks on it.
    with suppress(OSError, sqlite3.Error):
        if path.is_file():
            # Not `as_uri`, which gives file://server/ for a Windows share. SQLite refuses that.
            uri = f"file:{quote(os.fsencode(path.resolve()), safe='')}?immutable=1"
            with closing(sqlite3.connect(uri, uri=True)) as connection:
                connection.execute("PRAGMA writable_schema = ON")  # to know one that is cut short
                found = connection.execute("PRAGMA application_id").fetchone()[0]
                return bool(found == APPLICATION_ID)
    return False
