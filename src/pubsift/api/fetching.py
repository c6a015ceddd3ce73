"""What other commands get from the services: text, annotations, and a sample at random."""

import itertools
import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace

from pubsift.errors import InputError, ServiceError, UsageError
from pubsift.formats.cleaning.annotations import FIELD
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.sources import dois, pubmed, pubtator, searching
from pubsift.wording import count, some

log = logging.getLogger(__name__)

_CHUNK = 2000


def with_text(
    records: Iterable[Record], name: str, progress: Progress, amid_text: bool = False
) -> Iterator[Record]:
    """Fill in the records that are only a PMID or a DOI. What the user gave with one stays.

    `amid_text` says that a record with a text came before these.
    """
    missing: list[str] = []
    records, done = iter(records), 0
    while chunk := list(itertools.islice(records, _CHUNK)):
        wanted = [identifier(record) for record in chunk if not record.has_text]
        found = {}
        amid_text = amid_text or len(wanted) < len(chunk)
        if keys := list(dict.fromkeys(filter(None, wanted))):
            progress(0.0, f"fetching text, {done:,} so far")
            found = _fetched(keys, name, progress, amid_text)
            missing += [key for key, record in found.items() if not record]
            done += len(found)
        for record in chunk:
            fetched = None if record.has_text else found.get(identifier(record))
            yield _filled(record, fetched) if fetched else record
    report_missing(missing)


def identifier(record: Record) -> str:
    """Give what a paper is fetched by: its PMID, or else its DOI in lower case, or nothing."""
    return record.pmid or (record.doi or "").lower()


def is_doi(key: str) -> bool:
    return "/" in key


def _fetched(
    keys: Sequence[str], name: str, progress: Progress, amid_text: bool
) -> dict[str, Record | None]:
    found: dict[str, Record | None] = {}
    try:
        if pmids := [key for key in keys if not is_doi(key)]:
            with pubmed.connect() as client:
                found |= client.records(pmids, progress)
    except ServiceError as error:
        raise ServiceError(f"{name}: can't fetch the text of its PMIDs. {error}") from None
    wanted = list(filter(is_doi, keys))
    try:
        return found | dict.fromkeys(wanted) | dois.records(wanted, progress)
    except ServiceError as error:
        if not amid_text:
            raise ServiceError(f"{name}: can't fetch the text of its DOIs. {error}") from None
        # An export with a stray empty row is still of use offline.
        log.warning("%s: %s got no text. %s", name, count(len(wanted), "bare DOI"), error)
        return found


def with_annotations(records: Iterable[Record], progress: Progress) -> Iterator[Record]:
    """Add PubTator's annotations to the records that have a PMID and none yet."""
    records, done, without = iter(records), 0, 0
    with pubtator.connect() as client:
        while chunk := list(itertools.islice(records, 500)):
            progress(0.0, f"asking PubTator, {done:,} papers so far")
            found = client.annotations([r.pmid for r in chunk if r.pmid and FIELD not in r.extra])
            done += len(chunk)
            for record in chunk:
                lines = record.extra.get(FIELD, found.get(record.pmid or ""))
                without += lines is None
                yield replace(record, extra=record.extra | {FIELD: lines}) if lines else record
    if without:
        log.warning(
            "No annotations for %s, with no PMID or unknown to PubTator.", count(without, "paper")
        )


def background_sample(
    query: str, judged: Sequence[Record], size: int | None, seed: int, progress: Progress
) -> list[Record]:
    """Sample a query's papers, with the relevant papers' share from each year.

    Otherwise a model could tell the classes apart by the words of their time.
    """
    if size is not None and size < 1:
        raise UsageError(f"The background's size must be 1 or more, not {size}.")
    relevant = [record for record in judged if record.label == 1]
    with pubmed.connect() as client:
        undated = [record.pmid for record in relevant if record.pmid and not record.year]
        years = [record.year for record in relevant]
        years += [record.year for _, record in client.records(undated, progress) if record]
        tally = Counter(filter(None, years))
        if not tally:
            raise InputError(
                "--background-query matches the years of the relevant papers, but none has a year "
                "or a PMID. Add either, or fetch a sample and give it with --background."
            )
        size = size or min(max(500, 2 * len(relevant)), 5000)
        wanted = Counter({year: math.ceil(size * n / tally.total()) for year, n in tally.items()})
        excluded = {record.pmid for record in judged if record.pmid}
        sample: list[Record] = []
        for year, pmids in searching.sample_by_year(
            client, query, wanted, excluded, seed, progress
        ):
            # A paper without an abstract would teach that a missing abstract means irrelevant.
            usable = (r for _, r in client.records(pmids, Progress()) if r and r.abstract)
            sample += itertools.islice(usable, wanted[year])
    if not sample:
        raise InputError(f"PubMed has no abstracts for {query!r} in those years. Widen the query.")
    if len(sample) < 0.9 * size:
        log.warning(
            "The background query gave only %s in those years.", count(len(sample), "paper")
        )
    return sample


def _filled(record: Record, fetched: Record) -> Record:
    own = {f.name: value for f in fields(Record) if (value := getattr(record, f.name))}
    own.update(label=record.label, extra=fetched.extra | record.extra)
    return replace(fetched, **own)


def report_missing(keys: Sequence[str]) -> None:
    kinds = [
        ("PMID", "unknown or withdrawn", [key for key in keys if not is_doi(key)]),
        ("DOI", "outside PubMed and Europe PMC, or mistyped", list(filter(is_doi, keys))),
    ]
    for kind, cause, missing in kinds:
        if missing:
            number, listed = count(len(missing), kind), some(missing, 20)
            log.warning("%s did not come back, being %s: %s.", number, cause, listed)
