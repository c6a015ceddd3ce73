"""What machines say of the papers: a saved model to start from, and its scores."""

from collections.abc import Iterable

from pubsift.review.store.connection import Database, storable
from pubsift.review.store.settings import Settings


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
                self._database.change("DELETE FROM model_scores")
                if content:
                    statement = "INSERT INTO saved_model VALUES (?, ?)"
                    self._database.change(statement, storable(name), content)
                self._settings.count_up("model_revision")

    def of(self, scorer: str) -> dict[int, float]:
        return dict(self._database.rows("SELECT record, logit FROM model_scores"))

    def add(self, scorer: str, scores: Iterable[tuple[int, float]]) -> None:
        self._database.many("INSERT OR REPLACE INTO model_scores VALUES (?, ?)", scores)


SAVED_MODEL = "saved model"  # the name of its scores
