"""Answers about abstracts in the user's cache, which files and all projects share."""

from collections.abc import Sequence
from dataclasses import asdict

from pubsift.review.asking.answers import Answer, from_dicts
from pubsift.review.store.connection import now
from pubsift.sources.cache import Cache


class CachedAnswers(Cache):
    def __init__(self) -> None:
        super().__init__("language model")

    def find(self, digest: str) -> tuple[list[Answer], str] | None:
        """Give them with the time at which they were given."""
        stored = self.get(digest)
        return (from_dicts(stored[0]["answers"]), stored[0]["at"]) if stored else None

    def keep(self, digest: str, answers: Sequence[Answer]) -> None:
        self.put({digest: {"at": now(), "answers": list(map(asdict, answers))}})
