"""Finds the pairs worth comparing, and joins them into groups that are one paper each."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pubsift.duplicates.citation import Citation
from pubsift.duplicates.comparing import Kind, Verdict, compare, obstacle

# Within a block, a record meets this many neighbours in order of title, so time stays linear.
_NEIGHBOURS = 6


@dataclass(frozen=True)
class Grouping:
    groups: list[list[int]]  # the places of each paper's records, all in rising order
    verdicts: list[tuple[Verdict, int, int]]  # each doubtful pair of papers once, then the merges


class _Groups:
    """Sets of records. Two join only if nothing rules out any pair across them."""

    def __init__(self, citations: Sequence[Citation], settled: int) -> None:
        self.of = list(range(len(citations)))
        self.members = {place: [place] for place in self.of}
        self._citations = citations
        self._settled = set(range(settled))  # the groups that hold a settled record

    def hindrance(self, a: int, b: int) -> str:
        if {self.of[a], self.of[b]} <= self._settled:
            return "that would join two papers that were kept apart"
        if (pmid := self._citations[a].pmid) and pmid == self._citations[b].pmid:
            return ""
        ours, theirs = (
            # Enough members to stand for a group, however many copies it has.
            [self._citations[place] for place in self.members[self.of[side]][:12]]
            for side in (a, b)
        )
        cause = next(filter(None, (obstacle(x, y) for x in ours for y in theirs)), "")
        return cause and f"among their copies, {cause}"

    def join(self, a: int, b: int) -> None:
        small, large = sorted((self.of[a], self.of[b]), key=lambda group: len(self.members[group]))
        if small in self._settled:
            self._settled.add(large)
        for place in self.members.pop(small):
            self.of[place] = large
            self.members[large].append(place)


def find_groups(
    citations: Sequence[Citation], settled: int = 0, same: Iterable[tuple[int, int]] = ()
) -> Grouping:
    """The first `settled` are known to be different papers, and the pairs in `same` to be one."""
    groups = _Groups(citations, settled)
    verdicts: list[tuple[Verdict, int, int]] = []
    for a, b in same:
        groups.join(a, b)
        verdicts.append((Verdict(Kind.SAME, "the same record"), a, b))
    compared = set()
    for a, b in _pairs(citations):
        if b < settled or groups.of[a] == groups.of[b] or (a, b) in compared:
            continue
        compared.add((a, b))
        if not (verdict := compare(citations[a], citations[b])):
            continue
        if verdict.kind is Kind.SAME and (hindrance := groups.hindrance(a, b)):
            verdict = Verdict(Kind.DOUBTFUL, f"{verdict.reason}; but {hindrance}")
        if verdict.kind is Kind.SAME:
            groups.join(a, b)
        verdicts.append((verdict, a, b))

    reported, doubted = [], set()
    for verdict, a, b in sorted(verdicts, key=lambda v: (v[0].kind is Kind.SAME, v[1], v[2])):
        pair = frozenset((groups.of[a], groups.of[b]))
        if verdict.kind is Kind.SAME or (len(pair) == 2 and pair not in doubted):
            doubted.add(pair)
            reported.append((verdict, a, b))
    return Grouping(sorted(map(sorted, groups.members.values())), reported)


def _pairs(citations: Sequence[Citation]) -> Iterator[tuple[int, int]]:
    """Give pairs that share something, those that share the surest things first."""
    keys: list[Callable[[Citation], object]] = [
        lambda c: c.pmid,
        lambda c: c.doi,
        lambda c: c.volume and c.first_page and (c.volume, c.first_page),
        lambda c: c.title[:24],
        lambda c: c.title[-24:],
        lambda c: c.names and (c.names[0], c.year),
    ]
    in_order = sorted(range(len(citations)), key=lambda i: _order(citations[i]))
    for key in keys:
        blocks = defaultdict(list)
        for place in in_order:
            if value := key(citations[place]):
                blocks[value].append(place)
        for block in blocks.values():
            for position, a in enumerate(block[:-1]):
                for b in block[position + 1 : position + 1 + _NEIGHBOURS]:
                    yield min(a, b), max(a, b)


def _order(citation: Citation) -> tuple[Any, ...]:
    return citation.title, citation.year, citation.volume, citation.first_page, citation.names
