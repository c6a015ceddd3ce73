"""The links between records, the papers that follow from them, and the doubtful pairs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import starmap

from pubsift.review.linking import Link, Member, latest, members
from pubsift.review.store.connection import Database
from pubsift.review.store.papers import Papers

PAPER, STUDY = "paper", "study"  # what two linked records are, or are not, one of
_WITHDRAWN = "(SELECT id FROM withdrawn_imports)"


@dataclass(frozen=True)
class Pair:
    """Two papers that may be one, or a record (`b`) and the one that it was merged into."""

    a: int
    b: int
    why: str


class Duplicates:
    def __init__(self, database: Database, papers: Papers) -> None:
        self._database, self._papers = database, papers

    def doubts(self, apart: bool = False) -> list[Pair]:
        """Give the doubts that are still between two papers, each pair of papers once."""
        statement = """SELECT one.paper, other.paper, doubts.why
            FROM doubts JOIN records one ON one.id = a JOIN records other ON other.id = b
            WHERE one.paper != other.paper AND one.paper NOT IN hidden AND other.paper NOT IN hidden
            GROUP BY min(one.paper, other.paper), max(one.paper, other.paper)
            HAVING max(apart) = ?"""
        return list(starmap(Pair, self._database.rows(statement, apart)))

    def merges(self) -> list[Pair]:
        statement = "SELECT parent, id, why FROM records WHERE parent IS NOT NULL"
        rows = self._database.rows(f"{statement} AND id NOT IN hidden ORDER BY id")
        return list(starmap(Pair, rows))

    def links(self, kind: str = PAPER) -> list[Link]:
        """Give those that count, in an order that is the same in every copy."""
        statement = f"""SELECT a, b, same, turn, links.why
            FROM links JOIN records one ON one.id = a JOIN records other ON other.id = b
            WHERE kind = ? AND coalesce(via, 0) NOT IN {_WITHDRAWN}
            ORDER BY min(one.identity, other.identity), max(one.identity, other.identity)"""
        return list(starmap(Link, self._database.rows(statement, kind)))

    def add_doubts(self, pairs: Iterable[Pair]) -> None:
        rows = ((*sorted((pair.a, pair.b)), pair.why) for pair in pairs)
        self._database.many("INSERT OR IGNORE INTO doubts VALUES (?, ?, ?, 0)", rows)

    def add_links(self, links: Iterable[Link], via: int | None = None, kind: str = PAPER) -> int:
        """Give the number that are new. They have no effect until `regroup`."""
        return self._database.many(
            "INSERT INTO links (a, b, same, turn, why, via, kind) VALUES (?, ?, ?, ?, ?, ?, ?) "
            f"ON CONFLICT DO UPDATE SET via = excluded.via WHERE via IN {_WITHDRAWN}",
            ((*sorted((one.a, one.b)), one.same, one.turn, one.why, via, kind) for one in links),
        )

    def join(self, a: int, b: int, why: str) -> None:
        """Make one paper of two, whatever was said of their records before."""
        if len(papers := set(map(self._papers.paper_of, (a, b)))) == 2:
            merged = self._papers.merged()
            pairs = [(min(papers), max(papers))] + [
                (link.a, link.b)
                for link in latest(self.links())
                if {merged.get(link.a, link.a), merged.get(link.b, link.b)} == papers
                if not link.same
            ]
            for pair in set(pairs):
                self._decide(*pair, True, why)

    def keep_apart(self, a: int, b: int) -> None:
        for record in (a, b):
            self._papers.paper_of(record)
        why = self._database.value("SELECT why FROM records WHERE id = ? AND parent = ?", b, a)
        if a != b:
            self._decide(a, b, False, why or "")

    def regroup(self, hidden: set[int]) -> None:
        """Bring the papers into line with the links, and with the records that are hidden."""
        change, many, links = self._database.change, self._database.many, self.links()
        statement = "SELECT id, paper, parent, why FROM records WHERE parent IS NOT NULL"
        old = {record: Member(*place) for record, *place in self._database.rows(statement)}
        new = members(links, hidden)
        moved = {record for record in old.keys() | new.keys() if old.get(record) != new.get(record)}
        for record in moved:
            place = new.get(record)
            values = (place.paper, place.parent, place.why) if place else (record, None, "")
            statement = "UPDATE records SET paper = ?, parent = ?, why = ? WHERE id = ?"
            change(statement, *values, record)
        toggled = hidden ^ self._papers.hidden()
        many("DELETE FROM hidden WHERE record = ?", zip(toggled - hidden))
        many("INSERT INTO hidden VALUES (?)", zip(toggled & hidden))
        if touched := moved | toggled:
            heads = {places[r].paper for places in (old, new) for r in touched if r in places}
            self._papers.changed(touched | heads)

        apart = {(link.a, link.b): link.why for link in latest(links) if not link.same}
        marked = set(self._database.rows("SELECT a, b FROM doubts WHERE apart"))
        many("UPDATE doubts SET apart = 0 WHERE a = ? AND b = ?", marked - apart.keys())
        many(
            "INSERT INTO doubts VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET apart = 1",
            ((*pair, why) for pair, why in apart.items() if pair not in marked),
        )

    def _decide(self, a: int, b: int, same: bool, why: str) -> None:
        statement = (
            "SELECT coalesce(max(turn), 0) FROM links WHERE kind = 'paper' AND a = ? AND b = ?"
        )
        turn = self._database.value(statement, *sorted((a, b))) + 1
        self.add_links([Link(a, b, same, turn, why)])
