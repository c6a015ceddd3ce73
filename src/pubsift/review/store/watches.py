"""Saved PubMed queries, and the new papers that they bring into a project.

Each step is a transaction of its own that the next run takes up: list the PMIDs, add their papers,
tell of them. So a run that fails anywhere skips no paper and doubles none.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from pubsift.errors import ServiceError, UsageError
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.review.importing import Batch, Numbers, add
from pubsift.review.store import Store
from pubsift.review.store.connection import storable
from pubsift.sources import pubmed, searching
from pubsift.triage.cutoff import check_share

NEW, ABSTRACT = "new", "abstract"
# A record may start to match only once it is indexed, so each search reaches back this far.
_OVERLAP = timedelta(days=60)
_PATIENCE = timedelta(days=365)  # for a paper, or its abstract, to turn up


@dataclass(frozen=True)
class Watch:
    query: str
    since: str
    recall: float
    succeeded: str | None


@dataclass(frozen=True)
class News:
    pmid: str
    record: int
    query: str
    kind: str


def watches(store: Store) -> list[Watch]:
    rows = store.database.rows("SELECT query, since, recall, succeeded FROM watches ORDER BY rowid")
    return list(itertools.starmap(Watch, rows))


def save(store: Store, query: str, since: date | None, recall: float | None) -> Watch:
    """Save a query, or change what is given of a saved one."""
    if not (query := " ".join(storable(query).split())):
        raise UsageError("The query is empty. Write it as you would on PubMed's site.")
    if recall is not None:
        check_share("recall", recall, may_be_one=True)
    if since and since > date.today():
        raise UsageError(f"--since {since} lies in the future. Give today or an earlier day.")
    with store.database.writing():
        change = store.database.rows
        change("INSERT OR IGNORE INTO watches VALUES (?, ?, 0.95, NULL)", query, str(date.today()))
        if since:
            statement = "UPDATE watches SET since = ?1, succeeded = NULL WHERE query = ?2"
            change(f"{statement} AND since != ?1", str(since), query)
        change("UPDATE watches SET recall = coalesce(?, recall) WHERE query = ?", recall, query)
    return next(watch for watch in watches(store) if watch.query == query)


def remove(store: Store, query: str) -> None:
    statement = "DELETE FROM watches WHERE query = ? RETURNING query"
    if not store.database.rows(statement, " ".join(storable(query).split())):
        raise UsageError(f"{store.path}: it does not watch {query!r}. --list shows what it does.")


def gather(store: Store, progress: Progress) -> list[ServiceError]:
    """Bring in what is new. One query's failure, which is given back, holds up no other."""
    listing, fetching, adding = progress.split([("", 1), ("", 6), ("", 2)])
    faults, today = [], date.today()
    with pubmed.connect() as client:
        for watch in watches(store):
            try:
                _list(store, client, watch, today, listing)
            except ServiceError as error:
                faults.append(ServiceError(f"Watching {watch.query!r} failed. {error}"))
        wanted = store.database.rows(
            "SELECT pmid, query, record FROM watched WHERE wanted AND found >= ?",
            str(today - _PATIENCE),
        )
        new, again = ([row[0] for row in wanted if bool(row[2]) is has] for has in (False, True))
        answers = dict(client.records(again, fetching, refresh=0))
        answers |= client.records(new, fetching, refresh=3600)

    by_query: dict[str, list[Record]] = {}
    for pmid, query, number in wanted:
        if (record := answers[pmid]) and not number:
            by_query.setdefault(query, []).append(record)
        elif record and record.abstract:
            with store.database.writing():
                store.library.fill_in(number, record)
                store.database.rows(
                    "UPDATE watched SET wanted = 0, news = iif(news = '', ?, news) WHERE pmid = ?",
                    *(ABSTRACT, pmid),
                )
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
    pmids = searching.all_pmids(client, query, None, progress)
    with store.database.writing():
        store.database.many(
            "INSERT OR IGNORE INTO watched (pmid, query, found) VALUES (?, ?, ?)",
            ((pmid, watch.query, str(today)) for pmid in pmids),
        )
        store.database.rows(
            "UPDATE watches SET succeeded = ? WHERE query = ? AND since = ?",
            *(str(today), watch.query, watch.since),
        )


def _add(store: Store, by_query: dict[str, list[Record]], today: date, progress: Progress) -> None:
    batches = [Batch(f"PubMed, {today}: {query}", found) for query, found in by_query.items()]

    def note(placed: Numbers) -> int:
        for batch, numbers in zip(batches, placed, strict=True):
            for record, number in zip(batch.records, numbers, strict=True):
                is_new = store.library.paper_of(number) == number
                store.database.rows(
                    "UPDATE watched SET record = ?, wanted = ?, news = ? "
                    "WHERE pmid = ? AND record IS NULL",
                    *(number, not record.abstract, NEW if is_new else "", record.pmid),
                )
        return 0

    add(store, batches, progress, also=note, new_round=True)


def untold(store: Store) -> list[News]:
    rows = store.database.rows("SELECT pmid, record, query, news FROM watched WHERE news != ''")
    return list(itertools.starmap(News, rows))


def told(store: Store, news: Sequence[News]) -> None:
    with store.database.writing():
        store.database.many(
            "UPDATE watched SET news = '' WHERE pmid = ? AND news = ?",
            ((item.pmid, item.kind) for item in news),
        )
        store.database.count_up("digests")
