"""Saved queries of PubMed and Europe PMC, and the new papers that they bring into a project.

Each step is a transaction of its own that the next run takes up: list the papers, add them, tell
of them. So a run that fails anywhere skips no paper and doubles none.
"""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

from pubsift.errors import ServiceError, UsageError
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.review import importing
from pubsift.review.entries import ABSTRACT, TOPIC
from pubsift.review.placing import Batch, placing
from pubsift.review.preprints import Versions, alike_records, is_preprint
from pubsift.review.store import Store
from pubsift.review.store.connection import storable
from pubsift.review.store.sources import Search
from pubsift.review.store.watches import EUROPE_PMC, NEW, PUBLISHED, PUBMED, News, Watch
from pubsift.sources import europepmc, pubmed, searching
from pubsift.triage.cutoff import check_share
from pubsift.wording import not_among

log = logging.getLogger(__name__)

SOURCES = {PUBMED: "PubMed", EUROPE_PMC: "Europe PMC"}
SCORER = "watch"  # the name under which a run's scores are stored

_PATIENCE = timedelta(days=365)  # for a paper, or its abstract, to turn up
_PUBMED_TAG = re.compile(r"\[[a-z][a-z /:]*\]", re.IGNORECASE)

Answers = dict[str, Record]  # by PMID, or else by Europe PMC's id


def save(
    store: Store,
    query: str,
    since: date | None,
    recall: float | None,
    source: str | None = None,
    rules: str | None = None,
) -> Watch:
    """Save a query, or change what is given of a saved one."""
    if not (query := _tidy(query)):
        raise UsageError("The query is empty. Write it as you would on PubMed's site.")
    if recall is not None:
        check_share("recall", recall, may_be_one=True)
    if since and since > date.today():
        raise UsageError(f"--since {since} lies in the future. Give today or an earlier day.")
    with store.writing():
        fresh = Watch(query, str(date.today()), source=source or PUBMED)
        watch = _find(store, query, source) or fresh
        if since and str(since) != watch.since:
            watch = replace(watch, since=str(since), succeeded=None)
        if recall is not None:
            watch = replace(watch, recall=recall)
        if rules is not None:
            watch = replace(watch, rules=storable(rules))
        store.watches.save(watch)
    if watch.source == EUROPE_PMC and (tag := _PUBMED_TAG.search(query)):
        log.warning(
            "%s is PubMed's syntax, for which Europe PMC may find nothing. Write fields as "
            "TITLE_ABS:word, and try the query on europepmc.org.",
            tag[0],
        )
    return watch


def remove(store: Store, query: str, source: str | None = None) -> None:
    if not (watch := _find(store, _tidy(query), source)):
        raise UsageError(f"{store.path}: it does not watch {query!r}. --list shows what it does.")
    store.watches.remove(watch)


def check_source(source: str | None) -> None:
    if source is not None and source not in SOURCES:
        raise UsageError(not_among(source, "source", SOURCES))


def _tidy(query: str) -> str:
    return " ".join(storable(query).split())


def _find(store: Store, query: str, source: str | None) -> Watch | None:
    check_source(source)
    found = [w for w in store.watches.all() if w.query == query and source in (None, w.source)]
    if len(found) > 1:
        raise UsageError(
            f"{store.path}: it watches {query!r} in both sources. Give --source too: "
            f"{' or '.join(SOURCES)}."
        )
    return found[0] if found else None


def gather(store: Store, progress: Progress) -> list[ServiceError]:
    """Bring in what is new. One query's failure, which is given back, holds up no other."""
    listing, fetching, adding = progress.split([("", 2), ("", 6), ("", 2)])
    faults, today = [], date.today()
    searched, from_europe, from_pubmed = [], Answers(), Answers()
    for watch in store.watches.all():
        try:
            if watch.source == PUBMED:
                _list_pubmed(store, watch, today, listing)
            else:
                from_europe |= _search_europe(store, watch, today, listing)
                searched.append(watch)
        except ServiceError as error:
            faults.append(ServiceError(f"Watching {watch.query!r} failed. {error}"))
    try:
        from_pubmed = _fetch_pubmed(store, today, fetching)
    except ServiceError as error:
        faults.append(error)

    for id in from_pubmed.keys() & from_europe.keys():  # PubMed's record, with the other's links
        record = from_pubmed[id]
        from_pubmed[id] = replace(record, extra=from_europe.pop(id).extra | record.extra)
    batches = _take(store, PUBMED, from_pubmed, today)
    batches += _take(store, EUROPE_PMC, from_europe, today)
    if batches:
        _add(store, batches, adding)
    for watch in searched:  # only now, since nothing but the same search brings those records
        store.watches.note_success(watch, today)
    return faults


