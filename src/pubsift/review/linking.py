"""Which records are one paper: a pure function of the links that were made between them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Link:
    """Two records are one paper, or are not. `turn` is 0 unless a person said so."""

    a: int
    b: int
    same: bool
    turn: int
    why: str


@dataclass(frozen=True)
class Member:
    """The place of a record that does not head its paper. `parent` is what it was merged into."""

    paper: int
    parent: int
    why: str


def latest(links: Iterable[Link]) -> list[Link]:
    """Keep the last word on each pair. In a tie it is "apart": a wrong merge loses a paper."""
    by_pair: dict[tuple[int, int], Link] = {}
    for link in links:
        old = by_pair.setdefault((link.a, link.b), link)
        if (link.turn, not link.same) > (old.turn, not old.same):
            by_pair[link.a, link.b] = link
    return list(by_pair.values())


def members(links: Iterable[Link], hidden: Collection[int]) -> dict[int, Member]:
    """Follow the latest links, people's first, but none that would join what is kept apart."""
    links = sorted(latest(links), key=lambda link: (link.same, -link.turn))
    groups: dict[int, set[int]] = {}
    apart: dict[int, set[int]] = defaultdict(set)
    merges: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for link in links:
        sides = (groups.setdefault(record, {record}) for record in (link.a, link.b))
        small, large = sorted(sides, key=len)
        if not link.same:
            apart[link.a].add(link.b)
            apart[link.b].add(link.a)
        elif small is not large and all(apart[record].isdisjoint(large) for record in small):
            large |= small
            groups |= dict.fromkeys(small, large)
            merges[link.a].append((link.b, link.why))
            merges[link.b].append((link.a, link.why))

    placed: dict[int, Member] = {}
    for head in sorted(merges, key=lambda record: (record in hidden, record)):
        waiting = [] if head in placed else [(head, head)]
        while waiting:
            record, parent = waiting.pop()
            for other, why in merges[record]:
                if other != head and other not in placed:
                    placed[other] = Member(head, parent, why)
                    waiting.append((other, parent if other in hidden else other))
    return placed
