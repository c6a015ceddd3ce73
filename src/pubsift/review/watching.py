"""Saved PubMed queries, and the new papers that they bring into a project.

Each step is a transaction of its own that the next run takes up: list the PMIDs, add their papers,
tell of them. So a run that fails anywhere skips no paper and doubles none.
"""

from collections.abc import Sequence
from datetime import date, timedelta

from pubsift.errors import ServiceError, UsageError
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.review.importing import Batch, Numbers, add
from pubsift.review.store import Store
from pubsift.review.store.connection import storable
from pubsift.review.store.watches import Found, Watch
from pubsift.sources import pubmed, searching
from pubsift.triage.cutoff import check_share

# A record may start to match only once it is indexed, so each search reaches back this far.
_OVERLAP = timedelta(days=60)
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
    first = date.fromisoformat(watch.since)
    if watch.succeeded:
        first = max(first, date.fromisoformat(watch.succeeded) - _OVERLAP)
    last = today + timedelta(days=1)  # NCBI's day may be ahead of ours
    query = searching.added_between(watch.query, first.toordinal(), last.toordinal())
    store.watches.note_search(watch, searching.all_pmids(client, query, None, progress), today)


def _add(store: Store, by_query: dict[str, list[Record]], today: date, progress: Progress) -> None:
    batches = [Batch(f"PubMed, {today}: {query}", found) for query, found in by_query.items()]

    def note(placed: Numbers) -> int:
        for batch, numbers in zip(batches, placed, strict=True):
            for record, number in zip(batch.records, numbers, strict=True):
                is_new = store.papers.paper_of(number) == number
                store.watches.note_record(record.pmid or "", number, bool(record.abstract), is_new)
        return 0

    add(store, batches, progress, also=note, new_round=True)


def told(store: Store, news: Sequence[Found]) -> None:
    with store.writing():
        store.watches.note_told(news)
        store.settings.count_up("digests")
