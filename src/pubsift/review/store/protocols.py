"""The protocol, the pilot sample and the topics, as the list of their changes.

A change holds only the parts that it set. So two copies that changed different parts keep both.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

from pubsift.review.protocol import Protocol
from pubsift.review.store.connection import Database, now
from pubsift.review.store.settings import Settings
from pubsift.wording import count


@dataclass(frozen=True)
class Change:
    uid: str
    at: str
    reviewer: str
    turn: int  # above that of every change that its copy had
    values: dict[str, Any]
    pilot: list[int] | None  # the sample's records, if it set them
    topics: dict[str, dict[str, Any]] = field(default_factory=dict)  # see `topics.py`


@dataclass(frozen=True)
class Amendment:
    """A change, in words."""

    at: str
    reviewer: str
    text: str


class Protocols:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def changes(self) -> list[Change]:
        """Give them oldest first, without those of a colleague's copy that is withdrawn."""
        rows = self._database.rows(
            "SELECT uid, at, author, content FROM protocols WHERE NOT EXISTS (SELECT 1 "
            "FROM brought WHERE entry = uid AND via IN (SELECT id FROM withdrawn_imports))"
        )
        changes = (Change(uid, at, who, **json.loads(content)) for uid, at, who, content in rows)
        return sorted(changes, key=lambda change: (change.turn, change.at, change.uid))

    @property
    def current(self) -> Protocol:
        protocol = Protocol()
        for change in self.changes():
            protocol = _changed(protocol, change)
        return protocol

    @property
    def pilot(self) -> list[int]:
        """The records of the sample that all reviewers read."""
        return next((one.pilot for one in reversed(self.changes()) if one.pilot is not None), [])

    def history(self) -> Iterator[Amendment]:
        new = Protocol()
        for change in self.changes():
            old, new = new, _changed(new, change)
            parts = list(new.changes_since(old))
            if change.pilot is not None:
                size = count(len(change.pilot), "paper")
                parts.append(f"The pilot has {size}" if change.pilot else "Ended the pilot")
            if parts:
                ended = (part if part[-1] in ".?!" else f"{part}." for part in parts)
                yield Amendment(change.at, change.reviewer, " ".join(ended))

    def amend(
        self,
        reviewer: str,
        values: Mapping[str, Any],
        pilot: list[int] | None = None,
        topics: dict[str, dict[str, Any]] | None = None,
    ) -> None:
        """Set these parts. What is so already leaves no record."""
        with self._database.writing():
            new = self.current.differences(values)
            pilot = None if pilot == self.pilot else pilot
            if new or pilot is not None or topics:
                turn = max((change.turn for change in self.changes()), default=0) + 1
                self.add([Change(uuid4().hex, now(), reviewer, turn, new, pilot, topics or {})])

    def add(self, changes: Iterable[Change]) -> None:
        rows = []
        for change in changes:
            content = {n: getattr(change, n) for n in ("turn", "values", "pilot", "topics")}
            rows.append((change.uid, change.at, change.reviewer, json.dumps(content)))
        if self._database.many("INSERT OR IGNORE INTO protocols VALUES (?, ?, ?, ?)", rows) > 0:
            self._settings.count_up("entries_revision")


def _changed(protocol: Protocol, change: Change) -> Protocol:
    return replace(protocol, **protocol.differences(change.values))
