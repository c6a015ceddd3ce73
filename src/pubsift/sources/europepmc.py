"""Europe PMC's search, which has preprints as well as PubMed's papers."""

import json
import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pubsift.errors import ServiceError
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean, strip_markup
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.sources.cache import DAY, Cache
from pubsift.sources.service import BadReply, Service, quoted
from pubsift.wording import count

log = logging.getLogger(__name__)

PAGE = 1000
INTERVAL = 0.15  # seconds between requests; Europe PMC states no limit
_IN_A_QUERY = {"pmid": 50, "doi": 20}  # so that the address stays short


class EuropePMC:
    def __init__(self, service: Service, cache: Cache) -> None:
        self._service, self._cache = service, cache

    def search(self, query: str, most: int | None, progress: Progress) -> Iterator[Record]:
        """Give a query's papers. Its pages stay in the cache until the last, to resume from."""
        maker, seen = RecordMaker("Europe PMC", ReadOptions()), set[str]()
        size, cursor, pages = min(PAGE, most or PAGE), "*", list[str]()
        while cursor and (key := json.dumps([query, size, cursor])) not in pages:
            pages.append(key)
            if (cached := self._cache.get(key)) and cached[1] < DAY:
                page = cached[0]
            else:
                page = self._service.ask("search", _terms(query, cursor, size), _page)
                self._cache.put({key: page})
            wanted = min(page["count"], most or page["count"])
            for hit in page["hits"]:
                record = _record(hit, len(seen) + 1, maker)
                if record.id not in seen and len(seen) != most:
                    seen.add(record.id)
                    yield record
            progress(min(1.0, len(seen) / max(wanted, 1)), f"fetching {count(wanted, 'paper')}")
            cursor = page["next"] if page["hits"] and len(seen) != most else ""
        self._cache.forget(pages)
        maker.finish()
        if len(seen) < wanted:
            log.warning(
                "Europe PMC counts %s, but gave %s.", count(wanted, "paper"), f"{len(seen):,}"
            )

    def records(
        self, pmids: Sequence[str], progress: Progress, refresh: float = math.inf
    ) -> Iterator[tuple[str, Record | None]]:
        """Give each PMID with its record, or with None if Europe PMC has none.

        A cached record serves unless it is older than `refresh` seconds.
        """
        maker, size = RecordMaker("Europe PMC", ReadOptions()), _IN_A_QUERY["pmid"]
        for start in range(0, len(pmids), size):
            progress(start / len(pmids), f"fetching {count(len(pmids), 'paper')}")
            batch = pmids[start : start + size]
            hits = self._cached("pmid", batch, refresh)
            if wanted := [pmid for pmid in batch if pmid not in hits]:
                query = f"SRC:MED AND ({' OR '.join(f'EXT_ID:{pmid}' for pmid in wanted)})"
                hits |= self._look_up("pmid", query)
            for place, pmid in enumerate(batch, start + 1):
                yield pmid, _record(hits[pmid], place, maker) if pmid in hits else None
        maker.finish()

    def by_doi(
        self, dois: Sequence[str], progress: Progress, refresh: float = math.inf
    ) -> Iterator[tuple[str, Record]]:
        """Give those of these DOIs, in lower case, that it knows: the cached ones first."""
        maker, size = RecordMaker("Europe PMC", ReadOptions()), _IN_A_QUERY["doi"]
        hits = self._cached("doi", dois, refresh)
        yield from ((doi, _record(hit, 1, maker)) for doi, hit in hits.items())
        wanted = [doi for doi in dois if doi not in hits]
        for start in range(0, len(wanted), size):
            progress(start / len(wanted), f"asking Europe PMC for {count(len(wanted), 'DOI')}")
            batch = wanted[start : start + size]
            hits = self._look_up("doi", " OR ".join(f"DOI:{quoted(doi)}" for doi in batch))
            yield from ((doi, _record(hits[doi], 1, maker)) for doi in batch if doi in hits)

    def _cached(self, field: str, values: Sequence[str], refresh: float) -> dict[str, Any]:
        entries = {value: self._cache.get(f"hit {field} {value}") for value in values}
        return {value: found[0] for value, found in entries.items() if found and found[1] < refresh}

    def _look_up(self, field: str, query: str) -> dict[str, Any]:
        """Run a query of identifiers, and cache and give its hits by their `field`."""
        hits: list[dict[str, Any]] = []
        cursor = "*"
        while cursor:
            page = self._service.ask("search", _terms(query, cursor, PAGE), _page_of_a_sound_query)
            hits += page["hits"]
            cursor = page["next"] if page["hits"] and len(hits) < page["count"] else ""
        hits.sort(key=lambda hit: hit.get("source") == "MED")  # the last with a DOI wins
        found = {str(hit[field]).lower(): hit for hit in hits if hit.get(field)}
        self._cache.put({f"hit {field} {value}": hit for value, hit in found.items()})
        return found


