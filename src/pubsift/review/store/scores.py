"""What machines say of the papers: the saved model, any scorer's scores, and vectors."""

from collections.abc import Iterable, Iterator, Sequence

from pubsift.review.entries import ABSTRACT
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

    @property
    def model_topics(self) -> list[str]:
        return list(self._settings.get("model_topics", []))

    def model_file(self) -> bytes | None:
        content: bytes | None = self._database.value("SELECT content FROM saved_model")
        return content

    def keep_model(self, name: str, content: bytes | None, topics: Sequence[str] = ()) -> None:
        with self._database.writing():
            if content != self.model_file():
                self._database.change("DELETE FROM saved_model")
                self.drop(SAVED_MODEL)
                self._settings.set("model_topics", list(topics))
                if content:
                    statement = "INSERT INTO saved_model VALUES (?, ?)"
                    self._database.change(statement, storable(name), content)
                self._settings.count_up("model_revision")

    def of(self, scorer: str, question: str = ABSTRACT) -> dict[int, float]:
        """They are read a few at a time, so that no request waits for all."""
        statement = """SELECT record, score FROM scores WHERE scorer = ? AND question = ?
            AND record > ? ORDER BY record LIMIT 2000"""
        scores, last = dict[int, float](), 0
        while rows := self._database.rows(statement, scorer, question, last):
            scores.update(rows)
            last = rows[-1][0]
        return scores

    def questions(self, scorer: str) -> list[str]:
        statement = "SELECT DISTINCT question FROM scores WHERE scorer = ? ORDER BY question"
        return self._database.column(statement, scorer)

    def add(
        self, scorer: str, scores: Iterable[tuple[int, float]], question: str = ABSTRACT
    ) -> None:
        statement = "INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?)"
        self._database.many(statement, ((scorer, question, *pair) for pair in scores))

    def drop(self, scorer: str) -> None:
        self._database.change("DELETE FROM scores WHERE scorer = ?", scorer)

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
