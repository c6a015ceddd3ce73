"""OpenAlex: what a paper cites, what cites it, where it is open, and whether it is retracted."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean, strip_markup
from pubsift.record import Record
from pubsift.sources.cache import DAY, Cache
from pubsift.sources.replies import at, json_object, listed
from pubsift.sources.service import BadReply, Service

PAGE = 100
INTERVAL = 0.1
KEY_VARIABLE = "OPENALEX_API_KEY"
_FIELDS = (
    "id,doi,ids,display_name,publication_year,authorships,primary_location,biblio,language,"
    "abstract_inverted_index,is_retracted"
)


@dataclass(frozen=True)
class Work:
    id: str
    is_retracted: bool
    pdfs: list[str]  # the addresses of open copies, the best first
    open_page: str  # where a person can read it, if anywhere


class OpenAlex:
    def __init__(self, service: Service, cache: Cache) -> None:
        self.service, self._cache = service, cache
        self._passing: list[str] = []

    def work(self, paper: Record) -> Work | None:
        names = [paper.pmid and f"pmid:{paper.pmid}", paper.doi and f"doi:{quote(paper.doi)}"]
        for name in filter(None, names):
            if (cached := self._cache.get(name)) and cached[1] < DAY:
                return Work(**cached[0])
            if work := self.service.find(f"works/{name}", {}, _work):
                self._cache.put({name: vars(work)})
                return work
        return None

    def linked(self, work: Work, is_forward: bool) -> list[Record]:
        """Give the works that cite it, or that it cites. The pages are cached, to resume from."""
        wanted = f"{'cites' if is_forward else 'cited_by'}:{work.id}"
        terms = {"filter": wanted, "per_page": str(PAGE), "select": _FIELDS}
        works: list[dict[str, Any]] = []
        cursor, keys = "*", list[str]()
        while cursor and (key := json.dumps([wanted, cursor])) not in keys:
            keys.append(key)
            if (cached := self._cache.get(key)) and cached[1] < 7 * DAY:
                page = cached[0]
            else:
                page = self.service.ask("works", terms | {"cursor": cursor}, _page)
                self._cache.put({key: page})
            works += page["works"]
            cursor = page["next"] if page["works"] and len(works) < page["count"] else ""
        self._passing += keys if is_forward else []
        maker = RecordMaker("OpenAlex", ReadOptions())
        return [_record(one, place, maker) for place, one in enumerate(works, start=1)]

    def forget_citing(self) -> None:
        """More papers will cite these, so a finished job leaves no such list for the next."""
        self._cache.forget(self._passing)


@contextmanager
def connect() -> Iterator[OpenAlex]:
    service = Service("OpenAlex", "PUBSIFT_OPENALEX_URL", "https://api.openalex.org", INTERVAL)
    service.address = service.address.removesuffix("/works")
    service.bearer, service.has_budget = os.environ.get(KEY_VARIABLE, "").strip(), True
    with service, Cache(f"{service.address}/works") as cache:
        yield OpenAlex(service, cache)


def _work(reply: bytes) -> Work:
    body = json_object(reply, "id")
    places = [
        body.get("best_oa_location"),
        *(p for p in listed(body, "locations") if p.get("is_oa")),
    ]
    return Work(
        id=clean(body["id"]).rpartition("/")[2],
        is_retracted=body.get("is_retracted") is True,
        pdfs=list(dict.fromkeys(filter(None, (clean(at(place, "pdf_url")) for place in places)))),
        open_page=clean(at(body, "open_access", "oa_url")),
    )


def _page(reply: bytes) -> dict[str, Any]:
    body = json_object(reply, "results")
    if not isinstance(body["results"], list):
        raise BadReply("the reply was broken")
    count = at(body, "meta", "count")
    return {
        "works": listed(body, "results"),
        "count": count if isinstance(count, int) else math.inf,
        "next": clean(at(body, "meta", "next_cursor")),
    }


def _record(work: dict[str, Any], place: int, maker: RecordMaker) -> Record:
    first, last = (at(work, "biblio", end) for end in ("first_page", "last_page"))
    known = {
        "pmid": at(work, "ids", "pmid"),
        "doi": work.get("doi"),
        "title": strip_markup(clean(work.get("display_name") or work.get("title"))),
        "abstract": strip_markup(_abstract(work.get("abstract_inverted_index"))),
        "authors": [at(one, "author", "display_name") for one in listed(work, "authorships")],
        "journal": at(work, "primary_location", "source", "display_name"),
        "year": work.get("publication_year"),
        "volume": at(work, "biblio", "volume"),
        "issue": at(work, "biblio", "issue"),
        "first_page": first,
        "last_page": None if last == first else last,
        "language": work.get("language"),
        "retracted": work.get("is_retracted"),
    }
    return maker.make(known, {"openalex_id": work.get("id")}, place)


def _abstract(index: Any) -> str:
    """OpenAlex gives each word with its places."""
    entries = index.items() if isinstance(index, dict) else ()
    words = {
        p: word
        for word, places in entries
        if isinstance(places, list)
        for p in places
        if isinstance(p, int)
    }
    return " ".join(words[place] for place in sorted(words))
