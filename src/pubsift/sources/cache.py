"""Fetched text, kept in one SQLite file so that nothing is asked for twice."""

import json
import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from platformdirs import user_cache_dir

log = logging.getLogger(__name__)

DAY = 86_400.0

_TABLE = """CREATE TABLE IF NOT EXISTS entries (
    service TEXT, key TEXT, stored REAL, value BLOB, PRIMARY KEY (service, key)
)"""


class Cache:
    """JSON values by key. Each address has its own, so that a test server spoils nothing.

    It holds only copies: if it can't be used, the work goes on with a temporary one.
    """

    def __init__(self, service: str) -> None:
        self.service = service
        self.path = Path(os.environ.get("PUBSIFT_CACHE") or user_cache_dir("pubsift")) / "text-1.db"
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.path, timeout=30)
            self._database.execute(_TABLE)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def get(self, key: str) -> tuple[Any, float] | None:
        """Give a value and its age in seconds."""
        query = "SELECT value, stored FROM entries WHERE service = ? AND key = ?"
        try:
            row = self._database.execute(query, (self.service, key)).fetchone()
            return (json.loads(zlib.decompress(row[0])), time.time() - row[1]) if row else None
        except (sqlite3.Error, zlib.error) as error:
            self._give_up(error)
            return None

    def put(self, values: Mapping[str, Any]) -> None:
        rows = [
            (self.service, key, time.time(), zlib.compress(json.dumps(value).encode()))
            for key, value in values.items()
        ]
        self._change("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)

    def forget(self, keys: Iterable[str]) -> None:
        rows = [(self.service, key) for key in keys]
        self._change("DELETE FROM entries WHERE service = ? AND key = ?", rows)

    def _change(self, statement: str, rows: list[Any]) -> None:
        try:
            with self._database:
                self._database.executemany(statement, rows)
        except sqlite3.Error as error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        log.warning(
            "%s: can't use the cache (%s), so fetched text is not kept. Delete that file, or set "
            "PUBSIFT_CACHE to another folder.",
            self.path,
            error,
        )
        self._database = sqlite3.connect("")
        self._database.execute(_TABLE)
