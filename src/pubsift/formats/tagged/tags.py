"""What the formats of tagged fields share: a record's values by tag, and where its PMID is."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from pubsift.formats.cleaning.values import clean, split_list

_FROM_PUBMED = re.compile(r"\b(?:nlm|pubmed|medline)\b", re.IGNORECASE)
_PUBMED_ADDRESS = re.compile(r"ncbi\.nlm\.nih\.gov/(?:pubmed/)?(\d{1,9})\b")
_PMID_LINE = re.compile(r"(?:PMID|PUBMED)(?: ID)?:? ?(\d{1,9})\b", re.IGNORECASE)


class Tags:
    """A record's values by tag, each value as its lines. Readers take out those that they know."""

    def __init__(self) -> None:
        self._values: dict[str, list[list[str]]] = {}
        self._last: list[str] = []
        self._order: list[str] = []

    @classmethod
    def of_cells(cls, cells: Mapping[str, Any]) -> "Tags":
        tags = cls()
        for tag, cell in cells.items():
            if cell is not None and cell != "":
                tags._values[tag] = [cell.splitlines() if isinstance(cell, str) else [clean(cell)]]
        return tags

    def __bool__(self) -> bool:
        return bool(self._values)

    def __contains__(self, tag: str) -> bool:
        return tag in self._values

    def add(self, tag: str, text: str) -> None:
        self._last = [text]
        self._order.append(tag)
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

    def take_items(self, *tags: str) -> list[str]:
        """Take lists that have semicolons between their items, or else an item on each line."""
        items = []
        for value in ("\n".join(lines) for tag in tags for lines in self._values.pop(tag, ())):
            if ";" not in value and ".  " in value:  # as Ovid once wrote "Li Q.  Ito T."
                value = re.sub(r"(?<=\.)(?:  |\n)", ";", value)
            items += split_list(value)
        return items

    def holds_several(self, title: str, *others: str) -> bool:
        """Are these several records that have run together?

        Some databases give a title in each of two languages. So if `others` are named, one of
        them must come back too, after the rest of a record.
        """
        if len(self._values.get(title, ())) < 2 or len({*self.peek(title)}) < 2:
            return False
        runs = Counter(tag for tag, _ in itertools.groupby(self._order))
        return not others or runs[title] > 3 or any(runs[tag] > 1 for tag in others)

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
            extra.setdefault(names.get(tag) or prefix + tag.lower().replace(" ", "_"), []).extend(
                self.peek(tag)
            )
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
