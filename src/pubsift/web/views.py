"""Shapes what a session knows into the routes' replies.

Only `conflicts` tells of other reviewers' judgements of a paper.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from pubsift.api.model import READY_MADE
from pubsift.record import Record
from pubsift.reports.explanation import links_of
from pubsift.review.consensus import CONFLICT, agreements, outcomes
from pubsift.review.entries import SEARCH, Entry
from pubsift.review.session import Session
from pubsift.review.store.connection import storable
from pubsift.triage.ranking import lacks_abstract
from pubsift.web import replies

PAGE = 25
_SUGGESTED = 30


def state(session: Session) -> replies.State:
    store, own = session.store, session.judgements().values()
    return replies.State(
        project=storable(store.path.name),
        reviewer=session.reviewer,
        reviewers=sorted({*store.judgements.reviewers, store.reviewer(None)}),
        papers=len(store.papers),
        counts=session.counts(),
        doubts=len(store.papers.doubts()),
        topic=store.settings.get("topic", ""),
        model=store.scores.model_name,
        ready_made=list(READY_MADE),
        words=session.words,
        tags=_commonest(tag for entry in own for tag in entry.tags),
        reasons=_commonest(entry.reason for entry in own),
    )


def next_paper(session: Session) -> replies.Next:
    number, chosen = session.next()
    worker = session.review.worker
    return replies.Next(
        paper=paper(session, number) if number else None,
        chosen=chosen,
        preparing=session.review.queue.is_preparing,
        fault=worker.fault if worker else "",
    )


def paper(session: Session, number: int) -> replies.Paper:
    number = session.store.papers.paper_of(number)
    record, judgement = session.store.papers.paper(number), session.judgement(number)
    title, abstract = session.shade(record)
    return replies.Paper(
        **_citation(number, record),
        shaded=replies.Shaded(title=title, abstract=abstract),
        judgement=_entry(judgement) if judgement else None,
    )


def papers(session: Session, show: str, text: str, offset: int) -> replies.Papers:
    listing = session.listing(show, text)
    return replies.Papers(
        items=[paper(session, number) for number in listing.papers[offset : offset + PAGE]],
        total=len(listing.papers),
        size=PAGE,
        chosen=SEARCH if offset else listing.chosen,
    )


def undone(session: Session, entries: list[Entry]) -> replies.Undone:
    if not entries:
        return replies.Undone(undone=0, paper=None, entry=None)
    first = entries[0]
    return replies.Undone(
        undone=len(entries), paper=paper(session, first.record), entry=_entry(first)
    )


def history(session: Session, offset: int) -> replies.Paged[replies.Past]:
    page, total = session.history(offset, PAGE)
    items = [
        replies.Past(
            number=past.paper,
            title=session.store.papers.paper(past.paper).title,
            entry=_entry(past.entry),
            undone=past.undone,
            stands=past.stands,
        )
        for past in page
    ]
    return replies.Paged[replies.Past](items=items, total=total, size=PAGE)


def duplicates(session: Session, show: str, offset: int) -> replies.Paged[replies.Pair]:
    stored = session.store.papers
    pairs = stored.merges() if show == "merged" else stored.doubts(apart=show == "apart")

    def side(number: int) -> replies.Side:
        source, record = stored.copy(number)
        return replies.Side(**_citation(number, record), source=source)

    items = [
        replies.Pair(a=side(pair.a), b=side(pair.b), why=pair.why)
        for pair in pairs[offset : offset + PAGE]
    ]
    return replies.Paged[replies.Pair](items=items, total=len(pairs), size=PAGE)


def conflicts(session: Session, offset: int) -> replies.Conflicts:
    results = outcomes(session.store.judgements)
    disputed = [(o.state != CONFLICT, number) for number, o in results.items() if o.is_disputed]
    items = [
        replies.Conflict(
            paper=paper(session, number),
            votes=list(map(_entry, results[number].votes)),
            settlement=_entry(results[number].entries[0]) if settled else None,
        )
        for settled, number in sorted(disputed)[offset : offset + PAGE]
    ]
    return replies.Conflicts(
        items=items,
        total=len(disputed),
        size=PAGE,
        open=sum(not settled for settled, _ in disputed),
        agreements=list(map(str, agreements(results))),
    )


def progress(session: Session) -> replies.Progress:
    test, found_at = session.progress()
    return replies.Progress(
        **asdict(test),
        verdict=test.verdict,
        outlook=test.outlook,
        round=session.store.sources.round,
        found_at=found_at,
    )


def _citation(number: int, record: Record) -> dict[str, Any]:
    names = ("id", "title", "abstract", "journal", "year", "volume", "issue", "pages", "retracted")
    authors = record.authors if len(record.authors) <= 6 else [*record.authors[:6], "et al."]
    return {name: getattr(record, name) for name in names} | {
        "number": number,
        "authors": authors,
        "terms": [*record.publication_types, *record.mesh, *record.keywords][:60],
        "links": links_of(record),
        "lacks_abstract": lacks_abstract(record),
    }


def _entry(entry: Entry) -> replies.Entry:
    return replies.Entry.model_validate(entry, from_attributes=True)


def _commonest(values: Iterable[str]) -> list[str]:
    return [value for value, _ in Counter(filter(None, values)).most_common(_SUGGESTED)]
