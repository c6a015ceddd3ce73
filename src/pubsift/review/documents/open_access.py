"""Fetches the open-access full texts of the reports that are sought."""

import re
from contextlib import suppress
from dataclasses import dataclass

from pubsift.errors import InputError, ServiceError
from pubsift.formats.documents.reading import read_full_text
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.review import retractions, stages
from pubsift.review.documents import attaching
from pubsift.review.documents.matching import Match
from pubsift.review.documents.missing import missing_papers, note_open_page
from pubsift.review.store import Store
from pubsift.sources import europepmc, openalex, unpaywall
from pubsift.sources.attempts import Attempts, Unanswered
from pubsift.sources.downloads import download
from pubsift.sources.service import Service, contact_address
from pubsift.wording import count

_MOST_COPIES = 4  # that are tried of each service's


@dataclass(frozen=True)
class Fetched:
    """Unless it `is_finished`, some papers could be looked up nowhere, and a later call may."""

    fetched: int
    missing: int
    is_finished: bool
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        said = f"Fetched {count(self.fetched, 'full text')}; {self.missing:,} still missing."
        return "\n".join([said, *self.notes])


def fetch(store: Store, progress: Progress) -> Fetched:
    """Each text is stored as it arrives, so after a break only the rest are asked for."""
    wanted, fetched = missing_papers(store), 0
    papers = {paper: store.papers.paper(paper) for paper in [*wanted, *stages.included(store)]}
    with europepmc.connect() as europe, openalex.connect() as alex, unpaywall.connect() as wall:
        fetcher = _Fetcher(store, papers, europe, alex, wall)
        for place, paper in enumerate(wanted):
            progress(place / len(wanted), f"looking for {count(len(wanted), 'full text')}")
            fetched += fetcher.fetch(paper)
    retractions.mark(store, fetcher.retracted)
    notes = [*fetcher.attempts.faults]
    if notes:
        notes.append("So some open copies may have been missed. Fetch again later.")
    if fetcher.withheld:
        notes.append(
            f"For {count(len(fetcher.withheld), 'paper')}, what was listed as open gave no full "
            "text. Publishers often refuse programs, so try its link in a browser."
        )
    if fetched < len(wanted) and not contact_address():
        notes.append("To ask Unpaywall too, set PUBSIFT_EMAIL to your address.")
    notes += filter(None, [retractions.warning(store)])
    is_finished = not (fetcher.unanswered or fetcher.attempts.is_budget_spent)
    return Fetched(fetched, len(wanted) - fetched, is_finished, tuple(notes))


class _Fetcher:
    def __init__(
        self,
        store: Store,
        papers: dict[int, Record],
        europe: europepmc.EuropePMC,
        alex: openalex.OpenAlex,
        wall: Service,
    ) -> None:
        self._store, self._papers = store, papers
        self._europe, self._alex, self._wall = europe, alex, wall
        self.attempts, self.retracted = Attempts(), list[int]()
        self.withheld, self.unanswered = set[int](), set[int]()
        self._listings = retractions.look_up(store, papers, europe, self.attempts)

    def fetch(self, paper: int) -> bool:
        record, failures = self._papers[paper], 0
        if not (record.doi or record.pmid or record.pmcid):
            return False
        services = [self._from_europe_pmc]
        services += [self._from_openalex] if record.doi or record.pmid else []
        services += [self._from_unpaywall] if record.doi and contact_address() else []
        for service in services:
            try:
                if service(paper, record):
                    self.withheld.discard(paper)
                    return True
            except Unanswered:
                failures += 1
        if failures == len(services):
            self.unanswered.add(paper)
        return False

    def _from_europe_pmc(self, paper: int, record: Record) -> bool:
        listing = (self._listings or {}).get(paper)
        if not (pmcid := listing.open_pmcid if listing else record.pmcid):
            if self._listings is None:
                raise Unanswered
            return False
        content = self.attempts.ask("full text", self._europe.full_text, pmcid)
        return bool(content) and self._keep(paper, f"{pmcid}.xml", content, "Europe PMC")

    def _from_openalex(self, paper: int, record: Record) -> bool:
        if not (work := self.attempts.ask("work", self._alex.work, record)):
            return False
        self.retracted += [paper] if work.is_retracted else []
        return self._from_links(paper, work.pdfs, work.open_page, self._alex.service)

    def _from_unpaywall(self, paper: int, record: Record) -> bool:
        asked = self._wall, record.doi or "", contact_address()
        pdfs, page = self.attempts.ask("open copies", unpaywall.open_copies, *asked)
        return self._from_links(paper, pdfs, page, self._wall)

    def _from_links(self, paper: int, pdfs: list[str], page: str, service: Service) -> bool:
        record = self._papers[paper]
        name = re.sub(r"[^\w.-]+", "_", record.doi or record.pmid or "")[:150] + ".pdf"
        for address in pdfs[:_MOST_COPIES]:
            self.withheld.add(paper)
            with suppress(ServiceError):
                if self._keep(paper, name, download(address, service.address), service.name):
                    return True
        note_open_page(self._store, paper, page or next(iter(pdfs), ""))
        return False

    def _keep(self, paper: int, name: str, content: bytes, origin: str) -> bool:
        """The service vouches for it, unless it is plainly another paper's, or was turned down."""
        self.withheld.add(paper)
        store, paper = self._store, self._store.papers.paper_of(paper)
        try:
            text = read_full_text(content, name)
        except InputError:
            return False
        known = store.documents.find(attaching.digest_of(content))
        if known and (known.paper or known.changes):
            return False
        if attaching.matcher(store).match(text, "").paper not in (None, paper):
            return False
        match = Match(paper, "DOI" if self._papers[paper].doi else "PMID")
        attaching.keep(store, name, content, text, match, origin)
        return True
