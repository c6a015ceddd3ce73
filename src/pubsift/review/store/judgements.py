"""The judgements: an append-only list of entries, kept in memory with those that stand."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from pubsift.review.consensus import Outcome, outcome
from pubsift.review.entries import NOBODY, UNDO, Entry, as_seen, standing
from pubsift.review.store.authors import Authors
from pubsift.review.store.connection import Database
from pubsift.review.store.papers import Papers

_FIELDS = [field.name for field in fields(Entry)]
_LISTS = ("tags", "replaces", "saw")


class Judgements:
    """`refresh` takes in what any program has written since."""

    def __init__(self, database: Database, papers: Papers, authors: Authors) -> None:
        self._database, self._papers, self._authors = database, papers, authors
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
        self._last = 0

    def refresh(self) -> "Judgements":
        with self._database.lock:
            revisions = self._database.column(
                "SELECT value FROM settings WHERE name IN ('entries_revision', 'revision')"
            )
            if revisions != self._revisions:
                self._clear()
                self._merged, self._revisions = self._papers.merged(), revisions
            query = f"SELECT id, {', '.join(_FIELDS)} FROM judgements WHERE id > ? ORDER BY id"
            if rows := self._database.rows(query, self._last):
                self._take(rows)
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
                self._outcomes[paper] = outcome(self._standing[paper], self.by_uid)
            return self._outcomes.copy()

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

    def append(self, entries: Iterable[Entry]) -> None:
        """Memory learns of them only by `refresh`, so it never holds what the disk refused."""
        names, places = ", ".join(_FIELDS), ", ".join("?" * len(_FIELDS))
        self._database.many(
            f"INSERT INTO judgements ({names}) VALUES ({places}) ON CONFLICT (uid) DO NOTHING",
            (
                [json.dumps(getattr(e, n)) if n in _LISTS else getattr(e, n) for n in _FIELDS]
                for e in entries
            ),
        )

    def _take(self, rows: Sequence[Any]) -> None:
        names = {key: author.name for key, author in self._authors.all().items()}
        withdrawn, absent = self._withdrawn(), self._papers.absent()
        changed = dict[int, None]()
        for _, *row in rows:
            values = dict(zip(_FIELDS, row, strict=True))
            for name in _LISTS:
                values[name] = () if values[name] == "[]" else tuple(json.loads(values[name]))
            values["settles"], values["remark"] = bool(values["settles"]), bool(values["remark"])
            values["reviewer"] = names.get(values["author"], NOBODY)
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
        self._last = rows[-1][0]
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
