"""Gets round PubMed's ceiling: all the PMIDs of a large search, or a random sample of them."""

import logging
import math
import random
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import date
from functools import cache

from pubsift.errors import ServiceError
from pubsift.progress import Progress
from pubsift.sources import pubmed
from pubsift.sources.pubmed import Hits, PubMed
from pubsift.sources.service import Refused
from pubsift.wording import count

log = logging.getLogger(__name__)

Terms = dict[str, str]
Limit = Callable[[int, int], Terms]  # narrows a search to a range of days, or of PMIDs

_FIRST_DAY = date(1701, 1, 1).toordinal()
_PAST_ALL_PMIDS = 999_999_990
_LOOK_BACK = 400  # days. A record may start to match a year after it was added, once it is indexed
_OVERLAP = 60  # days, for a change that bears a date before the day on which it shows
_STRETCHES = 3  # of a year too large to list, that its sample is drawn from


def all_pmids(client: PubMed, query: str, most: int | None, progress: Progress) -> list[str]:
    progress(0.0, "searching PubMed")
    first = client.search({"term": query}, most or pubmed.CEILING)
    _report_remarks(first)
    wanted = min(first.count, most or first.count)
    found = dict.fromkeys(first.pmids)
    if wanted > pubmed.CEILING:
        for pmids in _slices(client, query, first.count):
            found |= dict.fromkeys(pmids)
            progress(min(1.0, len(found) / wanted), f"listing {count(wanted, 'PMID')}")
            if most and len(found) >= most:
                break
    if len(found) < wanted:
        raise ServiceError(
            f"PubMed counts {first.count:,} papers for this query, but listed only {len(found):,}. "
            "Try again, or split the query."
        )
    return list(found)[:most]


def new_pmids(
    client: PubMed, query: str, since: date, last_run: date | None, today: date, progress: Progress
) -> list[str]:
    """List what a query may have begun to match since a watch last ran. Much of it is known.

    That is what was added lately, and whatever has got its MeSH terms, however old it is.
    """
    first, last = since.toordinal(), today.toordinal() + 1  # NCBI's day may be ahead of ours
    previous = last_run.toordinal() if last_run else first
    added = _between(query, "crdt", max(first, previous - _LOOK_BACK), last)
    found = dict.fromkeys(all_pmids(client, added, None, progress))
    if limit := _limit_by_date(client, query, "mhda"):
        for pmids in _by_day(client, limit, max(first, previous - _OVERLAP), last):
            found |= dict.fromkeys(pmids)
    return list(found)


def _between(query: str, kind: str, first: int, last: int) -> str:
    """Narrow a query by a kind of date, from one day to another, given as ordinals."""
    return f"({query}) AND ({_day(first)}:{_day(last)}[{kind}])"


def _limit_by_date(client: PubMed, query: str, kind: str) -> Limit | None:
    forms: list[Limit] = [  # the first is documented, the second is common among clients
        lambda a, b: {"term": _between(query, kind, a, b)},
        lambda a, b: _dated(query, kind, a, b),
    ]
    never, ever = (_FIRST_DAY - 9, _FIRST_DAY - 1), (_FIRST_DAY, _last_day())
    return next((limit for limit in forms if _works(client, limit, never, ever)), None)


def _last_day() -> int:
    return date(date.today().year + 1, 12, 31).toordinal()


def _slices(client: PubMed, query: str, total: int) -> Iterator[list[str]]:
    if not (limit := _limit_by_date(client, query, "crdt")):
        raise ServiceError(
            f"PubMed has {total:,} papers for this query, lists at most {pubmed.CEILING:,} at "
            "once, and did not accept a limit by date. Narrow the query."
        )
    return _by_day(client, limit, _FIRST_DAY, _last_day())


def _by_day(client: PubMed, limit: Limit, first: int, last: int) -> Iterator[list[str]]:
    """Halve a range of days until each part is under the ceiling."""
    for day, hits in _halves(client, limit, first, last):
        if hits.count <= pubmed.CEILING:
            yield hits.pmids
        else:
            yield from _crowded_day(client, limit(day, day), day, hits.count)


