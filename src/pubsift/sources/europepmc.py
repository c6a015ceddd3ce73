"""Europe PMC's search, which has preprints as well as PubMed's papers."""

import itertools
import json
import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote

from pubsift.errors import ServiceError
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean, strip_markup
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.sources.cache import DAY, Cache
from pubsift.sources.replies import at, json_object, listed
from pubsift.sources.service import BadReply, Service, quoted
from pubsift.wording import count

log = logging.getLogger(__name__)

PAGE = 1000
INTERVAL = 0.15  # seconds between requests; Europe PMC states no limit
# Extra fields, with the ids of a paper's preprints, a preprint's paper, and its other versions.
PREPRINT, PUBLISHED, VERSIONS = "europepmc_preprint", "europepmc_published", "europepmc_versions"
_LOOK_BACK = timedelta(days=30)  # for a record that shows, or gets its abstract, after its date
_IN_A_QUERY = {"pmid": 50, "doi": 20}  # so that the address stays short
_LISTS = [("resultList", "result"), ("referenceList", "reference"), ("citationList", "citation")]


@dataclass(frozen=True)
class Listing:
    name: str  # its source and its id, as in MED/123
    open_pmcid: str  # empty unless its full text is open
    is_retracted: bool


class EuropePMC:
    def __init__(self, service: Service, cache: Cache) -> None:
        self._service, self._cache = service, cache
        self._passing: list[str] = []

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

    def new_records(
        self, query: str, since: date, last_run: date | None, today: date, progress: Progress
    ) -> Iterator[Record]:
        """Give what was indexed for a query around and since a watch's last run."""
        first = max(since, last_run - _LOOK_BACK) if last_run else since
        last = today + timedelta(days=1)  # its day may be ahead of ours
        return self.search(f"({query}) AND FIRST_IDATE:[{first} TO {last}]", None, progress)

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
            hits = self._hits("pmid", batch, refresh)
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
            hits = self._look_up("doi", batch)
            yield from ((doi, _record(hits[doi], 1, maker)) for doi in batch if doi in hits)

    def listings(self, papers: Sequence[Record]) -> list[Listing | None]:
        """Say of each paper how it stands today, if Europe PMC has it."""
        hits = self._hits("pmid", [paper.pmid for paper in papers if paper.pmid], DAY)
        dois = [paper.doi.lower() for paper in papers if paper.doi and paper.pmid not in hits]
        hits |= self._hits("doi", dois, DAY)
        found = (hits.get(p.pmid or "") or hits.get((p.doi or "").lower()) for p in papers)
        return [_listing(hit) if hit else None for hit in found]

    def full_text(self, pmcid: str) -> bytes:
        """Give what should be JATS, or nothing if the article is closed."""
        return self._service.find(f"{quote(pmcid.upper(), safe='')}/fullTextXML", {}, bytes) or b""

    def linked(self, name: str, is_forward: bool) -> list[Record]:
        """Give the papers that cite one, or that it cites. The pages are cached, to resume from."""
        path = f"{quote(name)}/{'citations' if is_forward else 'references'}"
        rows: dict[str, dict[str, Any]] = {}
        for number in itertools.count(1):
            key, before = f"{path} {number}", len(rows)
            if (cached := self._cache.get(key)) and cached[1] < 7 * DAY:
                page = cached[0]
            else:
                terms = {"format": "json", "page": str(number), "pageSize": str(PAGE)}
                page = self._service.ask(path, terms, _page_of_a_sound_query)
                self._cache.put({key: page})
            self._passing += [key] if is_forward else []
            rows |= {json.dumps(row): row for row in page["hits"]}
            if len(rows) == before or len(rows) >= page["count"]:
                break
        maker = RecordMaker("Europe PMC", ReadOptions())
        return [_linked(row, place, maker) for place, row in enumerate(rows.values(), start=1)]

    def forget_citing(self) -> None:
        """More papers will cite these, so a finished job leaves no such list for the next."""
        self._cache.forget(self._passing)

    def _cached(self, field: str, values: Sequence[str], refresh: float) -> dict[str, Any]:
        entries = {value: self._cache.get(f"hit {field} {value}") for value in values}
        return {value: found[0] for value, found in entries.items() if found and found[1] < refresh}

    def _hits(self, field: str, values: Sequence[str], refresh: float) -> dict[str, Any]:
        hits, size = self._cached(field, values, refresh), _IN_A_QUERY[field]
        wanted = [value for value in values if value not in hits]
        for start in range(0, len(wanted), size):
            hits |= self._look_up(field, wanted[start : start + size])
        return hits

    def _look_up(self, field: str, values: Sequence[str]) -> dict[str, Any]:
        """Search for identifiers, and cache and give the hits by their `field`."""
        if field == "pmid":
            query = f"SRC:MED AND ({' OR '.join(f'EXT_ID:{pmid}' for pmid in values)})"
        else:
            query = " OR ".join(f"DOI:{quoted(doi)}" for doi in values)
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
    body = json_object(reply, "errMsg" if b'"errMsg"' in reply[:500] else "hitCount")
    if "errMsg" in body:
        raise BadReply(str(body["errMsg"]), refusal=True)
    if not str(body["hitCount"]).isdecimal():
        raise BadReply("the reply was broken")
    hits = [hit for keys in _LISTS for hit in listed(body, *keys)]
    return {"count": int(body["hitCount"]), "hits": hits, "next": body.get("nextCursorMark")}


