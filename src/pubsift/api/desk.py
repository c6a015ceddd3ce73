"""What one reviewer sees of a project and does in it, as plain values for the page.

Only `conflicts` tells of other reviewers' judgements.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

from pubsift.api.model import READY_MADE
from pubsift.api.project import Project
from pubsift.errors import UsageError
from pubsift.record import Record
from pubsift.reports.explanation import links_of
from pubsift.review.consensus import CONFLICT, agreements, outcomes
from pubsift.review.order import highlights
from pubsift.review.order.start import model_name
from pubsift.review.status import stopping_for
from pubsift.review.store.connection import storable
from pubsift.review.store.judgements import DECISIONS, LABELS, NOBODY, SEARCH, SKIP, UNREAD, Entry
from pubsift.triage.ranking import lacks_abstract
from pubsift.wording import not_among

Json = dict[str, Any]

PAGE = 25
_SUGGESTED = 30


class Desk:
    def __init__(self, project: Project, reviewer: str | None) -> None:
        self._project, self._store, self._screening = project, project._store, project._screening
        self.reviewer = self._store.reviewer(reviewer)

    def state(self) -> Json:
        store, view = self._store, self._store.journal.view(self.reviewer)
        tally, papers = Counter(entry.decision for entry in view.values()), len(self._project)
        tally[UNREAD] = papers - sum(tally[decision] for decision in (*LABELS, SKIP))
        return {
            "project": storable(store.path.name),
            "reviewer": self.reviewer,
            "reviewers": sorted({*store.journal.reviewers, store.reviewer(None)}),
            "papers": papers,
            "counts": {decision: tally[decision] for decision in DECISIONS},
            "doubts": len(store.library.doubts()),
            "topic": store.database.setting("topic", ""),
            "model": model_name(store),
            "ready_made": READY_MADE,
            "words": self._words,
            "tags": _commonest(tag for entry in view.values() for tag in entry.tags),
            "reasons": _commonest(entry.reason for entry in view.values()),
        }

    def next(self) -> Json:
        numbers, chosen = self._screening.next(self.reviewer)
        return {
            "paper": self.paper(numbers[0]) if numbers else None,
            "chosen": chosen,
            "preparing": self._screening.is_preparing,
            "fault": self._screening.fault,
        }

    def paper(self, number: int) -> Json:
        number, screening = self._store.library.paper_of(number), self._screening
        record, words = self._store.library.paper(number), self._words
        telling = highlights.telling_words(
            record, screening.learnt(self.reviewer), screening.saved_model
        )
        title, abstract = highlights.pieces(record, telling, words["include"], words["exclude"])
        return _citation(record) | {
            "number": number,
            "shaded": {"title": title, "abstract": abstract},
            "judgement": _entry(self._store.journal.seen_by(self.reviewer, number)),
        }

    def listing(self, show: str, text: str, offset: int) -> Json:
        """List papers in the model's order. A search also looks in the reviewer's own remarks."""
        if show not in (*DECISIONS, "all"):
            raise UsageError(not_among(show, "choice of papers", (*DECISIONS, "all")))
        self._screening.learn(self.reviewer)
        order, journal = self._screening.order(self.reviewer), self._store.journal
        view, numbers = journal.view(self.reviewer), order.papers.tolist()
        numbers = [number for number in numbers if number not in journal.merged]
        if wanted := text.strip().casefold():
            found = self._store.library.search(text)
            found |= {
                paper
                for paper, entry in view.items()
                if wanted in " ".join([entry.note, entry.reason, *entry.tags]).casefold()
            }
            numbers = [number for number in numbers if number in found]
        if show != "all":
            numbers = [n for n in numbers if (view[n].decision if n in view else UNREAD) == show]
        is_queue = show == UNREAD and not wanted and not offset
        page = [self.paper(number) for number in numbers[offset : offset + PAGE]]
        return _paged(page, len(numbers)) | {"chosen": order.chosen if is_queue else SEARCH}

    def judge(self, papers: Sequence[int], decision: str | None, chosen: str, **rest: Any) -> str:
        return self._store.journal.judge(papers, decision, self.reviewer, chosen, **rest)

    def undo(self, action: str | None) -> Json:
        taken = self._store.journal.undo(self.reviewer, action)
        paper = self.paper(taken[0].record) if taken else None
        return {"undone": len(taken), "paper": paper, "entry": _entry(next(iter(taken), None))}

    def history(self, offset: int) -> Json:
        journal = self._store.journal
        own = [e for e in journal.entries if e.reviewer in (self.reviewer, NOBODY) and not e.undoes]
        page = []
        for entry in islice(reversed(own), offset, offset + PAGE):
            paper = journal.paper_of(entry)
            now = (
                journal.settled.get(paper)
                if entry.settles
                else journal.seen_by(self.reviewer, paper)
            )
            page.append(
                {
                    "number": paper,
                    "title": self._store.library.paper(paper).title,
                    "entry": _entry(entry),
                    "undone": entry.uid in journal.undone,
                    "stands": now is entry,
                }
            )
        return _paged(page, len(own))

    def duplicates(self, show: str, offset: int) -> Json:
        library = self._store.library
        pairs = library.merges() if show == "merged" else library.doubts(apart=show == "apart")

        def side(number: int) -> Json:
            source, record = library.copy(number)
            return _citation(record) | {"source": source, "number": number}

        page = [
            {"a": side(pair.a), "b": side(pair.b), "why": pair.why}
            for pair in pairs[offset : offset + PAGE]
        ]
        return _paged(page, len(pairs))

    def settle_duplicate(self, a: int, b: int, same: bool) -> None:
        if same:
            self._store.merge(a, b, self.reviewer)
        else:
            self._store.library.keep_apart(a, b)

    def conflicts(self, offset: int) -> Json:
        results = outcomes(self._store.journal)
        disputed = [(o.state != CONFLICT, paper) for paper, o in results.items() if o.is_disputed]
        page = [
            {
                "paper": self.paper(paper),
                "votes": list(map(_entry, results[paper].votes)),
                "settlement": _entry(results[paper].entries[0]) if settled else None,
            }
            for settled, paper in sorted(disputed)[offset : offset + PAGE]
        ]
        return _paged(page, len(disputed)) | {
            "open": sum(not settled for settled, _ in disputed),
            "agreements": list(map(str, agreements(results))),
        }

    def progress(self) -> Json:
        labels, _ = self._store.journal.sequence(self.reviewer)
        test = stopping_for(self._store, self.reviewer)
        return asdict(test) | {
            "verdict": test.verdict,
            "outlook": test.outlook,
            "round": self._store.library.round,
            "found_at": [place for place, label in enumerate(labels, start=1) if label],
        }

    def set_words(self, include: str | None, exclude: str | None) -> None:
        given = {"include": include, "exclude": exclude}
        if lists := {
            k: highlights.word_list(text) for k, text in given.items() if text is not None
        }:
            self._store.database.set(f"words of {self.reviewer}", self._words | lists)

    @property
    def _words(self) -> dict[str, list[str]]:
        none: dict[str, list[str]] = {"include": [], "exclude": []}
        return dict(self._store.database.setting(f"words of {self.reviewer}", none))


def _citation(record: Record) -> Json:
    names = ("id", "title", "abstract", "journal", "year", "volume", "issue", "pages", "retracted")
    return {name: getattr(record, name) for name in names} | {
        "authors": record.authors[:6] + ["et al."] * (len(record.authors) > 6),
        "terms": [*record.publication_types, *record.mesh, *record.keywords][:60],
        "links": links_of(record),
        "lacks_abstract": lacks_abstract(record),
    }


def _entry(entry: Entry | None) -> Json | None:
    return None if entry is None else asdict(entry)


def _paged(items: list[Json], total: int) -> Json:
    return {"items": items, "total": total, "size": PAGE}


def _commonest(values: Iterable[str]) -> list[str]:
    return [value for value, _ in Counter(filter(None, values)).most_common(_SUGGESTED)]