def _days(watch: Watch) -> tuple[date, date | None]:
    last_run = date.fromisoformat(watch.succeeded) if watch.succeeded else None
    return date.fromisoformat(watch.since), last_run


def _id(record: Record) -> str:
    return record.pmid or record.id


def _list_pubmed(store: Store, watch: Watch, today: date, progress: Progress) -> None:
    with pubmed.connect() as client:
        pmids = searching.new_pmids(client, watch.query, *_days(watch), today, progress)
    with store.writing():
        store.watches.note_hits(watch, pmids, today)
        store.watches.note_success(watch, today)


def _search_europe(store: Store, watch: Watch, today: date, progress: Progress) -> Answers:
    with europepmc.connect() as client:
        records = client.new_records(watch.query, *_days(watch), today, progress)
        answers = {_id(record): record for record in records}
    store.watches.note_hits(watch, answers, today)
    return answers


def _fetch_pubmed(store: Store, today: date, progress: Progress) -> Answers:
    wanted = store.watches.wanted(PUBMED, since=today - _PATIENCE)
    with pubmed.connect() as client:
        answers = dict(client.records([w.id for w in wanted if w.record], progress, refresh=0))
        answers |= client.records([w.id for w in wanted if not w.record], progress, refresh=3600)
    return {pmid: record for pmid, record in answers.items() if record}


def _take(store: Store, source: str, answers: Answers, today: date) -> list[Batch]:
    """Fill in the late abstracts, and give each query's new records."""
    by_query: dict[str, list[Record]] = {}
    for wanted in store.watches.wanted(source, since=today - _PATIENCE):
        if (record := answers.get(wanted.id)) and not wanted.record:
            by_query.setdefault(wanted.query, []).append(record)
        elif record and record.abstract:
            with store.writing():
                store.papers.fill_in(wanted.record, record)
                store.watches.note_abstract(wanted.id)
    return [
        Batch(
            f"{SOURCES[source]}, {today}: {query}",
            records,
            importing.WATCH,
            search=Search(SOURCES[source], date=str(today), strategy=query),
        )
        for query, records in by_query.items()
    ]


def _add(store: Store, batches: Sequence[Batch], progress: Progress) -> None:
    versions = Versions(store)
    batches = [_without_known_preprints(store, batch, versions) for batch in batches]
    if not (batches := [batch for batch in batches if batch.records]):
        return
    with placing(store, batches, progress) as plan:
        importing.write(store, plan)
        (_, new_papers), alike = plan.arrivals(), alike_records(store, plan.doubts)
        arrived = [
            pair for one in plan.placed for pair in zip(one.numbers, one.batch.records, strict=True)
        ]
        for number, record in arrived:
            versions.add(number, record)
        for number, record in arrived:
            preprint = versions.published_from(number, record, alike[number])
            kind = PUBLISHED if preprint else NEW if number in new_papers else ""
            store.watches.note_record(_id(record), number, bool(record.abstract), kind, preprint)


def _without_known_preprints(store: Store, batch: Batch, versions: Versions) -> Batch:
    """A preprint is no news if the project has it in another version, or as a journal's paper."""
    records = []
    for record in batch.records:
        if is_preprint(record) and (known := versions.of(record)):
            store.watches.note_record(_id(record), known[0], has_abstract=True)
        else:
            records.append(record)
    return replace(batch, records=records)


def next_run(store: Store) -> int:
    """Only the runs that told of papers have a number."""
    return int(store.settings.get("digests", 0)) + 1


def told(store: Store, news: Sequence[News], scores: Mapping[int, Mapping[str, float]]) -> None:
    """`scores` are each paper's, by topic, with its only or highest one under ""."""
    with store.writing():
        for topic in {topic for own in scores.values() for topic in own}:
            pairs = ((paper, own[topic]) for paper, own in scores.items())
            store.scores.add(SCORER, pairs, TOPIC + topic if topic else ABSTRACT)
        store.watches.note_told(news, next_run(store))
        store.settings.count_up("digests")
