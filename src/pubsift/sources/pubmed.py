"""PubMed through NCBI's E-utilities: single searches, and the text of PMIDs."""

import io
import logging
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from lxml import etree

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.reading import read_source
from pubsift.formats.streams.containers import stream_sources
from pubsift.formats.streams.xmlstream import Element, root_name
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.sources.cache import DAY, Cache
from pubsift.sources.service import BadReply, Service, contact_address, quoted
from pubsift.wording import count

log = logging.getLogger(__name__)

CEILING = 9999  # the most PMIDs that one search gives, whatever its count
BATCH = 200
_DOIS_IN_A_QUERY = 100
INTERVALS = (0.37, 0.11)  # seconds between requests, without an API key and with one
_WAIT_FOR_ABSTRACT = 7 * DAY  # a new record often gets its abstract later


@dataclass(frozen=True)
class Hits:
    count: int
    pmids: list[str]
    remarks: list[str]  # such as a phrase that was not found, and so was ignored
    translation: str  # the query that really ran


class PubMed:
    def __init__(self, service: Service, cache: Cache) -> None:
        self._service, self._cache = service, cache
        identity = {"tool": "pubsift", "email": contact_address(), "api_key": service.secret}
        self._common = {"db": "pubmed", "retmode": "xml"} | {k: v for k, v in identity.items() if v}

    def search(self, terms: Mapping[str, str], most: int = CEILING) -> Hits:
        """Run one search, and give its count and up to `most` of its PMIDs, newest first."""

        def page(start: int) -> Hits:
            paging = {"retstart": str(start), "retmax": str(min(most, CEILING) - start)}
            return self._service.ask("esearch.fcgi", {**self._common, **terms, **paging}, _hits)

        hits = page(0)
        while len(hits.pmids) < min(hits.count, most, CEILING):
            if not (more := page(len(hits.pmids)).pmids):
                break
            hits.pmids.extend(more)
        del hits.pmids[most:]
        return hits

    def records(
        self, pmids: Sequence[str], progress: Progress, refresh: float = math.inf
    ) -> Iterator[tuple[str, Record | None]]:
        """Give each PMID with its record, or with None if PubMed has none.

        A cached record serves unless it is older than `refresh` seconds.
        """
        for start in range(0, len(pmids), BATCH):
            batch = pmids[start : start + BATCH]
            progress(start / len(pmids), f"fetching {count(len(pmids), 'paper')} from PubMed")
            found = {pmid: record for pmid in batch if (record := self._cached(pmid, refresh))}
            if wanted := [pmid for pmid in dict.fromkeys(batch) if pmid not in found]:
                parameters = {**self._common, "id": ",".join(wanted)}
                fresh = self._service.ask("efetch.fcgi", parameters, _records)
                self._cache.put({pmid: asdict(record) for pmid, record in fresh.items()})
                found |= fresh
            yield from ((pmid, found.get(pmid)) for pmid in batch)
        progress(1.0)

    def by_doi(
        self, dois: Sequence[str], progress: Progress, refresh: float = math.inf
    ) -> Iterator[tuple[str, Record]]:
        """Give those of these DOIs, in lower case, that it knows: the cached ones first."""
        wanted = []
        for doi in dois:
            entry = self._cache.get(f"doi {doi}")
            if entry and (record := self._cached(entry[0], refresh)):
                yield doi, record
            else:
                wanted.append(doi)
        for start in range(0, len(wanted), _DOIS_IN_A_QUERY):
            progress(start / len(wanted), f"asking PubMed for {count(len(wanted), 'DOI')}")
            batch = wanted[start : start + _DOIS_IN_A_QUERY]
            query = " OR ".join(f"{quoted(doi)}[doi]" for doi in batch)
            pmids = self.search({"term": query}, 5 * len(batch)).pmids
            # A search is loose, so only a record's own DOI counts. Of two with one DOI, the older
            # is the paper itself.
            answers = self.records(sorted(pmids, key=int, reverse=True), Progress(), refresh)
            known = {record.doi.lower(): record for _, record in answers if record and record.doi}
            found = {doi: known[doi] for doi in batch if doi in known}
            self._cache.put({f"doi {doi}": record.pmid for doi, record in found.items()})
            yield from found.items()

    def is_cached(self, pmid: str) -> bool:
        return self._cache.get(pmid) is not None

    def _cached(self, pmid: str, refresh: float) -> Record | None:
        if not (entry := self._cache.get(pmid)):
            return None
        record, age = Record(**entry[0]), entry[1]
        if not record.abstract and refresh < math.inf:
            refresh = min(refresh, _WAIT_FOR_ABSTRACT)
        return record if age < refresh else None


@contextmanager
def connect() -> Iterator[PubMed]:
    key = os.environ.get("NCBI_API_KEY", "").strip()
    address = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    service = Service("PubMed", "PUBSIFT_EUTILS_URL", address, INTERVALS[bool(key)], key)
    with service, Cache(service.address) as cache:
        yield PubMed(service, cache)


def _root(reply: bytes, expected: str) -> Element:
    if not reply.lstrip().startswith(b"<"):
        raise BadReply(reply[:300].decode(errors="replace") or "the reply was empty")
    if root_name(reply[:2000].decode(errors="replace")).lower() == "html":
        raise BadReply("it sent a web page")
    try:
        root = etree.fromstring(reply.lstrip(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        raise BadReply("the reply was broken or cut short") from None
    if (error := root if root.tag == "ERROR" else root.find("ERROR")) is not None:
        raise BadReply(" ".join((error.text or "an error").split()), refusal=True)
    if root.tag != expected:
        raise BadReply(f"it sent <{root.tag}>")
    return root


def _hits(reply: bytes) -> Hits:
    root = _root(reply, "eSearchResult")
    if not (total := (root.findtext("Count") or "").strip()).isdecimal():
        raise BadReply("the reply has no count")
    remarks = [
        f"{remark.tag}: {remark.text}"
        for remark in root.xpath("ErrorList/*|WarningList/*")
        # Neither an empty result nor the ceiling, which `searching` gets round, is news.
        if not (remark.text or "").startswith(("No items found", "Restrictions achieved"))
    ]
    pmids = [(element.text or "").strip() for element in root.iterfind("IdList/Id")]
    if not all(map(str.isdecimal, pmids)):
        raise BadReply("the reply lists something other than PMIDs")
    return Hits(int(total), pmids, remarks, root.findtext("QueryTranslation") or "")


def _records(reply: bytes) -> dict[str, Record]:
    _root(reply, "PubmedArticleSet")
    try:
        return {
            record.pmid: record  # of several versions, the last is the newest
            for source in stream_sources(io.BytesIO(reply), "PubMed's reply")
            for record in read_source(source, ReadOptions())
            if record.pmid
        }
    except InputError as error:
        raise BadReply(str(error), refusal=True) from None