def _listing(hit: dict[str, Any]) -> Listing:
    return Listing(
        name=f"{clean(hit.get('source'))}/{clean(hit.get('id'))}",
        open_pmcid=clean(hit.get("pmcid")) if hit.get("isOpenAccess") == "Y" else "",
        is_retracted=_is_retracted(hit),
    )


def _is_retracted(hit: dict[str, Any]) -> bool:
    kinds = [at(hit, "pubTypeList", "pubType"), hit.get("citationType"), hit.get("pubType")]
    notices = [one.get("type") for one in listed(hit, "commentCorrectionList", "commentCorrection")]
    return "retracted publication" in clean(kinds).lower() or "Retraction in" in notices


def _linked(row: dict[str, Any], place: int, maker: RecordMaker) -> Record:
    """A reference that Europe PMC could not match has no id."""
    known = {
        "pmid": row.get("id") if row.get("source") == "MED" else None,
        "doi": row.get("doi"),
        "title": strip_markup(clean(row.get("title"))),
        "authors": clean(row.get("authorString")).rstrip("."),
        "journal": row.get("journalAbbreviation"),
        "year": row.get("pubYear"),
        "volume": row.get("volume"),
        "issue": row.get("issue"),
        "pages": row.get("pageInfo"),
        "retracted": _is_retracted(row),
    }
    return maker.make(known, {}, place)


def _record(hit: dict[str, Any], place: int, maker: RecordMaker) -> Record:
    source, name = clean(hit.get("source")), clean(hit.get("id"))
    if not name:
        raise ServiceError("Europe PMC sent a paper without an id. Try again later.")
    authors = [
        ", ".join(filter(None, [at(author, "lastName"), at(author, "firstName")]))
        or at(author, "collectiveName")
        or at(author, "fullName")
        for author in at(hit, "authorList", "author") or []
    ]
    headings = at(hit, "meshHeadingList", "meshHeading") or []
    known = {
        # Its own ids are unique only within a source, but those with letters name theirs.
        "id": name if source == "MED" or name.startswith(source) else f"{source}:{name}",
        "pmid": hit.get("pmid"),
        "doi": hit.get("doi"),
        "title": strip_markup(clean(hit.get("title"))),
        "abstract": strip_markup(clean(hit.get("abstractText"))),
        "authors": authors or hit.get("authorString"),
        "journal": at(hit, "journalInfo", "journal", "title")
        or at(hit, "bookOrReportDetails", "publisher"),
        "year": hit.get("pubYear"),
        "volume": at(hit, "journalInfo", "volume"),
        "issue": at(hit, "journalInfo", "issue"),
        "pages": hit.get("pageInfo"),
        "pmcid": hit.get("pmcid"),
        "keywords": at(hit, "keywordList", "keyword"),
        "mesh": [at(heading, "descriptorName") for heading in headings],
        "publication_types": at(hit, "pubTypeList", "pubType"),
        "language": hit.get("language"),
        "retracted": _is_retracted(hit),
    }
    return maker.make(known, {"europepmc_source": source} | _other_versions(hit), place)


def _other_versions(hit: dict[str, Any]) -> dict[str, str]:
    notices = listed(hit, "commentCorrectionList", "commentCorrection")
    links = {
        PREPRINT: [one for one in notices if one.get("type") == "Preprint in"],
        PUBLISHED: [one for one in notices if one.get("type") == "Preprint of"],
        VERSIONS: [v for v in listed(hit, "versionList", "version") if v.get("id") != hit["id"]],
    }
    return {name: clean([one.get("id") for one in linked]) for name, linked in links.items()}
