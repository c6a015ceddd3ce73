"""A language model's answers, and who has been shown them.

An abstract's answers are kept under a digest of its text, and its score under its paper's number.
The score goes when the paper's text changes, and that is how a paper comes to be asked again.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass

from pubsift.review.asking.answers import Answer, from_dicts, score_of
from pubsift.review.asking.prompt import Prompt
from pubsift.review.store.connection import Database
from pubsift.review.store.protocols import Protocols
from pubsift.review.store.settings import Settings
from pubsift.sources.chat import LanguageModel


@dataclass(frozen=True)
class Use:
    """What one model was asked with one version of the prompt, at one stage."""

    model: str
    prompt: str
    stage: str
    papers: int
    first: str  # the day
    last: str


@dataclass(frozen=True)
class Row:
    digest: str
    scorer: str
    stage: str
    record: int
    at: str
    answers: str  # JSON

    @classmethod
    def of(
        cls, digest: str, prompt: Prompt, stage: str, paper: int, answers: Sequence[Answer], at: str
    ) -> "Row":
        return cls(digest, prompt.name, stage, paper, at, json.dumps(list(map(asdict, answers))))


class Answers:
    def __init__(self, database: Database, settings: Settings, protocols: Protocols) -> None:
        self._database, self._settings, self._protocols = database, settings, protocols

    @property
    def model(self) -> LanguageModel | None:
        stored = self._settings.get("language_model")
        return LanguageModel(**stored) if stored else None

    def set_up(self, url: str, name: str) -> None:
        self._settings.set("language_model", {"url": url, "name": name})

    def remove_model(self) -> None:
        """Its answers stay, and count again if it is set up again."""
        self._settings.set("language_model", None)

    @property
    def prompt(self) -> Prompt | None:
        """The present criteria, for the present model."""
        if (model := self.model) and (protocol := self._protocols.current).question:
            return Prompt(protocol, model.name)
        return None

    @property
    def revision(self) -> tuple[str, int]:
        """It changes with each new score, with the model and with the criteria."""
        if not (prompt := self.prompt):
            return "", 0
        return prompt.name, self._settings.get("answers_revision", 0)

    def scores(self) -> dict[int, float]:
        """Give the score of each abstract that the present prompt has answers for."""
        if not (prompt := self.prompt):
            return {}
        statement = """SELECT record, score FROM scores JOIN records ON id = record
            WHERE scorer = ? AND paper = record AND record NOT IN hidden"""
        return dict(self._database.rows(statement, prompt.name))

    def keep_scores(self, scores: Mapping[int, float]) -> None:
        statement = "INSERT OR REPLACE INTO scores (scorer, record, score) VALUES (?, ?, ?)"
        with self._database.writing():
            if scores and (prompt := self.prompt):
                self._database.many(statement, ((prompt.name, *pair) for pair in scores.items()))
                self._settings.count_up("answers_revision")

    def scores_by_digest(self, prompt: Prompt) -> dict[str, float]:
        statement = "SELECT digest, answers FROM answers WHERE scorer = ?"
        rows = self._database.rows(statement, prompt.name)
        return {digest: score_of(from_dicts(json.loads(stored))) for digest, stored in rows}

    def get(self, digest: str) -> list[Answer]:
        stored = self._database.value("SELECT answers FROM answers WHERE digest = ?", digest)
        return from_dicts(json.loads(stored)) if stored else []

    def rows(self) -> list[Row]:
        return [Row(*row) for row in self._database.rows("SELECT * FROM answers")]

    def add(self, rows: Sequence[Row]) -> int:
        """Give the number that were new."""
        statement = "INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?, ?, ?)"
        return max(0, self._database.many(statement, map(astuple, rows)))

    def uses(self) -> list[Use]:
        """The oldest come first."""
        found: dict[tuple[str, str, str], list[tuple[int, str]]] = {}
        statement = "SELECT scorer, question, record, substr(at, 1, 10) FROM answers ORDER BY at"
        for scorer, stage, record, day in self._database.rows(statement):
            version, _, model = scorer.split("/", 2)
            found.setdefault((model, version, stage), []).append((record, day))
        return [Use(*key, len(dict(own)), own[0][1], own[-1][1]) for key, own in found.items()]

    def note_shown(self, author: str, stage: str, paper: int) -> None:
        statement = "INSERT OR IGNORE INTO answers_shown VALUES (?, ?, ?)"
        self._database.change(statement, paper, stage, author)

    def were_shown(self, reviewer: str, stage: str, paper: int) -> bool:
        statement = """SELECT 1 FROM answers_shown WHERE question = ?
            AND record IN (SELECT id FROM records WHERE paper = ?)
            AND author IN (SELECT key FROM authors WHERE name = ?)"""
        return bool(self._database.value(statement, stage, paper, reviewer))
