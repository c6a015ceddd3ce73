"""What machines say of the papers: the saved model, any scorer's scores, and vectors."""

from collections.abc import Iterable, Iterator

from pubsift.review.store.connection import Database, storable
from pubsift.review.store.settings import Settings

SAVED_MODEL = "saved model"  # the name of its scores


class Scores:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    @property
    def model_name(self) -> str:
        return self._database.value("SELECT name FROM saved_model") or ""

    @property
    def model_revision(self) -> int:
        return int(self._settings.get("model_revision", 0))

    def model_file(self) -> bytes | None:
        content: bytes | None = self._database.value("SELECT content FROM saved_model")
        return content

    def keep_model(self, name: str, content: bytes | None) -> None:
        with self._database.writing():
            if content != self.model_file():
                self._database.change("DELETE FROM saved_model")
                self._database.change("DELETE FROM scores WHERE scorer = ?", SAVED_MODEL)
                if content:
                    statement = "INSERT INTO saved_model VALUES (?, ?)"
                    self._database.change(statement, storable(name), content)
                self._settings.count_up("model_revision")

    def of(self, scorer: str) -> dict[int, float]:
        statement = "SELECT record, score FROM scores WHERE scorer = ?"
        return dict(self._database.rows(statement, scorer))

    def add(self, scorer: str, scores: Iterable[tuple[int, float]]) -> None:
        statement = "INSERT OR REPLACE INTO scores (scorer, record, score) VALUES (?, ?, ?)"
        self._database.many(statement, ((scorer, *pair) for pair in scores))

    def vectors(self, encoder: str) -> Iterator[tuple[int, bytes]]:
        """They are read a few at a time, so that no request waits for all."""
        statement = "SELECT record, vector FROM vectors WHERE encoder = ? AND record > ?"
        last = 0
        while rows := self._database.rows(f"{statement} ORDER BY record LIMIT 500", encoder, last):
            yield from rows
            last = rows[-1][0]

    def add_vectors(self, encoder: str, vectors: Iterable[tuple[int, bytes]]) -> None:
        statement = "INSERT OR REPLACE INTO vectors (encoder, record, vector) VALUES (?, ?, ?)"
        self._database.many(statement, ((encoder, *pair) for pair in vectors))

    def keep_only_vectors(self, encoder: str) -> None:
        self._database.change("DELETE FROM vectors WHERE encoder != ?", encoder)
