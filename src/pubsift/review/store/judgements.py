"""One stage's judgements: an append-only list of entries, kept in memory with those that stand."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from pubsift.review.consensus import UNTOUCHED, Outcome, outcome
from pubsift.review.entries import NOBODY, UNDO, Entry, as_seen, standing
from pubsift.review.protocol import Protocol
from pubsift.review.store.authors import Authors
from pubsift.review.store.connection import Database
from pubsift.review.store.papers import Papers
from pubsift.review.store.protocols import Protocols

_FIELDS = [field.name for field in fields(Entry)]
_COLUMNS = ", ".join("question" if name == "stage" else name for name in _FIELDS)
_LISTS = ("tags", "replaces", "saw")


class Judgements:
    """`refresh` takes in what any program has written since."""

    def __init__(
        self, database: Database, papers: Papers, authors: Authors, protocols: Protocols, stage: str
    ) -> None:
        self._database, self._papers, self._authors = database, papers, authors
        self._protocols, self._stage, self.protocol = protocols, stage, Protocol()
        self._revisions: list[str] | None = None
        self._clear()

    def forget(self) -> None:
        """Have the next `refresh` read everything again."""
        self._revisions = None

    def _clear(self) -> None:
        self.entries: list[Entry] = []  # the oldest first, but none that is withdrawn
        self.by_uid: dict[str, Entry] = {}  # the withdrawn ones too
        self.undone: set[str] = set()
        self._merged: dict[int, int] = {}
        self._by_paper: dict[int, list[Entry]] = defaultdict(list)
        self._standing: dict[int, list[Entry]] = {}
        self._views: dict[str, dict[int, Entry]] = defaultdict(dict)  # where each has an entry
        self._outcomes: dict[int, Outcome] = {}
        self._reasons = {reason.casefold(): reason for reason in self.protocol.reasons}
        self._last = 0

    def refresh(self) -> "Judgements":
        with self._database.lock:
            revisions = self._database.column(
                "SELECT value FROM settings WHERE name IN ('entries_revision', 'revision')"
            )
            if revisions != self._revisions:
                self.protocol = self._protocols.current
                self._clear()
                self._merged, self._revisions = self._papers.merged(), revisions
            if (last := self._database.value("SELECT max(id) FROM judgements") or 0) > self._last:
                new = "id > ? AND id <= ? AND question = ?"
                query = f"SELECT {_COLUMNS} FROM judgements WHERE {new} ORDER BY id"
                self._take(self._database.rows(query, self._last, last, self._stage))
                self._last = last
        return self

    def paper_of(self, entry: Entry) -> int:
        return self._merged.get(entry.record, entry.record)

    def holds(self, entry: Entry) -> bool:
        return entry.decision != UNDO and entry.uid not in self.undone

    def standing(self) -> dict[int, list[Entry]]:
        """Give everybody's standing entries, by paper."""
        with self._database.lock:
            return self._standing.copy()

    def outcomes(self) -> dict[int, Outcome]:
        """Give what the team has decided on each paper that has an entry."""
        with self._database.lock:
            for paper in self._standing.keys() - self._outcomes.keys():
                self.outcome_of(paper)
            return self._outcomes.copy()

    def outcome_of(self, paper: int) -> Outcome:
        with self._database.lock:
            if paper in self._standing and paper not in self._outcomes:
                self._outcomes[paper] = outcome(self._standing[paper], self.by_uid, self.protocol)
            return self._outcomes.get(paper, UNTOUCHED)

    def standing_on(self, paper: int) -> list[Entry]:
        with self._database.lock:
            return self._standing.get(paper, [])

    def seen_by(self, reviewer: str, paper: int) -> Entry | None:
        with self._database.lock:
            return self._views[reviewer].get(paper) or self._views[NOBODY].get(paper)

    def view(self, reviewer: str) -> dict[int, Entry]:
        """Give what one reviewer knows: their own judgements, and the imported labels."""
        with self._database.lock:
            return self._views[NOBODY] | self._views[reviewer]

    @property
    def reviewers(self) -> list[str]:
        with self._database.lock:
            return sorted(name for name, papers in self._views.items() if name and papers)

    def last_reviewer(self) -> str:
        """Give who judged last in this copy."""
        key = self._database.value(
            "SELECT author FROM judgements WHERE chosen != 'import' "
            "AND uid NOT IN (SELECT entry FROM brought) ORDER BY id DESC LIMIT 1"
        )
        return self._authors.all()[key].name if key else NOBODY

    def uids(self) -> list[str]:
        """Give those of every stage, the oldest first."""
        return self._database.column("SELECT uid FROM judgements ORDER BY id")

    def append(self, entries: Iterable[Entry]) -> None:
        """They may be of any stage. Memory learns of them only by `refresh`, so it never holds what
        the disk refused.
        """
        places = ", ".join("?" * len(_FIELDS))
        self._database.many(
            f"INSERT INTO judgements ({_COLUMNS}) VALUES ({places}) ON CONFLICT (uid) DO NOTHING",
            (
                [json.dumps(getattr(e, n)) if n in _LISTS else getattr(e, n) for n in _FIELDS]
                for e in entries
            ),
        )

    def _take(self, rows: Sequence[Any]) -> None:
        names = {key: author.name for key, author in self._authors.all().items()}
        withdrawn, absent = self._withdrawn(), self._papers.absent()
        changed = dict[int, None]()
        for row in rows:
            values = dict(zip(_FIELDS, row, strict=True))
            for name in _LISTS:
                values[name] = () if values[name] == "[]" else tuple(json.loads(values[name]))
            for name in ("settles", "remark", "assisted"):
                values[name] = bool(values[name])
            values["reviewer"] = names.get(values["author"], NOBODY)
            if reason := values["reason"]:  # those that differ only in case are one
                values["reason"] = self._reasons.setdefault(reason.casefold(), reason)
            entry = self.by_uid[values["uid"]] = Entry(**values)
            if entry.uid in withdrawn:
                continue
            self.entries.append(entry)
            if entry.undoes:
                self.undone.add(entry.undoes)
            if (paper := self.paper_of(entry)) not in absent:
                self._by_paper[paper].append(entry)
                changed.pop(paper, None)
                changed[paper] = None
        for paper in changed:
            self._settle(paper)

    def _withdrawn(self) -> set[str]:
        if not self._database.value("SELECT 1 FROM withdrawn_imports"):
            return set()
        return set(
            self._database.column(
                "SELECT entry FROM brought WHERE via IN (SELECT id FROM withdrawn_imports) "
                "UNION ALL "
                "SELECT uid FROM judgements WHERE action IN (SELECT uid FROM withdrawn_imports)"
            )
        )

    def _settle(self, paper: int) -> None:
        self._outcomes.pop(paper, None)
        for entry in self._standing.pop(paper, []):
            self._views[entry.reviewer].pop(paper, None)
        if entries := standing(list(filter(self.holds, self._by_paper[paper])), self.by_uid):
            self._standing[paper] = entries
        by_reviewer = defaultdict(list)
        for entry in entries:
            if not entry.settles:
                by_reviewer[entry.reviewer].append(entry)
        for name, own in by_reviewer.items():
            if seen := as_seen(own, by_reviewer.get(NOBODY, []) if name else []):
                self._views[name][paper] = seen
