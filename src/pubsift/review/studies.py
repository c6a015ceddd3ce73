"""Several reports of one study: their groups, and the pairs that share a registration number."""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, replace

from pubsift.errors import UsageError
from pubsift.record import Record
from pubsift.review.linking import Link, latest, members
from pubsift.review.stages import included
from pubsift.review.store import Store
from pubsift.review.store.duplicates import STUDY

_REGISTRATION = re.compile(
    r"""\b(?:
        NCT[ -]?\d{8} | ISRCTN[ :-]{0,2}\d{8} | ACTRN[ -]?\d{14} | DRKS[ -]?\d{8} | UMIN[ -]?\d{9}
        | ChiCTR-?(?:[A-Z]{2,4}-)?\d{8,10} | CTRI/\d{4}/\d{2,3}/\d{6} | IRCT\d{8,15}N\d+
        | KCT\d{7} | PACTR\d{15} | jRCT[a-z]?\d{9,10} | NTR[ -]?\d{3,4} | TCTR\d{11}
        | RBR-[0-9a-z]{6,8} | (?:EUCTR)?20\d\d-\d{6}-\d\d
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Suggestion:
    a: int
    b: int
    registration: str


def registrations(record: Record) -> list[str]:
    """Find the numbers of trial registers in any of a record's fields."""
    fields = [record.id, record.title, record.abstract, *record.keywords, *record.extra.values()]
    numbers = (number.upper() for field in fields for number in _REGISTRATION.findall(str(field)))
    plain = (re.sub(r"^EUCTR|(?<=[A-Z])[ :-]+(?=\d+$)", "", number) for number in numbers)
    return list(dict.fromkeys(plain))


def study_of(store: Store) -> dict[int, int]:
    """Give the first report of its study, for each paper that shares a study with another."""
    heads = {paper: place.paper for paper, place in members(_links(store), ()).items()}
    return heads | {head: head for head in heads.values()}


def studies(store: Store) -> list[list[int]]:
    """Group the reports that are still in the review. An ungrouped one is a study of its own."""
    heads, groups = study_of(store), defaultdict(list)
    for paper in included(store):
        groups[heads.get(paper, paper)].append(paper)
    return list(groups.values())


def study_name(first: Record) -> str:
    """Name a study as reviews do: by its first report's first author and year."""
    author = first.authors[0].partition(",")[0] if first.authors else first.id
    return f"{author} {first.year or ''}".strip()


def suggestions(store: Store) -> list[Suggestion]:
    """Pair each report with an earlier one of the same trial, unless that has been decided."""
    heads, found = study_of(store), dict[frozenset[int], Suggestion]()

    def both(a: int, b: int) -> frozenset[int]:
        return frozenset([heads.get(a, a), heads.get(b, b)])

    apart = {both(link.a, link.b) for link in latest(_links(store)) if not link.same}
    reports: dict[str, list[int]] = defaultdict(list)
    for paper in included(store):
        for number in registrations(store.papers.paper(paper)):
            for earlier in reports[number]:
                if len(pair := both(earlier, paper)) == 2 and pair not in apart:
                    found.setdefault(pair, Suggestion(earlier, paper, number))
                    break
            reports[number].append(paper)
    return list(found.values())


def group(store: Store, a: int, b: int, same: bool, reviewer: str) -> None:
    """Make one study of two papers' studies, or else keep `b` out of the study of `a`."""
    with store.writing():
        a, b, heads = store.papers.paper_of(a), store.papers.paper_of(b), study_of(store)
        if a == b:
            raise UsageError(f"Both of these are paper {a}. Give two reports.")

        def reports(paper: int) -> set[int]:
            return {paper} | {other for other in heads if heads[other] == heads.get(paper)}

        # All pairs are linked, so that a study stays whole whichever report leaves it.
        if same:
            pairs = list(itertools.combinations(reports(a) | reports(b), 2))
        else:
            pairs = [(other, b) for other in reports(a) - {b}]
        turn = max((link.turn for link in store.duplicates.links(STUDY)), default=0) + 1
        links = [Link(*pair, same, turn, f"said by {reviewer}") for pair in pairs]
        store.duplicates.add_links(links, kind=STUDY)


def _links(store: Store) -> list[Link]:
    """They were made between records, which may since have been merged."""
    links, merged = [], store.papers.merged()
    for link in store.duplicates.links(STUDY):
        a, b = sorted(merged.get(record, record) for record in (link.a, link.b))
        if a != b:
            links.append(replace(link, a=a, b=b))
    return links
