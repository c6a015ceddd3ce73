"""Saved PubMed queries, and the new papers that they bring into a project.

Each step is a transaction of its own that the next run takes up: list the PMIDs, add their papers,
tell of them. So a run that fails anywhere skips no paper and doubles none.
"""

from collections.abc import Sequence
from datetime import date, timedelta

from pubsift.errors import ServiceError, UsageError
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.review import importing
from pubsift.review.placing import Batch, placing
from pubsift.review.store import Store
from pubsift.review.store.connection import storable
from pubsift.review.store.sources import Search
from pubsift.review.store.watches import Found, Watch
from pubsift.sources import pubmed, searching
from pubsift.triage.cutoff import check_share

_PATIENCE = timedelta(days=365)  # for a paper, or its abstract, to turn up


def save(store: Store, query: str, since: date | None, recall: float | None) -> Watch:
    """Save a query, or change what is given of a saved one."""
    if not (query := " ".join(storable(query).split())):
        raise UsageError("The query is empty. Write it as you would on PubMed's site.")
    if recall is not None:
        check_share("recall", recall, may_be_one=True)
    if since and since > date.today():
        raise UsageError(f"--since {since} lies in the future. Give today or an earlier day.")
    return store.watches.save(query, since, recall)


def remove(store: Store, query: str) -> None:
    if not store.watches.remove(" ".join(storable(query).split())):
        raise UsageError(f"{store.path}: it does not watch {query!r}. --list shows what it does.")


def gather(store: Store, progress: Progress) -> list[ServiceError]:
    """Bring in what is new. One query's failure, which is given back, holds up no other."""
    listing, fetching, adding = progress.split([("", 1), ("", 6), ("", 2)])
    faults, today = [], date.today()
    with pubmed.connect() as client:
        for watch in store.watches.all():
            try:
                _list(store, client, watch, today, listing)
            except ServiceError as error:
                faults.append(ServiceError(f"Watching {watch.query!r} failed. {error}"))
        wanted = store.watches.wanted(since=today - _PATIENCE)
        new = [found.pmid for found in wanted if not found.record]
        again = [found.pmid for found in wanted if found.record]
        answers = dict(client.records(again, fetching, refresh=0))
        answers |= client.records(new, fetching, refresh=3600)

    by_query: dict[str, list[Record]] = {}
    for found in wanted:
        if (record := answers[found.pmid]) and not found.record:
            by_query.setdefault(found.query, []).append(record)
        elif record and record.abstract:
            with store.writing():
                store.papers.fill_in(found.record, record)
                store.watches.note_abstract(found.pmid)
    if by_query:
        _add(store, by_query, today, adding)
    return faults


def _list(
    store: Store, client: pubmed.PubMed, watch: Watch, today: date, progress: Progress
) -> None:
    since = date.fromisoformat(watch.since)
    last_run = date.fromisoformat(watch.succeeded) if watch.succeeded else None
    pmids = searching.new_pmids(client, watch.query, since, last_run, today, progress)
    store.watches.note_search(watch, pmids, today)


def _add(store: Store, by_query: dict[str, list[Record]], today: date, progress: Progress) -> None:
    batches = [
        Batch(
            f"PubMed, {today}: {query}",
            found,
            importing.WATCH,
            search=Search("PubMed", date=str(today), strategy=query),
        )
        for query, found in by_query.items()
    ]
    with placing(store, batches, progress) as plan:
        importing.write(store, plan)
        _, new_papers = plan.arrivals()
        for placed in plan.placed:
            for record, number in zip(placed.batch.records, placed.numbers, strict=True):
                has_abstract, is_new = bool(record.abstract), number in new_papers
                store.watches.note_record(record.pmid or "", number, has_abstract, is_new)


def told(store: Store, news: Sequence[Found]) -> None:
    with store.writing():
        store.watches.note_told(news)
        store.settings.count_up("digests")
