"""What the formats of tagged fields share: RIS, MEDLINE, EndNote's and Web of Science's."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from pubsift.formats.cleaning.values import clean

_FROM_PUBMED = re.compile(r"\b(?:nlm|pubmed|medline)\b", re.IGNORECASE)
_PUBMED_ADDRESS = re.compile(r"ncbi\.nlm\.nih\.gov/(?:pubmed/)?(\d{1,9})\b")
_PMID_LINE = re.compile(r"(?:PMID|PUBMED)(?: ID)?:? ?(\d{1,9})\b", re.IGNORECASE)


class Tags:
    """A record's values by tag, each value as its lines. Readers take out those that they know."""

    def __init__(self, values: Mapping[str, list[str]] | None = None) -> None:
        self._values = {tag: [[value] for value in all_] for tag, all_ in (values or {}).items()}
        self._last: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._values)

    def __contains__(self, tag: str) -> bool:
        return tag in self._values

    def add(self, tag: str, text: str) -> None:
        self._last = [text]
        self._values.setdefault(tag, []).append(self._last)

    def continue_with(self, text: str) -> None:
        self._last.append(text)

    def peek(self, *tags: str) -> list[str]:
        """Give the values of these tags, each joined into one line."""
        if self._values.keys().isdisjoint(tags):
            return []
        values = [clean(" ".join(lines)) for tag in tags for lines in self._values.get(tag, ())]
        return [value for value in values if value]

    def take(self, *tags: str) -> list[str]:
        values = self.peek(*tags)
        for tag in tags:
            self._values.pop(tag, None)
        return values

    def take_lines(self, *tags: str) -> list[str]:
        """Take values in which each line is an item of its own."""
        values = (self._values.pop(tag, ()) for tag in tags)
        return [item for value in values for lines in value for item in map(clean, lines) if item]

    def first(self, *tags: str) -> str:
        """Take the first value of the first of these tags that has one. The others stay."""
        for tag in tags:
            if tag in self._values and (values := self.take(tag)):
                if others := [[value] for value in values[1:] if value != values[0]]:
                    self._values[tag] = others
                return values[0]
        return ""

    def rest(self, prefix: str, names: Mapping[str, str]) -> dict[str, Any]:
        """Give what is left as unknown fields, under `names` or else the format's prefix."""
        extra: dict[str, list[str]] = {}
        for tag in self._values:
            extra.setdefault(names.get(tag) or prefix + tag.lower(), []).extend(self.peek(tag))
        return {name: one_or_many(values) for name, values in extra.items()}


def one_or_many(values: list[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else values


def find_pmid(
    accessions: Iterable[str],
    databases: Iterable[str],
    notes: Iterable[str],
    addresses: Iterable[str],
) -> str | None:
    """Find the PMID where reference managers keep it.

    An accession number counts only if the record is said to come from PubMed: other databases'
    numbers look the same, and a wrong PMID would merge two papers.
    """
    if found := next(filter(None, map(_PMID_LINE.match, notes)), None):
        return found[1]
    if any(map(_FROM_PUBMED.search, databases)):
        for number in accessions:
            if number.isdecimal() and len(number) <= 8:
                return number
    found = next(filter(None, map(_PUBMED_ADDRESS.search, addresses)), None)
    return found[1] if found else None
