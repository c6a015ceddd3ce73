"""Fetches the bodies of the open-access papers among any that are read."""

import itertools
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pubsift.errors import InputError, ServiceError
from pubsift.formats.documents.body import body_of
from pubsift.formats.documents.reading import read_full_text
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.sections import Section, as_body
from pubsift.sources import europepmc, openalex, unpaywall
from pubsift.sources.attempts import Attempts, Unanswered
from pubsift.sources.cache import DAY, Cache
from pubsift.sources.downloads import download
from pubsift.sources.service import Service, contact_address
from pubsift.wording import count

log = logging.getLogger(__name__)

_CHUNK = 200
_MOST_COPIES = 4  # that are tried of each service's
_CLOSED_FOR = 7 * DAY  # after which a paper that was not open is asked for again


def with_bodies(records: Iterable[Record], name: str, progress: Progress) -> Iterator[Record]:
    """Give each record, with a body if it has an open copy, and say in the end how many do."""
    records, asked, got = iter(records), 0, 0
    with (
        europepmc.connect() as europe,
        openalex.connect() as alex,
        unpaywall.connect() as wall,
        Cache(
            f"{os.environ.get('PUBSIFT_EUROPEPMC_URL', '')} {alex.service.address} bodies"
        ) as cache,
    ):
        fetcher = _Fetcher(europe, alex, wall, cache)
        while chunk := list(itertools.islice(records, _CHUNK)):
            fetcher.look_up([record for record in chunk if not record.body])
            for record in chunk:
                if not record.body:
                    progress(0.0, f"fetching full texts, {got:,} of {asked:,} so far")
                    record = replace(record, body=fetcher.body(record))
                    asked, got = asked + 1, got + bool(record.body)
                yield record
    faults = " ".join(fetcher.attempts.faults)
    if faults and not got and not fetcher.answered:
        raise ServiceError(f"{name}: can't fetch the full texts. {faults}")
    if asked:
        log.warning(
            "%s: got the open-access full text of %s of %s.%s",
            name,
            f"{got:,}",
            count(asked, "paper"),
            f" Some may have been missed, so run it again later. {faults}" if faults else "",
        )


class _Fetcher:
    def __init__(
        self, europe: europepmc.EuropePMC, alex: openalex.OpenAlex, wall: Service, cache: Cache
    ) -> None:
        self._europe, self._alex, self._wall, self._cache = europe, alex, wall, cache
        self._pmcids: dict[str, str] | None = None  # None if Europe PMC gave no answer
        self.attempts, self.answered = Attempts(), False

    def look_up(self, records: Sequence[Record]) -> None:
        """Ask of many at once whether Europe PMC has them open."""
        wanted = [one for one in records if _key(one) and self._cached(one) is None]
        self._pmcids = None
        with suppress(Unanswered):
            listings = self.attempts.ask("listings", self._europe.listings, wanted)
            pairs = zip(wanted, listings, strict=True)
            self._pmcids = {_key(one): found.open_pmcid for one, found in pairs if found}

    def body(self, record: Record) -> list[Section]:
        if not _key(record):
            return []
        if (body := self._cached(record)) is not None:
            self.answered = True
            return body
        services: list[Callable[[Record], list[Section]]] = [self._from_europe_pmc]
        services += [self._from_openalex] if record.doi or record.pmid else []
        services += [self._from_unpaywall] if record.doi and contact_address() else []
        body, is_sure = [], True
        for service in services:
            try:
                body, self.answered = service(record), True
            except Unanswered:
                is_sure = False
            if body:
                break
        if body or is_sure:
            self._cache.put({_key(record): body})
        return body

    def _cached(self, record: Record) -> list[Section] | None:
        cached = self._cache.get(_key(record))
        return as_body(cached[0]) if cached and (cached[0] or cached[1] < _CLOSED_FOR) else None

    def _from_europe_pmc(self, record: Record) -> list[Section]:
        if not (pmcid := (self._pmcids or {}).get(_key(record), record.pmcid)):
            if self._pmcids is None:
                raise Unanswered
            return []
        return _read(self.attempts.ask("full text", self._europe.full_text, pmcid), record)

    def _from_openalex(self, record: Record) -> list[Section]:
        work = self.attempts.ask("work", self._alex.work, record)
        return _from_links(work.pdfs if work else [], self._alex.service, record)

    def _from_unpaywall(self, record: Record) -> list[Section]:
        asked = self._wall, record.doi or "", contact_address()
        pdfs, _ = self.attempts.ask("open copies", unpaywall.open_copies, *asked)
        return _from_links(pdfs, self._wall, record)


def _from_links(pdfs: Sequence[str], service: Service, record: Record) -> list[Section]:
    for address in pdfs[:_MOST_COPIES]:
        with suppress(ServiceError):
            if body := _read(download(address, service.address), record):
                return body
    return []


def _read(content: bytes, record: Record) -> list[Section]:
    """The service vouches for it, unless it names another paper as its own."""
    try:
        text = read_full_text(content, record.id)
    except InputError:
        return []
    pairs = [(a, b) for a, b in ((text.pmid, record.pmid), (text.doi, record.doi)) if a and b]
    is_another = pairs and all(ours.lower() != theirs.lower() for ours, theirs in pairs)
    return [] if is_another else body_of(text)


def _key(record: Record) -> str:
    return record.pmid or (record.doi or "").lower() or record.pmcid
