"""Citation searching: queues what the included papers cite, and what cites them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from pubsift.duplicates.citation import Citation
from pubsift.duplicates.grouping import find_groups
from pubsift.duplicates.merging import merge
from pubsift.errors import InputError, UsageError
from pubsift.progress import SILENT, Progress
from pubsift.record import Record
from pubsift.review import importing, retractions, stages
from pubsift.review.placing import Batch
from pubsift.review.store import Store
from pubsift.review.store.sources import Search
from pubsift.sources import europepmc, openalex, pubmed
from pubsift.sources.attempts import Attempts, Unanswered
from pubsift.wording import count, some

_NAME, _METHOD = "Citation searching", "citation"
_DIRECTIONS = {False: "references", True: "citing papers"}


@dataclass(frozen=True)
class Chased:
    """Unless it `is_finished`, the same call goes on from where this one ended."""

    papers: int  # that it started from
    found: int
    new: int
    is_finished: bool
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        said = (
            f"From {count(self.papers, 'included paper')}, found {self.found:,}: "
            f"{self.found - self.new:,} known already, and {self.new:,} queued for screening."
        )
        return "\n".join([said, *self.notes])


def chase(store: Store, backward: bool, forward: bool, progress: Progress) -> Chased:
    """Europe PMC and OpenAlex each know links that the other lacks, so both are asked."""
    directions = [is_forward for is_forward in _DIRECTIONS if (backward, forward)[is_forward]]
    if not directions:
        raise UsageError("Chase backward, forward or both.")
    final = stages.included(store, final=True)
    seeds = {paper: store.papers.paper(paper) for paper in final or stages.included(store)}
    if not seeds:
        raise InputError(f"{store.path}: no paper is included yet. Screen some first.")
    asking, completing, adding = progress.split([("", 8), ("", 1), ("", 1)])

    with europepmc.connect() as europe, openalex.connect() as alex:
        search = _Search(store, seeds, europe, alex)
        for place, paper in enumerate(seeds):
            asking(place / len(seeds), f"following the citations of {count(len(seeds), 'paper')}")
            search.follow(paper, directions)
        known, new = _apart(store, search.found())
        new = search.in_full(new, completing)
        search.mend_earlier()
        if not search.attempts.faults:
            europe.forget_citing()
            alex.forget_citing()

    notes = search.notes()
    if new:
        strategy = (
            f"The {' and '.join(_DIRECTIONS[one] for one in directions)} of "
            f"{count(len(seeds), 'included report')}, in {' and '.join(sorted(search.answered))}."
        )
        logged = Search(_NAME, _METHOD, date.today().isoformat(), strategy)
        added = importing.add(store, [Batch(_NAME, new, search=logged)], adding)
        known, queued = known + len(new) - added.papers, added.papers
        if added.round:
            notes.append(f"Search round {added.round} begins, and the stopping test starts again.")
    else:
        queued = 0
    if not final:
        notes.append("No full text is included yet, so those that passed the abstract were used.")
    notes = [*filter(None, [*notes, retractions.warning(store)])]
    is_finished = not (search.unanswered or search.attempts.is_budget_spent)
    return Chased(len(seeds), known + queued, queued, is_finished, tuple(notes))


class _Search:
    def __init__(
        self,
        store: Store,
        seeds: dict[int, Record],
        europe: europepmc.EuropePMC,
        alex: openalex.OpenAlex,
    ) -> None:
        self._store, self._seeds, self._europe, self._alex = store, seeds, europe, alex
        self.attempts = Attempts()
        self.answered: set[str] = set()  # the services
        self.unanswered: set[int] = set()  # the papers with a list that no service gave
        self._unknown: list[int] = []  # to both services
        self._records: dict[tuple[str, str], Record] = {}
        self._listings = retractions.look_up(store, seeds, europe, self.attempts)

    def follow(self, paper: int, directions: Sequence[bool]) -> None:
        seed, work, ask = self._seeds[paper], None, self.attempts.ask
        listing = (self._listings or {}).get(paper)
        name = f"MED/{seed.pmid}" if seed.pmid else listing and listing.name
        is_sure = self._listings is not None or not seed.doi  # that a paper without one is unknown
        try:
            work = ask("work", self._alex.work, seed)
        except Unanswered:
            is_sure = False
        if work and work.is_retracted:
            retractions.mark(self._store, [paper])
        if is_sure and not (name or work):
            self._unknown.append(paper)
            return
        for is_forward in directions:
            lists = {}
            if name:
                with suppress(Unanswered):
                    kind = _DIRECTIONS[is_forward]
                    lists["Europe PMC"] = ask(kind, self._europe.linked, name, is_forward)
            if work:
                with suppress(Unanswered):
                    lists["OpenAlex"] = ask("works", self._alex.linked, work, is_forward)
            self.answered |= lists.keys()
            self.unanswered |= set() if lists else {paper}
            self._records |= {(by, r.id): r for by, records in lists.items() for r in records}

    def found(self) -> list[Record]:
        return [one for one in self._records.values() if one.title or one.pmid or one.doi]

    def in_full(self, papers: list[Record], progress: Progress) -> list[Record]:
        """Europe PMC's lists have no abstracts, and OpenAlex's lack many."""
        whole: dict[str, Record | None] = {}
        with pubmed.connect() as other:
            for kind, service in (("abstracts", self._europe), ("PubMed's abstracts", other)):
                pmids = [p.pmid for p in papers if p.pmid and not whole.get(p.pmid)]
                with suppress(Unanswered):
                    self.attempts.ask(kind, whole.update, service.records(pmids, progress))
        return [
            _joined([better, paper]) if (better := whole.get(paper.pmid or "")) else paper
            for paper in papers
        ]

    def mend_earlier(self) -> None:
        """Fill in the abstracts that an earlier run could not get."""
        papers = self._store.papers
        found = map(papers.record, self._store.sources.papers_found_by(_METHOD))
        bare = [one for one in found if one.record.pmid and not one.record.abstract]
        for one, whole in zip(bare, self.in_full([b.record for b in bare], SILENT), strict=True):
            if whole.abstract:
                papers.fill_in(one.number, replace(one.record, abstract=whole.abstract))

    def notes(self) -> list[str]:
        notes = self.attempts.faults
        if self.unanswered:
            notes.append(f"No service answered for {count(len(self.unanswered), 'paper')}.")
        if notes:
            notes.append("So some papers may be missing. Chase again later: it goes on from here.")
        if self._unknown:
            titles = [repr(self._seeds[p].title[:60] or self._seeds[p].id) for p in self._unknown]
            notes.append(f"Not found by DOI or PMID, so check these by hand: {some(titles)}.")
        return notes


def _apart(store: Store, found: list[Record]) -> tuple[int, list[Record]]:
    """Count the papers that the project has, and give one record for each of the others."""
    citations = [Citation.of(record) for _, record in store.papers]
    settled = len(citations)
    groups = find_groups([*citations, *map(Citation.of, found)], settled).groups
    known = sum(group[0] < settled <= group[-1] for group in groups)
    new = [[found[place - settled] for place in group] for group in groups if group[0] >= settled]
    return known, list(map(_joined, new))


def _joined(records: list[Record]) -> Record:
    return replace(merge(records, [""] * len(records)), sources=[])