@contextmanager
def connect() -> Iterator[EuropePMC]:
    address = "https://www.ebi.ac.uk/europepmc/webservices/rest"
    service = Service("Europe PMC", "PUBSIFT_EUROPEPMC_URL", address, INTERVAL, is_flaky=True)
    service.address = service.address.removesuffix("/search")
    with service, Cache(service.address) as cache:
        yield EuropePMC(service, cache)


def _terms(query: str, cursor: str, size: int) -> dict[str, str]:
    paging = {"cursorMark": cursor, "pageSize": str(size)}
    return {"query": query, "format": "json", "resultType": "core"} | paging


def _page_of_a_sound_query(reply: bytes) -> dict[str, Any]:
    """We wrote this query, so any error that the service names is a passing one."""
    try:
        return _page(reply)
    except BadReply as error:
        raise BadReply(str(error)) from None


def _page(reply: bytes) -> dict[str, Any]:
    try:
        body = json.loads(reply, strict=False)
        if "errMsg" in body:
            raise BadReply(str(body["errMsg"]), refusal=True)
        if "hitCount" not in body:
            raise BadReply("it is overloaded, or it rejected a parameter")
        hits = list(map(dict, _at(body, "resultList", "result") or []))
        return {"count": int(body["hitCount"]), "hits": hits, "next": body.get("nextCursorMark")}
    except (ValueError, TypeError, AttributeError):
        is_page = reply.lstrip().startswith(b"<")
        raise BadReply("it sent a web page" if is_page else "the reply was broken") from None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _record(hit: dict[str, Any], place: int, maker: RecordMaker) -> Record:
    source, name = clean(hit.get("source")), clean(hit.get("id"))
    if not name:
        raise ServiceError("Europe PMC sent a paper without an id. Try again later.")
    authors = [
        ", ".join(filter(None, [_at(author, "lastName"), _at(author, "firstName")]))
        or _at(author, "collectiveName")
        or _at(author, "fullName")
        for author in _at(hit, "authorList", "author") or []
    ]
    headings = _at(hit, "meshHeadingList", "meshHeading") or []
    known = {
        # Its own ids are unique only within a source, but those with letters name theirs.
        "id": name if source == "MED" or name.startswith(source) else f"{source}:{name}",
        "pmid": hit.get("pmid"),
        "doi": hit.get("doi"),
        "title": strip_markup(clean(hit.get("title"))),
        "abstract": strip_markup(clean(hit.get("abstractText"))),
        "authors": authors or hit.get("authorString"),
        "journal": _at(hit, "journalInfo", "journal", "title")
        or _at(hit, "bookOrReportDetails", "publisher"),
        "year": hit.get("pubYear"),
        "volume": _at(hit, "journalInfo", "volume"),
        "issue": _at(hit, "journalInfo", "issue"),
        "pages": hit.get("pageInfo"),
        "pmcid": hit.get("pmcid"),
        "keywords": _at(hit, "keywordList", "keyword"),
        "mesh": [_at(heading, "descriptorName") for heading in headings],
        "publication_types": _at(hit, "pubTypeList", "pubType"),
        "language": hit.get("language"),
    }
    return maker.make(known, {"europepmc_source": source}, place)