def _crowded_day(client: PubMed, terms: Terms, day: int, total: int) -> Iterator[list[str]]:
    def limit(low: int, high: int) -> Terms:
        return terms | {"term": f"({terms['term']}) AND ({low}:{high}[uid])"}

    if not _works(client, limit, (_PAST_ALL_PMIDS, _PAST_ALL_PMIDS + 1), (1, _PAST_ALL_PMIDS)):
        raise ServiceError(
            f"PubMed added {total:,} of this query's papers on {_day(day)}, and lists at most "
            f"{pubmed.CEILING:,} for one day. Narrow the query, or split it."
        )
    return (hits.pmids for _, hits in _halves(client, limit, 1, _PAST_ALL_PMIDS))


def _works(client: PubMed, limit: Limit, empty: tuple[int, int], whole: tuple[int, int]) -> bool:
    """Is this kind of limit obeyed? PubMed may refuse one that it doesn't know, or ignore it."""
    with suppress(Refused):
        return client.search(limit(*empty), 0).count == 0 < client.search(limit(*whole), 0).count
    return False


def _halves(
    client: PubMed, limit: Limit, low: int, high: int, total: int | None = None
) -> Iterator[tuple[int, Hits]]:
    """Give the hits of ranges that are small enough, or can't be halved, highest first."""
    total = client.search(limit(low, high), 0).count if total is None else total
    if total > pubmed.CEILING and low < high:
        middle = (low + high) // 2
        upper = client.search(limit(middle + 1, high), 0).count
        yield from _halves(client, limit, middle + 1, high, upper)
        yield from _halves(client, limit, low, middle, total - upper)
    elif total > 0:
        hits = client.search(limit(low, high))
        if hits.count > pubmed.CEILING and low < high:  # it has grown since it was counted
            yield from _halves(client, limit, low, high, hits.count)
        else:
            yield low, hits


def sample_by_year(
    client: PubMed,
    query: str,
    wanted: Counter[int],
    excluded: Collection[str],
    seed: int,
    progress: Progress,
) -> Iterator[tuple[int, list[str]]]:
    """Give, for each year of publication, PMIDs in random order: some times as many as wanted."""
    _report_remarks(client.search({"term": query}, 0))
    for place, (year, number) in enumerate(sorted(wanted.items())):
        progress(place / len(wanted), f"sampling {year} from PubMed")
        rng = random.Random(f"{seed} {year}")
        stretches = _random_stretches(client, query, year, min(number, _STRETCHES), rng)
        share = math.ceil(4 * number / len(stretches))
        drawn = set()
        for pmids in stretches:
            pool = sorted(pmid for pmid in pmids if pmid not in excluded)
            drawn |= set(rng.sample(pool, min(len(pool), share)))
        yield year, rng.sample(sorted(drawn), len(drawn))


def _random_stretches(
    client: PubMed, query: str, year: int, number: int, rng: random.Random
) -> list[list[str]]:
    """List a year, or else stretches of it, each as likely as it is large."""

    @cache
    def search(low: int, high: int, most: int) -> Hits:
        return client.search(_dated(query, "pdat", low, high), most)

    stretches = []
    for _ in range(number):
        low, high = date(year, 1, 1).toordinal(), date(year, 12, 31).toordinal()
        total = search(low, high, pubmed.CEILING).count
        while total > pubmed.CEILING and low < high:
            middle = (low + high) // 2
            early = search(low, middle, 0).count
            if rng.randrange(total) < early:
                high, total = middle, early
            else:
                low, total = middle + 1, total - early
        stretches.append(search(low, high, pubmed.CEILING).pmids)
    return stretches


def _dated(query: str, kind: str, first: int, last: int) -> Terms:
    return {"term": query, "datetype": kind, "mindate": _day(first), "maxdate": _day(last)}


def _day(ordinal: int) -> str:
    return date.fromordinal(ordinal).isoformat().replace("-", "/")


def _report_remarks(hits: Hits) -> None:
    if hits.remarks:
        log.warning("PubMed says %s. It ran: %s", "; ".join(hits.remarks), hits.translation)
