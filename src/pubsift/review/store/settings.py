"""A project's settings, each a JSON value under a name."""

import json
from typing import Any

from pubsift.review.store.connection import Database


class Settings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str, default: Any = None) -> Any:
        stored = self._database.value("SELECT value FROM settings WHERE name = ?", name)
        return default if stored is None else json.loads(stored)

    def set(self, name: str, value: Any) -> None:
        statement = "INSERT OR REPLACE INTO settings VALUES (?, ?)"
        self._database.change(statement, name, json.dumps(value))

    def count_up(self, name: str) -> None:
        with self._database.writing():
            self.set(name, self.get(name, 0) + 1)
