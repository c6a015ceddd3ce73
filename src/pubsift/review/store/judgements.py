"""The judgements: an append-only list of entries, and what they add up to."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from uuid import uuid4

from pubsift.errors import UsageError
from pubsift.review.entries import (
    DECISIONS,
    IMPORT,
    MODEL,
    NOBODY,
    RANDOM,
    RELEVANT,
    SEARCH,
    UNDO,
    UNREAD,
    Entry,
)
from pubsift.review.store.connection import Database, now, storable
from pubsift.review.store.papers import Papers
from pubsift.review.store.sources import Sources
from pubsift.wording import not_among

_FIELDS = [field.name for field in fields(Entry)]


class Judgements:
    """The entries in memory. `refresh` takes in what any program has written since."""

    def __init__(self, database: Database, papers: Papers, sources: Sources) -> None:
        self._database, self._papers, self._sources = database, papers, sources
        self.entries: list[Entry] = []
        self.undone: set[str] = set()
        self.merged: dict[int, int] = {}
        # The last entry that has not been undone: by reviewer and paper, and for the team by paper.
        self.standing: dict[str, dict[int, Entry]] = defaultdict(dict)
        self.settled: dict[int, Entry] = {}
        self._by_paper: dict[int, list[Entry]] = defaultdict(list)
        self._last, self._revision = 0, -1

    def refresh(self) -> "Judgements":
        with self._database.lock:
            revision, known = self._papers.revision, len(self.entries)
            query = f"SELECT id, {', '.join(_FIELDS)} FROM judgements WHERE id > ? ORDER BY id"
            for number, *row in self._database.rows(query, self._last):
                values = dict(zip(_FIELDS, row, strict=True))
                values.update(tags=tuple(json.loads(values["tags"])), settles=values["settles"] > 0)
                self.entries.append(Entry(**values))
                self._last = number
            if revision != self._revision:
                self.merged, self._revision, known = self._papers.merged(), revision, 0
                for derived in (self.standing, self.settled, self._by_paper):
                    derived.clear()
            for entry in self.entries[known:]:
                self._take(entry)
        return self

    def paper_of(self, entry: Entry) -> int:
        return self.merged.get(entry.record, entry.record)

    def holds(self, entry: Entry) -> bool:
        return entry.decision != UNDO and entry.uid not in self.undone

    def seen_by(self, reviewer: str, paper: int) -> Entry | None:
        with self._database.lock:
            return self.standing[reviewer].get(paper) or self.standing[NOBODY].get(paper)

    def view(self, reviewer: str) -> dict[int, Entry]:
        """Give what one reviewer knows: their own judgements, and the imported labels."""
        with self._database.lock:
            return self.standing[NOBODY] | self.standing[reviewer]

    @property
    def reviewers(self) -> list[str]:
        with self._database.lock:
            return sorted(name for name, papers in self.standing.items() if name and papers)

    def layers(self) -> list[dict[int, Entry]]:
        """Give the settlements, each reviewer's standing entries, and the imported labels."""
        with self._database.lock:
            own = [self.standing[name].copy() for name in [*self.reviewers, NOBODY]]
            return [self.settled.copy(), *own]

    def judge(
        self,
        papers: Sequence[int],
        decision: str | None,
        reviewer: str,
        chosen: str,
        *,
        note: str | None = None,
        tags: Iterable[str] | None = None,
        reason: str | None = None,
        settles: bool = False,
        action: str | None = None,
    ) -> str:
        """What is None stays as it was. The same `action` again, as in a retry, adds nothing."""
        if decision not in (*DECISIONS, None):
            raise UsageError(not_among(str(decision), "decision", DECISIONS))
        if chosen not in (MODEL, RANDOM, SEARCH):
            raise UsageError(not_among(chosen, "way to choose a paper", (MODEL, RANDOM, SEARCH)))
        action, entries = storable(action or uuid4().hex), []
        with self._database.writing():
            self.refresh()
            for paper in dict.fromkeys(map(self._papers.paper_of, papers)):
                old = self.settled.get(paper) if settles else self.seen_by(reviewer, paper)
                if old and old.reviewer == NOBODY and decision is None:
                    who, how = NOBODY, IMPORT  # a remark on an imported label is no second vote
                elif old and old.label is not None and old.chosen != IMPORT:
                    who, how = reviewer, old.chosen  # a change of mind is no new find
                else:
                    who, how = reviewer, chosen
                new = decision or (old.decision if old else UNREAD)
                why = (old.reason if old else "") if reason is None else _line(reason)
                entry = Entry(
                    uid=f"{action}-{paper}",
                    action=action,
                    record=paper,
                    reviewer=who,
                    at=now(),
                    decision=new,
                    chosen=how,
                    round=self._sources.round,
                    note=(old.note if old else "") if note is None else storable(note).strip(),
                    tags=(old.tags if old else ()) if tags is None else tidy_tags(tags),
                    reason="" if new == RELEVANT else why,
                    settles=settles,
                )
                entries.append(entry)
            self.append(entries)
        return action

    def undo(self, reviewer: str, action: str | None = None) -> list[Entry]:
        """Take back one action, or the reviewer's last, and give its entries."""
        with self._database.writing():
            standing = [entry for entry in self.refresh().entries if self.holds(entry)]
            own = (e for e in reversed(standing) if e.reviewer == reviewer and e.chosen != IMPORT)
            action = action or next((entry.action for entry in own), None)
            taken = [e for e in standing if e.action == action and e.reviewer in (reviewer, NOBODY)]
            self.append(_undoing(entry) for entry in taken)
        return taken

    def append(self, entries: Iterable[Entry]) -> None:
        """Memory learns of them only by `refresh`, so it never holds what the disk refused."""
        names, places = ", ".join(_FIELDS), ", ".join("?" * len(_FIELDS))
        self._database.many(
            f"INSERT INTO judgements ({names}) VALUES ({places}) ON CONFLICT (uid) DO NOTHING",
            (
                [json.dumps(e.tags) if name == "tags" else getattr(e, name) for name in _FIELDS]
                for e in entries
            ),
        )

    def _take(self, entry: Entry) -> None:
        paper = self.paper_of(entry)
        self._by_paper[paper].append(entry)
        if entry.undoes:
            self.undone.add(entry.undoes)
        place = self.settled if entry.settles else self.standing[entry.reviewer]
        place.pop(paper, None)
        for other in reversed(self._by_paper[paper]):
            alike = other.settles if entry.settles else other.reviewer == entry.reviewer
            if alike and other.settles == entry.settles and self.holds(other):
                place[paper] = other
                break


def _undoing(entry: Entry) -> Entry:
    entry = replace(entry, decision=UNDO, undoes=entry.uid, at=now(), note="", tags=(), reason="")
    return replace(entry, uid=f"undo-{entry.uid}", action=f"undo-{entry.action}")


def tidy_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """A semicolon divides tags, as it does in exported files."""
    parts = ";".join([tags] if isinstance(tags, str) else tags).split(";")
    return tuple(dict.fromkeys(filter(None, map(_line, parts))))


def _line(text: str) -> str:
    return " ".join(storable(text).split())
