"""Knows a preprint again: in a later version, or as the journal's paper that it became."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pubsift.record import Record
from pubsift.review.store import Store
from pubsift.review.store.duplicates import Pair
from pubsift.sources.europepmc import PREPRINT, PUBLISHED, VERSIONS

_VERSION_IN_DOI = re.compile(r"[-./_]v\d+$")


def is_preprint(record: Record) -> bool:
    kinds = (kind.lower() for kind in record.publication_types)
    return "preprint" in kinds or record.extra.get("europepmc_source") == "PPR"


def _names(record: Record) -> Iterator[str]:
    """Give what a preprint's versions, and its journal's paper, have in common."""
    if record.pmid:
        yield f"PMID {record.pmid}"
    yield from str(record.extra.get(PREPRINT, "")).split()
    if is_preprint(record):
        if record.id.startswith("PPR"):
            yield record.id
        yield from str(record.extra.get(VERSIONS, "")).split()
        yield from (f"PMID {pmid}" for pmid in str(record.extra.get(PUBLISHED, "")).split())
        if record.doi:
            yield _VERSION_IN_DOI.sub("", record.doi.lower())


class Versions:
    """The project's records, by those names."""

    def __init__(self, store: Store) -> None:
        self._numbers: dict[str, list[int]] = defaultdict(list)
        self._preprints: dict[int, str] = {}  # their ids
        for group in store.papers.groups():
            for one in group:
                if not one.is_hidden:
                    self.add(one.number, one.record)

    def add(self, number: int, record: Record) -> None:
        for name in _names(record):
            self._numbers[name].append(number)
        if is_preprint(record):
            self._preprints[number] = record.id

    def of(self, record: Record) -> list[int]:
        return sorted({number for name in _names(record) for number in self._numbers.get(name, [])})

    def published_from(self, number: int, record: Record, alike: Sequence[int]) -> str:
        """Give the id of the preprint that a journal's paper was, or "".

        The two have different DOIs, so they are seldom merged. Without a link from Europe PMC, one
        title by the same authors still makes them `alike`.
        """
        linked = [other for other in self.of(record) if other != number]
        if is_preprint(record) or any(other not in self._preprints for other in linked):
            return ""  # the journal's version is yet to come, or has come before
        return next((self._preprints[n] for n in [*linked, *alike] if n in self._preprints), "")


def alike_records(store: Store, doubts: Sequence[Pair]) -> dict[int, list[int]]:
    """Give for each record those that it is merged into, or may be a duplicate of."""
    alike: dict[int, list[int]] = defaultdict(list)
    for a, b in [*store.papers.merged().items(), *((pair.a, pair.b) for pair in doubts)]:
        alike[a].append(b)
        alike[b].append(a)
    return alike
