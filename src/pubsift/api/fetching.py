"""Gets papers from PubMed and Europe PMC: by query, by PMID, or at random."""

import itertools
import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace

from pubsift.errors import InputError, ServiceError, UsageError
from pubsift.formats.cleaning.annotations import FIELD
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.sources import europepmc, pubmed, pubtator, searching
from pubsift.sources.cache import DAY
from pubsift.wording import count, some

log = logging.getLogger(__name__)

SOURCES = ("pubmed", "europepmc")
_REFRESH = 30 * DAY  # after which `fetch` asks again, for retractions and new MeSH terms
_CHUNK = 2000


@dataclass
class Fetch:
    """A query or a list of PMIDs to fetch. Going through it fills `missing`."""

    query: str | None
    pmids: Sequence[str] | None
    source: str
    most: int | None
    refresh: bool
    progress: Progress
    missing: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if bool(self.query and self.query.strip()) == (self.pmids is not None):
            raise UsageError("Give either a query or --pmids FILE.")
        if self.source not in SOURCES:
            raise UsageError(f"{self.source!r} is no source. Use one of: {', '.join(SOURCES)}.")
        if self.most is not None and self.most < 1:
            raise UsageError(f"The limit must be 1 or more, not {self.most}.")

    def __iter__(self) -> Iterator[Record]:
        pmids = list(dict.fromkeys(self.pmids or []))[: self.most]
        if self.source == "europepmc":
            with europepmc.connect() as europe:
                if self.query:
                    yield from europe.search(self.query, self.most, self.progress)
                else:
                    yield from self._found(europe.records(pmids, self.progress))
            return
        with pubmed.connect() as client:
            listing, reading = self.progress.split([("", 1), ("", 20)])
            if self.query:
                pmids = searching.all_pmids(client, self.query, self.most, listing)
            yield from self._found(client.records(pmids, reading, 0 if self.refresh else _REFRESH))

    def _found(self, answers: Iterable[tuple[str, Record | None]]) -> Iterator[Record]:
        for pmid, record in answers:
            if record:
                yield record
            else:
                self.missing.append(pmid)
        _report_missing(self.missing)


def with_text(records: Iterable[Record], name: str, progress: Progress) -> Iterator[Record]:
    """Fill in the records that are only a PMID. What the user gave with one stays as it is."""
    missing: list[str] = []
    records, done = iter(records), 0
    while chunk := list(itertools.islice(records, _CHUNK)):
        found = {}
        if pmids := [record.pmid for record in chunk if record.is_bare_pmid and record.pmid]:
            progress(0.0, f"fetching text from PubMed, {done:,} so far")
            try:
                with pubmed.connect() as client:
                    found = dict(client.records(pmids, progress))
            except ServiceError as error:
                raise ServiceError(f"{name}: can't fetch the text of its PMIDs. {error}") from None
            missing += [pmid for pmid, record in found.items() if not record]
            done += len(pmids)
        for record in chunk:
            fetched = found.get(record.pmid or "") if record.is_bare_pmid else None
            yield _filled(record, fetched) if fetched else record
    _report_missing(missing)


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


def _report_missing(pmids: Sequence[str]) -> None:
    if pmids:
        log.warning(
            "%s did not come back, being unknown or withdrawn: %s.",
            count(len(pmids), "PMID"),
            some(pmids, 20),
        )
